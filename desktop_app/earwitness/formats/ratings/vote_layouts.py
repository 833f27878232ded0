"""Finding the votes in a table: a row for each, counts, winners and losers, or a judge's two orders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from earwitness.domain.doubt import Rival
from earwitness.domain.errors import InputError
from earwitness.domain.pairs.asking import CONFIDENCE
from earwitness.domain.pairs.sides import CHOICES, LEFT, RIGHT, SIDES, TIE, Orders, mirrored
from earwitness.domain.rating.columns import converted, texts_of
from earwitness.domain.rating.mapping import ColumnUse, RowsAre, Use
from earwitness.domain.rating.values import as_number
from earwitness.domain.words import listed, natural_order, quoted
from earwitness.formats.ratings import headers
from earwitness.formats.ratings.cell_kinds import is_numeric
from earwitness.formats.ratings.vote_sheet import NO, TRUTH_HEADERS, YES, Vote, VoteSheet, plain
from earwitness.formats.ratings.vote_words import (
    WON_AND_LOST,
    count_columns,
    side_asked,
    side_columns,
    side_said,
)
from earwitness.formats.sheets import first_named, header_key

_WINNER = (
    *("value", "winner", "choice", "chosen", "preference", "preferred", "vote", "selected", "better", "won"),
    *("winnermodel", "winnerid", "betterid", "verdict", "decision", "result", "outcome", "judgment", "judgement"),
    *("label", "answer"),
)
_ALSO_OF_LABELS = ("value", "verdict", "decision", "judgment", "judgement", "label", "answer")
_BARE = ("a", "1", "0", "x", "first")
_BOTH_ORDERS = (("originalorder", "swappedorder"), ("g1winner", "g2winner"))
_BETWEEN = re.compile(r"\s+vs?\.?\s+|_vs_|\s*[,|]\s*")
NAME_THE_VOTES = "Mark that column as answers (--column HEADER=answers), and say what its values mean (--same 1=left)."
_MOSTLY = 0.7
_LONGEST_NAME = 80  # on average. Longer cells are the excerpts themselves.
_MOST_VOTES = 1_000_000


def find_votes(sheet: VoteSheet) -> list[Vote]:
    """Returns the table's votes, or nothing if it is no table of votes or is a study's own export."""
    table = sheet.table
    is_by_items = sheet.choices.rows in (None, RowsAre.ITEMS)
    if not is_by_items or any(table.cells[name] for name in ("rubric_version", "orders")):
        return []
    if {Use.LEFT, Use.RIGHT} & set(sheet.chosen.values()):
        return _between_chosen_systems(sheet)
    sides = system_columns(sheet)
    if sides:
        sheet.lefts, sheet.rights = (texts_of(converted(table.column(name), plain)) for name in sides)
        sheet.take("systems", *sides)
    has_sides = bool(sides) or _split_sides(sheet)
    if sides == SIDES and "text" in table.header and any(f"{name}_label" in table.header for name in table.header):
        raise InputError(
            "this is a study's sheet for SPSS or R, which does not say who is a judge. Export its ratings as CSV.",
            file=table.file,
        )
    if twice := _first_two(sheet, _BOTH_ORDERS):
        return list(_in_both_orders(sheet, *twice))
    if has_sides:
        return _chosen_sides(sheet) or list(_counted(sheet))
    ends = _first_two(sheet, WON_AND_LOST)
    if ends and _are_systems(sheet, *ends) and not set(sheet.cells(ends[0])) <= {*YES, *NO}:
        return _won_and_lost(sheet, *ends)
    return []


def system_columns(sheet: VoteSheet) -> tuple[str, str] | None:
    """Returns the two columns that seem to name the systems, if any do."""
    return next((both for both in side_columns(sheet.free) if _are_systems(sheet, *both)), None)


def _between_chosen_systems(sheet: VoteSheet) -> list[Vote]:
    """Reads the votes where the user has said which columns name the systems."""
    if not {Use.LEFT, Use.RIGHT} <= set(sheet.chosen.values()):
        raise InputError("votes need the system on the left and on the right. Choose both.", file=sheet.table.file)
    lefts, rights = (sheet.column(use, "systems") or [""] * len(sheet.table) for use in (Use.LEFT, Use.RIGHT))
    sheet.lefts, sheet.rights = list(map(plain, lefts)), list(map(plain, rights))
    if votes := _chosen_sides(sheet) or list(_counted(sheet)):
        return votes
    raise InputError(f"no column was found to say which side won. {NAME_THE_VOTES}", file=sheet.table.file)


def _split_sides(sheet: VoteSheet) -> bool:
    """Takes the systems from one column that names both, as in "A vs B". Returns whether there is one."""
    name = first_named(sheet.free, ("options", "systems", "models", "pair", "matchup", "comparison"))
    both = [_BETWEEN.split(cell) for cell in sheet.cells(name)]
    if not name or any(len(names) != 2 for names in both):
        return False
    sheet.lefts = [left for left, _ in both]
    sheet.rights = [right for _, right in both]
    sheet.take("systems", name)
    return True


def _first_two(sheet: VoteSheet, keys: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
    for first, second in keys:
        both = (first_named(sheet.free, [first]), first_named(sheet.free, [second]))
        if all(both):
            return both
    return None


def _are_systems(sheet: VoteSheet, left: str, right: str) -> bool:
    """Whether two columns hold names that mostly differ, as two raters' labels would not."""
    rows = [(a, b) for a, b in zip(sheet.cells(left), sheet.cells(right), strict=True) if a and b]
    return bool(rows) and fmean(a != b for a, b in rows) >= _MOSTLY and fmean(len(a) for a, _ in rows) <= _LONGEST_NAME


def _answer_columns(sheet: VoteSheet) -> list[str]:
    """Returns the columns that say which side won: by the user's word, by their header or by their words."""
    if chosen := [name for name, use in sheet.chosen.items() if use is Use.ANSWERS]:
        return chosen
    systems = {*sheet.lefts, *sheet.rights}
    for key in _WINNER:
        name = first_named(sheet.free, [key])
        if name and (key == "value" or sheet.read(name).understood >= _MOSTLY):
            if key in _ALSO_OF_LABELS and _could_be_raters(sheet) and not systems.isdisjoint(sheet.cells(name)):
                _doubt_raters(sheet, name)
            return [name]
    found = []
    for name in sheet.free:
        said = Counter(map(side_said, sheet.table.cells[name]))
        is_in_words = said[LEFT] and said[RIGHT] and said[None] <= (1 - _MOSTLY) * said.total()
        is_named_so = header_key(name).startswith(("winner", "prefer")) or header_key(name).endswith("winner")
        is_named_so = is_named_so or bool(side_asked(name))
        names_systems = not systems.isdisjoint(sheet.table.cells[name]) and not is_numeric(sheet.table.cells[name])
        is_plain = (is_named_so or (names_systems and not _could_be_raters(sheet))) and _is_plain(sheet, name)
        if header_key(name) not in TRUTH_HEADERS and (is_in_words or is_plain):
            found.append(name)
    return found


def _could_be_raters(sheet: VoteSheet) -> bool:
    """Whether the systems' columns are headed only A and B or the like, as two raters' labels may be."""
    return any(header_key(name) in _BARE for name in sheet.used["systems"])


def _doubt_raters(sheet: VoteSheet, name: str) -> None:
    names = [*sheet.used["systems"], name]
    uses = {each: ColumnUse(Use.ANSWERS, rater=each) for each in names}
    as_raters = " ".join(f"--column '{each}=answers:{each}'" for each in names)
    sheet.doubt(
        name,
        f"It was taken to name the winner of two systems, but {listed(map(quoted, names))} could be raters.",
        Rival("It is the winner", f"--column '{name}=answers'", {"columns": {name: ColumnUse(Use.ANSWERS)}}),
        Rival("They are raters", as_raters, {"columns": uses}),
    )


def _is_plain(sheet: VoteSheet, name: str) -> bool:
    read = sheet.read(name)
    return read.understood >= _MOSTLY and not read.doubt and not count_columns(sheet.free)


def _chosen_sides(sheet: VoteSheet) -> list[Vote]:
    """Reads a row for each vote, or with a column of votes for each rater or criterion."""
    names = _answer_columns(sheet)
    criteria = sheet.column(Use.CRITERION, "criteria") or [""] * len(sheet.table)
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, criterion in enumerate(criteria):
        rows_of[criterion].append(row)
    systems = {*sheet.lefts, *sheet.rights}
    look_like_raters = all(map(headers.is_a_rater, names))
    are_raters = look_like_raters or not sheet.names_raters
    found = []
    for name in names:
        use = next((use for key, use in sheet.choices.columns.items() if header_key(key) == header_key(name)), None)
        rater, own = (use.rater, use.criterion) if use else ("", "")
        if len(names) > 1 and not (rater or own):
            rater, own = (name, "") if are_raters else ("", name)
        cells = sheet.cells(name)
        has_words = any(side_said(cell) in SIDES for cell in set(cells))
        for criterion, rows in rows_of.items():
            read = sheet.read(name, rows)
            # Beside votes in words, a criterion in numbers that name no system is a scale, such as confidence.
            given = {cells[row] for row in rows} - {""}
            is_a_scale = has_words and all(as_number(cell) is not None for cell in given) and systems.isdisjoint(given)
            is_choice = read.understood >= _MOSTLY and not is_a_scale and criterion != CONFIDENCE.name
            if is_choice and read.doubt:
                sheet.doubt(name, read.doubt, *read.rivals)
            for row, value in zip(rows, read.values, strict=True):
                vote = sheet.vote(row, value if is_choice else cells[row], own or criterion, rater)
                found.append(vote._replace(is_choice=is_choice))
    if not any(vote.is_choice for vote in found):
        return []
    if len(names) > 1 and not look_like_raters and names[0] not in sheet.chosen:
        _doubt_columns(sheet, names, "rater" if are_raters else "criterion")
    sheet.take("votes", *names)
    if len(names) == 1 and len(rows_of) == 1 and (sure := first_named(sheet.free, [CONFIDENCE.name])):
        sheet.take("confidence", sure)
        for row, cell in enumerate(sheet.cells(sure)):
            found.append(sheet.vote(row, cell, CONFIDENCE.name)._replace(is_choice=False))
    return _repeated(sheet, found)


def _doubt_columns(sheet: VoteSheet, names: Sequence[str], taken_as: str) -> None:
    rivals = []
    for what, form in (("criterion", "answers::{}"), ("rater", "answers:{}")):
        options = " ".join(f"--column '{name}={form.format(name)}'" for name in names)
        uses = {name: ColumnUse(Use.ANSWERS, **{what: name}) for name in names}
        rivals.append(Rival(f"Each is a {what}", options, {"columns": uses}))
    reason = f"Several columns hold votes, and each was taken as a {taken_as}. They are {listed(map(quoted, names))}."
    sheet.doubt(names[0], reason, *rivals)


def _counts(sheet: VoteSheet, name: str) -> list[int]:
    counts = []
    for row, cell in enumerate(sheet.cells(name)):
        number = {"true": 1, "false": 0, "": 0}.get(cell.casefold(), as_number(cell))
        if not isinstance(number, int) or number < 0:
            place = f"{sheet.table.place_of(row)}, column {name}"
            raise InputError(f"{quoted(cell)} is not a count of votes.", file=sheet.table.file, place=place)
        counts.append(number)
    if sum(counts) > _MOST_VOTES:
        raise InputError(f"it counts over {_MOST_VOTES:,} votes.", file=sheet.table.file, place=f"column {name}")
    return counts


def _repeated(sheet: VoteSheet, votes: list[Vote]) -> list[Vote]:
    """Repeats each vote as often as a column of counts says, if there is one."""
    name = first_named(sheet.free, ("count", "freq", "frequency"))
    if not name:
        return votes
    counts = _counts(sheet, name)
    sheet.take("counts", name)
    sheet.are_tallies = True
    return [vote for vote in votes for _ in range(counts[vote.row])]


def _counted(sheet: VoteSheet) -> Iterator[Vote]:
    """Reads a row for each two systems, with how often each won. One vote marked 1 among 0s is such a row too."""
    names = count_columns(sheet.free)
    tallies = list(zip(*(_counts(sheet, name) for name in names), strict=True))
    sheet.take("counts", *names)
    sheet.are_tallies = any(sum(counts) > 1 for counts in tallies)
    met = dict(zip(zip(sheet.lefts, sheet.rights, strict=True), tallies, strict=False))
    others = [(counts, met[right, left]) for (left, right), counts in met.items() if (right, left) in met]
    if sheet.are_tallies and others and all(own[:2] == other[1::-1] for own, other in others):
        sheet.doubt(names[0], "Each two systems are listed both ways round, so every vote may be counted twice.")
    for row, counts in enumerate(tallies):
        for choice, count in zip(CHOICES, counts, strict=False):
            vote = sheet.vote(row, choice)
            yield from [_by_name(vote) if sheet.are_tallies and not others else vote] * count


def _won_and_lost(sheet: VoteSheet, winner: str, loser: str) -> list[Vote]:
    tie = first_named(sheet.free, ("tie", "draw", "istie", "isdraw"))
    sheet.take("winners and losers", winner, loser, tie)
    found = []
    for row, (won, lost, is_tie) in enumerate(zip(*map(sheet.cells, (winner, loser, tie)), strict=True)):
        value = TIE if is_tie.casefold() in YES else LEFT
        found.append(_by_name(Vote(row, value if won and lost else "", plain(won), plain(lost))))
    return _repeated(sheet, found)


def _in_both_orders(sheet: VoteSheet, shown: str, swapped: str) -> Iterator[Vote]:
    """Reads a judge's two answers, each of which names the excerpt by its place in the first order."""
    firsts, seconds = sheet.read(shown), sheet.read(swapped)
    if min(firsts.understood, seconds.understood) < _MOSTLY:
        return
    sheet.take("votes in both orders", shown, swapped)
    if firsts.doubt:
        sheet.doubt(shown, firsts.doubt, *firsts.rivals)
    if fmean(first == second for first, second in zip(firsts.values, seconds.values, strict=True)) < 0.5:
        sheet.doubt(swapped, "The two orders mostly differ. The second may name a position, and not an excerpt.")
    for row, (first, second) in enumerate(zip(firsts.values, seconds.values, strict=True)):
        orders = Orders.read(f"{first} {mirrored(second)}")
        yield sheet.vote(row, orders.answer if orders else "")._replace(orders=orders.written() if orders else "")


def _by_name(vote: Vote) -> Vote:
    """Puts the systems in the order of their names, where the file's order is not one that a rater saw."""
    if natural_order(vote.left) <= natural_order(vote.right):
        return vote
    return vote._replace(left=vote.right, right=vote.left, value=mirrored(vote.value))

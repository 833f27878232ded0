"""Votes on pairs as other people save them, made into a standard table with the columns `left` and `right`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.pairs.sides import CHOICES, LEFT, SIDES, TIE, mirrored
from earwitness.domain.rating.columns import categorical, texts_of
from earwitness.domain.rating.mapping import Choices, ColumnUse, Use
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import COLUMNS, RowStatus
from earwitness.domain.rating.values import cell_text
from earwitness.domain.words import listed, quoted
from earwitness.formats.ratings.file_table import NO_ANSWER, FileTable
from earwitness.formats.ratings.vote_layouts import NAME_THE_VOTES, find_votes, system_columns
from earwitness.formats.ratings.vote_sheet import TRUTH_HEADERS, Vote, VoteSheet
from earwitness.formats.ratings.vote_words import (
    names_a_system,
)
from earwitness.formats.sheets import first_named, header_key


@dataclass
class Converted:
    """Tables, of which any that held votes are now standard."""

    tables: list[FileTable] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)  # that those had, as `header_key` gives them
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def left_of(self, choices: Choices) -> Choices:
        """Returns the choices without those about the votes as they were written, which have been acted on."""
        return replace(
            choices,
            columns={name: use for name, use in choices.columns.items() if header_key(name) not in self.headers},
            same={name: usual for name, usual in choices.same.items() if usual not in CHOICES},
        )


def made_standard(tables: Sequence[FileTable], choices: Choices, criteria: Collection[str]) -> Converted | None:
    """Makes each table of votes a standard one, or returns None. `criteria` are those of the study that it is for."""
    found = Converted()
    for table in tables:
        sheet = VoteSheet(table, choices, is_alone=len(tables) == 1)
        votes = find_votes(sheet)
        if not criteria and sheet.names_raters and len(sheet.used["votes"]) == 1:  # as in any table of ratings
            (header,) = sheet.used["votes"]
            if header_key(header) != "value":
                votes = [vote._replace(criterion=vote.criterion or header) for vote in votes]
        found.tables.append(_standard_table(sheet, votes) if votes else table)
        if votes:
            found.headers.update(map(header_key, table.header))
            found.notes.append(sheet.note())
            found.doubts += sheet.doubts
    return found if found.notes else None


def unread(tables: Sequence[FileTable], choices: Choices, read_as: Mapping[str, ColumnUse]) -> Iterator[Doubt]:
    """Doubts each table that names two systems in a row, but in which no votes were found.

    Where other columns are several raters' answers, their agreement is right whatever the systems are.
    """
    for table in tables:
        sides = system_columns(VoteSheet(table, choices, is_alone=True))
        if not sides or not names_a_system(sides[0]) or choices.rows is not None:
            continue
        raters = {use.rater for use in read_as.values() if use.use is Use.ANSWERS}
        if len(raters) < 2 or any(read_as[name].use is not Use.IGNORE for name in sides if name in read_as):
            reason = (
                f"{listed(map(quoted, sides))} may be two systems that were compared, but no column was found to say "
                f"which won, so the table was read as ordinary ratings. If one does: {NAME_THE_VOTES}"
            )
            uses = dict.fromkeys(sides, ColumnUse(Use.IGNORE))
            options = " ".join(f"--column '{name}=ignore'" for name in sides)
            yield Doubt(table.file, f"column {sides[0]}", reason, (Rival("They are not", options, {"columns": uses}),))


def taken_as_plain(tables: Sequence[FileTable]) -> Iterator[str]:
    """Yields a warning for each table that may hold votes, where they are read with no regard to their sides."""
    for table in tables:
        sides = system_columns(VoteSheet(table, Choices(), is_alone=True))
        if sides and names_a_system(sides[0]):
            yield (
                f"{listed(map(quoted, sides))} may be the sides of pairs, but this study has none. If raters saw "
                "a pair in different orders, its agreement will be wrong: use Quick agreement (earwitness agreement)."
            )


def _standard_table(sheet: VoteSheet, votes: Sequence[Vote]) -> FileTable:
    """Returns these votes with the standard columns."""
    table = sheet.table
    rows = np.array([vote.row for vote in votes])
    items, pairings = _items(sheet, votes)
    has_ties = any(vote.value == TIE and not vote.orders for vote in votes)
    scale = cell_text(CHOICES if has_ties else SIDES)
    cells = {
        "item": items,
        "rater": _raters(sheet, votes, items),
        "value": [vote.value for vote in votes],
        "left": [vote.left for vote in votes],
        "right": [vote.right for vote in votes],
        "criterion": [vote.criterion for vote in votes],
        "transcript": pairings,
    }
    if "votes in both orders" in sheet.used:
        cells["orders"] = [vote.orders for vote in votes]
        cells["rater_kind"] = [RaterKind.JUDGE.value] * len(votes)
        cells["status"] = ["" if vote.orders else RowStatus.FAILED.value for vote in votes]
    if truth := first_named(sheet.free, TRUTH_HEADERS):
        read = sheet.read(truth)
        sheet.take("right answers", truth)
        if read.doubt and not sheet.doubts:
            sheet.doubt(truth, read.doubt, *read.rivals)
        cells["truth"] = [_truth(sheet, vote, read.values[vote.row]) for vote in votes]
    if notes := sheet.column(Use.NOTE, "notes"):
        cells["note"] = [notes[vote.row] for vote in votes]
    columns = {name: categorical(own) for name, own in cells.items()}
    if "value" in map(header_key, sheet.used["votes"]):  # It was written to this project's own columns.
        for column in COLUMNS:
            if column not in columns and (name := first_named(sheet.free, [header_key(column)])):
                sheet.take("as they are", name)
                columns[column] = table.column(name)[rows]
    stated = texts_of(columns["scale"]) if "scale" in columns else [""] * len(votes)
    columns["scale"] = categorical(
        [own or (scale if v.is_choice else "") for v, own in zip(votes, stated, strict=True)]
    )
    _check(sheet, votes)
    dropped = Counter(table.dropped) + Counter({NO_ANSWER: len(table) - len(set(rows.tolist()))})
    place, line = table.place[rows], table.line[rows]
    return FileTable(
        table.file, table.name, columns, place, line, dropped=dropped, guessed_encoding=table.guessed_encoding
    )


def _truth(sheet: VoteSheet, vote: Vote, side: str) -> str:
    if not vote.is_choice:
        return ""
    return side if vote.left == sheet.lefts[vote.row] else mirrored(side)


def _items(sheet: VoteSheet, votes: Sequence[Vote]) -> tuple[list[str], list[str]]:
    """Names each vote's pair, and its pairing where that is known.

    Where one key has several pairs of systems, as a prompt's has, it is taken for the pairing.
    """
    table = sheet.table
    own_keys = sheet.column(Use.KEY, "pairs")
    pairings = sheet.column(Use.INTERVIEW, "pairings")
    keys = own_keys or pairings
    if keys and not own_keys and (turn := first_named(sheet.free, ["turn"])):
        sheet.take("pairs", turn)
        keys = [f"{key}/{own}" if key else "" for key, own in zip(keys, sheet.cells(turn), strict=True)]
    prefix = "" if sheet.is_alone else f"{table.name}, "
    items = []
    for number, vote in enumerate(votes, 1):
        place = prefix + table.place_of(vote.row)
        if keys and keys[vote.row]:
            items.append(keys[vote.row])
        else:
            items.append(f"{place}, vote {number}" if sheet.are_tallies else place)
    meetings = [" v ".join(sorted((vote.left, vote.right))) for vote in votes]
    named = {
        both for both, vote in zip(zip(items, meetings, strict=True), votes, strict=True) if vote.left or vote.right
    }
    clusters = [pairings[vote.row] if pairings else "" for vote in votes]
    if len(named) == len({item for item, _ in named}):
        return items, clusters
    return [f"{item}: {met}" for item, met in zip(items, meetings, strict=True)], clusters if pairings else items


def _raters(sheet: VoteSheet, votes: Sequence[Vote], items: Sequence[str]) -> list[str]:
    """Names each vote's rater. Where nothing does, each pair's votes are numbered."""
    names = sheet.column(Use.RATER, "raters")
    unnamed = ""
    if "votes in both orders" in sheet.used or (not sheet.is_alone and sheet.used["pairs"]):
        unnamed = sheet.table.name
    earlier: Counter[tuple[str, str]] = Counter()
    found = []
    for vote, item in zip(votes, items, strict=True):
        name = vote.rater or (names[vote.row] if names else unnamed)
        if not name:
            earlier[item, vote.criterion] += 1
            name = f"rating {earlier[item, vote.criterion]}"
        found.append(name)
    if max(earlier.values(), default=0) > 1:
        sheet.doubt(
            sheet.used["votes"][0] if sheet.used["votes"] else sheet.table.header[0],
            "No column names the rater, and some pairs have several votes. Each was taken to be by another person. "
            "If they are one rater's repeats, or a vote written twice for weight, the agreement means nothing.",
        )
    return found


def _check(sheet: VoteSheet, votes: Sequence[Vote]) -> None:
    """Doubts systems that are missing, spelt two ways, or hardly ever met twice."""
    if not sheet.used["systems"]:
        return
    column = sheet.used["systems"][0]
    given = [vote for vote in votes if vote.is_choice and vote.value]
    if lacking := sum(not (vote.left and vote.right) for vote in given):
        sheet.doubt(column, f"Some votes lack a system, and are in no win share or ranking. There are {lacking:,}.")
    systems = sorted({name for vote in given for name in (vote.left, vote.right)} - {""})
    spellings = defaultdict(list)
    for name in systems:
        spellings[name.casefold()].append(name)
    if twins := [names for names in spellings.values() if len(names) > 1]:
        sheet.doubt(column, f"Some systems' names differ only by case. One is {quoted(twins[0][0])}.")
    if len(systems) > len(given) >= 10:
        sheet.doubt(column, "There are more systems than votes, so these columns may name excerpts.")
    if len(given) >= 10 and all(vote.value == LEFT for vote in given):
        sheet.doubt(column, "The left won every vote, so the sides may not be as the raters saw them.")

"""Votes on pairs as other people save them, made into a standard table with the columns `left` and `right`."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.errors import InputError
from earwitness.domain.pairs.asking import CONFIDENCE
from earwitness.domain.pairs.sides import CHOICES, LEFT, RIGHT, SIDES, TIE, Orders, mirrored
from earwitness.domain.rating.columns import categorical, converted, texts_of
from earwitness.domain.rating.mapping import Choices, ColumnUse, RowsAre, Use
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import COLUMNS, RowStatus
from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.words import listed, natural_order, quoted
from earwitness.formats.ratings import headers
from earwitness.formats.ratings.cell_kinds import is_numeric
from earwitness.formats.ratings.file_table import NAMES, NO_ANSWER, FileTable
from earwitness.formats.ratings.vote_words import (
    WON_AND_LOST,
    Read,
    count_columns,
    names_a_system,
    read_votes,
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
_HEADERS = {
    Use.KEY: (
        "item",
        "itemid",
        "pair",
        "pairid",
        "comparisonid",
        "battleid",
        "taskid",
        "hitid",
        "sampleid",
        "instanceid",
        "id",
    ),
    Use.RATER: (
        *NAMES[Use.RATER],
        "judge",
        "judgeid",
        "judgemodel",
        "observer",
        "voter",
        "voterid",
        "username",
        "participant",
        "participantid",
        "respondent",
        "respondentid",
    ),
    Use.INTERVIEW: (
        *("transcript", "transcriptid", "pairing", "interview", "interviewid", "cluster", "questionid", "promptid"),
        *("qid", "caseid", "conversationid", "threadid", "scene", "prompt", "question", "instruction"),
    ),
    Use.CRITERION: NAMES[Use.CRITERION],
    Use.NOTE: NAMES[Use.NOTE],
}
_BOTH_ORDERS = (("originalorder", "swappedorder"), ("g1winner", "g2winner"))
_BETWEEN = re.compile(r"\s+vs?\.?\s+|_vs_|\s*[,|]\s*")
_TRUTH = ("truth", "groundtruth", "gold", "goldlabel")
_TRUE = ("1", "true", "yes")
_FALSE = ("0", "false", "no")
_NAME_THE_VOTES = "Mark that column as answers (--column HEADER=answers), and say what its values mean (--same 1=left)."
_MOSTLY = 0.7
_LONGEST_NAME = 80  # on average. Longer cells are the excerpts themselves.
_MOST_VOTES = 1_000_000


class Vote(NamedTuple):
    row: int
    value: str
    left: str
    right: str
    criterion: str = ""
    rater: str = ""
    orders: str = ""
    is_choice: bool = True  # as opposed to an answer to another question about the pair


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


def made_standard(tables: Sequence[FileTable], choices: Choices) -> Converted | None:
    """Makes each table of votes a standard one. Returns None if none of the tables needs that."""
    found = Converted()
    for table in tables:
        reader = _Reader(table, choices, is_alone=len(tables) == 1)
        votes = reader.votes()
        found.tables.append(reader.standard(votes) if votes else table)
        if votes:
            found.headers.update(map(header_key, table.header))
            found.notes.append(reader.note())
            found.doubts += reader.doubts
    return found if found.notes else None


def unread(tables: Sequence[FileTable], choices: Choices, read_as: Mapping[str, ColumnUse]) -> Iterator[Doubt]:
    """Doubts each table that names two systems in a row, but in which no votes were found.

    Where other columns are several raters' answers, their agreement is right whatever the systems are.
    """
    for table in tables:
        sides = _Reader(table, choices, is_alone=True).sides()
        if not sides or not names_a_system(sides[0]) or choices.rows is not None:
            continue
        raters = {use.rater for use in read_as.values() if use.use is Use.ANSWERS}
        if len(raters) < 2 or any(read_as[name].use is not Use.IGNORE for name in sides if name in read_as):
            reason = (
                f"{listed(map(quoted, sides))} may be two systems that were compared, but no column was found to say "
                f"which won, so the table was read as ordinary ratings. If one does: {_NAME_THE_VOTES}"
            )
            uses = dict.fromkeys(sides, ColumnUse(Use.IGNORE))
            options = " ".join(f"--column '{name}=ignore'" for name in sides)
            yield Doubt(table.file, f"column {sides[0]}", reason, (Rival("They are not", options, {"columns": uses}),))


class _Reader:
    def __init__(self, table: FileTable, choices: Choices, is_alone: bool) -> None:
        self._table = table
        self._choices = choices
        self._is_alone = is_alone
        chosen = {header_key(name): use for name, use in choices.columns.items()}
        self._chosen = {name: chosen[header_key(name)].use for name in table.header if header_key(name) in chosen}
        self._free = [name for name in table.header if name not in self._chosen]
        self._used: dict[str, list[str]] = defaultdict(list)  # headers, by what they were read as
        self._lefts = self._rights = [""] * len(table)
        self._are_tallies = False
        self.doubts: list[Doubt] = []

    def _cells(self, name: str) -> list[str]:
        return texts_of(self._table.column(name))

    def _take(self, what: str, *names: str) -> None:
        self._used[what] += filter(None, names)
        self._free = [name for name in self._free if name not in names]

    def _column(self, use: Use, what: str) -> list[str] | None:
        """Returns the cells of the columns that the user gave this use, or else of the one that is named for it."""
        names = [name for name, own in self._chosen.items() if own is use] or [first_named(self._free, _HEADERS[use])]
        if not any(self._table.cells[name] for name in names):
            return None
        self._take(what, *names)
        return ["/".join(filter(None, cells)) for cells in zip(*map(self._cells, names), strict=True)]

    def _doubt(self, column: str, reason: str, *rivals: Rival) -> None:
        self.doubts.append(Doubt(self._table.file, f"column {column}", reason, rivals))

    def votes(self) -> list[Vote]:
        """Returns the table's votes, or nothing if it is no table of votes or is a study's own export."""
        table = self._table
        is_by_items = self._choices.rows in (None, RowsAre.ITEMS)
        if not is_by_items or any(table.cells[name] for name in ("rubric_version", "orders")):
            return []
        if {Use.LEFT, Use.RIGHT} & set(self._chosen.values()):
            return self._between_chosen_systems()
        sides = self.sides()
        if sides:
            self._lefts, self._rights = (texts_of(converted(table.column(name), _plain)) for name in sides)
            self._take("systems", *sides)
        has_sides = bool(sides) or self._split_sides()
        if sides == SIDES and "text" in table.header and any(f"{name}_label" in table.header for name in table.header):
            raise InputError(
                "this is a study's sheet for SPSS or R, which does not say who is a judge. Export its ratings as CSV.",
                file=table.file,
            )
        if twice := self._first_two(_BOTH_ORDERS):
            return list(self._in_both_orders(*twice))
        if has_sides:
            return self._chosen_sides() or list(self._counted())
        ends = self._first_two(WON_AND_LOST)
        if ends and self._are_systems(*ends) and not set(self._cells(ends[0])) <= {*_TRUE, *_FALSE}:
            return self._won_and_lost(*ends)
        return []

    def sides(self) -> tuple[str, str] | None:
        """Returns the two columns that seem to name the systems, if any do."""
        return next((both for both in side_columns(self._free) if self._are_systems(*both)), None)

    def _between_chosen_systems(self) -> list[Vote]:
        """Reads the votes where the user has said which columns name the systems."""
        if not {Use.LEFT, Use.RIGHT} <= set(self._chosen.values()):
            raise InputError("votes need the system on the left and on the right. Choose both.", file=self._table.file)
        lefts, rights = (self._column(use, "systems") or [""] * len(self._table) for use in (Use.LEFT, Use.RIGHT))
        self._lefts, self._rights = list(map(_plain, lefts)), list(map(_plain, rights))
        if votes := self._chosen_sides() or list(self._counted()):
            return votes
        raise InputError(f"no column was found to say which side won. {_NAME_THE_VOTES}", file=self._table.file)

    def _split_sides(self) -> bool:
        """Takes the systems from one column that names both, as in "A vs B". Returns whether there is one."""
        name = first_named(self._free, ("options", "systems", "models", "pair", "matchup", "comparison"))
        both = [_BETWEEN.split(cell) for cell in self._cells(name)]
        if not name or any(len(names) != 2 for names in both):
            return False
        self._lefts = [left for left, _ in both]
        self._rights = [right for _, right in both]
        self._take("systems", name)
        return True

    def _first_two(self, keys: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
        for first, second in keys:
            both = (first_named(self._free, [first]), first_named(self._free, [second]))
            if all(both):
                return both
        return None

    def _are_systems(self, left: str, right: str) -> bool:
        """Whether two columns hold names that mostly differ, as two raters' labels would not."""
        rows = [(a, b) for a, b in zip(self._cells(left), self._cells(right), strict=True) if a and b]
        return (
            bool(rows) and fmean(a != b for a, b in rows) >= _MOSTLY and fmean(len(a) for a, _ in rows) <= _LONGEST_NAME
        )

    def _read(self, name: str, rows: Sequence[int] | None = None) -> Read:
        columns = [self._cells(name), self._lefts, self._rights]
        if rows is not None:
            columns = [[cells[row] for row in rows] for cells in columns]
        cells, lefts, rights = columns
        if (side := side_asked(name)) and not self._choices.same:
            meanings = dict.fromkeys(_TRUE, side) | dict.fromkeys(_FALSE, mirrored(side)) | {"0.5": TIE}
            tidied = (cell.casefold() if (number := as_number(cell)) is None else cell_text(number) for cell in cells)
            cells = [meanings.get(key, cell) for key, cell in zip(tidied, cells, strict=True)]
        return read_votes(list(map(_plain, cells)), lefts, rights, self._choices)

    def _vote(self, row: int, value: str, criterion: str = "", rater: str = "") -> Vote:
        return Vote(row, value, self._lefts[row], self._rights[row], criterion, rater)

    def _answer_columns(self) -> list[str]:
        """Returns the columns that say which side won: by the user's word, by their header or by their words."""
        if chosen := [name for name, use in self._chosen.items() if use is Use.ANSWERS]:
            return chosen
        systems = {*self._lefts, *self._rights}
        for key in _WINNER:
            name = first_named(self._free, [key])
            if name and (key == "value" or self._read(name).understood >= _MOSTLY):
                if key in _ALSO_OF_LABELS and self._could_be_raters and not systems.isdisjoint(self._cells(name)):
                    self._doubt_raters(name)
                return [name]
        found = []
        for name in self._free:
            said = Counter(map(side_said, self._table.cells[name]))
            is_in_words = said[LEFT] and said[RIGHT] and said[None] <= (1 - _MOSTLY) * said.total()
            is_named_so = header_key(name).startswith(("winner", "prefer")) or header_key(name).endswith("winner")
            is_named_so = is_named_so or bool(side_asked(name))
            names_systems = not systems.isdisjoint(self._table.cells[name]) and not is_numeric(self._table.cells[name])
            is_plain = (is_named_so or (names_systems and not self._could_be_raters)) and self._is_plain(name)
            if header_key(name) not in _TRUTH and (is_in_words or is_plain):
                found.append(name)
        return found

    @property
    def _could_be_raters(self) -> bool:
        """Whether the systems' columns are headed only A and B or the like, as two raters' labels may be."""
        return any(header_key(name) in _BARE for name in self._used["systems"])

    def _doubt_raters(self, name: str) -> None:
        names = [*self._used["systems"], name]
        uses = {each: ColumnUse(Use.ANSWERS, rater=each) for each in names}
        as_raters = " ".join(f"--column '{each}=answers:{each}'" for each in names)
        self._doubt(
            name,
            f"It was taken to name the winner of two systems, but {listed(map(quoted, names))} could be raters.",
            Rival("It is the winner", f"--column '{name}=answers'", {"columns": {name: ColumnUse(Use.ANSWERS)}}),
            Rival("They are raters", as_raters, {"columns": uses}),
        )

    def _is_plain(self, name: str) -> bool:
        read = self._read(name)
        return read.understood >= _MOSTLY and not read.doubt and not count_columns(self._free)

    def _chosen_sides(self) -> list[Vote]:
        """Reads a row for each vote, or with a column of votes for each rater or criterion."""
        names = self._answer_columns()
        criteria = self._column(Use.CRITERION, "criteria") or [""] * len(self._table)
        rows_of: dict[str, list[int]] = defaultdict(list)
        for row, criterion in enumerate(criteria):
            rows_of[criterion].append(row)
        systems = {*self._lefts, *self._rights}
        are_raters = all(map(headers.is_a_rater, names))
        found = []
        for name in names:
            use = next((use for key, use in self._choices.columns.items() if header_key(key) == header_key(name)), None)
            rater, own = (use.rater, use.criterion) if use else ("", "")
            if len(names) > 1 and not (rater or own):
                rater, own = (name, "") if are_raters else ("", name)
            cells = self._cells(name)
            has_words = any(side_said(cell) in SIDES for cell in set(cells))
            for criterion, rows in rows_of.items():
                read = self._read(name, rows)
                # Beside votes in words, a criterion in numbers that name no system is a scale, such as confidence.
                given = {cells[row] for row in rows} - {""}
                is_a_scale = (
                    has_words and all(as_number(cell) is not None for cell in given) and systems.isdisjoint(given)
                )
                is_choice = read.understood >= _MOSTLY and not is_a_scale and criterion != CONFIDENCE.name
                if is_choice and read.doubt:
                    self._doubt(name, read.doubt, *read.rivals)
                for row, value in zip(rows, read.values, strict=True):
                    vote = self._vote(row, value if is_choice else cells[row], own or criterion, rater)
                    found.append(vote._replace(is_choice=is_choice))
        if not any(vote.is_choice for vote in found):
            return []
        if len(names) > 1 and not are_raters and names[0] not in self._chosen:
            self._doubt_columns(names)
        self._take("votes", *names)
        if len(names) == 1 and len(rows_of) == 1 and (sure := first_named(self._free, [CONFIDENCE.name])):
            self._take("confidence", sure)
            for row, cell in enumerate(self._cells(sure)):
                found.append(self._vote(row, cell, CONFIDENCE.name)._replace(is_choice=False))
        return self._repeated(found)

    def _doubt_columns(self, names: Sequence[str]) -> None:
        rivals = []
        for what, form in (("criterion", "answers::{}"), ("rater", "answers:{}")):
            options = " ".join(f"--column '{name}={form.format(name)}'" for name in names)
            uses = {name: ColumnUse(Use.ANSWERS, **{what: name}) for name in names}
            rivals.append(Rival(f"Each is a {what}", options, {"columns": uses}))
        reason = (
            f"Several columns hold votes, and each was taken as a criterion. They are {listed(map(quoted, names))}."
        )
        self._doubt(names[0], reason, *rivals)

    def _counts(self, name: str) -> list[int]:
        counts = []
        for row, cell in enumerate(self._cells(name)):
            number = {"true": 1, "false": 0, "": 0}.get(cell.casefold(), as_number(cell))
            if not isinstance(number, int) or number < 0:
                place = f"{self._table.place_of(row)}, column {name}"
                raise InputError(f"{quoted(cell)} is not a count of votes.", file=self._table.file, place=place)
            counts.append(number)
        if sum(counts) > _MOST_VOTES:
            raise InputError(f"it counts over {_MOST_VOTES:,} votes.", file=self._table.file, place=f"column {name}")
        return counts

    def _repeated(self, votes: list[Vote]) -> list[Vote]:
        """Repeats each vote as often as a column of counts says, if there is one."""
        name = first_named(self._free, ("count", "freq", "frequency"))
        if not name:
            return votes
        counts = self._counts(name)
        self._take("counts", name)
        self._are_tallies = True
        return [vote for vote in votes for _ in range(counts[vote.row])]

    def _counted(self) -> Iterator[Vote]:
        """Reads a row for each two systems, with how often each won. One vote marked 1 among 0s is such a row too."""
        names = count_columns(self._free)
        tallies = list(zip(*map(self._counts, names), strict=True))
        self._take("counts", *names)
        self._are_tallies = any(sum(counts) > 1 for counts in tallies)
        met = dict(zip(zip(self._lefts, self._rights, strict=True), tallies, strict=False))
        others = [(counts, met[right, left]) for (left, right), counts in met.items() if (right, left) in met]
        if self._are_tallies and others and all(own[:2] == other[1::-1] for own, other in others):
            self._doubt(names[0], "Each two systems are listed both ways round, so every vote may be counted twice.")
        for row, counts in enumerate(tallies):
            for choice, count in zip(CHOICES, counts, strict=False):
                vote = self._vote(row, choice)
                yield from [_by_name(vote) if self._are_tallies and not others else vote] * count

    def _won_and_lost(self, winner: str, loser: str) -> list[Vote]:
        tie = first_named(self._free, ("tie", "draw", "istie", "isdraw"))
        self._take("winners and losers", winner, loser, tie)
        found = []
        for row, (won, lost, is_tie) in enumerate(zip(*map(self._cells, (winner, loser, tie)), strict=True)):
            value = TIE if is_tie.casefold() in _TRUE else LEFT
            found.append(_by_name(Vote(row, value if won and lost else "", _plain(won), _plain(lost))))
        return self._repeated(found)

    def _in_both_orders(self, shown: str, swapped: str) -> Iterator[Vote]:
        """Reads a judge's two answers, each of which names the excerpt by its place in the first order."""
        firsts, seconds = self._read(shown), self._read(swapped)
        if min(firsts.understood, seconds.understood) < _MOSTLY:
            return
        self._take("votes in both orders", shown, swapped)
        if firsts.doubt:
            self._doubt(shown, firsts.doubt, *firsts.rivals)
        if fmean(first == second for first, second in zip(firsts.values, seconds.values, strict=True)) < 0.5:
            self._doubt(swapped, "The two orders mostly differ. The second may name a position, and not an excerpt.")
        for row, (first, second) in enumerate(zip(firsts.values, seconds.values, strict=True)):
            orders = Orders.read(f"{first} {mirrored(second)}")
            yield self._vote(row, orders.answer if orders else "")._replace(orders=orders.written() if orders else "")

    def standard(self, votes: Sequence[Vote]) -> FileTable:
        """Returns these votes with the standard columns."""
        table = self._table
        rows = np.array([vote.row for vote in votes])
        items, pairings = self._items(votes)
        has_ties = any(vote.value == TIE and not vote.orders for vote in votes)
        scale = cell_text(CHOICES if has_ties else SIDES)
        cells = {
            "item": items,
            "rater": self._raters(votes, items),
            "value": [vote.value for vote in votes],
            "left": [vote.left for vote in votes],
            "right": [vote.right for vote in votes],
            "criterion": [vote.criterion for vote in votes],
            "transcript": pairings,
        }
        if "votes in both orders" in self._used:
            cells["orders"] = [vote.orders for vote in votes]
            cells["rater_kind"] = [RaterKind.JUDGE.value] * len(votes)
            cells["status"] = ["" if vote.orders else RowStatus.FAILED.value for vote in votes]
        if truth := first_named(self._free, _TRUTH):
            read = self._read(truth)
            self._take("right answers", truth)
            if read.doubt and not self.doubts:
                self._doubt(truth, read.doubt, *read.rivals)
            cells["truth"] = [self._truth(vote, read.values[vote.row]) for vote in votes]
        if notes := self._column(Use.NOTE, "notes"):
            cells["note"] = [notes[vote.row] for vote in votes]
        columns = {name: categorical(own) for name, own in cells.items()}
        if "value" in map(header_key, self._used["votes"]):  # It was written to this project's own columns.
            for column in COLUMNS:
                if column not in columns and (name := first_named(self._free, [header_key(column)])):
                    self._take("as they are", name)
                    columns[column] = table.column(name)[rows]
        stated = texts_of(columns["scale"]) if "scale" in columns else [""] * len(votes)
        columns["scale"] = categorical(
            [own or (scale if v.is_choice else "") for v, own in zip(votes, stated, strict=True)]
        )
        self._check(votes)
        dropped = Counter(table.dropped) + Counter({NO_ANSWER: len(table) - len(set(rows.tolist()))})
        place, line = table.place[rows], table.line[rows]
        return FileTable(
            table.file, table.name, columns, place, line, dropped=dropped, guessed_encoding=table.guessed_encoding
        )

    def _truth(self, vote: Vote, side: str) -> str:
        if not vote.is_choice:
            return ""
        return side if vote.left == self._lefts[vote.row] else mirrored(side)

    def _items(self, votes: Sequence[Vote]) -> tuple[list[str], list[str]]:
        """Names each vote's pair, and its pairing where that is known.

        Where one key has several pairs of systems, as a prompt's has, it is taken for the pairing.
        """
        table = self._table
        own_keys = self._column(Use.KEY, "pairs")
        pairings = self._column(Use.INTERVIEW, "pairings")
        keys = own_keys or pairings
        if keys and not own_keys and (turn := first_named(self._free, ["turn"])):
            self._take("pairs", turn)
            keys = [f"{key}/{own}" if key else "" for key, own in zip(keys, self._cells(turn), strict=True)]
        prefix = "" if self._is_alone else f"{table.name}, "
        items = []
        for number, vote in enumerate(votes, 1):
            place = prefix + table.place_of(vote.row)
            if keys and keys[vote.row]:
                items.append(keys[vote.row])
            else:
                items.append(f"{place}, vote {number}" if self._are_tallies else place)
        meetings = [" v ".join(sorted((vote.left, vote.right))) for vote in votes]
        named = {
            both for both, vote in zip(zip(items, meetings, strict=True), votes, strict=True) if vote.left or vote.right
        }
        clusters = [pairings[vote.row] if pairings else "" for vote in votes]
        if len(named) == len({item for item, _ in named}):
            return items, clusters
        return [f"{item}: {met}" for item, met in zip(items, meetings, strict=True)], clusters if pairings else items

    def _raters(self, votes: Sequence[Vote], items: Sequence[str]) -> list[str]:
        """Names each vote's rater. Where nothing does, each pair's votes are numbered."""
        names = self._column(Use.RATER, "raters")
        unnamed = ""
        if "votes in both orders" in self._used or (not self._is_alone and self._used["pairs"]):
            unnamed = self._table.name
        earlier: Counter[tuple[str, str]] = Counter()
        found = []
        for vote, item in zip(votes, items, strict=True):
            name = vote.rater or (names[vote.row] if names else unnamed)
            if not name:
                earlier[item, vote.criterion] += 1
                name = f"rating {earlier[item, vote.criterion]}"
            found.append(name)
        if max(earlier.values(), default=0) > 1:
            self._doubt(
                self._used["votes"][0] if self._used["votes"] else self._table.header[0],
                "No column names the rater, and some pairs have several votes. Each was taken to be by another person. "
                "If they are one rater's repeats, or a vote written twice for weight, the agreement means nothing.",
            )
        return found

    def _check(self, votes: Sequence[Vote]) -> None:
        """Doubts systems that are missing, spelt two ways, or hardly ever met twice."""
        if not self._used["systems"]:
            return
        column = self._used["systems"][0]
        given = [vote for vote in votes if vote.is_choice and vote.value]
        if lacking := sum(not (vote.left and vote.right) for vote in given):
            self._doubt(column, f"Some votes lack a system, and are in no win share or ranking. There are {lacking:,}.")
        systems = sorted({name for vote in given for name in (vote.left, vote.right)} - {""})
        spellings = defaultdict(list)
        for name in systems:
            spellings[name.casefold()].append(name)
        if twins := [names for names in spellings.values() if len(names) > 1]:
            self._doubt(column, f"Some systems' names differ only by case. One is {quoted(twins[0][0])}.")
        if len(systems) > len(given) >= 10:
            self._doubt(column, "There are more systems than votes, so these columns may name excerpts.")
        if len(given) >= 10 and all(vote.value == LEFT for vote in given):
            self._doubt(column, "The left won every vote, so the sides may not be as the raters saw them.")

    def note(self) -> str:
        """Says what each column was read as."""
        parts = [f"{what} in {listed(map(quoted, names))}" for what, names in self._used.items() if names]
        if unused := [name for name in self._free if self._table.cells[name]]:
            parts.append(f"not used: {listed(map(quoted, unused), limit=30)}")
        return f"The table was read as votes on pairs: {'; '.join(parts)}."


def _plain(name: str) -> str:
    """Returns a system's name without the differences that nobody can see."""
    spaced = " ".join(unicodedata.normalize("NFC", name).split())
    return "".join(character for character in spaced if unicodedata.category(character) != "Cc")


def _by_name(vote: Vote) -> Vote:
    """Puts the systems in the order of their names, where the file's order is not one that a rater saw."""
    if natural_order(vote.left) <= natural_order(vote.right):
        return vote
    return vote._replace(left=vote.right, right=vote.left, value=mirrored(vote.value))

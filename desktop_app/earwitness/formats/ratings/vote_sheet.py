"""A table while it is being read for votes on pairs."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.pairs.sides import TIE, mirrored
from earwitness.domain.rating.columns import texts_of
from earwitness.domain.rating.mapping import Choices, Use
from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.words import listed, quoted
from earwitness.formats.ratings.file_table import NAMES, FileTable
from earwitness.formats.ratings.vote_words import (
    Read,
    read_votes,
    side_asked,
)
from earwitness.formats.sheets import first_named, header_key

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
TRUTH_HEADERS = ("truth", "groundtruth", "gold", "goldlabel")
YES = ("1", "true", "yes")
NO = ("0", "false", "no")


class Vote(NamedTuple):
    row: int
    value: str
    left: str
    right: str
    criterion: str = ""
    rater: str = ""
    orders: str = ""
    is_choice: bool = True  # as opposed to an answer to another question about the pair


class VoteSheet:
    """A table that may hold votes, with what each of its columns has been taken for so far."""

    def __init__(self, table: FileTable, choices: Choices, is_alone: bool) -> None:
        self.table = table
        self.choices = choices
        self.is_alone = is_alone
        chosen = {header_key(name): use for name, use in choices.columns.items()}
        self.chosen = {name: chosen[header_key(name)].use for name in table.header if header_key(name) in chosen}
        self.free = [name for name in table.header if name not in self.chosen]
        self.used: dict[str, list[str]] = defaultdict(list)  # headers, by what they were read as
        self.lefts = self.rights = [""] * len(table)
        self.are_tallies = False
        self.doubts: list[Doubt] = []

    @property
    def names_raters(self) -> bool:
        """Whether a column that has yet to be read says whose each row is."""
        return Use.RATER in self.chosen.values() or bool(first_named(self.free, _HEADERS[Use.RATER]))

    def cells(self, name: str) -> list[str]:
        return texts_of(self.table.column(name))

    def take(self, what: str, *names: str) -> None:
        self.used[what] += filter(None, names)
        self.free = [name for name in self.free if name not in names]

    def column(self, use: Use, what: str) -> list[str] | None:
        """Returns the cells of the columns that the user gave this use, or else of the one that is named for it."""
        names = [name for name, own in self.chosen.items() if own is use] or [first_named(self.free, _HEADERS[use])]
        if not any(self.table.cells[name] for name in names):
            return None
        self.take(what, *names)
        return ["/".join(filter(None, cells)) for cells in zip(*map(self.cells, names), strict=True)]

    def doubt(self, column: str, reason: str, *rivals: Rival) -> None:
        self.doubts.append(Doubt(self.table.file, f"column {column}", reason, rivals))

    def read(self, name: str, rows: Sequence[int] | None = None) -> Read:
        columns = [self.cells(name), self.lefts, self.rights]
        if rows is not None:
            columns = [[cells[row] for row in rows] for cells in columns]
        cells, lefts, rights = columns
        if (side := side_asked(name)) and not self.choices.same:
            meanings = dict.fromkeys(YES, side) | dict.fromkeys(NO, mirrored(side)) | {"0.5": TIE}
            tidied = (cell.casefold() if (number := as_number(cell)) is None else cell_text(number) for cell in cells)
            cells = [meanings.get(key, cell) for key, cell in zip(tidied, cells, strict=True)]
        return read_votes(list(map(plain, cells)), lefts, rights, self.choices)

    def vote(self, row: int, value: str, criterion: str = "", rater: str = "") -> Vote:
        return Vote(row, value, self.lefts[row], self.rights[row], criterion, rater)

    def note(self) -> str:
        """Says what each column was read as."""
        parts = [f"{what} in {listed(map(quoted, names))}" for what, names in self.used.items() if names]
        if unused := [name for name in self.free if self.table.cells[name]]:
            parts.append(f"not used: {listed(map(quoted, unused), limit=30)}")
        return f"The table was read as votes on pairs: {'; '.join(parts)}."


def plain(name: str) -> str:
    """Returns a system's name without the differences that nobody can see."""
    spaced = " ".join(unicodedata.normalize("NFC", name).split())
    return "".join(character for character in spaced if unicodedata.category(character) != "Cc")

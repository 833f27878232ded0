"""How the columns of someone's spreadsheet become ratings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.studies.levels import Level

EVERY_CRITERION = "*"
NOT_RATED = "missing"  # as what a blank means
CHECK_THE_MAPPING = "Correct the mapping if that is wrong."  # ends the note on how a table was read


class Use(StrEnum):
    """What a column holds."""

    KEY = "key"  # names the item, alone or with a second key
    INTERVIEW = "interview"
    TURN = "turn"
    RATER = "rater"
    CRITERION = "criterion"
    ANSWERS = "answers"
    NOTE = "note"
    QUOTE = "quote"  # the words that were rated
    GROUP = "group"  # that the items can be compared by
    IGNORE = "ignore"


class ColumnUse(NamedTuple):
    """What a column holds and, if that is answers, whose they are and to what."""

    use: Use
    # For answers. Where blank, they come from the rater and criterion columns, or from the sheet or file.
    # Where each row is a rater, `rater` holds the item instead.
    rater: str = ""
    criterion: str = ""


class RowsAre(StrEnum):
    """What each row of a table is."""

    ITEMS = "items"  # an item, or one rater's answers to it
    RATERS = "raters"
    COUNTS = "counts"  # an item, with how many raters gave each answer


class TablesAre(StrEnum):
    """What it means that there are several sheets or files."""

    RATERS = "raters"
    CRITERIA = "criteria"
    PARTS = "parts"


@dataclass(frozen=True)
class Choices:
    """What the user says about a table. Anything left unsaid is read from the table, or inferred."""

    columns: Mapping[str, ColumnUse] = field(default_factory=dict)  # by header
    tables_are: TablesAre | None = None
    levels: Mapping[str, Level] = field(default_factory=dict)  # by criterion, or EVERY_CRITERION
    scales: Mapping[str, str] = field(default_factory=dict)
    missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    criteria: tuple[str, ...] = ()  # only these
    judges: tuple[str, ...] = ()
    epsilon: float | None = None
    encoding: str = ""
    rows: RowsAre | None = None
    blanks: Mapping[str, str] = field(default_factory=dict)  # what a blank means, by criterion or EVERY_CRITERION
    labels: tuple[str, ...] = ()  # values that are answers, though they look like none
    same: Mapping[str, str] = field(default_factory=dict)  # a rater or a label, and its usual spelling


class Account(NamedTuple):
    """What a study keeps of how a table was read. It holds no rater's name, no key and no free text."""

    mapping: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


NO_ACCOUNT = Account()

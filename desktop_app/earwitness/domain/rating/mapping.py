"""How the columns of someone's spreadsheet become ratings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.studies.levels import Level

EVERY_CRITERION = "*"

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
    IGNORE = "ignore"


class ColumnUse(NamedTuple):
    """What a column holds and, if that is answers, whose they are and to what."""

    use: Use
    # For answers. Where blank, they come from the rater and criterion columns, or from the sheet or file.
    rater: str = ""
    criterion: str = ""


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
    criterion: str = ""  # only this one
    judges: tuple[str, ...] = ()
    epsilon: float | None = None
    encoding: str = ""

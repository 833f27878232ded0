"""The kinds of text that a column can hold, and how an erasure takes a participant's words out of each.

Every text column of a row type is annotated with one of these, and never with a bare `str`.
"""

import json
from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import Annotated, NamedTuple

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.passages.passage import Passage, reworded


class Holds(Enum):
    SPEECH = auto()  # Said by or about a participant. A redaction rewrites it in the rows that are theirs.
    NOTE = auto()  # Written by a rater, who may quote anyone. Every erasure rewrites it in every person's rows.
    WARNING = auto()  # Written by the program, which may name a person. Every erasure rewrites it in every row.
    FILE_NAME = auto()  # A file may be named after a person. Every erasure rewrites it in every row.
    DERIVED = auto()  # Made from the words. It is deleted or blanked, as the table's owners say.
    OWN_STEP = auto()  # Other records depend on it, so it has a step of its own in the erasure.


class Eraser(NamedTuple):
    """What a cell is rewritten with."""

    scrubber: Scrubber
    free_text: Collection[str]  # the names of the criteria that are answered in words


def in_text(cell: str, eraser: Eraser) -> str:
    """Rewrites running text."""
    return eraser.scrubber.text(cell)


def in_name(cell: str, eraser: Eraser) -> str:
    """Rewrites a name or an id, in which words may be joined by dashes or underscores."""
    return eraser.scrubber.name(cell)


def in_json(cell: str, eraser: Eraser) -> str:
    """Rewrites every string of a JSON value."""
    return compact_json(eraser.scrubber.value(json.loads(cell)))


def in_answer(cell: str, eraser: Eraser) -> str:
    """Rewrites an answer that is free text or passages. A passage keeps its place, and any code of the codebook."""
    if not cell.startswith("["):
        return in_json(cell, eraser)
    return compact_json([reworded(passage, eraser.scrubber.text) for passage in from_json(list[Passage], cell)])


def in_detail(cell: str, eraser: Eraser) -> str:
    """Rewrites one of a transcript's details."""
    return str(eraser.scrubber.thorough.value(cell))


def in_json_detail(cell: str, eraser: Eraser) -> str:
    """Rewrites a detail, or metadata, that is stored as JSON."""
    return compact_json(eraser.scrubber.thorough.value(json.loads(cell)))


class WordsColumn(NamedTuple):
    """Marks a column that can hold a participant's words."""

    holds: Holds
    rewrite: Callable[[str, Eraser], str] = in_text
    where: str = "1"  # the rows in which it can
    author: str = ""  # for a note that a judge may have written, the column with the rater's id


Id = Annotated[str, "an id, or a hash of what nobody said"]
Code = Annotated[str, "written by the program: one of a fixed set, a time, or JSON of these, numbers and ids"]
Label = Annotated[str, "typed by the team about its own work, such as a study's name; no erasure changes it"]

Speech = Annotated[str, WordsColumn(Holds.SPEECH)]
Detail = Annotated[str, WordsColumn(Holds.SPEECH, in_detail)]
DetailJson = Annotated[str, WordsColumn(Holds.SPEECH, in_json_detail)]
SpeechJson = Annotated[str, WordsColumn(Holds.SPEECH, in_json)]
SpeechName = Annotated[str, WordsColumn(Holds.SPEECH, in_name)]
Note = Annotated[str, WordsColumn(Holds.NOTE)]
FileName = Annotated[str, WordsColumn(Holds.FILE_NAME, in_name)]
Derived = Annotated[str, WordsColumn(Holds.DERIVED)]
DerivedBytes = Annotated[bytes, WordsColumn(Holds.DERIVED)]
OwnStep = Annotated[str, WordsColumn(Holds.OWN_STEP)]

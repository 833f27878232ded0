"""The choices that a user can make about how a file is read, and what a reader has to say about it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.transcripts.account import Account
from earwitness.domain.transcripts.transcript import Guide, Origin, Role
from earwitness.domain.words import quoted


class Column(StrEnum):
    """What a column of a table, or a key of a JSON turn, is for."""

    ID = "id"
    SPEAKER = "speaker"
    ROLE = "role"
    TEXT = "text"
    QUESTION = "question"
    ANSWER = "answer"
    START = "start"
    END = "end"

    def rival(self, header: str) -> Rival:
        """Returns the reading in which this is the use of a column."""
        option = f"--column {shlex.quote(f'{header}={self}')}"
        return Rival(f"The {self} is {quoted(header)}", option, {"columns": {self: header}})


class Drop(StrEnum):
    """What a user can have taken out of the speech."""

    TIMES = "times"
    NUMBERS = "numbers"
    REPEATS = "repeats"
    STRUCK = "struck"
    HEADINGS = "headings"

    def rival(self, reading: str) -> Rival:
        """Returns the reading in which this is taken out."""
        return Rival(reading, f"--drop {self}", {"drop": (self,)})


class Concern(StrEnum):
    """A kind of doubt about a file of transcripts."""

    ENCODING = "encoding"
    COLUMNS = "columns"
    EMPTY_ROWS = "empty-rows"
    LOST_WORDS = "lost-words"
    BLANK_PAGES = "blank-pages"
    STRUCK_TEXT = "struck-text"
    TIERS = "tiers"
    INTERVIEWER = "interviewer"
    ODD_LABELS = "odd-labels"
    NAMES_ALIKE = "names-alike"
    LABELS_IN_SPEECH = "labels-in-speech"
    NO_SPEAKERS = "no-speakers"
    ONE_SPEAKER = "one-speaker"
    UNNAMED_TURNS = "unnamed-turns"
    SINGLE_WORDS = "single-words"
    TIMES = "times"
    NUMBERS = "numbers"
    HEADINGS = "headings"
    MARKUP = "markup"
    REPEATS = "repeats"
    LONG_COVER = "long-cover"
    LONG_TURN = "long-turn"
    SEVERAL_INTERVIEWS = "several-interviews"
    ONE_TURN_EACH = "one-turn-each"
    OFFSETS = "offsets"

    @property
    def as_read(self) -> Rival:
        """The reading that leaves things as they are."""
        return Rival("Keep it as read", f"--accept {self}", {"accepted": (self,)})


def label_rival(reading: str, option: str, setting: str, labels: Sequence[str]) -> Rival:
    """Returns the reading that gives one option for each of the labels."""
    return Rival(reading, " ".join(f"{option} {shlex.quote(label)}" for label in labels), {setting: tuple(labels)})


def interviewer_rival(label: str) -> Rival:
    """Returns the reading in which this speaker interviews."""
    option = f"--interviewer-label {shlex.quote(label)}"
    return Rival(f"{quoted(label)} interviews", option, {"roles": {label: Role.INTERVIEWER}})


def same_rival(label: str, other: str) -> Rival:
    """Returns the reading in which two labels are one person."""
    return Rival("One person", f"--same {shlex.quote(f'{label}={other}')}", {"same": {label: other}})


@dataclass(frozen=True)
class ReadOptions:
    origin: Origin | None = None
    encoding: str = ""
    roles: Mapping[str, Role] = field(default_factory=dict)  # by speaker label
    same: Mapping[str, str] = field(default_factory=dict)  # a label, and the label of the same person
    not_speakers: tuple[str, ...] = ()
    columns: Mapping[Column, str] = field(default_factory=dict)  # an empty name means none
    split_at: tuple[str, ...] = ()  # labels that start a turn wherever they stand
    drop: tuple[Drop, ...] = ()
    fill_speakers: bool = False  # whether a turn with no speaker goes to the last one
    accepted: tuple[Concern, ...] = ()  # doubts that the user has looked at, and found the reading right
    offsets: str = ""  # how a file of coded passages counts characters; empty to work it out
    whole: bool = False  # whether coded texts are kept as they are, and not read into turns


@dataclass
class Notes:
    """Filled in while one file is read."""

    layout: str = ""
    encoding: str = ""
    header: tuple[str, ...] = ()
    columns: Mapping[Column, str] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)  # labels taken for the interviewer because they ask
    doubtful: tuple[str, ...] = ()  # read as speech, though they could be speakers
    guide: Guide = field(default_factory=Guide)
    warnings: list[str] = field(default_factory=list)
    concerns: dict[Concern, Doubt] = field(default_factory=dict)  # the first doubt of each kind
    account: Account = field(default_factory=Account)
    dropped: list[tuple[str, Any]] = field(default_factory=list)  # reasons and texts, until they are counted

    @property
    def doubts(self) -> list[Doubt]:
        return list(self.concerns.values())

    def doubt(self, concern: Concern, place: str, reason: str, *rivals: Rival) -> None:
        """Adds a doubt, unless there is one of its kind. Its first rival is always the present reading."""
        if concern not in self.concerns:
            self.concerns[concern] = Doubt("", place, reason, (concern.as_read, *rivals))

    def warn_and_doubt(self, concern: Concern, reason: str, *rivals: Rival) -> None:
        """Adds a doubt that scripts also find among the warnings."""
        self.warn(reason)
        self.doubt(concern, "", reason, *rivals)

    def drop(self, reason: str, text: object) -> None:
        """Gives the reason why a text of the file, or every text in a list, is left out."""
        self.dropped.append((reason, text))

    def warn(self, message: str) -> None:
        """Adds a warning, unless it is there already or there are very many."""
        if message not in self.warnings and len(self.warnings) < 20:
            self.warnings.append(message)


# Those offered in the window. A command takes any that Python knows.
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western (Windows)",
    "mac_roman": "Western (Mac)",
    "iso8859_15": "Western (ISO)",
    "cp1250": "Central European (Windows)",
    "iso8859_2": "Central European (ISO)",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic (Windows)",
    "koi8_r": "Cyrillic (KOI8-R)",
    "iso8859_7": "Greek (ISO)",
    "cp1253": "Greek (Windows)",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "big5": "Chinese (traditional)",
    "cp949": "Korean",
    "cp874": "Thai",
}

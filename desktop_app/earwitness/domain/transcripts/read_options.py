"""The choices that a user can make about how a file is read, and what a reader has to say about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from earwitness.domain.transcripts.transcript import Guide, Origin, Role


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


@dataclass(frozen=True)
class ReadOptions:
    origin: Origin | None = None
    encoding: str = ""
    roles: Mapping[str, Role] = field(default_factory=dict)  # by speaker label
    same: Mapping[str, str] = field(default_factory=dict)  # a label, and the label of the same person
    not_speakers: tuple[str, ...] = ()
    columns: Mapping[Column, str] = field(default_factory=dict)  # an empty name means none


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

"""A dataset, exported: what was asked for, and what it held."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from earwitness.domain.transcripts.transcript import Transcript
from earwitness.domain.words import listed

# The endings of the files that go beside an export.
MANIFEST = ".manifest.json"
CARD = ".card.md"
RATINGS = ".ratings.csv"
LABELS = ".labels.csv"
SIDECARS = (MANIFEST, CARD, RATINGS, LABELS)


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    CHAT = "chat"
    QA = "qa"
    INTERVIEWSIM = "interviewsim"
    PLAYGROUND = "playground"
    DOCX = "docx"
    TXT = "txt"
    SRT = "srt"
    VTT = "vtt"
    QDPX = "qdpx"

    @property
    def label(self) -> str:
        return _FORMATS[self][0]

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The endings that its file may have, the usual one first. A folder has none."""
        return _FORMATS[self][1]

    @property
    def is_two_sided(self) -> bool:
        """Whether it has room only for an interviewer and a participant."""
        return self in (Format.CHAT, Format.QA, Format.INTERVIEWSIM, Format.PLAYGROUND)

    @property
    def is_readable(self) -> bool:
        """Whether it is for people to read: a folder with a file for each transcript, and no metadata."""
        return self in (Format.DOCX, Format.TXT, Format.SRT, Format.VTT)

    @property
    def is_subtitles(self) -> bool:
        """Whether it needs the turns' times."""
        return self in (Format.SRT, Format.VTT)


_LINES = (".jsonl", ".ndjson", ".json")
_FORMATS = {
    Format.JSONL: ("Transcript JSON Lines", _LINES),
    Format.CSV: ("CSV, a row for each turn", (".csv",)),
    Format.CHAT: ("Chat messages", _LINES),
    Format.QA: ("Question-answer pairs", _LINES),
    Format.INTERVIEWSIM: ("InterviewSim folders", ()),
    Format.PLAYGROUND: ("InterviewPlayground study", (".json",)),
    Format.DOCX: ("Word documents", ()),
    Format.TXT: ("Plain text files", ()),
    Format.SRT: ("SRT subtitles", ()),
    Format.VTT: ("WebVTT subtitles", ()),
    Format.QDPX: ("REFI-QDA project, with coded passages", (".qdpx",)),
}


@dataclass(frozen=True)
class ExportOptions:
    format: Format = Format.JSONL
    everything: bool = False  # and not only what is accepted
    ratings: bool = False
    split: bool = False
    anonymous: bool = False


class Exported(NamedTuple):
    transcript: Transcript
    split: str = ""
    sequence: int = 0  # among the person's interviews
    attached: Mapping[str, Any] | None = None


class Entry(NamedTuple):
    key: str
    exported_as: str  # empty once it has been erased
    revision: str
    digest: str  # of the text and the details


@dataclass(frozen=True)
class Release:
    id: str
    dataset: str
    name: str
    created: str
    path: str
    options: ExportOptions
    left_out: Mapping[str, int]
    transcripts: int


@dataclass(frozen=True)
class Changes:
    """How a release differs from the one before, by the transcripts' keys."""

    since: str  # a release's name; empty for the first
    added: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()

    @classmethod
    def between(cls, since: str, old: Mapping[str, Entry], new: Mapping[str, Entry]) -> "Changes":
        """Compares the entries of two releases."""
        added = tuple(key for key in new if key not in old)
        changed = tuple(key for key in new if key in old and old[key].digest != new[key].digest)
        removed = tuple(key for key in old if key not in new)
        return cls(since, added, changed, removed)

    def __str__(self) -> str:
        if not self.since:
            return "This is the first release."
        counts = {"added": self.added, "changed": self.changed, "removed": self.removed}
        told = listed(f"{len(keys):,} {how}" for how, keys in counts.items() if keys)
        return f"Since {self.since}: {told or 'no change'}."


LEFT_OUT = {
    "unverified": "not verified in its current revision",
    "rejected": "rejected",
    "escalated": "escalated, and not yet settled",
    "conflict": "in conflict, and not yet settled",
    "incomplete": "left incomplete by a simulation",
    "no_exchange": "no question followed by an answer",
    "no_times": "no times, which subtitles need",
    "few_times": "most turns have no time, which subtitles need",
    "no_person": "no person is known, so it cannot be split",
    "one_interview": "the person has only one interview",
    "undated": "the person has an interview with no usable date or sequence",
}


def in_words(left_out: Mapping[str, int]) -> dict[str, int]:
    """Returns counts of what was left out, with each reason spelt out."""
    return {LEFT_OUT[code]: count for code, count in left_out.items()}

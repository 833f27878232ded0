"""What Earwitness adds to a `.qdpx`, since the standard has no place for turns, roles or "nothing to mark"."""

import hashlib
from collections.abc import Iterable
from typing import Any

import msgspec

from earwitness.domain.passages.passage import Passage
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Target
from earwitness.domain.transcripts.transcript import Details, Role
from earwitness.formats.passages.coded_project import Coder

NAME = "earwitness.json"
# They are part of a user's name, so that they survive a trip through another program.
_KINDS = {RaterKind.JUDGE: " (LLM judge)", RaterKind.SIMULATED: " (simulated)"}


class TurnPlace(msgspec.Struct, omit_defaults=True):
    """A turn, by where its words are in the source's text."""

    speaker: str
    role: Role
    at: tuple[int, int]
    start: int | float | None = None
    end: int | float | None = None
    metadata: dict[str, Any] | None = None


class Answered(msgspec.Struct, omit_defaults=True):
    """That a coder went through some turns, and which selections are theirs."""

    criterion: str
    coder: Coder
    turns: tuple[int, int]
    selections: list[str]
    saw: str = ""
    superseded: list[Passage] | None = None  # a blind answer that was changed later, which other programs do not get


class SourceExtras(msgspec.Struct):
    id: str
    details: Details
    turns: list[TurnPlace]
    stretches: list[tuple[int, int]]
    answers: list[Answered]


class Question(msgspec.Struct):
    name: str
    label: str
    question: str
    help: str
    target: Target
    options: list[Option]


class Extras(msgspec.Struct):
    digest: str  # of the project's XML and its texts; if they have been changed since, none of this holds
    questions: list[Question]
    codes: dict[str, str]  # by GUID, what a passage calls it
    sources: dict[str, SourceExtras]  # by GUID
    format: int = 1


def digest_of(parts: Iterable[bytes]) -> str:
    """Returns the checksum that ties the extras to the rest of the archive."""
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def user_name(coder: Coder) -> str:
    """Returns what a coder is called in other programs, where a model must not pass for a person."""
    ending = _KINDS.get(coder.kind, "")
    return coder.name.removesuffix(ending) + ending


def coder_called(name: str) -> Coder:
    """Returns the coder that a user's name stands for."""
    for kind, ending in _KINDS.items():
        if name.endswith(ending):
            return Coder(name.removesuffix(ending) if kind is RaterKind.JUDGE else name, kind)
    return Coder(name)

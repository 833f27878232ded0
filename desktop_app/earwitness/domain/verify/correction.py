"""The records of correcting a transcript: revisions, unsaved drafts, and changes to its details."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.transcript import TEXT_FIELDS, Details, Origin, Turn
from earwitness.domain.words import clean_name, listed, quoted

DETAIL_FIELDS = ("origin", *TEXT_FIELDS)


class Revision(NamedTuple):
    id: str
    number: int
    hash: str
    author: str
    summary: str
    created: str
    redacted: tuple[str, ...]
    parents: tuple[str, ...]


class Draft(NamedTuple):
    base: str  # the revision that it started from
    turns: tuple[Turn, ...]
    actions: tuple[str, ...] = ()  # They never quote the text.
    redacted: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        counts = Counter(self.actions).items()
        return listed(action + f" ({count:,} times)" * (count > 1) for action, count in counts).capitalize()


class DetailChange(NamedTuple):
    transcript: str
    field: str
    before: Any
    after: Any
    author: str
    created: str


def detail(details: Details, field: str) -> Any:
    """A field, or else a metadata key. None where it is not set."""
    return (str(getattr(details, field)) or None) if field in DETAIL_FIELDS else details.metadata.get(field)


def with_detail(details: Details, field: str, value: Any) -> Details:
    """A blank value clears it."""
    field, value = clean_name(field, "field"), value.strip() if isinstance(value, str) else value
    if field == "origin":
        if value and value not in tuple(Origin):
            raise InputError(f"The origin {quoted(value)} is not {listed(Origin, 'or')}.")
        return replace(details, origin=Origin(value or Origin.UNKNOWN))
    if field in TEXT_FIELDS:
        changed: dict[str, Any] = {field: value or ""}
        return replace(details, **changed)
    others = {name: kept for name, kept in details.metadata.items() if name != field}
    return replace(details, metadata=others if value in (None, "") else {**details.metadata, field: value})

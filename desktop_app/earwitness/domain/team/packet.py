"""One person's share of a project, and the work that comes back from it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from types import NoneType
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.json_text import compact_json, record_of

RETURN_SUFFIX = ".earwitness-return"
Rows = Sequence[Sequence[Any]]


class PacketKind(StrEnum):
    RATING = "rating"
    REVIEW = "review"
    AUDIT = "audit"


def damaged(what: str) -> InputError:
    return InputError(f"it is damaged: {what}. Ask for it to be sent again.")


class Packet(NamedTuple):
    id: str
    project: str
    kind: PacketKind
    rater: str
    name: str  # the rater's
    study: str
    rubric: str  # its version
    erasures: int  # how many the project had seen when it was made

    def to_json(self) -> str:
        return compact_json(self._asdict())

    @classmethod
    def from_json(cls, text: str) -> "Packet":
        try:
            given = json.loads(text)
            packet = record_of(cls, [given[name] for name in cls._fields])
            if 0 <= packet.erasures < 2**31:
                return packet
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        raise damaged("it does not say whose packet it is")


class Sent(NamedTuple):
    """A packet, as its project remembers it."""

    id: str
    kind: PacketKind
    name: str
    study: str
    path: str
    created: str
    merged: str  # when something of it last was
    dealt: int  # transcripts
    out: int
    returned: int


_TEXT: set[type] = {str}
_WHOLE: set[type] = {int}
_MAYBE_TEXT: set[type] = {str, NoneType}
_MAYBE_NUMBER: set[type] = {float, int, NoneType}
# Everything that can come back, with the types of its columns. Whose work it is, is said once, by the packet.
TABLES: Mapping[str, Mapping[str, set[type]]] = {
    "steps": {
        "id": _TEXT,
        "item_id": _TEXT,
        "action": _TEXT,
        "undoes": _MAYBE_TEXT,
        "seconds": _MAYBE_NUMBER,
        "created": _TEXT,
    },
    "ratings": {
        "id": _TEXT,
        "step_id": _TEXT,
        "item_id": _TEXT,
        "criterion": _TEXT,
        "turn": _WHOLE,
        "facet": _TEXT,
        "status": _TEXT,
        "value": _MAYBE_TEXT,
        "note": _TEXT,
        "supersedes": _TEXT,
    },
    "reveals": {**dict.fromkeys(("id", "item_id", "shown", "known", "created"), _TEXT), "midway": _WHOLE},
    "revisions": dict.fromkeys(("id", "transcript_id", "parents", "summary", "redacted", "turns"), _TEXT),
    "decisions": dict.fromkeys(("id", "revision_id", "stage", "outcome", "reasons", "note", "supersedes"), _TEXT),
    "detail_changes": dict.fromkeys(("id", "transcript_id", "field", "before", "after"), _TEXT),
    "dismissals": dict.fromkeys(("transcript_id", "mark"), _TEXT),
}


@dataclass(frozen=True)
class Parcel:
    """Nothing in it is trusted beyond its shape."""

    packet: Packet
    tables: Mapping[str, Rows]  # each in the order in which it was made
    by_others: int = 0  # records that the file held and that are not its rater's

    def __post_init__(self) -> None:
        for name, columns in TABLES.items():
            rows = self.tables.get(name)
            if (
                not isinstance(rows, list)
                or set(map(type, rows)) - {list, tuple}
                or set(map(len, rows)) - {len(columns)}
            ):
                raise damaged(f"its {name} cannot be read")
            for cells, types in zip(zip(*rows, strict=True), columns.values(), strict=False):
                if set(map(type, cells)) - types:
                    raise damaged(f"its {name} hold something of the wrong kind")


def decoded(text: str) -> Any:
    def refuse(_: str) -> None:
        raise ValueError

    try:
        value = json.loads(text, parse_constant=refuse)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise damaged("one of its records cannot be read") from None
    return value


def texts(text: str) -> list[str]:
    """From a JSON array of them."""
    value = [] if text == "[]" else decoded(text)
    if type(value) is not list or set(map(type, value)) - {str}:
        raise damaged("one of its records cannot be read")
    return value

"""What a reader finds in a file, before roles are settled and fields are checked."""

from dataclasses import dataclass, field
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.transcript import TEXT_FIELDS, Details, Origin, Role
from earwitness.domain.words import quoted
from earwitness.formats.sheets import header_key

_ORIGINS = {origin.value: origin for origin in Origin} | {"": Origin.UNKNOWN}


@dataclass(slots=True)
class RawTurn:
    speaker: str
    text: str
    role: Role | None = None
    start: float | None = None
    end: float | None = None
    metadata: dict[str, Any] | None = None


@dataclass
class RawTranscript:
    id: str
    turns: list[RawTurn]
    fields: dict[str, Any] = field(default_factory=dict)
    place: str = ""


def details_from(fields: dict[str, Any]) -> Details:
    """Known names fill the transcript's own fields; the rest is metadata."""
    known: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    for name, value in fields.items():
        key = header_key(name)
        if value is None or value == "":
            continue
        if key == "origin":
            if (origin := _ORIGINS.get(str(value).strip().casefold())) is None:
                raise InputError(f"the origin {quoted(value)} is not human, generated or unknown.")
            known[key] = origin
        elif key in TEXT_FIELDS and not isinstance(value, dict | list):
            known[key] = str(value).strip()
        elif key == "metadata" and isinstance(value, dict):
            metadata |= value
        else:
            metadata[name] = value
    return Details(**known, metadata=metadata)

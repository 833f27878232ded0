"""Records as JSON text, and back.

Rubric versions, revision hashes and the identities of judges and simulations are hashes of this text. Its spelling is
therefore part of the project format, and must never change.
"""

import json
from typing import TypeVar

import msgspec

Record = TypeVar("Record")

# For a field of a record that is hashed or compared as text. A plain `float` would read 1 back as 1.0.
Number = int | float

compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


def from_json(kind: type[Record], text: str | bytes) -> Record:
    """Reads stored JSON into a record, with the tuples, enums and inner records that its annotations name."""
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError:
        # A setting given as `nan` or `inf` is stored as Python spells it, which strict JSON does not allow.
        return record_of(kind, json.loads(text))


def record_of(kind: type[Record], decoded: object) -> Record:
    """As `from_json`, for JSON that is already decoded. It raises `ValueError` if the two do not fit."""
    return msgspec.convert(decoded, kind)

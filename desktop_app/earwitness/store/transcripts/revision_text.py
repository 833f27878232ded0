"""A revision's turns in the form in which they are stored and hashed."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from earwitness.domain.json_text import compact_json
from earwitness.domain.transcripts.transcript import Outline, Role, Turn

_ROLES = {role.value: role for role in Role}
_BARE, _ALL = (None, None, None), slice(None)


class Text(NamedTuple):
    """Turns made ready to store. This is the slow part, so it is done before the project is locked."""

    utf8: bytes
    hash: str
    outline: Outline

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> "Text":
        encoded = _utf8(turns)
        return cls(encoded, hashlib.sha256(encoded).hexdigest(), Outline.of(turns))

    @staticmethod
    def hash_of(turns: Sequence[Turn]) -> str:
        return hashlib.sha256(_utf8(turns)).hexdigest()

    @property
    def turns(self) -> tuple[Turn, ...]:
        return decoded_turns(self.utf8)


def _utf8(turns: Sequence[Turn]) -> bytes:
    bare = [turn[:3] for turn in turns if turn[3:] == _BARE]
    if len(bare) == len(turns):
        try:
            return orjson.dumps(bare)  # The same bytes, sooner; but it spells some numbers in its own way.
        except orjson.JSONEncodeError:
            pass
    return encoded_turns(turns).encode()


def encoded_turns(turns: Sequence[Turn]) -> str:
    return compact_json([turn[:3] if turn[3:] == _BARE else turn for turn in turns])


def decoded_turns(encoded: str | bytes, part: slice = _ALL) -> tuple[Turn, ...]:
    with suppress(orjson.JSONDecodeError):
        rows = orjson.loads(encoded)[part]
        if all(len(row) == 3 for row in rows):
            return tuple([Turn(speaker, _ROLES[role], text) for speaker, role, text in rows])
    # Metadata may hold a very long integer, which orjson would round or refuse.
    return tuple(Turn(speaker, _ROLES[role], *rest) for speaker, role, *rest in json.loads(encoded)[part])

"""Transcript JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.transcript import Role
from earwitness.domain.words import quoted
from earwitness.formats.raw import RawTranscript, RawTurn
from earwitness.formats.source import Source


def read_json_lines(source: Source) -> Iterator[RawTranscript]:
    with source.stream() as stream:
        for number, line in enumerate(stream, 1):
            place = f"line {number}"
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"this is not valid JSON ({getattr(error, 'msg', 'too deep')}).", place=place
                ) from error
            if not isinstance(record, dict) or not isinstance(record.get("turns"), list):
                raise InputError('expected an object with a list of "turns".', place=place)
            turns = [_turn(turn, f"{place}, turn {i}") for i, turn in enumerate(record.pop("turns"), 1)]
            yield RawTranscript(str(record.pop("id", f"{source.stem}-{number}")), turns, record, place)


def _turn(turn: Any, place: str) -> RawTurn:
    if not isinstance(turn, dict) or not isinstance(turn.get("text"), str):
        raise InputError('a turn needs a "text".', place=place)
    role = str(turn.get("role") or "").strip().casefold()
    if role and role not in tuple(Role):
        raise InputError(f"the role {quoted(role)} is not interviewer, participant or other.", place=place)
    return RawTurn(str(turn.get("speaker", role.capitalize())), turn["text"], Role(role) if role else None)

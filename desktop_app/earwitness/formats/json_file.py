"""JSON and JSON Lines files as a series of values."""

import json
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.formats import limits
from earwitness.formats.source import Source

_STARTS_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*(\{\s*["}]|\[\s*["{]|"|\]\s*$))')
_SURROGATE = re.compile("[\ud800-\udfff]")
_SUSPECT = re.compile(r"\\u[dD][89a-fA-F]")
# Between values there may be comments, or the fence that a chat assistant puts round them.
_SPACE = re.compile(r"(?:[\s\ufeff\x1a]++|```\w*+|//[^\n]*+|#[^\n]*+)*+")


def _float(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


_DECODER = json.JSONDecoder(parse_constant=lambda _: None, parse_float=_float, strict=False)


def is_json(source: Source) -> bool:
    start = source.text(4096)
    start = start[_SPACE.match(start).end() :]  # type: ignore[union-attr]
    return bool(_STARTS_JSON.match(start)) or (
        source.suffix in (".json", ".jsonl", ".ndjson") and ":" not in start[:40].split('"')[0]
    )


def values(source: Source) -> Iterator[tuple[str, Any]]:
    """Each value with its place. JSON Lines are streamed; anything else is read whole."""
    limits.check_size(source.size, limits.STREAMED_BYTES)
    streamed = False
    with source.stream() as stream:
        for number, line in enumerate(iter(lambda: stream.readline(limits.DOCUMENT_BYTES), ""), 1):
            if _SPACE.fullmatch(line):
                continue
            try:
                found = list(_parsed(line, number))
            except InputError:
                if not streamed:
                    break
                limits.check_size(len(line) + 1, limits.DOCUMENT_BYTES, f"line {number}")
                raise
            streamed = True
            yield from found
        else:
            return
    limits.check_size(source.size, limits.WHOLE_BYTES)
    yield from _parsed(source.text(), 1)


def _parsed(text: str, first_line: int) -> Iterator[tuple[str, Any]]:
    end, line, suspect = 0, first_line, "\\" in text and _SUSPECT.search(text)
    previous = 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, previous = line + text.count("\n", previous, start), start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            at = min(error.pos, len(text.rstrip()))
            cause = "the JSON stops short" if at == len(text.rstrip()) else f"this is not valid JSON ({error.msg})"
            raise InputError(f"{cause}.", place=f"line {first_line + text.count(chr(10), 0, at)}") from error
        except (RecursionError, ValueError) as error:
            cause = f"it is nested over the limit of {limits.NESTING} levels, or holds an endless number."
            raise InputError(cause, place=f"line {line}") from error
        if suspect and _SURROGATE.search(json.dumps(value, ensure_ascii=False)):
            raise InputError(
                "it holds half of a character (a lone \\ud800 to \\udfff), which is not text.", place=f"line {line}"
            )
        yield f"line {line}", value


def only_object(source: Source, kind: str) -> dict[str, Any]:
    found = [value for _, value in islice(values(source), 2)]
    if len(found) != 1 or not isinstance(found[0], dict):
        raise InputError(f"{kind} must be one JSON object.")
    return found[0]


def decoded(text: str) -> Any:
    """The first value in a cell or a string."""
    return next(_parsed(text, 1), ("", None))[1]


def check_nesting(value: Any, depth: int = 0) -> None:
    if depth > limits.NESTING:
        raise InputError(f"it is nested over the limit of {limits.NESTING} levels.")
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        if isinstance(inner, dict | list):
            check_nesting(inner, depth + 1)

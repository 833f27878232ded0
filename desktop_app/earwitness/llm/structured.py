"""Asking for a JSON object, and finding it in a reply."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

from earwitness.domain.judges.calls import Fault, UnusableError
from earwitness.domain.words import quoted
from earwitness.llm.replies import storable, without_thinking

_MOST_STARTS = 200


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """Returns the schema of an object that has all of these properties and no others."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def texts_schema(*keys: str) -> dict[str, Any]:
    """Returns the schema of an object with a string at each of these keys."""
    return object_schema({key: {"type": "string"} for key in keys})


def text_at(document: Any, key: str) -> str:
    """Returns the text at a key of a reply's object, or raises `UnusableError` if there is none."""
    found = document.get(key) if isinstance(document, dict) else None
    if not isinstance(found, str) or not found.strip():
        raise UnusableError(Fault.UNPARSEABLE, f"the reply has no {key}.")
    return storable(found.strip())


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if found.setdefault(name, value) is not value and found[name] != value:
            raise UnusableError(Fault.UNPARSEABLE, f"the reply gives {quoted(name)} twice.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


def only_object(text: str, names: set[str]) -> Any:
    """Returns the one JSON object in a reply that has any of these names, or raises `UnusableError`.

    Servers that enforce no schema let a model think aloud, fence its JSON or add a sentence.
    """
    if not text.lstrip().startswith("{"):
        text = without_thinking(text)
    found = []
    end = 0
    for start in islice(re.finditer(r'\{\s*["}]', text), _MOST_STARTS):
        if start.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = _DECODER.raw_decode(text, start.start())
                if (names & value.keys() or not names) and value not in found:
                    found.append(value)
        if end == len(text):
            break
    if len(found) != 1:
        cause = "holds several sets of answers" if found else "holds no JSON object with the answers"
        raise UnusableError(Fault.UNPARSEABLE, f"the reply {cause}.")
    return found[0]

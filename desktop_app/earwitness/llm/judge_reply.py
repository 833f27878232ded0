"""A judge's reply as answers. It is used whole or not at all, and nothing is guessed."""

import json
import re
from contextlib import suppress
from typing import Any

from earwitness.domain.calls import Fault, Reply
from earwitness.domain.errors import InputError
from earwitness.domain.item import BlindView
from earwitness.domain.rating import Answer, Slot, Status
from earwitness.domain.rubric import Criterion, Rubric, Scale
from earwitness.domain.values import cell_text
from earwitness.domain.words import quoted
from earwitness.llm.judge_prompt import places
from earwitness.llm.replies import storable

_MOST_STARTS = 200


class _UnusableError(Exception):
    def __init__(self, fault: Fault, detail: str) -> None:
        self.fault, self.detail = fault, detail


def read_reply(reply: Reply, rubric: Rubric, view: BlindView) -> tuple[Reply, dict[Slot, Answer]]:
    """The reply, marked with its fault if it has one, and an answer or a failure for every slot."""
    asked = places(rubric, view)
    if reply.fault is None:
        try:
            document = _only_object(reply.text, {path[0] for path in asked})
            return reply, {slot: _answer(document, path, criterion) for path, (criterion, slot) in asked.items()}
        except _UnusableError as error:
            reply = reply.failing(error.fault, storable(error.detail))
    return reply, {slot: Answer(Status.FAILED, None, reply.reason) for _, slot in asked.values()}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if found.setdefault(name, value) is not value and found[name] != value:
            raise _UnusableError(Fault.UNPARSEABLE, f"the reply gives {quoted(name)} twice.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


def _only_object(text: str, names: set[str]) -> Any:
    """Servers that enforce no schema let a model think aloud, fence its JSON or add a sentence."""
    if not text.lstrip().startswith("{"):
        _, closed, after = text.partition("</think>")
        text = after if closed else text.partition("<think>")[0]
    found, end = [], 0
    for _, start in zip(range(_MOST_STARTS), re.compile(r'\{\s*["}]').finditer(text), strict=False):
        if start.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = _DECODER.raw_decode(text, start.start())
                if (names & value.keys() or not names) and value not in found:
                    found.append(value)
        if end == len(text):
            break
    if len(found) != 1:
        cause = "holds several sets of answers" if found else "holds no JSON object with the answers"
        raise _UnusableError(Fault.UNPARSEABLE, f"the reply {cause}.")
    return found[0]


def _answer(document: Any, path: tuple[str, ...], criterion: Criterion) -> Answer:
    for name in path:
        document = document.get(name) if isinstance(document, dict) else None
    given, reason = (document.get("answer"), document.get("reason")) if isinstance(document, dict) else (document, "")
    if given is None:
        raise _UnusableError(Fault.UNPARSEABLE, f"the reply has no answer for {', '.join(path)}.")
    note = storable(reason.strip()) if isinstance(reason, str) else ""
    declines = isinstance(given, str) and given.strip().casefold().replace("_", " ") == "not applicable"
    if criterion.scale is Scale.TEXT and isinstance(given, str):
        text = storable(given.strip())
        return (
            Answer(Status.ANSWERED, text, note) if text and not declines else Answer(Status.NOT_APPLICABLE, None, note)
        )
    try:
        return Answer(Status.ANSWERED, criterion.parse(_as_cell(given, criterion)), note)
    except InputError as error:
        if declines:  # Tried second, because a rubric may have an option of that name.
            return Answer(Status.NOT_APPLICABLE, None, note)
        raise _UnusableError(Fault.OFF_SCALE, error.cause) from None


def _as_cell(given: Any, criterion: Criterion) -> str:
    def point(value: Any) -> str:
        # In Python, true is 1. On a four-point scale it is not.
        return value if isinstance(value, str) else json.dumps(value)

    if isinstance(given, list) and criterion.scale is Scale.MULTI_SELECT:
        return cell_text([point(member) for member in given])
    return point(given)

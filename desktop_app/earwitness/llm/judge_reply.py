"""A judge's reply as answers. It is used whole or not at all, and nothing is guessed."""

import json
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.judges.calls import Fault, Reply, UnusableError
from earwitness.domain.rating.rating import Answer, Slot, Status
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.item import BlindView
from earwitness.domain.studies.rubric import Criterion, Rubric, Scale
from earwitness.llm.judge_prompt import places
from earwitness.llm.replies import storable
from earwitness.llm.structured import only_object


def read_reply(reply: Reply, rubric: Rubric, view: BlindView) -> tuple[Reply, dict[Slot, Answer]]:
    """The reply, marked with its fault if it has one, and an answer or a failure for every slot."""
    asked = places(rubric, view)
    if reply.fault is None:
        try:
            document = only_object(reply.text, {path[0] for path in asked})
            return reply, {slot: _answer(document, path, criterion) for path, (criterion, slot) in asked.items()}
        except UnusableError as error:
            reply = reply.failing(error.fault, storable(error.detail))
    return reply, {slot: Answer(Status.FAILED, None, reply.reason) for _, slot in asked.values()}


def _answer(document: Any, path: tuple[str, ...], criterion: Criterion) -> Answer:
    for name in path:
        document = document.get(name) if isinstance(document, dict) else None
    given, reason = (document.get("answer"), document.get("reason")) if isinstance(document, dict) else (document, "")
    if given is None:
        raise UnusableError(Fault.UNPARSEABLE, f"the reply has no answer for {', '.join(path)}.")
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
        raise UnusableError(Fault.OFF_SCALE, error.cause) from None


def _as_cell(given: Any, criterion: Criterion) -> str:
    def point(value: Any) -> str:
        # In Python, true is 1. On a four-point scale it is not.
        return value if isinstance(value, str) else json.dumps(value)

    if isinstance(given, list) and criterion.scale is Scale.MULTI_SELECT:
        return cell_text([point(member) for member in given])
    return point(given)

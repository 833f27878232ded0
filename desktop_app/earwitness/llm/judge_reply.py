"""A judge's reply as answers. It is used whole or not at all, and nothing is guessed."""

import json
from dataclasses import replace
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.judges.calls import Fault, Reply, UnusableError
from earwitness.domain.rating.rating import Answer, Slot, Status
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.rubric import Criterion, Rubric
from earwitness.llm.compact_prompt import words_for
from earwitness.llm.judge_prompt import places
from earwitness.llm.replies import spoken, storable
from earwitness.llm.structured import only_object


def read_reply(reply: Reply, rubric: Rubric, view: BlindView) -> tuple[Reply, dict[Slot, Answer]]:
    """Returns the reply, marked with its fault if it has one, and an answer or a failure for every slot."""
    asked = places(rubric, view)
    if reply.fault is None:
        try:
            document = only_object(reply.text, {path[0] for path in asked})
            return reply, {slot: _answer(document, path, each, view) for path, (each, slot) in asked.items()}
        except UnusableError as error:
            reply = reply.failing(error.fault, storable(error.detail))
    return reply, {slot: Answer(Status.FAILED, None, reply.reason) for _, slot in asked.values()}


def read_compact_reply(reply: Reply, criterion: Criterion, view: BlindView) -> tuple[Reply, Answer]:
    """Returns the reply to one question, marked with its fault if it has one, and its answer or its failure."""
    if reply.fault is None:
        try:
            return reply, _answer({"answer": _compact_answer(reply.text, criterion)}, (), criterion, view)
        except UnusableError as error:
            reply = reply.failing(error.fault, storable(error.detail))
    return reply, Answer(Status.FAILED, None, reply.reason)


def answers_only(reply: Reply, rubric: Rubric) -> Reply:
    """Returns a reply that has been read, with its answers and none of its other words."""

    def bare(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        return {"answer": node["answer"]} if "answer" in node else {key: bare(inner) for key, inner in node.items()}

    names = {criterion.name for criterion in rubric.criteria if criterion.chooses_a_side}
    if reply.fault:
        return replace(reply, text="", raw="", detail="")
    document = only_object(reply.text, names)
    kept = {each.name: bare(document[each.name]) for each in rubric.criteria if each.name in document}
    return replace(reply, text=json.dumps(kept), raw="")


def _compact_answer(text: str, criterion: Criterion) -> Any:
    """Returns the answer given, with values in place of labels. With no schema enforced, it may be a bare label."""
    values = {label.strip().casefold(): value for value, label in words_for(criterion).items()}
    if "{" in text or criterion.answer_scale.can_hold_words:
        given = only_object(text, {"answer"})["answer"]
    else:
        given = spoken(text).removesuffix(".").strip('"*')

    def value_of(word: Any) -> Any:
        return values.get(str(word).strip().casefold(), word)

    if given is None:
        raise UnusableError(Fault.UNPARSEABLE, "the reply has no answer.")
    return [value_of(word) for word in given] if isinstance(given, list) else value_of(given)


def _answer(document: Any, path: tuple[str, ...], criterion: Criterion, view: BlindView) -> Answer:
    for name in path:
        document = document.get(name) if isinstance(document, dict) else None
    if not isinstance(document, dict):
        document = {"answer": document}
    given = document.get("answer")
    if given is None:
        raise UnusableError(Fault.UNPARSEABLE, f"the reply has no answer for {', '.join(path)}.")
    reason = document.get("reason")
    note = storable(reason.strip()) if isinstance(reason, str) else ""
    try:
        value = criterion.answer_scale.read_judged(given, criterion.codable(view) if criterion.marks_passages else {})
    except InputError as error:
        raise UnusableError(Fault.OFF_SCALE, error.cause) from None
    if value is None:
        return Answer(Status.NOT_APPLICABLE, None, note)
    if criterion.answer_scale.is_free_text and isinstance(value, str):
        value = storable(value)
    return Answer(Status.ANSWERED, value, note)

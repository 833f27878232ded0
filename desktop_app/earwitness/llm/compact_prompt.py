"""The compact style of asking a judge, for small models: one short question in each call, answered by its label.

Any change to the wording here is a change to every such judge's prompt, and must raise `FRAMING`.
"""

import json
from collections.abc import Sequence
from typing import Any

from earwitness.domain.judges.calls import Message, Request
from earwitness.domain.judges.judge import JudgeSettings
from earwitness.domain.rating.rating import Slot
from earwitness.domain.rating.values import Point, Value, chosen_in
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.rubric import Criterion, Rubric
from earwitness.domain.words import listed
from earwitness.llm.judge_prompt import WorkedExample, filled, places, quoting_tokens
from earwitness.llm.structured import object_schema

_REPLY_TOKENS = 12
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def words_for(criterion: Criterion) -> dict[Point, str]:
    """Returns the label that each option is asked for by, or nothing where labels would not tell them apart."""
    if criterion.marks_passages:
        return {}
    words = {option.value: option.label for option in criterion.options}
    is_distinct = len({label.strip().casefold() for label in words.values()}) == len(words)
    return words if is_distinct else {}


def compact_requests(
    settings: JudgeSettings, rubric: Rubric, view: BlindView, repeat: int = 1, examples: Sequence[WorkedExample] = ()
) -> dict[Slot, Request]:
    """Returns a request for each question on an item."""
    slots = [slot for _, slot in places(rubric, view).values()]
    return {slot: _request(settings, rubric, view, slot._replace(repeat=repeat), examples) for slot in slots}


def _request(
    settings: JudgeSettings, rubric: Rubric, view: BlindView, slot: Slot, examples: Sequence[WorkedExample]
) -> Request:
    """Returns the request for one question on one item. The slot's repeat is its seed.

    Examples come as earlier exchanges, one for each different answer that an example has to this question.
    """
    criterion = rubric.criterion(slot.criterion)
    messages = [Message("system", filled(settings.prompt, rubric, _how_to_answer(criterion)))]
    for example in examples:
        shown = set()
        for own, value in example.answers.items():
            if (own.criterion, own.facet) == (slot.criterion, slot.facet) and value not in shown:
                shown.add(value)
                messages.append(Message("user", _task(criterion, example.view, own)))
                messages.append(Message("assistant", _as_json({"answer": _said(criterion, value)})))
    messages.append(Message("user", _task(criterion, view, slot)))
    return Request(
        settings.model,
        tuple(messages),
        object_schema({"answer": _schema(criterion, view)}),
        settings.temperature,
        settings.max_tokens,
        seed=slot.repeat,
        expected_reply_tokens=_REPLY_TOKENS + quoting_tokens(criterion, view),
    )


def _how_to_answer(criterion: Criterion) -> str:
    """Returns what the instructions say of a question.

    The question itself is not here, and the options are not beside it: either made a small model give one answer
    throughout.
    """
    words = words_for(criterion)
    lines = [criterion.help]
    if not words:
        lines += [*criterion.answer_scale.judge_instructions(), 'Reply in JSON, as {"answer": ...}.']
        return "\n".join(filter(None, lines))
    if criterion.chooses_a_side:
        lines.append("The excerpt has a left and a right part. Compare them.")
    lines += [f"- {option.label}: {option.anchor}" for option in criterion.options if option.anchor]
    among = listed(words.values(), "or", limit=len(words))
    if criterion.answer_scale.allows_several:
        among = f"a list of all that apply among {among}"
    lines.append(f'Reply in JSON, as {{"answer": ...}}, with {among}.')
    return "\n".join(filter(None, lines))


def _task(criterion: Criterion, view: BlindView, slot: Slot) -> str:
    """Returns an excerpt and its question. Each speech is one JSON string, so that it cannot pass for another line."""
    lines = []
    number = 0
    for block in view.blocks:
        part = f" ({block.name})" if len(view.blocks) > 1 else ""
        for turn in block.turns:
            number += 1
            speaker = f"Turn {number}, {turn.role}" if criterion.marks_passages else turn.role.capitalize()
            lines.append(f"{speaker}{part}: {_as_json(turn.text)}")
        if block.text:
            lines.append(f"{block.name.capitalize()}: {_as_json(block.text)}")
    lines.append("")
    if slot.turn:
        turn = view.turns[slot.turn - 1]
        lines.append(f"Consider only this turn of the {turn.role}: {_as_json(turn.text)}")
    question = " ".join(filter(None, [criterion.question, slot.facet]))
    if criterion.marks_turns:
        question += " Is this turn one?"
    elif criterion.marks_passages and criterion.target.role:
        question += f" Quote only the {criterion.target.role}'s turns."
    lines.append(question)
    return "\n".join(lines)


def _said(criterion: Criterion, value: Value) -> object:
    words = words_for(criterion)
    if isinstance(value, tuple):
        return [words.get(member, member) for member in chosen_in(value)]
    return words.get(value, value)


def _schema(criterion: Criterion, view: BlindView) -> dict[str, Any]:
    words = words_for(criterion)
    if not words:
        return criterion.judge_schema(view)
    one = {"type": "string", "enum": list(words.values())}
    return {"type": "array", "items": one} if criterion.answer_scale.allows_several else one

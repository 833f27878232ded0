"""Asking a model how a judge's instructions might be mended, and applying its reply to a copy of them."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from earwitness.bundled import resource
from earwitness.domain.judges.calls import Fault, Message, UnusableError
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.team.final_labels import Label, Opinion
from earwitness.domain.words import shortened
from earwitness.llm.judge_prompt import PLACEHOLDERS, delimited, question_text
from earwitness.llm.replies import storable
from earwitness.llm.structured import object_schema, only_object, texts_schema

_MOST_CHANGES = 3  # of each kind. Unbounded, a small model may go on until it is cut off.
SCHEMA = object_schema(
    {
        "add": {"type": "array", "items": {"type": "string"}, "maxItems": _MOST_CHANGES},
        "replace": {"type": "array", "items": texts_schema("old", "new"), "maxItems": _MOST_CHANGES},
    }
)
_HEADING = "# Further guidance"
_LONGEST_NOTE = 400
_MOST_NOTES = 3
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class Miss(NamedTuple):
    """A question on which a judge's answer is not the final label."""

    label: Label
    opinion: Opinion
    view: BlindView


class Edited(NamedTuple):
    prompt: str
    unapplied: int  # changes to words that are not in the instructions exactly once, or to a placeholder


def messages(prompt: str, rubric: Rubric, misses: Sequence[Miss]) -> tuple[Message, ...]:
    """Returns the request's messages. No rater is named in them."""
    asked = {miss.label.slot.criterion for miss in misses}
    parts = ["# The instructions", prompt]
    guidelines, _ = PLACEHOLDERS
    if guidelines in prompt and rubric.guidelines.strip():
        parts += [f"# What {guidelines} stands for", rubric.guidelines.strip()]
    parts += ["# The questions", *(question_text(each) for each in rubric.criteria if each.name in asked)]
    for number, (label, opinion, view) in enumerate(misses, 1):
        criterion = rubric.criterion(label.slot.criterion)
        about = [criterion.name, label.slot.facet, f"turn {label.slot.turn}" if label.slot.turn else ""]
        lines = [
            f"Question: {', '.join(filter(None, about))}",
            f"People's answer: {_as_json(criterion.describe_answer(label.value))}",
            f"The model's answer: {_as_json(criterion.describe(opinion.value))}",
        ]
        notes = [each.note for each in label.people if each.note and each.value == label.value]
        lines += [f"A person's note: {_as_json(shortened(note, _LONGEST_NOTE))}" for note in notes[:_MOST_NOTES]]
        if opinion.note:
            lines.append(f"The model's reason: {_as_json(shortened(opinion.note, _LONGEST_NOTE))}")
        parts += [f"# Disagreement {number}", delimited(view), "\n".join(lines)]
    parts.append(
        "What general rules would have led the model to the people's answers? Reply with one JSON object and nothing "
        'else, in this shape:\n{"add": ["..."], "replace": [{"old": "...", "new": "..."}]}'
    )
    instructions = resource("prompts", "suggestion.txt").read_text("utf-8").strip()
    return Message("system", instructions), Message("user", "\n\n".join(parts))


def applied(prompt: str, reply: str) -> Edited:
    """Returns the instructions with a reply's changes, or raises `UnusableError`. No near match is guessed at."""
    document = only_object(reply, {"add", "replace"})
    unapplied = 0
    for change in _list_at(document, "replace"):
        old, new = (change.get("old"), change.get("new")) if isinstance(change, dict) else (None, None)
        if not isinstance(old, str) or not isinstance(new, str) or not old.strip() or prompt.count(old) != 1:
            unapplied += 1
            continue
        edited = prompt.replace(old, storable(new))
        if all(edited.count(each) == prompt.count(each) for each in PLACEHOLDERS):
            prompt = edited
        else:
            unapplied += 1
    for rule in _list_at(document, "add"):
        if not isinstance(rule, str) or any(each in rule for each in PLACEHOLDERS):
            unapplied += 1
        elif (line := " ".join(storable(rule).split())) and line not in prompt:
            heading = "" if _HEADING in prompt else f"\n\n{_HEADING}\n"
            prompt = f"{prompt}{heading}\n- {line}"
    return Edited(prompt, unapplied)


def _list_at(document: dict[str, Any], key: str) -> list[Any]:
    found = document.get(key) or []
    if not isinstance(found, list):
        raise UnusableError(Fault.UNPARSEABLE, f"the reply's “{key}” is not a list.")
    return found

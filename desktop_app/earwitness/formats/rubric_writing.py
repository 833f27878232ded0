"""A rubric as the settings of its file, and as the file."""

from pathlib import Path
from typing import Any

import tomli_w

from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Criterion, Rubric
from earwitness.formats.output import replacing


def settings_of(rubric: Rubric) -> dict[str, Any]:
    """Returns a rubric as its file's settings. What was filled in from a guide is left to be filled in again."""
    return {
        "name": rubric.name,
        "title": rubric.title,
        "summary": rubric.summary,
        "guidelines": rubric.guidelines,
        "criteria": [_criterion(criterion) for criterion in rubric.criteria],
    }


def _criterion(criterion: Criterion) -> dict[str, Any]:
    settings = {
        "name": criterion.name,
        "label": criterion.label,
        "question": criterion.question,
        "help": criterion.help,
        "scale": criterion.scale,
        "target": criterion.target.value,
        "optional": criterion.optional,
        "options_from": criterion.options_from,
        "only_with": criterion.only_with,
        "right_answer": criterion.right_answer,
        "repeat_for": "research-questions" if criterion.per_research_question else "",
        "distance": "masi" if criterion.level is Level.MASI else "",
        "options": [] if criterion.options_from else _options(criterion),
    }
    given: dict[str, Any] = {name: value for name, value in settings.items() if value}
    if span := criterion.range:
        given |= {"min": span.minimum, "max": span.maximum, "step": span.step}
    return given


def _options(criterion: Criterion) -> list[dict[str, Any]]:
    """Returns the options' settings, with a key only where it is not the one that the option would be given."""
    keyless = tuple(Option(option.value, option.label) for option in criterion.options)
    found = []
    for option, usual in zip(criterion.options, criterion.answer_scale.with_keys(keyless), strict=True):
        settings: dict[str, Any] = {"value": option.value, "label": option.label, "anchor": option.anchor}
        if option.key != usual.key or (criterion.marks_passages and option.key):
            settings["key"] = option.key
        of_a_code = {"examples": list(option.examples), "parent": option.parent, "formerly": list(option.formerly)}
        settings |= {name: given for name, given in of_a_code.items() if given}
        found.append(settings)
    return found


def write_rubric(path: Path, rubric: Rubric) -> None:
    """Writes a rubric as a TOML file."""
    with replacing(path) as stream:
        stream.write(tomli_w.dumps(settings_of(rubric), multiline_strings=True))

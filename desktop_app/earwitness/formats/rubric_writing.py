"""A rubric as the settings of its file, and as the file."""

from pathlib import Path
from typing import Any

import tomli_w

from earwitness.domain.studies.rubric import Criterion, Level, Option, Rubric, Scale, with_keys
from earwitness.formats.output import replacing


def settings_of(rubric: Rubric) -> dict[str, Any]:
    """What was filled in from an interview guide is left to be filled in again."""
    told = {"name": rubric.name, "title": rubric.title, "summary": rubric.summary, "guidelines": rubric.guidelines}
    return told | {"criteria": [_criterion(criterion) for criterion in rubric.criteria]}


def _criterion(c: Criterion) -> dict[str, Any]:
    usual = with_keys(tuple(Option(o.value, o.label) for o in c.options), c.scale)
    options = [
        {"value": o.value, "label": o.label, "anchor": o.anchor, **({"key": o.key} if o.key != plain.key else {})}
        for o, plain in zip(c.options, usual, strict=True)
    ]
    settings = {
        "name": c.name,
        "label": c.label,
        "question": c.question,
        "help": c.help,
        "scale": c.scale.value,
        "target": c.target.value,
        "optional": c.optional,
        "options_from": c.options_from,
        "only_with": c.only_with,
        "repeat_for": "research-questions" * c.per_research_question,
        "distance": "masi" * (c.scale is Scale.MULTI_SELECT and c.level is Level.MASI),
        "options": [] if c.options_from else options,
    }
    span = {"min": c.range.minimum, "max": c.range.maximum, "step": c.range.step} if c.range else {}
    return {name: value for name, value in settings.items() if value} | span


def write_rubric(path: Path, rubric: Rubric) -> None:
    with replacing(path) as stream:
        stream.write(tomli_w.dumps(settings_of(rubric), multiline_strings=True))

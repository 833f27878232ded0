"""Rubrics as TOML files."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt, StringConstraints, ValidationError

from earwitness.domain.errors import InputError
from earwitness.domain.rating import reserved_keys
from earwitness.domain.rating.values import cell_text, tidy
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.options import Option, Range
from earwitness.domain.studies.rubric import Criterion, Rubric, Target
from earwitness.domain.studies.scales import SCALES, Scale, scale_named
from earwitness.domain.words import listed, quoted
from earwitness.formats import limits
from earwitness.formats.source import Source, located
from earwitness.formats.toml_file import settings_in

MOST_POINTS = 10_001

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)


class _Option(_Strict):
    value: StrictInt | StrictFloat | Words
    label: str = ""
    anchor: str = ""
    key: str | StrictInt = ""
    examples: list[Words] = []
    parent: str = ""
    formerly: list[Words] = []


class _Criterion(_Strict):
    name: Words
    question: Words
    scale: Literal[*SCALES]  # type: ignore[valid-type]
    label: str = ""
    target: Target = Target.ITEM
    help: str = ""
    options: list[_Option] = []
    min: float | None = None
    max: float | None = None
    step: Annotated[float, Field(gt=0)] = 1
    distance: Literal["jaccard", "masi"] = "jaccard"
    optional: bool = False
    options_from: Literal["guide", "insights"] | None = None
    repeat_for: Literal["research-questions"] | None = None
    only_with: str = ""
    right_answer: str = ""


class _Rubric(_Strict):
    name: Words
    criteria: Annotated[list[_Criterion], Field(min_length=1)]
    title: str = ""
    summary: str = ""
    guidelines: str = ""


# What a setting must be, where that is not simply text.
_EXPECTED = {
    "": "a group of settings",
    "criteria": "a list of criteria, each under a line [[criteria]]",
    "scale": listed(map(quoted, SCALES), "or"),
    "target": listed(map(quoted, Target), "or"),
    "options": "a list in square brackets",
    "min": "a number",
    "max": "a number",
    "step": "a number above 0",
    "distance": "“jaccard” or “masi”",
    "optional": "true or false",
    "options_from": "“guide” or “insights”",
    "repeat_for": "“research-questions”",
    "value": "a number or text",
    "examples": "a list of texts in square brackets",
    "formerly": "a list of texts in square brackets",
    "key": "one letter or digit",
}


def read_rubric(source: Source) -> Rubric:
    """Reads and checks a rubric file."""
    with located(source):
        return rubric_of(settings_in(source.text(most_bytes=limits.RUBRIC_BYTES), "rubric"))


def rubric_of(data: dict[str, Any]) -> Rubric:
    """Returns the rubric that a file's settings describe, or raises `InputError` with the place of the fault."""
    try:
        return _rubric(_Rubric.model_validate(_with_bare_options(data)))
    except ValidationError as error:
        raise _explained(error) from error


def _with_bare_options(data: dict[str, Any]) -> dict[str, Any]:
    """Spells out `options = ["a", "b"]`, which is short for options that have only a value."""
    criteria = data.get("criteria")
    if not isinstance(criteria, list):
        return data
    for criterion in criteria:
        if isinstance(criterion, dict) and isinstance(criterion.get("options"), list):
            given = criterion["options"]
            criterion["options"] = [option if isinstance(option, dict) else {"value": option} for option in given]
    return data


def _explained(error: ValidationError) -> InputError:
    # A misspelt key also leaves a required one missing; the misspelling is the cause.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    path = list(problem["loc"])
    places = []
    for key, noun in (("criteria", "criterion"), ("options", "option")):
        if len(path) > 1 and path[0] == key and isinstance(path[1], int):
            places.append(f"{noun} {path[1] + 1}")
            path = path[2:]
    setting = str(path[0]) if path else ""
    return InputError(_cause(problem["type"], setting, problem["input"]), place=", ".join(places))


def _cause(fault: str, setting: str, given: object) -> str:
    """Says what is wrong with a setting. pydantic's own messages are for programmers, so none is passed on."""
    name = quoted(setting) if setting else "it"
    if fault == "missing":
        return f"{name} is missing."
    if fault == "extra_forbidden":
        return f"{name} is not a rubric setting."
    if fault == "too_short":
        return "a rubric needs at least one criterion."
    if isinstance(given, str) and not given.strip():
        return f"{name} cannot be blank."
    return f"{name} cannot be {_described(given)}. It must be {_EXPECTED.get(setting, 'text')}."


def _described(given: object) -> str:
    if isinstance(given, list):
        return "a list"
    if isinstance(given, dict):
        return "a group of settings"
    return quoted(str(given).lower() if isinstance(given, bool) else given)


def _rubric(model: _Rubric) -> Rubric:
    criteria = []
    for number, criterion in enumerate(model.criteria, 1):
        try:
            criteria.append(_criterion(criterion))
        except InputError as error:
            raise error.at(place=f"criterion {number} ({criterion.name})") from None
    _refuse_repeats((criterion.name for criterion in criteria), "criterion name")
    if all(criterion.optional for criterion in criteria):
        raise InputError("at least one criterion must not be optional.")
    return Rubric(model.name, model.title or model.name, model.guidelines, tuple(criteria), model.summary)


def _option(model: _Option) -> Option:
    value = tidy(model.value) if isinstance(model.value, float) else model.value
    label = model.label or cell_text(model.value)
    key = str(model.key).upper()
    return Option(value, label, model.anchor, key, tuple(model.examples), model.parent, tuple(model.formerly))


def _criterion(model: _Criterion) -> Criterion:
    scale = scale_named(model.scale)
    options = tuple(map(_option, model.options)) or scale.default_options
    if scale.marks_passages:  # A code is a name, even if it looks like a number.
        options = tuple(replace(option, value=cell_text(option.value)) for option in options)
    if model.right_answer and not scale.chooses_a_side:
        raise InputError("“right_answer” is for the scale “pair”.")
    if scale.chooses_a_side and model.target is not Target.ITEM:
        raise InputError("a side is chosen for the whole pair, so it has no “target”.")
    span = _range(model, scale)
    if span and len(span.points) <= 10 and all(point in range(10) for point in span.points):
        # Each point can be its own key, which is quicker than typing a number.
        options = tuple(Option(point, str(point)) for point in span.points)
        span = None
    scale.check_options(options, span is not None, model.options_from or "")
    _refuse_repeats((cell_text(option.value) for option in options), "value")
    _refuse_repeats((option.label for option in options), "label")
    options = scale.with_keys(options)
    _check_keys(options, scale)
    return Criterion(
        name=model.name,
        label=model.label or model.name.replace("_", " ").capitalize(),
        question=model.question,
        scale=scale.name,
        level=scale.level_for(Level(model.distance)),
        target=model.target,
        help=model.help,
        options=options,
        range=span,
        optional=model.optional,
        options_from=model.options_from or "",
        per_research_question=bool(model.repeat_for),
        only_with=model.only_with,
        right_answer=model.right_answer,
    )


def _range(model: _Criterion, scale: type[Scale]) -> Range | None:
    if model.min is None and model.max is None:
        return None
    if not scale.takes_range or model.options:
        raise InputError("“min” and “max” are for an interval scale with no options.")
    if model.min is None or model.max is None or model.min >= model.max:
        raise InputError("“min” and “max” are both needed, and “min” must be the smaller.")
    steps = (model.max - model.min) / model.step
    if steps >= MOST_POINTS or steps < 1 or abs(steps - round(steps)) > 1e-6:
        raise InputError(f"“step” must divide the range evenly, into at most {MOST_POINTS - 1:,} steps.")
    return Range(model.min, model.max, model.step)


def _check_keys(options: tuple[Option, ...], scale: type[Scale]) -> None:
    reserved = reserved_keys.RESERVED | scale.own_keys
    for option in options:
        if option.key in reserved:
            raise InputError(
                f"the option {quoted(option.label)} cannot have the key {option.key}, which is the key for "
                f"{quoted(reserved[option.key])}."
            )
        if option.key and (len(option.key) > 1 or not option.key.isalnum()):
            raise InputError(f"the key of {quoted(option.label)} must be one letter or digit.")
    _refuse_repeats((option.key for option in options if option.key), "key")


def _refuse_repeats(texts: Iterable[str], what: str) -> None:
    seen = set()
    for text in texts:
        if text.casefold() in seen:
            raise InputError(f"the {what} {quoted(text)} is used twice.")
        seen.add(text.casefold())

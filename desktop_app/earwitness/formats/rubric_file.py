"""Rubrics as TOML files."""

import tomllib
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt, StringConstraints, ValidationError

from earwitness.domain.errors import InputError
from earwitness.domain.rating import reserved_keys
from earwitness.domain.rating.values import cell_text, tidy
from earwitness.domain.studies.rubric import Criterion, Level, Option, Range, Rubric, Scale, Target, with_keys
from earwitness.domain.words import quoted
from earwitness.formats.source import Source

MOST_POINTS = 10_001
_LEVELS = {
    Scale.BINARY: Level.NOMINAL,
    Scale.NOMINAL: Level.NOMINAL,
    Scale.ORDINAL: Level.ORDINAL,
    Scale.INTERVAL: Level.INTERVAL,
}

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)


class _Option(_Strict):
    value: StrictInt | StrictFloat | Words
    label: str = ""
    anchor: str = ""
    key: str | StrictInt = ""


class _Criterion(_Strict):
    name: Words
    question: Words
    scale: Scale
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


class _Rubric(_Strict):
    name: Words
    criteria: Annotated[list[_Criterion], Field(min_length=1)]
    title: str = ""
    summary: str = ""
    guidelines: str = ""


def read_rubric(source: Source) -> Rubric:
    try:
        data = tomllib.loads(source.text())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"this is not a TOML rubric. {error}.", file=source.name) from error
    try:
        return rubric_of(data)
    except InputError as error:
        raise error.at(file=source.name) from None


def rubric_of(data: dict[str, Any]) -> Rubric:
    try:
        return _rubric(_Rubric.model_validate(_with_bare_options(data)))
    except ValidationError as error:
        raise _explained(error) from error


def _with_bare_options(data: dict[str, Any]) -> dict[str, Any]:
    """`options = ["a", "b"]` is short for options that have only a value."""
    criteria = data.get("criteria")
    for criterion in criteria if isinstance(criteria, list) else ():
        if isinstance(criterion, dict) and isinstance(criterion.get("options"), list):
            criterion["options"] = [o if isinstance(o, dict) else {"value": o} for o in criterion["options"]]
    return data


def _explained(error: ValidationError) -> InputError:
    # A misspelt key also leaves a required one missing; the misspelling is the cause.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    path, places = list(problem["loc"]), []
    for key, noun in (("criteria", "criterion"), ("options", "option")):
        if len(path) > 1 and path[0] == key and isinstance(path[1], int):
            places.append(f"{noun} {path[1] + 1}")
            path = path[2:]
    name = quoted(path[0]) if path else "this"
    if problem["type"] == "missing":
        cause = f"{name} is missing."
    elif problem["type"] == "extra_forbidden":
        cause = f"{name} is not a rubric setting."
    else:
        cause = f"{name} cannot be {quoted(problem['input'])}. {problem['msg']}."
    return InputError(cause, place=", ".join(places))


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


def _criterion(model: _Criterion) -> Criterion:
    options = tuple(
        Option(
            tidy(o.value) if isinstance(o.value, float) else o.value,
            o.label or cell_text(o.value),
            o.anchor,
            str(o.key).upper(),
        )
        for o in model.options
    )
    scale, span = model.scale, _range(model)
    if span and len(span.points) <= 10 and all(point in range(10) for point in span.points):
        options, span = tuple(Option(point, str(point)) for point in span.points), None
    if scale is Scale.BINARY:
        options = options or (Option(1, "Yes"), Option(0, "No"))
        if [option.value for option in options] not in ([0, 1], [1, 0]):
            raise InputError("a binary scale has two options, with the values 1 and 0.")
    if model.options_from and (options or scale not in (Scale.NOMINAL, Scale.MULTI_SELECT)):
        raise InputError("“options_from” is for a nominal or multi-select scale with no options of its own.")
    if scale is Scale.TEXT and options:
        raise InputError("a text scale has no options.")
    if scale is not Scale.TEXT and len(options) < 2 and not span and not model.options_from:
        also = ", or “min” and “max”" if scale is Scale.INTERVAL else ""
        raise InputError(f"this scale needs two or more options{also}.")
    if scale is Scale.INTERVAL and any(isinstance(option.value, str) for option in options):
        raise InputError("the values of an interval scale must be numbers.")
    _refuse_repeats((cell_text(option.value) for option in options), "value")
    _refuse_repeats((option.label for option in options), "label")
    options = with_keys(options, scale)
    _check_keys(options, scale)
    return Criterion(
        name=model.name,
        label=model.label or model.name.replace("_", " ").capitalize(),
        question=model.question,
        scale=scale,
        level=Level(model.distance) if scale is Scale.MULTI_SELECT else _LEVELS.get(scale),
        target=model.target,
        help=model.help,
        options=options,
        range=span,
        optional=model.optional,
        options_from=model.options_from or "",
        per_research_question=bool(model.repeat_for),
        only_with=model.only_with,
    )


def _range(model: _Criterion) -> Range | None:
    if model.min is None and model.max is None:
        return None
    if model.scale is not Scale.INTERVAL or model.options:
        raise InputError("“min” and “max” are for an interval scale with no options.")
    if model.min is None or model.max is None or model.min >= model.max:
        raise InputError("“min” and “max” are both needed, and “min” must be the smaller.")
    steps = (model.max - model.min) / model.step
    if steps >= MOST_POINTS or steps < 1 or abs(steps - round(steps)) > 1e-6:
        raise InputError(f"“step” must divide the range evenly, into at most {MOST_POINTS - 1:,} steps.")
    return Range(model.min, model.max, model.step)


def _check_keys(options: tuple[Option, ...], scale: Scale) -> None:
    reserved = reserved_keys.RESERVED | (
        {reserved_keys.NONE_OF_THESE: "None of these"} if scale is Scale.MULTI_SELECT else {}
    )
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

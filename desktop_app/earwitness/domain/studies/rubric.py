"""Rubrics: what raters are asked, and on what scales."""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import cached_property

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import Number, compact_json
from earwitness.domain.rating.values import Point, Value, as_number, as_set, cell_text, tidy
from earwitness.domain.transcripts.transcript import Guide, Role
from earwitness.domain.words import listed, quoted

MOST_KEYED_OPTIONS = 9


class Scale(StrEnum):
    BINARY = "binary"
    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    INTERVAL = "interval"
    MULTI_SELECT = "multi-select"
    TEXT = "text"


class Target(StrEnum):
    ITEM = "item"
    INTERVIEWER_TURN = "interviewer-turn"
    PARTICIPANT_TURN = "participant-turn"

    @property
    def role(self) -> Role | None:
        return None if self is Target.ITEM else Role(self.value.removesuffix("-turn"))


class Level(StrEnum):
    """A level of measurement: how far apart two answers are."""

    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    INTERVAL = "interval"
    RATIO = "ratio"
    JACCARD = "jaccard"
    MASI = "masi"

    @property
    def is_ordered(self) -> bool:
        return self in (Level.ORDINAL, Level.INTERVAL, Level.RATIO)

    @property
    def is_set(self) -> bool:
        return self in (Level.JACCARD, Level.MASI)


@dataclass(frozen=True)
class Option:
    value: Point
    label: str
    anchor: str = ""
    key: str = ""


@dataclass(frozen=True)
class Range:
    """An interval scale with too many points to list."""

    minimum: Number
    maximum: Number
    step: Number = 1

    @property
    def points(self) -> tuple[int | float, ...]:
        steps = round((self.maximum - self.minimum) / self.step)
        return tuple(tidy(round(self.minimum + i * self.step, 10)) for i in range(steps + 1))

    def __str__(self) -> str:
        steps = "" if self.step == 1 else f" in steps of {cell_text(self.step)}"
        return f"{cell_text(self.minimum)} to {cell_text(self.maximum)}{steps}"


def with_keys(options: tuple[Option, ...], scale: Scale) -> tuple[Option, ...]:
    """Gives a key to each option that has none: its value where all are digits, else its position."""
    digits = range(1 if scale is Scale.MULTI_SELECT else 0, 10)
    if scale is not Scale.BINARY and all(type(o.value) is int and o.value in digits for o in options):
        wanted = [str(option.value) for option in options]
    elif len(options) <= MOST_KEYED_OPTIONS:
        wanted = [str(position) for position in range(1, len(options) + 1)]
    else:
        return options
    return tuple(replace(option, key=option.key or key) for option, key in zip(options, wanted, strict=True))


@dataclass(frozen=True)
class Criterion:
    name: str
    label: str
    question: str
    scale: Scale
    level: Level | None  # None for free text, which has no statistic
    target: Target = Target.ITEM
    help: str = ""
    options: tuple[Option, ...] = ()
    range: Range | None = None
    optional: bool = False
    options_from: str = ""  # "guide" for its subtopics, or "insights"
    per_research_question: bool = False
    facets: tuple[str, ...] = ("",)
    only_with: str = ""  # the name of a part that an item must have, for this to be asked of it

    @property
    def marks_turns(self) -> bool:
        """Whether the rater marks the turns that it applies to, instead of answering for each."""
        return self.scale is Scale.BINARY and self.target is not Target.ITEM

    @cached_property
    def points(self) -> tuple[Point, ...]:
        return self.range.points if self.range else tuple(option.value for option in self.options)

    @cached_property
    def _spellings(self) -> dict[str, Point]:
        known: dict[str, Point] = {}
        if self.scale is Scale.BINARY:
            known = {"no": 0, "false": 0, "n": 0, "yes": 1, "true": 1, "y": 1}
        known |= {option.label.casefold(): option.value for option in self.options}
        known |= {cell_text(point).casefold(): point for point in self.points}
        return known

    def _point(self, text: str) -> Point:
        for spelling in (text.strip().casefold(), cell_text(as_number(text))):
            if spelling in self._spellings:
                return self._spellings[spelling]
        scale = self.range or listed(self.points, "or")
        raise InputError(f"{quoted(text)} is not on the scale of {quoted(self.name)}, which is {scale}.")

    def parse(self, text: str) -> Value:
        """The value that a person typed or a table holds, given as a value or by its label."""
        if self.scale is Scale.TEXT:
            return text
        if self.scale is not Scale.MULTI_SELECT:
            return self._point(text)
        members = as_set(text)
        chosen = {self._point(member) for member in ((text,) if members is None else members)}
        return tuple(point for point in self.points if point in chosen)

    def describe(self, value: Value) -> str:
        if isinstance(value, tuple):
            return ", ".join(self.describe(member) for member in value) or "None of these"
        return next((option.label for option in self.options if option.value == value), cell_text(value))

    def describe_answer(self, value: Value | None) -> str:
        """Of an answer that settles its question."""
        return "Not applicable" if value is None else self.describe(value)

    def bound_to(self, guide: Guide) -> "Criterion":
        bound = self
        if self.options_from == "insights":
            if len(guide.insights) < 2:
                raise InputError(
                    f"{quoted(self.name)} takes its options from a setting's insights, but the datasets have "
                    "fewer than two."
                )
            options = tuple(Option(number, insight) for number, insight in enumerate(guide.insights, 1))
            bound = replace(bound, options=with_keys(options, self.scale))
        elif self.options_from:
            if len(guide.subtopics) < 2:
                raise InputError(
                    f"{quoted(self.name)} takes its options from the interview guide, but the datasets have "
                    "no guide with two or more subtopics. Add one to the dataset first."
                )
            options = tuple(Option(subtopic, subtopic) for subtopic in guide.subtopics)
            bound = replace(bound, options=with_keys(options, self.scale))
        if self.per_research_question:
            if not guide.research_questions:
                raise InputError(
                    f"{quoted(self.name)} is asked for each research question, but the datasets have none. "
                    "Add them to the dataset's guide first."
                )
            bound = replace(bound, facets=tuple(dict.fromkeys(guide.research_questions)))
        return bound


@dataclass(frozen=True)
class Rubric:
    name: str
    title: str
    guidelines: str
    criteria: tuple[Criterion, ...]
    summary: str = ""

    @property
    def needs_guide(self) -> bool:
        return any(c.options_from or c.per_research_question for c in self.criteria)

    @property
    def names(self) -> list[str]:
        """Everything that a table might call one of the criteria."""
        return [name for criterion in self.criteria for name in (criterion.name, criterion.label)]

    @property
    def version(self) -> str:
        return content_hash(self.to_json())[:16]

    def bound_to(self, guide: Guide) -> "Rubric":
        """The rubric as a study freezes it, with options and research questions filled in."""
        return replace(self, criteria=tuple(criterion.bound_to(guide) for criterion in self.criteria))

    def criterion(self, name: str) -> Criterion:
        wanted = name.strip().casefold()
        for attribute in ("name", "label"):
            for criterion in self.criteria:
                if getattr(criterion, attribute).casefold() == wanted:
                    return criterion
        names = listed(criterion.name for criterion in self.criteria)
        raise InputError(f"The rubric has no criterion {quoted(name)}. It has {names}.")

    def to_json(self) -> str:
        return compact_json(asdict(self))

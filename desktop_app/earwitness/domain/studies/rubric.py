"""Rubrics: what raters are asked, and on what scales."""

from dataclasses import MISSING, Field, dataclass, fields, is_dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.passages.codebook import Codebook
from earwitness.domain.passages.passage import passages_in
from earwitness.domain.passages.text_shape import check_within
from earwitness.domain.rating.values import Point, Value
from earwitness.domain.studies.blind_view import HIDDEN, BlindView
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.options import Option, Range
from earwitness.domain.studies.scales import Passages, Scale, scale_named
from earwitness.domain.transcripts.transcript import Guide, Role
from earwitness.domain.words import listed, quoted


class Target(StrEnum):
    """What a criterion is asked of."""

    ITEM = "item"
    INTERVIEWER_TURN = "interviewer-turn"
    PARTICIPANT_TURN = "participant-turn"

    @property
    def role(self) -> Role | None:
        """The speaker whose turns are rated, or None for the whole item."""
        return None if self is Target.ITEM else Role(self.value.removesuffix("-turn"))


def with_keys(options: tuple[Option, ...], scale: str) -> tuple[Option, ...]:
    """Gives a key to each option that has none, as the scale of this name does."""
    return scale_named(scale).with_keys(options)


@dataclass(frozen=True)
class Criterion:
    """One question of a rubric, and how it is answered."""

    name: str
    label: str
    question: str
    scale: str  # the name of one of `SCALES`
    level: Level | None  # None for free text and for passages, whose answers are not points of a scale
    target: Target = Target.ITEM
    help: str = ""
    options: tuple[Option, ...] = ()
    range: Range | None = None
    optional: bool = False
    options_from: str = ""  # "guide" for its subtopics, or "insights"
    per_research_question: bool = False
    facets: tuple[str, ...] = ("",)
    only_with: str = ""  # the name of a part that an item must have, for this to be asked of it
    right_answer: str = ""  # for a pair: the system whose side it is right to choose, such as "human"

    def __post_init__(self) -> None:
        scale_named(self.scale)  # An unknown scale is refused when a rubric is read, not when it is first answered.

    @cached_property
    def answer_scale(self) -> Scale:
        """The criterion's scale, with its options or range."""
        return scale_named(self.scale)(self.name, self.options, self.range)

    @property
    def marks_turns(self) -> bool:
        """Whether the rater marks the turns that it applies to, instead of answering for each."""
        return self.answer_scale.can_mark_turns and self.target is not Target.ITEM

    @property
    def marks_passages(self) -> bool:
        """Whether the rater marks words and gives them codes. Its target then says whose words."""
        return self.answer_scale.marks_passages

    @property
    def chooses_a_side(self) -> bool:
        """Whether the answer is one side of a pair."""
        return self.answer_scale.chooses_a_side

    @property
    def asked_of_each(self) -> Role | None:
        """The speaker for each of whose turns there is an answer, or None if there is one for the whole item."""
        return None if self.marks_passages else self.target.role

    @cached_property
    def codebook(self) -> Codebook:
        """The options as codes, for a criterion that marks passages."""
        return Codebook(self.options)

    def codable(self, view: BlindView) -> dict[int, str]:
        """Returns the text of each turn in which passages can be marked, by its number."""
        found = {}
        for number, turn in enumerate(view.turns, 1):
            if self.target.role in (None, turn.role) and turn.text != HIDDEN:
                found[number] = turn.text
        return found

    def judge_schema(self, view: BlindView) -> dict[str, Any]:
        """Returns the JSON schema of a judge's answer on an item."""
        if isinstance(self.answer_scale, Passages):
            return self.answer_scale.judge_schema(list(self.codable(view)))
        return self.answer_scale.judge_schema()

    def check_within(self, value: Value | None, view: BlindView) -> None:
        """Raises `InputError` if an answer has a passage outside the text that can be coded."""
        if passages := passages_in(value):
            check_within(passages, {number: len(text) for number, text in self.codable(view).items()})

    @cached_property
    def points(self) -> tuple[Point, ...]:
        """The values that can be chosen, in the rubric's order."""
        return self.answer_scale.points

    def parse(self, text: str) -> Value:
        """Returns the value that a person typed or a table holds, given as a value or by its label."""
        return self.answer_scale.parse(text)

    def describe(self, value: Value) -> str:
        """Returns the words in which a person is shown a value."""
        return self.answer_scale.describe(value)

    def describe_answer(self, value: Value | None) -> str:
        """Describes the value of an answer that settles its question, where None is "not applicable"."""
        return "Not applicable" if value is None else self.describe(value)

    def bound_to(self, guide: Guide) -> "Criterion":
        """Returns the criterion with the options and research questions that it takes from a guide."""
        bound = self
        if self.options_from:
            bound = replace(bound, options=with_keys(self._options_in(guide), self.scale))
        if self.per_research_question:
            if not guide.research_questions:
                raise InputError(
                    f"{quoted(self.name)} is asked for each research question, but the datasets have none. "
                    "Add them to the dataset's guide first."
                )
            bound = replace(bound, facets=tuple(dict.fromkeys(guide.research_questions)))
        return bound

    def _options_in(self, guide: Guide) -> tuple[Option, ...]:
        if self.options_from == "insights":
            if len(guide.insights) < 2:
                raise InputError(
                    f"{quoted(self.name)} takes its options from a setting's insights, but the datasets have "
                    "fewer than two."
                )
            return tuple(Option(number, insight) for number, insight in enumerate(guide.insights, 1))
        if len(guide.subtopics) < 2:
            raise InputError(
                f"{quoted(self.name)} takes its options from the interview guide, but the datasets have "
                "no guide with two or more subtopics. Add one to the dataset first."
            )
        return tuple(Option(subtopic, subtopic) for subtopic in guide.subtopics)


@dataclass(frozen=True)
class Rubric:
    """The criteria that a study asks, with guidelines for its raters."""

    name: str
    title: str
    guidelines: str
    criteria: tuple[Criterion, ...]
    summary: str = ""

    @property
    def needs_guide(self) -> bool:
        """Whether a criterion takes its options or research questions from an interview guide."""
        return any(c.options_from or c.per_research_question for c in self.criteria)

    @property
    def roles_asked_of(self) -> set[Role]:
        """The speakers whose turns are asked about one by one."""
        return {criterion.asked_of_each for criterion in self.criteria if criterion.asked_of_each}

    @property
    def names(self) -> list[str]:
        """Everything that a table might call one of the criteria."""
        names = []
        for criterion in self.criteria:
            names += [criterion.name, criterion.label]
        return names

    @property
    def version(self) -> str:
        """A hash of the whole rubric, which tells whether two sets of ratings answer the same questions."""
        return content_hash(self.to_json())[:16]

    def bound_to(self, guide: Guide) -> "Rubric":
        """Returns the rubric as a study freezes it, with options and research questions filled in."""
        return replace(self, criteria=tuple(criterion.bound_to(guide) for criterion in self.criteria))

    def criterion(self, name: str) -> Criterion:
        """Returns the criterion with this name or, failing that, this label."""
        wanted = name.strip().casefold()
        for attribute in ("name", "label"):
            for criterion in self.criteria:
                if getattr(criterion, attribute).casefold() == wanted:
                    return criterion
        names = listed(criterion.name for criterion in self.criteria)
        raise InputError(f"The rubric has no criterion {quoted(name)}. It has {names}.")

    def to_json(self) -> str:
        """Returns the text that is stored, and hashed to give the version."""
        return compact_json(_as_stored(self))


# Never add to these. They are always written, and any other field only where it is not at its default, so that a new
# field leaves the version of a rubric that does not use it unchanged.
_FORMAT_1_FIELDS = {
    Rubric: ("name", "title", "guidelines", "criteria", "summary"),
    Criterion: (
        *("name", "label", "question", "scale", "level", "target", "help", "options", "range", "optional"),
        *("options_from", "per_research_question", "facets", "only_with"),
    ),
    Option: ("value", "label", "anchor", "key"),
    Range: ("minimum", "maximum", "step"),
}


def _as_stored(part: Any) -> Any:
    """Returns a rubric, or a part of one, as lists and dictionaries."""
    if isinstance(part, tuple | list):
        return [_as_stored(member) for member in part]
    if not is_dataclass(part):
        return part
    always_written = _format_1_fields(part)
    stored = {}
    for field in fields(part):
        value = getattr(part, field.name)
        if field.name in always_written or value != _default_of(field):
            stored[field.name] = _as_stored(value)
    return stored


def _format_1_fields(record: object) -> tuple[str, ...]:
    for kind, names in _FORMAT_1_FIELDS.items():
        if isinstance(record, kind):
            return names
    return ()


def _default_of(field: Field[Any]) -> object:
    return field.default if field.default_factory is MISSING else field.default_factory()

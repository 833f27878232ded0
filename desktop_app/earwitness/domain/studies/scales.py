"""The scales that a criterion can be answered on, one class for each.

A new scale is a registered class here, and an entry in `INPUTS` in `ui/rating/inputs.py` and in
`resources/web/inputs.js`. Other code asks a scale for a trait or a method, and never which scale it is.

What the `judge_` methods return is part of every judge's request: see `llm/judge_prompt.py` before changing it.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from earwitness.domain.errors import InputError
from earwitness.domain.json_text import compact_json
from earwitness.domain.pairs.sides import CHOICES, LEFT, RIGHT, SIDES, TIE
from earwitness.domain.passages.codebook import Codebook, check_codes
from earwitness.domain.passages.passage import passages_in, read_passages
from earwitness.domain.passages.quoting import located
from earwitness.domain.rating import reserved_keys
from earwitness.domain.rating.values import Point, Value, as_number, as_set, cell_text, chosen_in
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.options import MOST_KEYED_OPTIONS, Option, Range
from earwitness.domain.words import listed, plural, quoted

_MOST_SPELLED_OUT = 10  # points, in the shape of a judge's reply
_MOST_TURNS_LISTED = 300  # in a schema. Servers limit the values that one may list.
_NO_TEXT: Mapping[int, str] = {}
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class Scale:
    """A class is a kind of scale, and an instance is that scale with one criterion's options or range.

    The methods here suit a scale whose answer is one of its options.
    """

    name: ClassVar[str]  # in rubric files and in projects, so it can never change
    label: ClassVar[str]  # in the rubric editor
    editor_position: ClassVar[int]  # in the editor's list of scales
    levels: ClassVar[tuple[Level, ...]]  # that it can be analysed at, the default first; none for text and passages

    # What a rubric may give for it
    takes_options: ClassVar[bool] = True
    takes_guide_options: ClassVar[bool] = False  # "options_from"
    takes_range: ClassVar[bool] = False  # "min", "max" and "step"
    default_options: ClassVar[tuple[Option, ...]] = ()
    digit_keys: ClassVar[Sequence[int]] = range(10)  # the values that can be their own keys
    own_keys: ClassVar[dict[str, str]] = {}  # that no option can have, with what each is for

    # What its answers are like
    allows_several: ClassVar[bool] = False  # An answer is a tuple of points.
    can_be_guess: ClassVar[bool] = False  # An answer can be right or wrong about a transcript's metadata.
    can_mark_turns: ClassVar[bool] = False  # Asked of turns, it is answered by marking some of them.
    can_have_mean: ClassVar[bool] = False
    is_free_text: ClassVar[bool] = False
    chooses_a_side: ClassVar[bool] = False  # It is asked of a pair, and a judge answers it in both orders.
    marks_passages: ClassVar[bool] = False  # An answer is a tuple of passages, and the options are a codebook.
    can_hold_words: ClassVar[bool] = False  # An answer can hold a participant's words, so erasure must reach it.

    def __init__(self, criterion_name: str, options: tuple[Option, ...], span: Range | None) -> None:
        self.criterion_name = criterion_name
        self.options = options
        self.range = span

    @classmethod
    def level_for(cls, wanted: Level | None = None) -> Level | None:
        """Returns the wanted level if the scale allows it, and otherwise the scale's default."""
        if wanted in cls.levels:
            return wanted
        return cls.levels[0] if cls.levels else None

    @classmethod
    def check_options(cls, options: tuple[Option, ...], has_range: bool, options_from: str) -> None:
        """Raises `InputError` unless a rubric file may give these for the scale."""
        if options_from and (options or not cls.takes_guide_options):
            names = listed((scale.name for scale in SCALES.values() if scale.takes_guide_options), "or")
            raise InputError(f"“options_from” is for a {names} scale with no options of its own.")
        if not cls.marks_passages and any(option.examples or option.parent or option.formerly for option in options):
            raise InputError("“examples”, “parent” and “formerly” are for the codes of a passages scale.")
        if not cls.takes_options:
            if options:
                raise InputError(f"a {cls.name} scale has no options.")
        elif len(options) < 2 and not has_range and not options_from:
            alternative = ", or “min” and “max”" if cls.takes_range else ""
            raise InputError(f"this scale needs two or more options{alternative}.")

    @classmethod
    def with_keys(cls, options: tuple[Option, ...]) -> tuple[Option, ...]:
        """Gives a key to each option that has none: its value where all are digits, else its position."""
        if all(type(option.value) is int and option.value in cls.digit_keys for option in options):
            keys = [str(option.value) for option in options]
        elif len(options) <= MOST_KEYED_OPTIONS:
            keys = [str(position) for position in range(1, len(options) + 1)]
        else:
            return options
        return tuple(replace(option, key=option.key or key) for option, key in zip(options, keys, strict=True))

    @cached_property
    def points(self) -> tuple[Point, ...]:
        """The values that can be chosen, in the rubric's order."""
        if self.range:
            return self.range.points
        return tuple(option.value for option in self.options)

    @property
    def has_mean(self) -> bool:
        """Whether answers can be averaged."""
        return self.can_have_mean and not any(isinstance(point, str) for point in self.points)

    def parse(self, text: str) -> Value:
        """Returns the value in a table's cell or a rater's field, where it is given as a value or by its label."""
        return self._point(text)

    def parse_typed(self, text: str) -> Value:
        """Returns the value of a whole answer that a person typed on one line."""
        return self.parse(text)

    def accepts(self, decoded: Any) -> bool:
        """Returns whether a value decoded from someone else's JSON is an answer, spelt as it would be stored."""
        members = decoded if isinstance(decoded, list) else [decoded]
        if not all(isinstance(member, Point) for member in members):
            return False
        try:
            return compact_json(self.parse(cell_text(decoded))) == compact_json(decoded)
        except (InputError, OverflowError):
            return False

    def describe(self, value: Value) -> str:
        """Returns the words in which a person is shown a value."""
        for option in self.options:
            if option.value == value:
                return option.label
        return cell_text(value)

    def judge_instructions(self) -> list[str]:
        """Returns the lines of a judge's prompt that say what an answer can be."""
        return ["The answer is one of:", *map(_option_line, self.options)]

    def judge_shape(self) -> str:
        """Returns what stands for the answer in the outline of a reply that a judge is shown."""
        if len(self.points) > _MOST_SPELLED_OUT:
            return "<a listed value>"
        return f"<{' | '.join(map(_as_json, self.points))}>"

    def judge_schema(self) -> dict[str, Any]:
        """Returns the JSON schema of a judge's answer."""
        kind = _json_type(self.points)
        values = map(str, self.points) if kind == "string" else self.points
        return {"type": kind, "enum": list(values)}

    def read_judged(self, given: object, texts: Mapping[int, str] = _NO_TEXT) -> Value | None:
        """Returns the value of a judge's answer, or None if it declined. Raises `InputError` if it is off the scale.

        `texts` has the turns that it may quote, by number.
        """
        try:
            return self.parse(_judged_text(given))
        except InputError:
            if _declines(given):  # Tried second, because a rubric may have an option of that name.
                return None
            raise

    @cached_property
    def _spellings(self) -> dict[str, Point]:
        by_label = {option.label.casefold(): option.value for option in self.options}
        by_value = {cell_text(point).casefold(): point for point in self.points}
        return self._other_spellings() | by_label | by_value

    def _other_spellings(self) -> dict[str, Point]:
        return {}

    def _point(self, text: str) -> Point:
        for spelling in (text.strip().casefold(), cell_text(as_number(text))):
            if spelling in self._spellings:
                return self._spellings[spelling]
        points = self.range or listed(self.points, "or")
        raise InputError(f"{quoted(text)} is not on the scale of {quoted(self.criterion_name)}, which is {points}.")


SCALES: dict[str, type[Scale]] = {}
_AnyScale = TypeVar("_AnyScale", bound=Scale)


def _registered(scale: type[_AnyScale]) -> type[_AnyScale]:
    SCALES[scale.name] = scale
    return scale


def scale_named(name: str) -> type[Scale]:
    """Returns the scale of this name, or raises `InputError`."""
    if name not in SCALES:
        raise InputError(f"There is no scale called {quoted(name)}. The scales are {listed(SCALES)}.")
    return SCALES[name]


@_registered
class Binary(Scale):
    """Yes or no, stored as 1 and 0."""

    name = "binary"
    label = "Yes or no"
    editor_position = 3
    levels = (Level.NOMINAL,)
    default_options = (Option(1, "Yes"), Option(0, "No"))
    digit_keys = ()  # Its keys are 1 and 2, by position.
    can_be_guess = True
    can_mark_turns = True
    can_have_mean = True

    @classmethod
    def check_options(cls, options: tuple[Option, ...], has_range: bool, options_from: str) -> None:
        if [option.value for option in options] not in ([0, 1], [1, 0]):
            raise InputError("a binary scale has two options, with the values 1 and 0.")
        super().check_options(options, has_range, options_from)

    def _other_spellings(self) -> dict[str, Point]:
        return {"no": 0, "false": 0, "n": 0, "yes": 1, "true": 1, "y": 1}


@_registered
class Nominal(Scale):
    """One of several labels, in no order."""

    name = "nominal"
    label = "One of several labels"
    editor_position = 2
    levels = (Level.NOMINAL,)
    takes_guide_options = True
    can_be_guess = True


@_registered
class Ordinal(Scale):
    """One of several options, in order."""

    name = "ordinal"
    label = "Ordered, such as 1 to 4"
    editor_position = 1
    levels = (Level.ORDINAL,)
    can_be_guess = True
    can_have_mean = True


@_registered
class Interval(Scale):
    """A number, from a list of options or from a range."""

    name = "interval"
    label = "A number"
    editor_position = 5
    levels = (Level.INTERVAL, Level.RATIO)
    takes_range = True
    can_have_mean = True

    @classmethod
    def check_options(cls, options: tuple[Option, ...], has_range: bool, options_from: str) -> None:
        super().check_options(options, has_range, options_from)
        if any(isinstance(option.value, str) for option in options):
            raise InputError("the values of an interval scale must be numbers.")

    def judge_instructions(self) -> list[str]:
        if not self.range:
            return super().judge_instructions()
        return [f"The answer is a number from {self.range}."]

    def judge_shape(self) -> str:
        if not self.range:
            return super().judge_shape()
        return f"<a number from {self.range}>"

    def judge_schema(self) -> dict[str, Any]:
        if not self.range:
            return super().judge_schema()
        return {
            "type": _json_type((*self.points[:2], self.points[-1])),
            "minimum": self.points[0],
            "maximum": self.points[-1],
            "description": str(self.range),
        }


@_registered
class MultiSelect(Scale):
    """Any number of the options, stored in the rubric's order."""

    name = "multi-select"
    label = "Any of several labels"
    editor_position = 4
    levels = (Level.JACCARD, Level.MASI)
    takes_guide_options = True
    digit_keys = range(1, 10)
    own_keys: ClassVar[dict[str, str]] = {reserved_keys.NONE_OF_THESE: "None of these"}
    allows_several = True

    def parse(self, text: str) -> Value:
        members = as_set(text)
        if members is None:
            members = (text,)
        chosen = {self._point(member) for member in members}
        return tuple(point for point in self.points if point in chosen)

    def parse_typed(self, text: str) -> Value:
        return self.parse(cell_text(text.split(";")))

    def describe(self, value: Value) -> str:
        if not isinstance(value, tuple):
            return super().describe(value)
        return ", ".join(map(self.describe, chosen_in(value))) or "None of these"

    def judge_instructions(self) -> list[str]:
        return ["The answer is a list of all that apply, which may be empty:", *map(_option_line, self.options)]

    def judge_shape(self) -> str:
        return f"[{super().judge_shape()}, ...]"

    def judge_schema(self) -> dict[str, Any]:
        return {"type": "array", "items": super().judge_schema()}

    def read_judged(self, given: object, texts: Mapping[int, str] = _NO_TEXT) -> Value | None:
        if isinstance(given, list):
            return self.parse(cell_text(map(_judged_text, given)))
        return super().read_judged(given)


@_registered
class Text(Scale):
    """Whatever the rater writes."""

    name = "text"
    label = "Free text"
    editor_position = 6
    levels = ()
    takes_options = False
    is_free_text = True
    can_hold_words = True

    def parse(self, text: str) -> Value:
        return text

    def judge_instructions(self) -> list[str]:
        return ["The answer is free text."]

    def judge_shape(self) -> str:
        return '"..."'

    def judge_schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def read_judged(self, given: object, texts: Mapping[int, str] = _NO_TEXT) -> Value | None:
        text = _judged_text(given).strip()
        return text if text and not _declines(given) else None


@_registered
class Passages(Scale):
    """Stretches of the item's words, each with a code. An empty answer says that there is nothing to mark."""

    name = "passages"
    label = "Passages, marked with codes"
    editor_position = 7
    levels = ()
    digit_keys = ()
    own_keys: ClassVar[dict[str, str]] = reserved_keys.FOR_PASSAGES
    marks_passages = True
    can_hold_words = True  # in memos, and in the names of proposed codes

    @classmethod
    def check_options(cls, options: tuple[Option, ...], has_range: bool, options_from: str) -> None:
        if options_from:
            super().check_options(options, has_range, options_from)
        check_codes(options)

    @classmethod
    def with_keys(cls, options: tuple[Option, ...]) -> tuple[Option, ...]:
        """Gives the digits that are free to the first codes that have no key. The rest are reached by typing."""
        free = [digit for digit in "123456789" if all(option.key != digit for option in options)]
        return tuple(option if option.key or not free else replace(option, key=free.pop(0)) for option in options)

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook(self.options)

    def parse(self, text: str) -> Value:
        return self.codebook.current(read_passages(text))

    def accepts(self, decoded: Any) -> bool:
        try:
            return isinstance(decoded, list) and isinstance(self.parse(_as_json(decoded)), tuple)
        except InputError:
            return False

    def describe(self, value: Value) -> str:
        return plural(len(passages), "passage") if (passages := passages_in(value)) else "Nothing to mark"

    def judge_instructions(self) -> list[str]:
        lines = [
            "The answer is a list of passages, which is empty if there is nothing to mark. For each, give the number "
            "of its turn, a quotation and a code. Copy the quotation from that one turn letter for letter, with "
            "nothing left out or corrected, and make it long enough to occur there only once. The codes are:"
        ]
        for option in self.options:
            kind_of = f" (a kind of {_as_json(option.parent)})" if option.parent else ""
            examples = f" For example: {'; '.join(map(_as_json, option.examples))}" if option.examples else ""
            lines.append(f"{_option_line(option)}{kind_of}{examples}")
        return lines

    def judge_shape(self) -> str:
        return f'[{{"turn": <number>, "quotation": "...", "code": {super().judge_shape()}}}, ...]'

    def judge_schema(self, turns: Sequence[int] = ()) -> dict[str, Any]:
        """Returns the schema of an answer that quotes these turns. A small model quotes any other unless held to it."""
        turn = {"type": "integer", "enum": list(turns)} if 0 < len(turns) <= _MOST_TURNS_LISTED else {"type": "integer"}
        members = {"turn": turn, "quotation": {"type": "string"}, "code": super().judge_schema()}
        one = {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}
        return {"type": "array", "items": one}

    def read_judged(self, given: object, texts: Mapping[int, str] = _NO_TEXT) -> Value | None:
        if _declines(given):
            return None
        return located(given, texts, self.codebook)


@_registered
class Pair(Scale):
    """The left or the right of two excerpts, or perhaps neither. A judge whose answer the order changes gives a tie."""

    name = "pair"
    label = "One side of a pair"
    editor_position = 8
    levels = (Level.NOMINAL,)
    default_options = (Option(LEFT, "Left side"), Option(RIGHT, "Right side"), Option(TIE, "Tie"))
    chooses_a_side = True

    @classmethod
    def check_options(cls, options: tuple[Option, ...], has_range: bool, options_from: str) -> None:
        if tuple(option.value for option in options) not in (SIDES, CHOICES):
            raise InputError("the options of a pair are “left” and “right”, and perhaps then “tie”.")
        super().check_options(options, has_range, options_from)

    def _other_spellings(self) -> dict[str, Point]:
        return {TIE: TIE}

    def accepts(self, decoded: Any) -> bool:
        return super().accepts(decoded) and decoded in self.points

    def describe(self, value: Value) -> str:
        return super().describe(value) if value in self.points else "Tie"

    def judge_instructions(self) -> list[str]:
        return [f'The excerpt has two parts, "{LEFT}" and "{RIGHT}". Compare them.', *super().judge_instructions()]

    def read_judged(self, given: object, texts: Mapping[int, str] = _NO_TEXT) -> Value | None:
        value = super().read_judged(given)
        if value not in (None, *self.points):
            raise InputError(f"{quoted(self.criterion_name)} offers no tie.")
        return value


def _option_line(option: Option) -> str:
    """Returns an option's line in a judge's prompt, without a label that only repeats the value."""
    label = "" if option.label == str(option.value) else option.label
    meaning = ". ".join(filter(None, [label, option.anchor]))
    line = f"- {_as_json(option.value)}"
    return f"{line}: {meaning}" if meaning else line


def _json_type(points: Sequence[Point]) -> str:
    types = set(map(type, points))
    if str in types:
        return "string"
    return "number" if float in types else "integer"


def _judged_text(given: object) -> str:
    # In Python, true is 1. On a four-point scale it is not.
    return given if isinstance(given, str) else json.dumps(given)


def _declines(given: object) -> bool:
    return isinstance(given, str) and given.strip().casefold().replace("_", " ") == "not applicable"

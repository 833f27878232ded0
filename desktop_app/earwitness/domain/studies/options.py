"""The two ways in which a rubric gives the points of a scale: as options, or as a range."""

from dataclasses import dataclass

from earwitness.domain.json_text import Number
from earwitness.domain.rating.values import Point, cell_text, tidy

MOST_KEYED_OPTIONS = 9


@dataclass(frozen=True)
class Option:
    """One answer that a rater can choose, or one code that they can give a passage."""

    value: Point
    label: str
    anchor: str = ""  # says when to choose it; for a code, its definition
    key: str = ""
    # For codes alone
    examples: tuple[str, ...] = ()
    parent: str = ""  # the value of a code that has no parent itself
    formerly: tuple[str, ...] = ()  # what stored passages may call it: earlier values, merged codes and proposals


@dataclass(frozen=True)
class Range:
    """An interval scale with too many points to list."""

    minimum: Number
    maximum: Number
    step: Number = 1

    @property
    def points(self) -> tuple[int | float, ...]:
        """Every number in the range, from the smallest."""
        steps = round((self.maximum - self.minimum) / self.step)
        return tuple(tidy(round(self.minimum + i * self.step, 10)) for i in range(steps + 1))

    def __str__(self) -> str:
        steps = "" if self.step == 1 else f" in steps of {cell_text(self.step)}"
        return f"{cell_text(self.minimum)} to {cell_text(self.maximum)}{steps}"

"""The answers to one item or turn, side by side."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.words import cut_at_a_word


class JudgeAnswer(NamedTuple):
    name: str
    label: str
    reason: str


@dataclass(frozen=True)
class Disagreement:
    item: str
    turn: int
    facet: str
    size: float  # the mean distance between two answers, or between the judge's and a person's
    answers: tuple[tuple[str, str], ...]  # rater and label
    judge: JudgeAnswer | None = None

    @property
    def tallies(self) -> list[str]:
        """Returns how many people gave each answer, as in "2 × Yes"."""
        return [f"{count} × {label}" for label, count in Counter(label for _, label in self.answers).items()]


@dataclass(frozen=True)
class Case:
    """A disagreement with the text that it is about."""

    disagreement: Disagreement
    view: BlindView
    turn: int  # of the view that was rated, or 0 for all of it
    place: str  # the interview and its turns, which only a report may show
    has_text: bool  # False for a row of a ratings table that matched no transcript

    @property
    def line(self) -> str:
        """Returns the start of the turn that was rated, or else of the item's first answer."""
        if not self.has_text:
            return f"{self.place}, whose text is not in the project"
        if self.view.is_pair and not self.turn:
            return " or ".join(f"“{cut_at_a_word(side.first_answer, 30)}”" for side in self.view.sides)
        return f"“{cut_at_a_word(self.view.turns[self.turn - 1].text if self.turn else self.view.first_answer, 160)}”"

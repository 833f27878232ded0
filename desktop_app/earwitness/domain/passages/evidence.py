"""What is found by comparing the passages that people marked in each group's text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.estimate import Estimate

_LEVEL = 0.05


class GroupSize(NamedTuple):
    """How much of one group was coded."""

    interviews: int
    items: int
    words: int  # that could be marked


@dataclass(frozen=True)
class ShareGap:
    """One group's share of marked words minus another's."""

    estimate: Estimate
    raters: int
    adjusted_p: float | None  # by Holm's method; None where there is no test

    @property
    def is_shown(self) -> bool:
        """Whether the groups are shown to differ. One person's gap says nothing of another's."""
        return self.adjusted_p is not None and self.adjusted_p < _LEVEL and self.raters > 1


class PhraseCount(NamedTuple):
    """How often a phrase was marked in one group's text."""

    interviews: int  # in which anyone marked it
    marked: int  # places
    places: int  # in all, marked or not


class Phrase(NamedTuple):
    """Words that were marked in more of one group's interviews than of another's."""

    text: str
    group: str
    counts: Mapping[str, PhraseCount]  # by group


class Example(NamedTuple):
    """A quotation from one group's text."""

    group: str
    text: str
    place: str
    raters: str


@dataclass(frozen=True)
class CodeEvidence:
    """One code, with its children, in each group."""

    value: str
    label: str
    shares: Mapping[str, Estimate]  # of the words that could be marked, by group
    gaps: Mapping[tuple[str, str], ShareGap]
    phrases: tuple[Phrase, ...] = ()
    examples: tuple[Example, ...] = ()
    was_searched: bool = False  # for phrases and examples, as only the leading codes are


@dataclass(frozen=True)
class Evidence:
    """One criterion's passages, by the groups of one field."""

    criterion: str
    label: str
    field: str
    groups: Mapping[str, GroupSize]
    raters: int
    codes: tuple[CodeEvidence, ...]  # those that anyone used
    unused: tuple[str, ...]  # the labels of the other codes
    proposed: int  # passages that are in no figure, because their code is an open proposal
    ungrouped: int  # items that are in no figure, because they have no group
    after_discussion: int  # answers that count although they were not blind
    is_held_back: bool = False  # whether the viewer has yet to rate, so that their answers and all words are left out

    @property
    def tests(self) -> int:
        """The number of comparisons that Holm's correction covered."""
        return sum(gap.adjusted_p is not None for code in self.codes for gap in code.gaps.values())

    def leading(self, most: int) -> list[tuple[CodeEvidence, tuple[str, str]]]:
        """Returns the codes whose groups differ most, each with that pair.

        Differences that are shown come first, and among them those that mark the pair's first group: generated text.
        """

        def weight(code: CodeEvidence, pair: tuple[str, str]) -> tuple[bool, bool, float]:
            first, second = (code.shares[group].value or 0 for group in pair)
            is_shown = code.gaps[pair].is_shown
            return is_shown, is_shown and first > second, abs(first - second)

        widest = []
        for code in self.codes:
            _, pair = max((weight(code, pair), pair) for pair in code.gaps)
            widest.append((code, pair))
        return sorted(widest, key=lambda entry: weight(*entry), reverse=True)[:most]

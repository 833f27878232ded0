"""Whether a judge can stand in for a person, and the evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean
from typing import NamedTuple

from earwitness.domain.estimate import Estimate

ALT_TEST_ITEMS = 30  # that a person needs in order to be tested
# How far the judge may fall behind a person and still win, by what those people cost to replace.
EPSILONS = {"experts": 0.2, "skilled annotators": 0.15, "crowd workers": 0.1}
DEFAULT_EPSILON = EPSILONS["experts"]
TOLERATED_SHORTFALL = 0.1  # in alpha


class Verdict(StrEnum):
    TOO_FEW = "too_few"
    CAN_STAND_IN = "can_stand_in"
    WORSE = "worse"
    INCONCLUSIVE = "inconclusive"

    @property
    def label(self) -> str:
        return {"too_few": "Too few items", "worse": "Worse than raters"}.get(self, self.replace("_", " ").capitalize())


class PersonTested(NamedTuple):
    name: str
    n: int
    advantage: float  # the share of their items on which the judge does at least as well
    adjusted_p: float
    judge_wins: bool


@dataclass(frozen=True)
class AltTest:
    epsilon: float
    people: tuple[PersonTested, ...]

    @property
    def winning_rate(self) -> float | None:
        return fmean(person.judge_wins for person in self.people) if self.people else None

    @property
    def advantage_probability(self) -> float | None:
        return fmean(person.advantage for person in self.people) if self.people else None


def verdict(test: AltTest, estimates: Mapping[str, Estimate]) -> Verdict:
    """The test alone passes a judge that always gives the commonest answer, so alpha has to bear it out."""
    alpha, people, difference = (estimates[name] for name in ("alpha", "people_alpha", "difference"))
    if len(test.people) < 2:
        return Verdict.TOO_FEW
    if alpha.low is None or people.value is None or difference.low is None or difference.high is None:
        return Verdict.INCONCLUSIVE
    keeps_up = difference.high >= 0 or difference.low > -TOLERATED_SHORTFALL
    if (test.winning_rate or 0) >= 0.5 and alpha.low > max(0, people.value / 2) and keeps_up:
        return Verdict.CAN_STAND_IN
    return Verdict.WORSE if difference.high < 0 else Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class JudgeResult:
    name: str
    estimates: Mapping[str, Estimate]
    alt_test: AltTest
    scored: int
    failed: int
    ties: int
    confusion: Mapping[str, Mapping[str, int]]  # by a person's answer, then the judge's
    recall: Mapping[str, Estimate]

    @property
    def alpha(self) -> Estimate:
        return self.estimates["alpha"]

    @property
    def verdict(self) -> Verdict:
        return verdict(self.alt_test, self.estimates)


JUDGE_ESTIMATE_NAMES = {
    "alpha": "α, judge against each person",
    "people_alpha": "α between people, same items",
    "difference": "Difference",
    "mean_difference": "Judge minus person, in scale points",
    "spearman": "Spearman's ρ",
    "mean_jaccard": "Mean Jaccard",
    "median_alpha": "α against the median person (optimistic)",
}

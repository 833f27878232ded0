"""When a judge can stand in for a person.

A judge can stand in when all three of these hold:

1. It wins the alternative annotator test against at least half of the people tested.
2. The interval of its alpha with people lies above zero, and above half of the alpha between people.
3. It keeps up: the interval of its alpha minus people's reaches zero, or lies above -TOLERATED_SHORTFALL.

Otherwise it is worse than raters if that interval lies wholly below zero, and the verdict is inconclusive if it does
not, or if an interval is missing. Unless two people each have ALT_TEST_ITEMS items to be tested on, there are too few
items to say.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean
from typing import NamedTuple

from earwitness.domain.estimate import Estimate

ALT_TEST_ITEMS = 30  # that a person needs in order to be tested
TOLERATED_SHORTFALL = 0.1  # in alpha
TOLERATED_SHARE = 0.05  # of the compared items: failed, unanswered, or rated after seeing a judge


class Verdict(StrEnum):
    TOO_FEW = "too_few"
    CAN_STAND_IN = "can_stand_in"
    WORSE = "worse"
    INCONCLUSIVE = "inconclusive"

    @property
    def label(self) -> str:
        """Returns the verdict as the window and the reports word it."""
        return {"too_few": "Too few items", "worse": "Worse than raters"}.get(self, self.replace("_", " ").capitalize())


class Withheld(StrEnum):
    """Why the verdict on a judge is inconclusive."""

    NO_INTERVAL = "no_interval"
    LOSES_TEST = "loses_test"  # the alternative annotator test
    LOW_ALPHA = "low_alpha"  # Its alpha is not shown to be above 0, and above half of the people's.
    MAY_FALL_SHORT = "may_fall_short"  # The interval of the difference reaches -TOLERATED_SHORTFALL.
    BIASED = "biased"
    FAILED_CALLS = "failed_calls"
    UNANSWERED = "unanswered"  # It has no score on too many of the items, for reasons other than failed calls.
    SEEN_BY_RATERS = "seen_by_raters"  # Too many of the people's answers were given after seeing a judge's.


class PersonTested(NamedTuple):
    name: str
    n: int
    advantage: float  # the share of their items on which the judge does at least as well
    adjusted_p: float
    judge_wins: bool


@dataclass(frozen=True)
class AltTest:
    """The alternative annotator test's results, with `epsilon` as its allowance for the judge."""

    epsilon: float
    people: tuple[PersonTested, ...]

    @property
    def winning_rate(self) -> float | None:
        """Returns the share of the people tested that the judge wins against."""
        return fmean(person.judge_wins for person in self.people) if self.people else None

    @property
    def advantage_probability(self) -> float | None:
        """Returns how often the judge does at least as well, averaged over the people tested."""
        return fmean(person.advantage for person in self.people) if self.people else None


def verdict(test: AltTest, estimates: Mapping[str, Estimate]) -> Verdict:
    """Applies the rule above.

    The test alone passes a judge that always gives the commonest answer, so alpha has to bear it out.
    """
    if len(test.people) < 2:
        return Verdict.TOO_FEW
    alpha = estimates["alpha"]
    people = estimates["people_alpha"]
    difference = estimates["difference"]
    if alpha.low is None or people.value is None or difference.low is None or difference.high is None:
        return Verdict.INCONCLUSIVE

    wins_the_test = test.winning_rate is not None and test.winning_rate >= 0.5
    agrees_with_people = alpha.low > max(0, people.value / 2)
    keeps_up = difference.high >= 0 or difference.low > -TOLERATED_SHORTFALL
    if wins_the_test and agrees_with_people and keeps_up:
        return Verdict.CAN_STAND_IN
    if difference.high < 0:
        return Verdict.WORSE
    return Verdict.INCONCLUSIVE

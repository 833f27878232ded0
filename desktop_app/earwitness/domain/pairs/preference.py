"""What the votes on pairs come to: win shares, a ranking, position effects and the share correct."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.estimate import Estimate

CHANCE = 0.5
WIDEST_MARGIN = 0.1  # in a share. A study's margin is in points of a scale, so it can only narrow this.
FEWEST_PAIRINGS = 10  # for any verdict on telling a person from a model
CONTROL_PAIRS = 15  # enough to show that raters attend, even if they miss one or two
TOLERATED_LEAN = 0.1  # a judge's "first both times" less its "second both times", as a share of its pairs


def margin_in_a_share(margin: float | None) -> float:
    """Returns how far from chance a share may lie and still count as indistinguishable, given a study's margin."""
    return min(margin or WIDEST_MARGIN, WIDEST_MARGIN)


class Told(StrEnum):
    """Whether raters can tell a system from a person."""

    DISTINGUISHABLE = "distinguishable"
    INDISTINGUISHABLE = "indistinguishable"
    INCONCLUSIVE = "inconclusive"


class NotShown(StrEnum):
    """Why that is inconclusive."""

    FEW_PAIRINGS = "few_pairings"
    WIDE_INTERVAL = "wide_interval"  # It reaches beyond the margin.
    NO_CONTROL = "no_control"  # The raters who gave most of the votes met no control pair.
    CONTROL_MISSED = "control_missed"
    ONE_RATER = "one_rater"  # or the raters are not named
    UNEVEN_SIDES = "uneven_sides"  # The person was mostly on one side.
    SYSTEMS_DIFFER = "systems_differ"  # for all systems together, unless each is indistinguishable


class Record(NamedTuple):
    """One system's votes against the others."""

    share: Estimate  # that it won, with a tie as half
    wins: int
    losses: int
    ties: int


@dataclass(frozen=True)
class Accuracy:
    """How often the correct side was picked, with a tie as half. Only people's guesses at the person get a verdict."""

    share: Estimate
    d_prime: Estimate
    verdict: Told | None = None
    withheld_because: tuple[NotShown, ...] = ()
    tested: tuple[float, float] | None = None  # the interval that has to lie within the margin
    tested_level: float = 0.9
    more_pairings: int | None = None  # that would probably settle it


@dataclass(frozen=True)
class Preference:
    """The people's votes on one criterion. Control pairs enter `control` alone."""

    votes: int
    ties: int
    pairings: int
    raters: int  # 0 if they are not named
    records: Mapping[str, Record]  # by system, the strongest first
    strengths: Mapping[str, Estimate]  # in the same order
    tie: Estimate  # Davidson's ν
    first_position: Estimate  # θ
    left_share: Estimate  # of the votes that chose a side
    level_with_first: tuple[str, ...] = ()  # the systems that the first is not shown to be stronger than
    asks_for_person: bool = False
    margin: float = WIDEST_MARGIN
    accuracy: Accuracy | None = None
    by_system: Mapping[str, Accuracy] = field(default_factory=dict)  # by the system on the wrong side
    by_confidence: Mapping[str, Estimate] = field(default_factory=dict)
    with_no_correct_side: int = 0  # of the votes, where others have one
    within_a_system: int = 0  # of the votes
    control: Estimate | None = None  # how often the known-poor side was turned down


@dataclass(frozen=True)
class JudgePreference:
    """One judge's votes on one criterion, on the items on which it is compared with people."""

    votes: int
    both_orders: int  # of those
    consistent: Estimate
    first_both_times: int
    second_both_times: int
    sign_test_p: float | None
    records: Mapping[str, Record]
    accuracy: Accuracy | None
    control: Estimate | None

    @property
    def leans(self) -> bool:
        """Whether it is shown to favour a position, and by more than is tolerated."""
        if self.sign_test_p is None or self.sign_test_p >= 0.05:
            return False
        return abs(self.first_both_times - self.second_both_times) > TOLERATED_LEAN * self.both_orders

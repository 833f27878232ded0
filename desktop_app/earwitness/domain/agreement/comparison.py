"""What is found by comparing groups of items, and by scoring guesses against what is known."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from earwitness.domain.estimate import Estimate

FEW_IN_A_GROUP = 5
PEOPLE = ""  # in place of a rater's name: every person together
# The built-in realism rubric's criteria. The guess is of the origin, and the score gives its AUC.
GUESS, SCORE = "guess", "realism"


class Likeness(StrEnum):
    EQUIVALENT = "equivalent"
    DIFFERENT = "different"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Difference:
    """The first sample minus the second. The tests are None where the difference has no interval."""

    estimate: Estimate
    cliffs_delta: Estimate
    margin: float | None  # None: equivalence is not tested
    interval_90: tuple[float, float] | None = None
    t: float | None = None
    df: float | None = None
    p: float | None = None
    equivalence_p: float | None = None
    u: float | None = None
    u_p: float | None = None

    @property
    def is_detected(self) -> bool:
        """Tells whether the 95% interval excludes zero."""
        low, high = self.estimate.low, self.estimate.high
        return low is not None and high is not None and not low <= 0 <= high

    @property
    def verdict(self) -> Likeness:
        """Returns equivalent if the 90% interval lies within the margin, even where a difference is detected."""
        if self.margin and self.interval_90 and max(map(abs, self.interval_90)) < self.margin:
            return Likeness.EQUIVALENT
        return Likeness.DIFFERENT if self.is_detected else Likeness.INCONCLUSIVE


@dataclass(frozen=True)
class Group:
    name: str
    mean: Estimate  # of its items
    interview_mean: float  # of its interviews' means, which is what is tested
    distribution: Mapping[str, int]


@dataclass(frozen=True)
class Breakdown:
    """One criterion by one field, as people or one judge rated it."""

    field: str
    judge: str
    share_of: str  # the label whose share is averaged; empty where the scale itself is
    groups: tuple[Group, ...]
    differences: Mapping[tuple[str, str], Difference]
    unknown: int  # items with no value for the field
    is_planned: bool  # whether the study was drawn to compare this field


@dataclass(frozen=True)
class Guessing:
    """How one rater, or all people, did against the known answers."""

    rater: str
    is_judge: bool
    answers: int
    chance: float
    estimates: Mapping[str, Estimate]

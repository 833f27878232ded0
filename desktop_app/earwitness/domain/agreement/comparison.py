"""What is found by comparing groups of items, and by scoring guesses against what is known."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.estimate import Estimate

FEW_IN_A_GROUP = 5
RATERS_FOR_OWN_GROUP = 10  # that each group needs, where no rater saw both
PEOPLE = ""  # in place of a rater's name: every person together
# The built-in realism rubric's criteria. The guess is of the origin, and the score gives its AUC.
GUESS, SCORE = "guess", "realism"


class Likeness(StrEnum):
    EQUIVALENT = "equivalent"
    DIFFERENT = "different"
    INCONCLUSIVE = "inconclusive"


class NoVerdict(StrEnum):
    """Why a comparison of groups is inconclusive."""

    NO_INTERVAL = "no_interval"  # The estimate says why.
    OWN_RATERS = "own_raters"  # No rater saw both groups, and one of them has too few raters.
    ONE_RATER = "one_rater"  # Only one person rated both groups.
    TOO_WIDE = "too_wide"  # The interval holds both 0 and differences beyond the margin.
    NO_MARGIN = "no_margin"  # No difference is shown, and shares are never called equivalent.
    MANY_COMPARISONS = "many_comparisons"  # It would have a verdict alone, but not after Holm's correction.
    CANNOT_TELL_APART = "cannot_tell_apart"  # It is within the margin, but so would any two groups be.


class Discernment(StrEnum):
    """What shows that the raters can tell items apart, as a claim of equivalence needs."""

    CONTROL = "control"  # They rated the known-poor control group clearly lower.
    AGREEMENT = "agreement"  # The interval of their alpha lies above 0.


class RaterGap(NamedTuple):
    """The difference between two groups as one rater saw it, and that rater's interviews in each."""

    gap: float
    first: int
    second: int


@dataclass(frozen=True)
class Tested:
    """A difference with its 95% interval, its 90% interval and its tests, which are None if it has no interval."""

    estimate: Estimate
    interval_90: tuple[float, float] | None = None
    df: float | None = None
    p: float | None = None
    equivalence_p: float | None = None


@dataclass(frozen=True)
class Difference:
    """The first sample minus the second, for these raters. The tests are None where it has no interval."""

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


@dataclass(frozen=True)
class Comparison:
    """Two groups compared, and the verdict."""

    any_raters: Tested  # within raters, who are taken as a sample. The verdict rests on this.
    these_raters: Difference  # between the interviews' means, as if no other raters could have been asked
    raters: int  # that `any_raters` rests on
    rater_gaps: Mapping[str, RaterGap] = field(default_factory=dict)  # empty where no rater saw both groups
    verdict: Likeness = Likeness.INCONCLUSIVE
    withheld_because: tuple[NoVerdict, ...] = ()
    discernment: Discernment | None = None
    family: int = 1  # the comparisons that Holm's correction covered with this one; 1 if it stands alone
    adjusted_p: float | None = None
    adjusted_equivalence_p: float | None = None
    more_interviews: int | None = None  # in each group, that would probably settle a verdict that is too wide
    more_raters: int | None = None  # likewise, where more interviews alone would not

    @property
    def margin(self) -> float | None:
        return self.these_raters.margin

    @property
    def is_detected(self) -> bool:
        """Tells whether a difference is shown, after any correction."""
        return self.adjusted_p is not None and self.adjusted_p < 0.05


@dataclass(frozen=True)
class Control:
    """How people, or one judge, rated the known-poor control group on one criterion."""

    judge: str
    share_of: str
    mean: Estimate  # of the control items
    gap: Tested  # the control group minus all other items
    is_lower: bool  # whether it is clearly lower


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
    differences: Mapping[tuple[str, str], Comparison]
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

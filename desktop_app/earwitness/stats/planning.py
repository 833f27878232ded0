"""How many items a study needs, for an interval on alpha, a test of equivalence or a verdict on a judge."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy import special

from earwitness.stats.ratings import Floats, Ints

POWER = 0.8
JUDGE_POWER = 0.9
_Z_95 = float(special.ndtri(0.975))
_Z_ONE_SIDED = float(special.ndtri(0.95))
_Z_POWER = float(special.ndtri((1 + POWER) / 2))


@dataclass(frozen=True)
class Variances:
    """The variance of one answer, by where it comes from."""

    interview: float
    item: float
    rater: float

    def of_interview_mean(self, items: float, raters: float) -> float:
        """Returns the variance of an interview's mean over this many items and raters."""
        return self.interview + (self.item + self.rater / raters) / items


def for_equivalence(spread: Variances, margin: float, raters: int, per_interview: int) -> int:
    """Returns the interviews needed in each group, if the groups do not differ at all.

    The last term allows for t in place of z.
    """
    ratio = spread.of_interview_mean(per_interview, raters) / margin**2
    return max(ceil(2 * (_Z_ONE_SIDED + _Z_POWER) ** 2 * ratio + _Z_ONE_SIDED**2 / 4), 2)


def alpha_variance(alpha: float, raters: float) -> float:
    """Returns alpha's variance times the number of items.

    It is that of an intraclass correlation on normal scores (Bonett, 2002).
    """
    return 2 * (1 - alpha) ** 2 * (1 + (raters - 1) * alpha) ** 2 / (raters * (raters - 1))


def for_alpha(alpha: float, width: float, raters: int, inflation: float) -> int:
    """Returns the items needed for a 95% interval on alpha of this width."""
    return ceil(inflation * alpha_variance(alpha, raters) * (2 * _Z_95 / width) ** 2) + 1


def for_judge(alpha: float, shortfall: float, raters: int, inflation: float) -> int:
    """Returns the items needed to show that a judge as good as a person falls short by less than `shortfall`.

    The variance is that of the mean squared distance between judge and people less that between people, on normal
    scores, which is how the two alphas differ.
    """
    variance = (1 - alpha) ** 2 * (raters + 1) ** 2 / (2 * raters * (raters - 1))
    z = _Z_95 + float(special.ndtri(JUDGE_POWER))
    return ceil(inflation * variance * (z / shortfall) ** 2)


def observed_inflation(alpha: float, width: float, items: int, raters: float) -> float:
    """Returns how much more variable a pilot's alpha was than the formula expects."""
    return (width / (2 * _Z_95)) ** 2 * (items - 1) / alpha_variance(alpha, raters)


def variances(means: Floats, rater: float, raters: float, interview: Ints, group: Ints) -> Variances | None:
    """Estimates the variances from items' means, by one-way analysis of variance within the groups.

    Returns None if there are too few interviews.
    """
    _, first, interview, sizes = np.unique(interview, return_index=True, return_inverse=True, return_counts=True)
    _, group, members = np.unique(group, return_inverse=True, return_counts=True)
    between_df = len(sizes) - len(members)
    if between_df < 2:
        return None
    centred = means - (np.bincount(group, means) / members)[group]
    own = np.bincount(interview, centred) / sizes
    between = float(sizes @ own**2) / between_df
    within_df = len(means) - len(sizes)
    if within_df < 2:  # With one item from each, the cautious reading is that all of it lies between interviews.
        return Variances(max(between - rater / raters, 0), 0, rater)
    within = float(((centred - own[interview]) ** 2).sum()) / within_df
    typical = (len(means) - float((sizes**2 / members[group[first]]).sum())) / between_df
    return Variances(max((between - within) / typical, 0), max(within - rater / raters, 0), rater)

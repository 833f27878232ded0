"""The gap between two groups of interviews, taken within raters, with both interviews and raters as samples.

Each variance is a jackknife's. They are joined as Hillis (2007) joins those of cases and readers, which SciPy lacks.
"""

from dataclasses import dataclass, field, replace
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from scipy import special

from earwitness.domain.agreement.comparison import RATERS_FOR_OWN_GROUP, RaterGap, Tested
from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.ratings import Floats, Ints, Mask, table
from earwitness.stats.resampling import ratio

_NO_VARIANCE = 1e-20
_POWER = 0.8
_MORE_RATERS = (0, 1, 2, 3, 5, 8, 12, 20)
_TIMES_THE_INTERVIEWS = np.geomspace(1.05, 20, 120).tolist()


@dataclass(frozen=True)
class Cells:
    """One entry for each rater's mean on each interview of a group. An interview may have items in both groups."""

    rater: Ints
    interview: Ints
    is_first: Mask
    mean: Floats

    def where(self, keep: Mask) -> "Cells":
        """Keeps only these cells, and numbers their interviews afresh."""
        _, interview = np.unique(self.interview[keep], return_inverse=True)
        return Cells(self.rater[keep], interview, self.is_first[keep], self.mean[keep])

    def totals(self, by: Ints) -> Floats:
        """Returns four rows: the first group's count and sum, and the second's, for each number in `by`."""
        second = ~self.is_first
        parts = (self.is_first, self.is_first * self.mean, second, second * self.mean)
        return np.array([np.bincount(by, part) for part in parts], dtype=float)


class Variance(NamedTuple):
    value: float
    df: float


NO_VARIANCE = Variance(0.0, inf)


@dataclass(frozen=True)
class Gap:
    """The first group minus the second, and what its uncertainty is made of."""

    value: float | None  # None: a group has fewer than two interviews
    interviews: int
    smaller_group: int  # in interviews
    raters: int
    by_rater: dict[int, RaterGap] = field(default_factory=dict)  # empty where raters keep to their own groups
    over_interviews: Variance = NO_VARIANCE
    over_raters: Variance = NO_VARIANCE  # beyond what the noise in their answers explains
    raters_lacking: int = 0  # in a group, where no rater saw both
    no_interval: str = ""

    def for_these_raters(self) -> "Gap":
        """Returns the gap as a fact about these raters, and not about others like them."""
        return replace(self, over_raters=NO_VARIANCE)

    def tested(self, margin: float | None) -> Tested:
        """Returns the intervals, the test against no gap and, with a margin, the two one-sided tests."""
        if self.value is None:
            return Tested(Estimate(None, reason=Undefined.SMALL_GROUP))
        value = self.value
        found = Estimate(value, n=self.interviews, clusters=self.interviews, is_coefficient=False)
        if self.no_interval:
            return Tested(replace(found, no_interval=self.no_interval))
        variance, df = _joined(self.over_interviews, self.over_raters)
        error = variance**0.5
        wide = float(special.stdtrit(df, 0.975)) * error
        narrow = float(special.stdtrit(df, 0.95)) * error
        equivalence_p = None
        if margin is not None:
            equivalence_p = float(special.stdtr(df, (abs(value) - margin) / error))
        return Tested(
            replace(found, low=value - wide, high=value + wide, method=Method.JACKKNIFE),
            interval_90=(value - narrow, value + narrow),
            df=df,
            p=float(2 * special.stdtr(df, -abs(value) / error)),
            equivalence_p=equivalence_p,
        )

    def to_settle(self, margin: float | None, comparisons: int) -> tuple[int, int] | None:
        """Returns how many more interviews in each group, and more raters, would probably give a verdict.

        It takes the gap to be the true one, and adds raters only where interviews alone would not do. Returns None
        if no study of a likely size would.
        """
        size = abs(self.value or 0.0)
        level = 0.05 / comparisons
        for more_raters in _MORE_RATERS if self.over_raters.value else (0,):
            raters = Variance(
                self.over_raters.value * self.raters / (self.raters + more_raters), self.over_raters.df + more_raters
            )
            for times in [1, *_TIMES_THE_INTERVIEWS] if more_raters else _TIMES_THE_INTERVIEWS:
                interviews = Variance(self.over_interviews.value / times, self.over_interviews.df * times)
                variance, df = _joined(interviews, raters)
                two_sided, one_sided, power = special.stdtrit(df, [1 - level / 2, 1 - level, _POWER]) * variance**0.5
                if size > two_sided + power or (margin is not None and margin - size > one_sided + power):
                    return ceil(self.smaller_group * (times - 1)), more_raters
        return None


def gap(cells: Cells) -> Gap:
    """Pools each rater's own gap. Where raters keep to their own groups, it compares the interviews' means."""
    in_first, _, in_second, _ = cells.totals(cells.rater)
    saw_both = (in_first > 0) & (in_second > 0)
    lacking = RATERS_FOR_OWN_GROUP - int(min(np.count_nonzero(in_first), np.count_nonzero(in_second)))
    # One rater who strayed into the other group does not speak for a crowd.
    if saw_both.sum() > 1 or (saw_both.any() and lacking > 0):
        return _within_raters(cells.where(saw_both[cells.rater]))
    found = _between_raters(cells.where(np.ones(len(cells.mean), dtype=bool)))
    if lacking > 0:
        return replace(found, raters_lacking=lacking, no_interval="no rater saw both groups")
    return found


def _within_raters(cells: Cells) -> Gap:
    names, rater = np.unique(cells.rater, return_inverse=True)
    own = cells.totals(rater)
    parts = _weighted_gaps(own)
    whole = parts.sum(axis=1, keepdims=True)

    # Leaving out an interview changes the gap and the weight of each rater who saw it.
    meetings, meeting = np.unique(cells.interview * len(names) + rater, return_inverse=True)
    interview, who = np.divmod(meetings, len(names))
    changes = _weighted_gaps(own[:, who] - cells.totals(meeting)) - parts[:, who]
    without_interview = whole + np.array([np.bincount(interview, change) for change in changes])

    by_rater = {}
    for name, (first, first_sum, second, second_sum) in zip(names.tolist(), own.T.tolist(), strict=True):
        by_rater[name] = RaterGap(first_sum / first - second_sum / second, int(first), int(second))
    value = float(ratio(*whole)[0])
    found = _with_variances(cells, value, ratio(*without_interview), ratio(*(whole - parts)), len(names) - 1)
    return replace(found, by_rater=by_rater)


def _weighted_gaps(totals: Floats) -> Floats:
    """Returns two rows: each gap times its weight, n1·n0 / (n1 + n0), and the weight."""
    first, first_sum, second, second_sum = totals
    size = np.maximum(first + second, 1)
    return np.array([(second * first_sum - first * second_sum) / size, first * second / size])


def _between_raters(cells: Cells) -> Gap:
    _, rater = np.unique(cells.rater, return_inverse=True)
    _, sample = np.unique(cells.interview * 2 + cells.is_first, return_inverse=True)
    size = np.bincount(sample)[sample]
    total = np.bincount(sample, cells.mean)[sample]

    def summed(counts: Floats, sums: Floats, by: Ints) -> Floats:
        parts = (cells.is_first * counts, cells.is_first * sums, ~cells.is_first * counts, ~cells.is_first * sums)
        return np.array([np.bincount(by, part) for part in parts])

    def difference(totals: Floats) -> Floats:
        first, first_sum, second, second_sum = totals
        return ratio(first_sum, first, 1e-9) - ratio(second_sum, second, 1e-9)

    # Each interview counts once in its group, however many rated it.
    by_interview = summed(1 / size, cells.mean / size, cells.interview)
    whole = by_interview.sum(axis=1, keepdims=True)
    # Without a rater, an interview has the mean of its other raters, or is gone.
    is_gone = (size == 1).astype(float)
    lost = summed(is_gone, total / size - (total - cells.mean) / np.maximum(size - 1, 1), rater)
    value = float(difference(whole)[0])
    return _with_variances(cells, value, difference(whole - by_interview), difference(whole - lost), lost.shape[1] - 2)


def _with_variances(cells: Cells, value: float, without_interview: Floats, without_rater: Floats, df: int) -> Gap:
    """Makes a gap from its value with each interview left out, and with each rater, who have `df` to spare."""
    first, _, second, _ = cells.totals(cells.interview)
    smaller = int(min(np.count_nonzero(first), np.count_nonzero(second)))
    found = Gap(value, len(without_interview), smaller, len(without_rater))
    if smaller < 2:
        return replace(found, value=None)
    if np.isnan(without_interview).any():
        return replace(found, no_interval="it is undefined without one particular interview")
    if _jackknife(without_interview) < _NO_VARIANCE:
        return replace(found, no_interval="nothing varies within a group")
    found = replace(found, over_interviews=_over_interviews(without_interview, first > 0, second > 0))
    if df < 1 or np.isnan(without_rater).any():
        return found
    noise = _residual_mean_square(cells) * (1 / first.sum() + 1 / second.sum())
    return replace(found, over_raters=Variance(max(_jackknife(without_rater) - float(noise), 0.0), df))


def _jackknife(replicates: Floats) -> float:
    return float((len(replicates) - 1) * replicates.var())


def _over_interviews(replicates: Floats, in_first: Mask, in_second: Mask) -> Variance:
    """Returns the jackknife's variance over interviews, guarded against a small group.

    A small group's spread is poorly known. So the degrees of freedom are Welch's, and the variance is no less than if
    both groups had the same spread. For like groups of one size that leaves the plain jackknife, on interviews − 2.
    """
    count = len(replicates)
    if (in_first & in_second).any():
        return Variance(_jackknife(replicates), min(in_first.sum(), in_second.sum()) - 1)
    squares = (count - 1) / count * (replicates - replicates.mean()) ** 2
    first = Variance(float(squares[in_first].sum()), float(in_first.sum() - 1))
    second = Variance(float(squares[in_second].sum()), float(in_second.sum() - 1))
    apart = _joined(first, second)
    # A group's part is its spread over its degrees of freedom.
    shared_spread = (first.value * first.df**2 + second.value * second.df**2) / (first.df + second.df)
    return Variance(max(apart.value, shared_spread * (1 / first.df + 1 / second.df)), apart.df)


def _joined(a: Variance, b: Variance) -> Variance:
    """Adds two variances, with Satterthwaite's degrees of freedom."""
    total = a.value + b.value
    return Variance(total, float(total**2 / (a.value**2 / a.df + b.value**2 / b.df)))


def _residual_mean_square(cells: Cells) -> float:
    """Returns what is left of the cells' variance after each interview's level and each rater's in each group.

    Where no two raters share enough interviews to fit both, the interviews' own variance is part of it, as it then is
    of the differences between raters.
    """
    from scipy.sparse import csgraph, linalg  # Slow to load, and needed only where there are groups.

    _, rater = np.unique(cells.rater * 2 + cells.is_first, return_inverse=True)
    _, interview = np.unique(cells.interview * 2 + cells.is_first, return_inverse=True)
    count = len(cells.mean)
    raters = int(rater.max()) + 1
    levels = raters + int(interview.max()) + 1
    centred = cells.mean - (np.bincount(rater, cells.mean) / np.bincount(rater))[rater]
    links = table(rater, raters + interview, np.ones(count), (levels, levels))
    linked_sets, _ = csgraph.connected_components(links, directed=False)
    df = count - levels + linked_sets
    if df < 1:
        return float(centred @ centred) / max(count - raters, 1)
    rows = np.tile(np.arange(count), 2)
    design = table(rows, np.concatenate([rater, raters + interview]), np.ones(2 * count), (count, levels))
    residuals = centred - design @ linalg.lsqr(design, centred, atol=1e-10, btol=1e-10)[0]
    return float(residuals @ residuals) / int(df)

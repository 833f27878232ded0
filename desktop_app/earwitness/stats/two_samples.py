"""Two independent samples: Welch, two one-sided tests, Mann-Whitney and Cliff's delta."""

from typing import Literal

import numpy as np
from scipy import special

from earwitness.domain.agreement.comparison import FEW_IN_A_GROUP, Difference
from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.ratings import Floats

_ROUNDING = 10  # Means that differ only by rounding error are ties.


def compare(first: Floats, second: Floats, margin: float | None) -> Difference:
    """Tests the first sample's mean against the second's, and for equivalence if there is a margin."""
    size = len(first) + len(second)
    if min(len(first), len(second)) < 2:
        lacking = Estimate(None, reason=Undefined.SMALL_GROUP)
        return Difference(lacking, lacking, margin)
    gap = float(first.mean() - second.mean())
    rounded = (first.round(_ROUNDING), second.round(_ROUNDING))
    delta = _cliff(*rounded)
    error, df = _standard_error(first, second)
    if df is None or _is_few_and_equal(first) or _is_few_and_equal(second):
        why = "nothing varies within a group"
        return Difference(Estimate(gap, n=size, clusters=size, no_interval=why, is_coefficient=False), delta, margin)

    from scipy import stats  # Slow to load, and needed only where there are groups.

    t, p = _welch(first, second, 0, "two-sided")
    equivalence_p = None
    if margin is not None:
        _, above_lower = _welch(first, second, -margin, "greater")
        _, below_upper = _welch(first, second, margin, "less")
        equivalence_p = max(above_lower, below_upper)
    ranks = stats.mannwhitneyu(*rounded, method="asymptotic")
    wide = float(special.stdtrit(df, 0.975)) * error
    narrow = float(special.stdtrit(df, 0.95)) * error
    return Difference(
        Estimate(gap, gap - wide, gap + wide, n=size, clusters=size, method=Method.WELCH, is_coefficient=False),
        delta,
        margin,
        interval_90=(gap - narrow, gap + narrow),
        t=t,
        df=df,
        p=p,
        equivalence_p=equivalence_p,
        u=float(ranks.statistic),
        u_p=float(ranks.pvalue),
    )


def _is_few_and_equal(sample: Floats) -> bool:
    """Tells whether a sample is a few equal values, which are no evidence that a group does not vary."""
    return len(sample) < FEW_IN_A_GROUP and bool(np.ptp(sample) < 10**-_ROUNDING)


def _welch(
    first: Floats, second: Floats, expected: float, alternative: Literal["two-sided", "less", "greater"]
) -> tuple[float, float]:
    """Returns Welch's t and its p-value, against an expected difference between the means."""
    from scipy import stats

    # From summaries, because `ttest_ind` warns whenever one of the samples is constant.
    t, p = stats.ttest_ind_from_stats(
        mean1=first.mean() - expected,
        std1=first.std(ddof=1),
        nobs1=len(first),
        mean2=second.mean(),
        std2=second.std(ddof=1),
        nobs2=len(second),
        equal_var=False,
        alternative=alternative,
    )
    return float(t), float(p)


def _standard_error(first: Floats, second: Floats) -> tuple[float, float | None]:
    """Returns the difference's standard error and its degrees of freedom, which are None if nothing varies.

    SciPy's test from summaries returns neither.
    """
    sizes = np.array([len(first), len(second)])
    parts = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes
    error = float(np.sqrt(parts.sum()))
    if error < 10**-_ROUNDING:
        return error, None
    return error, float(parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum())


def placements(values: Floats, others: Floats) -> Floats:
    """Returns, for each value, the share of the others that lie below it. A tie counts half."""
    ordered = np.sort(others)
    below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.asarray(below / (2 * len(others)), dtype=float)


def _cliff(first: Floats, second: Floats) -> Estimate:
    """Returns Cliff's delta, which SciPy lacks.

    The interval takes DeLong's variance to the scale of artanh, so that it stays within -1 and 1.
    """
    sides = (placements(first, second), placements(second, first))
    n = len(first) + len(second)
    delta = float(2 * sides[0].mean() - 1)
    error = 2 * np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))
    if error < 10**-_ROUNDING:
        why = "the groups do not overlap" if delta else "nothing varies"
        return Estimate(delta, n=n, clusters=n, no_interval=why, is_coefficient=False)
    reach = special.stdtrit(n - 2, 0.975) * error / (1 - delta**2)
    low, high = (float(np.tanh(np.arctanh(delta) + side * reach)) for side in (-1, 1))
    return Estimate(delta, low, high, n=n, clusters=n, method=Method.LINEARISED, is_coefficient=False)

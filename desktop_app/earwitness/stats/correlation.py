"""Correlations over independent pairs."""

import numpy as np
from scipy import special

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.ratings import Floats


def pearson(first: Floats, second: Floats) -> Estimate:
    """Returns Pearson's r, with Fisher's interval."""
    if reason := _lacking(first, second):
        return Estimate(None, reason=reason)
    from scipy import stats  # Slow to load.

    # Centred, because SciPy warns of values that vary little beside their mean.
    found = stats.pearsonr(first - first.mean(), second - second.mean())
    return fisher(float(found.statistic), len(first))


def spearman(first: Floats, second: Floats) -> Estimate:
    """Returns Spearman's rho, with no interval. Means that differ only by rounding error are ties."""
    first = first.round(10)
    second = second.round(10)
    why = "Fisher's does not hold for ranks"
    if reason := _lacking(first, second):
        return Estimate(None, reason=reason, no_interval=why)
    from scipy import stats

    rho = float(stats.spearmanr(first, second).statistic)
    return Estimate(rho, n=len(first), clusters=len(first), no_interval=why, is_coefficient=False)


def _lacking(first: Floats, second: Floats) -> Undefined | None:
    """Returns why there can be no correlation, or None if there can."""
    if len(first) < 3:
        return Undefined.FEW_PAIRS
    if min(np.ptp(first), np.ptp(second)) < 1e-12:
        return Undefined.NO_SPREAD
    return None


def fisher(r: float, n: int) -> Estimate:
    """Gives a correlation its interval, taking it to rest on `n` independent pairs."""
    # SciPy's interval always counts every pair, and a caller may have fewer independent ones.
    if n < 4 or abs(r) > 1 - 1e-12:
        why = "it rests on fewer than four pairs" if n < 4 else "the pairs lie on a line"
        return Estimate(r, n=n, clusters=n, no_interval=why, is_coefficient=False)
    low, high = (float(np.tanh(np.arctanh(r) + special.ndtri(tail) / np.sqrt(n - 3))) for tail in (0.025, 0.975))
    return Estimate(r, low, high, n=n, clusters=n, method=Method.FISHER, is_coefficient=False)

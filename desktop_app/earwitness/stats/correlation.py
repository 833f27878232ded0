"""Correlations over independent pairs."""

from dataclasses import replace

import numpy as np
from scipy import special

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.ratings import Floats
from earwitness.stats.two_samples import placements


def pearson(first: Floats, second: Floats) -> Estimate:
    if len(first) < 3:
        return Estimate(None, reason=Undefined.FEW_PAIRS)
    if min(np.ptp(first), np.ptp(second)) < 1e-12:
        return Estimate(None, reason=Undefined.NO_SPREAD)
    return fisher(float(np.corrcoef(first, second)[0, 1]), len(first))


def spearman(first: Floats, second: Floats) -> Estimate:
    """Means that differ only by rounding error are ties."""
    found = pearson(*(placements(side.round(10), side.round(10)) if len(side) else side for side in (first, second)))
    return replace(found, low=None, high=None, method=None, no_interval="Fisher's does not hold for ranks")


def fisher(r: float, n: int) -> Estimate:
    if n < 4 or abs(r) > 1 - 1e-12:
        why = "it rests on fewer than four pairs" if n < 4 else "the pairs lie on a line"
        return Estimate(r, n=n, clusters=n, no_interval=why, is_coefficient=False)
    low, high = (float(np.tanh(np.arctanh(r) + special.ndtri(tail) / np.sqrt(n - 3))) for tail in (0.025, 0.975))
    return Estimate(r, low, high, n=n, clusters=n, method=Method.FISHER, is_coefficient=False)

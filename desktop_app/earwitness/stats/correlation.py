"""Pearson's r over independent pairs, with Fisher's interval."""

import numpy as np
from scipy import special

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.ratings import Floats


def pearson(first: Floats, second: Floats) -> Estimate:
    if len(first) < 2:
        return Estimate(None, reason=Undefined.FEWER_THAN_TWO_ITEMS)
    if min(np.ptp(first), np.ptp(second)) < 1e-12:
        return Estimate(None, reason=Undefined.ONE_SIDE_CONSTANT)
    return fisher(float(np.corrcoef(first, second)[0, 1]), len(first))


def fisher(r: float, n: int) -> Estimate:
    if n < 4 or abs(r) > 1 - 1e-12:
        why = "it rests on fewer than four pairs" if n < 4 else "the pairs lie on a line"
        return Estimate(r, n=n, clusters=n, no_interval=why, is_coefficient=False)
    low, high = (float(np.tanh(np.arctanh(r) + special.ndtri(tail) / np.sqrt(n - 3))) for tail in (0.025, 0.975))
    return Estimate(r, low, high, n=n, clusters=n, method=Method.FISHER, is_coefficient=False)

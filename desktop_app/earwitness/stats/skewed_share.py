"""The mean of interviews' shares, which are often near zero with a few far above it."""

import numpy as np
from scipy import special

from earwitness.domain.estimate import Estimate, Method
from earwitness.stats.ratings import Floats

_NO_SPREAD = 1e-12


def mean_share(shares: Floats) -> Estimate:
    """Returns the mean, with Student's interval taken on the scale of log-odds.

    A plain interval around a small mean reaches below zero, and too seldom reaches high enough.
    """
    n = len(shares)
    value = float(shares.mean())
    if n < 2:
        return Estimate(value, n=n, clusters=n, no_interval="it rests on a single interview", is_coefficient=False)
    error = float(shares.std(ddof=1) / np.sqrt(n))
    if error < _NO_SPREAD:
        return Estimate(value, n=n, clusters=n, no_interval="every interview gives the same", is_coefficient=False)
    reach = special.stdtrit(n - 1, 0.975) * error / (value * (1 - value))
    low, high = (float(special.expit(special.logit(value) + side * reach)) for side in (-1, 1))
    return Estimate(value, low, high, n=n, clusters=n, method=Method.LINEARISED, is_coefficient=False)

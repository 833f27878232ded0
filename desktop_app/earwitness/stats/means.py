"""The mean of some interviews' values."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from earwitness.domain.estimate import Estimate, Method
from earwitness.stats.resampling import never_certain


def mean(values: Sequence[float], clusters: Sequence[str], bounds: tuple[float, float]) -> Estimate:
    """Returns the mean, with a jackknife over the clusters. Where each has one value, that is Student's interval."""
    # SciPy's `ttest_1samp` has no clusters.
    _, cluster = np.unique(clusters, return_inverse=True)
    sums = np.bincount(cluster, values)
    sizes = np.bincount(cluster)
    value = float(sums.sum() / len(values))
    n = len(sums)
    if n < 2:
        return Estimate(value, n=len(values), clusters=n, no_interval="it rests on one person", is_coefficient=False)
    without = (sums.sum() - sums) / (len(values) - sizes)
    margin = float(special.stdtrit(n - 1, 0.975) * np.sqrt((n - 1) * without.var()))
    low, high = max(value - margin, bounds[0]), min(value + margin, bounds[1])
    return never_certain(Estimate(value, low, high, n=len(values), clusters=n, method=Method.JACKKNIFE))

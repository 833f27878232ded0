"""Krippendorff's alpha."""

from collections.abc import Callable
from dataclasses import replace

import krippendorff
import numpy as np
from scipy import sparse

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.domain.studies.levels import Level
from earwitness.stats.proportions import wilson
from earwitness.stats.ratings import Floats, Ints, Ratings, table
from earwitness.stats.resampling import Statistic, columns, ratio

# The package builds an array of units x values x values.
_PACKAGE_CELLS = 4_000_000


def alpha(ratings: Ratings) -> Statistic | Undefined:
    """Returns alpha, its point estimate taken from the `krippendorff` package wherever that can compute it."""
    statistic = alpha_kernel(ratings)
    level = ratings.categories.level
    if isinstance(statistic, Undefined) or level.is_set or ratings.n_units * ratings.n_codes**2 > _PACKAGE_CELLS:
        return statistic
    value = krippendorff.alpha(
        value_counts=ratings.counts.toarray()[ratings.paired].astype(np.int64),
        value_domain=ratings.categories.positions,
        level_of_measurement=level.value,  # type: ignore[arg-type]
    )
    return replace(statistic, value=float(value))


def alpha_kernel(ratings: Ratings) -> Statistic | Undefined:
    """Returns alpha as a function of totals, so that it can be resampled, or the reason that it is undefined."""
    if reason := ratings.lacking():
        return reason
    margins = ratings.weighted_counts(ratings.paired)
    if np.count_nonzero(np.bincount(margins.indices, margins.data)) < 2:
        return Undefined.NO_VARIATION
    if ratings.categories.level is Level.ORDINAL:
        return _ordinal(ratings, margins)
    pairs = ratings.pairs
    observed = ratings.mean_distance(ratings.categories.distances(pairs.low, pairs.high)) * ratings.sizes
    expected = _expected(ratings)

    def finish(totals: Floats) -> Floats:
        counts = totals[:, 1:]
        return _one_minus(totals[:, 0], expected(counts), counts)

    return Statistic(columns(observed, margins), finish, ratings.paired)


def _expected(ratings: Ratings) -> Callable[[Floats], Floats]:
    """Returns the summed distance between all pairs of answers, as a function of how often each was given."""
    categories = ratings.categories
    if categories.level is Level.NOMINAL:
        return lambda counts: counts.sum(axis=1) ** 2 - (counts**2).sum(axis=1)
    if categories.level is Level.INTERVAL:
        return lambda counts: _squared_differences(counts, categories.positions[None])
    codes = np.arange(ratings.n_codes)
    distances = categories.distances(codes[:, None], codes[None])
    return lambda counts: ((counts @ distances) * counts).sum(axis=1)


def _ordinal(ratings: Ratings, margins: sparse.csr_array) -> Statistic:
    """Returns ordinal alpha, whose distance is the interval one between midranks. Those change with each resample."""
    pairs = ratings.pairs
    k = ratings.n_codes
    kinds, kind_of = _numbered(pairs.low * k + pairs.high, k * k)
    weights = 2 * pairs.count / (ratings.sizes[pairs.unit] - 1)
    coincidences = table(pairs.unit, kind_of, weights, (ratings.n_units, len(kinds)))

    def finish(totals: Floats) -> Floats:
        counts = totals[:, :k]
        ranks = np.cumsum(counts, axis=1) - counts / 2
        observed = (totals[:, k:] * (ranks[:, kinds // k] - ranks[:, kinds % k]) ** 2).sum(axis=1)
        return _one_minus(observed, _squared_differences(counts, ranks), counts)

    return Statistic(columns(margins, coincidences), finish, ratings.paired)


def _numbered(keys: Ints, limit: int) -> tuple[Ints, Ints]:
    """Returns the distinct keys, all below `limit`, and each key's place among them."""
    if limit > len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.bincount(keys, minlength=limit) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[keys]


def _squared_differences(counts: Floats, values: Floats) -> Floats:
    n = counts.sum(axis=1, keepdims=True)
    mean = (counts * values).sum(axis=1, keepdims=True) / np.maximum(n, 1)
    total: Floats = 2 * (n * counts * (values - mean) ** 2).sum(axis=1)
    return total


def _one_minus(observed: Floats, expected: Floats, counts: Floats) -> Floats:
    varied = (counts > 0.5).sum(axis=1) > 1
    value: Floats = 1 - ratio((counts.sum(axis=1) - 1) * observed, expected * varied, 0)
    return value


def allowing_for_luck(found: Estimate, ratings: Ratings) -> Estimate:
    """Gives perfect agreement, on which every resample agrees too, a lower end that depends on the evidence.

    Only a unit with something other than the commonest answer tests the raters. The lower end is Wilson's for
    agreeing on all of those: 0.44 for three, and 0.80 for sixteen.
    """
    if found.low is None or found.low < 1 - 1e-9:
        return found
    is_compared = ratings.paired[ratings.unit]
    codes = ratings.code[is_compared]
    is_telling = codes != np.bincount(codes, minlength=1).argmax()
    telling = max(len(np.unique(ratings.unit[is_compared][is_telling])), 1)
    return replace(found, low=wilson(telling, telling, Undefined.NO_VARIATION).low, method=Method.WILSON)

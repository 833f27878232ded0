"""Intervals that treat the cluster, not the item, as the unit.

Every statistic is a function of features summed over units. Leaving out a cluster is then a subtraction, and
a block of resamples is one matrix product, shared by all the statistics that rest on the same clusters.
SciPy's `bootstrap` would compute each statistic from the resampled answers, one statistic at a time.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from earwitness.domain.estimate import RESAMPLES, RESAMPLING_SEED, Estimate, Method, Undefined
from earwitness.stats.ratings import Floats, Ints, Mask, Ratings, table

JACKKNIFE_BELOW = 100
_MOST_REMEMBERED = 10_000  # clusters, whose draws take 20 MB
_Counts = NDArray[np.uint8]
_BLOCK_CELLS = 100_000
_DENSE_CELLS = 20_000_000

Key = TypeVar("Key")


@dataclass(frozen=True)
class Statistic:
    """A figure as a function of features summed over units."""

    features: sparse.csr_array  # units by features
    finish: Callable[[Floats], Floats]  # from rows of summed features to values, NaN where undefined
    basis: Mask  # the units that have something to compare
    lowest: float = -1
    highest: float = 1
    value: float | None = None  # the point estimate, where it comes from elsewhere
    if_undefined: Undefined = Undefined.NO_VARIATION


def columns(*parts: Floats | Mask | sparse.csr_array) -> sparse.csr_array:
    """Sets features side by side, in one table of units by features."""
    blocks = [
        part if isinstance(part, sparse.csr_array) else sparse.csr_array(np.asarray(part, float)[:, None])
        for part in parts
    ]
    return sparse.csr_array(sparse.hstack(blocks, format="csr"))


def ratio(top: Floats, bottom: Floats, tolerance: Floats | float = 1e-12) -> Floats:
    """Returns `top / bottom`, and NaN where the bottom is zero but for rounding."""
    usable = np.abs(bottom) > tolerance
    return np.where(usable, top / np.where(usable, bottom, 1), np.nan)


def estimate(statistics: Mapping[Key, Statistic | Undefined], ratings: Ratings) -> dict[Key, Estimate]:
    """Gives each statistic its value and its 95% interval over the ratings' clusters, or the reason for none."""
    cluster_of = ratings.cluster_of
    units = ratings.n_units
    n_clusters = int(cluster_of.max(initial=-1)) + 1
    membership = table(cluster_of, np.arange(units), np.ones(units), (n_clusters, units))
    found: dict[Key, Estimate] = {}
    alike: dict[bytes, dict[Key, Statistic]] = {}
    for key, statistic in statistics.items():
        if isinstance(statistic, Undefined):
            found[key] = Estimate(None, reason=statistic)
        else:
            informative = np.bincount(cluster_of[statistic.basis], minlength=n_clusters) > 0
            alike.setdefault(informative.tobytes(), {})[key] = statistic
    for mask, members in alike.items():
        results = _together(list(members.values()), membership, np.frombuffer(mask, bool), ratings.by_interview)
        found.update(zip(members, results, strict=True))
    return {key: found[key] for key in statistics}


def _together(
    statistics: Sequence[Statistic], membership: sparse.csr_array, informative: Mask, by_interview: bool
) -> Iterator[Estimate]:
    """Estimates statistics that rest on the same clusters, from the same resamples."""
    # Several statistics may finish one table of features in different ways.
    tables = {id(statistic.features): statistic.features for statistic in statistics}
    edges = np.cumsum([0, *(features.shape[1] for features in tables.values())])
    parts = {key: slice(edges[i], edges[i + 1]) for i, key in enumerate(tables)}
    sums = sparse.csr_array(membership @ columns(*tables.values()))
    total = np.asarray(sums.sum(axis=0), dtype=float)
    varied = sums[np.flatnonzero(informative)]
    clusters = varied.shape[0]

    def finished(totals: Floats) -> Floats:
        return np.stack([s.finish(totals[:, parts[id(s.features)]]) for s in statistics])

    if by_interview and clusters < JACKKNIFE_BELOW:
        method = Method.JACKKNIFE
        replicates = finished(total - varied.toarray())
    else:
        # Clusters with nothing to compare still count towards chance agreement, and are held fixed.
        fixed = np.asarray(sums[np.flatnonzero(~informative)].sum(axis=0))
        method = Method.BOOTSTRAP
        replicates = np.hstack([finished(block + fixed) for block in _resampled_sums(varied)])

    for statistic, point, values in zip(statistics, finished(total[None])[:, 0], replicates, strict=True):
        n = int(statistic.basis.sum())
        if np.isnan(point):
            yield Estimate(None, reason=statistic.if_undefined, n=n, clusters=clusters)
            continue
        value = float(point) if statistic.value is None else statistic.value
        found = Estimate(value, n=n, clusters=clusters, is_coefficient=statistic.highest == 1)
        bounds = _interval(value, values, method) if clusters > 1 else None
        if bounds:
            low = max(bounds[0], min(statistic.lowest, value))
            high = min(bounds[1], max(statistic.highest, value))
            yield replace(found, low=low, high=high, method=method, resamples_dropped=int(np.isnan(values).sum()))
        else:
            cluster = "interview" if by_interview else "item"
            why = "it rests on a single" if clusters == 1 else "it is undefined without one particular"
            yield replace(found, no_interval=f"{why} {cluster}")


def _interval(value: float, replicates: Floats, method: Method) -> tuple[float, float] | None:
    defined = replicates[~np.isnan(replicates)]
    n = len(replicates)
    if method is Method.BOOTSTRAP and len(defined):
        low, high = np.percentile(defined, [2.5, 97.5])
        return float(low), float(high)
    if len(defined) < n:
        return None
    margin = float(special.stdtrit(n - 1, 0.975) * np.sqrt((n - 1) * replicates.var()))
    return value - margin, value + margin


def _resampled_sums(sums: sparse.csr_array) -> Iterator[Floats]:
    clusters, width = sums.shape
    first, repeats = _distinct_rows(sums)
    few_patterns = len(first) * 8 < clusters  # A multinomial draw costs about eight uniform ones.
    rows = sums[first] if few_patterns else sums
    matrix = rows.toarray() if rows.shape[0] * width <= _DENSE_CELLS else rows
    block = max(1, _BLOCK_CELLS // max(rows.shape))
    if few_patterns:
        random = np.random.default_rng(RESAMPLING_SEED)
        for size in _block_sizes(block):
            yield np.asarray(random.multinomial(clusters, repeats / clusters, size).astype(float) @ matrix)
    else:
        draws = _remembered_draws if clusters <= _MOST_REMEMBERED else _draws
        for counts in draws(clusters, block):
            yield np.asarray(counts.astype(float) @ matrix)


def _block_sizes(block: int) -> list[int]:
    return [min(block, RESAMPLES - start) for start in range(0, RESAMPLES, block)]


def _draws(clusters: int, block: int) -> Iterator[_Counts]:
    """Yields how often each resample draws each cluster, a block of resamples at a time."""
    random = np.random.default_rng(RESAMPLING_SEED)
    kind = np.uint16 if clusters < 5000 else np.int64  # The narrower is quicker.
    for size in _block_sizes(block):
        picks = random.integers(0, clusters, (size, clusters), kind)
        counts = np.empty((size, clusters), np.uint8)
        for row, picked in zip(counts, picks, strict=True):
            row[:] = np.bincount(picked, minlength=clusters)
        yield counts


@lru_cache(maxsize=2)
def _remembered_draws(clusters: int, block: int) -> Iterable[_Counts]:
    """Returns `_draws`, which are the same for every statistic on as many clusters."""
    return list(_draws(clusters, block))


def _distinct_rows(matrix: sparse.csr_array) -> tuple[Ints, Ints]:
    """Returns one index for each distinct row, and how often the row occurs. Rows are compared by a 64-bit hash."""
    salts = np.random.default_rng(1).integers(0, 2**63, matrix.shape[1], dtype=np.uint64) * np.uint64(2)
    bits = np.round(matrix.data, 9).view(np.uint64)
    mixed = (bits ^ (bits >> np.uint64(31))) * (salts[matrix.indices] + np.uint64(1))
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed ^ (mixed >> np.uint64(29)))])
    _, first, repeats = np.unique(np.diff(running[matrix.indptr]), return_index=True, return_counts=True)
    return first, repeats


def never_certain(found: Estimate) -> Estimate:
    """Marks an estimate as a mean or a share, and withholds its interval if that has no width."""
    if found.low is not None and found.high is not None and found.high - found.low < 1e-9:
        found = replace(found, low=None, high=None, method=None, no_interval="every part of the sample gives the same")
    return replace(found, is_coefficient=False)

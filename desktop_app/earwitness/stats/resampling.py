"""Intervals that treat the cluster, not the item, as the unit.

Every statistic is a function of features summed over units. Leaving out a cluster is then a subtraction, and
a block of resamples is one matrix product, shared by all the statistics that rest on the same clusters.
SciPy's `bootstrap` would compute each statistic from the resampled answers, one statistic at a time.

In a large study the clusters are first dealt at random into a fixed number of bundles. Bundles are as independent as
clusters, and one set of draws then serves every statistic, whichever clusters it rests on.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

import numpy as np
from scipy import sparse, special

from earwitness.domain.estimate import RESAMPLES, RESAMPLING_SEED, Estimate, Method, Undefined
from earwitness.stats.ratings import Floats, Ints, Mask, Ratings, table, without_zeros

JACKKNIFE_BELOW = 100
BUNDLED_ABOVE = 2000  # units
BUNDLES = 1000
_BLOCK_CELLS = 100_000
_DENSE_CELLS = 4_000_000

Key = TypeVar("Key")
_Sums = Floats | sparse.csr_array  # sparse only where there are very many features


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
    blocks = [part if isinstance(part, sparse.csr_array) else np.asarray(part, float)[:, None] for part in parts]
    if blocks[0].shape[0] * sum(block.shape[1] for block in blocks) <= _BLOCK_CELLS:
        return without_zeros(np.hstack([_dense(block) for block in blocks]))
    return sparse.csr_array(sparse.hstack([_sparse(block) for block in blocks], format="csr"))


def _dense(sums: _Sums) -> Floats:
    return sums.toarray() if isinstance(sums, sparse.csr_array) else sums


def _sparse(sums: _Sums) -> sparse.csr_array:
    return sums if isinstance(sums, sparse.csr_array) else without_zeros(sums)


def ratio(top: Floats, bottom: Floats, tolerance: Floats | float = 1e-12) -> Floats:
    """Returns `top / bottom`, and NaN where the bottom is zero but for rounding."""
    usable = np.abs(bottom) > tolerance
    return np.where(usable, top / np.where(usable, bottom, 1), np.nan)


def estimate(statistics: Mapping[Key, Statistic | Undefined], ratings: Ratings) -> dict[Key, Estimate]:
    """Gives each statistic its value and its 95% interval over the ratings' clusters, or the reason for none."""
    n_clusters = int(ratings.cluster_of.max(initial=-1)) + 1
    found: dict[Key, Estimate] = {}
    alike: dict[bytes, dict[Key, Statistic]] = {}
    for key, statistic in statistics.items():
        if isinstance(statistic, Undefined):
            found[key] = Estimate(None, reason=statistic)
        else:
            informative = np.bincount(ratings.cluster_of[statistic.basis], minlength=n_clusters) > 0
            alike.setdefault(informative.tobytes(), {})[key] = statistic
    for mask, members in alike.items():
        results = _together(list(members.values()), ratings, np.frombuffer(mask, bool))
        found.update(zip(members, results, strict=True))
    return {key: found[key] for key in statistics}


def _together(statistics: Sequence[Statistic], ratings: Ratings, informative: Mask) -> Iterator[Estimate]:
    """Estimates statistics that rest on the same clusters, from the same resamples."""
    clusters = int(informative.sum())
    is_large = ratings.n_units > BUNDLED_ABOVE
    rows = min(clusters, BUNDLES) if is_large else clusters
    # Clusters with nothing to compare still count towards chance agreement. They are held fixed, in a last row.
    row_of = np.full(len(informative), rows)
    row_of[informative] = _dealt(clusters) if is_large else np.arange(clusters)

    # Several statistics may finish one table of features in different ways.
    tables = {id(statistic.features): statistic.features for statistic in statistics}
    edges = np.cumsum([0, *(features.shape[1] for features in tables.values())])
    parts = {key: slice(edges[i], edges[i + 1]) for i, key in enumerate(tables)}
    sums = _summed(list(tables.values()), row_of[ratings.cluster_of], rows + 1)
    total = np.asarray(sums.sum(axis=0), dtype=float)
    varied = sums[:rows]
    fixed = _dense(sums[rows:])

    def finished(totals: Floats) -> Floats:
        totals = np.asfortranarray(totals)  # Sums along short rows are several times quicker in this order.
        return np.stack([s.finish(totals[:, parts[id(s.features)]]) for s in statistics])

    if ratings.by_interview and clusters < JACKKNIFE_BELOW:
        method = Method.JACKKNIFE
        replicates = finished(total - _dense(varied))
    else:
        method = Method.BOOTSTRAP
        replicates = np.hstack([finished(block + fixed) for block in _resampled_sums(varied, is_large)])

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
            cluster = "interview" if ratings.by_interview else "item"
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


def _summed(tables: Sequence[sparse.csr_array], row_of: Ints, rows: int) -> _Sums:
    """Sums the units' features into the rows given for them, with the tables side by side."""
    units = len(row_of)
    if rows * sum(features.shape[1] for features in tables) > _DENSE_CELLS:
        return sparse.csr_array(table(row_of, np.arange(units), np.ones(units), (rows, units)) @ columns(*tables))
    blocks = []
    for features in tables:
        width = features.shape[1]
        cells = np.repeat(row_of * width, np.diff(features.indptr)) + features.indices
        blocks.append(np.bincount(cells, features.data, rows * width).reshape(rows, width))
    return np.hstack(blocks, dtype=float)


@lru_cache(maxsize=2)
def _dealt(clusters: int) -> Ints:
    """Returns each cluster's bundle."""
    return np.random.default_rng(RESAMPLING_SEED).permutation(clusters) % BUNDLES


def _resampled_sums(sums: _Sums, is_large: bool) -> Iterator[Floats]:
    """Yields the totals of the resamples, a block at a time."""
    rows, width = sums.shape
    if is_large:
        # Spare bundles are empty. With few clusters, that would leave some resamples with next to nothing.
        bundles = BUNDLES if rows >= JACKKNIFE_BELOW else rows
        draws = _draws(bundles, _BLOCK_CELLS // BUNDLES)[:, :rows]
    else:
        first, repeats = _distinct_rows(sums)
        if len(first) * 8 < rows:  # A multinomial draw costs about eight uniform ones.
            draws = np.random.default_rng(RESAMPLING_SEED).multinomial(rows, repeats / rows, RESAMPLES).astype(float)
            sums = sums[first]
        else:
            draws = _draws(rows, max(1, _BLOCK_CELLS // max(rows, width, 1)))
    block = max(1, _BLOCK_CELLS // width)
    for start in range(0, RESAMPLES, block):
        yield np.asarray(draws[start : start + block] @ sums)


@lru_cache(maxsize=3)
def _draws(clusters: int, block: int) -> Floats:
    """Returns how often each resample draws each cluster. The draws depend on how many are made at once, `block`."""
    random = np.random.default_rng(RESAMPLING_SEED)
    counts = np.empty((RESAMPLES, clusters))
    for start in range(0, RESAMPLES, block):
        size = min(block, RESAMPLES - start)
        cells = random.integers(0, clusters, (size, clusters), np.uint16) + clusters * np.arange(size)[:, None]
        counts[start : start + size] = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
    return counts


def _distinct_rows(sums: _Sums) -> tuple[Ints, Ints]:
    """Returns one index for each distinct row, and how often the row occurs. Rows are compared by a 64-bit hash."""
    matrix = _sparse(sums)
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

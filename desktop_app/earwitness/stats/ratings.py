"""One criterion's answers as arrays of codes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from earwitness.domain.estimate import Undefined
from earwitness.domain.studies.levels import Level

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Categories:
    """The answers that were given, placed on the scale as it was declared."""

    level: Level
    positions: Floats  # of each code, ascending
    declared: Floats  # of every point on the scale, chosen or not
    members: Mask | None = None  # for sets: codes by options

    @property
    def possible(self) -> float:
        """Returns how many different answers could have been given."""
        return len(self.declared) if self.members is None else 2.0 ** min(self.members.shape[1], 500)

    def distances(self, a: Ints, b: Ints) -> Floats:
        """Returns Krippendorff's squared distances, except at the ordinal level, where they depend on the sample."""
        if self.level is Level.NOMINAL:
            return np.asarray(a != b, dtype=float)
        if self.members is not None:
            return self._set_distances[a, b]
        x, y = self.positions[a], self.positions[b]
        if self.level is Level.RATIO:
            return ((x - y) / np.where(x + y == 0, 1, x + y)) ** 2
        return (x - y) ** 2

    @cached_property
    def _set_distances(self) -> Floats:
        members = np.asarray(self.members, dtype=float)
        sizes = members.sum(axis=1)
        shared = members @ members.T
        union = sizes[:, None] + sizes - shared
        likeness = np.where(union == 0, 1, shared / np.maximum(union, 1))
        if self.level is Level.MASI:
            nested = shared == np.minimum.outer(sizes, sizes)
            likeness *= np.where(shared == union, 1, np.where(nested, 2 / 3, 1 / 3))
        return 1 - likeness


@dataclass(frozen=True)
class Pairs:
    """The unequal answers that meet in a unit, and how many pairs of raters gave them."""

    unit: Ints
    low: Ints
    high: Ints
    count: Floats


@dataclass(frozen=True)
class Ratings:
    """One entry for each answer. A unit is an item, or a turn of one; a cluster is a group of units."""

    unit: Ints
    rater: Ints
    code: Ints
    cluster_of: Ints  # for each unit
    categories: Categories
    by_interview: bool = False

    @property
    def n_units(self) -> int:
        return len(self.cluster_of)

    @property
    def n_codes(self) -> int:
        return len(self.categories.positions)

    def where(self, keep: Mask) -> "Ratings":
        """Keeps only these answers. The units and their clusters stay as they are."""
        return replace(self, unit=self.unit[keep], rater=self.rater[keep], code=self.code[keep])

    def at_level(self, level: Level) -> "Ratings":
        """Returns the same answers at another level of measurement."""
        return replace(self, categories=replace(self.categories, level=level))

    @cached_property
    def sizes(self) -> Ints:
        """Counts the answers in each unit."""
        return np.bincount(self.unit, minlength=self.n_units)

    @cached_property
    def paired(self) -> Mask:
        """Tells which units have two or more answers."""
        return self.sizes >= 2

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Counts the answers in a table of units by codes."""
        return table(self.unit, self.code, np.ones(len(self.unit)), (self.n_units, self.n_codes))

    def weighted_counts(self, weights: Floats | Mask) -> sparse.csr_array:
        """Returns `counts`, with each unit's row multiplied by its weight."""
        counts = self.counts
        data = counts.data * np.repeat(weights, np.diff(counts.indptr))
        return sparse.csr_array((data, counts.indices, counts.indptr), shape=counts.shape)

    @cached_property
    def pairs(self) -> Pairs:
        """Lists the unequal answers that meet in each unit."""
        counts = self.counts
        units = np.repeat(np.arange(self.n_units), np.diff(counts.indptr))
        entries = np.arange(len(units))
        later = counts.indptr[units + 1] - entries - 1
        first = np.repeat(entries, later)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
        codes = counts.indices.astype(np.int64)
        return Pairs(units[first], codes[first], codes[second], counts.data[first] * counts.data[second])

    def mean_distance(self, distances: Floats) -> Floats:
        """Returns each unit's mean distance over its pairs of raters. `distances` follows `pairs`."""
        total = np.bincount(self.pairs.unit, self.pairs.count * distances, self.n_units)
        mean: Floats = 2 * total / np.maximum(self.sizes * (self.sizes - 1), 1)
        return mean

    def lacking(self, units_needed: int = 2) -> Undefined | None:
        """Returns why there is nothing to compare, or None if there is something."""
        if len(self.rater) == 0 or self.rater.min() == self.rater.max():
            return Undefined.FEWER_THAN_TWO_RATERS
        if not self.paired.any():
            return Undefined.NO_ITEM_WITH_TWO_RATINGS
        return Undefined.FEWER_THAN_TWO_ITEMS if self.paired.sum() < units_needed else None


def table(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> sparse.csr_array:
    """Builds a sparse table that sums repeated cells, with each row's columns in order."""
    height, width = shape
    if height * width <= 4 * len(rows) + 1000:  # Counting into every cell is then quicker than sorting.
        cells = np.bincount(rows.astype(np.int64) * width + columns, values, height * width)
        return without_zeros(cells.reshape(shape).astype(float, copy=False))
    built = sparse.csr_array((np.asarray(values, dtype=np.float64), (rows, columns)), shape=shape)
    built.sum_duplicates()
    return built


def without_zeros(dense: Floats) -> sparse.csr_array:
    """Makes a sparse table of a dense one. SciPy's own conversion takes several times as long."""
    height, width = dense.shape
    filled = np.flatnonzero(dense != 0)
    row = filled // max(width, 1)
    starts = np.concatenate([[0], np.cumsum(np.bincount(row, minlength=height))])
    return sparse.csr_array((dense.ravel()[filled], filled - row * width, starts), shape=(height, width))

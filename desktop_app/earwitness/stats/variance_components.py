"""The variances in answer = mean + item + rater + error, by restricted maximum likelihood (REML).

The likelihood is climbed by Newton's method with the average information, over the ratios of the two effects' variances
to the error's. The effect with more levels is solved in closed form, which leaves one equation for each level of the
other. statsmodels' mixed models would hold a dense matrix over both.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earwitness.stats.ratings import Floats, Ints, table

MOST_SOLVED_EXACTLY = 500  # levels of the effect that has fewer
_PROBES = 8
_LARGEST_RATIO = 1e7  # Beyond it the error is nothing but rounding.
_MOST_STEPS = 200
_SETTLED = 1e-10  # the gain in log-likelihood that is still to be had


@dataclass(frozen=True)
class Components:
    """The variance of one answer, by where it comes from."""

    item: float
    rater: float
    error: float
    leniency: Floats  # each rater's estimated effect


def fit(item: Ints, rater: Ints, values: Floats) -> Components | None:
    """Estimates the components, or returns None if the estimate does not settle.

    Items and raters are numbered from 0 with no gaps, and the values must vary.
    """
    has_more_items = item.max() >= rater.max()
    design = _Design(item, rater) if has_more_items else _Design(rater, item)
    top = _climb(design, values - values.mean())
    if top is None:
        return None
    variances = top.ratios * top.error
    error = top.error if top.ratios.max() < _LARGEST_RATIO * 0.99 else 0.0
    of_item, of_rater = (0, 1) if has_more_items else (1, 0)
    return Components(float(variances[of_item]), float(variances[of_rater]), error, top.effects[of_rater])


class _Design:
    """Which level of each effect every answer has. `many` is the effect with more levels."""

    def __init__(self, many: Ints, few: Ints) -> None:
        self.many = many
        self.few = few
        self.many_sizes = np.bincount(many)
        self.few_sizes = np.bincount(few)
        self.shape = (len(self.many_sizes), len(self.few_sizes))
        self.met = table(many, few, np.ones(len(many)), self.shape)

    def sums(self, values: Floats) -> list[Floats]:
        """Sums a value for each answer by the levels of each effect."""
        return [np.asarray(np.bincount(levels, values), float) for levels in (self.many, self.few)]

    def overlaps(self, weights: Floats) -> Floats:
        """Returns, for each two levels of `few`, the summed weights of the levels of `many` that they share."""
        if self.shape[0] * self.shape[1] <= 20 * len(self.many):
            return (self._dense.T * weights) @ self._dense
        return np.asarray((self.met.T @ (self.met * weights[:, None])).toarray())

    @cached_property
    def _dense(self) -> Floats:
        return self.met.toarray()


@dataclass(frozen=True)
class _Point:
    """The likelihood's shape at one pair of ratios. Slope and information are twice the log-likelihood's."""

    ratios: Floats
    slope: Floats
    information: Floats
    error: float
    effects: list[Floats]


def _climb(design: _Design, values: Floats) -> _Point | None:
    """Finds the top of the likelihood.

    Steps are taken in log(ratio + 1 / answers a level), in which a complete table's likelihood is concave.
    """
    offset = np.array(design.shape) / len(values)
    lowest, highest = np.log(offset), np.log(offset + _LARGEST_RATIO)

    def at(place: Floats) -> _Point:
        return _point(design, values, np.where(place > lowest, np.exp(place) - offset, 0))

    place = np.log(offset + 0.5)
    point = at(place)
    for _ in range(_MOST_STEPS):
        scale = np.exp(place)
        slope = point.slope * scale
        free = np.where(slope > 0, place < highest, place > lowest)
        # The damping holds a step to about 2 where the likelihood is flat, and vanishes at the top.
        curvature = point.information * np.outer(scale, scale) + np.diag(np.abs(slope) / 2 + 1e-7)
        step = np.zeros(2)
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        if slope @ step < _SETTLED:
            return point
        step = np.clip(place + step, lowest, highest) - place
        ahead = at(place + step)
        rise, fall = slope @ step, -(ahead.slope * np.exp(place + step)) @ step
        if fall > rise / 2 > 0:  # It went well past the top, so go to where the slope would be level.
            step *= rise / (rise + fall)
            ahead = at(place + step)
        place, point = place + step, ahead
    return None


def _point(design: _Design, values: Floats, ratios: Floats) -> _Point:
    """Measures the likelihood at these ratios, with the error's variance at its best for them."""
    kept = 1 / (1 + ratios[0] * design.many_sizes)
    shrinkage = ratios[0] * kept
    equations = _exact if design.shape[1] <= MOST_SOLVED_EXACTLY else _iterative
    solve, traces = equations(design, shrinkage, kept**2, float(ratios[1]))
    traces[0] += design.many_sizes @ kept

    def without_many(vector: Floats) -> Floats:
        return np.asarray(vector - (shrinkage * np.bincount(design.many, vector))[design.many])

    def without_effects(vector: Floats) -> Floats:
        """Divides by the answers' covariance matrix, in units of the error's variance."""
        of_few = ratios[1] * solve(np.asarray(np.bincount(design.few, without_many(vector)), float))
        return without_many(vector - of_few[design.few])

    weights = without_effects(np.ones(len(values)))

    def residuals(vector: Floats) -> Floats:
        left: Floats = without_effects(vector) - weights * (weights @ vector) / weights.sum()
        return left

    left = residuals(values)
    squares = float(values @ left)
    error = squares / (len(values) - 1)
    sums = design.sums(left)
    observed = np.array([each @ each for each in sums])
    expected = traces - np.array([each @ each for each in design.sums(weights)]) / weights.sum()
    spread = np.stack([sums[0][design.many], sums[1][design.few]])
    products = spread @ np.stack([residuals(row) for row in spread]).T
    information = (products - np.outer(observed, observed) / squares) / error
    effects = [ratio * each for ratio, each in zip(ratios, sums, strict=True)]
    return _Point(ratios, observed / error - expected, information, error, effects)


# Both of these set up S = I + ratio * (sizes of `few` - overlaps(shrinkage)). They return a function that solves it,
# and the slope of log det S in each of the two ratios. `change` is the slope of `shrinkage` in the first.
_Equations = tuple[Callable[[Floats], Floats], Floats]


def _exact(design: _Design, shrinkage: Floats, change: Floats, ratio: float) -> _Equations:
    """Inverts the equations."""
    linked = np.diag(design.few_sizes) - design.overlaps(shrinkage)
    inverse = np.linalg.inv(np.eye(len(linked)) + ratio * linked)
    traces = np.array([-ratio * (inverse * design.overlaps(change)).sum(), (inverse * linked).sum()])
    return lambda vector: inverse @ vector, traces


def _iterative(design: _Design, shrinkage: Floats, change: Floats, ratio: float) -> _Equations:
    """Solves a crowd's equations by conjugate gradients, and takes the traces from seeded random signs."""
    from scipy.sparse import diags_array, linalg  # Slow to load.

    met, transposed = design.met, design.met.T
    size = design.shape[1]

    def linked(vector: Floats) -> Floats:
        return np.asarray(design.few_sizes * vector - transposed @ (shrinkage * (met @ vector)))

    system = linalg.LinearOperator((size, size), lambda vector: vector + ratio * linked(vector), dtype=float)
    scaling = diags_array(1 / (1 + ratio * (design.few_sizes - transposed @ shrinkage)))

    def solve(vector: Floats) -> Floats:
        return np.asarray(linalg.cg(system, vector, rtol=1e-10, M=scaling)[0])

    traces = np.zeros(2)
    for signs in np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, size)):
        solved = solve(signs)
        traces += -ratio * (met @ solved) @ (change * (met @ signs)), solved @ linked(signs)
    return solve, traces / _PROBES

"""Ratings whose true alpha and true difference between groups are known."""

import krippendorff
import numpy as np
from scipy import stats

from earwitness.domain.studies.levels import Level
from earwitness.stats.alpha import alpha
from earwitness.stats.ratings import Categories, Ratings
from earwitness.stats.resampling import estimate
from earwitness.stats.two_samples import compare

LABELS = {"balanced": (0.25, 0.5, 0.75), "skewed": (0.04, 0.14, 0.42)}  # cumulative shares
NOISE, SHIFT = 0.6, 0.3
_SCALE = Categories(Level.ORDINAL, np.arange(1.0, 5), np.arange(1.0, 5))


def cuts(labels, noise=NOISE):
    return stats.norm.ppf(LABELS[labels]) * np.hypot(1, noise)


def answers(random, labels, correlation, interviews=30, each=10, raters=3, noise=NOISE, shift=SHIFT):
    """Codes from 0 to 3, as interviews by excerpts by raters. The first half of the interviews is shifted."""
    between = random.normal(0, np.sqrt(correlation), (interviews, 1, 1))
    between[: interviews // 2] += shift
    truth = between + random.normal(0, np.sqrt(1 - correlation), (interviews, each, 1))
    return np.searchsorted(cuts(labels, noise), truth + random.normal(0, noise, (interviews, each, raters)))


def ratings_of(items, raters, values, interviews=None, level="interval"):
    """One criterion's answers as arrays, from an item, a rater, a value and perhaps an interview for each answer."""
    _, first, unit = np.unique(items, return_index=True, return_inverse=True)
    points, code = np.unique(values, return_inverse=True)
    points = np.arange(len(points), dtype=float) if level == "nominal" else points.astype(float)
    cluster_of = np.unique(items if interviews is None else interviews, return_inverse=True)[1][first]
    rater = np.unique(raters, return_inverse=True)[1]
    order = np.lexsort((rater, unit))
    scale = Categories(Level(level), points, points)
    return Ratings(unit[order], rater[order], code[order], cluster_of, scale, interviews is not None)


def alpha_of(codes):
    interviews, each, raters = codes.shape
    unit, rater = np.divmod(np.arange(codes.size), raters)
    ratings = Ratings(unit, rater, codes.ravel(), np.arange(interviews * each) // each, _SCALE, True)
    return estimate({"alpha": alpha(ratings)}, ratings)["alpha"]


def coverage(labels, correlation, runs):
    """The share of runs whose interval holds the truth: for alpha, and for the difference."""
    random = np.random.default_rng(7)
    population = answers(random, labels, correlation, 200_000, 1).reshape(-1, 3)
    true_alpha = krippendorff.alpha(reliability_data=population.T, level_of_measurement="ordinal")
    above = [stats.norm.sf(cuts(labels), centre, np.hypot(1, NOISE)).sum() for centre in (SHIFT, 0)]
    hits = np.zeros(2)
    for _ in range(runs):
        codes = answers(random, labels, correlation)
        found, gap = alpha_of(codes), compare(*codes.mean(axis=(1, 2)).reshape(2, -1), 0.25).estimate
        hits += found.low <= true_alpha <= found.high, gap.low <= above[0] - above[1] <= gap.high
    return hits / runs

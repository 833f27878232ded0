"""Intraclass correlations, from the variances in answer = mean + item + rater + error.

A complete table gets Shrout and Fleiss' analysis of variance, and any other REML. The two agree on a complete table
unless a variance comes out negative. Resampling holds the raters fixed, so the interval of the two forms that count
raters' leniency is then widened by how little so few raters tell of its variance.
"""

from collections.abc import Mapping
from dataclasses import replace
from math import exp, hypot, log

import numpy as np

from earwitness.domain.estimate import Estimate, Undefined
from earwitness.stats import variance_components
from earwitness.stats.ratings import Floats, Ints, Ratings, table
from earwitness.stats.resampling import Statistic, columns, estimate, ratio
from earwitness.stats.variance_components import Components

FORMS = ("icc_2_1", "icc_2_k", "icc_3_1")


def is_complete(ratings: Ratings) -> bool:
    """Tells whether every rater answered every unit that anyone answered."""
    return len(ratings.unit) == np.count_nonzero(ratings.sizes) * np.count_nonzero(np.bincount(ratings.rater))


def of_complete_table(ratings: Ratings) -> dict[str, Statistic | Undefined]:
    """Returns each of `FORMS`, or the reason that it is undefined. `for_any_raters` finishes their intervals."""
    if reason := _lacking(ratings):
        return dict.fromkeys(FORMS, reason)
    _, rater, values = _answers(ratings)
    k = int(rater.max()) + 1
    size = ratings.n_units
    features = columns(
        ratings.paired,
        np.asarray(np.bincount(ratings.unit, values**2, size), float),
        np.asarray(np.bincount(ratings.unit, values, size), float) ** 2,
        table(ratings.unit, rater, values, (size, k)),
    )

    def statistic(form: str) -> Statistic:
        def finish(totals: Floats) -> Floats:
            count, squares, squared_sums = totals[:, :3].T
            n = np.where(count > 1.5, count, np.nan)
            by_rater = totals[:, 3:]
            correction = by_rater.sum(axis=1) ** 2 / (n * k)
            rows = squared_sums / k - correction
            judges = (by_rater**2).sum(axis=1) / n - correction
            error = (squares - correction - rows - judges) / ((n - 1) * (k - 1))
            rows = rows / (n - 1)
            judges = judges / (k - 1)
            bottom = {
                "icc_2_1": rows + (k - 1) * error + k * (judges - error) / n,
                "icc_2_k": rows + (judges - error) / n,
                "icc_3_1": rows + (k - 1) * error,
            }[form]
            # A negative variance would turn poor agreement into a figure above 1.
            return ratio(rows - error, np.maximum(bottom, 0), 1e-9)

        lowest = -1 if form == "icc_3_1" else -np.inf
        return Statistic(features, finish, ratings.paired, lowest=lowest, if_undefined=Undefined.ZERO_DENOMINATOR)

    return {form: statistic(form) for form in FORMS}


def of_complete_items(ratings: Ratings) -> dict[str, Estimate]:
    """Estimates each of `FORMS` on the units that every rater answered, as packages that need a full table do."""
    raters = np.count_nonzero(np.bincount(ratings.rater))
    is_whole = ratings.sizes == raters
    if ratings.lacking() or is_whole.sum() < 2:
        return dict.fromkeys(FORMS, Estimate(None, reason=ratings.lacking() or Undefined.NO_COMPLETE_ITEMS))
    whole = ratings.where(is_whole[ratings.unit])
    return for_any_raters(estimate(of_complete_table(whole), whole), whole)


def for_any_raters(found: Mapping[str, Estimate], ratings: Ratings) -> dict[str, Estimate]:
    """Takes the estimates of `of_complete_table`, and gives them intervals that treat the raters as a sample."""
    if _lacking(ratings):
        return {form: found[form] for form in FORMS}
    item, rater, values = _answers(ratings)
    n, k = int(item.max()) + 1, int(rater.max()) + 1
    means = np.bincount(item, values) / k
    leniency = np.bincount(rater, values) / n
    error = float(((values - means[item] - leniency[rater]) ** 2).sum()) / ((n - 1) * (k - 1))
    parts = Components(float(means.var(ddof=1)) - error / k, float(leniency.var(ddof=1)) - error / n, error, leniency)
    return _widened(found, parts, _rater_limits(parts.rater, error / n, k - 1), k)


def of_incomplete_table(ratings: Ratings) -> dict[str, Estimate]:
    """Estimates each of `FORMS` from every answer, with its interval, or gives the reason that it is undefined."""
    if reason := _lacking(ratings):
        return dict.fromkeys(FORMS, Estimate(None, reason=reason))
    item, rater, values = _answers(ratings)
    parts = variance_components.fit(item, rater, values)
    if parts is None:
        return dict.fromkeys(FORMS, Estimate(None, reason=Undefined.UNSETTLED))
    k = 1 / float(np.mean(1 / np.bincount(item)))
    statistics = _near_the_fit(ratings, values - parts.leniency[rater], parts, k)
    if len(rater) == len(parts.leniency):  # Only the sum of the rater's and the error's variance is known.
        return estimate(statistics | {"icc_3_1": Undefined.ONE_ANSWER_EACH}, ratings)
    return _widened(estimate(statistics, ratings), parts, _rater_limits(parts.rater, *_evidence(item, rater, parts)), k)


def _lacking(ratings: Ratings) -> Undefined | None:
    if reason := ratings.lacking():
        return reason
    compared = ratings.code[ratings.paired[ratings.unit]]
    return Undefined.NO_VARIATION if compared.min() == compared.max() else None


def _answers(ratings: Ratings) -> tuple[Ints, Ints, Floats]:
    """Returns each answer's item and rater, numbered with no gaps, and its standardised value."""
    item = np.cumsum(ratings.sizes > 0)[ratings.unit] - 1
    rater = np.cumsum(np.bincount(ratings.rater) > 0)[ratings.rater] - 1
    values = ratings.categories.positions[ratings.code]
    return item, rater, (values - values.mean()) / values.std()


def _near_the_fit(ratings: Ratings, values: Floats, parts: Components, k: float) -> dict[str, Statistic | Undefined]:
    """Returns the forms as functions of totals, so that no resample needs a fit of its own.

    `values` are free of the raters' leniency. The fitted variances move in proportion to the variance within items and
    that of the items' means, which are weighted as REML weights them.
    """
    rated = ratings.sizes > 0
    sizes = np.maximum(ratings.sizes, 1)
    means = np.bincount(ratings.unit, values, ratings.n_units) / sizes
    within = np.asarray(np.bincount(ratings.unit, (values - means[ratings.unit]) ** 2, ratings.n_units), float)
    weights = rated / (parts.item + parts.error / sizes + 1e-9) ** 2
    weights /= weights.max()
    features = columns(within, sizes - 1.0, weights, weights * means, weights * means**2, weights / sizes)

    def moments(totals: Floats) -> tuple[Floats, Floats, Floats]:
        squares, degrees, weight, first, second, inverse_sizes = totals.T
        return ratio(squares, degrees), ratio(second, weight) - ratio(first, weight) ** 2, ratio(inverse_sizes, weight)

    all_within, all_between, all_share = (float(each[0]) for each in moments(features.sum(axis=0)[None]))
    fitted_between = parts.item + parts.error * all_share

    def statistic(form: str) -> Statistic:
        def finish(totals: Floats) -> Floats:
            within, between, share = moments(totals)
            error = parts.error * _in_proportion(within, all_within)
            item = np.maximum(fitted_between * _in_proportion(between, all_between) - error * share, 0)
            noise = {"icc_2_1": parts.rater + error, "icc_2_k": (parts.rater + error) / k, "icc_3_1": error}[form]
            return ratio(item, item + noise, 1e-6)

        return Statistic(features, finish, rated, lowest=0, if_undefined=Undefined.ZERO_DENOMINATOR)

    return {form: statistic(form) for form in FORMS}


def _in_proportion(part: Floats, whole: float) -> Floats:
    return part / whole if whole > 1e-12 else np.ones_like(part)


def _evidence(item: Ints, rater: Ints, parts: Components) -> tuple[float, float]:
    """Returns the sampling variance of a typical rater's leniency, and the degrees of freedom of the raters' variance.

    A rater with few answers, or with few that can be set against others', counts for less than a whole one.
    """
    raters = len(parts.leniency)
    error = max(parts.error, 1e-9)
    told_apart = 1 - parts.item / (error + parts.item * np.bincount(item))
    answers = np.minimum(np.bincount(rater), np.bincount(rater, told_apart[item]) * raters / (raters - 1))
    weights = 1 / (parts.rater + error / answers)
    degrees = float(weights.sum() ** 2 / (weights**2).sum()) - 1
    return float(np.average(error / answers, weights=weights)), max(degrees, 1)


def _rater_limits(variance: float, noise: float, degrees: float) -> tuple[float, float]:
    """Returns the 95% limits of the raters' variance, from the chi-squared distribution of their observed spread."""
    from scipy import special  # Slow to load.

    low, high = (variance + noise) * degrees / special.chdtri(degrees, [0.025, 0.975]) - noise
    return max(float(low), min(variance, 0)), float(high)


def _widened(
    found: Mapping[str, Estimate], parts: Components, limits: tuple[float, float], k: float
) -> dict[str, Estimate]:
    """Adds the doubt about the raters' variance to the intervals of ICC(2,1) and ICC(2,k).

    On a log scale, the distances to the ends that items give and that raters give add as independent errors do.
    """
    widened = {form: found[form] for form in FORMS}
    for form, averaged in (("icc_2_1", 1.0), ("icc_2_k", k)):
        value, low, high = found[form].value, found[form].low, found[form].high
        if value is None or low is None or high is None or value < 1e-9:
            continue  # Leniency only draws a correlation towards 0.
        best, worst = (parts.item / (parts.item + (limit + parts.error) / averaged) for limit in limits)
        if low > 0:
            low = min(low, value * exp(-hypot(log(low / value), log(worst / value))))
        high = min(value * exp(hypot(log(max(high, value) / value), log(best / value))), max(high, 1))
        widened[form] = replace(found[form], low=low, high=high)
    return widened

"""Percent agreement, and the coefficients that correct it for chance: Fleiss' kappa and Gwet's AC1 and AC2.

These are Gwet's forms for missing data. A unit with a single answer counts towards chance agreement only, except in
`shared_kappa`, which leaves it out.
"""

import numpy as np

from earwitness.domain.estimate import Undefined
from earwitness.stats.ratings import Floats, Ratings
from earwitness.stats.resampling import Statistic, columns, ratio

WEIGHTS = {"linear": 1, "quadratic": 2}


def chance_corrected(ratings: Ratings) -> dict[str, Statistic | Undefined]:
    """Returns percent agreement, Fleiss' kappa and AC1, and on an ordered scale AC2 with each weighting."""
    categories = ratings.categories
    pairs = ratings.pairs
    weighted = WEIGHTS if categories.level.is_ordered else {}
    names = ["percent_agreement", "fleiss_kappa", "gwet_ac1", *(f"gwet_ac2_{name}" for name in weighted)]
    if reason := ratings.lacking(units_needed=1):
        return dict.fromkeys(names, reason)

    span = float(np.ptp(categories.declared)) if weighted and len(categories.declared) > 1 else 1.0
    gaps = (categories.positions[pairs.high] - categories.positions[pairs.low]) / span
    powers = [0, *weighted.values()]
    shares = ratings.weighted_counts(1 / np.maximum(ratings.sizes, 1))
    features = columns(ratings.paired, *(ratings.mean_distance(gaps**power) for power in powers), shares)

    def agreement(totals: Floats, power: int = 0) -> Floats:
        return 1 - ratio(totals[:, 1 + power], totals[:, 0])

    def match_by_chance(totals: Floats) -> Floats:
        given = totals[:, 1 + len(powers) :]
        return ratio((given**2).sum(axis=1), given.sum(axis=1) ** 2)

    def fleiss(totals: Floats) -> Floats:
        chance = match_by_chance(totals)
        return ratio(agreement(totals) - chance, 1 - chance)

    def gwet(power: int) -> Statistic | Undefined:
        q = categories.possible
        if q < 2:
            return Undefined.NO_VARIATION
        weight = q if power == 0 else q * q - _all_gaps(categories.declared / span, power)

        def finish(totals: Floats) -> Floats:
            chance = weight / q / (q - 1) * (1 - match_by_chance(totals))
            return ratio(agreement(totals, power) - chance, 1 - chance)

        return Statistic(features, finish, ratings.paired, lowest=-1 if power == 0 else -np.inf)

    percent = Statistic(features, agreement, ratings.paired, lowest=0)
    if reason := ratings.lacking():
        return {**dict.fromkeys(names, reason), "percent_agreement": percent}
    found = [percent, Statistic(features, fleiss, ratings.paired), *map(gwet, powers)]
    return dict(zip(names, found, strict=True))


def shared_kappa(ratings: Ratings) -> Statistic | Undefined:
    """Returns Fleiss' kappa on the units that have two or more answers."""
    if reason := ratings.lacking():
        return reason
    return chance_corrected(ratings.where(ratings.paired[ratings.unit]))["fleiss_kappa"]


def _all_gaps(points: Floats, power: int) -> float:
    """Returns the sum of |a - b| ** power over all ordered pairs of points."""
    q = len(points)
    if power == 1:
        return float(2 * (np.sort(points) * (2 * np.arange(q) - q + 1)).sum())
    return float(2 * q * q * points.var())

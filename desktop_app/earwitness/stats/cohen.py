"""Agreement between two raters: percent agreement and Cohen's kappa, plain and weighted."""

import numpy as np

from earwitness.domain.estimate import Undefined
from earwitness.stats.ratings import Floats, Ratings, table
from earwitness.stats.resampling import Statistic, columns, ratio


def between(ratings: Ratings, one: int, other: int) -> dict[str, Statistic | Undefined]:
    """Returns the statistics for two raters, over the units that both answered."""
    names = ["percent_agreement", "cohen_kappa"]
    if ratings.categories.level.is_ordered:
        names += ["cohen_kappa_linear", "cohen_kappa_quadratic"]
    answers = np.full((2, ratings.n_units), -1)
    for row, rater in zip(answers, (one, other), strict=True):
        own = ratings.rater == rater
        row[ratings.unit[own]] = ratings.code[own]
    both = np.asarray((answers >= 0).all(axis=0))
    units = np.flatnonzero(both)
    k = ratings.n_codes
    if len(units) == 0:
        return dict.fromkeys(names, Undefined.NO_ITEM_WITH_TWO_RATINGS)

    points = ratings.categories.positions
    points = (points - points[0]) / (float(np.ptp(points)) or 1.0)
    gap = np.abs(points[answers[0]] - points[answers[1]]) * both
    margins = [table(units, row[units], np.ones(len(units)), (ratings.n_units, k)) for row in answers]
    features = columns(both, (answers[0] != answers[1]) & both, gap, gap**2, *margins)

    def kappa(power: int) -> Statistic | Undefined:
        def finish(totals: Floats) -> Floats:
            n = np.maximum(totals[:, :1], 1)
            ones_shares = totals[:, 4 : 4 + k] / n
            others_shares = totals[:, 4 + k :] / n
            expected = _chance_distance(ones_shares, others_shares, points, power)
            return 1 - ratio(totals[:, 1 + power] / n[:, 0], expected)

        return Statistic(features, finish, both) if len(units) > 1 else Undefined.FEWER_THAN_TWO_ITEMS

    percent = Statistic(features, lambda totals: 1 - ratio(totals[:, 1], totals[:, 0]), both, lowest=0)
    return dict(zip(names, [percent, *map(kappa, range(len(names) - 1))], strict=True))


def _chance_distance(a: Floats, b: Floats, points: Floats, power: int) -> Floats:
    """Returns the mean of |x - y| ** power, with x and y drawn independently from the shares `a` and `b`."""
    if power == 0:
        mean = 1 - (a * b).sum(axis=1)
    elif power == 1:
        below_a = np.cumsum(a, axis=1)[:, :-1]
        below_b = np.cumsum(b, axis=1)[:, :-1]
        mean = (below_a + below_b - 2 * below_a * below_b) @ np.diff(points)
    else:
        mean = (a + b) @ points**2 - 2 * (a @ points) * (b @ points)
    return np.asarray(mean)

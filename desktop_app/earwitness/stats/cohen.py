"""Agreement between two raters: percent agreement and Cohen's kappa, plain and weighted."""

import numpy as np
from scipy import sparse

from earwitness.domain.estimate import Undefined
from earwitness.stats.ratings import Floats, Ratings
from earwitness.stats.resampling import Statistic, ratio


def between(ratings: Ratings, one: int, other: int) -> dict[str, Statistic | Undefined]:
    """Returns the statistics for two raters, over the units that both answered."""
    names = ["percent_agreement", "cohen_kappa"]
    if ratings.categories.level.is_ordered:
        names += ["cohen_kappa_linear", "cohen_kappa_quadratic"]
    answers = np.full((2, ratings.n_units), -1)
    for row, rater in zip(answers, (one, other), strict=True):
        own = np.flatnonzero(ratings.rater == rater)
        row[ratings.unit[own]] = ratings.code[own]
    both = (answers[0] >= 0) & (answers[1] >= 0)
    units = np.flatnonzero(both)
    k = ratings.n_codes
    if len(units) == 0:
        return dict.fromkeys(names, Undefined.NO_ITEM_WITH_TWO_RATINGS)

    points = ratings.categories.positions
    points = (points - points[0]) / (float(np.ptp(points)) or 1.0)
    ones, others = answers[:, units]
    gap = np.abs(points[ones] - points[others])
    # A unit counts once, has three distances, and adds to one of k columns for each rater's answer.
    values = np.column_stack(np.broadcast_arrays(1.0, ones != others, gap, gap**2, 1.0, 1.0))
    places = np.column_stack(np.broadcast_arrays(0, 1, 2, 3, 4 + ones, 4 + k + others))
    starts = np.concatenate([[0], np.cumsum(both * values.shape[1])])
    features = sparse.csr_array((values.ravel(), places.ravel(), starts), shape=(ratings.n_units, 4 + 2 * k))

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

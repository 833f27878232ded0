"""Shrout and Fleiss' intraclass correlations, on the units that every rater answered."""

import numpy as np

from earwitness.domain.estimate import Undefined
from earwitness.stats.ratings import Floats, Ratings, table
from earwitness.stats.resampling import Statistic, columns, ratio

FORMS = ("icc_2_1", "icc_2_k", "icc_3_1")


def intraclass(ratings: Ratings) -> dict[str, Statistic | Undefined]:
    """Returns each of `FORMS`, or the reason that it is undefined."""
    if reason := ratings.lacking():
        return dict.fromkeys(FORMS, reason)
    raters, column = np.unique(ratings.rater, return_inverse=True)
    k = len(raters)
    complete = ratings.sizes == k
    if complete.sum() < 2:
        return dict.fromkeys(FORMS, Undefined.NO_COMPLETE_ITEMS)
    keep = complete[ratings.unit]
    values = ratings.categories.positions[ratings.code[keep]]
    if values.min() == values.max():
        return dict.fromkeys(FORMS, Undefined.NO_VARIATION)
    values = (values - values.mean()) / values.std()
    units = ratings.unit[keep]
    size = ratings.n_units
    features = columns(
        complete,
        np.asarray(np.bincount(units, values**2, size), float),
        np.asarray(np.bincount(units, values, size), float) ** 2,
        table(units, column[keep], values, (size, k)),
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
        return Statistic(features, finish, complete, lowest=lowest, if_undefined=Undefined.ZERO_DENOMINATOR)

    return {form: statistic(form) for form in FORMS}

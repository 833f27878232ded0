"""Whether a judge's excess over people depends on the length of what it read, or on its origin."""

import numpy as np

from earwitness.domain.estimate import Undefined
from earwitness.stats.ratings import Floats, Mask
from earwitness.stats.resampling import Statistic, columns, ratio


def slope(excess: Floats, x: Floats, usable: Mask, if_undefined: Undefined) -> Statistic:
    """By least squares, over the usable units. Where `x` is 0 or 1, this is the difference of two means."""
    x, y = np.where(usable, x, 0.0), np.where(usable, excess, 0.0)

    def finish(totals: Floats) -> Floats:
        n, sum_x, sum_y, sum_xx, sum_xy = totals.T
        return ratio(n * sum_xy - sum_x * sum_y, n * sum_xx - sum_x**2, 1e-9 * (1 + n * sum_xx))

    return Statistic(columns(usable, x, y, x * x, x * y), finish, usable, -np.inf, np.inf, if_undefined=if_undefined)

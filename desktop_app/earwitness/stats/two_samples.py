"""Two independent samples: Welch, two one-sided tests, Mann-Whitney and Cliff's delta."""

import numpy as np
from scipy import special

from earwitness.domain.agreement.comparison import FEW_IN_A_GROUP, Difference
from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.ratings import Floats

_ROUNDING = 10  # Means that differ only by rounding error are ties.


def compare(first: Floats, second: Floats, margin: float | None) -> Difference:
    n, m = len(first), len(second)
    if min(n, m) < 2:
        lacking = Estimate(None, reason=Undefined.SMALL_GROUP)
        return Difference(lacking, lacking, margin)
    gap = float(first.mean() - second.mean())
    parts = np.array([first.var(ddof=1) / n, second.var(ddof=1) / m])
    delta = _cliff(first.round(_ROUNDING), second.round(_ROUNDING))
    error = float(np.sqrt(parts.sum()))
    # A few equal values are no evidence that a group does not vary.
    if error < 10**-_ROUNDING or any(
        len(own) < FEW_IN_A_GROUP and np.ptp(own) < 10**-_ROUNDING for own in (first, second)
    ):
        why = "nothing varies within a group"
        return Difference(Estimate(gap, n=n + m, clusters=n + m, no_interval=why, is_coefficient=False), delta, margin)
    df = float(parts.sum() ** 2 / (parts[0] ** 2 / (n - 1) + parts[1] ** 2 / (m - 1)))
    wide, narrow = (float(special.stdtrit(df, level)) * error for level in (0.975, 0.95))
    return Difference(
        Estimate(gap, gap - wide, gap + wide, n=n + m, clusters=n + m, method=Method.WELCH, is_coefficient=False),
        delta,
        margin,
        (gap - narrow, gap + narrow),
        gap / error,
        df,
        float(2 * special.stdtr(df, -abs(gap) / error)),
        None if margin is None else float(special.stdtr(df, (abs(gap) - margin) / error)),
        *_mann_whitney(first.round(_ROUNDING), second.round(_ROUNDING)),
    )


def placements(values: Floats, others: Floats) -> Floats:
    """For each value, the share of the others that lie below it. A tie counts half."""
    ordered = np.sort(others)
    below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.asarray(below / (2 * len(others)), dtype=float)


def _mann_whitney(first: Floats, second: Floats) -> tuple[float, float]:
    """By the normal approximation, corrected for ties and continuity. scipy.stats would take a second to load."""
    pairs, total = len(first) * len(second), len(first) + len(second)
    u = round(float(placements(first, second).mean()) * pairs * 2) / 2
    ties = np.unique(np.concatenate([first, second]), return_counts=True)[1].astype(float)
    spread = np.sqrt(pairs / 12 * (total + 1 - (ties**3 - ties).sum() / (total * (total - 1))))
    return u, min(1.0, float(2 * special.ndtr(-(abs(u - pairs / 2) - 0.5) / spread)))


def _cliff(first: Floats, second: Floats) -> Estimate:
    """The interval takes DeLong's variance to the scale of artanh, so that it stays within -1 and 1."""
    sides, n = (placements(first, second), placements(second, first)), len(first) + len(second)
    delta = float(2 * sides[0].mean() - 1)
    error = 2 * np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))
    if error < 10**-_ROUNDING:
        why = "the groups do not overlap" if delta else "nothing varies"
        return Estimate(delta, n=n, clusters=n, no_interval=why, is_coefficient=False)
    reach = special.stdtrit(n - 2, 0.975) * error / (1 - delta**2)
    low, high = (float(np.tanh(np.arctanh(delta) + side * reach)) for side in (-1, 1))
    return Estimate(delta, low, high, n=n, clusters=n, method=Method.LINEARISED, is_coefficient=False)

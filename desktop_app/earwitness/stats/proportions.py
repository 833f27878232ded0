"""Shares with intervals: a plain one, and one estimated from a stratified sample."""

from collections.abc import Sequence
from math import sqrt

from scipy.special import betaincinv

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.domain.verify.audit import Sampled

_Z = 1.959963984540054


def wilson(hits: float, n: float, if_none: Undefined) -> Estimate:
    """Returns a share with Wilson's interval."""
    # SciPy's `binomtest` takes only whole counts, and an effective sample size is not whole.
    if not n:
        return Estimate(None, reason=if_none)
    centre = hits + _Z**2 / 2
    half = _Z * sqrt(hits * (n - hits) / n + _Z**2 / 4)
    low = (centre - half) / (n + _Z**2) if hits else 0.0
    high = (centre + half) / (n + _Z**2) if hits < n else 1.0
    return Estimate(hits / n, low, high, n=round(n), method=Method.WILSON)


def wrong_shares(cells: Sequence[Sampled]) -> tuple[Estimate, Estimate]:
    """Estimates the share of first decisions that were wrong, and the share left once those found are put right.

    Each audited decision stands for size / audited of its cell. The interval is Clopper and Pearson's at Kish's
    effective sample size, so its upper end is above 0 when nothing was found.
    """
    if not cells:
        return (Estimate(None, reason=Undefined.NOT_AUDITED),) * 2
    total = sum(cell.size for cell in cells)
    n = sum(cell.audited for cell in cells)
    share = min(sum(cell.size * cell.wrong / cell.audited for cell in cells) / total, 1.0)
    effective = total**2 / sum(cell.size**2 / cell.audited for cell in cells)
    hits = share * effective
    misses = (1 - share) * effective
    # These counts are not whole, so `binomtest` cannot give the interval.
    low = float(betaincinv(hits, misses + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, misses, 0.975)) if misses else 1.0
    found = sum(cell.wrong for cell in cells) / total
    return (
        Estimate(share, low, high, n=n, method=Method.CLOPPER_PEARSON),
        Estimate(max(share - found, 0), max(low - found, 0), high - found, n=n, method=Method.CLOPPER_PEARSON),
    )

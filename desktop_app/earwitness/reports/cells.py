"""Figures as the cells of a table."""

from earwitness.domain.estimate import Estimate

BLANK = "–"


def brief(estimate: Estimate | None) -> str:
    """Returns the figure with its interval, but without the reason if it is undefined."""
    if estimate is None:
        return BLANK
    return estimate.figure if estimate.value is None else str(estimate)


def percent(estimate: Estimate) -> str:
    """Returns the figure in whole percents, with the reason if it is undefined."""
    if estimate.value is None:
        return str(estimate)
    interval = "no interval" if estimate.low is None else f"{estimate.low:.0%} to {estimate.high:.0%}"
    return f"{estimate.value:.0%} ({interval})"


def size(estimate: Estimate) -> str:
    """Returns how many items, or turns, the figure rests on."""
    return f"{estimate.n:,}" if estimate.n else BLANK

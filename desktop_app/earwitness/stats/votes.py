"""Votes on pairs, and shares of them with intervals that treat both pairings and raters as samples."""

from dataclasses import dataclass
from math import inf, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtri, stdtrit

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.ratings import Floats, Ints, Mask

ONE_PAIRING = "the votes are all from one pairing"


@dataclass(frozen=True)
class Votes:
    """One entry for each vote, with its sides as the rater saw them."""

    left: Ints  # the system's number, or -1 if it is not known
    right: Ints
    for_left: Floats  # 1, 0, or a half for a tie
    item: Ints
    pairing: Ints
    rater: Ints

    def __len__(self) -> int:
        return len(self.item)

    def where(self, is_kept: Mask) -> "Votes":
        """Returns the marked votes."""
        return Votes(*(column[is_kept] for column in vars(self).values()))

    @property
    def is_tie(self) -> Mask:
        return np.asarray(self.for_left == 0.5)


def count(groups: Ints) -> int:
    """Counts the different groups."""
    return len(np.unique(groups))


def membership(groups: Ints) -> Any:
    """Returns the sparse matrix that adds up the votes of each group."""
    _, number = np.unique(groups, return_inverse=True)
    return sparse.csr_array((np.ones(len(groups)), (number, np.arange(len(groups)))))


def cells(votes: Votes) -> Ints:
    """Numbers each rater's votes within each pairing."""
    return np.asarray(votes.pairing * (votes.rater.max() + 1) + votes.rater)


def with_raters(by_pairing: float, excess: float, pairings: int, raters: int) -> tuple[float, float]:
    """Adds to a variance over pairings what raters differ by beyond chance. Returns it with Satterthwaite's df."""
    if raters < 2 or excess <= 0:
        return by_pairing, pairings - 1
    variance = by_pairing + excess
    return variance, variance**2 / (by_pairing**2 / (pairings - 1) + excess**2 / (raters - 1))


def of_a_habit(by_pairing: float, by_rater: float, by_cell: float, pairings: int, raters: int) -> float:
    """Returns half the 95% interval of something in which raters are bound to differ, such as leaning to a side.

    Satterthwaite's df are too many whenever a few raters happen to be alike, so each part has its own quantile. Two
    raters can be exactly alike, so it is at least one standard error of the cells.
    """
    by_raters = float(stdtrit(raters - 1, 0.975)) ** 2 * by_rater
    by_pairings = float(stdtrit(pairings - 1, 0.975)) ** 2 * max(by_pairing - by_cell, 0)
    return sqrt(max(by_raters + by_pairings, by_cell, 0))


class Share(NamedTuple):
    """A share of votes, with the number of independent votes that would be as precise."""

    value: float
    effective: float
    df: float
    items: int
    pairings: int

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Returns Wilson's interval at the effective size, with Student's quantile."""
        reach = float(stdtrit(self.df, (1 + level) / 2)) ** 2 / self.effective
        centre = self.value + reach / 2
        half = sqrt(reach * self.value * (1 - self.value) + reach**2 / 4)
        return max((centre - half) / (1 + reach), 0.0), min((centre + half) / (1 + reach), 1.0)

    @property
    def estimate(self) -> Estimate:
        if not self.items:
            return Estimate(None, reason=Undefined.NO_CASES)
        if self.pairings < 2:
            return Estimate(self.value, n=self.items, clusters=1, no_interval=ONE_PAIRING, is_coefficient=False)
        low, high = self.interval()
        return Estimate(
            self.value, low, high, n=self.items, clusters=self.pairings, method=Method.WILSON, is_coefficient=False
        )


def share(scores: Floats, votes: Votes, is_habit: bool = False) -> Share:
    """Returns the mean of the votes' scores, each of which is 1, 0 or a half. See `of_a_habit` for `is_habit`."""
    size = len(scores)
    if not size:
        return Share(0, 0, 0, 0, 0)
    mean = float(scores.mean())
    residuals = scores - mean
    items = count(votes.item)
    pairings = count(votes.pairing)
    if pairings < 2 or not residuals.any():  # With no spread to measure, each pairing counts as one vote.
        return Share(mean, pairings, inf, items, pairings)

    def jackknife(groups: Ints) -> float:
        _, number, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        shifts = np.bincount(number, residuals) / (size - sizes)
        return float(shifts.var() * (len(sizes) - 1))

    independent = float((residuals**2).sum()) / size**2
    raters = count(votes.rater)
    if is_habit and raters > 1:
        by_cell = jackknife(cells(votes)) or independent
        reach = of_a_habit(jackknife(votes.pairing), jackknife(votes.rater), by_cell, pairings, raters)
        return Share(mean, mean * (1 - mean) / (reach / float(ndtri(0.975))) ** 2, inf, items, pairings)
    excess = jackknife(votes.rater) - jackknife(cells(votes)) if raters > 1 else 0
    variance, df = with_raters(max(jackknife(votes.pairing), independent), excess, pairings, raters)
    return Share(mean, mean * (1 - mean) / variance, df, items, pairings)


def d_prime(correct: Estimate) -> Estimate:
    """Returns the sensitivity that a share correct in a choice of two implies."""
    if correct.value is None:
        return correct
    if correct.value in (0, 1):
        return Estimate(None, reason=Undefined.ALL_OR_NONE)

    def scaled(value: float | None) -> float | None:
        return None if value is None else sqrt(2) * float(ndtri(min(max(value, 1e-9), 1 - 1e-9)))

    return Estimate(
        scaled(correct.value),
        scaled(correct.low),
        scaled(correct.high),
        n=correct.n,
        clusters=correct.clusters,
        method=correct.method,
        no_interval=correct.no_interval,
        is_coefficient=False,
    )

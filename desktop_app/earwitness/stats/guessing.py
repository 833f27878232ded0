"""Guesses against known answers: accuracy, kappa, d′ and AUC, with the interview as the unit."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from earwitness.domain.estimate import Estimate, Undefined
from earwitness.stats.proportions import wilson
from earwitness.stats.ratings import Floats, Ints, Ratings, table
from earwitness.stats.resampling import Statistic, estimate, never_certain, ratio


@dataclass(frozen=True)
class TruthsAndAnswers:
    """One entry for each answer: its unit, the right point of the scale, and the point given."""

    unit: Ints
    truth: Ints
    given: Ints

    def statistic(self, units: int, truths: int, points: int) -> Statistic:
        """Returns each unit's table of truths by guesses, for a statistic to be finished from."""
        cells = table(self.unit, self.truth * points + self.given, np.ones(len(self.unit)), (units, truths * points))
        return Statistic(cells, lambda totals: totals, np.bincount(self.unit, minlength=units) > 0)


def score(
    guesses: TruthsAndAnswers, points: int, is_ordered: bool, frame: Ratings
) -> tuple[float, dict[str, Estimate]]:
    """Returns the accuracy expected by chance, and the estimates. `frame` gives the units' clusters."""
    base = guesses.statistic(frame.n_units, points, points)
    steps = np.arange(points)
    apart = np.abs(steps[:, None] - steps)

    def misses(totals: Floats, power: int) -> tuple[Floats, Floats]:
        """Returns the mean distance from the truth: as found, and if the same guesses were dealt at random."""
        shares = ratio(totals, totals.sum(axis=1, keepdims=True)).reshape(-1, points, points)
        weights = np.where(apart > 0, apart**power, 0)
        expected = np.einsum("ri,ij,rj->r", shares.sum(axis=2), weights, shares.sum(axis=1))
        return (shares * weights).sum(axis=(1, 2)), expected

    def kappa(power: int) -> Statistic:
        return replace(base, finish=lambda totals: 1 - ratio(*misses(totals, power)))

    wanted = {
        "accuracy": replace(base, finish=lambda totals: 1 - misses(totals, 0)[0], lowest=0),
        "above_chance": replace(base, finish=lambda totals: -np.subtract(*misses(totals, 0))),
    }
    if is_ordered and points > 2:
        wanted["kappa_linear"] = kappa(1)
        wanted["kappa_quadratic"] = kappa(2)
    if points == 2:
        wanted["d_prime"] = replace(
            base, finish=_d_prime, lowest=-np.inf, highest=np.inf, if_undefined=Undefined.ONE_TRUTH
        )
    elif not is_ordered:
        wanted["kappa"] = kappa(0)
    found = estimate(wanted, frame)
    totals = np.asarray(base.features.sum(axis=0))
    chance = float(1 - misses(totals[None], 0)[1][0])
    accuracy = found["accuracy"]
    if accuracy.value in (0, 1):  # Resampling would claim certainty.
        bounds = wilson(round(accuracy.value * accuracy.clusters), accuracy.clusters, Undefined.ONE_TRUTH)
        found["accuracy"] = accuracy = replace(bounds, n=accuracy.n, clusters=accuracy.clusters)
        low, high = (None if end is None else end - chance for end in (accuracy.low, accuracy.high))
        found["above_chance"] = replace(accuracy, value=found["above_chance"].value, low=low, high=high)
    if points == 2:
        found["d_prime"] = _no_narrower_than_binomial(found["d_prime"], totals)
    return chance, {name: never_certain(each) for name, each in found.items()}


def auc(scores: TruthsAndAnswers, points: int, frame: Ratings) -> Estimate:
    """Estimates the chance that a unit whose truth is 1 scores above one whose truth is 0. A tie counts half."""

    # From totals, for every resample at once, which `mannwhitneyu` cannot do.
    def finish(totals: Floats) -> Floats:
        lower = totals[:, :points]
        upper = totals[:, points:]
        wins = (upper * (lower.cumsum(axis=1) - lower / 2)).sum(axis=1)
        return ratio(wins, lower.sum(axis=1) * upper.sum(axis=1))

    base = scores.statistic(frame.n_units, 2, points)
    wanted = replace(base, finish=finish, lowest=0, if_undefined=Undefined.ONE_TRUTH)
    return never_certain(estimate({"auc": wanted}, frame)["auc"])


def _rates(totals: Floats) -> tuple[Floats, Floats]:
    """Returns the rates of false alarms and of hits, and their counts.

    Half an answer is added to each cell (Hautus, 1995).
    """
    cells = totals.reshape(-1, 2, 2)
    return (cells[:, :, 1] + 0.5) / (cells.sum(axis=2) + 1), cells.sum(axis=2)


def _d_prime(totals: Floats) -> Floats:
    rates, counts = _rates(totals)
    return np.where((counts > 0.5).all(axis=1), np.diff(special.ndtri(rates), axis=1)[:, 0], np.nan)


def _no_narrower_than_binomial(found: Estimate, totals: Floats) -> Estimate:
    """Widens the interval of d′ where a cell is empty.

    An empty cell stays empty in every resample, which hides its uncertainty.
    """
    if totals.all() or found.value is None or found.low is None or found.high is None:
        return found
    rates, counts = _rates(totals[None])
    density = np.exp(-(special.ndtri(rates) ** 2) / 2) / np.sqrt(2 * np.pi)
    reach = float(special.ndtri(0.975) * np.sqrt((rates * (1 - rates) / (counts + 1) / density**2).sum()))
    return replace(found, low=min(found.low, found.value - reach), high=max(found.high, found.value + reach))

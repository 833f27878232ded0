"""Whether raters can tell a model from a person, when the two are side by side.

They can if the share of right guesses is shown to differ from chance. The two are indistinguishable if its 90% interval
lies within the margin, and the same raters are shown to turn down a known-poor side by more than the margin. Agreement
is no substitute for that control, as it is between groups, since raters who all favour the left agree too.
"""

from collections.abc import Mapping
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from earwitness.domain.estimate import rounded_up
from earwitness.domain.pairs.preference import CHANCE, FEWEST_PAIRINGS, Accuracy, NotShown, Told
from earwitness.stats.ratings import Floats, Mask
from earwitness.stats.votes import Share, Votes, count, d_prime, share

_MOST_UNEVEN = 0.15  # how far from a half the share of pairs with the person on the left may be
_VOUCHED_FOR = 0.8  # the share of votes that must come from raters who met a control pair


class Guesses(NamedTuple):
    """Votes on pairs that have a correct side."""

    votes: Votes
    is_left: Mask  # whether the left is the right one

    @property
    def correct(self) -> Floats:
        return np.where(self.is_left, self.votes.for_left, 1 - self.votes.for_left)

    @property
    def share(self) -> Share:
        return share(self.correct, self.votes)

    def where(self, is_kept: Mask) -> "Guesses":
        """Returns the marked guesses."""
        return Guesses(self.votes.where(is_kept), self.is_left[is_kept])


def accuracy(guesses: Guesses) -> Accuracy:
    """Returns the share correct and d′, with no verdict."""
    correct = guesses.share.estimate
    return Accuracy(correct, d_prime(correct))


def with_verdict(guesses: Guesses, controls: Guesses, margin: float, family: int = 1) -> Accuracy:
    """Applies the rule above. Both tests are Bonferroni's among `family` systems."""
    found = guesses.share
    figures = replace(accuracy(guesses), verdict=Told.INCONCLUSIVE, tested_level=1 - 0.1 / family)
    reasons = _lacking(guesses, controls, margin)
    if found.pairings < FEWEST_PAIRINGS:
        return replace(figures, withheld_because=(NotShown.FEW_PAIRINGS, *reasons))

    # Where the person was more often on one side, a habit alone moves the share from a half.
    on_left = float(guesses.is_left.mean())
    chose_left = float(guesses.votes.for_left.mean())
    by_habit = on_left * chose_left + (1 - on_left) * (1 - chose_left)
    low, high = found.interval(1 - 0.05 / family)
    tested = found.interval(figures.tested_level)
    figures = replace(figures, tested=tested)
    if low > max(CHANCE, by_habit) or high < min(CHANCE, by_habit):
        return replace(figures, verdict=Told.DISTINGUISHABLE)
    if abs(on_left - CHANCE) > _MOST_UNEVEN or not low <= CHANCE <= high:
        reasons.append(NotShown.UNEVEN_SIDES)
    if tested[0] <= CHANCE - margin or tested[1] >= CHANCE + margin:
        more = _pairings_to_settle(found, margin, family)
        return replace(figures, withheld_because=(NotShown.WIDE_INTERVAL, *reasons), more_pairings=more)
    if reasons:
        return replace(figures, withheld_because=tuple(reasons))
    return replace(figures, verdict=Told.INDISTINGUISHABLE)


def of_all_systems(pooled: Accuracy, each: Mapping[str, Accuracy]) -> Accuracy:
    """Withholds "indistinguishable" from several systems together unless each is, since their shares can cancel."""
    if pooled.verdict is Told.INDISTINGUISHABLE and any(own.verdict is not pooled.verdict for own in each.values()):
        return replace(pooled, verdict=Told.INCONCLUSIVE, withheld_because=(NotShown.SYSTEMS_DIFFER,))
    return pooled


def _lacking(guesses: Guesses, controls: Guesses, margin: float) -> list[NotShown]:
    """Returns what stands against "indistinguishable" however near to chance the guesses are."""
    raters = guesses.votes.rater
    reasons = []
    if np.isin(raters, controls.votes.rater).mean() < _VOUCHED_FOR:
        reasons.append(NotShown.NO_CONTROL)
    elif (controls.where(np.isin(controls.votes.rater, raters)).share.estimate.low or 0) <= CHANCE + margin:
        reasons.append(NotShown.CONTROL_MISSED)
    if count(raters) < 2:
        reasons.append(NotShown.ONE_RATER)
    return reasons


def _pairings_to_settle(found: Share, margin: float, family: int) -> int:
    """Returns how many more pairings would give either verdict four times in five, if the share found is true."""
    z = NormalDist().inv_cdf
    gap = abs(found.value - CHANCE)
    needs = []
    if gap < margin:
        needs.append((z(1 - 0.05 / family) + z(0.9 if gap < margin / 4 else 0.8)) / (margin - gap))
    if gap:
        needs.append((z(1 - 0.025 / family) + z(0.8)) / gap)
    effective = min(needs) ** 2 / 4
    return rounded_up(max(found.pairings * (effective / found.effective - 1), FEWEST_PAIRINGS))

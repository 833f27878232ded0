"""How many pairs a study needs, from a pilot's votes where there are some."""

from dataclasses import dataclass
from math import ceil
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from earwitness.analysis.criterion_answers import by_criterion
from earwitness.analysis.preference import ballots_of_people
from earwitness.domain.errors import InputError
from earwitness.domain.estimate import FEW_CLUSTERS
from earwitness.domain.pairs.preference import FEWEST_PAIRINGS, margin_in_a_share
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.words import plural, quoted
from earwitness.stats.ratings import Floats, Ints
from earwitness.stats.votes import count

POWER = 0.8
_RATERS = (2, 3, 4, 5)
_SAME_PAIR = 0.3
_SAME_PAIRING = 0.15
# An interval also allows for raters who differ, which costs some width even where they do not. The fewer
# they are, the more it costs.
_FOR_RATERS = 0.9


@dataclass(frozen=True)
class PairBasis:
    """What a plan for pairs assumes: how alike two votes are on one pair, and on two pairs of one pairing."""

    same_pair: float = _SAME_PAIR
    same_pairing: float = _SAME_PAIRING
    notes: tuple[str, ...] = (
        f"With no pilot, two votes on one pair are taken to have a correlation of {_SAME_PAIR}, and on two pairs of "
        f"one pairing {_SAME_PAIRING}.",
    )
    cautions: tuple[str, ...] = ()


class PairNeed(NamedTuple):
    raters: int
    share_pairs: int
    share_pairings: int
    indistinguishable_pairs: int
    indistinguishable_pairings: int


def from_pilot(study_name: str, table: RatingsTable, criterion: Criterion) -> PairBasis:
    """Takes a plan's assumptions from a pilot. If it cannot serve, returns the usual ones with a caution."""
    ballots = ballots_of_people(next(each for each in by_criterion(table, []) if each.name == criterion.name))
    votes = ballots.votes
    scores = np.where(votes.left <= votes.right, votes.for_left, 1 - votes.for_left)  # for the first of two systems
    _, meeting = np.unique(np.sort([votes.left, votes.right], axis=0), axis=1, return_inverse=True)
    residuals = scores - (np.bincount(meeting, scores) / np.bincount(meeting))[meeting]
    on_pairs, of_pairs = _products(residuals, votes.item)
    pairings = count(votes.pairing)
    if pairings < FEWEST_PAIRINGS or not of_pairs or not residuals.any():
        why = f"it takes {FEWEST_PAIRINGS} pairings, with two raters to some pairs and votes that vary"
        return PairBasis(cautions=(f"{quoted(study_name)} cannot serve as a pilot yet: {why}.",))
    variance = float((residuals**2).mean())
    same_pair = min(max(on_pairs / of_pairs / variance, 0), 1)
    on_pairings, of_pairings = _products(residuals, votes.pairing)
    same_pairing = same_pair / 2
    how = "is taken to be"
    if of_pairings > of_pairs:
        same_pairing = min(max((on_pairings - on_pairs) / (of_pairings - of_pairs) / variance, 0), same_pair)
        how = "is"
    note = (
        f"In {quoted(study_name)}, two votes on one pair have a correlation of {same_pair:.2f} on "
        f"{quoted(criterion.label)}. On two pairs of one pairing it {how} {same_pairing:.2f}."
    )
    cautions = []
    if pairings < FEW_CLUSTERS:
        cautions.append(f"The pilot has only {plural(pairings, 'pairing')}, so these numbers are rough.")
    return PairBasis(same_pair, same_pairing, (note,), tuple(cautions))


def _products(residuals: Floats, groups: Ints) -> tuple[float, int]:
    """Returns the sum of the products of each two residuals in one group, and how many such products there are."""
    sizes = np.bincount(groups)
    return float((np.bincount(groups, residuals) ** 2).sum() - (residuals**2).sum()), int((sizes * (sizes - 1)).sum())


def needs(basis: PairBasis, width: float, margin: float, per_pairing: int) -> list[PairNeed]:
    """Returns what an interval of this width on a share near a half, and "indistinguishable", need for one system."""
    if not (0.01 <= width <= 1 and margin >= 0.001 and per_pairing >= 1):
        raise InputError("The width must be from 0.01 to 1, the margin 0.001 or more, and the pairs at least 1.")
    z = NormalDist().inv_cdf
    found = []
    for raters in _RATERS:
        within = (basis.same_pair - basis.same_pairing + (1 - basis.same_pair) / raters) / per_pairing
        variance = (1 + _FOR_RATERS / (raters - 1) ** 2) * (basis.same_pairing + within) / 4  # of one pairing's share
        for_share = max(ceil(variance * (2 * z(0.975) / width) ** 2), FEWEST_PAIRINGS)
        reach = (z(0.95) + z((1 + POWER) / 2)) / margin_in_a_share(margin)
        for_verdict = max(ceil(variance * reach**2), FEWEST_PAIRINGS)
        found.append(PairNeed(raters, for_share * per_pairing, for_share, for_verdict * per_pairing, for_verdict))
    return found

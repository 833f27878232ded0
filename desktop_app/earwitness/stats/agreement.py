"""Every figure for agreement between people on one criterion."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from earwitness.domain.estimate import Estimate, Undefined
from earwitness.domain.studies.levels import Level
from earwitness.stats import icc
from earwitness.stats.alpha import allowing_for_luck, alpha, alpha_kernel
from earwitness.stats.chance import chance_corrected, shared_kappa
from earwitness.stats.cohen import between
from earwitness.stats.ratings import Floats, Ratings, table
from earwitness.stats.resampling import BUNDLED_ABOVE, Statistic, estimate

MOST_PAIRS = 66  # all the pairs of twelve raters
MOST_LEFT_OUT = 60
_CORRECTED_FOR_CHANCE = {"alpha", "alpha_jaccard", "alpha_masi", "fleiss_kappa"}  # and so turn on the rarer answers


@dataclass(frozen=True)
class Agreement:
    overall: dict[str, Estimate]
    pairs: dict[tuple[int, int], dict[str, Estimate]]
    pairs_left_out: int
    without: dict[int, Estimate]


def agreement(ratings: Ratings, checkpoint: Callable[[], None] = lambda: None) -> Agreement:
    """Computes the figures for everyone, for pairs of raters, and without each rater in turn.

    `checkpoint` is called between the slow steps, and may raise to stop the work.
    """
    overall = _overall(ratings)
    if ratings.categories.level.is_ordered:
        checkpoint()
        overall |= _intraclass(overall, ratings)

    pairs, left_out = _overlapping_pairs(ratings)
    by_pair = {}
    without = dict[int, Estimate]()
    for pair in pairs:
        checkpoint()
        by_pair[pair] = estimate(between(ratings, *pair), ratings)
    raters = np.flatnonzero(np.bincount(ratings.rater)).tolist()
    if 3 <= len(raters) <= MOST_LEFT_OUT:
        for rater in raters:
            checkpoint()
            without |= estimate({rater: alpha_kernel(ratings.where(ratings.rater != rater))}, ratings)
    return Agreement(_with_shared_kappa(overall, ratings), by_pair, left_out, without)


def overall_alpha(ratings: Ratings) -> Estimate:
    """Returns the alpha and interval that `agreement` gives, in a small part of its time."""
    if ratings.n_units > BUNDLED_ABOVE:
        return allowing_for_luck(estimate({"alpha": alpha(ratings)}, ratings)["alpha"], ratings)
    # A small study's resamples depend on which figures are estimated together.
    return _overall(ratings)["alpha"]


def _overall(ratings: Ratings) -> dict[str, Estimate]:
    """Estimates alpha, and the figures that share its resamples."""
    level = ratings.categories.level
    statistics: dict[str, Statistic | Undefined] = {"alpha": alpha(ratings)}
    if level.is_set:
        other = Level.MASI if level is Level.JACCARD else Level.JACCARD
        statistics[f"alpha_{other}"] = alpha(ratings.at_level(other))
    statistics |= chance_corrected(ratings)
    if level.is_ordered and icc.is_complete(ratings):
        statistics |= icc.of_complete_table(ratings)
    found = estimate(statistics, ratings)
    for name in found.keys() & _CORRECTED_FOR_CHANCE:
        found[name] = allowing_for_luck(found[name], ratings)
    return found


def _intraclass(overall: dict[str, Estimate], ratings: Ratings) -> dict[str, Estimate]:
    """Returns the intraclass correlations on every answer, and then on the units that everyone answered."""
    if icc.is_complete(ratings):
        every_answer = complete_items = icc.for_any_raters(overall, ratings)
    else:
        every_answer = icc.of_incomplete_table(ratings)
        complete_items = icc.of_complete_items(ratings)
    return every_answer | {f"{form}_complete_items": found for form, found in complete_items.items()}


def _with_shared_kappa(overall: dict[str, Estimate], ratings: Ratings) -> dict[str, Estimate]:
    """Puts Fleiss' kappa on the shared units before Gwet's form, which it equals unless a unit has a single answer."""
    shared = {"fleiss_kappa_shared": overall["fleiss_kappa"]}
    if (ratings.sizes == 1).any():
        shared = estimate({"fleiss_kappa_shared": shared_kappa(ratings)}, ratings)
    figures = list(overall.items())
    place = list(overall).index("fleiss_kappa")
    return dict(figures[:place]) | shared | dict(figures[place:])


def _overlapping_pairs(ratings: Ratings) -> tuple[list[tuple[int, int]], int]:
    """Returns the pairs of raters who share the most units, and how many more pairs share any."""
    shape = (ratings.n_units, int(ratings.rater.max(initial=0)) + 1)
    rated = table(ratings.unit, ratings.rater, np.ones(len(ratings.unit)), shape)
    shared = sparse.coo_array(sparse.triu(rated.T @ rated, 1))
    best = np.lexsort((shared.col, shared.row, -shared.data))[:MOST_PAIRS]
    pairs = sorted(zip(shared.row[best].tolist(), shared.col[best].tolist(), strict=True))
    return pairs, len(shared.data) - len(pairs)


def disagreement(ratings: Ratings) -> Floats:
    """Returns how far apart two answers to each unit are on average: 0 is the same, 1 as far as can be."""
    categories = ratings.categories
    pairs = ratings.pairs
    if not categories.level.is_ordered or len(pairs.unit) == 0:
        return ratings.mean_distance(categories.distances(pairs.low, pairs.high))
    gaps = categories.positions[pairs.high] - categories.positions[pairs.low]
    return ratings.mean_distance(gaps / np.ptp(categories.declared))

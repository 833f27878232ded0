"""How well features separate groups, on interviews that the classifier has not seen."""

import numpy as np
from scipy import special

from earwitness.domain.estimate import RESAMPLING_SEED, Estimate, Method, Undefined
from earwitness.stats.ratings import Floats, Ints
from earwitness.stats.two_samples import placements

FOLDS = 5
_PENALTY = 0.5


def separation(features: Floats, group: Ints, interview: Ints) -> Estimate:
    """Estimates the AUC of a ridge classifier's held-out scores.

    With more than two groups, it is the mean of each against the rest.
    """
    groups = np.unique(group)
    interviews = len(np.unique(interview))
    if min(len(np.unique(interview[group == each])) for each in groups) < 2:
        return Estimate(None, reason=Undefined.SMALL_GROUP)
    fold = np.zeros(interview.max() + 1, dtype=int)
    for each in groups:
        own = np.random.default_rng(RESAMPLING_SEED).permutation(np.unique(interview[group == each]))
        fold[own] = np.arange(len(own)) % FOLDS
    targets = groups[:1] if len(groups) == 2 else groups
    value = 0.0
    influence = np.zeros(len(group))
    for target in targets:
        inside = group == target
        scores = _held_out(features, inside, fold[interview]).round(9)
        # The interval needs each item's placement, which `mannwhitneyu` does not return.
        above = placements(scores[inside], scores[~inside])
        below = 1 - placements(scores[~inside], scores[inside])
        value += float(above.mean()) / len(targets)
        influence[inside] += (above - above.mean()) / len(above) / len(targets)
        influence[~inside] += (below - below.mean()) / len(below) / len(targets)
    # The scores are not fixed: each interview also trains the other folds, which about doubles the variance.
    error = np.sqrt(2 * (np.bincount(interview, influence) ** 2).sum() * interviews / (interviews - 2))
    if error < 1e-9:
        why = "every interview gives the same"
        return Estimate(value, n=len(group), clusters=interviews, no_interval=why, is_coefficient=False)
    reach = float(special.stdtrit(interviews - 2, 0.975) * error)
    low, high = max(value - reach, 0), min(value + reach, 1)
    return Estimate(value, low, high, n=len(group), clusters=interviews, method=Method.LINEARISED, is_coefficient=False)


def _held_out(features: Floats, inside: Ints, fold: Ints) -> Floats:
    """Scores each item by a ridge classifier fitted to the other folds."""
    scores = np.zeros(len(inside))
    for held in np.unique(fold):
        seen = features[fold != held]
        target = np.where(inside[fold != held], 1.0, -1.0)
        # Both sides weigh the same, so that a fold's make-up does not shift its scores.
        weights = 0.5 / np.where(target > 0, (target > 0).sum(), (target < 0).sum())
        centre = weights @ seen
        spread = np.sqrt(weights @ (seen - centre) ** 2)
        spread[spread < 1e-9] = np.inf
        scaled = (seen - centre) / spread
        gram = scaled.T @ (scaled * weights[:, None]) + _PENALTY * np.eye(len(centre))
        slopes = np.linalg.solve(gram, scaled.T @ (weights * target))
        scores[fold == held] = (features[fold == held] - centre) / spread @ slopes
    return scores


def stacked(features: Floats, wording: Floats, group: Ints, interview: Ints) -> Estimate:
    """Estimates the separation by features and wording together.

    Many word counts would drown a few strong cues, so they enter as their main directions.
    """
    centred = wording - wording.mean(axis=0)
    directions = np.zeros((0, 0))
    if wording.size:
        directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -10:]
    return separation(np.hstack([features, centred @ directions]), group, interview)

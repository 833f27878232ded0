"""Sharing phrases out among a given number of voices."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy import linalg, sparse
from scipy.special import softmax

from earwitness.speech.phrases import Floats, Integers, Phrases
from earwitness.speech.voiceprints import Voiceprints

CAUTION = 0.05  # nats. Without it, setting a few odd phrases apart would be perfectly clear.
_ROUNDS = 6
_DRAWS = 2  # of k-means, in each view of the phrases
_RARE_AXES = 3  # along which a voice that says little is looked for
_PULL = 1.2  # the most, in log odds, that the segmentation model adds to a voice or takes from it
_PRIOR = 0.25  # how much it counts that a voice says more than another


class Grouping:
    """Phrases in voices, improved from a first guess until sound, sentences and the segmentation model agree.

    `shares` is the probability of each voice for each phrase, and `voices` the likeliest. `same` and `different` add up
    the segmentation model's links for each pair of voices.
    """

    def __init__(self, phrases: Phrases, prints: Voiceprints, shares: Floats) -> None:
        self._weights = prints.weights
        linked = (phrases.same @ prints.weights + phrases.different @ prints.weights + 1)[:, None]
        for _ in range(_ROUNDS):
            self.fits = prints.fits(shares)
            weighted = shares * prints.weights[:, None]
            pull = (phrases.same @ weighted - phrases.different @ weighted) / linked
            prior = np.log(shares.sum(axis=0) + 1)
            shares = _smoothed(self.fits + _PULL * pull + _PRIOR * prior, phrases.change_costs)
        self.shares = shares
        self.pairs = list(combinations(range(shares.shape[1]), 2))
        self.voices: Integers = shares.argmax(axis=1)
        weighted = shares * prints.weights[:, None]
        self.same: Floats = weighted.T @ (phrases.same @ weighted)
        self.different: Floats = weighted.T @ (phrases.different @ weighted)

    def merit(self) -> float:
        """Returns a figure that is higher for clearer voices, and lower where one voice seems to be two people."""
        mixed = float(np.trace(self.different) / (self.same.sum() + self.different.sum() + 1e-9))
        return self.clarity(range(len(self.same))) + 0.2 * self.least_contrast() - 2 * mixed

    def clarity(self, among: Sequence[int], caution: float = CAUTION) -> float:
        """Returns the share of the information in these voices that their sound alone gives, from about 0 to 1."""
        weighted = self.shares[:, among] * self._weights[:, None] + 1e-12
        weighted /= weighted.sum()
        sizes = weighted.sum(axis=0)
        by_sound = softmax(self.fits[:, among] + np.log(sizes), axis=1)
        information = (weighted * np.log((by_sound + 1e-3) / (sizes + 1e-3))).sum()
        return float(information / (caution - sizes @ np.log(sizes)))

    def least_clarity(self, caution: float = CAUTION) -> float:
        """Returns the clarity of the two voices that are most alike."""
        return min(self.clarity(pair, caution) for pair in self.pairs)

    def least_contrast(self) -> float:
        """Returns the least share of the links between any two voices that says they are two people."""
        contrasts = self.different / (self.same + self.different + 1)
        return min(float(contrasts[pair]) for pair in self.pairs)


def groupings(phrases: Phrases, prints: Voiceprints, count: int) -> Iterator[Grouping]:
    """Yields groupings into two or more voices, from many first guesses."""
    tried = set()
    for voices in _first_guesses(phrases, prints, count):
        key = by_first_appearance(voices).tobytes()
        if key not in tried:
            tried.add(key)
            yield Grouping(phrases, prints, np.eye(count)[voices])


def by_first_appearance(voices: Integers) -> Integers:
    """Returns the voices numbered from 0 in the order in which they first speak."""
    _, firsts, places = np.unique(voices, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[places]


def _first_guesses(phrases: Phrases, prints: Voiceprints, count: int) -> Iterator[Integers]:
    """Yields a voice for each phrase, by the qualities of sound that last through a sentence and change with a turn."""
    random = np.random.default_rng(0)
    weights = prints.weights
    roots = np.sqrt(weights)[:, None]
    sentences = sparse.diags_array(np.minimum(phrases.change_costs[1:] / 2, 2), offsets=1)
    sentences = sentences + sentences.T
    # The model often hears two like voices as one, so the second view does without its word that they are the same.
    for links in (sentences + phrases.same - phrases.different, sentences - 2 * phrases.different):
        _, axes = linalg.eigh((prints.vectors * roots).T @ (links @ (prints.vectors * roots)), prints.scatter)
        points = prints.vectors @ axes[:, ::-1][:, : count + 2]
        neighbours = phrases.same @ (points * weights[:, None]) / (phrases.same @ weights + 1)[:, None]
        for columns in (count - 1, count, count + 2):
            for _ in range(_DRAWS):
                yield _k_means((points + neighbours / 2)[:, :columns], weights, count, random)
        # k-means prefers groups of one size. A voice that says little is the long tail of some axis.
        for values in (points * roots).T[:_RARE_AXES]:
            outward = values * np.sign((values**3).sum())
            voices = _k_means(points[:, : count - 1], weights, count - 1, random)
            voices[outward > np.quantile(outward, 0.9)] = count - 1
            yield voices


def _k_means(points: Floats, weights: Floats, count: int, random: np.random.Generator) -> Integers:
    """Returns a group for each point."""
    centres = points[:0]
    odds = weights
    for _ in range(count):
        centres = np.vstack([centres, points[random.choice(len(points), p=odds / odds.sum())]])
        odds = weights * ((points[:, None] - centres) ** 2).sum(axis=2).min(axis=1) + 1e-12
    for _ in range(8):
        groups: Integers = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        members = np.eye(count)[groups].T * weights
        centres = members @ points / (members.sum(axis=1, keepdims=True) + 1e-9)
    return groups


def _smoothed(scores: Floats, change_costs: Floats) -> Floats:
    """Returns the probability of each voice for each phrase, in view of its neighbours (forward-backward)."""
    likely = softmax(scores, axis=1) + 1e-12
    change = np.exp(-change_costs).tolist()
    forward = likely.copy()
    backward = np.ones_like(likely)
    for index in range(1, len(likely)):
        step = likely[index] * (change[index] + (1 - change[index]) * forward[index - 1])
        forward[index] = step / step.sum()
    for index in range(len(likely) - 1, 0, -1):
        step = likely[index] * backward[index]
        backward[index - 1] = change[index] + (1 - change[index]) / step.sum() * step
    both = forward * backward
    shares: Floats = both / both.sum(axis=1, keepdims=True)
    return shares

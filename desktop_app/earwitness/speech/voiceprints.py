"""A vector for the sound of each phrase, and how well it fits voices that are learnt from the other phrases."""

import numpy as np
from scipy import linalg
from scipy.special import softmax

from earwitness.speech.phrases import Floats, Integers, Phrases
from earwitness.speech.timbre import PITCH, VOICING
from earwitness.speech.voices import Track

_KINDS = 3  # of speech sound, each of which is averaged apart, so that what is said matters less than who says it
_COARSE = 7  # columns of the timbre that tell those kinds apart
_SAMPLE = 20_000  # frames from which the kinds are learnt
_USUAL_FRAMES = 4  # added to each mean, so that a mean of few frames says little
_FULL = 2.0  # seconds, beyond which a phrase counts for no more
_FOLDS = 10
_LONGEST_RUN = 8  # phrases that go into a fold together
_RIDGE = 2.0  # phrases' worth of shrinkage for each column
_TAILS = 20  # degrees of freedom of Student's t, so that a cough or a laugh is not strong evidence


class Voiceprints:
    """`vectors` has a standardised row for each phrase. `weights`, from 0 to 1, says how much each can tell."""

    def __init__(self, track: Track, phrases: Phrases) -> None:
        self.weights: Floats = np.clip(phrases.seconds / _FULL, 1e-4, 1)
        self.vectors = _vectors(track, phrases)
        self.vectors -= np.average(self.vectors, axis=0, weights=self.weights)
        self.vectors /= np.sqrt(np.average(self.vectors**2, axis=0, weights=self.weights)) + 1e-6
        count, columns = self.vectors.shape
        rows = np.arange(count)
        self.scatter = self._scatter_of(rows) + _RIDGE * columns * self.weights.mean() * np.eye(columns)
        # A sentence stays in one fold, so that its parts do not vouch for each other.
        folds = np.cumsum((phrases.change_costs < 1) | (rows % _LONGEST_RUN == 0)) % _FOLDS
        self._folds = [rows[folds == fold] for fold in np.unique(folds)]
        self._inverses = [linalg.inv(self.scatter - self._scatter_of(fold)) for fold in self._folds]

    def fits(self, shares: Floats) -> Floats:
        """Returns the log likelihood of each phrase in each voice, given each phrase's share in each voice.

        A ridge regression on the other folds guesses a phrase's shares, so a wrong share cannot confirm itself. The
        likelihood is that of the guess, among the guesses for each voice.
        """
        weighted = shares * self.weights[:, None]
        sizes = weighted.sum(axis=0) + 1e-6
        targets = (shares - sizes / sizes.sum()) * self.weights[:, None]
        moments = self.vectors.T @ targets
        guesses = np.zeros_like(shares)
        for fold, inverse in zip(self._folds, self._inverses, strict=True):
            own = self.vectors[fold]
            guesses[fold] = own @ (inverse @ (moments - own.T @ targets[fold]))

        voices = len(sizes)
        misses = guesses[:, None, :] - weighted.T @ guesses / sizes[:, None]
        spread = (misses * weighted[:, :, None]).reshape(-1, voices).T @ misses.reshape(-1, voices) / sizes.sum()
        distances = (misses @ linalg.inv(spread + 1e-5 * np.eye(voices)) * misses).sum(axis=2)
        distances *= self.weights[:, None] / np.average(self.weights, weights=self.weights)
        fits: Floats = -(_TAILS + voices - 1) / 2 * np.log1p(distances / _TAILS)
        return fits

    def _scatter_of(self, rows: Integers) -> Floats:
        return (self.vectors[rows].T * self.weights[rows]) @ self.vectors[rows]


def _vectors(track: Track, phrases: Phrases) -> Floats:
    """Returns each phrase's pitch, and its mean timbre as a whole and in each kind of sound."""
    frames = np.concatenate(phrases.frames)
    sample = track.timbre[frames[:: len(frames) // _SAMPLE + 1]].astype(float)
    coarse = sample[:, :_COARSE]
    # The kinds begin as bands of loudness, and are then moved as in k-means.
    kinds = np.array([part.mean(axis=0) for part in np.array_split(coarse[coarse[:, 0].argsort()], _KINDS)])
    width = coarse.var(axis=0).sum() / 8 + 1e-6
    for _ in range(5):
        weights = _frame_weights(sample, kinds, width)[:, :_KINDS]
        kinds = weights.T @ coarse / weights.sum(axis=0)[:, None]
    weights = _frame_weights(sample, kinds, width)
    usual = weights.T @ sample / weights.sum(axis=0)[:, None]

    vectors = []
    for own in phrases.frames:
        timbre = track.timbre[own].astype(float)
        weights = _frame_weights(timbre, kinds, width)
        counts = weights.sum(axis=0)[:, None]
        means = (weights.T @ timbre - counts * usual) / (counts + _USUAL_FRAMES)
        vectors.append(np.append(np.delete(means[:-1], PITCH, axis=1), means[-1, PITCH]))
    return np.array(vectors)


def _frame_weights(timbre: Floats, kinds: Floats, width: float) -> Floats:
    """Returns how much each frame counts in the mean of each kind, in the mean of all, and in the mean pitch."""
    nearness = -((timbre[:, None, :_COARSE] - kinds) ** 2).sum(axis=2) / width
    voiced = np.clip((timbre[:, VOICING] - 0.2) / 0.3, 0, 1) ** 2
    return np.column_stack([softmax(nearness, axis=1), np.ones(len(timbre)), voiced]) + 1e-9

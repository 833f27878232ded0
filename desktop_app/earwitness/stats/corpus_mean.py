"""Prediction-powered inference, power-tuned (Angelopoulos, Duchi and Zrnic, 2023).

The judge's mean over a corpus is corrected by how far it strays from people on a random sample.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.ratings import Floats, Ints


@dataclass(frozen=True)
class Scores:
    values: Floats
    cluster: Ints  # numbered alike in the sample and the corpus

    def mean(self, clusters: int, by_cluster: bool) -> tuple[float, Floats]:
        """Returns the mean, and each cluster's part in its error."""
        weights = 1 / np.bincount(self.cluster)[self.cluster] if by_cluster else np.ones(len(self.values))
        weights = weights / weights.sum()
        mean = float(weights @ self.values)
        return mean, np.asarray(np.bincount(self.cluster, weights * (self.values - mean), clusters), float)


@dataclass(frozen=True)
class Means:
    people: Estimate
    judge: Estimate
    corrected: Estimate
    weight: float | None  # λ: how far the judge is relied on


def corpus_means(
    people: Scores,
    judged: Floats,
    corpus: Scores,
    by_cluster: bool,
    bounds: tuple[float, float],
    weight: float | None = None,
) -> Means:
    """Estimates the corpus's mean from people alone, from the judge alone, and from both.

    `judged` is the judge's side of the sample. `by_cluster` averages within each cluster first.
    """
    every = np.concatenate([people.cluster, corpus.cluster])
    clusters = int(every.max()) + 1
    n = len(judged)
    many = len(corpus.values)
    independent = len(np.unique(every)) == len(every)

    def estimate(value: float, errors: Floats, basis: Scores) -> Estimate:
        groups = len(np.unique(basis.cluster))
        size = len(basis.values)
        value = min(max(value, bounds[0]), bounds[1])
        if groups < 2 or np.ptp(basis.values) == 0:
            why = "it rests on a single interview" if groups < 2 else "the answers that it rests on are all the same"
            return Estimate(value, n=size, clusters=groups, no_interval=why, is_coefficient=False)
        # With independent items this is the published interval. Clusters are fewer, and get the usual correction.
        factor = special.ndtri(0.975)
        if not independent:
            factor = special.stdtrit(groups - 1, 0.975) * np.sqrt(groups / (groups - 1))
        margin = float(factor * np.sqrt(errors @ errors))
        low, high = max(value - margin, bounds[0]), min(value + margin, bounds[1])
        return Estimate(value, low, high, n=size, clusters=groups, method=Method.LINEARISED, is_coefficient=False)

    on_corpus, corpus_errors = corpus.mean(clusters, by_cluster)
    judge = estimate(on_corpus, corpus_errors, corpus)
    if n < 2:
        lacking = Estimate(None, reason=Undefined.NO_SAMPLE)
        return Means(lacking, judge, lacking, None)
    by_people, people_errors = people.mean(clusters, by_cluster)
    on_sample, sample_errors = Scores(judged, people.cluster).mean(clusters, by_cluster)
    shift = corpus_errors - sample_errors
    if weight is None:  # The one that makes the interval narrowest.
        pooled = np.var(np.concatenate([judged, corpus.values]), ddof=1) * (1 / n + 1 / many)
        spread = float(pooled if independent else shift @ shift)
        weight = float(np.clip(-(people_errors @ shift) / spread, 0, 1)) if spread > 1e-18 else 0.0
    corrected = estimate(by_people + weight * (on_corpus - on_sample), people_errors + weight * shift, people)
    return Means(estimate(by_people, people_errors, people), judge, corrected, weight)

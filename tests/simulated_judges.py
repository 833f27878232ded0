"""Three people and one judge of a known kind, on a four-point scale."""

from collections import Counter

import numpy as np

from earwitness.domain.judges.can_stand_in import verdict
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.study import DEFAULT_EPSILON
from earwitness.stats.alt_test import alt_test
from earwitness.stats.corpus_mean import Scores, corpus_means
from earwitness.stats.judge import verdict_statistics
from earwitness.stats.ratings import Categories, Ratings
from earwitness.stats.resampling import estimate

# Cuts on a standard normal scale: a quarter in each point, or about 3, 7, 20 and 70 percent.
LABELS = {"balanced": (-0.674, 0, 0.674), "skewed": (-1.88, -1.28, -0.524)}
JUDGES = ("like the people", "constant", "random", "shifted")
_SHARED = 0.7  # the share of the variance that is the item's


def verdicts(judge, labels, items, runs):
    random, points = np.random.default_rng([JUDGES.index(judge), len(labels), items]), np.arange(1.0, 5)
    found = Counter()
    for _ in range(runs):
        latent = _SHARED**0.5 * random.normal(size=(items, 1)) + (1 - _SHARED) ** 0.5 * random.normal(size=(items, 4))
        codes = np.digitize(latent, LABELS[labels])
        given = {
            "like the people": codes[:, 3],
            "constant": np.full(items, np.bincount(codes[:, :3].ravel()).argmax()),
            "random": random.permutation(codes[:, 3]),
            "shifted": np.minimum(codes[:, 3] + 1, 3),  # up, where skewed labels hide it best
        }[judge]
        unit, rater = np.repeat(np.arange(items), 3), np.tile(np.arange(3), items)
        people = Ratings(unit, rater, codes[:, :3].ravel(), np.arange(items), Categories(Level.ORDINAL, points, points))
        found[
            verdict(
                alt_test(people, given, list("abc"), DEFAULT_EPSILON),
                estimate(verdict_statistics(people, given), people),
            )
        ] += 1
    return found


def corrected_means(interviews, sampled, runs):
    """How often each interval covers people's true mean, which is 0, and its mean width.

    Long interviews score higher, and the judge is half a point too generous. People rate two excerpts of each
    sampled interview.
    """
    random, covered, width = np.random.default_rng(11), Counter(), Counter()
    for _ in range(runs):
        level = random.normal(0, 0.6, interviews)
        sizes = np.where(level > 0, 12, 4)
        cluster = np.repeat(np.arange(interviews), sizes)
        truth = level[cluster] + random.normal(0, 0.6, len(cluster))
        judge = truth + 0.5 + random.normal(0, 0.2, interviews)[cluster] + random.normal(0, 0.3, len(cluster))
        chosen = ((np.cumsum(sizes) - sizes)[:sampled, None] + [0, 1]).ravel()
        people = Scores(truth[chosen] + random.normal(0, 0.3, len(chosen)), cluster[chosen])
        means = corpus_means(people, judge[chosen], Scores(judge, cluster), True, (-9, 9))
        for name in ("corrected", "people", "judge"):
            estimate = getattr(means, name)
            covered[name] += (estimate.low <= 0 <= estimate.high) / runs
            width[name] += (estimate.high - estimate.low) / runs
    return covered, width

"""A generous judge over a whole corpus, and people on a sample of it."""

from collections import Counter

import numpy as np

from earwitness.stats.corpus_mean import Scores, corpus_means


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

"""Scores from raters who are drawn afresh for each study, so that the true intraclass correlations are known."""

from typing import NamedTuple

import numpy as np

from earwitness.stats import icc
from earwitness.stats.resampling import estimate
from simulated_studies import ratings_of

ERROR = 0.6  # a variance, beside the items' 1
CORRELATION = 0.2  # of one interview's items
CUTS = (-1.6, -0.6, 0.4, 1.4)


class Design(NamedTuple):
    raters: int
    each: int  # how many of them answer an item
    interviews: int = 30
    per_interview: int = 4
    kept: float = 1  # the share of the answers that are not missing
    by_interview: bool = False  # An interview's items all go to the same raters.


DESIGNS = {
    "2 raters, complete": Design(2, 2),
    "3 raters, complete": Design(3, 3),
    "10 raters, complete": Design(10, 10),
    "3 raters, complete, 300 interviews": Design(3, 3, 300, 1),
    "2 raters, a quarter missing": Design(2, 2, kept=0.75),
    "2 of 3 raters an item": Design(3, 2),
    "3 of 15 raters an item": Design(15, 3),
    "2 of 8 raters an interview": Design(8, 2, by_interview=True),
    "3 of a crowd of 200 an item, 150 interviews": Design(200, 3, 150, 1),
}


def intraclass(ratings):
    if icc.is_complete(ratings):
        return icc.for_any_raters(estimate(icc.of_complete_table(ratings), ratings), ratings)
    return icc.of_incomplete_table(ratings)


def study(random, design, leniency):
    """Five-point scores. `leniency` is the raters' variance before the scores are cut into points."""
    items = design.interviews * design.per_interview
    interview = np.arange(items) // design.per_interview
    truth = random.normal(0, CORRELATION**0.5, design.interviews)[interview]
    truth += random.normal(0, (1 - CORRELATION) ** 0.5, items)
    chosen = np.argsort(random.random((items, design.raters)))[:, : design.each]
    rater = (chosen[interview] if design.by_interview else chosen).ravel()
    item = np.repeat(np.arange(items), design.each)
    scores = truth[item] + random.normal(0, leniency**0.5, design.raters)[rater]
    scores += random.normal(0, ERROR**0.5, len(item))
    kept = random.random(len(item)) < design.kept
    return ratings_of(item[kept], rater[kept], np.digitize(scores, CUTS)[kept], interview[item][kept])


def true_variances(leniency):
    """The item's, the rater's and the error's, from the covariances of scores that share an item or a rater."""
    random = np.random.default_rng(0)
    item, rater, error = random.normal(size=(3, 2, 1_000_000)) * np.sqrt([1, leniency, ERROR])[:, None, None]
    score = np.digitize(item[0] + rater[0] + error[0], CUTS)
    of_item = np.cov(score, np.digitize(item[0] + rater[1] + error[1], CUTS))[0, 1]
    of_rater = np.cov(score, np.digitize(item[1] + rater[0] + error[1], CUTS))[0, 1]
    return of_item, of_rater, score.var() - of_item - of_rater


def coverage(design, leniency, runs):
    """The share of runs whose interval holds the truth, for each of `icc.FORMS`."""
    item, rater, error = true_variances(leniency)
    random, hits = np.random.default_rng(7), np.zeros(3)
    for _ in range(runs):
        ratings = study(random, design, leniency)
        k = 1 / np.mean(1 / ratings.sizes)
        truths = item / (item + np.array([rater + error, (rater + error) / k, error]))
        found = intraclass(ratings).values()
        hits += [each.low <= truth <= each.high for each, truth in zip(found, truths, strict=True)]
    return hits / runs

"""Studies of pairs whose truth is known: pairs of one pairing are alike, and each rater has habits of their own."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np
from scipy.special import softmax

from earwitness.analysis import preference
from earwitness.analysis.criterion_answers import by_criterion
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.stats import davidson
from earwitness.stats.votes import Votes, share

CHOICES = {1.0: "left", 0.0: "right", 0.5: "tie"}


@dataclass(frozen=True)
class Design:
    strengths: tuple = (0.4, 0.0)  # The first is the person's, where there is one.
    pairings: int = 40
    each: int = 3  # pairs from a pairing
    raters: int = 3
    per_pair: int = 0  # raters of a pair; 0 for all
    by_pairing: float = 0.8  # standard deviations, in log-odds
    by_pair: float = 0.6
    habit: float = 0.5  # of a rater's own leaning to the left, and to ties
    taste: float = 0.0  # of a rater's own view of a system
    lean: float = 0.2
    tie: float = 0.0
    controls: int = 0
    careless: int = 0  # raters who follow only their habit
    person_left: float | None = None  # None: balanced


def simulate(design, rng):
    """Returns votes, and which of them are on control pairs. System 0 is on the correct side of those."""
    systems = len(design.strengths)
    meetings = np.array(list(combinations(range(systems), 2)))
    pairing = np.repeat(np.arange(design.pairings), design.each)
    first, second = meetings[rng.permutation(max(design.pairings, len(meetings)))[pairing] % len(meetings)].T
    strengths = np.array(design.strengths)
    gap = strengths[first] - strengths[second] + rng.normal(0, design.by_pairing, design.pairings)[pairing]
    gap = np.append(gap + rng.normal(0, design.by_pair, len(gap)), np.full(design.controls, 3.0))
    first = np.append(first, np.zeros(design.controls, int))
    second = np.append(second, np.full(design.controls, systems))
    pairing = np.append(pairing, design.pairings + np.arange(design.controls))
    is_left = rng.permutation(len(gap)) < len(gap) * (design.person_left or 0.5)
    per_pair = design.per_pair or design.raters
    item = np.repeat(np.arange(len(gap)), per_pair)
    rater = ((rng.integers(design.raters, size=len(gap))[:, None] + np.arange(per_pair)) % design.raters).ravel()
    taste = rng.normal(0, design.taste, (design.raters, systems + 1))
    seen = (gap[item] + taste[rater, first[item]] - taste[rater, second[item]]) * (rater >= design.careless)
    lead = np.where(is_left[item], seen, -seen) + rng.normal(design.lean, design.habit, design.raters)[rater]
    ties = np.full(design.raters, -np.inf)
    if design.tie:
        ties = rng.normal(np.log(design.tie), design.habit, design.raters)
    odds = softmax([lead / 2, -lead / 2, ties[rater]], axis=0)
    drawn = (rng.random(len(lead)) > odds.cumsum(axis=0)[:2]).sum(axis=0)
    left, right = np.where(is_left, first, second)[item], np.where(is_left, second, first)[item]
    return Votes(left, right, np.array([1, 0, 0.5])[drawn], item, pairing[item], rater), second[item] == systems


def rows(design, seed, human=True):
    """Returns one study as the rows of a ratings table."""
    votes, is_control = simulate(design, np.random.default_rng(seed))
    names = [f"model {number}" for number in range(len(design.strengths))] + ["control"]
    if human:
        names[0] = "human"
    found = []
    for at in range(len(votes)):
        left, right = votes.left[at], votes.right[at]
        truth = {left: "left", right: "right"}.get(0, "") if human or is_control[at] else ""
        found.append(
            RatingRow(
                f"pair {votes.item[at]}",
                f"R{votes.rater[at]}",
                CHOICES[votes.for_left[at]],
                "human" if human else "better",
                transcript=f"pairing {votes.pairing[at]}",
                drawn="control" if is_control[at] else "",
                truth=truth,
                left=names[left],
                right=names[right],
            )
        )
    return found


def verdict(design, seed):
    """Returns the verdict on one simulated study of which side is the person."""
    (answers,) = by_criterion(RatingsTable.from_rows(rows(design, seed)), [])
    return preference.of_people(answers, None, 0.1).accuracy.verdict


def figures(votes, systems):
    """Returns the first system's win share and strength, and the model's other terms."""
    own = votes.where((votes.left == 0) | (votes.right == 0))
    fit = davidson.fit(votes, systems)
    won = share(np.where(own.left == 0, own.for_left, 1 - own.for_left), own).estimate
    return {"share": won, "strength": fit.strengths[0], "position": fit.first_position, "tie": fit.tie}


@cache
def truths(design):
    """Returns what the figures come to over a great many pairings and raters."""
    huge = replace(design, pairings=150_000, each=1, raters=50_000, per_pair=1)
    votes, _ = simulate(huge, np.random.default_rng(0))
    return {name: found.value for name, found in figures(votes, len(design.strengths)).items()}


def coverage(design, runs, seed=1):
    """Returns how often each figure's interval holds its true value, where it has an interval."""
    rng = np.random.default_rng(seed)
    truth = truths(design)
    hits = {}
    for _ in range(runs):
        for name, found in figures(simulate(design, rng)[0], len(design.strengths)).items():
            if found.low is not None:
                hits.setdefault(name, []).append(found.low <= truth[name] <= found.high)
    return {name: float(np.mean(own)) for name, own in hits.items()}

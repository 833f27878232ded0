"""The figures of an exam. Whatever rests on one question is one cluster."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean, stdev

import numpy as np

from earwitness.domain.estimate import Estimate, Undefined
from earwitness.domain.simulation.exam import KINDS
from earwitness.simulation.exam.results import UNSTATED, Scores, Sitting, Spread
from earwitness.stats.correlation import fisher, pearson
from earwitness.stats.means import mean
from earwitness.stats.proportions import wilson
from earwitness.stats.sign_flip import sign_flip

WHEN = {"first": 1, "final": None}


def share(outcomes: Iterable[tuple[str, bool]]) -> Estimate:
    """Wilson's interval, at the size of an independent sample that would be as precise. Each outcome has its question.

    That size is held between the number of questions and the number of outcomes, and is the former where
    outcomes do not vary.
    """
    found = defaultdict[str, list[bool]](list)
    for question, is_so in outcomes:
        found[question].append(is_so)
    hits, sizes = np.array([[sum(own), len(own)] for own in found.values()]).reshape(-1, 2).T
    if not (n := int(sizes.sum())):
        return Estimate(None, reason=Undefined.NO_CASES)
    value, clusters = float(hits.sum() / n), len(found)
    variance = float(((hits - value * sizes) ** 2).sum() / n**2 * clusters / max(clusters - 1, 1))
    size = min(max(value * (1 - value) / variance, clusters), n) if variance > 1e-15 else clusters
    return replace(wilson(value * size, size, Undefined.NO_CASES), value=value, n=n, clusters=clusters)


def scores(sittings: Sequence[Sitting], attempts: int) -> Scores:
    asked = [(each, answer) for each in sittings for answer in each.follow_ups]
    kinds = [kind for kind in (*KINDS, UNSTATED) if any(answer.kind == kind for _, answer in asked)]
    groups = {
        "overall": asked,
        **{kind: [(each, answer) for each, answer in asked if answer.kind == kind] for kind in kinds},
        "after right": [(each, answer) for each, answer in asked if each.is_right_by()],
        "after wrong": [(each, answer) for each, answer in asked if not each.is_right_by()],
    }
    return Scores(
        tuple(share((each.question, each.is_right_by(n)) for each in sittings) for n in range(1, attempts + 1)),
        {name: share((each.question, answer.is_correct) for each, answer in own) for name, own in groups.items()}
        if asked
        else {},
    )


def length_and_score(sittings: Sequence[Sitting], attempt: int) -> Estimate:
    """Among the answers given at that attempt. Its interval counts each question once, however often it was run."""
    given = [(each.question, answer) for each in sittings for answer in each.attempts[attempt - 1 : attempt]]
    found = pearson(*np.array([(a.words, a.is_correct) for _, a in given], dtype=float).reshape(-1, 2).T)
    return replace(found if found.value is None else fisher(found.value, len(dict(given))), n=len(given))


def _by_question(sittings: Iterable[Sitting], attempt: int | None) -> dict[str, dict[int, bool]]:
    found = defaultdict[str, dict[int, bool]](dict)
    for each in sittings:
        found[each.question][each.repeat] = each.is_right_by(attempt)
    return found


def spread(sittings: Sequence[Sitting], attempt: int | None) -> Spread | None:
    repeats = sorted({each.repeat for each in sittings})
    whole = [own for own in _by_question(sittings, attempt).values() if len(own) == len(repeats)]
    if len(repeats) < 2 or not whole:
        return None
    accuracies = tuple(fmean(own[repeat] for own in whole) for repeat in repeats)
    return Spread(len(whole), accuracies, stdev(accuracies))


def gap(original: Sequence[Sitting], modified: Sequence[Sitting], attempt: int | None) -> tuple[Estimate, float] | None:
    """With the p of a sign-flip test. None if they share no question."""
    first, second = (_by_question(side, attempt) for side in (original, modified))
    if not (both := sorted(first.keys() & second.keys())):
        return None
    differences = [fmean(first[question].values()) - fmean(second[question].values()) for question in both]
    return mean(differences, both, (-1, 1)), sign_flip(differences)

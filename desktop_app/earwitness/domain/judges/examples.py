"""Choosing a judge's examples so that they cover the labels, and its mistakes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from earwitness.domain.judges.judge import Example
from earwitness.domain.rating.values import Value, chosen_in

Mistake = tuple[str, Value, Value]  # a criterion, the final label, and the judge's answer


class Candidate(NamedTuple):
    example: Example
    interview: str
    mistakes: frozenset[Mistake]
    is_clear: bool  # No label of it is in dispute.
    words: int


def _labels(example: Example) -> set[tuple[str, Value]]:
    found: set[tuple[str, Value]] = set()
    for answer in example.answers:
        members: Sequence[Value] = chosen_in(answer.value) or [answer.value]
        found.update((answer.criterion, member) for member in members)
    return found


def choose(candidates: Sequence[Candidate], count: int, first: Sequence[Example] = ()) -> tuple[Example, ...]:
    """Takes the `first`, and then one at a time the candidate that adds most, up to `count` in all.

    In order of weight, that is: labels not yet shown, a label shown least so far, an interview not yet used, labels on
    which people agree, the judge's commonest mistakes not yet shown, and a length near the usual one.
    """
    how_often = Counter(mistake for each in candidates for mistake in each.mistakes)
    lengths = sorted(each.words for each in candidates)
    labels_of = {each.example.item: _labels(each.example) for each in candidates}
    shown: Counter[tuple[str, Value]] = Counter()
    interviews: Counter[str] = Counter()

    def worth(candidate: Candidate) -> tuple[int, ...]:
        labels = labels_of[candidate.example.item]
        return (
            sum(not shown[label] for label in labels),
            -min(shown[label] for label in labels),
            -interviews[candidate.interview],
            candidate.is_clear,
            sum(how_often[mistake] for mistake in candidate.mistakes),
            -abs(candidate.words - lengths[len(lengths) // 2]),
        )

    left = list(candidates)
    chosen: list[Example] = []
    while left and len(chosen) < count:
        if len(chosen) < len(first):
            best = next(each for each in left if each.example == first[len(chosen)])
        else:
            best = max(left, key=worth)
        left.remove(best)
        chosen.append(best.example)
        shown.update(labels_of[best.example.item])
        interviews[best.interview] += 1
        for mistake in best.mistakes:
            how_often[mistake] = 0
    return tuple(chosen)

"""The final label on each thing rated, and how far its raters were apart."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from earwitness.domain.rating.rating import Slot
from earwitness.domain.rating.values import Point, Value, chosen_in
from earwitness.domain.studies.rubric import Criterion

RULE = (
    "The final label is the adjudicated one. Otherwise it is people's consensus, from their counted answers: the "
    "median on an ordered scale, and the lower of two; the commonest label; or the options that over half chose. "
    "A tie between labels or on an option is left open, as is whatever half or more called not applicable."
)


class Basis(StrEnum):
    ADJUDICATED = "adjudicated"
    UNANIMOUS = "unanimous"
    CONSENSUS = "consensus"
    SINGLE = "single"
    OPEN = "open"

    @property
    def label(self) -> str:
        return {"single": "One rater alone", "open": "Tied, and open"}.get(self, self.capitalize())


class Opinion(NamedTuple):
    rater: str
    value: Value
    note: str


class Label(NamedTuple):
    item: str
    slot: Slot
    value: Value | None
    basis: Basis
    spread: float
    people: tuple[Opinion, ...]
    judges: tuple[Opinion, ...]
    adjudicator: str = ""
    declined: tuple[str, ...] = ()  # who called it not applicable
    in_conflict: tuple[str, ...] = ()  # whose two answers wait for the lead


def _place(criterion: Criterion, value: Value) -> float:
    """Places a value as the statistics do: by number if every point is one, and otherwise in the order listed."""
    is_numbered = not any(isinstance(option.value, str) for option in criterion.options)
    return float(value) if is_numbered and isinstance(value, int | float) else criterion.points.index(value)


def consensus(criterion: Criterion, values: Sequence[Value], declined: int = 0) -> tuple[Value | None, Basis]:
    """Returns the label that people's answers give under `RULE`, and its basis.

    `declined` counts those who called the question not applicable.
    """
    if declined >= len(values):
        return None, Basis.OPEN
    counts = Counter(values).most_common(2)
    if len(counts) == 1:
        if declined:
            return values[0], Basis.CONSENSUS
        return values[0], Basis.UNANIMOUS if len(values) > 1 else Basis.SINGLE
    if isinstance(values[0], tuple):
        return _majority_options(criterion, values)
    if criterion.level and criterion.level.is_ordered:
        in_order = sorted(values, key=lambda value: _place(criterion, value))
        return in_order[(len(values) - 1) // 2], Basis.CONSENSUS
    (commonest, most), (_, second_most) = counts
    if most == second_most:
        return None, Basis.OPEN
    return commonest, Basis.CONSENSUS


def _majority_options(criterion: Criterion, values: Sequence[Value]) -> tuple[Value | None, Basis]:
    chosen: Counter[Point] = Counter()
    for value in values:
        chosen.update(chosen_in(value))
    if any(2 * count == len(values) for count in chosen.values()):
        return None, Basis.OPEN
    return tuple(point for point in criterion.points if 2 * chosen[point] > len(values)), Basis.CONSENSUS


def spread(criterion: Criterion, values: Sequence[Value], declined: int = 0) -> float:
    """Returns the mean distance between two answers, from 0 to 1 on every scale, so that criteria share one list."""
    counts = Counter(values)
    total = sum(counts[a] * counts[b] * _distance(criterion, a, b) for a, b in combinations(counts, 2))
    total += declined * len(values)  # "Not applicable" is as far from every answer as can be.
    if not total:
        return total
    raters = len(values) + declined
    return total / (raters * (raters - 1) / 2)


def _distance(criterion: Criterion, a: Value, b: Value) -> float:
    if criterion.level and criterion.level.is_ordered:
        if criterion.options:
            places = [_place(criterion, option.value) for option in criterion.options]
        else:
            places = [_place(criterion, criterion.points[0]), _place(criterion, criterion.points[-1])]
        return abs(_place(criterion, a) - _place(criterion, b)) / (max(places) - min(places))
    first = set(chosen_in(a))
    second = set(chosen_in(b))
    return 1 - len(first & second) / len(first | second)

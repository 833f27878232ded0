"""The final label on each thing rated, and how far its raters were apart."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from earwitness.domain.rating.rating import Slot
from earwitness.domain.rating.values import Point, Value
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
    """As in the statistics: by number if every point is one, and otherwise in the order listed."""
    is_numbered = not any(isinstance(option.value, str) for option in criterion.options)
    return float(value) if is_numbered and isinstance(value, int | float) else criterion.points.index(value)


def _members(value: Value) -> tuple[Point, ...]:
    return value if isinstance(value, tuple) else (value,)


def consensus(criterion: Criterion, values: Sequence[Value], declined: int = 0) -> tuple[Value | None, Basis]:
    if declined >= len(values):
        return None, Basis.OPEN
    counts = Counter(values).most_common()
    if len(counts) < 2:
        return values[0], Basis.CONSENSUS if declined else Basis.UNANIMOUS if len(values) > 1 else Basis.SINGLE
    if isinstance(values[0], tuple):
        chosen = Counter(point for value in values for point in _members(value))
        is_tied = any(2 * n == len(values) for n in chosen.values())
        found = tuple(p for p in criterion.points if 2 * chosen[p] > len(values))
        return (None, Basis.OPEN) if is_tied else (found, Basis.CONSENSUS)
    if criterion.level and criterion.level.is_ordered:
        return sorted(values, key=lambda value: _place(criterion, value))[(len(values) - 1) // 2], Basis.CONSENSUS
    return (None, Basis.OPEN) if counts[0][1] == counts[1][1] else (counts[0][0], Basis.CONSENSUS)


def spread(criterion: Criterion, values: Sequence[Value], declined: int = 0) -> float:
    """The mean distance between two answers, from 0 to 1 on every scale, so that criteria share one list."""

    def distance(a: Value, b: Value) -> float:
        if criterion.level and criterion.level.is_ordered:
            ends = [_place(criterion, o.value) for o in criterion.options] or [
                _place(criterion, criterion.points[n]) for n in (0, -1)
            ]
            return abs(_place(criterion, a) - _place(criterion, b)) / (max(ends) - min(ends))
        return 1 - len({*_members(a)} & {*_members(b)}) / len({*_members(a), *_members(b)})

    counts = Counter(values)
    total = sum(counts[a] * counts[b] * distance(a, b) for a, b in combinations(counts, 2))
    total, raters = total + declined * len(values), len(values) + declined
    return total and total / (raters * (raters - 1) / 2)

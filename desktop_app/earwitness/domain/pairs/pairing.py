"""A pairing of two interviews, and the pairs of excerpts that it gives."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from earwitness.domain.pairs.drawn_pair import LIKE_ANSWERS, DrawnPair, Match, answer_words, length_ratio
from earwitness.domain.pairs.questions import Question, is_same
from earwitness.domain.studies.draw import CLOSE_ENOUGH
from earwitness.domain.studies.excerpts import Interview, Span

_FEWEST_WORDS = 10
_NEIGHBOURS = 3  # in length, on either side, that each excerpt is tried with

Windows = dict[int, Span]  # the excerpts of one size that are free, by the index of their first exchange


@dataclass(frozen=True)
class Material:
    """The interviews that pairs can be drawn from, with what is known of each."""

    interviews: Sequence[Interview]
    topic_of: Callable[[Interview], str]
    questions_of: Callable[[Interview], Sequence[Question]]
    taken_of: Callable[[Interview], Collection[int]]  # the indexes of the turns that raters see elsewhere

    def have_one_topic(self, interview: Interview, other: Interview) -> bool:
        """Says whether two interviews are known to be on the same topic."""
        return bool(self.topic_of(interview)) and self.topic_of(interview) == self.topic_of(other)


class FreeTurns:
    """What an interview has yet to give."""

    def __init__(self, interview: Interview, taken: Collection[int]) -> None:
        self.interview = interview
        self._is_free = [not any(at in taken for at in range(*exchange)) for exchange in interview.exchanges]

    def windows(self, size: int) -> Windows:
        """Returns every excerpt of this many exchanges that is free, and of an allowed length."""
        found = {}
        in_a_row = 0
        for at, is_free in enumerate(self._is_free):
            in_a_row = in_a_row + 1 if is_free else 0
            if in_a_row >= size:
                span = self.interview.span_of_exchanges(at + 1 - size, at + 1)
                if span.is_allowed:
                    found[at + 1 - size] = span
        return found

    def has_room(self, size: int) -> bool:
        """Says whether any excerpt is free that could stand for one of this many exchanges."""
        return any(map(self.windows, sizes_in_order(size)))

    def take(self, span: Span) -> None:
        """Counts an excerpt as given."""
        for at, (start, _) in enumerate(self.interview.exchanges):
            if span.start <= start < span.stop:
                self._is_free[at] = False


def sizes_in_order(size: int) -> list[int]:
    """Returns the numbers of exchanges that a side may have, the nearest to the one asked for first."""
    if size == 1:
        return [1]
    return sorted(range(1, 2 * size + 1), key=lambda other: (abs(other - size), other))


class Pairing:
    """Two interviews of different systems. Its pairs have the first on the left, until sides are dealt."""

    def __init__(self, first: Interview, second: Interview, material: Material, size: int, random: Random) -> None:
        self._first = FreeTurns(first, material.taken_of(first))
        self._second = FreeTurns(second, material.taken_of(second))
        self._material = material
        self._size = size
        self._random = random

    @cached_property
    def _same_questions(self) -> dict[int, list[int]]:
        """For each exchange of the first interview, those of the second that ask the same."""
        found = defaultdict(list)
        others = self._material.questions_of(self._second.interview)
        for at, question in enumerate(self._material.questions_of(self._first.interview)):
            if question:
                found[at] = [other_at for other_at, other in enumerate(others) if is_same(question, other)]
        return found

    def pairs(self) -> Iterator[DrawnPair]:
        """Yields pairs that share no turn, the best matched first, as long as there is room for an excerpt."""
        for given in range(min(free.interview.capacity(self._size) for free in (self._first, self._second))):
            sizes = sizes_in_order(self._size)
            own = {size: self._first.windows(size) for size in sizes}
            other = {size: self._second.windows(size) for size in sizes}
            if not any(own.values()) or not any(other.values()):
                return
            own_telling, other_telling = _telling(own), _telling(other)
            if any(own_telling.values()) and any(other_telling.values()):
                own, other = own_telling, other_telling
            elif given:
                return
            left, right = self._best(own, other)
            self._first.take(left)
            self._second.take(right)
            yield DrawnPair(left, right, self._matched(left, right))

    def _best(self, own: dict[int, Windows], other: dict[int, Windows]) -> tuple[Span, Span]:
        """Returns a random one of the best kind of pair that is close enough in length, or else the closest.

        Sides of one length can still differ in who does the talking, so pairs with answers of like length come first.
        """
        closest = []
        even: list[tuple[Span, Span]] = []
        for candidates in self._candidates(own, other):
            if even and candidates and len(set(map(_exchanges, candidates[0]))) > 1:
                break
            close = [each for each in candidates if _ratio(each) <= CLOSE_ENOUGH]
            if alike := [each for each in close if _answers_ratio(each) <= LIKE_ANSWERS]:
                return self._random.choice(alike)
            even += close
            if candidates:
                closest.append(min(candidates, key=_ratio))
        return min(even, key=_answers_ratio) if even else min(closest, key=_ratio)

    def _candidates(self, own: dict[int, Windows], other: dict[int, Windows]) -> Iterator[list[tuple[Span, Span]]]:
        """Yields ever worse kinds of pair. A difference in the number of turns shows at a glance, so it comes last."""
        equal = [(size, size) for size in own]
        about_right = [sizes for sizes in equal if abs(sizes[0] - self._size) <= 1]
        unequal = [(size, other_size) for size in own for other_size in other if size != other_size]
        unequal.sort(key=lambda sizes: abs(sizes[0] - sizes[1]))
        for size, other_size in about_right:
            yield self._on_one_question(own[size], other[other_size])
        for size, other_size in equal:
            yield _by_length(own[size], other[other_size])
        for size, other_size in unequal:
            yield self._on_one_question(own[size], other[other_size])
            yield _by_length(own[size], other[other_size])

    def _on_one_question(self, own: Windows, other: Windows) -> list[tuple[Span, Span]]:
        found = []
        for at, span in own.items():
            found += [(span, other[other_at]) for other_at in self._same_questions[at] if other_at in other]
        return found

    def _matched(self, left: Span, right: Span) -> frozenset[Match]:
        matched = set()
        if _ratio((left, right)) <= CLOSE_ENOUGH:
            matched.add(Match.LENGTH)
        if _first_exchange(right) in self._same_questions[_first_exchange(left)]:
            matched.add(Match.QUESTION)
        if self._material.have_one_topic(left.interview, right.interview):
            matched.add(Match.TOPIC)
        return frozenset(matched)


def _telling(windows: dict[int, Windows]) -> dict[int, Windows]:
    """Leaves out the excerpts in which the participant says too little to judge, such as "Yes, I'm ready"."""
    found = {}
    for size, own in windows.items():
        found[size] = {at: span for at, span in own.items() if answer_words(span) >= _FEWEST_WORDS}
    return found


def _by_length(own: Windows, other: Windows) -> list[tuple[Span, Span]]:
    """Returns each of one interview's excerpts with those of the other's that are nearest in length."""
    in_order = sorted(other.values(), key=lambda span: span.words)
    found = []
    for span in own.values():
        at = bisect_left(in_order, span.words, key=lambda each: each.words)
        found += [(span, each) for each in in_order[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]]
    return found


def _exchanges(span: Span) -> int:
    return sum(span.start <= start < span.stop for start, _ in span.interview.exchanges)


def _answers_ratio(spans: tuple[Span, Span]) -> float:
    return length_ratio(*map(answer_words, spans))


def _ratio(spans: tuple[Span, Span]) -> float:
    return length_ratio(spans[0].words, spans[1].words)


def _first_exchange(span: Span) -> int:
    return [start for start, _ in span.interview.exchanges].index(span.start)

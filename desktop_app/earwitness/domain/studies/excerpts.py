"""Where an interview can be cut."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

from earwitness.domain.transcripts.transcript import Outline

# A question, perhaps in several turns, up to the last answer before the next question.
_EXCHANGE = re.compile("i[io]*+p(?:[po]*p)?")
_MOST_WINDOWS = 24
_CHUNK = 10


@lru_cache(maxsize=1024)  # Most interviews alternate, and so differ only in length.
def _exchanges(roles: str) -> Sequence[tuple[int, int]]:
    return tuple(match.span() for match in _EXCHANGE.finditer(roles, 0, roles.rfind("p") + 1))


@dataclass(frozen=True, eq=False)
class Interview:
    revision: str
    outline: Outline
    group: str = ""

    @cached_property
    def exchanges(self) -> Sequence[tuple[int, int]]:
        """Each exchange as a slice of the turns."""
        return _exchanges(self.outline.roles)

    @cached_property
    def _words_before(self) -> list[int]:
        return [0, *accumulate(self.outline.words)]

    def span(self, start: int, stop: int) -> "Span":
        return Span(self, start, stop, self._words_before[stop] - self._words_before[start])

    def cells(self, size: int) -> list["Span"]:
        """The whole interview, cut in one fixed way into excerpts of about that many exchanges."""
        exchanges = self.exchanges
        count = max(1, (2 * len(exchanges) + size) // (2 * size))
        edges = [len(exchanges) * n // count for n in range(count + 1)]
        return [self.span(exchanges[start][0], exchanges[stop - 1][1]) for start, stop in pairwise(edges)]

    def chunks(self) -> list["Span"]:
        """Of ten turns. A last one of under five joins the one before."""
        total = len(self.outline.roles)
        starts = [at for at in range(0, total, _CHUNK) if not at or total - at >= _CHUNK // 2]
        return [self.span(start, stop) for start, stop in pairwise([*starts, total])]

    def answers(self) -> list["Span"]:
        """Each exchange, together with the one before it."""
        return [self.span(self.exchanges[max(at - 1, 0)][0], stop) for at, (_, stop) in enumerate(self.exchanges)]

    def capacity(self, size: int) -> int:
        """How many excerpts fit without overlap. An interview shorter than one gives what it has."""
        return max(len(self.exchanges) // size, min(len(self.exchanges), 1))


class Span(NamedTuple):
    interview: Interview
    start: int  # a slice of the turns
    stop: int
    words: int


class Stretch(NamedTuple):
    """The exchanges set aside for one excerpt. Stretches never overlap, so excerpts cannot."""

    interview: Interview
    start: int  # a slice of the exchanges
    stop: int

    def windows(self, sizes: Iterable[int], random: Random) -> list[Span]:
        exchanges, found = self.interview.exchanges, []
        for size in sorted({min(size, self.stop - self.start) for size in sizes if size > 0}):
            starts = range(self.start, self.stop - size + 1)
            for first in starts if len(starts) <= _MOST_WINDOWS else random.sample(starts, _MOST_WINDOWS):
                found.append(self.interview.span(exchanges[first][0], exchanges[first + size - 1][1]))
        return found


def stretches(interview: Interview, count: int, random: Random) -> list[Stretch]:
    """Cuts an interview into `count` nearly equal stretches."""
    each, extra = divmod(len(interview.exchanges), count)
    lengths = [each + 1] * extra + [each] * (count - extra)
    random.shuffle(lengths)
    return [Stretch(interview, start, stop) for start, stop in pairwise([0, *accumulate(lengths)])]

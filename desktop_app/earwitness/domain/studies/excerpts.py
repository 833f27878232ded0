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
    """A transcript as a draw sees it: who speaks in each turn and for how long, but not the text."""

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
        """Returns a slice of the turns, with its length in words."""
        return Span(self, start, stop, self._words_before[stop] - self._words_before[start])

    def span_of_exchanges(self, start: int, stop: int) -> "Span":
        """Returns the turns that a slice of the exchanges covers."""
        first_turn, _ = self.exchanges[start]
        _, stop_turn = self.exchanges[stop - 1]
        return self.span(first_turn, stop_turn)

    def whole(self) -> "Span":
        """Returns all of the turns."""
        return self.span(0, len(self.outline.roles))

    def cells(self, size: int) -> list["Span"]:
        """Cuts the whole interview, in one fixed way, into excerpts of about that many exchanges."""
        exchanges = self.exchanges
        count = max(1, (2 * len(exchanges) + size) // (2 * size))
        edges = [len(exchanges) * n // count for n in range(count + 1)]
        return [self.span_of_exchanges(start, stop) for start, stop in pairwise(edges)]

    def chunks(self) -> list["Span"]:
        """Cuts the interview into chunks of ten turns. A last one of under five joins the one before."""
        total = len(self.outline.roles)
        starts = [at for at in range(0, total, _CHUNK) if not at or total - at >= _CHUNK // 2]
        return [self.span(start, stop) for start, stop in pairwise([*starts, total])]

    def answers(self) -> list["Span"]:
        """Returns each exchange, together with the one before it."""
        return [self.span_of_exchanges(max(at - 1, 0), at + 1) for at in range(len(self.exchanges))]

    def capacity(self, size: int) -> int:
        """Returns how many excerpts fit without overlap. An interview shorter than one gives what it has."""
        return max(len(self.exchanges) // size, min(len(self.exchanges), 1))


class Span(NamedTuple):
    """The turns of an interview that make one item."""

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
        """Returns the excerpts of these sizes that fit in the stretch, or a sample of them where there are many."""
        found = []
        for size in sorted({min(size, self.stop - self.start) for size in sizes if size > 0}):
            starts: Sequence[int] = range(self.start, self.stop - size + 1)
            if len(starts) > _MOST_WINDOWS:
                starts = random.sample(starts, _MOST_WINDOWS)
            found += [self.interview.span_of_exchanges(first, first + size) for first in starts]
        return found


def stretches(interview: Interview, count: int, random: Random) -> list[Stretch]:
    """Cuts an interview into `count` nearly equal stretches."""
    each, extra = divmod(len(interview.exchanges), count)
    lengths = [each + 1] * extra + [each] * (count - extra)
    random.shuffle(lengths)
    return [Stretch(interview, start, stop) for start, stop in pairwise([0, *accumulate(lengths)])]

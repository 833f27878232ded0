"""The words that a rater has selected, and how keys move them. A selection is always of whole words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.text_shape import TurnShape

_ENDS_A_SENTENCE = re.compile(r"[.!?…。！？؟۔।][\"'”’»)\]」』]*$")
_TITLES = ("Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.", "e.g.", "i.e.")


class Place(NamedTuple):
    """A point between two characters of a turn."""

    turn: int
    offset: int


class Stride(Enum):
    WORD = auto()
    SENTENCE = auto()
    TURN = auto()


def sentence_starts(text: str, shape: TurnShape) -> list[int]:
    """Returns the numbers, from 0, of the words of a turn that begin a sentence or a line."""
    found = []
    has_ended = True
    before = 0
    for number, (start, end) in enumerate(zip(shape.starts, shape.ends, strict=True)):
        if has_ended or "\n" in text[before:start]:
            found.append(number)
        word = text[start:end]
        has_ended = bool(_ENDS_A_SENTENCE.search(word)) and word not in _TITLES
        before = end
    return found


class Selection:
    """Runs from an anchor to a focus, which is the end that moves. Both are numbers of words, through all the turns."""

    def __init__(self, texts: Mapping[int, str]) -> None:
        """`texts` has the turns that can be coded, by number."""
        self._starts: list[Place] = []
        self._ends: list[Place] = []
        self._firsts: dict[Stride, list[int]] = {Stride.SENTENCE: [], Stride.TURN: []}
        for number, text in texts.items():
            self._take_in(number, text)
        self._firsts[Stride.WORD] = list(range(len(self._starts)))
        self._anchor = self._focus = -1

    def _take_in(self, number: int, text: str) -> None:
        shape = TurnShape.of(text)
        if shape.starts:
            self._firsts[Stride.TURN].append(len(self._starts))
        self._firsts[Stride.SENTENCE] += [len(self._starts) + word for word in sentence_starts(text, shape)]
        self._starts += [Place(number, start) for start in shape.starts]
        self._ends += [Place(number, end) for end in shape.ends]

    def __bool__(self) -> bool:
        return self._anchor >= 0

    @property
    def start(self) -> Place:
        return self._starts[min(self._anchor, self._focus)]

    @property
    def end(self) -> Place:
        return self._ends[max(self._anchor, self._focus)]

    @property
    def focus(self) -> Place:
        """The start of the word that moves, which is the one to keep in view."""
        return self._starts[self._focus]

    def clear(self) -> None:
        """Selects nothing."""
        self._anchor = self._focus = -1

    def cover(self, start: Place, end: Place) -> None:
        """Selects every word that has a character between two places, or that an empty stretch touches."""
        first = bisect_right(self._ends, start) if start < end else bisect_left(self._ends, start)
        last = (bisect_left(self._starts, end) if start < end else bisect_right(self._starts, end)) - 1
        self._anchor, self._focus = (first, last) if first <= last else (-1, -1)

    def begin(self, place: Place, stride: Stride) -> None:
        """Selects the first word, sentence or turn that starts at this place or after it, or else the last."""
        firsts = self._firsts[stride]
        if firsts:
            self._select(stride, bisect_left(firsts, bisect_left(self._starts, place)))

    def move(self, stride: Stride, step: int) -> None:
        """Selects the word, sentence or turn after the selection (`step` 1) or before it (-1).

        From part of a sentence or turn, it takes the whole of that one first. From several words, back is the first.
        """
        first, last = sorted((self._anchor, self._focus))
        if stride is Stride.WORD and first < last:
            first += 1
        self._select(stride, bisect_right(self._firsts[stride], last + 1 if step > 0 else first - 1) - 1)

    def extend(self, stride: Stride, step: int) -> None:
        """Moves the focus to the next or previous edge of a word, sentence or turn."""
        firsts = self._firsts[stride]
        is_forward = self._focus > self._anchor or (self._focus == self._anchor and step > 0)
        edges = [first - 1 for first in (*firsts[1:], len(self._starts))] if is_forward else firsts
        at = bisect_right(edges, self._focus) if step > 0 else bisect_left(edges, self._focus) - 1
        if 0 <= at < len(edges):
            self._focus = edges[at]

    def move_start(self, step: int) -> None:
        """Moves the first word one on or one back, and leaves the last."""
        first, last = sorted((self._anchor, self._focus))
        self._anchor, self._focus = max(0, min(first + step, last)), last

    def _select(self, stride: Stride, index: int) -> None:
        firsts = self._firsts[stride]
        index = max(0, min(index, len(firsts) - 1))
        self._anchor = firsts[index]
        self._focus = (firsts[index + 1] if index + 1 < len(firsts) else len(self._starts)) - 1

    def passages(self, code: str) -> list[Passage]:
        """Returns the selected words with a code: one passage for each turn that they are in."""
        if not self:
            return []
        found: dict[int, Passage] = {}
        for word in range(min(self._anchor, self._focus), max(self._anchor, self._focus) + 1):
            turn, end = self._ends[word]
            start = found[turn].start if turn in found else self._starts[word].offset
            found[turn] = Passage(turn, start, end, code)
        return list(found.values())

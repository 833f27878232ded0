"""Where the words of an item are, without the words. It is all that agreement on passages needs of a text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from earwitness.domain.errors import InputError
from earwitness.domain.passages.passage import Passage
from earwitness.domain.words import UNSPACED, listed, quoted

_MARKS = "\u0300-\u036f\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u3099\u309a\ufe00-\ufe0f"
# A word is what stands between spaces. In a script without spaces it is one character, with its marks.
_WORD = re.compile(rf"{UNSPACED.pattern}[{_MARKS}]*|[^\s{UNSPACED.pattern[1:-1]}]+")
_WRITTEN_TURN = re.compile(r"([1-9]\d{0,6}):((?: \+?\d{1,8})*)", re.ASCII)


class TurnShape(NamedTuple):
    """The length of a turn, and where each of its words starts and ends."""

    length: int
    starts: tuple[int, ...]
    ends: tuple[int, ...]

    @classmethod
    def of(cls, text: str) -> "TurnShape":
        """Returns the shape of a turn's text."""
        spans = [word.span() for word in _WORD.finditer(text)]
        return cls(len(text), tuple(start for start, _ in spans), tuple(end for _, end in spans))

    def words_in(self, start: int, end: int) -> range:
        """Returns the numbers, from 0, of the words that have a character in this stretch."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))


@dataclass(frozen=True)
class TextShape:
    """The turns of an item that can be coded, by number."""

    turns: Mapping[int, TurnShape]

    @classmethod
    def of(cls, texts: Mapping[int, str]) -> "TextShape":
        """Returns the shape of these turns."""
        return cls({number: TurnShape.of(text) for number, text in texts.items()})

    def on_whole_words(self, passage: Passage) -> Passage | None:
        """Returns the passage from the start of its first word to the end of its last, or None if it has no word."""
        turn = self.turns[passage.turn]
        words = turn.words_in(passage.start, passage.end)
        return replace(passage, start=turn.starts[words[0]], end=turn.ends[words[-1]]) if words else None

    def check(self, passages: Iterable[Passage]) -> None:
        """Raises `InputError` if a passage is outside the text."""
        check_within(passages, {number: turn.length for number, turn in self.turns.items()})

    def written(self) -> str:
        """Returns the shape as a table's cell: `2: 3 5 +2 4` is turn 2, with words of 3, 5 and 4 characters.

        `+2` is a gap other than the usual one, which is 1 between words and 0 at either end. Turns are parted by `;`.
        """
        turns = []
        for number, turn in self.turns.items():
            parts = [f"{number}:"]
            at = 0
            for start, end in zip(turn.starts, turn.ends, strict=True):
                if start - at != (1 if at else 0):
                    parts.append(f"+{start - at}")
                parts.append(str(end - start))
                at = end
            if turn.length > at:
                parts.append(f"+{turn.length - at}")
            turns.append(" ".join(parts))
        return ";".join(turns) or ";"

    @classmethod
    def read(cls, cell: str) -> "TextShape":
        """Reads what `written` wrote, or raises `InputError`."""
        turns = {}
        for part in filter(None, cell.split(";")):
            found = _WRITTEN_TURN.fullmatch(part)
            if not found:
                raise InputError(f"the text_shape {quoted(part)} is not as it was exported.")
            starts = []
            ends = []
            at = 0
            gap = None
            for entry in found[2].split():
                if entry.startswith("+"):
                    gap = int(entry)
                    continue
                if gap is None:
                    gap = 1 if at else 0
                starts.append(at + gap)
                at += gap + int(entry)
                ends.append(at)
                gap = None
            turns[int(found[1])] = TurnShape(at + (gap or 0), tuple(starts), tuple(ends))
        return cls(turns)


def check_within(passages: Iterable[Passage], lengths: Mapping[int, int]) -> None:
    """Raises `InputError` if a passage is outside the turns that can be coded, which have these lengths."""
    for passage in passages:
        if passage.turn not in lengths:
            allowed = f"Those that can be are {listed(lengths)}." if lengths else "None of its turns can be."
            raise InputError(f"a passage is in turn {passage.turn}, which cannot be coded in this item. {allowed}")
        if not 0 <= passage.start < passage.end <= lengths[passage.turn]:
            raise InputError(
                f"a passage runs from {passage.start:,} to {passage.end:,} in turn {passage.turn}, which has "
                f"{lengths[passage.turn]:,} characters."
            )

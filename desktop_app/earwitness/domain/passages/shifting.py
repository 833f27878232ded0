"""Keeping passages on their words when the text around them changes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from earwitness.domain.passages.passage import Passage, in_order

_PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)
_MOST_COMPARED_IN_FULL = 3000  # pieces


class Change(NamedTuple):
    """A stretch of a turn that was replaced by text of another length, perhaps none."""

    start: int
    end: int
    length: int


class Moved(NamedTuple):
    """How a permanent redaction changed one turn of an item."""

    item: str
    turn: int
    changes: Sequence[Change]


def by_item(moved: Iterable[Moved]) -> dict[str, dict[int, Sequence[Change]]]:
    """Returns the changes of one redaction by item and then by turn."""
    found: dict[str, dict[int, Sequence[Change]]] = {}
    for item, turn, changes in moved:
        found.setdefault(item, {})[turn] = changes
    return found


def changes_between(before: str, after: str) -> list[Change]:
    """Works out how one text became another, word by word. Where the replacements are known, use those."""
    if before == after:
        return []
    old = _PIECE.findall(before)
    new = _PIECE.findall(after)
    old_at = [0, *accumulate(map(len, old))]
    new_at = [0, *accumulate(map(len, new))]
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _MOST_COMPARED_IN_FULL)
    found = []
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        if tag != "equal":
            found.append(Change(old_at[i], old_at[i_end], new_at[j_end] - new_at[j]))
    return found


def shifted(passage: Passage, changes: Sequence[Change]) -> Passage | None:
    """Returns where a passage is after these changes to its turn, which are in order.

    One that had any part of a replaced stretch has all of the replacement. It is None if none of its text is left.
    """
    start = passage.start
    end = passage.end
    for change in changes:
        growth = change.length - (change.end - change.start)
        if change.end <= passage.start:
            start += growth
        elif change.start < passage.start:
            start -= passage.start - change.start
        if change.start < passage.end:
            end += growth + max(change.end - passage.end, 0)
    return replace(passage, start=start, end=end) if start < end else None


def all_shifted(passages: Iterable[Passage], changes: Mapping[int, Sequence[Change]]) -> tuple[Passage, ...]:
    """Shifts an answer's passages, given the changes to each turn."""
    return in_order(filter(None, (shifted(passage, changes.get(passage.turn, ())) for passage in passages)))

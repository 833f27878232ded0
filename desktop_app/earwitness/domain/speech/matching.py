"""Matching two rows of words that are mostly the same, in time that grows only with their length.

Runs of three words that each row has just once are matched first. So a row that is only part of the other finds its
place, and two rows that have nothing to do with each other match almost nowhere.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_RUN = 3
_SMALL = 2500  # pairs of words, up to which every one is compared
_LARGE = 250_000  # beyond which a stretch with no run in common is left unmatched


class Difference(NamedTuple):
    """Positions in the two rows between one match and the next. Either may be empty."""

    written: range
    heard: range


def matches(written: Sequence[str], heard: Sequence[str]) -> list[tuple[int, int]]:
    """Returns the positions of the words that are the same in both rows, in order."""
    pairs = []
    waiting = [Difference(range(len(written)), range(len(heard)))]
    while waiting:
        left, right = waiting.pop()
        ours, theirs = written[left.start : left.stop], heard[right.start : right.stop]
        size = len(left) * len(right)
        anchors = _anchors(ours, theirs) if size > _SMALL else []
        if anchors:
            found = [(left[a], right[b]) for a, b in anchors]
            pairs += found
            waiting += [each for each in differences(found, left, right) if each.written and each.heard]
        elif size <= _LARGE:
            for a, b, length in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks():
                pairs += zip(left[a : a + length], right[b : b + length], strict=True)
    return sorted(pairs)


def differences(pairs: Sequence[tuple[int, int]], written: range, heard: range) -> list[Difference]:
    """Returns what lies between the matched pairs, within these two stretches."""
    found = []
    next_written, next_heard = written.start, heard.start
    for a, b in (*pairs, (written.stop, heard.stop)):
        if a > next_written or b > next_heard:
            found.append(Difference(range(next_written, a), range(next_heard, b)))
        next_written, next_heard = a + 1, b + 1
    return found


def _single_runs(words: Sequence[str]) -> dict[tuple[str, ...], int]:
    runs = list(zip(*(words[step:] for step in range(_RUN)), strict=False))
    counts = Counter(runs)
    return {run: at for at, run in enumerate(runs) if counts[run] == 1}


def _anchors(written: Sequence[str], heard: Sequence[str]) -> list[tuple[int, int]]:
    """Returns the words of the longest chain of single runs that come in the same order in both rows."""
    in_heard = _single_runs(heard)
    shared = [(at, in_heard[run]) for run, at in _single_runs(written).items() if run in in_heard]
    lowest_ends: list[int] = []  # for each length of chain, the earliest heard position at which one ends
    last_links: list[int] = []
    links_before = []
    for link, (_, position) in enumerate(shared):
        length = bisect_left(lowest_ends, position)
        links_before.append(last_links[length - 1] if length else -1)
        lowest_ends[length : length + 1] = [position]
        last_links[length : length + 1] = [link]
    chain = []
    link = last_links[-1] if last_links else -1
    while link >= 0:
        chain.append(shared[link])
        link = links_before[link]

    pairs: list[tuple[int, int]] = []
    for a, b in reversed(chain):
        for step in range(_RUN):
            if not pairs or (a + step > pairs[-1][0] and b + step > pairs[-1][1]):
                pairs.append((a + step, b + step))
    return pairs

"""The words and phrases that were marked in more of one group's interviews than of another's.

They are counted and ranked, and never tested: they are picked from thousands because they stand out.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from earwitness.domain.passages.evidence import Phrase, PhraseCount
from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.text_shape import TurnShape
from earwitness.domain.progress import Progress

FEWEST_INTERVIEWS = 2
_LONGEST = 8  # words
# A phrase must be marked in twice as many of its places as the group's words are, which "the" is not. That share is
# kept between these two.
_LEAST_SHARE = 0.25
_AMPLE_SHARE = 0.75

_Words = tuple[str, ...]
_Place = tuple[int, int]  # a turn's position among the turns, and a word's in that turn


class MarkedTurn(NamedTuple):
    """One turn that could be coded, with everyone's passages of one code."""

    group: str
    interview: str
    text: str
    shape: TurnShape
    passages: Sequence[Passage]


def phrases(turns: Sequence[MarkedTurn], pair: tuple[str, str], most: int, progress: Progress) -> list[Phrase]:
    """Returns up to `most` phrases for each of two groups, those that lead by the most interviews first."""
    turns = [turn for turn in turns if turn.group in pair]
    words = [_words(turn) for turn in turns]
    marked, usual = _marked_places(turns, words, progress)
    places = _all_places(turns, words, marked, progress)
    counts = {}
    for phrase, own in marked.items():
        by_group = {}
        for group in pair:
            here = [turns[at].interview for at, _ in own if turns[at].group == group]
            by_group[group] = PhraseCount(len(set(here)), len(here), places[phrase][group])
        counts[phrase] = by_group
    sizes = {group: len({turn.interview for turn in turns if turn.group == group}) for group in pair}

    found: list[Phrase] = []
    for group, other in (pair, pair[::-1]):
        needed = min(max(2 * usual[group], _LEAST_SHARE), _AMPLE_SHARE)
        ranked = []
        for phrase, by_group in counts.items():
            count = by_group[group]
            lead = count.interviews / sizes[group] - by_group[other].interviews / sizes[other]
            if count.interviews >= FEWEST_INTERVIEWS and lead > 0 and count.marked >= needed * count.places:
                # Weighted so, a phrase that is marked wherever it stands comes before the common words inside it.
                ranked.append((-lead * count.marked / count.places, -len(phrase), phrase))
        taken: set[_Place] = set()
        chosen: list[Phrase] = []
        for _, _, phrase in sorted(ranked):
            spans = [
                (at, range(first, first + len(phrase))) for at, first in marked[phrase] if turns[at].group == group
            ]
            fresh = {turns[at].interview for at, span in spans if all((at, word) not in taken for word in span)}
            if 2 * len(fresh) <= counts[phrase][group].interviews:
                continue  # It is mostly a part of a phrase that is listed already.
            for at, span in spans:
                taken.update((at, word) for word in span)
            chosen.append(Phrase(_as_written(turns[spans[0][0]], spans[0][1]), group, counts[phrase]))
            if len(chosen) == most:
                break
        found += sorted(chosen, key=lambda each: -each.counts[each.group].interviews)
    return found


def _bare(text: str) -> str:
    """Returns a word without the punctuation around it. One that is all punctuation, such as a dash, is kept."""
    if text.isalnum():
        return text
    around = "".join(character for character in text if unicodedata.category(character).startswith("P"))
    return text.strip(around) or text


def _words(turn: MarkedTurn) -> _Words:
    written = (turn.text[start:end] for start, end in zip(turn.shape.starts, turn.shape.ends, strict=True))
    return tuple(unicodedata.normalize("NFC", _bare(word).casefold()).replace("’", "'") for word in written)


def _as_written(turn: MarkedTurn, span: range) -> str:
    return _bare(" ".join(turn.text[turn.shape.starts[span[0]] : turn.shape.ends[span[-1]]].split()))


def _marked_places(
    turns: Sequence[MarkedTurn], words: Sequence[_Words], progress: Progress
) -> tuple[dict[_Words, list[_Place]], dict[str, float]]:
    """Returns where each recurring phrase lies inside a passage, and the share of each group's words that do."""
    reach: dict[_Place, int] = {}  # from each marked word, the end of the furthest passage that holds it
    totals: dict[str, int] = defaultdict(int)
    for at, turn in enumerate(turns):
        totals[turn.group] += len(words[at])
        for passage in turn.passages:
            span = turn.shape.words_in(passage.start, passage.end)
            for word in span:
                reach[at, word] = max(reach.get((at, word), 0), span.stop)
    usual = dict.fromkeys(totals, 0.0)
    for at, _ in reach:
        usual[turns[at].group] += 1 / totals[turns[at].group]

    found = {}
    starts = sorted(reach)
    for length in range(1, _LONGEST + 1):  # A phrase can recur only if its beginning does.
        progress.check()
        of_length = defaultdict(list)
        for at, first in starts:
            if first + length <= reach[at, first]:
                of_length[words[at][first : first + length]].append((at, first))
        starts = []
        for phrase, own in of_length.items():
            if len({turns[at].interview for at, _ in own}) >= FEWEST_INTERVIEWS:
                found[phrase] = own
                starts += own
    return found, usual


def _all_places(
    turns: Sequence[MarkedTurn], words: Sequence[_Words], wanted: Mapping[_Words, object], progress: Progress
) -> dict[_Words, dict[str, int]]:
    """Counts each wanted phrase in each group's text, marked or not."""
    found: dict[_Words, dict[str, int]] = {phrase: defaultdict(int) for phrase in wanted}
    for turn, own in zip(turns, words, strict=True):
        progress.check()
        for first in range(len(own)):
            stop = first + 1
            while stop <= len(own) and own[first:stop] in found:
                found[own[first:stop]][turn.group] += 1
                stop += 1
    return found

"""Control pairs: an excerpt of the study's own beside one that is known to be poor."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from earwitness.domain.pairs.draw import swaps
from earwitness.domain.pairs.drawn_pair import length_ratio
from earwitness.domain.pairs.pairing import FreeTurns, sizes_in_order
from earwitness.domain.studies.controls import ControlItem
from earwitness.domain.studies.draw import CLOSE_ENOUGH
from earwitness.domain.studies.excerpts import Interview, Span

_INTERVIEWS_TRIED = 30


class ControlPair(NamedTuple):
    sound: Span
    poor: ControlItem
    is_poor_left: bool


def facing(
    poor: Sequence[ControlItem],
    free: Sequence[FreeTurns],
    size: int,
    words_of: Callable[[ControlItem], int],
    random: Random,
) -> list[ControlPair]:
    """Gives each poor excerpt a sound one of like length from another interview, and leaves it out if none is free."""
    uses: Counter[Interview] = Counter()
    found = []
    for item in poor:
        words = words_of(item)
        turns = item.span.stop - item.span.start
        lenders = {item.span.interview.revision, *(turn.revision for turn in item.borrowed)}
        others = [each for each in free if each.interview.revision not in lenders and each.has_room(size)]
        others = sorted(random.sample(others, len(others)), key=lambda each: uses[each.interview])
        ranked = []
        for own in others[:_INTERVIEWS_TRIED]:
            for exchanges in sizes_in_order(size):
                for span in own.windows(exchanges).values():
                    apart = max(length_ratio(span.words, words), CLOSE_ENOUGH)
                    ranked.append(((apart, abs(span.stop - span.start - turns), uses[own.interview]), own, span))
        if ranked:
            _, own, span = min(ranked, key=lambda entry: entry[0])
            own.take(span)
            uses[own.interview] += 1
            found.append((span, item))
    return [ControlPair(*each, is_left) for each, is_left in zip(found, swaps(len(found), random), strict=True)]

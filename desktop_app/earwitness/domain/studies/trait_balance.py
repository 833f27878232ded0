"""Choosing interviews so that several traits are each spread evenly over their levels."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from random import Random
from typing import TypeVar

from earwitness.domain.words import listed

Levels = tuple[tuple[str, str], ...]  # an interview's traits, each with its level
Member = TypeVar("Member")
_SWAPS_TRIED = 20_000


def _level_counts(interviews: Iterable[Levels]) -> Counter[tuple[str, str]]:
    return Counter(chain.from_iterable(interviews))


def most_even(levels: Mapping[Member, Levels]) -> int:
    """Returns the size of the largest sample in which the rarest level could still have its share."""
    counts = _level_counts(levels.values())
    sizes = Counter(trait for trait, _ in counts)
    return min(count * sizes[trait] for (trait, _), count in counts.items())


def balanced(levels: Mapping[Member, Levels], count: int, random: Random, had: Sequence[Levels] = ()) -> list[Member]:
    """Returns a random sample, improved by swaps that bring the levels' counts closer.

    `had` holds the levels of the interviews that are in the study already.
    """
    order = random.sample(list(levels), len(levels))
    if not 0 < count < len(order):
        return order[:count]
    counts = _level_counts([*had, *(levels[member] for member in order[:count])])
    for _ in range(_SWAPS_TRIED):
        out = random.randrange(count)
        into = random.randrange(count, len(order))
        leaving = set(levels[order[out]])
        coming = set(levels[order[into]])
        # What the swap would add to the sum of the squared counts, and take from it.
        added = sum(2 * counts[level] + 1 for level in coming - leaving)
        removed = sum(2 * counts[level] - 1 for level in leaving - coming)
        if added <= removed:
            counts.update(coming)
            counts.subtract(leaving)
            order[out], order[into] = order[into], order[out]
    return order[:count]


def unevenness(chosen: Sequence[Levels], possible: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    """Yields a warning for each trait whose levels are uneven. `possible` has each trait's labels, by level."""
    counts = _level_counts(chosen)
    for trait, labels in possible.items():
        found = {label: counts[trait, level] for level, label in labels.items()}
        if max(found.values()) - min(found.values()) > 1:
            spread = listed(f"{count:,} {label}" for label, count in found.items())
            yield f"The levels of {trait} are uneven: {spread}."

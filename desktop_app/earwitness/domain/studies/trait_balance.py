"""Choosing interviews so that several traits are each spread evenly over their levels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import TypeVar

from earwitness.domain.words import listed

Levels = tuple[tuple[str, str], ...]  # an interview's traits, each with its level
Member = TypeVar("Member")
_SWAPS_TRIED = 20_000


def most_even(levels: Mapping[Member, Levels]) -> int:
    """The largest sample in which the rarest level could still have its share."""
    counts = Counter(level for held in levels.values() for level in held)
    sizes = Counter(trait for trait, _ in counts)
    return min(count * sizes[trait] for (trait, _), count in counts.items())


def balanced(levels: Mapping[Member, Levels], count: int, random: Random, had: Sequence[Levels] = ()) -> list[Member]:
    """A random sample, improved by swaps that bring the levels' counts closer. `had` are in the study already."""
    order = random.sample(list(levels), len(levels))
    counts = Counter(level for held in (*had, *(levels[member] for member in order[:count])) for level in held)
    for _ in range(_SWAPS_TRIED if 0 < count < len(order) else 0):
        out, into = random.randrange(count), random.randrange(count, len(order))
        leaving, coming = set(levels[order[out]]), set(levels[order[into]])
        if sum(2 * counts[x] + 1 for x in coming - leaving) <= sum(2 * counts[x] - 1 for x in leaving - coming):
            counts.update(coming)
            counts.subtract(leaving)
            order[out], order[into] = order[into], order[out]
    return order[:count]


def unevenness(chosen: Sequence[Levels], possible: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    """`possible` has, for each trait, the label of each level."""
    counts = Counter(level for held in chosen for level in held)
    for trait, labels in possible.items():
        found = {label: counts[trait, level] for level, label in labels.items()}
        if max(found.values()) - min(found.values()) > 1:
            yield f"The levels of {trait} are uneven: {listed(f'{n:,} {label}' for label, n in found.items())}."

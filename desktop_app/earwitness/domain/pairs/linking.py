"""Choosing which systems meet, so that every system can be compared with every other, directly or through others."""

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import combinations, product
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.words import listed, plural, quoted

Meeting = tuple[str, str]  # two systems, in alphabetical order


def meeting_of(system: str, other: str) -> Meeting:
    """Returns two systems in the order in which a meeting names them."""
    return min(system, other), max(system, other)


def meetings(
    interviews: Mapping[str, int], pairs: int, random: Random, rivals_of: Collection[str] = ()
) -> list[Meeting]:
    """Returns as many meetings as the interviews and the number of pairs allow, which link all the systems.

    `interviews` counts each system's. A meeting takes at least one pair, and one interview from each of its systems.
    If `rivals_of` names some systems, each meeting is between one of those and one of the rest.
    """
    if pairs < len(interviews) - 1:
        raise InputError(
            f"{plural(pairs, 'pair')} cannot link {len(interviews):,} systems. Ask for {len(interviews) - 1:,} or more."
        )
    possible = list(combinations(sorted(interviews), 2))
    if rivals_of:
        possible = [(first, second) for first, second in possible if (first in rivals_of) != (second in rivals_of)]
    chosen = _spanning(interviews, set(possible), random)
    times_met = Counter(system for meeting in chosen for system in meeting)
    others = sorted(set(possible) - set(chosen))
    random.shuffle(others)
    while len(chosen) < pairs:
        others = [each for each in others if all(times_met[system] < interviews[system] for system in each)]
        if not others:
            break
        meeting = min(others, key=lambda each: times_met[each[0]] + times_met[each[1]])
        others.remove(meeting)
        chosen.append(meeting)
        times_met.update(meeting)
    return chosen


def _spanning(interviews: Mapping[str, int], possible: Collection[Meeting], random: Random) -> list[Meeting]:
    """Returns the fewest meetings that link all the systems. Those with most interviews go first, to leave room."""
    first, *waiting = sorted(random.sample(sorted(interviews), len(interviews)), key=lambda name: -interviews[name])
    times_met = {first: 0}
    chosen = []
    while waiting:
        with_room = [linked for linked, times in times_met.items() if times < interviews[linked]]
        with_room.sort(key=times_met.__getitem__)
        link = next((each for each in product(waiting, with_room) if meeting_of(*each) in possible), None)
        if link is None:
            raise InputError(
                f"The {len(interviews):,} systems cannot all be linked: an interview is paired with one other only, "
                f"and none is left to face {listed(map(quoted, sorted(waiting)), 'or')}. "
                "Import more interviews, or compare another field."
            )
        system, partner = link
        waiting.remove(system)
        chosen.append(meeting_of(system, partner))
        times_met[partner] += 1
        times_met[system] = 1
    return chosen

"""Drawing a study's pairs: seeded, balanced over the systems that meet, and with their sides dealt at random."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import fmean

from earwitness.domain.errors import InputError
from earwitness.domain.pairs.drawn_pair import LIKE_ANSWERS, DrawnPair, Match, answer_words
from earwitness.domain.pairs.linking import Meeting, meeting_of, meetings
from earwitness.domain.pairs.pairing import Material, Pairing
from earwitness.domain.pairs.partners import Unpaired
from earwitness.domain.studies.draw import NOTICEABLE
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.studies.study import DEFAULT_ITEMS, Plan
from earwitness.domain.words import plural, quoted

_LOPSIDED = 0.75  # the share of pairs in which one system's side may be the longer before that is a cue
_FEWEST_TO_TELL = 4
_FEWEST_ALIKE = 10


@dataclass(frozen=True)
class Earlier:
    """What a study has drawn already, which a further draw must keep to."""

    pairings: Mapping[tuple[Interview, Interview], int] = field(default_factory=dict)  # and how many pairs each gave
    paired: Collection[Interview] = ()  # also those whose partner can give no more
    placed: Counter[tuple[str, str]] = field(default_factory=Counter)  # pairs, by the systems on the left and right

    @property
    def met(self) -> Counter[Meeting]:
        """The number of pairs in each meeting."""
        met: Counter[Meeting] = Counter()
        for systems, times in self.placed.items():
            met[meeting_of(*systems)] += times
        return Counter(dict(sorted(met.items())))


def draw(material: Material, plan: Plan, rivals_of: Collection[str] = ()) -> tuple[list[DrawnPair], list[str]]:
    """Draws a study's pairs, in a random order, and returns them with any warnings.

    If `rivals_of` names some systems, every pair has one of those on one side and one of the rest on the other.
    """
    random = Random(plan.seed)
    counts = Counter(interview.group for interview in material.interviews)
    most = plan.items or max(DEFAULT_ITEMS, len(counts) - 1)
    chosen = meetings(counts, most, random, rivals_of)
    if plan.items is None:
        most = most // len(chosen) * len(chosen)
    offered = _offered(material, chosen, -(-most // len(chosen)), plan.size, Earlier(), random)
    balanced = _balanced(offered)
    alike = min(sum(Match.LENGTH in pair.matched for pair in own) for own in offered.values()) * len(chosen)
    keeps_to_alike = _FEWEST_ALIKE <= alike < balanced  # A study of no set size is not padded with uneven pairs.
    wanted = plan.items or min(most, alike if keeps_to_alike else balanced)
    quotas = _quotas(offered, wanted, Counter(), random)
    if quotas is None:
        first, second = min(offered, key=lambda meeting: len(offered[meeting]))
        cause = f"{quoted(first)} and {quoted(second)} give only {plural(len(offered[first, second]), 'pair')}"
        if len(chosen) > 1:
            cause += f", so a balanced study can have {balanced:,}"
        shorter = ", use shorter excerpts" if plan.size > 1 else ""
        if plan.lengths.is_set:
            shorter = ", widen the range of lengths"
        raise InputError(
            f"Too little material for {plural(wanted, 'pair')}: {cause}. An interview is paired with one other only. "
            f"Ask for {balanced:,} or fewer{shorter} or import more interviews."
        )
    warnings = []
    if wanted < most:
        which = " whose sides are of like length" if keeps_to_alike else ""
        warnings.append(f"The material allows {plural(wanted, 'pair')}{which}, fewer than the usual {DEFAULT_ITEMS}.")
    possible = len(counts) * (len(counts) - 1) // 2
    if rivals_of:
        possible = len(rivals_of) * (len(counts) - len(rivals_of))
    if len(chosen) < possible:
        scarce = "pairs" if len(chosen) == most else "interviews"
        warnings.append(
            f"There are too few {scarce} for all {possible:,} pairs of systems to meet. {len(chosen):,} do, "
            "and the rest are compared through them."
        )
    if wanted % len(chosen):
        warnings.append(
            f"{wanted:,} does not divide evenly among the {len(chosen):,} pairs of systems, so some have one more."
        )
    pairs = _dealt(offered, quotas, Counter(), random)
    return pairs, [*warnings, *length_warnings(pairs)]


def draw_further(material: Material, count: int, size: int, earlier: Earlier, random: Random) -> list[DrawnPair]:
    """Draws more pairs between the systems that have met, from new pairings first, and keeps the study balanced."""
    met = earlier.met
    if not met:
        raise InputError("The study has no pairs left, so there is no telling which systems are to meet.")
    offered = _offered(material, list(met), -(-count // len(met)), size, earlier, random)
    quotas = _quotas(offered, count, met, random)
    if quotas is None:
        more = plural(_balanced(offered), "more pair")
        raise InputError(f"The study's interviews leave room for only {more}. Ask for fewer, or import more.")
    return _dealt(offered, quotas, earlier.placed, random)


def room(material: Material, size: int, earlier: Earlier, random: Random) -> int:
    """Returns the most pairs that a further draw with this seed can give, with as many for every meeting."""
    most = sum(interview.capacity(size) for interview in material.interviews)
    return _balanced(_offered(material, list(earlier.met), most, size, earlier, random))


def _balanced(offered: Mapping[Meeting, Sequence[DrawnPair]]) -> int:
    return min(map(len, offered.values()), default=0) * len(offered)


def _offered(
    material: Material, chosen: Sequence[Meeting], each: int, size: int, earlier: Earlier, random: Random
) -> dict[Meeting, list[DrawnPair]]:
    """Returns up to `each` pairs for every meeting, in the order in which they should be taken."""
    partners: dict[Meeting, list[tuple[Interview, Interview]]] = {meeting: [] for meeting in chosen}
    unpaired = Unpaired(material, earlier.paired, random)
    wanting = list(chosen)
    for _ in range(each):  # Round by round, so that the meetings share a scarce system's interviews.
        for meeting in list(wanting):
            if found := unpaired.take(meeting):
                partners[meeting].append(found)
            else:
                wanting.remove(meeting)
    for pairing in sorted(earlier.pairings, key=earlier.pairings.__getitem__):
        first, second = sorted(pairing, key=lambda interview: interview.group)
        if (first.group, second.group) in partners:
            partners[first.group, second.group].append((first, second))
    offered = {}
    seed = random.random()
    for meeting, own in partners.items():
        pairings = []
        for number, (first, second) in enumerate(own):
            pairings.append(Pairing(first, second, material, size, Random(f"{seed}/{meeting}/{number}")).pairs())
        offered[meeting] = _in_turn(pairings, each)
    return offered


def _in_turn(pairings: list[Iterator[DrawnPair]], count: int) -> list[DrawnPair]:
    """Takes a pair from each pairing in turn. One whose sides differ in length is taken only for want of others."""
    close: list[DrawnPair] = []
    poor: list[DrawnPair] = []
    while pairings and len(close) < count:
        giving = []
        for pairing in pairings:
            if len(close) < count and (pair := next(pairing, None)):
                giving.append(pairing)
                (close if Match.LENGTH in pair.matched else poor).append(pair)
        pairings = giving
    poor.sort(key=lambda pair: pair.ratio)
    return [*close, *poor][:count]


def _quotas(
    offered: Mapping[Meeting, Sequence[DrawnPair]], wanted: int, met: Counter[Meeting], random: Random
) -> dict[Meeting, int] | None:
    """Shares the pairs evenly among the meetings, or returns None. Odd ones go to those that have had fewest."""
    each, extra = divmod(wanted, len(offered))
    roomy = [meeting for meeting, pairs in offered.items() if len(pairs) > each]
    if extra > len(roomy) or any(len(pairs) < each for pairs in offered.values()):
        return None
    larger = sorted(random.sample(roomy, len(roomy)), key=met.__getitem__)[:extra]
    return {meeting: each + 1 if meeting in larger else each for meeting in offered}


def _dealt(
    offered: Mapping[Meeting, Sequence[DrawnPair]],
    quotas: Mapping[Meeting, int],
    placed: Counter[tuple[str, str]],
    random: Random,
) -> list[DrawnPair]:
    """Returns each meeting's quota of pairs with their sides dealt, all in a random order."""
    pairs = []
    for (first, second), quota in quotas.items():
        lead = placed[first, second] - placed[second, first]
        for pair, is_swapped in zip(offered[first, second], swaps(quota, random, lead), strict=False):
            pairs.append(pair.swapped() if is_swapped else pair)
    return random.sample(pairs, len(pairs))


def swaps(count: int, random: Random, lead: int = 0) -> list[bool]:
    """Says of each of `count` pairs whether its sides change over. Half do, and which is left to chance.

    `lead` is how many more earlier pairs stayed as they were than changed over, which these make up for.
    """
    swapped = max(0, min(count, (count + lead + random.randrange(2)) // 2))
    return random.sample([True] * swapped + [False] * (count - swapped), count)


def length_warnings(pairs: Sequence[DrawnPair]) -> Iterator[str]:
    """Yields a warning if some pairs' sides differ in length, or if a system's have more turns or longer answers."""
    if poor := [pair for pair in pairs if Match.LENGTH not in pair.matched]:
        longer = Counter(max(pair.left, pair.right, key=lambda span: span.words).interview.group for pair in poor)
        system, times = longer.most_common(1)[0]
        cue = ""
        if times >= max(_FEWEST_TO_TELL, _LOPSIDED * len(poor)):
            cue = f" In {times:,} of them {quoted(system)} is the longer, which may give it away."
        yield (
            f"In {len(poor):,} of {plural(len(pairs), 'pair')} the sides differ in length by over 10%, and by up to "
            f"{max(pair.ratio for pair in poor) - 1:.0%}.{cue} Fewer pairs leave more room."
        )
    yield from _answer_warnings(pairs)
    turns: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for pair in pairs:
        for own, other in ((pair.left, pair.right), (pair.right, pair.left)):
            turns[own.interview.group].append((own.stop - own.start, other.stop - other.start))
    for system, counts in sorted(turns.items()):
        own_mean = fmean(count for count, _ in counts)
        other_mean = fmean(count for _, count in counts)
        if own_mean > other_mean * NOTICEABLE:
            yield (
                f"The number of turns differs: sides of {quoted(system)} average {own_mean:,.1f} and those that face "
                f"them {other_mean:,.1f}, which may give the system away."
            )


def _answer_warnings(pairs: Sequence[DrawnPair]) -> Iterator[str]:
    """Yields a warning for each system whose answers are clearly the longer in most of its pairs with another."""
    said: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for pair in pairs:
        for each in (pair, pair.swapped()):
            said[each.systems].append((answer_words(each.left), answer_words(each.right)))
    for (system, rival), counts in sorted(said.items()):
        longer = sum(own > LIKE_ANSWERS * other for own, other in counts)
        shorter = sum(other > LIKE_ANSWERS * own for own, other in counts)
        if longer - shorter >= max(_FEWEST_TO_TELL, len(counts) / 2):
            own_mean, other_mean = map(fmean, zip(*counts, strict=True))
            yield (
                f"The answers of {quoted(system)} are longer than those of {quoted(rival)} in {longer:,} of their "
                f"{len(counts):,} pairs ({own_mean:,.0f} words against {other_mean:,.0f}), which may give it away."
            )


def held_back(pairs: Sequence[DrawnPair], plan: Plan) -> frozenset[Interview]:
    """Returns the interviews of the pairings held back for the test split, in the same share from each meeting."""
    if not plan.test_percent:
        return frozenset()
    meeting = {pair.pairing: meeting_of(*pair.systems) for pair in pairs}
    if len(meeting) < 2:
        raise InputError("A test split needs pairs from two or more pairings of interviews.")
    order = sorted(Random(f"{plan.seed}/split").sample(list(meeting), len(meeting)), key=meeting.__getitem__)
    count = max(1, min(len(order) - 1, round(len(order) * plan.test_percent / 100)))
    return frozenset[Interview]().union(*(order[int((n + 0.5) * len(order) / count)] for n in range(count)))

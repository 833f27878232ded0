"""Drawing a study's items: seeded, spread over interviews, balanced and matched on length across groups."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

from earwitness.domain.errors import InputError
from earwitness.domain.studies.excerpts import Interview, Span, Stretch, stretches
from earwitness.domain.studies.study import DEFAULT_ITEMS, Plan, Unit
from earwitness.domain.words import listed, plural, quoted

CLOSE_ENOUGH = 1.1  # the longest of a matched set over its shortest
NOTICEABLE = 1.15  # the same for the groups' mean lengths
_SPARES_TRIED = 30
_TARGETS_TRIED = 30


@dataclass(frozen=True)
class GroupSummary:
    name: str
    items: int
    interviews: int
    mean_words: float
    mean_turns: float
    available: int


@dataclass(frozen=True)
class Draw:
    spans: tuple[Span, ...]  # matched items are neighbours; the sets are in random order
    groups: tuple[GroupSummary, ...]
    warnings: tuple[str, ...]


def capacity(interview: Interview, plan: Plan) -> int:
    if plan.unit.is_fixed:
        return len(tiles(interview, plan))
    return 1 if plan.unit is Unit.INTERVIEW else interview.capacity(plan.size)


def draw(interviews: Sequence[Interview], plan: Plan) -> Draw:
    random = Random(plan.seed)
    groups: dict[str, list[Interview]] = {}
    for interview in sorted(interviews, key=lambda interview: interview.group):
        groups.setdefault(interview.group, []).append(interview)
    available = {name: sum(capacity(i, plan) for i in members) for name, members in groups.items()}
    quotas, warnings = _quotas(available, plan, random)
    if len(groups) > 1:
        sets = _matched_sets([_Pool(members, quotas[name], plan, random) for name, members in groups.items()], random)
    else:  # A true sample of the tiles, so that it can correct a judge's mean over all of them.
        shares, _ = _shares(interviews, sum(quotas.values()), plan, random)
        sets = [[span] for interview, n in shares.items() for span in random.sample(tiles(interview, plan), n)]
    sets = [random.sample(members, len(members)) for members in random.sample(sets, len(sets))]

    spans = tuple(span for members in sets for span in members)
    summaries = tuple(summary(name, spans, available[name]) for name in groups)
    return Draw(spans, summaries, (*warnings, *length_warnings(summaries)))


def held_back(spans: Sequence[Span], plan: Plan) -> frozenset[Interview]:
    """The interviews held back, at random and in the same share from each group."""
    if not plan.test_percent:
        return frozenset()
    interviews = list(dict.fromkeys(span.interview for span in spans))
    random = Random(f"{plan.seed}/split")
    if len(interviews) < 2:
        raise InputError("A test split needs items from two or more interviews.")
    order = sorted(random.sample(interviews, len(interviews)), key=lambda interview: interview.group)
    count = max(1, min(len(order) - 1, round(len(order) * plan.test_percent / 100)))
    return frozenset(order[int((n + 0.5) * len(order) / count)] for n in range(count))


def tiles(interview: Interview, plan: Plan) -> list[Span]:
    """Every item that a study with no groups could draw from the interview."""
    if plan.unit.is_fixed:
        return interview.chunks() if plan.unit is Unit.CHUNK else interview.answers()
    whole = [interview.span(0, len(interview.outline.roles))]
    return whole if plan.unit is Unit.INTERVIEW else interview.cells(plan.size)


def _quotas(available: Mapping[str, int], plan: Plan, random: Random) -> tuple[dict[str, int], list[str]]:
    noun, groups = plan.unit.value, len(available)
    scarcest = min(available, key=lambda name: available[name])
    balanced = available[scarcest] * groups
    wanted = min(max(DEFAULT_ITEMS // groups, 1) * groups, balanced) if plan.items is None else plan.items
    if wanted < groups:
        raise InputError(f"{plural(wanted, noun)} cannot cover the {groups:,} groups being compared.")
    each, extra = divmod(wanted, groups)
    roomy = [name for name, count in available.items() if count > each]
    if each > available[scarcest] or extra > len(roomy):
        if groups == 1:
            cause = f"the interviews hold only {plural(balanced, noun)}"
        else:
            cause = (
                f"the group {quoted(scarcest)} holds only {plural(available[scarcest], noun)}, "
                f"so a balanced study can have {balanced:,}"
            )
        shorter = ", use shorter excerpts" if plan.unit is Unit.EXCERPT and plan.size > 1 else ""
        raise InputError(
            f"Too little material for {plural(wanted, noun)}: {cause}. "
            f"Ask for {balanced:,} or fewer{shorter} or import more interviews."
        )
    larger = sorted(random.sample(roomy, extra))
    warnings = []
    if plan.items is None and balanced < DEFAULT_ITEMS:
        warnings.append(f"The material allows {plural(wanted, noun)}, fewer than the usual {DEFAULT_ITEMS}.")
    if larger:
        names = listed(map(quoted, larger))
        warnings.append(f"{wanted:,} does not divide evenly among the groups, so there is one more of {names}.")
    return {name: each + (name in larger) for name in available}, warnings


def _shares(
    interviews: Sequence[Interview], quota: int, plan: Plan, random: Random
) -> tuple[Counter[Interview], list[Interview]]:
    """How many items each interview gives, and the interviews that give none."""
    with_room = order = random.sample(interviews, len(interviews))
    shares: Counter[Interview] = Counter()
    while quota:  # Round by round, so that no interview gives a second item before all gave a first.
        turn = with_room[:quota]
        shares.update(turn)
        quota -= len(turn)
        with_room = [interview for interview in turn if shares[interview] < capacity(interview, plan)]
    return shares, order[len(shares) :]


class _Pool:
    """One group's material: a stretch for each item wanted, and the interviews that were not needed."""

    def __init__(self, interviews: Sequence[Interview], quota: int, plan: Plan, random: Random) -> None:
        self._plan, self._random = plan, random
        shares, self._spare = _shares(interviews, quota, plan, random)
        self.chosen = [s for interview, count in shares.items() for s in stretches(interview, count, random)]
        random.shuffle(self.chosen)
        size = plan.size
        # Ever looser ways to reach a length: as asked, an exchange more or fewer, anything up to double.
        self._sizes = [range(size, size + 1)]
        if plan.unit is Unit.EXCERPT:
            self._sizes += [range(size - 1, size + 2), range(1, 2 * size + 1)]

    @property
    def attempts(self) -> list[tuple[int, bool]]:
        """How loose the size may be, and whether a spare interview may step in, in order of preference."""
        return [(0, False), *((looseness, True) for looseness in range(len(self._sizes)))]

    def spans(self, stretch: Stretch, looseness: int) -> list[Span]:
        if self._plan.unit is Unit.INTERVIEW:
            return [stretch.interview.span(0, len(stretch.interview.outline.roles))]
        return stretch.windows(self._sizes[looseness], self._random)

    def any(self, stretch: Stretch) -> Span:
        return self._random.choice(self.spans(stretch, 0))

    def candidates(self, stretch: Stretch, looseness: int, with_spares: bool) -> list[Span]:
        spares = self._random.sample(self._spare, min(len(self._spare), _SPARES_TRIED * with_spares))
        places = [stretch, *(Stretch(spare, 0, len(spare.exchanges)) for spare in spares)]
        return [span for place in places for span in self.spans(place, looseness)]

    def take(self, span: Span, instead_of: Stretch) -> None:
        if span.interview is not instead_of.interview:
            self._spare[self._spare.index(span.interview)] = instead_of.interview


def _matched_sets(pools: Sequence[_Pool], random: Random) -> list[list[Span]]:
    matched = min(len(pool.chosen) for pool in pools)
    sets = [[pool.any(pool.chosen.pop())] for pool in pools for _ in range(len(pool.chosen) - matched)]
    for pool in pools:
        pool.chosen.sort(key=lambda stretch: fmean(span.words for span in pool.spans(stretch, 0)))
    ranked = list(zip(*(pool.chosen for pool in pools), strict=True))
    random.shuffle(ranked)
    return sets + [_match(pools, places, random) for places in ranked]


def _match(pools: Sequence[_Pool], places: Sequence[Stretch], random: Random) -> list[Span]:
    """One span from each group, of about one length."""
    best: list[Span] = []
    best_ratio = float("inf")
    for looseness, with_spares in pools[0].attempts:
        options = [p.candidates(s, looseness, with_spares) for p, s in zip(pools, places, strict=True)]
        lengths = [span.words for spans in options for span in spans]
        for target in random.sample(lengths, min(len(lengths), _TARGETS_TRIED)):
            picks = [min(spans, key=lambda span: abs(span.words - target)) for spans in options]
            ratio = max(span.words for span in picks) / max(min(span.words for span in picks), 1)
            if ratio < best_ratio:
                best, best_ratio = picks, ratio
            if best_ratio <= CLOSE_ENOUGH:
                break
        if best_ratio <= CLOSE_ENOUGH:
            break
    for pool, span, place in zip(pools, best, places, strict=True):
        pool.take(span, place)
    return best


def summary(group: str, spans: Sequence[Span], available: int) -> GroupSummary:
    own = [span for span in spans if span.interview.group == group]
    interviews = len({span.interview for span in own})
    words, turns = fmean(span.words for span in own), fmean(span.stop - span.start for span in own)
    return GroupSummary(group, len(own), interviews, words, turns, available)


def length_warnings(groups: Sequence[GroupSummary]) -> Iterator[str]:
    words = {group.name: group.mean_words for group in groups}
    turns = {group.name: group.mean_turns for group in groups}
    for noun, means, lead, remedy in (
        ("words", words, "Lengths could not be matched", "Fewer items leave more room."),
        ("turns", turns, "The number of turns differs", "Single exchanges avoid this."),
    ):
        short, long = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
        if means[long] > means[short] * NOTICEABLE:
            yield (
                f"{lead}: items of {quoted(long)} average {means[long]:,.1f} {noun} and those of {quoted(short)} "
                f"{means[short]:,.1f}, which may give the group away. {remedy}"
            )

"""Drawing further items from the turns that a study has not used."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.studies.draw import tiles
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.study import Plan, Unit
from earwitness.domain.words import plural

_TRIED = 30


def unused(interview: Interview, taken: Collection[int], plan: Plan) -> list[Span]:
    """A random sample must keep to the fixed pieces. Matched excerpts start anywhere, so they fill the gaps."""
    if not interview.group or plan.unit is Unit.INTERVIEW or not taken:
        return [s for s in tiles(interview, plan) if not any(at in taken for at in range(s.start, s.stop))]
    spans, run = [], list[tuple[int, int]]()
    for start, stop in interview.exchanges:
        run = [] if any(at in taken for at in range(start, stop)) else [*run, (start, stop)]
        if len(run) == plan.size:
            spans.append(interview.span(run[0][0], stop))
            run = []
    return spans


def draw_further(
    free: Mapping[Interview, list[Span]], uses: Mapping[Interview, int], count: int, plan: Plan, random: Random
) -> list[Span]:
    """From the interviews used least, and in sets of like length with one from each group."""
    ranked: dict[str, list[tuple[int, float, Span]]] = defaultdict(list)
    for interview, spans in free.items():
        order = enumerate(random.sample(spans, len(spans)), uses.get(interview, 0))
        ranked[interview.group] += [(nth, random.random(), span) for nth, span in order]
    pools = sorted((sorted(pool, key=lambda entry: entry[:2]) for pool in ranked.values()), key=len)
    room, noun = len(pools[0]) * len(pools), plan.unit.value
    if count > room:
        left = f"leave room for only {plural(room, f'more {noun}')}{' in equal groups' * (len(pools) > 1)}"
        raise InputError(f"The study's interviews {left}. Ask for fewer.")
    if count % len(pools):
        raise InputError(f"Ask for a multiple of {len(pools):,}, so that the groups stay equal.")
    drawn = []
    for _ in range(count // len(pools)):
        members = [pools[0].pop(0)[2]]
        for pool in pools[1:]:
            near = [at for at, entry in enumerate(pool[:_TRIED]) if entry[0] == pool[0][0]]
            members.append(pool.pop(min(near, key=lambda at: abs(pool[at][2].words - members[0].words)))[2])
        drawn += random.sample(members, len(members))
    return drawn

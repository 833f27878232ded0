"""Extending a study by a further random draw."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.assignment import assign
from earwitness.domain.studies.draw import draw_further, group_summary, length_warnings, unused_spans
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.item import Item, ItemSource
from earwitness.domain.studies.study import CHECKS, Drawn, Plan, RevealPolicy, Split, State, Study
from earwitness.domain.studies.trait_balance import balanced
from earwitness.domain.words import plural
from earwitness.store.rating import queues
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import exclusions
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies import study_design
from earwitness.workflows.studies.cutting import Cutter, Place
from earwitness.workflows.studies.eligible_interviews import assigned_levels, eligible
from earwitness.workflows.team import checks, roster
from earwitness.workflows.transcripts import browsing


@dataclass(frozen=True)
class Extension:
    """What extending a study added."""

    added: int
    items: int
    raters: Mapping[str, int]
    warnings: tuple[str, ...]

    @property
    def sentence(self) -> str:
        """What the lead is told."""
        return (
            f"Added {plural(self.added, 'item')}, which makes {self.items:,}. A judge needs running again. For anyone "
            "who rates from a packet, merge what they have done and only then make them a new one."
        )


def extend(project: Project, study: Study, count: int, progress: Progress = QUIETLY) -> Extension:
    """Draws `count` more items, and puts them at the end of the raters' queues."""
    project.require_whole()
    if not study.plan.kind.is_cut:
        raise InputError("This study was not drawn from a dataset, so no more items can be.")
    if count < 1:
        raise InputError("Ask for at least one more item.")
    db = project.db
    with db.writing():
        study = studies.by_id(db, study.id) or study
        sources = list(studies.sources(db, study.id, checks_too=True).values())
        sample = [source for source in sources if source.drawn not in CHECKS]
        plan = study.plan
        random = Random(f"{plan.seed}/further/{len(sample)}")
        spans = _draw(project, study, sources, count, random, progress)
        test = _held_back(spans, sample, plan, random)
        warnings = _warnings(project, study, spans)
        items = {i: Item(new_id(), view) for i, view in Cutter(project, plan).views(list(map(Place.of, spans)))}
        placed = [(items[i], study_design.origins(spans[i], test)) for i in random.sample(range(count), count)]
        studies.add_draw(db, study, plan.drawn, warnings, placed)
        studies.set_plan(db, study.id, replace(plan, items=len(sample) + count, extensions=(*plan.extensions, count)))
        left_out = {*exclusions.standing(db, study.id), *queues.relieved(db, study.id)}
        members = {rater.name: rater.id for rater in roster.members(project, study) if rater.id not in left_out}
        if not members:
            raise InputError("The study has no rater to give the items to. Add one first.")
        overlap = None if plan.overlap == len(plan.raters) else min(plan.overlap or len(members), len(members))
        dealt = assign([s.interview.group for s in spans], replace(plan, raters=tuple(members), overlap=overlap))
        for name, indexes in dealt.items():
            queue = Queue(db, study.id, members[name])
            queue.rearrange([*queue.states().items(), *((items[i].id, State.PENDING) for i in indexes)])
        for index, name, shown in study_design.seen_before(project, study.rubric, spans):
            if name in members:
                Ledger(Queue(db, study.id, members[name]), items[index].id).reveal(shown)
        checks.distribute(project, study)
    return Extension(count, len(sample) + count, {name: len(own) for name, own in dealt.items()}, warnings)


def _draw(
    project: Project, study: Study, sources: Sequence[ItemSource], count: int, random: Random, progress: Progress
) -> list[Span]:
    """Draws from the turns that the study has not used, in the groups that it has."""
    plan = study.plan
    groups = {source.group for source in sources}
    interviews, _, _ = eligible(project, browsing.named_datasets(project, plan.datasets), plan, progress)
    taken = defaultdict[str | None, set[int]](set)
    uses = Counter(s.revision for s in sources if s.drawn not in CHECKS)
    for source in sources:
        taken[source.revision].update(range(source.first_turn - 1, source.last_turn))
    # A corrected transcript has new turn numbers, and a random sample must stay one of the same population.
    used = {(source.dataset, source.transcript) for source in sources}
    barred = {s.revision for s in browsing.each_summary(project) if (s.dataset, s.id) in used} - taken.keys()
    if plan.drawn is Drawn.RANDOM:
        barred |= studies.imported_since(project.db, study.id)
    free: dict[Interview, list[Span]] = {}
    for interview in interviews:
        if interview.group in groups:
            is_barred = interview.revision in barred
            free[interview] = [] if is_barred else unused_spans(interview, taken[interview.revision], plan)
    if {interview.group for interview in free} != groups:
        raise InputError("A group that the study compares has no transcript left to draw from.")
    levels = assigned_levels(project, study.rubric, interviews) if plan.balanced else None
    if levels:
        had = [held for interview, held in levels.items() if uses[interview.revision]]
        chosen = balanced({i: held for i, held in levels.items() if free[i]}, count, random, had)
        free = {interview: spans if interview in chosen else [] for interview, spans in free.items()}
    return draw_further(free, {interview: uses[interview.revision] for interview in free}, count, plan, random)


def _held_back(
    spans: Sequence[Span], sample: Sequence[ItemSource], plan: Plan, random: Random
) -> set[Interview] | None:
    """Returns the interviews in the test split, if there is one. An interview keeps the side that it is on."""
    if not plan.test_percent:
        return None
    was_held_back = {source.revision: source.split is Split.TEST for source in sample}
    held_back = set()
    for interview in dict.fromkeys(span.interview for span in spans):
        by_chance = random.random() * 100 < plan.test_percent
        if was_held_back.get(interview.revision, by_chance):
            held_back.add(interview)
    return held_back


def _warnings(project: Project, study: Study, spans: Sequence[Span]) -> tuple[str, ...]:
    warnings = []
    rated = sum(tally.done for tally in queues.tallies(project.db, study.id).values())
    if rated:
        warnings.append(
            f"The study was extended by {plural(len(spans), 'item')} when {plural(rated, 'assignment')} had been "
            "rated. Intervals and tests do not allow for a decision to go on that was made on seeing results."
        )
    if study.plan.reveal is RevealPolicy.AFTER_LAST:
        warnings.append(
            "Raters who had finished may have seen the judge's answers before they rated the further items."
        )
    names = sorted({span.interview.group for span in spans})
    groups = [group_summary(name, spans, 0) for name in names]
    warnings += [f"In the further draw: {text}" for text in length_warnings(groups)]
    return tuple(warnings)

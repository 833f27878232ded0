"""Extending a study by a further random draw."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.assignment import assign
from earwitness.domain.studies.draw import length_warnings, summary
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.further import draw_further, unused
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
from earwitness.workflows.studies.eligible_interviews import assigned_levels, material
from earwitness.workflows.team import checks, roster
from earwitness.workflows.transcripts import browsing


@dataclass(frozen=True)
class Extension:
    added: int
    items: int
    raters: Mapping[str, int]
    warnings: tuple[str, ...]

    @property
    def sentence(self) -> str:
        return (
            f"Added {plural(self.added, 'item')}, which makes {self.items:,}. A judge needs running again. For anyone "
            "who rates from a packet, merge what they have done and only then make them a new one."
        )


def extend(project: Project, study: Study, count: int, progress: Progress = QUIETLY) -> Extension:
    project.require_whole()
    if not study.plan.kind.is_cut:
        raise InputError("This study was not drawn from a dataset, so no more items can be.")
    if count < 1:
        raise InputError("Ask for at least one more item.")
    db = project.db
    with db.writing():
        study = studies.by_id(db, study.id) or study
        sources = list(studies.sources(db, study.id, checks_too=True).values())
        sample, plan = [source for source in sources if source.drawn not in CHECKS], study.plan
        random = Random(f"{plan.seed}/further/{len(sample)}")
        spans = _draw(project, study, sources, count, random, progress)
        test, warnings = _held_back(spans, sample, plan, random), _warnings(project, study, spans)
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
    plan, groups = study.plan, {source.group for source in sources}
    interviews = material(project, browsing.named_datasets(project, plan.datasets), plan, progress)[0]
    taken = defaultdict[str | None, set[int]](set)
    uses = Counter(s.revision for s in sources if s.drawn not in CHECKS)
    for source in sources:
        taken[source.revision].update(range(source.first_turn - 1, source.last_turn))
    # A corrected transcript has new turn numbers, and a random sample must stay one of the same population.
    used = {(source.dataset, source.transcript) for source in sources}
    barred = {s.revision for s in browsing.each_summary(project) if (s.dataset, s.id) in used} - taken.keys()
    barred |= studies.imported_since(project.db, study.id) if plan.drawn is Drawn.RANDOM else set()
    free = {i: unused(i, taken[i.revision], plan) * (i.revision not in barred) for i in interviews if i.group in groups}
    if {interview.group for interview in free} != groups:
        raise InputError("A group that the study compares has no transcript left to draw from.")
    if plan.balanced and (levels := assigned_levels(project, study.rubric, interviews)):
        had = [held for interview, held in levels.items() if uses[interview.revision]]
        chosen = balanced({i: held for i, held in levels.items() if free[i]}, count, random, had)
        free = {i: spans * (i in chosen) for i, spans in free.items()}
    return draw_further(free, {interview: uses[interview.revision] for interview in free}, count, plan, random)


def _held_back(
    spans: Sequence[Span], sample: Sequence[ItemSource], plan: Plan, random: Random
) -> set[Interview] | None:
    """An interview keeps the side of the split that it is on."""
    if not plan.test_percent:
        return None
    sides = {source.revision: source.split is Split.TEST for source in sample}
    interviews = dict.fromkeys(span.interview for span in spans)
    return {i for i in interviews if sides.get(i.revision, random.random() * 100 < plan.test_percent)}


def _warnings(project: Project, study: Study, spans: Sequence[Span]) -> tuple[str, ...]:
    groups = [summary(name, spans, 0) for name in sorted({span.interview.group for span in spans})]
    rated = sum(tally.done for tally in queues.tallies(project.db, study.id).values())
    late = (
        f"The study was extended by {plural(len(spans), 'item')} when {plural(rated, 'assignment')} had been rated. "
        "Intervals and tests do not allow for a decision to go on that was made on seeing results."
    )
    taught = "Raters who had finished may have seen the judge's answers before they rated the further items."
    return (
        *[late] * bool(rated),
        *[taught] * (study.plan.reveal is RevealPolicy.AFTER_LAST),
        *(f"In the further draw: {text}" for text in length_warnings(groups)),
    )

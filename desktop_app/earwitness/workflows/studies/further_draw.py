"""Drawing items that no round of a study has used, for an extension or for a new round."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.progress import Progress
from earwitness.domain.studies.assignment import assign, with_controls
from earwitness.domain.studies.draw import draw_further, group_summary, length_warnings
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.study import CHECKS, Drawn, Plan, Split, State, Study, Unit
from earwitness.domain.studies.trait_balance import balanced
from earwitness.store.rating import queues
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import crowds, exclusions
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies import control_group, study_design
from earwitness.workflows.studies.cutting import Cutter, Place
from earwitness.workflows.studies.eligible_interviews import assigned_levels, eligible, losses_in_words
from earwitness.workflows.studies.further_items import FurtherItems
from earwitness.workflows.studies.further_pairs import FurtherPairs
from earwitness.workflows.studies.studies import related_rounds
from earwitness.workflows.studies.unused_turns import UsedTurns
from earwitness.workflows.team import roster
from earwitness.workflows.transcripts import browsing


class FurtherDraw:
    """What is left to draw in a study's groups."""

    def __init__(self, project: Project, study: Study, progress: Progress, is_new_round: bool = False) -> None:
        self._project = project
        self._study = study
        self._progress = progress
        self._is_new_round = is_new_round
        plan = study.plan
        self._used = UsedTurns(project, related_rounds(project, study))
        self._sampled = [source for source in self._used.sources if source.drawn not in (*CHECKS, Drawn.CONTROL)]
        own = studies.sources(project.db, study.id).values()
        self.size = len(own)
        self.groups = {source.group for source in own}
        # Another round's items would make a random sample lean towards whatever has been imported since.
        if plan.drawn is Drawn.MATCHED:
            self._uses = Counter(source.revision for source in self._sampled)
        else:
            self._uses = Counter(() if is_new_round else (source.revision for source in own))
        found, _, _, self._losses = eligible(project, browsing.named_datasets(project, plan.datasets), plan, progress)
        self._interviews = [interview for interview in found if interview.group in self.groups]
        self._free = self._used.free_spans(self._interviews, plan)
        if plan.drawn is Drawn.RANDOM and not is_new_round:  # It must stay a sample of the same population.
            later = studies.imported_since(project.db, study.id)
            self._free = {each: [] if each.revision in later else spans for each, spans in self._free.items()}
        self._levels = assigned_levels(project, study.rubric, found) if plan.balanced else {}

    @property
    def room(self) -> int:
        """How many more items there can be, with the groups kept equal."""
        left = Counter(dict.fromkeys(self.groups, 0))
        for interview, spans in self._free.items():
            if not self._levels or interview in self._levels:
                left[interview.group] += len(spans)
        return min(left.values(), default=0) * len(left)

    def _spans(self, count: int, random: Random) -> list[Span]:
        free = self._free
        if not free or {interview.group for interview in free} != self.groups:
            raise InputError("A group that the study compares has no transcript left to draw from.")
        if self._levels:
            had = [held for interview, held in self._levels.items() if self._uses[interview.revision]]
            chosen = balanced({i: held for i, held in self._levels.items() if free.get(i)}, count, random, had)
            free = {interview: spans if interview in chosen else [] for interview, spans in free.items()}
        uses = {interview: self._uses[interview.revision] for interview in free}
        return draw_further(free, uses, count, self._study.plan, random, self._is_new_round)

    def draw(self, count: int, random: Random) -> FurtherItems:
        """Draws that many items, and control items in the share that the study has, or raises `InputError`."""
        project = self._project
        plan = self._study.plan
        spans = self._spans(count, random)
        wanted = round((plan.control_items or 0) * len(spans) / (plan.items or len(spans)))
        controls = control_group.draw(project, plan, self._interviews, spans, self._used, wanted, self._progress)
        test = self._held_back(spans, random)
        views = dict(Cutter(project, plan).views(list(map(Place.of, spans))))
        return FurtherItems(
            [(Item(new_id(), views[index]), study_design.origins(span, test)) for index, span in enumerate(spans)],
            [(span,) for span in spans],
            control_group.cut(project, plan, controls),
            _unmatched_lengths(spans),
            control_group.warnings(plan, spans, controls, wanted),
            losses_in_words(self._losses, plan),
        )

    def _held_back(self, spans: Sequence[Span], random: Random) -> set[Interview] | None:
        """Returns the interviews in the test split, if there is one. An interview keeps the side that it is on."""
        percent = self._study.plan.test_percent
        if not percent:
            return None
        was_held_back = {source.revision: source.split is Split.TEST for source in self._sampled}
        held_back = set()
        for interview in dict.fromkeys(span.interview for span in spans):
            by_chance = random.random() * 100 < percent
            if was_held_back.get(interview.revision, by_chance):
                held_back.add(interview)
        return held_back


def left_for(
    project: Project, study: Study, progress: Progress, is_new_round: bool = False
) -> FurtherDraw | FurtherPairs:
    """Returns what is left to draw for a study, in its own unit."""
    if study.plan.unit is Unit.PAIR:
        return FurtherPairs(project, study, progress, is_apart=is_new_round)
    return FurtherDraw(project, study, progress, is_new_round)


def store(
    project: Project, study: Study, target: Study, drawn: FurtherItems, warnings: Sequence[str], random: Random
) -> dict[str, int]:
    """Stores items in `target`, the study or its next round, at the ends of the queues. Counts each rater's share."""
    db = project.db
    count = len(drawn.items)
    order = random.sample(range(count), count)
    studies.add_draw(db, target, target.plan.drawn, warnings, [drawn.items[index] for index in order])
    ids = [item.id for item, _ in drawn.items] + control_group.store(project, target, drawn.controls)
    members = active_raters(project, study)
    among = plan_among(study.plan, members)
    groups = [" ".join(sorted(span.interview.group for span in own)) for own in drawn.spans]
    dealt = with_controls(assign(groups, among), count, len(drawn.controls), among)
    for name, indexes in dealt.items():
        queue = Queue(db, target.id, members[name])
        queue.rearrange([*queue.states().items(), *((ids[index], State.PENDING) for index in indexes)])
    for index, name, shown in study_design.seen_before(project, target.rubric, drawn.spans):
        if name in members:
            Ledger(Queue(db, target.id, members[name]), ids[index]).reveal(shown)
    return {name: len(indexes) for name, indexes in dealt.items()}


def active_raters(project: Project, study: Study) -> dict[str, str]:
    """Returns the id of each rater by name, without a crowd, and those who are excluded or relieved of their work."""
    db = project.db
    left_out = {*exclusions.standing(db, study.id), *queues.relieved(db, study.id), *crowds.member_ids(db)}
    members = {rater.name: rater.id for rater in roster.members(project, study) if rater.id not in left_out}
    if not members:
        raise InputError("The study has no rater to give the items to. Add one first.")
    return members


def plan_among(plan: Plan, members: Mapping[str, str]) -> Plan:
    """Returns the plan for these raters. If everyone was to rate each shared item, all of these are."""
    overlap = len(members)
    if plan.overlap and plan.overlap != len(plan.raters):
        overlap = min(plan.overlap, overlap)
    return replace(plan, raters=tuple(members), overlap=overlap)


def _unmatched_lengths(spans: Sequence[Span]) -> list[str]:
    """Returns warnings if the groups of these spans differ noticeably in length."""
    names = sorted({span.interview.group for span in spans})
    return list(length_warnings([group_summary(name, spans, 0) for name in names]))

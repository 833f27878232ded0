"""Starting the round that follows a study whose rubric has been revised, on fresh items or on the same ones."""

from dataclasses import dataclass, replace
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.study import State, Study
from earwitness.domain.words import plural
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import replacements, studies
from earwitness.store.team import exclusions
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies import further_draw
from earwitness.workflows.studies.further_draw import FurtherDraw, active_raters, plan_among
from earwitness.workflows.studies.further_pairs import FurtherPairs
from earwitness.workflows.team import checks, roster

AFTER_DISCUSSION = (
    "All answers on the same items are analysed, and called “after discussion”. Raters may remember what was said "
    "of them, so their agreement does not show that the rubric works on new ones."
)


@dataclass(frozen=True)
class Room:
    """How many fresh items the next round of a study can have."""

    items: int  # that no round has used, with the groups kept equal
    before: int  # items in the study itself
    groups: int
    is_drawn: bool  # whether the study's items were cut from datasets

    @property
    def usual(self) -> int:
        """The size of a round for which none is asked: as before, in equal groups, or else all that is left."""
        return min(max(self.before // self.groups, 1) * self.groups, self.items)

    @property
    def shortage(self) -> str:
        """A sentence on why the round cannot have as many fresh items as the study has. It is empty if it can."""
        if not self.is_drawn:
            return "This study was not drawn from a dataset, so there are no fresh items to draw."
        equally = " in equal groups" if self.groups > 1 else ""
        if not self.items:
            return f"The datasets have run out: earlier rounds leave no unused items{equally}."
        if self.items < self.before // self.groups * self.groups:
            left = plural(self.items, "unused item")
            return (
                f"The datasets have run short: earlier rounds leave {left}{equally}, and the last had {self.before:,}."
            )
        return ""


def room(project: Project, study: Study, progress: Progress = QUIETLY) -> Room:
    """Counts the items that no round of a study has used."""
    with project.db.reading():
        return _room(_further_draw(project, study, progress))


def _further_draw(project: Project, study: Study, progress: Progress) -> FurtherDraw | FurtherPairs | None:
    return further_draw.left_for(project, study, progress, is_new_round=True) if study.plan.kind.is_cut else None


def _room(further: FurtherDraw | FurtherPairs | None) -> Room:
    if further is None:
        return Room(0, 0, 1, is_drawn=False)
    return Room(further.room, further.size, max(len(further.groups), 1), is_drawn=True)


def start(
    project: Project, study: Study, successor: Study, fresh: bool | None, items: int | None, progress: Progress
) -> Study:
    """Stores `successor` with its items and queues, and returns it with its plan filled in.

    With `fresh` left at None, it has fresh items if there are any, and otherwise the same ones with a warning.
    `items` is a number of fresh ones, by default as many as the study has.
    """
    if fresh is False and items is not None:
        raise InputError("A round on the same items has all of them, so it takes no number of items.")
    further = None if fresh is False else _further_draw(project, study, progress)
    left = _room(further)
    if further and left.items:
        successor = _draw_afresh(project, study, successor, further, items, left)
    elif fresh or items is not None:
        more = "Import more interviews, or keep" if left.is_drawn else "Keep"
        raise InputError(f"{left.shortage} {more} the same items.")
    else:
        successor = replace(successor, plan=replace(successor.plan, has_fresh_items=False))
        warnings = [] if fresh is False else [f"{left.shortage} So this round keeps the same ones."]
        _carry_over(project, study, successor, warnings)
    for excluded, reason in exclusions.standing(project.db, study.id).items():
        exclusions.add(project.db, successor.id, excluded, reason, "")
    checks.distribute(project, successor)
    return successor


def _draw_afresh(
    project: Project, study: Study, successor: Study, further: FurtherDraw | FurtherPairs, items: int | None, left: Room
) -> Study:
    count = items or left.usual
    if count > left.items:
        raise InputError(
            f"Earlier rounds leave room for only {plural(left.items, 'fresh item')}. "
            "Ask for fewer, import more interviews, or keep the same items."
        )
    random = Random(f"{study.plan.seed}/round")
    drawn = further.draw(count, random)
    warnings = [*drawn.about_left_out, *drawn.about_lengths, *drawn.about_controls]
    if items is None and left.shortage:
        warnings.insert(0, f"{left.shortage} Import more interviews and extend this round, if it needs more.")
    plan = plan_among(successor.plan, active_raters(project, study))
    plan = replace(plan, has_fresh_items=True, items=count, control_items=len(drawn.controls) or None, extensions=())
    successor = replace(successor, plan=plan)
    studies.add(project.db, successor)
    further_draw.store(project, study, successor, drawn, warnings, random)
    return successor


def _carry_over(project: Project, study: Study, successor: Study, warnings: list[str]) -> None:
    """Copies items and queues, under fresh ids, with the record of who was shown others' answers to each."""
    db = project.db
    studies.add(db, successor)
    sources = studies.sources(db, study.id, controls_too=True)
    borrowed = studies.borrowed_turns(db, study.id)
    ids = {item: new_id() for item in sources}
    warnings = list(dict.fromkeys([*warnings, *studies.draw_warnings(db, study.id)]))
    for kind in dict.fromkeys(source.drawn for source in sources.values()):
        drawn = []
        for item, source in sources.items():
            if source.drawn is kind:
                drawn.append((Item(ids[item], studies.item(db, item).view), source.origins(borrowed.get(item, ()))))
        studies.add_draw(db, successor, kind, warnings, drawn)
        warnings = []
    studies.inherit_population(db, successor.id, study.id)
    replacements.inherit(db, successor.id, study.id)
    for rater in roster.members(project, study):
        own = [(ids[item], State.PENDING) for item in Queue(db, study.id, rater.id).states() if item in ids]
        Queue(db, successor.id, rater.id).fill(own)
    if {c.name for c in study.rubric.criteria} & {c.name for c in successor.rubric.criteria}:
        people = {rater.id for rater in raters.all_raters(db) if rater.kind is not RaterKind.KEY}
        for reveal in ratings.reveals_of_study(db, study.id):
            if reveal.item in ids and reveal.rater in people:
                Ledger(Queue(db, successor.id, reveal.rater), ids[reveal.item]).reveal(reveal.shown)

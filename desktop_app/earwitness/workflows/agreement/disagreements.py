"""Showing someone others' answers, without spoiling their own blind ones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from earwitness.domain.agreement.disagreement import Case, Disagreement
from earwitness.domain.rating.blind_answers import JUDGE, PEERS
from earwitness.domain.studies.study import State, Study
from earwitness.store.rating import raters
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies.studies import enrol


@dataclass(frozen=True)
class Cases:
    shown: tuple[Case, ...]
    held_back: int  # until the viewer has rated
    more: int


def yet_to_rate(project: Project, study: Study, viewer: str) -> set[str]:
    """Returns the items in the viewer's queue that are not done."""
    rater = raters.find(project.db, viewer)
    states = Queue(project.db, study.id, rater.id).states() if rater else {}
    return {item for item, state in states.items() if state is not State.DONE}


def note_seen(project: Project, study: Study, viewer: str, shown: str, items: Collection[str]) -> None:
    """Records what the viewer was shown, even if they are not a rater, since they may become one."""
    if viewer and items:
        with project.db.writing():
            rater = raters.find(project.db, viewer) or enrol(project, viewer)
            queue = Queue(project.db, study.id, rater.id)
            for item in items:
                Ledger(queue, item).reveal(shown)


def reveal(
    project: Project, study: Study, found: Sequence[Disagreement], viewer: str, limit: int, unrated_too: bool = False
) -> Cases:
    """Returns the first few disagreements, except on items in the queue of `viewer`. Seeing them is recorded."""
    unrated = set() if unrated_too else yet_to_rate(project, study, viewer)
    may_see_judge = study.plan.reveal.shows_midway or not unrated  # Otherwise they could learn its habits.
    allowed = [entry for entry in found if entry.item not in unrated and (may_see_judge or not entry.judge)]
    shown = allowed[:limit]
    note_seen(project, study, viewer, PEERS, {entry.item for entry in shown})
    note_seen(project, study, viewer, JUDGE, {entry.item for entry in shown if entry.judge})
    cases = tuple(Case(entry, studies.item(project.db, entry.item).view) for entry in shown)
    return Cases(cases, len(found) - len(allowed), len(allowed) - len(shown))

"""Showing someone where raters differed, without spoiling their own blind answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from earwitness.domain.results import Case, Disagreement
from earwitness.domain.study import State, Study
from earwitness.store import raters, studies
from earwitness.store.queues import Queue
from earwitness.workflows.project import Project
from earwitness.workflows.recording import Ledger
from earwitness.workflows.studies import enrol


@dataclass(frozen=True)
class Cases:
    shown: tuple[Case, ...]
    held_back: int  # on items that the viewer has yet to rate
    more: int


def reveal(
    project: Project, study: Study, found: Sequence[Disagreement], viewer: str, limit: int, unrated_too: bool = False
) -> Cases:
    """The largest disagreements, except on items in the queue of `viewer`. Seeing them is recorded."""
    db = project.db
    rater = raters.find(db, viewer)
    states = Queue(db, study.id, rater.id).states() if rater else {}
    allowed = [entry for entry in found if unrated_too or states.get(entry.item, State.DONE) is State.DONE]
    shown = allowed[:limit]
    if viewer and shown:
        with db.writing():  # also for someone who is not a rater, since they may become one
            queue = Queue(db, study.id, (rater or enrol(project, viewer)).id)
            for item in {entry.item for entry in shown}:
                Ledger(queue, item).reveal("peers")
    cases = tuple(Case(entry, studies.item(db, entry.item).view) for entry in shown)
    return Cases(cases, len(found) - len(allowed), len(allowed) - len(shown))

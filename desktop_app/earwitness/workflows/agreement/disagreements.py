"""Showing someone others' answers, without spoiling their own blind ones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from earwitness.domain.agreement.disagreement import Case, Disagreement
from earwitness.domain.rating.blind_answers import JUDGE, PEERS
from earwitness.domain.studies.study import State, Study, StudyKind
from earwitness.store.judges import judges
from earwitness.store.rating import raters
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies import item_fields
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
    taught = judges.names_with_examples(project.db) if unrated else set()
    for at, entry in enumerate(shown):
        if entry.judge and entry.judge.name in taught:  # Its reason may speak of an example that is yet to be rated.
            shown[at] = replace(entry, judge=entry.judge._replace(reason=""))
    note_seen(project, study, viewer, PEERS, {entry.item for entry in shown})
    note_seen(project, study, viewer, JUDGE, {entry.item for entry in shown if entry.judge})
    cases = tuple(_case(project, study, entry) for entry in shown)
    return Cases(cases, len(found) - len(allowed), len(allowed) - len(shown))


def _case(project: Project, study: Study, found: Disagreement) -> Case:
    view = studies.item(project.db, found.item).view
    if view.is_pair:  # The name of an interview could tell a side's system.
        return Case(found, view, found.turn, f"Pair {found.item}", has_text=True)
    source = studies.source(project.db, found.item)
    is_from_table = study.plan.kind is StudyKind.FROM_TABLE
    if is_from_table and source.revision is None:
        return Case(found, view, 0, f"Item {source.key}", has_text=False)
    turn = found.turn or (item_fields.turn_of_key(project, source) if is_from_table else 0)
    place = f"Interview {source.transcript}" if source.transcript else f"Item {found.item}"
    if study.plan.kind.has_prepared_items or not source.first_turn:
        if turn:
            place += f", turn {turn} of the item"
    elif turn or source.first_turn == source.last_turn:
        place += f", turn {source.first_turn + max(turn - 1, 0)}"
    else:
        place += f", turns {source.first_turn} to {source.last_turn}"
    return Case(found, view, turn, place, has_text=True)

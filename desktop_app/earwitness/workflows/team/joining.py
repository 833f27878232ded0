"""Putting two people's queues, answers and decisions together, as if one person had worked in two copies."""

from dataclasses import replace
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.rating.rating import Rater, RaterKind, standing
from earwitness.domain.studies.study import Study
from earwitness.domain.verify.decision import current, own_audits
from earwitness.domain.words import listed, plural, quoted
from earwitness.store.database import Database
from earwitness.store.housekeeping import joining
from earwitness.store.rating import ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import crowds, disputes, exclusions
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections, decisions
from earwitness.workflows.project import Project
from earwitness.workflows.team import checks


class LeftOpen(NamedTuple):
    """What a join leaves for the lead to look at."""

    conflicts: int
    own_audits: int
    notes: tuple[str, ...]


def require_joinable(project: Project, leaving: Rater, staying: Rater) -> None:
    """Raises `InputError` unless these two can be made one with nothing lost."""
    if leaving.id == staying.id:
        raise InputError(f"Choose someone other than {quoted(leaving.name)} to join them to.")
    if RaterKind.JUDGE in (leaving.kind, staying.kind):
        raise InputError("A judge cannot be joined to anyone: each is its own model, prompt and settings.")
    if leaving.kind is not staying.kind:
        raise InputError("A simulated rater cannot be joined to a person, since its answers would pass for theirs.")
    if not crowds.member_ids(project.db).isdisjoint((leaving.id, staying.id)):
        raise InputError("Someone from a crowd cannot be joined to anyone. If one person has rated twice, exclude one.")
    unsaved = corrections.drafts(project.db)
    both = [key for key, name in unsaved if name == leaving.name and (key, staying.name) in unsaved]
    if both:
        names = transcripts.names(project.db)
        raise InputError(
            f"Both have unsaved corrections to {listed(quoted(names[key]) for key in both)}. Open that in Verify as "
            "one of them, and save or undo the corrections first."
        )


def join(project: Project, leaving: Rater, staying: Rater) -> LeftOpen:
    """Makes one person of two. It is called within a transaction."""
    require_joinable(project, leaving, staying)
    db = project.db
    known = studies.all_studies(db)
    shared = {study.id: joining.items_of_both(db, study.id, leaving.id, staying.id) for study in known}
    reasons = {study.id: exclusions.standing(db, study.id) for study in known}
    for study in known:
        _put_queues_together(Queue(db, study.id, leaving.id), Queue(db, study.id, staying.id))
    joining.join(db, leaving, staying)

    conflicts = 0
    notes = []
    for study in known:
        conflicts += _settle(Queue(db, study.id, staying.id), study, shared[study.id])
        if reason := reasons[study.id].get(staying.id) or reasons[study.id].get(leaving.id):
            if staying.id not in exclusions.standing(db, study.id):
                exclusions.add(db, study.id, staying.id, reason, "")
            notes.append(f"One was excluded from {quoted(study.name)}, so the answers of both are left out there.")
    if conflicts:
        notes.append(
            f"They answered {plural(conflicts, 'item')} differently. Neither answer counts until the lead chooses, "
            "under Conflicts."
        )
    audits = _count_own_audits(db, staying)
    if audits:
        notes.append(
            f"That makes {plural(audits, 'audit')} of their own decisions, which will not count. Someone else must "
            "audit those, or the lead settle them where the two differ."
        )
    return LeftOpen(conflicts, audits, tuple(notes))


def _put_queues_together(leaving: Queue, staying: Queue) -> None:
    """Adds one queue to the end of another. Where both have a draft, the answers of the one who stays prevail."""
    theirs = leaving.states()
    if theirs:
        own = staying.states()
        staying.rearrange([*own.items(), *((item, state) for item, state in theirs.items() if item not in own)])
    for item in joining.drafted_by(leaving.db, leaving.study, leaving.rater):
        draft = staying.draft(item)
        staying.save_draft(item, replace(draft, kept={**leaving.draft(item).answers, **draft.kept}))


def _settle(queue: Queue, study: Study, items: list[str]) -> int:
    """Works out where the items that both had now stand, and counts those on which two answers clash."""
    conflicts = 0
    for item in items:
        history = ratings.of_item(queue.db, study.id, item, queue.rater)
        clashes = any(len(answers) > 1 for answers in standing(history).values())
        disputes.mark(queue.db, disputes.RATING, item, queue.rater, clashes)
        queue.set_state(item, checks.state_on(queue, study, item))
        conflicts += clashes
    return conflicts


def _count_own_audits(db: Database, person: Rater) -> int:
    """Counts the audits of their own decisions that a person has given, or has been dealt."""
    count = joining.count_dealt_own_audits(db, person.id)
    for _, history in decisions.by_revision(db):
        count += sum(audit.reviewer == person.name for audit in own_audits(current(history)))
    return count

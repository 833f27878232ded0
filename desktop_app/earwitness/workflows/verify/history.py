"""Everything that has been done to a transcript."""

from collections.abc import Mapping
from dataclasses import dataclass

from earwitness.domain.verify.correction import DetailChange, Revision
from earwitness.domain.verify.decision import Decision, valid
from earwitness.domain.verify.diff import TurnChange, changes
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections, decisions
from earwitness.workflows.project import Project
from earwitness.workflows.verify import queue
from earwitness.workflows.verify.deciding import summary_of


@dataclass(frozen=True)
class History:
    revisions: tuple[Revision, ...]
    decisions: Mapping[str, list[Decision]]  # by revision
    details: tuple[DetailChange, ...]


def of(project: Project, key: str, viewer: str) -> History:
    """Returns a transcript's history. While an audit waits, only the reviewer that it checks is shown any decision."""
    db = project.db
    with db.reading():
        revisions = corrections.revisions(db, key)
        audit_of = decisions.audit_of(db, summary_of(project, key).revision)
        is_open = audit_of in (None, queue.own_name(project, viewer))
        decided = {each.id: valid(decisions.of_revision(db, each.id)) if is_open else [] for each in revisions}
        return History(tuple(revisions), decided, tuple(corrections.detail_changes(db, key)))


def difference(project: Project, old: Revision, new: Revision) -> list[TurnChange]:
    """Returns the turns that differ between two revisions."""
    return list(changes(transcripts.turns(project.db, old.id), transcripts.turns(project.db, new.id)))

"""Reviewers' decisions, and the standing that they give each revision."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby

from earwitness.domain.json_text import compact_json
from earwitness.domain.verify.decision import Decision, Outcome, Stage, current, standing_of
from earwitness.store.database import Database, Row
from earwitness.store.project_file import now
from earwitness.store.tables.table import IfKnown
from earwitness.store.tables.verify import DECISIONS, STANDINGS, StoredDecision, StoredStanding
from earwitness.store.transcripts.transcripts import STANDING
from earwitness.store.verify.audits import is_picked

_DECISIONS = (
    "SELECT d.id, transcript_id, revision_id, name, stage, outcome, reasons, note, batch_id, saw_screen, supersedes "
    "FROM decisions d JOIN revisions r ON r.id = revision_id JOIN raters w ON w.id = reviewer_id"
)


def add(db: Database, decision: Decision, reviewer: str) -> None:
    """Appends a decision, and brings its revision's standing up to date."""
    row = StoredDecision(
        id=decision.id,
        revision_id=decision.revision,
        reviewer_id=reviewer,
        stage=decision.stage.value,
        outcome=decision.outcome.value,
        reasons=compact_json(decision.reasons),
        note=decision.note,
        batch_id=decision.batch,
        saw_screen=decision.saw_screen,
        supersedes=compact_json(decision.supersedes),
        created=now(),
    )
    DECISIONS.insert(db, row)
    restate(db, decision.revision)


def restate(db: Database, revision: str) -> None:
    """Works a revision's cached standing out again, from its decisions and the audits."""
    STANDINGS.insert(db, _standing(db, revision, of_revision(db, revision)), IfKnown.REPLACE)


def _standing(db: Database, revision: str, history: Sequence[Decision]) -> StoredStanding:
    standing = current(history)
    held = [decision for decision in standing if decision.outcome is not Outcome.REOPEN]
    awaits_audit = len(held) == 1 and is_picked(db, held[0].id)
    return StoredStanding(
        revision_id=revision,
        standing=standing_of(history).value,
        is_sent_back=len(held) < len(standing),
        audit_of=held[0].reviewer if awaits_audit else None,
    )


def stale_standings(db: Database) -> int:
    """Counts the revisions whose cached standing does not follow from their decisions."""
    cached = {row.revision_id: row for row in STANDINGS.select(db)}
    wrong = 0
    for revision, history in by_revision(db):
        if cached.pop(revision, None) != _standing(db, revision, history):
            wrong += 1
    return wrong + len(cached)


def audit_of(db: Database, revision: str) -> str | None:
    """Returns the reviewer whose decision on this revision waits for an audit, if one does."""
    found: str | None = db.value("SELECT audit_of FROM standings WHERE revision_id = ?", revision)
    return found


def of_revision(db: Database, revision: str) -> list[Decision]:
    """Returns every decision on a revision, oldest first."""
    return [_decision(row) for row in db.all(f"{_DECISIONS} WHERE revision_id = ? ORDER BY d.seq", revision)]


def of_batch(db: Database, batch: str) -> list[Decision]:
    """Returns the decisions that a batch made, in their order."""
    return [_decision(row) for row in db.all(f"{_DECISIONS} WHERE batch_id = ? ORDER BY d.seq", batch)]


def by_revision(db: Database) -> Iterator[tuple[str, list[Decision]]]:
    """Yields each revision that has any decision, with all of them, oldest first."""
    found = map(_decision, db.each(f"{_DECISIONS} ORDER BY revision_id, d.seq"))
    for revision, history in groupby(found, lambda decision: decision.revision):
        yield revision, list(history)


def reviewers(db: Database) -> list[str]:
    """Returns the names of everyone who has made a decision."""
    return db.column("SELECT name FROM raters WHERE id IN (SELECT reviewer_id FROM decisions) ORDER BY name_key")


def count_waiting(db: Database, person: str) -> int:
    """Counts the transcripts that are unverified, wait for a lead, or can be audited by this person."""
    sql = (
        "SELECT (SELECT count(*) FROM transcripts) - count(*) FROM standings s "
        "CROSS JOIN revisions r INDEXED BY revisions_without_text ON r.id = s.revision_id "
        "JOIN transcripts t ON t.id = transcript_id AND t.revision_id = r.id "
        f"WHERE {STANDING} IN ('accepted', 'rejected') AND coalesce(audit_of, ?1) = ?1"
    )
    return int(db.value(sql, person))


def _decision(row: Row) -> Decision:
    id_, transcript, revision, name, stage, outcome, reasons, note, batch, saw_screen, supersedes = row
    return Decision(
        id_,
        transcript,
        revision,
        name,
        Stage(stage),
        Outcome(outcome),
        tuple(json.loads(reasons)),
        note,
        batch,
        bool(saw_screen),
        tuple(json.loads(supersedes)),
    )

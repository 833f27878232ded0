"""Reviewers' decisions, and the standing that they give each revision."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby

from earwitness.domain.json_text import compact_json
from earwitness.domain.verify.decision import Decision, Outcome, Stage, current, standing_of
from earwitness.store.database import Database, Row
from earwitness.store.project_file import now
from earwitness.store.transcripts.transcripts import STANDING
from earwitness.store.verify.audits import is_picked

_DECISIONS = (
    "SELECT d.id, transcript_id, revision_id, name, stage, outcome, reasons, note, batch_id, saw_screen, supersedes "
    "FROM decisions d JOIN revisions r ON r.id = revision_id JOIN raters w ON w.id = reviewer_id"
)


def add(db: Database, decision: Decision, reviewer: str) -> None:
    d = decision
    db.run(
        "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        d.id,
        d.revision,
        reviewer,
        d.stage.value,
        d.outcome.value,
        compact_json(d.reasons),
        d.note,
        d.batch,
        d.saw_screen,
        compact_json(d.supersedes),
        now(),
    )
    restate(db, d.revision)


def restate(db: Database, revision: str) -> None:
    db.run("INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?)", revision, *_state(db, of_revision(db, revision)))


def _state(db: Database, history: Sequence[Decision]) -> Row:
    standing = current(history)
    held = [decision for decision in standing if decision.outcome is not Outcome.REOPEN]
    audit_of = held[0].reviewer if len(held) == 1 and is_picked(db, held[0].id) else None
    return standing_of(history).value, len(held) < len(standing), audit_of


def stale_standings(db: Database) -> int:
    cached = {row[0]: row[1:] for row in db.all("SELECT * FROM standings")}
    return sum(cached.pop(revision, None) != _state(db, history) for revision, history in by_revision(db)) + len(cached)


def audit_of(db: Database, revision: str) -> str | None:
    found: str | None = db.value("SELECT audit_of FROM standings WHERE revision_id = ?", revision)
    return found


def of_revision(db: Database, revision: str) -> list[Decision]:
    return [_decision(row) for row in db.all(f"{_DECISIONS} WHERE revision_id = ? ORDER BY d.seq", revision)]


def of_batch(db: Database, batch: str) -> list[Decision]:
    return [_decision(row) for row in db.all(f"{_DECISIONS} WHERE batch_id = ? ORDER BY d.seq", batch)]


def by_revision(db: Database) -> Iterator[tuple[str, list[Decision]]]:
    found = map(_decision, db.each(f"{_DECISIONS} ORDER BY revision_id, d.seq"))
    return ((revision, list(history)) for revision, history in groupby(found, lambda decision: decision.revision))


def reviewers(db: Database) -> list[str]:
    sql = "SELECT name FROM raters WHERE id IN (SELECT reviewer_id FROM decisions) ORDER BY name_key"
    return [name for (name,) in db.all(sql)]


def count_waiting(db: Database, person: str) -> int:
    """Transcripts that are unverified, wait for a lead, or can be audited by this person."""
    return int(
        db.value(
            "SELECT (SELECT count(*) FROM transcripts) - count(*) FROM standings s "
            "CROSS JOIN revisions r INDEXED BY revisions_without_text ON r.id = s.revision_id "
            "JOIN transcripts t ON t.id = transcript_id AND t.revision_id = r.id "
            f"WHERE {STANDING} IN ('accepted', 'rejected') AND coalesce(audit_of, ?1) = ?1",
            person,
        )
    )


def _decision(row: Row) -> Decision:
    id_, transcript, revision, name, stage, outcome, reasons, note, batch, saw, supersedes = row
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
        bool(saw),
        tuple(json.loads(supersedes)),
    )

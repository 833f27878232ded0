"""The history of a transcript's text and details, and corrections that are not yet saved as a revision."""

import json
from typing import Any

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.verify.correction import DetailChange, Draft, Revision
from earwitness.store.database import Database, Row
from earwitness.store.project_file import now
from earwitness.store.transcripts.revision_text import decoded_turns, encoded_turns

_CHANGES = (
    "SELECT transcript_id, field, before, after, name, created FROM detail_changes JOIN raters r ON r.id = reviewer_id"
)


def revisions(db: Database, key: str) -> list[Revision]:
    """Oldest first."""
    sql = (
        "SELECT id, hash, author, summary, created, redacted, parents FROM revisions WHERE transcript_id = ? "
        "ORDER BY seq"
    )
    return [
        Revision(row[0], number, row[1], row[2], row[3], row[4], tuple(json.loads(row[5])), tuple(json.loads(row[6])))
        for number, row in enumerate(db.all(sql, key), 1)
    ]


def corrected(db: Database, how: str = "") -> set[str]:
    sql = "SELECT transcript_id FROM revisions WHERE import_id IS NULL AND parents != '[]' AND instr(lower(summary), ?)"
    return {key for (key,) in db.all(sql, how)}


def draft(db: Database, key: str, reviewer: str) -> Draft | None:
    sql = "SELECT revision_id, turns, actions, redacted FROM edit_drafts WHERE transcript_id = ? AND reviewer_id = ?"
    row = db.one(sql, key, reviewer)
    return Draft(row[0], decoded_turns(row[1]), tuple(json.loads(row[2])), tuple(json.loads(row[3]))) if row else None


def save_draft(db: Database, key: str, reviewer: str, draft: Draft) -> None:
    if not draft.actions:
        db.run("DELETE FROM edit_drafts WHERE transcript_id = ? AND reviewer_id = ?", key, reviewer)
        return
    row = (key, reviewer, draft.base, compact_json(draft.actions), compact_json(draft.redacted))
    db.run("INSERT OR REPLACE INTO edit_drafts VALUES (?, ?, ?, ?, ?, ?)", *row, encoded_turns(draft.turns))


def drafts(db: Database) -> list[tuple[str, str]]:
    """Each one's transcript and reviewer's name."""
    return db.all("SELECT transcript_id, name FROM edit_drafts JOIN raters r ON r.id = reviewer_id")


def note_detail(
    db: Database, key: str, reviewer: str, batch: str | None, field: str, before: Any, after: Any, record: str = ""
) -> None:
    row = (record or new_id(), key, reviewer, batch, field, compact_json(before), compact_json(after), now())
    db.run("INSERT INTO detail_changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *row)


def detail_changes(db: Database, key: str) -> list[DetailChange]:
    return [_change(row) for row in db.all(f"{_CHANGES} WHERE transcript_id = ? ORDER BY seq", key)]


def detail_change(db: Database, record: str) -> DetailChange:
    return _change(db.all(f"{_CHANGES} WHERE detail_changes.id = ?", record)[0])


def details_of_batch(db: Database, batch: str) -> list[DetailChange]:
    return [_change(row) for row in db.all(f"{_CHANGES} WHERE batch_id = ? ORDER BY seq", batch)]


def _change(row: Row) -> DetailChange:
    return DetailChange(row[0], row[1], json.loads(row[2]), json.loads(row[3]), row[4], row[5])

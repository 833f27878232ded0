"""The record of what each import did, and taking it back."""

import json
from typing import NamedTuple

from earwitness.domain.json_text import compact_json
from earwitness.store.database import Database, Row
from earwitness.store.datasets import deletion
from earwitness.store.project_file import now
from earwitness.store.studies.plan_json import IS_HIDDEN
from earwitness.store.transcripts import search_index

_STATE = "origin, generator, interviewer, topic, person, date, metadata, source, revision_id, n_turns, n_words"


class PastImport(NamedTuple):
    id: str
    label: str
    created: str
    added: int
    updated: int


def begin(db: Database, import_id: str, label: str) -> None:
    db.run("INSERT OR IGNORE INTO imports (id, label, created) VALUES (?, ?, ?)", import_id, label, now())


def note_transcript(db: Database, import_id: str, key: str, is_new: bool) -> None:
    """Called before a known transcript is changed."""
    before = None if is_new else compact_json(db.one(f"SELECT {_STATE} FROM transcripts WHERE id = ?", key))
    db.run("INSERT OR IGNORE INTO import_changes VALUES (?, ?, 'transcript', ?)", import_id, key, before)


def note_dataset(db: Database, import_id: str, dataset: str, is_new: bool) -> None:
    before = None if is_new else db.value("SELECT guide FROM datasets WHERE id = ?", dataset)
    db.run("INSERT OR IGNORE INTO import_changes VALUES (?, ?, 'dataset', ?)", import_id, dataset, before)


def past(db: Database) -> list[PastImport]:
    """Latest first."""
    rows = db.all(
        "SELECT id, label, created, sum(kind = 'transcript' AND before IS NULL), "
        "sum(kind = 'transcript' AND before IS NOT NULL) "
        "FROM imports JOIN import_changes ON import_id = id GROUP BY seq ORDER BY seq DESC"
    )
    return [PastImport(*row) for row in rows]


def work_done(db: Database) -> Row | None:
    """It changes with any work that could stand in the way of undoing an import."""
    return db.one(
        "SELECT (SELECT count(*) FROM draws), (SELECT max(seq) FROM decisions), (SELECT count(*) FROM edit_drafts), "
        "(SELECT max(seq) FROM packets), (SELECT max(seq) FROM revisions WHERE import_id IS NULL)"
    )


def studies_using(db: Database, import_id: str) -> list[str]:
    rows = db.all(
        "SELECT DISTINCT s.name FROM revisions r JOIN item_sources ON revision_id = r.id "
        "JOIN draws d ON d.id = draw_id JOIN studies s ON s.id = d.study_id WHERE import_id = ? "
        f"AND NOT {IS_HIDDEN}",
        import_id,
    )
    return [name for (name,) in rows]


def reviewed(db: Database, import_id: str) -> list[str]:
    """The names of its transcripts that have since been corrected, decided on or simulated from."""
    rows = db.all(
        "SELECT DISTINCT t.name FROM revisions r JOIN transcripts t ON t.id = r.transcript_id WHERE import_id = ? AND ("
        "EXISTS (SELECT 1 FROM decisions WHERE revision_id = r.id) "
        "OR EXISTS (SELECT 1 FROM subject_sources WHERE revision_id = r.id) "
        "OR EXISTS (SELECT 1 FROM deals WHERE transcript_id = t.id) "
        "OR EXISTS (SELECT 1 FROM edit_drafts WHERE transcript_id = t.id) OR EXISTS (SELECT 1 FROM revisions later "
        "INDEXED BY revisions_of_transcript WHERE transcript_id = t.id AND later.seq > r.seq AND import_id IS NULL))",
        import_id,
    )
    return [name for (name,) in rows]


def later_imports(db: Database, import_id: str) -> list[str]:
    """The labels of those that have since changed the same transcripts, or the same guide."""
    rows = db.all(
        "SELECT DISTINCT later.label FROM imports later "
        "JOIN import_changes theirs ON theirs.import_id = later.id AND theirs.before IS NOT NULL "
        "JOIN import_changes ours ON ours.import_id = ?1 AND ours.record_id = theirs.record_id "
        "WHERE later.seq > (SELECT seq FROM imports WHERE id = ?1)",
        import_id,
    )
    return [label for (label,) in rows]


def undo_some(db: Database, import_id: str, count: int) -> int:
    """Takes back up to `count` transcripts and says how many. With none left, the import is forgotten."""
    changes = "SELECT record_id, before FROM import_changes WHERE import_id = ? AND kind = ?"
    rows = db.all(f"{changes} LIMIT ?", import_id, "transcript", count)
    for key, before in rows:
        made = (
            "SELECT seq, id FROM revisions INDEXED BY revisions_of_transcript WHERE transcript_id = ? AND import_id = ?"
        )
        for seq, revision in db.all(made, key, import_id):
            deletion.delete_judged(db, revision)
            search_index.remove(db, seq)
            db.run("DELETE FROM revisions WHERE seq = ?", seq)
        if before is None:
            db.run("DELETE FROM transcripts WHERE id = ?", key)
        else:
            state = json.loads(before)
            db.run(f"UPDATE transcripts SET ({_STATE}) = ({', '.join('?' * len(state))}) WHERE id = ?", *state, key)
        db.run("DELETE FROM import_changes WHERE import_id = ? AND record_id = ?", import_id, key)
    if not rows:
        for dataset, guide in db.all(changes, import_id, "dataset"):
            if guide is None:
                db.run(
                    "DELETE FROM datasets WHERE id = ? AND id NOT IN (SELECT dataset_id FROM transcripts)",
                    dataset,
                )
            else:
                db.run("UPDATE datasets SET guide = ? WHERE id = ?", guide, dataset)
        db.run("DELETE FROM import_changes WHERE import_id = ?", import_id)
        db.run("DELETE FROM imports WHERE id = ?", import_id)
    return len(rows)

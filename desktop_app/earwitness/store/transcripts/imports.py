"""The record of what each import did, and taking it back."""

from collections.abc import Iterable
from typing import NamedTuple

from earwitness.domain.json_text import compact_json, from_json
from earwitness.store.database import Database, Row
from earwitness.store.datasets.what_erasure_removes import delete_found_in, delete_judged
from earwitness.store.project_file import now
from earwitness.store.studies.plan_json import IS_HIDDEN
from earwitness.store.studies.studies import ITEM_REVISIONS
from earwitness.store.tables.table import IfKnown
from earwitness.store.tables.transcripts import (
    IMPORT_CHANGES,
    IMPORTS,
    StoredImport,
    StoredImportChange,
    TranscriptState,
)
from earwitness.store.transcripts import search_index

_STATE = ", ".join(TranscriptState._fields)


class PastImport(NamedTuple):
    id: str
    label: str
    created: str
    added: int
    updated: int
    in_doubt: int  # transcripts from files with a doubt that was not settled


def begin(db: Database, import_id: str, label: str) -> None:
    """Records an import, unless it has been begun."""
    IMPORTS.insert(db, StoredImport(import_id, label, now()), IfKnown.SKIP)


def note_transcript(db: Database, import_id: str, key: str, is_new: bool, doubts: Iterable[str] = ()) -> None:
    """Records that an import touches a transcript. For a known one, it is called before the change."""
    before = None if is_new else compact_json(db.one(f"SELECT {_STATE} FROM transcripts WHERE id = ?", key))
    IMPORT_CHANGES.insert(db, StoredImportChange(import_id, key, "transcript", before, " ".join(doubts)), IfKnown.SKIP)


def note_dataset(db: Database, import_id: str, dataset: str, is_new: bool) -> None:
    """Records that an import touches a dataset. For a known one, it is called before its guide changes."""
    before = None if is_new else db.value("SELECT guide FROM datasets WHERE id = ?", dataset)
    IMPORT_CHANGES.insert(db, StoredImportChange(import_id, dataset, "dataset", before), IfKnown.SKIP)


def past(db: Database) -> list[PastImport]:
    """Returns the imports that can be undone, latest first."""
    rows = db.all(
        "SELECT id, label, created, sum(kind = 'transcript' AND before IS NULL), "
        "sum(kind = 'transcript' AND before IS NOT NULL), sum(doubts != '') "
        "FROM imports JOIN import_changes ON import_id = id GROUP BY seq ORDER BY seq DESC"
    )
    return [PastImport(*row) for row in rows]


def open_doubts(db: Database, revision: str) -> list[str]:
    """Returns the kinds of doubt with which a revision was imported. A corrected revision has none."""
    sql = (
        "SELECT doubts FROM revisions r JOIN import_changes c "
        "ON c.import_id = r.import_id AND c.record_id = r.transcript_id WHERE r.id = ?"
    )
    return str(db.value(sql, revision) or "").split()


def revisions_in_doubt(db: Database) -> set[str]:
    """Returns the revisions that were imported with a doubt left open."""
    sql = (
        "SELECT r.id FROM import_changes c CROSS JOIN revisions r "
        "ON c.import_id = r.import_id AND c.record_id = r.transcript_id WHERE doubts != ''"
    )
    return set(db.column(sql))


def work_done(db: Database) -> Row | None:
    """Returns a value that changes with any work that could stand in the way of undoing an import."""
    return db.one(
        "SELECT (SELECT count(*) FROM draws), (SELECT max(seq) FROM decisions), (SELECT count(*) FROM edit_drafts), "
        "(SELECT max(seq) FROM packets), (SELECT max(seq) FROM revisions WHERE import_id IS NULL), "
        "(SELECT max(seq) FROM spot_checks)"
    )


def studies_using(db: Database, import_id: str) -> list[str]:
    """Returns the names of the listed studies that have items from an import."""
    return db.column(
        f"SELECT DISTINCT s.name FROM {ITEM_REVISIONS} JOIN items i ON i.id = item_id "
        "JOIN studies s ON s.id = i.study_id WHERE revision_id IN (SELECT id FROM revisions WHERE import_id = ?) "
        f"AND NOT {IS_HIDDEN}",
        import_id,
    )


def reviewed(db: Database, import_id: str) -> list[str]:
    """Returns the names of its transcripts that have since been corrected, decided on or simulated from."""
    return db.column(
        "SELECT DISTINCT t.name FROM revisions r JOIN transcripts t ON t.id = r.transcript_id WHERE import_id = ? AND ("
        "EXISTS (SELECT 1 FROM decisions WHERE revision_id = r.id) "
        "OR EXISTS (SELECT 1 FROM subject_sources WHERE revision_id = r.id) "
        "OR EXISTS (SELECT 1 FROM deals WHERE transcript_id = t.id) "
        "OR EXISTS (SELECT 1 FROM spot_checks WHERE transcript_id = t.id) "
        "OR EXISTS (SELECT 1 FROM edit_drafts WHERE transcript_id = t.id) OR EXISTS (SELECT 1 FROM revisions later "
        "INDEXED BY revisions_of_transcript WHERE transcript_id = t.id AND later.seq > r.seq AND import_id IS NULL))",
        import_id,
    )


def transcripts_of(db: Database, import_id: str) -> list[str]:
    """Returns the keys of the transcripts that an import added or updated."""
    return db.column("SELECT record_id FROM import_changes WHERE import_id = ? AND kind = 'transcript'", import_id)


def later_imports(db: Database, import_id: str) -> list[str]:
    """Returns the labels of the imports that have since changed the same transcripts, or the same guide."""
    return db.column(
        "SELECT DISTINCT later.label FROM imports later "
        "JOIN import_changes theirs ON theirs.import_id = later.id AND theirs.before IS NOT NULL "
        "JOIN import_changes ours ON ours.import_id = ?1 AND ours.record_id = theirs.record_id "
        "WHERE later.seq > (SELECT seq FROM imports WHERE id = ?1)",
        import_id,
    )


def undo_some(db: Database, import_id: str, count: int) -> int:
    """Takes back up to `count` transcripts and says how many. With none left, the import is forgotten."""
    changes = IMPORT_CHANGES.select(db, "WHERE import_id = ? AND kind = 'transcript' LIMIT ?", import_id, count)
    for change in changes:
        _undo_transcript(db, change)
    if not changes:
        for change in IMPORT_CHANGES.select(db, "WHERE import_id = ? AND kind = 'dataset'", import_id):
            _undo_dataset(db, change)
        db.run("DELETE FROM import_changes WHERE import_id = ?", import_id)
        db.run("DELETE FROM imports WHERE id = ?", import_id)
    return len(changes)


def _undo_transcript(db: Database, change: StoredImportChange) -> None:
    key = change.record_id
    made = "SELECT seq, id FROM revisions INDEXED BY revisions_of_transcript WHERE transcript_id = ? AND import_id = ?"
    for seq, revision in db.all(made, key, change.import_id):
        delete_judged(db, revision)
        search_index.remove(db, seq)
        db.run("DELETE FROM revisions WHERE seq = ?", seq)
    if change.before is None:
        delete_found_in(db, key)
        db.run("DELETE FROM transcripts WHERE id = ?", key)
    else:
        assignments = ", ".join(f"{column} = ?" for column in TranscriptState._fields)
        db.run(f"UPDATE transcripts SET {assignments} WHERE id = ?", *from_json(TranscriptState, change.before), key)
    db.run("DELETE FROM import_changes WHERE import_id = ? AND record_id = ?", change.import_id, key)


def _undo_dataset(db: Database, change: StoredImportChange) -> None:
    if change.before is None:
        db.run("DELETE FROM datasets WHERE id = ? AND id NOT IN (SELECT dataset_id FROM transcripts)", change.record_id)
    else:
        db.run("UPDATE datasets SET guide = ? WHERE id = ?", change.before, change.record_id)

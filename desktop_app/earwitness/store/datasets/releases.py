"""What has been exported from the project, and where to."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict

from earwitness.domain.datasets.release import Entry, ExportOptions, Format, Release
from earwitness.domain.json_text import compact_json
from earwitness.store.database import Database, Row

_RELEASES = (
    "SELECT id, dataset, name, created, path, options, left_out, "
    "(SELECT count(*) FROM release_entries WHERE release_id = r.id) FROM releases r"
)


def add(db: Database, release: Release, held: Iterable[Entry]) -> None:
    r = release
    row = (r.id, r.dataset, r.name, r.created, r.path, compact_json(asdict(r.options)), compact_json(r.left_out))
    db.run("INSERT INTO releases VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *row)
    db.run_many("INSERT INTO release_entries VALUES (?, ?, ?, ?, ?)", ((r.id, *entry) for entry in held))


def of_dataset(db: Database, dataset: str) -> list[Release]:
    """Oldest first."""
    return [_release(row) for row in db.all(f"{_RELEASES} WHERE dataset = ? ORDER BY seq", dataset)]


def holding(db: Database, revisions: Collection[str]) -> list[Release]:
    inner = "SELECT release_id FROM release_entries WHERE revision_id IN (SELECT value FROM json_each(?))"
    return [
        _release(row) for row in db.all(f"{_RELEASES} WHERE id IN ({inner}) ORDER BY seq", json.dumps(list(revisions)))
    ]


def entries(db: Database, release: str) -> dict[str, Entry]:
    sql = "SELECT transcript_id, exported_as, revision_id, digest FROM release_entries WHERE release_id = ? ORDER BY 2"
    return {row[0]: Entry(*row) for row in db.all(sql, release)}


def note_output(db: Database, path: str, kind: str, study: str) -> None:
    db.run("DELETE FROM outputs WHERE path = ?", path)
    db.run("INSERT INTO outputs VALUES (?, ?, ?)", path, kind, study)


def outputs(db: Database, study: str) -> list[tuple[str, str]]:
    return db.all("SELECT kind, path FROM outputs WHERE study_id = ? ORDER BY rowid", study)


def _release(row: Row) -> Release:
    id_, dataset, name, created, path, options, left_out, count = row
    chosen = json.loads(options)
    chosen["format"] = Format(chosen["format"])
    return Release(id_, dataset, name, created, path, ExportOptions(**chosen), json.loads(left_out), count)

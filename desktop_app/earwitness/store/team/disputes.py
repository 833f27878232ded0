"""Where merging left two versions of something for a lead to choose between."""

from earwitness.store.database import Database

RATING, REVISION, DETAIL = "rating", "revision", "detail"


def mark(db: Database, kind: str, subject: str, about: str, is_open: bool) -> None:
    sql = "INSERT OR IGNORE INTO disputes VALUES" if is_open else "DELETE FROM disputes WHERE (kind, subject, about) ="
    db.run(f"{sql} (?, ?, ?)", kind, subject, about)


def of_kind(db: Database, kind: str) -> list[tuple[str, str]]:
    return db.all("SELECT subject, about FROM disputes WHERE kind = ? ORDER BY 1, 2", kind)


def is_forked(db: Database, key: str) -> bool:
    return bool(db.value("SELECT 1 FROM disputes WHERE kind = ? AND subject = ?", REVISION, key))


def heads(db: Database, key: str) -> list[str]:
    """The revisions that no other follows, and that no lead has set aside."""
    rows = db.all(
        "SELECT id FROM revisions WHERE transcript_id = ?1 AND id NOT IN set_aside AND id NOT IN "
        "(SELECT value FROM revisions, json_each(parents) WHERE transcript_id = ?1) ORDER BY id",
        key,
    )
    return [revision for (revision,) in rows]


def set_aside(db: Database, revision: str) -> None:
    db.run("INSERT OR IGNORE INTO set_aside VALUES (?)", revision)


def study_of(db: Database, item: str) -> str:
    return str(db.value("SELECT study_id FROM items WHERE id = ?", item))

"""Where merging left two versions of something for a lead to choose between."""

from earwitness.store.database import Database
from earwitness.store.tables.table import IfKnown
from earwitness.store.tables.team import DISPUTES, SET_ASIDE, StoredDispute, StoredSetAside

RATING = "rating"
REVISION = "revision"
DETAIL = "detail"


def mark(db: Database, kind: str, subject: str, about: str, is_open: bool) -> None:
    """Opens a dispute on an item or a transcript, or closes it."""
    if is_open:
        DISPUTES.insert(db, StoredDispute(kind, subject, about), IfKnown.SKIP)
    else:
        db.run("DELETE FROM disputes WHERE (kind, subject, about) = (?, ?, ?)", kind, subject, about)


def of_kind(db: Database, kind: str) -> list[tuple[str, str]]:
    """Returns the subject of each open dispute of this kind, and what it is about."""
    return db.all("SELECT subject, about FROM disputes WHERE kind = ? ORDER BY 1, 2", kind)


def is_forked(db: Database, key: str) -> bool:
    """Says whether a transcript was edited in two places, and no lead has chosen yet."""
    return bool(db.value("SELECT 1 FROM disputes WHERE kind = ? AND subject = ?", REVISION, key))


def heads(db: Database, key: str) -> list[str]:
    """Returns the revisions that no other follows, and that no lead has set aside."""
    return db.column(
        "SELECT id FROM revisions WHERE transcript_id = ?1 AND id NOT IN (SELECT revision_id FROM set_aside) "
        "AND id NOT IN (SELECT value FROM revisions, json_each(parents) WHERE transcript_id = ?1) ORDER BY id",
        key,
    )


def set_aside(db: Database, revision: str) -> None:
    """Records that a lead chose another revision over this one."""
    SET_ASIDE.insert(db, StoredSetAside(revision), IfKnown.SKIP)


def study_of(db: Database, item: str) -> str:
    """Returns the id of an item's study."""
    return str(db.value("SELECT study_id FROM items WHERE id = ?", item))

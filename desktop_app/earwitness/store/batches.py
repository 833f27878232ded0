"""Changes made to many transcripts at once, which are undone together."""

from earwitness.domain.decision import Batch
from earwitness.domain.ids import new_id
from earwitness.store.database import Database
from earwitness.store.project_file import now


def add(db: Database, reviewer: str, label: str, size: int) -> str:
    batch = new_id()
    db.run("INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, 0)", batch, reviewer, label, size, now())
    return batch


def standing(db: Database) -> list[Batch]:
    """Those not undone, latest first."""
    rows = db.all(
        "SELECT b.id, name, label, size, created FROM batches b JOIN raters r ON r.id = reviewer_id "
        "WHERE NOT is_undone ORDER BY seq DESC"
    )
    return [Batch(*row) for row in rows]


def mark_undone(db: Database, batch: str) -> None:
    db.run("UPDATE batches SET is_undone = 1 WHERE id = ?", batch)

"""Changes made to many transcripts at once, which are undone together."""

from earwitness.domain.ids import new_id
from earwitness.domain.verify.decision import Batch
from earwitness.store.database import Database
from earwitness.store.project_file import now


def add(db: Database, reviewer: str, label: str, size: int, reopens: str | None = None) -> str:
    batch = new_id()
    db.run("INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, 0, ?)", batch, reviewer, label, size, now(), reopens)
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


def reopened_decisions(db: Database) -> set[str]:
    """All that a reviewer had decided when their work was reopened, whether or not it could be sent back."""
    rows = db.all(
        "SELECT d.id FROM (SELECT reopens, max(r.seq) AS last FROM batches b JOIN decisions r ON batch_id = b.id "
        "WHERE reopens NOT NULL AND NOT is_undone GROUP BY 1) JOIN raters w ON name = reopens "
        "JOIN decisions d ON reviewer_id = w.id AND d.seq < last"
    )
    return {decision for (decision,) in rows}

"""Where every transcript stands, without its text or details."""

from earwitness.domain.decision import Standing
from earwitness.domain.review_queue import Waiting
from earwitness.store.database import Database

_STANDINGS = {standing.value: standing for standing in Standing}


def everything(db: Database) -> dict[int, Waiting]:
    """By row, in the order of import."""
    rows = db.all(
        "SELECT t.seq, t.id, t.name, d.name, standing, audit_of, is_sent_back AND standing = 'unverified' "
        "FROM transcripts t JOIN datasets d ON d.id = dataset_id LEFT JOIN standings USING (revision_id) ORDER BY t.seq"
    )
    return {
        row[0]: Waiting(row[1], row[2], row[3], _STANDINGS[row[4] or "unverified"], row[5], bool(row[6]))
        for row in rows
    }

"""Where every transcript stands, without its text or details."""

from earwitness.domain.verify.decision import Standing
from earwitness.domain.verify.review_queue import Waiting
from earwitness.store.database import Database
from earwitness.store.team import packets
from earwitness.store.transcripts.transcripts import STANDING

_STANDINGS = {standing.value: standing for standing in Standing}


def everything(db: Database) -> dict[int, Waiting]:
    """Returns every transcript by its row, in the order of import."""
    rows = db.all(
        f"SELECT t.seq, t.id, t.name, d.name, {STANDING}, audit_of, is_sent_back AND standing = 'unverified' "
        "FROM transcripts t JOIN datasets d ON d.id = dataset_id LEFT JOIN standings USING (revision_id) ORDER BY t.seq"
    )
    out = packets.dealt_to(db)
    return {
        seq: Waiting(key, name, dataset, _STANDINGS[standing], audit_of, bool(is_sent_back), out.get(key))
        for seq, key, name, dataset, standing, audit_of, is_sent_back in rows
    }

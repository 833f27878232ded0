"""Audits, and every decision that they could have drawn."""

from collections.abc import Iterable, Mapping

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.verify.audit import Audit, Entry
from earwitness.domain.verify.review_rules import Stratum
from earwitness.store.database import Database
from earwitness.store.project_file import now
from earwitness.store.tables.table import IfKnown
from earwitness.store.tables.verify import AUDIT_ENTRIES, AUDITS, StoredAudit, StoredAuditEntry


def add(db: Database, seed: int, percents: Mapping[Stratum, int], rule: str) -> str:
    """Records an audit's draw, and returns its id."""
    row = StoredAudit(new_id(), seed, compact_json(percents), rule, now())
    AUDITS.insert(db, row)
    return row.id


def all_audits(db: Database) -> list[Audit]:
    """Returns every audit, oldest first."""
    return [
        Audit(row.id, row.seed, from_json(dict[Stratum, int], row.percents), row.rule, row.created)
        for row in AUDITS.select(db, "ORDER BY seq")
    ]


def entries(db: Database) -> dict[str, Entry]:
    """Returns the entry of each decision that an audit could have drawn."""
    found = {}
    for row in AUDIT_ENTRIES.select(db):
        stratum = Stratum(row.stratum)
        found[row.decision_id] = Entry(row.decision_id, row.cohort, stratum, row.probability, bool(row.is_picked))
    return found


def is_picked(db: Database, decision: str) -> bool:
    """Says whether an audit has drawn this decision."""
    return bool(db.value("SELECT is_picked FROM audit_entries WHERE decision_id = ?", decision))


def save(db: Database, changed: Iterable[Entry]) -> None:
    """Stores entries, in place of any on the same decisions."""
    rows = (StoredAuditEntry(e.decision, e.cohort, e.stratum, e.probability, e.is_picked) for e in changed)
    AUDIT_ENTRIES.insert_many(db, rows, IfKnown.REPLACE)

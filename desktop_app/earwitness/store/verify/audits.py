"""Audits, and every decision that they could have drawn."""

import json
from collections.abc import Iterable, Mapping

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.verify.audit import Audit, Entry
from earwitness.domain.verify.review_rules import Stratum
from earwitness.store.database import Database
from earwitness.store.project_file import now


def add(db: Database, seed: int, percents: Mapping[Stratum, int], rule: str) -> str:
    audit = new_id()
    db.run("INSERT INTO audits VALUES (NULL, ?, ?, ?, ?, ?)", audit, seed, compact_json(percents), rule, now())
    return audit


def all_audits(db: Database) -> list[Audit]:
    return [
        Audit(id_, seed, {Stratum(name): n for name, n in json.loads(percents).items()}, rule, created)
        for id_, seed, percents, rule, created in db.all(
            "SELECT id, seed, percents, rule, created FROM audits ORDER BY seq"
        )
    ]


def entries(db: Database) -> dict[str, Entry]:
    """By decision."""
    rows = db.all("SELECT decision_id, cohort, stratum, probability, is_picked FROM audit_entries")
    return {row[0]: Entry(row[0], row[1], Stratum(row[2]), row[3], bool(row[4])) for row in rows}


def is_picked(db: Database, decision: str) -> bool:
    return bool(db.value("SELECT is_picked FROM audit_entries WHERE decision_id = ?", decision))


def save(db: Database, changed: Iterable[Entry]) -> None:
    db.run_many("INSERT OR REPLACE INTO audit_entries VALUES (?, ?, ?, ?, ?)", changed)

"""Runs of calls to a model, and each call's reply."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.judges.calls import Fault, Reply
from earwitness.store.database import Database, Row
from earwitness.store.project_file import now

_REPLY = "text, raw, fault, detail, model, tokens, adjustments"
_OF_JUDGE = "FROM runs JOIN calls ON run_id = runs.id WHERE study_id = ? AND rater_id = ?"


class Usage(NamedTuple):
    tokens: int
    served: tuple[str, ...]
    adjustments: tuple[str, ...]


def add_run(db: Database, kind: str, study: str | None, rater: str | None, simulation: str | None = None) -> str:
    run = new_id()
    db.run("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)", run, kind, study, rater, simulation, now())
    return run


def last_kind(db: Database, study: str, rater: str) -> str | None:
    sql = "SELECT kind FROM runs WHERE study_id = ? AND rater_id = ? ORDER BY rowid DESC LIMIT 1"
    found: str | None = db.value(sql, study, rater)
    return found


def add(
    db: Database, run: str, key: str, item: str | None, repeat: int, reply: Reply, conversation: str | None = None
) -> None:
    db.run(
        f"INSERT INTO calls (id, run_id, key, item_id, repeat, conversation_id, {_REPLY}) VALUES (?{', ?' * 12})",
        new_id(),
        run,
        key,
        item,
        repeat,
        conversation,
        reply.text,
        reply.raw,
        reply.fault and reply.fault.value,
        reply.detail,
        reply.model,
        reply.tokens,
        compact_json(reply.adjustments),
    )


def good_reply(db: Database, key: str) -> Reply | None:
    row = db.one(f"SELECT {_REPLY} FROM calls WHERE key = ? AND fault IS NULL ORDER BY seq LIMIT 1", key)
    return _reply(row) if row else None


def failed_replies(db: Database, key: str) -> list[Reply]:
    return [_reply(row) for row in db.all(f"SELECT {_REPLY} FROM calls WHERE key = ? AND fault IS NOT NULL", key)]


def has(db: Database, key: str, item: str, raw: str) -> bool:
    return bool(db.value("SELECT 1 FROM calls WHERE key = ? AND item_id = ? AND raw = ?", key, item, raw))


def latest_failures(db: Database, study: str, judge: str) -> dict[tuple[str, int], Reply]:
    """By item and repeat, whether or not a later call succeeded."""
    rows = db.each(f"SELECT item_id, repeat, {_REPLY} {_OF_JUDGE} AND fault IS NOT NULL ORDER BY seq", study, judge)
    return {(row[0], row[1]): _reply(row[2:]) for row in rows}


def usage(db: Database, study: str, judge: str) -> Usage:
    rows = db.all(f"SELECT sum(tokens), model, adjustments {_OF_JUDGE} GROUP BY 2, 3", study, judge)
    adjustments = sorted({name for row in rows for name in json.loads(row[2])})
    return Usage(sum(row[0] for row in rows), tuple(sorted({row[1] for row in rows} - {""})), tuple(adjustments))


def vectors(db: Database, keys: Sequence[str]) -> dict[str, bytes]:
    return dict(
        db.all("SELECT key, vector FROM embeddings WHERE key IN (SELECT value FROM json_each(?))", json.dumps(keys))
    )


def keep_vectors(db: Database, found: Mapping[str, bytes]) -> None:
    db.run_many("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", found.items())


def _reply(row: Row) -> Reply:
    text, raw, fault, detail, model, tokens, adjustments = row
    return Reply(text, raw, Fault(fault) if fault else None, detail, model, tokens, tuple(json.loads(adjustments)))

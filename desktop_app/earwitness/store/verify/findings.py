"""What the automatic checks found in each transcript, and which findings reviewers have dismissed."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.verify.finding import Finding, Kind
from earwitness.domain.words import quoted
from earwitness.store.database import Database, Row

# Once one of two copies is rejected, the other is no longer at fault.
_LIVE = (
    "FROM findings f LEFT JOIN transcripts o ON o.id = f.other LEFT JOIN datasets od ON od.id = o.dataset_id "
    "LEFT JOIN standings s ON s.revision_id = o.revision_id "
    "WHERE (f.other = '' OR (o.id IS NOT NULL AND standing IS NOT 'rejected'))"
)
_FIELDS = "f.transcript_id, kind, turns, reason, span, other, mark"
_IS_OPEN = "NOT EXISTS (SELECT 1 FROM dismissals x WHERE x.transcript_id = f.transcript_id AND x.mark = f.mark)"


class Scan(NamedTuple):
    """What is kept of a transcript in order to compare it with others."""

    key: str
    revision: str
    settings: str
    exact: bytes
    near: bytes
    last_role: str
    has_farewell: bool


def unscanned(db: Database, settings: str) -> list[tuple[str, str]]:
    return db.all(
        "SELECT t.id, t.revision_id FROM transcripts t LEFT JOIN scans s ON s.transcript_id = t.id "
        "WHERE s.revision_id IS NOT t.revision_id OR settings != ? ORDER BY t.seq",
        settings,
    )


def save(db: Database, scan: Scan, found: Iterable[Finding]) -> None:
    """Does nothing if the transcript has been edited or erased meanwhile."""
    if db.value("SELECT revision_id FROM transcripts WHERE id = ?", scan.key) == scan.revision:
        db.run("INSERT OR REPLACE INTO scans VALUES (?, ?, ?, ?, ?, ?, ?)", *scan)
        replace_all(db, scan.key, False, found)


def scans(db: Database) -> list[tuple[Scan, str, int]]:
    """Each with its dataset and its number of turns."""
    rows = db.all(
        "SELECT s.*, dataset_id, n_turns FROM transcripts t JOIN scans s ON transcript_id = t.id ORDER BY seq"
    )
    return [(Scan(*row[:-2]), row[-2], row[-1]) for row in rows]


def having(db: Database, kind: Kind) -> set[str]:
    """By their own text alone."""
    sql = "SELECT transcript_id FROM findings WHERE kind = ? AND NOT is_comparative"
    return {key for (key,) in db.all(sql, kind.value)}


def set_comparative(db: Database, found: Mapping[str, Sequence[Finding]]) -> None:
    known = defaultdict(list)
    for row in db.all(f"SELECT {_FIELDS} FROM findings f WHERE is_comparative ORDER BY rowid"):
        known[row[0]].append(_finding(row))
    for key in {*known, *found}:
        if known[key] != found.get(key, []) and db.value("SELECT 1 FROM transcripts WHERE id = ?", key):
            replace_all(db, key, True, found.get(key, ()))


def fingerprint(db: Database) -> str:
    return content_hash(db.value("SELECT group_concat(revision_id || settings) FROM scans") or "")


def replace_all(db: Database, key: str, is_comparative: bool, found: Iterable[Finding]) -> None:
    db.run("DELETE FROM findings WHERE transcript_id = ? AND is_comparative = ?", key, is_comparative)
    db.run_many(
        "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (key, is_comparative, f.kind.value, compact_json(f.turns), f.reason, compact_json(f.span), f.other, f.mark)
            for f in found
        ),
    )


def comparative(db: Database, key: str) -> list[Finding]:
    sql = f"SELECT {_FIELDS}, o.name, od.name {_LIVE} AND f.transcript_id = ? AND is_comparative"
    return [_finding(row) for row in db.all(sql, key)]


def by_transcript(db: Database, dismissed_too: bool = False) -> dict[str, list[Finding]]:
    found = defaultdict(list)
    sql = f"SELECT {_FIELDS}, o.name, od.name {_LIVE} AND (? OR {_IS_OPEN}) ORDER BY f.rowid"
    for row in db.each(sql, dismissed_too):
        found[row[0]].append(_finding(row))
    return dict(found)


def kinds(db: Database, dismissed_too: bool = False) -> dict[str, list[str]]:
    """The kind of each finding, by transcript."""
    sql = f"SELECT f.transcript_id, group_concat(kind) {_LIVE} AND (? OR {_IS_OPEN}) GROUP BY 1"
    return {key: names.split(",") for key, names in db.all(sql, dismissed_too)}


def dismissed(db: Database, key: str) -> set[str]:
    return {mark for (mark,) in db.all("SELECT mark FROM dismissals WHERE transcript_id = ?", key)}


def dismiss(db: Database, key: str, mark: str, reviewer: str) -> None:
    db.run("INSERT OR IGNORE INTO dismissals VALUES (?, ?, ?)", key, mark, reviewer)


def restore(db: Database, key: str, mark: str) -> None:
    db.run("DELETE FROM dismissals WHERE transcript_id = ? AND mark = ?", key, mark)


def _finding(row: Row) -> Finding:
    _, kind, turns, reason, span, other, mark, *named = row
    found = Finding(Kind(kind), tuple(json.loads(turns)), reason, tuple(json.loads(span) or ()) or None, other, mark)
    if named and other:  # The name is looked up and not stored, so that erasing it takes nothing more.
        return replace(found, reason=f"{reason} It is {quoted(named[0])}, in {quoted(named[1])}.")
    return found

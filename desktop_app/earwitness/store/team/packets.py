"""The packets that a project has given out, and the transcripts dealt in them."""

import json
from collections.abc import Collection, Iterable

from earwitness.domain.team.packet import Packet, PacketKind, Sent
from earwitness.store.database import Database, Row
from earwitness.store.project_file import now

OUT, RETURNED, RECALLED = "out", "returned", "recalled"
_SENT = (
    "SELECT p.id, p.kind, r.name, coalesce(s.name, ''), path, p.created, merged, "
    + ", ".join(
        f"(SELECT count(*) FROM deals WHERE packet_id = p.id AND {w})"
        for w in ("1", "state = 'out'", "state = 'returned'")
    )
    + " FROM packets p JOIN raters r ON r.id = rater_id LEFT JOIN studies s ON s.id = study_id"
)


def add(db: Database, packet: Packet, path: str, dealt: Iterable[tuple[str, str]] = ()) -> None:
    row = (packet.id, packet.kind.value, packet.rater, packet.study or None, path, now())
    db.run("INSERT INTO packets VALUES (NULL, ?, ?, ?, ?, ?, ?, '')", *row)
    db.run_many("INSERT INTO deals VALUES (?, ?, ?, ?)", ((packet.id, *each, OUT) for each in dealt))


def sent(db: Database) -> list[Sent]:
    return [_sent(row) for row in db.all(f"{_SENT} ORDER BY p.seq")]


def holding(db: Database, items: Collection[str], keys: Collection[str]) -> list[Sent]:
    had = " UNION ALL ".join(
        f"SELECT 1 FROM {table} a JOIN items i ON i.id = item_id WHERE a.rater_id = p.rater_id "
        "AND i.study_id = p.study_id AND item_id IN (SELECT value FROM json_each(?1))"
        for table in ("assignments", "reassigned")
    )
    dealt = "SELECT 1 FROM deals WHERE packet_id = p.id AND transcript_id IN (SELECT value FROM json_each(?2))"
    rows = db.all(
        f"{_SENT} WHERE EXISTS ({had} UNION ALL {dealt}) ORDER BY p.seq", json.dumps([*items]), json.dumps([*keys])
    )
    return [_sent(row) for row in rows]


def is_known(db: Database, packet: Packet) -> bool:
    return bool(
        db.value(
            "SELECT 1 FROM packets WHERE (id, kind, rater_id) = (?, ?, ?)", packet.id, packet.kind.value, packet.rater
        )
    )


def is_anothers(db: Database, packet: Packet) -> bool:
    return bool(db.value("SELECT 1 FROM packets WHERE id = ? AND rater_id != ?", packet.id, packet.rater))


def note_merged(db: Database, packet: Packet) -> None:
    db.run("UPDATE packets SET merged = ? WHERE id = ? AND rater_id = ?", now(), packet.id, packet.rater)


def dealt(db: Database, packet: str) -> dict[str, str]:
    """Each transcript's revision, as it went out."""
    return dict(db.all("SELECT transcript_id, revision_id FROM deals WHERE packet_id = ?", packet))


def dealt_to(db: Database) -> dict[str, str]:
    """Who has each transcript that is out."""
    sql = "SELECT transcript_id, name FROM deals JOIN packets p ON p.id = packet_id JOIN raters r ON r.id = rater_id"
    return dict(db.all(f"{sql} WHERE state = ?", OUT))


def behind_open_items(db: Database, name: str) -> set[str]:
    """The transcripts of the items that this person has yet to rate, in any study."""
    rows = db.all(
        "SELECT transcript_id FROM assignments JOIN raters w ON w.id = rater_id JOIN item_sources USING (item_id) "
        "JOIN revisions r ON r.id = revision_id WHERE name = ? AND state != 'done'",
        name,
    )
    return {key for (key,) in rows}


def mark_returned(db: Database, packet: str, key: str) -> None:
    db.run("UPDATE deals SET state = ? WHERE packet_id = ? AND transcript_id = ?", RETURNED, packet, key)


def recall(db: Database, packet: str) -> None:
    db.run("UPDATE deals SET state = ? WHERE packet_id = ? AND state = ?", RECALLED, packet, OUT)


def _sent(row: Row) -> Sent:
    return Sent(row[0], PacketKind(row[1]), *row[2:])

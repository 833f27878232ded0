"""The packets that a project has given out, and the transcripts dealt in them."""

from collections.abc import Collection, Iterable

from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.team.packet import Deal, Packet, PacketKind, Sent
from earwitness.store.database import Database, Row, json_list
from earwitness.store.project_file import now
from earwitness.store.studies.studies import ITEM_REVISIONS
from earwitness.store.tables.table import IfKnown
from earwitness.store.tables.team import DEALS, PACKETS, StoredDeal, StoredPacket

# Where a transcript stands that was dealt in a packet.
OUT = "out"
RETURNED = "returned"
RECALLED = "recalled"

_DEALT = "SELECT count(*) FROM deals WHERE packet_id = p.id"
_SENT = (
    "SELECT p.id, p.kind, r.name, coalesce(s.name, ''), path, p.created, merged, "
    f"({_DEALT}), ({_DEALT} AND state = 'out'), ({_DEALT} AND state = 'returned') "
    "FROM packets p JOIN raters r ON r.id = rater_id LEFT JOIN studies s ON s.id = study_id"
)


def add(db: Database, packet: Packet, path: str, dealt: Iterable[Deal] = ()) -> None:
    """Records a packet, with each transcript and revision that was dealt in it."""
    PACKETS.insert(db, StoredPacket(packet.id, packet.kind.value, packet.rater, packet.study or None, path, now()))
    add_deals(db, packet, dealt)


def add_deals(db: Database, packet: Packet, dealt: Iterable[Deal]) -> None:
    """Records those of a packet's deals that the project does not have yet."""
    rows = [StoredDeal(packet.id, key, revision, OUT, compact_json(seen)) for key, revision, seen in dealt]
    DEALS.insert_many(db, rows, IfKnown.SKIP)


def was_made_here(db: Database, packet: str) -> bool:
    """Says whether the project remembers making a packet. One that a restored project took in has no path."""
    return bool(db.value("SELECT path FROM packets WHERE id = ?", packet))


def exists(db: Database, packet: str) -> bool:
    """Says whether the project has a record of a packet."""
    return bool(db.value("SELECT 1 FROM packets WHERE id = ?", packet))


def sent(db: Database) -> list[Sent]:
    """Returns every packet, oldest first."""
    return [_sent(row) for row in db.all(f"{_SENT} ORDER BY p.seq")]


def holding(db: Database, items: Collection[str], keys: Collection[str]) -> list[Sent]:
    """Returns the packets that may hold any of these items or transcripts."""
    holds = []
    for table in ("assignments", "reassigned"):
        holds.append(
            f"SELECT 1 FROM {table} a JOIN items i ON i.id = item_id WHERE a.rater_id = p.rater_id "
            "AND i.study_id = p.study_id AND item_id IN (SELECT value FROM json_each(?1))"
        )
    holds.append("SELECT 1 FROM deals WHERE packet_id = p.id AND transcript_id IN (SELECT value FROM json_each(?2))")
    sql = f"{_SENT} WHERE EXISTS ({' UNION ALL '.join(holds)}) ORDER BY p.seq"
    return [_sent(row) for row in db.all(sql, json_list(items), json_list(keys))]


def is_known(db: Database, packet: Packet) -> bool:
    """Says whether this project made the packet, of that kind and for that person."""
    sql = "SELECT 1 FROM packets WHERE (id, kind, rater_id) = (?, ?, ?)"
    return bool(db.value(sql, packet.id, packet.kind.value, packet.rater))


def is_anothers(db: Database, packet: Packet) -> bool:
    """Says whether this project made the packet for someone other than the person whom it names."""
    return bool(db.value("SELECT 1 FROM packets WHERE id = ? AND rater_id != ?", packet.id, packet.rater))


def note_merged(db: Database, packet: Packet) -> None:
    """Records that the packet's work has just been merged."""
    db.run("UPDATE packets SET merged = ? WHERE id = ? AND rater_id = ?", now(), packet.id, packet.rater)


def dealt(db: Database, packet: str) -> dict[str, str]:
    """Returns each transcript's revision, as it went out in the packet."""
    return dict(db.all("SELECT transcript_id, revision_id FROM deals WHERE packet_id = ?", packet))


def decisions_seen(db: Database, packet: str, key: str) -> tuple[str, ...]:
    """Returns the ids of the decisions that a transcript had when it was dealt in the packet."""
    sql = "SELECT decisions_seen FROM deals WHERE (packet_id, transcript_id) = (?, ?)"
    return from_json(tuple[str, ...], db.value(sql, packet, key))


def dealt_to(db: Database) -> dict[str, str]:
    """Returns the name of whoever has each transcript that is out."""
    sql = "SELECT transcript_id, name FROM deals JOIN packets p ON p.id = packet_id JOIN raters r ON r.id = rater_id"
    return dict(db.all(f"{sql} WHERE state = ?", OUT))


def out_with(db: Database, kind: PacketKind, path: str) -> set[str]:
    """Returns the packets of a kind that went to this place, and have transcripts still out."""
    sql = "SELECT DISTINCT p.id FROM packets p JOIN deals ON packet_id = p.id WHERE kind = ? AND path = ? AND state = ?"
    return set(db.column(sql, kind.value, path, OUT))


def behind_open_items(db: Database, name: str) -> set[str]:
    """Returns the transcripts of the items that this person has yet to rate, in any study."""
    open_items = "SELECT item_id FROM assignments JOIN raters w ON w.id = rater_id WHERE name = ? AND state != 'done'"
    sql = (
        f"SELECT transcript_id FROM {ITEM_REVISIONS} JOIN revisions r ON r.id = revision_id "
        f"WHERE item_id IN ({open_items})"
    )
    return set(db.column(sql, name))


def mark_returned(db: Database, packet: str, key: str) -> None:
    """Records that a decision on a transcript has come back."""
    db.run("UPDATE deals SET state = ? WHERE packet_id = ? AND transcript_id = ?", RETURNED, packet, key)


def recall(db: Database, packet: str) -> None:
    """Frees whatever is still out in the packet to be dealt again."""
    db.run("UPDATE deals SET state = ? WHERE packet_id = ? AND state = ?", RECALLED, packet, OUT)


def _sent(row: Row) -> Sent:
    id_, kind, *rest = row
    return Sent(id_, PacketKind(kind), *rest)

"""A packet's work as rows, and those rows into a project."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from earwitness.domain.team.packet import TABLES, Packet, PacketKind, Parcel, Rows, damaged
from earwitness.store.database import Database, Row

_OWNERS = {
    **dict.fromkeys(("steps", "reveals"), "rater_id = ?1"),
    "ratings": "rater_id = ?1 AND repeat = 1",
    # The revision that was dealt comes too, where there is something to check against it.
    "revisions": "transcript_id IN (SELECT transcript_id FROM revisions WHERE parents != '[]' UNION "
    "SELECT transcript_id FROM detail_changes UNION SELECT transcript_id FROM revisions WHERE id IN "
    "(SELECT revision_id FROM decisions WHERE note != '' AND reviewer_id = ?1))",
    **dict.fromkeys(("decisions", "detail_changes", "dismissals"), "reviewer_id = ?1"),
}


def read(db: Database, packet: Packet) -> Parcel:
    """The file is not trusted: only plain tables are read, and nothing in it is run."""
    try:
        with db.reading():
            plain = {name for (name,) in db.all("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0")}
            if not {*TABLES, "raters"} <= plain or db.value("PRAGMA quick_check(1)") != "ok":
                raise damaged("its tables are not whole")
            tables = {name: _own_rows(db, name, packet.rater) for name in TABLES}
            others = (
                "SELECT count(*) FROM ratings "
                "WHERE rater_id != ?1 AND step_id IN (SELECT id FROM steps WHERE action != 'judge')"
            )
            if packet.kind is not PacketKind.RATING:
                others = "SELECT count(*) FROM decisions WHERE reviewer_id != ?1"
            return Parcel(packet, tables, db.value(others, packet.rater))
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise damaged("its tables cannot be read") from error


def _own_rows(db: Database, table: str, rater: str) -> list[Row]:
    order = "1" if table == "dismissals" else "rowid"
    return db.all(f"SELECT {', '.join(TABLES[table])} FROM {table} WHERE {_OWNERS[table]} ORDER BY {order}", rater)


@contextmanager
def _distinct() -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, OverflowError) as error:
        raise damaged("one of its records has the id of another") from error


def known_steps(db: Database, packet: Packet) -> dict[str, str]:
    """Each one's item."""
    return dict(db.all("SELECT id, item_id FROM steps WHERE study_id = ? AND rater_id = ?", packet.study, packet.rater))


def add_ratings(db: Database, packet: Packet, steps: Rows, ratings: Rows, reveals: Rows) -> None:
    own = (packet.study, packet.rater)
    with _distinct():
        db.run_many("INSERT INTO steps VALUES (NULL, ?3, ?1, ?2, ?4, ?5, ?6, ?7, ?8)", ((*own, *row) for row in steps))
        db.run_many(
            "INSERT INTO ratings VALUES (NULL, ?3, ?4, ?1, ?5, ?2, ?6, ?7, ?8, 1, ?9, ?10, ?11, ?12)",
            ((*own, *row) for row in ratings),
        )
        db.run_many(
            "INSERT OR IGNORE INTO reveals VALUES (?3, ?1, ?4, ?2, ?5, ?6, ?7, ?8 != 0)",
            ((*own, *row) for row in reveals),
        )


def owner_of(db: Database, table: str, record: str) -> Row | None:
    """Of a record that the project already has: its transcript, or its revision and reviewer."""
    columns = "revision_id, reviewer_id" if table == "decisions" else "transcript_id"
    return db.one(f"SELECT {columns} FROM {table} WHERE id = ?", record)

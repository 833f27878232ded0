"""A packet's work as rows, and those rows into a project."""

import sqlite3
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from earwitness.domain.json_text import record_of
from earwitness.domain.team.crowd import Arrived
from earwitness.domain.team.packet import Grant, Packet, PacketKind, damaged, decoded
from earwitness.store import integrity
from earwitness.store.database import IN_LIST, Database, Row, json_list
from earwitness.store.project_file import get_value
from earwitness.store.tables import ALL_TABLES
from earwitness.store.tables.project import PROJECT
from earwitness.store.tables.rating import RATERS, RATINGS, STEPS
from earwitness.store.tables.studies import ITEMS, RUBRICS
from earwitness.store.tables.table import Table

ReturnedRow = TypeVar("ReturnedRow")

GRANT = "grant"  # its key among a packet's own settings
# An answer is no sounder than the text and the question that it answers.
_ANSWERED_BY: tuple[Table[Any], ...] = (PROJECT, RATERS, RUBRICS, ITEMS)
_RETURNED = [(table, table.returned) for table in ALL_TABLES if table.returned]
TABLE_NAMES = [table.name for table, _ in _RETURNED]


class PacketReturn:
    """The work that a packet sends back. Nothing in it is trusted beyond its shape, which is checked here."""

    def __init__(
        self,
        packet: Packet,
        tables: Mapping[str, Any],
        by_others: int = 0,
        file_format: int | None = None,
        grant: Grant | None = None,
        arrived: Arrived | None = None,
    ) -> None:
        """`by_others` counts the records that the file held and that are not its person's.

        `file_format` is that of a returned file. A packet itself is upgraded when it is opened, and has every table.
        """
        self.packet = packet
        self.by_others = by_others
        self.grant = grant
        self.arrived = arrived
        self.tables: dict[str, list[Any]] = {}
        self._by_row_type: dict[type, list[Any]] = {}
        for table, returned in _RETURNED:
            is_newer = file_format is not None and returned.since_format > file_format
            rows = [] if is_newer else _named_rows(table.name, returned.row, tables.get(table.name))
            self.tables[table.name] = self._by_row_type[returned.row] = rows

    @property
    def format_needed(self) -> int:
        """The oldest format of returned files that holds all of this, so that an older release can merge it."""
        return max((returned.since_format for table, returned in _RETURNED if self.tables[table.name]), default=1)

    def rows(self, row_type: type[ReturnedRow]) -> list[ReturnedRow]:
        """Returns the rows of one table, in the order in which they were made."""
        return self._by_row_type[row_type]


def _named_rows(name: str, row_type: type[Any], rows: object) -> list[Any]:
    if not isinstance(rows, list) or set(map(type, rows)) - {list, tuple}:
        raise damaged(f"its {name} cannot be read")
    most = len(row_type._fields)
    fewest = most - len(row_type._field_defaults)
    if any(not fewest <= length <= most for length in set(map(len, rows))):
        raise damaged(f"its {name} cannot be read")
    try:
        return record_of(list[row_type], rows)  # type: ignore[valid-type]
    except ValueError:
        raise damaged(f"its {name} hold something of the wrong kind") from None


def hurt_items(db: Database) -> set[str]:
    """Returns the items of a rating packet whose text, or any record of the work on them, is damaged."""
    # One of a record's two ways to its item may be what is damaged, so both are taken.
    found = (
        f"SELECT t.id FROM items t WHERE {integrity.is_hurt(ITEMS)} "
        f"UNION SELECT t.item_id FROM steps t WHERE {integrity.is_hurt(STEPS)} "
        f"UNION SELECT r.item_id FROM steps t JOIN ratings r ON r.step_id = t.id WHERE {integrity.is_hurt(STEPS)} "
        f"UNION SELECT t.item_id FROM ratings t WHERE {integrity.is_hurt(RATINGS)} "
        f"UNION SELECT s.item_id FROM ratings t JOIN steps s ON s.id = t.step_id WHERE {integrity.is_hurt(RATINGS)}"
    )
    return set(db.column(f"SELECT id FROM items WHERE id IN ({found})"))


def read(db: Database, packet: Packet, without: Collection[str] = ()) -> PacketReturn:
    """Reads its person's work out of a packet. The file is not trusted: only plain tables are read, and none is run.

    The work on the items in `without` is left out, and so may be damaged.
    """
    try:
        with db.reading():
            plain = set(db.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0"))
            needed = [*_ANSWERED_BY, *(table for table, _ in _RETURNED)]
            if {table.name for table in needed} - plain or db.value("PRAGMA main.integrity_check(1)") != "ok":
                raise damaged("its tables are not whole")
            for table in needed:
                if not (without and table in (ITEMS, STEPS, RATINGS)):
                    for problem in integrity.in_table(db, table):
                        raise damaged(problem.removesuffix("."))
            tables = {}
            for table, returned in _RETURNED:
                columns = ", ".join(returned.row._fields)
                where = returned.where
                parameters = [packet.rater]
                if without and "item_id" in table.columns:
                    where += " AND item_id IN (SELECT id FROM items EXCEPT SELECT value FROM json_each(?2))"
                    parameters.append(json_list(without))
                sql = f"SELECT {columns} FROM {table.name} WHERE {where} ORDER BY {returned.order}"
                tables[table.name] = db.all(sql, *parameters)
            grant = Grant.of(decoded(get_value(db, GRANT) or "null"))
            return PacketReturn(packet, tables, _count_by_others(db, packet), grant=grant)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise damaged("its tables cannot be read") from error


def _count_by_others(db: Database, packet: Packet) -> int:
    if packet.kind is PacketKind.RATING:
        by_people = "step_id IN (SELECT id FROM steps WHERE action != 'judge')"
        return int(db.value(f"SELECT count(*) FROM ratings WHERE rater_id != ? AND {by_people}", packet.rater))
    return int(db.value("SELECT count(*) FROM decisions WHERE reviewer_id != ?", packet.rater))


def known_steps(db: Database, packet: Packet) -> dict[str, str]:
    """Returns the item of each of the packet's person's steps that the project already has."""
    return dict(db.all("SELECT id, item_id FROM steps WHERE study_id = ? AND rater_id = ?", packet.study, packet.rater))


def add_rows(db: Database, table: Table[Any], rows: Iterable[tuple[Any, ...]], **same_in_all: object) -> None:
    """Merges returned rows that have been checked, as their table declares.

    `same_in_all` has the columns that are not returned: whose work it is, is said once, by the packet.
    """
    assert table.returned
    assert table.returned.if_known, f"{table.name} is not merged as it is"
    columns = [*table.returned.row._fields, *same_in_all]
    shared = tuple(same_in_all.values())
    sql = f"INSERT OR {table.returned.if_known.value} {table.into(columns)}"
    try:
        db.run_many(sql, (row + shared for row in rows))
    except (sqlite3.IntegrityError, OverflowError) as error:
        raise damaged("one of its records has the id of another") from error


def as_stored(db: Database, table: Table[Any], ids: Iterable[str]) -> dict[str, Any]:
    """Returns the project's own copies of these records, as rows that a packet would send back."""
    assert table.returned
    row_type = table.returned.row
    rows = db.all(f"SELECT {', '.join(row_type._fields)} FROM {table.name} WHERE id {IN_LIST}", json_list(ids))
    return {row.id: row for row in map(row_type._make, rows)}


def owner_of(db: Database, table: Table[Any], record: str, *also: str) -> Row | None:
    """Returns, for a record that the project already has, the id of its owner and any other columns named."""
    (owned,) = table.owners
    columns = [owned.column, *also]
    return db.one(f"SELECT {', '.join(columns)} FROM {table.name} WHERE id = ?", record)

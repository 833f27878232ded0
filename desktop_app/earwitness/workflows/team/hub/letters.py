"""Between letters and a packet's work."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec

from earwitness.domain.errors import InputError
from earwitness.domain.team.hub_messages import Letter
from earwitness.domain.team.packet import damaged
from earwitness.store.database import Database
from earwitness.store.tables.transcripts import ReturnedRevision
from earwitness.store.tables.verify import ReturnedDecision
from earwitness.store.team.packet_returns import TABLE_NAMES, PacketReturn
from earwitness.store.transcripts import transcripts

Tables = dict[str, list[Any]]


def opened(letter: msgspec.Raw) -> Tables:
    """Returns a letter's rows, which are not trusted. One that has been emptied has none."""
    try:
        found = msgspec.json.decode(letter, type=Letter | None)
    except (ValueError, RecursionError):
        raise damaged("it cannot be read") from None
    tables: Tables = found.tables if found else {}
    if unknown := [name for name, rows in tables.items() if rows and name not in TABLE_NAMES]:
        raise InputError(
            f"it has {len(unknown)} kinds of record from a newer Earwitness. Update, and ask for Send back."
        )
    return tables


def joined(parts: Iterable[Tables]) -> Tables:
    """Returns every table, with each row of these once, in the order in which they first came."""
    rows: dict[str, dict[tuple[Any, ...], None]] = {name: {} for name in TABLE_NAMES}
    for tables in parts:
        for name in rows:
            rows[name].update(dict.fromkeys(map(tuple, tables.get(name, ()))))
    return {name: list(own) for name, own in rows.items()}


def by_subject(db: Database, work: PacketReturn) -> dict[str, Tables]:
    """Divides work by its item or transcript. No record rests on one of another subject, so each can merge alone."""
    key_of = transcripts.keys_of_revisions(db, {row.revision_id for row in work.rows(ReturnedDecision)})
    key_of |= {row.id: row.transcript_id for row in work.rows(ReturnedRevision)}
    found: dict[str, Tables] = defaultdict(lambda: defaultdict(list))
    for name, rows in work.tables.items():
        for row in rows:
            if isinstance(row, ReturnedDecision):
                subject = key_of.get(row.revision_id, "")
            else:
                subject = row.item_id if "item_id" in row._fields else row.transcript_id
            found[subject][name].append(row)
    return dict(found)

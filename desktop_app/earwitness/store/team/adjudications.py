"""A lead's labels on disputed items. They supersede nobody's answer."""

import json

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.rating.rating import Slot
from earwitness.domain.rating.values import Value
from earwitness.store.database import Database
from earwitness.store.project_file import now
from earwitness.store.rating.ratings import as_value


def add(db: Database, study: str, item: str, slot: Slot, rater: str, value: Value | None) -> None:
    where = (study, item, *slot[:3])
    earlier = db.value(
        (
            "SELECT id FROM adjudications WHERE (study_id, item_id, criterion, turn, facet) = (?, ?, ?, ?, ?) "
            "ORDER BY seq DESC"
        ),
        *where,
    )
    row = (new_id(), *where, rater, None if value is None else compact_json(value), earlier, now())
    db.run("INSERT INTO adjudications VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)


def standing(db: Database, study: str) -> dict[tuple[str, Slot], tuple[Value, str]]:
    """Each value, with who gave it."""
    rows = db.all(
        "SELECT item_id, criterion, turn, facet, value, name FROM adjudications a JOIN raters r ON r.id = rater_id "
        "WHERE study_id = ?1 AND a.id NOT IN (SELECT supersedes FROM adjudications WHERE supersedes NOT NULL)",
        study,
    )
    found = (((row[0], Slot(*row[1:4])), as_value(json.loads(row[4] or "null")), row[5]) for row in rows)
    return {unit: (value, name) for unit, value, name in found if value is not None}

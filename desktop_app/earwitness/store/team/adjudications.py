"""A lead's labels on disputed items. They supersede nobody's answer."""

import json

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.rating.rating import Slot
from earwitness.domain.rating.values import Value
from earwitness.store.database import Database
from earwitness.store.project_file import now
from earwitness.store.rating.ratings import as_value
from earwitness.store.tables.team import ADJUDICATIONS, StoredAdjudication


def add(db: Database, study: str, item: str, slot: Slot, rater: str, value: Value | None) -> None:
    """Records a lead's label in place of any earlier one. None takes the earlier one back."""
    earlier = db.value(
        "SELECT id FROM adjudications WHERE (study_id, item_id, criterion, turn, facet) = (?, ?, ?, ?, ?) "
        "ORDER BY seq DESC",
        *(study, item, slot.criterion, slot.turn, slot.facet),
    )
    row = StoredAdjudication(
        id=new_id(),
        study_id=study,
        item_id=item,
        criterion=slot.criterion,
        turn=slot.turn,
        facet=slot.facet,
        rater_id=rater,
        value=None if value is None else compact_json(value),
        supersedes=earlier,
        created=now(),
    )
    ADJUDICATIONS.insert(db, row)


def standing(db: Database, study: str) -> dict[tuple[str, Slot], tuple[Value, str]]:
    """Returns each label that stands, with who gave it, by item and slot."""
    rows = db.all(
        "SELECT item_id, criterion, turn, facet, value, name FROM adjudications a JOIN raters r ON r.id = rater_id "
        "WHERE study_id = ?1 AND a.id NOT IN (SELECT supersedes FROM adjudications WHERE supersedes NOT NULL)",
        study,
    )
    labels = {}
    for item, criterion, turn, facet, encoded, name in rows:
        value = as_value(json.loads(encoded or "null"))
        if value is not None:
            labels[item, Slot(criterion, turn, facet)] = (value, name)
    return labels

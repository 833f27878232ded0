"""An adjudicator's rulings on passages. They supersede nobody's answer."""

from collections.abc import Sequence
from typing import NamedTuple

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.passages.passage import Passage
from earwitness.domain.rating.rating import Slot
from earwitness.store.database import Database
from earwitness.store.project_file import now
from earwitness.store.tables.team import PASSAGE_RULINGS, StoredPassageRuling


class Ruled(NamedTuple):
    """What an adjudicator did with some passages. Those that they neither kept nor dropped are open again."""

    item: str
    facet: str
    adjudicator: str
    kept: tuple[Passage, ...]
    dropped: tuple[Passage, ...]
    reopened: tuple[Passage, ...]


def add(
    db: Database,
    study: str,
    item: str,
    slot: Slot,
    rater: str,
    kept: Sequence[Passage],
    dropped: Sequence[Passage],
    reopened: Sequence[Passage],
) -> None:
    """Appends a ruling. For each of its passages, it takes the place of any earlier one."""
    lists = (compact_json(passages) for passages in (kept, dropped, reopened))
    row = StoredPassageRuling(new_id(), study, item, slot.criterion, slot.facet, rater, now(), *lists)
    PASSAGE_RULINGS.insert(db, row)


def of_criterion(db: Database, study: str, criterion: str) -> list[Ruled]:
    """Returns a study's rulings on one criterion, oldest first."""
    rows = db.all(
        "SELECT item_id, facet, name, kept, dropped, reopened FROM passage_rulings p JOIN raters r ON r.id = rater_id "
        "WHERE study_id = ? AND criterion = ? ORDER BY p.seq",
        study,
        criterion,
    )
    found = []
    for item, facet, name, *lists in rows:
        found.append(Ruled(item, facet, name, *(from_json(tuple[Passage, ...], each) for each in lists)))
    return found

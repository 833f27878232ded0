"""Items that the lead has replaced: the record of them, and putting another in an item's place."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from earwitness.domain.studies.replacement import Reason, Replacement
from earwitness.store.database import IN_LIST, Database, json_list
from earwitness.store.datasets.erasures import changes_allowed
from earwitness.store.datasets.what_erasure_removes import delete_owned
from earwitness.store.tables.studies import REPLACED_TURNS, REPLACEMENTS, StoredReplacedTurns, StoredReplacement
from earwitness.store.tables.table import Owner

_OF_STUDY = "WHERE study_id = ? ORDER BY rowid"


def add(db: Database, study: str, replacement: Replacement, turns: Iterable[tuple[str, int, int]]) -> None:
    """Records a replacement. `turns` has the revision, first turn and last turn of each part of the old item."""
    group, other_group, *_ = (*replacement.groups, "", "")
    row = StoredReplacement(study, replacement.reason.value, replacement.is_control, group, other_group)
    REPLACEMENTS.insert(db, row)
    REPLACED_TURNS.insert_many(db, (StoredReplacedTurns(study, *part) for part in turns))


def of_study(db: Database, study: str) -> list[Replacement]:
    """Returns a study's replacements, oldest first."""
    found = []
    for row in REPLACEMENTS.select(db, _OF_STUDY, study):
        groups = tuple(name for name in (row.group_name, row.other_group) if name)
        found.append(Replacement(Reason(row.reason), groups, bool(row.is_control)))
    return found


def turns_of(db: Database, study: str) -> dict[str, set[int]]:
    """Returns the indexes of the turns that a study's replaced items had, by revision."""
    found: dict[str, set[int]] = defaultdict(set)
    for row in REPLACED_TURNS.select(db, _OF_STUDY, study):
        found[row.revision_id].update(range(row.first_turn - 1, row.last_turn))
    return dict(found)


def inherit(db: Database, study: str, earlier: str) -> None:
    """Gives a round that keeps an earlier one's items the record of how they were chosen."""
    REPLACEMENTS.insert_many(db, [row._replace(study_id=study) for row in REPLACEMENTS.select(db, _OF_STUDY, earlier)])
    turns = REPLACED_TURNS.select(db, _OF_STUDY, earlier)
    REPLACED_TURNS.insert_many(db, [row._replace(study_id=study) for row in turns])


def rename_group(db: Database, study: str, old: str, new: str) -> None:
    """Follows a group that has been given another name."""
    for column in ("group_name", "other_group"):
        db.run(f"UPDATE replacements SET {column} = ? WHERE {column} = ? AND study_id = ?", new, old, study)


def people_begun(db: Database, study: str) -> list[str]:
    """Returns the names of the people who have answered, skipped or drafted anything. The answer key is nobody."""
    begun = (
        "SELECT rater_id FROM steps WHERE study_id = ?1 "
        "UNION SELECT rater_id FROM drafts JOIN items i ON i.id = item_id WHERE study_id = ?1"
    )
    sql = f"SELECT name FROM raters WHERE kind NOT IN ('judge', 'key') AND id IN ({begun}) ORDER BY name_key"
    return db.column(sql, study)


def judges_begun(db: Database, study: str) -> list[str]:
    """Returns the names of the judges that have scores in a study, or have been set going on it."""
    begun = "SELECT rater_id FROM steps WHERE study_id = ?1 UNION SELECT rater_id FROM runs WHERE study_id = ?1"
    return db.column(f"SELECT name FROM raters WHERE kind = 'judge' AND id IN ({begun}) ORDER BY name_key", study)


def hand_over(db: Database, old: str, new: str) -> None:
    """Puts a new item in an old one's place in every queue."""
    for table in ("assignments", "reassigned"):
        db.run(f"UPDATE {table} SET item_id = ? WHERE item_id = ?", new, old)


def discard(db: Database, items: Collection[str]) -> None:
    """Deletes items that are in no queue, with whatever belongs to them."""
    with changes_allowed(db):
        # Sources go first, or the draws would be told that a withdrawal took these items.
        db.run(f"DELETE FROM item_sources WHERE item_id {IN_LIST}", json_list(items))
        delete_owned(db, {Owner.ITEM: items})

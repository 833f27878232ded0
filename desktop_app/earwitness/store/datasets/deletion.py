"""Deleting transcripts with everything that rests on them. But for `delete_judged`, only while erasing."""

import json
from collections.abc import Collection

from earwitness.domain.json_text import compact_json
from earwitness.domain.words import plural
from earwitness.store.database import IN_LIST, Database
from earwitness.store.datasets.erasures import changes_allowed
from earwitness.store.transcripts import search_index

_OF_AN_ITEM = "ratings reveals drafts calls steps assignments reassigned adjudications item_sources"


def items_of(db: Database, revisions: Collection[str]) -> dict[str, str]:
    """Each item's study."""
    sql = f"SELECT i.id, study_id FROM item_sources JOIN items i ON i.id = item_id WHERE revision_id {IN_LIST}"
    return dict(db.all(sql, json.dumps(list(revisions))))


def count_ratings(db: Database, items: Collection[str]) -> int:
    sql = (
        "SELECT count(*) FROM items i CROSS JOIN ratings r ON r.study_id = i.study_id AND item_id = i.id "
        f"WHERE i.id {IN_LIST}"
    )
    return int(db.value(sql, json.dumps(list(items))))


def judges_sent(db: Database, items: Collection[str]) -> list[str | None]:
    """The ids of the judges that were asked about these items. None stands for a trial."""
    sql = f"SELECT DISTINCT rater_id FROM calls JOIN runs ON runs.id = run_id WHERE item_id {IN_LIST}"
    return [judge for (judge,) in db.all(sql, json.dumps(list(items)))]


def delete_transcripts(db: Database, keys: Collection[str]) -> None:
    chosen = json.dumps(list(keys))
    stored = db.all(f"SELECT seq, id FROM revisions WHERE transcript_id {IN_LIST}", chosen)
    revisions = json.dumps([revision for _, revision in stored])
    delete_items(db, items_of(db, [revision for _, revision in stored]))
    db.run(
        f"DELETE FROM audit_entries WHERE decision_id IN (SELECT id FROM decisions WHERE revision_id {IN_LIST})",
        revisions,
    )
    for table in ("decisions", "standings"):
        db.run(f"DELETE FROM {table} WHERE revision_id {IN_LIST}", revisions)
    for seq, _ in stored:
        search_index.remove(db, seq)
    db.run(f"DELETE FROM revisions WHERE transcript_id {IN_LIST}", chosen)
    db.run(f"DELETE FROM transcripts WHERE id {IN_LIST}", chosen)
    db.run(f"DELETE FROM findings WHERE other {IN_LIST}", chosen)
    db.run(f"DELETE FROM disputes WHERE subject {IN_LIST}", chosen)
    db.run(f"DELETE FROM import_changes WHERE record_id {IN_LIST}", chosen)
    db.run(
        "DELETE FROM import_changes "
        "WHERE import_id NOT IN (SELECT import_id FROM import_changes WHERE kind = 'transcript')"
    )
    db.run("DELETE FROM imports WHERE id NOT IN (SELECT import_id FROM import_changes)")
    db.run(f"UPDATE release_entries SET exported_as = '', digest = '' WHERE transcript_id {IN_LIST}", chosen)


def delete_judged(db: Database, revision: str) -> None:
    """What a report card holds of a revision whose import is undone. The caller knows that no person rated it."""
    if items := items_of(db, [revision]):
        with changes_allowed(db):
            delete_items(db, items)


def delete_items(db: Database, items: dict[str, str]) -> None:
    chosen = json.dumps(list(items))
    for draw, warnings, count in db.all(
        f"SELECT d.id, warnings, count(*) FROM item_sources JOIN draws d ON d.id = draw_id WHERE item_id {IN_LIST} "
        "AND kind NOT IN ('corpus', 'screen') GROUP BY 1",
        chosen,
    ):
        told = [*json.loads(warnings), f"Erased with their ratings, after a withdrawal: {plural(count, 'item')}."]
        db.run("UPDATE draws SET warnings = ? WHERE id = ?", compact_json(told), draw)
    for table in _OF_AN_ITEM.split():
        db.run(f"DELETE FROM {table} WHERE item_id {IN_LIST}", chosen)
    db.run(f"DELETE FROM items WHERE id {IN_LIST}", chosen)
    db.run(f"DELETE FROM disputes WHERE subject {IN_LIST}", chosen)
    for study in set(items.values()):  # A queue has no holes.
        sql = (
            "SELECT row_number() OVER (PARTITION BY rater_id ORDER BY position), study_id, rater_id, position "
            "FROM assignments WHERE study_id = ? ORDER BY rater_id, position"
        )
        db.run_many(
            "UPDATE assignments SET position = ? WHERE study_id = ? AND rater_id = ? AND position = ?",
            (row for row in db.all(sql, study) if row[0] != row[3]),
        )

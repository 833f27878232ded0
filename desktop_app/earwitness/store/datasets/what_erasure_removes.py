"""What an erasure removes.

A **withdrawal** deletes a participant's transcripts and everything that rests on them: revisions, findings, decisions,
the study items that hold any of their turns with all ratings and model replies, and whatever was simulated from them.
Elsewhere, a note that quotes them goes whole, and their name is taken out of notes, warnings and file names.

A **permanent redaction** keeps every record, and so every judgment. It takes the words out of each revision, the
transcript's name and details, its items, what was simulated from it, and notes, warnings and file names. Coded passages
stay on their words. What was made from the words and cannot be rewritten is deleted or blanked: model replies,
findings, what was heard in recordings, embeddings and exam summaries.

Either ends by deleting the backups and rewriting the file. Neither changes what the team typed about its own work, such
as a study's name, or any file that has left the project; the plan lists both.

Each table in `store.tables` declares its own part in this. `erasure_reach` finds the records, this module deletes and
blanks rows, and `erasure_rewriting` rewrites words. But for undoing an import, it is only for use while erasing.
"""

import json
from collections.abc import Callable, Collection

from earwitness.domain.json_text import compact_json
from earwitness.domain.studies.study import Drawn
from earwitness.domain.words import plural
from earwitness.store.database import IN_LIST, Database, json_list
from earwitness.store.datasets.erasure_reach import Reach, items_of, reached_rows
from earwitness.store.datasets.erasures import changes_allowed
from earwitness.store.studies.studies import ERASED
from earwitness.store.tables import ALL_TABLES
from earwitness.store.tables.speech import LISTENINGS, PLAYED
from earwitness.store.tables.table import Blanked, Fate, OwnedBy, Owner
from earwitness.store.transcripts import search_index


def delete_owned(db: Database, reach: Reach) -> None:
    """Deletes these records, with every row that they own."""
    items = json_list(reach.get(Owner.ITEM, ()))
    studies = db.column(f"SELECT DISTINCT study_id FROM items WHERE id {IN_LIST}", items)
    _warn_draws(db, reach.get(Owner.ITEM, ()))
    for revision in reach.get(Owner.REVISION, ()):
        search_index.remove(db, db.value("SELECT seq FROM revisions WHERE id = ?", revision))
    _apply(db, reach, lambda owned: owned.on_deletion)
    for study in studies:
        _close_up_queues(db, study)
    if reach.get(Owner.TRANSCRIPT):
        _forget_emptied_imports(db)


def discard_derived(db: Database, reach: Reach) -> None:
    """For a redaction: deletes or blanks what was made from these records' words, and cannot be rewritten."""
    _apply(db, reach, lambda owned: owned.on_redaction)


def delete_judged(db: Database, revision: str) -> None:
    """Deletes what a report card holds of a revision whose import is undone. The caller knows that nobody rated it."""
    if items := items_of(db, [revision]):
        with changes_allowed(db):
            delete_owned(db, {Owner.ITEM: items})


def delete_found_in(db: Database, transcript: str) -> None:
    """Deletes what searches and checks have found in a transcript whose import is undone."""
    discard_derived(db, {Owner.TRANSCRIPT: [transcript]})
    for table in (LISTENINGS, PLAYED):
        db.run(f"DELETE FROM {table.name} WHERE transcript_id = ?", transcript)


def _apply(db: Database, reach: Reach, fate_of: Callable[[OwnedBy], Fate | Blanked]) -> None:
    for table in reversed(ALL_TABLES):  # A table is declared after those that it points at.
        for owned in table.owners:
            if not reach.get(owned.owner):
                continue
            fate = fate_of(owned)
            condition, parameters = reached_rows(owned, reach)
            if fate is Fate.DELETED:
                db.run(f"DELETE FROM {table.name} WHERE {condition}", *parameters)
            elif isinstance(fate, Blanked):
                db.run(f"UPDATE {table.name} SET {fate.assignments} WHERE {condition}", *parameters)


def _warn_draws(db: Database, items: Collection[str]) -> None:
    """Notes on each draw how many of its items are going, so that a report can say so."""
    sql = (
        "SELECT d.id, kind, warnings, count(*) FROM item_sources JOIN draws d ON d.id = draw_id "
        f"WHERE item_id {IN_LIST} AND kind NOT IN ('corpus', 'screen') GROUP BY 1"
    )
    for draw, kind, warnings, count in db.all(sql, json_list(items)):
        noun = "control item" if kind == Drawn.CONTROL else "item"
        told = [*json.loads(warnings), f"{ERASED}{plural(count, noun)}."]
        db.run("UPDATE draws SET warnings = ? WHERE id = ?", compact_json(told), draw)


def _close_up_queues(db: Database, study: str) -> None:
    """Renumbers each rater's assignments, since a queue has no holes."""
    numbered = db.all(
        "SELECT row_number() OVER (PARTITION BY rater_id ORDER BY position), rater_id, position "
        "FROM assignments WHERE study_id = ? ORDER BY rater_id, position",
        study,
    )
    moves = [(new, study, rater, old) for new, rater, old in numbered if new != old]
    db.run_many("UPDATE assignments SET position = ? WHERE study_id = ? AND rater_id = ? AND position = ?", moves)


def _forget_emptied_imports(db: Database) -> None:
    with_transcripts = "SELECT import_id FROM import_changes WHERE kind = 'transcript'"
    db.run(f"DELETE FROM import_changes WHERE import_id NOT IN ({with_transcripts})")
    db.run("DELETE FROM imports WHERE id NOT IN (SELECT import_id FROM import_changes)")

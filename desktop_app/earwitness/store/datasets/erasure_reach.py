"""What erasing some transcripts reaches: the records that rest on them, by kind of owner.

Each table in `store.tables` says which owner its rows belong to, and what becomes of them.
"""

from collections.abc import Collection, Mapping
from typing import Any

from earwitness.domain.json_text import compact_json
from earwitness.domain.judges.judge import SUGGESTION, TRIAL_WITH_EXAMPLES
from earwitness.domain.phrases import phrase_key
from earwitness.domain.simulation import exam
from earwitness.store.database import IN_LIST, Database, json_list
from earwitness.store.simulation import subjects
from earwitness.store.studies.studies import ITEM_REVISIONS
from earwitness.store.tables.table import OwnedBy, Owner

Reach = Mapping[Owner, Collection[str]]  # the ids of the records of each kind


def reach_of(db: Database, transcripts: Collection[str]) -> Reach:
    """Finds every record that an erasure of these transcripts reaches."""

    def ids(sql: str, among: Collection[str]) -> list[Any]:
        return db.column(f"{sql} {IN_LIST}", json_list(among))

    revisions = ids("SELECT id FROM revisions WHERE transcript_id", transcripts)
    simulated = subjects.resting_on(db, transcripts)
    conversations = {
        *ids("SELECT id FROM conversations WHERE transcript_id", transcripts),
        *ids("SELECT conversation_id FROM subject_conversations WHERE subject_id", simulated),
    }
    exams = ids(
        "SELECT simulation_id FROM conversations JOIN exam_seats ON conversation_id = id WHERE id", conversations
    )
    shared_calls = []
    if exams:
        sql = "SELECT calls.id FROM runs JOIN calls ON run_id = runs.id WHERE kind = ? AND conversation_id IS NULL"
        shared_calls = db.column(sql, exam.SYSTEM)
    items = list(items_of(db, revisions) | subjects.items(db, simulated, transcripts))
    taught = judges_with_examples(db, revisions)
    shared_calls += db.column(
        f"SELECT calls.id FROM runs JOIN calls ON run_id = runs.id WHERE rater_id {IN_LIST} OR kind = ? AND ?",
        json_list(taught),
        TRIAL_WITH_EXAMPLES,  # It does not record which they were.
        bool(items or taught),
    )
    return {
        Owner.TRANSCRIPT: transcripts,
        Owner.REVISION: revisions,
        Owner.DECISION: ids("SELECT id FROM decisions WHERE revision_id", revisions),
        Owner.ITEM: items,
        Owner.JUDGE_SHOWN_IT: taught,
        Owner.CONVERSATION: conversations,
        Owner.SUBJECT: simulated,
        Owner.EXAM: exams,
        Owner.SHARED_CALL: shared_calls,
        Owner.ANYONE: transcripts,
    }


def judges_with_examples(db: Database, revisions: Collection[str]) -> list[str]:
    """Returns the judges that have an example from one of these revisions."""
    sql = (
        "SELECT DISTINCT raters.id FROM raters, json_each(settings, '$.examples') example "
        f"WHERE settings NOT NULL AND (json_extract(example.value, '$.revision') {IN_LIST} "
        f"OR json_extract(example.value, '$.other_revision') {IN_LIST})"
    )
    return db.column(sql, json_list(revisions), json_list(revisions))


def studies_run_by(db: Database, judges: Collection[str]) -> list[str]:
    """Returns the studies in which these judges have been run, or had a batch written."""
    return db.column(f"SELECT DISTINCT study_id FROM runs WHERE rater_id {IN_LIST}", json_list(judges))


def were_read_for_a_suggestion(db: Database, items: Collection[str]) -> bool:
    """Says whether a model was sent any of these items in order to suggest a judge's instructions."""
    sql = f"SELECT 1 FROM calls JOIN runs ON runs.id = run_id WHERE kind = ? AND item_id {IN_LIST}"
    return bool(db.value(sql, SUGGESTION, json_list(items)))


def reached_rows(owned: OwnedBy, reach: Reach) -> tuple[str, list[str]]:
    """Returns the SQL condition on a table's rows that these records own, and its parameters."""
    ids = reach.get(owned.owner)
    if not ids:
        return "0", []
    if owned.owner is Owner.ANYONE:
        return "1", []
    return f"{owned.column} {IN_LIST}", [json_list(ids)]


def items_of(db: Database, revisions: Collection[str]) -> dict[str, str]:
    """Returns the study of each item that was cut from these revisions, or borrowed an answer from one."""
    sql = f"SELECT i.id, study_id FROM {ITEM_REVISIONS} JOIN items i ON i.id = item_id WHERE revision_id {IN_LIST}"
    return dict(db.all(sql, json_list(revisions)))


def count_ratings(db: Database, items: Collection[str]) -> int:
    """Counts everyone's ratings of these items, superseded ones included."""
    sql = (
        "SELECT count(*) FROM items i CROSS JOIN ratings r ON r.study_id = i.study_id AND item_id = i.id "
        f"WHERE i.id {IN_LIST}"
    )
    return int(db.value(sql, json_list(items)))


def judges_sent(db: Database, items: Collection[str]) -> list[str | None]:
    """Returns the ids of the judges that were sent these items. None stands for a trial or a suggestion."""
    sql = f"SELECT DISTINCT rater_id FROM calls JOIN runs ON runs.id = run_id WHERE item_id {IN_LIST}"
    return db.column(sql, json_list(items))


def maybe_holding(db: Database, phrase: str) -> set[str]:
    """Returns the transcripts with a revision or details that may hold the phrase. The caller must look."""
    if not phrase.isascii() or "'" in phrase:  # SQLite folds neither these letters nor apostrophes.
        return _holding_folded(db, phrase)
    indexed = "r.seq IN (SELECT rowid FROM search(?) UNION ALL SELECT seq FROM unindexed)"
    # The index has neither speakers' labels nor scripts without spaces.
    in_turns = "instr(lower(turns), lower(?))"
    in_details = "instr(lower(t.name || person || interviewer || topic || metadata), lower(?))"
    sql = (
        "SELECT DISTINCT t.id FROM revisions r JOIN transcripts t ON t.id = transcript_id "
        f"WHERE {indexed} OR {in_turns} OR {in_details}"
    )
    query = '"' + phrase.replace('"', '""').replace("\0", " ") + '"'
    longest_word = max(phrase.split(), key=len)  # An id may join the words with dashes, or with nothing.
    return set(db.column(sql, query, compact_json(longest_word)[1:-1], longest_word))


def _holding_folded(db: Database, phrase: str) -> set[str]:
    longest_word = max(phrase_key(phrase).split(), key=len)
    wanted = compact_json(longest_word)[1:-1]
    sql = (
        "SELECT t.id, turns || t.name || person || interviewer || topic || metadata "
        "FROM revisions r JOIN transcripts t ON t.id = transcript_id"
    )
    return {key for key, text in db.each(sql) if wanted in phrase_key(text)}

"""A marker is planted in every column that is declared to hold words, then erased, then looked for in the bytes."""

import json
from pathlib import Path

import pytest

import spoken
from compatibility.driving import PROJECT, VERSIONS, unpack
from earwitness.domain.datasets.identifiers import Address
from earwitness.domain.datasets.pseudonyms import Pseudonym
from earwitness.domain.rating.mapping import Choices, TableMapping
from earwitness.domain.rating.rating import Slot
from earwitness.domain.speech.hearing import HeardClip, Span
from earwitness.domain.speech.sample import Listening
from earwitness.domain.studies.replacement import Reason, Replacement
from earwitness.store.datasets import erasures, pseudonyms, releases
from earwitness.store.speech import listenings
from earwitness.store.studies import replacements, table_mappings
from earwitness.store.tables import ALL_TABLES
from earwitness.store.tables.studies import PAIR_SIDES, StoredPairSide
from earwitness.store.team import passage_rulings
from earwitness.store.transcripts import search_index, transcripts
from earwitness.store.transcripts.revision_text import Text
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.project import Project, check
from earwitness.workflows.transcripts import browsing, indexing

MARKER = "Zqxjk"

# Where a string stands in each column of JSON. Any other column is plain text.
JSON_PATHS = {
    "project.value": "$.thresholds.names[#]",
    "transcripts.metadata": "$.planted",
    "revisions.redacted": "$[#]",
    "draws.warnings": "$[#]",
    "table_mappings.paths": "$[0]",
    "items.view": "$[0][2]",
    "hearings.hearing": "$.words[0][0]",
    "drafts.draft": "$[1][0][0][1][2]",
    "edit_drafts.redacted": "$[#]",
    "edit_drafts.turns": "$[0][2]",
    "erasures.holders": "$[#]",
    "questions.options": "$[0][1]",
    "exam_summaries.findings": "$[0][1]",
}
_CUT_FROM_A_TRANSCRIPT = "IN (SELECT item_id FROM item_sources WHERE revision_id NOT NULL)"
_BY_A_PERSON = "rater_id IN (SELECT id FROM raters WHERE kind != 'judge')"
_IN_A_NOTE = f"(item_id {_CUT_FROM_A_TRANSCRIPT} OR {_BY_A_PERSON})"
# The rows that could hold a participant's words, by table or by column. Anywhere else, that is all of them.
ROWS = {
    "project": "key = 'review_rules'",
    "import_changes": "kind = 'transcript'",
    "items": f"id {_CUT_FROM_A_TRANSCRIPT}",
    "item_sources": "revision_id NOT NULL",
    "ratings.note": _IN_A_NOTE,
    "ratings.value": f"{_IN_A_NOTE} AND value NOT NULL AND criterion = 'why'",
    "detail_changes": "field != 'origin'",
    "release_entries": "transcript_id IN (SELECT id FROM transcripts)",
    "conversations": "transcript_id NOT NULL",
    "calls": (
        f"item_id {_CUT_FROM_A_TRANSCRIPT} "
        "OR conversation_id IN (SELECT id FROM conversations WHERE transcript_id NOT NULL) "
        "OR conversation_id IS NULL AND run_id IN (SELECT id FROM runs WHERE kind = 'exam')"
    ),
}
# These follow from the turns.
FROM_THE_TURNS = {"revisions.turns", "revisions.hash", "search.text", "words.text"}


def plant_in_turns(db):
    for seq, revision in db.all("SELECT seq, id FROM revisions"):
        first, *rest = transcripts.turns(db, revision)
        planted = first._replace(speaker=f"{first.speaker} {MARKER}", text=f"{first.text} {MARKER}")
        transcripts.overwrite(db, seq, revision, Text.of([planted, *rest]))
    search_index.drop_removed(db)


def plant_in_column(db, table, column):
    name = f"{table}.{column}"
    if name in JSON_PATHS:
        planted = f"json_set({column}, '{JSON_PATHS[name]}', '{MARKER}')"
    elif name in ("ratings.value", "detail_changes.before", "detail_changes.after", "detail_changes.found"):
        planted = f"json_quote('{MARKER}')"
    elif table == "passage_rulings":
        planted = f"'{json.dumps([{'turn': 1, 'start': 0, 'end': 1, 'code': f'proposed: {MARKER}'}])}'"
    elif name == "conversations.turns":
        planted = f"json_array(json_array('Guest', 'participant', '{MARKER}'))"
    elif name == "import_changes.before":
        metadata = json.dumps({"planted": MARKER})
        planted = f"'{json.dumps(['human', *[MARKER] * 5, metadata, f'{MARKER}.txt', 'revision', 1, 1])}'"
    elif name == "release_entries.exported_as":
        planted = "(SELECT name FROM transcripts WHERE id = transcript_id)"
    elif name == "transcripts.person":
        planted = f"'{MARKER}'"
    elif name in ("scans.exact", "scans.near", "embeddings.vector"):
        planted = f"CAST('{MARKER}' || {column} AS BLOB)"
    else:
        planted = f"{column} || ' {MARKER}'"
    db.run(f"UPDATE {table} SET {column} = {planted} WHERE {ROWS.get(name) or ROWS.get(table, '1')}")


def holding_the_marker(db):
    """Returns every column of the file in which the marker stands."""
    found = set()
    sql = "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    for table, column in db.all(sql):
        if db.value(f"SELECT 1 FROM {table} WHERE instr(CAST([{column}] AS BLOB), CAST(? AS BLOB))", MARKER):
            found.add(f"{table}.{column}")
    for index in ("search", "words"):
        if db.value(f"SELECT 1 FROM {index}(?)", MARKER):
            found.add(f"{index}.text")
    return found


def withdrawal(project):
    everyone = list(browsing.each_summary(project))
    return erasure_plan.plan_withdrawal(project, MARKER, [each.key for each in everyone], everyone[0].dataset)


def redaction(project):
    return erasure_plan.plan_redaction(project, next(browsing.each_summary(project)).key, [MARKER], everywhere=True)


@pytest.mark.parametrize("plan_for", [withdrawal, redaction])
def test_an_erasure_leaves_the_marker_in_no_column_and_in_no_byte(plan_for):
    unpack(VERSIONS[-1])
    declared = []
    for table in ALL_TABLES:
        declared += [(table.name, column) for column in table.words]
    with Project(PROJECT) as project:
        db = project.db
        indexing.catch_up(project)
        with db.writing(), erasures.changes_allowed(db):
            plant_in_turns(db)
            mapping = TableMapping((Path("codes.csv"),), Choices(links={"first": "h0"}), ())
            table_mappings.add(
                db, db.value("SELECT id FROM studies"), mapping, {"h0": db.value("SELECT id FROM items")}
            )
            pseudonyms.decide(db, [Pseudonym("Ada", "Rowan")], db.value("SELECT id FROM raters"))
            pseudonyms.save_name_scan(db, db.value("SELECT id FROM transcripts"), pseudonyms.NameScan("bert", (), ()))
            pseudonyms.save_ticks(db, {Address(db.value("SELECT id FROM transcripts"), "2 0"): False})
            releases.note_unfinished(db, "out")
            listening = Listening("hash", "whisper", 60, True, False, 6, (10,))
            listenings.save(db, db.value("SELECT id FROM transcripts"), listening, spoken.hearing())
            listenings.add_clip(db, "recording", "model", None, HeardClip(Span(0, 1), "en", []))
            study, item = db.one(f"SELECT study_id, id FROM items WHERE id {_CUT_FROM_A_TRANSCRIPT}")
            passage_rulings.add(db, study, item, Slot("codes"), db.value("SELECT id FROM raters"), (), (), ())
            revision = db.value("SELECT revision_id FROM item_sources WHERE item_id = ?", item)
            PAIR_SIDES.insert(db, StoredPairSide(item, 0, revision, 1, 2, "Ada", "excerpt", ""))
            replacements.add(db, study, Replacement(Reason.PRIVATE, ("Ada", "Bo")), [(revision, 1, 2)])
            plant_in_column(db, "transcripts", "person")
        plan = plan_for(project)  # A withdrawal scans first, which would replace what is planted in the scans.
        with db.writing(), erasures.changes_allowed(db):
            for table, column in declared:
                if f"{table}.{column}" not in FROM_THE_TURNS:
                    plant_in_column(db, table, column)
        # A hash cannot hold the marker. That it follows the new text is what `check` shows, below.
        assert holding_the_marker(db) == {f"{table}.{column}" for table, column in declared} - {"revisions.hash"}

        erasing.erase(project, plan)

        assert holding_the_marker(db) == set()
        assert check(project).problems == ()
    files = [path for path in PROJECT.parent.rglob(f"{PROJECT.name}*") if path.is_file()]
    assert PROJECT in files
    assert [path for path in files if MARKER.lower().encode() in path.read_bytes().lower()] == []

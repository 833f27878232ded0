"""Checks on the project file itself."""

from collections import Counter
from collections.abc import Iterator

from earwitness.domain.ids import content_hash
from earwitness.domain.words import plural, quoted
from earwitness.store.database import Database
from earwitness.store.project_file import UNSCRUBBED, get_value
from earwitness.store.verify import decisions

_TABLES = (
    "project datasets imports import_changes transcripts revisions search words unindexed raters rubrics "
    "studies draws items item_sources assignments steps ratings reveals drafts runs calls scans findings dismissals "
    "edit_drafts batches detail_changes decisions standings audits audit_entries releases release_entries "
    "outputs erasures reassigned packets deals disputes set_aside exclusions adjudications "
    "settings simulations conversations embeddings evaluations subjects subject_sources subject_conversations "
    "simulated_answers questions exam_seats exam_summaries"
)


def problems(db: Database) -> Iterator[str]:
    for table in sorted(set(_TABLES.split()) - {name for (name,) in db.all("SELECT name FROM sqlite_schema")}):
        yield f"The table {table} is missing."
    for (message,) in db.all("PRAGMA integrity_check(20)"):
        if message != "ok":
            yield f"The file is damaged: {message}"
    for (table, parent), count in Counter((row[0], row[2]) for row in db.all("PRAGMA foreign_key_check")).items():
        yield f"The table {table} has {plural(count, 'row')} pointing at missing {parent}."
    for (name,) in db.all("SELECT name FROM transcripts WHERE revision_id NOT IN (SELECT id FROM revisions)"):
        yield f"The transcript {quoted(name)} has lost its text."
    for name, stored, turns in db.each(
        "SELECT name, hash, turns FROM revisions r JOIN transcripts t ON t.id = r.transcript_id"
    ):
        if content_hash(turns) != stored:
            yield f"A revision of {quoted(name)} no longer matches its hash."
    orphans = db.value(
        "SELECT count(*) FROM ratings r, json_each(r.supersedes) s WHERE s.value NOT IN (SELECT id FROM ratings)"
    )
    if orphans:
        yield f"{plural(orphans, 'superseded rating')} cannot be found."
    if wrong := decisions.stale_standings(db):
        yield f"The stored standing of {plural(wrong, 'revision')} does not follow from the decisions."
    if get_value(db, UNSCRUBBED):
        yield "An erasure was interrupted, so free space may still hold the text. Finish it with `erase finish`."

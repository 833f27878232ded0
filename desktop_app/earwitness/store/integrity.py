"""Checks on the project file itself."""

from collections import Counter
from collections.abc import Iterator

from earwitness.domain.ids import content_hash
from earwitness.domain.words import plural, quoted
from earwitness.store.database import Database
from earwitness.store.project_file import UNSCRUBBED, get_value
from earwitness.store.tables import ALL_TABLES
from earwitness.store.verify import decisions


def problems(db: Database) -> Iterator[str]:
    """Yields a sentence for each thing that is wrong with the project file."""
    declared = {table.name for table in ALL_TABLES}
    for table in sorted(declared - set(db.column("SELECT name FROM sqlite_schema"))):
        yield f"The table {table} is missing."
    for message in db.column("PRAGMA integrity_check(20)"):
        if message != "ok":
            yield f"The file is damaged: {message}"
    dangling = Counter((table, parent) for table, _, parent, _ in db.all("PRAGMA foreign_key_check"))
    for (table, parent), count in dangling.items():
        yield f"The table {table} has {plural(count, 'row')} pointing at missing {parent}."
    for name in db.column("SELECT name FROM transcripts WHERE revision_id NOT IN (SELECT id FROM revisions)"):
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

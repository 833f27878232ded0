"""The words that an erasure takes out of rows that stay, as each column declares. Only for use while erasing."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.studies.blind_view import BlindView, Block
from earwitness.store.database import Database
from earwitness.store.datasets.erasure_reach import Reach, reached_rows
from earwitness.store.tables import ALL_TABLES
from earwitness.store.tables.columns import Eraser, Holds, WordsColumn
from earwitness.store.tables.rating import FREE_TEXT_CRITERIA
from earwitness.store.tables.table import Table
from earwitness.store.tables.transcripts import REVISIONS
from earwitness.store.tables.verify import EDIT_DRAFTS
from earwitness.store.transcripts import transcripts
from earwitness.store.transcripts.revision_text import Text


def scrub_owned(db: Database, holds: Holds, scrubber: Scrubber, reach: Reach) -> None:
    """Rewrites every column of this kind, in the rows that these records own."""
    eraser = _eraser(db, scrubber)
    for table, column, words in _columns(holds):
        for owned in table.owners:
            condition, parameters = reached_rows(owned, reach)
            change = partial(_rewritten, words, eraser)
            rewrite(db, table, column, change, f"{condition} AND {words.where}", parameters)


def scrub_everywhere(db: Database, holds: Holds, scrubber: Scrubber) -> None:
    """Rewrites every column of this kind, whoever owns the row.

    A judge's rows are passed over: it saw nothing but the item that they are on, unless it had examples.
    """
    eraser = _eraser(db, scrubber)
    for table, column, words in _columns(holds):
        condition = words.where
        if words.author:
            may_quote = "kind != 'judge' OR json_extract(settings, '$.examples') NOT NULL"
            condition += f" AND {words.author} IN (SELECT id FROM raters WHERE {may_quote})"
        rewrite(db, table, column, partial(_rewritten, words, eraser), condition, [])


def _columns(holds: Holds) -> Iterator[tuple[Table[Any], str, WordsColumn]]:
    for table in ALL_TABLES:
        for column, words in table.words.items():
            if words.holds is holds:
                yield table, column, words


def _eraser(db: Database, scrubber: Scrubber) -> Eraser:
    return Eraser(scrubber, {criterion for _, criterion in db.all(FREE_TEXT_CRITERIA)})


def _rewritten(words: WordsColumn, eraser: Eraser, cell: str) -> str:
    return words.rewrite(cell, eraser)


def rewrite(
    db: Database, table: Table[Any], column: str, change: Callable[[str], str], where: str, parameters: Sequence[str]
) -> None:
    """Passes one column of the chosen rows through `change`. Empty cells are left alone."""
    key = db.column("SELECT name FROM pragma_table_info(?) WHERE pk", table.name) or ["rowid"]
    is_that_row = " AND ".join(f"{name} = ?" for name in key)
    sql = f"SELECT {column}, {', '.join(key)} FROM {table.name} WHERE {column} != '' AND {where}"
    for cell, *identity in db.all(sql, *parameters):
        changed = change(cell)
        if changed != cell:
            db.run(f"UPDATE {table.name} SET {column} = ? WHERE {is_that_row}", changed, *identity)


def scrub_revisions(db: Database, key: str, scrubber: Scrubber) -> None:
    """Rewrites every revision of a transcript. Each keeps its id, and so its decisions and ratings."""
    remaining = []
    for seq, revision in db.all("SELECT seq, id FROM revisions WHERE transcript_id = ?", key):
        turns = transcripts.turns(db, revision)
        scrubbed = scrubber.turns(turns)
        if scrubbed != turns:
            transcripts.overwrite(db, seq, revision, Text.of(scrubbed))
            db.run("UPDATE release_entries SET digest = '' WHERE revision_id = ?", revision)
        remaining += [f"{turn.speaker}\n{turn.text}" for turn in scrubbed]
    remaining_text = "\n".join(remaining)

    def still_held(cell: str) -> str:
        return compact_json([phrase for phrase in json.loads(cell) if Scrubber([phrase]).spans(remaining_text)])

    for table in (REVISIONS, EDIT_DRAFTS):
        rewrite(db, table, "redacted", still_held, "transcript_id = ?", [key])


def scrub_name(db: Database, key: str, scrubber: Scrubber) -> None:
    """Renames a transcript that is called after the person, in its releases too.

    It is called before the transcript's details are rewritten, since a release's digest was made from those.
    """
    summary = transcripts.by_key(db, key)
    assert summary is not None
    if scrubber.details(summary.details) != summary.details:
        db.run("UPDATE release_entries SET digest = '' WHERE transcript_id = ?", key)
    name = scrubber.for_names().name(summary.id)
    if name == summary.id:
        return
    is_taken = any(other.dataset == summary.dataset for other in transcripts.named(db, name))
    db.run("UPDATE transcripts SET name = ? WHERE id = ?", f"{name} {key[:6]}" if is_taken else name, key)
    sql = "UPDATE release_entries SET exported_as = ? WHERE transcript_id = ? AND exported_as = ?"
    db.run(sql, name, key, summary.id)


def scrub_items(db: Database, items: Collection[str], scrubber: Scrubber, anew: Mapping[str, BlindView]) -> list[str]:
    """Rewrites the items' own copies of the text, and returns those that held the words.

    `anew` has the items that were cut again, because a mask had changed how the words were spelt.
    """
    held = []
    for item in items:
        stored = db.value("SELECT view FROM items WHERE id = ?", item)
        blocks = []
        for block in anew[item].blocks if item in anew else from_json(tuple[Block, ...], stored):
            turns = tuple(turn._replace(text=scrubber.text(turn.text)) for turn in block.turns)
            blocks.append(block._replace(turns=turns, text=scrubber.text(block.text)))
        scrubbed = compact_json(blocks)
        if scrubbed != stored:
            held.append(item)
            db.run("UPDATE items SET view = ? WHERE id = ?", scrubbed, item)
    return held

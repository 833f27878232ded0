"""Taking words out of records that otherwise never change. Only for use while erasing."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.studies.item import BlindView
from earwitness.domain.transcripts.transcript import Details
from earwitness.store.database import IN_LIST, Database
from earwitness.store.transcripts import transcripts
from earwitness.store.transcripts.revision_text import Text, decoded_turns, encoded_turns

Change = Callable[[str], str]


def _rewrite(db: Database, table: str, columns: Mapping[str, Change], where: str = "1", *parameters: str) -> None:
    for rowid, *cells in db.all(f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE {where}", *parameters):
        changed = [cell and change(cell) for cell, change in zip(cells, columns.values(), strict=True)]
        if changed != cells:
            db.run(
                f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in columns)} WHERE rowid = ?", *changed, rowid
            )


def _in_json(change: Callable[..., object]) -> Change:
    return lambda encoded: compact_json(change(json.loads(encoded)))


def scrub_transcript(db: Database, key: str, scrubber: Scrubber) -> None:
    """Every revision keeps its id, and so its decisions and ratings."""
    left = []
    for seq, revision in db.all("SELECT seq, id FROM revisions WHERE transcript_id = ?", key):
        was = transcripts.turns(db, revision)
        if (scrubbed := scrubber.turns(was)) != was:
            transcripts.overwrite(db, seq, revision, Text.of(scrubbed))
            db.run("UPDATE release_entries SET digest = '' WHERE revision_id = ?", revision)
        left += [f"{turn.speaker}\n{turn.text}" for turn in scrubbed]
    still_held = _in_json(lambda phrases: [p for p in phrases if Scrubber([p]).spans("\n".join(left))])
    _rewrite(db, "revisions", {"redacted": still_held}, "transcript_id = ?", key)

    def draft(encoded: str) -> str:
        return encoded_turns(scrubber.turns(decoded_turns(encoded)))

    _rewrite(db, "edit_drafts", {"turns": draft, "redacted": still_held}, "transcript_id = ?", key)
    _scrub_details(db, key, scrubber)
    for table in ("scans", "findings", "dismissals"):  # Their hashes were made from the words.
        db.run(f"DELETE FROM {table} WHERE transcript_id = ?", key)


def _scrub_details(db: Database, key: str, scrubber: Scrubber) -> None:
    summary, names = transcripts.by_key(db, key), scrubber.for_names()
    assert summary is not None
    if scrubber.details(summary.details) != summary.details:
        db.run("UPDATE release_entries SET digest = '' WHERE transcript_id = ?", key)
    transcripts.set_details(db, key, scrubber.details(summary.details), names.name(summary.source))
    if names.name(summary.recording) != summary.recording:
        transcripts.set_recording(db, key, "")
    if (name := names.name(summary.id)) != summary.id:
        is_taken = any(other.dataset == summary.dataset for other in transcripts.named(db, name))
        db.run("UPDATE transcripts SET name = ? WHERE id = ?", name + f" {key[:6]}" * is_taken, key)
        sql = "UPDATE release_entries SET exported_as = ? WHERE transcript_id = ? AND exported_as = ?"
        db.run(sql, name, key, summary.id)
    values = _in_json(scrubber.value)
    _rewrite(db, "detail_changes", {"before": values, "after": values}, "transcript_id = ? AND field != 'origin'", key)
    for import_id, before in db.all(
        "SELECT import_id, before FROM import_changes WHERE record_id = ? AND before NOT NULL", key
    ):
        state = json.loads(before)
        details: Details = scrubber.details(transcripts.decoded_details(state[:7]))
        state[:8] = [*transcripts.encoded_details(details), names.name(state[7])]
        sql = "UPDATE import_changes SET before = ? WHERE import_id = ? AND record_id = ?"
        db.run(sql, compact_json(state), import_id, key)


def scrub_items(db: Database, items: Collection[str], scrubber: Scrubber, anew: Mapping[str, BlindView]) -> list[str]:
    """Returns those that held the words. A model's replies about them are emptied, whatever they say."""

    def view(blocks: list[Any]) -> object:
        return [
            [name, [[role, scrubber.value(said)] for role, said in turns], scrubber.value(text)]
            for name, turns, text in blocks
        ]

    held = []
    for item in items:
        was = db.value("SELECT view FROM items WHERE id = ?", item)
        if (scrubbed := _in_json(view)(compact_json(anew[item].blocks) if item in anew else was)) != was:
            held.append(item)
            db.run("UPDATE items SET view = ? WHERE id = ?", scrubbed, item)
        labels = db.all("SELECT group_name, key, interview FROM item_sources WHERE item_id = ?", item)[0]
        db.run(
            "UPDATE item_sources SET (group_name, key, interview) = (?, ?, ?) WHERE item_id = ?",
            *map(scrubber.name, labels),
            item,
        )
    for (seq,) in db.all(f"SELECT seq FROM calls WHERE item_id {IN_LIST}", json.dumps(held)):
        db.run("UPDATE calls SET key = ?, text = '', raw = '', detail = '' WHERE seq = ?", new_id(), seq)
    return held


def scrub_notes(db: Database, change: Change, items: Collection[str] | None = None) -> None:
    """Notes, reasons and free-text answers: anyone's on these items, or else what people wrote anywhere."""
    people = "rater_id IN (SELECT id FROM raters WHERE kind != 'judge')"
    where, parameters = (people, ()) if items is None else (f"item_id {IN_LIST}", (json.dumps(list(items)),))
    free_text = set(_free_text(db))
    _rewrite(db, "ratings", {"note": change}, f"note != '' AND {where}", *parameters)
    for study, criterion in free_text:
        of_criterion = f"study_id = ? AND criterion = ? AND {where}"
        _rewrite(db, "ratings", {"value": _in_json(change)}, of_criterion, study, criterion, *parameters)

    texts = {criterion for _, criterion in free_text}

    def answer(criterion: str, status: str, value: Any, note: str) -> list[Any]:
        is_text = value and criterion in texts and isinstance(value, str)
        return [status, change(value) if is_text else value, change(note)]

    def move(entries: list[Any]) -> object:
        return [[slot, answer(slot[0], *given)] for slot, given in entries]

    _rewrite(db, "drafts", {"draft": _in_json(lambda d: [move(d[0]), list(map(move, d[1])), d[2]])}, where, *parameters)
    if items is None:
        _rewrite(db, "decisions", {"note": change}, "note != ''")
        _rewrite(db, "exclusions", {"reason": change})


def scrub_decision_notes(db: Database, change: Change, keys: Collection[str]) -> None:
    where = f"note != '' AND revision_id IN (SELECT id FROM revisions WHERE transcript_id {IN_LIST})"
    _rewrite(db, "decisions", {"note": change}, where, json.dumps(list(keys)))


def _free_text(db: Database) -> Iterator[tuple[str, str]]:
    return db.each(
        "SELECT s.id, json_extract(c.value, '$.name') FROM studies s JOIN rubrics ON version = rubric_version, "
        "json_each(definition, '$.criteria') c WHERE json_extract(c.value, '$.scale') = 'text'"
    )


def scrub_warnings(db: Database, scrubber: Scrubber) -> None:
    """They name groups, and a group may be a person."""
    _rewrite(db, "draws", {"warnings": _in_json(scrubber.value)})


def scrub_file_names(db: Database, scrubber: Scrubber) -> None:
    _rewrite(db, "imports", {"label": scrubber.name})
    for table in ("releases", "outputs", "packets"):
        _rewrite(db, table, {"path": scrubber.name})
    _rewrite(db, "erasures", {"holders": _in_json(lambda holders: list(dict.fromkeys(map(scrubber.name, holders))))})


def maybe_holding(db: Database, phrase: str) -> set[str]:
    """Transcripts with a revision or details that may hold the phrase. The caller must look."""
    indexed = "r.seq IN (SELECT rowid FROM search(?) UNION ALL SELECT seq FROM unindexed)"
    # The index has neither speakers' labels nor scripts without spaces.
    stored = (
        "instr(lower(turns), lower(?)) OR instr(lower(t.name || person || interviewer || topic || metadata), lower(?))"
    )
    sql = (
        f"SELECT DISTINCT t.id FROM revisions r JOIN transcripts t ON t.id = transcript_id WHERE {indexed} OR {stored}"
    )
    query = '"' + phrase.replace('"', '""').replace("\0", " ") + '"'
    return {key for (key,) in db.all(sql, query, compact_json(phrase)[1:-1], phrase)}

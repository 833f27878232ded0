"""Transcripts and their immutable revisions."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from earwitness.domain.errors import GoneError
from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.transcripts.transcript import Details, Origin, Outline, TranscriptSummary, Turn
from earwitness.domain.verify.decision import Standing
from earwitness.store.database import Database, Row
from earwitness.store.project_file import now
from earwitness.store.transcripts import search_index
from earwitness.store.transcripts.revision_text import Text, decoded_turns

_DETAILS = "origin, generator, interviewer, topic, person, date, metadata"
IS_FORKED = "t.id IN (SELECT subject FROM disputes WHERE kind = 'revision')"
STANDING = f"iif({IS_FORKED}, 'conflict', coalesce(standing, 'unverified'))"
_SUMMARY = (
    f"t.id, t.name, d.name, source, t.revision_id, n_turns, n_words, {STANDING}, "
    f"audit_of IS NOT NULL, recording, {_DETAILS}"
)
_FROM = "FROM transcripts t JOIN datasets d ON d.id = t.dataset_id LEFT JOIN standings USING (revision_id)"


class Authorship(NamedTuple):
    import_id: str | None
    author: str
    summary: str = "Imported"
    redacted: tuple[str, ...] = ()


class Imported(NamedTuple):
    revision: str
    hash: str


def add(db: Database, dataset: str, name: str, details: Details, source: str, text: Text, by: Authorship) -> str:
    key, revision = new_id(), new_id()
    row = (key, dataset, name, *encoded_details(details), source, revision, *_size(text.outline), "")
    db.run(f"INSERT INTO transcripts VALUES (NULL{', ?' * len(row)})", *row)
    add_revision(db, revision, key, [], text, by)
    return key


def revise(db: Database, key: str, text: Text, by: Authorship) -> str:
    parent = db.value("SELECT revision_id FROM transcripts WHERE id = ?", key)
    revision = new_id()
    add_revision(db, revision, key, [parent], text, by)
    _point_at(db, key, revision, text.outline)
    return revision


def make_current(db: Database, key: str, revision: str) -> None:
    outline = Outline(*json.loads(db.value("SELECT outline FROM revisions WHERE id = ?", revision)))
    _point_at(db, key, revision, outline)


def _point_at(db: Database, key: str, revision: str, outline: Outline) -> None:
    sql = "UPDATE transcripts SET revision_id = ?, n_turns = ?, n_words = ? WHERE id = ?"
    db.run(sql, revision, *_size(outline), key)


def set_details(db: Database, key: str, details: Details, source: str) -> None:
    db.run(
        f"UPDATE transcripts SET ({_DETAILS}, source) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        *encoded_details(details),
        source,
        key,
    )


def add_revision(db: Database, revision: str, key: str, parents: list[str], text: Text, by: Authorship) -> None:
    row = (
        revision,
        key,
        compact_json(parents),
        *by[:3],
        compact_json(by.redacted),
        now(),
        text.hash,
        compact_json(text.outline),
        text.utf8,
    )
    seq = db.run(f"INSERT INTO revisions VALUES (NULL{', ?' * (len(row) - 1)}, CAST(? AS TEXT))", *row)
    (search_index.add_later if by.import_id else search_index.add)(db, seq)


def overwrite(db: Database, seq: int, revision: str, text: Text) -> None:
    """Only an erasure can do this."""
    row = (text.hash, compact_json(text.outline), text.utf8, seq)
    search_index.remove(db, seq)
    db.run("UPDATE revisions SET (hash, outline, turns) = (?, ?, CAST(? AS TEXT)) WHERE seq = ?", *row)
    db.run("UPDATE transcripts SET n_turns = ?, n_words = ? WHERE revision_id = ?", *_size(text.outline), revision)
    search_index.add(db, seq)


def count(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM transcripts"))


def find(db: Database, dataset: str, name: str) -> TranscriptSummary | None:
    row = db.one(f"SELECT {_SUMMARY} {_FROM} WHERE dataset_id = ? AND t.name = ?", dataset, name)
    return _summary(row) if row else None


def by_key(db: Database, key: str) -> TranscriptSummary | None:
    row = db.one(f"SELECT {_SUMMARY} {_FROM} WHERE t.id = ?", key)
    return _summary(row) if row else None


def names(db: Database) -> dict[str, str]:
    return dict(db.all("SELECT id, name FROM transcripts"))


def named(db: Database, name: str) -> list[TranscriptSummary]:
    """In any dataset."""
    return [_summary(row) for row in db.all(f"SELECT {_SUMMARY} {_FROM} WHERE t.name = ? ORDER BY t.seq", name)]


def of_dataset(db: Database, dataset: str) -> list[TranscriptSummary]:
    return [_summary(row) for row in db.each(f"SELECT {_SUMMARY} {_FROM} WHERE dataset_id = ? ORDER BY t.seq", dataset)]


def of_person(db: Database, dataset: str, person: str) -> list[TranscriptSummary]:
    sql = f"SELECT {_SUMMARY} {_FROM} WHERE dataset_id = ? AND person = ? ORDER BY t.seq"
    return [_summary(row) for row in db.all(sql, dataset, person)]


def set_recording(db: Database, key: str, recording: str) -> None:
    db.run("UPDATE transcripts SET recording = ? WHERE id = ?", recording, key)


def summaries(db: Database, rows: Sequence[int]) -> dict[int, TranscriptSummary]:
    found = db.all(
        f"SELECT t.seq, {_SUMMARY} {_FROM} WHERE t.seq IN (SELECT value FROM json_each(?))", json.dumps(list(rows))
    )
    return {row[0]: _summary(row[1:]) for row in found}


def each_summary(db: Database) -> Iterator[TranscriptSummary]:
    return map(_summary, db.each(f"SELECT {_SUMMARY} {_FROM} ORDER BY t.seq"))


def outlines(db: Database, datasets: Sequence[str]) -> Iterator[tuple[TranscriptSummary, str, Outline]]:
    """Each transcript with the hash and outline of its current revision, in an order set by names alone."""
    for row in db.each(
        f"SELECT r.hash, r.outline, {_SUMMARY} {_FROM} "
        "JOIN revisions r INDEXED BY revisions_without_text ON r.id = t.revision_id "
        "WHERE dataset_id IN (SELECT value FROM json_each(?)) ORDER BY d.name_key, t.name",
        json.dumps(list(datasets)),
    ):
        yield _summary(row[2:]), row[0], Outline(*orjson.loads(row[1]))


def imported_revisions(db: Database, key: str) -> list[Imported]:
    """Oldest first."""
    sql = "SELECT id, hash FROM revisions WHERE transcript_id = ? AND import_id IS NOT NULL ORDER BY seq"
    return [Imported(*row) for row in db.all(sql, key)]


def turns(db: Database, revision: str, start: int = 0, stop: int | None = None) -> tuple[Turn, ...]:
    encoded = db.value("SELECT CAST(turns AS BLOB) FROM revisions WHERE id = ?", revision)
    if encoded is None:
        raise GoneError
    return decoded_turns(encoded, slice(start, stop))


def _size(outline: Outline) -> tuple[int, int]:
    return len(outline.roles), sum(outline.words)


def encoded_details(d: Details) -> Row:
    return d.origin.value, d.generator, d.interviewer, d.topic, d.person, d.date, compact_json(d.metadata)


def _summary(row: Row) -> TranscriptSummary:
    key, name, dataset, source, revision, n_turns, n_words, standing, in_audit, recording, *details = row
    return TranscriptSummary(
        key,
        name,
        dataset,
        decoded_details(details),
        source,
        revision,
        n_turns,
        n_words,
        Standing(standing),
        bool(in_audit),
        recording,
    )


def decoded_details(row: Sequence[str]) -> Details:
    origin, generator, asker, topic, person, date, metadata = row
    return Details(
        Origin(origin), generator, asker, topic, person, date, {} if metadata == "{}" else json.loads(metadata)
    )


def person_of(db: Database, revision: str) -> str:
    sql = "SELECT person FROM revisions r JOIN transcripts t ON t.id = r.transcript_id WHERE r.id = ?"
    return str(db.value(sql, revision) or "")

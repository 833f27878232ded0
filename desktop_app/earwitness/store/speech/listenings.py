"""What a model heard in each transcript's recording, and what reviewers have heard of it."""

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.speech.hearing import HeardClip, Hearing, Span, joined
from earwitness.domain.speech.sample import Heard, Listening
from earwitness.store.database import Database
from earwitness.store.project_file import now
from earwitness.store.tables.speech import (
    HEARD_CLIPS,
    HEARINGS,
    LISTENINGS,
    PLAYED,
    SPOT_CHECKS,
    StoredHeardClip,
    StoredHearing,
    StoredListening,
    StoredPlayed,
    StoredSpotCheck,
)
from earwitness.store.tables.table import IfKnown

_OF_A_RECORDING = "WHERE transcript_id = ? AND recording = ?"


def listening(db: Database, key: str) -> Listening | None:
    """Returns the record that a transcript's recording was recognised, if it was."""
    for row in LISTENINGS.select(db, "WHERE transcript_id = ?", key):
        sample = from_json(tuple[int, ...], row.sample)
        return Listening(
            row.recording, row.model, row.seconds, bool(row.belongs), bool(row.is_own), row.unflagged, sample
        )
    return None


def listened_to(db: Database) -> set[str]:
    """Returns the transcripts whose recordings were recognised."""
    return set(db.column("SELECT transcript_id FROM listenings"))


def hearing(db: Database, key: str) -> Hearing | None:
    """Returns the words that were heard, unless they have been erased or were heard on another computer."""
    for row in HEARINGS.select(db, "WHERE transcript_id = ?", key):
        return from_json(Hearing, row.hearing)
    return None


def version(db: Database, key: str) -> int | None:
    """Returns a number that changes when a transcript's hearing does, or None if it has none."""
    seal = db.value("SELECT seal FROM hearings WHERE transcript_id = ?", key)
    return None if seal is None else int(seal)


def save(db: Database, key: str, record: Listening, heard: Hearing) -> None:
    """Keeps what was heard in place of anything earlier, and has the transcript's findings worked out again."""
    row = StoredListening(
        transcript_id=key,
        recording=record.recording,
        model=record.model,
        seconds=record.seconds,
        belongs=record.belongs,
        is_own=record.is_own,
        unflagged=record.unflagged,
        sample=compact_json(record.sample),
    )
    LISTENINGS.insert(db, row, IfKnown.REPLACE)
    HEARINGS.insert(db, StoredHearing(key, compact_json(heard)), IfKnown.REPLACE)
    db.run("DELETE FROM scans WHERE transcript_id = ?", key)


def forget_words(db: Database, key: str) -> None:
    """Forgets the words that a model heard, and has the transcript's findings worked out again."""
    for table in ("hearings", "heard_clips", "scans"):
        db.run(f"DELETE FROM {table} WHERE transcript_id = ?", key)


def forget(db: Database, key: str) -> None:
    """Forgets that a model listened. Reviewers' answers stay, and count again if the same recording comes back."""
    forget_words(db, key)
    db.run("DELETE FROM listenings WHERE transcript_id = ?", key)


def clips(db: Database, recording: str, model: str) -> list[HeardClip]:
    """Returns what a model has recognised so far of an unfinished recording."""
    rows = HEARD_CLIPS.select(db, "WHERE recording = ? AND model = ? ORDER BY rowid", recording, model)
    return [from_json(HeardClip, row.clip) for row in rows]


def add_clip(db: Database, recording: str, model: str, key: str | None, clip: HeardClip) -> None:
    """Keeps one more clip of an unfinished recording, unless its transcript has gone meanwhile."""
    if key is None or db.value("SELECT 1 FROM transcripts WHERE id = ?", key):
        HEARD_CLIPS.insert(db, StoredHeardClip(recording, model, key, compact_json(clip)))


def forget_clips(db: Database, recording: str) -> None:
    """Deletes every model's clips of a recording that is finished."""
    db.run("DELETE FROM heard_clips WHERE recording = ?", recording)


def answers(db: Database, key: str, record: Listening) -> dict[int, bool]:
    """Returns whether each drawn stretch that has been heard had an error, by any reviewer's latest answer."""
    rows = SPOT_CHECKS.select(db, f"{_OF_A_RECORDING} ORDER BY seq", key, record.recording)
    latest = {(row.second, row.reviewer_id): row.is_wrong for row in rows}
    found: dict[int, bool] = {}
    for (second, _), is_wrong in latest.items():
        if is_wrong is not None and second in record.sample:
            found[second] = found.get(second, False) or bool(is_wrong)
    return found


def answer(db: Database, key: str, recording: str, second: int, is_wrong: bool | None, reviewer: str) -> None:
    """Stores whether a drawn stretch had an error. None takes the answer back."""
    SPOT_CHECKS.insert(db, StoredSpotCheck(new_id(), key, recording, second, is_wrong, now(), reviewer))


def add_played(db: Database, key: str, recording: str, span: Span) -> None:
    """Notes that a reviewer has played this much of a recording."""
    PLAYED.insert(db, StoredPlayed(key, recording, round(span.start * 10), round(span.end * 10)), IfKnown.SKIP)


def heard(db: Database, key: str) -> Heard | None:
    """Returns all that has been heard of a transcript's recording, without its words."""
    record = listening(db, key)
    if record is None:
        return None
    rows = PLAYED.select(db, _OF_A_RECORDING, key, record.recording)
    return Heard(record, answers(db, key, record), joined(Span(row.first / 10, row.last / 10) for row in rows))

"""Ratings, the steps that group them, and reveals. Nothing here changes or deletes a row."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.rating.blind_answers import Reveal
from earwitness.domain.rating.rating import Action, Answer, Rating, Slot, Status, Step
from earwitness.domain.rating.values import Value
from earwitness.store.database import Database, Row
from earwitness.store.project_file import now

_RATINGS = (
    "SELECT id, item_id, rater_id, criterion, turn, facet, repeat, status, value, note, supersedes, step_id "
    "FROM ratings"
)
_REVEALS = "SELECT item_id, rater_id, shown, known FROM reveals"


def add_step(db: Database, study: str, rater: str, step: Step, seconds: float | None, undoes: str | None) -> None:
    row = (step.id, study, rater, step.item, step.action.value, undoes, seconds, now())
    db.run("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *row)


def add(db: Database, study: str, ratings: Iterable[Rating]) -> None:
    db.run_many(
        "INSERT INTO ratings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (id_, step, study, item, rater, *slot, status.value, _encoded(value), note, compact_json(supersedes))
            for id_, item, rater, slot, (status, value, note), supersedes, step in ratings
        ),
    )


def of_item(db: Database, study: str, item: str, rater: str) -> list[Rating]:
    rows = db.all(f"{_RATINGS} WHERE study_id = ? AND item_id = ? AND rater_id = ?", study, item, rater)
    return [_rating(row) for row in rows]


def of_study(db: Database, study: str) -> Iterator[Rating]:
    """Grouped by item, then by rater."""
    return map(_rating, db.each(f"{_RATINGS} WHERE study_id = ? ORDER BY item_id, rater_id", study))


def last_undoable(db: Database, study: str, rater: str) -> Step | None:
    row = db.one(
        "SELECT id, item_id, action FROM steps s WHERE study_id = ? AND rater_id = ? "
        "AND action NOT IN ('undo', 'import', 'settle') AND NOT EXISTS (SELECT 1 FROM steps WHERE undoes = s.id) "
        "ORDER BY seq DESC LIMIT 1",
        study,
        rater,
    )
    return Step(row[0], row[1], Action(row[2])) if row else None


def recent_seconds(db: Database, study: str, rater: str, limit: int) -> list[float]:
    """The time taken over the latest submissions, oldest first."""
    sql = "SELECT seconds FROM steps WHERE study_id = ? AND rater_id = ? AND seconds > 0 ORDER BY seq DESC LIMIT ?"
    return [seconds for (seconds,) in reversed(db.all(sql, study, rater, limit))]


def times(db: Database, study: str) -> list[tuple[str, str, float]]:
    """Each rater and item, with the time taken over their longest submission."""
    sql = "SELECT rater_id, item_id, max(seconds) FROM steps WHERE study_id = ? AND seconds > 0 GROUP BY 1, 2"
    return db.all(sql, study)


def given_at(db: Database, step: str) -> str:
    return str(db.value("SELECT created FROM steps WHERE id = ?", step))


def remarked(db: Database, study: str) -> list[tuple[str, str]]:
    """The items and raters that have ever had a flag or a note."""
    return db.all(
        "SELECT DISTINCT item_id, rater_id FROM ratings WHERE study_id = ? AND criterion = '' ORDER BY seq", study
    )


def add_reveal(db: Database, study: str, reveal: Reveal) -> None:
    row = (new_id(), study, reveal.item, reveal.rater, reveal.shown, compact_json(sorted(reveal.known)), now())
    db.run(
        "INSERT INTO reveals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, "
        "EXISTS (SELECT 1 FROM assignments INDEXED BY assignments_left "
        "WHERE study_id = ?2 AND rater_id = ?4 AND state != 'done' AND state = 'pending'))",
        *row,
    )


def saw_judge_midway(db: Database, study: str) -> list[str]:
    sql = (
        "SELECT DISTINCT name FROM reveals JOIN raters r ON r.id = rater_id "
        "WHERE study_id = ? AND shown = 'judge' AND midway ORDER BY name_key"
    )
    return [name for (name,) in db.all(sql, study)]


def revealed_spans(db: Database, study: str) -> list[Row]:
    """Each reveal's revision, first and last turn, rater's name and what was shown."""
    return db.all(
        "SELECT revision_id, first_turn, last_turn, name, shown FROM reveals JOIN item_sources USING (item_id) "
        "JOIN raters r ON r.id = rater_id WHERE study_id = ?",
        study,
    )


def reveals_of_item(db: Database, study: str, item: str, rater: str) -> list[Reveal]:
    rows = db.all(f"{_REVEALS} WHERE study_id = ? AND item_id = ? AND rater_id = ?", study, item, rater)
    return [_reveal(row) for row in rows]


def reveals_of_study(db: Database, study: str) -> list[Reveal]:
    return [_reveal(row) for row in db.all(f"{_REVEALS} WHERE study_id = ?", study)]


def as_value(decoded: Any) -> Value | None:
    value: Value | None = tuple(decoded) if isinstance(decoded, list) else decoded
    return value


def _encoded(value: Value | None) -> str | None:
    return None if value is None else compact_json(value)


@lru_cache(maxsize=1024)
def _answer(status: str, value: str | None, note: str) -> Answer:
    return Answer(Status(status), None if value is None else as_value(json.loads(value)), note)


_slot = lru_cache(maxsize=1024)(Slot)


def _rating(row: Row) -> Rating:
    id_, item, rater, criterion, turn, facet, repeat, status, value, note, supersedes, step = row
    earlier = () if supersedes == "[]" else tuple(json.loads(supersedes))
    return Rating(id_, item, rater, _slot(criterion, turn, facet, repeat), _answer(status, value, note), earlier, step)


def _reveal(row: Row) -> Reveal:
    return Reveal(row[0], row[1], row[2], frozenset(json.loads(row[3])))

"""Ratings, the steps that group them, and reveals. Nothing here changes or deletes a row."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.passages.passage import PROPOSED, Passage
from earwitness.domain.rating.blind_answers import Reveal
from earwitness.domain.rating.rating import Action, Answer, Rating, Slot, Status, Step
from earwitness.domain.rating.values import Value
from earwitness.store import deletions
from earwitness.store.database import Database, Row
from earwitness.store.project_file import now
from earwitness.store.studies.studies import IS_NOT_SHUFFLED, ITEM_SPANS
from earwitness.store.tables.rating import RATINGS, REVEALS, STEPS, StoredRating, StoredReveal, StoredStep

_RATINGS = (
    "SELECT id, item_id, rater_id, criterion, turn, facet, repeat, status, value, note, supersedes, step_id "
    "FROM ratings"
)
_REVEALS = "SELECT item_id, rater_id, shown, known FROM reveals"


def add_step(db: Database, study: str, rater: str, step: Step, seconds: float | None, undoes: str | None) -> None:
    """Appends a step. `undoes` is the id of the step that it takes back."""
    with deletions.explained():
        STEPS.insert(db, StoredStep(step.id, study, rater, step.item, step.action.value, undoes, seconds, now()))


def add(db: Database, study: str, ratings: Iterable[Rating]) -> None:
    """Appends ratings, whose steps are already stored."""
    RATINGS.insert_many(db, (_stored(study, rating) for rating in ratings))


def _stored(study: str, rating: Rating) -> StoredRating:
    id_, item, rater, (criterion, turn, facet, repeat), (status, value, note), supersedes, step = rating
    encoded = None if value is None else compact_json(value)
    replaced = compact_json(supersedes) if supersedes else "[]"
    return StoredRating(
        id_, step, study, item, rater, criterion, turn, facet, repeat, status.value, encoded, note, replaced
    )


def of_item(db: Database, study: str, item: str, rater: str) -> list[Rating]:
    """Returns all of one rater's ratings of an item, superseded ones included."""
    rows = db.all(f"{_RATINGS} WHERE study_id = ? AND item_id = ? AND rater_id = ?", study, item, rater)
    return [_rating(row) for row in rows]


def of_study(db: Database, study: str) -> Iterator[Rating]:
    """Yields every rating of a study, grouped by item and then by rater."""
    return map(_rating, db.each(f"{_RATINGS} WHERE study_id = ? ORDER BY item_id, rater_id", study))


def of_criterion(db: Database, study: str, criterion: str) -> Iterator[Rating]:
    """Yields every rating of a study on one criterion."""
    return map(_rating, db.each(f"{_RATINGS} WHERE study_id = ? AND criterion = ?", study, criterion))


def proposed_codes(db: Database, study: str, criterion: str, rater: str) -> list[str]:
    """Returns each code that a rater has ever proposed on a criterion, as passages spell it."""
    sql = (
        "SELECT DISTINCT json_extract(p.value, '$.code') AS code FROM ratings r, json_each(r.value) p "
        "WHERE study_id = ? AND criterion = ? AND rater_id = ? "
        "AND instr(r.value, ?4) AND instr(code, ?4) = 1 ORDER BY 1"
    )
    return db.column(sql, study, criterion, rater, PROPOSED)


class Given(NamedTuple):
    """A rating without its item and its ids."""

    rater: str
    slot: Slot
    answer: Answer
    replaces: bool  # whether it supersedes another


def in_bulk(db: Database, study: str) -> tuple[list[str], list[str]]:
    """Returns the item of each of a study's ratings, and a text that `given` reads. Like ratings have the same text.

    It makes no object for each rating, and scans the table, which is many times quicker than following the index.
    """
    is_usual = "turn = 0 AND facet = '' AND repeat = 1 AND status = 'answered' AND note = '' AND supersedes = '[]'"
    brief = "json_array(rater_id, criterion, value)"
    whole = "json_array(rater_id, criterion, value, turn, facet, repeat, status, note, supersedes != '[]')"
    row = db.one(
        f"SELECT json_group_array(item_id), group_concat(iif({is_usual}, {brief}, {whole}), ?2) "
        "FROM ratings WHERE +study_id = ?1",
        study,
        "\n",
    )
    items, lines = row or ("[]", None)
    return json.loads(items), lines.split("\n") if lines else []


def given(text: str) -> Given:
    """Reads one of the texts that `in_bulk` returns."""
    rater, criterion, value, *rest = json.loads(text)
    turn, facet, repeat, status, note, replaces = rest or (0, "", 1, Status.ANSWERED.value, "", False)
    return Given(rater, _slot(criterion, turn, facet, repeat), _answer(status, value, note), bool(replaces))


def last_undoable(db: Database, study: str, rater: str) -> Step | None:
    """Returns a rater's latest step that has not been undone, and can be."""
    row = db.one(
        "SELECT id, item_id, action FROM steps s WHERE study_id = ? AND rater_id = ? "
        "AND action NOT IN ('undo', 'import', 'settle') AND NOT EXISTS (SELECT 1 FROM steps WHERE undoes = s.id) "
        "ORDER BY seq DESC LIMIT 1",
        study,
        rater,
    )
    if row is None:
        return None
    id_, item, action = row
    return Step(id_, item, Action(action))


def recent_seconds(db: Database, study: str, rater: str, limit: int) -> list[float]:
    """Returns the time taken over a rater's latest submissions, oldest first."""
    sql = "SELECT seconds FROM steps WHERE study_id = ? AND rater_id = ? AND seconds > 0 ORDER BY seq DESC LIMIT ?"
    return list(reversed(db.column(sql, study, rater, limit)))


def times(db: Database, study: str) -> list[tuple[str, str, float]]:
    """Returns each rater and item, with the time taken over their longest submission."""
    sql = "SELECT rater_id, item_id, max(seconds) FROM steps WHERE study_id = ? AND seconds > 0 GROUP BY 1, 2"
    return db.all(sql, study)


def given_at(db: Database, step: str) -> str:
    """Returns when a step was taken, by the clock of the computer that it was taken on."""
    return str(db.value("SELECT created FROM steps WHERE id = ?", step))


def remarked(db: Database, study: str) -> list[tuple[str, str]]:
    """Returns each item and rater that has ever had a flag or a note."""
    return db.all(
        "SELECT DISTINCT item_id, rater_id FROM ratings WHERE study_id = ? AND criterion = '' ORDER BY seq", study
    )


def remarks_of(db: Database, study: str, rater: str) -> list[Rating]:
    """Returns all of one rater's flags and notes in a study, superseded ones included."""
    rows = db.all(f"{_RATINGS} WHERE study_id = ? AND rater_id = ? AND criterion = ''", study, rater)
    return [_rating(row) for row in rows]


def add_reveal(db: Database, study: str, reveal: Reveal) -> None:
    """Records that a rater was shown others' answers, and whether they still had items to rate."""
    has_more = db.value(
        "SELECT 1 FROM assignments INDEXED BY assignments_left "
        "WHERE study_id = ? AND rater_id = ? AND state != 'done' AND state = 'pending' LIMIT 1",
        study,
        reveal.rater,
    )
    row = StoredReveal(
        id=new_id(),
        study_id=study,
        item_id=reveal.item,
        rater_id=reveal.rater,
        shown=reveal.shown,
        known=compact_json(sorted(reveal.known)),
        created=now(),
        midway=bool(has_more),
    )
    with deletions.explained():
        REVEALS.insert(db, row)


def saw_judge_midway(db: Database, study: str) -> list[str]:
    """Returns the names of those who were shown a judge's answers while they still had items to rate."""
    sql = (
        "SELECT DISTINCT name FROM reveals JOIN raters r ON r.id = rater_id "
        "WHERE study_id = ? AND shown = 'judge' AND midway ORDER BY name_key"
    )
    return db.column(sql, study)


def revealed_spans(db: Database, study: str) -> list[Row]:
    """Returns each reveal's revision, first and last turn, rater's name and what was shown."""
    return db.all(
        f"SELECT revision_id, first_turn, last_turn, name, shown FROM reveals JOIN {ITEM_SPANS} USING (item_id) "
        f"JOIN raters r ON r.id = rater_id WHERE study_id = ? AND item_id {IS_NOT_SHUFFLED}",
        study,
    )


def reveals_of_item(db: Database, study: str, item: str, rater: str) -> list[Reveal]:
    """Returns each time that a rater was shown others' answers to an item."""
    rows = db.all(f"{_REVEALS} WHERE study_id = ? AND item_id = ? AND rater_id = ?", study, item, rater)
    return [_reveal(row) for row in rows]


def reveals_of_study(db: Database, study: str) -> list[Reveal]:
    """Returns each time that anyone was shown others' answers in a study."""
    return [_reveal(row) for row in db.all(f"{_REVEALS} WHERE study_id = ?", study)]


def as_value(decoded: Any) -> Value | None:
    """Returns an answer's value, given its decoded JSON."""
    if isinstance(decoded, list):
        return tuple(Passage(**member) if isinstance(member, dict) else member for member in decoded)
    value: Value | None = decoded
    return value


@lru_cache(maxsize=1024)
def _answer(status: str, value: str | None, note: str) -> Answer:
    return Answer(Status(status), None if value is None else as_value(json.loads(value)), note)


_slot = lru_cache(maxsize=1024)(Slot)


def _rating(row: Row) -> Rating:
    id_, item, rater, criterion, turn, facet, repeat, status, value, note, supersedes, step = row
    earlier = () if supersedes == "[]" else tuple(json.loads(supersedes))
    return Rating(id_, item, rater, _slot(criterion, turn, facet, repeat), _answer(status, value, note), earlier, step)


def _reveal(row: Row) -> Reveal:
    item, rater, shown, known = row
    return Reveal(item, rater, shown, frozenset(json.loads(known)))

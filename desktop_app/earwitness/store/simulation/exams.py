"""The questions of each exam, and a model's summary of it."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence

from earwitness.domain.json_text import compact_json
from earwitness.domain.simulation.exam import SYSTEM, Finding, Problem, Seat
from earwitness.store.database import IN_LIST, Database
from earwitness.store.simulation.simulations import EMPTY_CALLS, rewrite


def add(db: Database, seats: Iterable[Seat]) -> None:
    rows = ((seat.conversation, *seat.problem, seat.repeat) for seat in seats)
    db.run_many("INSERT OR IGNORE INTO exam_seats VALUES (?, ?, ?, ?, ?, ?, NULL)", rows)


def seats(db: Database, simulation: str) -> dict[str, Seat]:
    """By conversation, in their order."""
    rows = db.all(
        "SELECT id, question, answer, solution, topic, repeat, revision_id "
        "FROM conversations JOIN exam_seats ON conversation_id = id WHERE simulation_id = ? ORDER BY position",
        simulation,
    )
    return {row[0]: Seat(row[0], Problem(*row[1:5]), *row[5:]) for row in rows}


def finish(db: Database, conversation: str) -> str:
    """Notes and returns the revision that its transcript is at."""
    sql = "SELECT revision_id FROM conversations c JOIN transcripts t ON t.id = transcript_id WHERE c.id = ?"
    revision = str(db.value(sql, conversation))
    db.run("UPDATE exam_seats SET revision_id = ? WHERE conversation_id = ?", revision, conversation)
    return revision


def summary(db: Database, simulation: str) -> tuple[int, list[Finding]]:
    """With the number of interviews that were finished when it was written."""
    row = db.one("SELECT finished, findings FROM exam_summaries WHERE simulation_id = ?", simulation)
    count, body = row or (0, "[]")
    return count, [Finding(side, text, tuple(evidence)) for side, text, evidence in json.loads(body)]


def set_summary(db: Database, simulation: str, finished: int, findings: Sequence[Finding]) -> None:
    db.run("INSERT OR REPLACE INTO exam_summaries VALUES (?, ?, ?)", simulation, finished, compact_json(findings))


def erase(db: Database, transcripts: Collection[str], scrub: Callable[[str], str] | None) -> None:
    """With no `scrub` it is a withdrawal. Summaries and shared modifications may quote any interview, and go."""
    keys = json.dumps(list(transcripts))
    theirs = f"FROM conversations WHERE transcript_id {IN_LIST}"
    own = f"conversation_id IN (SELECT id {theirs})"
    if not db.value(f"SELECT 1 FROM exam_seats WHERE {own}", keys):
        return
    db.run(f"DELETE FROM exam_summaries WHERE simulation_id IN (SELECT simulation_id {theirs})", keys)
    db.run(f"{EMPTY_CALLS} WHERE conversation_id IS NULL AND run_id IN (SELECT id FROM runs WHERE kind = ?)", SYSTEM)
    if scrub:
        rewrite(db, scrub, "exam_seats", Problem._fields, own, keys)
    else:
        db.run(f"DELETE FROM exam_seats WHERE {own}", keys)

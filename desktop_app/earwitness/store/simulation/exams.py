"""The questions of each exam, and a model's summary of it."""

from collections.abc import Iterable, Sequence

from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.simulation.exam import Problem, Seat, SummaryPoint
from earwitness.store.database import Database
from earwitness.store.tables.simulation import EXAM_SEATS, EXAM_SUMMARIES, StoredExamSeat, StoredExamSummary
from earwitness.store.tables.table import IfKnown


def add(db: Database, seats: Iterable[Seat]) -> None:
    """Gives each conversation its question, unless it has one."""
    rows = []
    for seat in seats:
        question, answer, solution, topic = seat.problem
        rows.append(StoredExamSeat(seat.conversation, question, answer, solution, topic, seat.repeat))
    EXAM_SEATS.insert_many(db, rows, IfKnown.SKIP)


def seats(db: Database, simulation: str) -> dict[str, Seat]:
    """Returns each conversation's question, in their order."""
    rows = db.all(
        "SELECT id, question, answer, solution, topic, repeat, revision_id "
        "FROM conversations JOIN exam_seats ON conversation_id = id WHERE simulation_id = ? ORDER BY position",
        simulation,
    )
    return {
        conversation: Seat(conversation, Problem(question, answer, solution, topic), repeat, revision)
        for conversation, question, answer, solution, topic, repeat, revision in rows
    }


def finish(db: Database, conversation: str) -> str:
    """Notes and returns the revision that a finished conversation's transcript is at."""
    sql = "SELECT revision_id FROM conversations c JOIN transcripts t ON t.id = transcript_id WHERE c.id = ?"
    revision = str(db.value(sql, conversation))
    db.run("UPDATE exam_seats SET revision_id = ? WHERE conversation_id = ?", revision, conversation)
    return revision


def summary(db: Database, simulation: str) -> tuple[int, list[SummaryPoint]]:
    """Returns how many interviews were finished when an exam's summary was written, and the summary."""
    rows = EXAM_SUMMARIES.select(db, "WHERE simulation_id = ?", simulation)
    if not rows:
        return 0, []
    (row,) = rows
    return row.finished, from_json(list[SummaryPoint], row.findings)


def set_summary(db: Database, simulation: str, finished: int, findings: Sequence[SummaryPoint]) -> None:
    """Replaces an exam's summary."""
    EXAM_SUMMARIES.insert(db, StoredExamSummary(simulation, finished, compact_json(findings)), IfKnown.REPLACE)

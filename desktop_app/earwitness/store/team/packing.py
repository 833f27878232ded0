"""Filling a new packet. This is the allow-list: what is not named here cannot be in a packet's bytes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from pathlib import PurePosixPath

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.rating.rating import ANSWER_KEY, Action, Answer, Rater, RaterKind, Rating, Slot, Step
from earwitness.domain.studies.study import Plan, Study
from earwitness.domain.team.packet import Packet
from earwitness.domain.transcripts.transcript import Guide, TranscriptSummary
from earwitness.domain.verify.finding import Finding
from earwitness.domain.words import name_key
from earwitness.store.database import Database, Row
from earwitness.store.project_file import get_value, set_value
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.store.transcripts.revision_text import Text
from earwitness.store.transcripts.transcripts import Authorship
from earwitness.store.verify import findings


def _insert(out: Database, table: str, rows: Sequence[Row]) -> None:
    if rows:
        out.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def begin(db: Database, out: Database, packet: Packet, rater: Rater) -> None:
    for key, value in {"id": packet.project, "packet": packet.to_json(), "notice": get_value(db, "notice")}.items():
        set_value(out, key, value)
    _insert(out, "raters", [(rater.id, rater.name, name_key(rater.name), rater.kind.value, None)])


def pack_queue(queue: Queue, out: Database, study: Study, name: str) -> list[str]:
    """The items in the rater's own order, with whatever the rater has done on them so far."""
    db = queue.db
    states = queue.states()
    own = (queue.study, queue.rater)
    plan = Plan((name,), unit=study.plan.unit, reveal=study.plan.reveal)
    studies.add(out, Study(study.id, study.name, study.rubric, plan, study.rubric_version))
    items = "SELECT NULL, id, study_id, view, is_practice FROM items WHERE id = ?"
    _insert(out, "items", [db.all(items, item)[0] for item in states])
    Queue(out, *own).fill(states.items())
    theirs = (
        "WHERE study_id = ?1 AND rater_id = ?2 "
        "AND item_id IN (SELECT item_id FROM assignments WHERE study_id = ?1 AND rater_id = ?2)"
    )
    for table, columns in {
        "steps": "NULL, id, study_id, rater_id, item_id, action, undoes, seconds, created",
        "ratings": (
            "NULL, id, step_id, study_id, item_id, rater_id, criterion, turn, facet, repeat, status, value, "
            "note, supersedes"
        ),
        "reveals": "id, study_id, item_id, rater_id, shown, known, created, midway",
    }.items():
        _insert(out, table, db.all(f"SELECT {columns} FROM {table} {theirs} ORDER BY rowid", *own))
    return list(states)


def pack_answers(out: Database, study: str, name: str, item: str, answers: Iterable[tuple[Slot, Answer]]) -> None:
    """A judge's, or the key's to a practice item. They get fresh ids, and the judge none of its settings."""
    rater = raters.find(out, name) or raters.add(out, name, RaterKind.KEY if name == ANSWER_KEY else RaterKind.JUDGE)
    ratings.add_step(out, study, rater.id, step := Step(new_id(), item, Action.JUDGE), None, None)
    ratings.add(out, study, (Rating(new_id(), item, rater.id, slot, answer, (), step.id) for slot, answer in answers))


def pack_transcript(db: Database, out: Database, summary: TranscriptSummary, dismissed: Collection[str]) -> None:
    """Its current revision alone: no earlier text, no author and no decision."""
    dataset = db.all(
        "SELECT d.id, d.name, name_key FROM datasets d JOIN transcripts t ON dataset_id = d.id WHERE t.id = ?",
        summary.key,
    )[0]
    out.run("INSERT OR IGNORE INTO datasets VALUES (?, ?, ?, ?)", *dataset, compact_json(asdict(Guide())))
    about = (summary.key, dataset[0], summary.id, *transcripts.encoded_details(summary.details), summary.source)
    recording = PurePosixPath(summary.recording).name
    _insert(out, "transcripts", [(None, *about, summary.revision, summary.turns, summary.words, recording)])
    text = Text.of(transcripts.turns(db, summary.revision))
    transcripts.add_revision(out, summary.revision, summary.key, [], text, Authorship(None, "", "As it was dealt"))
    compared = [Finding(f.kind, f.turns, f.reason, mark=f.mark) for f in findings.comparative(db, summary.key)]
    findings.replace_all(out, summary.key, True, compared)
    for mark in dismissed:
        out.run("INSERT INTO dismissals SELECT ?, ?, id FROM raters", summary.key, mark)

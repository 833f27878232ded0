"""Filling a new packet. Nothing else writes to one before it is handed out.

Rows are copied by the columns that their table declares as `packed`, so a new column stays behind. The rest is built
here from blind material: the queue, the search index, a judge's or the key's answers, and findings of duplicates.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from earwitness.domain.errors import DamagedError
from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.rating.rating import ANSWER_KEY, Action, Answer, Rater, RaterKind, Rating, Slot, Step
from earwitness.domain.studies.study import Plan, State, Study
from earwitness.domain.team.crowd import LOT
from earwitness.domain.team.packet import Packet
from earwitness.domain.transcripts.transcript import Guide, TranscriptSummary
from earwitness.domain.verify.finding import Finding
from earwitness.store.database import DAMAGED, Database
from earwitness.store.project_file import get_value, now, set_value
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.seals import SEAL
from earwitness.store.studies.plan_json import encoded_plan
from earwitness.store.tables import ALL_TABLES
from earwitness.store.tables.datasets import DATASETS
from earwitness.store.tables.rating import RATERS, RATINGS, REVEALS, STEPS
from earwitness.store.tables.studies import ITEMS, RUBRICS, STUDIES
from earwitness.store.tables.table import IfKnown, Table
from earwitness.store.tables.transcripts import REVISIONS, TRANSCRIPTS
from earwitness.store.tables.verify import DISMISSALS
from earwitness.store.transcripts import search_index
from earwitness.store.verify import findings


def _copy(
    db: Database,
    out: Database,
    table: Table[Any],
    clauses: str,
    *parameters: str,
    if_known: IfKnown = IfKnown.FAIL,
    **anew: object,
) -> list[int]:
    """Copies the packed columns of the chosen rows, and returns each copy's `seq`.

    Any other column gets its value from `anew`, or else its default.
    """
    assert table.packed, f"{table.name} declares no column that may be copied into a packet"
    copies = []
    sql = f"SELECT {SEAL} = {table.seal()}, {', '.join(table.packed)} FROM {table.name} {clauses}"
    for is_sound, *cells in db.all(sql, *parameters):
        if not is_sound:  # The copy would get a seal of its own, and so look sound.
            raise DamagedError(f"{db.path.name}: {DAMAGED}")
        row = table.row(**dict(zip(table.packed, cells, strict=True)), **anew)
        copies.append(table.insert(out, row, if_known))
    return copies


def require_only_packed(out: Database) -> None:
    """Stops a packet from being made if it has a row of a table that may not travel."""
    for table in ALL_TABLES:
        if table.packed is None and out.value(f"SELECT 1 FROM {table.name} LIMIT 1"):
            raise AssertionError(f"{table.name} is not declared as packed")


def begin(db: Database, out: Database, packet: Packet) -> None:
    """Says in a new packet whose it is, and which project it comes from."""
    set_value(out, "id", packet.project)
    set_value(out, "packet", packet.to_json())
    set_value(out, "notice", get_value(db, "notice"))
    if packet.rater.startswith(LOT):
        raters.add(out, packet.name, RaterKind.PERSON, rater_id=packet.rater)
    else:
        _copy(db, out, RATERS, "WHERE id = ?", packet.rater)


def pack_queue(queue: Queue, states: Mapping[str, State], out: Database, study: Study, name: str) -> None:
    """Packs the items in their order, with whatever the queue's rater has done on them so far."""
    db = queue.db
    plan = Plan((name,), unit=study.plan.unit, reveal=study.plan.reveal)
    _copy(db, out, RUBRICS, "WHERE version = ?", study.rubric_version)
    _copy(db, out, STUDIES, "WHERE id = ?", study.id, plan=encoded_plan(plan), created=now())
    for item in states:
        _copy(db, out, ITEMS, "WHERE id = ?", item)
    Queue(out, queue.study, queue.rater).fill(states.items())
    theirs = (
        "WHERE study_id = ?1 AND rater_id = ?2 "
        "AND item_id IN (SELECT item_id FROM assignments WHERE study_id = ?1 AND rater_id = ?2) ORDER BY rowid"
    )
    for table in (STEPS, RATINGS, REVEALS):
        _copy(db, out, table, theirs, queue.study, queue.rater)


def pack_answers(out: Database, study: str, name: str, item: str, answers: Iterable[tuple[Slot, Answer]]) -> None:
    """Packs a judge's answers, or the key's to a practice item. They get fresh ids, and the judge no settings."""
    kind = RaterKind.KEY if name == ANSWER_KEY else RaterKind.JUDGE
    rater = raters.find(out, name) or raters.add(out, name, kind)
    step = Step(new_id(), item, Action.JUDGE)
    ratings.add_step(out, study, rater.id, step, None, None)
    ratings.add(out, study, [Rating(new_id(), item, rater.id, slot, answer, (), step.id) for slot, answer in answers])


def pack_transcript(
    db: Database, out: Database, summary: TranscriptSummary, reviewer: Rater, with_dismissals: bool
) -> None:
    """Packs a transcript's current revision alone: no earlier text, no author and no decision."""
    key = summary.key
    its_dataset = "WHERE id = (SELECT dataset_id FROM transcripts WHERE id = ?)"
    _copy(db, out, DATASETS, its_dataset, key, if_known=IfKnown.SKIP, guide=compact_json(asdict(Guide())))
    _copy(db, out, TRANSCRIPTS, "WHERE id = ?", key, recording=PurePosixPath(summary.recording).name)
    (seq,) = _copy(
        db,
        out,
        REVISIONS,
        "WHERE id = ?",
        summary.revision,
        parents="[]",
        import_id=None,
        author="",
        summary="As it was dealt",
        redacted="[]",
        created=now(),
    )
    search_index.add(out, seq)
    compared = [Finding(each.kind, each.turns, each.reason, mark=each.mark) for each in findings.comparative(db, key)]
    findings.replace_all(out, key, True, compared)
    if with_dismissals:
        _copy(db, out, DISMISSALS, "WHERE transcript_id = ?", key, reviewer_id=reviewer.id)

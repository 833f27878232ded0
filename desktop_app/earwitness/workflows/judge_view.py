"""A judge's answers to one item, as a rater is shown them."""

from collections.abc import Mapping
from dataclasses import dataclass

from earwitness.domain.errors import StorageError
from earwitness.domain.rating import JUDGE, REMARK, Answer, Slot, Status, undisputed
from earwitness.store import judges, ratings
from earwitness.workflows.recording import Ledger


@dataclass(frozen=True)
class JudgeView:
    name: str
    answers: Mapping[Slot, Answer]  # of its first run; none if it failed


def reveal(ledger: Ledger) -> JudgeView | None:
    """Nothing is handed over until the disk has it that the rater saw it."""
    db, study, failed = ledger.queue.db, ledger.queue.study, None
    for judge in judges.of_item(db, study, ledger.item):
        given = undisputed(ratings.of_item(db, study, ledger.item, judge.id))
        if answers := {s: a for s, a in given.items() if a.settles and s.repeat == 1 and s != REMARK}:
            try:
                ledger.reveal(JUDGE)
            except StorageError:
                return None  # The rater's next answer will meet the same error, and report it.
            return JudgeView(judge.name, answers)
        if any(answer.status is Status.FAILED for answer in given.values()):
            failed = failed or JudgeView(judge.name, {})
    return failed

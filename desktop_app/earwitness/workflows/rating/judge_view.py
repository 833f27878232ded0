"""A judge's answers to one item, as a rater is shown them."""

from collections.abc import Mapping
from dataclasses import dataclass

from earwitness.domain.rating.blind_answers import JUDGE
from earwitness.domain.rating.rating import ANSWER_KEY, REMARK, RETRACTED, Answer, Slot, Status, undisputed
from earwitness.store.database import Database
from earwitness.store.judges import judges
from earwitness.store.rating import raters, ratings
from earwitness.store.studies import studies
from earwitness.workflows.rating.ledger import Ledger


@dataclass(frozen=True)
class JudgeView:
    name: str
    answers: Mapping[Slot, Answer]  # of its first run; none if it failed
    is_key: bool = False  # These are the expected answers to a practice item.
    explanation: str = ""

    @property
    def title(self) -> str:
        return "Expected" if self.is_key else "Judge"


def first_run(db: Database, study: str, item: str, judge: str) -> dict[Slot, Answer]:
    """Returns what a rater may be shown of a judge, in the project and in a packet alike.

    The reasons of one with examples are left out, since they may give away people's labels on those items.
    """
    given = undisputed(ratings.of_item(db, study, item, judge))
    if judges.has_examples(db, judge):
        given = {slot: answer._replace(note="") for slot, answer in given.items()}
    return {slot: answer for slot, answer in given.items() if answer.settles and slot.repeat == 1 and slot != REMARK}


def expected(ledger: Ledger) -> JudgeView | None:
    """Returns the answer key's answers to a practice item, if it has any."""
    db = ledger.queue.db
    key = raters.find(db, ANSWER_KEY)
    if not key:
        return None
    given = undisputed(ratings.of_item(db, ledger.queue.study, ledger.item, key.id))
    note = given.pop(REMARK, RETRACTED).note
    answers = {slot: answer for slot, answer in given.items() if answer.settles}
    return JudgeView(ANSWER_KEY, answers, is_key=True, explanation=note) if answers else None


def reveal(ledger: Ledger) -> JudgeView | None:
    """Returns a judge's answers to the item, but only once the disk has it that the rater saw them."""
    db = ledger.queue.db
    study = ledger.queue.study
    failed = None
    item = studies.original(db, ledger.item)
    for judge in judges.of_item(db, study, item):
        if answers := first_run(db, study, item, judge.id):
            ledger.reveal(JUDGE)
            return JudgeView(judge.name, answers)
        given = undisputed(ratings.of_item(db, study, item, judge.id))
        if failed is None and any(answer.status is Status.FAILED for answer in given.values()):
            failed = JudgeView(judge.name, {})
    return failed

"""The one way in which a judgment reaches the project."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from earwitness.domain.ids import new_id
from earwitness.domain.rating.blind_answers import Reveal
from earwitness.domain.rating.questions import Question, state_of
from earwitness.domain.rating.rating import (
    RETRACTED,
    Action,
    Answer,
    Rating,
    Slot,
    Status,
    Step,
    submitted,
    unsuperseded,
)
from earwitness.store.rating import ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies


@dataclass(frozen=True)
class Ledger:
    """One rater's ratings of one item."""

    queue: Queue
    item: str
    questions: Sequence[Question] = ()

    def history(self) -> list[Rating]:
        """Returns every rating, including those that were superseded."""
        return ratings.of_item(self.queue.db, self.queue.study, self.item, self.queue.rater)

    def reveals(self) -> list[Reveal]:
        """Returns the times that the rater was shown others' answers to the item."""
        return ratings.reveals_of_item(self.queue.db, self.queue.study, self.item, self.queue.rater)

    def record(
        self, action: Action, answers: Mapping[Slot, Answer], seconds: float | None = None, undoes: str | None = None
    ) -> list[Rating]:
        """Appends the answers that differ from those standing, and returns the new ratings."""
        db = self.queue.db
        study = self.queue.study
        rater = self.queue.rater
        with db.writing():
            # Read under the lock, so that a second window's answer is superseded rather than contradicted.
            history = self.history()
            current: dict[Slot, list[Rating]] = {}
            for rating in unsuperseded(history):
                current.setdefault(rating.slot, []).append(rating)
            step = Step(new_id(), self.item, action)
            added = []
            for slot, answer in answers.items():
                earlier = current.get(slot, [])
                gives_up = answer.status in (Status.SKIPPED, Status.FAILED) and action is not Action.UNDO
                if gives_up and any(rating.answer.settles for rating in earlier):
                    continue  # A stale window or an old table must not turn an answer into a gap.
                standing = {rating.answer for rating in earlier} if earlier else {RETRACTED}
                if standing != {answer}:
                    supersedes = tuple(rating.id for rating in earlier)
                    added.append(Rating(new_id(), self.item, rater, slot, answer, supersedes, step.id))
            if added or undoes:
                ratings.add_step(db, study, rater, step, seconds, undoes)
                ratings.add(db, study, added)
                self.queue.set_state(self.item, state_of(self.questions, submitted(history + added)))
        return added

    def reveal(self, shown: str) -> None:
        """Notes that the rater has seen others' answers. Nothing that they now answer on this text is blind."""
        db = self.queue.db
        rater = self.queue.rater
        with db.writing():
            for study, item in [(self.queue.study, self.item), *studies.twins(db, self.item)]:
                if not any(reveal.shown == shown for reveal in ratings.reveals_of_item(db, study, item, rater)):
                    known = frozenset(rating.id for rating in ratings.of_item(db, study, item, rater))
                    ratings.add_reveal(db, study, Reveal(item, rater, shown, known))

"""One person working through a study: queue, cursor, drafts and undo.

The session loads blind views and this rater's own answers, and a judge's only once the study's policy allows. Every
method that changes an answer returns only once the change is on the disk; if the disk refuses, it raises and the
session is as it was.
"""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from statistics import median

from earwitness.domain.errors import InputError, StorageError
from earwitness.domain.pairs.asking import is_side_by_side
from earwitness.domain.passages.passage import Passage, passages_in
from earwitness.domain.rating.blind_answers import JUDGE
from earwitness.domain.rating.questions import Question, questions_for, state_of
from earwitness.domain.rating.rating import (
    REMARK,
    RETRACTED,
    Action,
    Answer,
    Draft,
    Edit,
    Move,
    RaterKind,
    Slot,
    Status,
    Step,
    remark,
    submitted,
    undisputed,
)
from earwitness.domain.rating.values import Point, Value
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import RevealPolicy, State, Study
from earwitness.domain.words import plural, quoted
from earwitness.store.judges import judges
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.rating import judge_view
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.rating.own_items import OwnItems

_PACE_FROM = 25  # the latest submissions
_LONGEST_PAUSE = 300.0  # seconds between keys; beyond that the rater was away
_UNDONE = {
    Action.SUBMIT: "your submission of",
    Action.CHANGE: "your change to",
    Action.SKIP: "skipping",
    Action.FLAG: "the flag on",
    Action.NOTE: "the note on",
}


class RatingSession:
    def __init__(self, project: Project, study: Study, person: str, clock: Callable[[], float] = time.monotonic):
        rater = raters.find(project.db, person)
        self._queue = Queue(project.db, study.id, rater.id if rater else "")
        self.tally = self._queue.tally()
        if not self.tally.total:
            raise InputError(f"{quoted(person)} has no items in {quoted(study.name)}.")
        self.rater = self._queue.rater  # their id
        self.is_key = bool(rater and rater.kind is RaterKind.KEY)
        self.rubric = study.rubric
        self._rubric_version = study.rubric_version
        self.policy = RevealPolicy.NEVER if self.is_key else study.plan.reveal
        self.practice = studies.practice_items(project.db, study.id)
        self._is_comparing = False
        self._lingers = False  # on an item that was just submitted
        self.has_overruled = False  # whether the last submission replaced answers from another window
        self.saves = 0  # how many times something has reached the disk
        self._has_stash = False
        self._has_unsubmitted = False  # answers to this item that were given in this session
        self.state = self._tallied_as = State.PENDING  # They differ while another window has submitted the item.
        self.questions: list[Question]
        self._ledger: Ledger
        self._db = project.db
        self._clock = clock
        self._pace = deque(ratings.recent_seconds(self._db, study.id, self._queue.rater, _PACE_FROM), _PACE_FROM)
        with suppress(StorageError):  # It stays a draft while the project cannot be written.
            self._recover_typing()
        self._open(self._queue.last_drafted() or self._next_pending(0))

    # What is on the screen

    @property
    def question(self) -> Question:
        return self.questions[self.cursor]

    @property
    def is_side_by_side(self) -> bool:
        """Whether the two sides of each item are shown beside each other."""
        return is_side_by_side(self.rubric)

    @property
    def is_complete(self) -> bool:
        return not any(question.is_open(self.answers) for question in self.questions)

    @property
    def is_practice(self) -> bool:
        return self.item is not None and self.item.id in self.practice

    @property
    def flagged(self) -> bool:
        return bool(self._saved.get(REMARK, RETRACTED).value)

    @property
    def note(self) -> str:
        return self._saved.get(REMARK, RETRACTED).note

    @property
    def passages(self) -> tuple[Passage, ...]:
        """The passages in the answer to the current question."""
        return passages_in(self.answers.get(self.question.slots[0], RETRACTED).value)

    @property
    def seconds_left(self) -> float | None:
        """The time that the rest will take at the recent pace, once there are three submissions to go by."""
        return median(self._pace) * self.tally.pending if len(self._pace) >= 3 else None

    @property
    def may_compare(self) -> bool:
        """Whether the rater has finished, and there are a judge's answers to look at."""
        is_due = self.policy is not RevealPolicy.NEVER and self.tally.done and not self.tally.pending
        return bool(is_due) and judges.any_in(self._db, self._queue.study)

    def is_current(self) -> bool:
        """Says whether the form still fits the study. Another rubric, or other practice items, need another form."""
        study = studies.by_id(self._db, self._queue.study)
        if not study or study.rubric != self.rubric:
            return False
        return studies.practice_items(self._db, self._queue.study) == self.practice

    def skipped(self) -> list[tuple[int, Item]]:
        """Returns the skipped items, each with its position in the queue."""
        positions = self._queue.positions(State.SKIPPED)
        return [(position, studies.item(self._db, str(self._queue.item_at(position)))) for position in positions]

    def own_items(self) -> OwnItems:
        """Returns all of the rater's items, to choose among."""
        return OwnItems(self._queue)

    def marked_turns(self, question: Question) -> list[int]:
        """Returns the turns that the rater has marked for this question."""
        return [slot.turn for slot in question.slots if self.answers.get(slot, RETRACTED).value == 1]

    def own_proposals(self, criterion: Criterion) -> list[str]:
        """Returns the codes that this rater has proposed in submitted items, and that are not yet in the codebook."""
        used = ratings.proposed_codes(self._db, self._queue.study, criterion.name, self._queue.rater)
        return [code for code in used if not criterion.codebook.find(code)]

    # Moving

    def go_to(self, position: int) -> None:
        """Opens the item at a position. One past the end is the first item left to rate, or the closing screen."""
        if position >= 1:
            self._open(position if position <= self.tally.total else self._next_pending(0))

    def back(self) -> None:
        """Opens the previous item."""
        self.go_to(self.position - 1)

    def forward(self) -> None:
        """Opens the next item."""
        self.go_to(self.position + 1)

    def resume(self) -> None:
        """Opens the first item left to rate."""
        self._open(self._next_pending(0))

    def compare(self) -> None:
        """Starts showing the judge's answers, from the first item.

        The rater has to ask for this, so that going back to mend a slip in the last item does not end its blindness.
        """
        self._is_comparing = self.may_compare
        self.go_to(1)

    def move_cursor(self, index: int) -> None:
        """Moves to a question, or to the nearest that there is."""
        self.cursor = max(0, min(index, len(self.questions) - 1))

    def refresh(self) -> None:
        """Takes in whatever another window or a command has saved."""
        self.tally = self._queue.tally()
        item = self.item
        cursor = self.cursor
        lingers = self._lingers
        position = self._queue.position_of(item.id) if item else None
        if item and position and self._has_unsubmitted and item == studies.item(self._db, item.id):
            # What was answered here stays on the screen, even if another window has submitted the item meanwhile.
            self.position = position
            self._tallied_as = state_of(self.questions, submitted(self._ledger.history()))
            return
        self._open(position or self._next_pending(0))
        self._lingers = lingers
        if item and item == self.item:
            self.move_cursor(cursor)

    # Answering

    def answer(self, value: Value, advance: bool = True) -> None:
        """Answers the current question."""
        self._change({self.question.slots[0]: Answer(Status.ANSWERED, value)}, advance)

    def enter_text(self, text: str) -> None:
        """Answers with a typed number, or free text. A blank takes the answer back."""
        if text.strip():
            self.answer(self.question.criterion.parse(text.strip()), advance=False)
        elif self.answers.get(self.question.slots[0], RETRACTED).status is Status.ANSWERED:
            self._change({self.question.slots[0]: RETRACTED}, advance=False)

    def toggle_option(self, point: Point) -> None:
        """Chooses or drops one option of a question that takes several."""
        current = self.answers.get(self.question.slots[0], RETRACTED).value
        chosen = set(current if isinstance(current, tuple) else ()) ^ {point}
        if chosen:
            self.answer(tuple(p for p in self.question.criterion.points if p in chosen), advance=False)
        else:
            self._last_choice_removed()

    def toggle_turn(self, turn: int) -> None:
        """Marks or unmarks a turn."""
        marked = set(self.marked_turns(self.question)) ^ {turn}
        if marked:
            answers = {slot: Answer(Status.ANSWERED, int(slot.turn in marked)) for slot in self.question.slots}
            self._change(answers, advance=False)
        else:
            self._last_choice_removed()

    def change_passages(self, removed: Collection[Passage] = (), added: Collection[Passage] = ()) -> None:
        """Takes passages out of the answer to the current question, and puts others in, as one move."""
        assert self.item is not None
        criterion = self.question.criterion
        criterion.check_within(tuple(added), self.item.view)
        if studies.rubric_version(self._db, self._queue.study) != self._rubric_version:
            self._require_codes(criterion.name, added)
        passages = criterion.codebook.current([*(each for each in self.passages if each not in removed), *added])
        if passages:
            self.answer(passages, advance=False)
        else:
            self._last_choice_removed()

    def none_of_these(self, advance: bool = True) -> None:
        """Answers that no option, or no turn, applies; or that there is nothing to mark."""
        self._require_no_passages()
        self._change(dict.fromkeys(self.question.slots, self._nothing()), advance)

    def not_applicable(self) -> None:
        """Calls the current question not applicable."""
        self._require_no_passages()
        self._change(dict.fromkeys(self.question.slots, Answer(Status.NOT_APPLICABLE)), advance=True)

    def submit(self) -> bool:
        """Saves a complete item and opens the next, or stays to show the judge. Otherwise moves to an open question.

        Returns whether it was complete.
        """
        if self.state is not State.DONE:
            ahead = self._next_unanswered()
            if ahead is not None and not self.question.is_open(self.answers):
                self.cursor = ahead
                return False
            if not self.is_complete:
                self.cursor = self._first_open(self.cursor)
                return False
            self._save_submission()
            if self.policy is RevealPolicy.AFTER_EACH or self.is_practice:
                self._open(self.position)
                self._lingers = True
            if not (self._lingers and self.judge):
                self._open(self._next_pending(self.position))
        elif self._lingers:
            self._open(self._next_pending(self.position))
        else:
            self.forward()
        return True

    def skip(self) -> None:
        """Leaves the item for later, keeping any draft. A submitted item keeps its answers."""
        if self.state is State.PENDING:
            unsaved = [slot for slot in self._slots() if slot not in self._saved]
            self._record(Action.SKIP, dict.fromkeys(unsaved, Answer(Status.SKIPPED)))
        self._open(self._next_pending(self.position))

    def toggle_flag(self) -> None:
        """Flags the item for the lead, or takes the flag off."""
        self._record(Action.FLAG, {REMARK: remark(not self.flagged, self.note)})

    def set_note(self, text: str) -> None:
        """Saves the rater's note on the item."""
        text = text.strip()
        stored = undisputed(self._ledger.history()).get(REMARK, RETRACTED).note
        if stored != self.note and stored not in text:  # Another window has written one meanwhile.
            text = f"{stored} / {text}" if text else stored
        self._record(Action.NOTE, {REMARK: remark(self.flagged, text)})

    def stash(self, note: str | None = None, text: str | None = None) -> None:
        """Puts a note, or an answer in words, on the disk while it is being typed. With neither, takes them away.

        It is a draft that the next replaces, so that half a name never goes into the record. After a crash, the next
        session records it.
        """
        typing = {}
        if note is not None:
            typing[REMARK] = remark(self.flagged, note.strip())
        if text and self.question.criterion.answer_scale.can_hold_words:
            typing[self.question.slots[0]] = Answer(Status.ANSWERED, self.question.criterion.parse(text.strip()))
        if typing or self._has_stash:
            with self._db.writing():
                self._queue.save_draft(self._ledger.item, replace(self._draft, typing=typing))
            self._has_stash = bool(typing)

    def undo(self) -> str | None:
        """Takes back the last thing done, in this sitting or an earlier one, and says what that was."""
        if self.item and self._draft.moves and not self._remark_is_latest:
            return self._undo_draft_move()
        with self._db.writing():
            step = ratings.last_undoable(self._db, self._queue.study, self._queue.rater)
            if step is None:
                return None
            taken = self._take_back(step)
        if not taken:  # An import has since replaced all of it.
            return self.undo()
        self.tally = self._queue.tally()
        self._open(self._queue.position_of(step.item) or self._next_pending(0))
        return f"{_UNDONE[step.action]} item {self.position:,}"

    # Inside

    def _recover_typing(self) -> None:
        """Records what was still being typed when an earlier session ended."""
        for item, draft in self._queue.drafts().items():
            if draft.typing and (position := self._queue.position_of(item)):
                with self._db.writing():
                    self._open(position)
                    for slot, answer in draft.typing.items():
                        if slot == REMARK:
                            self._record(Action.NOTE, {slot: answer})
                        else:
                            self._change({slot: answer}, advance=False)
                    self._queue.save_draft(item, self._draft)

    def _slots(self) -> Iterator[Slot]:
        for question in self.questions:
            yield from question.slots

    def _save_submission(self) -> None:
        seconds = self._seconds()
        answers = {slot: self.answers.get(slot, RETRACTED) for slot in self._slots()}
        with self._db.writing():
            was_done = state_of(self.questions, submitted(self._ledger.history())) is State.DONE
            self.has_overruled = bool(self._ledger.record(Action.SUBMIT, answers, seconds)) and was_done
            self._queue.save_draft(self._ledger.item, Draft())
        self.saves += 1
        self._pace.append(seconds)
        self.tally = self.tally.moved(self._tallied_as, State.DONE)

    def _undo_draft_move(self) -> str:
        *earlier, last = self._draft.moves
        self._save_draft(replace(self._draft, moves=tuple(earlier)))
        self.cursor = self._question_of(last)
        if isinstance(last, Edit):
            return f"your last change to {self.question.criterion.label}"
        return f"your answer on {self.question.criterion.label}"

    def _take_back(self, step: Step) -> dict[Slot, Answer]:
        """Restores what stood before a step, and returns those of its answers that were still standing."""
        questions = questions_for(self.rubric, studies.item(self._db, step.item).view)
        ledger = Ledger(self._queue, step.item, questions)
        history = ledger.history()
        by_id = {rating.id: rating.answer for rating in history}
        current = undisputed(history)
        taken = {}
        before = {}
        for rating in history:
            if rating.step == step.id and current.get(rating.slot, RETRACTED) == rating.answer:
                taken[rating.slot] = rating.answer
                before[rating.slot] = by_id[rating.supersedes[0]] if len(rating.supersedes) == 1 else RETRACTED
        ledger.record(Action.UNDO, before, undoes=step.id)
        if step.action is Action.SUBMIT and taken:
            self._queue.save_draft(step.item, Draft(taken))
        return taken

    def _next_unanswered(self) -> int | None:
        for index in range(self.cursor + 1, len(self.questions)):
            if not self.questions[index].is_answered(self.answers):
                return index
        return None

    def _next_pending(self, after: int) -> int | None:
        later = self._queue.positions(State.PENDING, after, 1) or self._queue.positions(State.PENDING, 0, 1)
        return later[0] if later else None

    def _open(self, position: int | None) -> None:
        item_id = self._queue.item_at(position) if position else None
        self.item = studies.item(self._db, item_id) if item_id else None
        self.position = position or self.tally.total + 1
        self.questions = questions_for(self.rubric, self.item.view) if self.item else []
        self._ledger = Ledger(self._queue, item_id or "", self.questions)
        self._draft = replace(self._queue.draft(self._ledger.item), typing={})
        self._since = self._clock()
        self._remark_is_latest = False
        self._lingers = False
        self._has_unsubmitted = False
        self._load()
        seen = {reveal.shown for reveal in self._ledger.reveals()}
        if self.is_practice:
            self.judge_is_due = self.state is State.DONE and not self.is_key
        else:
            self.judge_is_due = self.item is not None and self._judge_is_due(JUDGE in seen)
        shown = judge_view.expected if self.is_practice else judge_view.reveal
        try:
            self.judge = shown(self._ledger) if self.judge_is_due else None
        except StorageError:  # The rater's next answer will meet the same error, and report it.
            self.judge = None
            self.judge_is_due = False
        self.is_blind = not seen and not (self.judge and self.judge.answers)
        self.cursor = self._question_to_start_on()

    def _question_to_start_on(self) -> int:
        """One mark does not finish a question that takes many, so a draft goes on with such a question."""
        if self.item and self._draft.moves:
            index = self._question_of(self._draft.moves[-1])
            criterion = self.questions[index].criterion
            if criterion.marks_turns or criterion.marks_passages or criterion.answer_scale.allows_several:
                return index
        return self._first_open(self._first_difference())

    def _question_of(self, move: Move) -> int:
        slot = move.slot if isinstance(move, Edit) else next(iter(move), None)
        for index, question in enumerate(self.questions):
            if slot in question.slots:
                return index
        return 0

    def _judge_is_due(self, was_seen: bool) -> bool:
        if self.policy in (RevealPolicy.NEVER, RevealPolicy.FROM_START):
            return self.policy is RevealPolicy.FROM_START
        if was_seen:
            return True
        return self.state is State.DONE and (self.policy is RevealPolicy.AFTER_EACH or self._is_comparing)

    def _first_difference(self) -> int:
        """Returns the first question that the judge in view answered differently, or else 0."""
        if not self.judge or self.state is not State.DONE:
            return 0
        theirs = self.judge.answers
        for index, question in enumerate(self.questions):
            for slot in question.slots:
                if slot in theirs and slot in self.answers and not self.answers[slot].agrees_with(theirs[slot]):
                    return index
        return 0

    def _load(self) -> None:
        history = self._ledger.history()
        self._saved = undisputed(history)
        self.state = self._tallied_as = state_of(self.questions, submitted(history))
        if self.state is State.DONE and self._has_unsubmitted:  # Another window has submitted it.
            self.state = State.PENDING
        elif self.state is State.DONE:
            self._draft = Draft()
        self._overlay()

    def _overlay(self) -> None:
        both = self._saved | self._draft.answers
        self.answers = {slot: answer for slot, answer in both.items() if answer.settles and slot != REMARK}
        for slot, answer in self.answers.items():
            if passages := passages_in(answer.value):
                codebook = self.rubric.criterion(slot.criterion).codebook
                self.answers[slot] = answer._replace(value=codebook.current(passages))

    def _first_open(self, start: int) -> int:
        """Returns the first question that needs an answer, going round from `start`, or else `start`."""
        order: list[int] = [*range(start, len(self.questions)), *range(start)]
        for index in order:
            if self.questions[index].is_open(self.answers):
                return index
        return start

    def _seconds(self) -> float:
        return self._draft.seconds + min(self._clock() - self._since, _LONGEST_PAUSE)

    def _last_choice_removed(self) -> None:
        # "None of these" must be said, not left to happen; but a submitted item stays complete.
        left = self._nothing() if self.state is State.DONE else RETRACTED
        self._change(dict.fromkeys(self.question.slots, left), advance=False)

    def _nothing(self) -> Answer:
        return Answer(Status.ANSWERED, 0 if self.question.criterion.marks_turns else ())

    def _require_codes(self, criterion: str, passages: Collection[Passage]) -> None:
        """Raises `InputError` if one of their codes has been removed since this session began."""
        if study := studies.by_id(self._db, self._queue.study):
            study.rubric.criterion(criterion).codebook.current(passages)

    def _require_no_passages(self) -> None:
        """Keeps one stray key from clearing an hour's coding."""
        if self.passages:
            raise InputError(f"First remove your {plural(len(self.passages), 'passage')}.")

    def _change(self, answers: Mapping[Slot, Answer], advance: bool) -> None:
        if self.state is State.DONE:
            self._record(Action.CHANGE, answers)
        else:
            if any(self.answers.get(slot, RETRACTED) != answer for slot, answer in answers.items()):
                self._save_draft(self._draft.after(answers))
                self._remark_is_latest = False
            self._has_unsubmitted = True
        if advance:
            self.move_cursor(self.cursor + 1)

    def _save_draft(self, draft: Draft) -> None:
        draft = replace(draft, seconds=self._seconds())
        with self._db.writing():
            self._queue.save_draft(self._ledger.item, draft)
        self._draft = draft
        self._since = self._clock()
        self.saves += 1
        self._overlay()

    def _record(self, action: Action, answers: Mapping[Slot, Answer]) -> None:
        before = self._tallied_as
        if self._ledger.record(action, answers):
            self._remark_is_latest = REMARK in answers
            self.saves += 1
        self._load()
        self.tally = self.tally.moved(before, self._tallied_as)

"""Raters and their judgments, which are only ever appended."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.passages.passage import Passage, passages_in
from earwitness.domain.rating.values import Value


class RaterKind(StrEnum):
    PERSON = "person"
    JUDGE = "judge"
    SIMULATED = "simulated"  # stands in for a person in sample data
    KEY = "key"  # the expected answers to practice and gold items


ANSWER_KEY = "Answer key"
DELETED_PERSON = "Someone since deleted"  # in place of their name, on work of theirs that stays


@dataclass(frozen=True)
class Rater:
    id: str
    name: str
    kind: RaterKind


class Status(StrEnum):
    ANSWERED = "answered"
    NOT_APPLICABLE = "not_applicable"
    SKIPPED = "skipped"
    FAILED = "failed"
    RETRACTED = "retracted"


class Slot(NamedTuple):
    """One thing that a rater is asked about an item."""

    criterion: str
    turn: int = 0  # counted from 1 in the item; 0 is the item as a whole
    facet: str = ""
    repeat: int = 1  # which of a judge's runs


# A rater's flag and note on an item share one slot, which no criterion can be named like.
REMARK = Slot("")


class Answer(NamedTuple):
    status: Status
    value: Value | None = None
    note: str = ""

    @property
    def settles(self) -> bool:
        """Whether the rater has dealt with the slot."""
        return self.status in (Status.ANSWERED, Status.NOT_APPLICABLE)

    def agrees_with(self, other: "Answer") -> bool:
        """Says whether two answers are the same, apart from their notes."""
        return self.status == other.status and self.value == other.value


RETRACTED = Answer(Status.RETRACTED)


def remark(flagged: bool, note: str) -> Answer:
    """Returns the answer that stores a flag and a note, or takes both back."""
    return Answer(Status.ANSWERED, int(flagged), note) if flagged or note else RETRACTED


class Rating(NamedTuple):
    id: str
    item: str
    rater: str
    slot: Slot
    answer: Answer
    supersedes: tuple[str, ...]
    step: str


class Action(StrEnum):
    """What a rater did. The ratings of one step are saved, and undone, together."""

    SUBMIT = "submit"
    CHANGE = "change"
    SKIP = "skip"
    FLAG = "flag"
    NOTE = "note"
    UNDO = "undo"
    IMPORT = "import"
    JUDGE = "judge"
    SETTLE = "settle"  # a lead's choice between a rater's two answers


class Step(NamedTuple):
    id: str
    item: str
    action: Action


@dataclass(frozen=True)
class Edit:
    """A move that changes some of an answer's passages. Keeping the whole answer with each would make a draft vast."""

    slot: Slot
    removed: tuple[Passage, ...]
    added: tuple[Passage, ...]


Move = Mapping[Slot, Answer] | Edit


@dataclass(frozen=True)
class Draft:
    """Answers to an item that has not been submitted. Undo takes back the last move."""

    kept: Mapping[Slot, Answer] = field(default_factory=dict)  # from a submission that was undone
    moves: tuple[Move, ...] = ()
    seconds: float = 0
    typing: Mapping[Slot, Answer] = field(default_factory=dict)  # a note or an answer that is not finished

    @property
    def answers(self) -> dict[Slot, Answer]:
        """The answers as the last move left them."""
        answers = dict(self.kept)
        edited: dict[Slot, set[Passage]] = {}
        for move in self.moves:
            if isinstance(move, Edit):
                if move.slot not in edited:
                    edited[move.slot] = set(passages_in(answers.get(move.slot, RETRACTED).value))
                edited[move.slot].difference_update(move.removed)
                edited[move.slot].update(move.added)
            else:
                answers.update(move)
                edited = {slot: passages for slot, passages in edited.items() if slot not in move}
        return answers | {slot: Answer(Status.ANSWERED, tuple(sorted(passages))) for slot, passages in edited.items()}

    def after(self, answers: Mapping[Slot, Answer]) -> "Draft":
        """Returns the draft with one more move, which gives these answers."""
        move: Move = answers
        for slot, answer in answers.items():
            if now := set(passages_in(answer.value)):  # A question that marks passages has one slot.
                before = set(passages_in(self.answers.get(slot, RETRACTED).value))
                move = Edit(slot, tuple(sorted(before - now)), tuple(sorted(now - before)))
        return replace(self, moves=(*self.moves, move))

    def rewritten(self, change: Callable[[Slot, Answer], Answer]) -> "Draft":
        """Returns the draft with every answer in it, past or present, passed through `change`."""

        def changed(answers: Mapping[Slot, Answer]) -> dict[Slot, Answer]:
            return {slot: change(slot, answer) for slot, answer in answers.items()}

        before = Draft(self.kept)
        after = Draft(changed(self.kept), (), self.seconds, changed(self.typing))
        for move in self.moves:
            before = replace(before, moves=(*before.moves, move))
            after = after.after(changed({move.slot: before.answers[move.slot]} if isinstance(move, Edit) else move))
        return after


def unsuperseded(ratings: Sequence[Rating]) -> list[Rating]:
    """Returns the ratings that no other has replaced."""
    replaced: set[str] = set()
    for rating in ratings:
        if rating.supersedes:
            replaced.update(rating.supersedes)
    return [rating for rating in ratings if rating.id not in replaced]


def standing(ratings: Sequence[Rating]) -> dict[Slot, list[Answer]]:
    """Returns one rater's current answers to one item. Two for a slot are a conflict; a retracted slot is left out."""
    first = {rating.slot: [rating.answer] for rating in ratings if not rating.supersedes and rating.answer != RETRACTED}
    if len(first) == len(ratings):  # Each question was answered once, as most are.
        return first
    answers: dict[Slot, list[Answer]] = defaultdict(list)
    skips = {rating.id for rating in ratings if rating.answer.status is Status.SKIPPED}
    for rating in unsuperseded(ratings):
        if skips and rating.answer == RETRACTED and skips.issuperset(rating.supersedes):
            continue  # Taking back a skip contradicts no answer.
        if rating.answer not in answers[rating.slot]:
            answers[rating.slot].append(rating.answer)
    current = {}
    for slot, found in answers.items():
        if len(found) > 1:
            current[slot] = _reconciled(slot, found)
        elif found != [RETRACTED]:
            current[slot] = found
    return current


def _reconciled(slot: Slot, found: list[Answer]) -> list[Answer]:
    """Returns two copies' answers in an order that no merge affects. Notes add up, and a skip gives way to anything."""
    if slot == REMARK:
        flagged = any(each.value for each in found)
        notes = {each.note for each in found if each.note}
        return [remark(flagged, " / ".join(sorted(notes)))]
    given = sorted((each for each in found if each.status not in (Status.SKIPPED, Status.FAILED)), key=repr)
    return given if any(each.settles for each in given) else [max(found, key=repr)]


def undisputed(ratings: Sequence[Rating]) -> dict[Slot, Answer]:
    """Returns the current answers, without the slots that are in conflict."""
    return {slot: answers[0] for slot, answers in standing(ratings).items() if len(answers) == 1}


def submitted(ratings: Sequence[Rating]) -> dict[Slot, Answer]:
    """Returns the answers that tell whether an item is done. A question with two answers has been answered."""
    return {slot: max(answers, key=lambda answer: answer.settles) for slot, answers in standing(ratings).items()}

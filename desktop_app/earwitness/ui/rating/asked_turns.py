"""The turns that a question is about: their numbers, how they are shown, and pointing at one."""

from collections.abc import Sequence

from earwitness.domain.rating import reserved_keys
from earwitness.domain.rating.rating import Answer, Slot
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.words import listed, shortened
from earwitness.ui.widgets.place_reader import PlaceReader
from earwitness.ui.widgets.reader import Mark
from earwitness.workflows.rating.rating_session import RatingSession


def describe(criterion: Criterion, answer: Answer | None) -> str:
    """Returns an answer in a few words, or a blank if there is none."""
    return shortened(criterion.describe_answer(answer.value)) if answer else ""


def named_turns(numbers: Sequence[int]) -> str:
    """Writes `turn 3` or `turns 1 and 3`, which cannot be taken for a count."""
    return f"{'turn' if len(numbers) == 1 else 'turns'} {listed(numbers)}"


def as_marked(numbers: Sequence[int]) -> str:
    """Says which turns the rater has marked."""
    return f"✓ {named_turns(numbers).capitalize()} marked"


def asked_turns(session: RatingSession) -> dict[int, int]:
    """Returns the turns that the current criterion is about, each with the index of its question."""
    current = session.question
    found = {}
    for index, question in enumerate(session.questions):
        if question.criterion is current.criterion and question.facet == current.facet:
            for turn in question.turns:
                found[turn] = index
    return found


class TurnPointer:
    """Goes through those turns in the reader, and marks them or opens their questions."""

    def __init__(self, session: RatingSession, reader: PlaceReader) -> None:
        self._session = session
        self._reader = reader
        self.turn = 0  # the one pointed at, in a question that marks turns

    def reset(self) -> None:
        """Starts on another question, and scrolls to its turn if it has just one."""
        self.turn = 0
        if len(self._session.question.turns) == 1:
            self._reader.scroll_to(self._session.question.turns[0])

    def move(self, step: int) -> None:
        """Moves to the next or previous of the turns that the current criterion is about."""
        question = self._session.question
        turns = list(asked_turns(self._session))
        if not turns:
            return
        current = self.turn if question.criterion.marks_turns else question.turns[0]
        if current:
            index = turns.index(current) + step
        else:
            top = self._reader.reading_place.turn
            index = sum(turn < top for turn in turns)
        turn = turns[max(0, min(index, len(turns) - 1))]
        if question.criterion.marks_turns:
            self.turn = turn
            self._reader.scroll_to(turn)
        else:
            self.choose(turn)

    def choose(self, turn: int) -> None:
        """Marks or unmarks a turn, or opens the question about it."""
        if self._session.question.criterion.marks_turns:
            self._session.toggle_turn(turn)
        else:
            self._session.move_cursor(asked_turns(self._session)[turn])

    def mark(self) -> str | None:
        """Marks or unmarks the turn that is pointed at. If there should be one and is not, returns how to point."""
        if self.turn:
            self._session.toggle_turn(self.turn)
        elif self._session.question.criterion.marks_turns:
            return f"Point at a turn first, with {reserved_keys.NEXT_TURN}."
        return None

    def show(self) -> None:
        """Shows each of the turns with its key, the rater's answer and the judge's."""
        session = self._session
        question = session.question
        criterion = question.criterion
        marked = session.marked_turns(question)
        marks = {}
        for number, (turn, index) in enumerate(asked_turns(session).items(), 1):
            slot = Slot(criterion.name, turn, question.facet)
            judge = ""
            if session.judge and slot in session.judge.answers:
                judge = f"{session.judge.title}: {describe(criterion, session.judge.answers[slot])}"
            if criterion.marks_turns:
                key = str(number) if number <= 9 else ""
                caption = as_marked([number]) if turn in marked else ""
                marks[turn] = Mark(key, caption, turn in marked, turn == self.turn, judge)
            else:
                own = describe(criterion, session.answers.get(slot))
                marks[turn] = Mark("", own, index == session.cursor, judge=judge)
        self._reader.set_marks(marks)

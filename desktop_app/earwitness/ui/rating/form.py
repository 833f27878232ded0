"""A rubric as a form: every question in view, and the current one open."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from earwitness.domain.passages.selection import Place
from earwitness.domain.rating.questions import Question
from earwitness.domain.rating.rating import Answer, Slot, Status
from earwitness.domain.studies.study import RevealPolicy
from earwitness.domain.words import quoted, shortened
from earwitness.ui.rating.asked_turns import as_marked, describe, named_turns
from earwitness.ui.rating.input_base import Input, Perform
from earwitness.ui.rating.inputs import input_for
from earwitness.ui.rating.marking import Marking
from earwitness.ui.widgets.basic import STRETCH, column, holding, label, say, scrolling
from earwitness.ui.widgets.coded_reader import CodedReader
from earwitness.ui.widgets.controls import QuestionButton, WrappingButton
from earwitness.ui.widgets.theme import enlarge
from earwitness.workflows.rating.rating_session import RatingSession

_LONGEST_REASON = 1200


class _Key(NamedTuple):
    """What a section of the form asks. Where that is asked of each turn, the section holds several questions."""

    criterion: str
    facet: str


class _Section(NamedTuple):
    heading: QuestionButton
    input: Input


def _key(question: Question) -> _Key:
    return _Key(question.criterion.name, question.facet)


class RatingForm(QWidget):
    """The rating form. It is built once for a study, and only its state changes from item to item."""

    typed = Signal()

    def __init__(self, session: RatingSession, perform: Perform) -> None:
        super().__init__()
        self._session = session
        self._perform = perform
        self._conditional = {criterion.name for criterion in session.rubric.criteria if criterion.only_with}
        asked = []
        for criterion in session.rubric.criteria:
            asked += [(criterion, facet) for facet in criterion.facets]
        self._sections: dict[_Key, _Section] = {}
        self.notes: dict[_Key, JudgeNote] = {}
        layout = column(spacing=8, margins=(14, 12, 14, 4))
        for number, (criterion, facet) in enumerate(asked, 1):
            key = _Key(criterion.name, facet)
            place = criterion.label if self._conditional else f"{number} of {len(asked)}"
            heading = QuestionButton(place, "\n".join(filter(None, [criterion.question, facet])))
            heading.clicked.connect(lambda _=False, key=key: perform(partial(self._open, key)))
            entry = input_for(criterion, session, perform)
            entry.typed.connect(self.typed)
            self._sections[key] = _Section(heading, entry)
            layout.addWidget(heading)
            layout.addWidget(entry)
            if session.policy is not RevealPolicy.NEVER or session.practice:
                layout.addWidget(self.notes.setdefault(key, JudgeNote()))
            layout.addSpacing(6)
            entry.hide()
        self.area: QScrollArea = scrolling(holding(column(layout, STRETCH)))
        self.area.setObjectName("questions")
        self.area.setAccessibleName("Questions")
        self.area.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # In large text, one question may be taller than the form.
        self.area.installEventFilter(self)
        self._judge_shown = False
        self.footnote = label(look="small", wrap=True)
        self.footnote.setContentsMargins(14, 0, 14, 0)
        self.footnote.hide()
        self._current: Input | None = None
        self._settled = QTimer(self, singleShot=True, interval=0)
        self._settled.timeout.connect(self._bring_into_view)
        self.setLayout(column(self.area, self.footnote))
        self.restyle()

    @property
    def input(self) -> Input:
        """The input of the current question."""
        return self._sections[_key(self._session.question)].input

    @property
    def heading(self) -> QuestionButton:
        """The heading of the current question."""
        return self._sections[_key(self._session.question)].heading

    @property
    def height_under_a_pair(self) -> int:
        """The pixels that it takes: enough for one plain question, and more if there is more to show."""
        criteria = self._session.rubric.criteria
        shows_a_judge = self._session.policy.shows_midway or bool(self._session.practice)
        return 128 if len(criteria) == 1 and not criteria[0].help and not shows_a_judge else 196

    @property
    def editors(self) -> list[QWidget]:
        """Every field in the form that takes typing."""
        return [entry.editor for _, entry in self._sections.values() if entry.editor]

    def restyle(self) -> None:
        """Follows the size of the text, and keeps the current question in view."""
        enlarge(self)
        for button in self.findChildren(WrappingButton):
            button.restyle()
        for _, entry in self._sections.values():
            entry.restyle()
        if self._current:
            self._settled.start()

    def mark_in(self, reader: CodedReader) -> None:
        """Gives the questions that mark passages the reader that shows the item."""
        reader.selected.connect(self._go_to_marking)  # first, so that the question is open for what was selected
        for _, entry in self._sections.values():
            if isinstance(entry, Marking):
                entry.use(reader)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Passes on the keys that a field had no use for. The panel would take Up and Down to scroll itself."""
        if event.type() is QEvent.Type.KeyPress and not self.area.hasFocus():
            event.ignore()
            return True
        return False

    def _go_to_marking(self, start: Place, end: Place) -> None:
        """Opens the first question that marks passages, when words are dragged over under another question."""
        if start == end or not self._session.item or isinstance(self.input, Marking):
            return
        keys = [_key(question) for question in self._session.questions if question.criterion.marks_passages]
        if keys:
            self._perform(partial(self._open, keys[0]))

    def display(self, moved: bool) -> None:
        """Shows the session's answers. `moved` says that the rater has come to another question or item."""
        grouped: dict[_Key, list[Question]] = {}
        for question in self._session.questions:
            grouped.setdefault(_key(question), []).append(question)
        current = self.input
        for key, (heading, entry) in self._sections.items():
            if key.criterion in self._conditional:
                heading.setVisible(key in grouped)
            heading.show_state(entry is current, self._status(grouped.get(key, [])))
        if self._session.judge_is_due or self._judge_shown:
            self._show_judge(grouped)
        if moved:
            current.reset()
        current.display()
        if current is not self._current:
            if self._current:
                self._current.hide()
            current.show()
            self._current = current
            self._settled.start()
        for question in (self._session.question, *self._session.questions):
            if isinstance(entry := self._sections[_key(question)].input, Marking):
                entry.show_in_text(question)
                break

    def _show_judge(self, grouped: dict[_Key, list[Question]]) -> None:
        session = self._session
        if self._judge_shown != session.judge_is_due:
            self._judge_shown = session.judge_is_due
            self._settled.start()
        judged = session.judge.answers if session.judge else {}
        title = session.judge.title if session.judge else ""
        for key, note in self.notes.items():
            note.display(grouped.get(key, []), judged, session.answers, key == _key(session.question), title)
        say(self.footnote, self._about_judge())

    def _about_judge(self) -> str:
        session = self._session
        judge = session.judge
        if not judge:
            return "No judge has scored this item." if session.judge_is_due and not session.is_practice else ""
        if session.is_practice:
            why = f"Why: {judge.explanation}\n" if judge.explanation else ""
            return f"{why}Practice does not count."
        if not judge.answers:
            return f"{quoted(judge.name)} failed on this item, so it has no score."
        if session.policy is RevealPolicy.FROM_START:
            return f"The judge is {quoted(judge.name)}. It can be wrong: give your own answer."
        counts = "Only a blind answer counts for agreement; a change now is kept separately."
        return f"The judge is {quoted(judge.name)}. {counts}"

    def _bring_into_view(self) -> None:
        if self._session.item:
            key = _key(self._session.question)
            if self._judge_shown and self.notes:
                self.area.ensureWidgetVisible(self.notes[key], 0, 8)
            self.area.ensureWidgetVisible(self._sections[key].input, 0, 8)
            self.area.ensureWidgetVisible(self._sections[key].heading, 0, 12)

    def _open(self, key: _Key) -> None:
        keys = [_key(question) for question in self._session.questions]
        self._session.move_cursor(keys.index(key) if key in keys else self._session.cursor)

    def _status(self, questions: list[Question]) -> str:
        """Returns what a section's heading says of the answers to its questions."""
        session = self._session
        if not questions:
            return "No such turns here"
        answered = sum(question.is_answered(session.answers) for question in questions)
        if len(questions) > 1:
            count = f"{answered} of {len(questions)} turns answered"
            return f"✓ {count}" if answered == len(questions) else count
        if not answered:
            return ""
        (question,) = questions
        answer = session.answers[question.slots[0]]
        if question.criterion.marks_turns and answer.status is Status.ANSWERED:
            numbers = [question.turns.index(turn) + 1 for turn in session.marked_turns(question)]
            return as_marked(numbers) if numbers else "✓ None of these"
        return f"✓ {describe(question.criterion, answer)}"


class JudgeNote(QWidget):
    """The judge's answer and reason, under a section of the form."""

    def __init__(self) -> None:
        super().__init__()
        self.answer = label(look="judge", wrap=True)
        self.reason = label(look="reason", wrap=True)
        self.setLayout(column(self.answer, self.reason, spacing=3))
        self.hide()

    def display(
        self,
        questions: Sequence[Question],
        judge: Mapping[Slot, Answer],
        own: Mapping[Slot, Answer],
        is_open: bool,
        title: str,
    ) -> None:
        """Shows the judge's answers to one section. Of many turns, a closed section explains only those that differ."""
        slots: list[Slot] = []
        for question in questions:
            slots += question.slots
        given = {slot: judge[slot] for slot in slots if slot in judge}
        self.setVisible(bool(given))
        if not given:
            return
        criterion = questions[0].criterion
        compared = [slot for slot in given if slot in own]
        differing = [slot for slot in compared if not _agree(own[slot], given[slot])]
        if not slots[0].turn:
            said = criterion.describe_answer(given[slots[0]].value)
            reasons = [given[slots[0]].note]
        else:
            said = "see each turn"
            if criterion.marks_turns:
                marked = [slots.index(slot) + 1 for slot, answer in given.items() if answer.value == 1]
                said = named_turns(marked) if marked else "none of these"
            reasons = [
                f"{slots.index(slot) + 1}. {criterion.describe_answer(answer.value)}. {answer.note}"
                for slot, answer in given.items()
                if is_open or slot in differing
            ]
        text = f"{title}: {shortened(said, _LONGEST_REASON)}"
        if compared:
            text += " · differs from you" if differing else " · same as you"
        self.answer.setText(text)
        say(self.reason, "\n".join(shortened(reason, _LONGEST_REASON) for reason in reasons))


def _agree(first: Answer, second: Answer) -> bool:
    return first.status == second.status and first.value == second.value

"""A rubric as a form: every question in view, and the current one open."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from earwitness.domain.rating.questions import Prompt
from earwitness.domain.rating.rating import Answer, Status
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import RevealPolicy
from earwitness.domain.words import listed, quoted, shortened
from earwitness.ui.rating.inputs import Input, Perform, input_for
from earwitness.ui.rating.judge_note import JudgeNote
from earwitness.ui.widgets.basic import STRETCH, column, holding, label, say, scrolling
from earwitness.ui.widgets.controls import QuestionButton
from earwitness.workflows.rating.rating_session import RatingSession


def describe(criterion: Criterion, answer: Answer | None) -> str:
    return shortened(criterion.describe_answer(answer.value)) if answer else ""


class Form(QWidget):
    """Built once for a study. Only its state changes from item to item."""

    typed = Signal()

    def __init__(self, session: RatingSession, perform: Perform) -> None:
        super().__init__()
        self._session = session
        self._conditional = {c.name for c in session.rubric.criteria if c.only_with}
        asked = [(criterion, facet) for criterion in session.rubric.criteria for facet in criterion.facets]
        self._sections: dict[tuple[str, str], tuple[QuestionButton, Input]] = {}
        self.notes: dict[tuple[str, str], JudgeNote] = {}
        layout = column(spacing=8, margins=(14, 12, 14, 4))
        for number, (criterion, facet) in enumerate(asked, 1):
            place = criterion.label if self._conditional else f"{number} of {len(asked)}"
            question = QuestionButton(place, "\n".join(filter(None, [criterion.question, facet])))
            question.clicked.connect(lambda _=False, key=(criterion.name, facet): perform(partial(self._open, key)))
            entry = input_for(criterion, session, perform)
            entry.typed.connect(self.typed)
            self._sections[criterion.name, facet] = (question, entry)
            layout.addWidget(question)
            layout.addWidget(entry)
            if session.policy is not RevealPolicy.NEVER or session.practice:
                layout.addWidget(self.notes.setdefault((criterion.name, facet), JudgeNote()))
            layout.addSpacing(6)
            entry.hide()
        self._area: QScrollArea = scrolling(holding(column(layout, STRETCH)))
        self.footnote, self._judge_shown = label(look="small", wrap=True), False
        self.footnote.setContentsMargins(14, 0, 14, 0)
        self.footnote.hide()
        self._current: Input | None = None
        self._settled = QTimer(self, singleShot=True, interval=0)
        self._settled.timeout.connect(self._bring_into_view)
        self.setLayout(column(self._area, self.footnote))

    @property
    def input(self) -> Input:
        return self._sections[_key(self._session.prompt)][1]

    @property
    def editors(self) -> list[QWidget]:
        return [entry.editor for _, entry in self._sections.values() if entry.editor]

    def display(self, moved: bool) -> None:
        grouped: dict[tuple[str, str], list[Prompt]] = {}
        for prompt in self._session.prompts:
            grouped.setdefault(_key(prompt), []).append(prompt)
        current = self.input
        for key, (question, entry) in self._sections.items():
            if key[0] in self._conditional:
                question.setVisible(key in grouped)
            question.show_state(entry is current, self._status(grouped.get(key, [])))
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

    def _show_judge(self, grouped: dict[tuple[str, str], list[Prompt]]) -> None:
        session, judge = self._session, self._session.judge
        if self._judge_shown != session.judge_is_due:
            self._judge_shown = session.judge_is_due
            self._settled.start()
        for key, note in self.notes.items():
            note.display(
                grouped.get(key, []),
                judge.answers if judge else {},
                session.answers,
                key == _key(session.prompt),
                judge.title if judge else "",
            )
        if session.is_practice:
            say(
                self.footnote,
                f"Why: {judge.explanation}\n" * bool(judge.explanation) + "Practice does not count." if judge else "",
            )
        elif judge and not judge.answers:
            say(self.footnote, f"{quoted(judge.name)} failed on this item, so it has no score.")
        elif judge and session.policy is RevealPolicy.FROM_START:
            say(self.footnote, f"The judge is {quoted(judge.name)}. It can be wrong: give your own answer.")
        elif judge:
            counts = "Only a blind answer counts for agreement; a change now is kept separately."
            say(self.footnote, f"The judge is {quoted(judge.name)}. {counts}")
        else:
            say(self.footnote, "No judge has scored this item." * session.judge_is_due)

    def _bring_into_view(self) -> None:
        if self._session.item:
            question, entry = self._sections[_key(self._session.prompt)]
            if self._judge_shown and self.notes:
                self._area.ensureWidgetVisible(self.notes[_key(self._session.prompt)], 0, 8)
            self._area.ensureWidgetVisible(entry, 0, 8)
            self._area.ensureWidgetVisible(question, 0, 12)

    def _open(self, key: tuple[str, str]) -> None:
        prompts = self._session.prompts
        self._session.move_cursor(next((i for i, p in enumerate(prompts) if _key(p) == key), self._session.cursor))

    def _status(self, prompts: list[Prompt]) -> str:
        session = self._session
        if not prompts:
            return "No such turns here"
        answered = sum(prompt.is_answered(session.answers) for prompt in prompts)
        if len(prompts) > 1:
            return f"{'✓ ' if answered == len(prompts) else ''}{answered} of {len(prompts)} turns answered"
        prompt = prompts[0]
        if not answered:
            return ""
        answer = session.answers[prompt.slots[0]]
        if prompt.criterion.marks_turns and answer.status is Status.ANSWERED:
            numbers = [prompt.turns.index(turn) + 1 for turn in session.marked_turns(prompt)]
            return f"✓ Marked {listed(numbers)}" if numbers else "✓ None of these"
        return f"✓ {describe(prompt.criterion, answer)}"


def _key(prompt: Prompt) -> tuple[str, str]:
    return prompt.criterion.name, prompt.facet

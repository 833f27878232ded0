"""Reading a judge's disagreements on the tuning items. One key says who was right, or makes an example."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.errors import InputError
from earwitness.domain.judges.judge_results import Cell
from earwitness.domain.rating.values import Value
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.domain.words import plural, quoted, shortened
from earwitness.ui.actions import BY_NAME
from earwitness.ui.agreement.confusion import ConfusionView
from earwitness.ui.context import Context
from earwitness.ui.judges.change_tab import ChangeTab
from earwitness.ui.key_names import key_name
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import STRETCH, EmptyState, card, column, holding, label, quiet_button, row
from earwitness.ui.widgets.cards import CardList, CardText
from earwitness.ui.widgets.controls import KeyHint, Readout
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.ui.widgets.painting import LEFT
from earwitness.ui.widgets.reader import Mark, Reader
from earwitness.workflows.judges.tuning import Case, Place, Tuning
from earwitness.workflows.team import labels

_HINTS = {"people_right": "People right", "judge_right": "Judge right", "as_example": "Example", "unsettle": "Undo"}
_MOST_NOTES = 12


class ReadTab(QWidget):
    """The confusion matrix and its cases, beside one case's excerpt and everyone's answers."""

    finished = Signal()  # The lead wants to go on to change the judge.

    def __init__(self, context: Context, change: ChangeTab) -> None:
        super().__init__()
        self._context = context
        self._change = change
        self._tuning: Tuning | None = None
        self._judge = ""
        self._criterion_name = ""
        self._among: Cell | Collection[Place] | None = None
        self._heading = ""
        self._other = ""  # a judge whose answer is shown too
        self._undoing: list[tuple[Place, Callable[[], object]]] = []
        self.viewer = context.person
        self.cases: list[Case] = []
        self.at = 0
        self.matrix = ConfusionView(is_bare=True)
        self.caption = label(look="small", wrap=True)
        self.list = CardList("Cases", self._face)
        self.reader = Reader("Excerpt", context.settings.text_size)
        self.answers = DocumentView("Answers")
        self.status = Readout(13, LEFT)
        self._all = quiet_button("All disagreements", partial(self.choose, None), "link")
        self._empty = EmptyState()
        self._stack = QStackedWidget()
        self._lay_out()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Read the disagreements")
        for view in (self.reader, self.answers):
            view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            view.installEventFilter(self)
        self.matrix.chosen.connect(self.choose)
        self.list.clicked.connect(lambda index: self._attempt(partial(self._go_to, index.row())))
        context.restyled.connect(lambda: self.reader.restyle(context.settings.text_size))

    def _lay_out(self) -> None:
        hints = [KeyHint(BY_NAME[name], text) for name, text in _HINTS.items()]
        for name, hint in zip(_HINTS, hints, strict=True):
            hint.clicked.connect(lambda _=False, name=name: self.do(name))
        self._matrix_card = card(
            label("Tuning items: people down, the judge across", "small"), self.matrix, padding=8, spacing=2
        )
        left = holding(column(self._matrix_card, row((self.caption, 1), self._all), (self.list, 1), spacing=4))
        left.setFixedWidth(340)
        case = column(
            (card(self.reader, padding=4), 1), (card(self.answers, padding=12), 1), row(*hints, STRETCH), spacing=6
        )
        self._stack.addWidget(self._empty)
        self._stack.addWidget(holding(case))
        self.setLayout(row(left, (column((self._stack, 1), self.status, spacing=0), 1), spacing=12))

    @property
    def _found(self) -> Tuning:
        assert self._tuning is not None
        return self._tuning

    @property
    def _criterion(self) -> Criterion:
        return self._found.study.rubric.criterion(self._criterion_name)

    def show_version(self, found: Tuning, judge: str, criterion: Criterion) -> None:
        """Takes up a judge's answers. If it is the same judge and criterion as before, the same case stays open."""
        before = self._tuning and (self._tuning.study.id, self._judge, self._criterion_name, self.viewer)
        self._tuning = found
        self._judge = judge
        self._criterion_name = criterion.name
        self.viewer = self._context.person
        counts = found.confusion(judge, criterion)
        self.matrix.show_counts(counts)
        self.matrix.setFixedHeight(min(30 + 28 * len(counts), 200))
        self._matrix_card.setVisible(bool(counts))
        if before == (found.study.id, judge, criterion.name, self.viewer):
            self._list(self.cases[self.at].place if self.cases else None)
        else:
            self._undoing = []
            self.choose(None, take_focus=False)

    def choose(
        self, among: Cell | Collection[Place] | None, caption: str = "", other: str = "", take_focus: bool = True
    ) -> None:
        """Lists the cases of a cell, or those at some places, or with None every disagreement."""
        self._among = among
        self._other = other
        if isinstance(among, Cell):
            caption = f"People: {shortened(among.person, 20)}. Judge: {shortened(among.judge, 20)}"
        else:
            self.matrix.clearSelection()
        self._heading = caption or "Disagreements"
        self._all.setVisible(among is not None)
        self.status.show_text("")
        self._list(None)
        if take_focus:
            self.setFocus()

    def _list(self, kept: Place | None) -> None:
        self.cases = self._found.cases(self._judge, self._criterion, self._among)
        places = [case.place for case in self.cases]
        self.at = places.index(kept) if kept in places else 0
        self.caption.setText(f"{self._heading}: {len(self.cases):,}")
        self.list.show_rows(len(self.cases))
        self._stack.setCurrentIndex(1 if self.cases else 0)
        if self._found.unrated:
            why = (
                f"You have {plural(len(self._found.unrated), 'item')} to rate. Others' answers are held back till then."
            )
            self._empty.tell("Do your own rating first", why, ("Rate", partial(self._context.go, "Rate")))
        else:
            self._empty.tell("There are none", "Choose a cell of the table, or another criterion.")
        if self.isVisible():
            self._attempt(self.come_into_view)

    def come_into_view(self) -> None:
        """Shows the open case, which counts as seeing others' answers to it."""
        if not self.cases:
            return
        case = self._current()
        view = labels.open_case(self._context.project, self._found.study, case.label, self._context.person)
        turn = case.label.slot.turn
        self.reader.show_passages(passages_of(view), {turn: Mark(chosen=True)} if turn else None)
        self.reader.scroll_to(turn or 1)
        self.answers.show_parts(self._parts(case))
        self.list.mark_row(self.at)

    def _current(self, index: int | None = None) -> Case:
        """Returns a case with its final label as it now stands."""
        case = self.cases[self.at if index is None else index]
        return case._replace(label=self._found.labels[case.place])

    def _parts(self, case: Case) -> list[Part]:
        criterion = self._criterion
        judges = [case.opinion, *(each for each in case.label.judges if each.rater == self._other)]
        rows = [(each.rater, criterion.describe(each.value), each.note or "It gave no reason.") for each in judges]
        people = sorted(case.label.people, key=lambda person: not person.note)
        rows += [(each.rater, criterion.describe(each.value), each.note) for each in people[:_MOST_NOTES]]
        parts: list[Part] = [Paragraph(case.label.slot.facet)] if case.label.slot.facet else []
        parts.append(Paragraph(self._standing(case)))
        parts.append(Table("", (), tuple((who, said, shortened(why, 1200)) for who, said, why in rows)))
        if len(people) > _MOST_NOTES:
            parts.append(Paragraph(f"And {plural(len(people) - _MOST_NOTES, 'more person', 'more people')}."))
        if keys := self._option_keys():
            words = {key: shortened(criterion.describe(value), 24) for key, value in keys.items()}
            named = ", ".join(key if key == word else f"{key} {word}" for key, word in words.items())
            parts.append(Paragraph(f"If neither is right, press the label's key: {named}."))
        return parts

    def _standing(self, case: Case) -> str:
        final = case.label
        if final.value is None:
            return "People are tied, so there is no final label yet."
        basis = f"settled by {final.adjudicator}" if final.adjudicator else final.basis.label.lower()
        example = " It is an example for the next version." if self._change.has_example(final.item) else ""
        return f"Final label: {self._criterion.describe(final.value)} ({basis}).{example}"

    def _face(self, index: int) -> CardText:
        if index >= len(self.cases):
            return CardText("", "")
        case = self._current(index)
        describe = self._criterion.describe
        people = " / ".join(dict.fromkeys(describe(person.value) for person in case.label.people))
        marks = ["✓ Judge right"] if case.label.adjudicator and case.label.value == case.opinion.value else []
        if case.label.adjudicator and not marks:
            marks.append("✓")
        if self._change.has_example(case.label.item):
            marks.append("Example")
        line = " · ".join([*marks, f"People: {people}", f"Judge: {describe(case.opinion.value)}"])
        return CardText(labels.opening(self._context.project, case.label), line, is_caution=not marks)

    def _go_to(self, index: int) -> None:
        self.at = max(0, min(index, len(self.cases) - 1))
        self.list.viewport().update()
        self.come_into_view()

    def _store(self, place: Place, value: Value | None) -> None:
        self._found.settle(self._context.project, place, value, self._context.person)
        item, _ = place
        if self._change.has_example(item):
            self._change.set_example(item, True)  # It takes the new label.

    def _settle(self, value: Value | None) -> None:
        if value is None:
            raise InputError("People are tied here. Press the right label's key.")
        case = self._current()
        before = case.label.value if case.label.adjudicator else None
        self._store(case.place, value)
        self._undoing.append((case.place, partial(self._store, case.place, before)))
        self._go_to(self.at + 1)
        self.status.show_text(f"Final label: {quoted(self._criterion.describe(value))}. No α changes.", "good")

    def _toggle_example(self) -> None:
        case = self._current()
        was_one = self._change.has_example(case.label.item)
        self._change.set_example(case.label.item, not was_one)
        self._undoing.append((case.place, partial(self._change.set_example, case.label.item, was_one)))
        self._go_to(self.at)
        count = plural(self._change.examples.count(), "example")
        self.status.show_text(f"The next version has {count}. Press Enter to go on and run it.", "good")

    def _undo(self) -> None:
        if not self._undoing:
            raise InputError("There is nothing to undo.")
        place, take_back = self._undoing[-1]
        take_back()
        self._undoing.pop()
        places = [case.place for case in self.cases]
        self._go_to(places.index(place) if place in places else self.at)
        self.status.show_text("Undid that.")

    def _option_keys(self) -> dict[str, Value]:
        criterion = self._criterion
        taken = {BY_NAME[name].key for name in _HINTS}
        if criterion.answer_scale.allows_several:
            return {}
        return {option.key: option.value for option in criterion.options if option.key and option.key not in taken}

    def _attempt(self, action: Callable[[], object]) -> None:
        with messages.reporting_on(self.status):
            action()

    def do(self, command: str) -> None:
        """Runs one of this step's commands."""
        self._press(BY_NAME[command].key)

    def _press(self, key: str) -> bool:
        """Does what a key does, and returns whether it does anything."""
        if not self.cases:
            return False
        case = self._current()
        actions: dict[str, Callable[[], object]] = {
            **{each: partial(self._settle, value) for each, value in self._option_keys().items()},
            **dict.fromkeys(("Left", "Up"), partial(self._go_to, self.at - 1)),
            **dict.fromkeys(("Right", "Down"), partial(self._go_to, self.at + 1)),
            "Enter": self.finished.emit,
            BY_NAME["people_right"].key: partial(self._settle, self._found.peoples_answer(case.label)),
            BY_NAME["judge_right"].key: partial(self._settle, case.opinion.value),
            BY_NAME["as_example"].key: self._toggle_example,
            BY_NAME["unsettle"].key: self._undo,
        }
        if key in actions:
            self.status.show_text("")
            self._attempt(actions[key])
        return key in actions

    def keyPressEvent(self, event: QKeyEvent) -> None:
        scroll = self.reader.verticalScrollBar()
        pages = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1, Qt.Key.Key_Space: 1}
        if event.key() in pages:
            scroll.setValue(scroll.value() + pages[Qt.Key(event.key())] * scroll.pageStep() * 4 // 5)
        elif not event.isAutoRepeat():  # A key held down must not settle the next.
            self._press(key_name(event))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress or event.isAutoRepeat():
            return False
        return self._press(key_name(event))

"""The ways of answering a criterion, and which of them each scale uses."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QSlider

from earwitness.domain.rating import reserved_keys
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies import scales
from earwitness.domain.studies.rubric import Criterion
from earwitness.ui.rating.input_base import Input, Perform
from earwitness.ui.rating.marking import Marking
from earwitness.ui.widgets.basic import column, field, is_enter, label, row
from earwitness.ui.widgets.controls import OptionButton
from earwitness.ui.widgets.theme import widened
from earwitness.workflows.rating.rating_session import RatingSession

_MOST_ABREAST = 4  # options, in the form under a pair


class Options(Input):
    """A button for each option, each with its key."""

    def __init__(self, criterion: Criterion, session: RatingSession, perform: Perform) -> None:
        super().__init__(criterion, session, perform)
        self._buttons = {option: OptionButton(option.key, option.label, option.anchor) for option in criterion.options}
        is_abreast = session.is_side_by_side and len(self._buttons) <= _MOST_ABREAST
        buttons = row(spacing=7) if is_abreast else column(spacing=7)
        self.body.addLayout(buttons)
        for option, entry in self._buttons.items():
            entry.clicked.connect(lambda _=False, option=option: perform(partial(self.choose, option)))
            buttons.addWidget(entry, int(is_abreast))
        if criterion.answer_scale.allows_several:
            self.offer_none()
            self.body.addWidget(label("Choose all that apply, then press Enter.", "small", wrap=True))

    def display(self) -> None:
        super().display()
        judged = self.session.judge and self.session.judge.answers.get(self.session.question.slots[0])
        theirs: tuple[object, ...] = ()
        if judged:
            theirs = judged.value if isinstance(judged.value, tuple) else (judged.value,)
        for option, entry in self._buttons.items():
            entry.setChecked(self.is_chosen(option))
            entry.show_choosers(
                bool(judged) and entry.isChecked(),
                self.session.judge.title if self.session.judge and option.value in theirs else "",
            )

    def action_for(self, key: str) -> Callable[[], object] | None:
        for option in self._buttons:
            if option.key == key:
                return partial(self.choose, option)
        return super().action_for(key)


class TurnMarks(Input):
    """The keys and the hint for marking turns in the excerpt."""

    def __init__(self, criterion: Criterion, session: RatingSession, perform: Perform) -> None:
        super().__init__(criterion, session, perform)
        self.offer_none()
        moves = f"{reserved_keys.NEXT_TURN}, {reserved_keys.PREVIOUS_TURN}"
        how = f"Click turns or press their numbers, then Enter. Or use {moves} and {reserved_keys.MARK_TURN}."
        self.body.addWidget(label(how, "small", wrap=True))

    def action_for(self, key: str) -> Callable[[], object] | None:
        turns = {str(number): turn for number, turn in enumerate(self.session.question.turns[:9], 1)}
        return partial(self.session.toggle_turn, turns[key]) if key in turns else super().action_for(key)


class TypeAhead(Input):
    """A list that typing narrows, for options too many to have a key each."""

    def __init__(self, criterion: Criterion, session: RatingSession, perform: Perform) -> None:
        super().__init__(criterion, session, perform)
        self._query = field("Find an option", f"Type to find, then Enter ({reserved_keys.FIND_OPTION})")
        self.editor = self._query
        self._query.textChanged.connect(self._filter)
        self._query.installEventFilter(self)
        self._list = QListWidget()
        self._matches: list[int] = []
        self._list.setAccessibleName(criterion.question)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setWordWrap(True)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.itemClicked.connect(lambda item: self._take(self._list.row(item)))
        for option in criterion.options:
            text = f"{option.label} – {option.anchor}" if option.anchor else option.label
            item = QListWidgetItem(f"{text} ({option.key})" if option.key else text, self._list)
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        self.body.addWidget(self._query)
        self.body.addWidget(self._list)
        if criterion.answer_scale.allows_several:
            self.offer_none()

    def restyle(self) -> None:
        self._list.setFixedHeight(min(widened(220), 280))

    def reset(self) -> None:
        self._query.clear()

    def display(self) -> None:
        super().display()
        for index, option in enumerate(self.criterion.options):
            state = Qt.CheckState.Checked if self.is_chosen(option) else Qt.CheckState.Unchecked
            self._list.item(index).setCheckState(state)

    def action_for(self, key: str) -> Callable[[], object] | None:
        for option in self.criterion.options:
            if key and option.key == key:
                return partial(self.choose, option)
        return super().action_for(key)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress:
            return False
        if not self._query.text():
            if self._none and event.text() == reserved_keys.NONE_OF_THESE and not event.isAutoRepeat():
                self._none.click()
                return True
            return False
        rows = self._matches
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            if rows:
                step = 1 if event.key() == Qt.Key.Key_Down else -1
                self._list.setCurrentRow(rows[(rows.index(self._list.currentRow()) + step) % len(rows)])
            return True
        if is_enter(event):
            if rows:
                self._take(self._list.currentRow())
            return True
        return False

    def _take(self, index: int) -> None:
        self.reset()
        self.perform(partial(self.choose, self.criterion.options[index]))

    def _filter(self, query: str) -> None:
        words = query.casefold().split()
        matches = []
        for index, option in enumerate(self.criterion.options):
            fits = all(word in f"{option.label} {option.anchor}".casefold() for word in words)
            self._list.setRowHidden(index, not fits)
            if fits:
                name = option.label.casefold()
                is_exact = name == query.strip().casefold()
                is_start = name.startswith(query.casefold())
                matches.append(((not is_exact, not is_start), index))
        self._matches = [index for _, index in sorted(matches)]  # best first
        self._list.setCurrentRow(self._matches[0] if matches and query else -1)


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the form must not change an answer.


class Number(Input):
    """A field and a slider, for a range."""

    def __init__(self, criterion: Criterion, session: RatingSession, perform: Perform) -> None:
        super().__init__(criterion, session, perform)
        self._field: QLineEdit = field(
            criterion.question, f"{criterion.range}, then Enter ({reserved_keys.FIND_OPTION})"
        )
        self.editor = self._field
        self._slider = _Slider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName(criterion.question)
        self._slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._slider.setRange(0, len(criterion.points) - 1)
        self._slider.actionTriggered.connect(self._slid)
        self._slider.sliderReleased.connect(self._slid)
        self.body.addWidget(self._field)
        self.body.addWidget(self._slider)

    def display(self) -> None:
        value = self.answer.value
        self._field.setText(cell_text(value))
        self._field.selectAll()
        self._slider.setValue(0 if value is None or isinstance(value, tuple) else self.criterion.points.index(value))

    def typed_text(self) -> str:
        return self._field.text().strip()

    def _slid(self) -> None:
        self._field.setText(cell_text(self.criterion.points[self._slider.sliderPosition()]))
        if not self._slider.isSliderDown():
            self.perform(self.commit)


class FreeText(Input):
    """A box to write in."""

    def __init__(self, criterion: Criterion, session: RatingSession, perform: Perform) -> None:
        super().__init__(criterion, session, perform)
        self._text = QPlainTextEdit()
        self.editor = self._text
        self._text.setAccessibleName(criterion.question)
        self._text.setPlaceholderText(f"{'Optional. ' if criterion.optional else ''}Shift+Enter starts a new line.")
        self._text.setTabChangesFocus(True)
        self._text.installEventFilter(self)
        self._text.textChanged.connect(self.typed)
        self.body.addWidget(self._text)

    def restyle(self) -> None:
        self._text.setFixedHeight(widened(120))

    def display(self) -> None:
        if self.is_edited:
            self._text.setPlainText(cell_text(self.answer.value))

    def typed_text(self) -> str:
        return self._text.toPlainText().strip()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Passes Enter, and Up on the first line, to the page."""
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress:
            return False
        leaves = event.key() == Qt.Key.Key_Up and self._text.cursorRect().top() < self._text.cursorRect().height()
        if leaves or (is_enter(event) and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            event.ignore()
            return True
        return False


def _listed(criterion: Criterion) -> type[Input]:
    return Options if all(option.key for option in criterion.options) else TypeAhead


# For each scale, what chooses the input of a criterion on it.
INPUTS: dict[type[scales.Scale], Callable[[Criterion], type[Input]]] = {
    scales.Binary: lambda criterion: TurnMarks if criterion.marks_turns else _listed(criterion),
    scales.Nominal: _listed,
    scales.Ordinal: _listed,
    scales.Interval: lambda criterion: Number if criterion.range else _listed(criterion),
    scales.MultiSelect: _listed,
    scales.Text: lambda _: FreeText,
    scales.Pair: _listed,
    scales.Passages: lambda _: Marking,
}


def input_for(criterion: Criterion, session: RatingSession, perform: Perform) -> Input:
    """Builds the input with which a criterion is answered."""
    input_class = INPUTS[type(criterion.answer_scale)](criterion)
    return input_class(criterion, session, perform)

"""One person rating one study. It shows a rating session, which holds only what the rater may see."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox, QPlainTextEdit, QStackedWidget, QWidget

from earwitness.domain.errors import EarwitnessError, InputError, StorageError
from earwitness.domain.progress import hold_back, time_left
from earwitness.domain.rating import reserved_keys
from earwitness.domain.rating.rating import Slot
from earwitness.domain.studies.rubric import Target
from earwitness.domain.studies.study import State
from earwitness.ui.actions import BY_NAME, COMMANDS
from earwitness.ui.context import Context
from earwitness.ui.key_names import key_name
from earwitness.ui.page import StudyPicker
from earwitness.ui.rating.closing import Closing
from earwitness.ui.rating.form import RatingForm, describe
from earwitness.ui.rating.guidelines import GuidelinesDialog
from earwitness.ui.rating.item_view import ItemView
from earwitness.ui.rating.pair_view import PairView
from earwitness.ui.team.sending_back import send_back
from earwitness.ui.widgets.autosave import Autosave
from earwitness.ui.widgets.basic import STRETCH, bar, card, column, field, holding, row
from earwitness.ui.widgets.coded_reader import CodedReader
from earwitness.ui.widgets.controls import KeyHint, Pill, Readout, WrappingButton
from earwitness.ui.widgets.messages import inform
from earwitness.ui.widgets.reader import Mark
from earwitness.workflows.rating.rating_session import RatingSession

_HINTS = ("submit", "undo", "skip", "not_applicable", "flag", "guidelines")
_BY_KEY = {command.key: command.name for command in COMMANDS if command.page == "Rate" and command.key}


class _Place(NamedTuple):
    item: str
    question: int


_NOWHERE = _Place("", -1)


class RatingScreen(QWidget):
    def __init__(self, context: Context, session: RatingSession) -> None:
        super().__init__()
        self._context = context
        self.session = session
        self._shown = _NOWHERE
        self._pointed = 0  # the turn that Space would mark
        self._pending = session.tally.pending
        self._note_shown = ""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Rating screen")

        self.picker = StudyPicker(context, "Rate")
        self.blind = Pill()
        self.state = Pill()
        self.picker.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.count = Readout(13)
        self._bar = bar("Items rated")
        self.status = Readout(12)
        self._bar.setFixedWidth(160)
        is_coded = any(criterion.marks_passages for criterion in session.rubric.criteria)
        size = context.settings.text_size
        self.item_view = PairView(size) if session.is_side_by_side else ItemView(size, is_coded)
        self.reader = self.item_view.reader
        self.reader.mutes_interviewer = all(c.target is not Target.INTERVIEWER_TURN for c in session.rubric.criteria)
        self.reader.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.reader.installEventFilter(self)
        self.reader.turn_clicked.connect(lambda turn: self.perform(partial(self._choose_turn, turn)))
        self.form = RatingForm(session, self.perform)
        if isinstance(self.reader, CodedReader):
            self.form.mark_in(self.reader)
        self.note = field("Note", f"Note ({reserved_keys.NOTE})")
        self.note.editingFinished.connect(self.save_typing)
        self.closing = Closing(
            lambda position: self.perform(partial(session.go_to, position)),
            partial(self.do, "undo"),
            partial(self.do, "compare"),
            partial(send_back, context) if context.project.packet else None,
        )
        self.hints = {name: KeyHint(BY_NAME[name]) for name in _HINTS}
        self.hints |= {name: KeyHint(BY_NAME[name], "") for name in ("back", "forward")}
        for name, hint in self.hints.items():
            hint.clicked.connect(lambda _=False, name=name: self.do(name))

        for watched in (*self.form.editors, self.closing.skipped):
            watched.installEventFilter(self)

        self._pages = QStackedWidget()
        self._pages.addWidget(self._item_with_form(is_coded))
        self._pages.addWidget(self.closing)
        moves = row(self.hints["back"], self.hints["forward"], spacing=4)
        self.setLayout(
            column(
                row(self.picker, self.blind, self.state, (self.count, 1), self._bar, 4, moves),
                (self._pages, 1),
                row(*(self.hints[name] for name in _HINTS), (self.status, 1), spacing=9),
                spacing=10,
            )
        )
        self._autosave = Autosave(self, self._stash_typing)
        self.note.textEdited.connect(self._autosave.typed)
        self.form.typed.connect(self._autosave.typed)
        context.restyled.connect(self._restyle)

    def _item_with_form(self, is_coded: bool) -> QWidget:
        """Sets the form beside the item, or under a pair, which needs the whole width."""
        if self.session.is_side_by_side:
            self.note.setFixedWidth(170)
            panel = card(row((self.form, 1), column(STRETCH, self.note, margins=(0, 0, 11, 8)), spacing=0), padding=3)
            panel.setFixedHeight(self.form.height_under_a_pair)
            return holding(column((self.item_view, 1), panel, spacing=10))
        panel = card((self.form, 1), row(self.note, margins=(14, 0, 14, 13)), padding=3)
        panel.setFixedWidth(300 if is_coded else 370)  # The codes in the margin need the room.
        return holding(row((card(self.item_view, padding=4), 1), panel, spacing=14))

    @property
    def focus_target(self) -> QWidget:
        """The widget that should have the keyboard."""
        if self.session.item is None:
            return self.closing.skipped if self.session.tally.skipped else self
        return self.form.input.editor or self

    def begin(self) -> None:
        """Shows the first item, with some help for a rater who has not rated yet."""
        self._display()
        if self._context.project.packet and not self.session.tally.done:
            self._guidelines()
        if not self.session.tally.done:
            self.status.show_text(f"Space scrolls {'both sides' if self.session.is_side_by_side else 'the excerpt'}.")

    def take_in_changes(self) -> None:
        """Shows changes made elsewhere, unless the rater is typing."""
        if not self._is_typing:
            self.session.refresh()
            self._pending = self.session.tally.pending
            self._display()

    def do(self, name: str) -> None:
        """Runs the command of this name, if it applies."""
        session = self.session
        anywhere: dict[str, Callable[[], object]] = {
            "undo": self._undo,
            "back": session.back,
            "resume": session.resume,
            "compare": lambda: session.compare() if session.may_compare else "There is no judge to compare with yet.",
            "guidelines": self._guidelines,
        }
        on_an_item: dict[str, Callable[[], object]] = {
            "submit": self._submit,
            "skip": session.skip,
            "not_applicable": session.not_applicable,
            "flag": session.toggle_flag,
            "forward": session.forward,
            "up": lambda: session.move_cursor(session.cursor - 1),
            "down": lambda: session.move_cursor(session.cursor + 1),
            "next_turn": partial(self._point, 1),
            "previous_turn": partial(self._point, -1),
            "mark_turn": lambda: self._choose_turn(self._pointed) if self._pointed else self._scroll(1),
        }
        if name in anywhere:
            self.perform(anywhere[name])
        elif session.item and name in on_an_item:
            self.perform(on_an_item[name])
        elif session.item and name == "note":
            self.note.setFocus()
            self.note.end(False)
        elif session.item and name == "find_option" and self.form.input.editor:
            self.form.input.editor.setFocus()

    def perform(self, action: Callable[[], object]) -> None:
        """Saves what was typed, runs the action, and only then changes the screen."""
        hold_back()
        saves = self.session.saves
        try:
            self._commit_typing()
            said = action()
        except InputError as error:
            self.status.show_text(error.cause, "bad")
        except StorageError as error:
            self.status.show_text("Not saved", "bad")
            if self._context.refusals is not None:
                self._context.refusals.append(str(error))
            elif not QApplication.activeModalWidget():  # A message takes the focus, which tries to save again.
                box = inform(self, "That was not saved. Everything before it was.", [str(error)], problem=True)
                again = box.addButton("Try again", QMessageBox.ButtonRole.AcceptRole)
                again.clicked.connect(lambda: QTimer.singleShot(0, self, partial(self.perform, action)))
                box.setDefaultButton(again)
        else:
            self._display()
            if isinstance(said, str):
                self.status.show_text(said)
            else:
                self.status.show_text("Saved" if self.session.saves > saves else "", "good")

    def save_typing(self) -> None:
        """Saves a note or an answer that has been typed but not yet saved."""
        if self._is_typing and not self._context.is_closed:
            self.perform(lambda: None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = key_name(event)
        if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self._scroll(1 if event.key() == Qt.Key.Key_PageDown else -1)
        elif self.session.item and not self.note.hasFocus() and self.form.input.take_key(event):
            return
        elif event.isAutoRepeat():
            return  # A key held down must not answer the next question, or the next item.
        elif event.key() == Qt.Key.Key_Escape or (self.note.hasFocus() and key == "Enter"):
            self.save_typing()
            self.setFocus()
        elif self.note.hasFocus():
            return
        elif self.session.item is None and key == "Enter":
            self.closing.go_on()
        elif self.session.item and (action := self.form.input.action_for(key)):
            self.perform(action)
        elif key in _BY_KEY:
            self.do(_BY_KEY[key])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Lets the keys rate when text has been selected, and undo and the arrows work from an empty field."""
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress:
            return False
        key = key_name(event)
        if watched is self.reader:
            if self.session.item and self.form.input.take_key(event):
                return True
            is_ours = bool(key.strip())
        elif watched is self.closing.skipped and key == "Enter":
            is_ours = True
        else:
            is_ours = key in ("Left", "Right", BY_NAME["undo"].key) and not self._field_is_in_use(watched)
        if is_ours:
            self.keyPressEvent(event)
        return is_ours

    def _field_is_in_use(self, editor: QObject) -> bool:
        if isinstance(editor, QLineEdit):
            return editor.text() != editor.selectedText()
        return isinstance(editor, QPlainTextEdit) and bool(editor.toPlainText())

    @property
    def _is_typing(self) -> bool:
        if self.session.item is None or self._shown.item != self.session.item.id:
            return False
        return self.note.text().strip() != self._note_shown or self.form.input.is_edited

    def _commit_typing(self) -> None:
        if self._is_typing:
            if self.note.text().strip() != self._note_shown:
                self.session.set_note(self.note.text())
                self._note_shown = self.note.text().strip()
            self.form.input.commit()
        self.session.stash()

    def _stash_typing(self) -> None:
        if self._context.is_closed or self.session.item is None:
            return
        note = self.note.text() if self.note.text().strip() != self._note_shown else None
        text = self.form.input.typed_text() if self.form.input.is_edited else None
        try:
            self.session.stash(note, text)
        except EarwitnessError as error:  # Leaving the field meets the same error, and offers to try again.
            self.status.show_text(error.cause if isinstance(error, InputError) else "Not saved", "bad")

    def _scroll(self, pages: int) -> None:
        for reader in (self.reader, *self.item_view.panes):
            scroll = reader.verticalScrollBar()
            scroll.setValue(scroll.value() + pages * scroll.pageStep() * 4 // 5)

    def _submit(self) -> str | None:
        cursor = self.session.cursor
        self.session.has_overruled = False
        if self.session.submit() or self.session.cursor != cursor:
            return "Saved in place of the answer from another window." if self.session.has_overruled else None
        return "Answer this question first."

    def _undo(self) -> str:
        undone = self.session.undo()
        return f"Undid {undone}." if undone else "There is nothing to undo."

    def _guidelines(self) -> None:
        GuidelinesDialog(self, self.session.rubric, self._context.settings.text_size).open()

    def _restyle(self) -> None:
        self.item_view.restyle(self._context.settings.text_size)
        for entry in self.form.findChildren(WrappingButton):
            entry.restyle()

    def _choose_turn(self, turn: int) -> None:
        if self.session.question.criterion.marks_turns:
            self.session.toggle_turn(turn)
        else:
            self.session.move_cursor(_asked_turns(self.session)[turn])

    def _point(self, step: int) -> None:
        """Moves to the next or previous of the turns that the current criterion is about."""
        question = self.session.question
        turns = list(_asked_turns(self.session))
        if not turns:
            return
        current = self._pointed if question.criterion.marks_turns else question.turns[0]
        index = turns.index(current) + step if current else 0
        turn = turns[max(0, min(index, len(turns) - 1))]
        if question.criterion.marks_turns:
            self._pointed = turn
            self.reader.scroll_to(turn)
        else:
            self._choose_turn(turn)

    def _display(self) -> None:
        session = self.session
        self._show_progress()
        self._show_state()
        has_ended = session.item is None
        if self._pages.currentIndex() != int(has_ended):
            self._pages.setCurrentIndex(int(has_ended))
            for name in set(_HINTS) - {"undo", "guidelines"}:
                self.hints[name].setVisible(not has_ended)
        if session.item is None:
            self._shown = _NOWHERE
            self.closing.display(session)
            self.focus_target.setFocus()
            return
        place = _Place(session.item.id, session.cursor)
        is_new_item = place.item != self._shown.item
        has_moved = place != self._shown
        self._shown = place
        if is_new_item:
            self.item_view.show_item(session.item.view)
        if is_new_item or self.note.text().strip() != session.note:
            self.note.setText(session.note)
            self.note.setCursorPosition(0)
        self._note_shown = self.note.text().strip()
        self.form.display(moved=has_moved)
        if has_moved:
            self._pointed = 0
            self.focus_target.setFocus()
            if len(session.question.turns) == 1:
                self.reader.scroll_to(session.question.turns[0])
        self.reader.set_marks(_marks(session, self._pointed))

    def _show_progress(self) -> None:
        session = self.session
        tally = session.tally
        if tally.pending != self._pending:
            self._context.rated.emit(tally.pending - self._pending)
            self._pending = tally.pending
        if session.item:
            where = f"{session.position:,} of {tally.total:,}"
        else:
            where = f"{tally.done:,} of {tally.total:,} rated"
        left = session.seconds_left
        self.count.show_text(f"{where} · {time_left(left)}" if left and tally.pending else where)
        self._bar.setMaximum(tally.total)
        self._bar.setValue(tally.done)

    def _show_state(self) -> None:
        session = self.session
        has_judge = bool(session.judge and session.judge.answers)
        self.blind.show_text(_blindness(session, has_judge), caution=not session.is_blind and not session.is_practice)
        states = []
        if session.state is State.DONE:
            states.append("Submitted")
        elif session.state is State.SKIPPED:
            states.append("Skipped")
        if has_judge and not session.is_practice:
            states.append("Judge shown")
        if session.flagged:
            states.append("Flagged")
        self.state.show_text(" · ".join(states), caution=True)
        self.hints["submit"].rename("Next" if session.state is State.DONE else BY_NAME["submit"].text)
        self.hints["flag"].setChecked(session.flagged)
        self.hints["submit"].setChecked(bool(session.item) and session.is_complete)


def _blindness(session: RatingSession, has_judge: bool) -> str:
    if not session.item:
        return ""
    if session.is_practice:
        return "Practice"
    if session.is_key:
        return "Gold"
    if has_judge:
        return ""
    return "Blind" if session.is_blind else "Others' answers seen"


def _asked_turns(session: RatingSession) -> dict[int, int]:
    """Returns the turns that the current criterion is about, each with the index of its question."""
    current = session.question
    found = {}
    for index, question in enumerate(session.questions):
        if question.criterion is current.criterion and question.facet == current.facet:
            for turn in question.turns:
                found[turn] = index
    return found


def _marks(session: RatingSession, pointed_at: int) -> dict[int, Mark]:
    """Returns how each turn is shown while the current criterion is about it."""
    question = session.question
    criterion = question.criterion
    marked = session.marked_turns(question)
    found = {}
    for number, (turn, index) in enumerate(_asked_turns(session).items(), 1):
        slot = Slot(criterion.name, turn, question.facet)
        judge = ""
        if session.judge and slot in session.judge.answers:
            judge = f"{session.judge.title}: {describe(criterion, session.judge.answers[slot])}"
        if criterion.marks_turns:
            key = str(number) if number <= 9 else ""
            caption = "✓ Marked" if turn in marked else ""
            found[turn] = Mark(key, caption, turn in marked, turn == pointed_at, judge)
        else:
            own = describe(criterion, session.answers.get(slot))
            found[turn] = Mark("", own, index == session.cursor, judge=judge)
    return found

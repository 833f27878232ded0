"""One person rating one study. It shows a rating session, which holds only what the rater may see."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QApplication,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QStackedWidget,
    QWidget,
)

from earwitness.domain.errors import EarwitnessError, InputError, StorageError
from earwitness.domain.progress import hold_back
from earwitness.domain.rating import reserved_keys
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.rubric import Target
from earwitness.ui.actions import BY_NAME, COMMANDS
from earwitness.ui.context import Context
from earwitness.ui.key_names import is_shifted, key_name
from earwitness.ui.rating.asked_turns import TurnPointer
from earwitness.ui.rating.bars import BottomBar, TopBar
from earwitness.ui.rating.bookmark import Bookmark
from earwitness.ui.rating.closing import Closing
from earwitness.ui.rating.find_bar import FindBar
from earwitness.ui.rating.form import RatingForm
from earwitness.ui.rating.guidelines import GuidelinesDialog
from earwitness.ui.rating.item_list import ItemListDialog
from earwitness.ui.rating.item_view import ItemView
from earwitness.ui.rating.item_with_form import ItemWithForm
from earwitness.ui.rating.narrator import Narrator
from earwitness.ui.rating.pair_view import PairView
from earwitness.ui.team.sending_back import send_back
from earwitness.ui.widgets.announcing import announce
from earwitness.ui.widgets.autosave import Autosave
from earwitness.ui.widgets.basic import column, field
from earwitness.ui.widgets.coded_reader import CodedReader
from earwitness.ui.widgets.messages import inform
from earwitness.ui.widgets.theme import enlarge
from earwitness.workflows.rating.own_items import Which
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.rating.reading_places import ReadingPlaces

_BY_KEY = {command.key: command.name for command in COMMANDS if command.page == "Rate" and command.key}
_PAGE_KEYS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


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
        self._pending = session.tally.pending
        self._note_shown = ""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Rating screen")

        self._top = TopBar(context, self.do)
        self._bottom = BottomBar(self.do)
        self.picker = self._top.picker
        self.blind = self._top.blind
        self.state = self._top.state
        self.count = self._top.count
        self.status = self._bottom.status
        self.item_view = _view_for(session, context.settings.text_size)
        self.reader = self.item_view.reader
        self.reader.mutes_interviewer = all(c.target is not Target.INTERVIEWER_TURN for c in session.rubric.criteria)
        self.reader.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._pointer = TurnPointer(session, self.reader)
        self.reader.turn_clicked.connect(lambda turn: self.perform(partial(self._pointer.choose, turn)))
        self._bookmark = Bookmark(self.item_view, ReadingPlaces(context.settings, session.rater))
        self.find_bar = FindBar(lambda: self.item_view.readers)
        self.find_bar.left.connect(lambda: self.focus_target.setFocus())
        self.form = RatingForm(session, self.perform)
        if isinstance(self.reader, CodedReader):
            self.form.mark_in(self.reader)
        self._narrator = Narrator(self, session, self.form)
        self.note = field("Note", f"Note ({reserved_keys.NOTE})")
        self.note.editingFinished.connect(self.save_typing)
        self.closing = Closing(
            lambda position: self.perform(partial(session.go_to, position)),
            partial(self.do, "undo"),
            partial(self.do, "compare"),
            partial(send_back, context) if context.project.packet and not context.is_linked else None,
        )
        self.item_with_form = ItemWithForm(self.item_view, self.form, self.note)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.item_with_form)
        self._pages.addWidget(self.closing)
        self.setLayout(column(self._top, self.find_bar, (self._pages, 1), self._bottom, spacing=10))
        self._take_keys()
        self._autosave = Autosave(self, self._stash_typing)
        self.note.textEdited.connect(self._autosave.typed)
        self.form.typed.connect(self._autosave.typed)
        self._restyle()
        context.restyled.connect(self._restyle)

    def _take_keys(self) -> None:
        """Claims keys from widgets that would keep them. A shortcut comes before a button, but not before typing."""
        for watched in (self.reader, *self.form.editors, self.closing.skipped):
            watched.installEventFilter(self)
        for key, pages in (("Space", 1), ("Shift+Space", -1)):
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._scroll, pages))
        for name in ("items", "find"):
            QShortcut(QKeySequence(BY_NAME[name].key), self, autoRepeat=False).activated.connect(partial(self.do, name))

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

    def leave(self) -> None:
        """Saves what has been typed, and how far the item has been read."""
        self.save_typing()
        self._bookmark.save()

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
            "items": partial(self._list_items, Which.ALL),
            "flagged_items": partial(self._list_items, Which.FLAGGED),
            "skipped_items": partial(self._list_items, Which.SKIPPED),
        }
        on_an_item: dict[str, Callable[[], object]] = {
            "submit": self._submit,
            "skip": session.skip,
            "not_applicable": session.not_applicable,
            "flag": session.toggle_flag,
            "forward": session.forward,
            "up": lambda: session.move_cursor(session.cursor - 1),
            "down": lambda: session.move_cursor(session.cursor + 1),
            "next_turn": partial(self._pointer.move, 1),
            "previous_turn": partial(self._pointer.move, -1),
            "mark_turn": self._pointer.mark,
        }
        if name in anywhere:
            self.perform(anywhere[name])
        elif session.item and name in on_an_item:
            self.perform(on_an_item[name])
        elif session.item and name == "find":
            self.find_bar.begin()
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
            announce(self, error.cause)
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
            self._display(said if isinstance(said, str) else "")
            if isinstance(said, str):
                self.status.show_text(said)
            else:
                self.status.show_text("Saved" if self.session.saves > saves else "", "good")

    def save_typing(self) -> None:
        """Saves a note or an answer that has been typed but not yet saved."""
        if self._is_typing and not self._context.is_closed:
            self.perform(lambda: None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._bookmark.save()  # A dialog that holds the screen may be closing.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = key_name(event)
        if event.key() in _PAGE_KEYS:
            self._scroll(_PAGE_KEYS[Qt.Key(event.key())])
        elif key == "Space":
            self._scroll(-1 if is_shifted(event) else 1)
        elif self.session.item and not self.note.hasFocus() and self.form.input.take_key(event):
            return
        elif event.isAutoRepeat():
            return  # A key held down must not answer the next question, or the next item.
        elif event.key() == Qt.Key.Key_Escape or (self.note.hasFocus() and key == "Enter"):
            self.save_typing()
            if event.key() == Qt.Key.Key_Escape:
                self.find_bar.leave()
            self.setFocus()
        elif self.note.hasFocus():
            return
        elif self.session.item is None and key == "Enter":
            self.closing.go_on()
        elif self.session.item and (action := self.form.input.action_for(key)):
            self.perform(action)
        elif is_shifted(event) and f"Shift+{key}" in _BY_KEY:
            self.do(_BY_KEY[f"Shift+{key}"])
        elif key in _BY_KEY:
            self.do(_BY_KEY[key])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Lets the keys rate when text has been selected, and undo, Space and the arrows work from an empty field."""
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress:
            return False
        key = key_name(event)
        if watched is self.reader:
            if self.session.item and self.form.input.take_key(event):
                return True
            is_ours = bool(key.strip())
        elif watched is self.closing.skipped and (key == "Enter" or event.text().isalpha()):
            is_ours = True
        else:
            is_ours = key in ("Left", "Right", "Space", BY_NAME["undo"].key) and not self._field_is_in_use(watched)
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
        areas: Sequence[QAbstractScrollArea] = self.item_view.readers
        if self.session.item is None:
            areas = [self.closing.skipped]
        elif self.form.area.hasFocus():
            areas = [self.form.area]
        for area in areas:
            scroll = area.verticalScrollBar()
            scroll.setValue(scroll.value() + pages * (scroll.pageStep() * 4 // 5))

    def _submit(self) -> str | None:
        cursor = self.session.cursor
        self.session.has_overruled = False
        if self.session.submit():
            self._bookmark.forget()
        elif self.session.cursor == cursor:
            return "Answer this question first."
        return "Saved in place of the answer from another window." if self.session.has_overruled else None

    def _undo(self) -> str:
        undone = self.session.undo()
        return f"Undid {undone}." if undone else "There is nothing to undo."

    def _guidelines(self) -> None:
        GuidelinesDialog(self, self.session.rubric, self._context.settings.text_size).open()

    def _list_items(self, which: Which) -> None:
        items = self.session.own_items()

        def go_to(position: int) -> None:
            self.perform(lambda: self.session.go_to(items.position_now(position)))

        ItemListDialog(self, items, which, self.session.position, go_to).open()

    def _restyle(self) -> None:
        self.item_view.restyle(self._context.settings.text_size)
        self.item_with_form.restyle()
        self.closing.restyle()
        self._bottom.restyle()
        enlarge(self.find_bar)
        self.find_bar.tint()

    def _display(self, message: str = "") -> None:
        """Shows the session. A screen reader is given the message first."""
        session = self.session
        if session.tally.pending != self._pending:
            self._context.rated.emit(session.tally.pending - self._pending)
            self._pending = session.tally.pending
        self._top.display(session)
        self._bottom.display(session)
        place = _Place(session.item.id, session.cursor) if session.item else _NOWHERE
        if place.item != self._shown.item:
            self.find_bar.leave()
            self._bookmark.leave()
        if self._pages.currentIndex() != int(session.item is None):
            self._pages.setCurrentIndex(int(session.item is None))
        if session.item:
            self._display_item(session.item, place)
            self._narrator.tell(message, self.state.accessibleName(), self._pointer.turn)
        else:
            self._shown = _NOWHERE
            self.closing.display(session)
            self.focus_target.setFocus()
            self._narrator.tell(message, self.closing.words, 0)

    def _display_item(self, item: Item, place: _Place) -> None:
        session = self.session
        is_new_item = place.item != self._shown.item
        has_moved = place != self._shown
        self._shown = place
        if is_new_item:
            self.item_view.show_item(item.view)
        if is_new_item or self.note.text().strip() != session.note:
            self.note.setText(session.note)
            self.note.setCursorPosition(0)
        self._note_shown = self.note.text().strip()
        self.form.display(moved=has_moved)
        if has_moved:
            self._pointer.reset()
            self.focus_target.setFocus()
        if is_new_item:
            self._bookmark.open(item.id)
        self._pointer.show()


def _view_for(session: RatingSession, size: int) -> ItemView | PairView:
    if session.is_side_by_side:
        return PairView(size)
    criteria = session.rubric.criteria
    return ItemView(size, any(criterion.marks_passages for criterion in criteria), session.rubric.roles_asked_of)

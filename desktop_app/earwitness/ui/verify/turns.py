"""A transcript's turns, with a cursor over them and an editor that opens in place."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit

from earwitness.domain.verify.edits import REDACTED, Turns
from earwitness.domain.verify.finding import Finding
from earwitness.ui.actions import printed
from earwitness.ui.transcripts.unblinded import passages
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.autosave import Autosave
from earwitness.ui.widgets.basic import is_enter, lines
from earwitness.ui.widgets.reader import Reader, direction_of
from earwitness.ui.widgets.theme import colours, font

EDITING_KEYS = (
    f"Enter keeps it · {printed('Ctrl+Enter')} splits here · {printed('Ctrl+R')} redacts the selection · Esc cancels"
)
_MOST_TINTED = 300
_PASSING = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)


class Words(NamedTuple):
    """A run of characters within one turn."""

    position: int  # of the turn, from 0
    start: int
    stop: int


def _units(text: str) -> int:
    """Returns the text's length as Qt counts it: in UTF-16, with a Windows line break as one character."""
    return len(text.replace("\r\n", "\n").encode("utf-16-le", "surrogatepass")) // 2


def _offset(text: str, units: int) -> int:
    """Turns a position that Qt gives into an index into the text."""
    if _units(text) == len(text):
        return units
    for at in range(min(units // 2, len(text)), len(text)):
        if _units(text[:at]) >= units:
            return at
    return len(text)


class TurnsView(Reader):
    """A reader with a pointer. `at` is the position of the turn that is pointed at, from 0."""

    moved = Signal()
    typed = Signal(int, str, int)  # a turn's position, its new text, and where to split it (0: nowhere)
    paused = Signal(int, str)  # while typing, for what has been typed to be saved
    editing_ended = Signal()

    def __init__(self, size: int) -> None:
        self.turns: Turns = ()
        self.at = self._anchor = 0
        self._editing: int | None = None
        self._found: Words | None = None  # selected by a search, and not by the user
        self.clicked_at: Words | None = None  # until the pointer moves, or that place has been played
        self._tints: list[QTextEdit.ExtraSelection] = []
        self._spoken: Words | None = None
        super().__init__("Transcript", size)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.editor = lines("Text of the turn")
        self.editor.setParent(self.viewport())
        self.editor.setProperty("look", "inline")
        self.editor.installEventFilter(self)
        self.editor.hide()
        self._autosave = Autosave(self, lambda: self.paused.emit(self._editing, self._typed_text()))
        self.editor.textChanged.connect(self._autosave.typed)
        self.verticalScrollBar().valueChanged.connect(self._place_editor)

    @property
    def span(self) -> range:
        """The positions of the turns that the pointer takes in."""
        return range(min(self.at, self._anchor), max(self.at, self._anchor) + 1)

    @property
    def is_editing(self) -> bool:
        return self._editing is not None

    def show_turns(self, turns: Turns, is_another: bool) -> None:
        """Shows these turns. The pointer and the scroll bar stay where they are, unless this is another transcript."""
        if is_another or turns != self.turns:
            self._close_editor()
            self.turns = turns
            self.clicked_at = self._spoken = None
            if is_another:
                self.at = self._anchor = 0
                self.show_passages(passages(turns))
            else:
                self.update_passages(passages(turns))
                self.at = min(self.at, len(turns) - 1)
                self._anchor = min(self._anchor, len(turns) - 1)
                self._unselect()

    def point_at(self, index: int, extend: bool = False) -> None:
        """Moves the pointer to a turn and scrolls to it. With `extend`, the span reaches from where it began."""
        self.at = max(0, min(index, len(self.turns) - 1))
        self.clicked_at = None
        if not extend:
            self._anchor = self.at
        self._unselect()
        self.scroll_to(self.at + 1)
        self.viewport().update()
        self.moved.emit()

    def _unselect(self) -> None:
        if self.textCursor().hasSelection():
            scrolled = self.verticalScrollBar().value()
            self.setTextCursor(QTextCursor(self.document()))
            self.verticalScrollBar().setValue(scrolled)

    def selected_words(self) -> Words | None:
        """Returns the selected characters, if the selection is within the text of one turn."""
        return self._words_under(self.textCursor()) if self.textCursor().hasSelection() else None

    def _words_under(self, cursor: QTextCursor) -> Words | None:
        block = self.document().findBlock(cursor.selectionStart())
        if block != self.document().findBlock(cursor.selectionEnd()) or block.blockNumber() % 2 == 0:
            return None
        index = block.blockNumber() // 2
        text = self.turns[index].text
        start = _offset(text, cursor.selectionStart() - block.position())
        stop = _offset(text, cursor.selectionEnd() - block.position())
        return Words(index, start, stop)

    def chosen_place(self) -> Words | None:
        """Returns where the user has put the cursor, in the editor or by a selection or a click."""
        if self._editing is None:
            return self.selected_words() or self.clicked_at
        offset = _offset(self._typed_text(), self.editor.textCursor().selectionStart())
        return Words(self._editing, offset, offset)

    def tint(self, findings: Sequence[Finding], current: Finding | None, stretch: Sequence[Words] = ()) -> None:
        """Tints every finding's own words, and all the turns of the current one unless that is the whole transcript.

        `stretch` is the text of the random sample that is being heard.
        """
        places: list[tuple[int, tuple[int, int] | None]] = [
            (finding.turns[0], finding.span) for finding in findings if finding.span
        ]
        if current and len(current.turns) < len(self.turns) and not current.span:
            places += [(number, None) for number in current.turns]
        elif current and current.suggestion:
            places += [(number, None) for number in current.turns[1:-1]]
            if len(current.turns) > 1:
                places.append((current.turns[-1], (0, current.suggestion.stop.offset)))
        self._tints = []
        for number, span in places[-_MOST_TINTED:]:
            self._tints.append(self._painted(number, span, colours().caution_tint))
            self._tints[-1].format.setFontUnderline(bool(span))
        for position, start, stop in stretch:
            self._tints.append(self._painted(position + 1, (start, stop), colours().people_tint))
            self._tints[-1].format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DashUnderline)
        self._show_tints()

    def show_spoken(self, word: Words | None, follow: bool = False) -> None:
        """Highlights the word that is being said. With `follow`, it is kept in view."""
        if word == self._spoken:
            return
        self._spoken = word
        self._show_tints()
        if word and follow:
            self.scroll_to_words(word)

    def scroll_to_words(self, words: Words) -> None:
        """Scrolls to a place in a turn, unless it is in view. A turn may be longer than the window."""
        self.set_through(words.position + 2)
        area = self.cursorRect(self._cursor_on(words.position + 1, (words.start, words.start)))
        if area.top() < 0 or area.bottom() > self.viewport().height():
            scroll = self.verticalScrollBar()
            scroll.setValue(scroll.value() + area.top() - self.viewport().height() // 5)

    def _show_tints(self) -> None:
        selections = list(self._tints)
        if self._spoken:
            position, start, stop = self._spoken
            selections.append(self._painted(position + 1, (start, stop), colours().people))
            selections[-1].format.setForeground(QColor(colours().on_people))
        self.setExtraSelections(selections)

    def _painted(self, number: int, span: tuple[int, int] | None, colour: str) -> QTextEdit.ExtraSelection:
        self.set_through(number + 1)
        selection = QTextEdit.ExtraSelection()
        selection.cursor = self._cursor_on(number, span)
        selection.format.setBackground(QColor(colour))
        return selection

    def begin_editing(self) -> None:
        """Opens the editor over the turn that is pointed at, at any words selected or clicked in it."""
        words = self.selected_words() or self.clicked_at
        self._editing = self.at
        self._anchor = self.at
        text = self.turns[self.at].text
        self.scroll_to(self.at + 1)
        self.editor.setFont(font(self._size))
        option = self.editor.document().defaultTextOption()
        option.setTextDirection(direction_of(text))
        self.editor.document().setDefaultTextOption(option)
        self.editor.setPlainText(text)
        cursor = self.editor.textCursor()
        start = stop = len(text)
        if words and words.position == self.at:
            start = words.start
            stop = words.stop
        cursor.setPosition(_units(text[:start]))
        cursor.setPosition(_units(text[:stop]), QTextCursor.MoveMode.KeepAnchor)
        self.editor.setTextCursor(cursor)
        self._place_editor()
        self.editor.show()
        self.editor.setFocus()

    def type_over(self, text: str) -> bool:
        """Replaces words that the user has selected, as any editor would, and returns whether there were any.

        The key would otherwise be taken for a command.
        """
        words = self.selected_words()
        if words is None or (words == self._found and text):
            return False
        self.at = words.position
        self.begin_editing()
        self.editor.insertPlainText(text)
        return True

    def select_next(self, terms: Sequence[str]) -> bool:
        """Selects the next place after the pointer where one of these starts a word, going round to the top.

        Returns whether there is one.
        """
        pattern = re.compile("|".join(rf"(?<!\w){re.escape(term)}\w*" for term in terms) or "(?!)", re.IGNORECASE)
        places = []
        for index, turn in enumerate(self.turns):
            for found in pattern.finditer(turn.text):
                places.append(Words(index, *found.span()))
        if not places:
            return False
        selected = self.selected_words()
        here = (selected.position, selected.start) if selected else (self.at, -1)
        later = [place for place in places if (place.position, place.start) > here]
        words = later[0] if later else places[0]
        self.point_at(words.position)
        self.setTextCursor(self._cursor_on(words.position + 1, (words.start, words.stop)))
        self._found = words
        return True

    def _cursor_on(self, number: int, span: tuple[int, int] | None) -> QTextCursor:
        text = self.turns[number - 1].text
        block = self.document().findBlockByNumber(2 * number - 1)
        start, stop = span or (0, len(text))
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + _units(text[:start]))
        cursor.setPosition(block.position() + _units(text[:stop]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def finish_editing(self, split: bool = False) -> None:
        """Closes the editor and emits what was typed. With `split`, the turn is to be cut at the text cursor."""
        index = self._editing
        if index is None:
            return
        text = self._typed_text()
        cut = _offset(text, self.editor.textCursor().position()) if split else 0
        if split and not (text[:cut].strip() and text[cut:].strip()):
            return  # There is nothing to split off, and the next letters typed must not become commands.
        is_changed = self.editor.document().isModified()
        self._close_editor()
        self.typed.emit(index, text if is_changed else self.turns[index].text, cut)

    def _typed_text(self) -> str:
        """Returns the editor's text. `toPlainText` would turn no-break spaces into plain ones."""
        return self.editor.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def _close_editor(self) -> None:
        if self._editing is not None:
            self._autosave.stop()
            self._editing = None
            had_focus = self.editor.hasFocus()
            if had_focus:
                self.setFocus()
            self.editor.hide()
            self.editing_ended.emit()

    def _place_editor(self) -> None:
        if self._editing is not None:
            area = self.area_of(self._editing + 1)
            room = self.viewport().height()
            height = min(area.height() + self._size, room - 12)
            top = max(6, min(area.top() + self._size + 6, room - height - 6))
            self.editor.setGeometry(QRect(area.left(), top, area.width(), height))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._editing is not None and watched is self.editor:
            if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.KeyPress:
                return self._editor_key(event)
            if isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() not in _PASSING:
                self.finish_editing()
        return super().eventFilter(watched, event)

    def _editor_key(self, event: QKeyEvent) -> bool:
        held = event.modifiers()
        key = event.key()
        control = bool(held & Qt.KeyboardModifier.ControlModifier)
        if key == Qt.Key.Key_Escape:
            self._close_editor()
        elif is_enter(event) and not held & Qt.KeyboardModifier.ShiftModifier:
            if not event.isAutoRepeat():
                self.finish_editing(split=control)
        elif control and key == Qt.Key.Key_R:
            if self.editor.textCursor().hasSelection():
                self.editor.insertPlainText(REDACTED)
        else:
            return False
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """What the editor passes over must not reach the page, where letters decide."""
        if self._editing is None:
            super().keyPressEvent(event)

    def _index_at(self, point: QPoint) -> int:
        return self.cursorForPosition(point).blockNumber() // 2

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position().toPoint())
        self._found = None
        self.finish_editing()
        if event.button() is Qt.MouseButton.LeftButton or index not in self.span:
            extend = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self.at = index
            if not extend:
                self._anchor = index
            self.viewport().update()
            self.moved.emit()
            if extend:
                return
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        cursor = self.textCursor()
        self.clicked_at = self._words_under(self.cursorForPosition(event.position().toPoint()))
        if cursor.hasSelection():
            self._anchor = self.document().findBlock(cursor.anchor()).blockNumber() // 2
            self.at = self.document().findBlock(cursor.position()).blockNumber() // 2
            self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_editor()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.turns:
            area = self.area_of(self.span[0] + 1).united(self.area_of(self.span[-1] + 1))
            with QPainter(self.viewport()) as painter:
                painting.box(
                    painter, area.intersected(self.viewport().rect().adjusted(0, -9, 0, 9)), "", colours().people
                )
        super().paintEvent(event)

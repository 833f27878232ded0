"""Turns, set for reading."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit

from earwitness.domain.characters import runs_right_to_left
from earwitness.domain.studies.shown_turns import ShownTurn
from earwitness.domain.transcripts.transcript import Role
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.document_view import TextView, text_format
from earwitness.ui.widgets.theme import colours, font, reading_size

_MEASURE = 76  # characters of average width, at most
_INSET = 22
_AT_ONCE = 40  # turns
_MOST_HIGHLIGHTS = 500
_ASTRIDE = 16  # pixels, of a judge's answer that a large heading leaves no room for, and that goes above it
_BREAKS = re.compile("\r\n|[\r\n\u2029\ufdd0\ufdd1]")  # Qt would start a block or a frame at these.


class Mark(NamedTuple):
    """How a turn is shown while a criterion is about it."""

    key: str = ""
    caption: str = ""
    chosen: bool = False
    pointed_at: bool = False
    judge: str = ""


def heading_ink(role: Role) -> str:
    """Returns the colour of the heading over one of this role's turns."""
    return colours().people if role is Role.PARTICIPANT else colours().muted


def direction_of(text: str) -> Qt.LayoutDirection:
    """Returns the direction of most of a text's words. Left to itself, Qt follows the first letter."""
    return Qt.LayoutDirection.RightToLeft if runs_right_to_left(text) else Qt.LayoutDirection.LeftToRight


class Reader(TextView):
    """Shows turns at a readable width. Each is two blocks, a heading and the text. Turns are numbered from 1."""

    turn_clicked = Signal(int)
    beside = 0  # pixels that are kept free on the right

    def __init__(self, name: str, size: int) -> None:
        super().__init__(name)
        self.mutes_interviewer = True
        self._passages: Sequence[ShownTurn] = ()
        self.marks: Mapping[int, Mark] = {}
        self._terms: Sequence[str] = ()
        self._turns_set = 0  # how many of the passages are in the document
        self._setting = QTimer(self, singleShot=True, interval=5)
        self._setting.timeout.connect(lambda: self.set_through(self._turns_set + _AT_ONCE))
        self.document().setDocumentMargin(_INSET)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.restyle(size)

    def restyle(self, size: int) -> None:
        """Sets the text again, at this size and in the present theme."""
        tokens = colours()
        self._size = max(11, min(32, size))
        self.heading_size = max(11, min(self._size - 4, reading_size(12)))
        self._heading = {role: text_format(self.heading_size, heading_ink(role), 600) for role in Role}
        self._ink = text_format(self._size, tokens.ink)
        self._muted = text_format(self._size, tokens.muted)
        self._above = QTextBlockFormat()
        self._above.setTopMargin(self._size)
        self._body = {}
        for direction in (Qt.LayoutDirection.LeftToRight, Qt.LayoutDirection.RightToLeft):
            body = self._body[direction] = QTextBlockFormat()
            body.setTopMargin(4)
            body.setLineHeight(130, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
            body.setLayoutDirection(direction)
        self._fit_measure()
        self.show_passages(self._passages, self.marks)

    def show_passages(self, passages: Sequence[ShownTurn], marks: Mapping[int, Mark] | None = None) -> None:
        """Replaces the text, and goes to the top. The first turns are set now, and the rest soon after."""
        self._passages = passages
        self.marks = marks or {}
        self._terms = ()
        self.setExtraSelections([])
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        cursor.setBlockFormat(QTextBlockFormat())
        self._turns_set = 0
        self.set_through(_AT_ONCE)
        cursor.endEditBlock()
        if self.textCursor().position() or self.textCursor().anchor():
            start = QTextCursor(self.document())
            start.setKeepPositionOnInsert(True)  # It then stays here from item to item, which saves moving it.
            self.setTextCursor(start)
        self.verticalScrollBar().setValue(0)

    def set_through(self, turn: int) -> None:
        """Puts the turns up to this one into the document.

        A long transcript is set a part at a time, so this is called before the text of a turn is looked for.
        """
        if min(turn, len(self._passages)) <= self._turns_set:
            return
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        for heading, body in map(self._styled, self._passages[self._turns_set : turn]):
            if self._turns_set:
                cursor.insertBlock(self._above)
            cursor.insertText(*heading)
            cursor.insertBlock(self._body[direction_of(body[0])])
            cursor.insertText(*body)
            self._turns_set += 1
        cursor.endEditBlock()
        if self._turns_set < len(self._passages):
            self._setting.start()
        elif self._terms:
            self._mark_terms()

    def update_passages(self, passages: Sequence[ShownTurn]) -> None:
        """Sets only what differs, and stays where it is scrolled to."""
        scrolled = self.verticalScrollBar().value()
        pairs = zip(self._passages, passages, strict=False)
        changed = [index for index, (old, new) in enumerate(pairs) if old != new]
        if len(passages) != len(self._passages) or len(changed) > 200:
            self.show_passages(passages, self.marks)
            self.area_of(len(passages))  # This lays it all out, so that the scroll bar reaches.
        else:
            self.set_through(len(passages))
            self._passages = passages
            for index in changed:
                for number, (text, style) in enumerate(self._styled(passages[index]), 2 * index):
                    cursor = QTextCursor(self.document().findBlockByNumber(number))
                    cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                    cursor.insertText(text, style)
                cursor.setBlockFormat(self._body[direction_of(passages[index].text)])
        self.verticalScrollBar().setValue(scrolled)

    def _styled(self, passage: ShownTurn) -> tuple[tuple[str, QTextCharFormat], tuple[str, QTextCharFormat]]:
        heading, role, text = passage
        ink = self._muted if role is not Role.PARTICIPANT and self.mutes_interviewer else self._ink
        return (_BREAKS.sub(" ", heading), self._heading[role]), (_BREAKS.sub("\u2028", text), ink)

    def set_marks(self, marks: Mapping[int, Mark]) -> None:
        """Replaces the marks, which are given by the number of their turn."""
        if marks != self.marks:
            self.marks = marks
            self.viewport().update()

    def highlight(self, terms: Sequence[str]) -> None:
        """Marks the search terms, and scrolls to the first."""
        self._terms = terms
        if terms:
            self.set_through(self._first_turn_with(terms))
        if found := self._mark_terms():
            self.scroll_to(min(selection.cursor.blockNumber() for selection in found) // 2 + 1)

    def _first_turn_with(self, terms: Sequence[str]) -> int:
        """Returns the number of the first turn that holds any of the terms, or 0 if none does."""
        wanted = [term.casefold() for term in terms]
        for number, passage in enumerate(self._passages, 1):
            text = passage.text.casefold()
            if any(term in text for term in wanted):
                return number
        return 0

    def _mark_terms(self) -> list[QTextEdit.ExtraSelection]:
        found: list[QTextEdit.ExtraSelection] = []
        for term in self._terms:
            cursor = QTextCursor(self.document())
            while len(found) < _MOST_HIGHLIGHTS:
                cursor = self.document().find(term, cursor)
                if cursor.isNull():
                    break
                selection = QTextEdit.ExtraSelection()
                selection.cursor = cursor
                selection.format.setBackground(QColor(colours().caution_tint))
                selection.format.setFontUnderline(True)
                found.append(selection)
        self.setExtraSelections(found)
        return found

    def scroll_to(self, turn: int) -> None:
        """Scrolls to a turn, unless it is wholly in view."""
        area = self.area_of(turn)
        scroll = self.verticalScrollBar()
        if area.top() < 0 or area.bottom() > self.viewport().height():
            scroll.setValue(scroll.value() + area.top() - self.viewport().height() // 5)

    def area_of(self, turn: int) -> QRect:
        """Returns the box around a turn, in the viewport's coordinates."""
        self.set_through(turn + 1)
        document = self.document()
        heading = document.findBlockByNumber(2 * turn - 2)
        top = document.documentLayout().blockBoundingRect(heading).top() - 6
        bottom = document.documentLayout().blockBoundingRect(heading.next()).bottom() + 7
        return QRect(
            _INSET - 12,
            round(top) - self.verticalScrollBar().value(),
            self.viewport().width() - 2 * _INSET + 24,
            round(bottom - top),
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_measure()
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.marks:
            with QPainter(self.viewport()) as painter:
                for turn, mark in self.marks.items():
                    area = self.area_of(turn)
                    if area.intersects(event.rect()):
                        self._paint_mark(painter, area, turn, mark)
        super().paintEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() is Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            point = event.position().toPoint()
            for turn in self.marks:
                if self.area_of(turn).contains(point):
                    self.turn_clicked.emit(turn)
                    break

    def _fit_measure(self) -> None:
        measure = QFontMetrics(font(self._size)).horizontalAdvance("an interview of some length ") * _MEASURE // 28
        side = max(0, (self.width() - measure - 2 * _INSET - 60 - self.beside) // 2)
        if (side, side + self.beside) != (self.viewportMargins().left(), self.viewportMargins().right()):
            self.setViewportMargins(side, 0, side + self.beside, 0)

    def _paint_mark(self, painter: QPainter, area: QRect, turn: int, mark: Mark) -> None:
        tokens = colours()
        if mark.pointed_at:
            edge = tokens.ink
        elif mark.chosen:
            edge = tokens.people
        else:
            edge = tokens.control
        painting.box(painter, area, tokens.people_tint if mark.chosen else "", edge)
        self.paint_beside_heading(painter, area, turn, mark)

    def paint_beside_heading(self, painter: QPainter, area: QRect, turn: int, mark: Mark) -> None:
        """Draws a mark's key, the judge's answer and the caption along the top of an area, clear of the heading."""
        size = max(12, self.heading_size)
        middle = area.top() + 7 + size * 5 // 8
        left = area.left() + 20 + painting.width(self._passages[turn - 1].heading, font(self.heading_size, 600))
        right = area.right() - 5
        if mark.key:
            cap_left = right - painting.cap_width(mark.key, size)
            right = painting.key_cap(painter, cap_left, middle, mark.key, mark.chosen, size).left() - 6
        line = QRect(left, middle - size // 2 - 4, right - left, size + 8)
        if mark.judge and size > _ASTRIDE and painting.pill_width(mark.judge, _ASTRIDE) > line.width():
            width = min(painting.pill_width(mark.judge, _ASTRIDE), area.width())
            above = QRect(area.right() - 5 - width, area.top() - _ASTRIDE, width, _ASTRIDE + 6)
            painting.pill(painter, above, mark.judge, caution=True, size=_ASTRIDE)
        elif mark.judge:
            small = painting.fitting(mark.judge, size, line.width() - 24).pixelSize()
            width = min(painting.pill_width(mark.judge, small), line.width())
            painting.pill(painter, line.adjusted(line.width() - width, 0, 0, 0), mark.judge, caution=True, size=small)
            line.adjust(0, 0, -width - 6, 0)
        caption = mark.caption
        if caption.startswith("✓") and painting.width(caption, font(size, 600)) > line.width():
            caption = "✓"  # The heading has the turn's number.
        painting.line(
            painter, line, caption, painting.fitting(caption, size, line.width()), colours().people, painting.RIGHT
        )

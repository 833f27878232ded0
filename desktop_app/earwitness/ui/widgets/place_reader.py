"""A reader that knows where each word of its turns is, and so where its user has read to."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate

from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QShowEvent, QTextBlock, QTextCursor, QTextLine
from PySide6.QtWidgets import QWidget

from earwitness.domain.passages.selection import Place
from earwitness.domain.studies.shown_turns import ShownTurn
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.reader import Mark, Reader, heading_ink
from earwitness.ui.widgets.theme import colours, font

TOP = Place(1, 0)
_AHEAD = 40  # turns, which is more than a window holds


def _positions_in(text: str) -> Sequence[int]:
    """Returns Qt's position for each offset in a turn. It counts an emoji twice, and the reader shows CR LF as one."""
    if text.isascii() and "\r" not in text:
        return range(len(text) + 1)
    widths = [2 if character > "\uffff" else 1 for character in text]
    for at in range(len(text) - 1):
        if text.startswith("\r\n", at):
            widths[at + 1] = 0
    return [0, *accumulate(widths)]


class PlaceReader(Reader):
    """Works in places, which are a turn and an offset. A turn's heading stays in view for as long as the turn does."""

    scrolled = Signal()  # and not just given other text, or put back where it was

    def __init__(self, name: str, size: int) -> None:
        self._positions: dict[int, Sequence[int]] = {}
        self._held: Place | None = None  # stays at the top through changes of size, until the text is scrolled
        self._is_arranging = False
        super().__init__(name, size)
        self.kept_heading = _KeptHeading(self)
        self.verticalScrollBar().valueChanged.connect(self._follow_scrolling)

    @property
    def passages(self) -> Sequence[ShownTurn]:
        """What is shown."""
        return self._passages

    def show_passages(self, passages: Sequence[ShownTurn], marks: Mapping[int, Mark] | None = None) -> None:
        self._positions = {}
        self._held = None
        with self._arranging():
            super().show_passages(passages, marks)

    def set_marks(self, marks: Mapping[int, Mark]) -> None:
        super().set_marks(marks)
        if self.kept_heading.turn:
            self.kept_heading.update()

    def restyle(self, size: int) -> None:
        place = self.reading_place
        super().restyle(size)
        self.read_from(place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        with self._arranging():
            super().resizeEvent(event)
            self._return_to_held()

    def showEvent(self, event: QShowEvent) -> None:
        with self._arranging():
            super().showEvent(event)  # The first time, Qt scrolls to the text cursor.
            self._return_to_held()

    # Where the user has read to

    @property
    def reading_place(self) -> Place:
        """The start of the first line that can be read."""
        if self._held:
            return self._held
        if not self.verticalScrollBar().value():
            return TOP
        place = self.place_at(QPoint(0, self._heading_height + self._size // 2))
        return self._place(self._block(place.turn).position() + self._line_of(place).textStart())

    def read_from(self, place: Place) -> None:
        """Scrolls a place to the top. One that the text does not have, as after a redaction, is the nearest to it."""
        if place > TOP and self._passages:
            turn = min(place.turn, len(self._passages))
            self._held = Place(turn, min(place.offset, len(self._passages[turn - 1].text)))
            with self._arranging():
                self._return_to_held()

    def _return_to_held(self) -> None:
        place = self._held
        if place and self.document().pageSize().width() > 0:  # There are no lines before the reader is first shown.
            self.set_through(place.turn + _AHEAD)
            self.document().size()  # This lays the text out, so the scroll bar reaches.
            top = self._line_at(place)[0] - self._heading_height
            if place.offset == 0:
                top = self.area_of(place.turn).top()
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + top)

    @contextmanager
    def _arranging(self) -> Iterator[None]:
        """Marks scrolling that is none of the user's doing."""
        was_arranging = self._is_arranging
        self._is_arranging = True
        try:
            yield
        finally:
            self._is_arranging = was_arranging
        if self.verticalScrollBar().value():
            self._keep_heading()

    def _follow_scrolling(self) -> None:
        if not self._is_arranging:
            self._held = None
            self._keep_heading()
            self.scrolled.emit()
        elif not self.verticalScrollBar().value():
            self._keep_heading()

    @property
    def _heading_height(self) -> int:
        return self.heading_size * 5 // 4 + 10

    def _keep_heading(self) -> None:
        """Covers the top of the text with the heading of the turn there, if that has been scrolled away."""
        turn = 0
        if self.verticalScrollBar().value() and self._passages:
            turn = self.place_at(QPoint(0, self._heading_height)).turn
            if self.area_of(turn).top() >= 0:
                turn = 0
        inner = self.viewport().geometry()
        self.kept_heading.setGeometry(inner.left(), inner.top(), inner.width(), self._heading_height)
        self.kept_heading.show_turn(turn)

    # Places

    def bring_into_view(self, place: Place) -> None:
        """Scrolls a place to a third of the way down, unless it is in view with a line to spare."""
        self.area_of(min(place.turn + 8, len(self._passages)))  # This lays the text out, so the scroll bar reaches.
        top, bottom = self._line_at(place)
        height = self.viewport().height()
        if top < max(bottom - top, self._heading_height) or bottom > height - (bottom - top):
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + top - height // 3)

    def place_at(self, point: QPoint) -> Place:
        """Returns the place nearest to a point of the viewport."""
        return self._place(self.cursorForPosition(point).position())

    def cursor_over(self, start: Place, end: Place) -> QTextCursor:
        """Returns a cursor that selects the text between two places."""
        first, last = self._position(start), self._position(end)
        cursor = QTextCursor(self.document())
        cursor.setPosition(first)
        cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def is_right_to_left(self, turn: int) -> bool:
        """Says whether a turn is set from the right."""
        return self._block(turn).textDirection() is Qt.LayoutDirection.RightToLeft

    def _block(self, turn: int) -> QTextBlock:
        self.set_through(turn)
        return self.document().findBlockByNumber(2 * turn - 1)

    def _positions_of(self, turn: int) -> Sequence[int]:
        if turn not in self._positions:
            self._positions[turn] = _positions_in(self._passages[turn - 1].text)
        return self._positions[turn]

    def _position(self, place: Place) -> int:
        return self._block(place.turn).position() + self._positions_of(place.turn)[place.offset]

    def _place(self, position: int) -> Place:
        block = self.document().findBlock(position)
        turn, is_text = divmod(block.blockNumber(), 2)
        return Place(turn + 1, bisect_left(self._positions_of(turn + 1), position - block.position()) * is_text)

    def _origin(self, block: QTextBlock) -> QPointF:
        """Returns where a block's lines are measured from, in the viewport."""
        self.document().documentLayout().blockBoundingRect(block)  # which lays it out
        return block.layout().position() - QPointF(0, self.verticalScrollBar().value())

    def _line_of(self, place: Place) -> QTextLine:
        block = self._block(place.turn)
        self.document().documentLayout().blockBoundingRect(block)  # which lays it out
        return block.layout().lineForTextPosition(self._positions_of(place.turn)[place.offset])

    def _line_at(self, place: Place) -> tuple[int, int]:
        """Returns the top and the bottom of the line that has a place."""
        top = self._origin(self._block(place.turn)).y()
        line = self._line_of(place)
        return round(top + line.y()), round(top + line.y() + line.height())


class _KeptHeading(QWidget):
    """The heading of the turn at the top of a reader, with its mark."""

    def __init__(self, reader: PlaceReader) -> None:
        super().__init__(reader)
        self._reader = reader
        self.turn = 0
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def show_turn(self, turn: int) -> None:
        """Shows this turn's heading, or for 0 nothing."""
        self.turn = turn
        self.setAccessibleName(self._reader.passages[turn - 1].heading if turn else "")
        self.setVisible(bool(turn))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        reader = self._reader
        tokens = colours()
        heading, role, _ = reader.passages[self.turn - 1]
        inset = round(reader.document().documentMargin())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(tokens.card))
            painter.fillRect(inset - 12, self.height() - 1, self.width() - 2 * inset + 24, 1, QColor(tokens.line))
            area = self.rect().adjusted(inset, 0, -inset, 0)
            painting.line(painter, area, heading, font(reader.heading_size, 600), heading_ink(role))
            if mark := reader.marks.get(self.turn):
                reader.paint_beside_heading(painter, area.adjusted(-12, -2, 12, 0), self.turn, mark)

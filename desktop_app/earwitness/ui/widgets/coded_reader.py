"""Turns with their coded passages behind the words, and the codes' names in the margin."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QWidget

from earwitness.domain.colours import colour_of_code
from earwitness.domain.passages.codebook import Codebook
from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.selection import Place
from earwitness.domain.studies.shown_turns import ShownTurn
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.place_reader import PlaceReader
from earwitness.ui.widgets.reader import Mark
from earwitness.ui.widgets.theme import colours, font, reading_size

_MARGIN = 124  # pixels
_LANE = 4  # the width that each bar in the margin takes
_LANES = 4
_LARGEST_NAME = 17  # pixels. The margin would hold too little of a larger one.


class Coded(NamedTuple):
    """A passage as it is shown."""

    passage: Passage
    name: str
    colour: str
    is_others: bool = False  # It is underlined, and not tinted.


def as_coded(passages: Iterable[Passage], codebook: Codebook, whose: str = "") -> list[Coded]:
    """Returns passages with the names and colours of their codes. `whose` names anyone other than the viewer."""
    positions = {code.value: at for at, code in enumerate(codebook.codes)}
    found = []
    for passage in passages:
        code = codebook.find(passage.code)
        name = ("✎ " if passage.memo else "") + codebook.label_of(passage.code)
        colour = colour_of_code(positions[code.value]) if code else colours().muted
        found.append(Coded(passage, f"{whose}: {name}" if whose else name, colour, bool(whose)))
    return found


class CodedReader(PlaceReader):
    """Only what is in view is painted, so the number of passages hardly matters."""

    selected = Signal(object, object)  # two places, by the mouse; they are the same for a click
    picked = Signal(object)  # a passage whose name was clicked

    def __init__(self, name: str, size: int, has_margin: bool = True) -> None:
        self.beside = _MARGIN if has_margin else 0
        self.coded: Sequence[Coded] = ()
        self.current: Passage | None = None
        super().__init__(name, size)
        self.margin = _Margin(self)
        self.margin.setVisible(has_margin)
        self.verticalScrollBar().valueChanged.connect(lambda _: self.margin.update())

    def show_passages(self, passages: Sequence[ShownTurn], marks: Mapping[int, Mark] | None = None) -> None:
        if passages is not self._passages:
            self.coded = ()
        super().show_passages(passages, marks)

    def show_coded(self, coded: Sequence[Coded], current: Passage | None = None) -> None:
        """Replaces the passages. The current one is outlined."""
        self.coded = coded
        self.current = current
        self.viewport().update()
        self.margin.update()

    def select(self, start: Place, end: Place) -> None:
        """Selects the text between two places, without scrolling."""
        self._set_cursor(self.cursor_over(start, end))

    def deselect(self) -> None:
        """Selects nothing, without scrolling."""
        if self.textCursor().hasSelection():
            self._set_cursor(QTextCursor(self.document()))

    def _set_cursor(self, cursor: QTextCursor) -> None:
        scrolled = self.verticalScrollBar().value()
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)

    def in_view(self) -> Iterator[tuple[Coded, int, int]]:
        """Yields each passage that has a line in the viewport, with its top and bottom."""
        if not self.coded:
            return
        height = self.viewport().height()
        first = self.place_at(QPoint(0, 0)).turn
        last = self.place_at(QPoint(0, height)).turn
        for each in self.coded:
            passage = each.passage
            if first <= passage.turn <= last:
                top, _ = self._line_at(Place(passage.turn, passage.start))
                if top <= height and (bottom := self._line_at(Place(passage.turn, passage.end - 1))[1]) >= 0:
                    yield each, top, bottom

    def boxes_of(self, passage: Passage) -> Iterator[QRectF]:
        """Yields the boxes around a passage's words in view. Text that changes direction has several on a line."""
        block = self._block(passage.turn)
        origin = self._origin(block)
        layout = block.layout()
        start, end = (self._positions_of(passage.turn)[offset] for offset in (passage.start, passage.end))
        for number in range(layout.lineForTextPosition(start).lineNumber(), layout.lineCount()):
            line = layout.lineAt(number)
            top = origin.y() + line.y()
            if line.textStart() >= end or top > self.viewport().height():
                return
            first = max(start, line.textStart())
            length = min(end, line.textStart() + line.textLength()) - first
            if top + line.height() >= 0 and length > 0:
                for run in line.glyphRuns(first, length):
                    around = run.boundingRect()
                    yield QRectF(origin.x() + around.left(), top, around.width(), line.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.coded:
            with QPainter(self.viewport()) as painter:
                for each, _, _ in self.in_view():
                    self._paint_passage(painter, each)
        super().paintEvent(event)

    def _paint_passage(self, painter: QPainter, coded: Coded) -> None:
        tint = QColor(coded.colour)
        tint.setAlphaF(0.26)
        for box in self.boxes_of(coded.passage):
            if coded.is_others:
                painter.setPen(QPen(QColor(coded.colour), 2, Qt.PenStyle.DotLine))
                painter.drawLine(box.bottomLeft() + QPointF(0, 2), box.bottomRight() + QPointF(0, 2))
                continue
            painter.fillRect(box, tint)
            if coded.passage == self.current:
                painter.fillRect(QRectF(box.left(), box.bottom(), box.width(), 2), QColor(colours().ink))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        inner = self.viewport().geometry()
        self.margin.setGeometry(inner.right() - 13, inner.top(), self.beside + 13, inner.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_extending = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.button() is Qt.MouseButton.LeftButton and not is_extending:
            self.deselect()  # or Qt takes a drag from inside the selection for drag and drop
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() is Qt.MouseButton.LeftButton and self._passages:
            cursor = self.textCursor()
            self.selected.emit(self._place(cursor.selectionStart()), self._place(cursor.selectionEnd()))


def _name_size() -> int:
    return min(reading_size(12), _LARGEST_NAME)


class _Margin(QWidget):
    """A bar beside each passage in view, and its code's name."""

    def __init__(self, reader: CodedReader) -> None:
        super().__init__(reader)
        self._reader = reader
        self.setAccessibleName("Codes in the margin")

    def names(self) -> list[tuple[QRect, Coded, QRect]]:
        """Returns, for each passage in view, the area of its name, the passage, and the area of its bar."""
        found = []
        lanes = [-1] * _LANES  # how far down each is taken
        free = 0
        left = _LANES * _LANE + 3
        row = _name_size() + 5
        for each, top, bottom in sorted(self._reader.in_view(), key=lambda entry: entry[1]):
            lane = next((at for at, taken in enumerate(lanes) if taken <= max(top, 0)), _LANES - 1)
            lanes[lane] = max(lanes[lane], bottom)
            free = max(free, top)
            bar = QRect(lane * _LANE, top + 1, _LANE - 1, bottom - top - 2)
            found.append((QRect(left, free + 1, self.width() - left, row), each, bar))
            free += row
        return found

    def paintEvent(self, event: QPaintEvent) -> None:
        tokens = colours()
        with QPainter(self) as painter:
            for area, each, bar in self.names():
                painter.fillRect(bar, QColor(each.colour))
                is_current = each.passage == self._reader.current and not each.is_others
                tint = QColor(each.colour)
                tint.setAlphaF(0 if each.is_others else 0.26)
                face = font(_name_size(), 600 if is_current else 400)
                name = area.adjusted(0, 0, min(0, painting.width(each.name, face) + 9 - area.width()), -1)
                painting.box(painter, name, tint.name(QColor.NameFormat.HexArgb), tokens.ink if is_current else "", 3)
                painting.line(painter, name.adjusted(4, 0, -4, 0), each.name, face, tokens.ink)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for area, each, _ in self.names():
            if area.contains(event.position().toPoint()) and not each.is_others:
                self._reader.picked.emit(each.passage)

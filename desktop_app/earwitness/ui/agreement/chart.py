"""The forest chart, with a row that can be chosen by click or arrow key."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from earwitness.ui.widgets import painting
from earwitness.ui.widgets.theme import colours

if TYPE_CHECKING:
    from earwitness.workflows.agreement.reporting import Chart


class ChartView(QWidget):
    """Shows the chart, with a band behind the chosen criterion. It emits `widened` when the chart no longer fits."""

    chosen = Signal(int)
    widened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Alpha for each criterion")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._svg = QSvgRenderer(self)
        self.chart: Chart | None = None
        self.row = self._rows = 0

    def show_chart(self, chart: "Chart", rows: int) -> None:
        """Shows a chart that has this many rows to choose from."""
        self.chart = chart
        self._rows = rows
        self._svg.load(QByteArray(chart.svg.encode()))
        self.setFixedHeight(chart.height)
        self.update()

    def choose(self, row: int) -> None:
        """Chooses a row, if it exists and is not the chosen one already."""
        if 0 <= row < self._rows and row != self.row:
            self.row = row
            self.update()
            self.chosen.emit(row)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.chart:
            with QPainter(self) as painter:
                band = QRect(0, self.chart.top + self.row * self.chart.row_height, self.width(), self.chart.row_height)
                painting.box(painter, band, colours().people_tint, radius=4)
                self._svg.render(painter, QRectF(0, 0, self.chart.width, self.chart.height))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.chart and self.chart.width != self.width():
            self.widened.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.chart:
            self.choose(int(event.position().y() - self.chart.top) // self.chart.row_height)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.choose(self.row + (1 if event.key() == Qt.Key.Key_Down else -1))
        else:
            super().keyPressEvent(event)

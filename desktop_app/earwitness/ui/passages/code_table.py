"""Codes by interview or by group, with a way from each count to its quotations."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from earwitness.domain.passages.retrieved import Code, Column
from earwitness.domain.words import plural, shortened
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.basic import Index, is_enter, tooltip
from earwitness.ui.widgets.theme import colours, font

_NO_PARENT = QModelIndex()
_Role = Qt.ItemDataRole
_LONGEST_NAME = 24
_DARKEST = 110  # of 255, so that the figure can still be read


class _Counts(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.codes: Sequence[Code] = ()
        self.columns: Sequence[Column] = ()
        self.shown: set[int] = set()  # the columns whose counts may be seen
        self.is_by_group = False
        self.largest = 1

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.codes)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def heading(self, section: int) -> str:
        column = self.columns[section]
        name = shortened(column.name or "Not given", _LONGEST_NAME)
        return f"{name}\n{plural(column.interviews, 'interview')}" if self.is_by_group else name

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        is_code = orientation is Qt.Orientation.Vertical
        if role == _Role.DisplayRole and is_code:
            code = self.codes[section]
            return f"{'      ' if code.parent else ''}{shortened(code.label, 32)}"
        if role == _Role.DisplayRole:
            return self.heading(section)
        if role == _Role.ToolTipRole:
            return tooltip(self.codes[section].label if is_code else self.columns[section].name)
        return None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if index.column() not in self.shown:
            return None
        count = self.columns[index.column()].counts.get(self.codes[index.row()].value, 0)
        if role == _Role.DisplayRole:
            return f"{count:,}"
        if role == _Role.TextAlignmentRole:
            return painting.CENTRE
        if role == _Role.ForegroundRole:
            return QColor(colours().ink if count else colours().muted)
        if role == _Role.BackgroundRole and count:
            tint = QColor(colours().people)
            tint.setAlpha(12 + (_DARKEST - 12) * count // self.largest)
            return tint
        return None


class _Cells(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """Paints the tint, which a style sheet would leave out, and a frame round the current cell."""
        is_current = bool(option.state & QStyle.StateFlag.State_Selected)
        area = option.rect.adjusted(1, 1, -1, -1)
        painter.save()
        if tint := index.data(_Role.BackgroundRole):
            painter.fillRect(area, tint)
        if is_current:
            painting.box(painter, area, "", colours().ink, 2)
        if text := index.data():
            painting.text(painter, area, text, font(13), index.data(_Role.ForegroundRole).name(), painting.CENTRE)
        painter.restore()


class CodeTable(QTableView):
    """A row for each code. A column stays blank until `may_show` has agreed to it, which records seeing it."""

    chosen = Signal(str, str)  # a code's value, and a column's name

    def __init__(self, may_show: Callable[[Sequence[Column]], bool]) -> None:
        super().__init__()
        self._may_show = may_show
        self._counts = _Counts(self)
        self._is_filling = False
        self.setModel(self._counts)
        self.setItemDelegate(_Cells(self))
        self.setAccessibleName("Table of codes")
        self.setProperty("look", "bare")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setSectionsClickable(False)
        self.horizontalScrollBar().valueChanged.connect(self._show_columns_in_view)
        self.clicked.connect(self._choose)

    def show_counts(self, codes: Sequence[Code], columns: Sequence[Column], is_by_group: bool = False) -> None:
        """Replaces the table. If it has the same counts as before, it stays where it is."""
        counts = self._counts
        if (codes, columns) != (counts.codes, counts.columns):
            self._is_filling = True
            counts.beginResetModel()
            counts.codes = codes
            counts.columns = columns
            counts.is_by_group = is_by_group
            counts.shown = set()
            counts.largest = max((count for each in columns for code, count in each.counts.items() if code), default=1)
            counts.endResetModel()
            names = [line for at in range(len(columns)) for line in counts.heading(at).splitlines()]
            widest = painting.width(max(names, key=len, default=""), font(12))
            self.horizontalHeader().setDefaultSectionSize(max(widest + 26, 56))
            self.setCurrentIndex(counts.index(0, 0))
            self.horizontalScrollBar().setValue(0)
            self._is_filling = False
        self._show_columns_in_view()

    def _show_columns_in_view(self) -> None:
        counts = self._counts
        if self._is_filling or not counts.columns or not self.isVisible():
            return
        last = self.columnAt(self.viewport().width() - 1)
        in_view = range(max(self.columnAt(0), 0), len(counts.columns) if last < 0 else last + 1)
        new = [at for at in in_view if at not in counts.shown]
        if new and self._may_show([counts.columns[at] for at in new]):
            counts.shown.update(new)
            self.viewport().update()

    def _choose(self) -> None:
        index = self.currentIndex()
        if index.isValid():
            self.chosen.emit(self._counts.codes[index.row()].value, self._counts.columns[index.column()].name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event):
            self._choose()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_columns_in_view()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_columns_in_view()

"""A list of quotations that sets only those in view, however many there are."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QResizeEvent,
    QShowEvent,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QApplication, QHeaderView, QMenu, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from earwitness.domain.passages.retrieved import Quotation
from earwitness.ui.passages.item_dialog import ItemDialog
from earwitness.ui.passages.quotation_text import for_the_clipboard, write_quotation
from earwitness.ui.widgets.basic import Index, is_enter, select_only
from earwitness.ui.widgets.theme import colours
from earwitness.workflows.passages.retrieval import Retrieved

_NO_PARENT = QModelIndex()
_INSET = 12
_USUAL_HEIGHT = 110  # of a row that has not been in view
_MEASURE = 40  # times the text's size, which is about 80 characters
_MOST_KEPT = 200  # rows that stay set


class _Rows(QAbstractListModel):
    def __init__(self, view: "QuotationList") -> None:
        super().__init__(view)
        self._view = view

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._view.quotations)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self._view.text_of(index.row())
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: "QuotationList") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tokens = colours()
        area = option.rect
        painter.save()
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, QColor(tokens.line))
        if index.row() == self._view.currentIndex().row():
            edge = tokens.people if self._view.hasFocus() else tokens.control
            painter.fillRect(area.adjusted(0, 0, 0, -1), QColor(tokens.ground))
            painter.fillRect(area.left(), area.top(), 3, area.height() - 1, QColor(edge))
        if document := self._view.documents.get(index.row()):
            painter.translate(area.left() + _INSET, area.top() + _INSET - 2)
            document.drawContents(painter)
        painter.restore()


class QuotationList(QTableView):
    """Space shows more context, Enter the whole item, and Ctrl+C copies a quotation with its source.

    A row stays blank until `may_show` has agreed to it, which is where seeing it is recorded.
    """

    def __init__(self, may_show: Callable[[Sequence[Quotation]], bool]) -> None:
        super().__init__()
        self.quotations: Sequence[Quotation] = ()
        self.documents: dict[int, QTextDocument] = {}
        self._found: Retrieved | None = None
        self._may_show = may_show
        self._size = 16
        self._with_more: set[int] = set()
        self._is_setting = False
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName("Quotations")
        self.setProperty("look", "bare")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # Or the rows' heights could flicker.
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_USUAL_HEIGHT)
        self.verticalScrollBar().setSingleStep(24)
        self.verticalScrollBar().valueChanged.connect(self._set_rows_in_view)
        self.doubleClicked.connect(self.open_item)
        self.customContextMenuRequested.connect(self._show_menu)

    @property
    def current(self) -> Quotation | None:
        """The quotation that the keys act on."""
        row = self.currentIndex().row()
        return self.quotations[row] if row >= 0 else None

    def show_quotations(self, found: Retrieved | None, quotations: Sequence[Quotation]) -> None:
        """Replaces the list. If it has the same quotations as before, it stays where it is."""
        is_same = found is not None and self._found is not None and quotations == self.quotations
        self._found = found
        self.documents.clear()
        if not is_same:
            self._is_setting = True  # The old place must not bring rows of the new list into view.
            self._rows.beginResetModel()
            self.quotations = quotations
            self._with_more.clear()
            self._rows.endResetModel()
            select_only(self, 0)
            self.scrollToTop()
            self._is_setting = False
        self._set_rows_in_view()

    def restyle(self, size: int) -> None:
        """Sets the text again, at this size and in the present theme."""
        self._size = max(11, min(32, size))
        self.documents.clear()
        self._set_rows_in_view()

    def text_of(self, row: int) -> str:
        """Returns all that a row shows, which is nothing unless it has been in view."""
        return self.documents[row].toPlainText() if row in self.documents else ""

    def _set_rows_in_view(self) -> None:
        if self._is_setting or self._found is None or not self.isVisible():
            return
        self._is_setting = True
        try:
            if len(self.documents) > _MOST_KEPT:
                self.documents.clear()
            while made := self._measure(self._found):
                if not self._may_show([self.quotations[row] for row in made]):
                    break
                self.documents |= made
                self.updateGeometries()  # With the new heights, other rows may have come into view.
        finally:
            self._is_setting = False
        self.viewport().update()

    def _measure(self, found: Retrieved) -> dict[int, QTextDocument]:
        """Sets the rows in view that are not yet set, and gives them their heights."""
        made = {}
        row = max(self.rowAt(0), 0)
        while row < len(self.quotations) and self.rowViewportPosition(row) < self.viewport().height():
            if row not in self.documents:
                document = QTextDocument()
                document.setDocumentMargin(0)
                write_quotation(QTextCursor(document), found, self.quotations[row], self._size, row in self._with_more)
                document.setTextWidth(min(self.viewport().width() - 2 * _INSET, _MEASURE * self._size))
                self.setRowHeight(row, round(document.size().height()) + 2 * _INSET - 2)
                made[row] = document
            row += 1
        return made

    def toggle_context(self) -> None:
        """Shows more of the text around the current quotation, or less again."""
        row = self.currentIndex().row()
        self._with_more ^= {row}
        self.documents.pop(row, None)
        self._keep_current_in_view()

    def _keep_current_in_view(self) -> None:
        for _ in range(2):  # Rows get their heights as they come into view, which moves those below.
            self._set_rows_in_view()
            self.scrollTo(self.currentIndex())

    def open_item(self) -> None:
        """Shows the current quotation in the whole of its item."""
        quotation = self.current
        if self._found and quotation and self._may_show([quotation]):
            ItemDialog(self, self._found.sources[quotation.source], quotation, self._size).open()

    def copy(self) -> None:
        """Puts the current quotation, with its source, on the clipboard."""
        quotation = self.current
        if self._found and quotation and self._may_show([quotation]):
            QApplication.clipboard().setText(for_the_clipboard(self._found, quotation))

    def _show_menu(self) -> None:
        if self.current:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("More context, or less\tSpace", self.toggle_context)
            menu.addAction("The whole item\tEnter", self.open_item)
            menu.addAction("Copy with its source", self.copy)
            place = self.visualRect(self.currentIndex()).intersected(self.viewport().rect())
            menu.popup(self.viewport().mapToGlobal(place.center()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif is_enter(event):
            self.open_item()
        elif event.key() == Qt.Key.Key_Space:
            self.toggle_context()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            select_only(self, 0 if event.key() == Qt.Key.Key_Home else len(self.quotations) - 1)
            self._keep_current_in_view()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            super().keyPressEvent(event)
            self._keep_current_in_view()
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.documents.clear()
        self._set_rows_in_view()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._set_rows_in_view()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and getattr(self, "documents", None):
            self.restyle(self._size)

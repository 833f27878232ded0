"""The queue of transcripts, as cards."""

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from earwitness.domain.decision import Standing
from earwitness.domain.review_queue import Waiting
from earwitness.ui import painting
from earwitness.ui.theme import colours, font
from earwitness.ui.transcripts.table import Index
from earwitness.ui.widgets import tooltip

_ROOT = QModelIndex()


def _state(entry: Waiting) -> str:
    if entry.standing is Standing.UNVERIFIED:
        return entry.concerns or "No findings"
    return " · ".join(filter(None, [entry.standing.shown(entry.audit_of is not None), entry.concerns.lower()]))


class QueueModel(QAbstractListModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.entries: list[Waiting] = []

    def show(self, entries: list[Waiting]) -> None:
        self.beginResetModel()
        self.entries = entries
        self.endResetModel()

    def row_of(self, key: str) -> int | None:
        return next((row for row, entry in enumerate(self.entries) if entry.key == key), None)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if not index.isValid():
            return None
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            risk = f"\n{entry.stratum.capitalize()} risk: {entry.risk} points" * (entry.audit_of is None)
            return tooltip(f"{entry.id}\n{entry.dataset}{risk}")
        return f"{entry.id}: {_state(entry)}" if role == Qt.ItemDataRole.DisplayRole else None


class _Card(QStyledItemDelegate):
    def __init__(self, model: QueueModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 56)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, tokens, area = self._model.entries[index.row()], colours(), option.rect.adjusted(0, 0, 0, -6)
        is_open = bool(option.state & QStyle.StateFlag.State_Selected)
        painting.box(painter, area, *((tokens.people_tint, tokens.people) if is_open else (tokens.card, tokens.line)))
        painting.line(painter, area.adjusted(11, 6, -8, -25), entry.id, font(13, 600), tokens.ink)
        ink = tokens.caution if entry.concerns else tokens.muted
        painting.line(painter, area.adjusted(11, 25, -8, -6), _state(entry), font(12), ink)


class QueueList(QListView):
    """It takes no focus: the arrow keys of the page move through it."""

    def __init__(self) -> None:
        super().__init__()
        self.queue = QueueModel(self)
        self.setModel(self.queue)
        self.setItemDelegate(_Card(self.queue))
        self.setUniformItemSizes(True)
        self.setProperty("look", "queue")
        self.setAccessibleName("Queue")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_entries(self, entries: list[Waiting], key: str) -> None:
        scrolled = self.verticalScrollBar().value()
        self.queue.show(entries)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        self.mark(key)

    def mark(self, key: str) -> None:
        row = self.queue.row_of(key)
        self.setCurrentIndex(_ROOT if row is None else self.queue.index(row))

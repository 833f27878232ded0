"""A long list of small cards, each with a title and a line."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from earwitness.ui.widgets import painting
from earwitness.ui.widgets.basic import Index, tooltip
from earwitness.ui.widgets.theme import colours, font

_ROOT = QModelIndex()


class CardText(NamedTuple):
    """What a card says. `more` takes the place of `line` in its tooltip."""

    title: str
    line: str
    is_caution: bool = False
    more: str = ""


class _Model(QAbstractListModel):
    def __init__(self, parent: QObject, face: Callable[[int], CardText]) -> None:
        super().__init__(parent)
        self.face = face
        self.size = 0

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.size

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if not index.isValid() or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        face = self.face(index.row())
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{face.title}: {face.line}"
        return tooltip(f"{face.title}\n{face.more or face.line}")


class _Card(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 56)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        face = self._model.face(index.row())
        tokens = colours()
        area = option.rect.adjusted(0, 0, 0, -6)
        if option.state & QStyle.StateFlag.State_Selected:
            painting.box(painter, area, tokens.people_tint, tokens.people)
        else:
            painting.box(painter, area, tokens.card, tokens.line)
        painting.line(painter, area.adjusted(11, 6, -8, -25), face.title, font(13, 600), tokens.ink)
        ink = tokens.caution if face.is_caution else tokens.muted
        painting.line(painter, area.adjusted(11, 25, -8, -6), face.line, font(12), ink)


class CardList(QListView):
    """Asks `face` for each card that it shows. It takes no focus: the arrow keys of the page move through it."""

    def __init__(self, name: str, face: Callable[[int], CardText]) -> None:
        super().__init__()
        self._model = _Model(self, face)
        self.setModel(self._model)
        self.setItemDelegate(_Card(self._model))
        self.setUniformItemSizes(True)
        self.setProperty("look", "queue")
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_rows(self, count: int) -> None:
        """Shows this many cards, staying where it is scrolled to."""
        scrolled = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.size = count
        self._model.endResetModel()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def mark_row(self, row: int | None) -> None:
        """Marks one card as open, or none."""
        self.setCurrentIndex(_ROOT if row is None else self._model.index(row))

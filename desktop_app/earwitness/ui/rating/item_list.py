"""The list of a rater's own items."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from earwitness.domain.characters import END_ISOLATE, ISOLATE, from_the_left, runs_right_to_left
from earwitness.domain.rating import reserved_keys
from earwitness.domain.studies.study import State
from earwitness.domain.words import shortened
from earwitness.ui.actions import Command
from earwitness.ui.key_names import key_name
from earwitness.ui.widgets import painting, theme
from earwitness.ui.widgets.basic import STRETCH, Index, card, label, quiet_button, row, say, select_only, tooltip
from earwitness.ui.widgets.controls import KeyHint
from earwitness.ui.widgets.dialogs import Frame
from earwitness.workflows.rating.own_items import OwnItems, Which

_ROOT = QModelIndex()
_HEADINGS = ("Item", "First words", "State", "Your note")
_NUMBER, _WORDS, _STATE, _NOTE = range(len(_HEADINGS))
_STATES = {State.PENDING: "To do", State.DONE: "Submitted", State.SKIPPED: "Skipped"}
_BY_KEY = {"A": Which.ALL, reserved_keys.FLAG: Which.FLAGGED, reserved_keys.SKIP: Which.SKIPPED}
_NONE = {Which.FLAGGED: "You have flagged no items.", Which.SKIPPED: "You have no skipped items."}


def _in_its_direction(text: str) -> str:
    return f"{ISOLATE}{text}{END_ISOLATE}" if runs_right_to_left(text) else from_the_left(text)


class _Rows(QAbstractTableModel):
    """Reads only the rows that are in view."""

    def __init__(self, parent: QObject, items: OwnItems) -> None:
        super().__init__(parent)
        self._items = items
        self.positions: list[int] = []

    def show_positions(self, positions: list[int]) -> None:
        self.beginResetModel()
        self.positions = positions
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.positions)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal:
            return _HEADINGS[section]
        return None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cells(index.row())[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole and (text := self._cells(index.row())[index.column()]):
            return tooltip(text)
        if role == Qt.ItemDataRole.AccessibleTextRole:  # The arrows keep to the first cell, so that says it all.
            cells = self._cells(index.row())
            return ". ".join(filter(None, cells)) if index.column() == _NUMBER else cells[index.column()]
        return None

    def _cells(self, row: int) -> tuple[str, ...]:
        position = self.positions[row]
        item = self._items.at(position)
        state = _STATES[item.state]
        if item.is_flagged:
            state += " · Flagged"
        return f"{position:,}", _in_its_direction(item.first_words), state, _in_its_direction(shortened(item.note, 300))


class ItemListDialog(Frame):
    """Lists all of a rater's items, or the flagged or the skipped ones, and opens the one that is chosen."""

    def __init__(
        self, parent: QWidget, items: OwnItems, which: Which, current: int, chosen: Callable[[int], object]
    ) -> None:
        """`current` is the position of the item in view, and `chosen` is given that of the one to open."""
        super().__init__(parent, "Your items")
        self._current = current
        self._chosen = chosen
        self._positions = {each: items.positions(each) for each in Which}
        self._rows = _Rows(self, items)
        self._switches = {}
        for key, each in _BY_KEY.items():
            name = f"{each.value} ({len(self._positions[each]):,})"
            switch = self._switches[each] = KeyHint(Command(each.name, "", name, key), when_lit="Shown.")
            switch.restyle(theme.reading_size(12))
            switch.clicked.connect(lambda _=False, each=each: self._list(each))
        self.empty = label(look="muted", wrap=True)
        self.table = self._new_table()
        self._open = quiet_button("Open (Enter)", lambda: self._choose(self.table.currentIndex()), "primary")
        self.stack(
            row(*self._switches.values(), STRETCH, spacing=14),
            (card(self.empty, (self.table, 1), padding=8), 1),
            row(STRETCH, quiet_button("Close (Esc)", self.reject), self._open),
        )
        theme.enlarge(self)
        self.fit(theme.widened(860), theme.widened(560))
        self.table.setColumnWidth(_NOTE, self.width() // 5)
        self._list(which)
        self.table.setFocus()

    def _new_table(self) -> QTableView:
        table = QTableView()
        table.setModel(self._rows)
        table.setAccessibleName("Your items")
        table.setProperty("look", "bare")
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(theme.reading_size(14) + 16)
        header = table.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(_WORDS, QHeaderView.ResizeMode.Stretch)
        for at, widest in ((_NUMBER, "100,000"), (_STATE, "Submitted · Flagged")):
            table.setColumnWidth(at, painting.width(widest, theme.reading_font(14)) + 24)
        table.clicked.connect(self._choose)
        table.installEventFilter(self)
        return table

    def _list(self, which: Which) -> None:
        positions = self._positions[which]
        self._rows.show_positions(positions)
        for each, switch in self._switches.items():
            switch.setChecked(each is which)
        say(self.empty, "" if positions else f"{_NONE.get(which, '')} Press A to see them all.")
        self._open.setEnabled(bool(positions))
        if positions:
            select_only(self.table, positions.index(self._current) if self._current in positions else 0)
            self._centre()

    def _centre(self) -> None:
        self.table.scrollTo(self.table.currentIndex(), QTableView.ScrollHint.PositionAtCenter)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.accept()
            self._chosen(self._rows.positions[index.row()])

    def _take_key(self, event: QKeyEvent) -> bool:
        key = key_name(event)
        if key in _BY_KEY:
            self._list(_BY_KEY[key])
        elif key == "Enter" and not event.isAutoRepeat():
            self._choose(self.table.currentIndex())
        # Qt would look for any other letter in every row, which means reading every item.
        return key == "Enter" or (bool(event.text()) and event.text().isprintable())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._take_key(event):
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Show:
            self._centre()
        return isinstance(event, QKeyEvent) and event.type() is QEvent.Type.KeyPress and self._take_key(event)

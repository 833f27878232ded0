"""The user's own sheet, with each column's use above it. Any number of columns can be changed at once."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QWidget

from earwitness.domain.characters import one_line
from earwitness.domain.rating.mapping import ColumnUse, RowsAre, Use
from earwitness.domain.rating.rating_row import COLUMNS
from earwitness.domain.words import plural, quoted, shortened
from earwitness.ui.widgets.basic import choice, column, field, label, row, tooltip
from earwitness.ui.widgets.theme import colours

_USES = {
    Use.KEY: "Names the item",
    Use.INTERVIEW: "Names the interview",
    Use.TURN: "Turn number",
    Use.EXCHANGE: "Counts the questions",
    Use.RATER: "Names the rater",
    Use.CRITERION: "Names the criterion",
    Use.ANSWERS: "Answers",
    Use.QUOTE: "The words rated",
    Use.GROUP: "A group to compare",
    Use.LEFT: "System on the left",
    Use.RIGHT: "System on the right",
    Use.NOTE: "Note",
    Use.IGNORE: "Not used",
}
_NARROWEST = 96
_WIDEST = 220


class SheetView(QWidget):
    """Shows the first rows of a sheet, under controls that act on the selected columns."""

    changed = Signal(dict)  # the new use of each column that was changed

    def __init__(self) -> None:
        super().__init__()
        self._header: Sequence[str] = ()
        self._uses: Mapping[str, ColumnUse] = {}
        self.grid = QTableWidget()
        self.grid.setAccessibleName("The sheet")
        self.grid.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectColumns)
        self.grid.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.grid.setTabKeyNavigation(False)
        self.grid.setWordWrap(False)
        self.grid.verticalHeader().hide()
        self.grid.verticalHeader().setDefaultSectionSize(24)
        self.grid.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.grid.itemSelectionChanged.connect(self._show_selection)
        self._selection = label(look="muted", wrap=True)
        self.use = choice("Use of the selected columns", ((text, each.value) for each, text in _USES.items()))
        self.use.setMinimumWidth(190)
        self.use.activated.connect(self._set_use)
        self.whose = field("Rater of the selected columns")
        self.criterion = field("Criterion of the selected columns", "Criterion")
        self.part = field("Item within the row, of the selected columns", "Item in the row")
        self.part.setToolTip("Only where one row holds a rater's answers to several items.")
        self.part.textEdited.connect(lambda text: self._set_names(part=text.strip()))
        self.whose.textEdited.connect(lambda text: self._set_names(rater=text.strip()))
        self.criterion.textEdited.connect(lambda text: self._set_names(criterion=text.strip()))
        for edit in (self.whose, self.criterion, self.part):
            edit.setMaximumWidth(140)
        controls = row((self._selection, 1), self.use, self.whose, self.criterion, self.part)
        self.setLayout(column(controls, (self.grid, 1), spacing=6))
        self._show_selection()

    @property
    def selected(self) -> list[str]:
        """The headers of the selected columns."""
        return [self._header[index.column()] for index in self.grid.selectionModel().selectedColumns()]

    def show_sheet(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """Shows these cells, unless they are in view already."""
        if header == self._header and self.grid.property("rows") == [list(cells) for cells in rows]:
            return
        self._header = header
        self.grid.setProperty("rows", [list(cells) for cells in rows])
        self.grid.clear()
        self.grid.setColumnCount(len(header))
        self.grid.setRowCount(len(rows))
        for y, cells in enumerate(rows):
            for x, cell in enumerate(cells):
                self.grid.setItem(y, x, QTableWidgetItem(one_line(shortened(cell, 200))))

    def show_uses(self, uses: Mapping[str, ColumnUse], rows_are: RowsAre) -> None:
        """Writes each column's use above its header, and greys those that are not used."""
        self._uses = uses
        self.whose.setPlaceholderText("Item" if rows_are is RowsAre.RATERS else "Rater")
        self.part.setHidden(rows_are is not RowsAre.ITEMS)
        tokens = colours()
        for x, name in enumerate(self._header):
            use = self._use_of(name)
            names = " · ".join(filter(None, [use.rater, use.criterion, use.part]))
            said = f"{_USES[use.use]}: {names}" if names and names != name else _USES[use.use]
            is_unused = use.use is Use.IGNORE
            if is_unused and name in COLUMNS and {"item", "rater", "value"} <= set(self._header):
                said = "Standard column"
                is_unused = False
            heading = QTableWidgetItem(f"{one_line(shortened(said, 34))}\n{one_line(shortened(name, 34))}")
            heading.setToolTip(tooltip(f"{name}\n{said}"))
            self.grid.setHorizontalHeaderItem(x, heading)
            for y in range(self.grid.rowCount()):
                if cell := self.grid.item(y, x):
                    cell.setForeground(QColor(tokens.muted if is_unused else tokens.ink))
                    cell.setBackground(QColor(tokens.ground if is_unused else tokens.card))
            width = self.grid.horizontalHeader().sectionSizeHint(x)
            self.grid.setColumnWidth(x, min(max(width, _NARROWEST, self.grid.columnWidth(x)), _WIDEST))
        self._show_selection()

    def _use_of(self, name: str) -> ColumnUse:
        return self._uses.get(name, ColumnUse(Use.IGNORE))

    def _show_selection(self) -> None:
        names = self.selected
        uses = [self._use_of(name) for name in names]
        text = "Select columns. Shift or Ctrl adds more."
        if names:
            text = quoted(names[0]) if len(names) == 1 else plural(len(names), "column")
        self._selection.setText(text)
        kinds = {use.use for use in uses}
        self.use.setEnabled(bool(names))
        self.use.setCurrentIndex(list(_USES).index(uses[0].use) if len(kinds) == 1 else -1)
        for edit, what in ((self.whose, "rater"), (self.criterion, "criterion"), (self.part, "part")):
            given = {getattr(use, what) for use in uses}
            edit.setEnabled(kinds == {Use.ANSWERS})
            if not edit.hasFocus():
                edit.setText(given.pop() if len(given) == 1 else "")

    def _set_use(self) -> None:
        use = Use(self.use.currentData())
        self.changed.emit({name: ColumnUse(use) for name in self.selected if self._use_of(name).use is not use})

    def _set_names(self, **names: Any) -> None:
        self.changed.emit({name: self._use_of(name)._replace(**names) for name in self.selected})

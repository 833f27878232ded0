"""The codes of a criterion as an outline, each with its number of quotations."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from earwitness.domain.characters import one_line
from earwitness.domain.passages.retrieved import ALL_CODES, Code
from earwitness.ui.widgets.basic import tooltip
from earwitness.workflows.passages.retrieval import Selection

_VALUE = Qt.ItemDataRole.UserRole


class CodeList(QTreeWidget):
    """Typing the start of a name goes to that code."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[str, QTreeWidgetItem] = {}
        self.setAccessibleName("Codes")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # Long names tend to differ at the end.
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)

    @property
    def code(self) -> str:
        """The value of the code that is chosen."""
        entry = self.currentItem()
        return str(entry.data(0, _VALUE)) if entry else ALL_CODES

    def show_codes(self, selection: Selection) -> None:
        """Replaces the list without a signal. The same code stays chosen, if it is still there."""
        chosen = self.code
        scrolled = self.verticalScrollBar().value()
        everything = Code(ALL_CODES, "All codes" if selection.retrieved.criterion.marks_passages else "All answers")
        with QSignalBlocker(self):
            self.clear()
            self._entries = {}
            for code in (everything, *selection.codes()):
                entry = QTreeWidgetItem([one_line(code.label), f"{len(selection.quotations(code.value)):,}"])
                entry.setData(0, _VALUE, code.value)
                entry.setToolTip(0, tooltip(f"{code.label}\n{code.definition}".strip()))
                entry.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                if code.parent:
                    self._entries[code.parent].addChild(entry)
                else:
                    self.addTopLevelItem(entry)
                self._entries[code.value] = entry
            self.expandAll()
            self.choose(chosen)
        self.verticalScrollBar().setValue(scrolled)

    def choose(self, code: str) -> None:
        """Chooses a code without a signal, or all of them if there is no such code."""
        with QSignalBlocker(self):
            self.setCurrentItem(self._entries.get(code) or self._entries[ALL_CODES])

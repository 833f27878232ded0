"""A criterion's codes in the rubric editor."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from earwitness.domain.words import name_key, plural
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import button, column, label, row

CODEBOOK_KINDS = "Codebooks (*.xlsx *.csv *.qdc *.tsv)"
_COLUMNS = {"Code": 120, "Key": 42, "Parent": 90, "Definition": 170, "Examples": 170}
_BETWEEN_EXAMPLES = " | "
_HINT = "Type in the last row to add a code, and clear a name to remove one. Part examples with |."


class CodeTable(QWidget):
    """A row for each code. Rows never move, so each keeps those of its code's settings that no column shows."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.table = QTableWidget(1, len(_COLUMNS))
        self.table.setAccessibleName("Codes")
        self.table.setHorizontalHeaderLabels(list(_COLUMNS))
        self.table.verticalHeader().hide()
        self.table.setTabKeyNavigation(False)
        self.table.setWordWrap(False)
        for x, width in enumerate(_COLUMNS.values()):
            self.table.setColumnWidth(x, width)
        self.table.itemChanged.connect(self._changed)
        self._shown: Sequence[dict[str, Any]] = ()
        hint = label(_HINT, "small", wrap=True)
        self.setLayout(column((self.table, 1), row((hint, 1), button("Import a codebook…", self._import))))

    def show_settings(self, codes: Sequence[dict[str, Any]]) -> None:
        """Fills the table from the options of a rubric file, without signalling an edit."""
        self._shown = codes
        labels = {code["value"]: code.get("label") or code["value"] for code in codes}
        self.table.blockSignals(True)
        self.table.setRowCount(0)
        self.table.setRowCount(len(codes) + 1)
        for y, code in enumerate(codes):
            parent = labels.get(code.get("parent"), code.get("parent", ""))
            examples = _BETWEEN_EXAMPLES.join(code.get("examples", ()))
            cells = (labels[code["value"]], code.get("key", ""), parent, code.get("anchor", ""), examples)
            for x, text in enumerate(cells):
                self.table.setItem(y, x, QTableWidgetItem(str(text)))
        self.table.blockSignals(False)

    def settings(self) -> list[dict[str, Any]]:
        """Returns the codes, as the options of a rubric file."""
        codes = []
        renamed = {}  # A child's row still has the name that its parent had.
        for y in range(self.table.rowCount()):
            name, key, parent, definition, examples = (self._text(y, x) for x in range(len(_COLUMNS)))
            if not name:
                continue
            was = self._shown[y] if y < len(self._shown) else {}
            has_own_value = was.get("value", name) != was.get("label", name)
            code = was | {"value": was["value"] if has_own_value else name, "label": name}
            code |= {"key": key, "parent": parent, "anchor": definition}
            if examples != _BETWEEN_EXAMPLES.join(was.get("examples", ())):  # An example may hold a | of its own.
                code["examples"] = [example.strip() for example in examples.split("|") if example.strip()]
            codes.append(code)
            if was:
                renamed[name_key(was["label"])] = code["value"]
        values = renamed | {name_key(code["label"]): code["value"] for code in codes}
        return [code | {"parent": values.get(name_key(code["parent"]), code["parent"])} for code in codes]

    def _text(self, y: int, x: int) -> str:
        cell = self.table.item(y, x)
        return cell.text().strip() if cell else ""

    def _changed(self) -> None:
        if self._text(self.table.rowCount() - 1, 0):
            self.table.setRowCount(self.table.rowCount() + 1)
        self.edited.emit()

    def _import(self) -> None:
        """Replaces the codes with those of a file."""
        from earwitness.workflows.passages import codebook_files

        if path := choosers.file_to_open(self, "Import a codebook", CODEBOOK_KINDS, Path.home()):
            with messages.reporting_errors(self):
                codes, notes = codebook_files.read(path)
                self.show_settings([vars(code) | {"examples": list(code.examples), "formerly": []} for code in codes])
                self.edited.emit()
                if notes:
                    messages.inform(self, f"Read {plural(len(codes), 'code')}.", notes)

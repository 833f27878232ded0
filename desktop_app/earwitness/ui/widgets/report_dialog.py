"""Choosing a report's format and what it leaves out."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from earwitness.domain.document import REPORT_FORMATS
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import choice, form_layout
from earwitness.ui.widgets.dialogs import Dialog


class ReportDialog(Dialog):
    """`chosen` is given the file. It is called while the `options` can still be read."""

    def __init__(
        self, parent: QWidget, suggestion: Path, options: Sequence[QWidget], chosen: Callable[[Path], object]
    ) -> None:
        super().__init__(parent, "Export report", "Export…")
        self._suggestion, self._chosen = suggestion, chosen
        self.format = choice("Format", ((f"{name} ({suffix})", suffix) for suffix, name in REPORT_FORMATS.items()))
        self.form = form_layout()
        self.form.addRow("Format", self.format)
        for option in options:
            self.form.addRow(option.accessibleName() if isinstance(option, QComboBox) else "", option)
        self.arrange(self.form)
        self.setMinimumWidth(460)

    def act(self) -> None:
        suffix = self.format.currentData()
        suggestion = self._suggestion.with_name(self._suggestion.name + suffix)
        kinds = f"{REPORT_FORMATS[suffix]} (*{suffix});;Any report ({' '.join(f'*{s}' for s in REPORT_FORMATS)})"
        if path := choosers.file_to_save(self, "Export report", kinds, suggestion):
            self._chosen(path)


def say_written(parent: QWidget, files: Sequence[Path]) -> None:
    more = f" Beside it: {', '.join(path.name for path in files[1:])}." * (len(files) > 1)
    messages.offer_to_open(parent, f"Wrote the report to {files[0]}.{more}", files[0])

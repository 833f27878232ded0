"""Choosing a report's format and what it leaves out."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from earwitness.domain.document import REPORT_FORMATS
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import choice, form_layout
from earwitness.ui.widgets.dialogs import Dialog

APPENDIX = "Add the appendix, with every detailed table"


class ReportDialog(Dialog):
    """Asks for a format, and then for a file. `chosen` is given the file while the `options` can still be read."""

    def __init__(
        self, parent: QWidget, suggestion: Path, options: Sequence[QWidget], chosen: Callable[[Path], object]
    ) -> None:
        super().__init__(parent, "Export report", "Export…")
        self._suggestion = suggestion
        self._chosen = chosen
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
        patterns = " ".join(f"*{each}" for each in REPORT_FORMATS)
        kinds = f"{REPORT_FORMATS[suffix]} (*{suffix});;Any report ({patterns})"
        if path := choosers.file_to_save(self, "Export report", kinds, suggestion):
            self._chosen(path)


def say_written(parent: QWidget, files: Sequence[Path], warnings: Sequence[str] = ()) -> None:
    """Says where a report was written, and offers to open it. The report is the first of the files."""
    report, *others = files
    text = f"Wrote the report to {report}."
    if others:
        text += f" Beside it: {', '.join(path.name for path in others)}."
    messages.offer_to_open(parent, " ".join([text, *warnings]), report)

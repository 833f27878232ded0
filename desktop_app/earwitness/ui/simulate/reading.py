"""A report in the window: worked out and drawn in the background, and exported from there."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from earwitness.domain.document import Figure, Section
from earwitness.ui.context import Context
from earwitness.ui.report_dialog import ReportDialog, say_written


def drawn(sections: list[Section]) -> list[Section]:
    """Called in the background. A drawing keeps its pixels, so the window does not wait for them."""
    for part in (part for section in sections for part in section.parts if isinstance(part, Figure)):
        part.drawing.png()
    return sections


def export(parent: QWidget, context: Context, name: str, write: Callable[[Path], Sequence[Path]]) -> None:
    def chosen(path: Path) -> None:
        context.background(
            "Writing the report", lambda *_: write(path), lambda files: say_written(context.window, files)
        )

    ReportDialog(parent, context.folder / name, (), chosen).open()

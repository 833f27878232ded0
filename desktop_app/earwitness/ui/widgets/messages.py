"""Message boxes: errors, news and questions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from earwitness.domain.errors import EarwitnessError, InputError, StorageError
from earwitness.ui import faults
from earwitness.ui.widgets.controls import Readout


def explain(error: BaseException) -> str:
    """Returns what to tell the user about an error. One that is a bug is also logged."""
    if isinstance(error, EarwitnessError):
        return str(error)
    faults.log(error)
    return (
        f"Earwitness met a fault of its own ({type(error).__name__}). Everything shown as saved is safe. "
        f"The details are in {faults.log_file()}."
    )


def inform(parent: QWidget, text: str, more: Sequence[str] = (), problem: bool = False) -> QMessageBox:
    """Opens a message box without waiting for it. If `more` has over four lines, all are under Details."""
    box = _box(parent, text, more, problem, QMessageBox.StandardButton.Ok)
    box.open()
    return box


def _box(
    parent: QWidget, text: str, more: Sequence[str], problem: bool, button: QMessageBox.StandardButton
) -> QMessageBox:
    """Makes a box with the button that Esc presses. To replace that button once the box is open would crash Qt."""
    box = QMessageBox(parent)
    box.setStandardButtons(button)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Earwitness")
    box.setIcon(QMessageBox.Icon.Warning if problem else QMessageBox.Icon.Information)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText("\n\n".join([text, *more[:4]]))
    if len(more) > 4:
        box.setDetailedText("\n".join(more))
    return box


def confirm(parent: QWidget, consequence: str, verb: str, agreed: Callable[[], object]) -> QMessageBox:
    """Asks before something drastic, and calls `agreed` if the answer is `verb`. Enter cancels."""
    box = _box(parent, consequence, (), True, QMessageBox.StandardButton.Cancel)
    box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: agreed())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.open()
    return box


def open_outside(path: Path) -> None:
    """Opens a file or folder in the program that the system has for it."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def offer_to_open(parent: QWidget, text: str, path: Path, verb: str = "Open it") -> None:
    """Shows a message with a button that opens the file or folder."""
    opener = inform(parent, text).addButton(verb, QMessageBox.ButtonRole.ActionRole)
    opener.clicked.connect(lambda: open_outside(path))


def show_error(parent: QWidget, error: BaseException) -> None:
    """Shows an error in a message box."""
    inform(parent, explain(error), problem=True)


@contextmanager
def reporting_errors(parent: QWidget) -> Iterator[None]:
    """Shows any `EarwitnessError` from the block in a message box, and goes on after the block."""
    try:
        yield
    except EarwitnessError as error:
        show_error(parent, error)


@contextmanager
def reporting_on(status: Readout) -> Iterator[None]:
    """Shows a refusal from the block on a status line, and a failure to save in a box."""
    try:
        yield
    except InputError as error:
        status.show_text(error.cause, "bad")
    except StorageError as error:
        show_error(status, error)

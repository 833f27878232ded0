"""Errors, questions and file choosers."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QMessageBox, QWidget

from earwitness.domain.errors import EarwitnessError, InputError
from earwitness.ui import faults
from earwitness.ui.widgets import STRETCH, button, column, label, row, say, typed_choice


def explain(error: BaseException) -> str:
    if isinstance(error, EarwitnessError):
        return str(error)
    faults.log(error)
    return (
        f"Earwitness met a fault of its own ({type(error).__name__}). Everything shown as saved is safe. "
        f"The details are in {faults.log_file()}."
    )


def inform(parent: QWidget, text: str, more: Sequence[str] = (), problem: bool = False) -> QMessageBox:
    box = QMessageBox(parent)
    box.setStandardButtons(QMessageBox.StandardButton.Ok)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Earwitness")
    box.setIcon(QMessageBox.Icon.Warning if problem else QMessageBox.Icon.Information)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText("\n\n".join([text, *more[:4]]))
    if len(more) > 4:
        box.setDetailedText("\n".join(more))
    box.open()
    return box


def confirm(parent: QWidget, consequence: str, verb: str, agreed: Callable[[], object]) -> QMessageBox:
    box = inform(parent, consequence, problem=True)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: agreed())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    return box


def offer_to_open(parent: QWidget, text: str, path: Path, verb: str = "Open it") -> None:
    opener = inform(parent, text).addButton(verb, QMessageBox.ButtonRole.ActionRole)
    opener.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)))


def show_error(parent: QWidget, error: BaseException) -> None:
    inform(parent, explain(error), problem=True)


@contextmanager
def reporting_errors(parent: QWidget) -> Iterator[None]:
    try:
        yield
    except EarwitnessError as error:
        show_error(parent, error)


class Dialog(QDialog):
    """A form with Cancel and one action. If the action raises, the form stays open and says why."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.problem = label(look="bad", wrap=True)
        self.cancel, self.confirm = button("Cancel", self.reject), button(verb, self._confirm, "primary")

    def arrange(self, content: QLayout, aside: QWidget | None = None) -> None:
        buttons = row((aside, 1) if aside else STRETCH, self.cancel, self.confirm)
        heading = label(self.windowTitle(), "title")
        self.setLayout(column(heading, (content, 1), self.problem, buttons, spacing=12, margins=(22, 18, 22, 18)))
        self.problem.hide()
        self.confirm.setDefault(True)

    def act(self) -> None:
        raise NotImplementedError

    def _confirm(self) -> None:
        try:
            self.act()
        except EarwitnessError as error:
            say(self.problem, str(error))
        else:
            self.accept()


class NameDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, why: str, known: Sequence[str], chosen: Callable[[str], object]):
        super().__init__(parent, title, "OK")
        self._chosen = chosen
        self.name = typed_choice("Name")
        self.name.addItems(known)
        self.name.setEditText("")
        self.arrange(column(label(why, "muted", wrap=True), self.name))
        self.setMinimumWidth(420)
        self.name.setFocus()

    def act(self) -> None:
        self._chosen(self.name.currentText())


def files_to_open(parent: QWidget, title: str, kinds: str, folder: Path) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(folder), f"{kinds};;All files (*)")
    return [Path(name) for name in names]


def file_to_open(parent: QWidget, title: str, kinds: str, folder: Path) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), f"{kinds};;All files (*)")
    return Path(name) if name else None


def folder_to_open(parent: QWidget, title: str, folder: Path) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(folder))
    return Path(name) if name else None


def file_name(text: str) -> str:
    return re.sub(r"[^\w -]+", "-", text)[:80]


def file_to_save(parent: QWidget, title: str, kinds: str, suggestion: Path, may_replace: bool = True) -> Path | None:
    options = QFileDialog.Option(0) if may_replace else QFileDialog.Option.DontConfirmOverwrite
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), kinds, options=options)
    if not name:
        return None
    path = Path(name)
    if path.suffix and f"*{path.suffix.lower()}" in kinds:
        return path
    path = path.with_name(path.name + suggestion.suffix)
    if path.exists():  # The chooser asked only about the name as it was typed.
        show_error(parent, InputError("it already exists. Choose it from the list to replace it.", file=path.name))
        return None
    return path

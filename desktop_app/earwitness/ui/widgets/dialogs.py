"""What all dialogs share."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QLayout, QPushButton, QWidget

from earwitness.domain.errors import EarwitnessError
from earwitness.ui.widgets.basic import STRETCH, Child, button, column, label, row, say, typed_choice


class Frame(QDialog):
    """The base of every dialog. It is used once, and deleted when it closes."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self._is_fitted = False
        above = parent.window()
        self._room: QSize = above._room if isinstance(above, Frame) else above.size() - QSize(20, 20)

    def stack(self, *children: Child) -> None:
        """Lays the dialog's content out from top to bottom."""
        self.body = column(*children, spacing=12, margins=(22, 18, 22, 18))
        self.setLayout(self.body)

    def showEvent(self, event: QShowEvent) -> None:
        """Enter presses the button in focus, so Qt must not be left to start on Cancel, or on Undo."""
        super().showEvent(event)
        if not event.spontaneous():
            if not self._is_fitted and self.hasHeightForWidth():  # Qt measures wrapped text at too narrow a width.
                self.resize(self.width(), self.heightForWidth(self.width()))
            QTimer.singleShot(0, self, self._leave_side_buttons)

    def _leave_side_buttons(self) -> None:
        focused = self.focusWidget()
        if isinstance(focused, QPushButton) and not focused.isDefault():
            self.setFocus()

    def fit(self, width: int, height: int) -> None:
        """Takes that size, or as near to it as the main window allows."""
        self._is_fitted = True
        self.resize(QSize(width, height).boundedTo(self._room))


class Dialog(Frame):
    """A form with Cancel and one action. If the action raises, the form stays open and says why."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent, title)
        self.problem = label(look="bad", wrap=True)
        self.cancel = button("Cancel", self.reject)
        self.confirm = button(verb, self._confirm, "primary")

    def arrange(self, content: QLayout, aside: QWidget | None = None) -> None:
        """Puts the content between the title and the buttons, with `aside` to the left of the buttons."""
        buttons = row((aside, 1) if aside else STRETCH, self.cancel, self.confirm)
        heading = label(self.windowTitle(), "title", wrap=True)
        self.stack(heading, (content, 1), self.problem, buttons)
        self.problem.hide()
        self.confirm.setDefault(True)

    def act(self) -> None:
        """Does what the form is for. An `EarwitnessError` is shown in the form."""
        raise NotImplementedError

    def _confirm(self) -> None:
        try:
            self.act()
        except EarwitnessError as error:
            say(self.problem, str(error))
            self.body.activate()
            needed = self.body.totalMinimumHeightForWidth(self.width())  # Qt would squeeze the fields to fit the words.
            self.resize(self.width(), max(self.height(), min(needed, self._room.height())))
        else:
            self.accept()


class NameDialog(Dialog):
    """Asks for a name, offering those that are known."""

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

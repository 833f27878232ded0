"""The Verify page's keys: which command each one is, and the ones that move the pointer."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from earwitness.ui.actions import COMMANDS
from earwitness.ui.verify.turns import TurnsView

_BY_KEY = {command.key: command.name for command in COMMANDS if command.page == "Verify" and command.key}
# A key held down must not decide on the next transcript.
_REPEATING = ("to_interviewer", "to_participant", "skip_back", "rewind")
WHILE_TYPING = ("pause", "rewind")  # These leave the editor open.


def _name(event: QKeyEvent) -> str:
    name = QKeySequence(event.keyCombination()).toString()
    return name.replace("Num+", "").replace("Return", "Enter").replace("Backspace", "Del")


def command_of(event: QKeyEvent) -> str | None:
    """Returns the name of the key's command.

    It is empty for a command's key that is to be ignored, and None for any other key.
    """
    name = _BY_KEY.get(_name(event))
    if name and event.isAutoRepeat() and name not in _REPEATING:
        return ""
    return name


def move(view: TurnsView, event: QKeyEvent) -> bool:
    """Moves the pointer or scrolls, and returns whether this is a key that does so."""
    name = _name(event).removeprefix("Shift+")
    scroll = view.verticalScrollBar()
    targets = {"Up": view.at - 1, "Down": view.at + 1, "Home": 0, "End": len(view.turns) - 1}
    if name in targets:
        view.point_at(targets[name], extend=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
    elif name in ("PgUp", "PgDown"):
        tenths = 9 if name == "PgDown" else -9
        scroll.setValue(scroll.value() + scroll.pageStep() * tenths // 10)
    return name in (*targets, "PgUp", "PgDown")


def typed(event: QKeyEvent) -> str | None:
    """Returns what a key would put in the place of selected words.

    That is nothing for Delete, and None if it is no such key.
    """
    if _name(event) == "Del":
        return ""
    held = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier)
    if event.text().strip() and event.text().isprintable() and not held:
        return event.text()
    return None

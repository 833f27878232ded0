"""A key press, by its name in the table of actions."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from earwitness.ui.actions import BY_NAME

_KEY_NAMES = {
    **dict.fromkeys((Qt.Key.Key_Return, Qt.Key.Key_Enter), "Enter"),
    **{getattr(Qt.Key, f"Key_{name}"): name for name in ("Left", "Right", "Up", "Down", "Space", "End")},
}
_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


def key_name(event: QKeyEvent) -> str:
    """Returns the key's name as the table of actions has it. With Ctrl, Alt or Meta, only Undo has a name."""
    if event.matches(QKeySequence.StandardKey.Undo):
        return BY_NAME["undo"].key
    if event.modifiers() & _MODIFIERS:
        return ""
    return _KEY_NAMES.get(event.key()) or event.text().upper()


def is_shifted(event: QKeyEvent) -> bool:
    """Tells whether Shift is held. A capital letter does not tell, since Caps Lock makes those too."""
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)

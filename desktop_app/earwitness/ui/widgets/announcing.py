"""Speaking to a screen reader."""

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget


def announce(source: QWidget, words: str) -> None:
    """Has a screen reader say these words, if one is listening."""
    if words:
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(source, words))

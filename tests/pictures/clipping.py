"""Finds what does not fit."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QComboBox, QLabel, QPushButton, QScrollArea, QWidget

_SLACK = 2  # pixels


def _is_cut(widget):
    if isinstance(widget, QLabel) and widget.wordWrap():
        return widget.heightForWidth(widget.width()) > widget.height() + _SLACK
    if isinstance(widget, QLabel | QPushButton | QCheckBox):
        return widget.sizeHint().width() > widget.width() + _SLACK
    return False


def _sticks_out(widget):
    """Of its window, or sideways out of what scrolls it."""
    holder = widget.parentWidget()
    while not holder.isWindow() and not isinstance(holder, QScrollArea):
        holder = holder.parentWidget()
    place = QRect(widget.mapTo(holder, QPoint()), widget.size())
    return place.right() > holder.width() + _SLACK or (holder.isWindow() and place.bottom() > holder.height() + _SLACK)


def faults(top, room):
    wanted = top.size().expandedTo(top.minimumSizeHint())
    found = [f"it needs {wanted.width()}x{wanted.height()}"] * (wanted.boundedTo(room) != wanted)
    for widget in top.findChildren(QWidget):
        if widget.isVisible() and widget.window() is top and isinstance(widget, QLabel | QAbstractButton | QComboBox):
            text = widget.currentText() if isinstance(widget, QComboBox) else widget.text()
            if text and (_is_cut(widget) or _sticks_out(widget)):
                found.append(f"“{text[:40]}” is cut off")
    return found

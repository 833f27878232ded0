"""A rubric's guidelines and anchors, a key away."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from earwitness.domain.rating import reserved_keys
from earwitness.domain.studies.guidelines import guidelines_of
from earwitness.domain.studies.rubric import Rubric
from earwitness.ui.widgets.document_view import DocumentDialog


class GuidelinesDialog(DocumentDialog):
    """Shows the guidelines. The key that opened it closes it."""

    def __init__(self, parent: QWidget, rubric: Rubric, size: int) -> None:
        super().__init__(parent, f"Guidelines: {rubric.title}", guidelines_of(rubric), size - 1)
        self.view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() is QEvent.Type.KeyPress
            and event.text().upper() == reserved_keys.GUIDELINES
        ):
            if not event.isAutoRepeat():
                self.reject()
            return True
        return False

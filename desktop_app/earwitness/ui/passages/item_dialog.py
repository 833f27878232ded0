"""A quotation in the whole of its item."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from earwitness.domain.characters import runs_right_to_left
from earwitness.domain.passages.retrieved import Quotation, Source
from earwitness.domain.words import shortened
from earwitness.ui.passages.quotation_text import insert, marked_format, start_block
from earwitness.ui.widgets.basic import STRETCH, button, card, label, row
from earwitness.ui.widgets.dialogs import Frame
from earwitness.ui.widgets.document_view import TextView, text_format
from earwitness.ui.widgets.theme import colours


class ItemDialog(Frame):
    """Shows every turn of the item, and opens at the quotation."""

    def __init__(self, parent: QWidget, source: Source, quotation: Quotation, size: int) -> None:
        super().__init__(parent, "The whole item")
        self.view = TextView("The whole item")
        self._start = 0
        self._write(source, quotation, size)
        close = button("Close (Esc)", self.reject)
        title = label(shortened(source.place(0), 120), "title", wrap=True)
        self.stack(title, (card(self.view), 1), row(STRETCH, close))
        self.fit(44 * size, 720)
        close.setDefault(True)
        self.view.setFocus()
        QTimer.singleShot(0, self, self._scroll)

    def _write(self, source: Source, quotation: Quotation, size: int) -> None:
        ink = text_format(size, colours().ink)
        heading = text_format(max(12, size - 4), colours().muted, 600)
        cursor = QTextCursor(self.view.document())
        cursor.beginEditBlock()
        for number, (role, text) in enumerate(source.view.turns, 1):
            start_block(cursor, size)
            insert(cursor, f"{source.turn_number(number)}  {role.label}", heading)
            start_block(cursor, 4, runs_right_to_left(text), 130)
            if number != quotation.turn:
                insert(cursor, text, ink)
                continue
            insert(cursor, text[: quotation.start], ink)
            self._start = cursor.position()
            insert(cursor, text[quotation.start : quotation.end], marked_format(size))
            insert(cursor, text[quotation.end :], ink)
        for block in source.view.blocks:
            if block.text:
                start_block(cursor, size)
                insert(cursor, block.name.capitalize(), heading)
                start_block(cursor, 4, runs_right_to_left(block.text), 130)
                insert(cursor, block.text, ink)
        cursor.endEditBlock()

    def _scroll(self) -> None:
        cursor = QTextCursor(self.view.document())
        cursor.setPosition(self._start)
        self.view.document().size()  # This lays it all out, so that the scroll bar reaches.
        bar = self.view.verticalScrollBar()
        bar.setValue(bar.value() + self.view.cursorRect(cursor).top() - self.view.viewport().height() // 3)

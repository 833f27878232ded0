"""Parts of a document, on screen. They are built with a text cursor, so nothing is parsed as markup."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QMouseEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextFrameFormat,
    QTextLength,
    QTextTableCellFormat,
    QTextTableFormat,
)
from PySide6.QtWidgets import QFrame, QLayout, QTextEdit, QWidget

from earwitness.domain.document import Figure, Paragraph, Part, Section, Table, Verbatim
from earwitness.ui.widgets.basic import STRETCH, button, card, label, row
from earwitness.ui.widgets.dialogs import Frame
from earwitness.ui.widgets.figures import themed
from earwitness.ui.widgets.theme import colours, font

Shown = Sequence[Part | Section]


def text_format(size: int, colour: str, weight: int = 400) -> QTextCharFormat:
    """Returns the format for text of this size, colour and weight."""
    style = QTextCharFormat()
    style.setFont(font(size, weight))
    style.setForeground(QColor(colour))
    return style


class TextView(QTextEdit):
    """Read-only, selectable text with no frame of its own."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)
        self.setFrameShape(QFrame.Shape.NoFrame)


class DocumentView(TextView):
    """Shows paragraphs, tables and figures, and draws them again when the theme changes."""

    def __init__(self, name: str, size: int = 13) -> None:
        super().__init__(name)
        self._size = size
        self._headings: dict[str, int] = {}
        self.viewport().setMouseTracking(True)
        self.document().setDocumentMargin(0)
        self.setViewportMargins(0, 0, 4, 0)
        self._parts: Shown = ()
        self._tokens = colours()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and getattr(self, "_tokens", colours()) is not colours():
            self.redraw()

    def redraw(self) -> None:
        """Shows the same parts in the present theme."""
        self.show_parts(self._parts)

    def show_parts(self, parts: Shown) -> None:
        """Replaces what is shown, and goes to the top."""
        self._parts = parts
        self._tokens = colours()
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        self._add(cursor, parts)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def follow(self, title: str) -> None:
        """Scrolls to the section with this title."""
        self.moveCursor(QTextCursor.MoveOperation.End)  # so that the heading comes to rest at the top
        cursor = self.textCursor()
        cursor.setPosition(self._headings[title])
        self.setTextCursor(cursor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        is_on_link = self.anchorAt(event.position().toPoint())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_on_link else Qt.CursorShape.IBeamCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        title = self.anchorAt(event.position().toPoint())
        if title and not self.textCursor().hasSelection():
            self.follow(title)

    def _link(self, title: str) -> QTextCharFormat:
        style = text_format(self._size, colours().people)
        style.setAnchor(True)
        style.setAnchorHref(title)
        style.setFontUnderline(True)
        return style

    def _add(self, cursor: QTextCursor, parts: Shown) -> None:
        tokens = colours()
        for part in parts:
            if isinstance(part, Section):
                self._paragraph(cursor, part.title, text_format(self._size + 1, tokens.ink, 600), above=18)
                self._headings[part.title] = cursor.block().position()
                self._add(cursor, part.parts)
            elif isinstance(part, Paragraph):
                plain = text_format(self._size, tokens.caution if part.caution else tokens.ink)
                (start, _), *rest = part.spans
                self._paragraph(cursor, start, plain)
                for text, is_link in rest:
                    cursor.insertText(text, self._link(text) if is_link else plain)
            elif isinstance(part, Verbatim):
                if part.caption:
                    self._paragraph(cursor, part.caption, text_format(self._size, tokens.ink, 600), above=12)
                style = text_format(self._size - 1, tokens.ink)
                style.setFontFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
                self._paragraph(cursor, part.text.replace("\n", "\u2028"), style)
            elif isinstance(part, Figure):
                self._figure(cursor, part)
                self._paragraph(cursor, part.caption, text_format(self._size - 1, tokens.muted), above=2)
            elif isinstance(part, Table):
                if part.caption:
                    self._paragraph(cursor, part.caption, text_format(self._size, tokens.ink, 600), above=12)
                self._table(cursor, part)

    def _paragraph(self, cursor: QTextCursor, text: str, style: QTextCharFormat, above: int = 7) -> None:
        block = QTextBlockFormat()
        block.setTopMargin(above)
        block.setLineHeight(118, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        if text.startswith("• "):
            block.setLeftMargin(self._size + 4)
            block.setTextIndent(-self._size * 0.85)
        if cursor.block().text():
            cursor.insertBlock()
        cursor.setBlockFormat(block)
        cursor.insertText(text, style)

    def _figure(self, cursor: QTextCursor, figure: Figure) -> None:
        width = min(figure.drawing.width, self.width() - 24 if self.isVisible() else self.window().width() - 120)
        ratio = self.devicePixelRatio()
        image = themed(figure.drawing.png())
        image = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        block = QTextBlockFormat()
        block.setTopMargin(8)
        cursor.insertBlock(block)
        cursor.insertImage(image)

    def _table(self, cursor: QTextCursor, table: Table) -> None:
        rows = [table.header, *table.rows] if table.header else table.rows
        tokens = colours()
        if not rows:
            return
        frame = QTextTableFormat()
        rule = QTextTableCellFormat()
        frame.setBorder(0)
        frame.setCellSpacing(0)
        frame.setCellPadding(3)
        frame.setTopMargin(3)
        frame.setBottomMargin(8)
        frame.setWidth(QTextLength(QTextLength.Type.PercentageLength, 99))
        rule.setBottomBorder(1)
        rule.setBottomBorderBrush(QColor(tokens.line))
        rule.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        rule.setLeftPadding(0)
        rule.setRightPadding(6)
        size = self._size if len(rows[0]) < 6 else self._size - 2
        grid = cursor.insertTable(len(rows), len(rows[0]), frame)
        for y, cells in enumerate(rows):
            for x, text in enumerate(cells):
                is_heading = (y == 0) if table.header else (x == 0)
                grid.cellAt(y, x).setFormat(rule)
                style = text_format(size, tokens.muted if is_heading else tokens.ink)
                grid.cellAt(y, x).firstCursorPosition().insertText(text, style)
        cursor.movePosition(QTextCursor.MoveOperation.End)


class DocumentDialog(Frame):
    """A document to read, with a Close button."""

    def __init__(self, parent: QWidget, title: str, parts: Shown, size: int = 14) -> None:
        super().__init__(parent, title)
        self.view = DocumentView(title, size)
        self.view.show_parts(parts)
        close = button("Close (Esc)", self.reject)
        self._buttons = row(STRETCH, close)
        self.stack(label(title, "title", wrap=True), (card(self.view), 1), self._buttons)
        self.fit(700, 720)
        close.setDefault(True)

    def add_action(self, control: QWidget) -> None:
        """Adds a control at the left of the row of buttons."""
        self._buttons.insertWidget(0, control)

    def add_above(self, controls: QLayout) -> None:
        """Adds controls between the title and the document."""
        self.body.insertLayout(1, controls)

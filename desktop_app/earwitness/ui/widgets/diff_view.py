"""What changed between two revisions, or two texts."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QTextBlockFormat, QTextCursor

from earwitness.domain.verify.diff import Piece, TurnChange
from earwitness.ui.widgets.document_view import DocumentView, text_format
from earwitness.ui.widgets.reader import direction_of
from earwitness.ui.widgets.theme import colours

_MOST_CHANGES = 400
_CONTEXT = 80  # characters on each side of a change


class DiffView(DocumentView):
    """Shows changed turns. What went is struck out and what came is underlined, so that colour is not needed."""

    _changes: Sequence[TurnChange] = ()
    _text: Sequence[Piece] = ()

    def redraw(self) -> None:
        super().redraw()
        self.add_changes(self._changes)
        self.add_text(self._text)

    def add_text(self, text: Sequence[Piece]) -> None:
        """Adds one changed text below the parts that are shown, without the middle of a long unchanged stretch."""
        self._text = text
        shown = []
        for before, after in text:
            if before == after and len(before) > 3 * _CONTEXT:
                around = f"{before[:_CONTEXT].rpartition(' ')[0]} […] {before[-_CONTEXT:].partition(' ')[2]}"
                shown.append(Piece(around, around))
            else:
                shown.append(Piece(before, after))
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        if text and cursor.position():
            cursor.insertBlock(QTextBlockFormat())
        self._insert(cursor, shown, 13, 400)

    def add_changes(self, changes: Sequence[TurnChange]) -> None:
        """Adds the changed turns below the parts that are shown."""
        self._changes = changes
        cursor = QTextCursor(self.document())
        spaced = QTextBlockFormat()
        spaced.setTopMargin(14)
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        for number, speaker, text, is_regrouped in changes[:_MOST_CHANGES]:
            cursor.insertBlock(spaced)
            place = "Turn" if any(piece.after for piece in text) else "Before turn"
            cursor.insertText(f"{place} {number}   ", text_format(12, colours().muted, 600))
            self._insert(cursor, [speaker], 12, 600)
            cursor.insertText("   joined or split" if is_regrouped else "", text_format(12, colours().muted))
            said = QTextBlockFormat()
            said.setLayoutDirection(direction_of(" ".join(after or before for before, after in text)))
            cursor.insertBlock(said)
            self._insert(cursor, text, 14, 400)
        if len(changes) > _MOST_CHANGES:
            cursor.insertBlock(spaced)
            cursor.insertText(f"… and {len(changes) - _MOST_CHANGES:,} more turns.", text_format(13, colours().muted))
        cursor.endEditBlock()

    def _insert(self, cursor: QTextCursor, pieces: Sequence[Piece], size: int, weight: int) -> None:
        tokens = colours()
        same = text_format(size, tokens.ink, weight)
        removed = text_format(size, tokens.bad, weight)
        added = text_format(size, tokens.good, weight)
        removed.setFontStrikeOut(True)
        added.setFontUnderline(True)
        added.setBackground(QColor(tokens.people_tint))
        for before, after in pieces:
            if before == after:
                cursor.insertText(before, same)
            else:
                cursor.insertText(before, removed)
                cursor.insertText(" " if before and after else "", same)
                cursor.insertText(after, added)

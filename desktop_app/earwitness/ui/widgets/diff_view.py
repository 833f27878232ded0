"""What changed between two revisions."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QTextBlockFormat, QTextCursor

from earwitness.domain.verify.diff import Piece, TurnChange
from earwitness.ui.widgets.document_view import DocumentView, letters
from earwitness.ui.widgets.theme import colours

_MOST_CHANGES = 400


class DiffView(DocumentView):
    """What went is struck out and what came is underlined, so that colour is not needed."""

    _changes: Sequence[TurnChange] = ()

    def redraw(self) -> None:
        super().redraw()
        self.add_changes(self._changes)

    def add_changes(self, changes: Sequence[TurnChange]) -> None:
        self._changes = changes
        cursor, spaced = QTextCursor(self.document()), QTextBlockFormat()
        spaced.setTopMargin(14)
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        for number, speaker, text, is_regrouped in changes[:_MOST_CHANGES]:
            cursor.insertBlock(spaced)
            cursor.insertText(
                f"{'Turn' if any(piece.after for piece in text) else 'Before turn'} {number}   ",
                letters(12, colours().muted, 600),
            )
            self._insert(cursor, [speaker], 12, 600)
            cursor.insertText("   joined or split" * is_regrouped, letters(12, colours().muted))
            cursor.insertBlock(QTextBlockFormat())
            self._insert(cursor, text, 14, 400)
        if len(changes) > _MOST_CHANGES:
            cursor.insertBlock(spaced)
            cursor.insertText(f"… and {len(changes) - _MOST_CHANGES:,} more turns.", letters(13, colours().muted))
        cursor.endEditBlock()

    def _insert(self, cursor: QTextCursor, pieces: Sequence[Piece], size: int, weight: int) -> None:
        tokens = colours()
        same, gone, come = (letters(size, colour, weight) for colour in (tokens.ink, tokens.bad, tokens.good))
        gone.setFontStrikeOut(True)
        come.setFontUnderline(True)
        come.setBackground(QColor(tokens.people_tint))
        for before, after in pieces:
            if before == after:
                cursor.insertText(before, same)
            else:
                cursor.insertText(before, gone)
                cursor.insertText(" " * bool(before and after), same)
                cursor.insertText(after, come)

"""Finding words in the item that is being rated."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QTextEdit, QWidget

from earwitness.domain.passages.selection import Place
from earwitness.ui.key_names import is_shifted
from earwitness.ui.widgets.announcing import announce
from earwitness.ui.widgets.basic import field, is_enter, label, quiet_button, row
from earwitness.ui.widgets.place_reader import PlaceReader
from earwitness.ui.widgets.theme import colours

_TINTED = 100  # matches on either side of the current one
_APOSTROPHES = "'’‘ʼ"
_MARKS = "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]*"  # accents and vowel points


class _Match(NamedTuple):
    reader: PlaceReader
    start: Place
    end: Place


def _pattern(query: str) -> re.Pattern[str]:
    """Returns a pattern for what was typed, in any case, with any spacing, apostrophe or added vowel points."""
    parts = []
    for character in unicodedata.normalize("NFC", re.sub(r"\s+", " ", query)):
        if character == " ":
            parts.append(r"\s+")
        elif character in _APOSTROPHES:
            parts.append(f"[{_APOSTROPHES}]")
        else:
            spellings = dict.fromkeys([character, unicodedata.normalize("NFD", character)])
            either = "|".join(map(re.escape, spellings))
            parts.append(f"(?:{either})")
    return re.compile(_MARKS.join(parts), re.IGNORECASE)


class FindBar(QWidget):
    """A field, and a count of its matches in all of an item's texts. No key that is pressed in it goes on to rate."""

    left = Signal()

    def __init__(self, readers: Callable[[], Sequence[PlaceReader]]) -> None:
        super().__init__()
        self._readers = readers
        self._matches: list[_Match] = []
        self._at = 0
        self.query = field("Find in this item", "Find in this item")
        self.query.setMaxLength(200)
        self.query.textChanged.connect(self._search)
        self.count = label(look="muted")
        buttons = (
            quiet_button("Previous", partial(self._step, -1), "link"),
            quiet_button("Next", partial(self._step, 1), "link"),
            quiet_button("Close (Esc)", self.leave, "link"),
        )
        self.setLayout(row((self.query, 1), 4, self.count, *buttons, spacing=4))
        self.hide()

    def begin(self) -> None:
        """Opens the bar, with what was last sought ready to be typed over."""
        was_hidden = self.isHidden()
        self.show()
        self.query.setFocus()
        self.query.selectAll()
        if was_hidden:
            self._search()

    def leave(self) -> None:
        """Closes the bar if it is open, and leaves the text where it has been scrolled to."""
        if not self.isHidden():
            self._matches = []
            self.tint()
            self.left.emit()  # first, or Qt would give the keyboard to whatever comes next
            self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.leave()
        elif is_enter(event):
            self._step(-1 if is_shifted(event) else 1)
        elif event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            event.ignore()  # The screen scrolls.

    def tint(self) -> None:
        """Marks the matches in the text. The current one is solid, and the others are underlined."""
        tokens = colours()
        selections: dict[PlaceReader, list[QTextEdit.ExtraSelection]] = {reader: [] for reader in self._readers()}
        for at in range(max(0, self._at - _TINTED), min(len(self._matches), self._at + _TINTED)):
            reader, start, end = self._matches[at]
            selection = QTextEdit.ExtraSelection()
            selection.cursor = reader.cursor_over(start, end)
            selection.cursor.setKeepPositionOnInsert(True)  # More turns may yet be set after it.
            if at == self._at:
                selection.format.setBackground(QColor(tokens.caution))
                selection.format.setForeground(QColor(tokens.card))
            else:
                selection.format.setBackground(QColor(tokens.caution_tint))
                selection.format.setFontUnderline(True)
            selections[reader].append(selection)
        for reader, found in selections.items():
            reader.setExtraSelections(found)

    def _search(self) -> None:
        """Finds every match, and goes to the first from where the rater is reading."""
        self._matches = []
        if self.query.text().strip():
            pattern = _pattern(self.query.text())
            for reader in self._readers():
                for turn, passage in enumerate(reader.passages, 1):
                    for found in pattern.finditer(passage.text):
                        self._matches.append(_Match(reader, Place(turn, found.start()), Place(turn, found.end())))
        reading = {reader: reader.reading_place for reader in self._readers()}
        ahead = (at for at, match in enumerate(self._matches) if match.start >= reading[match.reader])
        self._at = next(ahead, 0)
        self._step(0)

    def _step(self, by: int) -> None:
        if self._matches:
            self._at = (self._at + by) % len(self._matches)
            match = self._matches[self._at]
            match.reader.bring_into_view(match.start)
            self.count.setText(f"{self._at + 1:,} of {len(self._matches):,}")
        else:
            self.count.setText("Not found" if self.query.text().strip() else "")
        self.tint()
        announce(self, self.count.text())

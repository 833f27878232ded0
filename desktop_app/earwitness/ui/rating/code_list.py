"""The codes that a passage can be given, in a list that typing narrows."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from earwitness.domain.colours import colour_of_code
from earwitness.domain.passages.codebook import Codebook
from earwitness.domain.passages.passage import PROPOSED
from earwitness.domain.words import name_key, quoted
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.basic import Index, tooltip
from earwitness.ui.widgets.theme import colours, reading_font, reading_size

_MOST_ROWS = 6.5  # in view. Half a row shows that there are more.
_TALLEST = 260  # pixels


class Entry(NamedTuple):
    code: str  # as a passage holds it
    name: str
    about: str
    key: str = ""
    colour: str = ""
    is_child: bool = False
    examples: tuple[str, ...] = ()


def matching(entries: Sequence[Entry], query: str) -> list[Entry]:
    """Returns the codes that fit what was typed, best first, and last an offer to propose it if it is no code."""
    typed = " ".join(query.split())
    wanted = name_key(typed)

    def rank(entry: Entry) -> tuple[bool, ...]:
        name = name_key(entry.name)
        return name != wanted, not name.startswith(wanted), wanted not in name

    found = [each for each in entries if all(word in name_key(f"{each.name} {each.about}") for word in wanted.split())]
    found.sort(key=rank)
    if all(name_key(each.name) != wanted for each in entries):
        found.append(Entry(PROPOSED + typed, f"Propose {quoted(typed)}", "A new code, for the lead to accept"))
    return found


class CodeList(QListWidget):
    chosen = Signal(str)

    def __init__(self, codebook: Codebook) -> None:
        super().__init__()
        self._codes = []
        positions = {code.value: at for at, code in enumerate(codebook.codes)}
        for code in codebook.outline:
            colour = colour_of_code(positions[code.value])
            entry = Entry(str(code.value), code.label, code.anchor, code.key, colour, bool(code.parent), code.examples)
            self._codes.append(entry)
        self._proposed: list[Entry] = []
        self.entries: list[Entry] = []
        self.setAccessibleName("Codes")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setUniformItemSizes(True)
        self.setItemDelegate(_Row(self))
        self.restyle()
        self.itemClicked.connect(lambda item: self.chosen.emit(self.entries[self.row(item)].code))
        self.narrow("")

    def restyle(self) -> None:
        """Fits the rows to the size of the text. Fewer large ones are in view."""
        rows = min(max(len(self._codes), 2), _MOST_ROWS, _TALLEST // _row_height() + 0.5)
        self.setFixedHeight(round(rows * _row_height()) + 6)
        self.doItemsLayout()

    def offer_proposed(self, codes: Sequence[str]) -> None:
        """Lists the rater's own proposals after the codebook."""
        proposed = [Entry(code, code.removeprefix(PROPOSED), "Proposed by you") for code in codes]
        if proposed != self._proposed:
            self._proposed = proposed
            self.narrow("")

    def narrow(self, query: str) -> None:
        """Lists what fits the query, and points at the best."""
        everything = [*self._codes, *self._proposed]
        self.entries = matching(everything, query) if query.strip() else everything
        self.clear()
        for entry in self.entries:
            item = QListWidgetItem(f"{entry.name} ({entry.key})" if entry.key else entry.name, self)
            item.setToolTip(tooltip("\n".join(filter(None, [entry.name, entry.about, *map(_example, entry.examples)]))))
        self.setCurrentRow(0 if query.strip() else -1)

    def step(self, by: int) -> None:
        """Points at the next or the previous code."""
        self.setCurrentRow(max(0, min(self.currentRow() + by, self.count() - 1)))


def _row_height() -> int:
    return reading_size(12) * 5 // 2 + 8


def _example(words: str) -> str:
    return f"“{words}”"


class _Row(QStyledItemDelegate):
    def __init__(self, codes: CodeList) -> None:
        super().__init__(codes)
        self._codes = codes

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, _row_height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tokens = colours()
        entry = self._codes.entries[index.row()]
        area: QRect = option.rect
        size = reading_size(12)
        painter.save()
        if index.row() == self._codes.currentRow():
            painting.box(painter, area, tokens.people_tint, radius=4)
        if entry.key:
            painting.key_cap(painter, area.left() + 5, area.center().y(), entry.key, size=size)
        left = size + (38 if entry.is_child else 26)
        stripe = QRect(area.left() + left, area.top() + 6, 4, area.height() - 12)
        painter.fillRect(stripe, QColor(entry.colour or tokens.muted))
        words = area.adjusted(left + 10, 0, -4, 0)
        bold = reading_font(13, 600)
        half = area.height() // 2
        name = QFontMetrics(bold).elidedText(entry.name, Qt.TextElideMode.ElideMiddle, words.width())
        painting.line(painter, words.adjusted(0, 0, 0, 3 - half if entry.about else 0), name, bold, tokens.ink)
        about = " ".join(entry.about.split())
        painting.line(painter, words.adjusted(0, half - 1, 0, -2), about, reading_font(12), tokens.muted)
        painter.restore()

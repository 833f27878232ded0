"""Drawing shared by the controls that paint themselves."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from earwitness.ui.widgets.theme import colours, font

LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
CENTRE = int(Qt.AlignmentFlag.AlignCenter)
WRAPPED = Qt.TextFlag.TextWordWrap.value


def box(painter: QPainter, area: QRect, fill: str, edge: str = "", radius: float = 6) -> None:
    """Draws a rounded box. An empty `fill` or `edge` is left out."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(edge) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)


def text(painter: QPainter, area: QRect, words: str, face: QFont, colour: str, flags: int = LEFT) -> None:
    """Draws text in an area."""
    painter.setFont(face)
    painter.setPen(QColor(colour))
    painter.drawText(area, flags, words)


def line(painter: QPainter, area: QRect, words: str, face: QFont, colour: str, flags: int = LEFT) -> None:
    """Draws text that is cut to fit on one line."""
    text(painter, area, elided(words, face, area.width()), face, colour, flags)


def elided(words: str, face: QFont, within: int) -> str:
    """Returns the words, cut short with an ellipsis if they are wider than `within`."""
    return QFontMetrics(face).elidedText(words, Qt.TextElideMode.ElideRight, within)


def width(words: str, face: QFont) -> int:
    """Returns the width of the words on one line."""
    return QFontMetrics(face).horizontalAdvance(words) + 1


def height(words: str, face: QFont, within: int) -> int:
    """Returns the height of the words when they are wrapped to `within`."""
    if not words:
        return 0
    return QFontMetrics(face).boundingRect(QRect(0, 0, max(within, 1), 0), WRAPPED, words).height()


def fitting(words: str, size: int, within: int) -> QFont:
    """Returns the bold font of this size or, if the words would be cut, a smaller one of at least the usual 12."""
    while size > 12 and width(words, font(size, 600)) > within:
        size -= 1
    return font(size, 600)


def cap_width(key: str, size: int = 12) -> int:
    """Returns the width of the cap that `key_cap` draws."""
    return max(size + 12, width(key, font(size)) + 16)


def key_cap(painter: QPainter, left: int, middle: int, key: str, lit: bool = False, size: int = 12) -> QRect:
    """Draws a key as it looks on a keyboard, and returns the area that it takes."""
    tokens = colours()
    tall = size + 9
    area = QRect(left, middle - tall // 2, cap_width(key, size), tall)
    box(painter, area, tokens.people if lit else tokens.ground, tokens.people if lit else tokens.control, 4)
    text(painter, area, key, font(size), tokens.on_people if lit else tokens.muted, CENTRE)
    return area


def pill_width(words: str, size: int = 12) -> int:
    """Returns the width that a pill needs for these words."""
    return width(words, font(size, 600)) + 24


def pill(
    painter: QPainter, area: QRect, words: str, caution: bool = False, on_tint: bool = False, size: int = 12
) -> None:
    """Draws words on a rounded tint. `on_tint` is for a background that has that tint already."""
    tokens = colours()
    if caution:
        fill = tokens.caution_tint
    elif on_tint:
        fill = tokens.card
    else:
        fill = tokens.people_tint
    box(painter, area, fill, radius=area.height() / 2)
    ink = tokens.caution if caution else tokens.people
    line(painter, area.adjusted(8, 0, -8, 0), words, font(size, 600), ink, CENTRE)

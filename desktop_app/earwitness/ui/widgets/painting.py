"""Drawing shared by the controls that paint themselves."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from earwitness.ui.widgets.theme import colours, font

LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
CENTRE = int(Qt.AlignmentFlag.AlignCenter)
WRAPPED = Qt.TextFlag.TextWordWrap.value
CAP_HEIGHT = 21


def box(painter: QPainter, area: QRect, fill: str, edge: str = "", radius: float = 6) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(edge) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)


def text(painter: QPainter, area: QRect, words: str, face: QFont, colour: str, flags: int = LEFT) -> None:
    painter.setFont(face)
    painter.setPen(QColor(colour))
    painter.drawText(area, flags, words)


def line(painter: QPainter, area: QRect, words: str, face: QFont, colour: str, flags: int = LEFT) -> None:
    """Text cut to fit on one line."""
    text(painter, area, elided(words, face, area.width()), face, colour, flags)


def elided(words: str, face: QFont, within: int) -> str:
    return QFontMetrics(face).elidedText(words, Qt.TextElideMode.ElideRight, within)


def width(words: str, face: QFont) -> int:
    return QFontMetrics(face).horizontalAdvance(words) + 1


def height(words: str, face: QFont, within: int) -> int:
    return QFontMetrics(face).boundingRect(QRect(0, 0, max(within, 1), 0), WRAPPED, words).height() if words else 0


def cap_width(key: str) -> int:
    return max(24, width(key, font(12)) + 16)


def key_cap(painter: QPainter, left: int, middle: int, key: str, lit: bool = False) -> QRect:
    tokens, area = colours(), QRect(left, middle - CAP_HEIGHT // 2, cap_width(key), CAP_HEIGHT)
    box(painter, area, tokens.people if lit else tokens.ground, tokens.people if lit else tokens.control, 4)
    text(painter, area, key, font(12), tokens.on_people if lit else tokens.muted, CENTRE)
    return area


def pill_width(words: str) -> int:
    return width(words, font(12, 600)) + 24


def pill(painter: QPainter, area: QRect, words: str, caution: bool = False, on_tint: bool = False) -> None:
    tokens = colours()
    fill = tokens.caution_tint if caution else tokens.card if on_tint else tokens.people_tint
    box(painter, area, fill, radius=area.height() / 2)
    line(
        painter, area.adjusted(8, 0, -8, 0), words, font(12, 600), tokens.caution if caution else tokens.people, CENTRE
    )

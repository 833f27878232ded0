"""Light and dark, from one set of tokens."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from earwitness.bundled import resource
from earwitness.domain.colours import DARK, LIGHT, Colours


@dataclass
class _Applied:
    """The theme that is in force. It has no colours until `apply` is first called."""

    colours: Colours | None = None
    text_size: int = 16


_applied = _Applied()
# The usual sizes of text, as window.qss has them.
_SIZES = {
    "QLabel, QLineEdit, QPlainTextEdit, QAbstractItemView, QPushButton": 14,
    'QLabel[look="small"], QPushButton[look="link"], QHeaderView::section': 12,
    'QLabel[look="judge"], QLabel[look="reason"]': 13,
    'QLabel[look="title"]': 20,
}


def colours() -> Colours:
    """Returns the colours of the present theme."""
    return _applied.colours or LIGHT


@cache
def font(size: int, weight: int = 400) -> QFont:
    """Returns the window's font, at a size in pixels."""
    chosen = QFont("Inter") if QFontDatabase.hasFamily("Inter") else QFont(QApplication.font())
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight(weight))
    return chosen


def reading_size(size: int) -> int:
    """Returns the size of what is read beside the transcript, which grows with the transcript's text."""
    return size + max(0, _applied.text_size - 16) * 2 // 3


def widened(pixels: int) -> int:
    """Returns the room that such text needs, if it needs `pixels` at the usual size."""
    return pixels * reading_size(14) // 14


def enlarge(part: QWidget) -> None:
    """Gives the labels, fields, lists and buttons in a part of the window their `reading_size`."""
    sheet = ""
    if reading_size(14) > 14:
        sheet = "".join(f"{selector} {{ font-size: {reading_size(size)}px; }}" for selector, size in _SIZES.items())
    if sheet != part.styleSheet():
        part.setStyleSheet(sheet)


def reading_font(size: int, weight: int = 400) -> QFont:
    """Returns the font of this `reading_size`."""
    return font(reading_size(size), weight)


def apply(mode: str, text_size: int) -> None:
    """Styles the whole application. `mode` is light, dark or system."""
    _applied.text_size = min(text_size, 32)
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    dark = mode == "dark" or (mode != "light" and app.styleHints().colorScheme() is Qt.ColorScheme.Dark)
    tokens = DARK if dark else LIGHT
    if _applied.colours == tokens:
        return
    if _applied.colours is None:
        app.setStyle("Fusion")
        app.setFont(font(14))
    _applied.colours = tokens
    app.setPalette(_palette(tokens))
    sheet = Template(resource("templates", "window.qss").read_text("utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(tokens), icons=resource("icons").as_posix()))


def _palette(tokens: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(tokens.card), QColor(tokens.ground))
    for colour, roles in (
        (tokens.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (tokens.card, (role.Base, role.Button, role.ToolTipBase)),
        (tokens.ground, (role.Window, role.AlternateBase)),
        (tokens.people, (role.Highlight, role.Link, role.Accent)),
        (tokens.on_people, (role.HighlightedText,)),
        (tokens.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(tokens.muted))
    return palette

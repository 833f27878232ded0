"""Buttons with printed keys, and readouts. They paint themselves, which keeps a keypress cheap."""

from math import ceil

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QPixmapCache
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from earwitness.ui.actions import Command
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.basic import no_mnemonic
from earwitness.ui.widgets.theme import colours, font, reading_font


class KeyedButton(QAbstractButton):
    """A button that is reached by its printed key. It takes no focus, so that the keys keep working after a click."""

    takes_double_clicks = False

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setText(no_mnemonic(name))
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click may have brought the next question, or item, under the pointer.
        if self.takes_double_clicks:
            super().mouseDoubleClickEvent(event)

    def nextCheckState(self) -> None:
        """A click checks nothing. The button is checked when its answer has been saved."""


class WrappingButton(KeyedButton):
    """A part of the form. The same few pictures come back for every item, so each is drawn once."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._heights: dict[int, int] = {}
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        return QSize(200, 20)

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = self.measure(width)
        return self._heights[width]

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = self.devicePixelRatioF()
        ground = colours().card
        text_size = reading_font(14).pixelSize()
        key = repr((self.appearance(), self.width(), self.height(), scale, ground, text_size, self.underMouse()))
        picture = QPixmap()
        if not QPixmapCache.find(key, picture):
            picture = QPixmap(ceil(self.width() * scale), ceil(self.height() * scale))
            picture.setDevicePixelRatio(scale)
            picture.fill(QColor(ground))
            with QPainter(picture) as painter:
                self.draw(painter)
            QPixmapCache.insert(key, picture)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, picture)

    def restyle(self) -> None:
        """Measures and paints the button again, after a change of theme or text size."""
        self._heights.clear()
        self.updateGeometry()
        self.update()

    def appearance(self) -> tuple[object, ...]:
        """Returns everything of the button's own that `draw` depends on."""
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        """Draws the button. The picture is kept until its appearance changes."""
        raise NotImplementedError

    def measure(self, width: int) -> int:
        """Returns the height that the button needs at this width."""
        raise NotImplementedError


class OptionButton(WrappingButton):
    """One possible answer: its key, its name, and the anchor that says when to choose it."""

    def __init__(self, key: str, name: str, anchor: str = "") -> None:
        super().__init__(name)
        self.key = key
        self._name = name
        self._anchor = anchor
        self.setCheckable(True)
        self.setAccessibleDescription(anchor)
        self.choosers: tuple[str, ...] = ()

    def show_choosers(self, you: bool, other: str) -> None:
        """Shows who chose this option: you, another rater who is named, both or neither."""
        choosers: tuple[str, ...] = (other,) if other else ()
        if you:
            choosers += ("You",)
        if choosers != self.choosers:
            self.choosers = choosers
            self.setAccessibleDescription(" ".join([self._anchor, *choosers]))
            self._heights.clear()
            self.updateGeometry()
            self.update()

    @property
    def _pills_width(self) -> int:
        return sum(painting.pill_width(chooser) + 4 for chooser in self.choosers)

    def measure(self, width: int) -> int:
        name = painting.height(self._name, reading_font(14, 600), width - 56 - self._pills_width)
        anchor = painting.height(self._anchor, reading_font(12), width - 56)
        return name + anchor + 19

    def appearance(self) -> tuple[object, ...]:
        return self.key, self._name, self._anchor, self.isChecked(), self.choosers

    def draw(self, painter: QPainter) -> None:
        tokens = colours()
        chosen = self.isChecked()
        inner = self.rect().adjusted(46, 9, -10, 0)
        edge = tokens.people if chosen or self.underMouse() else tokens.line
        painting.box(painter, self.rect(), tokens.people_tint if chosen else "", edge)
        painting.key_cap(painter, 11, self.height() // 2, self.key, chosen)
        name = inner.adjusted(0, 0, -self._pills_width, 0)
        left = self.width() - 3
        for chooser in self.choosers:
            left -= painting.pill_width(chooser) + 4
            area = QRect(left, 6, painting.pill_width(chooser), 20)
            painting.pill(painter, area, chooser, caution=chooser != "You", on_tint=chosen)
        painting.text(painter, name, self._name, reading_font(14, 600), tokens.ink, painting.WRAPPED)
        inner.adjust(0, painting.height(self._name, reading_font(14, 600), name.width()) + 1, 0, 0)
        painting.text(painter, inner, self._anchor, reading_font(12), tokens.muted, painting.WRAPPED)


class QuestionButton(WrappingButton):
    """A criterion's number and question, with its answer once there is one."""

    def __init__(self, count: str, question: str) -> None:
        super().__init__(question)
        self._count = count
        self._question = question
        self.is_current = False
        self.status = ""

    def show_state(self, is_current: bool, status: str) -> None:
        """Shows whether this is the question being answered, and its answer so far."""
        if (is_current, status) != (self.is_current, self.status):
            self.is_current = is_current
            self.status = status
            self.setAccessibleDescription(status)
            self.update()

    def measure(self, width: int) -> int:
        return 22 + painting.height(self._question, reading_font(15, 600), width)

    def appearance(self) -> tuple[object, ...]:
        return self._count, self._question, self.is_current, self.status

    def draw(self, painter: QPainter) -> None:
        tokens = colours()
        width = self.width()
        painting.text(painter, QRect(0, 0, width, 16), self._count, font(12), tokens.muted)
        painting.line(painter, QRect(64, 0, width - 64, 16), self.status, font(12, 600), tokens.people, painting.RIGHT)
        ink = tokens.ink if self.is_current or self.underMouse() else tokens.muted
        painting.text(
            painter, self.rect().adjusted(0, 22, 0, 0), self._question, reading_font(15, 600), ink, painting.WRAPPED
        )


class KeyHint(KeyedButton):
    """A command's key and name, which can also be clicked."""

    def __init__(self, command: Command, name: str | None = None) -> None:
        super().__init__(command.text)
        self._key = command.printed_key
        self._name = command.text if name is None else name
        self.setCheckable(True)
        self.setToolTip(command.text)
        self.takes_double_clicks = command.name in ("back", "forward", "undo")
        width = painting.cap_width(self._key)
        if self._name:
            width += painting.width(self._name, font(12)) + 12
        self.setFixedSize(width, 26)

    def rename(self, name: str) -> None:
        """Changes the name. The hint keeps its size, so the new one must be no wider."""
        if name != self._name:
            self._name = name
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        tokens = colours()
        with QPainter(self) as painter:
            cap = painting.key_cap(painter, 0, self.height() // 2, self._key, self.isChecked())
            ink = tokens.people if self.isChecked() or self.underMouse() else tokens.muted
            painting.text(painter, self.rect().adjusted(cap.width() + 6, 0, 0, 0), self._name, font(12), ink)


class Pill(QWidget):
    """A few words on a rounded tint."""

    def __init__(self) -> None:
        super().__init__()
        self._caution = False

    def show_text(self, text: str, caution: bool = False) -> None:
        """Shows this text, or takes no room if it is empty."""
        if text != self.accessibleName():
            self._caution = caution
            self.setAccessibleName(text)
            self.setFixedSize(painting.pill_width(text) if text else 0, 22)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painting.pill(painter, self.rect(), self.accessibleName(), self._caution)


class Readout(QWidget):
    """A line that changes with every key. Unlike a label, it never asks for a new layout."""

    def __init__(self, size: int, side: int = painting.RIGHT) -> None:
        super().__init__()
        self._size = size
        self._side = side
        self._tone = "muted"
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(22)

    def text(self) -> str:
        return self.accessibleName()

    def show_text(self, text: str, tone: str = "muted") -> None:
        """Shows this text. `tone` is the name of one of the theme's colours."""
        if (text, tone) != (self.text(), self._tone):
            self._tone = tone
            self.setAccessibleName(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            ink = getattr(colours(), self._tone)
            painting.line(painter, self.rect(), self.text(), font(self._size), ink, self._side)

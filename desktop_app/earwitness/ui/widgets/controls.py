"""Buttons with printed keys, and readouts. They paint themselves, which keeps a keypress cheap."""

from math import ceil

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QPixmapCache
from PySide6.QtWidgets import QAbstractButton, QLabel, QSizePolicy

from earwitness.ui.actions import Command
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.basic import no_mnemonic
from earwitness.ui.widgets.theme import colours, font, reading_font, reading_size


class KeyedButton(QAbstractButton):
    """A button that is reached by its printed key. It takes no focus, so that the keys keep working after a click."""

    takes_double_clicks = False

    def __init__(self, name: str) -> None:
        super().__init__()
        self._is_checked = False
        self.setText(no_mnemonic(name))
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click may have brought the next question, or item, under the pointer.
        if self.takes_double_clicks:
            super().mouseDoubleClickEvent(event)

    def isChecked(self) -> bool:
        return self._is_checked

    def setChecked(self, is_checked: bool) -> None:
        """Lights the button. Qt is not told, since it would then present it to a screen reader as a check box."""
        if is_checked != self._is_checked:
            self._is_checked = is_checked
            self.describe()
            self.update()

    def describe(self) -> None:
        """Puts what the button now shows into words, for a screen reader."""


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
        self.choosers: tuple[str, ...] = ()
        self.describe()

    def describe(self) -> None:
        self.setAccessibleName(f"{self._name}, chosen" if self.isChecked() else self._name)
        key = f"Key {self.key}." if self.key else ""
        choosers = f"Chosen by: {', '.join(self.choosers)}." if self.choosers else ""
        self.setAccessibleDescription(" ".join(filter(None, [key, self._anchor, choosers])))

    def show_choosers(self, you: bool, other: str) -> None:
        """Shows who chose this option: you, another rater who is named, both or neither."""
        choosers: tuple[str, ...] = (other,) if other else ()
        if you:
            choosers += ("You",)
        if choosers != self.choosers:
            self.choosers = choosers
            self.describe()
            self._heights.clear()
            self.updateGeometry()
            self.update()

    def _areas(self, width: int) -> tuple[QRect, QRect, QRect]:
        """Returns the areas of the name, the choosers and the anchor. Choosers that would crowd the name go below."""
        size = reading_size(12)
        left = 34 + size
        room = width - left - 10
        pills = sum(painting.pill_width(chooser, size) + 4 for chooser in self.choosers)
        is_crowded = pills > room // 2
        name = QRect(left, 9, room if is_crowded else room - pills, 0)
        name.setHeight(painting.height(self._name, reading_font(14, 600), name.width()))
        below = name.top() + name.height() + 1
        choosers = QRect(width - 3 - pills, 6, pills, size + 8)
        if is_crowded:
            choosers.moveTo(left, below + 2)
            below = choosers.bottom() + 3
        return name, choosers, QRect(left, below, room, painting.height(self._anchor, reading_font(12), room))

    def measure(self, width: int) -> int:
        _, _, anchor = self._areas(width)
        return anchor.top() + anchor.height() + 9

    def appearance(self) -> tuple[object, ...]:
        return self.key, self._name, self._anchor, self.isChecked(), self.choosers

    def draw(self, painter: QPainter) -> None:
        tokens = colours()
        chosen = self.isChecked()
        size = reading_size(12)
        name, pill, anchor = self._areas(self.width())
        edge = tokens.people if chosen or self.underMouse() else tokens.line
        painting.box(painter, self.rect(), tokens.people_tint if chosen else "", edge)
        painting.key_cap(painter, 11, self.height() // 2, self.key, chosen, size)
        for chooser in reversed(self.choosers):
            pill.setWidth(painting.pill_width(chooser, size))
            painting.pill(painter, pill, chooser, caution=chooser != "You", on_tint=chosen, size=size)
            pill.translate(pill.width() + 4, 0)
        painting.text(painter, name, self._name, reading_font(14, 600), tokens.ink, painting.WRAPPED)
        painting.text(painter, anchor, self._anchor, reading_font(12), tokens.muted, painting.WRAPPED)


class QuestionButton(WrappingButton):
    """A criterion's number and question, with its answer once there is one."""

    def __init__(self, count: str, question: str) -> None:
        super().__init__(question)
        self._count = count
        self._question = question
        self.is_current = False
        self.status = ""
        self.describe()

    def describe(self) -> None:
        current = "Current question" if self.is_current else ""
        self.setAccessibleDescription(". ".join(filter(None, [self._count, current, self.status])))

    def show_state(self, is_current: bool, status: str) -> None:
        """Shows whether this is the question being answered, and its answer so far."""
        if (is_current, status) != (self.is_current, self.status):
            self.is_current = is_current
            self.status = status
            self.describe()
            self.update()

    def measure(self, width: int) -> int:
        return reading_size(12) + 10 + painting.height(self._question, reading_font(15, 600), width)

    def appearance(self) -> tuple[object, ...]:
        return self._count, self._question, self.is_current, self.status

    def draw(self, painter: QPainter) -> None:
        tokens = colours()
        size = reading_size(12)
        above = QRect(0, 0, self.width(), size * 4 // 3)
        painting.text(painter, above, self._count, font(size), tokens.muted)
        above.setLeft(min(painting.width(self._count, font(size)) + 12, self.width() // 2))
        face = painting.fitting(self.status, size, above.width())
        painting.line(painter, above, self.status, face, tokens.people, painting.RIGHT)
        ink = tokens.ink if self.is_current or self.underMouse() else tokens.muted
        below = self.rect().adjusted(0, size + 10, 0, 0)
        painting.text(painter, below, self._question, reading_font(15, 600), ink, painting.WRAPPED)


class KeyHint(KeyedButton):
    """A command's key and name, which can also be clicked."""

    def __init__(self, command: Command, name: str | None = None, when_lit: str = "") -> None:
        """`when_lit` is what a screen reader is told in place of its being lit."""
        super().__init__(command.text)
        self._key = command.printed_key
        self._name = self._widest = command.text if name is None else name
        self._when_lit = when_lit
        self.setToolTip(command.text)
        self.takes_double_clicks = command.name in ("back", "forward", "undo")
        self.describe()
        self.restyle(12)

    def describe(self) -> None:
        self.setAccessibleDescription(f"Key {self._key}. {self._when_lit if self.isChecked() else ''}".strip())

    def restyle(self, size: int) -> None:
        """Sets the size of the text."""
        self._size = size
        width = painting.cap_width(self._key, size)
        if self._widest:
            width += painting.width(self._widest, font(size)) + 12
        self.setFixedSize(width, size + 14)

    def rename(self, name: str) -> None:
        """Changes the name. The hint keeps its size, so the new one must be no wider."""
        if name != self._name:
            self._name = name
            self.setAccessibleName(name)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        tokens = colours()
        with QPainter(self) as painter:
            cap = painting.key_cap(painter, 0, self.height() // 2, self._key, self.isChecked(), self._size)
            ink = tokens.people if self.isChecked() or self.underMouse() else tokens.muted
            painting.text(painter, self.rect().adjusted(cap.width() + 6, 0, 0, 0), self._name, font(self._size), ink)


class Pill(QLabel):
    """A few words on a rounded tint. It is a label only so that a screen reader takes it for text."""

    def __init__(self) -> None:
        super().__init__()
        self._caution = False
        self.setFixedSize(0, 22)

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


class Readout(QLabel):
    """A line that changes with every key. Unlike a plain label, it never asks for a new layout."""

    def __init__(self, size: int, side: int = painting.RIGHT) -> None:
        super().__init__()
        self._tone = "muted"
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.restyle(size, side)

    def restyle(self, size: int, side: int) -> None:
        """Sets the size of the text, and the side that it keeps to."""
        self._size = size
        self._side = side
        self.setMinimumHeight(max(22, size + 8))
        self.update()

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

"""What every page is, and the picker that several have for a title."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QStyle, QStyleOptionComboBox, QStylePainter, QWidget

from earwitness.domain.studies.study import Study
from earwitness.domain.words import shortened
from earwitness.ui.context import Context
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.theme import font

_NARROWEST = 150  # pixels, of a title


class Page(QWidget):
    """One entry of the sidebar. It is built when it is first shown."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context

    def refresh(self) -> None:
        """Reads the project again. It is called when the page is shown, and when the project changes while it is."""
        raise NotImplementedError

    def take_focus(self) -> None:
        """Gives the keyboard to the part of the page where work starts."""
        self.setFocus()

    def begin_search(self) -> bool:
        """Moves to the page's search field. Returns False if the page has no search of its own."""
        return False

    def leave(self) -> None:
        """Puts the page's work away. It is called before another page is shown."""

    def do(self, command: str) -> None:
        """Runs one of the page's own commands, from a menu."""


class StudyPicker(QComboBox):
    """A page's title, which opens into a list when there are several studies."""

    picked = Signal()

    def __init__(self, context: Context, title: str) -> None:
        """`title` is shown while there is no study."""
        super().__init__()
        self._context = context
        self._title = title
        self.setProperty("look", "title")
        self.setAccessibleName("Study")
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.activated.connect(self._pick)

    def offer(self, offered: Sequence[Study]) -> Study | None:
        """Lists these studies, and returns the one that is chosen."""
        current = self._context.current_of(offered)
        names = [study.name for study in offered] or [""]
        if [self.itemData(index) for index in range(self.count())] != names:
            self.clear()
            for name in names:
                self.addItem(shortened(name or self._title, 32), name)
        self.setCurrentIndex(offered.index(current) if current else 0)
        self.setEnabled(len(offered) > 1)
        self.updateGeometry()
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        return current

    @property
    def _room_for_arrow(self) -> int:
        return 44 if self.count() > 1 else 8

    def sizeHint(self) -> QSize:
        width = painting.width(self.currentText(), font(20, 500)) + self._room_for_arrow
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(_NARROWEST, self.sizeHint().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Cuts a long name short, so that it does not push the page's buttons out of a small window."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = painting.elided(self.currentText(), font(20, 500), self.width() - self._room_for_arrow + 2)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def _pick(self) -> None:
        self._context.choose_study(self.currentData())
        self.picked.emit()

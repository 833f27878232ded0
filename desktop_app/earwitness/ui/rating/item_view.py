"""An item being rated: its turns and, where it has several texts to compare, those side by side."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.domain.transcripts.transcript import Role
from earwitness.ui.widgets.basic import column
from earwitness.ui.widgets.coded_reader import CodedReader
from earwitness.ui.widgets.place_reader import PlaceReader
from earwitness.ui.widgets.theme import widened

_NARROWEST = 210  # pixels, of a text that is beside another
_ABOVE = 150  # pixels, for the turns over such texts


class ItemView(QWidget):
    scrolled = Signal()

    def __init__(self, size: int, is_coded: bool, numbered: Collection[Role]) -> None:
        """`numbered` has the roles whose turns are asked about one by one."""
        super().__init__()
        self._numbered = numbered
        self.reader = CodedReader("Excerpt", size) if is_coded else PlaceReader("Excerpt", size)
        self.reader.scrolled.connect(self.scrolled)
        self.panes: list[PlaceReader] = []
        self._size = size
        self._beside = QFrame()
        self._grid = QGridLayout()
        self._shown = 0
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self._beside.setLayout(self._grid)
        self._beside.hide()
        self.setLayout(column(self.reader, (self._beside, 1), spacing=0))

    @property
    def readers(self) -> list[PlaceReader]:
        """Each reader that shows a part of the item, in the order of reading."""
        return [self.reader, *self.panes[: self._shown]]

    def show_item(self, view: BlindView) -> None:
        """Shows an item's turns, and its texts side by side if it has more than one."""
        passages = passages_of(view, self._numbered)
        texts = passages[len(view.turns) :] if len(passages) > len(view.turns) + 1 else []
        self.reader.show_passages(passages[: len(passages) - len(texts)])
        while len(self.panes) < len(texts):
            self.panes.append(self._new_pane())
        for pane, passage in zip(self.panes, texts, strict=False):
            pane.setAccessibleName(passage.heading)
            pane.show_passages([passage])
        if len(texts) != self._shown:
            self._shown = len(texts)
            self._arrange()

    def restyle(self, size: int) -> None:
        """Sets the size of the text."""
        self._size = size
        self.reader.restyle(size)
        for pane in self.panes:
            pane.restyle(size - 1)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _new_pane(self) -> PlaceReader:
        pane = PlaceReader("", self._size - 1)
        pane.scrolled.connect(self.scrolled)
        pane.mutes_interviewer = False
        pane.document().setDocumentMargin(14)
        pane.setFocusPolicy(self.reader.focusPolicy())
        pane.setFocusProxy(self.reader)  # so that the keys go on rating
        return pane

    def _arrange(self) -> None:
        """Lays the texts out side by side. Where three do not fit, the last goes under the other two."""
        abreast = max(2, self.width() // _NARROWEST)
        for at, pane in enumerate(self.panes):
            self._grid.removeWidget(pane)
            y, x = divmod(at, abreast)
            is_alone_below = at == abreast == self._shown - 1
            self._grid.addWidget(pane, y, x, 1, abreast if is_alone_below else 1)
            pane.setVisible(at < self._shown)
        self._beside.setVisible(bool(self._shown))
        self.reader.setMaximumHeight(widened(_ABOVE) if self._shown else 1 << 20)

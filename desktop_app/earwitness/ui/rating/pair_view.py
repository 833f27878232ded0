"""The two sides of a pair being rated, beside each other and alike in all but their words."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.ui.widgets.basic import card, column, label, row
from earwitness.ui.widgets.place_reader import PlaceReader
from earwitness.ui.widgets.theme import enlarge


class PairView(QWidget):
    """It is used as `ItemView` is. The left side is its `reader`, which takes the keys for both."""

    scrolled = Signal()

    def __init__(self, size: int) -> None:
        super().__init__()
        self.reader = PlaceReader("Left side", size)
        self.panes = [PlaceReader("Right side", size)]
        self.readers = [self.reader, *self.panes]
        self.panes[0].setFocusProxy(self.reader)
        sides = []
        self._headings = [label(reader.accessibleName(), "heading") for reader in self.readers]
        for reader, name in zip(self.readers, self._headings, strict=True):
            reader.scrolled.connect(self.scrolled)
            heading = column(name, margins=(21, 8, 0, 0))
            sides.append((card(heading, (reader, 1), spacing=0, padding=4), 1))
        self.setLayout(row(*sides, spacing=12))

    def show_item(self, view: BlindView) -> None:
        """Shows a pair."""
        for reader, side in zip(self.readers, view.sides, strict=True):
            reader.mutes_interviewer = False
            reader.show_passages(passages_of(side))

    def restyle(self, size: int) -> None:
        """Sets the size of the text."""
        for reader, heading in zip(self.readers, self._headings, strict=True):
            enlarge(heading)
            reader.restyle(size)

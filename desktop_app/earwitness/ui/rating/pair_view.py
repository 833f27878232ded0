"""The two sides of a pair being rated, beside each other and alike in all but their words."""

from PySide6.QtWidgets import QWidget

from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.ui.widgets.basic import card, column, label, row
from earwitness.ui.widgets.reader import Reader


class PairView(QWidget):
    """It is used as `ItemView` is. The left side is its `reader`, which takes the keys for both."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.reader = Reader("Left side", size)
        self.panes = [Reader("Right side", size)]
        self.panes[0].setFocusProxy(self.reader)
        sides = []
        for reader in (self.reader, *self.panes):
            heading = column(label(reader.accessibleName(), "heading"), margins=(21, 8, 0, 0))
            sides.append((card(heading, (reader, 1), spacing=0, padding=4), 1))
        self.setLayout(row(*sides, spacing=12))

    def show_item(self, view: BlindView) -> None:
        """Shows a pair."""
        for reader, side in zip((self.reader, *self.panes), view.sides, strict=True):
            reader.mutes_interviewer = False
            reader.show_passages(passages_of(side))

    def restyle(self, size: int) -> None:
        """Sets the size of the text."""
        for reader in (self.reader, *self.panes):
            reader.restyle(size)

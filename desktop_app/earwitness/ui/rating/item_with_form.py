"""How an item and its form share the screen."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from earwitness.ui.rating.form import RatingForm
from earwitness.ui.rating.item_view import ItemView
from earwitness.ui.rating.pair_view import PairView
from earwitness.ui.widgets.basic import STRETCH, card, column, row
from earwitness.ui.widgets.coded_reader import CodedReader
from earwitness.ui.widgets.theme import enlarge, widened

_PANEL = 370  # pixels, at the usual size of text
_PANEL_BESIDE_CODES = 300  # The codes in the margin need the room.
_NOTE_UNDER_A_PAIR = 170


class ItemWithForm(QWidget):
    """Sets the form beside the item, or under a pair, which needs the whole width.

    The form's panel grows with the text, until it has half of the room.
    """

    def __init__(self, view: ItemView | PairView, form: RatingForm, note: QLineEdit) -> None:
        super().__init__()
        self._view = view
        self._form = form
        self._note = note
        if isinstance(view, PairView):
            self.panel = card(row((form, 1), column(STRETCH, note, margins=(0, 0, 11, 8)), spacing=0), padding=3)
            self.setLayout(column((view, 1), self.panel, spacing=10))
        else:
            self.panel = card((form, 1), row(note, margins=(14, 0, 14, 13)), padding=3)
            self.setLayout(row((card(view, padding=4), 1), self.panel, spacing=14))

    def restyle(self) -> None:
        """Follows the size of the text."""
        enlarge(self._note)
        self._form.restyle()
        self._share_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def _share_room(self) -> None:
        if isinstance(self._view, PairView):
            self._note.setFixedWidth(_grown(_NOTE_UNDER_A_PAIR, self.width() // 6))
            self.panel.setFixedHeight(_grown(self._form.height_under_a_pair, self.height() // 2))
        elif isinstance(self._view.reader, CodedReader):
            self.panel.setFixedWidth(_grown(_PANEL_BESIDE_CODES, (self.width() - self._view.reader.beside) // 2))
        else:
            self.panel.setFixedWidth(_grown(_PANEL, self.width() // 2))


def _grown(usual: int, most: int) -> int:
    return max(usual, min(widened(usual), most))

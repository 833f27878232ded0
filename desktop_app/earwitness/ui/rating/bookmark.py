"""Bringing a rater back to where they had read to in an item."""

from PySide6.QtCore import QObject, QTimer

from earwitness.ui.rating.item_view import ItemView
from earwitness.ui.rating.pair_view import PairView
from earwitness.ui.widgets.place_reader import TOP
from earwitness.workflows.rating.reading_places import ReadingPlaces

_AFTER = 1000  # milliseconds without scrolling


class Bookmark(QObject):
    """Follows the scrolling of an item's texts. It writes to the disk in a pause, and never on the way to an item."""

    def __init__(self, view: ItemView | PairView, places: ReadingPlaces) -> None:
        super().__init__(view)
        self._view = view
        self._places = places
        self._item = ""
        self._has_scrolled = False
        self._pause = QTimer(self, singleShot=True, interval=_AFTER)
        self._pause.timeout.connect(self.save)
        view.scrolled.connect(self._scrolled)

    def leave(self) -> None:
        """Notes where the item in view is, before its text is replaced."""
        if self._has_scrolled and self._item:
            places = [reader.reading_place for reader in self._view.readers]
            self._places.note(self._item, places if max(places) > TOP else ())
        self._has_scrolled = False

    def open(self, item: str) -> None:
        """Scrolls the item that has just been shown to where it was left."""
        self._item = item
        for reader, place in zip(self._view.readers, self._places.of(item), strict=False):
            reader.read_from(place)

    def forget(self) -> None:
        """Drops the place in the item in view, which has been submitted."""
        self._has_scrolled = False
        self._places.note(self._item, ())

    def save(self) -> None:
        """Puts the places on the disk."""
        self._pause.stop()
        self.leave()
        self._places.save()

    def _scrolled(self) -> None:
        self._has_scrolled = True
        self._pause.start()

"""How far a rater has read in the items that they have open, kept with their settings and not in the project."""

import re
from collections.abc import Sequence

from earwitness.domain.passages.selection import Place
from earwitness.workflows.user_settings import Settings

_MOST = 100  # items
_PLACE = re.compile(r"([1-9][0-9]{0,8}):([0-9]{1,9})")


class ReadingPlaces:
    """An item has a place for each of its texts. Only ids and numbers are kept, so erasure has nothing to reach."""

    def __init__(self, settings: Settings, rater: str) -> None:
        self._settings = settings
        self._rater = rater
        self._has_changed = False

    def of(self, item: str) -> list[Place]:
        """Returns the places that an item was left at, or none."""
        written = self._settings.reading_places.get(self._key(item), "")
        return [Place(int(turn), int(offset)) for turn, offset in _PLACE.findall(written)]

    def note(self, item: str, places: Sequence[Place]) -> None:
        """Remembers an item's places, or with none forgets it. Nothing is written until `save`."""
        kept = self._settings.reading_places
        written = " ".join(f"{place.turn}:{place.offset}" for place in places)
        if kept.pop(self._key(item), "") != written:
            self._has_changed = True
        if written:
            kept[self._key(item)] = written
        for oldest in list(kept)[:-_MOST]:
            del kept[oldest]

    def save(self) -> None:
        """Writes the places, if any has changed."""
        if self._has_changed:
            self._has_changed = False
            self._settings.save()

    def _key(self, item: str) -> str:
        return f"{self._rater} {item}"

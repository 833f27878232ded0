"""A rater's own items, to choose among. It holds their blind text and that rater's marks, and nothing else."""

from enum import Enum
from typing import NamedTuple

from earwitness.domain.errors import GoneError, InputError
from earwitness.domain.rating.rating import REMARK, RETRACTED, Rating, undisputed
from earwitness.domain.studies.study import State
from earwitness.domain.words import shortened
from earwitness.store.rating import ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies

_FIRST_WORDS = 160  # characters


class Which(Enum):
    """The items that are listed."""

    ALL = "All"
    FLAGGED = "Flagged"
    SKIPPED = "Skipped"


class OwnItem(NamedTuple):
    first_words: str
    state: State
    is_flagged: bool
    note: str


class OwnItems:
    """The queue as it stood when this was made. An item's text is read only when it is asked for."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._states = queue.states()
        self._ids = list(self._states)
        self._first_words: dict[str, str] = {}
        history: dict[str, list[Rating]] = {}
        for rating in ratings.remarks_of(queue.db, queue.study, queue.rater):
            history.setdefault(rating.item, []).append(rating)
        self._remarks = {item: undisputed(found).get(REMARK, RETRACTED) for item, found in history.items()}

    def positions(self, which: Which) -> list[int]:
        """Returns the positions of these items, counted from 1."""
        if which is Which.ALL:
            return list(range(1, len(self._ids) + 1))
        if which is Which.FLAGGED:
            wanted = {item for item, remark in self._remarks.items() if remark.value}
        else:
            wanted = {item for item, state in self._states.items() if state is State.SKIPPED}
        return [position for position, item in enumerate(self._ids, 1) if item in wanted]

    def at(self, position: int) -> OwnItem:
        """Returns what the list says of an item. One still to do shows no words, or a repeat would give itself away."""
        item = self._ids[position - 1]
        remark = self._remarks.get(item, RETRACTED)
        if self._states[item] is State.PENDING and remark == RETRACTED:
            return OwnItem("", State.PENDING, False, "")
        if item not in self._first_words:
            try:
                self._first_words[item] = shortened(studies.item(self._queue.db, item).view.first_answer, _FIRST_WORDS)
            except GoneError:  # Another window has erased it since.
                self._first_words[item] = ""
        return OwnItem(self._first_words[item], self._states[item], bool(remark.value), remark.note)

    def position_now(self, position: int) -> int:
        """Returns where a listed item is now, since the lead may have changed the queue. Raises if it has gone."""
        found = self._queue.position_of(self._ids[position - 1])
        if found is None:
            raise InputError("That item is no longer one of yours.")
        return found

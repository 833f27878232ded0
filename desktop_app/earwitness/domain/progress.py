"""How long work reports on itself, and how it is stopped."""

import time
from collections.abc import Callable
from threading import Event

from earwitness.domain.errors import CancelledError

_KEYPRESS = 0.025  # seconds; enough to save an answer and paint the next item
_held_until = [0.0]


def hold_back() -> None:
    """Called when a rater presses a key. Python runs one thread at a time, so long work pauses for a moment."""
    _held_until[0] = time.monotonic() + _KEYPRESS


class Progress:
    """Handed to a workflow by whoever started it. `cancel` may be called from another thread."""

    def __init__(self, listener: Callable[[str, float | None], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = Event()

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def give_way(self) -> None:
        if self._listener and (left := _held_until[0] - time.monotonic()) > 0:
            time.sleep(left)

    def check(self) -> None:
        self.give_way()
        if self.is_cancelled:
            raise CancelledError

    def report(self, doing: str, fraction: float | None = None) -> None:
        self.check()
        if self._listener:
            self._listener(doing, fraction)


QUIETLY = Progress()

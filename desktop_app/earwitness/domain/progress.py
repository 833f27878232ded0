"""How long work reports on itself, and how it is stopped."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

from earwitness.domain.errors import CancelledError

_KEYPRESS = 0.025  # seconds; enough to save an answer and paint the next item
_held_until = 0.0


def hold_back() -> None:
    """Pauses long work for a moment when a rater presses a key, since Python runs one thread at a time."""
    global _held_until
    _held_until = time.monotonic() + _KEYPRESS


def time_left(seconds: float) -> str:
    """Returns a rough time, in words."""
    minutes = round(seconds / 60)
    if minutes < 1:
        return "under a minute left"
    return f"about {minutes} min left" if minutes < 100 else f"about {round(minutes / 60):,} hours left"


class Progress:
    """Handed to a workflow by whoever started it. `cancel` may be called from another thread."""

    def __init__(
        self,
        listener: Callable[[str, float | None], None] | None = None,
        warned: Callable[[str], None] | None = None,
    ) -> None:
        self._listener = listener
        self._warned = warned
        self._cancelled = Event()
        self._part = ""
        self.calls_models = False  # Such work is not to be stopped unasked, however lately it began.

    def cancel(self) -> None:
        """Asks the work to stop at its next check."""
        self._cancelled.set()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def give_way(self) -> None:
        """Sleeps while a rater's key press is being handled."""
        if self._listener:
            left = _held_until - time.monotonic()
            if left > 0:
                time.sleep(left)

    def check(self) -> None:
        """Gives way, and raises `CancelledError` if the work was cancelled."""
        self.give_way()
        if self.is_cancelled:
            raise CancelledError

    def warn(self, warning: str) -> None:
        """Says what now looks wrong, while there is time to cancel. An empty warning takes the last one back."""
        if self._warned:
            self._warned(warning)

    @contextmanager
    def within(self, part: str) -> Iterator[None]:
        """Opens every report meanwhile with the part of the work that it is about, such as "Run 1 of 3"."""
        self._part = part
        try:
            yield
        finally:
            self._part = ""

    def report(self, doing: str, fraction: float | None = None) -> None:
        """Checks for cancellation, and tells the listener what is being done and how far it is."""
        self.check()
        if self._listener:
            self._listener(f"{self._part} · {doing}" if self._part else doing, fraction)


QUIETLY = Progress()

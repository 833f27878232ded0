"""How long work reports on itself, and how it is stopped."""

from collections.abc import Callable
from threading import Event

from earwitness.domain.errors import CancelledError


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

    def check(self) -> None:
        if self.is_cancelled:
            raise CancelledError

    def report(self, doing: str, fraction: float | None = None) -> None:
        self.check()
        if self._listener:
            self._listener(doing, fraction)


QUIETLY = Progress()

"""Speaking to a hub again and again while a project is open, without holding anything else up."""

from collections.abc import Callable
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from earwitness.domain.errors import CancelledError
from earwitness.domain.progress import Progress
from earwitness.workflows.project import Project

_WAIT_ON_CLOSING = 2  # seconds. A hub that does not answer must not keep the window open.


class Watch(QObject):
    """Repeats `work` on a thread and a connection of its own. It is no task: it shows no progress, and never ends."""

    _ended = Signal(object)
    reported = Signal()

    def __init__(
        self, parent: QObject, project: Project, work: Callable[[Project, Progress], object], seconds: float
    ) -> None:
        super().__init__(parent)
        self._project = project
        self._work = work
        self._seconds = seconds
        self._progress = Progress(lambda *_: None)  # With a listener, it gives way to a rater's keys.
        self._wanted = Event()
        self._askers: SimpleQueue[SimpleQueue[object]] = SimpleQueue()
        self._thread = Thread(target=self._repeat, name="Hub", daemon=True)
        self.latest: Any = None  # what the work last returned or raised
        self._ended.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def now(self) -> None:
        """Has the work done at once, and from then on every so often."""
        self._wanted.set()
        if self._thread.ident is None:
            self._thread.start()

    def once_more(self) -> Any:
        """Has the work done afresh, and returns how that came out, or None if it takes more than a moment."""
        outcomes: SimpleQueue[object] = SimpleQueue()
        self._askers.put(outcomes)
        self.now()
        try:
            return outcomes.get(timeout=_WAIT_ON_CLOSING)
        except Empty:
            return None

    def stop(self) -> Thread:
        """Ends the work, and returns its thread, which may still be waiting for the hub."""
        self._progress.cancel()
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join(_WAIT_ON_CLOSING)
        return self._thread

    def _repeat(self) -> None:
        own = None
        try:
            while not self._progress.is_cancelled:
                self._wanted.clear()
                askers = [self._askers.get() for _ in range(self._askers.qsize())]
                try:
                    self._project.require_file()
                    own = own or Project(self._project.path)
                    outcome = self._work(own, self._progress)
                except CancelledError:
                    return
                except Exception as error:
                    outcome = error
                for asker in askers:
                    asker.put(outcome)
                if not self._progress.is_cancelled:
                    self._ended.emit(outcome)
                    self._wanted.wait(self._seconds)
        finally:
            if own:
                own.close()

    def _report(self, outcome: object) -> None:
        if not self._progress.is_cancelled:
            self.latest = outcome
            self.reported.emit()

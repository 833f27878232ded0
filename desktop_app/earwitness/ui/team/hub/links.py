"""Opening a link in the window, and swapping its packet for the next."""

from collections.abc import Callable
from pathlib import Path
from threading import Thread

from PySide6.QtWidgets import QWidget

from earwitness.domain.errors import InputError
from earwitness.domain.progress import Progress
from earwitness.domain.team.hub_links import read_link
from earwitness.ui.tasks import Tasks
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import column, field, label, say
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.workflows.team.hub import linked

_KEY = "open link"


class LinkDialog(Dialog):
    """Asks for a link, and fetches its packet."""

    def __init__(self, parent: QWidget, tasks: Tasks, opened: Callable[[Path], object]) -> None:
        super().__init__(parent, "Open a link", "Open")
        self._tasks = tasks
        self._opened = opened
        self.link = field("Link", "https://…")
        why = "Paste the link that your lead sent you. Your work is saved on this computer, and sent by itself."
        self.arrange(column(label(why, "muted", wrap=True), self.link))
        self.setMinimumWidth(560)
        self.link.setFocus()
        self.finished.connect(lambda _: tasks.abandon(_KEY))

    def act(self) -> None:
        typed = self.link.text()
        read_link(typed)
        self.confirm.setEnabled(False)
        self._tasks.start(
            "Opening the link", lambda each: linked.open_link(typed, each), self._done, self._failed, _KEY
        )
        raise InputError("")  # which keeps the dialog open meanwhile

    def _done(self, path: Path) -> None:
        self.accept()
        self._opened(path)

    def _failed(self, error: BaseException) -> None:
        self.confirm.setEnabled(True)
        say(self.problem, messages.explain(error))
        self.adjustSize()


def move_on(
    tasks: Tasks, path: Path, watch: Thread, done: Callable[[Path], object], failed: Callable[[BaseException], object]
) -> None:
    """Fetches the packet that follows one that has just been closed."""

    def work(progress: Progress) -> Path:
        watch.join()
        return linked.move_on(path.parent, progress)

    tasks.start("Fetching your packet", work, done, failed, _KEY)

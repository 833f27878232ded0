"""A form whose action sends text to a model, and so waits until it has said what will go where."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QLayout

from earwitness.domain.errors import EarwitnessError
from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.ui.dialogs import Dialog
from earwitness.ui.widgets import STRETCH, column, label, say
from earwitness.workflows.model_work import Sending
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project

Noticing = Callable[[Project, Progress], Sending]
_NOTICE = "notice of sending"


class SendingDialog(Dialog):
    def __init__(self, context: Context, title: str, verb: str) -> None:
        super().__init__(context.window, title, verb)
        self.context = context
        self.form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        self.notice = label(look="lead", wrap=True)
        self.warnings = label(look="caution", wrap=True)
        self._settle = QTimer(self, singleShot=True, interval=250)
        self._settle.timeout.connect(self._estimate)
        self.finished.connect(self._stop)

    def lay_out(self, content: QLayout, width: int, height: int) -> None:
        self.arrange(column((content, 100), self.notice, self.warnings, STRETCH))
        self.confirm.setDefault(False)  # Enter in a field must not send anything.
        self.resize(min(width, self.context.window.width() - 30), height)
        self.edited()

    def noticing(self) -> Noticing:
        """Reads the form. What it returns runs in the background."""
        raise NotImplementedError

    def edited(self) -> None:
        self.confirm.setEnabled(False)
        self.context.tasks.abandon(_NOTICE)
        self._settle.start()

    def _estimate(self) -> None:
        try:
            self.context.background("Counting what would be sent", self.noticing(), self._show, self._refuse, _NOTICE)
        except EarwitnessError as error:
            self._refuse(error)

    def _show(self, sending: Sending) -> None:
        self.notice.setText(sending.sentence)
        say(self.warnings, "\n".join(sending.warnings))
        self.confirm.setEnabled(True)

    def _refuse(self, error: BaseException) -> None:
        self.notice.setText(messages.explain(error))
        say(self.warnings, "")

    def _stop(self) -> None:
        self._settle.stop()
        self.context.tasks.abandon(_NOTICE)

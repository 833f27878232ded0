"""Above a link's packet: whether its work has arrived, and getting the next one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from earwitness.domain.errors import HubUnreachableError
from earwitness.domain.words import plural, shortened
from earwitness.ui.context import Context
from earwitness.ui.team.sending_back import send_back
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import column, holding, label, quiet_button, row, say
from earwitness.workflows.team.packets import making


class LinkBar(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._is_review = context.packet_page == "Verify"
        self._whose = f"For {shortened(context.person, 40)}."
        self.standing = label(f"{self._whose} Your work is saved here as you go.", "muted", True)
        self.warning = label(look="notice", wrap=True)
        self.send = quiet_button("Send back…", partial(send_back, context))
        self.next = quiet_button("Next batch" if self._is_review else "Load them", self._ask_for_next)
        top = row(label("Earwitness", "brand"), 6, (self.standing, 1), self.send, self.next, margins=(22, 6, 22, 6))
        top.addStrut(self.next.sizeHint().height())  # The page does not jump when a button comes.
        self.setLayout(column(holding(top, "bar"), self.warning, spacing=0))
        self.warning.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.warning.hide()
        self.send.hide()
        self.next.setVisible(self._is_review)
        context.hub.reported.connect(self._show)
        context.rated.connect(self._note_work)
        context.reviewed.connect(self._note_work)

    def _note_work(self) -> None:
        if self.send.isHidden():
            self.standing.setText(f"{self._whose} Sending…")

    def _show(self) -> None:
        latest = self._context.hub.latest
        if isinstance(latest, BaseException):
            self.standing.setText(f"{self._whose} Your work is saved here, and is not being sent.")
            say(self.warning, messages.explain(latest))
            self.send.show()
            return
        state = "All of your submitted work has arrived."
        warning = ""
        if latest.waiting:
            state = (
                f"Not yet arrived: your work on {plural(latest.waiting, 'transcript' if self._is_review else 'item')}."
            )
        if isinstance(latest.problem, HubUnreachableError):
            if latest.waiting:
                warning = "The hub cannot be reached. Go on: your work is saved here, and is sent when it is back."
        elif latest.problem:
            warning = str(latest.problem)
        elif latest.is_replaced and not self._is_review:
            warning = "Your lead has changed your items."
        elif latest.has_erased_text:
            warning = "Your lead has erased something, and taken this batch back. Choose Next batch."
        elif latest.is_replaced:
            state += " This batch is closed."
        self.standing.setText(f"{self._whose} {state}")
        say(self.warning, " ".join([warning, *latest.cautions]).strip())
        self.send.setVisible(bool(latest.problem and latest.waiting))
        self.next.setVisible(self._is_review or latest.is_replaced)
        if latest.has_erased_text and not self._is_review:
            self._context.next_packet_wanted.emit(False)

    def _ask_for_next(self) -> None:
        context = self._context
        go = partial(context.next_packet_wanted.emit, True)
        left = len(making.undealt(context.project, context.project.is_audit)) if self._is_review else 0
        if left:
            why = (
                f"You have not decided on {plural(left, 'transcript')} here, which will be dealt again. Corrections "
                "that you have saved are kept, and any others are lost."
            )
            messages.confirm(self, why, "Return the batch", go)
        else:
            go()

"""Inside a packet: whose it is, and sending its work back."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from earwitness.domain.packet import RETURN_SUFFIX
from earwitness.domain.words import shortened
from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.ui.widgets import button, label, row


def send_back(context: Context) -> None:
    from earwitness.workflows.packets import making  # An annotator's window starts without it.

    context.leaving.emit()  # What is being typed is saved first.
    suggestion = context.project.path.with_suffix(RETURN_SUFFIX)
    if path := messages.file_to_save(context.window, "Send back", f"Returned work (*{RETURN_SUFFIX})", suggestion):
        with messages.reporting_errors(context.window):
            making.send_back(context.project, path)
            text = (
                f"Send {path.name} to your lead. It is in {path.parent}.\n\n"
                "It holds all that you have submitted so far. You can go on working, and send back as often "
                "as you like."
            )
            messages.offer_to_open(context.window, text, path.parent, "Show the folder")


class PacketBar(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("bar")
        send = button("Send back…", partial(send_back, context))
        send.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        about = label(
            f"A packet for {shortened(context.person, 40)}. Your work is saved in it as you go.", "muted", True
        )
        self.setLayout(row(label("Earwitness", "brand"), 6, (about, 1), send, margins=(22, 6, 22, 6)))

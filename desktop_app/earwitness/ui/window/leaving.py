"""Asking before a project is closed with something unsaved or unfinished."""

from collections.abc import Callable

from PySide6.QtWidgets import QMessageBox

from earwitness.ui.context import Context
from earwitness.ui.widgets import messages


def may_leave(context: Context, anyway: Callable[[], object], save_copy: Callable[[], object]) -> bool:
    """If not, it asks, and calls `anyway` should that be the answer."""
    refusals = context.save_typing()
    if context.project.is_lost:
        why = (
            f"{context.project.path.name} was moved, replaced or deleted while open. Unless it was only moved, closing "
            "loses everything since the last backup."
        )
        box = messages.confirm(context.window, why, "Close anyway", anyway)
        box.addButton("Save a copy…", QMessageBox.ButtonRole.ActionRole).clicked.connect(lambda: save_copy())
    elif refusals:
        messages.confirm(context.window, f"What you typed is not saved. {refusals[0]}", "Close anyway", anyway)
    elif running := context.tasks.long_running():
        why = f"Work is still going on ({running[0].doing}). Closing stops it. A model's run can be resumed later."
        messages.confirm(context.window, why, "Stop and close", anyway)
    else:
        return True
    return False

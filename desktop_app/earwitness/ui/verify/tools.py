"""The Verify page's commands that work on many transcripts, and not on the open one."""

from collections.abc import Callable, Sequence

from earwitness.domain.errors import InputError
from earwitness.domain.studies.study import Study
from earwitness.domain.verify.review_queue import QueueFilter
from earwitness.domain.words import plural
from earwitness.ui.context import Context
from earwitness.ui.judges.run_dialog import RunDialog
from earwitness.ui.verify.audit_dialog import AuditDialog
from earwitness.ui.verify.bulk import BulkDialog, ReopenDialog, UndoBulkDialog
from earwitness.ui.verify.details import BulkDetailsDialog
from earwitness.ui.verify.queue_list import QueueList
from earwitness.ui.verify.report import show_report
from earwitness.ui.verify.rules import RulesDialog
from earwitness.ui.widgets import choosers, messages
from earwitness.workflows.speech import listening
from earwitness.workflows.verify import recordings, screen


def tool_commands(
    context: Context, wanted: QueueFilter, listed: QueueList, open_key: str
) -> dict[str, Callable[[], object]]:
    """Returns each of these commands by its name, bound to the queue's filter and list and to the open transcript."""
    return {
        "bulk": lambda: BulkDialog(context, wanted).open(),
        "bulk_details": lambda: BulkDetailsDialog(context, [entry.key for entry in listed.entries]).open(),
        "undo_bulk": lambda: UndoBulkDialog(context).open(),
        "screen": lambda: _run_screen(context, wanted.dataset),
        "audit": lambda: AuditDialog(context).open(),
        "reopen": lambda: ReopenDialog(context).open(),
        "rules": lambda: RulesDialog(context).open(),
        "verification_report": lambda: show_report(context, wanted.dataset),
        "listen": lambda: _listen(context, open_key, [entry.key for entry in listed.entries]),
        "link_recordings": lambda: _link_recordings(context),
    }


def _run_screen(context: Context, dataset: str) -> None:
    """Prepares the LLM screen's study, and opens the dialog that runs a judge on it."""

    def ask(prepared: tuple[Study, int]) -> None:
        study, _ = prepared
        context.announce()
        with messages.reporting_errors(context.window):
            RunDialog(context, study, None).open()

    context.background(
        "Preparing the screen",
        lambda project, progress: screen.prepare(project, [dataset] if dataset else [], progress),
        ask,
    )


def _listen(context: Context, open_key: str, listed: Sequence[str]) -> None:
    from earwitness.ui.speech.dialogs import ListenDialog

    if not listening.with_recordings(context.project, [open_key, *listed]):
        raise InputError("No recording is linked. Choose one, or a folder of them, from the Listen menu.")
    ListenDialog(context, open_key, listed).open()


def _link_recordings(context: Context) -> None:
    """Asks for a folder, and links the recordings in it to their transcripts."""

    def tell(count: int) -> None:
        context.announce()
        how = "A recording is matched by the transcript's id, or by the name of the file that it came from."
        messages.inform(context.window, f"Linked {plural(count, 'recording')}.", [how])

    if folder := choosers.folder_to_open(context.window, "The folder of recordings", context.folder):
        context.background(
            "Linking recordings", lambda project, progress: recordings.link_folder(project, folder, progress), tell
        )

"""Starting the LLM screen."""

from typing import TYPE_CHECKING

from earwitness.domain.studies.study import Study
from earwitness.ui.context import Context
from earwitness.ui.judges.run_dialog import RunDialog
from earwitness.ui.widgets import messages
from earwitness.workflows.verify import screen

if TYPE_CHECKING:
    pass


def run_screen(context: Context, dataset: str) -> None:
    def ask(prepared: tuple[Study, int]) -> None:
        context.announce()
        with messages.reporting_errors(context.window):
            RunDialog(context, prepared[0], None).open()

    context.background(
        "Preparing the screen",
        lambda project, progress: screen.prepare(project, [dataset] if dataset else [], progress),
        ask,
    )

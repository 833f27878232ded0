"""Importing logs of interview-eval."""

from PySide6.QtWidgets import QFormLayout

from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.ui.widgets import column, field, label
from earwitness.workflows.exam import log_import


class LogsDialog(messages.Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window, "Import interview-eval logs", "Choose the logs…")
        usual = {
            "Questions": log_import.QUESTIONS,
            "Candidate": log_import.CANDIDATE,
            "Interviewer": log_import.INTERVIEWER,
        }
        self._context, self.names = context, [field(name, text=text) for name, text in usual.items()]
        form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        for control in self.names:
            form.addRow(control.accessibleName(), control)
        about = "A log names neither its models nor its set of questions. Exams on one set are reported side by side."
        self.arrange(column(label(about, "muted", wrap=True), form, spacing=12))
        self.setMinimumWidth(540)

    def act(self) -> None:
        context, (questions, candidate, interviewer) = self._context, (control.text() for control in self.names)

        def tell(found: log_import.Imported) -> None:
            context.announce()
            messages.inform(context.window, found.sentence, ())

        if paths := messages.files_to_open(self, "Import interview-eval logs", "Logs (*.log *.txt)", context.folder):
            context.background(
                "Importing",
                lambda project, progress: log_import.import_logs(
                    project, paths, questions, candidate, interviewer, progress
                ),
                tell,
            )

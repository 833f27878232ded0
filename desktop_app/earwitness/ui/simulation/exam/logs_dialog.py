"""Importing logs of interview-eval."""

from collections.abc import Sequence

from earwitness.simulation.exam.importing import CANDIDATE, INTERVIEWER, QUESTIONS, import_logs
from earwitness.ui.context import Context
from earwitness.ui.simulation.import_dialog import Importing, ResultsImportDialog
from earwitness.ui.widgets import choosers


class LogsDialog(ResultsImportDialog):
    def __init__(self, context: Context) -> None:
        about = "A log names neither its models nor its set of questions. Exams on one set are reported side by side."
        usual = {"Questions": QUESTIONS, "Candidate": CANDIDATE, "Interviewer": INTERVIEWER}
        super().__init__(context, "Import interview-eval logs", "Choose the logs…", about, usual)

    def importing(self, names: Sequence[str]) -> Importing | None:
        """Asks for the logs, and returns the work of importing them."""
        questions, candidate, interviewer = names
        paths = choosers.files_to_open(self, "Logs", "Logs (*.log *.txt)", self.context.folder)
        if not paths:
            return None
        return lambda project, progress: import_logs(project, paths, questions, candidate, interviewer, progress)

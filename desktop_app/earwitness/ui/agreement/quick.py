"""Agreement on ratings files, with no project."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from earwitness.domain.agreement.disagreement import Disagreement
from earwitness.domain.agreement.results import Analysis
from earwitness.domain.document import Paragraph, Table
from earwitness.ui.agreement.view import AnalysisView
from earwitness.ui.tasks import Tasks
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import STRETCH, button, card, label, row, tick
from earwitness.ui.widgets.dialogs import Frame
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.ui.widgets.report_dialog import APPENDIX, ReportDialog, say_written

if TYPE_CHECKING:
    from earwitness.workflows.rating.rating_files import RatingFiles

_LISTED = 30


def _row(disagreement: Disagreement) -> tuple[str, str]:
    """Says where a disagreement is, and what each rater and the judge answered."""
    place = disagreement.item
    if disagreement.turn:
        place += f", turn {disagreement.turn}"
    answers = [f"{rater}: {answer}" for rater, answer in disagreement.answers]
    if judge := disagreement.judge:
        reason = f" (“{judge.reason}”)" if judge.reason else ""
        answers.append(f"{judge.name}: {judge.label}{reason}")
    return place, "; ".join(answers)


class QuickAgreement(Frame):
    """Shows the analysis of some ratings files, and exports its report."""

    def __init__(self, parent: QWidget, tasks: Tasks, files: "RatingFiles", analysis: Analysis, folder: Path) -> None:
        super().__init__(parent, "Quick agreement")
        self._tasks = tasks
        self._files = files
        self._analysis = analysis
        self._folder = folder
        self._side = DocumentView("Disagreements and notes")
        self.view = AnalysisView(tasks, card(self._side))
        self.view.chosen.connect(self._show_side)
        self.finished.connect(self.view.forget)
        buttons = row(STRETCH, button("Close (Esc)", self.reject), button("Export report…", self._export, "primary"))
        self.stack(label(files.label, "title", wrap=True), (self.view, 1), buttons)
        self.fit(1090, 750)
        self.view.show_analysis(analysis)
        self._show_side()

    def _show_side(self) -> None:
        rows = tuple(_row(each) for each in self.view.detail.disagreements()[:_LISTED])
        largest = Table(self.view.detail.caption, ("Item", "Answers"), rows) if rows else Paragraph("There are none.")
        self._side.show_parts([largest, *(Paragraph(warning, caution=True) for warning in self._analysis.warnings)])

    def _export(self) -> None:
        from earwitness.workflows.agreement.reporting import write_table_report

        parent = self.parentWidget() or self
        files = self._files
        analysis = self._analysis
        appendix = tick(APPENDIX)

        def write(path: Path) -> None:
            files.refuse_to_replace(path)
            with_appendix = appendix.isChecked()
            self._tasks.start(
                "Writing the report",
                lambda _: write_table_report(files.label, analysis, path, with_appendix),
                partial(say_written, parent),
                partial(messages.show_error, parent),
            )

        ReportDialog(self, self._folder / "Agreement report", [appendix], write).open()

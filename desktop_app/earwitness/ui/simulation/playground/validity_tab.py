"""Simulated scores against human ones."""

from earwitness.domain.progress import Progress
from earwitness.simulation.playground.card import selection
from earwitness.simulation.playground.validity import analysis, importing
from earwitness.simulation.playground.validity.results import Validity
from earwitness.ui.context import Context
from earwitness.ui.simulation.playground.dataset_picker import DatasetPicker
from earwitness.ui.simulation.playground.validity_dialogs import EvaluationsDialog, SurveyDialog
from earwitness.ui.simulation.report_tab import DocumentTab
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import button, choice, refill, row
from earwitness.workflows.project import Project


class ValidityTab(DocumentTab[Validity]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Predictive validity", analysis.REPORTER)
        self.source = choice("Scores from")
        self.datasets = DatasetPicker(context)
        survey = button("Import a survey…", self._ask_for_survey)
        files = button("Evaluation files…", lambda: EvaluationsDialog(context).open())
        self.lay_out_under(row(self.datasets, (self.source, 1), survey, files, self.export))
        self.set_empty(False)  # The report itself says what is lacking.
        self.datasets.picked.connect(self.refresh)
        self.source.activated.connect(self.refresh)

    def refresh(self) -> None:
        """Lists where scores can come from, and works out the validity of those chosen."""
        names = [judge.rater.name for judge in selection.judges_used(self.context.project)]
        sources: list[tuple[str, str | None]] = [(f"Datasets, scored by {name}", name) for name in names]
        if importing.evaluations(self.context.project):
            sources.append(("Imported evaluation files", None))
        refill(self.source, sources or [("Datasets, not yet scored", "")])
        self.datasets.refresh()
        judge = self.source.currentData()
        datasets = self.datasets.chosen
        self.datasets.setVisible(judge is not None and bool(datasets))

        def work(project: Project, progress: Progress) -> Validity:
            if judge is None:
                return analysis.of_files(project)
            return analysis.of_judge(project, datasets, judge, progress)

        self.work_out("Pairing the interviews", work)

    def _ask_for_survey(self) -> None:
        with messages.reporting_errors(self):
            SurveyDialog(self.context).open()

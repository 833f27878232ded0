"""The methods of simulating real people, compared."""

from collections.abc import Callable

from earwitness.domain.json_text import from_json
from earwitness.domain.progress import Progress
from earwitness.domain.simulation.persona import PersonaPlan
from earwitness.domain.simulation.simulation import Simulation
from earwitness.simulation.persona.fidelity import analysis, rater_study, selection
from earwitness.simulation.persona.fidelity.metrics import (
    ANSWER,
    PERSONALITY,
    REVIEW,
    THEMES,
    WHICH_IS_BETTER,
    WHICH_IS_HUMAN,
)
from earwitness.simulation.persona.fidelity.results import MethodComparison
from earwitness.simulation.prepared_studies import Created, StudyOrder
from earwitness.ui.context import Context
from earwitness.ui.simulation.persona.fidelity_dialogs import FidelityDialog, FolderDialog
from earwitness.ui.simulation.report_tab import DocumentTab
from earwitness.ui.simulation.study_dialog import ReadyStudyDialog
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import STRETCH, button, choice, holding, refill, row, tick
from earwitness.workflows.project import Project

_TASKS = {
    ANSWER: "Rate simulated answers",
    PERSONALITY: "Rate personality",
    THEMES: "Tag themes",
    REVIEW: "Review the multiple-choice questions",
    WHICH_IS_HUMAN: "Pick the real answer of a pair",
    WHICH_IS_BETTER: "Pick the better answer of a pair",
}
_OF_PAIRS = (WHICH_IS_HUMAN, WHICH_IS_BETTER)
_ASKING = (
    "People get a random sample, and are not told the method. "
    "Every judge's scores on those items come too, so the study gives each a verdict; pairs have none yet. "
    "A question that reviewers reject leaves the knowledge score. Nothing is sent to a model."
)


class FidelityTab(DocumentTab[MethodComparison]):
    def __init__(self, context: Context, new_run: Callable[[], object]) -> None:
        super().__init__(context, "Fidelity", analysis.REPORTER)
        self.source = choice("Real interviews")
        self.by = choice("Break down by")
        self.empty.tell(
            "Nobody has been simulated yet",
            "A model answers a real person's latest interviews from their earlier ones, "
            "and is scored on how near it comes.",
            ("Simulate real people…", new_run),
            ("Import an InterviewSim folder…", self._ask_to_import),
        )
        buttons = (
            button("Score…", self._ask_to_score),
            button("Ask people…", self._ask_people),
            button("Import…", self._ask_to_import),
        )
        self.lay_out_under(row((self.source, 2), (self.by, 1), *buttons, self.export))
        self.source.activated.connect(lambda: self.by.setCurrentIndex(0))
        for box in (self.source, self.by):
            box.activated.connect(self.refresh)

    def choose(self, run: Simulation) -> None:
        """Chooses the dataset whose people a run simulated."""
        source = from_json(PersonaPlan, run.plan).source
        refill(self.source, [(source, source)])
        self.by.setCurrentIndex(0)

    def refresh(self) -> None:
        """Lists the datasets, and compares the methods on the chosen one."""
        refill(self.source, ((name, name) for name in selection.sources(self.context.project)))
        source = self.source.currentText()
        field = self.by.currentData()
        by = [field] if field else []
        self.set_empty(not source)
        if source:
            self.work_out("Comparing the methods", lambda project, progress: analysis.of(project, source, by, progress))

    def show_found(self, found: MethodComparison) -> None:
        """Shows the comparison, and offers the fields that it can be broken down by."""
        super().show_found(found)
        refill(self.by, [("By theme only", ""), *((f"Also by {name}", name) for name in found.fields)])
        self.by.setVisible(bool(found.fields))

    def _ask_to_score(self) -> None:
        judges = list(self.found.by_judge) if self.found else []
        with messages.reporting_errors(self):
            FidelityDialog(self.context, self.source.currentText(), judges[-1] if judges else "").open()

    def _ask_people(self) -> None:
        source = self.source.currentText()

        extras = {"tie": False, "confidence": False}  # as ticked. The worker that reads them cannot ask a widget.

        def create(project: Project, rubric: str, order: StudyOrder, _: Progress) -> Created:
            if rubric not in _OF_PAIRS:
                return rater_study.create(project, source, rubric, order)
            return rater_study.create(project, source, rubric, order, extras["tie"], extras["confidence"])

        tasks = choice("Task", ((text, rubric) for rubric, text in _TASKS.items()))
        dialog = ReadyStudyDialog(self.context, "Ask people", _ASKING, tasks, "{}", create)
        tie, confidence = tick("Allow a tie"), tick("Ask how sure they are")
        tie.toggled.connect(lambda is_on: extras.update(tie=is_on))
        confidence.toggled.connect(lambda is_on: extras.update(confidence=is_on))
        for_pairs = holding(row(tie, confidence, STRETCH))
        for_pairs.setEnabled(False)
        tasks.currentIndexChanged.connect(lambda: for_pairs.setEnabled(tasks.currentData() in _OF_PAIRS))
        dialog.form.addRow("For pairs", for_pairs)
        dialog.open()

    def _ask_to_import(self) -> None:
        FolderDialog(self.context).open()

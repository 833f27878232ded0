"""The interview report."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from earwitness.domain.document import Section
from earwitness.domain.exam_results import ExamReport
from earwitness.ui.context import Context
from earwitness.ui.document_view import DocumentView
from earwitness.ui.exam.logs_dialog import LogsDialog
from earwitness.ui.simulate import reading
from earwitness.ui.simulate.study_dialog import ReadyStudyDialog
from earwitness.ui.widgets import EmptyState, button, card, choice, column, holding, label, refill, row
from earwitness.workflows.exam import checking, reporting, sittings
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project

_CHECKING = (
    "People get a random sample of steps: modified questions, answers to grade, feedback and follow-ups. They see "
    "neither the examiner's grades nor the models' names. The report then gives the examiner's accuracy, and the "
    "scores with their corrections. Nothing is sent to a model."
)


class ExamTab(QStackedWidget):
    def __init__(self, context: Context, new_run: Callable[[], object]) -> None:
        super().__init__()
        self._context, self._found, self.questions = context, list[ExamReport](), choice("Questions")
        self.sentence, self.view = label(look="lead", wrap=True), DocumentView("Interview report")
        buttons = {
            "Check the examiner…": self._ask_people,
            "Import…": self._ask_to_import,
            "Export…": self._ask_to_export,
        }
        empty, text = (
            EmptyState(),
            "One model questions another, gives feedback and follows up. A few questions are built in.",
        )
        empty.tell(
            "No model has been examined yet",
            text,
            ("Examine a model…", new_run),
            ("Import interview-eval logs…", self._ask_to_import),
        )
        top = row((self.questions, 1), *(button(name, pressed) for name, pressed in buttons.items()))
        self.addWidget(empty)
        self.addWidget(holding(column(top, self.sentence, (card(self.view), 1), spacing=10)))
        self.questions.activated.connect(self.refresh)
        context.restyled.connect(lambda: self.refresh() if self.isVisible() else None)

    def choose(self, questions: str) -> None:
        refill(self.questions, [(questions, questions)])

    def refresh(self) -> None:
        refill(self.questions, ((name, name) for name in sittings.question_sets(self._context.project)))
        self.setCurrentIndex(int(bool(questions := self.questions.currentText())))

        def work(project: Project, progress: Progress) -> tuple[ExamReport, list[Section]]:
            found = reporting.of(project, questions, progress)
            return found, reading.drawn(reporting.exam_sections(found))

        if questions:
            self._context.background("Working out the report", work, self._show, key="exam")

    def _show(self, found: tuple[ExamReport, list[Section]]) -> None:
        self._found = [found[0]]
        self.sentence.setText(reporting.headline(found[0]))
        self.view.show_parts(found[1])

    def _ask_people(self) -> None:
        sets = choice("Questions", ((name, name) for name in sittings.question_sets(self._context.project)))
        sets.setCurrentIndex(self.questions.currentIndex())
        ReadyStudyDialog(
            self._context,
            "Check the examiner",
            _CHECKING,
            sets,
            lambda name: f"Examiner on {name}",
            lambda project, *asked: (checking.create(project, *asked[:4]), ()),
        ).open()

    def _ask_to_import(self) -> None:
        LogsDialog(self._context).open()

    def _ask_to_export(self) -> None:
        for found in self._found:
            reading.export(self, self._context, "Interview report", partial(reporting.write, found))

"""The methods of simulating real people, compared."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from earwitness.domain.document import Section
from earwitness.domain.fidelity import ANSWER, PERSONALITY, REVIEW, THEMES, Comparison
from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.ui.document_view import DocumentView
from earwitness.ui.fidelity.dialogs import FidelityDialog, FolderDialog
from earwitness.ui.simulate import reading
from earwitness.ui.simulate.study_dialog import ReadyStudyDialog
from earwitness.ui.widgets import EmptyState, button, card, choice, column, holding, label, refill, row
from earwitness.workflows.fidelity import by_people, comparing, pieces
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project

_TASKS = {
    ANSWER: "Rate simulated answers",
    PERSONALITY: "Rate personality",
    THEMES: "Tag themes",
    REVIEW: "Review the multiple-choice questions",
}


class FidelityTab(QStackedWidget):
    def __init__(self, context: Context, new_run: Callable[[], object]) -> None:
        super().__init__()
        self._context, self._found = context, list[Comparison]()
        self.source, self.by = choice("Real interviews"), choice("Break down by")
        self.sentence, self.view = label(look="lead", wrap=True), DocumentView("Comparison of methods")
        buttons = {
            "Score…": self._ask_to_score,
            "Ask people…": self._ask_people,
            "Import…": self._ask_to_import,
            "Export…": self._ask_to_export,
        }
        empty = EmptyState()
        text = (
            "A model answers a real person's latest interviews from their earlier ones, and is scored on how "
            "near it comes."
        )
        empty.tell(
            "Nobody has been simulated yet",
            text,
            ("Simulate real people…", new_run),
            ("Import an InterviewSim folder…", self._ask_to_import),
        )
        top = row((self.source, 2), (self.by, 1), *(button(name, pressed) for name, pressed in buttons.items()))
        self.addWidget(empty)
        self.addWidget(holding(column(top, self.sentence, (card(self.view), 1), spacing=10)))
        self.source.activated.connect(lambda: self.by.setCurrentIndex(0))
        for box in (self.source, self.by):
            box.activated.connect(self.refresh)
        context.restyled.connect(lambda: self.refresh() if self.isVisible() else None)

    def choose(self, source: str) -> None:
        refill(self.source, [(source, source)])
        self.by.setCurrentIndex(0)

    def refresh(self) -> None:
        refill(self.source, ((name, name) for name in pieces.sources(self._context.project)))
        self.setCurrentIndex(int(bool(source := self.source.currentText())))
        by = list(filter(None, [self.by.currentData()]))

        def work(project: Project, progress: Progress) -> tuple[Comparison, list[Section]]:
            found = comparing.of(project, source, by, progress)
            return found, reading.drawn(comparing.comparison_sections(found))

        if source:
            self._context.background("Comparing the methods", work, self._show, key="fidelity")

    def _show(self, found: tuple[Comparison, list[Section]]) -> None:
        self._found = [found[0]]
        refill(self.by, [("By theme only", ""), *((f"Also by {name}", name) for name in found[0].fields)])
        self.by.setVisible(bool(found[0].fields))
        self.sentence.setText(comparing.headline(found[0]))
        self.view.show_parts(found[1])

    def _ask_to_score(self) -> None:
        with messages.reporting_errors(self):
            latest = next((name for found in self._found for name in reversed(list(found.by_judge))), "")
            FidelityDialog(self._context, self.source.currentText(), latest).open()

    def _ask_people(self) -> None:
        source = self.source.currentText()
        about = (
            "People get a random sample, and are not told the method. Every judge's scores on those items "
            "come too, so the "
            "study gives each a verdict. A question that reviewers reject leaves the knowledge score. "
            "Nothing is sent to a model."
        )
        tasks = choice("Task", ((text, rubric) for rubric, text in _TASKS.items()))
        ReadyStudyDialog(
            self._context,
            "Ask people",
            about,
            tasks,
            str,
            lambda project, *asked: by_people.create(project, source, *asked[:4]),
        ).open()

    def _ask_to_import(self) -> None:
        FolderDialog(self._context).open()

    def _ask_to_export(self) -> None:
        for found in self._found:
            reading.export(self, self._context, "Fidelity", partial(comparing.write, found))

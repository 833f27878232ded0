"""Simulated scores against human ones."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QWidget

from earwitness.domain.card import Validity
from earwitness.domain.document import Section
from earwitness.domain.errors import InputError
from earwitness.domain.transcript import Origin
from earwitness.domain.words import plural
from earwitness.ui import messages
from earwitness.ui.card.datasets import DatasetPicker
from earwitness.ui.context import Context
from earwitness.ui.document_view import DocumentView
from earwitness.ui.simulate import reading
from earwitness.ui.widgets import (
    STRETCH,
    button,
    card,
    choice,
    column,
    fill,
    grid,
    holding,
    label,
    refill,
    row,
    typed_choice,
)
from earwitness.workflows.card import cards, scores_import, validity
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project
from earwitness.workflows.simulate import realism


class ValidityTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._found = context, list[Validity]()
        self.source, self.sentence, self.view = (
            choice("Scores from"),
            label(look="lead", wrap=True),
            DocumentView("Predictive validity"),
        )
        self.datasets = DatasetPicker(context)
        self.datasets.picked.connect(self.refresh)
        self._export = button("Export…", self._ask_to_export)
        files, survey = (
            button("Evaluation files…", lambda: EvaluationsDialog(context).open()),
            button("Import a survey…", self._ask_for_survey),
        )
        self.setLayout(
            column(
                row(self.datasets, (self.source, 1), survey, files, self._export),
                self.sentence,
                (card(self.view), 1),
                spacing=10,
            )
        )
        self.source.activated.connect(self.refresh)
        context.restyled.connect(lambda: self.refresh() if self.isVisible() else None)

    def refresh(self) -> None:
        project = self._context.project
        sources: list[tuple[str, str | None]] = [
            (f"Datasets, scored by {j.rater.name}", j.rater.name) for j in cards.judges_used(project)
        ]
        sources += [("Imported evaluation files", None)] * bool(scores_import.evaluations(project))
        refill(self.source, sources or [("Datasets, not yet scored", "")])
        self.datasets.refresh()
        judge, datasets = self.source.currentData(), self.datasets.chosen
        self.datasets.setVisible(judge is not None and bool(datasets))

        def work(project: Project, progress: Progress) -> tuple[Validity, list[Section]]:
            found = (
                validity.of_files(project) if judge is None else validity.of_judge(project, datasets, judge, progress)
            )
            return found, reading.drawn(validity.validity_sections(found))

        self._context.background("Pairing the interviews", work, self._show, key="validity")

    def _show(self, found: tuple[Validity, list[Section]]) -> None:
        self._found = [found[0]]
        self.sentence.setText(validity.headline(found[0]))
        self._export.setEnabled(bool(found[0].pairs or found[0].surveys))
        self.view.show_parts(found[1])

    def _ask_for_survey(self) -> None:
        with messages.reporting_errors(self):
            SurveyDialog(self._context).open()

    def _ask_to_export(self) -> None:
        for found in self._found:
            reading.export(self, self._context, "Predictive validity", partial(validity.write, found))


class SurveyDialog(messages.Dialog):
    def __init__(self, context: Context) -> None:
        if not (human := realism.human_datasets(context.project)):
            raise InputError("A survey belongs to human interviews, and no transcript has a human origin yet.")
        super().__init__(context.window, "Import participants' own scores", "Choose the file…")
        self._context, self.dataset = context, choice("Dataset", ((name, name) for name in human))
        about = (
            "A table with a row for each interview: its id under “transcript”, and a number under “comfort”, "
            "“overall experience” or both."
        )
        self.arrange(
            column(label(about, "muted", wrap=True), row(label("Dataset"), (self.dataset, 1), spacing=14), spacing=12)
        )
        self.setMinimumWidth(520)

    def act(self) -> None:
        context = self._context
        if path := messages.file_to_open(self, "Import a survey", "Tables (*.csv *.tsv *.xlsx)", context.folder):
            count = scores_import.import_survey(context.project, self.dataset.currentData(), path, context.person)
            context.announce()
            messages.inform(context.window, f"Imported the scores of {plural(count, 'participant')}.")


class EvaluationsDialog(messages.Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window, "Evaluation files", "Done")
        self._context, self.table = context, grid("Evaluations", ("Topic", "Interviewer", "Participants", "File"))
        self.interviewer, self.topic = typed_choice("Interviewer"), typed_choice("Topic")
        self.origin = choice("Participants", (("Simulated", Origin.GENERATED.value), ("Human", Origin.HUMAN.value)))
        form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        for control in (self.topic, self.interviewer, self.origin):
            form.addRow(control.accessibleName(), control)
        about = (
            "Files written by the interviewplayground package. A file does not say whose interviews it scores, "
            "so say that first."
        )
        tools = holding(
            row(
                button("Import a file for these…", self._import), STRETCH, button("Remove the chosen one", self._remove)
            )
        )
        self.arrange(column(label(about, "muted", wrap=True), form, tools, (card(self.table, padding=4), 1)))
        self.cancel.hide()
        self.resize(700, 560)
        self.finished.connect(lambda: context.announce())
        self._fill()

    def act(self) -> None:
        """Each file was stored as it was imported."""

    def _fill(self) -> None:
        self._known = scores_import.evaluations(self._context.project)
        sides = {Origin.HUMAN: "Human", Origin.GENERATED: "Simulated"}
        fill(self.table, [(each.topic, each.interviewer, sides[each.origin], each.file) for each in self._known])
        refill(self.topic, ((name, name) for name in sorted({each.topic for each in self._known})))
        refill(self.interviewer, ((name, name) for name in sorted({each.interviewer for each in self._known})))

    def _import(self) -> None:
        about = (Origin(self.origin.currentData()), self.interviewer.currentText(), self.topic.currentText())
        with messages.reporting_errors(self):
            if not (about[1].strip() and about[2].strip()):
                raise InputError("Name the topic and the interviewer first.")
            if path := messages.file_to_open(
                self, "Import an evaluation", "Evaluations (*.json)", self._context.folder
            ):
                scores_import.import_evaluation(self._context.project, path, *about)
                self._fill()

    def _remove(self) -> None:
        with messages.reporting_errors(self):
            if self._known:
                scores_import.remove_evaluation(self._context.project, self._known[self.table.currentRow()])
                self._fill()

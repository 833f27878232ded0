"""How far the raters agree: a sentence, the chart, then the detail."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from earwitness.domain.results import Analysis
from earwitness.domain.study import Study
from earwitness.domain.words import plural
from earwitness.ui.agreement.cases import CaseDialog, CaseList
from earwitness.ui.agreement.chart import ChartView
from earwitness.ui.context import Context, Page, StudyPicker
from earwitness.ui.document_view import DocumentView
from earwitness.ui.messages import confirm, explain, reporting_errors
from earwitness.ui.studies import files
from earwitness.ui.studies.form import new_study
from earwitness.ui.theme import colours, font
from earwitness.ui.widgets import STRETCH, EmptyState, button, card, column, holding, label, row, say, scrolling
from earwitness.workflows import disagreements, studies
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project

if TYPE_CHECKING:
    from earwitness.workflows.reporting import Chart

_CASES_AT_A_TIME = 20
_TALLEST_CHART = 240


def _analyse(study: Study, project: Project, progress: Progress) -> Analysis:
    # The statistics and the chart library load here, off the interface thread.
    from earwitness.workflows import analysis, reporting  # noqa: F401

    return analysis.of_study(project, study, progress)


class AgreementPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.analysis: Analysis | None = None
        self._study: Study | None = None
        self._limit, self._unrated_too = _CASES_AT_A_TIME, False
        self.picker, self.sentence, self._basis = (
            StudyPicker(context),
            label(look="lead", wrap=True),
            label(look="small"),
        )
        self.picker.picked.connect(self.refresh)
        self.chart, self.cases, self.details = ChartView(), CaseList(), DocumentView("Details")
        self.chart.chosen.connect(self._choose)
        self._resized = QTimer(self, singleShot=True, interval=80)
        self._resized.timeout.connect(self._draw_chart)
        self.chart.widened.connect(self._resized.start)
        self.cases.itemClicked.connect(self._open_case)
        self.cases.itemActivated.connect(self._open_case)
        self._heading, self.footnote = label(look="heading", wrap=True), label(look="small", wrap=True)
        self._more = button("Show more", self._show_more)
        self.anyway = button("Show them…", self._ask_to_unblind)
        self._chart_area = scrolling(holding(column(self.chart)))
        chart_card = card(
            label("Krippendorff's α with 95% intervals", "heading"), self._basis, self._chart_area, spacing=3
        )
        listing = card(
            label("Largest disagreements", "heading"), (self.cases, 1), row((self.footnote, 1), self.anyway, self._more)
        )
        below = row((card(self._heading, (self.details, 1), spacing=4), 6), (listing, 5), spacing=14)
        self._empty, self._stack = EmptyState(), QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(holding(column(self.sentence, chart_card, (below, 1), spacing=12)))
        self._exports = holding(
            row(
                button("Export ratings…", partial(files.export_ratings, context)),
                button("Export report…", partial(files.export_report, context), "primary"),
            )
        )
        self.setLayout(column(row(self.picker, STRETCH, self._exports), (self._stack, 1), spacing=10))
        self.setFocusProxy(self.chart)
        context.restyled.connect(self._restyle)

    def refresh(self) -> None:
        context = self.context
        study = self.picker.offer(studies.all_studies(context.project))
        self.picker.setVisible(study is not None)
        self._exports.setVisible(study is not None)
        if study is None:
            self._tell(
                "No agreement to report yet",
                "Create a study and have two people rate it.",
                ("New study…", partial(new_study, context)),
            )
            return
        if self._study is None or study.id != self._study.id:
            self._tell("Computing agreement…", "")
            self.chart.row, self._limit = 0, _CASES_AT_A_TIME
        self._study, self._unrated_too = study, False
        self.cases.show_cases(())  # They were chosen for whoever was here last.
        context.background("Computing agreement", partial(_analyse, study), self._show, self._failed, "analysis")

    def leave(self) -> None:
        self.context.tasks.abandon("analysis")  # Showing the result counts as a reveal.

    def _tell(self, title: str, text: str, *actions: tuple[str, partial[None]]) -> None:
        self.analysis = None
        self._empty.tell(title, text, *actions)
        self._stack.setCurrentIndex(0)

    def _failed(self, error: BaseException) -> None:
        self._tell("Agreement was not computed", explain(error), ("Try again", partial(self.refresh)))

    def _show(self, analysis: Analysis) -> None:
        from earwitness.workflows import reporting

        if all(result.estimates["percent_agreement"].value is None for result in analysis.criteria):
            actions = [
                ("Rate", partial(self.context.go, "Rate")),
                ("Import ratings…", partial(files.import_ratings, self.context)),
            ]
            self._tell("No agreement to report yet", reporting.headline(analysis), *actions)
            return
        self.analysis = analysis
        self.sentence.setText(reporting.headline(analysis))
        self._basis.setText(f"{reporting.basis(analysis)} · blind answers only")
        self.chart.setAccessibleDescription(
            "; ".join(f"{result.label}: {result.alpha}" for result in analysis.criteria)
        )
        if self._stack.currentIndex() == 0:
            self.chart.chart = None
            self._stack.setCurrentIndex(1)
            self.chart.setFocus()
        self._draw_chart()
        self._show_criterion()

    def _draw_chart(self) -> None:
        from earwitness.workflows.reporting import forest_chart

        analysis, tokens, width, family = (self.analysis, colours(), max(self.chart.width(), 600), font(14).family())
        if analysis is None:
            return

        def show(chart: "Chart") -> None:
            self.chart.show_chart(chart, len(analysis.criteria))
            self._chart_area.setFixedHeight(min(chart.height, _TALLEST_CHART))
            if self.chart.width() > 600 and self.chart.width() != chart.width:
                self._resized.start()

        self.context.tasks.start(
            "Drawing the chart",
            lambda _: forest_chart(analysis, tokens, width, f"'{family}'"),
            show,
            self._failed,
            "chart",
        )

    def _choose(self) -> None:
        self._limit, self._unrated_too = _CASES_AT_A_TIME, False
        self._show_criterion()

    def _ask_to_unblind(self) -> None:
        def unblind() -> None:
            self._unrated_too = True
            self._show_criterion()

        why = "Once you have seen others' answers to an item, your own are no longer blind and will not be counted."
        confirm(self, why, "Show them", unblind)

    def _show_more(self) -> None:
        self._limit *= 2
        self._show_criterion()
        self.cases.scrollToItem(self.cases.item(self._limit // 2))

    def _show_criterion(self) -> None:
        from earwitness.workflows.reporting import criterion_parts

        if self.analysis is None or self._study is None:
            return
        result, context = self.analysis.criteria[self.chart.row], self.context
        self._heading.setText(f"{result.label}: in detail")
        self.details.show_parts(criterion_parts(result))
        with reporting_errors(self):
            found = disagreements.reveal(
                context.project, self._study, result.disagreements, context.person, self._limit, self._unrated_too
            )
            self.cases.show_cases(found.shown)
            self._more.setVisible(found.more > 0)
            self.anyway.setVisible(found.held_back > 0 and not found.more)
            notes = (
                ["Click one to read its excerpt."] if found.shown else [] if found.held_back else ["There are none."]
            )
            if found.held_back:
                notes.append(f"{plural(found.held_back, 'is', 'are')} held back until you have rated them.")
            say(self.footnote, " ".join(notes))

    def _open_case(self) -> None:
        if self.analysis and self._study and not any(dialog.isVisible() for dialog in self.findChildren(CaseDialog)):
            question = self._study.rubric.criterion(self.analysis.criteria[self.chart.row].name).question
            CaseDialog(
                self, question, self.cases.cases, self.cases.currentRow(), self.context.settings.text_size
            ).open()

    def _restyle(self) -> None:
        if self.isVisible():
            self._draw_chart()
            self._show_criterion()

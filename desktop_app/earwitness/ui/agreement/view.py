"""An analysis on screen: a sentence, the chart, then the detail of the chosen criterion."""

from collections import Counter
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QAbstractScrollArea, QCheckBox, QSizePolicy, QTabBar, QWidget

from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.document import Figure, Paragraph, Part, Section
from earwitness.domain.judges.can_stand_in import Verdict
from earwitness.domain.progress import Progress
from earwitness.ui.agreement.chart import ChartView
from earwitness.ui.agreement.detail import CriterionDetail
from earwitness.ui.tasks import Tasks
from earwitness.ui.widgets.basic import STRETCH, card, choice, column, holding, label, refill, row, say, scrolling
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.ui.widgets.messages import explain
from earwitness.ui.widgets.theme import colours, font

if TYPE_CHECKING:
    from earwitness.workflows.agreement.reporting import Chart

_TALLEST_CHART = 240
_ROOM_FOR_THE_REST = 420


def _judges_best_first(analysis: Analysis) -> list[str]:
    """Orders the judges' names by the number of criteria on which each can stand in for people."""
    passes: Counter[str] = Counter()
    for result in analysis.criteria:
        passes.update(judge.name for judge in result.judges if judge.verdict is Verdict.CAN_STAND_IN)
    return sorted(analysis.judges, key=lambda name: -passes[name])


def _votes_drawn(analysis: Analysis, progress: Progress) -> list[Part | Section]:
    """Returns what is said of the votes on pairs, with its charts already drawn."""
    from earwitness.workflows.agreement import reporting

    parts = reporting.pair_parts(analysis)
    for section in parts:
        for part in section.parts if isinstance(section, Section) else ():
            if isinstance(part, Figure):
                progress.check()
                part.drawing.png()
    return parts


class AnalysisView(QWidget):
    """Shows an analysis, with `beside` next to the chosen criterion's detail.

    `reporting` is imported late, by which time the analysis has loaded it off the interface thread.
    """

    chosen = Signal()

    def __init__(self, tasks: Tasks, beside: QWidget) -> None:
        super().__init__()
        self._tasks = tasks
        self._beside = beside
        self._key = f"chart {id(self)}"
        self.analysis: Analysis | None = None
        self.sentence = label(look="lead", wrap=True)
        self._basis = label(look="small", wrap=True)
        self.chart = ChartView()
        self.detail = CriterionDetail()
        self.cautions = label(look="warning", wrap=True)
        self.detail.changed.connect(self.chosen)
        self._resized = QTimer(self, singleShot=True, interval=80)
        self._resized.timeout.connect(self._draw_chart)
        self.chart.widened.connect(self._resized.start)
        self.chart.chosen.connect(self._show_details)
        self.chart.chosen.connect(self.chosen)
        self._area = scrolling(holding(column(self.chart, STRETCH, spacing=0)))
        self.judge = choice("Judge")
        self.side_by_side = QCheckBox("Side by side")
        self.judge.setMinimumContentsLength(18)
        self.judge.activated.connect(self._judge_chosen)
        self.side_by_side.toggled.connect(self.restyle)
        titles = column(label("Krippendorff's α with 95% intervals", "heading"), self._basis, spacing=3)
        self._chart_card = card(row((titles, 1), self.judge, self.side_by_side), self._area, spacing=3)
        self._below = holding(row((self.detail, 6), (beside, 5), spacing=14))
        for view in self._below.findChildren(QAbstractScrollArea):  # In a small window the chart keeps its room.
            view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.tabs = QTabBar()  # Only an analysis of pairs has them.
        self.tabs.setAccessibleName("Figures")
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        self.tabs.addTab("Votes")
        self.tabs.addTab("Agreement")
        self.tabs.currentChanged.connect(self._switch)
        self.votes = DocumentView("Votes")
        self._votes_card = card(self.votes)
        self.tabs.hide()
        self._votes_card.hide()
        above = column(self.sentence, self.cautions, self.tabs, spacing=3)
        self._layout = column(above, self._chart_card, (self._below, 1), (self._votes_card, 1), spacing=12)
        self.setLayout(self._layout)
        self.setFocusProxy(self.chart)

    @property
    def shows_votes(self) -> bool:
        """Whether the votes on pairs are in view, in place of the agreement."""
        return bool(self.analysis and self.analysis.has_pairs) and self.tabs.currentIndex() == 0

    @property
    def result(self) -> CriterionResult | None:
        """The results of the criterion that is chosen in the chart."""
        return self.analysis.criteria[self.chart.row] if self.analysis and self.analysis.criteria else None

    def show_analysis(self, analysis: Analysis, basis: str = "") -> None:
        """Shows an analysis. `basis` is added to the line that says what it rests on."""
        from earwitness.workflows.agreement import reporting

        self.analysis = analysis
        say(self.cautions, reporting.headline_cautions(analysis))
        self._basis.setText(reporting.basis(analysis) + basis)
        self.chart.setAccessibleDescription(
            "; ".join(f"{reporting.titled(result)}: {result.alpha}" for result in analysis.criteria)
        )
        refill(self.judge, ((name, name) for name in _judges_best_first(analysis)))
        for control in (self.judge, self.side_by_side):
            control.setVisible(len(analysis.judges) > 1)
        self.tabs.setVisible(analysis.has_pairs)
        self.votes.clear()
        if analysis.has_pairs:
            self._tasks.start(
                "Drawing the chart",
                lambda progress: _votes_drawn(analysis, progress),
                self.votes.show_parts,
                lambda error: self.votes.show_parts([Paragraph(explain(error), caution=True)]),
                f"{self._key} votes",
            )
        self.restyle()

    def _switch(self) -> None:
        self.restyle()
        self.chosen.emit()

    @property
    def _shows_all(self) -> bool:
        return self.judge.count() > 1 and self.side_by_side.isChecked()

    def _judge_chosen(self) -> None:
        self.restyle()
        self.detail.choose(None)

    def restyle(self) -> None:
        """Draws the chart and the detail again, for the present theme and choice of judge."""
        if self.analysis:
            from earwitness.workflows.agreement import reporting

            self.sentence.setText(reporting.headline(self.analysis, self.shows_votes))
        self.setFocusProxy(self.votes if self.shows_votes else self.chart)
        self._votes_card.setVisible(self.shows_votes)
        self._chart_card.setVisible(not self.shows_votes)
        self.judge.setEnabled(not self._shows_all)
        self._below.setVisible(not self._shows_all and not self.shows_votes)  # The chart needs its room.
        self._layout.setStretch(1, int(self._shows_all))
        self._draw_chart()
        self._show_details()

    def forget(self) -> None:
        """Drops the analysis, and stops any drawing of its chart."""
        self._resized.stop()
        self._tasks.abandon(self._key)
        self._tasks.abandon(f"{self._key} votes")
        self.analysis = None
        self.chart.chart = None
        self.chart.row = 0

    def _show_details(self) -> None:
        if self.analysis and (result := self.result):
            self._beside.setVisible(not result.marks_passages)  # Its table of codes needs the room.
            self.detail.show_result(result, self.judge.currentText(), self.analysis.is_whole)
            if chart := self.chart.chart:
                self._area.ensureVisible(0, chart.top + chart.row_height * self.chart.row, 0, chart.row_height)

    def _draw_chart(self) -> None:
        analysis = self.analysis
        tokens = colours()
        width = max(self.chart.width(), 600)
        family = font(14).family()
        if analysis is None:
            return
        from earwitness.workflows.agreement.reporting import forest_chart

        only = "" if self._shows_all else self.judge.currentText()

        def show(chart: "Chart") -> None:
            self.chart.show_chart(chart, len(analysis.criteria))
            height = min(chart.height + 4, _TALLEST_CHART, max(self.height() - _ROOM_FOR_THE_REST, 110))
            self._area.setMinimumHeight(height)
            self._area.setMaximumHeight(self.maximumHeight() if self._shows_all else height)
            if self.chart.width() > 600 and self.chart.width() != chart.width:
                self._resized.start()

        self._tasks.start(
            "Drawing the chart",
            lambda _: forest_chart(analysis, tokens, width, f"'{family}'", only),
            show,
            lambda error: self._basis.setText(explain(error)),
            self._key,
        )

"""An analysis on screen: a sentence, the chart, then the detail of the chosen criterion."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QAbstractScrollArea, QSizePolicy, QWidget

from earwitness.domain.results import Analysis, CriterionResult
from earwitness.ui.agreement.chart import ChartView
from earwitness.ui.agreement.detail import Detail
from earwitness.ui.messages import explain
from earwitness.ui.tasks import Tasks
from earwitness.ui.theme import colours, font
from earwitness.ui.widgets import card, column, holding, label, row, say, scrolling

if TYPE_CHECKING:
    from earwitness.workflows.reporting import Chart

_TALLEST_CHART = 240


class AnalysisView(QWidget):
    """`reporting` is imported late, by which time the analysis has loaded it off the interface thread."""

    chosen = Signal()

    def __init__(self, tasks: Tasks, beside: QWidget) -> None:
        super().__init__()
        self._tasks, self._key = tasks, f"chart {id(self)}"
        self.analysis: Analysis | None = None
        self.sentence, self._basis = label(look="lead", wrap=True), label(look="small")
        self.chart, self.detail, self.cautions = ChartView(), Detail(), label(look="warning", wrap=True)
        self.detail.changed.connect(self.chosen)
        self._resized = QTimer(self, singleShot=True, interval=80)
        self._resized.timeout.connect(self._draw_chart)
        self.chart.widened.connect(self._resized.start)
        self.chart.chosen.connect(self._show_details)
        self.chart.chosen.connect(self.chosen)
        self._area = scrolling(holding(column(self.chart)))
        chart_card = card(label("Krippendorff's α with 95% intervals", "heading"), self._basis, self._area, spacing=3)
        below = holding(row((self.detail, 6), (beside, 5), spacing=14))
        for view in below.findChildren(QAbstractScrollArea):  # In a small window the chart keeps its room.
            view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setLayout(column(column(self.sentence, self.cautions, spacing=3), chart_card, (below, 1), spacing=12))

    @property
    def result(self) -> CriterionResult | None:
        return self.analysis.criteria[self.chart.row] if self.analysis and self.analysis.criteria else None

    def show_analysis(self, analysis: Analysis, basis: str = "") -> None:
        from earwitness.workflows import reporting

        self.analysis = analysis
        self.sentence.setText(reporting.headline(analysis))
        say(self.cautions, " ".join(reporting.judge_cautions(analysis)))
        self._basis.setText(reporting.basis(analysis) + basis)
        self.chart.setAccessibleDescription(
            "; ".join(f"{result.label}: {result.alpha}" for result in analysis.criteria)
        )
        self.restyle()

    def restyle(self) -> None:
        self._draw_chart()
        self._show_details()

    def forget(self) -> None:
        self._resized.stop()
        self._tasks.abandon(self._key)
        self.analysis, self.chart.chart, self.chart.row = None, None, 0

    def _show_details(self) -> None:
        if result := self.result:
            self.detail.show_result(result)
            if chart := self.chart.chart:
                self._area.ensureVisible(0, chart.top + chart.row_height * self.chart.row, 0, chart.row_height)

    def _draw_chart(self) -> None:
        analysis, tokens, width, family = self.analysis, colours(), max(self.chart.width(), 600), font(14).family()
        if analysis is None:
            return
        from earwitness.workflows.reporting import forest_chart

        def show(chart: "Chart") -> None:
            self.chart.show_chart(chart, len(analysis.criteria))
            self._area.setFixedHeight(min(chart.height, _TALLEST_CHART, max(self.height() * 3 // 8, 110)))
            if self.chart.width() > 600 and self.chart.width() != chart.width:
                self._resized.start()

        self._tasks.start(
            "Drawing the chart",
            lambda _: forest_chart(analysis, tokens, width, f"'{family}'"),
            show,
            lambda error: self._basis.setText(explain(error)),
            self._key,
        )

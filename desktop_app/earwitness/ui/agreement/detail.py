"""One criterion in detail: where a judge differs, its figures, and those of the people."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar

from earwitness.domain.agreement.disagreement import Disagreement
from earwitness.domain.agreement.results import CriterionResult
from earwitness.domain.judges.judge_results import Cell, JudgeResult
from earwitness.domain.words import shortened
from earwitness.ui.agreement.confusion import ConfusionView
from earwitness.ui.widgets.basic import column, holding, label, row
from earwitness.ui.widgets.document_view import DocumentView

_DIFFERENCES, _JUDGE, _PEOPLE = range(3)


class CriterionDetail(QFrame):
    """The card below the chart.

    `reporting` is imported late, by which time the analysis has loaded it off the interface thread.
    """

    changed = Signal()  # which disagreements belong beside it

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self._result: CriterionResult | None = None
        self.cell: Cell | None = None
        self._heading = label(look="heading", wrap=True)
        self._standing = label(look="small", wrap=True)
        self._judge = ""
        self._is_whole = True  # False while only the headline figures are known
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Detail")
        self.tabs.setDrawBase(False)
        for name in ("Where they differ", "Judge", "People"):
            self.tabs.addTab(name)
        self.matrix = ConfusionView()
        self.text = DocumentView("Details")
        self._stack = QStackedWidget()
        self._stack.addWidget(holding(column((self.matrix, 1), self._standing, spacing=4)))
        self._stack.addWidget(self.text)
        self.setLayout(
            column(row((self._heading, 1), self.tabs), (self._stack, 1), spacing=4, margins=(18, 12, 18, 12))
        )
        self.tabs.currentChanged.connect(self._switch)
        self.matrix.chosen.connect(self.choose)

    @property
    def judge(self) -> JudgeResult | None:
        """The chosen judge's results. It is None while the people's figures are shown."""
        if self._result is None or self.tabs.currentIndex() == _PEOPLE:
            return None
        for judge in self._result.judges:
            if judge.name == self._judge:
                return judge
        return None

    @property
    def caption(self) -> str:
        """The heading for the list of `disagreements`."""
        if self.cell:
            return f"Raters: {shortened(self.cell.person, 20)} · Judge: {shortened(self.cell.judge, 20)}"
        return "Where the judge differs most" if self.judge else "Largest disagreements"

    def disagreements(self) -> Sequence[Disagreement]:
        """Returns the disagreements that belong with the chosen tab and cell."""
        if self.judge:
            return self.judge.cases(self.cell)
        return self._result.disagreements if self._result else ()

    def show_result(self, result: CriterionResult, judge: str, is_whole: bool = True) -> None:
        """Shows a criterion for the judge of this name. A new criterion or judge clears the chosen cell."""
        self._is_whole = is_whole
        if result is not self._result or judge != self._judge:
            self._result = result
            self._judge = judge
            self.cell = None
        self._heading.setText(result.label)
        self.tabs.setVisible(bool(result.judges))
        self._fill()

    def choose(self, cell: Cell | None) -> None:
        """Narrows the disagreements to one cell of the matrix, or with None lists them all."""
        self.cell = cell
        if cell is None:
            self.matrix.clearSelection()
        self.changed.emit()

    def _switch(self) -> None:
        self._fill()
        self.choose(None)

    def _fill(self) -> None:
        from earwitness.workflows.agreement import reporting

        result = self._result
        judge = self.judge
        if result is None:
            return
        has_matrix = judge and self.tabs.currentIndex() == _DIFFERENCES and judge.alpha.n and judge.confusion
        self._stack.setCurrentIndex(0 if has_matrix else 1)
        if judge and has_matrix:
            self.matrix.show_counts(judge.confusion)
            self._standing.setText(f"{reporting.standing(result, judge)} Click a cell to read its {result.unit}s.")
        elif judge:
            self.text.show_parts(list(reporting.judge_parts(result, judge)))
        else:
            self.text.show_parts(reporting.criterion_parts(result, self._is_whole))

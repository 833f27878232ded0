"""How many excerpts and raters a study needs."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLabel, QWidget

from earwitness.domain.document import Paragraph
from earwitness.domain.progress import Progress
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import DEFAULT_MARGIN, DEFAULT_WIDTH, Study
from earwitness.ui.context import Context
from earwitness.ui.widgets.basic import choice, decimal_number, form_layout, number, tick
from earwitness.ui.widgets.document_view import DocumentDialog
from earwitness.ui.widgets.messages import explain
from earwitness.workflows.project import Project

if TYPE_CHECKING:
    from earwitness.workflows.studies.planner import Basis, PairBasis


class Planner(DocumentDialog):
    """Shows the size that a study needs, from a pilot's figures if one is chosen."""

    def __init__(
        self,
        parent: QWidget,
        context: Context,
        pilot: Study | None = None,
        margin: float = DEFAULT_MARGIN,
        of_pairs: bool = False,
    ) -> None:
        super().__init__(parent, "How many do I need?", (), 13)
        self._context = context
        self._basis: Basis | PairBasis | None = None
        self._pilots: list[tuple[Study, Criterion]] = []
        for study in context.offered_studies():
            self._pilots += [(study, criterion) for criterion in study.rubric.criteria if criterion.level]
        names = [f"{study.name}: {criterion.label}" for study, criterion in self._pilots]
        self.pilot = choice("Pilot", ((name, None) for name in ("None", *names)))
        offered = [study for study, _ in self._pilots]
        if pilot in offered:
            self.pilot.setCurrentIndex(offered.index(pilot) + 1)
        self.of_pairs = tick("A study of pairs")
        self.of_pairs.setChecked(of_pairs)
        self.interval = decimal_number("Width of the interval on α", 0.02, 1, DEFAULT_WIDTH)
        self.margin = decimal_number("Equivalence margin", 0.01, 1000, margin, " points")
        self.each = number("Excerpts from each interview", 1, 1000, 1)
        form = form_layout(spacing=6)
        for control in (self.pilot, self.interval, self.margin, self.each):
            form.addRow(control.accessibleName(), control)
        form.insertRow(1, "", self.of_pairs)
        self._form = form
        self.add_above(form)
        self.of_pairs.clicked.connect(self._read_pilot)
        for spin in (self.interval, self.margin, self.each):
            spin.valueChanged.connect(self._fill)
        self.pilot.currentIndexChanged.connect(self._read_pilot)
        self.finished.connect(lambda: context.tasks.abandon("planner"))
        self._read_pilot()

    def _read_pilot(self) -> None:
        chosen = self._pilots[self.pilot.currentIndex() - 1] if self.pilot.currentIndex() else None
        self.of_pairs.setEnabled(chosen is None)
        if chosen:
            self.of_pairs.setChecked(chosen[1].chooses_a_side)
        of_pairs = self.of_pairs.isChecked()
        self._name_controls(of_pairs)

        def read(project: Project, progress: Progress) -> "Basis | PairBasis":
            from earwitness.workflows.studies import planner

            if not chosen:
                return planner.PairBasis() if of_pairs else planner.Basis()
            study, criterion = chosen
            return planner.from_pilot(project, study, criterion.name, progress)

        def show(basis: "Basis | PairBasis") -> None:
            self._basis = basis
            self._fill()

        self._basis = None
        self.view.show_parts([Paragraph("Working it out…")])
        self._context.background(
            "Planning", read, show, lambda error: self.view.show_parts([Paragraph(explain(error), True)]), "planner"
        )

    def _name_controls(self, of_pairs: bool) -> None:
        names = (
            (self.interval, "Width of the interval on α", "Width of the interval on a share"),
            (self.margin, "Equivalence margin", "Margin in a share (0.1 at most is used)"),
            (self.each, "Excerpts from each interview", "Pairs from each pairing"),
        )
        for control, for_excerpts, for_pairs in names:
            control.setAccessibleName(for_pairs if of_pairs else for_excerpts)
            if isinstance(caption := self._form.labelForField(control), QLabel):
                caption.setText(control.accessibleName())
        self.margin.setSuffix("" if of_pairs else " points")

    def _fill(self) -> None:
        if self._basis:
            from earwitness.workflows.studies.planner import parts

            self.view.show_parts(
                list(parts(self._basis, self.interval.value(), self.margin.value(), self.each.value()))
            )

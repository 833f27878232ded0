"""The blinding audit: in the form of a new study, where cues can be masked, and for one that exists."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from earwitness.domain.document import Paragraph, Part
from earwitness.domain.progress import Progress
from earwitness.domain.studies.cues import Blinding, Cue
from earwitness.domain.studies.study import Study
from earwitness.ui.context import Context
from earwitness.ui.widgets.basic import STRETCH, column, label, tick, tooltip
from earwitness.ui.widgets.document_view import DocumentDialog
from earwitness.workflows.project import Project


class Masks(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sentence = label(wrap=True)
        self.ticks = {cue: tick(cue.label) for cue in Cue}
        self._cells = {cue: (label(look="small", wrap=True), label(look="small")) for cue in Cue}
        table = QGridLayout()
        table.setHorizontalSpacing(10)
        table.setVerticalSpacing(6)
        table.setColumnStretch(1, 1)
        for x, heading in enumerate(("Mask", "Found", "AUC")):
            table.addWidget(label(heading, "small"), 0, x)
        for y, (cue, box) in enumerate(self.ticks.items(), 1):
            box.setToolTip(f"The report will say: {cue.mask}.")
            box.toggled.connect(self.changed)
            for x, cell in enumerate((box, *self._cells[cue])):
                table.addWidget(cell, y, x)
        self.setLayout(column(self.sentence, table, STRETCH, spacing=6))

    @property
    def chosen(self) -> tuple[Cue, ...]:
        return tuple(cue for cue, box in self.ticks.items() if box.isChecked())

    def show_audit(self, found: Blinding | None, otherwise: str = "") -> None:
        self.sentence.setText(otherwise)
        for cell in (cell for cells in self._cells.values() for cell in cells):
            cell.clear()
        if found:
            from earwitness.workflows.studies import blinding

            self.sentence.setText(blinding.blinding_sentence(found))
            for cue, (where, auc) in self._cells.items():
                each = found.cues[cue]
                where.setText(blinding.cue_cells(each)[0])
                where.setToolTip(each.example and tooltip(f"For example: {each.example}"))
                auc.setText(each.auc.figure if any(each.by_group.values()) else "–")


def show_blinding(context: Context, study: Study) -> None:
    def audit(project: Project, _: Progress) -> list[Part]:
        from earwitness.workflows.studies import blinding

        fixed = Paragraph("Masks are chosen under Blinding in the form of a new study, and then stay as they are.")
        return [*blinding.blinding_parts(blinding.of_study(project, study), study.plan), fixed]

    context.background(
        "Auditing the blinding",
        audit,
        lambda parts: DocumentDialog(context.window, f"Blinding in {study.name}", parts, 13).open(),
    )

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
    """A tick for each cue, beside what the audit found of it."""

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
        """The cues that are ticked for masking."""
        return tuple(cue for cue, box in self.ticks.items() if box.isChecked())

    def show_audit(self, found: Blinding | None, otherwise: str = "") -> None:
        """Shows an audit or, if there is none, the sentence `otherwise`."""
        self.sentence.setText(otherwise)
        for where, auc in self._cells.values():
            where.clear()
            auc.clear()
        if found:
            from earwitness.workflows.studies import blinding

            self.sentence.setText(blinding.blinding_sentence(found))
            for cue, (where, auc) in self._cells.items():
                each = found.cues[cue]
                places, _ = blinding.cue_cells(each)
                where.setText(places)
                where.setToolTip(tooltip(f"For example: {each.example}") if each.example else "")
                auc.setText(each.auc.figure if any(each.by_group.values()) else "–")


def show_blinding(context: Context, study: Study) -> None:
    """Audits a study that exists, and shows the result."""

    def audit(project: Project, _: Progress) -> list[Part]:
        from earwitness.workflows.studies import blinding

        fixed = Paragraph("Masks are chosen under Blinding in the form of a new study, and then stay as they are.")
        return [*blinding.blinding_parts(blinding.of_study(project, study), study.plan), fixed]

    context.background(
        "Auditing the blinding",
        audit,
        lambda parts: DocumentDialog(context.window, f"Blinding in {study.name}", parts, 13).open(),
    )

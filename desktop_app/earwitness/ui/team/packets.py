"""What is out in packets, what has come back, and what remains."""

from collections import Counter

from PySide6.QtWidgets import QWidget

from earwitness.domain.team.packet import PacketKind, Sent
from earwitness.domain.words import plural
from earwitness.ui.context import Context
from earwitness.ui.team.packet_forms import DealDialog
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import STRETCH, button, column, fill, grid, label, row
from earwitness.workflows.project import Project
from earwitness.workflows.team.packets import making


def _state(project: Project) -> tuple[list[Sent], int, int]:
    return making.sent(project)[::-1], len(making.undealt(project, False)), len(making.undealt(project, True))


class PacketsTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._sent = context, list[Sent]()
        self.table = grid("Packets", ("For", "Work", "Made", "Last merged", "Dealt", "Returned", "Still out", "File"))
        self.summary, self._recall = label(wrap=True), button("Recall…", self._ask_to_recall)
        self.table.currentCellChanged.connect(self._allow)
        tools = row(button("Deal transcripts…", lambda: DealDialog(context).open()), self._recall, STRETCH)
        self.setLayout(column(self.summary, (self.table, 1), tools, margins=(14, 12, 14, 12)))

    def load(self) -> None:
        self._context.background("Counting", lambda project, _: _state(project), self._show, key="packets")

    def _show(self, found: tuple[list[Sent], int, int]) -> None:
        self._sent, to_review, to_audit = found
        out, back = Counter[str](), Counter[str]()
        rows = []
        for p in self._sent:
            counts = ["" if p.kind is PacketKind.RATING else f"{n:,}" for n in (p.dealt, p.returned, p.out)]
            rows.append(
                (p.name, p.study or p.kind.capitalize(), p.created[:10], p.merged[:10] or "Not yet", *counts, p.path)
            )
            if p.dealt:
                out[p.name] += p.out
                back[p.name] += p.returned
        fill(self.table, rows)
        people = [f"{name}: {back[name]:,} returned, {out[name]:,} out." for name in sorted(out)]
        self.summary.setText(
            " ".join([f"Not dealt: {plural(to_review, 'transcript')} to review, {to_audit:,} to audit.", *people])
        )
        self._allow()

    def _allow(self) -> None:
        self._recall.setEnabled(
            0 <= self.table.currentRow() < len(self._sent) and self._sent[self.table.currentRow()].out > 0
        )

    def _ask_to_recall(self) -> None:
        context, chosen = self._context, self._sent[self.table.currentRow()]

        def recall() -> None:
            with messages.reporting_errors(self):
                making.recall(context.project, chosen.id)
                context.announce()

        why = (
            f"{plural(chosen.out, 'transcript')} can then be dealt again. If {chosen.name} still sends work on "
            "them, it is merged."
        )
        messages.confirm(self, why, "Recall", recall)

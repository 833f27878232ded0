"""Two versions of one thing, side by side, for the lead to choose."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from earwitness.domain.document import Paragraph
from earwitness.ui.context import Context
from earwitness.ui.widgets.basic import button, clear, column, label, row, short_list
from earwitness.ui.widgets.diff_view import DiffView
from earwitness.ui.widgets.messages import reporting_errors
from earwitness.workflows.team.packets import conflicts
from earwitness.workflows.team.packets.conflicts import Conflict

_NONE = "There are none. A conflict is one person's answer changed in two copies, or two edits of one transcript."


class ConflictsTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.conflicts: list[Conflict] = []
        self.list = short_list("Conflicts")
        self._sides = column()
        self._about = label(look="muted", wrap=True)
        self.list.setFixedWidth(230)
        self._about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.list.currentRowChanged.connect(self._show)
        self.setLayout(column(self._about, (row(self.list, (self._sides, 1), spacing=14), 1), margins=(14, 12, 14, 12)))

    def load(self) -> None:
        """Lists the open conflicts, without showing any of them."""
        chosen = self.list.currentRow()
        self.conflicts = conflicts.open_conflicts(self._context.project)
        self._about.setText(
            "Until you choose, neither is counted or exported. The other stays on record." if self.conflicts else _NONE
        )
        self.list.setVisible(bool(self.conflicts))
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([conflict.title for conflict in self.conflicts])
        self.list.setCurrentRow(max(0, min(chosen, len(self.conflicts) - 1)))
        self.list.blockSignals(False)

    def show_chosen(self) -> None:
        """Shows both versions of the conflict that is chosen in the list."""
        self._show(self.list.currentRow())

    def _show(self, index: int) -> None:
        clear(self._sides)
        if not 0 <= index < len(self.conflicts):
            return
        conflict = self.conflicts[index]
        project = self._context.project
        sides = row(spacing=18)
        if conflict.kind == "rating":
            text = conflicts.item_text(project, conflict, self._context.person)
            if text is None:
                self._sides.addWidget(
                    label("This is held back until you have rated the item yourself.", "muted", wrap=True)
                )
                return
            excerpt = DiffView("Excerpt", 14)
            excerpt.show_parts([Paragraph(line) for line in text.splitlines()])
            self._sides.addWidget(excerpt, 3)
        for number, told in enumerate(conflict.choices):
            view = DiffView(f"Version {number + 1}", 14)
            keep = button("Keep this one", partial(self._settle, conflict, number))
            keep.setAccessibleName(f"Keep version {number + 1}")
            view.show_parts([Paragraph(text) for text in (told, *conflict.notes[number : number + 1])])
            view.add_changes(conflicts.differences(project, conflict, number) if conflict.kind == "revision" else ())
            sides.addLayout(column((view, 1), keep), 1)
        self._sides.addLayout(sides, 1)

    def _settle(self, conflict: Conflict, number: int) -> None:
        with reporting_errors(self):
            conflicts.settle(self._context.project, conflict.id, number, self._context.person)
        self._context.announce()

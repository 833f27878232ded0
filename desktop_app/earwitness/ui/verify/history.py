"""A transcript's revisions, what each changed, and the way back."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.words import quoted, shortened
from earwitness.ui.widgets.basic import card, label, row, short_list
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.diff_view import DiffView
from earwitness.workflows.verify import history
from earwitness.workflows.verify.review import Review


class HistoryDialog(Dialog):
    def __init__(self, parent: QWidget, review: Review, go_back: Callable[[str], object]) -> None:
        super().__init__(parent, f"History of {quoted(review.summary.id)}", "Go back to this revision")
        self._review, self._go_back = review, go_back
        self._history = history.of(review.project, review.key, review.person)
        self._revisions = self._history.revisions[::-1]
        self.list, self.diff = short_list("Revisions"), DiffView("Changes")
        self.list.setFixedWidth(210)
        for each in self._revisions:
            title = f"Revision {each.number}" + ", current" * (each.id == review.revision.id)
            self.list.addItem(f"{title}\n{shortened(each.author or 'Imported', 14)}, {each.created[:10]}")
        self.list.currentRowChanged.connect(self._show)
        self.arrange(
            row(self.list, (card(self.diff), 1), spacing=14), label("Going back makes a new revision.", "small")
        )
        self.confirm.setDefault(False)
        self.fit(900, 640)
        self.list.setCurrentRow(0)

    def _show(self, index: int) -> None:
        revision = self._revisions[index]
        before = [each for each in self._revisions if each.id in revision.parents]
        parts: list[Part] = [Paragraph(revision.summary)]
        parts += [Paragraph(f"• {decision}") for decision in self._history.decisions[revision.id]]
        if not index and self._history.details:
            rows = tuple(
                (
                    c.field,
                    *(shortened(str("–" if value is None else value)) for value in (c.before, c.after)),
                    f"{c.author} {c.created[:10]}",
                )
                for c in self._history.details
            )
            parts.append(Table("Details that were changed", ("Field", "Was", "Became", "By"), rows))
        self.diff.show_parts(parts)
        self.diff.add_changes(history.difference(self._review.project, before[0], revision) if before else ())
        self.confirm.setEnabled(revision.id != self._review.revision.id and not self._review.is_audit)

    def act(self) -> None:
        self._go_back(self._revisions[self.list.currentRow()].id)

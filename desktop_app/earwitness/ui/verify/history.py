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


def _cell(value: object) -> str:
    return shortened("–" if value is None else str(value))


class HistoryDialog(Dialog):
    """Lists a transcript's revisions, newest first, beside what the chosen one changed."""

    def __init__(self, parent: QWidget, review: Review, go_back: Callable[[str], object]) -> None:
        super().__init__(parent, f"History of {quoted(review.summary.id)}", "Go back to this revision")
        self._review = review
        self._go_back = go_back
        self._history = history.of(review.project, review.key, review.person)
        self._revisions = self._history.revisions[::-1]
        self.list = short_list("Revisions")
        self.diff = DiffView("Changes")
        self.list.setFixedWidth(210)
        for each in self._revisions:
            title = f"Revision {each.number}"
            if each.id == review.revision.id:
                title += ", current"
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
        if index == 0 and self._history.details:
            rows = []
            for change in self._history.details:
                by = f"{change.author} {change.created[:10]}"
                rows.append((change.field, _cell(change.before), _cell(change.after), by))
            parts.append(Table("Details that were changed", ("Field", "Was", "Became", "By"), tuple(rows)))
        self.diff.show_parts(parts)
        self.diff.add_changes(history.difference(self._review.project, before[0], revision) if before else ())
        self.confirm.setEnabled(revision.id != self._review.revision.id and not self._review.is_audit)

    def act(self) -> None:
        self._go_back(self._revisions[self.list.currentRow()].id)

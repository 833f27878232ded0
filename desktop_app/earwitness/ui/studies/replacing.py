"""Looking through a study's items as raters will see them, and replacing those that cannot be used."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QListWidget

from earwitness.domain.progress import Progress
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.replacement import Reason
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.domain.studies.study import Study
from earwitness.domain.words import plural, shortened
from earwitness.ui.context import Context
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import button, card, choice, label, row, say, select_only
from earwitness.ui.widgets.dialogs import Frame
from earwitness.ui.widgets.reader import Reader
from earwitness.workflows.project import Project
from earwitness.workflows.studies import replacing, studies

_TASK = "replacing"
_ABOUT = (
    "These are shown as raters will see them. Select any that cannot be used, and each is replaced for good by "
    "another drawn under the same plan. The report's method says how many were replaced, and why."
)


def look_through_items(context: Context, study: Study) -> None:
    """Opens a study's items, or says why they can no longer be replaced."""
    if why := replacing.refusal(context.project, study):
        messages.inform(context.window, why)
        return
    context.background(
        "Reading the items",
        lambda project, _: studies.blind_items(project, study),
        lambda items: ReplaceDialog(context, study, items).open(),
    )


class ReplaceDialog(Frame):
    """A list of blind items beside the text of one. It stays open, so that the replacements can be read too."""

    def __init__(self, context: Context, study: Study, items: Sequence[Item]) -> None:
        super().__init__(context.window, "Replace unusable items")
        self._context = context
        self._study = study
        self._items = list(items)
        self._is_busy = False
        self.list = QListWidget()
        self.list.setAccessibleName("Items")
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.reader = Reader("The item", 14)
        reasons = [(reason.label.capitalize(), reason.value) for reason in Reason]
        self.reason = choice("Reason", [("Choose a reason…", None), *reasons])
        self.replace = button("Replace", self._replace, "primary")
        self.outcome = label(wrap=True)
        self.problem = label(look="bad", wrap=True)
        self._close = button("Close", self.reject)
        self.stack(
            label(self.windowTitle(), "title"),
            label(_ABOUT, "muted", wrap=True),
            (row((self.list, 2), (card((self.reader, 1), padding=4), 3), spacing=12), 1),
            self.outcome,
            self.problem,
            row(label("Reason"), (self.reason, 1), self.replace, 40, self._close),
        )
        self.outcome.hide()
        self.problem.hide()
        self.list.ensurePolished()  # Otherwise its rows are measured without their padding.
        self.list.addItems([self._title(at) for at in range(len(items))])
        self._offer_in_the_list()
        self.list.currentRowChanged.connect(self._show)
        self.list.itemSelectionChanged.connect(self._count)
        select_only(self.list, 0)
        self._count()
        self.list.setFocus()
        self.fit(1000, 700)

    def reject(self) -> None:
        """Cancels a draw that is under way, and stays open to say whether that came in time."""
        if not self._is_busy:
            super().reject()
        for task in self._context.tasks.running:
            if task.key == _TASK:
                task.progress.cancel()

    def _offer_in_the_list(self) -> None:
        """Gives the list a menu and the Delete key, which both lead to the reason and replace nothing yet."""
        action = QAction("Replace…", self.list)
        action.setShortcut(QKeySequence.StandardKey.Delete)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(self._ask_why)
        self.list.addAction(action)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def _ask_why(self) -> None:
        self.reason.setFocus()
        self.reason.showPopup()

    def _title(self, at: int, is_new: bool = False) -> str:
        mark = "New: " if is_new else ""
        return f"{at + 1}. {mark}{shortened(self._items[at].view.first_answer)}"

    def _show(self, at: int) -> None:
        self.reader.show_passages(passages_of(self._items[at].view) if at >= 0 else ())

    def _chosen(self) -> list[str]:
        return [self._items[index.row()].id for index in self.list.selectedIndexes()]

    def _count(self) -> None:
        count = len(self._chosen())
        self.replace.setText(f"Replace {plural(count, 'item')}")
        self.replace.setEnabled(count > 0 and not self._is_busy)

    def _set_busy(self, is_busy: bool) -> None:
        self._is_busy = is_busy
        self._close.setText("Cancel" if is_busy else "Close")
        self._count()

    def _replace(self) -> None:
        say(self.outcome, "")
        if self.reason.currentData() is None:
            say(self.problem, "Choose a reason, for the report's method.")
            self.reason.setFocus()
            return
        study = self._study
        chosen = self._chosen()
        reason = Reason(self.reason.currentData())

        def work(project: Project, progress: Progress) -> tuple[replacing.Replaced, list[Item]]:
            return replacing.replace_items(project, study, chosen, reason, progress), studies.blind_items(
                project, study
            )

        say(self.problem, "")
        self.list.setFocus()
        self._set_busy(True)
        self._context.background("Drawing replacements", work, lambda done: self._replaced(*done), self._failed, _TASK)

    def _replaced(self, done: replacing.Replaced, now: Collection[Item]) -> None:
        by_id = {item.id: item for item in now}
        places = [at for at, item in enumerate(self._items) if item.id in done.new_ids]
        for at in places:
            self._items[at] = by_id[done.new_ids[self._items[at].id]]
            self.list.item(at).setText(self._title(at, is_new=True))
        select_only(self.list, places[0])
        self._show(places[0])
        self.reason.setCurrentIndex(0)
        say(self.outcome, " ".join([done.sentence, *done.warnings]))
        self._set_busy(False)
        self._context.announce()

    def _failed(self, error: BaseException) -> None:
        say(self.problem, messages.explain(error))
        self._set_busy(False)

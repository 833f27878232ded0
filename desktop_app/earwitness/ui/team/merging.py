"""Merging returned work, after a look at what it would add."""

from collections.abc import Sequence
from pathlib import Path

from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.team.packet import RETURN_SUFFIX
from earwitness.domain.words import plural
from earwitness.ui.context import Context
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import card, column, label
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.ui.widgets.preview import Preview, Work
from earwitness.workflows.project import SUFFIX
from earwitness.workflows.team.packets import merging
from earwitness.workflows.team.packets.merging import Merge


def choose_and_merge(context: Context) -> None:
    """Asks for returned files, and opens the dialog that merges them."""
    kinds = f"Returned work and packets (*{RETURN_SUFFIX} *{SUFFIX})"
    if paths := choosers.files_to_open(context.window, "Merge returned work", kinds, context.folder):
        MergeDialog(context, paths).open()


class MergeDialog(Dialog):
    """Shows what each file would add, and merges those that can be merged."""

    def __init__(self, context: Context, paths: Sequence[Path]) -> None:
        super().__init__(context.window, "Merge returned work", "Merge")
        context.leaving.emit()
        self._context = context
        self._paths = list(paths)
        self.sentence = label("Reading…", "lead", wrap=True)
        self.files = DocumentView("Files")
        aside = label("Nothing is overwritten, and merging a file twice is harmless.", "small")
        self.arrange(column((card(self.sentence, (self.files, 1)), 1)), aside)
        self.fit(720, 460)
        Preview(self, context, "Reading the files", self._trial, self._show, self.sentence.setText).now()

    def _trial(self) -> Work[Merge]:
        paths = self._paths
        return lambda project, progress: merging.merge(project, paths, True, progress)

    def _show(self, preview: Merge) -> None:
        self._paths = [path for path in self._paths if path not in preview.refused]
        rows = tuple((file.file, file.rater, file.news) for file in preview.files)
        cautions = [f"Refused. {why}" for why in preview.refused.values()]
        for file in preview.files:
            cautions += file.warnings
        parts: list[Part] = [Paragraph(caution, caution=True) for caution in cautions]
        if rows:
            parts.append(Table("", ("File", "From", "Adds"), rows))
        self.sentence.setText(preview.sentence if rows else "None of these can be merged.")
        self.files.show_parts(parts)
        self.confirm.setText(f"Merge {plural(len(rows), 'file')}")
        self.confirm.setEnabled(bool(rows))
        self.confirm.setFocus()

    def act(self) -> None:
        context = self._context
        paths = self._paths

        def done(result: Merge) -> None:
            context.announce()
            where = ["They are on the Team page, under Conflicts."] if result.conflicts else []
            messages.inform(context.window, f"Merged. {result.sentence}", where)

        context.background("Merging", lambda project, progress: merging.merge(project, paths, False, progress), done)

"""Choosing files to import, and saying how."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout

from earwitness.domain.reading import ReadOptions
from earwitness.domain.transcript import Origin
from earwitness.domain.words import clean_name, listed
from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.ui.widgets import choice, field, label
from earwitness.workflows import browsing, importing

_KINDS = "Transcripts (*.jsonl *.csv *.tsv *.txt *.md)"


def import_transcripts(context: Context, paths: Sequence[Path] = ()) -> None:
    if paths := paths or messages.files_to_open(context.window, "Import transcripts", _KINDS, context.folder):
        context.go("Transcripts")
        ImportDialog(context, paths).open()


class ImportDialog(messages.Dialog):
    def __init__(self, context: Context, paths: Sequence[Path]) -> None:
        super().__init__(context.window, "Import transcripts", "Import")
        self._context, self._paths = context, paths
        self.dataset = choice("Dataset", ((d.name, None) for d in browsing.all_datasets(context.project)))
        self.dataset.setEditable(True)
        self.dataset.setEditText(paths[0].stem if len(paths) == 1 else paths[0].parent.name)
        origins = [("As the files say, or unknown", ""), ("Human", "human"), ("Generated", "generated")]
        self.origin = choice("Origin of the answers", origins)
        self.interviewer = field("Interviewer's label", "Found from the labels and from who asks")
        self.revise = QCheckBox("Update transcripts whose text has changed")
        form = QFormLayout()
        form.addRow("Files", label(listed((path.name for path in paths), limit=4), wrap=True))
        for control in (self.dataset, self.origin, self.interviewer):
            form.addRow(control.accessibleName(), control)
        form.addRow("", self.revise)
        self.arrange(form)
        self.setMinimumWidth(560)

    def act(self) -> None:
        context, origin, interviewer = (self._context, self.origin.currentData(), self.interviewer.text().strip())
        options = ReadOptions(Origin(origin) if origin else None, (interviewer,) if interviewer else ())
        arguments = (
            self._paths,
            options,
            clean_name(self.dataset.currentText(), "dataset"),
            self.revise.isChecked(),
            context.person,
        )
        context.background(
            "Importing",
            lambda project, progress: importing.import_files(project, *arguments, progress),
            partial(_finished, context),
        )


def _finished(context: Context, result: importing.ImportResult) -> None:
    context.announce()
    notes = [*(failure.reason for failure in result.failed), *result.warnings]
    messages.inform(context.window, result.sentence, notes, problem=bool(result.failed))

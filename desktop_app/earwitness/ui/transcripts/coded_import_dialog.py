"""Importing another program's coded project, with a preview of its passages and of what is left out."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from earwitness.domain.document import Paragraph, Part, Section, Table
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.ui.context import Context
from earwitness.ui.transcripts.import_history import show_summary
from earwitness.ui.widgets.basic import (
    button,
    card,
    choice,
    column,
    field,
    form_layout,
    holding,
    label,
    refill,
    row,
    tick,
    typed_choice,
)
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.ui.widgets.preview import Preview, Work
from earwitness.workflows.passages import importing
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.transcripts.importing import dataset_for

_MOST_LINES = 100


class CodedImportDialog(Dialog):
    """Shows how a coded project is read, and imports it as transcripts and a study."""

    def __init__(self, context: Context, paths: Sequence[Path]) -> None:
        super().__init__(context.window, "Import coded passages", "Import")
        self._context = context
        self._paths = paths
        self._options = ReadOptions()
        self.dataset = typed_choice("Dataset")
        self.dataset.addItems([each.name for each in browsing.listed_datasets(context.project)])
        self.dataset.setEditText(dataset_for(context.project, paths[0]))
        self.study = field("Study")
        self.revise = tick("Update transcripts that the dataset holds with other text; earlier text is kept")
        self.sentence = label("Reading…", "lead", wrap=True)
        self.doubt = label(look="caution", wrap=True)
        self.rivals = choice("How to read it")
        self._ways = holding(row((self.rivals, 1), button("Read it this way", self._settle)))
        self._doubt_row = holding(column(self.doubt, self._ways))
        self._doubt_row.hide()
        self.summary = DocumentView("How it was read")
        form = form_layout()
        form.addRow("Dataset", self.dataset)
        form.addRow("Study", self.study)
        form.addRow("", self.revise)
        self.arrange(column(form, (card(self.sentence, self._doubt_row, (self.summary, 1)), 1), spacing=12))
        self.fit(780, 680)
        self._preview = Preview(self, context, "Reading the codings", self._reading, self._show, self._refuse)
        self.dataset.editTextChanged.connect(self._preview.soon)
        self._preview.now()

    def _reading(self) -> Work[importing.Reading]:
        paths = self._paths
        options = self._options
        dataset = self.dataset.currentText()
        return lambda project, progress: importing.read(project, paths, options, dataset, progress)

    def _show(self, reading: importing.Reading) -> None:
        self.sentence.setText(reading.sentence)
        self.study.setPlaceholderText(importing.suggested_name(self._context.project, reading))
        doubts = reading.doubts
        self._doubt_row.setVisible(bool(doubts))
        if doubts:
            self.doubt.setText(f"In doubt: {doubts[0]}")
            self._ways.setVisible(bool(doubts[0].rivals))
            refill(self.rivals, [(rival.reading, at) for at, rival in enumerate(doubts[0].rivals)])
        parts: list[Part | Section] = (
            [Table("", ("Code", "Some of the passages"), tuple(reading.examples))] if reading.examples else []
        )
        for title, lines in (("Also in doubt", list(map(str, doubts[1:]))), ("Worth checking", reading.warnings)):
            if lines:
                parts.append(Section(title, tuple(Paragraph(f"• {line}") for line in lines[:_MOST_LINES])))
        self.summary.show_parts(parts)
        self.confirm.setText("Import anyway" if doubts else "Import")
        self.confirm.setEnabled(bool(reading.coded.transcripts or reading.codes))

    def _refuse(self, why: str) -> None:
        self.sentence.setText("This cannot be imported.")
        self._doubt_row.hide()
        self.summary.show_parts([Paragraph(why, caution=True)])

    def _settle(self) -> None:
        if reading := self._preview.result:
            self._options = reading.doubts[0].rivals[self.rivals.currentData()].applied(self._options)
            self._preview.now()

    def act(self) -> None:
        context = self._context
        reading = self._preview.shown
        name = self.study.text().strip()
        update = self.revise.isChecked()
        context.background(
            "Importing",
            lambda project, progress: importing.store(project, reading, name, update, context.person, progress),
            partial(_tell, context),
        )


def _tell(context: Context, result: importing.CodedImport) -> None:
    if result.study:
        context.choose_study(result.study)
    show_summary(context, result)

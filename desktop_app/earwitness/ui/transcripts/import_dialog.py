"""Previewing files, correcting how they are read, and importing them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QStackedWidget

from earwitness.domain.document import Paragraph, Part
from earwitness.domain.progress import Progress
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import clean_name, plural, shortened
from earwitness.ui.context import Context
from earwitness.ui.transcripts.file_choices import ORIGINS, FileChoices
from earwitness.ui.transcripts.history import show_summary
from earwitness.ui.transcripts.showing import change_parts, details_line, passages
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import (
    STRETCH,
    button,
    card,
    choice,
    column,
    holding,
    label,
    no_mnemonic,
    refill,
    row,
    say,
    scrolling,
    tooltip,
)
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.ui.widgets.reader import Reader
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing, importing
from earwitness.workflows.transcripts.importing import FileSurvey
from earwitness.workflows.transcripts.sources import Selection

_KINDS = "Transcripts (*.txt *.md *.docx *.pdf *.html *.htm *.vtt *.srt *.csv *.tsv *.xlsx *.json *.jsonl *.zip)"
_TURNS_SHOWN = 300
_FILES_AT_A_TIME = 25


def import_transcripts(context: Context, paths: Sequence[Path] = ()) -> None:
    if paths := paths or choosers.files_to_open(context.window, "Import transcripts", _KINDS, context.folder):
        context.go("Transcripts")
        context.background(
            "Looking at the files",
            lambda *_: Selection(paths),
            lambda found: ImportDialog(context, paths, found).open(),
        )


def import_folder(context: Context) -> None:
    if folder := choosers.folder_to_open(context.window, "Import a folder of transcripts", context.folder):
        import_transcripts(context, [folder])


class ImportDialog(Dialog):
    def __init__(self, context: Context, paths: Sequence[Path], selection: Selection) -> None:
        super().__init__(context.window, "Import transcripts", "Import")
        self._context, self._paths, self._selection = context, paths, selection
        self._options: dict[str, ReadOptions] = {}
        self.surveys: dict[str, FileSurvey] = {}
        self._entries: dict[str, QListWidgetItem] = {}

        self.files, self.total = QListWidget(), label(look="muted", wrap=True)
        self.files.setProperty("look", "bare")
        self.files.setAccessibleName("Files")
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._layout = label(look="heading", wrap=True)
        self._about = label(look="small", wrap=True)
        self.notes = label(look="caution", wrap=True)
        self.shown = choice("Transcript shown")
        self.reader = Reader("Preview", 14)
        self.text = DocumentView("About this file", 14)
        self.choices = FileChoices()
        self.similar = button("Apply to similar files", self._apply_to_similar)
        self.dataset = choice("Dataset", ((dataset.name, None) for dataset in browsing.all_datasets(context.project)))
        self.dataset.setEditable(True)
        self.dataset.setEditText(importing.suggested_dataset(context.project, selection, paths))
        self.origin = choice("Origin of the answers", [("As the files say", ""), *ORIGINS])
        self.revise, self.sheet = QCheckBox(), button("Metadata sheet…", self._choose_sheet)
        self.revise.setAccessibleName("Update what has changed")
        self._lay_out()

        self._retyped = QTimer(self, singleShot=True, interval=400)
        self._retyped.timeout.connect(self._start_over)
        self.dataset.editTextChanged.connect(lambda _: self._retyped.start())
        self.origin.currentIndexChanged.connect(self._start_over)
        self.revise.toggled.connect(self._sum_up)
        self.files.currentRowChanged.connect(self._show_file)
        self.files.itemChanged.connect(self._sum_up)
        self.shown.activated.connect(self._show_transcript)
        self.choices.edited.connect(self._edit)
        self.finished.connect(self._stop)
        self._take(selection)

    def act(self) -> None:
        context, selection, update = self._context, self._selection, self.revise.isChecked()
        dataset = clean_name(self.dataset.currentText(), "dataset")
        options = {n: self._effective(n) for n in self._ticked()}
        context.background(
            "Importing",
            lambda project, progress: importing.import_selection(
                project, selection, options, dataset, update, context.person, progress
            ),
            partial(show_summary, context),
        )

    def _lay_out(self) -> None:
        self._body = QStackedWidget()
        self._body.addWidget(self.reader)
        self._body.addWidget(holding(column(self.text, margins=(18, 8, 14, 8))))
        heading = column(
            row((self._layout, 1), (self.shown, 1)), self._about, self.notes, spacing=5, margins=(18, 10, 14, 2)
        )
        listing = card(self.files, padding=5)
        side = card((scrolling(self.choices), 1), self.similar, padding=14)
        listing.setFixedWidth(220)
        side.setFixedWidth(330)
        panes = row(listing, (card(heading, (self._body, 1), spacing=0, padding=4), 1), side, spacing=12)
        settings = row(
            label("Dataset"), (self.dataset, 1), 10, label("Answers are"), (self.origin, 1), 10, self.sheet, STRETCH
        )
        self.arrange(column((panes, 1), settings, self.revise, spacing=10), aside=self.total)
        self.fit(1170, 730)

    @property
    def _current(self) -> str:
        return str(self.files.currentItem().data(Qt.ItemDataRole.UserRole)) if self.files.currentRow() >= 0 else ""

    def _ticked(self) -> list[str]:
        return [name for name in self._options if self._entries[name].checkState() is Qt.CheckState.Checked]

    def _effective(self, name: str) -> ReadOptions:
        overall = self.origin.currentData()
        return replace(self._options[name], origin=self._options[name].origin or (Origin(overall) if overall else None))

    def _take(self, selection: Selection) -> None:
        self._selection = selection
        self._options = {name: self._options.get(name, ReadOptions()) for name in selection.sources}
        with QSignalBlocker(self.files):
            self.files.clear()
            self._entries = {}
            for name in (*selection.sources, *(failure.file for failure in selection.failed)):
                entry = self._entries[name] = QListWidgetItem(self.files)
                entry.setData(Qt.ItemDataRole.UserRole, name)
                entry.setToolTip(tooltip(name))
                if name in selection.sources:
                    entry.setCheckState(Qt.CheckState.Checked)
            self.files.setCurrentRow(0)
        if selection.sheet_name:
            self.sheet.setText(no_mnemonic(f"Metadata: {shortened(selection.sheet_name, 24)}"))
        self._start_over()

    def _start_over(self) -> None:
        self.surveys = {
            failure.file: FileSurvey(failure.file, error=failure.reason) for failure in self._selection.failed
        }
        self._mark(self._entries)
        self._read_more()
        self._show_file()

    def _read_more(self) -> None:
        """The file in view first, then the rest a few at a time."""
        waiting = [name for name in self._options if name not in self.surveys]
        names = [self._current] if self._current in waiting else waiting[:_FILES_AT_A_TIME]
        chosen = {n: self._effective(n) for n in names}
        selection = self._selection
        dataset = self.dataset.currentText()
        self._sum_up()

        def read(project: Project, progress: Progress) -> list[FileSurvey]:
            return [
                importing.survey(project, selection, n, options, dataset, progress=progress)
                for n, options in chosen.items()
            ]

        if chosen:
            self._context.background(
                "Reading the files", read, self._heard, lambda e: say(self.problem, messages.explain(e)), "survey"
            )

    def _heard(self, found: list[FileSurvey]) -> None:
        self.surveys |= {each.name: each for each in found}
        self._mark(each.name for each in found)
        if self._current in [each.name for each in found]:
            self._show_file()
        self._read_more()

    def _mark(self, names: Iterable[str]) -> None:
        with QSignalBlocker(self.files):
            for name in names:
                self._entries[name].setText(f"{PurePosixPath(name).name}\n{_status(self.surveys.get(name))}")
        self.files.viewport().update()

    def _sum_up(self) -> None:
        ticked = self._ticked()
        read = [self.surveys[name] for name in ticked if name in self.surveys]
        changed = sum(len(each.changed) + len(each.differing) for each in read if not each.error)
        good = [each for each in read if not each.error and (self.revise.isChecked() or not each.changed)]
        self.revise.setText(
            f"Update the {plural(changed, 'transcript')} that the dataset holds in another form; earlier text is kept"
        )
        self.revise.setVisible(changed > 0)
        parts = [f"{plural(sum(each.count for each in good), 'transcript')} in {plural(len(good), 'file')}"]
        parts += [f"{known:,} already in the dataset"] if (known := sum(each.duplicates for each in good)) else []
        parts += (
            [f"{plural(bad, 'file')} will not be imported"]
            if (bad := len(read) - len(good) + len(self._selection.failed))
            else []
        )
        parts += [f"still reading {len(ticked) - len(read):,}…"] if len(read) < len(ticked) else []
        if any(found.details.origin is Origin.UNKNOWN for each in good for found in each.first):
            parts.append("not marked as human or generated")
        self.total.setText(" · ".join(parts))
        self.confirm.setEnabled(bool(good))

    def _show_file(self) -> None:
        found = self.surveys.get(self._current)
        self.choices.setEnabled(found is not None)
        if found is None:
            self._layout.setText("Reading…" if self._current else "No files to read")
            self._read_more()
            return
        self._layout.setText("Cannot be read" if found.error else found.notes.layout)
        say(self.notes, "\n".join(warning[0].upper() + warning[1:] for warning in found.notes.warnings[:4]))
        entries = [(f"What changed in {plural(len(found.changed), 'transcript')}", -1)] if found.changes else []
        refill(self.shown, entries + [(transcript.id, index) for index, transcript in enumerate(found.first)])
        self.shown.setVisible(self.shown.count() > 1 and not found.error)
        self.choices.show_file(found, self._options.get(found.name, ReadOptions()))
        self.choices.setEnabled(found.name in self._options)
        others = len(self._similar(found))
        self.similar.setText(f"Apply to {plural(others, 'similar file')}")
        self.similar.setVisible(others > 0)
        self._show_transcript()

    def _show_transcript(self) -> None:
        found, index = self.surveys.get(self._current), self.shown.currentData()
        if found is None:
            return
        is_transcript = not found.error and index is not None and index >= 0
        self._body.setCurrentIndex(0 if is_transcript else 1)
        if is_transcript:
            transcript = found.first[index]
            more = f" (the first {_TURNS_SHOWN} are shown)" * (len(transcript.turns) > _TURNS_SHOWN)
            size = plural(len(transcript.turns), "turn") + more
            say(self._about, f"id: {transcript.id} · {size} · {details_line(transcript.details, 5)}")
            self.reader.show_passages(passages(transcript.turns[:_TURNS_SHOWN]))
        else:
            parts: list[Part] = [Paragraph(found.error, caution=True)] if found.error else change_parts(found.changes)
            say(self._about, "")
            self.text.show_parts(parts)

    def _edit(self, options: ReadOptions) -> None:
        self._options[self._current] = options
        self.surveys.pop(self._current, None)
        self._read_more()

    def _similar(self, found: FileSurvey) -> list[str]:
        def kind(each: FileSurvey) -> object:
            return each.notes.header or PurePosixPath(each.name).suffix.lower()

        return [
            name
            for name in self._options
            if name != found.name and name in self.surveys and kind(self.surveys[name]) == kind(found)
        ]

    def _apply_to_similar(self) -> None:
        if found := self.surveys.get(self._current):
            names = self._similar(found)
            self._options |= dict.fromkeys(names, self._options[found.name])
            for name in names:
                del self.surveys[name]
            self._mark(names)
            self._read_more()

    def _choose_sheet(self) -> None:
        if path := choosers.file_to_open(
            self, "Choose a metadata sheet", "Tables (*.csv *.tsv *.xlsx)", self._paths[0].parent
        ):
            paths = self._paths
            self._context.background(
                "Reading the sheet",
                lambda *_: Selection(paths, path),
                self._take,
                partial(messages.show_error, self),
                "sheet",
            )

    def _stop(self) -> None:
        self._retyped.stop()
        for key in ("survey", "sheet"):
            self._context.tasks.abandon(key)


def _status(found: FileSurvey | None) -> str:
    if found is None or found.error:
        return "✕ Cannot be read" if found else "Reading…"
    if found.changed:
        return f"≠ {len(found.changed):,} changed"
    size = plural(found.count, "transcript") if found.count > 1 else plural(found.turns, "turn")
    return "Already imported" if found.duplicates == found.count else f"{size}{' · check' * bool(found.notes.warnings)}"

"""Previewing files, correcting how they are read, and importing them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QStackedWidget

from earwitness.domain.document import Paragraph, Part
from earwitness.domain.doubt import Rival
from earwitness.domain.progress import Progress
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import clean_name, plural, shortened
from earwitness.ui.context import Context
from earwitness.ui.transcripts.doubt_panel import DoubtPanel
from earwitness.ui.transcripts.file_choices import ORIGINS, FileChoices
from earwitness.ui.transcripts.import_history import show_summary
from earwitness.ui.transcripts.unblinded import change_parts, details_line, passages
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
from earwitness.ui.widgets.messages import reporting_errors
from earwitness.ui.widgets.reader import Reader
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing, importing, rivals
from earwitness.workflows.transcripts.importing import FileSurvey
from earwitness.workflows.transcripts.sources import Selection, routine

_KINDS = (
    "Transcripts (*.txt *.md *.docx *.odt *.rtf *.pdf *.html *.htm *.vtt *.srt *.cha *.eaf *.TextGrid "
    "*.csv *.tsv *.xlsx *.ods *.json *.jsonl *.zip *.qdpx)"
)
_TURNS_SHOWN = 300
_FILES_AT_A_TIME = 25


def import_transcripts(context: Context, paths: Sequence[Path] = ()) -> None:
    """Opens the import dialog on these files and folders, asking for files if none is given."""
    if not paths:
        paths = choosers.files_to_open(context.window, "Import transcripts", _KINDS, context.folder)

    def look(*_: object) -> Selection | Literal["coded", "recordings"]:
        from earwitness.workflows.passages.importing import are_coded
        from earwitness.workflows.speech.transcribing import are_recordings

        if are_recordings(paths):
            return "recordings"
        return "coded" if are_coded(paths) else Selection(paths)

    def show(found: Selection | Literal["coded", "recordings"]) -> None:
        from earwitness.ui.speech.dialogs import transcribe
        from earwitness.ui.transcripts.coded_import_dialog import CodedImportDialog

        if found == "recordings":
            with reporting_errors(context.window):
                transcribe(context, paths)
        elif found == "coded":
            CodedImportDialog(context, paths).open()
        else:
            ImportDialog(context, paths, found).open()

    if paths:
        context.go("Transcripts")
        context.background("Looking at the files", look, show)


def import_folder(context: Context) -> None:
    """Asks for a folder, and opens the import dialog on it."""
    if folder := choosers.folder_to_open(context.window, "Import a folder of transcripts", context.folder):
        import_transcripts(context, [folder])


class ImportDialog(Dialog):
    """Lists the files, shows how each one is read, and imports those that are ticked."""

    def __init__(self, context: Context, paths: Sequence[Path], selection: Selection) -> None:
        super().__init__(context.window, "Import transcripts", "Import")
        self._context = context
        self._paths = paths
        self._selection = selection
        self._options: dict[str, ReadOptions] = {}
        self.surveys: dict[str, FileSurvey] = {}
        self._entries: dict[str, QListWidgetItem] = {}

        self.files = QListWidget()
        self.total = label(look="muted", wrap=True)
        self.files.setProperty("look", "bare")
        self.files.setAccessibleName("Files")
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._layout = label(look="heading", wrap=True)
        self._about = label(look="small", wrap=True)
        self.notes = label(look="caution", wrap=True)
        self.account = label(look="small", wrap=True)
        self.doubt = DoubtPanel()
        self.shown = choice("Transcript shown")
        self.reader = Reader("Preview", 14)
        self.text = DocumentView("About this file", 14)
        self.choices = FileChoices()
        self.similar = button("Apply to similar files", self._apply_to_similar)
        self.dataset = choice(
            "Dataset", ((dataset.name, None) for dataset in browsing.listed_datasets(context.project))
        )
        self.dataset.setEditable(True)
        self.dataset.setEditText(importing.suggested_dataset(context.project, selection, paths))
        self.origin = choice("Origin of the answers", [("As the files say", ""), *ORIGINS])
        self.revise = QCheckBox()
        self.sheet = button("Metadata sheet…", self._choose_sheet)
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
        self.doubt.chosen.connect(self._choose)
        self.finished.connect(self._stop)
        self._take(selection)

    def act(self) -> None:
        context = self._context
        selection = self._selection
        update = self.revise.isChecked()
        dataset = clean_name(self.dataset.currentText(), "dataset")
        options = {name: self._options_for(name) for name in self._ticked()}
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
            row((self._layout, 1), (self.shown, 1)),
            self._about,
            self.account,
            self.notes,
            spacing=5,
            margins=(18, 10, 14, 2),
        )
        listing = card(self.files, padding=5)
        side = card((scrolling(self.choices), 1), self.similar, padding=14)
        listing.setFixedWidth(220)
        side.setFixedWidth(330)
        preview = row((card(heading, (self._body, 1), spacing=0, padding=4), 1), side, spacing=12)
        panes = row(listing, (column(self.doubt, (preview, 1), spacing=12), 1), spacing=12)
        settings = row(
            label("Dataset"), (self.dataset, 1), 10, label("Answers are"), (self.origin, 1), 10, self.sheet, STRETCH
        )
        self.arrange(column((panes, 1), settings, self.revise, spacing=10), aside=self.total)
        self.fit(1170, 730)

    @property
    def _current(self) -> str:
        """The name of the file in view."""
        if self.files.currentRow() < 0:
            return ""
        return str(self.files.currentItem().data(Qt.ItemDataRole.UserRole))

    def _ticked(self) -> list[str]:
        return [name for name in self._options if self._entries[name].checkState() is Qt.CheckState.Checked]

    def _options_for(self, name: str) -> ReadOptions:
        """Returns a file's options, with the dialog's origin if the file has none of its own."""
        options = self._options[name]
        overall = self.origin.currentData()
        if overall and not options.origin:
            return replace(options, origin=Origin(overall))
        return options

    def _take(self, selection: Selection) -> None:
        self._selection = selection
        self._options = {name: self._options.get(name, ReadOptions()) for name in selection.sources}
        with QSignalBlocker(self.files):
            self.files.clear()
            self._entries = {}
            for name in (*selection.sources, *(failure.file for failure in selection.failed)):
                entry = QListWidgetItem(self.files)
                self._entries[name] = entry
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
        self._show_statuses(self._entries)
        self._read_more()
        self._show_file()

    def _read_more(self) -> None:
        """Reads the file in view first, and then the rest a few at a time."""
        waiting = [name for name in self._options if name not in self.surveys]
        names = [self._current] if self._current in waiting else waiting[:_FILES_AT_A_TIME]
        chosen = {name: self._options_for(name) for name in names}
        selection = self._selection
        dataset = self.dataset.currentText()
        self._sum_up()

        def read(project: Project, progress: Progress) -> list[FileSurvey]:
            return [
                importing.survey(project, selection, name, options, dataset, progress=progress)
                for name, options in chosen.items()
            ]

        if chosen:
            self._context.background(
                "Reading the files", read, self._receive, lambda e: say(self.problem, messages.explain(e)), "survey"
            )

    def _receive(self, found: list[FileSurvey]) -> None:
        self.surveys |= {each.name: each for each in found}
        self._show_statuses(each.name for each in found)
        if self._current in [each.name for each in found]:
            self._show_file()
        self._read_more()

    def _show_statuses(self, names: Iterable[str]) -> None:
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
        refused = len(read) - len(good) + len(self._selection.failed)
        self.total.setText(_totals(good, refused, unread=len(ticked) - len(read)))
        self.confirm.setEnabled(bool(good))
        self.confirm.setText("Import anyway" if any(each.notes.doubts for each in good) else "Import")

    def _show_file(self) -> None:
        found = self.surveys.get(self._current)
        self.choices.setEnabled(found is not None)
        self._show_doubts(found)
        if found is None:
            self._layout.setText("Reading…" if self._current else "No files to read")
            self._read_more()
            return
        self._layout.setText("Cannot be read" if found.error else found.notes.layout)
        is_comparing = any(len(doubt.rivals) > 1 for doubt in found.notes.doubts[:1])  # The readings need the room.
        warnings = [] if is_comparing else routine(found.notes.warnings, found.notes.doubts)
        say(self.notes, "\n".join(warning[0].upper() + warning[1:] for warning in warnings[:4]))
        say(self.account, "" if found.error else f"In this file: {found.notes.account}")
        entries = [(f"What changed in {plural(len(found.changed), 'transcript')}", -1)] if found.changes else []
        refill(self.shown, entries + [(transcript.id, index) for index, transcript in enumerate(found.first)])
        self.shown.setVisible(self.shown.count() > 1 and not found.error)
        self.choices.show_file(found, self._options.get(found.name, ReadOptions()))
        self.choices.setEnabled(found.name in self._options)
        others = len(self._similar(found))
        self.similar.setText(f"Apply to {plural(others, 'similar file')}")
        self.similar.setVisible(others > 0)
        self._show_transcript()

    def _show_doubts(self, found: FileSurvey | None) -> None:
        """Shows the file's first doubt at once, and its rival readings when they have been read."""
        self._context.tasks.abandon("rivals")
        doubts = found.notes.doubts if found and not found.error else []
        self.doubt.show_doubts(doubts)
        if doubts:
            selection, name, dataset = self._selection, self._current, self.dataset.currentText()
            options = self._options_for(name)
            self._context.background(
                "Comparing readings",
                lambda project, progress: rivals.readings(
                    project, selection, name, options, dataset, doubts[0], progress
                ),
                self.doubt.show_readings,
                lambda error: say(self.problem, messages.explain(error)),
                "rivals",
            )

    def _choose(self, rival: Rival) -> None:
        self._edit(rival.applied(self._options[self._current]))
        self._show_doubts(None)

    def _show_transcript(self) -> None:
        found = self.surveys.get(self._current)
        index = self.shown.currentData()
        if found is None:
            return
        is_transcript = not found.error and index is not None and index >= 0
        self._body.setCurrentIndex(0 if is_transcript else 1)
        if is_transcript:
            transcript = found.first[index]
            size = plural(len(transcript.turns), "turn")
            if len(transcript.turns) > _TURNS_SHOWN:
                size += f" (the first {_TURNS_SHOWN} are shown)"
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
        """Returns the other files that have the same header, or no header and the same suffix."""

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
            self._show_statuses(names)
            self._read_more()

    def _choose_sheet(self) -> None:
        paths = self._paths
        sheet = choosers.file_to_open(self, "Choose a metadata sheet", "Tables (*.csv *.tsv *.xlsx)", paths[0].parent)
        if sheet:
            self._context.background(
                "Reading the sheet",
                lambda *_: Selection(paths, sheet),
                self._take,
                partial(messages.show_error, self),
                "sheet",
            )

    def _stop(self) -> None:
        self._retyped.stop()
        for key in ("survey", "sheet", "rivals"):
            self._context.tasks.abandon(key)


def _totals(good: Sequence[FileSurvey], refused: int, unread: int) -> str:
    """Sums up what will be imported. `refused` and `unread` count the other files."""
    transcripts = sum(each.count for each in good)
    duplicates = sum(each.duplicates for each in good)
    parts = [f"{plural(transcripts, 'transcript')} in {plural(len(good), 'file')}"]
    if duplicates:
        parts.append(f"{duplicates:,} already in the dataset")
    if doubted := sum(bool(each.notes.doubts) for each in good):
        parts.append(f"{plural(doubted, 'file')} in doubt")
    if refused:
        parts.append(f"{plural(refused, 'file')} will not be imported")
    if unread:
        parts.append(f"still reading {unread:,}…")
    if any(map(_has_unknown_origin, good)):
        parts.append("not marked as human or generated")
    return " · ".join(parts)


def _has_unknown_origin(found: FileSurvey) -> bool:
    return any(transcript.details.origin is Origin.UNKNOWN for transcript in found.first)


def _status(found: FileSurvey | None) -> str:
    """Returns the line below a file's name in the list."""
    if found is None:
        return "Reading…"
    if found.error:
        return "✕ Cannot be read"
    if found.changed:
        return f"≠ {len(found.changed):,} changed"
    if found.duplicates == found.count:
        return "Already imported"
    size = plural(found.count, "transcript") if found.count > 1 else plural(found.turns, "turn")
    if found.notes.doubts:
        return f"? {size} · {plural(len(found.notes.doubts), 'doubt')}"
    return f"{size} · check" if found.notes.warnings else size

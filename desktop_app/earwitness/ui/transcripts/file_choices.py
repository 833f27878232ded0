"""The controls that correct how one file is read."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from earwitness.domain.transcripts.read_options import ENCODINGS, Column, ReadOptions
from earwitness.domain.transcripts.transcript import Origin, Role
from earwitness.domain.words import plural, shortened
from earwitness.ui.widgets.basic import STRETCH, button, choice, clear, column, label, tooltip
from earwitness.workflows.transcripts.importing import FileSurvey

ORIGINS = (("Human", Origin.HUMAN.value), ("Generated", Origin.GENERATED.value))
_MOST_SPEAKERS = 12
_SPEECH = "speech"
_SAME = "same:"


def _speaker_entries(found: FileSurvey, name: str, speakers: Iterable[str]) -> list[tuple[str, str]]:
    """Lists what a label can be taken for: a speaker with a role, another of the speakers, or part of the speech."""
    entries = []
    for role in Role:
        is_guess = role is Role.INTERVIEWER and name in found.notes.guessed
        entries.append((f"{role.label} (guess)" if is_guess else role.label, role.value))
    for other in speakers:
        if other != name:
            entries.append((f"Same as {shortened(other, 24)}", _SAME + other))
    if not found.notes.header or "each interview" in found.notes.layout:
        entries.append(("Not a speaker", _SPEECH))
    return entries


class FileChoices(QWidget):
    """Drop-down lists for a file's speakers, columns, origin and encoding."""

    edited = Signal(object)  # the file's new ReadOptions

    def __init__(self) -> None:
        super().__init__()
        self._options = ReadOptions()
        self._grid = QGridLayout()
        self._row = 0
        self._grid.setVerticalSpacing(5)
        self._grid.setColumnStretch(1, 1)
        self.boxes: dict[str, QComboBox] = {}
        self.setLayout(column(self._grid, STRETCH, margins=(0, 0, 6, 0)))

    def show_file(self, found: FileSurvey, options: ReadOptions) -> None:
        """Builds the controls for this file, keeping the focus on the one of the same name."""
        focused = [name for name, box in self.boxes.items() if box.hasFocus()]
        clear(self._grid)
        self._options = options
        self.boxes = {}
        self._row = 0
        self._add_speakers(found)
        if found.notes.header:
            self._add_columns(found)
        self._heading("This file")
        box = self._add("Origin", "Origin of this file", [("As set below", ""), *ORIGINS])
        self._watch(box, options.origin or "", self._set_origin)
        if found.notes.encoding or found.error:
            self._add_encoding(found)
        unsettled = replace(options, accepted=(), drop=(), split_at=(), fill_speakers=False)
        if options != unsettled:
            self._grid.addWidget(
                button("Ask about doubts again", partial(self.edited.emit, unsettled)), self._row, 0, 1, 2
            )
        if focused and focused[0] in self.boxes:
            self.boxes[focused[0]].setFocus()

    def _add_columns(self, found: FileSurvey) -> None:
        self._heading("Columns")
        entries = [("None", ""), *((shortened(name, 40), name) for name in found.notes.header)]
        for use in Column:
            text = "Interview id" if use is Column.ID else use.value.capitalize()
            box = self._add(text, f"{use} column", entries)
            self._watch(box, found.notes.columns.get(use, ""), partial(self._set_column, use))

    def _add_encoding(self, found: FileSurvey) -> None:
        detected = ENCODINGS.get(found.notes.encoding, found.notes.encoding.upper().removesuffix("-SIG"))
        automatic = f"Detected: {detected}" if detected and not self._options.encoding else "Detect"
        entries = [(automatic, ""), *((name, code) for code, name in ENCODINGS.items())]
        box = self._add("Encoding", "Encoding", entries)
        self._watch(box, self._options.encoding, lambda code: replace(self._options, encoding=code))

    def _add_speakers(self, found: FileSurvey) -> None:
        options = self._options
        counts = dict(found.speakers.turns.most_common(_MOST_SPEAKERS))
        names = list(dict.fromkeys([*counts, *options.same, *options.not_speakers, *found.notes.doubtful]))
        if names:
            self._heading("Speakers")
        for name in names:
            entries = _speaker_entries(found, name, counts)
            if name in counts:
                current = found.speakers.role(name).value
            elif name in options.same:
                current = _SAME + options.same[name]
            else:
                current = _SPEECH
            box = self._add(shortened(name, 14), f"Role of {name}", entries)
            box.setToolTip(tooltip(f"{name}: {plural(counts.get(name, 0), 'turn')}"))
            self._watch(box, current, partial(self._set_speaker, name))

    def _set_speaker(self, name: str, value: str) -> ReadOptions:
        options = self._options
        roles = {key: role for key, role in options.roles.items() if key != name}
        same = {key: other for key, other in options.same.items() if key != name}
        speech = tuple(key for key in options.not_speakers if key != name)
        if value == _SPEECH:
            speech += (name,)
        elif value.startswith(_SAME):
            target = value.removeprefix(_SAME)
            same = {key: target if other == name else other for key, other in same.items()}
            same[name] = target
        else:
            roles[name] = Role(value)
        return replace(options, roles=roles, same=same, not_speakers=speech)

    def _set_origin(self, origin: str) -> ReadOptions:
        return replace(self._options, origin=Origin(origin) if origin else None)

    def _set_column(self, use: Column, name: str) -> ReadOptions:
        others = {key: header for key, header in self._options.columns.items() if header != name or not name}
        return replace(self._options, columns=others | {use: name})

    def _heading(self, text: str) -> None:
        heading = label(text, "heading")
        heading.setContentsMargins(0, 8 if self._row else 0, 0, 0)
        self._grid.addWidget(heading, self._row, 0, 1, 2)
        self._row += 1

    def _add(self, text: str, name: str, entries: list[tuple[str, str]]) -> QComboBox:
        box = choice(name, entries)
        self.boxes[name] = box
        box.setMinimumWidth(120)
        self._grid.addWidget(label(text), self._row, 0)
        self._grid.addWidget(box, self._row, 1)
        self._row += 1
        return box

    def _watch(self, box: QComboBox, current: str, changed: Callable[..., ReadOptions]) -> None:
        """Shows the current value, and on each later choice emits the options that `changed` makes of it."""
        box.setCurrentIndex(max(box.findData(str(current)), 0))
        box.currentIndexChanged.connect(lambda _: self.edited.emit(changed(box.currentData())))

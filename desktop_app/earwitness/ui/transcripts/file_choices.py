"""The controls that correct how one file is read."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from earwitness.domain.transcripts.read_options import ENCODINGS, Column, ReadOptions
from earwitness.domain.transcripts.transcript import Origin, Role
from earwitness.domain.words import plural, shortened
from earwitness.ui.widgets.basic import STRETCH, choice, clear, column, label, tooltip
from earwitness.workflows.transcripts.importing import FileSurvey

ORIGINS = (("Human", Origin.HUMAN.value), ("Generated", Origin.GENERATED.value))
_MOST_SPEAKERS = 12
_SPEECH, _SAME = "speech", "same:"


class FileChoices(QWidget):
    edited = Signal(object)  # the file's new ReadOptions

    def __init__(self) -> None:
        super().__init__()
        self._options, self._grid, self._row = ReadOptions(), QGridLayout(), 0
        self._grid.setVerticalSpacing(5)
        self._grid.setColumnStretch(1, 1)
        self.boxes: dict[str, QComboBox] = {}
        self.setLayout(column(self._grid, STRETCH, margins=(0, 0, 6, 0)))

    def show_file(self, found: FileSurvey, options: ReadOptions) -> None:
        focused = next((name for name, box in self.boxes.items() if box.hasFocus()), "")
        clear(self._grid)
        self._options, self.boxes, self._row = options, {}, 0
        self._speakers(found)
        if found.notes.header:
            self._heading("Columns")
            entries = [("None", ""), *((shortened(name, 40), name) for name in found.notes.header)]
            for use in Column:
                box = self._add(
                    "Interview id" if use is Column.ID else use.value.capitalize(), f"{use} column", entries
                )
                self._watch(box, found.notes.columns.get(use, ""), lambda name, use=use: self._set_column(use, name))
        self._heading("This file")
        box = self._add("Origin", "Origin of this file", [("As set below", ""), *ORIGINS])
        self._watch(box, options.origin or "", lambda v: replace(self._options, origin=Origin(v) if v else None))
        if found.notes.encoding or found.error:
            detected = ENCODINGS.get(found.notes.encoding, found.notes.encoding.upper().removesuffix("-SIG"))
            automatic = f"Detected: {detected}" if detected and not options.encoding else "Detect"
            box = self._add(
                "Encoding", "Encoding", [(automatic, ""), *((name, code) for code, name in ENCODINGS.items())]
            )
            self._watch(box, options.encoding, lambda code: replace(self._options, encoding=code))
        if focused in self.boxes:
            self.boxes[focused].setFocus()

    def _speakers(self, found: FileSurvey) -> None:
        options, counts = self._options, dict(found.speakers.turns.most_common(_MOST_SPEAKERS))
        names = list(dict.fromkeys([*counts, *options.same, *options.not_speakers, *found.notes.doubtful]))
        if names:
            self._heading("Speakers")
        for name in names:
            guess = name in found.notes.guessed
            entries = [(role.label + " (guess)" * (guess and role is Role.INTERVIEWER), role.value) for role in Role]
            entries += [(f"Same as {shortened(other, 24)}", _SAME + other) for other in counts if other != name]
            entries += (
                []
                if found.notes.header and "each interview" not in found.notes.layout
                else [("Not a speaker", _SPEECH)]
            )
            current = (
                found.speakers.role(name).value
                if name in counts
                else _SAME + options.same[name]
                if name in options.same
                else _SPEECH
            )
            box = self._add(shortened(name, 14), f"Role of {name}", entries)
            box.setToolTip(tooltip(f"{name}: {plural(counts.get(name, 0), 'turn')}"))
            self._watch(box, current, lambda value, name=name: self._set_speaker(name, value))

    def _set_speaker(self, name: str, value: str) -> ReadOptions:
        options = self._options
        roles = {key: role for key, role in options.roles.items() if key != name}
        same = {key: other for key, other in options.same.items() if key != name}
        speech = tuple(key for key in options.not_speakers if key != name)
        if value == _SPEECH:
            speech += (name,)
        elif value.startswith(_SAME):
            target = value.removeprefix(_SAME)
            same = {key: target if other == name else other for key, other in same.items()} | {name: target}
        else:
            roles[name] = Role(value)
        return replace(options, roles=roles, same=same, not_speakers=speech)

    def _set_column(self, use: Column, name: str) -> ReadOptions:
        others = {key: header for key, header in self._options.columns.items() if header != name or not name}
        return replace(self._options, columns=others | {use: name})

    def _heading(self, text: str) -> None:
        heading = label(text, "heading")
        heading.setContentsMargins(0, 8 if self._row else 0, 0, 0)
        self._grid.addWidget(heading, self._row, 0, 1, 2)
        self._row += 1

    def _add(self, text: str, name: str, entries: list[tuple[str, str]]) -> QComboBox:
        box = self.boxes[name] = choice(name, entries)
        box.setMinimumWidth(120)
        self._grid.addWidget(label(text), self._row, 0)
        self._grid.addWidget(box, self._row, 1)
        self._row += 1
        return box

    def _watch(self, box: QComboBox, current: str, changed: Callable[..., ReadOptions]) -> None:
        box.setCurrentIndex(max(box.findData(str(current)), 0))
        box.currentIndexChanged.connect(lambda _: self.edited.emit(changed(box.currentData())))

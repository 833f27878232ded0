"""One doubt about a file, with its rival readings side by side."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from earwitness.domain.doubt import Doubt
from earwitness.domain.studies.shown_turns import ShownTurn
from earwitness.domain.transcripts.transcript import Turn
from earwitness.ui.widgets.basic import button, card, clear, column, holding, label, no_mnemonic, row
from earwitness.ui.widgets.reader import Reader
from earwitness.workflows.transcripts.rivals import Reading


class DoubtPanel(QWidget):
    """Says what is in doubt, and asks which reading is right."""

    chosen = Signal(object)  # a Rival

    def __init__(self) -> None:
        super().__init__()
        self.question = label(look="heading", wrap=True)
        self.reason = label(look="caution", wrap=True)
        self.readers: list[Reader] = []
        self._readings = row(spacing=12)
        self.setLayout(column(card(self.question, self.reason, (holding(self._readings), 1), spacing=6, padding=14)))
        self.hide()

    def show_doubts(self, doubts: Sequence[Doubt]) -> None:
        """Shows the first of a file's doubts, or nothing if it has none. Its readings follow in `show_readings`."""
        self.setVisible(bool(doubts))
        self._clear()
        if not doubts:
            return
        doubt = doubts[0]
        question = "Which reading is right?"
        if len(doubt.rivals) == 1:
            question = "Is the preview right? If not, correct it beside the preview, or untick the file."
        self.question.setText(question if len(doubts) == 1 else f"{question} (1 of {len(doubts)} doubts)")
        sentence = ": ".join(filter(None, (doubt.place, doubt.reason)))
        self.reason.setText(sentence[0].upper() + sentence[1:])

    def show_readings(self, readings: Sequence[Reading]) -> None:
        """Shows each reading's turns above the button that chooses it."""
        self._clear()
        for reading in readings:
            choose = button(no_mnemonic(reading.rival.reading), partial(self.chosen.emit, reading.rival))
            choose.setEnabled(reading.is_possible)
            summary = label(reading.summary, "small", wrap=True)
            if not any(each.turns for each in readings):
                self._readings.addLayout(row(choose, (summary, 1)), 1)
                continue
            reader = Reader(f"Reading: {reading.rival.reading}", 13)
            reader.show_passages([ShownTurn(_heading(turn), turn.role, turn.text) for turn in reading.turns])
            reader.setMinimumHeight(110)
            reader.setMaximumHeight(170)
            self.readers.append(reader)
            self._readings.addLayout(column(choose, summary, (reader, 1), spacing=4), 1)

    def _clear(self) -> None:
        self.readers = []
        clear(self._readings)


def _heading(turn: Turn) -> str:
    return f"{turn.speaker} · {turn.role}" if turn.speaker else "Unassigned"

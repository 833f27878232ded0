"""The raters' flags and notes, each with its excerpt."""

from functools import partial

from PySide6.QtWidgets import QWidget

from earwitness.domain.pairs.sides import SIDES
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.domain.studies.study import Study
from earwitness.domain.words import shortened
from earwitness.ui.context import Context
from earwitness.ui.widgets.basic import button, column, fill, grid, label, row
from earwitness.ui.widgets.reader import Reader
from earwitness.workflows.team import remarks
from earwitness.workflows.team.remarks import Remark


class FlagsTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.remarks: list[Remark] = []
        self.table = grid("Flags and notes", ("Rater", "Transcript", "Note"))
        self.reader = Reader("Excerpt", 14)
        self.note = label(look="lead", wrap=True)
        self._footnote = label(look="small", wrap=True)
        self._verify = button(
            "Open its transcript", lambda: context.verify(self.remarks[self.table.currentRow()].transcript)
        )
        self._sides = [button(f"Open the {side} one", partial(self._open_side, at)) for at, side in enumerate(SIDES)]
        self.table.currentCellChanged.connect(self._read)
        reading = column(self.note, (self.reader, 1))
        self.setLayout(
            column(
                (row((self.table, 1), (reading, 1), spacing=14), 1),
                row((self._footnote, 1), self._verify, *self._sides),
                margins=(14, 12, 14, 12),
            )
        )
        self._read()

    def load(self, study: Study) -> None:
        """Reads a study's flags and notes in the background, and lists them."""
        viewer = self._context.person
        self._show(([], 0))
        self._context.background(
            "Reading the notes", lambda project, _: remarks.of(project, study, viewer), self._show, key="flags"
        )

    def _show(self, found: tuple[list[Remark], int]) -> None:
        self.remarks, held_back = found
        rows = []
        for remark in self.remarks:
            note = shortened(remark.note, 120)
            rows.append((remark.rater, remark.place, f"Flagged. {note}" if remark.is_flagged else note))
        fill(self.table, rows)
        if held_back:
            self._footnote.setText(f"Held back until you have done your own rating: {held_back:,}.")
        elif self.remarks:
            self._footnote.setText("")
        else:
            self._footnote.setText("No rater has flagged an item or left a note.")
        self._read()

    def _read(self) -> None:
        chosen = self.remarks[self.table.currentRow()] if 0 <= self.table.currentRow() < len(self.remarks) else None
        self.note.setText(shortened(chosen.note, 900) if chosen else "")
        self.reader.show_passages(passages_of(chosen.view) if chosen else ())
        self._verify.setEnabled(bool(chosen and chosen.transcript))
        is_pair = bool(chosen and chosen.sides)
        self._verify.setVisible(not is_pair)
        for each in self._sides:
            each.setVisible(is_pair)

    def _open_side(self, at: int) -> None:
        self._context.verify(self.remarks[self.table.currentRow()].sides[at])

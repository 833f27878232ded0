"""The lines above and below the item: where the rater stands, and the keys that they can press."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from earwitness.domain.progress import time_left
from earwitness.domain.studies.study import State
from earwitness.ui.actions import BY_NAME
from earwitness.ui.context import Context
from earwitness.ui.page import StudyPicker
from earwitness.ui.widgets.basic import bar, row
from earwitness.ui.widgets.controls import KeyHint, Pill, Readout
from earwitness.ui.widgets.painting import LEFT, RIGHT
from earwitness.ui.widgets.theme import reading_size
from earwitness.workflows.rating.rating_session import RatingSession

_HINTS = ("submit", "undo", "skip", "not_applicable", "flag", "guidelines")
_WHEN_LIT = {"submit": "Every question is answered.", "flag": "This item is flagged."}
_LARGEST_HINT = 16  # pixels. At that size they just fit the narrowest window.

Do = Callable[[str], object]  # runs the command of this name


def _hint(name: str, do: Do, shown: str | None = None) -> KeyHint:
    hint = KeyHint(BY_NAME[name], shown, _WHEN_LIT.get(name, ""))
    hint.clicked.connect(lambda: do(name))
    return hint


class TopBar(QWidget):
    """The study, the item's state, the progress, and the ways to another item."""

    def __init__(self, context: Context, do: Do) -> None:
        super().__init__()
        self.picker = StudyPicker(context, "Rate")
        self.picker.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.blind = Pill()
        self.state = Pill()
        self.count = Readout(13)
        self.count.setMinimumWidth(110)  # A long title gives way to it.
        self._bar = bar("Items rated")
        self._bar.setFixedWidth(90)
        moves = row(_hint("items", do, "Items"), _hint("back", do, ""), _hint("forward", do, ""), spacing=4)
        self.setLayout(row(self.picker, self.blind, self.state, (self.count, 1), self._bar, 4, moves))

    def display(self, session: RatingSession) -> None:
        """Shows where the rater stands."""
        tally = session.tally
        if session.item:
            where = f"{session.position:,} of {tally.total:,}"
        else:
            where = f"{tally.done:,} of {tally.total:,} rated"
        left = session.seconds_left
        self.count.show_text(f"{where} · {time_left(left)}" if left and tally.pending else where)
        self._bar.setMaximum(tally.total)
        self._bar.setValue(tally.done)
        has_judge = bool(session.judge and session.judge.answers)
        self.blind.show_text(_blindness(session, has_judge), caution=not session.is_blind and not session.is_practice)
        self.state.show_text(_standing(session, has_judge), caution=True)


class BottomBar(QWidget):
    """The commonest keys, and what the last one did."""

    def __init__(self, do: Do) -> None:
        super().__init__()
        self.status = Readout(12)
        self._hints = {name: _hint(name, do) for name in _HINTS}
        self._has_item = True
        keys = row(*self._hints.values(), spacing=9)
        keys.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self._both = row(keys, (self.status, 1))
        self.setLayout(self._both)

    def display(self, session: RatingSession) -> None:
        """Shows the keys that apply."""
        if self._has_item != bool(session.item):
            self._has_item = bool(session.item)
            for name in set(_HINTS) - {"undo", "guidelines"}:
                self._hints[name].setVisible(self._has_item)
        self._hints["submit"].rename("Next" if session.state is State.DONE else BY_NAME["submit"].text)
        self._hints["submit"].setChecked(self._has_item and session.is_complete)
        self._hints["flag"].setChecked(session.flagged)

    def restyle(self) -> None:
        """Follows the size of the text. Larger keys leave no room for the status, which goes under them."""
        size = min(reading_size(12), _LARGEST_HINT)
        is_stacked = size > 12
        for hint in self._hints.values():
            hint.restyle(size)
        self.status.restyle(reading_size(12), LEFT if is_stacked else RIGHT)
        self._both.setSpacing(2 if is_stacked else 9)
        self._both.setDirection(QBoxLayout.Direction.TopToBottom if is_stacked else QBoxLayout.Direction.LeftToRight)


def _standing(session: RatingSession, has_judge: bool) -> str:
    states = []
    if session.state is State.DONE:
        states.append("Submitted")
    elif session.state is State.SKIPPED:
        states.append("Skipped")
    if has_judge and not session.is_practice:
        states.append("Judge shown")
    if session.flagged:
        states.append("Flagged")
    return " · ".join(states)


def _blindness(session: RatingSession, has_judge: bool) -> str:
    if not session.item:
        return ""
    if session.is_practice:
        return "Practice"
    if session.is_key:
        return "Gold"
    if has_judge:
        return ""
    return "Blind" if session.is_blind else "Others' answers seen"

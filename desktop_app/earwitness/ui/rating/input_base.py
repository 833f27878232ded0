"""What every way of answering a criterion has."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from earwitness.domain.rating import reserved_keys
from earwitness.domain.rating.rating import RETRACTED, Answer
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Criterion
from earwitness.ui.widgets.basic import column, label
from earwitness.ui.widgets.controls import OptionButton
from earwitness.workflows.rating.rating_session import RatingSession

# Runs a change to the session, and shows the outcome.
Perform = Callable[[Callable[[], object]], object]


class Input(QWidget):
    """The controls with which one criterion is answered."""

    editor: QWidget | None = None  # takes the keyboard when the criterion is reached
    typed = Signal()

    def __init__(self, criterion: Criterion, session: RatingSession, perform: Perform) -> None:
        super().__init__()
        self.criterion = criterion
        self.session = session
        self.perform = perform
        self.body = column(spacing=7)
        self.setLayout(self.body)
        if criterion.help:
            self.body.addWidget(label(criterion.help, "small", wrap=True))
        self._none: OptionButton | None = None

    @property
    def answer(self) -> Answer:
        """The answer to the current question."""
        return self.session.answers.get(self.session.question.slots[0], RETRACTED)

    def offer_none(self, name: str = "None of these") -> None:
        """Adds the button for answering that nothing applies."""
        self._none = OptionButton(reserved_keys.NONE_OF_THESE, name)
        self._none.clicked.connect(lambda: self.perform(self.session.none_of_these))
        self.body.addWidget(self._none)

    def display(self) -> None:
        """Shows the session's answer to the current question."""
        if self._none:
            self._none.setChecked(self.answer.value in (0, ()) and not self.session.marked_turns(self.session.question))

    def action_for(self, key: str) -> Callable[[], object] | None:
        """Returns what a key does in this input, if anything."""
        return self.session.none_of_these if self._none and key == reserved_keys.NONE_OF_THESE else None

    def take_key(self, event: QKeyEvent) -> bool:
        """Acts on a key before the screen does, even one that is held down. Returns whether it did."""
        return False

    def restyle(self) -> None:
        """Fits whatever has a fixed size to the size of the text."""

    def reset(self) -> None:
        """Drops whatever is left from the last time that the criterion was open."""

    def typed_text(self) -> str | None:
        """Returns what has been typed as the answer, or None if this input is not typed in."""
        return None

    @property
    def is_edited(self) -> bool:
        """Whether what has been typed differs from the saved answer."""
        return self.typed_text() not in (None, cell_text(self.answer.value))

    def commit(self) -> None:
        """Saves what has been typed, if it has changed."""
        if self.is_edited:
            self.session.enter_text(self.typed_text() or "")

    def choose(self, option: Option) -> None:
        """Answers with an option, or toggles it where several can be chosen."""
        if self.criterion.answer_scale.allows_several:
            self.session.toggle_option(option.value)
        else:
            self.session.answer(option.value)

    def is_chosen(self, option: Option) -> bool:
        """Returns whether an option is the answer, or part of it."""
        value = self.answer.value
        return option.value in value if isinstance(value, tuple) else option.value == value

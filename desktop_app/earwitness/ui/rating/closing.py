"""What a rater sees after their last item."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidgetItem, QWidget

from earwitness.domain.words import plural, quoted
from earwitness.ui.widgets.basic import STRETCH, button, card, column, holding, label, row, short_list
from earwitness.ui.widgets.theme import enlarge
from earwitness.workflows.rating.rating_session import RatingSession


class Closing(QWidget):
    """Says how many items are rated, and offers the skipped ones and the next steps."""

    def __init__(
        self,
        go_to: Callable[[int], object],
        undo: Callable[[], object],
        compare: Callable[[], object],
        send: Callable[[], object] | None,
    ) -> None:
        super().__init__()
        self._last = 0
        self.title = label(look="title", wrap=True)
        self._text = label(look="muted", wrap=True)
        self.skipped = short_list("Skipped items")
        self.skipped.itemClicked.connect(self.go_on)
        self._go_to = go_to
        self._send = send
        self._last_step = "Send it back to your lead, if you have not yet." if send else "You can close the window."
        self._sending = [button("Send back…", send, "primary")] if send else []
        buttons = row(
            *self._sending,
            button("Look over your answers", lambda: go_to(1)),
            button("Last item (←)", lambda: go_to(self._last)),
            button("Undo", undo),
            STRETCH,
        )
        why = label("Your answers so far are the ones that count.", "small")
        self.comparing = holding(
            row(button("Compare with the judge", compare, "" if send else "primary"), why, STRETCH)
        )
        panel = card(self.title, self._text, self.skipped, 4, self.comparing, buttons, spacing=10, padding=26)
        panel.setFixedWidth(680)
        self.setLayout(column(STRETCH, row(STRETCH, panel, STRETCH), STRETCH))

    @property
    def words(self) -> str:
        """What it says, for a screen reader."""
        return f"{self.title.text()}. {self._text.text()}"

    def restyle(self) -> None:
        """Follows the size of the text. The buttons stay as they are, since they fill their row."""
        for part in (self.title, self._text, self.skipped):
            enlarge(part)

    def go_on(self) -> None:
        """Does what Enter does here: opens the chosen skipped item, or else sends the work back."""
        if skipped := self.skipped.currentItem():
            self._go_to(skipped.data(Qt.ItemDataRole.UserRole))
        elif self._send:
            self._send()

    def display(self, session: RatingSession) -> None:
        """Shows the session's tally and its skipped items."""
        tally = session.tally
        self._last = tally.total
        if tally.skipped:
            self.title.setText(f"You rated {tally.done:,} of {plural(tally.total, 'item')}")
            self._text.setText(f"Everything is saved. You skipped {tally.skipped:,}: choose one to rate it now.")
        else:
            rated = f"all {plural(tally.total, 'item')}" if tally.total > 1 else "the item"
            last_step = "Choose Done." if session.is_key else self._last_step
            self.title.setText(f"You have rated {rated}")
            self._text.setText(f"Everything is saved. {last_step}")
        for sending in self._sending:
            sending.setText("Send back…" if tally.skipped else "Send back… (Enter)")
        self.comparing.setVisible(session.may_compare)
        self.skipped.clear()
        for position, item in session.skipped():
            entry = QListWidgetItem(f"Item {position:,}:  {quoted(item.view.first_answer)}", self.skipped)
            entry.setData(Qt.ItemDataRole.UserRole, position)
        self.skipped.setCurrentRow(0)
        self.skipped.setVisible(bool(tally.skipped))

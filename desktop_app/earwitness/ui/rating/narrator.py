"""What a screen reader is told while rating. It follows the focus, and the keys do not move that."""

from PySide6.QtWidgets import QWidget

from earwitness.ui.rating.asked_turns import asked_turns
from earwitness.ui.rating.form import RatingForm
from earwitness.ui.widgets.announcing import announce
from earwitness.workflows.rating.rating_session import RatingSession


class Narrator:
    """Says what one key has changed, in one announcement."""

    def __init__(self, screen: QWidget, session: RatingSession, form: RatingForm) -> None:
        self._screen = screen
        self._session = session
        self._form = form
        self._last: dict[str, str] = {}

    def tell(self, message: str, standing: str, pointed_at: int) -> None:
        """Announces a message, and then whatever differs from the last time.

        `standing` is the item's state, or what the closing screen says. `pointed_at` is a turn, or 0.
        """
        session = self._session
        now = {"standing": standing}
        if session.item:
            now = {"item": f"Item {session.position:,} of {session.tally.total:,}", **now}
            now |= {"question": self._question(), "answer": self._form.heading.status, "turn": self._turn(pointed_at)}
        if now.get("item") != self._last.get("item"):
            self._last = {}
        elif now.get("question") != self._last.get("question"):
            self._last.pop("answer", None)
        elif self._last.get("answer") and not now.get("answer"):
            message = message or "No answer"
        changed = [words for part, words in now.items() if words != self._last.get(part)]
        if now.get("question") != self._last.get("question") or not session.item:
            self._screen.setAccessibleDescription(now.get("question", standing))
        self._last = now
        announce(
            self._screen, ". ".join(words.removeprefix("✓ ").rstrip(".") for words in (message, *changed) if words)
        )

    def _question(self) -> str:
        """Returns the current question, with the turn that it is about and the keys that answer it."""
        session = self._session
        question = session.question
        criterion = question.criterion
        parts = [f"Question {session.cursor + 1} of {len(session.questions)}:", criterion.question, question.facet]
        if criterion.marks_turns:
            parts.append(f"Mark any of turns 1 to {len(question.turns)}, or 0 for none.")
        else:
            if question.turns:
                parts.append(f"Turn {list(asked_turns(session)).index(question.turns[0]) + 1}.")
            parts.append(", ".join(f"{option.key} {option.label}" for option in criterion.options if option.key))
        return " ".join(filter(None, parts))

    def _turn(self, turn: int) -> str:
        session = self._session
        if not (session.item and turn in session.question.turns):
            return ""
        return f"Turn {session.question.turns.index(turn) + 1}: {session.item.view.turns[turn - 1].text}"

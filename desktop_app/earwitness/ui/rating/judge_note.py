"""The judge's answer and reason, under a question."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QWidget

from earwitness.domain.rating.questions import Prompt
from earwitness.domain.rating.rating import Answer, Slot
from earwitness.domain.words import listed, shortened
from earwitness.ui.widgets.basic import column, label, say

_LONGEST_REASON = 1200


class JudgeNote(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.answer, self.reason = label(look="judge", wrap=True), label(look="reason", wrap=True)
        self.setLayout(column(self.answer, self.reason, spacing=3))
        self.hide()

    def display(
        self,
        prompts: Sequence[Prompt],
        judge: Mapping[Slot, Answer],
        own: Mapping[Slot, Answer],
        is_open: bool,
        title: str,
    ) -> None:
        """`prompts` are one question's. Of many turns, a closed question explains only those that differ."""
        given = {slot: judge[slot] for prompt in prompts for slot in prompt.slots if slot in judge}
        self.setVisible(bool(given))
        if not given:
            return
        criterion = prompts[0].criterion
        slots = [slot for prompt in prompts for slot in prompt.slots]
        compared = [slot for slot in given if slot in own]
        differing = [slot for slot in compared if own[slot][:2] != given[slot][:2]]
        verdict = "" if not compared else " · differs from you" if differing else " · same as you"
        if not slots[0].turn:
            said = criterion.describe_answer(given[slots[0]].value)
            reasons = [given[slots[0]].note]
        else:
            marked = [slots.index(slot) + 1 for slot, answer in given.items() if answer.value == 1]
            said = (
                "see each turn"
                if not criterion.marks_turns
                else f"marked {listed(marked)}"
                if marked
                else "none of these"
            )
            reasons = [
                f"{slots.index(slot) + 1}. {criterion.describe_answer(answer.value)}. {answer.note}"
                for slot, answer in given.items()
                if is_open or slot in differing
            ]
        self.answer.setText(f"{title}: {shortened(said, _LONGEST_REASON)}{verdict}")
        say(self.reason, "\n".join(shortened(reason, _LONGEST_REASON) for reason in reasons))

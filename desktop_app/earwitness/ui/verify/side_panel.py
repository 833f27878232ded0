"""Beside the transcript: its findings, the screen's result, and the decision."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton

from earwitness.domain.speech.hearing import clock
from earwitness.domain.verify.finding import MOST_OF_A_CHECK, Finding
from earwitness.domain.words import plural, shortened
from earwitness.ui.actions import BY_NAME
from earwitness.ui.verify.recording_notes import recording_notes
from earwitness.ui.widgets.basic import (
    STRETCH,
    Child,
    clear,
    column,
    holding,
    label,
    quiet_button,
    row,
    scrolling,
    tick,
)
from earwitness.ui.widgets.controls import OptionButton
from earwitness.workflows.verify.fixes import fix_for
from earwitness.workflows.verify.review import Review

_AROUND = 12  # findings listed on each side of the current one


class _FindingCard(QFrame):
    clicked = Signal()

    def __init__(self, finding: Finding, is_current: bool, buttons: Sequence[QPushButton]) -> None:
        super().__init__()
        self.setObjectName("finding")
        self.setProperty("current", is_current)
        self.setAccessibleName(f"{finding.kind.label}: {finding.place}")
        place = (
            f"{finding.place}, at {clock(finding.time.start)}" if finding.suggestion and finding.time else finding.place
        )
        parts: list[Child] = [label(f"{place}: {finding.reason}" if is_current else place, "small", wrap=True)]
        if is_current and finding.suggestion:
            if finding.suggestion.speaker:
                name, role = finding.suggestion.speaker
                parts.append(label(f"Sounds like: {shortened(name or role.label)}", wrap=True))
            elif finding.suggestion.said:
                parts.append(label(f"Heard: “{shortened(finding.suggestion.heard, 160)}”", wrap=True))
        for first in range(0, len(buttons), 2):
            parts.append(row(*buttons[first : first + 2], STRETCH, spacing=6, margins=(0, 4, 0, 0)))
        self.setLayout(column(label(finding.kind.label, "heading"), *parts, spacing=2, margins=(10, 8, 8, 8)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()


class SidePanel(QFrame):
    """A scrolling list of what is known about the transcript, above the buttons that decide on it."""

    finding_chosen = Signal(int)

    def __init__(self, do: Callable[[str], object]) -> None:
        super().__init__()
        self.setObjectName("card")
        self._do = do
        self._list = column(spacing=7)
        self._title = label(look="heading", wrap=True)
        self._scroll = scrolling(holding(column(self._list, STRETCH, spacing=0)))
        self._current: QFrame | None = None
        self._laid_out = QTimer(self, singleShot=True, interval=0)
        self._laid_out.timeout.connect(self._scroll_to_current)
        self._scroll.verticalScrollBar().rangeChanged.connect(lambda *_: self._laid_out.start())  # as text wraps
        self.as_lead = tick("As lead")
        self.as_lead.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.as_lead.setToolTip("A lead's decision settles a transcript, whatever others have decided.")
        choices = []
        for name in ("accept", "reject", "escalate"):
            option = OptionButton(BY_NAME[name].key, BY_NAME[name].text)
            option.clicked.connect(lambda _=False, name=name: do(name))
            choices.append(option)
        heading = row((self._title, 1), self.as_lead)
        self.setLayout(column((self._scroll, 1), heading, *choices, spacing=7, margins=(14, 12, 14, 14)))

    def show_review(self, review: Review, findings: Sequence[Finding], at: int, sampled: int | None) -> None:
        """Shows the decisions so far, the screen's result, the recording, and the findings around the one at `at`."""
        clear(self._list)
        self._current = None
        self._add_decisions(review)
        self._add_screen(review)
        if recording := recording_notes(review, sampled, self._do):
            self._list.addWidget(recording)
        self._add_findings(review, findings, at)
        if sampled is not None:
            self._current = recording
        if dismissed := len(review.dismissed):
            self._list.addWidget(
                quiet_button(f"Bring back {dismissed:,} dismissed", partial(self._do, "restore"), "link")
            )
        number = review.revision.number + 1 if review.unsaved else review.revision.number
        doing = "Audit of" if review.is_audit else "Decide on"
        self._title.setText(f"{doing} revision {number}")
        self.as_lead.setVisible(not review.is_audit and not review.project.packet)
        self._laid_out.start()

    def _scroll_to_current(self) -> None:
        if self._current:
            self._scroll.ensureWidgetVisible(self._current, 0, 20)

    def _add_findings(self, review: Review, findings: Sequence[Finding], at: int) -> None:
        counted = plural(len(findings), "finding") if findings else "No findings"
        if len(findings) >= MOST_OF_A_CHECK:
            counted = f"At least {counted}"
        self._list.addWidget(label(counted, "heading"))
        for index in range(max(at - _AROUND, 0), min(at + _AROUND + 1, len(findings))):
            is_current = index == at
            buttons = self._buttons_for(findings[index], review) if is_current and not review.is_audit else []
            card = _FindingCard(findings[index], is_current, buttons)
            card.clicked.connect(partial(self.finding_chosen.emit, index))
            self._list.addWidget(card)
            if is_current:
                self._current = card

    def _buttons_for(self, finding: Finding, review: Review) -> list[QPushButton]:
        fix = fix_for(finding, review.turns, review.alignment)
        verbs = {"play_finding": "Play" if finding.time else "", "fix": fix.verb if fix else "", "dismiss": "Dismiss"}
        buttons = []
        for name, verb in verbs.items():
            if verb:
                buttons.append(quiet_button(f"{verb} ({BY_NAME[name].key})", partial(self._do, name)))
        return buttons

    def _add_decisions(self, review: Review) -> None:
        if review.is_forked:
            self._list.addWidget(
                label(
                    "It was edited in two places. Choose between them on the Team page, under Conflicts.",
                    "caution",
                    wrap=True,
                )
            )
        if review.is_audit and not review.decisions:
            self._list.addWidget(label("Someone else has decided on this. You are not told how.", "small", wrap=True))
        elif review.decisions:
            self._list.addWidget(label(review.summary.standing.label, "heading"))
            for decision in review.decisions:
                told = decision._replace(reasons=tuple(map(review.rules.reason_label, decision.reasons)))
                self._list.addWidget(label(shortened(str(told), 400), "reason", wrap=True))
            if review.unsaved:
                self._list.addWidget(label("Your corrections undo this, until you decide again.", "caution", wrap=True))
            self._list.addSpacing(6)

    def _add_screen(self, review: Review) -> None:
        screened = review.screened
        if screened is None:
            return
        if screened.has_failed:
            said = "failed"
        elif screened.doubts:
            said = plural(len(screened.doubts), "doubt")
        else:
            said = "no doubts"
        self._list.addWidget(label(f"LLM screen: {said}", "judge"))
        for criterion, answer in screened.doubts:
            self._list.addWidget(label(f"{criterion.label}? No. {shortened(answer.note, 300)}", "reason", wrap=True))
        self._list.addWidget(label(f"By {screened.judge}", "small", wrap=True))
        self._list.addSpacing(6)

"""Beside the transcript: its findings, the screen's result, and the decision."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton

from earwitness.domain.verify.finding import MOST_OF_A_CHECK, Finding
from earwitness.domain.words import plural, shortened
from earwitness.ui.actions import BY_NAME
from earwitness.ui.widgets.basic import STRETCH, clear, column, holding, label, quiet_button, row, scrolling, tick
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
        about = label(f"{finding.place}: {finding.reason}" if is_current else finding.place, "small", wrap=True)
        actions = [row(*buttons, STRETCH, spacing=6, margins=(0, 4, 0, 0))] if buttons else []
        self.setLayout(column(label(finding.kind.label, "heading"), about, *actions, spacing=2, margins=(10, 8, 8, 8)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()


class Side(QFrame):
    finding_chosen = Signal(int)

    def __init__(self, do: Callable[[str], object]) -> None:
        super().__init__()
        self.setObjectName("card")
        self._do, self._list, self._title = do, column(spacing=7), label(look="heading", wrap=True)
        self._scroll = scrolling(holding(column(self._list, STRETCH, spacing=0)))
        self._current: QFrame | None = None
        self._laid_out = QTimer(self, singleShot=True, interval=0)
        self._laid_out.timeout.connect(lambda: self._current and self._scroll.ensureWidgetVisible(self._current, 0, 20))
        self.as_lead = tick("As lead")
        self.as_lead.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.as_lead.setToolTip("A lead's decision settles a transcript, whatever others have decided.")
        choices = []
        for name in ("accept", "reject", "escalate"):
            choices.append(OptionButton(BY_NAME[name].key, BY_NAME[name].text))
            choices[-1].clicked.connect(lambda _=False, name=name: do(name))
        heading = row((self._title, 1), self.as_lead)
        self.setLayout(column((self._scroll, 1), heading, *choices, spacing=7, margins=(14, 12, 14, 14)))

    def show_review(self, review: Review, findings: Sequence[Finding], at: int) -> None:
        clear(self._list)
        self._current = None
        self._add_decisions(review)
        self._add_screen(review)
        counted = "At least " * (len(findings) >= MOST_OF_A_CHECK) + plural(len(findings), "finding")
        self._list.addWidget(label(counted if findings else "No findings", "heading"))
        for index in range(max(at - _AROUND, 0), min(at + _AROUND + 1, len(findings))):
            buttons = []
            if index == at and not review.is_audit:
                fix = fix_for(findings[index], review.turns)
                verbs = {"fix": fix.verb if fix else "", "dismiss": "Dismiss"}
                buttons = [
                    quiet_button(f"{verb} ({BY_NAME[name].key})", partial(self._do, name))
                    for name, verb in verbs.items()
                    if verb
                ]
            card = _FindingCard(findings[index], index == at, buttons)
            card.clicked.connect(partial(self.finding_chosen.emit, index))
            self._list.addWidget(card)
            self._current = card if index == at else self._current
        if dismissed := len(review.dismissed):
            self._list.addWidget(
                quiet_button(f"Bring back {dismissed:,} dismissed", partial(self._do, "restore"), "link")
            )
        number = review.revision.number + bool(review.unsaved)
        self._title.setText(f"{'Audit of' if review.is_audit else 'Decide on'} revision {number}")
        self.as_lead.setVisible(not review.is_audit and not review.project.packet)
        self._laid_out.start()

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
        if (screened := review.screened) is None:
            return
        said = (
            "failed"
            if screened.has_failed
            else plural(len(screened.doubts), "doubt")
            if screened.doubts
            else "no doubts"
        )
        self._list.addWidget(label(f"LLM screen: {said}", "judge"))
        for criterion, answer in screened.doubts:
            self._list.addWidget(label(f"{criterion.label}? No. {shortened(answer.note, 300)}", "reason", wrap=True))
        self._list.addWidget(label(f"By {screened.judge}", "small", wrap=True))
        self._list.addSpacing(6)

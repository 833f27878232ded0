"""One transcript under review: reading it, correcting it and deciding on it."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from earwitness.domain.errors import EarwitnessError, InputError
from earwitness.domain.verify import edits
from earwitness.domain.verify.decision import Outcome, Stage, Standing
from earwitness.domain.verify.edits import Turns
from earwitness.domain.verify.finding import LEFT_BEHIND, Finding
from earwitness.domain.words import plural, quoted, shortened
from earwitness.ui.actions import BY_NAME
from earwitness.ui.context import Context
from earwitness.ui.datasets.erase_dialog import RedactionDialog, WithdrawalDialog
from earwitness.ui.transcripts.showing import details_line
from earwitness.ui.verify import corrections
from earwitness.ui.verify.details import DetailsDialog
from earwitness.ui.verify.history import HistoryDialog
from earwitness.ui.verify.player import Player
from earwitness.ui.verify.reasons import ReasonsDialog
from earwitness.ui.verify.side import Side
from earwitness.ui.verify.turns import EDITING_KEYS, TurnsView
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import card, column, holding, label, quiet_button, row
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.workflows.verify import deciding, details, recordings
from earwitness.workflows.verify.deciding import Verdict
from earwitness.workflows.verify.fixes import fix_for
from earwitness.workflows.verify.review import Review


class Done(NamedTuple):
    """Something that undo can take back."""

    what: str
    key: str
    take_back: Callable[[Review], object]
    unsaved: int = 0  # corrections that were waiting at the time
    is_audit: bool = False


class ReviewPane(QWidget):
    did = Signal(object)  # a Done
    decided = Signal()
    said = Signal(str, bool)  # and whether it is a problem

    def __init__(self, context: Context, review: Review, do: Callable[[str], object]) -> None:
        super().__init__()
        self._context, self.review = context, review
        self.findings: list[Finding] = []
        self._at, self._paused_at, self._has_stash = 0, -1, False
        self._name = label(look="heading", wrap=True)
        self._details = label(look="small", wrap=True)
        self.view = TurnsView(context.settings.text_size)
        self.side = Side(do)
        self.player = Player()
        links = (
            quiet_button(text, partial(do, name), "link")
            for text, name in (("Details", "details"), ("History", "history"))
        )
        self._unsaved = label(look="warning", wrap=True)
        self._discard = quiet_button("Discard", partial(do, "discard"), "link")
        self._draft_bar = holding(
            row(
                (self._unsaved, 1),
                quiet_button(f"Save ({BY_NAME['save'].printed_key})", partial(do, "save"), "link"),
                self._discard,
                spacing=0,
                margins=(18, 2, 10, 2),
            )
        )
        about = column(row((self._name, 1), *links, spacing=0), self._details, spacing=0, margins=(18, 6, 10, 6))
        self.side.setFixedWidth(256)
        self.setLayout(
            row(
                (card(about, (self.view, 1), self._draft_bar, self.player, spacing=0, padding=4), 1),
                self.side,
                spacing=12,
            )
        )
        self.view.typed.connect(self._typed)
        self.view.paused.connect(self._stash)
        self.view.editing_ended.connect(self._unstash)
        self.side.finding_chosen.connect(self._go_to_finding)
        self.player.play_wanted.connect(partial(do, "play"))
        self.player.reached.connect(self._follow)
        self.player.failed.connect(lambda why: self.said.emit(why, True))
        context.restyled.connect(self._restyle)

    @property
    def finding(self) -> Finding | None:
        return self.findings[self._at] if self.findings else None

    def open(self, review: Review) -> None:
        self.review, self._at, self._paused_at = review, 0, -1
        self.player.release()
        self.show_review(is_another=True)
        if self.finding and 0 < len(self.finding.turns) < len(review.turns):
            self.view.point_at(self.finding.turns[0] - 1)

    def show_review(self, is_another: bool = False) -> None:
        review, summary = self.review, self.review.summary
        self.findings = review.findings
        self._at = min(self._at, max(len(self.findings) - 1, 0))
        self._name.setText(shortened(summary.id, 80))
        self._details.setText(
            f"{shortened(summary.dataset, 30)} · {details_line(summary.details, 0)} · file: "
            f"{shortened(summary.source, 44)}"
        )
        self.view.show_turns(review.turns, is_another)
        self.view.tint(self.findings, self.finding)
        self.side.show_review(review, self.findings, self._at)
        self.player.offer(recordings.path_of(review.project, summary))
        behind = f", begun before revision {review.revision.number}" * review.is_behind
        self._unsaved.setText(f"{plural(review.unsaved, 'correction')} not yet a revision{behind}")
        self._draft_bar.setVisible(bool(review.unsaved))

    def commands(self) -> dict[str, Callable[[], object]]:
        review, view = self.review, self.view

        def correct(command: Callable[[], object]) -> None:
            review.require_editable()
            command()
            if view.is_editing:
                self.said.emit(EDITING_KEYS, False)

        changing = corrections.commands(view, self._edit, self.finding) | {
            "fix": self._fix,
            "dismiss": self._dismiss,
            "restore": self._restore,
            "details": lambda: DetailsDialog(self, review.summary, self._set_details).open(),
        }
        return {name: partial(correct, command) for name, command in changing.items()} | {
            "accept": self._accept,
            "reject": lambda: ReasonsDialog(self, Outcome.REJECT, review.rules.reasons, self._decide).open(),
            "escalate": lambda: ReasonsDialog(self, Outcome.ESCALATE, {}, self._decide).open(),
            "next_finding": partial(self._step_finding, 1),
            "previous_finding": partial(self._step_finding, -1),
            "save": self._save_on_request,
            "discard": lambda: messages.confirm(
                self, "The corrections that are not yet a revision will be lost.", "Discard them", self._discard_draft
            ),
            "history": lambda: self._after_saving(lambda: HistoryDialog(self, review, self._go_back)),
            "erase_words": lambda: self._after_saving(lambda: RedactionDialog(self._context, review.summary)),
            "withdraw": lambda: WithdrawalDialog(self._context, review.summary.dataset, review.summary).open(),
            "play": self._play,
            "skip_back": self.player.skip_back,
            "slower": partial(self.player.change_speed, -1),
            "faster": partial(self.player.change_speed, 1),
            "choose_recording": self._choose_recording,
        }

    def type_over(self, text: str) -> bool:
        if is_editing := not self.review.is_audit and self.view.type_over(text):
            self.said.emit(EDITING_KEYS, False)
        return is_editing

    def save(self, over_others: bool = False) -> None:
        self.view.finish_editing()
        review = self.review
        before, was = review.revision, review.summary.standing
        try:
            is_new = review.save(over_others)
        finally:
            self.show_review()
        if is_new:
            name = f"revision {review.revision.number} of {quoted(review.summary.id)}"
            self.did.emit(
                Done(
                    name + ", in a new revision that needs its own decision" * (was is not Standing.UNVERIFIED),
                    review.key,
                    lambda again: again.go_back(before.id),
                )
            )
            self.said.emit(f"Saved {name}." + " It is unverified again." * (was is not review.summary.standing), False)

    def _save_on_request(self) -> None:
        def overrule() -> None:
            with self._telling():
                self.save(over_others=True)

        if self.review.is_behind:
            why = (
                f"Revision {self.review.revision.number} came after your corrections began. Its changes will be "
                "undone, and stay in the history."
            )
            messages.confirm(self, why, "Save mine over it", overrule)
        else:
            self.save()

    def _after_saving(self, dialog: Callable[[], Dialog]) -> None:
        if not self.review.is_behind:
            self.save()
        dialog().open()

    @contextmanager
    def _telling(self) -> Iterator[None]:
        with messages.reporting_errors(self):
            yield
        self.show_review()

    def _discard_draft(self) -> None:
        with self._telling():
            self.review.discard()

    def _edit(self, action: str, change: Callable[[Turns], Turns], removed: Sequence[str] = ()) -> None:
        try:
            changed = self.review.edit(action, change, removed)
        finally:
            self.show_review()
        if changed and (left := sum(finding.reason == LEFT_BEHIND for finding in self.findings)):
            self.said.emit(f"{action.capitalize()}. Part of a removed name is left in {plural(left, 'place')}.", True)
        else:
            self.said.emit(f"{action.capitalize()}." if changed else "That changes nothing.", False)

    def _stash(self, index: int, text: str) -> None:
        if text != self.review.turns[index].text:
            with suppress(EarwitnessError):  # Keeping the text will meet the same error, and report it.
                self.review.stash(edits.set_text(self.review.turns, index, text))
                self._has_stash = True

    def _unstash(self) -> None:
        self.said.emit("", False)
        if self._has_stash:
            self._has_stash = False
            with suppress(EarwitnessError):
                self.review.stash(None)

    def _typed(self, index: int, text: str, cut: int) -> None:
        with self._telling():
            if text != self.review.turns[index].text:
                self._edit("edited text", lambda turns: edits.set_text(turns, index, text))
            if cut:
                self._edit("split a turn", lambda turns: edits.split(turns, index, len(text[:cut].lstrip())))
                self.view.point_at(index + 1)

    def _step_finding(self, step: int) -> None:
        if self.finding is None:
            raise InputError("This transcript has no findings.")
        is_there = self.view.at + 1 in self.finding.turns or not self.finding.turns
        self._go_to_finding((self._at + step * is_there) % len(self.findings))

    def _go_to_finding(self, index: int) -> None:
        self._at = index
        self.show_review()
        if self.finding and self.finding.turns:
            self.view.point_at(self.finding.turns[0] - 1)

    def _fix(self) -> None:
        if self.finding is None or (fix := fix_for(self.finding, self.review.turns)) is None:
            raise InputError("There is no ready fix. Correct it by hand, dismiss it, or reject the transcript.")
        self._edit(fix.action, fix.change)

    def _dismiss(self) -> None:
        if (finding := self.finding) is None:
            raise InputError("This transcript has no findings.")
        self.review.dismiss(finding)
        self.did.emit(Done(f"dismissing “{finding.kind.label}”", self.review.key, lambda again: again.restore(finding)))
        self.said.emit(f"Dismissed “{finding.kind.label}”.", False)
        self._go_to_finding(self._at)

    def _restore(self) -> None:
        for finding in self.review.dismissed:
            self.review.restore(finding)
        self.show_review()

    def _set_details(self, values: dict[str, Any]) -> None:
        review = self.review
        if before := details.change(review.project, review.key, values, review.person):
            self.did.emit(
                Done("the change of details", review.key, lambda r: details.change(r.project, r.key, before, r.person))
            )
            self.said.emit("Saved the details.", False)
        review.reload()
        self.show_review()

    def _go_back(self, revision: str) -> None:
        self.review.return_to(revision)
        self.save()

    def _accept(self) -> None:
        def anyway() -> None:
            with self._telling():
                self._decide(Verdict(Outcome.ACCEPT))

        left = [at for at, finding in enumerate(self.findings) if finding.reason == LEFT_BEHIND]
        if left and not self.review.is_audit:
            self._go_to_finding(left[0])
            why = (
                f"Part of a name that was removed is still in {plural(len(left), 'place')}. F redacts the one in view."
            )
            messages.confirm(self, why, "Accept anyway", anyway)
        else:
            self._decide(Verdict(Outcome.ACCEPT))

    def _decide(self, verdict: Verdict) -> None:
        self.save()
        try:
            decision, standing = self.review.decide(verdict, self.side.as_lead.isChecked() and not self.review.is_audit)
        except InputError:
            self.review.reload()
            self.show_review()
            raise
        name = quoted(self.review.summary.id)
        waits = standing.needs_lead and decision.stage is not Stage.AUDIT
        self.did.emit(
            Done(
                f"your decision on {name}",
                decision.transcript,
                lambda r: deciding.undo(r.project, decision, r.person),
                is_audit=decision.stage is Stage.AUDIT and not self.review.project.packet,
            )
        )
        self.said.emit(f"{verdict.outcome.done.capitalize()} {name}." + " It waits for a lead." * waits, False)
        self.decided.emit()

    def _play(self) -> None:
        if not self.review.summary.recording:
            raise InputError("No recording is linked. Choose one, or a folder of them, from the Verify menu.")
        if self.player.is_playing:
            self.player.pause()
            self._paused_at = self.view.at
            return
        starts = (turn.start for turn in self.review.turns[self.view.at :: -1] if turn.start is not None)
        self.player.play(None if self._paused_at == self.view.at else next(starts, None))

    def _follow(self, seconds: float) -> None:
        """The pointer goes along with the recording for as long as it is left where the recording is."""
        timed = sorted((turn.start, at) for at, turn in enumerate(self.review.turns) if turn.start is not None)
        place = bisect_right(timed, (seconds, len(self.review.turns))) - 1
        is_idle = len(self.view.span) == 1 and not self.view.is_editing and not self.view.textCursor().hasSelection()
        if place > 0 and timed[place - 1][1] == self.view.at and seconds - timed[place][0] < 0.5 and is_idle:
            self.view.point_at(timed[place][1])

    def _choose_recording(self) -> None:
        kinds = f"Recordings ({' '.join(f'*{suffix}' for suffix in recordings.SUFFIXES)})"
        if path := choosers.file_to_open(self, "Choose the recording", kinds, self._context.folder):
            recordings.link(self.review.project, self.review.key, path)
            self.review.reload()
            self.show_review()

    def _restyle(self) -> None:
        self.view.restyle(self._context.settings.text_size)
        self.show_review()

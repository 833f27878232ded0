"""The forms that put a study, or transcripts to review, on a hub."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QLineEdit

from earwitness.domain.errors import InputError
from earwitness.domain.progress import Progress
from earwitness.domain.team.crowd import MOST_PEOPLE, PLAIN_CONSENT, Crowd
from earwitness.domain.team.hub_links import clean_address, clean_lead_token
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.team.publication import DEFAULT_BATCH, Publication
from earwitness.domain.words import quoted
from earwitness.ui.context import Context
from earwitness.ui.team.packet_forms import DealDialog
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import (
    STRETCH,
    card,
    choice,
    column,
    field,
    form_layout,
    holding,
    label,
    lines,
    number,
    row,
    say,
    scrolling,
    tick,
    typed_choice,
)
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.preview import Preview, Work
from earwitness.workflows.project import Project
from earwitness.workflows.team.hub import lead_tokens, leaving, lots, overview, publishing
from earwitness.workflows.team.hub.leaving import Leaving
from earwitness.workflows.team.hub.syncing import Synced

Publish = Callable[[Project, str, int | None, Progress], tuple[Publication, Synced]]
_NOT_KEPT = "This computer has no keyring to keep the token in, so it is needed again after Earwitness closes."
_KEY = "publish"


def _token_field(placeholder: str) -> QLineEdit:
    made = field("Token", placeholder)
    made.setEchoMode(QLineEdit.EchoMode.Password)
    return made


def _meanwhile(dialog: Dialog, context: Context, doing: str, work: Work[list[str]]) -> None:
    """Keeps a form open until the work is done, so that a failure loses nothing typed. The work returns warnings."""

    def done(warnings: list[str]) -> None:
        dialog.accept()
        context.announce()
        if warnings:
            messages.inform(context.window, warnings[0], warnings[1:], problem=True)

    def failed(error: BaseException) -> None:
        dialog.confirm.setEnabled(True)
        say(dialog.problem, messages.explain(error))

    dialog.confirm.setEnabled(False)
    dialog.finished.connect(lambda _: context.tasks.abandon(_KEY))
    context.background(doing, work, done, failed, _KEY)
    raise InputError("")


class _Where:
    """The rows that name a hub."""

    def __init__(self, form: QFormLayout, standing: Publication | None) -> None:
        self.address = typed_choice("Hub", "https://hub.example.org")
        self.address.addItems([standing.address] if standing else lead_tokens.known_hubs()[::-1])
        self.token = _token_field("The lead's token. It is needed only the first time")
        periods = [("Never", 0), *((f"In {days} days", days) for days in (3, 7, 14, 30, 90, 365))]
        self.expiry = choice("Links expire", [("Leave it as it is", None), *periods] if standing else periods)
        form.addRow("Hub", self.address)
        form.addRow("Token", self.token)
        form.addRow("Links expire", self.expiry)

    def publish(self, dialog: Dialog, context: Context, publish: Publish) -> None:
        address = clean_address(self.address.currentText())
        token = clean_lead_token(self.token.text())
        days = self.expiry.currentData()

        def work(project: Project, progress: Progress) -> list[str]:
            is_kept = not token or publishing.log_in(address, token)
            _, synced = publish(project, address, days, progress)
            return synced.warnings if is_kept else [_NOT_KEPT, *synced.warnings]

        dialog.accepted.connect(context.show_hub)
        _meanwhile(dialog, context, "Publishing", work)


class PublishDialog(Dialog):
    """Shows what of a study would leave the computer, and puts it on a hub."""

    def __init__(self, context: Context) -> None:
        study = context.require_study()
        standing = overview.find(context.project, PacketKind.RATING, study)
        super().__init__(context.window, f"Publish {quoted(study.name)} on a hub", "Update" if standing else "Publish")
        self._context = context
        self._study = study
        known = lots.crowd_of(context.project, study)
        crowd = known or Crowd(30, consent=PLAIN_CONSENT)
        form = form_layout()
        self.where = _Where(form, standing)
        self.has_crowd = tick("Add one link for a crowd, as from Prolific or MTurk", known is not None)
        self.has_crowd.setEnabled(known is None)
        form.addRow("", self.has_crowd)
        self.people = number("People", 1, MOST_PEOPLE, crowd.people, " people", step=10)
        self.per_item = number(
            "Raters for each item", 0, MOST_PEOPLE, crowd.per_item, " for each item", "Usual overlap"
        )
        self.consent = lines("Consent text", crowd.consent)
        self.consent.setFixedHeight(96)
        self.code = field("Completion code", "Prolific's own, or leave it empty to have one made", crowd.code)
        self.minutes = number("Offer a share again", 1, 100_000, crowd.minutes, " minutes without work", step=10)
        self.pass_mark = number("Pass mark", 0, 100, crowd.pass_percent, "% of gold answers", step=10)
        self._of_crowd = row((self.people, 1), (self.per_item, 1))
        form.addRow("Crowd", self._of_crowd)
        self._for_crowd = {
            "Consent text": self.consent,
            "Completion code": self.code,
            "Offer again after": self.minutes,
            "Pass mark": self.pass_mark,
        }
        for name, control in self._for_crowd.items():
            form.addRow(name, control)
        self._form = form
        self.leaves = label(wrap=True)
        self.caution = label(look="caution", wrap=True)
        about = "Each of the study's people gets a link. A hub is a small server: the manual says how to run one."
        leaves = card(
            label("What leaves this computer", "heading"),
            scrolling(holding(column(self.leaves, self.caution, STRETCH))),
        )
        self.arrange(
            row((column(label(about, "muted", wrap=True), form, STRETCH, spacing=10), 4), (leaves, 3), spacing=18)
        )
        self._preview = Preview(self, context, "Looking at the study", self._looking, self._show, self._refuse)
        for signal in (self.people.valueChanged, self.per_item.valueChanged, self.consent.textChanged):
            signal.connect(self._preview.soon)
        self.has_crowd.toggled.connect(self._offer_crowd)
        self.fit(1000, 640)
        self._offer_crowd()
        self.where.address.setFocus()

    def _offer_crowd(self) -> None:
        self._form.setRowVisible(self._of_crowd, self.has_crowd.isChecked())
        for control in self._for_crowd.values():
            self._form.setRowVisible(control, self.has_crowd.isChecked())
        self._preview.now()

    def _crowd(self) -> Crowd | None:
        if not self.has_crowd.isChecked():
            return None
        return Crowd(
            self.people.value(),
            self.per_item.value(),
            self.consent.toPlainText(),
            self.code.text(),
            self.minutes.value(),
            self.pass_mark.value(),
        )

    def _looking(self) -> Work[Leaving]:
        study = self._study
        crowd = self._crowd()
        return lambda project, progress: leaving.of(project, study, crowd, progress)

    def _show(self, found: Leaving) -> None:
        self.leaves.setText("\n\n".join([*found.points, leaving.STAYS]))
        say(self.caution, "\n\n".join(found.cautions))
        say(self.problem, "")
        self.confirm.setEnabled(True)

    def _refuse(self, why: str) -> None:
        say(self.problem, why)

    def act(self) -> None:
        study = self._study
        crowd = self._crowd()

        def publish(project: Project, address: str, days: int | None, progress: Progress) -> tuple[Publication, Synced]:
            return publishing.publish(project, study, address, crowd, days, progress)

        self.where.publish(self, self._context, publish)


class HubDealDialog(DealDialog):
    """Gives reviewers links, with which they take one batch after another."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Deal transcripts through a hub", "Publish")
        standing = overview.find(context.project, PacketKind.REVIEW)
        self.where = _Where(self.form, standing)
        self.each.setSpecialValueText("")
        self.each.setRange(1, 1000)
        self.each.setValue(standing.batch if standing else DEFAULT_BATCH)
        self.each.setSuffix(" in a batch")
        if standing:
            self.reviewers.setText(", ".join(each.name for each in overview.of(context.project, standing).holders))
            self.dataset.setCurrentIndex(max(0, self.dataset.findData(overview.dataset_of(context.project, standing))))

    def has_work(self, counts: dict[str, int]) -> bool:
        return True  # More may be imported, or come back undecided.

    def previewed(self) -> tuple[list[str], int | None, bool, str]:
        names, _, is_audit, dataset = self.choices()
        return names, None, is_audit, dataset  # In time they get them all.

    def sentence_for(self, counts: dict[str, int]) -> str:
        total = sum(counts.values())
        return f"Transcripts that will go to the hub, a few batches at a time: {total:,}."

    def act(self) -> None:
        names, size, is_audit, dataset = self.choices()

        def publish(project: Project, address: str, days: int | None, progress: Progress) -> tuple[Publication, Synced]:
            return publishing.deal(project, names, address, size or DEFAULT_BATCH, is_audit, dataset, days, progress)

        self.where.publish(self, self.context, publish)


class TokenDialog(Dialog):
    """Asks for the lead's token for a hub, and checks it."""

    def __init__(self, context: Context, address: str) -> None:
        super().__init__(context.window, "The lead's token", "OK")
        self._context = context
        self._address = address
        self.token = _token_field("")
        why = f"The hub at {address} showed it when it first started. It is kept in the system's keyring."
        self.arrange(column(label(why, "muted", wrap=True), self.token))
        self.setMinimumWidth(480)
        self.token.setFocus()

    def act(self) -> None:
        address = self._address
        token = clean_lead_token(self.token.text())
        if not token:
            raise InputError("Paste the token first.")
        _meanwhile(
            self, self._context, "Asking the hub", lambda *_: [] if publishing.log_in(address, token) else [_NOT_KEPT]
        )

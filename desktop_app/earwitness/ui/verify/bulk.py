"""Forms for deciding on many transcripts at once. Each shows what it will do first."""

from functools import partial

from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.errors import InputError
from earwitness.domain.progress import Progress
from earwitness.domain.verify.decision import Batch, Outcome
from earwitness.domain.verify.review_queue import QueueFilter
from earwitness.domain.words import plural
from earwitness.ui.context import Context
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import card, choice, column, field, form_layout, label, short_list
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.ui.widgets.preview import Preview, Work
from earwitness.workflows.project import Project
from earwitness.workflows.verify import bulk, rules
from earwitness.workflows.verify.bulk import Proposal
from earwitness.workflows.verify.deciding import Verdict

Proposing = Work[Proposal]
VERBS = {
    Outcome.ACCEPT: "Accept",
    Outcome.REJECT: "Reject",
    Outcome.ESCALATE: "Escalate",
    Outcome.REOPEN: "Send to review",
}
_MOST_LISTED = 200


class ProposalDialog(Dialog):
    """A decision on many transcripts, with a list of those that it would reach."""

    def __init__(self, context: Context, title: str, outcomes: tuple[Outcome, ...]) -> None:
        super().__init__(context.window, title, "Apply")
        self.context = context
        self.form = form_layout()
        self.outcome = choice("Decision", ((VERBS[each], each.value) for each in outcomes))
        self.reason = choice("Reason", ((text, code) for code, text in rules.load(context.project).reasons.items()))
        self.note = field("Note", "A note, if you like")
        self.sentence = label(look="lead", wrap=True)
        self.listing = DocumentView("Transcripts affected")
        self._preview = Preview(self, context, "Looking at the transcripts", self._ask, self._show, self._refuse)

    def lay_out(self) -> None:
        """Finishes the form and starts the preview. It is called once the form has its own rows."""
        for name, control in (("Decision", self.outcome), ("Reason", self.reason), ("Note", self.note)):
            self.form.addRow(name, control)
        self.form.setRowVisible(self.outcome, self.outcome.count() > 1)
        for signal in (self.outcome.currentIndexChanged, self.reason.currentIndexChanged, self.note.textChanged):
            signal.connect(self.edited)
        aside = label("It is marked as bulk, and can be undone.", "small")
        self.arrange(column(self.form, (card(self.sentence, (self.listing, 1)), 1), spacing=12), aside)
        self.confirm.setDefault(False)
        self.fit(720, 640)
        self.edited()

    def proposing(self, verdict: Verdict) -> Proposing:
        """Reads the form, and returns the background work that finds the transcripts for this verdict."""
        raise NotImplementedError

    def edited(self) -> None:
        """Shows the reason only for a rejection, and starts the preview again."""
        self.form.setRowVisible(self.reason, self.outcome.currentData() == Outcome.REJECT)
        self._preview.soon()

    def _ask(self) -> Proposing:
        outcome = Outcome(self.outcome.currentData())
        reasons = (self.reason.currentData(),) if outcome is Outcome.REJECT else ()
        return self.proposing(Verdict(outcome, reasons, self.note.text()))

    def _show(self, proposal: Proposal) -> None:
        targets = proposal.targets
        columns = 3 if any(target.why for target in targets) else 2
        rows = tuple((t.id, t.standing, t.why)[:columns] for t in targets[:_MOST_LISTED])
        parts: list[Part] = [Table("", ("Transcript", "Now", "Noted")[:columns], rows)] if rows else []
        if len(targets) > len(rows):
            parts.append(Paragraph(f"… and {len(targets) - len(rows):,} more."))
        self.sentence.setText(proposal.sentence)
        self.listing.show_parts(parts)
        self.confirm.setText(f"{VERBS[proposal.verdict.outcome]}: {len(targets):,}")
        self.confirm.setEnabled(bool(targets))

    def _refuse(self, why: str) -> None:
        self.sentence.setText(why)
        self.listing.show_parts(())

    def act(self) -> None:
        context = self.context
        proposal = self._preview.shown
        person = self.context.person

        def done(batch: Batch) -> None:
            context.announce()
            box = messages.inform(
                context.window, f"{plural(batch.size, 'transcript')} {proposal.verdict.outcome.done}."
            )
            box.addButton("Undo", box.ButtonRole.ActionRole).clicked.connect(lambda: undo_batch(context, batch))

        context.background("Deciding", lambda project, progress: bulk.apply(project, proposal, person, progress), done)


class BulkDialog(ProposalDialog):
    """Decides on every transcript that the queue's filters let through."""

    def __init__(self, context: Context, wanted: QueueFilter) -> None:
        super().__init__(context, "Decide on the whole list", tuple(VERBS))
        self._wanted = wanted
        described = str(wanted)
        self.form.addRow("The list", column(label(described[:1].upper() + described[1:], wrap=True)))
        self.lay_out()

    def proposing(self, verdict: Verdict) -> Proposing:
        person = self.context.person
        wanted = self._wanted
        return lambda project, progress: bulk.propose_for(project, person, wanted, verdict, progress)


class ReopenDialog(ProposalDialog):
    """Sends what one reviewer decided on back to review."""

    def __init__(self, context: Context) -> None:
        names = bulk.reviewers(context.project)
        if not names:
            raise InputError("Nobody has decided on a transcript yet.")
        super().__init__(context, "Reopen a reviewer's work", (Outcome.REOPEN,))
        self.reviewer = choice("Reviewer", ((name, name) for name in names))
        self.reviewer.currentIndexChanged.connect(self.edited)
        self.form.addRow("Reviewer", self.reviewer)
        self.lay_out()

    def proposing(self, verdict: Verdict) -> Proposing:
        name = self.reviewer.currentData()
        return lambda project, _: bulk.propose_reopening(project, name, verdict.note)


def undo_batch(context: Context, batch: Batch) -> None:
    """Takes a bulk change back in the background, and says how much of it could be."""

    def done(count: int) -> None:
        context.announce()
        rest = []
        if count < batch.size:
            rest.append("The rest have been audited, decided or changed since, and stay as they are.")
        messages.inform(context.window, f"Took it back on {count:,} of {plural(batch.size, 'transcript')}.", rest)

    context.background("Undoing", partial(_undo, batch.id, context.person), done)


def _undo(batch: str, person: str, project: Project, _: Progress) -> int:
    return bulk.undo(project, batch, person)


class UndoBulkDialog(Dialog):
    """Lists the past bulk changes, and undoes the one that is chosen."""

    def __init__(self, context: Context) -> None:
        self._batches = bulk.past(context.project)
        if not self._batches:
            raise InputError("There is no bulk change to undo.")
        super().__init__(context.window, "Undo a bulk change", "Undo it")
        self._context = context
        self.list = short_list("Bulk changes")
        for batch in self._batches:
            size = plural(batch.size, "transcript")
            self.list.addItem(f"{batch.label}\n{size}, by {batch.reviewer}, {batch.created[:10]}")
        self.list.setCurrentRow(0)
        self.arrange(column(self.list))
        self.fit(600, 420)

    def act(self) -> None:
        undo_batch(self._context, self._batches[self.list.currentRow()])

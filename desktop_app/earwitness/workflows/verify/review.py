"""One transcript, open before a reviewer. Each edit is on the disk at once, and becomes a revision on saving."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from earwitness.checks import all_checks
from earwitness.domain.errors import InputError
from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.verify.correction import Draft, Revision
from earwitness.domain.verify.decision import Decision, Outcome, current
from earwitness.domain.verify.diff import redacted_phrases
from earwitness.domain.verify.edits import Turns
from earwitness.domain.verify.finding import GUESSED, GUESSING, Finding, Kind
from earwitness.domain.words import listed, quoted
from earwitness.store.datasets import pseudonyms
from earwitness.store.rating import raters
from earwitness.store.team import disputes
from earwitness.store.transcripts import transcripts
from earwitness.store.transcripts.revision_text import Text
from earwitness.store.transcripts.transcripts import Authorship
from earwitness.store.verify import corrections, decisions, findings
from earwitness.workflows.project import Project
from earwitness.workflows.speech.comparing import Compared, Comparer
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.verify import deciding, rules, screen
from earwitness.workflows.verify.deciding import Decided, Verdict


class Review:
    def __init__(self, project: Project, key: str, person: str) -> None:
        self.project = project
        self.key = key
        self._db = project.db
        self._name = person
        self._reviewer = raters.find(project.db, person)
        self._earlier: list[Draft] = []
        self._checked: list[Finding] = []
        self._checked_for: object = None  # the text and settings that gave those findings
        self._loaded: tuple[str, str] | None = None
        self._comparer = Comparer(project, key)
        self.reload()

    @property
    def person(self) -> str:
        """The reviewer's name as the project spells it now, even if they have been renamed or joined meanwhile."""
        db = self.project.db
        followed = raters.standing_for(db, self._reviewer.id) if self._reviewer else None
        self._reviewer = followed or raters.find(db, self._name)
        return self._reviewer.name if self._reviewer else self._name

    def reload(self) -> None:
        """Takes in what has been done elsewhere."""
        db = self._db
        with db.reading():
            self.summary = deciding.summary_of(self.project, self.key)
            self.rules = rules.load(self.project)
            self.revisions = corrections.revisions(db, self.key)
            self.revision = self._revision_of(self.summary.revision)
            self.is_audit = self.project.is_audit or decisions.audit_of(db, self.revision.id) not in (None, self.person)
            self.is_forked = disputes.is_forked(db, self.key)
            self._decisions = current(decisions.of_revision(db, self.revision.id))
            self._dismissed = findings.dismissed(db, self.key)
            self._comparative = findings.comparative(db, self.key)
            is_shown = self.rules.shows_screen and not self.is_audit
            self.screened = screen.result(self.project, self.key) if is_shown else None
            reviewer = raters.find(db, self.person)
            kept = corrections.draft(db, self.key, reviewer.id) if reviewer and not self.is_audit else None
            self._comparer.reload()
            loaded = (self.revision.id, self.revision.hash)
            if self._loaded != loaded:
                self._loaded = loaded
                self._saved = transcripts.turns(db, self.revision.id)
                self._earlier = []
            self._draft = kept or Draft(self.revision.id, self._saved)

    def _revision_of(self, revision: str) -> Revision:
        return {each.id: each for each in self.revisions}[revision]

    @property
    def turns(self) -> Turns:
        return self._draft.turns

    @property
    def unsaved(self) -> int:
        """The number of corrections that are not in a revision yet."""
        return len(self._draft.actions)

    @property
    def is_behind(self) -> bool:
        """Whether someone has saved a revision since these corrections were begun."""
        return self._draft.base != self.revision.id

    @property
    def decisions(self) -> list[Decision]:
        """The decisions that stand, which an auditor is not shown."""
        return [] if self.is_audit and not self.project.packet else self._decisions

    @property
    def _removed(self) -> set[str]:
        removed = set(self._draft.redacted)
        for revision in self.revisions:
            removed.update(revision.redacted)
        return removed

    @property
    def compared(self) -> Compared | None:
        """The text in view beside what was heard in the recording, if a model has listened to it."""
        return self._comparer.of(self.turns, self.summary.details, self._removed)

    @property
    def alignment(self) -> Alignment | None:
        """The same word by word, if the recording is this transcript's."""
        compared = self.compared
        return compared.alignment if compared and compared.alignment.belongs else None

    @property
    def findings(self) -> list[Finding]:
        """The findings on the text in view. An auditor gets the dismissed ones too."""
        limits = self.rules.thresholds
        removed = self._removed
        if self._checked_for != (self.turns, limits, removed):
            self._checked = all_checks.findings(self.turns, limits, removed, pseudonyms.kept(self.project.db))
            self._checked_for = (self.turns, limits, removed)
        found = self._own
        kinds = {finding.kind for finding in found}
        for finding in self._comparative:
            if finding.kind is not Kind.TRUNCATED or finding.kind not in kinds:
                # One that names a turn is about the ending, which an edit may have moved.
                found.append(replace(finding, turns=(len(self.turns),)) if finding.turns else finding)
        return [finding for finding in found if self.is_audit or finding.mark not in self._dismissed]

    @property
    def _own(self) -> list[Finding]:
        done = (*self._draft.actions, *(revision.summary.lower() for revision in self.revisions))
        heard = self.compared.findings if self.compared else []
        if any(GUESSING in each for each in done):
            return [*self._checked, *heard, GUESSED]
        return [*self._checked, *heard]

    @property
    def dismissed(self) -> list[Finding]:
        """The findings that were dismissed and are out of view."""
        shown = {finding.mark for finding in self.findings}
        return [f for f in (*self._own, *self._comparative) if f.mark in self._dismissed - shown]

    def edit(self, action: str, change: Callable[[Turns], Turns], removed: Sequence[str] = ()) -> bool:
        """Applies a change to the draft, and says whether it changed anything.

        `action` goes into the revision's summary, and `removed` can later be erased for good.
        """
        self.require_editable()
        before = self._draft
        after = change(self.turns)
        if after == before.turns:
            return False
        phrases = (*before.redacted, *removed, *redacted_phrases(before.turns, after))
        self._keep(Draft(before.base, after, (*before.actions, action), tuple(dict.fromkeys(phrases))))
        self._earlier.append(before)
        return True

    def stash(self, turns: Turns | None) -> None:
        """Puts text that is still being typed on the disk, in case of a crash. None takes it away again."""
        draft = self._draft
        self._keep(draft._replace(turns=turns, actions=(*draft.actions, "edited text")) if turns else draft)
        self._draft = draft

    def require_editable(self) -> None:
        """Raises `InputError` during an audit."""
        if self.is_audit:
            raise InputError("An audit judges the text as it is. Reject it if it needs correcting.")

    def undo_edit(self) -> str:
        """Takes back the last correction, and says what it was. Corrections from an earlier sitting go all at once."""
        undone = self._draft.actions[-1] if self._earlier else "the unsaved corrections"
        self._keep(self._earlier[-1] if self._earlier else Draft(self.revision.id, self._saved))
        self._earlier = self._earlier[:-1]
        return undone

    def discard(self) -> None:
        """Takes back every unsaved correction."""
        self._earlier = []
        self.undo_edit()

    def _keep(self, draft: Draft) -> None:
        with self._db.writing():
            self._require_unerased()
            corrections.save_draft(self._db, self.key, enrol(self.project, self.person).id, draft)
        self._draft = draft

    def _require_unerased(self) -> None:
        """Raises `InputError` if words were erased meanwhile, since what is held in memory must not bring them back."""
        deciding.summary_of(self.project, self.key)
        if self._loaded not in {(each.id, each.hash) for each in corrections.revisions(self._db, self.key)}:
            self.reload()
            raise InputError("Words have just been erased from this transcript, so it was read again. Try once more.")

    def save(self, over_others: bool = False) -> bool:
        """Saves the corrections, and says whether that made a revision."""
        db = self._db
        draft = self._draft
        if not draft.actions:
            return False
        text = Text.of(draft.turns)
        summary = self._summary_of_corrections()
        with db.writing():
            self._require_unerased()
            if deciding.summary_of(self.project, self.key).revision != draft.base and not over_others:
                self.reload()
                raise InputError(
                    f"{self.revision.author or 'An import'} has changed {quoted(self.summary.id)} since your "
                    "corrections began. Yours are kept: save them over that, or discard them."
                )
            is_new = text.hash != self.revision.hash
            if is_new:
                by = Authorship(None, self.person, summary, draft.redacted)
                revision = transcripts.revise(db, self.key, text, by)
                decisions.note_seen(db, revision, decisions.ids_on(db, self.key), is_from_packet=False)
                self._escalate_again()
            corrections.save_draft(db, self.key, enrol(self.project, self.person).id, draft._replace(actions=()))
        self._earlier = []
        self.reload()
        return is_new

    def _summary_of_corrections(self) -> str:
        """Says what the draft did, and which kinds of finding it got rid of."""
        before = {finding.kind for finding in all_checks.findings(self._saved, self.rules.thresholds)}
        if saved := self._comparer.of(self._saved, self.summary.details, self._removed):
            before |= {finding.kind for finding in saved.findings}
        after = {finding.kind for finding in (*self.findings, *self.dismissed)}
        fixed = [kind.label.lower() for kind in Kind if kind in before and kind not in after]
        summary = f"{self._draft.summary}."
        if fixed:
            summary += f" Fixes {listed(fixed)}."
        return summary

    def _escalate_again(self) -> None:
        """Carries an escalation over to the new revision. A correction is no answer to what the lead was asked."""
        if self.is_forked or not self.summary.standing.needs_lead:
            return
        for decision in self._decisions:
            if decision.outcome is Outcome.ESCALATE:
                verdict = Verdict(Outcome.ESCALATE, note=f"Corrected while it waited. {decision}")
                deciding.decide(self.project, deciding.summary_of(self.project, self.key), self.person, verdict)
                return

    def return_to(self, revision: str) -> None:
        """Takes up an earlier revision's text. Saved, it makes a new revision."""
        number = self._revision_of(revision).number
        self.edit(f"went back to revision {number}", lambda _: transcripts.turns(self._db, revision))

    def go_back(self, revision: str) -> None:
        """Saves an earlier revision's text as a new revision."""
        self.return_to(revision)
        self.save()

    def decide(self, verdict: Verdict, as_lead: bool = False) -> Decided:
        """Saves any corrections first, so that the decision is on the text in view."""
        saw_screen = bool(self.screened and not self.screened.has_failed)
        self.save()
        decided = deciding.decide(self.project, self.summary, self.person, verdict, as_lead, saw_screen)
        self.reload()
        return decided

    def dismiss(self, finding: Finding) -> None:
        """Marks a finding as no fault, which hides it from all but auditors."""
        self.require_editable()
        with self._db.writing():
            self._require_unerased()
            findings.dismiss(self._db, self.key, finding.mark, enrol(self.project, self.person).id)
        self._dismissed.add(finding.mark)

    def restore(self, finding: Finding) -> None:
        """Brings a dismissed finding back."""
        with self._db.writing():
            findings.restore(self._db, self.key, finding.mark)
        self._dismissed.discard(finding.mark)

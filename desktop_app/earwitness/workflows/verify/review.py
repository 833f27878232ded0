"""One transcript, open before a reviewer. Each edit is on the disk at once, and becomes a revision on saving."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from earwitness.checks import transcript as checks
from earwitness.domain.errors import InputError
from earwitness.domain.verify.correction import Draft
from earwitness.domain.verify.decision import Decision, Outcome, current
from earwitness.domain.verify.diff import redacted_phrases
from earwitness.domain.verify.edits import Turns
from earwitness.domain.verify.finding import GUESSED, GUESSING, Finding, Kind
from earwitness.domain.words import listed, quoted
from earwitness.store.rating import raters
from earwitness.store.team import disputes
from earwitness.store.transcripts import transcripts
from earwitness.store.transcripts.revision_text import Text
from earwitness.store.transcripts.transcripts import Authorship
from earwitness.store.verify import corrections, decisions, findings
from earwitness.workflows.project import Project
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.verify import deciding, queue, rules, screen
from earwitness.workflows.verify.deciding import Decided, Verdict


class Review:
    def __init__(self, project: Project, key: str, person: str) -> None:
        self.project, self.key, self._db = project, key, project.db
        self.person = queue.own_name(project, person)
        self._earlier: list[Draft] = []
        self._checked: tuple[object, list[Finding]] = (None, [])
        self._loaded: tuple[str, str] | None = None
        self.reload()

    def reload(self) -> None:
        """Takes in what has been done elsewhere."""
        db = self._db
        with db.reading():
            self.summary = deciding.summary_of(self.project, self.key)
            self.rules = rules.load(self.project)
            self.revisions = corrections.revisions(db, self.key)
            self.revision = next(each for each in self.revisions if each.id == self.summary.revision)
            self.is_audit = self.project.is_audit or decisions.audit_of(db, self.revision.id) not in (None, self.person)
            self.is_forked = disputes.is_forked(db, self.key)
            self._decisions = current(decisions.of_revision(db, self.revision.id))
            self._dismissed = findings.dismissed(db, self.key)
            self._comparative = findings.comparative(db, self.key)
            is_shown = self.rules.shows_screen and not self.is_audit
            self.screened = screen.result(self.project, self.key) if is_shown else None
            reviewer = raters.find(db, self.person)
            kept = corrections.draft(db, self.key, reviewer.id) if reviewer and not self.is_audit else None
            if self._loaded != (loaded := (self.revision.id, self.revision.hash)):
                self._loaded = loaded
                self._saved = transcripts.turns(db, self.revision.id)
                self._earlier = []
            self._draft = kept or Draft(self.revision.id, self._saved)

    @property
    def turns(self) -> Turns:
        return self._draft.turns

    @property
    def unsaved(self) -> int:
        return len(self._draft.actions)

    @property
    def is_behind(self) -> bool:
        """Whether someone has saved a revision since these corrections were begun."""
        return self._draft.base != self.revision.id

    @property
    def decisions(self) -> list[Decision]:
        return [] if self.is_audit and not self.project.packet else self._decisions

    @property
    def findings(self) -> list[Finding]:
        """On the text as it now is. An auditor gets the dismissed ones too."""
        limits = self.rules.thresholds
        removed = {*self._draft.redacted, *(phrase for revision in self.revisions for phrase in revision.redacted)}
        if self._checked[0] != (self.turns, limits, removed):
            self._checked = (self.turns, limits, removed), checks.findings(self.turns, limits, removed)
        own = self._own
        kinds = {finding.kind for finding in own}
        others = [replace(f, turns=f.turns and (len(self.turns),)) for f in self._comparative if f.kind not in kinds]
        return [finding for finding in (*own, *others) if self.is_audit or finding.mark not in self._dismissed]

    @property
    def _own(self) -> list[Finding]:
        done = (*self._draft.actions, *(revision.summary.lower() for revision in self.revisions))
        return self._checked[1] + [GUESSED] * any(GUESSING in each for each in done)

    @property
    def dismissed(self) -> list[Finding]:
        shown = {finding.mark for finding in self.findings}
        return [f for f in (*self._own, *self._comparative) if f.mark in self._dismissed - shown]

    def edit(self, action: str, change: Callable[[Turns], Turns], removed: Sequence[str] = ()) -> bool:
        """`action` goes into the revision's summary, and `removed` can later be erased for good."""
        self.require_editable()
        before, after = self._draft, change(self.turns)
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
        if self.is_audit:
            raise InputError("An audit judges the text as it is. Reject it if it needs correcting.")

    def undo_edit(self) -> str:
        """Says what it took back. Corrections from an earlier sitting go all at once."""
        undone = self._draft.actions[-1] if self._earlier else "the unsaved corrections"
        self._keep(self._earlier[-1] if self._earlier else Draft(self.revision.id, self._saved))
        self._earlier = self._earlier[:-1]
        return undone

    def discard(self) -> None:
        self._earlier = []
        self.undo_edit()

    def _keep(self, draft: Draft) -> None:
        with self._db.writing():
            self._require_unerased()
            corrections.save_draft(self._db, self.key, enrol(self.project, self.person).id, draft)
        self._draft = draft

    def _require_unerased(self) -> None:
        """What is held in memory must not bring back words that have since been erased."""
        deciding.summary_of(self.project, self.key)
        if self._loaded not in {(each.id, each.hash) for each in corrections.revisions(self._db, self.key)}:
            self.reload()
            raise InputError("Words have just been erased from this transcript, so it was read again. Try once more.")

    def save(self, over_others: bool = False) -> bool:
        """Whether it made a revision."""
        db, draft = self._db, self._draft
        if not draft.actions:
            return False
        text = Text.of(draft.turns)
        was = {f.kind for f in checks.findings(self._saved, self.rules.thresholds)}
        fixed = [
            kind.label.lower() for kind in Kind if kind in was - {f.kind for f in (*self.findings, *self.dismissed)}
        ]
        summary = f"{draft.summary}." + f" Fixes {listed(fixed)}." * bool(fixed)
        with db.writing():
            self._require_unerased()
            if deciding.summary_of(self.project, self.key).revision != draft.base and not over_others:
                self.reload()
                raise InputError(
                    f"{self.revision.author or 'An import'} has changed {quoted(self.summary.id)} since your "
                    "corrections began. Yours are kept: save them over that, or discard them."
                )
            if is_new := text.hash != self.revision.hash:
                escalated = [
                    d
                    for d in self._decisions
                    if d.outcome is Outcome.ESCALATE and self.summary.standing.needs_lead and not self.is_forked
                ]
                transcripts.revise(db, self.key, text, Authorship(None, self.person, summary, draft.redacted))
                for decision in escalated[:1]:  # A correction is no answer to whatever the lead was asked.
                    verdict = Verdict(Outcome.ESCALATE, note=f"Corrected while it waited. {decision}")
                    deciding.decide(self.project, deciding.summary_of(self.project, self.key), self.person, verdict)
            corrections.save_draft(db, self.key, enrol(self.project, self.person).id, draft._replace(actions=()))
        self._earlier = []
        self.reload()
        return is_new

    def return_to(self, revision: str) -> None:
        """Takes up an earlier revision's text. Saved, it makes a new revision."""
        number = next(each.number for each in self.revisions if each.id == revision)
        self.edit(f"went back to revision {number}", lambda _: transcripts.turns(self._db, revision))

    def go_back(self, revision: str) -> None:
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
        self.require_editable()
        with self._db.writing():
            self._require_unerased()
            findings.dismiss(self._db, self.key, finding.mark, enrol(self.project, self.person).id)
        self._dismissed.add(finding.mark)

    def restore(self, finding: Finding) -> None:
        with self._db.writing():
            findings.restore(self._db, self.key, finding.mark)
        self._dismissed.discard(finding.mark)

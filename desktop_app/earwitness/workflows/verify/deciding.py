"""The one way in which a reviewer's decision reaches the project."""

from collections.abc import Sequence
from typing import NamedTuple

from earwitness.domain.errors import GoneError, InputError
from earwitness.domain.ids import new_id
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.verify.decision import Decision, Outcome, Stage, Standing, current, standing_of, valid
from earwitness.domain.words import listed, quoted
from earwitness.store.team import disputes
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import decisions
from earwitness.workflows.project import Project
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.transcripts import browsing


class Verdict(NamedTuple):
    outcome: Outcome
    reasons: tuple[str, ...] = ()
    note: str = ""


class Decided(NamedTuple):
    decision: Decision
    standing: Standing


def find(project: Project, name: str, dataset: str = "") -> TranscriptSummary:
    """Returns the one transcript with this id, or raises `InputError`."""
    names = browsing.dataset_names(project, dataset)
    found = [summary for summary in transcripts.named(project.db, name) if summary.dataset in names]
    if not found:
        where = f" in {quoted(dataset)}" if dataset else ""
        raise InputError(f"there is no transcript {quoted(name)}{where}.", file=project.path.name)
    if len(found) > 1:
        raise InputError(f"{quoted(name)} is in {listed(quoted(s.dataset) for s in found)}. Say which, with --dataset.")
    return found[0]


def summary_of(project: Project, key: str) -> TranscriptSummary:
    """Returns a transcript's summary, or raises `GoneError` if it has been deleted."""
    summary = transcripts.by_key(project.db, key)
    if summary is None:
        raise GoneError
    return summary


def decide(
    project: Project,
    shown: TranscriptSummary,
    person: str,
    verdict: Verdict,
    as_lead: bool = False,
    saw_screen: bool = False,
) -> Decided:
    """Stores a decision on the revision in `shown`, which must still be the current one."""
    db = project.db
    with db.writing():
        if summary_of(project, shown.key).revision != shown.revision:
            raise InputError(f"{quoted(shown.id)} has just been edited elsewhere. Read it again, then decide.")
        reviewer = enrol(project, person)
        history = decisions.of_revision(db, shown.revision)
        held = current(history)
        if as_lead or (project.packet and project.packet.rater != reviewer.id):
            project.require_whole()
        if disputes.is_forked(db, shown.key):
            raise InputError(
                f"{quoted(shown.id)} was edited in two places. Choose between them first, under Conflicts."
            )
        audit_of = decisions.audit_of(db, shown.revision)
        stage = Stage.AUDIT if project.is_audit else _stage(reviewer.name, held, audit_of, as_lead)
        if stage is Stage.LEAD and verdict.outcome is Outcome.ESCALATE:
            raise InputError("A lead has nobody to escalate to. Accept it or reject it.")
        replaced = tuple(earlier.id for earlier in held if _is_replaced(earlier, stage, reviewer.name))
        decision = Decision(
            new_id(),
            shown.key,
            shown.revision,
            reviewer.name,
            stage,
            verdict.outcome,
            tuple(dict.fromkeys(verdict.reasons)),
            verdict.note.strip(),
            saw_screen=saw_screen,
            supersedes=replaced,
        )
        decisions.add(db, decision, reviewer.id)
    return Decided(decision, standing_of([*history, decision]))


def _is_replaced(earlier: Decision, stage: Stage, reviewer: str) -> bool:
    """Says whether a new decision replaces an earlier one: a sending back, the reviewer's own, or another lead's."""
    if earlier.outcome is Outcome.REOPEN:
        return True
    return earlier.stage is stage and (stage is Stage.LEAD or earlier.reviewer == reviewer)


def _stage(reviewer: str, held: Sequence[Decision], audit_of: str | None, as_lead: bool) -> Stage:
    if audit_of not in (None, reviewer):
        return Stage.AUDIT
    if audit_of:
        raise InputError("This decision of yours waits for an audit. Someone else must give it.")
    if as_lead:
        return Stage.LEAD
    stages = {decision.stage for decision in held if decision.outcome is not Outcome.REOPEN}
    if stages - {Stage.FIRST}:  # Whoever decided now would know the others' decisions.
        done = "A lead has settled this" if Stage.LEAD in stages else "This has been audited"
        raise InputError(f"{done}, so only a lead can change it. Decide as lead.")
    return Stage.FIRST


def undo(project: Project, decision: Decision, person: str) -> None:
    """Takes a decision back, unless it has since been drawn for audit, audited or settled."""
    db = project.db
    with db.writing():
        summary_of(project, decision.transcript)
        history = valid(decisions.of_revision(db, decision.revision))
        ids = [each.id for each in history]
        if decision.id not in ids:
            return
        later = history[ids.index(decision.id) + 1 :]
        if not project.packet and any(each.stage is not Stage.FIRST for each in later):
            raise InputError("That decision has since been audited or settled, so it stays on record.")
        if decision.stage is Stage.FIRST and decisions.audit_of(db, decision.revision):
            raise InputError("That decision has been drawn for audit, so it stays on record.")
        take_back(project, decision, person)


def take_back(project: Project, decision: Decision, person: str) -> None:
    """Stores the undoing of a decision, with no check that it may be undone."""
    reviewer = enrol(project, person)
    undoing = Decision(
        new_id(),
        decision.transcript,
        decision.revision,
        reviewer.name,
        decision.stage,
        Outcome.UNDO,
        supersedes=(decision.id,),
    )
    decisions.add(project.db, undoing, reviewer.id)

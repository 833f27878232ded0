"""What verification has come to: retention, reasons, agreement, and the share of wrong decisions."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from earwitness.domain.document import Document
from earwitness.domain.estimate import Estimate, Undefined
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.ratings_table import RatingRow
from earwitness.domain.verify.audit import VERDICTS, ReviewerResult, Sampled, Verification
from earwitness.domain.verify.decision import Decision, Outcome, Stage, Standing, current, valid
from earwitness.domain.verify.review_rules import Stratum
from earwitness.reports.verification import verification_json, verification_report, verification_text
from earwitness.stats.proportions import wilson, wrong_shares
from earwitness.store.verify import audits, corrections, decisions
from earwitness.workflows import report_files
from earwitness.workflows.agreement import analysing
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import audit, rules
from earwitness.workflows.verify.audit import Member

__all__ = ["verification_text"]


def of(project: Project, dataset: str = "", progress: Progress = QUIETLY) -> Verification:
    progress.report("Reading the decisions")
    db = project.db
    with db.reading():
        dataset = browsing.named_datasets(project, [dataset])[0].name if dataset else ""
        own = {s.key: s for s in browsing.each_summary(project) if dataset in ("", s.dataset)}
        histories = {
            revision: history for revision, history in decisions.by_revision(db) if history[0].transcript in own
        }
        members = [member for member in audit.members(project) if member.transcript.key in own]
        corrected, drawn = corrections.corrected(db) & own.keys(), audits.all_audits(db)
    held = {key: current(histories.get(summary.revision, [])) for key, summary in own.items()}
    standings = Counter(summary.standing for summary in own.values())
    decided = [key for key, summary in own.items() if summary.standing in (Standing.ACCEPTED, Standing.REJECTED)]
    reasons = Counter(
        reason for key in decided if own[key].standing is Standing.REJECTED for reason in _reasons(held[key])
    )
    cells = _cells(members)
    sampled = {key: _sampled(cell) for key, cell in cells.items()}
    audited = {key: cell for key, cell in sampled.items() if cell.audited}
    standing = [key for key in audited if key[2]]
    covered = {m.transcript.key for key in standing for m in cells[key] if m.decision.revision == m.transcript.revision}
    shown = [member for key, cell in cells.items() if key[2] or key in audited for member in cell]
    return Verification(
        dataset,
        {standing: standings[standing] for standing in Standing},
        len(corrected),
        sum(all(decision.batch for decision in held[key]) for key in decided),
        wilson(standings[Standing.ACCEPTED], len(decided), Undefined.NOT_DECIDED),
        dict(reasons.most_common()),
        _reviewers(histories, members),
        _agreement(histories, progress),
        {stratum: _sampled([m for m in shown if m.entry and m.entry.stratum is stratum]) for stratum in Stratum},
        wrong_shares(list(audited.values()))[0],
        wrong_shares([audited[key] for key in standing])[1],
        unsettled=sum(bool(m.stands and m.check and not m.check.is_settled) for m in members),
        not_covered=len(set(decided) - covered),
        audits=tuple(drawn),
    )


def _reasons(held: Sequence[Decision]) -> set[str]:
    rejections = [decision for decision in held if decision.outcome is Outcome.REJECT]
    final = [decision for decision in rejections if decision.stage is Stage.LEAD and decision.reasons] or rejections
    return {reason for decision in final for reason in decision.reasons} or {"none_given"}


def _cells(members: Sequence[Member]) -> dict[tuple[str, Stratum, bool], list[Member]]:
    """Decisions that were since sent back or replaced are sampled apart from those that stand."""
    cells = defaultdict(list)
    for member in members:
        if member.entry:
            cells[member.entry.cohort, member.entry.stratum, member.stands].append(member)
    return cells


def _sampled(cell: Sequence[Member]) -> Sampled:
    checks = [member.check for member in cell if member.check]
    picked = sum(bool(member.entry and member.entry.is_picked and (member.stands or member.check)) for member in cell)
    return Sampled(len(cell), picked, len(checks), sum(check.is_wrong for check in checks))


def _first_words(history: Sequence[Decision]) -> dict[str, Decision]:
    """Each reviewer's decision as it stood when another first gave theirs, so that nobody has copied anybody."""
    found: dict[str, Decision] = {}
    for decision in valid(history):
        if (
            decision.stage is not Stage.LEAD
            and decision.outcome in VERDICTS
            and (len(found) < 2 or decision.reviewer not in found)
        ):
            found[decision.reviewer] = decision
    return found


def _reviewers(histories: Mapping[str, list[Decision]], members: Sequence[Member]) -> tuple[ReviewerResult, ...]:
    made, checked = defaultdict(list), defaultdict(list)
    for history in histories.values():
        for name, decision in _first_words(history).items():
            if decision.stage is Stage.FIRST:
                made[name].append(decision)
    for member in members:
        if member.check:
            checked[member.decision.reviewer].append(member.check.is_wrong)
    return tuple(
        ReviewerResult(
            name,
            len(own),
            sum(bool(decision.batch) for decision in own),
            wilson(sum(decision.outcome is Outcome.ACCEPT for decision in own), len(own), Undefined.NOT_DECIDED),
            len(checked[name]),
            sum(checked[name]),
            wilson(sum(checked[name]), len(checked[name]), Undefined.NOT_AUDITED),
        )
        for name, own in sorted(made.items())
    )


def _agreement(histories: Mapping[str, list[Decision]], progress: Progress) -> dict[str, Estimate]:
    """Over revisions that two people decided apart. One who replaced the other's decision had seen it."""
    rows = []
    for revision, history in histories.items():
        words = _first_words(history)
        replaced = {earlier for decision in history if decision.batch for earlier in decision.supersedes}
        is_audited = any(decision.stage is Stage.AUDIT for decision in words.values())
        apart = [decision for decision in words.values() if is_audited or decision.id not in replaced]
        if len(apart) > 1:
            rows += [
                RatingRow(revision, d.reviewer, d.outcome.value, level="nominal", scale=json.dumps(VERDICTS))
                for d in apart
            ]
    names = ("alpha", "percent_agreement", "gwet_ac1")
    if not rows:
        return dict.fromkeys(names, Estimate(None, reason=Undefined.NO_ITEM_WITH_TWO_RATINGS))
    (result,) = analysing.of_rows(rows, progress=progress).criteria
    return {name: result.estimates[name] for name in names}


def document(project: Project, found: Verification) -> Document:
    return verification_report(found, rules.load(project), project.name, project.notice)


def as_json(project: Project, found: Verification) -> dict[str, Any]:
    return verification_json(found) | {"notice": project.notice}


def anonymous(found: Verification) -> Verification:
    """Numbered by how many decisions each made."""
    order = enumerate(sorted(found.reviewers, key=lambda reviewer: (-reviewer.decided, reviewer.retention.value)), 1)
    return replace(found, reviewers=tuple(reviewer._replace(name=f"Reviewer {number}") for number, reviewer in order))


def write(project: Project, found: Verification, path: Path) -> list[Path]:
    return report_files.write(path, lambda: document(project, found), lambda: as_json(project, found))

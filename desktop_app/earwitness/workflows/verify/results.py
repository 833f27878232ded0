"""Loading the decisions for the results of verification, and writing their report."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from earwitness.analysis import listening
from earwitness.analysis.verification import summarise
from earwitness.domain.document import Document
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.speech.sample import ListeningResults
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.verify.audit import Verification
from earwitness.reports.verification import verification_json, verification_report, verification_text
from earwitness.store.verify import audits, corrections, decisions
from earwitness.workflows import report_files
from earwitness.workflows.project import Project
from earwitness.workflows.speech.listening import outcomes
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import audit, rules

__all__ = ["verification_text"]


def of(project: Project, dataset: str = "", progress: Progress = QUIETLY) -> Verification:
    """Returns where verification stands, in one dataset or in all."""
    progress.report("Reading the decisions")
    db = project.db
    with db.reading():
        dataset = browsing.named_datasets(project, [dataset])[0].name if dataset else ""
        own = {summary.key: summary for summary in browsing.each_summary(project) if dataset in ("", summary.dataset)}
        histories = {
            revision: history for revision, history in decisions.by_revision(db) if history[0].transcript in own
        }
        members = [member for member in audit.members(project) if member.transcript.key in own]
        corrected = corrections.corrected(db) & own.keys()
        drawn = audits.all_audits(db)
        heard = _listening(project, own)
    return replace(summarise(dataset, own, histories, members, corrected, drawn, progress), listening=heard)


def _listening(project: Project, own: Mapping[str, TranscriptSummary]) -> ListeningResults | None:
    found = list(outcomes(project, own.values()))
    linked = {key for key, summary in own.items() if summary.recording} | {each.summary.key for each in found}
    if not linked:
        return None
    theirs = [each for each in found if each.heard.listening.belongs]
    return listening.summarise(
        len(linked),
        [each.heard for each in found],
        open_findings=sum(len(each.findings or ()) for each in theirs),
        findings_unknown=sum(each.findings is None for each in theirs),
    )


def document(project: Project, found: Verification) -> Document:
    """Returns the verification report."""
    return verification_report(found, rules.load(project), project.name, project.notice)


def as_json(project: Project, found: Verification) -> dict[str, Any]:
    """Returns the results as JSON, with the project's notice."""
    return verification_json(found) | {"notice": project.notice}


def anonymous(found: Verification) -> Verification:
    """Replaces the reviewers' names by numbers, in the order of how many decisions each made."""
    order = enumerate(sorted(found.reviewers, key=lambda reviewer: (-reviewer.decided, reviewer.retention.value)), 1)
    return replace(found, reviewers=tuple(reviewer._replace(name=f"Reviewer {number}") for number, reviewer in order))


def write(project: Project, found: Verification, path: Path) -> list[Path]:
    """Writes the report in the format that the path asks for, and returns the files written."""
    return report_files.write(path, lambda: document(project, found), lambda: as_json(project, found))

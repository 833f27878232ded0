"""Commands that list transcripts for review, and decide on one or many."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from earwitness.cli.output import (
    dataset_option,
    dry_run_option,
    json_option,
    project_argument,
    show,
    study_argument,
    terminal_progress,
    warn,
)
from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.verify.decision import Outcome
from earwitness.domain.verify.finding import Kind
from earwitness.domain.verify.review_queue import QueueFilter, View
from earwitness.domain.verify.review_rules import Stratum
from earwitness.domain.words import listed, plural, quoted
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies
from earwitness.workflows.verify import bulk, deciding, queue, rules, scan, study_results
from earwitness.workflows.verify.deciding import Verdict

_reviewer_option = click.option("--reviewer", required=True, metavar="NAME")
_reason_option = click.option("--reason", "reasons", multiple=True, metavar="CODE")
_note_option = click.option("--note", default="", metavar="TEXT")
_OUTCOMES = {"accept": Outcome.ACCEPT, "reject": Outcome.REJECT, "escalate": Outcome.ESCALATE, "review": Outcome.REOPEN}


def _filtered(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--view", type=click.Choice([view.value for view in View]), default="review", show_default=True),
        click.option("--risk", type=click.Choice([stratum.value for stratum in Stratum])),
        click.option("--finding", type=click.Choice([*(kind.value for kind in Kind), "none"])),
        click.option("--search", default="", metavar="WORDS"),
        dataset_option,
    ):
        command = option(command)
    return command


def _filter(view: str, risk: str | None, finding: str | None, search: str, dataset: str) -> QueueFilter:
    return QueueFilter(
        view=View(view),
        dataset=dataset,
        stratum=Stratum(risk) if risk else None,
        kind=Kind(finding) if finding and finding != "none" else None,
        only_clean=finding == "none",
        search=search,
    )


def _verdict(project: Project, outcome: str, reasons: tuple[str, ...], note: str) -> Verdict:
    known = rules.load(project).reasons
    for code in reasons:
        if code not in known:
            warn([f"The reason {quoted(code)} is kept, but is not in the project's list: {listed(known)}."])
    return Verdict(_OUTCOMES[outcome], reasons, note)


@click.command("list")
@project_argument
@_filtered
@click.option("--reviewer", default="", metavar="NAME", help="Leaves their own decisions out of the audit.")
@json_option
def list_(project_path: Path, reviewer: str, as_json: bool, **chosen: Any) -> None:
    """List transcripts, highest risk first."""
    with Project(project_path) as project:
        scan.scan(project, terminal_progress())
        found = queue.load(project, reviewer, _filter(**chosen)).entries
    entries = []
    lines = []
    for entry in found:
        in_audit = bool(entry.audit_of)
        entries.append(
            {
                "dataset": entry.dataset,
                "transcript": entry.id,
                "standing": "in_audit" if in_audit else entry.standing,
                "risk": None if in_audit else entry.risk,
                "findings": entry.findings,
            }
        )
        lines.append(f"{entry.dataset}/{entry.id}  {entry.standing.shown(in_audit)}  {entry.concerns}".rstrip())
    show(as_json, {"transcripts": entries}, "\n".join(lines) or "There are none.")


@click.command()
@project_argument
@click.argument("name", metavar="TRANSCRIPT")
@click.argument("outcome", type=click.Choice(["accept", "reject", "escalate"]))
@_reviewer_option
@_reason_option
@_note_option
@dataset_option
@click.option("--as-lead", is_flag=True, help="Settle it, whatever others have decided.")
@json_option
def decide(
    project_path: Path,
    name: str,
    outcome: str,
    reviewer: str,
    reasons: tuple[str, ...],
    note: str,
    dataset: str,
    as_lead: bool,
    as_json: bool,
) -> None:
    """Decide on a transcript's current revision."""
    with Project(project_path) as project:
        summary = deciding.find(project, name, dataset)
        verdict = _verdict(project, outcome, reasons, note)
        decision, standing = deciding.decide(project, summary, reviewer, verdict, as_lead)
    document = {"dataset": summary.dataset, "transcript": summary.id, "stage": decision.stage, "standing": standing}
    told = f"{summary.id}: {decision}."
    if standing.needs_lead:
        told += f" It is {standing.label.lower()}, and waits for a decision with --as-lead."
    show(as_json, document, told)


@click.command("bulk")
@project_argument
@click.argument("outcome", type=click.Choice(list(_OUTCOMES)))
@_filtered
@_reviewer_option
@_reason_option
@_note_option
@dry_run_option
@json_option
def bulk_(
    project_path: Path,
    outcome: str,
    reviewer: str,
    reasons: tuple[str, ...],
    note: str,
    dry_run: bool,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Decide on every transcript that passes a filter."""
    with Project(project_path) as project:
        scan.scan(project, terminal_progress())
        proposal = bulk.propose_for(project, reviewer, _filter(**chosen), _verdict(project, outcome, reasons, note))
        _carry_out(project, proposal, reviewer, dry_run, as_json)


@click.command("from-study")
@project_argument
@study_argument
@click.argument("outcome", type=click.Choice(["review", "reject"]))
@click.option("--criterion", required=True, metavar="NAME")
@click.option("--under", type=float, metavar="MEAN")
@click.option("--over", type=float, metavar="MEAN")
@click.option("--origin", type=click.Choice([origin.value for origin in Origin]))
@click.option("--judge", default="", metavar="NAME", help="Go by this judge's ratings, and not by people's.")
@dataset_option
@_reviewer_option
@_reason_option
@dry_run_option
@json_option
def from_study(
    project_path: Path,
    study_name: str,
    outcome: str,
    criterion: str,
    under: float | None,
    over: float | None,
    origin: str | None,
    judge: str,
    dataset: str,
    reviewer: str,
    reasons: tuple[str, ...],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Send to review, or reject, the transcripts whose mean rating is past a line."""
    values = [value for value in (under, over) if value is not None]
    if len(values) != 1:
        raise click.UsageError("Give either --under or --over.")
    line = study_results.Line(criterion, values[0], over is None, Origin(origin) if origin else None, judge, dataset)
    with Project(project_path) as project:
        proposal = study_results.propose(
            project, studies.named(project, study_name), line, _verdict(project, outcome, reasons, "")
        )
        _carry_out(project, proposal, reviewer, dry_run, as_json)


@click.command()
@project_argument
@click.argument("whose", metavar="NAME")
@_reviewer_option
@_note_option
@dry_run_option
@json_option
def reopen(project_path: Path, whose: str, reviewer: str, note: str, dry_run: bool, as_json: bool) -> None:
    """Send all of one reviewer's work back to be decided again."""
    with Project(project_path) as project:
        _carry_out(project, bulk.propose_reopening(project, whose, note), reviewer, dry_run, as_json)


def _carry_out(project: Project, proposal: bulk.Proposal, reviewer: str, dry_run: bool, as_json: bool) -> None:
    batch = None
    if proposal.targets and not dry_run:
        batch = bulk.apply(project, proposal, reviewer, terminal_progress())
    document = {
        "batch": batch.id if batch else None,
        "transcripts": [{"dataset": target.dataset, "transcript": target.id} for target in proposal.targets],
        "left_alone": proposal.passed_over,
    }
    outcome = f"Done, as batch {batch.id}." if batch else "Nothing was stored."
    show(as_json, document, f"{proposal.sentence} {outcome}")


@click.command()
@project_argument
@click.argument("batch", metavar="[BATCH]", default="")
@_reviewer_option
@json_option
def undo(project_path: Path, batch: str, reviewer: str, as_json: bool) -> None:
    """Undo a bulk change; with no BATCH, the latest."""
    with Project(project_path) as project:
        past = bulk.past(project)
        if not past:
            raise InputError("there is no bulk change to undo.", file=project_path.name)
        count = bulk.undo(project, batch or past[0].id, reviewer)
    show(as_json, {"undone": count}, f"Took it back on {plural(count, 'transcript')}.")


COMMANDS = (list_, decide, bulk_, from_study, reopen, undo)

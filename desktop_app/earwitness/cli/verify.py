"""Commands that check transcripts, decide on them and audit the decisions."""

from collections.abc import Callable
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import click

from earwitness.cli.datasets import dataset_option
from earwitness.cli.output import (
    PATH,
    REPORT_KINDS,
    json_option,
    pairs,
    project_argument,
    show,
    study_argument,
    terminal_progress,
    warn,
)
from earwitness.domain.decision import Outcome
from earwitness.domain.errors import InputError
from earwitness.domain.finding import Kind, Thresholds
from earwitness.domain.review_queue import QueueFilter, View
from earwitness.domain.review_rules import POINT_LABELS, Stratum
from earwitness.domain.transcript import Origin
from earwitness.domain.words import listed, plural, quoted
from earwitness.workflows import studies
from earwitness.workflows.project import Project
from earwitness.workflows.verify import audit as audits
from earwitness.workflows.verify import bulk, deciding, queue, recordings, rules, study_results
from earwitness.workflows.verify import scan as scanning
from earwitness.workflows.verify import screen as screening
from earwitness.workflows.verify.deciding import Verdict

_reviewer_option = click.option("--reviewer", required=True, metavar="NAME")
_reason_option = click.option("--reason", "reasons", multiple=True, metavar="CODE")
_note_option = click.option("--note", default="", metavar="TEXT")
_dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would be done, and store nothing.")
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
    kind = Kind(finding) if finding and finding != "none" else None
    return QueueFilter(View(view), dataset, Stratum(risk) if risk else None, kind, finding == "none", search)


def _verdict(project: Project, outcome: str, reasons: tuple[str, ...], note: str) -> Verdict:
    known = rules.load(project).reasons
    warn(
        f"The reason {quoted(code)} is kept, but is not in the project's list: {listed(known)}."
        for code in reasons
        if code not in known
    )
    return Verdict(_OUTCOMES[outcome], reasons, note)


@click.group()
def verify() -> None:
    """Check transcripts, decide on them, and audit the decisions."""


@verify.command()
@project_argument
@dataset_option
@json_option
def scan(project_path: Path, dataset: str, as_json: bool) -> None:
    """Run the automatic checks. They decide nothing."""
    with Project(project_path) as project:
        scanning.scan(project, terminal_progress())
        found = list(scanning.open_findings(project, [dataset] if dataset else []))
    entries = [
        {"dataset": s.dataset, "transcript": s.id, "kind": f.kind, "turns": f.turns, "reason": f.reason, "span": f.span}
        for s, f in found
    ]
    lines = [f"{s.dataset}/{s.id}  {f.kind}  {f.place}: {f.reason}" for s, f in found]
    total = f"{plural(len(found), 'finding')} in {plural(len({s.key for s, _ in found}), 'transcript')}."
    show(as_json, {"findings": entries}, "\n".join([*lines, total]))


@verify.command("list")
@project_argument
@_filtered
@click.option("--reviewer", default="", metavar="NAME", help="Leaves their own decisions out of the audit.")
@json_option
def list_(project_path: Path, reviewer: str, as_json: bool, **chosen: Any) -> None:
    """List transcripts, highest risk first."""
    with Project(project_path) as project:
        scanning.scan(project, terminal_progress())
        found = queue.load(project, reviewer, _filter(**chosen)).entries
    entries = [
        {
            "dataset": e.dataset,
            "transcript": e.id,
            "standing": "in_audit" if e.audit_of else e.standing,
            "risk": None if e.audit_of else e.risk,
            "findings": e.findings,
        }
        for e in found
    ]
    lines = [f"{e.dataset}/{e.id}  {e.standing.shown(bool(e.audit_of))}  {e.concerns}".rstrip() for e in found]
    show(as_json, {"transcripts": entries}, "\n".join(lines) or "There are none.")


@verify.command()
@project_argument
@click.argument("name", metavar="TRANSCRIPT")
@click.argument("outcome", type=click.Choice(["accept", "reject", "escalate"]))
@_reviewer_option
@_reason_option
@_note_option
@dataset_option
@click.option("--lead", is_flag=True, help="Settle it, whatever others have decided.")
@json_option
def decide(
    project_path: Path,
    name: str,
    outcome: str,
    reviewer: str,
    reasons: tuple[str, ...],
    note: str,
    dataset: str,
    lead: bool,
    as_json: bool,
) -> None:
    """Decide on a transcript's current revision."""
    with Project(project_path) as project:
        summary = deciding.find(project, name, dataset)
        decision, standing = deciding.decide(
            project, summary, reviewer, _verdict(project, outcome, reasons, note), lead
        )
    document = {"dataset": summary.dataset, "transcript": summary.id, "stage": decision.stage, "standing": standing}
    waits = f" It is {standing.label.lower()}, and waits for a decision with --lead." * standing.needs_lead
    show(as_json, document, f"{summary.id}: {decision}.{waits}")


@verify.command("bulk")
@project_argument
@click.argument("outcome", type=click.Choice(list(_OUTCOMES)))
@_filtered
@_reviewer_option
@_reason_option
@_note_option
@_dry_run_option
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
        scanning.scan(project, terminal_progress())
        proposal = bulk.propose_for(project, reviewer, _filter(**chosen), _verdict(project, outcome, reasons, note))
        _carry_out(project, proposal, reviewer, dry_run, as_json)


@verify.command("from-study")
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
@_dry_run_option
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
    if len(values := [value for value in (under, over) if value is not None]) != 1:
        raise click.UsageError("Give either --under or --over.")
    line = study_results.Line(criterion, values[0], over is None, Origin(origin) if origin else None, judge, dataset)
    with Project(project_path) as project:
        proposal = study_results.propose(
            project, studies.named(project, study_name), line, _verdict(project, outcome, reasons, "")
        )
        _carry_out(project, proposal, reviewer, dry_run, as_json)


@verify.command()
@project_argument
@click.argument("whose", metavar="NAME")
@_reviewer_option
@_note_option
@_dry_run_option
@json_option
def reopen(project_path: Path, whose: str, reviewer: str, note: str, dry_run: bool, as_json: bool) -> None:
    """Send all of one reviewer's work back to be decided again."""
    with Project(project_path) as project:
        _carry_out(project, bulk.propose_reopening(project, whose, note), reviewer, dry_run, as_json)


def _carry_out(project: Project, proposal: bulk.Proposal, reviewer: str, dry_run: bool, as_json: bool) -> None:
    batch = bulk.apply(project, proposal, reviewer, terminal_progress()) if proposal.targets and not dry_run else None
    document = {
        "batch": batch and batch.id,
        "transcripts": [{"dataset": target.dataset, "transcript": target.id} for target in proposal.targets],
        "left_alone": proposal.passed_over,
    }
    show(as_json, document, f"{proposal.sentence} {f'Done, as batch {batch.id}.' if batch else 'Nothing was stored.'}")


@verify.command()
@project_argument
@click.argument("batch", metavar="[BATCH]", default="")
@_reviewer_option
@json_option
def undo(project_path: Path, batch: str, reviewer: str, as_json: bool) -> None:
    """Undo a bulk change; with no BATCH, the latest."""
    with Project(project_path) as project:
        if not (past := bulk.past(project)):
            raise InputError("there is no bulk change to undo.", file=project_path.name)
        count = bulk.undo(project, batch or past[0].id, reviewer)
    show(as_json, {"undone": count}, f"Took it back on {plural(count, 'transcript')}.")


@verify.command()
@project_argument
@click.option("--high", type=click.IntRange(1, 100), metavar="PERCENT", help="[default: as last time, or 50]")
@click.option("--medium", type=click.IntRange(1, 100), metavar="PERCENT", help="[default: as last time, or 20]")
@click.option("--low", type=click.IntRange(1, 100), metavar="PERCENT", help="[default: as last time, or 5]")
@click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), metavar="N", help="[default: a random one, which is recorded]"
)
@_dry_run_option
@json_option
def audit(project_path: Path, seed: int | None, dry_run: bool, as_json: bool, **rates: int | None) -> None:
    """Draw decisions for a second reviewer, by stratum of risk."""
    with Project(project_path) as project:
        percents = {stratum: rates[stratum] or last for stratum, last in audits.last_percents(project).items()}
        drawn = audits.draw(project, percents, seed, dry_run, terminal_progress())
    strata = {
        s.value: {
            "percent": percents[s],
            "decisions": drawn.sizes[s],
            "drawn_before": drawn.earlier[s],
            "drawn": drawn.picks[s],
        }
        for s in Stratum
    }
    show(
        as_json,
        {"drawn": sum(drawn.picks.values()), "strata": strata},
        drawn.sentence + " Nothing was stored." * dry_run,
    )


@verify.command()
@project_argument
@dataset_option
@click.option("--out", type=PATH, metavar="FILE", help=f"Also write it: {REPORT_KINDS}.")
@click.option("--anonymous", is_flag=True, help="Number the reviewers in place of their names.")
@json_option
def report(project_path: Path, dataset: str, out: Path | None, anonymous: bool, as_json: bool) -> None:
    """Report retention, reasons, agreement and the share of wrong decisions."""
    from earwitness.workflows.verify import results

    with Project(project_path) as project:
        found = results.of(project, dataset, terminal_progress())
        found = results.anonymous(found) if anonymous else found
        if out:
            results.write(project, found, out)
        show(as_json, results.as_json(project, found), results.verification_text(results.document(project, found)))


@verify.command()
@project_argument
@dataset_option
@json_option
def screen(project_path: Path, dataset: str, as_json: bool) -> None:
    """Make current revisions ready for the LLM screen, which `judge` then runs."""
    with Project(project_path) as project:
        study, added = screening.prepare(project, [dataset] if dataset else [], terminal_progress())
    told = f"Added {plural(added, 'transcript')}. Nothing was sent: run a judge on the study {quoted(study.name)}."
    show(as_json, {"study": study.name, "added": added}, told)


@verify.command("recordings")
@project_argument
@click.argument("folder", type=PATH)
@json_option
def recordings_(project_path: Path, folder: Path, as_json: bool) -> None:
    """Link the recordings in a folder to transcripts of the same name."""
    with Project(project_path) as project:
        count = recordings.link_folder(project, folder, terminal_progress())
    show(as_json, {"linked": count}, f"Linked {plural(count, 'recording')}.")


@verify.command("rules")
@project_argument
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="SETTING=NUMBER",
    callback=pairs(values=float),
    help="A threshold, medium_from or high_from.",
)
@click.option("--points", multiple=True, metavar="KIND=NUMBER", callback=pairs(values=int), help="Points of risk.")
@click.option("--name", "names", multiple=True, metavar="NAME", help="Adds a name that counts as personal data.")
@json_option
def rules_(
    project_path: Path, settings: dict[str, float], points: dict[str, int], names: tuple[str, ...], as_json: bool
) -> None:
    """Show or change the thresholds and the risk rule."""
    kinds: dict[str, Any] = {each.name: each.type for each in fields(Thresholds) if each.metadata} | {
        "medium_from": int,
        "high_from": int,
    }
    for given, known in ((settings, kinds), (points, POINT_LABELS)):
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"{quoted(unknown[0])} is not {listed(known, 'or', limit=20)}.")
    if odd := [name for name, value in settings.items() if kinds[name] is int and not value.is_integer()]:
        raise InputError(f"{odd[0]} must be a whole number.")
    values = {name: kinds[name](value) for name, value in settings.items()}
    edges = {name: values.pop(name) for name in ("medium_from", "high_from") if name in values}
    with Project(project_path) as project:
        found = rules.load(project)
        if values or edges or points or names:
            limits = replace(found.thresholds, names=tuple(dict.fromkeys([*found.thresholds.names, *names])), **values)
            rules.save(project, found := replace(found, thresholds=limits, points={**found.points, **points}, **edges))
    lines = [f"{name}: {value}" for name, value in asdict(found.thresholds).items() if name != "names"]
    lines += [f"Names: {listed(found.thresholds.names) or 'none'}", f"Reasons: {listed(found.reasons, limit=50)}"]
    show(as_json, asdict(found), "\n".join([found.rule, *lines]))

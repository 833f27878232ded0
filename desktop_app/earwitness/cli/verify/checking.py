"""Commands that check transcripts, and audit and report on the decisions."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from earwitness.cli.output import (
    PATH,
    dataset_option,
    dry_run_option,
    json_option,
    pairs,
    project_argument,
    report_option,
    show,
    terminal_progress,
)
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.verify.finding import Finding
from earwitness.domain.verify.review_rules import Stratum
from earwitness.domain.words import listed, plural, quoted
from earwitness.workflows.project import Project
from earwitness.workflows.verify import audit, recordings, rules, scan, screen


@click.group()
def verify() -> None:
    """Check transcripts, decide on them, and audit the decisions."""


def finding_json(summary: TranscriptSummary, finding: Finding) -> dict[str, Any]:
    """Returns a finding as JSON. Scripts depend on these keys."""
    return {
        "dataset": summary.dataset,
        "transcript": summary.id,
        "kind": finding.kind,
        "turns": finding.turns,
        "reason": finding.reason,
        "span": finding.span,
    }


def finding_line(summary: TranscriptSummary, finding: Finding) -> str:
    """Returns a finding as a line for a terminal."""
    return f"{summary.dataset}/{summary.id}  {finding.kind}  {finding.place}: {finding.reason}"


@verify.command("scan")
@project_argument
@dataset_option
@json_option
def scan_(project_path: Path, dataset: str, as_json: bool) -> None:
    """Run the automatic checks. They decide nothing."""
    with Project(project_path) as project:
        scan.scan(project, terminal_progress())
        found = list(scan.open_findings(project, [dataset] if dataset else []))
    entries = [finding_json(summary, finding) for summary, finding in found]
    lines = [finding_line(summary, finding) for summary, finding in found]
    transcripts = {summary.key for summary, _ in found}
    total = f"{plural(len(found), 'finding')} in {plural(len(transcripts), 'transcript')}."
    show(as_json, {"findings": entries}, "\n".join([*lines, total]))


@verify.command("audit")
@project_argument
@click.option("--high", type=click.IntRange(1, 100), metavar="PERCENT", help="[default: as last time, or 50]")
@click.option("--medium", type=click.IntRange(1, 100), metavar="PERCENT", help="[default: as last time, or 20]")
@click.option("--low", type=click.IntRange(1, 100), metavar="PERCENT", help="[default: as last time, or 5]")
@click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), metavar="N", help="[default: a random one, which is recorded]"
)
@dry_run_option
@json_option
def audit_(project_path: Path, seed: int | None, dry_run: bool, as_json: bool, **rates: int | None) -> None:
    """Draw decisions for a second reviewer, by stratum of risk."""
    with Project(project_path) as project:
        percents = {stratum: rates[stratum] or last for stratum, last in audit.last_percents(project).items()}
        drawn = audit.draw(project, percents, seed, dry_run, terminal_progress())
    strata = {}
    for stratum in Stratum:
        strata[stratum.value] = {
            "percent": percents[stratum],
            "decisions": drawn.sizes[stratum],
            "drawn_before": drawn.earlier[stratum],
            "drawn": drawn.picks[stratum],
        }
    told = f"{drawn.sentence} Nothing was stored." if dry_run else drawn.sentence
    show(as_json, {"drawn": sum(drawn.picks.values()), "strata": strata}, told)


@verify.command()
@project_argument
@dataset_option
@report_option
@click.option("--anonymous", is_flag=True, help="Number the reviewers in place of their names.")
@json_option
def report(project_path: Path, dataset: str, out: Path | None, anonymous: bool, as_json: bool) -> None:
    """Report retention, reasons, agreement and the share of wrong decisions."""
    from earwitness.workflows.verify import results

    with Project(project_path) as project:
        found = results.of(project, dataset, terminal_progress())
        if anonymous:
            found = results.anonymous(found)
        if out:
            results.write(project, found, out)
        show(as_json, results.as_json(project, found), results.verification_text(results.document(project, found)))


@verify.command("screen")
@project_argument
@dataset_option
@json_option
def screen_(project_path: Path, dataset: str, as_json: bool) -> None:
    """Make current revisions ready for the LLM screen, which `judge` then runs."""
    with Project(project_path) as project:
        study, added = screen.prepare(project, [dataset] if dataset else [], terminal_progress())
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
    with Project(project_path) as project:
        found = rules.change(project, settings, points, names)
    lines = [f"{name}: {value}" for name, value in asdict(found.thresholds).items() if name != "names"]
    lines += [f"Names: {listed(found.thresholds.names) or 'none'}", f"Reasons: {listed(found.reasons, limit=50)}"]
    show(as_json, asdict(found), "\n".join([found.rule, *lines]))

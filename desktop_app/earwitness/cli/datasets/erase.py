"""Commands that delete text for good."""

from pathlib import Path

import click

from earwitness.cli.output import dataset_option, json_option, project_argument, show, terminal_progress, warn
from earwitness.domain.words import listed
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.project import Project
from earwitness.workflows.team.hub import overview
from earwitness.workflows.verify import deciding

_yes_option = click.option("--yes", is_flag=True, help="Do it. Without this, it only says what would be erased.")


@click.group()
def erase() -> None:
    """Delete text from the project for good."""


@erase.command()
@project_argument
@click.argument("name")
@dataset_option
@_yes_option
@json_option
def person(project_path: Path, name: str, dataset: str, yes: bool, as_json: bool) -> None:
    """Withdraw a participant: all their transcripts, and any copies."""
    with Project(project_path) as project:
        plan = erasure_plan.plan_withdrawal(project, name, (), dataset, terminal_progress())
        _carry_out(project, plan, yes, as_json)


@erase.command()
@project_argument
@click.argument("name", metavar="TRANSCRIPT")
@dataset_option
@_yes_option
@json_option
def transcript(project_path: Path, name: str, dataset: str, yes: bool, as_json: bool) -> None:
    """Withdraw one transcript, and any copies."""
    with Project(project_path) as project:
        keys = [deciding.find(project, name, dataset).key]
        plan = erasure_plan.plan_withdrawal(project, keys=keys, progress=terminal_progress())
        _carry_out(project, plan, yes, as_json)


@erase.command()
@project_argument
@click.argument("name", metavar="TRANSCRIPT")
@click.option("--phrase", "phrases", multiple=True, metavar="TEXT", help="[default: all that was redacted in it]")
@click.option("--everywhere", is_flag=True, help="From every transcript that holds them.")
@click.option("--doubtful", is_flag=True, help="From the doubtful places too, which are listed without it.")
@dataset_option
@_yes_option
@json_option
def words(
    project_path: Path,
    name: str,
    phrases: tuple[str, ...],
    everywhere: bool,
    doubtful: bool,
    dataset: str,
    yes: bool,
    as_json: bool,
) -> None:
    """Make a redaction permanent."""
    with Project(project_path) as project:
        key = deciding.find(project, name, dataset).key
        plan = erasure_plan.plan_redaction(project, key, phrases, everywhere, terminal_progress())
        if doubtful:
            choices = {place.setting: True for place in plan.doubtful}
            plan = erasure_plan.plan_redaction(project, key, phrases, everywhere, terminal_progress(), choices)
        _carry_out(project, plan, yes, as_json)


def _not_on_hubs(project: Project) -> list[str]:
    pending = [f"{each} Run: earwitness hub sync" for each in overview.not_yet_removed(project)]
    warn(pending)
    return pending


def _carry_out(project: Project, plan: erasure_plan.ErasurePlan, yes: bool, as_json: bool) -> None:
    if yes:
        erasing.erase(project, plan, terminal_progress())
    pending = _not_on_hubs(project) if yes else []
    doubtful = []
    for place in plan.doubtful:
        doubtful.append(
            {"place": place.where, "text": str(place.excerpt), "reason": place.doubt.reason, "erased": place.is_erased}
        )
    document = {
        "erased": yes,
        "transcripts": [{"dataset": summary.dataset, "transcript": summary.id} for summary in plan.transcripts],
        "revisions": plan.revisions,
        "items": plan.items,
        "ratings": plan.ratings,
        "notes": plan.notes,
        "holders": plan.holders,
        "warnings": pending,
        "doubtful": doubtful,
    }
    outcome = "Done." if yes else "Nothing has been erased: add --yes. It cannot be undone."
    lines = [
        f"{plan.summary} {outcome}",
        f"Transcripts: {listed(summary.id for summary in plan.transcripts)}.",
        *plan.notes,
        *(f"  {'Goes' if each.is_erased else 'Stays'}: {each.where}: {each.excerpt}" for each in plan.doubtful),
        "Still held outside the project:",
    ]
    lines += [f"  {holder}" for holder in plan.holders]
    show(as_json, document, "\n".join(lines))


@erase.command()
@project_argument
@json_option
def finish(project_path: Path, as_json: bool) -> None:
    """Rewrite the file, after an erasure that was interrupted."""
    with Project(project_path) as project:
        erasing.finish(project)
    show(as_json, {"finished": True}, "The file has been rewritten, and holds nothing that was deleted.")


@erase.command("list")
@project_argument
@json_option
def list_(project_path: Path, as_json: bool) -> None:
    """List past erasures, and what outside the project still held the text."""
    with Project(project_path) as project:
        found = erasing.past(project)
        _not_on_hubs(project)
    lines = []
    for erasure in found:
        lines.append(f"{erasure.created}  {erasure.summary}")
        lines += [f"  {holder}" for holder in erasure.holders]
    show(as_json, {"erasures": [each._asdict() for each in found]}, "\n".join(lines) or "Nothing has been erased.")

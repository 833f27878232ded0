"""Commands that release a dataset, and that erase from it."""

from dataclasses import asdict
from pathlib import Path

import click

from earwitness.cli.output import PATH, json_option, project_argument, show, terminal_progress, warn
from earwitness.domain.release import ExportOptions, Format
from earwitness.domain.words import listed, plural
from earwitness.workflows import browsing
from earwitness.workflows.datasets import erasing, erasure_plan, selection
from earwitness.workflows.project import Project
from earwitness.workflows.verify import deciding

dataset_option = click.option("--dataset", default="", metavar="NAME", help="Only this dataset.")
_yes_option = click.option("--yes", is_flag=True, help="Do it. Without this, it only says what would be erased.")


@click.command()
@project_argument
@click.option("--dataset", required=True, metavar="NAME")
@click.option(
    "--format", "kind", type=click.Choice([each.value for each in Format]), default="jsonl", show_default=True
)
@click.option("--out", required=True, type=PATH, metavar="PATH")
@click.option("--all", "everything", is_flag=True, help="Include transcripts that no reviewer has accepted.")
@click.option("--ratings", is_flag=True, help="Attach the ratings.")
@click.option("--split", is_flag=True, help="Hold out each person's latest interviews.")
@click.option("--anonymous", is_flag=True, help="Replace ids and names by codes, and leave metadata out.")
@click.option("--release", "name", default="", metavar="NAME", help="[default: v1, v2, ...]")
@json_option
def export(project_path: Path, dataset: str, kind: str, out: Path, name: str, as_json: bool, **flags: bool) -> None:
    """Write a dataset's accepted transcripts as a release, with a manifest and a card."""
    from earwitness.workflows.datasets import exporting

    with Project(project_path) as project:
        written = exporting.export(
            project, dataset, out, ExportOptions(Format(kind), **flags), name, terminal_progress()
        )
    release, manifest = written.release, written.manifest
    warn(manifest["warnings"])
    document = {"exported": release.transcripts, "out": str(out), "release": release.name}
    show(as_json, document | {key: manifest[key] for key in ("left_out", "changes", "warnings")}, written.sentence)


@click.command()
@project_argument
@dataset_option
@json_option
def releases(project_path: Path, dataset: str, as_json: bool) -> None:
    """List what has been exported."""
    entries, lines = [], []
    with Project(project_path) as project:
        for each in browsing.named_datasets(project, [dataset] if dataset else []):
            for release in selection.past(project, each.name):
                changes, names = selection.contents(project, release)
                held = [
                    {"id": name, "exported_as": alias}
                    for key, (name, alias) in names.items()
                    if name and key not in changes.removed
                ]
                entries.append(asdict(release) | {"exported": release.transcripts, "transcripts": held})
                lines.append(
                    f"{each.name} {release.name}: {plural(release.transcripts, 'transcript')} in "
                    f"{release.path}. {changes}"
                )
    show(as_json, {"releases": entries}, "\n".join(lines) or "Nothing has been exported.")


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
        _carry_out(project, erasure_plan.plan_withdrawal(project, name, (), dataset, terminal_progress()), yes, as_json)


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
        _carry_out(
            project, erasure_plan.plan_withdrawal(project, keys=keys, progress=terminal_progress()), yes, as_json
        )


@erase.command()
@project_argument
@click.argument("name", metavar="TRANSCRIPT")
@click.option("--phrase", "phrases", multiple=True, metavar="TEXT", help="[default: all that was redacted in it]")
@click.option("--everywhere", is_flag=True, help="From every transcript that holds them.")
@dataset_option
@_yes_option
@json_option
def words(
    project_path: Path, name: str, phrases: tuple[str, ...], everywhere: bool, dataset: str, yes: bool, as_json: bool
) -> None:
    """Make a redaction permanent."""
    with Project(project_path) as project:
        key = deciding.find(project, name, dataset).key
        _carry_out(
            project, erasure_plan.plan_redaction(project, key, phrases, everywhere, terminal_progress()), yes, as_json
        )


def _carry_out(project: Project, plan: erasure_plan.Plan, yes: bool, as_json: bool) -> None:
    if yes:
        erasing.erase(project, plan, terminal_progress())
    document = {
        "erased": yes,
        "transcripts": [{"dataset": summary.dataset, "transcript": summary.id} for summary in plan.transcripts],
        **{name: getattr(plan, name) for name in ("revisions", "items", "ratings", "notes", "holders")},
    }
    lines = [f"{plan.summary} {'Done.' if yes else 'Nothing has been erased: add --yes. It cannot be undone.'}"]
    lines += [f"Transcripts: {listed(summary.id for summary in plan.transcripts)}.", *plan.notes]
    show(as_json, document, "\n".join([*lines, "Still held outside the project:", *(f"  {h}" for h in plan.holders)]))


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
    lines = [line for each in found for line in (f"{each.created}  {each.summary}", *(f"  {h}" for h in each.holders))]
    show(as_json, {"erasures": [each._asdict() for each in found]}, "\n".join(lines) or "Nothing has been erased.")

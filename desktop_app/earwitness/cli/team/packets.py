"""Commands that send work to other machines and merge it back."""

from pathlib import Path

import click

from earwitness.cli.output import (
    PATH,
    dataset_option,
    dry_run_option,
    files_argument,
    json_option,
    project_argument,
    show,
    study_argument,
    terminal_progress,
    warn,
)
from earwitness.domain.errors import InputError
from earwitness.domain.team.packet import WEB_SUFFIX, is_web_page
from earwitness.domain.words import plural
from earwitness.workflows.datasets.deidentify import leftovers
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies
from earwitness.workflows.team.packets import conflicts, making, merging
from earwitness.workflows.verify import scan

_KEYS = {"name": "rater", "path": "file", "out": "still_out"}


@click.group()
def packet() -> None:
    """Give people their share of the work as a file, and merge what they send back."""


@packet.command()
@project_argument
@study_argument
@click.option("--rater", default="", metavar="NAME")
@click.option("--all", "everyone", is_flag=True, help="One for each person, into the folder that --out names.")
@click.option("--out", required=True, type=PATH, metavar="FILE")
@click.option("--web", is_flag=True, help="With --all: make pages for a browser.")
@click.option(
    "--passphrase",
    prompt=True,
    prompt_required=False,
    hide_input=True,
    confirmation_prompt=True,
    help="Encrypt a page for a browser. With no value, it is asked for.",
)
@json_option
def create(
    project_path: Path,
    study_name: str,
    rater: str,
    everyone: bool,
    out: Path,
    web: bool,
    passphrase: str | None,
    as_json: bool,
) -> None:
    """Write a rater's blind items to a packet. One whose name ends in .html is rated in a browser."""
    if bool(rater) == everyone:
        raise click.UsageError("Give either --rater or --all.")
    if everyone and is_web_page(out):
        raise click.UsageError("With --all, --out names a folder. Add --web to fill it with pages for a browser.")
    if rater and web and not is_web_page(out):
        raise click.UsageError(f"The name of a page for a browser must end in {WEB_SUFFIX}.")
    if passphrase == "":  # An unset variable in a script must not send the items out unencrypted.
        raise click.UsageError("The passphrase is empty.")
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        left = leftovers.in_study(project, study)
        warn(leftovers.cautions(left, "The study's items hold"))
        warnings = making.already_out(project, study, [rater] if rater else [])
        if everyone:
            made = making.create_all(project, study, out, (), terminal_progress(), web, passphrase or "")
        else:
            making.create(project, study, rater, out, passphrase or "")
            made = {rater: out}
        warnings += making.cautions(project, study)
        warn(warnings)
    document = {
        "packets": [{"rater": name, "file": str(path)} for name, path in made.items()],
        "warnings": warnings,
        "leftovers": leftovers.as_json(left),
    }
    show(as_json, document, "\n".join(f"Wrote the packet for {name} to {path}." for name, path in made.items()))


@packet.command()
@project_argument
@click.option("--reviewers", required=True, metavar="A,B,C")
@click.option("--out", required=True, type=PATH, metavar="FOLDER")
@click.option("--size", type=click.IntRange(1), metavar="N", help="Transcripts for each. [default: share them all]")
@click.option("--audit", is_flag=True, help="Deal what has been drawn for audit.")
@dataset_option
@json_option
def deal(
    project_path: Path, reviewers: str, out: Path, size: int | None, audit: bool, dataset: str, as_json: bool
) -> None:
    """Deal transcripts into verification packets that do not overlap."""
    with Project(project_path) as project:
        names = reviewers.split(",")
        progress = terminal_progress()
        scan.scan(project, progress)  # Hands are dealt by risk.
        left = making.identifiers_in(project, making.hands(project, names, size, audit, dataset), progress)
        warn(leftovers.cautions(left, "These transcripts hold"))
        made = making.deal(project, names, out, size, audit, dataset, progress)
    entries = [{"reviewer": name, "file": str(path), "transcripts": count} for name, (path, count) in made.items()]
    lines = [f"{name}: {plural(count, 'transcript')} in {path}" for name, (path, count) in made.items()]
    show(as_json, {"packets": entries, "leftovers": leftovers.as_json(left)}, "\n".join(lines))


@packet.command()
@click.argument("packet_path", metavar="PACKET", type=PATH)
@click.option("--out", required=True, type=PATH, metavar="FILE")
@json_option
def send(packet_path: Path, out: Path, as_json: bool) -> None:
    """Write the work in a packet to a small file for the lead."""
    with Project(packet_path) as project:
        count = making.send_back(project, out)
        warn(making.held_back(project))
    show(as_json, {"sent": count, "out": str(out)}, f"Wrote {plural(count, 'record')} to {out}.")


@packet.command()
@project_argument
@files_argument
@dry_run_option
@json_option
def merge(project_path: Path, files: tuple[Path, ...], dry_run: bool, as_json: bool) -> None:
    """Merge packets, or the files that they sent back. If any is refused, none is merged."""
    with Project(project_path) as project:
        result = merging.merge(project, files, dry_run, terminal_progress())
    if result.refused:
        raise InputError("\n".join(result.refused.values()))
    warnings: list[str] = []
    for file in result.files:
        warnings += file.warnings
    warn(warnings)
    entries = [{"file": file.file, "rater": file.rater, "counts": dict(+file.added)} for file in result.files]
    document = {"added": result.added, "conflicts": result.conflicts, "files": entries, "warnings": warnings}
    show(as_json, document, f"{result.sentence} Nothing was stored." if dry_run else result.sentence)


@packet.command("list")
@project_argument
@json_option
def list_(project_path: Path, as_json: bool) -> None:
    """List the packets given out, and what remains to be dealt."""
    with Project(project_path) as project:
        found = making.sent(project)
        left = {kind: len(making.undealt(project, kind == "audit")) for kind in ("review", "audit")}
    entries = []
    lines = []
    for sent in found:
        entries.append({_KEYS.get(key, key): value for key, value in sent._asdict().items()})
        work = sent.study or f"{sent.kind}: {sent.out:,} out, {sent.returned:,} returned"
        back = f"merged {sent.merged[:10]}" if sent.merged else "nothing back yet"
        lines.append(f"{sent.id}  {sent.name}  {work}  {back}")
    lines.append(f"Not dealt: {left['review']:,} to review, {left['audit']:,} to audit.")
    show(as_json, {"packets": entries, "undealt": left}, "\n".join(lines))


@packet.command()
@project_argument
@click.argument("packet_id", metavar="ID")
@json_option
def recall(project_path: Path, packet_id: str, as_json: bool) -> None:
    """Free the transcripts that are still out in a packet, to deal them again."""
    with Project(project_path) as project:
        count = making.recall(project, packet_id)
    show(as_json, {"recalled": count}, f"Recalled {plural(count, 'transcript')}.")


@packet.command("conflicts")
@project_argument
@json_option
def conflicts_(project_path: Path, as_json: bool) -> None:
    """List what merging left in two versions."""
    with Project(project_path) as project:
        found = conflicts.open_conflicts(project)
    entries = []
    lines = []
    for conflict in found:
        entries.append({"id": conflict.id, "kind": conflict.kind, "about": conflict.title, "choices": conflict.choices})
        lines.append(f"{conflict.id}  {conflict.title}")
        lines += [f"  {number}. {choice}" for number, choice in enumerate(conflict.choices, 1)]
    show(as_json, {"conflicts": len(found), "open": entries}, "\n".join(lines) or "There are none.")


@packet.command()
@project_argument
@click.argument("conflict", metavar="ID")
@click.argument("choice", type=int)
@click.option("--lead", required=True, metavar="NAME")
@json_option
def settle(project_path: Path, conflict: str, choice: int, lead: str, as_json: bool) -> None:
    """Choose one side of a conflict, by its number."""
    with Project(project_path) as project:
        conflicts.settle(project, conflict, choice - 1, lead)
        left = len(conflicts.open_conflicts(project))
    show(as_json, {"conflicts": left}, f"Settled. {plural(left, 'conflict is', 'conflicts are')} left.")

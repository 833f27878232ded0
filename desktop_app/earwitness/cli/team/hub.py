"""Commands for a hub: serving one, publishing work on it, and fetching what comes back."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import click

from earwitness.cli.output import (
    PATH,
    dataset_option,
    dry_run_option,
    json_option,
    project_argument,
    say,
    show,
    study_argument,
    terminal_progress,
    warn,
)
from earwitness.domain.errors import HubError, InputError
from earwitness.domain.team.crowd import MOST_PEOPLE, Crowd
from earwitness.domain.team.hub_links import TOKEN_VARIABLE, clean_address, clean_lead_token
from earwitness.domain.team.hub_messages import DEFAULT_PORT
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.team.publication import DEFAULT_BATCH, Publication
from earwitness.domain.words import plural, quoted
from earwitness.hub import serving
from earwitness.workflows.datasets.deidentify import leftovers
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies
from earwitness.workflows.team.hub import leaving, lots, overview, publishing, syncing
from earwitness.workflows.team.hub.overview import Overview
from earwitness.workflows.team.hub.syncing import Synced
from earwitness.workflows.team.packets import making
from earwitness.workflows.user_settings import user_folder

_address_option = click.option("--hub", "address", required=True, metavar="URL")
_days_option = click.option(
    "--expires", "days", type=click.IntRange(0, 3650), metavar="DAYS", help="When the links stop working. 0: never."
)
_rater_option = click.option("--rater", required=True, metavar="NAME", help="A person, or crowd for the crowd's link.")


def _work_arguments(command: Callable[..., None]) -> Callable[..., None]:
    """Adds what names a publication."""
    for add in (
        click.option("--audit", "kind", flag_value="audit", help="Auditing, in place of a study."),
        click.option("--review", "kind", flag_value="review", help="Reviewing, in place of a study."),
        click.argument("study_name", metavar="[STUDY]", default=""),
        project_argument,
    ):
        command = add(command)
    return command


def _published(project: Project, study_name: str, kind: str | None) -> Publication:
    if bool(study_name) == bool(kind):
        raise click.UsageError("Name a study, or give --review or --audit.")
    study = studies.named(project, study_name) if study_name else None
    found = overview.find(project, PacketKind(kind) if kind else PacketKind.RATING, study)
    if found is None:
        raise InputError(f"{quoted(study.name) if study else 'That work'} is not on a hub.")
    return found


def _links(found: Overview) -> list[dict[str, str]]:
    return [{"rater": holder.name, "url": holder.url} for holder in found.holders if holder.url]


def _lines(found: Overview) -> list[str]:
    return [
        found.sentence,
        *(f"  {each.name}  {each.url}  {each.progress}  {each.remark}".rstrip() for each in found.holders),
    ]


def _show_links(project: Project, publication: Publication, as_json: bool, more: dict[str, Any]) -> None:
    found = overview.of(project, publication)
    show(as_json, {"links": _links(found), **more}, "\n".join(_lines(found)))


def _tell_the_hub(project: Project, publication: Publication, as_json: bool) -> None:
    synced = syncing.sync(project, terminal_progress())
    warn(synced.warnings)
    if publication.id in synced.failures:
        raise HubError(f"{synced.failures[publication.id]} The change is saved, and takes effect with the next sync.")
    _show_links(project, publication, as_json, {"warnings": synced.warnings})


@click.group()
def hub() -> None:
    """Give people links to their work, and have it come back by itself."""


@hub.command()
@click.option(
    "--database",
    default="",
    envvar="EARWITNESS_HUB_DATABASE",
    metavar="FILE|URL",
    help="An SQLite file, or postgresql://… [default: hub.sqlite, with your settings]",
)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(0, 65535), metavar="N")
@click.option("--behind-proxy", is_flag=True, help="A proxy with HTTPS is in front, so any --host may be used.")
@click.option("--new-token", is_flag=True, help="Replace the lead's token.")
@json_option
def serve(database: str, host: str, port: int, behind_proxy: bool, new_token: bool, as_json: bool) -> None:
    """Run a hub, until it is interrupted."""

    def ready(address: str, token: str) -> None:
        text = f"The hub is at {address}"
        if token:
            text += f"\nThe lead's token is shown only this once. Keep it as you would a password:\n{token}"
        show(as_json, {"url": address, "token": token or None}, text)

    where = database or str(user_folder() / "hub.sqlite")
    if not database:
        say(f"Its database is {where}", err=True)
    serving.serve(
        serving.Options(where, host, port, behind_proxy, os.environ.get(TOKEN_VARIABLE, ""), new_token), ready
    )


@hub.command()
@click.argument("address", metavar="URL")
@json_option
def login(address: str, as_json: bool) -> None:
    """Ask for the lead's token, and keep it in the system's keyring."""
    address = clean_address(address)
    token = clean_lead_token(click.prompt("The lead's token", hide_input=True, err=True))
    if not publishing.log_in(address, token):
        raise InputError(f"The token is right, but this computer has no keyring to keep it in. Set {TOKEN_VARIABLE}.")
    show(as_json, {"hub": address}, "The token is kept.")


@hub.command()
@project_argument
@study_argument
@_address_option
@click.option("--crowd", "people", type=click.IntRange(1, MOST_PEOPLE), metavar="N", help="One link for N people.")
@click.option("--per-item", type=click.IntRange(1), metavar="N", help="Raters from the crowd for each item.")
@click.option("--consent", type=click.File(encoding="utf-8-sig"), metavar="FILE", help="What the crowd must agree to.")
@click.option("--code", metavar="TEXT", help="The completion code. [default: one is made]")
@click.option("--minutes", type=int, metavar="N", help="Without an answer, after which a share is offered again.")
@click.option("--pass-mark", "pass_percent", type=int, metavar="PERCENT", help="Of the answers to gold items.")
@_days_option
@dry_run_option
@json_option
def publish(
    project_path: Path,
    study_name: str,
    address: str,
    consent: IO[str] | None,
    days: int | None,
    dry_run: bool,
    as_json: bool,
    **about_crowd: int | str | None,
) -> None:
    """Put a study's blind items on a hub, and print a link for each person."""
    chosen: dict[str, Any] = {name: value for name, value in about_crowd.items() if value is not None}
    if consent:
        try:
            chosen["consent"] = consent.read()
        except UnicodeDecodeError:
            raise InputError("save it as plain text, in UTF-8.", file=consent.name) from None
        if not chosen["consent"].strip():
            raise InputError("it is empty.", file=consent.name)
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        crowd = None
        if chosen:
            standing = lots.crowd_of(project, study)
            if standing is None and "people" not in chosen:
                raise click.UsageError("Those options are for a crowd. Add --crowd.")
            crowd = (standing._replace(per_item=0) if standing else Crowd(0))._replace(**chosen)
        progress = terminal_progress()
        left = leaving.of(project, study, crowd, progress)
        for line in ("This goes to the hub:", *(f"  {point}" for point in left.points), leaving.STAYS):
            say(line, err=True)
        warn(left.cautions)
        more = {"leaves": left.points, "warnings": left.cautions, "leftovers": leftovers.as_json(left.leftovers)}
        if dry_run:
            show(as_json, {"links": [], **more}, "Nothing was published.")
            return
        publication, synced = publishing.publish(project, study, address, crowd, days, progress)
        warn(synced.warnings)
        more["warnings"] = left.cautions + synced.warnings
        settled = lots.crowd_of(project, study)
        _show_links(project, publication, as_json, {**more, "code": settled.code if settled else None})
        if settled and not as_json:
            say(f"The completion code is {settled.code}")


@hub.command()
@project_argument
@_address_option
@click.option("--reviewers", required=True, metavar="A,B,C")
@click.option("--size", default=DEFAULT_BATCH, show_default=True, type=click.IntRange(1, 1000), help="Of each batch.")
@click.option("--audit", is_flag=True, help="Deal what has been drawn for audit.")
@dataset_option
@_days_option
@json_option
def deal(
    project_path: Path,
    address: str,
    reviewers: str,
    size: int,
    audit: bool,
    dataset: str,
    days: int | None,
    as_json: bool,
) -> None:
    """Let reviewers take batches of whole transcripts from a hub, and print a link for each."""
    with Project(project_path) as project:
        names = reviewers.split(",")
        progress = terminal_progress()
        left = making.identifiers_in(project, making.hands(project, names, None, audit, dataset), progress)
        warn(leftovers.cautions(left, "These transcripts hold"))
        publication, synced = publishing.deal(project, names, address, size, audit, dataset, days, progress)
        warn(synced.warnings)
        _show_links(project, publication, as_json, {"warnings": synced.warnings, "leftovers": leftovers.as_json(left)})


def _show_merged(synced: Synced, as_json: bool, text: str) -> None:
    warn(synced.warnings)
    people = [{"rater": each.rater, "counts": dict(+each.added)} for each in synced.merged]
    document = {"added": synced.added, "conflicts": synced.conflicts, "people": people, "warnings": synced.warnings}
    show(as_json, document, text)


@hub.command()
@project_argument
@json_option
def sync(project_path: Path, as_json: bool) -> None:
    """Merge the work that has come in, and send the hub whatever has changed."""
    with Project(project_path) as project:
        if not overview.on_hubs(project):
            raise InputError("it has nothing on a hub. Publish a study first.", file=project_path.name)
        synced = syncing.sync(project, terminal_progress())
        if synced.failures:
            warn([*synced.warnings, *overview.not_yet_removed(project)])
            merged = [synced.sentence] if synced.added else []
            raise HubError("\n".join([*overview.named_failures(project, synced.failures), *merged]))
    _show_merged(synced, as_json, synced.sentence)


@hub.command()
@project_argument
@json_option
def status(project_path: Path, as_json: bool) -> None:
    """List what is on a hub, with each link and its progress, as of the last sync."""
    with Project(project_path) as project:
        found = [overview.of(project, publication) for publication in overview.on_hubs(project)]
        pending = overview.not_yet_removed(project)
    warn(pending)
    entries = []
    lines = []
    for each in found:
        publication = each.publication
        entries.append(
            {
                "work": each.title.strip("“”"),
                "kind": publication.kind,
                "hub": publication.address,
                "closed": publication.is_closed,
                "expires": publication.expires or None,
                "links": _links(each),
            }
        )
        lines += _lines(each)
    show(as_json, {"published": entries, "warnings": pending}, "\n".join(lines) or "Nothing is on a hub.")


@hub.command()
@_work_arguments
@json_option
def close(project_path: Path, study_name: str, kind: str | None, as_json: bool) -> None:
    """Stop the links from working. Those of a crowd who have begun may finish."""
    with Project(project_path) as project:
        publication = _published(project, study_name, kind)
        publishing.set_closed(project, publication, True)
        _tell_the_hub(project, publication, as_json)


@hub.command("open")
@_work_arguments
@json_option
def open_(project_path: Path, study_name: str, kind: str | None, as_json: bool) -> None:
    """Let the links of closed work be used again."""
    with Project(project_path) as project:
        publication = _published(project, study_name, kind)
        publishing.set_closed(project, publication, False)
        _tell_the_hub(project, publication, as_json)


@hub.command()
@_work_arguments
@_rater_option
@click.option("--renew", is_flag=True, help="Give a new link in its place.")
@json_option
def revoke(project_path: Path, study_name: str, kind: str | None, rater: str, renew: bool, as_json: bool) -> None:
    """End one link. The work that has arrived stays."""
    with Project(project_path) as project:
        publication = _published(project, study_name, kind)
        publishing.replace_link(project, overview.of(project, publication).holder(rater).link.share, not renew)
        _tell_the_hub(project, publication, as_json)


@hub.command()
@_work_arguments
@click.option("--forget", is_flag=True, help="Only stop syncing, for a hub that is gone for good.")
@click.option("--anyway", is_flag=True, help="Even if the merge has refused some of the work there.")
@json_option
def remove(project_path: Path, study_name: str, kind: str | None, forget: bool, anyway: bool, as_json: bool) -> None:
    """Merge the last of the work, and then delete all of it from the hub."""
    with Project(project_path) as project:
        if forget and not study_name and not kind:  # A deleted study has no name to give.
            for publication in overview.on_hubs(project):
                publishing.forget(project, publication)
        elif forget:
            publishing.forget(project, _published(project, study_name, kind))
        else:
            try:
                synced = publishing.take_down(
                    project, _published(project, study_name, kind), terminal_progress(), anyway
                )
            except publishing.UnmergedError as error:
                raise HubError(f"{error} To go ahead, add --anyway.") from error
            _show_merged(synced, as_json, f"{synced.sentence} The hub has deleted this work.")
            return
    _show_merged(Synced(), as_json, "It is no longer synced. Whatever the hub still holds stays there.")


@hub.command("payments")
@project_argument
@study_argument
@click.option("--out", required=True, type=PATH, metavar="FILE")
@json_option
def payments_(project_path: Path, study_name: str, out: Path, as_json: bool) -> None:
    """Write a crowd's worker ids, with who has finished and who failed the gold items."""
    from earwitness.workflows.team.hub import payments

    with Project(project_path) as project:
        found, warnings = payments.export(project, studies.named(project, study_name), out, terminal_progress())
    warn(warnings)
    document = {"workers": [payment._asdict() for payment in found], "out": str(out), "warnings": warnings}
    show(as_json, document, f"Wrote {plural(len(found), 'worker')} to {out}: {payments.summary(found)}")

"""Commands that read and write transcripts."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from earwitness.cli.output import (
    PATH,
    files_argument,
    json_option,
    pairs,
    project_argument,
    show,
    show_doubts,
    show_failures,
    strict_option,
    terminal_progress,
    warn,
)
from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Column, Concern, Drop, ReadOptions
from earwitness.domain.transcripts.transcript import DEFAULT_DATASET, Origin, Role, Transcript
from earwitness.domain.words import plural, shortened
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing, importing, sources, undoing


def _columns(context: click.Context, option: click.Option, given: Sequence[str]) -> dict[Column, str]:
    """Parses each `--column` on its own, since two uses may have the same header, or none."""
    parse = pairs(values=Column, at_last=True)
    columns = {}
    for text in given:
        for header, use in parse(context, option, [text]).items():
            columns[use] = header
    return columns


def reads_files(command: Callable[..., int]) -> Callable[..., int]:
    """Gives a command the choices of the import dialog, as `files`, `metadata` and `options`."""

    @files_argument
    @click.option("--origin", type=click.Choice(["human", "generated"]), help="Who gave the answers.")
    @click.option("--interviewer-label", "interviewers", multiple=True, metavar="LABEL", help="Who interviews.")
    @click.option(
        "--role",
        "roles",
        multiple=True,
        metavar="LABEL=ROLE",
        callback=pairs(values=Role),
        help="interviewer, participant or other.",
    )
    @click.option(
        "--same", multiple=True, metavar="LABEL=LABEL", callback=pairs(), help="Joins the first label to the second."
    )
    @click.option("--not-speaker", "not_speakers", multiple=True, metavar="LABEL", help="Reads this label as speech.")
    @click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="HEADER=USE",
        callback=_columns,
        help=f"Uses: {', '.join(Column)}. With no header, no column has that use.",
    )
    @click.option("--split-at", multiple=True, metavar="LABEL", help="Starts a turn wherever LABEL: stands.")
    @click.option(
        "--drop", multiple=True, type=click.Choice([each.value for each in Drop]), help="Takes these out of the speech."
    )
    @click.option("--fill-speakers", is_flag=True, help="Gives a turn with no speaker to the last one.")
    @click.option(
        "--accept",
        multiple=True,
        type=click.Choice([each.value for each in Concern]),
        metavar="KIND",
        help="Ends doubts of this kind, keeping the reading. Each doubt names its kind.",
    )
    @click.option("--encoding", default="", metavar="NAME", help="The text encoding, where the guess is wrong.")
    @click.option("--metadata", type=PATH, metavar="FILE", help="A sheet of details, joined by id.")
    @wraps(command)
    def with_choices(files: tuple[Path, ...], metadata: Path | None, origin: str | None, **rest: Any) -> int:
        roles = dict.fromkeys(rest.pop("interviewers"), Role.INTERVIEWER) | rest.pop("roles")
        options = ReadOptions(
            origin=Origin(origin) if origin else None,
            encoding=rest.pop("encoding"),
            roles=roles,
            same=rest.pop("same"),
            not_speakers=rest.pop("not_speakers"),
            columns=rest.pop("columns"),
            split_at=rest.pop("split_at"),
            drop=tuple(map(Drop, rest.pop("drop"))),
            fill_speakers=rest.pop("fill_speakers"),
            accepted=tuple(map(Concern, rest.pop("accept"))),
        )
        return command(files=files, metadata=metadata, options=options, **rest)

    return with_choices


@click.command()
@reads_files
@strict_option
@json_option
def inspect(files: tuple[Path, ...], metadata: Path | None, options: ReadOptions, strict: bool, as_json: bool) -> int:
    """Show how files would be read, without storing anything."""
    found = sources.inspect(sources.Selection(files, metadata), options)
    warn(sources.routine(found.warnings, found.doubts))
    document = {
        "transcripts": [sources.as_json(transcript) for transcript in found.transcripts],
        "warnings": found.warnings,
        "accounts": [{"file": name, **account.as_json()} for name, account in found.accounts.items()],
        **show_failures(found.failed),
        **show_doubts(found.doubts, strict),
    }
    accounts = [f"{name}: {account}" for name, account in found.accounts.items()]
    show(as_json, document, "\n\n".join([*map(_glimpse, found.transcripts), "\n".join(accounts)]))
    return int(bool(found.failed))


def _glimpse(transcript: Transcript) -> str:
    lines = [f"  {turn.speaker or '?'} ({turn.role}): {shortened(turn.text, 80)}" for turn in transcript.turns[:4]]
    return "\n".join([f"{transcript.id}: {plural(len(transcript.turns), 'turn')}", *lines])


@click.command("import")
@project_argument
@reads_files
@click.option("--dataset", default=DEFAULT_DATASET, show_default=True, metavar="NAME")
@click.option("--update", is_flag=True, help="Make a new revision where a known id has different text.")
@click.option("--study", default="", metavar="NAME", help="Names the study that coded passages become.")
@click.option("--offsets", default="", metavar="WAY", help="How coded passages count characters, such as utf-16.")
@click.option("--whole", is_flag=True, help="Keeps coded texts as they are, and does not read them into turns.")
@strict_option
@json_option
def import_(
    project_path: Path,
    files: tuple[Path, ...],
    metadata: Path | None,
    options: ReadOptions,
    dataset: str,
    update: bool,
    study: str,
    offsets: str,
    whole: bool,
    strict: bool,
    as_json: bool,
) -> int:
    """Import files, folders and zip files, creating PROJECT if it is absent.

    A .qdpx, or the spans of Label Studio or Potato, also becomes a study.
    """
    from earwitness.workflows.passages import importing as coded

    if coded.are_coded(files):
        if metadata:
            raise click.UsageError("--metadata cannot be used with coded passages.")
        options = replace(options, offsets=offsets, whole=whole)
        with Project.for_import(project_path) as project:
            reading = coded.read(project, files, options, dataset, terminal_progress())
            doubts = show_doubts(reading.doubts, strict)
            stored = coded.store(project, reading, study, update, progress=terminal_progress())
        warn(stored.warnings)
        show(as_json, asdict(stored) | doubts, stored.sentence)
        return 0
    if study or offsets or whole:
        raise click.UsageError("--study, --offsets and --whole are for coded passages, and these have none.")
    selection = sources.Selection(files, metadata)
    if strict:
        show_doubts(sources.doubts_in(selection, options, terminal_progress()), strict)
    each = dict.fromkeys(selection.sources, options)
    with Project.for_import(project_path) as project:
        result = importing.import_selection(project, selection, each, dataset, update, progress=terminal_progress())
    warn(sources.routine(result.warnings, result.doubts))
    doubts = show_doubts(result.doubts, strict=False)
    show(as_json, asdict(result) | show_failures(result.failed) | doubts, result.sentence)
    return int(bool(result.failed))


@click.group()
def imports() -> None:
    """List and undo imports of transcripts."""


@imports.command("list")
@project_argument
@json_option
def list_(project_path: Path, as_json: bool) -> None:
    """List the imports, latest first."""
    with Project(project_path) as project:
        found = importing.past(project)
    lines = []
    for entry in found:
        in_doubt = f", {entry.in_doubt:,} in doubt" if entry.in_doubt else ""
        counts = f"{entry.added:,} added, {entry.updated:,} updated{in_doubt}"
        lines.append(f"{entry.id}  {entry.created}  {counts}  {entry.label}")
    show(as_json, {"imports": [entry._asdict() for entry in found]}, "\n".join(lines) or "There are no imports.")


@imports.command()
@project_argument
@click.argument("import_id", metavar="[ID]", default="")
@json_option
def undo(project_path: Path, import_id: str, as_json: bool) -> None:
    """Undo an import; with no ID, the latest."""
    with Project(project_path) as project:
        latest = importing.past(project)[:1]
        if not latest:
            raise InputError("there is no import to undo.", file=project_path.name)
        undone = undoing.undo(project, import_id or latest[0].id, terminal_progress())
    warn(undone.warnings)
    show(as_json, {"undone": undone.transcripts}, undone.sentence)


@click.command()
@project_argument
@click.argument("dataset")
@click.option("--topic", "topics", multiple=True, metavar="'TOPIC: SUBTOPIC; SUBTOPIC'", help="Replaces the topics.")
@click.option("--question", "questions", multiple=True, metavar="TEXT", help="Replaces the research questions.")
@json_option
def guide(project_path: Path, dataset: str, topics: tuple[str, ...], questions: tuple[str, ...], as_json: bool) -> None:
    """Show or set a dataset's interview guide and research questions."""
    with Project(project_path) as project:
        current = browsing.named_datasets(project, [dataset])[0].guide
        if topics or questions:
            outline = "\n".join(topic.replace(":", ";", 1).replace(";", "\n-") for topic in topics)
            current = browsing.guide_from_text(
                outline or browsing.guide_outline(current), "\n".join(questions or current.research_questions)
            )
            browsing.set_guide(project, dataset, current)
    text = "\n".join([browsing.guide_outline(current), *current.research_questions]).strip()
    show(as_json, asdict(current), text or "This dataset has no guide.")

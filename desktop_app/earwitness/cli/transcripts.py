"""Commands that read transcripts."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from earwitness.cli.output import PATH, json_option, project_argument, say, show, terminal_progress, warn
from earwitness.domain.reading import ReadOptions
from earwitness.domain.transcript import DEFAULT_DATASET, TEXT_FIELDS, Origin, Transcript
from earwitness.domain.words import plural, shortened
from earwitness.workflows import browsing, importing
from earwitness.workflows.project import Project

files_argument = click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
interviewer_option = click.option(
    "--interviewer-label", "interviewers", multiple=True, metavar="LABEL", help="The speaker who interviews."
)
encoding_option = click.option("--encoding", default="", help="The text encoding, where the guess is wrong.")


@click.command()
@files_argument
@interviewer_option
@encoding_option
@json_option
def inspect(files: tuple[Path, ...], interviewers: tuple[str, ...], encoding: str, as_json: bool) -> None:
    """Show how files would be read, without storing anything."""
    warnings: list[str] = []
    options = ReadOptions(None, interviewers, encoding)
    found = [transcript for path in files for transcript in importing.read(path, options, warnings.append)]
    warn(warnings)
    document = {"transcripts": [_json(transcript) for transcript in found], "warnings": warnings}
    show(as_json, document, "\n\n".join(map(_glimpse, found)))


def _json(transcript: Transcript) -> dict[str, Any]:
    details = transcript.details
    return {
        "id": transcript.id,
        "origin": details.origin,
        **{name: value for name in (*TEXT_FIELDS, "metadata") if (value := getattr(details, name))},
        "turns": [{k: v for k, v in turn._asdict().items() if v is not None} for turn in transcript.turns],
    }


def _glimpse(transcript: Transcript) -> str:
    lines = [f"  {turn.speaker or '?'} ({turn.role}): {shortened(turn.text, 80)}" for turn in transcript.turns[:4]]
    return "\n".join([f"{transcript.id}: {plural(len(transcript.turns), 'turn')}", *lines])


@click.command("import")
@project_argument
@files_argument
@click.option("--dataset", default=DEFAULT_DATASET, show_default=True, metavar="NAME")
@click.option("--origin", type=click.Choice(["human", "generated"]), help="Who gave the answers.")
@interviewer_option
@encoding_option
@click.option("--update", is_flag=True, help="Make a new revision where a known id has different text.")
@json_option
def import_(
    project_path: Path,
    files: tuple[Path, ...],
    dataset: str,
    origin: str | None,
    interviewers: tuple[str, ...],
    encoding: str,
    update: bool,
    as_json: bool,
) -> int:
    """Import transcripts, creating PROJECT if it is absent."""
    options = ReadOptions(Origin(origin) if origin else None, interviewers, encoding)
    with Project.for_import(project_path) as project:
        result = importing.import_files(project, files, options, dataset, update, progress=terminal_progress())
    warn(result.warnings)
    document = asdict(result)
    for failure in result.failed:
        say(f"Error: {failure.reason}", err=True)
        document.setdefault("error", failure.reason)
    show(as_json, document, result.sentence)
    return int(bool(result.failed))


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

"""Commands that listen to recordings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from earwitness.cli.output import (
    dataset_option,
    files_argument,
    json_option,
    project_argument,
    say,
    show,
    show_failures,
    terminal_progress,
    warn,
)
from earwitness.cli.verify.checking import finding_json, finding_line
from earwitness.domain.speech.hearing import clock
from earwitness.domain.transcripts.transcript import DEFAULT_DATASET
from earwitness.workflows.project import Project
from earwitness.workflows.speech import listening, recognising, transcribing
from earwitness.workflows.speech.recognising import Options
from earwitness.workflows.transcripts import browsing


def _model_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--download", "may_download", is_flag=True, help="Download the models, if they are not here yet."),
        click.option("--language", default="", metavar="CODE", help="Such as en or de.  [default: found by ear]"),
        click.option(
            "--speakers",
            type=click.IntRange(1, recognising.MOST_SPEAKERS),
            default=2,
            metavar="N",
            help="How many people speak, where no transcript says.  [default: 2]",
        ),
        click.option("--model", default=recognising.DEFAULT, metavar="NAME|FOLDER", show_default=True),
    ):
        command = option(command)
    return command


def _announced(options: Options) -> Options:
    if options.may_download and (missing := options.to_download()):
        say(f"Downloading {missing} from Hugging Face.", err=True)
    return options


@click.command()
@project_argument
@dataset_option
@click.option("--again", is_flag=True, help="Also those that this model has heard already.")
@_model_options
@json_option
def listen(project_path: Path, dataset: str, again: bool, as_json: bool, **options: Any) -> None:
    """Check transcripts against their recordings, on this computer. It changes no text."""
    with Project(project_path) as project:
        summaries = browsing.of_datasets(project, [dataset] if dataset else [])
        result = listening.listen(project, summaries, _announced(Options(**options)), terminal_progress(), again)
    entries = []
    lines = []
    for summary, finding in result.findings:
        assert finding.time
        heard = finding.suggestion.heard if finding.suggestion else ""
        entries.append(finding_json(summary, finding) | finding.time._asdict() | {"heard": heard})
        lines.append(
            f"{finding_line(summary, finding)} At {clock(finding.time.start)}" + (f": {heard}" if heard else ".")
        )
    warn(result.warnings)
    counts = {"listened": result.listened, "checked": result.checked, "unlinked": result.unlinked}
    document = {"findings": entries, **counts, "warnings": result.warnings, **show_failures(result.failed)}
    show(as_json, document, "\n".join([*lines, result.sentence]))
    if result.failed:
        raise click.exceptions.Exit(1)


@click.command()
@project_argument
@files_argument
@click.option("--dataset", default=DEFAULT_DATASET, metavar="NAME", show_default=True)
@_model_options
@json_option
def transcribe(project_path: Path, files: tuple[Path, ...], dataset: str, as_json: bool, **options: Any) -> None:
    """Make timed transcripts with speakers from audio or video, on this computer."""
    chosen = _announced(Options(**options))
    with Project.for_import(project_path) as project:
        result = transcribing.transcribe(project, files, dataset, chosen, terminal_progress())
    warn(result.warnings)
    counts = {"imported": len(result.keys), "duplicates": result.duplicates}
    show(as_json, {**counts, "warnings": result.warnings, **show_failures(result.failed)}, result.sentence)
    if result.failed:
        raise click.exceptions.Exit(1)

"""Commands that compute agreement. They load the statistics only when run."""

from dataclasses import replace
from pathlib import Path

import click

from earwitness.cli.mapping import reads_ratings
from earwitness.cli.output import (
    PATH,
    json_option,
    project_argument,
    show,
    study_argument,
    terminal_progress,
    warn,
)
from earwitness.domain.mapping import Choices
from earwitness.workflows import studies
from earwitness.workflows.project import Project


@click.command()
@reads_ratings
@click.option(
    "--epsilon",
    type=click.FloatRange(0, 1),
    help="The judge's allowance in the alternative annotator test. [default: the table's, or 0.2]",
)
@click.option("--out", type=PATH, metavar="FILE", help="Write a report, as .html or .json.")
@json_option
def agreement(
    files: tuple[Path, ...], choices: Choices, epsilon: float | None, out: Path | None, as_json: bool
) -> None:
    """Compute agreement on ratings files, with no project."""
    from earwitness.workflows import analysis, rating_files, reporting

    tables = rating_files.RatingFiles(files, choices.encoding)
    found = analysis.of_mapped(tables.mapped(replace(choices, epsilon=epsilon)), terminal_progress())
    if out:
        reporting.write_table_report(tables.label, found, out)
    warn(found.warnings)
    show(as_json, reporting.analysis_json(found), reporting.summary_text(found))


@click.command()
@project_argument
@study_argument
@click.option("--out", type=PATH, metavar="FILE", help="Write the report, as .html or .json.")
@json_option
def report(project_path: Path, study_name: str, out: Path | None, as_json: bool) -> None:
    """Report on agreement in a study."""
    from earwitness.workflows import analysis, reporting

    progress = terminal_progress()
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        if out:
            found = reporting.write_report(project, study, out, progress=progress)
        else:
            found = analysis.of_study(project, study, progress)
        lines = [project.notice, reporting.summary_text(found), f"Wrote {out}." if out else ""]
        show(as_json, reporting.study_json(project, study, found), "\n\n".join(filter(None, lines)))

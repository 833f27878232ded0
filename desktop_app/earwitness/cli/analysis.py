"""Commands that compute agreement. They load the statistics only when run."""

from pathlib import Path

import click

from earwitness.cli.output import PATH, json_option, project_argument, show, study_argument, terminal_progress, warn
from earwitness.cli.studies import judge_option
from earwitness.cli.transcripts import files_argument
from earwitness.domain.rubric import Level
from earwitness.workflows import studies
from earwitness.workflows.project import Project


@click.command()
@files_argument
@click.option("--level", type=click.Choice([level.value for level in Level]), help="The level of measurement.")
@click.option("--criterion", default="", metavar="NAME", help="Only this criterion.")
@click.option("--scale", default="", metavar="1,2,3,4", help="Every point of the scale, in order.")
@judge_option
@json_option
def agreement(
    files: tuple[Path, ...], level: str | None, criterion: str, scale: str, judges: tuple[str, ...], as_json: bool
) -> None:
    """Compute agreement on ratings tables, with no project."""
    from earwitness.workflows import analysis, reporting

    choices = analysis.Choices(Level(level) if level else None, scale, criterion, judges)
    found = analysis.of_files(files, choices, terminal_progress())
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

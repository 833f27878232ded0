"""Commands for what follows an exam."""

from pathlib import Path

import click

from earwitness.cli.output import (
    PATH,
    REPORT_KINDS,
    json_option,
    project_argument,
    show,
    show_study,
    terminal_progress,
    warn,
)
from earwitness.workflows.project import Project

_set = click.option("--set", "questions", default="", metavar="NAME", help="Of questions. [default: the latest]")


@click.group()
def exam() -> None:
    """Report on exams by interview, and have people check the examiner."""


@exam.command()
@project_argument
@_set
@click.option("--out", type=PATH, metavar="FILE", help=f"Write a report: {REPORT_KINDS}.")
@json_option
def report(project_path: Path, questions: str, out: Path | None, as_json: bool) -> None:
    """Report on every exam on one set of questions, side by side."""
    from earwitness.workflows.exam import reporting  # scipy is slow to load

    with Project(project_path) as project:
        found = reporting.of(project, questions, terminal_progress())
    if out:
        reporting.write(found, out)
    show(as_json, reporting.exam_json(found), reporting.summary_text(found))


@exam.command()
@project_argument
@click.argument("name", metavar="STUDY")
@_set
@click.option("--raters", required=True, metavar="A,B,C")
@click.option("--items", type=click.IntRange(1), metavar="N")
@json_option
def study(project_path: Path, name: str, questions: str, raters: str, items: int | None, as_json: bool) -> None:
    """Make a study in which people check the examiner's steps."""
    from earwitness.workflows.exam import checking

    with Project(project_path) as project:
        show_study(as_json, checking.create(project, questions, name, raters.split(","), items), ())


@exam.command("import")
@project_argument
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="LOG...")
@click.option("--set", "questions", default="interview-eval", show_default=True, metavar="NAME", help="Of questions.")
@click.option("--candidate", default="Candidate", show_default=True, metavar="NAME", help="The model examined.")
@click.option("--interviewer", default="Interviewer", show_default=True, metavar="NAME", help="It also graded.")
@json_option
def import_(
    project_path: Path, paths: tuple[Path, ...], questions: str, candidate: str, interviewer: str, as_json: bool
) -> None:
    """Import logs of the interview-eval package, or folders of them."""
    from earwitness.workflows.exam import log_import

    with Project.for_import(project_path) as project:
        found = log_import.import_logs(project, paths, questions, candidate, interviewer, terminal_progress())
    warn(found.warnings)
    show(as_json, found._asdict(), found.sentence)

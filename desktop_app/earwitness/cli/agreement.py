"""Commands that compute agreement. They load the statistics only when run."""

from dataclasses import replace
from pathlib import Path

import click

from earwitness.cli.output import (
    PATH,
    json_option,
    project_argument,
    report_option,
    show,
    show_doubts,
    study_argument,
    terminal_progress,
    warn,
)
from earwitness.cli.rating.mapping_options import reads_ratings
from earwitness.domain.document import ReportOptions
from earwitness.domain.rating.mapping import Choices
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies

by_option = click.option(
    "--by", multiple=True, metavar="FIELD", help="Break results down by it. [default: the compared field and origin]"
)
no_appendix_option = click.option("--no-appendix", is_flag=True, help="End the report after its method.")


@click.command()
@reads_ratings
@click.option(
    "--epsilon",
    type=click.FloatRange(0, 1),
    help="The judge's allowance in the alternative annotator test. [default: the table's, or 0.2]",
)
@report_option
@by_option
@no_appendix_option
@json_option
def agreement(
    files: tuple[Path, ...],
    choices: Choices,
    strict: bool,
    epsilon: float | None,
    out: Path | None,
    by: tuple[str, ...],
    no_appendix: bool,
    as_json: bool,
) -> None:
    """Compute agreement on ratings files, with no project."""
    from earwitness.workflows.agreement import analysing, reporting
    from earwitness.workflows.rating import rating_files

    tables = rating_files.RatingFiles(files, choices.encoding, choices.header)
    if out:
        tables.refuse_to_replace(out)
    mapped = tables.mapped(replace(choices, epsilon=epsilon))
    show_doubts(mapped.doubts, strict)
    found = analysing.of_mapped(mapped, terminal_progress(), by)
    if out:
        reporting.write_table_report(tables.label, found, out, not no_appendix)
    warn(found.warnings)
    document = reporting.analysis_json(found) | {"rows": mapped.rows_read.as_json()}
    show(as_json, document, reporting.summary_text(found))


@click.command()
@project_argument
@study_argument
@report_option
@click.option("--ratings-out", type=PATH, metavar="FILE", help="Also write the ratings table that gives its figures.")
@by_option
@no_appendix_option
@click.option("--anonymous", is_flag=True, help="Number the raters in place of their names.")
@click.option("--no-quotes", is_flag=True, help="Leave out excerpts, notes, judges' reasons and prompts.")
@json_option
def report(
    project_path: Path,
    study_name: str,
    out: Path | None,
    ratings_out: Path | None,
    by: tuple[str, ...],
    no_appendix: bool,
    anonymous: bool,
    no_quotes: bool,
    as_json: bool,
) -> None:
    """Report on a study: agreement, judges and groups."""
    from earwitness.workflows import report_files
    from earwitness.workflows.agreement import reporting
    from earwitness.workflows.datasets.deidentify import leftovers
    from earwitness.workflows.rating import ratings_export

    if out:
        report_files.check(out)
    if ratings_out:
        ratings_export.check(ratings_out)
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        options = ReportOptions(by, anonymous, not no_quotes, not no_appendix)
        made = reporting.StudyReport(project, study, options, progress=terminal_progress())
        if out or ratings_out:
            warn(leftovers.before_a_report(project, study, quotes=bool(out) and options.quotes and options.appendix))
        written = made.write(out) if out else []
        if ratings_out:
            warn(made.write_ratings(ratings_out))
            written.append(ratings_out)
        wrote = "\n".join(f"Wrote {path}." for path in written)
        paragraphs = [project.notice, reporting.summary_text(made.analysis), *made.evidence_sentences(), wrote]
        show(as_json, made.as_json(), "\n\n".join(filter(None, paragraphs)))

"""Commands that move ratings in and out as a table."""

from pathlib import Path

import click

from earwitness.cli.output import (
    PATH,
    json_option,
    project_argument,
    show,
    show_doubts,
    study_argument,
    terminal_progress,
    warn,
)
from earwitness.cli.rating.mapping_options import reads_ratings
from earwitness.domain.pairs.asking import is_for_pairs
from earwitness.domain.rating.mapping import Choices
from earwitness.domain.words import plural
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_export, ratings_import
from earwitness.workflows.studies import studies


@click.group()
def ratings() -> None:
    """Move ratings in and out as a table."""


@ratings.command("import")
@project_argument
@study_argument
@reads_ratings
@json_option
def import_(
    project_path: Path, study_name: str, files: tuple[Path, ...], choices: Choices, strict: bool, as_json: bool
) -> None:
    """Add ratings from files to a study."""
    from earwitness.workflows.rating.rating_files import RatingFiles

    with Project(project_path) as project:
        study = studies.named(project, study_name)
        mapped = RatingFiles(files, choices.encoding, choices.header).mapped(
            choices, study.rubric.names, as_pairs=is_for_pairs(study.rubric)
        )
        doubts = show_doubts(mapped.doubts, strict)
        result = ratings_import.import_mapped(project, study, mapped, terminal_progress())
    warn(result.warnings)
    counts = {"imported": result.imported, "updated": result.changed, "duplicates": result.unchanged}
    show(as_json, counts | {"warnings": result.warnings} | doubts, result.sentence)


@ratings.command()
@project_argument
@study_argument
@click.option("--out", required=True, type=PATH, metavar="FILE")
@json_option
def export(project_path: Path, study_name: str, out: Path, as_json: bool) -> None:
    """Write a study's ratings: a row for each answer as .csv or .tsv, or a wide sheet as .xlsx."""
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        count = ratings_export.export(project, study, out)
        warn(ratings_export.cautions(project, study, out))
    show(as_json, {"exported": count, "out": str(out)}, f"Wrote {plural(count, 'row')} to {out}.")

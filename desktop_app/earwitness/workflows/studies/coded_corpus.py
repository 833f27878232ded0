"""A study from ratings files, together with the transcripts that those files hold if the project lacks them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.study import Study
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.domain.words import plural, quoted
from earwitness.workflows.project import Project
from earwitness.workflows.rating.rating_files import Mapped, RatingFiles
from earwitness.workflows.studies import study_from_table
from earwitness.workflows.studies.study_design import free_name
from earwitness.workflows.studies.study_from_table import Matching
from earwitness.workflows.transcripts import importing


def brings_transcripts(files: RatingFiles, mapped: Mapped, matching: Matching) -> bool:
    """Tells whether the files say who said what, and nothing in the project matches them."""
    return bool(mapped.quotes) and files.name_speakers and not matching.matched


def create(
    project: Project,
    name: str,
    files: RatingFiles,
    mapped: Mapped,
    datasets: Sequence[str] = (),
    test_percent: int = 0,
    progress: Progress = QUIETLY,
) -> tuple[Study, Matching]:
    """Makes the study. Any transcripts that the files bring go into a dataset of the study's name."""
    name = free_name(project, name)
    matching = study_from_table.match(project, mapped.rows, datasets, progress, mapped.quotes)
    if not datasets and brings_transcripts(files, mapped, matching):
        notes = _import(project, files.paths, name, progress)
        matching = study_from_table.match(project, mapped.rows, [name], progress, mapped.quotes)
        matching = replace(matching, notes=notes)
    matching = study_from_table.with_test_split(matching, test_percent)
    return study_from_table.create(project, name, matching, files.label, progress, mapped.account), matching


def _import(project: Project, paths: Sequence[Path], dataset: str, progress: Progress) -> tuple[str, ...]:
    result = importing.import_files(project, paths, ReadOptions(), dataset, False, progress)
    if result.failed:
        raise InputError(f"Its words could not be read as transcripts: {result.failed[0].reason}")
    told = f"Its words were imported as {plural(result.imported, 'transcript')}, in the dataset {quoted(dataset)}."
    return (told, *result.warnings, *map(str, result.doubts))

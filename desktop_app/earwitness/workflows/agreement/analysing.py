"""Loading a study, ratings files or records as a ratings table, and having it analysed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from earwitness.analysis.agreement import of_rows, scale_warnings
from earwitness.domain.agreement.results import Analysis
from earwitness.domain.bulk_memory import uncollected
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.study import Study, StudyKind
from earwitness.store.rating.ratings import saw_judge_midway
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_export
from earwitness.workflows.rating.rating_files import Mapped, unmatched_warning

__all__ = ["check", "of_mapped", "of_rows", "of_study", "of_study_rows", "of_table"]


def of_mapped(mapped: Mapped, progress: Progress = QUIETLY, by: Sequence[str] = ()) -> Analysis:
    """Analyses ratings files that have been read and mapped."""
    found = of_rows(mapped.rows, progress=progress, epsilon=mapped.epsilon, by=by)
    alone = mapped.unmatched
    return replace(found, warnings=(*mapped.warnings, *found.warnings, *unmatched_warning(alone)), unmatched=alone)


def of_table(table: RatingsTable, epsilon: float | None = None, by: Sequence[str] = ()) -> Analysis:
    """Analyses a ratings table."""
    return of_rows(table.rows(), epsilon=epsilon, by=by)


def check(mapped: Mapped) -> list[str]:
    """Returns what an analysis would warn of, and raises what it would refuse, without the statistics."""
    return [*mapped.warnings, *scale_warnings(mapped.rows), *unmatched_warning(mapped.unmatched)]


@uncollected()
def of_study(project: Project, study: Study, progress: Progress = QUIETLY, by: Sequence[str] = ()) -> Analysis:
    """Reads a study's ratings and analyses them."""
    progress.report("Reading the ratings")
    return of_study_rows(project, study, ratings_export.rows(project, study, progress), progress, by)


def of_study_rows(
    project: Project,
    study: Study,
    rows: Sequence[RatingRow],
    progress: Progress,
    by: Sequence[str],
    alias: Callable[[str], str] = str,
) -> Analysis:
    """Analyses a study's rows, and adds what its raters were shown.

    `alias` gives the name that a rater has in the rows.
    """
    found = of_rows(rows, study.rubric.criteria, progress, by=by)
    policy = study.plan.reveal
    if study.plan.kind is StudyKind.SCREEN and found.reveal:
        policy = found.reveal
    early = [] if policy.shows_midway else saw_judge_midway(project.db, study.id)
    saw_early = tuple(sorted(name for name in map(alias, early) if name in found.raters))
    return replace(
        found,
        reveal=None if study.plan.kind is StudyKind.FROM_TABLE and not found.judges else policy,
        saw_early=saw_early,
    )

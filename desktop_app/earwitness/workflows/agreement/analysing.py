"""Loading a study, ratings files or records as a ratings table, and having it analysed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from earwitness.analysis.agreement import Depth, analyse
from earwitness.analysis.coding import codings_of
from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.bulk_memory import uncollected
from earwitness.domain.passages.codebook import change_sentences
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study, StudyKind
from earwitness.store.housekeeping import traces
from earwitness.store.rating.ratings import saw_judge_midway
from earwitness.workflows.agreement.rounds import with_rounds
from earwitness.workflows.project import Project
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.rating.rating_files import Mapped, unmatched_warning

__all__ = ["Depth", "analyse", "check", "of_mapped", "of_rows", "of_study", "of_study_table", "table_of"]


def of_rows(
    rows: Sequence[RatingRow],
    rubric: Sequence[Criterion] = (),
    progress: Progress = QUIETLY,
    epsilon: float | None = None,
    by: Sequence[str] = (),
) -> Analysis:
    """Analyses the rows of a ratings table."""
    return analyse(RatingsTable.from_rows(rows, rubric), progress, epsilon, by)


def of_mapped(mapped: Mapped, progress: Progress = QUIETLY, by: Sequence[str] = ()) -> Analysis:
    """Analyses ratings files that have been read and mapped."""
    found = analyse(mapped.table, progress, mapped.epsilon, by or mapped.groups)
    alone = mapped.unmatched
    warnings = (*mapped.warnings, *found.warnings, *unmatched_warning(alone))
    return replace(found, warnings=warnings, unmatched=alone, doubts=mapped.doubts)


def check(mapped: Mapped) -> list[str]:
    """Returns what an analysis would warn of, and raises what it would refuse, without the statistics."""
    guessed: list[str] = []
    codings_of(mapped.table, guessed)
    return [*mapped.warnings, *guessed, *unmatched_warning(mapped.unmatched)]


@uncollected()
def of_study(
    project: Project, study: Study, progress: Progress = QUIETLY, by: Sequence[str] = (), depth: Depth = Depth.WHOLE
) -> Analysis:
    """Reads a study's ratings and analyses them."""
    return of_study_table(project, study, table_of(project, study, progress), progress, by, depth=depth)


def table_of(project: Project, study: Study, progress: Progress = QUIETLY) -> RatingsTable:
    """Reads a study's ratings."""
    progress.report("Reading the ratings")
    return study_ratings.table(project, study, progress)


@uncollected()
def of_study_table(
    project: Project,
    study: Study,
    table: RatingsTable,
    progress: Progress = QUIETLY,
    by: Sequence[str] = (),
    alias: Callable[[str], str] = str,
    depth: Depth = Depth.WHOLE,
) -> Analysis:
    """Analyses a study's table, and adds what its raters were shown and the deleted trials on its test split.

    `alias` gives the name that a rater has in the table.
    """
    found = analyse(table, progress, by=by, depth=depth)
    if depth is Depth.WHOLE:
        found = with_rounds(project, study, found, progress)
    if study.plan.code_changes:
        found = replace(found, criteria=tuple(_with_code_changes(each, study) for each in found.criteria))
    policy = study.plan.reveal
    if study.plan.kind is StudyKind.SCREEN and found.reveal:
        policy = found.reveal
    early = [] if policy.shows_midway else saw_judge_midway(project.db, study.id)
    saw_early = tuple(sorted(name for name in map(alias, early) if name in found.raters))
    tried = {*found.tried_on_test, *traces.tried_on_test(project.db, study)}
    return replace(
        found,
        reveal=None if study.plan.kind is StudyKind.FROM_TABLE and not found.judges else policy,
        saw_early=saw_early,
        tried_on_test=tuple(sorted(tried)),
    )


def _with_code_changes(result: CriterionResult, study: Study) -> CriterionResult:
    changes = [change for change in study.plan.code_changes if change.criterion == result.name]
    return replace(result, about_codes=(*change_sentences(changes), *result.about_codes))

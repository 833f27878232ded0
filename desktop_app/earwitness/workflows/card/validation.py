"""Whether the report card's judge has been tried against people, and setting up a study that does so."""

from collections.abc import Sequence

from earwitness.domain.card import TOO_FEW_RATERS, Validation
from earwitness.domain.errors import InputError
from earwitness.domain.judge import Judge, Scope
from earwitness.domain.measures import MEASURES, RUBRICS
from earwitness.domain.study import NO_COMPARISON, Plan, Study
from earwitness.store import calls
from earwitness.workflows import prepared_studies, rubrics, study_design
from earwitness.workflows.card import material
from earwitness.workflows.judge_orders import Docket, Order
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project


def of(project: Project, judge: Judge, progress: Progress = QUIETLY) -> dict[str, tuple[Validation, ...]]:
    """By measure."""
    found = prepared_studies.verdicts(project, judge, RUBRICS, progress)
    return {m.name: tuple(each for asked in m.criteria.items() for each in found[asked]) for m in MEASURES}


def create(
    project: Project,
    rubric: str,
    datasets: Sequence[str],
    name: str,
    raters: Sequence[str],
    items: int | None,
    judge: Judge | None,
    progress: Progress = QUIETLY,
) -> tuple[Study, tuple[str, ...]]:
    """A random sample of the very chunks or answers on the card, with whatever the judge has said of them."""
    covered = [each.summary for each in material.covered(project, datasets)[0] if rubric in each.rubrics]
    if not covered:
        raise InputError(f"The card has nothing under the rubric {rubric} in these datasets.")
    plan = Plan(tuple(raters), items, tuple({each.dataset for each in covered}), NO_COMPARISON, RUBRICS[rubric])
    preview = study_design.preview(project, rubrics.load(rubric), plan, progress, {each.revision for each in covered})
    study, warnings = study_design.create(project, name, preview, progress), preview.warnings
    warnings += (TOO_FEW_RATERS,) * (len(raters) < 3)
    if judge and judge.settings:
        docket = Docket(project, Order(study, judge.settings, judge.rater.name, Scope.STUDY))
        with project.db.writing():
            run = calls.add_run(project.db, "judge", study.id, judge.rater.id)
            lacking = sum(not docket.reuse(job, run) for job in docket.jobs(docket.unscored()))
        warnings += (f"The judge has not scored {lacking:,} of these. Run it on the study.",) * bool(lacking)
    return study, warnings

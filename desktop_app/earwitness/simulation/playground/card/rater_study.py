"""Whether the report card's judge has been tried against people, and setting up a study that does so."""

from collections.abc import Sequence

from earwitness.domain.errors import InputError
from earwitness.domain.judges.judge import Judge, Scope
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.study import NO_COMPARISON, Plan
from earwitness.simulation import prepared_studies
from earwitness.simulation.judge_standing import Validation
from earwitness.simulation.playground.card import selection
from earwitness.simulation.playground.card.measures import MEASURES, RUBRICS
from earwitness.simulation.prepared_studies import Created, StudyOrder
from earwitness.store.judges import calls
from earwitness.workflows.judges.judge_orders import JudgeOrder, Workload
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics, study_design


def of(project: Project, judge: Judge, progress: Progress = QUIETLY) -> dict[str, tuple[Validation, ...]]:
    """Returns what studies with people have found of the judge, by measure."""
    verdicts = prepared_studies.verdicts(project, judge, RUBRICS, progress)
    by_measure = {}
    for measure in MEASURES:
        found = []
        for rubric, criterion in measure.criteria.items():
            found += verdicts[rubric, criterion]
        by_measure[measure.name] = tuple(found)
    return by_measure


def create(
    project: Project,
    rubric: str,
    datasets: Sequence[str],
    judge_name: str,
    order: StudyOrder,
    progress: Progress = QUIETLY,
) -> Created:
    """Creates a study of a random sample of the card's very chunks or answers, with what the judge said of them."""
    judge = selection.judge_named(project, judge_name)
    interviews, _ = selection.covered(project, datasets)
    covered = [each.summary for each in interviews if rubric in each.rubrics]
    if not covered:
        raise InputError(f"The card has nothing under the rubric {rubric} in these datasets.")
    plan = order.applied_to(
        Plan((), None, tuple(sorted({each.dataset for each in covered})), NO_COMPARISON, RUBRICS[rubric])
    )
    preview = study_design.preview(project, rubrics.load(rubric), plan, progress, {each.revision for each in covered})
    study = study_design.create(project, order.name, preview, progress)
    warnings = (*preview.warnings, *order.warnings_for_a_verdict)
    if judge and judge.settings:
        workload = Workload(project, JudgeOrder(study, judge.settings, judge.rater.name, Scope.STUDY))
        with project.db.writing():
            run = calls.add_run(project.db, "judge", study.id, judge.rater.id)
            lacking = sum(not workload.reuse(job, run) for job in workload.jobs(workload.unscored()))
        if lacking:
            warnings += (f"The judge has not scored {lacking:,} of these. Run it on the study.",)
    return Created(study, warnings)

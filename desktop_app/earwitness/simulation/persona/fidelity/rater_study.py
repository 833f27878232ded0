"""The studies in which people rate what the judge has, or review the multiple-choice questions."""

from earwitness.domain.errors import InputError
from earwitness.domain.simulation.persona import answer_key
from earwitness.simulation import prepared_studies
from earwitness.simulation.persona.fidelity import items, pair_study, selection, themes
from earwitness.simulation.persona.fidelity.metrics import CONTENT, REVIEW, THEMES, WHICH_IS_BETTER, WHICH_IS_HUMAN
from earwitness.simulation.persona.real_interviews import outdated
from earwitness.simulation.prepared_studies import Created, StudyOrder
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics
from earwitness.workflows.studies.studies import all_studies
from earwitness.workflows.team import labels


def create(
    project: Project, source: str, rubric: str, order: StudyOrder, tie: bool | None = None, confidence: bool = False
) -> Created:
    """Creates a study of a random sample of the items under one rubric, for a dataset's people."""
    if rubric in (WHICH_IS_HUMAN, WHICH_IS_BETTER):
        return pair_study.create(project, source, rubrics.load(rubric), order, tie, confidence)
    if tie is not None or confidence:
        raise InputError("A tie and a rater's confidence can be asked for only in a study of pairs.")
    asked = themes.latest(project) if rubric == THEMES else rubrics.load(rubric)
    tried = selection.tried_on(project, source)
    offered = items.of(project, tried, rubric)
    study = prepared_studies.create(project, asked, items.WHAT[rubric], offered, order, _judged_earlier)
    few = () if rubric == REVIEW else order.warnings_for_a_verdict
    return Created(study, (*few, *outdated(project, selection.subjects_of(tried))))


def _judged_earlier(key: str) -> tuple[str, str]:
    """Returns the key that an answer had before there was a fact summary, and the criterion that still holds."""
    return answer_key(key.partition("/")[0], False), CONTENT.criterion


def rejected(project: Project) -> set[str]:
    """Returns the questions that any review finds unsound, or leaves tied."""
    found = set()
    for study in all_studies(project):
        if not study.plan.is_prepared_from(items.WHAT[REVIEW]):
            continue
        sources = studies.sources(project.db, study.id)
        for label in labels.of(project, study):
            if label.slot.criterion != "sound" or label.value == 1:
                continue
            if label.value == 0 or any(answer.value == 0 for answer in label.people):
                found.add(sources[label.item].key)
    return found

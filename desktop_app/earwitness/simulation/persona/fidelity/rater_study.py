"""People's part: rating what the judge has, and reviewing the multiple-choice questions."""

from earwitness.domain.simulation.persona import answer_key
from earwitness.simulation import prepared_studies
from earwitness.simulation.persona.fidelity import items, selection, themes
from earwitness.simulation.persona.fidelity.metrics import CONTENT, REVIEW, THEMES
from earwitness.simulation.persona.real_interviews import outdated
from earwitness.simulation.prepared_studies import Created, StudyOrder
from earwitness.store.studies import studies as stored
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics, studies
from earwitness.workflows.team import labels


def create(project: Project, source: str, rubric: str, order: StudyOrder) -> Created:
    asked = themes.latest(project) if rubric == THEMES else rubrics.load(rubric)
    tried = selection.tried_on(project, source)
    offered = items.of(project, tried, rubric)
    study = prepared_studies.create(project, asked, items.WHAT[rubric], offered, order, _judged_earlier)
    few = () if rubric == REVIEW else order.warnings_for_a_verdict
    return Created(study, (*few, *outdated(project, selection.subjects_of(tried))))


def _judged_earlier(key: str) -> tuple[str, str]:
    """A judge that saw an answer before there was a fact summary still gave its content the same score."""
    return answer_key(key.partition("/")[0], False), CONTENT.criterion


def rejected(project: Project) -> set[str]:
    """The questions that any review finds unsound, or leaves tied."""
    found = set()
    for study in studies.all_studies(project):
        if study.plan.is_prepared_from(items.WHAT[REVIEW]):
            sources = stored.sources(project.db, study.id)
            doubted = (each for each in labels.of(project, study) if each.slot.criterion == "sound" and each.value != 1)
            found |= {
                sources[each.item].key for each in doubted if each.value == 0 or any(o.value == 0 for o in each.people)
            }
    return found

"""The turns behind a number on the card, for those who may see them."""

from collections.abc import Sequence
from typing import NamedTuple

from earwitness.domain.rating.blind_answers import JUDGE
from earwitness.domain.studies.study import RevealPolicy, Study
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import quoted
from earwitness.simulation import hidden_studies
from earwitness.simulation.playground.card.measures import Contribution, Measure
from earwitness.simulation.playground.card.results import ScoredInterview
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.project import Project
from earwitness.workflows.studies.studies import all_studies


class Evidence(NamedTuple):
    parts: Sequence[Contribution]
    turns: Sequence[Turn]
    held_back: str  # why the parts are not shown


def _sharing(project: Project, measure: Measure) -> list[Study]:
    """Returns the studies that ask people any criterion that the measure rests on."""
    asked = set(measure.criteria.values())
    found = []
    for study in all_studies(project):
        if any(criterion.name in asked for criterion in study.rubric.criteria):
            found.append(study)
    return found


def held_back(project: Project, measure: Measure, viewer: str) -> str:
    """Returns why the viewer may not see the measure for single interviews, or nothing if they may."""
    for study in _sharing(project, measure):
        if study.plan.reveal is not RevealPolicy.FROM_START and disagreements.yet_to_rate(project, study, viewer):
            return f"The judge's answers are held back until you have finished rating {quoted(study.name)}."
    return ""


def of(project: Project, measure: Measure, interview: ScoredInterview, viewer: str) -> Evidence:
    """Returns what counts towards a measure in one interview.

    Seeing the judge's answers is recorded, in every study that asks the same of this interview.
    """
    if why := held_back(project, measure, viewer):
        return Evidence((), (), why)
    record = interview.record
    for study in _sharing(project, measure):
        sources = studies.sources(project.db, study.id, checks_too=True).values()
        revision = record.interview.revision
        own = [source.item for source in sources if any(part.revision == revision for part in source.parts)]
        disagreements.note_seen(project, study, viewer, JUDGE, own)
    for name in measure.criteria:
        if study_of_card := hidden_studies.find(project, record.rubrics[name]):
            items = [judged.item for judged in record.judged[name] if judged.item]
            disagreements.note_seen(project, study_of_card, viewer, JUDGE, items)
    return Evidence(list(measure.contributions(record)), transcripts.turns(project.db, record.interview.revision), "")

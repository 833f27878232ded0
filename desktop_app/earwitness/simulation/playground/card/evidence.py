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
from earwitness.store.studies import studies as stored
from earwitness.store.transcripts import transcripts
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies


class Evidence(NamedTuple):
    parts: Sequence[Contribution]
    turns: Sequence[Turn]
    held_back: str  # why the parts are not shown


def _sharing(project: Project, measure: Measure) -> list[Study]:
    asked = set(measure.criteria.values())
    return [study for study in studies.all_studies(project) if asked & {c.name for c in study.rubric.criteria}]


def held_back(project: Project, measure: Measure, viewer: str) -> str:
    """Why the viewer may not see the measure for single interviews, if they may not."""
    for study in _sharing(project, measure):
        if study.plan.reveal is not RevealPolicy.FROM_START and disagreements.yet_to_rate(project, study, viewer):
            return f"The judge's answers are held back until you have finished rating {quoted(study.name)}."
    return ""


def of(project: Project, measure: Measure, interview: ScoredInterview, viewer: str) -> Evidence:
    """Seeing the judge's answers is recorded, in every study that asks the same of this interview."""
    if why := held_back(project, measure, viewer):
        return Evidence((), (), why)
    record = interview.record
    for study in _sharing(project, measure):
        sources = stored.sources(project.db, study.id, checks_too=True).values()
        disagreements.note_seen(
            project, study, viewer, JUDGE, [s.item for s in sources if s.revision == record.interview.revision]
        )
    for name in measure.criteria:
        if study_of_card := hidden_studies.find(project, record.rubrics[name]):
            items = [judged.item for judged in record.judged[name] if judged.item]
            disagreements.note_seen(project, study_of_card, viewer, JUDGE, items)
    return Evidence(list(measure.parts(record)), transcripts.turns(project.db, record.interview.revision), "")

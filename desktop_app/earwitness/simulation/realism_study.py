"""A blind study of a simulation against human interviews."""

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.simulation.simulation import Simulation
from earwitness.domain.studies.study import Plan
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import name_key, quoted
from earwitness.simulation import runs
from earwitness.simulation.prepared_studies import Created, StudyOrder
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics, study_design
from earwitness.workflows.transcripts import browsing


def human_datasets(project: Project) -> list[str]:
    """Returns the names of the datasets that hold a transcript whose origin is human."""
    return sorted({each.dataset for each in browsing.each_summary(project) if each.details.origin is Origin.HUMAN})


def create(
    project: Project, simulation: Simulation, human: str, order: StudyOrder, progress: Progress = QUIETLY
) -> Created:
    """Creates a study of a finished simulation's transcripts against those of the dataset `human`."""
    if not simulation.is_finished:
        raise InputError(f"Only {simulation.sentence} Resume the run first.")
    if name_key(human) not in map(name_key, human_datasets(project)):
        raise InputError(f"{quoted(human)} has no transcript whose origin is human.")
    plan = order.applied_to(Plan((), datasets=(simulation.dataset, human), compare="origin"))
    own = {each.transcript for each in runs.conversations(project, simulation.id)}
    among = {s.revision for s in browsing.each_summary(project) if s.key in own or s.details.origin is Origin.HUMAN}
    preview = study_design.preview(project, rubrics.load("realism"), plan, progress, among)
    return Created(study_design.create(project, order.name, preview, progress), preview.warnings)

"""Reading the simulations of every system, and their conversations."""

from earwitness.domain.errors import InputError
from earwitness.domain.simulation.simulation import Conversation, Simulation
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import name_key, quoted
from earwitness.store.simulation import simulations
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project


def all_simulations(project: Project) -> list[Simulation]:
    """Returns the project's simulations, the newest first."""
    return simulations.all_simulations(project.db)


def of_system(project: Project, system: str) -> list[Simulation]:
    """Returns the simulations of one system, the newest first."""
    return [each for each in all_simulations(project) if each.system == system]


def with_dataset(project: Project, dataset: str) -> Simulation:
    """Returns the newest simulation that writes to this dataset."""
    for each in all_simulations(project):
        if name_key(each.dataset) == name_key(dataset):
            return each
    raise InputError(f"no simulation has the dataset {quoted(dataset)}.", file=project.path.name)


def by_id(project: Project, simulation: str) -> Simulation:
    """Returns a simulation as it now stands. It must exist."""
    return next(each for each in all_simulations(project) if each.id == simulation)


def conversations(project: Project, simulation: str) -> list[Conversation]:
    """Returns a simulation's conversations, in their order."""
    return simulations.conversations(project.db, simulation)


def turns(project: Project, conversation: Conversation) -> tuple[Turn, ...]:
    """Returns a conversation's turns: those saved while it grows, or else those of its transcript."""
    with project.db.reading():
        if growing := simulations.turns(project.db, conversation.id):
            return growing
        summary = transcripts.by_key(project.db, conversation.transcript or "")
        return transcripts.turns(project.db, summary.revision) if summary else ()

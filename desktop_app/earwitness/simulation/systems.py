"""The published systems, by the name that a simulation is stored under."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from earwitness.domain.progress import Progress
from earwitness.domain.simulation.exam import SYSTEM as EXAM
from earwitness.domain.simulation.persona import SYSTEM as PERSONA
from earwitness.domain.simulation.simulation import Simulation
from earwitness.simulation.exam import run
from earwitness.simulation.orders import Outcome
from earwitness.simulation.persona import run as persona
from earwitness.simulation.playground import run as playground
from earwitness.simulation.playground.plan import SYSTEM as PLAYGROUND
from earwitness.workflows.judges.model_work import Access, Sending
from earwitness.workflows.project import Project


class _System(Protocol):
    def facts(self, project: Project, simulation: Simulation) -> list[tuple[str, str]]: ...

    def notice_of_resuming(self, project: Project, simulation: Simulation, access: Access) -> Sending: ...

    def resume(self, project: Project, simulation: Simulation, access: Access, progress: Progress) -> Outcome: ...


_SYSTEMS: Mapping[str, _System] = {PLAYGROUND: playground, PERSONA: persona, EXAM: run}


def facts(project: Project, simulation: Simulation) -> list[tuple[str, str]]:
    return _SYSTEMS[simulation.system].facts(project, simulation)


@dataclass(frozen=True)
class Resumption:
    """An order to take up a simulation of any system."""

    simulation: Simulation

    def notice(self, project: Project, access: Access) -> Sending:
        return _SYSTEMS[self.simulation.system].notice_of_resuming(project, self.simulation, access)

    def run(self, project: Project, access: Access, progress: Progress) -> Outcome:
        return _SYSTEMS[self.simulation.system].resume(project, self.simulation, access, progress)

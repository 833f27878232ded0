"""The published systems, by the name that a simulation is stored under."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from earwitness.domain.exam import SYSTEM as EXAM
from earwitness.domain.persona import SYSTEM as PERSONA
from earwitness.domain.playground import SYSTEM as PLAYGROUND
from earwitness.domain.simulation import Simulation
from earwitness.workflows.model_work import Access, Sending
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project
from earwitness.workflows.simulate import exam, persona, playground
from earwitness.workflows.simulate.orders import Outcome


class _System(Protocol):
    def facts(self, project: Project, simulation: Simulation) -> list[tuple[str, str]]: ...

    def notice_of_resuming(self, project: Project, simulation: Simulation, access: Access) -> Sending: ...

    def resume(self, project: Project, simulation: Simulation, access: Access, progress: Progress) -> Outcome: ...


_SYSTEMS: Mapping[str, _System] = {PLAYGROUND: playground, PERSONA: persona, EXAM: exam}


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

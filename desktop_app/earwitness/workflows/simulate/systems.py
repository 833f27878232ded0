"""The published systems, by the name that a simulation is stored under."""

from collections.abc import Mapping
from typing import Protocol

from earwitness.domain.simulation import Simulation
from earwitness.workflows.model_work import Access
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project
from earwitness.workflows.simulate import exam, persona, playground
from earwitness.workflows.simulate.runs import Outcome


class System(Protocol):
    def facts(self, project: Project, simulation: Simulation) -> list[tuple[str, str]]: ...

    def notice_of_resuming(self, project: Project, simulation: Simulation, access: Access) -> tuple[str, list[str]]: ...

    def resume(self, project: Project, simulation: Simulation, access: Access, progress: Progress) -> Outcome: ...


SYSTEMS: Mapping[str, System] = {playground.SYSTEM: playground, persona.SYSTEM: persona, exam.SYSTEM: exam}

"""Taking up a run. A project may have come from someone else, so this says what it will call and where it will send."""

from functools import partial

from earwitness.domain.simulation import Simulation
from earwitness.domain.words import quoted
from earwitness.ui.context import Context
from earwitness.ui.simulate.models import Models
from earwitness.ui.simulate.sending import Noticing, SendingDialog, Start
from earwitness.workflows.simulate.systems import SYSTEMS


class ResumeDialog(SendingDialog):
    def __init__(self, context: Context, simulation: Simulation, start: Start) -> None:
        super().__init__(context, f"Resume {quoted(simulation.dataset)}", "Resume")
        self._simulation, self._start, self.models = simulation, start, Models(self, context, self.form, {})
        self.form.setRowVisible(0, False)
        self.lay_out(self.form, 600, 320)

    def noticing(self) -> Noticing:
        simulation, access = self._simulation, self.models.access
        return lambda project, _: SYSTEMS[simulation.system].notice_of_resuming(project, simulation, access)

    def act(self) -> None:
        self._start([partial(SYSTEMS[self._simulation.system].resume, simulation=self._simulation)], self.models.access)

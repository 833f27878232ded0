"""A form that starts runs of any system."""

from collections.abc import Callable, Sequence

from earwitness.domain.simulation.simulation import Simulation
from earwitness.domain.words import quoted
from earwitness.simulation import orders
from earwitness.simulation.orders import SimulationOrder
from earwitness.simulation.systems import Resumption
from earwitness.ui.context import Context
from earwitness.ui.simulation.model_rows import ModelRows
from earwitness.ui.simulation.sending_dialog import Noticing, SendingDialog
from earwitness.workflows.judges.model_work import Access

Start = Callable[[Sequence[SimulationOrder], Access], object]


class RunDialog(SendingDialog):
    models: ModelRows

    def __init__(self, context: Context, title: str, start: Start, verb: str = "Run") -> None:
        super().__init__(context, title, verb)
        self._start = start

    def orders(self) -> Sequence[SimulationOrder]:
        """Returns the orders that the form gives, or raises `InputError`."""
        raise NotImplementedError

    def noticing(self) -> Noticing:
        """Returns the work of saying what the orders would send."""
        wanted = self.orders()
        access = self.models.access
        return lambda project, _: orders.notice(project, wanted, access)

    def act(self) -> None:
        """Starts the orders."""
        self._start(self.orders(), self.models.access)


class ResumeDialog(RunDialog):
    """A project may have come from someone else, so even a resumption says what it will call and where it will send."""

    def __init__(self, context: Context, simulation: Simulation, start: Start) -> None:
        super().__init__(context, f"Resume {quoted(simulation.dataset)}", start, "Resume")
        self._simulation = simulation
        self.models = ModelRows(self, context, self.form, {})
        self.form.setRowVisible(0, False)  # The temperature and the longest reply are the run's own.
        self.lay_out(self.form, 600, 320)

    def orders(self) -> list[Resumption]:
        """Returns the order to take up the simulation."""
        return [Resumption(self._simulation)]

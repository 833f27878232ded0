"""What can be ordered of any system, and carrying out several orders within one budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

from earwitness.domain.progress import Progress
from earwitness.domain.simulation.simulation import Simulation
from earwitness.domain.words import listed, plural, quoted
from earwitness.workflows.judges.model_work import Access, Sending
from earwitness.workflows.project import Project


@dataclass(frozen=True)
class SimulationOutcome:
    simulation: Simulation
    generated: int  # interviews finished in this run
    calls: int
    tokens: int
    stopped: str
    warnings: tuple[str, ...]
    others: tuple[Simulation, ...] = ()  # that ran in turn with it, and share its totals
    not_begun: int = 0  # runs

    @property
    def sentence(self) -> str:
        """How far each simulation has got, and what that took."""
        sentences = [f"{quoted(run.dataset)}: {run.sentence}" for run in (*self.others, self.simulation)]
        if self.not_begun:
            sentences.append(f"Not begun: {plural(self.not_begun, 'more run')}.")
        if self.calls:
            sentences.append(f"This took {plural(self.calls, 'call')} and {plural(self.tokens, 'token')}.")
        if not self.simulation.is_finished:
            sentences.append("The next run takes up the rest.")
        return " ".join(sentences)


class SimulationOrder(Protocol):
    def notice(self, project: Project, access: Access) -> Sending:
        """Says what would be sent, and where. It stores nothing, and runs nobody's Python."""
        ...

    def run(self, project: Project, access: Access, progress: Progress) -> SimulationOutcome:
        """Runs the simulation. The same order again takes up whatever is unfinished."""
        ...


@dataclass(frozen=True)
class System:
    """What each published system can do with a simulation of its own that is stored."""

    name: str  # as its simulations are stored
    facts: Callable[[Project, Simulation], list[tuple[str, str]]]
    notice_of_resuming: Callable[[Project, Simulation, Access], Sending]
    resume: Callable[[Project, Simulation, Access, Progress], SimulationOutcome]


def notice(project: Project, orders: Sequence[SimulationOrder], access: Access) -> Sending:
    """Says what all these orders would send, as one notice."""
    sentences = []
    warnings: list[str] = []
    left_out: dict[str, str] = {}
    for order in orders:
        sending = order.notice(project, access)
        sentences.append(sending.sentence)
        warnings += sending.warnings
        left_out.update(sending.left_out)
    sentence = sentences[0] if len(sentences) == 1 else "\n".join(_by_run(sentences))
    return Sending(sentence, tuple(dict.fromkeys(warnings)), left_out)


def _by_run(sentences: Sequence[str]) -> Iterator[str]:
    """Yields each sentence with the runs that it is true of, since runs can send different things."""
    for sentence in dict.fromkeys(sentences):
        numbers = [number for number, own in enumerate(sentences, 1) if own == sentence]
        which = f"Run {numbers[0]}" if len(numbers) == 1 else f"Each of runs {listed(numbers)}"
        yield f"{which} of {len(sentences)}: {sentence}"


def run(project: Project, orders: Sequence[SimulationOrder], access: Access, progress: Progress) -> SimulationOutcome:
    """Carries out the orders in turn, within one budget.

    The outcome is that of the first to be left unfinished, or else of the last, with the totals of all.
    """
    done: list[SimulationOutcome] = []
    for order in orders:
        done.append(order.run(project, access.after(sum(each.tokens for each in done)), progress))
        if done[-1].stopped:
            break
    unfinished = [each for each in done if not each.simulation.is_finished]
    shown = unfinished[0] if unfinished else done[-1]
    warnings = chain.from_iterable(each.warnings for each in done)
    return SimulationOutcome(
        shown.simulation,
        generated=sum(each.generated for each in done),
        calls=sum(each.calls for each in done),
        tokens=sum(each.tokens for each in done),
        stopped=done[-1].stopped,
        warnings=tuple(dict.fromkeys(warnings)),
        others=tuple(each.simulation for each in done if each is not shown),
        not_begun=len(orders) - len(done),
    )

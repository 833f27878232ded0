"""What can be ordered of any system, and carrying out several orders within one budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from earwitness.domain.progress import Progress
from earwitness.domain.simulation.simulation import Simulation
from earwitness.domain.words import listed, plural, quoted
from earwitness.workflows.judges.model_work import Access, Sending
from earwitness.workflows.project import Project


@dataclass(frozen=True)
class Outcome:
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
        used = f" This took {plural(self.calls, 'call')} and {plural(self.tokens, 'token')}." * bool(self.calls)
        rest = " The next run takes up the rest." * (not self.simulation.is_finished)
        each = " ".join(f"{quoted(run.dataset)}: {run.sentence}" for run in (*self.others, self.simulation))
        return each + f" Not begun: {plural(self.not_begun, 'more run')}." * bool(self.not_begun) + used + rest


class SimulationOrder(Protocol):
    def notice(self, project: Project, access: Access) -> Sending:
        """It stores nothing, and runs nobody's Python."""
        ...

    def run(self, project: Project, access: Access, progress: Progress) -> Outcome:
        """The same order again takes up whatever is unfinished."""
        ...


def notice(project: Project, orders: Sequence[SimulationOrder], access: Access) -> Sending:
    each = [order.notice(project, access) for order in orders]
    sentence = each[0].sentence if len(each) == 1 else "\n".join(_by_run([one.sentence for one in each]))
    warnings = tuple(dict.fromkeys(warning for one in each for warning in one.warnings))
    return Sending(sentence, warnings, {person: why for one in each for person, why in one.left_out.items()})


def _by_run(sentences: Sequence[str]) -> Iterator[str]:
    """Runs can send different things, so no one of them speaks for the rest."""
    for sentence in dict.fromkeys(sentences):
        numbers = [number for number, own in enumerate(sentences, 1) if own == sentence]
        which = f"Run {numbers[0]}" if len(numbers) == 1 else f"Each of runs {listed(numbers)}"
        yield f"{which} of {len(sentences)}: {sentence}"


def run(project: Project, orders: Sequence[SimulationOrder], access: Access, progress: Progress) -> Outcome:
    """As one outcome: that of the first to be left unfinished, or else of the last."""
    done: list[Outcome] = []
    for order in orders:
        done.append(order.run(project, access.after(sum(each.tokens for each in done)), progress))
        if done[-1].stopped:
            break
    shown = next((each for each in done if not each.simulation.is_finished), done[-1])
    return Outcome(
        shown.simulation,
        generated=sum(each.generated for each in done),
        calls=sum(each.calls for each in done),
        tokens=sum(each.tokens for each in done),
        stopped=done[-1].stopped,
        warnings=tuple(dict.fromkeys(warning for each in done for warning in each.warnings)),
        others=tuple(each.simulation for each in done if each is not shown),
        not_begun=len(orders) - len(done),
    )

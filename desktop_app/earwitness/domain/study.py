"""Studies, and the plans that they are made from."""

from dataclasses import dataclass
from enum import StrEnum

from earwitness.domain.rating import Rater
from earwitness.domain.rubric import Rubric

DEFAULT_ITEMS = 100
DEFAULT_EXCHANGES = 3
NO_COMPARISON = "none"


class Unit(StrEnum):
    EXCERPT = "excerpt"
    EXCHANGE = "exchange"
    INTERVIEW = "interview"


class State(StrEnum):
    """Where one rater stands with one item."""

    PENDING = "pending"
    DONE = "done"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Plan:
    """What the lead asks for."""

    raters: tuple[str, ...]
    items: int | None = None  # None: DEFAULT_ITEMS, or all that there is if that is fewer
    datasets: tuple[str, ...] = ()  # empty: all
    compare: str | None = None  # None: origin, provided that both origins are present
    unit: Unit = Unit.EXCERPT
    exchanges: int = DEFAULT_EXCHANGES
    overlap: int | None = None  # raters for each shared item; None: all of them
    shared_percent: int = 100  # the other items get one rater each
    seed: int = 0
    table: str = ""  # the ratings file that the study was made from, if it was not drawn

    @property
    def size(self) -> int:
        """Exchanges in an item."""
        return 1 if self.unit is Unit.EXCHANGE else self.exchanges


@dataclass(frozen=True)
class Study:
    id: str
    name: str
    rubric: Rubric
    plan: Plan  # with every default filled in
    rubric_version: str  # as it was when the study was made


@dataclass(frozen=True)
class Tally:
    done: int = 0
    skipped: int = 0
    pending: int = 0

    @property
    def total(self) -> int:
        return self.done + self.skipped + self.pending

    def moved(self, before: State, after: State) -> "Tally":
        counts = {State.DONE: self.done, State.SKIPPED: self.skipped, State.PENDING: self.pending}
        counts[before] -= 1
        counts[after] += 1
        return Tally(*counts.values())


@dataclass(frozen=True)
class RaterProgress:
    rater: Rater
    tally: Tally

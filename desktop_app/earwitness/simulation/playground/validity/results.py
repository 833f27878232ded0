"""How well simulated report cards predict real ones."""

from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.estimate import Estimate
from earwitness.simulation.playground.card.measures import Measure


class ScorePair(NamedTuple):
    interviewer: str
    topic: str
    simulated: float
    human: float


@dataclass(frozen=True)
class Correlation:
    measure: Measure
    pairs: tuple[ScorePair, ...]
    r: Estimate
    rho: Estimate


@dataclass(frozen=True)
class Survey:
    """Participants' own scores on one measure."""

    with_judge: Correlation  # a pair for each real interview, with the judge's score in place of the simulated
    with_simulation: Correlation


@dataclass(frozen=True)
class Validity:
    source: str
    notice: str
    pairs: tuple[tuple[str, str, int, int], ...]  # interviewer, topic, and how many simulated and human interviews
    measures: tuple[Correlation, ...]
    surveys: tuple[Survey, ...]
    cautions: tuple[str, ...]

"""A report card, and how well simulated cards predict real ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.estimate import Estimate
from earwitness.domain.judge_results import Verdict
from earwitness.domain.measures import Measure, Record
from earwitness.domain.transcript import TranscriptSummary

TOO_FEW_RATERS = "A verdict on the judge takes three raters. More can be added on the Team page."


class Scored(NamedTuple):
    summary: TranscriptSummary
    record: Record
    values: Mapping[str, float | None]  # by measure, for those that apply to it


@dataclass(frozen=True)
class Column:
    dataset: str
    interviewer: str
    label: str
    interviews: tuple[Scored, ...]
    estimates: Mapping[str, Estimate]  # by measure

    def missing(self, measure: Measure) -> int:
        """How many interviews the measure applies to, but has no value for."""
        return sum(each.values.get(measure.name, 0) is None for each in self.interviews)


class Validation(NamedTuple):
    """What a study with people found of the judge, on one criterion."""

    study: str
    criterion: str
    unit: str
    verdict: Verdict | None
    alpha: Estimate


def standing_of(found: Sequence[Validation], criteria: Collection[str]) -> str:
    """A measure is only as well validated as the weakest of its criteria, in the least favourable study."""
    if not criteria:
        return "Needs no judge"
    if {each.criterion for each in found} < set(criteria):
        return "Not validated"
    worst_first = (Verdict.WORSE, Verdict.INCONCLUSIVE, Verdict.TOO_FEW, None, Verdict.CAN_STAND_IN)
    weakest = min((each.verdict for each in found), key=worst_first.index)
    return weakest.label if weakest else "No verdict"


@dataclass(frozen=True)
class Card:
    judge: str  # empty: none has been run
    settings: str
    notice: str
    columns: tuple[Column, ...]
    validations: Mapping[str, tuple[Validation, ...]]  # by measure
    cautions: tuple[str, ...]

    def standing(self, measure: Measure) -> str:
        return standing_of(self.validations.get(measure.name, ()), measure.criteria.values())


class Pair(NamedTuple):
    interviewer: str
    topic: str
    simulated: float
    human: float


@dataclass(frozen=True)
class Correlation:
    measure: Measure
    pairs: tuple[Pair, ...]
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

"""A report card, and how well simulated cards predict real ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.estimate import Estimate
from earwitness.domain.judge_results import Verdict
from earwitness.domain.measures import Measure, Record
from earwitness.domain.transcript import TranscriptSummary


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


@dataclass(frozen=True)
class Card:
    judge: str  # empty: none has been run
    settings: str
    notice: str
    columns: tuple[Column, ...]
    validations: Mapping[str, tuple[Validation, ...]]  # by measure
    cautions: tuple[str, ...]

    def standing(self, measure: Measure) -> str:
        """A measure is only as well validated as the weakest of its criteria, in the least favourable study."""
        found = self.validations.get(measure.name, ())
        if not measure.criteria:
            return "Needs no judge"
        if {each.criterion for each in found} < set(measure.criteria.values()):
            return "Not validated"
        verdicts = {each.verdict for each in found}
        weakest = next(
            v
            for v in (Verdict.WORSE, Verdict.INCONCLUSIVE, Verdict.TOO_FEW, None, Verdict.CAN_STAND_IN)
            if v in verdicts
        )
        return weakest.label if weakest else "No verdict"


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

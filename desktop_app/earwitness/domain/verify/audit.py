"""A second look at a random sample of decisions, and what it shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.estimate import Estimate
from earwitness.domain.verify.decision import Decision, Outcome, Stage, Standing, valid
from earwitness.domain.verify.review_rules import Stratum

DEFAULT_PERCENTS = {Stratum.HIGH: 50, Stratum.MEDIUM: 20, Stratum.LOW: 5}
VERDICTS = (Outcome.ACCEPT, Outcome.REJECT)


class Audit(NamedTuple):
    id: str
    seed: int
    percents: Mapping[Stratum, int]
    rule: str
    created: str


class Entry(NamedTuple):
    decision: str
    cohort: str  # the audit that first took it in
    stratum: Stratum
    probability: float
    is_picked: bool


class Check(NamedTuple):
    """How a first decision fared."""

    is_wrong: bool
    is_settled: bool


def check_of(first: Decision, history: Sequence[Decision]) -> Check | None:
    """None until it has been audited. A dispute counts against the first decision until a lead has settled it."""
    kept = valid(history)
    later = kept[kept.index(first) + 1 :]
    # Once the first decision is replaced, what follows is about another.
    later = later[: next((at for at, decision in enumerate(later) if first.id in decision.supersedes), None)]
    reopened = {earlier for d in later if d.outcome is Outcome.REOPEN for earlier in d.supersedes}
    audits, leads = (
        [d for d in later if d.stage is stage and d.id not in reopened] for stage in (Stage.AUDIT, Stage.LEAD)
    )
    if leads:
        return Check(leads[-1].outcome is not first.outcome, True)
    if audits:
        agrees = audits[-1].outcome is first.outcome
        return Check(not agrees, agrees)
    return None


class Sampled(NamedTuple):
    """One stratum, or one cohort's part of it."""

    size: int
    picked: int
    audited: int
    wrong: int


class ReviewerResult(NamedTuple):
    name: str
    decided: int
    in_bulk: int
    retention: Estimate
    audited: int
    overturned: int
    overturn_rate: Estimate


@dataclass(frozen=True)
class Verification:
    """Where verification stands, in one dataset or in all."""

    dataset: str
    standings: Mapping[Standing, int]
    corrected: int
    in_bulk: int
    retention: Estimate
    reasons: Mapping[str, int]  # transcripts, by the reason's code
    reviewers: tuple[ReviewerResult, ...]
    agreement: Mapping[str, Estimate]
    strata: Mapping[Stratum, Sampled]
    wrong_at_first: Estimate
    wrong_left: Estimate
    unsettled: int
    not_covered: int  # decided transcripts that the audit says nothing about
    audits: tuple[Audit, ...]

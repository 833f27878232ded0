"""A second look at a random sample of decisions, and what it shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.estimate import Estimate
from earwitness.domain.speech.sample import ListeningResults
from earwitness.domain.verify.decision import Decision, Outcome, Stage, Standing, superseded_by, valid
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
    """Says how a first decision fared, or returns None until it has been audited.

    A dispute counts against the first decision until a lead has settled it.
    """
    kept = valid(history)
    later = []
    for decision in kept[kept.index(first) + 1 :]:
        if first.id in decision.supersedes:
            break  # Once the first decision is replaced, what follows is about another.
        later.append(decision)
    reopened = superseded_by(decision for decision in later if decision.outcome is Outcome.REOPEN)
    held = [decision for decision in later if decision.id not in reopened]
    leads = [decision for decision in held if decision.stage is Stage.LEAD]
    if leads:
        return Check(is_wrong=leads[-1].outcome is not first.outcome, is_settled=True)
    audits = [decision for decision in held if decision.stage is Stage.AUDIT and decision.reviewer != first.reviewer]
    if audits:
        agrees = audits[-1].outcome is first.outcome
        return Check(is_wrong=not agrees, is_settled=agrees)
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
    listening: ListeningResults | None = None  # None where no transcript has a recording

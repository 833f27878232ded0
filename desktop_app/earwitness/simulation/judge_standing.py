"""How far studies with people have validated the judge behind a report."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from earwitness.domain.estimate import Estimate
from earwitness.domain.judges.can_stand_in import Verdict

NEEDS_NO_JUDGE = "Needs no judge"


class Validation(NamedTuple):
    """What a study with people found of the judge, on one criterion."""

    study: str
    criterion: str
    unit: str
    verdict: Verdict | None
    alpha: Estimate


def standing_of(found: Sequence[Validation], criteria: Collection[str]) -> str:
    """Says in a few words how well validated the judge is on a measure that rests on these criteria.

    A measure is only as well validated as the weakest of its criteria, in the least favourable study.
    """
    if not criteria:
        return NEEDS_NO_JUDGE
    if {each.criterion for each in found} < set(criteria):
        return "Not validated"
    worst_first = (Verdict.WORSE, Verdict.INCONCLUSIVE, Verdict.TOO_FEW, None, Verdict.CAN_STAND_IN)
    weakest = min((each.verdict for each in found), key=worst_first.index)
    return weakest.label if weakest else "No verdict"

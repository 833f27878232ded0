"""The verdict on each pair of groups, allowing for how many comparisons the report makes.

Groups are equivalent if the 90% interval lies within the margin and the raters are shown to tell items apart. Otherwise
they are different if the 95% interval excludes 0. Both must hold after Holm's correction, which covers the people's
comparisons on the primary criterion as one family and all the rest as another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from earwitness.analysis.groups import Evidence, Undecided
from earwitness.domain.agreement.comparison import GUESS, PEOPLE, Breakdown, Comparison, Likeness, NoVerdict, Tested
from earwitness.domain.estimate import rounded_up
from earwitness.stats.sign_flip import holm

_LEVEL = 0.05


class _Place(NamedTuple):
    criterion: str
    breakdown: int
    pair: tuple[str, str]


def with_verdicts(compared: Mapping[str, Sequence[Undecided]], primary: str) -> dict[str, tuple[Breakdown, ...]]:
    """Returns each criterion's breakdowns, complete with their differences."""
    first: dict[_Place, Evidence] = {}
    rest: dict[_Place, Evidence] = {}
    guesses: dict[_Place, Evidence] = {}
    for criterion, own in compared.items():
        has_planned = any(each.breakdown.is_planned for each in own)
        for index, each in enumerate(own):
            is_as_planned = each.breakdown.judge == PEOPLE and (each.breakdown.is_planned or not has_planned)
            family = first if primary and criterion == primary and is_as_planned else rest
            if criterion == GUESS and each.breakdown.field == "origin":  # A report scores these instead.
                family = guesses
            for pair, evidence in each.evidence.items():
                family[_Place(criterion, index, pair)] = evidence
    verdicts = _family(first) | _family(rest) | _family(guesses)

    found = {}
    for criterion, own in compared.items():
        breakdowns = []
        for index, each in enumerate(own):
            differences = {pair: verdicts[_Place(criterion, index, pair)] for pair in each.evidence}
            breakdowns.append(replace(each.breakdown, differences=differences))
        found[criterion] = tuple(breakdowns)
    return found


def _family(members: Mapping[_Place, Evidence]) -> dict[_Place, Comparison]:
    """Gives verdicts on comparisons that are corrected together. Claims of difference and of equivalence each are."""
    tests = {place: evidence.gap.tested(evidence.these_raters.margin) for place, evidence in members.items()}
    different = _adjusted({place: test.p for place, test in tests.items()})
    equivalent = _adjusted({place: test.equivalence_p for place, test in tests.items()})
    found = {}
    for place, evidence in members.items():
        comparison = Comparison(
            tests[place],
            evidence.these_raters,
            evidence.gap.raters,
            evidence.rater_gaps,
            discernment=evidence.discernment,
            family=max(len(different), 1),
            adjusted_p=different.get(place),
            adjusted_equivalence_p=equivalent.get(place),
        )
        found[place] = _decided(comparison, evidence)
    return found


def _adjusted(p_values: Mapping[_Place, float | None]) -> dict[_Place, float]:
    tested = {place: p for place, p in p_values.items() if p is not None}
    return dict(zip(tested, holm(list(tested.values())), strict=True))


def _decided(comparison: Comparison, evidence: Evidence) -> Comparison:
    if evidence.is_one_person and comparison.adjusted_p is not None:
        return replace(comparison, withheld_because=(NoVerdict.ONE_RATER,), more_raters=1)
    if _is_shown(comparison.adjusted_equivalence_p) and comparison.discernment:
        return replace(comparison, verdict=Likeness.EQUIVALENT)
    if comparison.is_detected:
        return replace(comparison, verdict=Likeness.DIFFERENT)
    if evidence.gap.raters_lacking:
        return replace(comparison, withheld_because=(NoVerdict.OWN_RATERS,), more_raters=evidence.gap.raters_lacking)
    if comparison.adjusted_p is None:
        return replace(comparison, withheld_because=(NoVerdict.NO_INTERVAL,))

    reasons = _reasons(comparison, comparison.any_raters)
    comparison = replace(comparison, withheld_because=reasons)
    if NoVerdict.CANNOT_TELL_APART in reasons:
        return comparison
    more = evidence.gap.to_settle(comparison.margin if comparison.discernment else None, comparison.family)
    if more is None:
        return comparison
    interviews, raters = more
    return replace(
        comparison, more_interviews=rounded_up(interviews) if interviews else None, more_raters=raters or None
    )


def _reasons(comparison: Comparison, alone: Tested) -> tuple[NoVerdict, ...]:
    """Returns why a comparison that has an interval has no verdict."""
    is_within_margin = _is_shown(alone.equivalence_p)
    reasons = []
    if is_within_margin and not comparison.discernment:
        reasons.append(NoVerdict.CANNOT_TELL_APART)
    if _is_shown(alone.p) or (is_within_margin and comparison.discernment):
        reasons.append(NoVerdict.MANY_COMPARISONS)
    if not reasons:
        reasons.append(NoVerdict.NO_MARGIN if comparison.margin is None else NoVerdict.TOO_WIDE)
    return tuple(reasons)


def _is_shown(p: float | None) -> bool:
    return p is not None and p < _LEVEL

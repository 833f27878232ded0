"""How many excerpts and raters a study needs, from a pilot's ratings where there are some."""

from dataclasses import dataclass
from math import ceil, inf, sqrt
from typing import NamedTuple

import numpy as np

from earwitness.analysis.criterion_answers import people_of
from earwitness.analysis.grouping import Names, grouping
from earwitness.analysis.people import People
from earwitness.domain.errors import InputError
from earwitness.domain.estimate import FEW_CLUSTERS
from earwitness.domain.judges.can_stand_in import ALT_TEST_ITEMS, TOLERATED_SHORTFALL
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.words import plural, quoted
from earwitness.stats import planning
from earwitness.stats.alpha import alpha
from earwitness.stats.planning import Variances
from earwitness.stats.resampling import estimate

POWER = planning.POWER
JUDGE_POWER = planning.JUDGE_POWER
_RATERS = (2, 3, 4, 5)
_SD = 0.78
_CORRELATION = 0.2
_ALPHA = 0.7
# On a four-point scale alpha varies more than on the continuous scores of the formula.
_FEW_POINTS = 1.3


@dataclass(frozen=True)
class Basis:
    """What a plan assumes."""

    alpha: float = _ALPHA
    inflation: float = _FEW_POINTS  # of alpha's variance, with one item from each interview
    spread: Variances | None = Variances(_SD**2 * _CORRELATION, _SD**2 * (1 - _CORRELATION), 0)  # noqa: RUF009
    notes: tuple[str, ...] = (
        f"With no pilot, α is taken to be {_ALPHA}.",
        f"With no pilot, an excerpt's mean score is taken to have a standard deviation of {_SD} however many rate it, "
        f"and excerpts of one interview a correlation of {_CORRELATION}.",
    )
    cautions: tuple[str, ...] = ()
    is_from_pilot: bool = False


class Need(NamedTuple):
    raters: int
    alpha_items: int
    alpha_interviews: int
    group_items: int | None  # in each group; None where equivalence cannot be planned
    group_interviews: int | None
    judge_items: int  # that a judge as good as a rater needs, to be shown to stand in
    judge_interviews: int


def _design_effect(per_interview: float) -> float:
    """Returns how much alpha's variance grows when each interview gives several items.

    Alpha rests on squared distances, which are correlated by about the square of the scores' correlation.
    """
    return 1 + (per_interview - 1) * _CORRELATION**2


def from_pilot(study_name: str, table: RatingsTable, criterion: Criterion) -> Basis:
    """Takes a plan's assumptions from a pilot. If it cannot serve, returns the usual ones with a caution."""
    people = people_of(table, criterion.name)
    ratings = people.ratings
    found = estimate({"alpha": alpha(ratings)}, ratings)["alpha"]
    if found.value is None or found.low is None or found.high is None or found.high - found.low < 1e-9:
        why = found.reason or found.no_interval or "its raters never disagree"
        return Basis(cautions=(f"{quoted(study_name)} cannot serve as a pilot yet: {why}.",))

    items = len(np.unique(people.item[ratings.paired]))
    value = min(max(found.value, 0), 0.99)
    raters = float(ratings.sizes[ratings.paired].mean())
    width = 2 * max(found.value - found.low, found.high - found.value)  # One end may have been capped.
    inflation = planning.observed_inflation(value, width, items, raters) / _design_effect(items / found.clusters)

    by = grouping(table, ())
    group_of = by.values[by.shown[0]] if by.shown else np.full(len(table.items), "", dtype=object)
    spread = _spread(people, group_of) if "" in people.measures() else None
    notes = (
        f"In {quoted(study_name)}, α on {quoted(criterion.label)} is {found}, over {plural(items, 'item')}.",
        _spread_note(spread),
    )
    cautions = []
    if table.design.after_discussion:
        cautions.append("The pilot's answers came after discussion, so fresh items will agree less and need more.")
    if found.clusters < FEW_CLUSTERS:
        cautions.append(f"The pilot has only {plural(found.clusters, 'interview')}, so these numbers are rough.")
    return Basis(value, inflation, spread, notes, tuple(cautions), is_from_pilot=True)


def _spread(people: People, group_of: Names) -> Variances | None:
    """Divides the answers' variance between interviews, items and raters."""
    ratings = people.ratings
    values = people.measures()[""]
    residuals = values[ratings.code] - people.unit_means(values)[ratings.unit]
    first, means = people.item_means(values)
    turns = ratings.n_units / len(first)
    rater = float((residuals**2).sum()) / (len(residuals) - ratings.n_units) / turns
    group = group_of[people.item[first]].astype(str)
    return planning.variances(means, rater, float(1 / (1 / ratings.sizes).mean()), ratings.cluster_of[first], group)


def _spread_note(spread: Variances | None) -> str:
    if spread is None:
        return "Equivalence is planned only for an ordered scale, from a pilot with several interviews a group."
    between, within, noise = map(sqrt, (spread.interview, spread.item, spread.rater))
    return (
        f"Its standard deviations are {between:.2f} between interviews, {within:.2f} between one interview's items "
        f"and {noise:.2f} between raters."
    )


def needs(basis: Basis, width: float, margin: float, per_interview: int) -> list[Need]:
    """Returns what an interval on alpha of this width and equivalence within this margin need, by number of raters."""
    if not (0.01 <= width <= 1 and 0.001 <= margin < inf and per_interview >= 1):
        raise InputError("The width must be from 0.01 to 1, the margin 0.001 or more, and the excerpts at least 1.")
    found = []
    for raters in _RATERS:
        inflation = basis.inflation * _design_effect(per_interview)
        items = planning.for_alpha(basis.alpha, width, raters, inflation)
        judged = max(planning.for_judge(basis.alpha, TOLERATED_SHORTFALL, raters, inflation), ALT_TEST_ITEMS)
        group_items = group_interviews = None
        if basis.spread:
            group_interviews = planning.for_equivalence(basis.spread, margin, raters, per_interview)
            group_items = group_interviews * per_interview
        interviews = ceil(items / per_interview)
        found.append(
            Need(raters, items, interviews, group_items, group_interviews, judged, ceil(judged / per_interview))
        )
    return found

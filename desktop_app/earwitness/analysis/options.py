"""Agreement on each option of a multi-select, which shows the codes that raters read differently."""

from dataclasses import replace

import numpy as np

from earwitness.analysis.people import People
from earwitness.domain.agreement.results import CodeResult
from earwitness.domain.estimate import Undefined
from earwitness.domain.studies.levels import Level
from earwitness.stats.alpha import allowing_for_luck, alpha
from earwitness.stats.ratings import Categories, Floats
from earwitness.stats.resampling import Statistic, columns, estimate, never_certain, ratio

_CHOSEN_OR_NOT = Categories(Level.NOMINAL, np.arange(2.0), np.arange(2.0))


def by_option(people: People) -> dict[str, CodeResult]:
    """Treats each option as a question of yes or no. Returns nothing unless the answers are sets."""
    members = people.coding.categories.members
    if members is None:
        return {}
    ratings = people.ratings
    found = {}
    for point, is_held in zip(people.coding.points, members.T, strict=True):
        is_chosen = is_held[ratings.code]
        chose = np.asarray(np.bincount(ratings.unit, is_chosen, ratings.n_units), dtype=float)
        yes_or_no = replace(ratings, code=is_chosen.astype(np.int64), categories=_CHOSEN_OR_NOT)
        figures = estimate({"alpha": alpha(yes_or_no), "dice": ratings.lacking() or _dice(people, chose)}, ratings)
        found[people.labels.get(point, point)] = CodeResult(
            allowing_for_luck(figures["alpha"], yes_or_no),
            never_certain(figures["dice"]),
            chosen=int(is_chosen.sum()),
            units=int((chose > 0).sum()),
            disputed=int(((chose > 0) & (chose < ratings.sizes)).sum()),
        )
    return found


def _dice(people: People, chose: Floats) -> Statistic:
    """Returns the chance that another rater of a unit chose the option, given that one did. For two, that is Dice's."""
    ratings = people.ratings
    matched = chose * (chose - 1) / np.maximum(ratings.sizes - 1, 1)
    return Statistic(
        columns(matched, chose * ratings.paired),
        lambda totals: ratio(totals[:, 0], totals[:, 1]),
        ratings.paired,
        lowest=0,
        if_undefined=Undefined.NO_CASES,
    )

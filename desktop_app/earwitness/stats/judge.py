"""A judge against people, on one criterion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.domain.studies.levels import Level
from earwitness.stats.alpha import allowing_for_luck, alpha, alpha_kernel
from earwitness.stats.ratings import Floats, Ints, Mask, Ratings, table
from earwitness.stats.resampling import Statistic, columns, estimate, ratio

MOST_LABELS = 12  # for a confusion matrix, and recall


@dataclass(frozen=True)
class JudgeComparison:
    estimates: dict[str, Estimate]
    ties: int  # units in which the people have no single median, or mode
    confusion: Ints | None  # people's codes by the judge's, one count for each person's answer
    recall: dict[int, Estimate]


def compare(people: Ratings, judge: Ints, values: Floats | None) -> JudgeComparison:
    """Compares a judge with people, on the units that it answered.

    `judge` has a code for each unit, or -1. `values` has a number for each code, where one answer can be said to exceed
    another.
    """
    shared = people.where((judge >= 0)[people.unit])
    level = people.categories.level
    given = judge[shared.unit]
    k = people.n_codes
    middle, ties = _middle(shared)
    has_middle = np.flatnonzero(middle >= 0)
    statistics = verdict_statistics(people, judge) | {
        "median_alpha": alpha_of_pairs(shared, has_middle, middle[has_middle], judge[has_middle])
    }
    if values is not None and len(given):
        excess = _mean(shared, values[given] - values[shared.code])
        statistics["mean_difference"] = replace(excess, lowest=-np.inf, highest=np.inf)
    if level.is_ordered and len(given):
        statistics["spearman"] = _spearman(shared, given)
    if level.is_set and len(given):
        statistics["mean_jaccard"] = _mean(
            shared, 1 - shared.at_level(Level.JACCARD).categories.distances(given, shared.code)
        )
    estimates = _allowing_for_luck(estimate(statistics, people), shared)
    if k > MOST_LABELS or shared.categories.members is not None:
        return JudgeComparison(estimates, ties, None, {})
    confusion = np.bincount(shared.code * k + given, minlength=k * k).reshape(k, k)
    recall = {
        int(code): _mean(shared.where(shared.code == code), (given[shared.code == code] == code).astype(float))
        for code in np.unique(shared.code)
    }
    return JudgeComparison(estimates, ties, confusion, estimate(recall, people))


def _allowing_for_luck(found: dict[str, Estimate], shared: Ratings) -> dict[str, Estimate]:
    """Widens the intervals of perfect agreement. If the judge's is perfect, the difference is as uncertain as that."""
    widened = {name: allowing_for_luck(found[name], shared) for name in ("alpha", "people_alpha")}
    low = widened["alpha"].low
    if low is not None and low != found["alpha"].low and found["difference"].low is not None:
        widened["difference"] = replace(found["difference"], low=low - 1, high=1 - low, method=Method.WILSON)
    return found | widened


def verdict_statistics(people: Ratings, judge: Ints) -> dict[str, Statistic | Undefined]:
    """Returns the three figures that the verdict rests on."""
    shared = people.where((judge >= 0)[people.unit])
    with_people = alpha_of_pairs(shared, shared.unit, shared.code, judge[shared.unit])
    among_people = alpha(shared)
    found = {"alpha": with_people, "people_alpha": among_people}
    if not shared.paired[shared.unit].all():  # People's alpha knows nothing of items that one person rated.
        paired = shared.where(shared.paired[shared.unit])
        with_people = alpha_of_pairs(paired, paired.unit, paired.code, judge[paired.unit])
    if isinstance(with_people, Undefined):
        return found | {"difference": with_people}
    if isinstance(among_people, Undefined):
        return found | {"difference": among_people}
    split = with_people.features.shape[1]

    def difference(totals: Floats) -> Floats:
        return with_people.finish(totals[:, :split]) - among_people.finish(totals[:, split:])

    # Both alphas are recomputed on each resample, which is what pairs them.
    both = columns(with_people.features, among_people.features)
    return found | {"difference": Statistic(both, difference, with_people.basis, lowest=-2, highest=2)}


def alpha_of_pairs(ratings: Ratings, units: Ints, a: Ints, b: Ints) -> Statistic | Undefined:
    """Returns alpha over a table of two columns. Each row belongs to a unit, and is resampled with it."""
    rows = len(units)
    if rows == 0:
        return Undefined.NO_ITEM_WITH_TWO_RATINGS
    if units.min() == units.max():
        return Undefined.FEWER_THAN_TWO_ITEMS
    pairs = Ratings(
        np.repeat(np.arange(rows), 2), np.tile([0, 1], rows), np.column_stack([a, b]).ravel(), units, ratings.categories
    )
    statistic = alpha_kernel(pairs)
    if isinstance(statistic, Undefined):
        return statistic
    by_unit = table(units, np.arange(rows), np.ones(rows), (ratings.n_units, rows))
    basis = np.bincount(units, minlength=ratings.n_units) > 0
    return replace(statistic, features=sparse.csr_array(by_unit @ statistic.features), basis=basis)


def _middle(ratings: Ratings) -> tuple[Ints, int]:
    """Returns each unit's middle answer, and how many units tied.

    On an ordered scale that is the median, the lower if there are two. Otherwise it is the mode, and -1 if there are
    two.
    """
    middle = np.full(ratings.n_units, -1)
    rated = np.flatnonzero(ratings.sizes)
    if len(rated) == 0:
        return middle, 0
    if ratings.categories.level.is_ordered:
        codes = ratings.code[np.lexsort((ratings.code, ratings.unit))]
        sizes = ratings.sizes[rated]
        starts = (np.cumsum(ratings.sizes) - ratings.sizes)[rated]
        middle[rated] = codes[starts + (sizes - 1) // 2]
        return middle, int((middle[rated] != codes[starts + sizes // 2]).sum())
    cells = ratings.counts.tocoo()
    most = np.zeros(ratings.n_units)
    np.maximum.at(most, cells.row, cells.data)
    top = cells.data == most[cells.row]
    middle[cells.row[top]] = cells.col[top]
    tied = np.bincount(cells.row[top], minlength=ratings.n_units) > 1
    middle[tied] = -1
    return middle, int(tied.sum())


def _mean(ratings: Ratings, values: Floats) -> Statistic:
    """Returns the mean of one value for each answer."""
    sums = np.asarray(np.bincount(ratings.unit, values, ratings.n_units), float)
    features = columns(ratings.sizes.astype(float), sums)
    return Statistic(features, lambda totals: ratio(totals[:, 1], totals[:, 0]), ratings.sizes > 0, lowest=0)


def _spearman(ratings: Ratings, given: Ints) -> Statistic:
    """Returns Spearman's rho from totals, for every resample at once, which `spearmanr` cannot do."""
    k = ratings.n_codes
    kinds, kind_of = np.unique(ratings.code * k + given, return_inverse=True)
    sides = (kinds // k, kinds % k)
    margins = [table(np.arange(len(kinds)), side, np.ones(len(kinds)), (len(kinds), k)) for side in sides]

    def finish(totals: Floats) -> Floats:
        centred = []
        for side, margin in zip(sides, margins, strict=True):
            counts = np.asarray(totals @ margin)
            centred.append((np.cumsum(counts, axis=1) - counts / 2 - counts.sum(axis=1, keepdims=True) / 2)[:, side])
        x, y = centred
        return ratio((totals * x * y).sum(axis=1), np.sqrt((totals * x * x).sum(axis=1) * (totals * y * y).sum(axis=1)))

    features = table(ratings.unit, kind_of, np.ones(len(given)), (ratings.n_units, len(kinds)))
    return Statistic(features, finish, ratings.sizes > 0, if_undefined=Undefined.ONE_SIDE_CONSTANT)


def against_the_rest(
    people: Ratings, rater: int, values: Floats | None, left_out: Sequence[int] = ()
) -> dict[str, Estimate]:
    """Compares one person with the others as a judge would be: alpha, and how much higher they rate."""
    own = np.full(people.n_units, -1)
    is_theirs = people.rater == rater
    own[people.unit[is_theirs]] = people.code[is_theirs]
    rest = people.where(~is_theirs & ~np.isin(people.rater, left_out) & (own >= 0)[people.unit])
    wanted = {"alpha": alpha_of_pairs(rest, rest.unit, rest.code, own[rest.unit])}
    if values is not None and len(rest.code):
        wanted["leniency"] = replace(
            _mean(rest, values[own[rest.unit]] - values[rest.code]), lowest=-np.inf, highest=np.inf
        )
    return estimate(wanted, people)


def mean_excess(excess: Floats, usable: Mask) -> Statistic:
    """Returns the mean of a judge's excess over people in a share, over the usable units."""

    def finish(totals: Floats) -> Floats:
        return ratio(totals[:, 1], totals[:, 0])

    return Statistic(columns(usable, np.where(usable, excess, 0.0)), finish, usable, -1, 1)


def slope(excess: Floats, x: Floats, usable: Mask, if_undefined: Undefined) -> Statistic:
    """Returns how a judge's excess over people grows with `x`, such as the length or the origin of what it read.

    The slope is by least squares, over the usable units. Where `x` is 0 or 1, it is the difference of two means.
    """
    x, y = np.where(usable, x, 0.0), np.where(usable, excess, 0.0)

    # From totals, for every resample at once, which `linregress` cannot do.
    def finish(totals: Floats) -> Floats:
        n, sum_x, sum_y, sum_xx, sum_xy = totals.T
        return ratio(n * sum_xy - sum_x * sum_y, n * sum_xx - sum_x**2, 1e-9 * (1 + n * sum_xx))

    return Statistic(columns(usable, x, y, x * x, x * y), finish, usable, -np.inf, np.inf, if_undefined=if_undefined)

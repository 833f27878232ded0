"""Agreement on coded passages. Each word is marked or not with each code, and is compared between raters as that.

A set of words, or of characters, is an integer with a bit for each, so what two raters share is one `&`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
from scipy import sparse

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.proportions import wilson
from earwitness.stats.ratings import Floats, Ints, Mask, table, without_zeros
from earwitness.stats.resampling import Statistic, columns, ratio

MOST_PAIRS = 15  # of raters, for Cohen's kappa
FEW_WITH_A_CODE = 10  # clusters
ALL_CODES = -1  # in place of a code's number


@dataclass(frozen=True)
class Marking:
    """What one rater marked in one unit. Each mapping is by the number of a code, and has only the codes used."""

    words: Mapping[int, int]
    characters: Mapping[int, int]
    passages: Mapping[int, Sequence[int]]  # the words of each


@dataclass(frozen=True)
class Coded:
    """One unit: how much text could be coded, and what each rater who submitted it marked."""

    words: int
    characters: int
    markings: Mapping[int, Marking]  # by rater


def run_of(start: int, stop: int) -> int:
    """Returns the set of the positions from `start` up to `stop`."""
    return ((1 << (stop - start)) - 1) << start


def _coincidences(words: int, markings: Sequence[Marking], n_codes: int) -> Floats:
    """Returns the number of values, then for each code how many are "marked", then its disagreeing coincidences."""
    row = np.zeros(1 + 2 * n_codes)
    if len(markings) < 2:
        return row
    row[0] = words * len(markings)
    for code in {code for marking in markings for code in marking.words}:
        sets = [marking.words.get(code, 0) for marking in markings]
        row[1 + code] = sum(each.bit_count() for each in sets)
        differing = sum((first ^ second).bit_count() for first, second in combinations(sets, 2))
        row[1 + n_codes + code] = 2 * differing / (len(markings) - 1)
    return row


def among(units: Sequence[Coded], n_codes: int) -> sparse.csr_array:
    """Returns the features of alpha between the raters of each unit."""
    rows = np.zeros((len(units), 1 + 2 * n_codes))
    for row, unit in zip(rows, units, strict=True):
        row += _coincidences(unit.words, list(unit.markings.values()), n_codes)
    return without_zeros(rows)


def against(units: Sequence[Coded], judge: Sequence[Marking | None], n_codes: int) -> sparse.csr_array:
    """Returns the features of alpha over a table that has each person's answer beside the judge's."""
    rows = np.zeros((len(units), 1 + 2 * n_codes))
    for row, unit, judged in zip(rows, units, judge, strict=True):
        if judged:
            for marking in unit.markings.values():
                row += _coincidences(unit.words, [marking, judged], n_codes)
    return without_zeros(rows)


def _parts(code: int, totals: Floats) -> tuple[Floats, Floats, Floats]:
    """Splits totals of coincidences, for one code or for all. Each part has a column for each code."""
    n_codes = totals.shape[1] // 2
    chosen = slice(None) if code == ALL_CODES else slice(code, code + 1)
    return totals[:, :1], totals[:, 1 : 1 + n_codes][:, chosen], totals[:, 1 + n_codes :][:, chosen]


def _alpha(code: int, totals: Floats) -> Floats:
    values, marked, differing = _parts(code, totals)
    expected = (2 * marked * (values - marked)).sum(axis=1)
    found: Floats = 1 - ratio((values[:, 0] - 1) * differing.sum(axis=1), expected, 1e-6)
    return found


def _dice(code: int, totals: Floats) -> Floats:
    _, marked, differing = _parts(code, totals)
    found: Floats = 1 - ratio(differing.sum(axis=1), 2 * marked.sum(axis=1), 1e-6)
    return found


def _basis(features: sparse.csr_array) -> Mask:
    return np.asarray(features[:, [0]].toarray()[:, 0] > 0)


def alphas(features: sparse.csr_array) -> dict[int, Statistic]:
    """Returns nominal alpha over words for each code, and for `ALL_CODES`.

    That is one less the codes' summed observed disagreement over their summed expected disagreement. Each code keeps
    its own chance term, so a code that nobody used adds nothing.
    """
    basis = _basis(features)
    codes = (ALL_CODES, *range(features.shape[1] // 2))
    return {code: Statistic(features, partial(_alpha, code), basis) for code in codes}


def dices(features: sparse.csr_array) -> dict[int, Statistic]:
    """Returns the chance that another rater marked a word, given that one did. For two raters, that is Dice's."""
    basis = _basis(features)
    return {
        code: Statistic(features, partial(_dice, code), basis, lowest=0, if_undefined=Undefined.NO_CASES)
        for code in range(features.shape[1] // 2)
    }


def differences(judged: sparse.csr_array, people: sparse.csr_array) -> dict[int, Statistic]:
    """Returns the judge's alpha less the people's. Both are recomputed on each resample, which pairs them."""
    both = columns(judged, people)
    split = judged.shape[1]

    def difference(code: int, totals: Floats) -> Floats:
        return _alpha(code, totals[:, :split]) - _alpha(code, totals[:, split:])

    basis = _basis(people)
    return {code: Statistic(both, partial(difference, code), basis, -2, 2) for code in (ALL_CODES, *range(split // 2))}


def allowing_for_luck(found: Estimate, features: sparse.csr_array, code: int, cluster_of: Ints) -> Estimate:
    """Widens the interval where agreement is perfect, or where few clusters have the code.

    Resampling those few cannot show that the next passage might be missed altogether, or agreed on exactly. So only a
    share of clusters is trusted to be like them: the lower end of Wilson's interval for seeing that in every one.
    """
    if found.low is None or found.high is None or found.value is None:
        return found
    _, marked, _ = _parts(code, features.toarray())
    telling = max(len(np.unique(cluster_of[marked.any(axis=1)])), 1)
    trusted = wilson(telling, telling, Undefined.NO_VARIATION).low or 0
    low = min(found.low, found.value * trusted)
    high = max(found.high, 1 - (1 - found.value) * trusted)
    if (telling < FEW_WITH_A_CODE or found.low > 1 - 1e-9) and (low, high) != (found.low, found.high):
        return replace(found, low=low, high=high, method=Method.WILSON)
    return found


def kappas(units: Sequence[Coded], n_codes: int) -> dict[int, Statistic]:
    """Returns Cohen's kappa over characters for each code.

    With more than two raters, the disagreement observed and that expected are each summed over their pairs. A mean of
    the pairs' kappas would give a pair with one passage the weight of a pair with hundreds.
    """
    met: Counter[tuple[int, int]] = Counter()
    for unit in units:
        met.update(combinations(sorted(unit.markings), 2))
    pairs = [pair for pair, _ in met.most_common(MOST_PAIRS)]
    # For each pair: the characters, and by code those that the first marked, that the second did, and that both did.
    stride = 1 + 3 * n_codes
    cells = []
    for row, unit in enumerate(units):
        for at, (first, second) in enumerate(pairs):
            if first in unit.markings and second in unit.markings:
                one = unit.markings[first].characters
                other = unit.markings[second].characters
                cells.append((row, at * stride, unit.characters))
                for code in {*one, *other}:
                    sets = (one.get(code, 0), other.get(code, 0), one.get(code, 0) & other.get(code, 0))
                    for column, each in enumerate(sets, at * stride + 1 + 3 * code):
                        cells.append((row, column, each.bit_count()))
    rows, places, counts = np.array(cells, dtype=np.int64).reshape(-1, 3).T
    features = table(rows, places, counts.astype(float), (len(units), len(pairs) * stride))
    basis = np.bincount(rows, counts, len(units)) > 0

    def kappa(code: int, totals: Floats) -> Floats:
        n = totals[:, ::stride]
        a, b, both = (totals[:, 1 + 3 * code + at :: stride] for at in range(3))
        expected = (a * (n - b) + b * (n - a)) / np.maximum(n, 1)
        found: Floats = 1 - ratio((a + b - 2 * both).sum(axis=1), expected.sum(axis=1), 1e-6)
        return found

    return {code: Statistic(features, partial(kappa, code), basis) for code in range(n_codes)}


def found_by_others(units: Iterable[Coded]) -> tuple[Counter[int], Counter[int]]:
    """Counts each code's passages in units with two or more raters, and those that another rater marked a word of."""
    marked: Counter[int] = Counter()
    found: Counter[int] = Counter()
    for unit in units:
        if len(unit.markings) < 2:
            continue
        for rater, marking in unit.markings.items():
            for code, passages in marking.passages.items():
                others = 0
                for other, theirs in unit.markings.items():
                    if other != rater:
                        others |= theirs.words.get(code, 0)
                marked[code] += len(passages)
                found[code] += sum(bool(passage & others) for passage in passages)
    return marked, found


def distance(first: Marking, second: Marking) -> float:
    """Returns the Jaccard distance between two answers, as sets of a word with a code. Two empty ones are alike."""
    either = both = 0
    for code in {*first.words, *second.words}:
        either += (first.words.get(code, 0) | second.words.get(code, 0)).bit_count()
        both += (first.words.get(code, 0) & second.words.get(code, 0)).bit_count()
    return 1 - both / either if either else 0

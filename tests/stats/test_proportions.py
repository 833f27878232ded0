import numpy as np
import pytest
from scipy.stats import binomtest

from earwitness.domain.estimate import Undefined
from earwitness.domain.verify.audit import Sampled
from earwitness.stats.proportions import wilson, wrong_shares


@pytest.mark.parametrize(("hits", "n"), [(0, 7), (1, 1), (148, 199), (81, 263), (20, 20)])
def test_wilson_intervals_are_scipys(hits, n):
    found = wilson(hits, n, Undefined.NOT_DECIDED)
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(hits, n).proportion_ci(method="wilson")), abs=1e-12)


def test_nothing_decided_or_audited_gives_no_number():
    assert [e.value for e in (wilson(0, 0, Undefined.NOT_DECIDED), *wrong_shares([]))] == [None] * 3


def test_one_rate_everywhere_gives_the_exact_binomial_interval():
    first, _ = wrong_shares([Sampled(100, 10, 10, 2), Sampled(300, 30, 30, 1)])
    assert (first.value, first.low, first.high) == pytest.approx((3 / 40, *binomtest(3, 40).proportion_ci()))


def test_strata_are_weighted_by_size_and_what_was_found_is_not_left():
    first, left = wrong_shares([Sampled(20, 10, 10, 4), Sampled(980, 49, 49, 1)])
    # 8 and 20 wrong decisions are expected in the two strata, and 5 of those were found.
    assert (first.value, left.value) == pytest.approx((0.028, 0.023))


@pytest.mark.parametrize("size", [30, 3000])
def test_finding_nothing_leaves_an_upper_bound_above_zero(size):
    _, left = wrong_shares([Sampled(size, 30, 30, 0)])
    assert (left.value, left.low, left.high) == pytest.approx((0, 0, 1 - 0.025 ** (1 / 30)))


@pytest.mark.parametrize("wrong", [(30, 15, 20), (0, 0, 60), (40, 0, 0)])
def test_the_upper_bound_covers_what_is_really_left(wrong):
    random, sizes, drawn, covered = np.random.default_rng(1), (100, 300, 2000), (50, 60, 100), 0
    for _ in range(1000):
        found = [random.hypergeometric(w, size - w, n) for w, size, n in zip(wrong, sizes, drawn, strict=True)]
        _, left = wrong_shares([Sampled(size, n, n, x) for size, n, x in zip(sizes, drawn, found, strict=True)])
        covered += left.high >= (sum(wrong) - sum(found)) / sum(sizes)
    assert covered >= 965

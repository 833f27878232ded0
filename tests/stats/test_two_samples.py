import json
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import samples
import simulated_studies
from earwitness.domain.estimate import Undefined
from earwitness.stats import planning
from earwitness.stats.correlation import fisher, pearson, spearman
from earwitness.stats.proportions import wilson
from earwitness.stats.two_samples import compare
from earwitness.workflows.studies import planner

REFERENCE = json.loads((samples.FIXTURES / "two-samples.json").read_text("utf-8"))
SAMPLES = {name: np.array(values) for name, values in REFERENCE["samples"].items()}


def computed(case, statistic, params):
    end = statistic.partition("_ci_")[2] or "value"
    if case == "wilson":
        return getattr(wilson(params["successes"], params["n"], Undefined.NOT_DECIDED), end)
    if case.startswith("pearson"):
        return getattr(fisher(**params) if params else pearson(SAMPLES["human"], SAMPLES["judge"]), end)
    found = compare(SAMPLES["real"], SAMPLES["synthetic"], params.get("margin"))
    plain = {"welch_t": found.t, "welch_df": found.df, "welch_p": found.p, "tost_p": found.equivalence_p}
    plain |= {"mann_whitney_u": found.u, "mann_whitney_p": found.u_p, "cliffs_delta": found.cliffs_delta.value}
    return plain[statistic] if end == "value" else getattr(found.estimate, end)


@pytest.mark.parametrize("entry", REFERENCE["expected"], ids=lambda entry: entry["statistic"])
def test_matches_the_reference_value(entry):
    assert computed(entry["case"], entry["statistic"], entry["params"]) == pytest.approx(entry["value"], abs=1e-9)


@given(*[st.lists(st.integers(1, 4), min_size=2, max_size=25)] * 2)
def test_ranks_agree_with_counting_pairs(first, second):
    assume(len(set(first)) > 1 and len(set(second)) > 1)
    found = compare(np.array(first, float), np.array(second, float), 0.25)
    gaps = np.subtract.outer(first, second)
    u = (gaps > 0).sum() + (gaps == 0).sum() / 2
    n = len(first) + len(second)
    ties = sum(count**3 - count for count in Counter(first + second).values())
    z = (abs(u - gaps.size / 2) - 0.5) / math.sqrt(gaps.size / 12 * (n + 1 - ties / (n * (n - 1))))
    assert (found.u, found.u_p) == pytest.approx((u, min(1, math.erfc(z / math.sqrt(2)))))
    assert found.cliffs_delta.value == pytest.approx(np.sign(np.subtract.outer(first, second)).mean())


@pytest.mark.parametrize(
    ("first", "second"), [([3], [1, 2, 3]), ([3, 3, 3], [3, 3]), ([4, 4], [1, 1]), ([4, 4], [1, 2, 3] * 8)]
)
def test_too_little_or_no_variation_gives_no_test(first, second):
    found = compare(np.array(first, float), np.array(second, float), 0.25)
    assert (found.p, found.equivalence_p, found.estimate.low) == (None, None, None)


def test_intervals_cover_the_truth_on_correlated_excerpts():
    assert all(0.91 <= share <= 0.97 for share in simulated_studies.coverage("skewed", 0.5, 1000))


@pytest.mark.parametrize("each", [1, 5])
def test_the_planned_size_has_80_percent_power(each):
    need, random = planner.needs(planner.Basis(), 0.2, 0.25, each)[0], np.random.default_rng(3)
    assert each > 1 or 165 <= need.group_items <= 172
    shape = (1500, 2, need.group_interviews)
    means = 0.78 * (random.normal(0, 0.2**0.5, shape) + random.normal(0, 0.8**0.5, (*shape, each)).mean(axis=3))
    assert np.mean([compare(*pair, 0.25).equivalence_p < 0.05 for pair in means]) == pytest.approx(0.8, abs=0.035)


@pytest.mark.parametrize("index", [0, 2])
def test_the_planned_size_gives_about_the_width_asked_for(index):
    need, random = planner.needs(planner.Basis(), 0.2, 0.25, 4)[index], np.random.default_rng(3)
    shape = {"interviews": need.alpha_interviews, "each": 4, "raters": need.raters, "noise": 0.53}
    found = [
        simulated_studies.alpha_of(simulated_studies.answers(random, "balanced", 0.2, **shape)) for _ in range(150)
    ]
    assert np.mean([each.value for each in found]) == pytest.approx(0.7, abs=0.03)
    assert np.mean([each.high - each.low for each in found]) == pytest.approx(0.2, abs=0.025)


def test_a_pilots_variances_are_recovered():
    random, interview = np.random.default_rng(1), np.repeat(np.arange(4000), 4)
    group = interview % 2
    means = 3 * group + random.normal(0, 0.5, 4000)[interview] + random.normal(0, np.hypot(0.7, 0.6 / 3**0.5), 16_000)
    found = planning.variances(means, 0.36, 3, interview, group)
    assert (found.interview, found.item) == pytest.approx((0.25, 0.49), abs=0.02)


@pytest.mark.parametrize(
    ("first", "second", "rho"),
    [
        # The squared differences of rank sum to 194, so rho is 1 - 6 * 194 / (10 * 99).
        ([106, 100, 86, 101, 99, 103, 97, 113, 112, 110], [7, 27, 2, 50, 28, 29, 20, 12, 6, 17], -29 / 165),
        # The middle two are tied but for rounding error, so the ranks are 1, 2.5, 2.5 and 4.
        ([0.1, 0.3, 0.1 + 0.2, 0.5], [1, 2, 3, 4], 0.9**0.5),
    ],
)
def test_spearmans_rho_is_the_one_worked_by_hand(first, second, rho):
    found = spearman(np.array(first, float), np.array(second, float))
    assert (found.value, found.low, found.n) == (pytest.approx(rho), None, len(first))


@pytest.mark.parametrize("correlation", [pearson, spearman])
@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [([], [], Undefined.FEW_PAIRS), ([1, 2], [2, 1], Undefined.FEW_PAIRS), ([1, 2, 3], [4, 4, 4], Undefined.NO_SPREAD)],
)
def test_an_undefined_correlation_says_why(correlation, first, second, reason):
    found = correlation(np.array(first, float), np.array(second, float))
    assert (found.value, found.reason) == (None, reason)


def test_values_that_vary_little_beside_their_mean_are_correlated_without_a_warning():
    assert pearson(1e14 + np.array([0.0, 1, 2, 3]), np.array([1.0, 3, 2, 4])).value == pytest.approx(0.8)


def test_one_constant_group_is_tested_without_a_warning():
    found = compare(np.full(6, 3.3), np.array([1.0, 2, 3]), 0.25)
    # Only the second group varies: its mean has a variance of 1 / 3, on 2 degrees of freedom.
    t = 1.3 * 3**0.5
    assert (found.t, found.df, found.p) == pytest.approx((t, 2, 1 - t / (2 + t**2) ** 0.5))

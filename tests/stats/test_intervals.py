from random import Random

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from earwitness.domain.estimate import Estimate, Method
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.levels import Level
from earwitness.reports.analysis_json import analysis_json
from earwitness.stats.agreement import agreement, overall_alpha
from earwitness.stats.alpha import alpha_kernel
from earwitness.stats.ratings import Categories, Ratings
from earwitness.workflows.agreement.analysing import of_rows
from simulated_studies import ratings_of


def package_alpha(matrix, level="ordinal"):
    return krippendorff.alpha(reliability_data=np.array(matrix, dtype=float).T, level_of_measurement=level)


def rows_of(matrix, per_interview=0):
    return [
        RatingRow(f"i{i}", f"r{r}", str(value), transcript=f"t{i // per_interview}" if per_interview else "")
        for i, answers in enumerate(matrix)
        for r, value in enumerate(answers)
        if value is not None
    ]


def alpha_of(rows, level=Level.ORDINAL):
    return of_rows([row._replace(level=level) for row in rows]).criteria[0].alpha


def clustered(interviews, each, seed=1):
    """Raters disagree much more about some interviews than about others."""
    random, matrix = Random(seed), []
    for _ in range(interviews):
        centre, noise = random.gauss(2.5, 0.8), random.choice([0.1, 1.2])
        matrix += [[max(1, min(4, round(random.gauss(centre, noise)))) for _ in range(3)] for _ in range(each)]
    return matrix


@given(
    st.lists(st.lists(st.sampled_from([None, 0, 1, 2, 5, 9]), min_size=4, max_size=4), min_size=2, max_size=15),
    st.sampled_from(["nominal", "ordinal", "interval", "ratio"]),
)
def test_the_kernel_equals_the_krippendorff_package(matrix, level):
    paired = [[v for v in answers if v is not None] for answers in matrix if answers.count(None) <= 2]
    assume(len(paired) >= 2 and len({v for answers in paired for v in answers}) > 1)
    points = [0, 1, 2, 5, 9]
    entries = [(u, r, points.index(v)) for u, row in enumerate(matrix) for r, v in enumerate(row) if v is not None]
    scale = Categories(Level(level), np.array(points, float), np.array(points, float))
    kernel = alpha_kernel(Ratings(*np.array(entries).T, np.arange(len(matrix)), scale))
    assert kernel.finish(kernel.features.sum(axis=0)[None])[0] == pytest.approx(package_alpha(matrix, level))


def test_few_interviews_get_a_leave_one_interview_out_jackknife():
    matrix = clustered(12, 5)
    left_out = [package_alpha(matrix[: 5 * i] + matrix[5 * i + 5 :]) for i in range(12)]
    margin = stats.t.ppf(0.975, 11) * np.sqrt(11 / 12 * np.sum((left_out - np.mean(left_out)) ** 2))
    found, point = alpha_of(rows_of(matrix, 5)), package_alpha(matrix)
    assert (found.method, found.clusters, found.n) == (Method.JACKKNIFE, 12, 60)
    assert (found.low, found.value, found.high) == pytest.approx((point - margin, point, min(1, point + margin)))


def test_many_interviews_are_resampled_whole():
    matrix = clustered(120, 6)
    blocks, random = np.array(matrix).reshape(120, 6, 3), np.random.default_rng(5)
    resampled = [package_alpha(blocks[random.integers(0, 120, 120)].reshape(-1, 3)) for _ in range(1500)]
    found, naive = alpha_of(rows_of(matrix, 6)), alpha_of(rows_of(matrix))
    assert (found.method, found.clusters) == (Method.BOOTSTRAP, 120)
    assert (found.low, found.high) == pytest.approx(np.percentile(resampled, [2.5, 97.5]), abs=0.015)
    assert found.high - found.low > 1.5 * (naive.high - naive.low)


def coded(matrix, per_interview=0):
    item, rater = np.indices(np.shape(matrix)).reshape(2, -1)
    return ratings_of(item, rater, np.ravel(matrix), item // per_interview if per_interview else None, "ordinal")


@pytest.mark.parametrize(("interviews", "each"), [(150, 16), (1300, 2)])
def test_a_large_study_gets_the_interval_of_resampling_its_interviews(interviews, each):
    matrix = clustered(interviews, each)
    blocks, random = np.array(matrix).reshape(interviews, each, 3), np.random.default_rng(5)
    resampled = [package_alpha(random.choice(blocks, interviews).reshape(-1, 3)) for _ in range(600)]
    found = overall_alpha(coded(matrix, each))
    assert (found.method, found.clusters, found.n) == (Method.BOOTSTRAP, interviews, interviews * each)
    assert found.high - found.low == pytest.approx(2 * 1.96 * np.std(resampled), rel=0.1)
    assert (found.low + found.high) / 2 == pytest.approx(np.mean(resampled), abs=0.3 * np.std(resampled))


def test_a_rare_label_in_a_large_study_keeps_its_wide_interval():
    found = overall_alpha(coded([[1, 1]] * 5000 + [[2, 2]] * 2 + [[1, 2]]))
    assert found.low < 0.01
    assert found.high == 1


@pytest.mark.parametrize(("items", "shared"), [(400, 400), (400, 300), (2400, 2400), (2400, 90)])
def test_alpha_alone_has_the_interval_that_it_has_among_the_other_figures(items, shared):
    ratings = coded(np.array(clustered(items, 1)) > 2)
    ratings = ratings.where((ratings.unit < shared) | (ratings.rater == 0))
    alone, among = overall_alpha(ratings), agreement(ratings).overall["alpha"]
    assert (alone.value, alone.low, alone.high) == pytest.approx((among.value, among.low, among.high), abs=1e-12)


def test_the_order_of_rows_changes_no_figure():
    rows = rows_of(clustered(40, 5))
    shuffled = Random(3).sample(rows, len(rows))
    assert of_rows(shuffled) == of_rows(rows)


def test_a_single_interview_gives_a_value_and_no_interval():
    found = alpha_of(rows_of([[1, 1], [2, 3], [4, 4]], 3))
    assert (found.low, found.high, found.no_interval) == (None, None, "it rests on a single interview")
    assert found.value == pytest.approx(package_alpha([[1, 1], [2, 3], [4, 4]]))


def test_a_wide_scale_is_computed_without_the_package():
    values = np.random.default_rng(2).normal(50, 15, (1500, 1)) + np.random.default_rng(3).normal(0, 8, (1500, 2))
    values = values.round(3)
    by_definition = 1 - np.mean((values[:, 0] - values[:, 1]) ** 2) / (2 * values.var(ddof=1))
    assert alpha_of(rows_of(values.tolist()), Level.INTERVAL).value == pytest.approx(by_definition)


def test_alpha_without_each_rater_drops_that_rater():
    matrix = clustered(10, 3)
    found = of_rows(rows_of(matrix)).criteria[0].without_rater
    assert [e.value for e in found.values()] == pytest.approx(
        [package_alpha(np.delete(matrix, r, 1)) for r in range(3)]
    )


def test_one_dominant_label_is_explained_in_words():
    (result,) = analysis_json(of_rows(rows_of([[3, 3, 3]] * 11 + [[3, 3, 1]])))["criteria"]
    assert result["alpha"]["value"] == pytest.approx(0, abs=1e-9)
    assert "“3” makes up 97% of the answers" in result["cautions"][0]
    assert any("only 12 items" in caution for caution in result["cautions"])


def test_partial_overlap_gives_one_figure_and_not_a_mean_of_pairs():
    matrix = [[1, 1, None], [2, 3, None], [4, 4, None], [None, 2, 2], [None, 1, 4], [3, None, 3], [1, None, 2]]
    assert alpha_of(rows_of(matrix)).value == pytest.approx(package_alpha(matrix))


def test_a_figure_that_hangs_on_one_interview_says_so():
    found = alpha_of(rows_of([[1, 1]] * 39 + [[2, 2]], 1))
    assert (found.value, found.no_interval) == (1, "it is undefined without one particular interview")


def test_rounding_does_not_carry_a_figure_over_a_threshold():
    shown = [str(Estimate(0.85, low, 0.9)) for low in (0.7996, 0.8, 0.666, 0.499)]
    assert shown == [f"0.85 ({low} to 0.90)" for low in ("0.79", "0.80", "0.66", "0.50")]

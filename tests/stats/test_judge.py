import json
from pathlib import Path

import krippendorff
import numpy as np
import pytest
from scipy import stats

import samples

REFERENCE = json.loads((samples.FIXTURES / "alt-test.json").read_text("utf-8"))


@pytest.fixture
def judged(cli):
    def analyse(rows, *options, header="item,rater,value"):
        found = cli("agreement", samples.table("t.csv", header, rows), "--judge", "judge", *options, "--json")
        return found.json["criteria"][0]["judges"]["judge"]

    return analyse


def rows_of(matrix):
    """The last column is the judge's."""
    names = [*"abcdef"[: len(matrix[0]) - 1], "judge"]
    return [
        (f"i{i:03}", name, value)
        for i, answers in enumerate(matrix)
        for name, value in zip(names, answers, strict=True)
    ]


def ordinal_alpha(matrix):
    return krippendorff.alpha(np.array(matrix, float).T, level_of_measurement="ordinal")


@pytest.mark.parametrize(
    "entry", REFERENCE["expected"], ids=lambda entry: "{statistic}-{scoring}-{epsilon}".format(**entry)
)
def test_the_alternative_annotator_test_matches_the_reference(judged, entry):
    level = {"accuracy": "nominal", "neg_rmse": "ordinal"}[entry["scoring"]]
    found = judged(REFERENCE["ratings"], "--level", level, "--epsilon", entry["epsilon"])["alt_test"]
    assert found[entry["statistic"]] == pytest.approx(entry["value"], abs=1e-9)
    assert [person["name"] for person in found["people"]] == ["r1", "r2", "r3", "r4"]  # r5 has too few items


def test_each_figure_equals_its_definition_and_the_difference_is_paired(judged):
    random = np.random.default_rng(4)
    matrix = np.clip(
        np.round(random.normal(2.5, 1, (60, 1)) + random.normal([0, 0, 0, 0.4], 0.6, (60, 4))), 1, 4
    ).astype(int)

    def pairs(rows):
        return np.array([(row[3], value) for row in rows for value in row[:3]])

    def difference(rows):
        return ordinal_alpha(pairs(rows)) - ordinal_alpha(rows[:, :3])

    rows = [(*row, f"t{int(row[0][1:]) // 5}") for row in rows_of(matrix.tolist())]
    found, (judge, person) = judged(rows, header="item,rater,value,transcript"), pairs(matrix).T
    expected = {
        "alpha": ordinal_alpha(pairs(matrix)),
        "difference": difference(matrix),
        "median_alpha": ordinal_alpha(np.column_stack([np.median(matrix[:, :3], axis=1), matrix[:, 3]])),
        "spearman": stats.spearmanr(judge, person).statistic,
        "mean_difference": (judge - person).mean(),
    }
    assert {name: found[name]["value"] for name in expected} == pytest.approx(expected)
    assert found["confusion"]["2"]["3"] == ((person == 2) & (judge == 3)).sum()
    assert found["recall"]["2"]["value"] == pytest.approx((judge[person == 2] == 2).mean())
    left_out = [difference(np.delete(matrix, slice(5 * i, 5 * i + 5), 0)) for i in range(12)]
    assert found["difference"]["high"] == pytest.approx(
        difference(matrix) + stats.t.ppf(0.975, 11) * np.sqrt(11 * np.var(left_out))
    )


def test_a_failed_call_is_left_out_and_counted_and_few_items_give_no_verdict(judged):
    rows = [(*row, "") for row in rows_of([[1, 2, 1], [2, 2, 2], [4, 3, 3]])]
    found = judged(
        [*rows, ("x", "a", 1, ""), ("x", "b", 4, ""), ("x", "judge", "", "failed")], header="item,rater,value,status"
    )
    assert (found["verdict"], found["scored"], found["failed"], found["median_ties"]) == ("too_few", 3, 1, 2)
    assert found["people_alpha"]["value"] == pytest.approx(ordinal_alpha([[1, 2], [2, 2], [4, 3]]))
    assert (found["alt_test"]["winning_rate"], found["median_alpha"]["value"]) == (None, 1)


def test_sets_are_scored_by_jaccard_and_a_tied_mode_is_left_out(judged):
    found = judged(rows_of([['["x"]', '["x", "y"]', '["x"]'], ["[]", "[]", "[]"], ['["y"]', '["y"]', '["x"]']]))
    assert (found["mean_jaccard"]["value"], found["median_ties"], found["median_alpha"]["n"]) == (
        pytest.approx(3.5 / 6),
        1,
        2,
    )


def test_a_judge_that_always_says_yes_passes_the_test_but_does_not_get_the_verdict(judged):
    found = judged(rows_of([[1, 1, 1, 1]] * 190 + [[0, 0, 0, 1]] * 6 + [[0, 1, 1, 1]] * 4))
    assert (found["alt_test"]["winning_rate"], found["verdict"]) == (1, "worse")


def test_the_difference_leaves_out_items_that_only_one_person_rated(judged):
    shared = [[1, 1, 2], [2, 2, 4], [4, 4, 1], [3, 4, 3]]
    alone = [(f"x{n}", who, n % 4 + 1) for n in range(20) for who in ("a", "judge")]
    pairs = [(row[2], value) for row in shared for value in row[:2]]
    expected = ordinal_alpha(pairs) - ordinal_alpha([row[:2] for row in shared])
    assert judged([*rows_of(shared), *alone])["difference"]["value"] == pytest.approx(expected)


def test_a_share_that_people_never_gave_has_no_interval_and_is_not_negative(judged):
    rows = [*rows_of([[0, 0, 1]] + [[0, 0, 0]] * 9), *((f"x{n}", "judge", 0) for n in range(20))]
    corrected = judged(rows)["corpus"][0]["corrected_mean"]
    assert (corrected["value"], corrected["low"]) == (0, None)


def test_with_two_labels_the_signed_difference_is_in_the_share_of_yes(judged):
    found = judged(rows_of([[0, 0, 1], [0, 0, 0], [1, 0, 1], [1, 1, 1]]), "--scale", "1,0")
    assert found["mean_difference"]["value"] == pytest.approx(3 / 4 - 3 / 8)


def test_a_judge_with_nothing_in_common_with_the_people_has_undefined_figures(judged):
    found = judged([("a", "Ana", 1), ("a", "Ben", 2), ("b", "Ana", 3), ("b", "Ben", 3), ("z", "judge", 1)])
    assert (found["alpha"]["value"], found["difference"]["value"], found["verdict"]) == (None, None, "too_few")


def test_the_report_gives_the_verdict_and_its_method(cli):
    cli(
        "agreement",
        samples.table("t.csv", "item,rater,value", REFERENCE["ratings"]),
        "--judge",
        "judge",
        "--out",
        "r.html",
    )
    report = Path("r.html").read_text("utf-8")
    assert "winning rate 1.00, advantage probability 0.86" in report
    assert "Calderon, Reichart" in report

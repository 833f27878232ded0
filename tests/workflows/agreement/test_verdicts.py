"""Verdicts on studies that should not get one, and on sound ones. The tables are seeded and synthetic."""

from dataclasses import replace

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import earwitness
import samples
import simulated_raters
from simulated_verdicts import Study, outcomes, table

TABLES = samples.FIXTURES / "verdicts"


@pytest.fixture
def analysed(cli):
    """The one criterion of a table as JSON, and what the command says of it."""

    def call(name, *options):
        path = TABLES / f"{name}.csv"
        (criterion,) = cli("agreement", path, *options, "--json").json["criteria"]
        return criterion, cli("agreement", path, *options).out

    return call


def frame_of(study, seed=0):
    frame = table(study, np.random.default_rng(seed)).frame()
    kept = ["item", "transcript", "rater", "rater_kind", "criterion", "value", "status", "level", "scale"]
    return frame[[*kept, "groups", "drawn", "compared"]].astype(str)


def first_difference(criterion):
    return criterion["breakdowns"][0]["differences"][0]


def test_a_weaker_judge_whose_interval_reaches_0_does_not_stand_in(analysed):
    criterion, said = analysed("weak_judge")
    judge = criterion["judges"]["J"]
    assert judge["difference"]["low"] < -0.1 < 0 < judge["difference"]["high"]
    assert (judge["verdict"], judge["withheld_because"]) == ("inconclusive", ["may_fall_short"])
    assert f"about {judge['more_items']} more items" in said


def test_a_judge_that_favours_generated_text_does_not_stand_in(analysed):
    criterion, said = analysed("origin_biased_judge")
    judge = criterion["judges"]["J"]
    rows = pd.read_csv(TABLES / "origin_biased_judge.csv")
    means = rows.groupby(["origin", rows["rater"] == "J"])["value"].mean().unstack()
    excess = means[True] - means[False]
    assert judge["biases"][0]["bias"]["value"] == pytest.approx(excess["generated"] - excess["human"])
    assert (judge["verdict"], judge["withheld_because"]) == ("inconclusive", ["biased"])
    assert "favours generated over human" in said


@pytest.mark.parametrize(("share", "reasons"), [(0.04, []), (0.07, ["failed_calls"])])
def test_a_judge_may_fail_on_one_call_in_twenty(share, reasons):
    frame = frame_of(Study(judge_noise=0.6, judge_fails=share))
    assert earwitness.agreement(frame)["criteria"][0]["judges"]["judge"]["withheld_because"] == reasons


def test_a_crowd_in_which_nobody_has_thirty_items_gives_a_judge_no_verdict(analysed):
    criterion, said = analysed("sparse_crowd")
    assert criterion["judges"]["J"]["verdict"] == "too_few"
    assert "two people with 30 shared items each" in said


def test_raters_who_answer_at_random_do_not_show_equivalence(analysed):
    criterion, said = analysed("random_raters", "--by", "origin")
    found = first_difference(criterion)
    assert max(map(abs, found["any_raters"]["interval_90"])) < found["margin"]
    assert (found["verdict"], found["withheld_because"]) == ("inconclusive", ["cannot_tell_apart"])
    assert "known-poor control group" in said


def test_groups_with_raters_of_their_own_get_no_verdict(analysed):
    found = first_difference(analysed("nested_raters", "--by", "origin")[0])
    assert found["difference"]["high"] < 0
    assert (found["verdict"], found["withheld_because"], found["more_raters"]) == ("inconclusive", ["own_raters"], 8)


def test_perfect_agreement_on_three_positives_is_not_called_reliable(analysed):
    criterion, said = analysed("three_positives")
    wilson = stats.binomtest(3, 3).proportion_ci(method="wilson")
    assert (criterion["alpha"]["value"], criterion["alpha"]["low"]) == pytest.approx((1, wilson.low))
    assert "is low to reliable" in said


def test_a_judge_that_matches_three_positives_does_not_stand_in():
    people = pd.read_csv(TABLES / "three_positives.csv")
    judge = people[people["rater"] == "A"].assign(rater="J", rater_kind="judge")
    found = earwitness.agreement(pd.concat([people, judge]))["criteria"][0]["judges"]["J"]
    assert (found["alpha"]["value"], found["verdict"]) == (1, "inconclusive")


def judge_in(frame):
    return earwitness.agreement(frame)["criteria"][0]["judges"]["judge"]


def test_a_judge_with_no_row_for_its_hardest_items_does_not_stand_in():
    frame = frame_of(Study(judge_noise=1, judge_fails=0.2))
    assert judge_in(frame[frame["status"] != "failed"])["withheld_because"] == ["unanswered"]


def test_a_bias_between_any_two_of_many_groups_is_found():
    frame = frame_of(Study((300,), each=4, noise=0.3, judge_noise=0.3))
    system = frame["transcript"].str[1:].astype(int) % 5
    is_moved = (frame["rater"] == "judge") & (frame["item"].str[1:].astype(int) % 16 < 5)
    value = frame["value"].astype(int) + is_moved * system.map({1: 1, 2: -1}).fillna(0).astype(int)
    found = judge_in(frame.assign(groups=system.map('{{"system": "s{}"}}'.format), value=value.clip(1, 4)))
    assert ["s2", "s1"] in [bias["groups"] for bias in found["biases"] if bias["disqualifies"]]


def test_agreement_after_discussion_does_not_show_that_raters_can_tell():
    frame = frame_of(Study((100, 100)))
    assert first_difference(earwitness.agreement(frame)["criteria"][0])["told_apart_by"] == "agreement"
    discussed = earwitness.agreement(frame.assign(discussed_round=True))
    assert first_difference(discussed["criteria"][0])["told_apart_by"] is None


def test_raters_who_saw_one_group_cannot_vouch_for_those_who_saw_both():
    careless = frame_of(Study(raters=2, sees=0))
    careful = frame_of(Study(raters=6, noise=0.2))
    careful = careful[careful["groups"].str.contains("human")].assign(rater=lambda own: "careful " + own["rater"])
    (found,) = earwitness.agreement(pd.concat([careless, careful]))["criteria"]
    assert (found["alpha"]["low"] > 0, first_difference(found)["told_apart_by"]) == (True, None)


def test_one_persons_gap_gets_no_verdict():
    found = first_difference(earwitness.agreement(frame_of(Study(raters=1, gap=1.5)))["criteria"][0])
    assert (found["difference"]["low"] > 0, found["withheld_because"]) == (True, ["one_rater"])


def test_a_users_own_columns_called_primary_and_after_discussion_are_passed_over():
    frame = frame_of(Study((10,)))
    own = frame.assign(primary=frame["rater"] == "r0", after_discussion=frame["value"])
    assert earwitness.agreement(own) == earwitness.agreement(frame)


def pooled_gap(cells):
    by_rater = cells.groupby(["rater", "is_second"])["value"].agg(["mean", "size"]).unstack()
    sizes = by_rater["size"]
    weights = sizes[True] * sizes[False] / sizes.sum(axis=1)
    return np.average(by_rater["mean"][True] - by_rater["mean"][False], weights=weights)


def jackknife(cells, column):
    gaps = [pooled_gap(cells[cells[column] != each]) for each in cells[column].unique()]
    return (len(gaps) - 1) * np.var(gaps)


def cells_of(frame):
    frame = frame.assign(value=frame["value"].astype(float), is_second=frame["groups"].str.contains("generated"))
    return frame.groupby(["rater", "transcript", "is_second"], as_index=False)["value"].mean()


def test_the_gap_is_pooled_within_raters():
    frame = frame_of(Study(raters=4, dealing="lenient first", leniency=0.8))
    found = first_difference(earwitness.agreement(frame)["criteria"][0])
    assert found["difference_any_raters"]["value"] == pytest.approx(pooled_gap(cells_of(frame)))
    assert found["difference"]["value"] > found["difference_any_raters"]["value"] + 0.2


def test_the_interval_adds_the_raters_variance_to_the_interviews():
    frame = frame_of(Study((20, 20), raters=4, own_gaps=0.5))
    cells = cells_of(frame)
    residuals = cells["value"] - cells.groupby("transcript")["value"].transform("mean")
    residuals -= residuals.groupby([cells["rater"], cells["is_second"]]).transform("mean")
    noise = (residuals**2).sum() / (2 * 19 * 3) * (1 / 80 + 1 / 80)
    interviews, raters = jackknife(cells, "transcript"), jackknife(cells, "rater") - noise
    df = (interviews + raters) ** 2 / (interviews**2 / 38 + raters**2 / 3)
    found = first_difference(earwitness.agreement(frame)["criteria"][0])["difference_any_raters"]
    assert raters > 0
    assert found["high"] - found["value"] == pytest.approx(
        stats.t.ppf(0.975, df) * (interviews + raters) ** 0.5, rel=0.01
    )


def test_holm_covers_every_comparison_but_those_of_the_primary_criterion():
    frame = frame_of(Study(criteria=4, gap=0.3)).assign(primary_criterion="c2")
    found = {each["name"]: first_difference(each) for each in earwitness.agreement(frame)["criteria"]}
    primary = found.pop("c2")
    assert primary["holm"]["p"] == primary["any_raters"]["p"]
    ordered = sorted(found.values(), key=lambda each: each["any_raters"]["p"])
    expected = np.maximum.accumulate([each["any_raters"]["p"] * (3 - rank) for rank, each in enumerate(ordered)])
    assert [each["holm"]["p"] for each in ordered] == pytest.approx(np.minimum(expected, 1))


def test_a_control_group_shows_that_raters_can_tell_and_enters_no_other_figure():
    frame = frame_of(Study((100, 100), controls=10))
    (with_controls,) = earwitness.agreement(frame)["criteria"]
    (without,) = earwitness.agreement(frame[frame["drawn"] != "control"])["criteria"]
    assert [each["is_lower"] for each in with_controls.pop("controls")] == [True]
    assert without.pop("controls") == []
    assert first_difference(with_controls).pop("told_apart_by") == "control"
    assert first_difference(without).pop("told_apart_by") == "agreement"
    assert with_controls == without


@pytest.mark.parametrize(
    ("study", "verdict", "fewest", "most"),
    [
        (Study(judge_noise=0.6), "can_stand_in", 0.8, 1),
        (Study(judge_noise=0.6, judge_shift=9), "can_stand_in", 0, 0),
        (Study(judge_noise=99), "can_stand_in", 0, 0),
        (Study(judge_noise=0.6, judge_shift=1), "can_stand_in", 0, 0),
        (Study(gap=0.8), "different", 0.9, 1),
        (replace(Study(), gap=0.6, sees=0), "equivalent", 0, 0.1),
    ],
)
def test_simulated_studies_get_the_verdict_that_they_deserve(study, verdict, fewest, most):
    assert fewest <= outcomes(study, 10)[verdict] <= most


@pytest.mark.parametrize(
    ("name", "expected"),
    [  # From lme4 1.1.31.
        ("icc_two_of_three", (0.42930, 0.60071, 0.50134)),
        ("icc_crowd", (0.56875, 0.79825, 0.64252)),
        ("icc_third_rates_5", (0.57539, 0.73212, 0.57541)),
    ],
)
def test_intraclass_correlations_use_every_answer(analysed, name, expected):
    criterion, _ = analysed(name)
    found = [criterion[form]["value"] for form in ("icc_2_1", "icc_2_k", "icc_3_1")]
    assert found == pytest.approx(expected, abs=5e-5)


def test_the_intervals_of_intraclass_correlations_allow_for_other_raters():
    assert min(simulated_raters.coverage(simulated_raters.DESIGNS["2 of 3 raters an item"], 0.3, 60)) >= 0.85


def test_kappa_on_shared_items_is_not_moved_by_items_that_one_person_rated():
    shared = [(f"s{n}", rater, "xy"[(n + (n % 5 == 0) * (rater == "B")) % 2]) for n in range(20) for rater in "AB"]
    alone = [(f"a{n}", "A", "x") for n in range(60)]
    (found,) = earwitness.agreement(pd.DataFrame(shared + alone, columns=["item", "rater", "value"]))["criteria"]
    assert found["fleiss_kappa_shared"]["value"] == pytest.approx((0.8 - 0.5) / (1 - 0.5))
    assert found["fleiss_kappa"]["value"] < 0.3


def test_each_option_of_a_multi_select_has_its_own_agreement():
    random = np.random.default_rng(2)
    truth = random.random((40, 2)) < 0.5
    chosen = np.array([truth ^ (random.random((40, 2)) < [0.03, 0.4]) for _ in "AB"])
    rows = []
    for rater, own in zip("AB", chosen, strict=True):
        for item, held in enumerate(own):
            rows.append((item, rater, str(np.array(["clear", "vague"])[held].tolist()).replace("'", '"')))
    codes = earwitness.agreement(pd.DataFrame(rows, columns=["item", "rater", "value"]))["criteria"][0]["codes"]
    for index, name in enumerate(["clear", "vague"]):
        own = chosen[:, :, index]
        assert codes[name]["alpha"]["value"] == pytest.approx(
            krippendorff.alpha(own.astype(int), level_of_measurement="nominal")
        )
        assert codes[name]["dice"]["value"] == pytest.approx(2 * own.all(axis=0).sum() / own.sum())
        assert codes[name]["disputed"] == (own[0] != own[1]).sum()

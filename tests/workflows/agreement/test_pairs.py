"""Votes on pairs, from a ratings table to its figures, verdicts and report."""

from collections import Counter
from dataclasses import replace
from math import exp, log, sqrt

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import paired
from earwitness.analysis import pair_sample_size
from earwitness.domain.errors import InputError
from earwitness.domain.pairs.asking import CONFIDENCE
from earwitness.domain.pairs.sides import mirrored
from earwitness.domain.progress import QUIETLY
from earwitness.domain.rating.mapping import Choices
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.workflows.agreement import analysing, holding_back, reporting
from earwitness.workflows.rating.rating_files import RatingFiles
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import planner
from simulated_pairs import Design, coverage, rows, verdict

ALIKE = Design((0, 0), 150, 2, controls=20)


def criterion(table):
    return reporting.analysis_json(analysing.of_rows(table))["criteria"][0]


def votes(*counts):
    """Rows from (left, right, value, how many), each on a pair of its own."""
    each = [entry[:3] for entry in counts for _ in range(entry[3])]
    return [RatingRow(str(at), "Ana", value, left=left, right=right) for at, (left, right, value) in enumerate(each)]


def turned(row):
    return row._replace(left=row.right, right=row.left, value=mirrored(row.value), truth=mirrored(row.truth))


def judged(table, answers):
    """A judge's row for each item, with the two answers that a function gives for the first person's row."""
    found = []
    for row in {row.item: row for row in reversed(table)}.values():
        shown, swapped = answers(row)
        value = shown if shown == mirrored(swapped) else "tie"
        found.append(row._replace(rater="J", rater_kind="judge", value=value, orders=f"{shown} {swapped}"))
    return found


def test_the_model_is_at_the_maximum_that_a_general_optimiser_finds():
    table = rows(Design((0.6, 0.2, 0, -0.5), 60, tie=0.5), 3, human=False)
    counts = Counter((int(row.left[-1]), int(row.right[-1]), row.value) for row in table)

    def cost(p):
        s = [*p[:3], -sum(p[:3])]
        total = 0
        for (a, b, value), count in counts.items():
            odds = {"left": exp(s[a] + p[3] / 2), "right": exp(s[b] - p[3] / 2), "tie": exp((s[a] + s[b]) / 2 + p[4])}
            total -= count * log(odds[value] / sum(odds.values()))
        return total

    best = optimize.minimize(cost, np.zeros(5)).x
    found = criterion(table)["preference"]
    assert [found["strengths"][f"model {n}"]["value"] for n in range(3)] == pytest.approx(best[:3], abs=1e-4)
    assert found["first_position"]["value"] == pytest.approx(best[3], abs=1e-4)
    assert found["tie"]["value"] == pytest.approx(exp(best[4]), abs=1e-4)


def test_terms_that_the_votes_cannot_fit_are_left_out():
    found = criterion(votes(("A", "B", "left", 30), ("A", "B", "right", 10)))["preference"]
    assert found["strengths"]["A"]["value"] == pytest.approx(log(3) / 2)
    assert (found["tie"]["reason_code"], found["first_position"]["reason_code"]) == ("no_ties", "fixed_sides")
    found = criterion(votes(("A", "B", "left", 30), ("B", "A", "left", 10)))["preference"]
    assert found["first_position"]["reason_code"] == "one_position"


@pytest.mark.parametrize(
    ("more", "reason", "said"),
    [
        ([("C", "A", "left", 4)], "never_lost", "“C” never lost"),
        ([("C", "A", "right", 4)], "never_won", "“C” never won"),
        ([("C", "D", "left", 4), ("C", "D", "right", 3)], "not_linked", "wins do not link"),
    ],
)
def test_a_system_with_no_finite_strength_gets_a_reason(more, reason, said):
    table = votes(("A", "B", "left", 6), ("A", "B", "right", 5), *more)
    found = criterion(table)["preference"]
    assert found["strengths"]["C"]["reason_code"] == reason
    assert found["ranking"] == []
    assert found["win_shares"]["B"]["value"] == pytest.approx(5 / 11)
    assert said in reporting.headline(analysing.of_rows(table))


def test_alpha_is_on_the_excerpt_chosen_whichever_side_it_stood_on():
    table = rows(Design(), 1)
    given = np.array([row.value == "left" for row in table], dtype=float).reshape(-1, 3).T
    found = criterion([turned(row) if row.rater == "R2" else row for row in table])
    assert found["alpha"]["value"] == pytest.approx(krippendorff.alpha(given, level_of_measurement="nominal"))
    correct = np.mean([row.value == row.truth for row in table])
    assert found["preference"]["accuracy"]["share"]["value"] == pytest.approx(correct)
    assert found["preference"]["accuracy"]["d_prime"]["value"] == pytest.approx(sqrt(2) * stats.norm.ppf(correct))


def test_an_item_may_not_have_other_systems_on_another_row():
    table = [RatingRow("1", "Ana", "left", left="A", right="B"), RatingRow("1", "Ben", "left", left="A", right="C")]
    with pytest.raises(InputError, match="has other systems"):
        criterion(table)


def test_a_judge_with_a_row_for_each_order_has_one_answer():
    shown = votes(("A", "B", "left", 12), ("A", "B", "right", 8))
    shown = [row._replace(rater="J", rater_kind="judge") for row in shown]
    swapped = [row._replace(left="B", right="A", value="left") for row in shown]
    found = criterion(shown + swapped)["judges"]["J"]["preference"]
    assert (found["votes"], found["first_both_times"], found["second_both_times"]) == (20, 12, 0)
    assert found["counts"]["B"] == {"wins": 8, "losses": 0, "ties": 12}
    assert found["sign_test_p"] == pytest.approx(stats.binomtest(12, 12).pvalue)


def test_a_person_who_answers_both_orders_gives_two_votes():
    shown = votes(("A", "B", "left", 12), ("A", "B", "right", 8))
    found = criterion(shown + [row._replace(left="B", right="A", value="left") for row in shown])
    assert found["excluded"] == {}
    assert found["preference"]["counts"]["B"] == {"wins": 28, "losses": 12, "ties": 0}


def test_position_bias_withholds_a_judges_verdict_and_flips_leave_the_peoples_figures_alone():
    table = rows(Design((1, 0), 100, 2, by_pair=3), 2)
    fair = judged(table, lambda row: (row.value, mirrored(row.value)))
    assert criterion(table + fair)["judges"]["J"]["verdict"] == "can_stand_in"
    one_order = criterion(table + [row._replace(orders="") for row in fair])["judges"]["J"]
    assert one_order["withheld_because"] == ["one_order"]
    flips = judged(table, lambda row: (row.value, mirrored(row.value)) if int(row.item[5:]) % 8 else ("left", "left"))
    found = criterion(table + flips)
    assert found["judges"]["J"]["verdict"] == "inconclusive"
    assert "position_bias" in found["judges"]["J"]["withheld_because"]
    assert found["gwet_ac1"]["value"] == pytest.approx(criterion(table)["gwet_ac1"]["value"])
    assert "reads first (25 pairs against 0" in reporting.summary_text(analysing.of_rows(table + flips))


def test_indistinguishable_needs_the_margin_and_a_control():
    def told(table):
        found = criterion(table)["preference"]["accuracy"]
        return found["verdict"], found["withheld_because"]

    table = rows(ALIKE, 0)
    assert told(table) == ("indistinguishable", [])
    assert told([row for row in table if not row.drawn]) == ("inconclusive", ["no_control"])
    assert told([row._replace(value="left") if row.drawn else row for row in table])[1] == ["control_missed"]
    assert told([row._replace(margin="0.02") for row in table])[1] == ["wide_interval"]
    assert "one_rater" in told([row for row in table if row.rater == "R0"])[1]
    assert told([row._replace(margin="0.25") for row in rows(replace(ALIKE, pairings=15), 0)])[0] == "inconclusive"


def test_systems_whose_shares_cancel_are_not_indistinguishable_together():
    table = [row for row in rows(Design((0, 2, -2), 450, 1, controls=20), 0) if row.truth]
    found = criterion(table)["preference"]
    assert found["accuracy"]["withheld_because"] == ["systems_differ"]
    assert {each["verdict"] for each in found["accuracy_by_system"].values()} == {"distinguishable"}


def test_accuracy_is_given_for_each_degree_of_confidence():
    table = rows(Design(), 1)
    sure = [r._replace(criterion="confidence", truth="", value="3" if r.value == r.truth else "1") for r in table]
    found = reporting.analysis_json(analysing.of_rows(table + sure, [CONFIDENCE]))["criteria"]
    assert found[0]["preference"] is None
    shares = found[1]["preference"]["accuracy_by_confidence"]
    assert {said: share["value"] for said, share in shares.items()} == {"Guessing": 0, "Certain": 1}


def test_someone_still_rating_cannot_move_the_votes_by_system():
    def seen(table):
        table = RatingsTable.from_rows(table)
        found = holding_back.without_own(analysing.analyse(table), table, "R0", QUIETLY)
        return found.criteria[0].preference

    table = rows(Design(controls=5), 1)
    assert seen(table) == seen([row._replace(value=mirrored(row.value)) if row.rater == "R0" else row for row in table])
    assert seen(table).raters == 2


def test_the_report_leads_with_the_share_and_cites_its_model(tmp_path):
    table = rows(Design((0.6, 0, -0.3), 45), 1)
    correct = np.mean([row.value == row.truth for row in table if row.truth])
    reporting.write_table_report("votes", analysing.of_rows(table), tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    marks = [
        f"Raters picked the person in {correct:.0%} of pairs",
        "Win shares",
        "Ranking",
        "Position",
        "Davidson, R. R.",
    ]
    places = [text.index(mark) for mark in marks]
    assert places == sorted(places)


def test_a_studys_report_quotes_both_sides_and_its_exports_keep_the_systems(project, tmp_path):
    study = paired.study(project)
    for rater, side in (("Ana", "left"), ("Ben", "right")):
        session = RatingSession(project, study, rater)
        while session.item:
            view = session.item.view
            session.answer(side)
            session.submit()
    report = reporting.StudyReport(project, study)
    for name in ("ratings.csv", "ratings.xlsx"):
        report.write_ratings(tmp_path / name)
    report.write(tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert text.count("the left side.") == text.count("Its right side.") == 4
    assert all(side.first_answer[:20] in text for side in view.sides)
    again = analysing.of_mapped(RatingFiles([tmp_path / "ratings.csv"]).mapped(Choices()))
    assert again.criteria[0].preference == report.analysis.criteria[0].preference
    sheet = pd.read_excel(tmp_path / "ratings.xlsx")
    assert [row[row["human_truth"]] for _, row in sheet.iterrows()] == ["human"] * 4


def test_intervals_cover_where_pairs_of_a_pairing_are_alike():
    found = coverage(Design(pairings=30, each=5), 150)
    assert set(found) == {"share", "strength", "position"}
    assert all(0.91 <= rate <= 0.99 for rate in found.values()), found


def test_raters_who_answer_at_random_do_not_make_a_simulator_indistinguishable():
    given = Counter(verdict(replace(ALIKE, careless=3), seed) for seed in range(40))
    assert given["indistinguishable"] <= 2


def test_the_planner_asks_for_the_textbook_number_of_independent_votes_and_a_little_more():
    basis = pair_sample_size.PairBasis(same_pair=0, same_pairing=0)
    need = planner.as_json(basis, 0.1, 0.25, 1)["needs"][-1]
    assert 384 <= need["share_pairs"] * 5 <= 384 * 1.2
    assert 214 <= need["indistinguishable_pairs"] * 5 <= 214 * 1.2


def test_a_pilot_tells_the_planner_how_alike_votes_are():
    def basis(design):
        table = RatingsTable.from_rows(rows(design, 0))
        return pair_sample_size.from_pilot("Pilot", table, replace(CONFIDENCE, name="human"))

    assert basis(Design(pairings=100, by_pairing=0, by_pair=0)).same_pair < 0.05
    assert basis(Design(pairings=100, by_pairing=50)).same_pairing > 0.9
    assert "cannot serve" in basis(Design(pairings=4)).cautions[0]

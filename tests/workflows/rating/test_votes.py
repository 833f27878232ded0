"""Votes on pairs, read from files as other people save them."""

import json
from math import exp

import pandas as pd
import pytest

import samples
from earwitness import api
from earwitness.domain.errors import InputError
from earwitness.domain.rating.mapping import Choices
from earwitness.formats.ratings.standard import write_ratings
from earwitness.workflows.agreement import analysing, reporting
from earwitness.workflows.rating.rating_files import RatingFiles
from simulated_pairs import Design, rows

GAMES = [("ada", "bo", 0), ("bo", "ada", 1), ("ada", "bo", 1), ("bo", "cy", 0), ("cy", "ada", 0), ("cy", "bo", 2)]
COUNTS = {"ada": (2, 2, 0), "bo": (2, 2, 1), "cy": (1, 1, 1)}
PLAIN = Choices()


def analysed(path, choices=PLAIN):
    mapped = RatingFiles([path]).mapped(choices)
    return mapped, reporting.analysis_json(analysing.of_mapped(mapped))


def written(folder, header, line, name="votes.csv"):
    path = folder / name
    path.write_text("\n".join(filter(None, [header, *(line(*game) for game in GAMES)])), encoding="utf-8")
    return path


def counts(found):
    return {name: tuple(own.values()) for name, own in found["criteria"][0]["preference"]["counts"].items()}


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("left,right,value", lambda a, b, won: f"{a},{b},{('left', 'right', 'tie')[won]}"),
        ("Model A;Model B;Choice", lambda a, b, won: f"{a};{b};{('A', 'B', 'Both are bad')[won]}"),
        ("model_a,model_b,winner", lambda a, b, won: f"{a},{b},{('model_a', 'model_b', 'tie (bothbad)')[won]}"),
        ("system_1,system_2,winner", lambda a, b, won: f"{a},{b},{(a, b.upper(), 'draw')[won]}"),
        ("pair,overall", lambda a, b, won: f"{a} vs {b},{(a, b, 'same')[won]}"),
        ("left,right,value", lambda a, b, won: f"{a}\0,{b}\xa0,{('Left', 'Right', 'Tie')[won]}"),
        ("winner,loser,tie", lambda a, b, won: f"{b},{a},0" if won == 1 else f"{a},{b},{won // 2}"),
        (
            "model_a,model_b,winner_model_a,winner_model_b,winner_tie",
            lambda a, b, won: f"{a},{b},{('1,0,0', '0,1,0', '0,0,1')[won]}",
        ),
    ],
)
def test_votes_are_read_however_the_winner_is_written(tmp_path, header, line):
    mapped, found = analysed(written(tmp_path, header, line))
    assert counts(found) == COUNTS
    assert (found["doubts"], found["unmatched"], mapped.rows_read.answered) == ([], [], 6)
    assert found["criteria"][0]["preference"]["raters"] is None


def test_a_prompt_with_several_pairs_is_their_pairing(tmp_path):
    def line(a, b, won):
        winner = ("model_a", "model_b", "tie")[won]
        judge = f"expert_{a}{won}"
        return json.dumps({"question_id": 81, "model_a": a, "model_b": b, "winner": winner, "judge": judge, "turn": 1})

    _, found = analysed(written(tmp_path, "", line, "votes.jsonl"))
    assert counts(found) == COUNTS
    assert (found["criteria"][0]["n_items"], found["criteria"][0]["preference"]["pairings"]) == (3, 1)


def test_numbers_are_doubted_until_their_meaning_is_given(tmp_path):
    path = written(tmp_path, "left,right,label", lambda a, b, won: f"{a},{b},{won}")
    (doubt,) = analysed(path)[0].doubts
    _, found = analysed(path, doubt.rivals[1].applied(PLAIN))
    assert (counts(found), found["doubts"]) == (COUNTS, [])


def test_a_letter_that_could_be_a_system_or_a_side_is_doubted(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text("left,right,winner\nA,B,A\nB,A,A\nB,A,A\nA,B,B\n")
    (doubt,) = analysed(path)[0].doubts
    by_name, by_side = (analysed(path, rival.applied(PLAIN))[1] for rival in doubt.rivals)
    assert (counts(by_name)["A"], counts(by_side)["A"]) == ((3, 1, 0), (1, 3, 0))
    assert by_name["doubts"] == by_side["doubts"] == []


def test_a_vote_for_neither_system_is_refused_with_its_row(tmp_path):
    path = written(tmp_path, "left,right,winner", lambda a, b, won: f"{a},{b},{(a, b, 'dee')[won]}")
    with pytest.raises(InputError, match=r"row 7.*“dee”"):
        analysed(path)


def test_a_scale_beside_the_votes_stays_a_scale(tmp_path):
    def line(a, b, won):
        return f"{a},{b},better,{'AB='[won]}\n{a},{b},effort,{1 + won % 2}"

    _, found = analysed(written(tmp_path, "left,right,criterion,value", line))
    assert counts(found) == COUNTS
    assert (found["criteria"][1]["preference"], found["criteria"][1]["distribution"]) == (None, {"1": 4, "2": 2})


def test_two_models_labels_are_not_taken_for_systems(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("id,model_1,model_2,label\n1,yes,yes,yes\n2,no,yes,no\n3,no,no,no\n4,yes,yes,yes\n")
    assert [each["preference"] for each in analysed(path)[1]["criteria"]] == [None]


def test_label_studios_pairwise_results_take_their_systems_from_the_task(tmp_path):
    tasks = []
    for number, (a, b, won) in enumerate(GAMES[:-1]):
        result = {"from_name": "pw", "to_name": "t1", "type": "pairwise", "value": {"selected": ("left", "right")[won]}}
        data = {"left": "One text.", "right": "Another.", "model_1": a, "model_2": b}
        tasks.append({"id": number, "data": data, "annotations": [{"completed_by": 1, "result": [result]}]})
    path = tmp_path / "export.json"
    path.write_text(json.dumps(tasks))
    assert counts(analysed(path)[1]) == {"ada": (2, 2, 0), "bo": (2, 2, 0), "cy": (1, 1, 0)}


def test_an_export_and_a_frame_give_the_tables_own_figures(tmp_path):
    table = analysing.RatingsTable.from_rows(rows(Design(controls=8), 0))
    expected = reporting.analysis_json(analysing.analyse(table))["criteria"]
    write_ratings(tmp_path / "ratings.csv", table.frame())
    assert analysed(tmp_path / "ratings.csv")[1]["criteria"] == expected
    assert api.agreement(pd.read_csv(tmp_path / "ratings.csv"))["criteria"] == expected


def test_a_frame_of_votes_needs_no_item_or_rater():
    frame = pd.DataFrame([(a, b, "AB="[won]) for a, b, won in GAMES], columns=["model_a", "model_b", "winner"])
    assert counts(api.agreement(frame)) == COUNTS


def test_the_pudding_tasting_gives_davidsons_values():
    found = analysed(samples.public("ratings/pudding.csv"))[1]["criteria"][0]["preference"]
    worths = [exp(found["strengths"][name]["value"]) for name in "123456"]
    published = [0.1388, 0.1730, 0.1617, 0.1654, 0.1587, 0.2024]
    assert [worth / sum(worths) for worth in worths] == pytest.approx(published, abs=5e-5)
    assert found["tie"]["value"] == pytest.approx(0.7468, abs=5e-5)
    assert found["first_position"]["value"] is None


def test_llmbars_judges_have_their_published_figures():
    judges = analysed(samples.public("ratings/llmbar_natural.csv"))[1]["criteria"][0]["judges"]
    chat, four = judges["ChatGPT"]["preference"], judges["GPT-4"]["preference"]
    assert (chat["accuracy"]["share"]["value"], chat["consistent"]["value"]) == pytest.approx((0.815, 0.71))
    assert (chat["first_both_times"], chat["second_both_times"]) == (25, 4)
    assert (four["accuracy"]["share"]["value"], four["consistent"]["value"]) == pytest.approx((0.955, 0.95))

"""Pairs where they meet corrections, imports, practice, panels and erasure."""

from pathlib import Path
from random import Random

import pytest

import paired
import samples
from earwitness.domain.pairs.sides import mirrored
from earwitness.domain.studies.study import Drawn
from earwitness.store.studies import studies as stored
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.team import labels, remarks
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import details
from model_server import batch_results, completion

VOTES = "item,rater,left,right,value"


def study_of(project, rubric="which-is-human", items=12, **plan):
    """Twelve interviews of each origin. The people end each answer with "honestly"."""
    records = samples.interviews(12, exchanges=15)
    for record in records:
        if record["origin"] == "generated":
            record["generator"] = "gpt"
        for turn in record["turns"][1::2]:
            turn["text"] += " honestly" if record["origin"] == "human" else " indeed"
    samples.add(project, records)
    return paired.study(project, rubric, items=items, **plan)


def the_person(item):
    return "left" if "honestly" in item.view.sides[0].turns[1].text else "right"


def answers(project, study, rater):
    return {row.item: (row.value, row.orders) for row in study_ratings.rows(project, study) if row.rater == rater}


def lean_left(seen):
    return completion(seen, {"human": {"reason": "It says honestly.", "answer": "left"}})


@pytest.mark.parametrize(("push", "withheld"), [(0, []), (0.35, ["biased"])])
def test_a_judge_that_favours_one_system_more_than_people_cannot_stand_in(cli, push, withheld):
    random = Random(0)
    rows = []
    gaps = []
    for item in range(400):
        left, right = random.sample(["ada", "bo"], 2)
        merit = random.gauss(0, 1)
        for_ada = {name: merit + random.gauss(0, 0.38) > 0 for name in "ABC"} | {"J": merit + push > 0}
        gaps.append(for_ada["J"] - sum(for_ada[name] for name in "ABC") / 3)
        for rater, is_ada in for_ada.items():
            side = "left" if (left == "ada") == is_ada else "right"
            judging = ("judge", f"{side} {mirrored(side)}") if rater == "J" else ("", "")
            rows.append((item, rater, left, right, side, *judging))
    samples.table("votes.csv", f"{VOTES},rater_kind,orders", rows)
    (judge,) = cli("agreement", "votes.csv", "--json").json["criteria"][0]["judges"].values()
    assert judge["biases"][0]["bias"]["value"] == pytest.approx(sum(gaps) / 400)
    assert judge["withheld_because"] == withheld


@pytest.mark.parametrize(
    ("to_ada", "to_bo", "said"),
    [(0.7, 0.7, "neither is shown to be preferred"), (0.65, 0.92, "“bo” is shown to be preferred")],
)
def test_the_lead_allows_for_position_where_one_system_was_mostly_on_the_left(cli, to_ada, to_bo, said):
    random = Random(3)
    rows = []
    for item in range(600):
        left, right, chance = ("ada", "bo", to_ada) if item % 10 else ("bo", "ada", to_bo)
        rows.append((item, f"R{random.randrange(10)}", left, right, "left" if random.random() < chance else "right"))
    samples.table("votes.csv", VOTES, rows)
    assert said in " ".join(cli("agreement", "votes.csv").out.split())


def test_labels_under_the_headers_a_and_b_are_not_taken_for_systems_unawares(cli):
    random = Random(2)
    disputes = [random.sample(["joy", "anger", "fear", "sad"], 2) for _ in range(30)]
    rows = [(item, *both, random.choice(both)) for item, both in enumerate(disputes)]
    samples.table("raters.csv", "item,A,B,C", rows)
    samples.table("unsure.csv", "item,A,B,label", rows)
    assert cli("agreement", "raters.csv", "--json").json["criteria"][0]["preference"] is None
    (doubt,) = cli("agreement", "unsure.csv", "--json").json["doubts"]
    assert "could be raters" in doubt["reason"]
    assert cli("agreement", "unsure.csv", "--strict", "--column", "label=answers").code == 0


def test_tables_that_would_lose_the_sides_or_the_judges_are_refused(cli, project):
    paired.vote(project, study_of(project), "Ana")
    for name in ("votes.csv", "votes.xlsx"):
        cli("ratings", "export", project.path, "Pilot", "--out", name)
    samples.table("both.csv", VOTES, [(1, "Ana", "ada", "bo", "left"), (1, "Ben", "bo", "ada", "right")])
    assert "would lose their sides" in cli("study", "from-ratings", project.path, "Both", "both.csv").err
    assert "no ranking" in cli("study", "from-ratings", project.path, "Again", "votes.csv").err
    assert "Export its ratings as CSV" in cli("agreement", "votes.xlsx").err


def test_an_export_from_before_origins_were_corrected_changes_no_vote(cli, project):
    study = study_of(project)
    paired.vote(project, study, "Ana", the_person)
    before = answers(project, study, "Ana")
    cli("ratings", "export", project.path, "Pilot", "--out", "old.csv")
    for each in list(browsing.each_summary(project)):
        details.change(project, each.key, {"origin": "generated" if each.details.origin == "human" else "human"}, "Lee")
    assert cli("ratings", "import", project.path, "Pilot", "old.csv").code == 0
    assert answers(project, study, "Ana") == before


def test_votes_on_pairs_that_a_correction_spoils_are_counted_out(cli, project):
    study = study_of(project, items=24, compare="generator")
    paired.vote(project, study, "Ana", the_person)
    for each in list(browsing.each_summary(project)):
        if each.id in ("h0", "h1", "h2", "h3"):
            details.change(project, each.key, {"origin": "generated"}, "Lee")
    report = cli("report", project.path, "Pilot")
    said = " ".join((report.out + report.err).split())
    assert "rests on 16 votes by 1 rater, on only 8 pairings" in said
    assert "8 votes on pairs with no correct side" in said
    assert sum("human" in (row.left, row.right) for row in study_ratings.rows(project, study)) == 16


def test_a_judges_row_for_each_order_is_joined_and_a_later_answer_replaces_both(cli, project):
    study = study_of(project)
    paired.vote(project, study, "Ana")
    item, left, right = next((row.item, row.left, row.right) for row in study_ratings.rows(project, study))

    def imported(*rows):
        samples.table("judge.csv", VOTES, [(item, "J", *row) for row in rows])
        return cli("ratings", "import", project.path, "Pilot", "judge.csv", "--judge", "J")

    done = imported((left, right, "left"), (right, left, "left"))
    assert done.code == 0, done.err
    assert answers(project, study, "J") == {item: ("tie", "left left")}
    imported((left, right, "right"))
    assert answers(project, study, "J") == {item: ("right", "")}
    assert "no telling which way round" in imported(("gpt", "person", "left")).err


def test_a_panel_has_both_orders_and_so_a_position_bias(cli, project, server):
    study = study_of(project)
    server.behave = lean_left
    for model in "abc":
        cli("judge", project.path, "Pilot", "--base-url", server.url, "--model", model)
    assert cli("judges", "panel", project.path, "Pilot", "a", "b", "c", "--name", "P").code == 0
    assert list(answers(project, study, "P").values()) == [("tie", "left left")] * 12


def test_practice_never_gives_away_an_interview_of_the_study(cli, project):
    study = study_of(project, items=9)
    assert "too few" in cli("study", "checks", project.path, "Pilot", "--practice", 200).err
    assert cli("study", "checks", project.path, "Pilot", "--practice", 2).code == 0
    assert cli("study", "extend", project.path, "Pilot", "--items", 8).code == 0
    used = {True: set(), False: set()}
    for source in stored.sources(project.db, study.id, checks_too=True).values():
        used[source.drawn is Drawn.PRACTICE].update(side.transcript for side in source.sides)
    assert (len(used[True]), used[True] & used[False]) == (4, set())


def test_a_flag_names_no_interview_to_someone_who_is_still_rating(project):
    study = study_of(project)
    session = RatingSession(project, study, "Ana")
    session.toggle_flag()
    session.answer("left")
    session.submit()
    assert [(each.place, each.sides) for each in remarks.of(project, study, "Ana")[0]] == [("A pair", ())]
    assert remarks.of(project, study, "Lee")[0][0].place.startswith("Left: ")


def test_a_tie_cannot_be_the_final_label_where_none_is_offered(cli, project):
    study = study_of(project)
    item = next(iter(stored.sources(project.db, study.id)))
    assert "no tie" in cli("study", "adjudicate", project.path, "Pilot", item, "human", "tie", "--lead", "Lee").err


def test_a_batch_that_is_read_after_an_erasure_does_not_bring_the_words_back(cli, project, server):
    study = study_of(project)
    cli("judge", project.path, "Pilot", "--base-url", server.url, "--model", "a", "--write-batch", "asked.jsonl")

    def result(_, seen):
        return {"response": {"status_code": 200, "body": lean_left(seen).body}, "error": None}

    results = samples.jsonl("results.jsonl", batch_results("asked.jsonl", result))
    cli("erase", "words", project.path, "h0", "--phrase", "honestly", "--everywhere", "--yes")
    assert "may quote erased words" in cli("judges", "read-batch", project.path, "Pilot", results).err
    assert list(answers(project, study, "a").values()) == [("tie", "left left")] * 12
    project.close()
    assert b"honestly" not in Path(project.path).read_bytes()


@pytest.mark.parametrize(
    ("header", "won", "lost", "options"),
    [
        ("condition_A,condition_B,is_A_selected", 1, 0, ()),
        ("condition_A,condition_B,is_A_selected", "1.0", "0.0", ()),
        ("condition_A,condition_B,B_won", "no", "yes", ()),
        ("Input.system1,Input.system2,Answer.best", "A", "B", ()),
        ("top,bottom,choice", 1, 2, ("--column", "top=left", "--column", "bottom=right")),
    ],
)
def test_votes_are_found_under_other_peoples_headers(cli, header, won, lost, options):
    samples.table("votes.csv", header, [("ada", "bo", won)] * 5 + [("bo", "ada", lost)] * 2 + [("bo", "ada", won)])
    found = cli("agreement", "votes.csv", "--json", *options).json["criteria"][0]["preference"]
    assert found["counts"]["ada"] == {"wins": 7, "losses": 1, "ties": 0}


@pytest.mark.parametrize("header", ["candidate_chosen,candidate_not_chosen", "Winning team,Losing team", "won,lost"])
def test_winners_and_losers_are_found_under_other_peoples_headers(cli, header):
    samples.table("votes.csv", header, [("ada", "bo")] * 7 + [("bo", "ada")])
    found = cli("agreement", "votes.csv", "--json").json["criteria"][0]["preference"]
    assert found["counts"]["ada"] == {"wins": 7, "losses": 1, "ties": 0}


def test_systems_with_no_votes_and_votes_with_no_raters_are_doubts(cli):
    samples.table("weights.csv", "id,model_1,model_2,preference", [(n, "ada", "bo", 1.01 + n / 10) for n in range(9)])
    assert "may be two systems" in cli("agreement", "weights.csv").err
    assert "Choose both" in cli("agreement", "weights.csv", "--column", "model_1=left").err
    samples.table("twice.csv", "question_id,model_a,model_b,winner", [(n // 2, "ada", "bo", "ada") for n in range(8)])
    assert "No column names the rater" in cli("agreement", "twice.csv").err


def test_sides_of_one_length_whose_answers_differ_are_warned_of(cli, project):
    records = samples.interviews(6)
    for record in records:
        for turn in record["turns"][record["origin"] == "generated" :: 2]:
            turn["text"] += " and so on" * 20
    samples.add(project, records)
    made = cli("study", "create", project.path, "Pilot", "--rubric", "which-is-human", "--raters", "Ana,Ben")
    assert "The answers of “generated” are longer than those of “human”" in made.err
    assert "takes 10 pairings of interviews, and “generated” has 6" in made.err


def test_how_sure_raters_were_is_no_dispute(project):
    study = study_of(project, confidence=True)
    for person, sure in (("Ana", 1), ("Ben", 3)):
        session = RatingSession(project, study, person)
        session.go_to(1)
        while session.item:
            session.answer("left")
            session.answer(sure)
            assert session.submit()
    assert labels.disputes(project, study, "Lee").cases == []


def test_tables_of_votes_keep_the_names_and_uses_that_they_had_as_plain_ratings(cli, project):
    """Ben differs from Ana on one pair in ten, which gives an alpha of 1 - 19 / 99."""
    sides = {"Ana": "AAAAABBBBB", "Ben": "AAAABBBBBB"}
    rows = [(n, rater, "ada", "bo", own[n]) for rater, own in sides.items() for n in range(10)]
    samples.table("long.csv", "item,rater,model_a,model_b,winner", rows)
    rows = [(n, "ada", "bo", sides["Ana"][n], sides["Ben"][n]) for n in range(10)]
    samples.table("wide.csv", "item,model_a,model_b,Ana,Ben", rows)
    for file, name in (("long.csv", "winner"), ("wide.csv", "value")):
        (found,) = cli("agreement", file, "--json").json["criteria"]
        assert (found["name"], found["alpha"]["value"]) == (name, pytest.approx(1 - 19 / 99))
        made = cli("study", "from-ratings", project.path, file, file)
        assert (made.code, "may be the sides of pairs" in made.err) == (0, True)
    assert cli("ratings", "import", project.path, "long.csv", "long.csv", "--json").json["duplicates"] >= 20
    samples.table("shop.csv", "item,rater,value,orders", [(n, rater, n % 3, n) for rater in sides for n in range(6)])
    assert cli("study", "from-ratings", project.path, "Shop", "shop.csv").code == 0

"""A judge sees each pair in both orders."""

import json
import re
from pathlib import Path

import pytest

import paired
import samples
from earwitness.domain.errors import InputError
from earwitness.domain.rating.mapping import Choices
from earwitness.store.studies import studies as stored
from earwitness.workflows.rating import ratings_export, ratings_import, study_ratings
from model_server import batch_results, completion, succeeding

MARKER = "Zqxjk"


def study_of(project, rubric="which-is-human", **plan):
    """In each human interview, every answer has the word "honestly". Everything else about the sides is a marker."""
    records = samples.interviews()
    for record in records:
        record |= {"id": MARKER + record["id"], "topic": MARKER, "person": MARKER + record["id"]}
        for turn in record["turns"]:
            turn["speaker"] += MARKER
            if record["origin"] == "human" and turn["role"] == "participant":
                turn["text"] += " honestly"
    samples.add(project, records, f"{MARKER}.jsonl", dataset=MARKER)
    return paired.study(project, rubric, **plan)


def replying(choose):
    def reply(seen):
        if "human" in seen.schema["properties"]:
            return completion(seen, {"human": {"reason": "So it reads.", "answer": choose(seen)}})
        return completion(seen, {"answer": choose(seen).capitalize()})

    return reply


def knowing(seen):
    return re.search(r"(left|right)[^\n]*honestly", seen.body["messages"][-1]["content"])[1]


@pytest.fixture
def judge(cli, project, server):
    return lambda *options: cli("judge", project.path, "Pilot", "--base-url", server.url, "--model", "m", *options)


@pytest.mark.parametrize("style", ["standard", "compact"])
def test_a_judge_that_goes_by_the_words_chooses_one_excerpt_in_both_orders(project, server, judge, style):
    study = study_of(project)
    server.behave = replying(knowing)
    assert judge("--style", style).code == 0
    assert len(server.seen) == 8
    rows = study_ratings.rows(project, study)
    assert sorted(row.value for row in rows) == ["left", "left", "right", "right"]
    assert all(row.value == row.truth for row in rows)
    assert {(row.value, row.orders) for row in rows} == {("left", "left right"), ("right", "right left")}
    assert judge("--style", style).code == 0
    assert len(server.seen) == 8


def test_a_prompt_holds_nothing_of_either_sides_origin(project, server, judge):
    study_of(project, "which-is-better")
    assert judge().code == 0
    for seen in server.seen:
        assert not re.search(f"{MARKER}|generated|human", json.dumps(seen.body["messages"]), re.IGNORECASE)
        assert {turn["part"] for turn in seen.turns} == {"left", "right"}


def test_an_answer_that_the_order_changes_is_a_tie_even_where_people_have_none(project, server, judge):
    study = study_of(project)
    server.behave = replying(lambda _: "left")
    assert judge().code == 0
    rows = study_ratings.rows(project, study)
    assert [(row.value, row.orders) for row in rows] == [("tie", "left left")] * 4
    assert rows[0].note == "Counted as a tie: it answered “left”, and “left” with the sides swapped. So it reads."


def test_one_failed_order_fails_the_pair_and_only_that_call_is_made_again(project, server, judge):
    study = study_of(project)
    server.behave = replying(lambda seen: "tie" if knowing(seen) == "left" else "right")
    assert judge().code == 1
    assert [row.status for row in study_ratings.rows(project, study)] == ["failed"] * 4
    server.behave = replying(knowing)
    server.seen.clear()
    assert judge().code == 0
    assert len(server.seen) == 4
    assert all(row.value == row.truth for row in study_ratings.rows(project, study))


def test_a_batch_asks_in_both_orders(cli, project, judge):
    study = study_of(project, confidence=True)
    assert judge("--write-batch", "asked.jsonl").code == 0
    results = samples.jsonl("answered.jsonl", batch_results("asked.jsonl", succeeding))
    assert cli("judges", "read-batch", project.path, "Pilot", results).code == 0
    given = {(row.criterion, row.value, row.orders) for row in study_ratings.rows(project, study)}
    assert given == {("human", "tie", "right right"), ("confidence", "3", "")}


def test_a_judges_orders_survive_an_export_and_are_checked_on_import(project, server, judge):
    study = study_of(project)
    server.behave = replying(knowing)
    judge()
    ratings_export.export(project, study, Path("votes.csv"))
    again = ratings_import.import_table(project, study, [Path("votes.csv")], Choices())
    assert (again.imported, again.unchanged) == (0, 4)
    row = study_ratings.rows(project, study)[0]
    with pytest.raises(InputError, match="not a judge's two answers"):
        ratings_import.import_rows(project, study, [row._replace(orders="left left")])
    with pytest.raises(InputError, match="offers people no tie"):
        ratings_import.import_rows(project, study, [row._replace(rater="Ana", rater_kind="", value="tie", orders="")])


def test_a_vote_on_a_pair_that_was_shown_the_other_way_round_chooses_the_same_excerpt(project, server, judge):
    study = study_of(project)
    judge()
    row = study_ratings.rows(project, study)[0]
    vote = row._replace(rater="Cy", rater_kind="", orders="", note="", value="left", left=row.right, right=row.left)
    ratings_import.import_rows(project, study, [vote])
    assert [each.value for each in study_ratings.rows(project, study) if each.rater == "Cy"] == ["right"]
    assert stored.item(project.db, row.item).view.is_pair

"""Listing and exporting quotations, and what that may show to someone who also rates."""

import re
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest

import coded
import samples
from earwitness.domain.errors import InputError
from earwitness.domain.studies.study import RevealPolicy, Unit
from earwitness.store.rating import raters, ratings
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.passages import adjudicating, codes, quotation_export, retrieval
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.verify import deciding
from model_server import completion

RENT = ("The rent went up", "Rent")
PROMISED = ("transcript", "turn", "code", "rater", "text", "memo")


@pytest.fixture
def study(project):
    made = coded.study(project)
    coded.code_all(project, made, "Ana", (*RENT, "Twice!"), ("my sister", "Family"), ("crowded", "proposed: Space"))
    coded.code_all(
        project, made, "Ben", ("rent went up twice", "Rent"), ("cheap", "Money"), ("crowded", "proposed: space")
    )
    return made


def listed(cli, project, *options):
    outcome = cli("passages", project.path, "Moves", "--json", *options)
    assert outcome.code == 0, outcome.err
    return [tuple(each[key] for key in PROMISED) for each in outcome.json["passages"]]


def seen_by(project, study, name):
    """The number of items on which others' answers were shown, by whose they were."""
    rater = raters.find(project.db, name)
    shown = [each.shown for each in ratings.reveals_of_study(project.db, study.id) if rater and each.rater == rater.id]
    return {whose: shown.count(whose) for whose in shown}


def code_one(project, study, person, *mark):
    session = RatingSession(project, study, person)
    item = session.item.id
    session.answer((coded.passage(session.item.view, *mark),))
    assert session.submit()
    return item


def run_judge(cli, project, server, *options):
    answer = {"codes": {"answer": [{"turn": 2, "quotation": "took us in", "code": "Family"}], "reason": "It says so."}}
    server.behave = lambda seen: completion(seen, answer)
    outcome = cli("judge", project.path, "Moves", "--base-url", server.url, "--model", "small", *options)
    assert outcome.code == 0, outcome.err


def test_a_parent_lists_each_raters_passages_of_its_children_too(cli, project, study):
    assert listed(cli, project, "--code", "money", "--interview", "i1") == [
        ("i1", 2, "Rent", "Ana", "The rent went up", "Twice!"),
        ("i1", 2, "Rent", "Ben", "rent went up twice", ""),
        ("i1", 2, "Money", "Ben", "cheap", ""),
    ]
    assert len(listed(cli, project)) == 3 * 6
    assert {each[4] for each in listed(cli, project, "--code", "Rent", "--rater", "ben")} == {"rent went up twice"}


def test_overlapping_passages_read_as_one_quotation(cli, project, study):
    said = cli("passages", project.path, "Moves", "--code", "Rent").out
    assert said.startswith("3 quotations of “Rent”, from 3 of the 3 interviews coded.")
    assert said.count("“The rent went up twice”") == 3
    assert "i0, turn 2 · In part: Ana, Ben\n  Ana: Twice!" in said


def test_a_proposal_is_one_code_however_it_was_spelt_and_follows_a_merge(cli, project, study):
    assert [each[2:4] for each in listed(cli, project, "--code", "space", "--interview", "i0")] == [
        ("Space (proposed)", "Ana"),
        ("Space (proposed)", "Ben"),
    ]
    codes.merge(project, study, "codes", "Rent", "Family")
    assert {each[2] for each in listed(cli, project, "--code", "Rent")} == {"Family"}


def test_a_turn_is_numbered_as_in_the_transcript(cli, project):
    study = coded.study(project, unit=Unit.EXCHANGE, items=6)
    session = RatingSession(project, study, "Ana")
    while session.item:
        words = "settled" if "settled" in session.item.view.turns[1].text else "sister"
        session.answer((coded.passage(session.item.view, words, "Family"),))
        session.submit()
    assert {(each[1], each[4]) for each in listed(cli, project)} == {(2, "sister"), (4, "settled")}


def test_final_has_what_the_adjudicator_kept(cli, project, study):
    criterion = study.rubric.criteria[0]
    for each in adjudicating.codings(project, study, criterion):
        kept = [passage for passage in each.people["Ana"] if passage.code == "Rent"]
        adjudicating.rule(project, study, criterion, each, "Lead", kept=kept)
    assert listed(cli, project, "--rater", "final", "--code", "Money") == [
        (name, 2, "Rent", "Final", "The rent went up", "Twice! (Ana)") for name in ("i0", "i1", "i2")
    ]


@pytest.mark.parametrize("option", ["--code", "--rater", "--interview", "--group", "--criterion"])
def test_an_unknown_name_is_an_error_and_not_an_empty_list(cli, project, study, option):
    outcome = cli("passages", project.path, "Moves", option, "Nope", "--json")
    assert (outcome.code, "“Nope”" in outcome.json["error"]) == (1, True)


def test_ordinary_answers_are_codes_on_what_was_rated(cli, project):
    options = [{"value": 1, "label": "Thin"}, {"value": 2, "label": "Rich"}]
    depth = {"name": "depth", "question": "Rich?", "scale": "ordinal", "target": "participant-turn", "options": options}
    why = {"name": "why", "question": "Why?", "scale": "text"}
    study = coded.study(project, [coded.interview("only")], ("Ana",), coded.rubric(others=[depth, why]))
    session = RatingSession(project, study, "Ana")
    for answer in ((), 2, 1, "It has detail."):
        session.answer(answer)
    assert session.submit()
    assert listed(cli, project) == []
    assert listed(cli, project, "--criterion", "depth", "--code", "2") == [("only", 2, "Rich", "Ana", coded.ANSWER, "")]
    ((_, turn, _, _, text, memo),) = listed(cli, project, "--criterion", "why")
    assert (turn, memo) == (1, "It has detail.")
    assert text.startswith(f"Interviewer: {coded.QUESTION}\nParticipant: {coded.ANSWER}")


def test_a_judge_that_coded_the_sample_and_the_corpus_is_quoted_once(cli, project, server):
    coded.study(project, items=2)
    run_judge(cli, project, server)
    run_judge(cli, project, server, "--on", "dataset")
    assert [each[:4] for each in listed(cli, project)] == [(name, 2, "Family", "small") for name in ("i0", "i1", "i2")]


def test_what_the_viewer_has_yet_to_rate_is_held_back_and_the_rest_recorded(cli, project):
    study = coded.study(project)
    coded.code_all(project, study, "Ben", RENT)
    done = code_one(project, study, "Ana", "my sister", "Family")
    own = cli("passages", project.path, "Moves", "--viewer", "ana", "--rater", "Ana", "--json").json
    assert (len(own["passages"]), own["held_back"], seen_by(project, study, "Ana")) == (1, 2, {})
    everyone = cli("passages", project.path, "Moves", "--viewer", "Ana", "--json").json
    assert [each["item"] for each in everyone["passages"]] == [done, done]
    assert seen_by(project, study, "Ana") == {"peers": 1}


def test_what_the_viewer_has_yet_to_rate_in_another_round_is_held_back(cli, project, study):
    again = coded.study(project, name="Again")
    assert listed(cli, project, "--viewer", "Ana") == []
    assert seen_by(project, again, "Ana") == {}
    coded.code_all(project, again, "Ana", RENT)
    assert len(listed(cli, project, "--viewer", "Ana")) == 18


@pytest.mark.parametrize(("policy", "is_shown"), [(RevealPolicy.AFTER_LAST, False), (RevealPolicy.AFTER_EACH, True)])
def test_a_judge_is_shown_midway_only_if_the_study_allows_it(cli, project, server, policy, is_shown):
    study = coded.study(project, reveal=policy)
    run_judge(cli, project, server)
    code_one(project, study, "Ana", *RENT)
    assert [each[3] for each in listed(cli, project, "--viewer", "Ana")] == ["Ana", "small"][: 1 + is_shown]
    assert seen_by(project, study, "Ana") == ({"judge": 1} if is_shown else {})


def test_nothing_tells_a_rater_an_items_interview_or_group_while_groups_are_compared(cli, project):
    origins = ("human", "human", "generated", "generated")
    records = [coded.interview(str(at), origin=origin) | {"id": f"secret{at}"} for at, origin in enumerate(origins)]
    study = coded.study(project, records, compare="origin")
    coded.code_all(project, study, "Ben", RENT)
    code_one(project, study, "Ana", *RENT)
    as_ana = ("passages", project.path, "Moves", "--viewer", "Ana")
    told = [cli(*as_ana).out, cli(*as_ana, "--json").out]
    for name in ("q.csv", "q.docx", "q.xlsx"):
        told.append(cli(*as_ana, "--out", name).err)
    told.append(Path("q.csv").read_text("utf-8"))
    told.append(" ".join(each.text for each in docx.Document("q.docx").paragraphs))
    told.append(str([list(sheet.values) for sheet in openpyxl.load_workbook("q.xlsx")]))
    assert all("The rent went up" in text for text in (*told[:2], *told[-3:]))
    assert re.findall("secret|human|generated", " ".join(told)) == []
    assert "hidden" in cli(*as_ana, "--group", "human").err
    assert [each[0] for each in listed(cli, project, "--group", "generated", "--rater", "Ben")] == [
        "secret2",
        "secret3",
    ]


def test_sources_are_hidden_from_someone_who_is_guessing_at_origins_though_no_groups_are_compared(cli, corpus):
    study = samples.study(corpus, name="Moves", compare="none")
    samples.rate(RatingSession(corpus, study, "Ana"))
    assert [each[:2] for each in listed(cli, corpus, "--viewer", "Ana")] == [("", None)]


def test_word_has_a_heading_for_each_code_and_a_source_for_each_quotation(cli, project, study):
    outcome = cli(
        "passages", project.path, "Moves", "--code", "Money", "--interview", "i2", "--out", "q.docx", "--json"
    )
    assert (outcome.json["exported"], outcome.json["leftovers"]) == (2, [])
    paragraphs = [(each.style.name, each.text) for each in docx.Document("q.docx").paragraphs]
    assert [each for each in paragraphs if each[0] not in ("Title", "Note")] == [
        ("Heading 1", "Money"),
        ("Quote", "cheap"),
        ("Source", "Interviews, i2, turn 2 · Participant · Ben"),
        ("Heading 2", "Rent"),
        ("Quote", "The rent went up twice"),
        ("Source", "Interviews, i2, turn 2 · Participant · In part: Ana, Ben"),
        ("Source", "Ana: Twice!"),
    ]
    assert ("Note", "Only the interview i2.") in paragraphs


def test_the_table_has_zero_for_an_interview_with_nothing_to_mark_and_no_row_for_one_not_coded(cli, project):
    study = coded.study(project)
    code_one(project, study, "Ana", *RENT)
    session = RatingSession(project, study, "Ana")
    session.none_of_these()
    session.submit()
    cli("passages", project.path, "Moves", "--out", "q.xlsx")
    header, *rows = openpyxl.load_workbook("q.xlsx")["Codes by interview"].values
    assert header == ("Interview", "Money", "Rent", "Family")
    assert sorted(row[1:] for row in rows) == [(0, 0, 0), (1, 1, 0)]


def test_a_refi_qda_project_has_the_whole_study_and_waits_for_a_viewer_who_is_rating(cli, project):
    study = coded.study(project)
    coded.code_all(project, study, "Ben", RENT)
    export = ("passages", project.path, "Moves", "--out", "q.qdpx")
    assert cli(*export, "--code", "Rent").code == 2
    assert "finished rating" in cli(*export, "--viewer", "Ana").err
    assert not Path("q.qdpx").exists()
    assert cli(*export, "--viewer", "Lead").out.startswith("Wrote 3 passages by 1 coder")
    assert seen_by(project, study, "Lead") == {"peers": 3}
    with zipfile.ZipFile("q.qdpx") as archive:
        assert "project.qde" in archive.namelist()


def test_any_text_stays_text_in_every_file(cli, project):
    formula, hebrew, long = "=SUM(A1) <b>&", "שלום עולם 👨‍👩‍👧", "lengthy " * 5000 + "end"
    study = coded.study(project, [coded.interview("only", f"{formula} and {hebrew} and {long}")], ("Ana",))
    coded.code_all(project, study, "Ana", (formula, "Money", "@bell\x07"), (hebrew, "Rent"), (long, "Family"))
    for name in ("q.docx", "q.xlsx", "q.csv"):
        assert cli("passages", project.path, "Moves", "--out", name).code == 0
    quotes = [each for each in docx.Document("q.docx").paragraphs if each.style.name == "Quote"]
    assert [each.text for each in quotes] == [formula, hebrew, long]
    assert ["<w:bidi/>" in each._p.xml for each in quotes] == [False, True, False]
    sheet = openpyxl.load_workbook("q.xlsx")["Quotations"]
    first, second, *pieces = sheet["C"][1:]
    assert (first.value, first.data_type, second.value) == (formula, "s", hebrew)
    assert (len(pieces), "".join(cell.value for cell in pieces)) == (2, long)
    assert sheet["I2"].value == "Ana: @bell\ufffd"
    assert [row["text"] for row in samples.read_table("q.csv")] == [f"'{formula}", hebrew, long]


def test_an_export_warns_of_the_names_that_it_holds_and_an_erasure_names_the_file(cli, project):
    answer = "We rented from Zofia Quill, and later we wrote to ada@example.org about it."
    study = coded.study(project, [coded.interview("only", answer)], ("Ana",))
    coded.code_all(project, study, "Ana", ("from Zofia Quill", "Rent", "Ask tom@example.org"), ("later", "Family"))
    named = cli("passages", project.path, "Moves", "--code", "Rent", "--out", "q.docx", "--json")
    assert [(each["transcript"], each["place"]) for each in named.json["leftovers"]] == [
        ("only", "turn 2"),
        ("only", "a memo, turn 2"),
    ]
    assert "Zofia Quill" in named.err
    assert "ada@" not in named.err
    assert (
        cli("passages", project.path, "Moves", "--code", "Family", "--out", "f.csv", "--json").json["leftovers"] == []
    )

    found = retrieval.retrieve(project, study, study.rubric.criteria[0])
    stale = retrieval.select(project, found, retrieval.Filter())
    plan = erasure_plan.plan_redaction(project, deciding.find(project, "only").key, ["Zofia Quill"])
    assert "q.docx" in str(plan)
    erasing.erase(project, plan)
    with pytest.raises(InputError, match="erased since"):
        quotation_export.export(project, stale, Path("late.docx"))
    assert not Path("late.docx").exists()

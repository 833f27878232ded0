import json
import re
from itertools import product
from pathlib import Path
from random import Random

import pytest
from scipy import stats

import samples
from documents import written_text
from earwitness.domain.datasets.release import Format
from earwitness.domain.estimate import Estimate
from earwitness.domain.simulation.persona import Method
from earwitness.domain.simulation.quiz import QuizQuestion
from earwitness.simulation import runs
from earwitness.simulation.persona.fidelity import analysis, metrics, results
from earwitness.simulation.persona.fidelity.metrics import personality_similarity, vote
from earwitness.simulation.persona.interview import context
from earwitness.stats.sign_flip import holm, sign_flip
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.project import check
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import studies
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify.review import Review
from model_server import completion, error
from simulated_people import folder, is_standing_in, person, playing


@pytest.fixture
def run(cli, project, server):
    server.behave = playing

    def call(command, *options):
        asked = (
            ("--from", "Real", "--base-url", server.url, "--model", "small") if command in ("persona", "score") else ()
        )
        return cli(
            "simulate" if command == "persona" else "fidelity", command, project.path, *asked, *options, "--json"
        )

    call.model = ("--base-url", server.url, "--model", "small")
    return call


def add(project, *people):
    samples.add(project, [record for own in people for record in own], dataset="Real")


def shown(seen):
    return re.findall(r'"answer": "(\S+)', seen.body["messages"][0]["content"])


def test_the_latest_fifth_is_held_out_and_whoever_cannot_be_split_is_named(run, project):
    undated, nameless = person("Undated", 3), person("", 1)
    undated[1]["date"] = "last spring"
    add(project, person("Six", 6)[::-1], person("Five", 5), person("Two", 2), person("One", 1), undated, nameless)
    ran = run("persona", "--method", "simple", "--all")
    made = {each.id for each in browsing.each_summary(project) if each.dataset != "Real"}
    assert made == {f"{name} (simulated)" for name in ("Six-4", "Six-5", "Five-4", "Two-1")}
    assert (ran.json["generated"], "naming no person" in ran.err) == (4, True)
    assert ran.json["left_out"] == {
        "One": "only one interview",
        "Undated": "an interview with no usable date or sequence",
    }


def test_only_accepted_transcripts_are_used_unless_all_are_asked_for(run, project, server):
    add(project, person("Ada", 4))
    assert "is accepted" in run("persona", "--method", "chronological").err
    for name in ("Ada-0", "Ada-2"):
        samples.decide(project, name)
    assert run("persona", "--method", "chronological").code == 0
    assert {tuple(shown(seen)) for seen in server.seen} == {("Ada-0-0", "Ada-0-1", "Ada-0-2")}


@pytest.mark.parametrize(
    ("method", "k", "expected"),
    [
        ("simple", 4, []),
        ("profile", 4, []),
        ("chronological", 4, [6, 7, 8, 9]),
        ("chronological", 50, list(range(10))),
        ("retrieval", 3, [2, 9, 0]),
        ("hybrid", 6, [2, 9, 0, 7, 8]),
        ("hybrid", 3, [2, 9]),
    ],
)
def test_each_methods_selection_and_order(method, k, expected):
    assert context(Method(method), k, 10, [2, 9, 0, 5, 1, 3], Random(0)) == expected


def test_the_prompts_hold_what_each_method_selects(run, project, server):
    add(project, person("Ada", 4))  # The questions are about boats, cheese and dogs, in that order.

    def contexts(method, *options):
        server.seen = []
        assert run("persona", "--all", "--method", method, *options).code == 0
        return [shown(seen) for seen in server.seen if is_standing_in(seen)]

    nearest = [[f"Ada-{n}-{topic}" for n in range(3)] for topic in range(3)]
    assert contexts("retrieval", "--k", 3) == contexts("retrieval", "--k", 3, "--embedding-model", "vectors") == nearest
    assert contexts("hybrid", "--k", 6)[1] == ["Ada-0-1", "Ada-1-1", "Ada-2-1", "Ada-2-0", "Ada-2-2"]
    first, again, other = (
        contexts("random", "--k", 4, "--seed", seed, "--dataset", f"D{n}")[0] for n, seed in enumerate((1, 1, 2))
    )
    assert (first == again == sorted(set(first)) != other, len(first)) == (True, 4)
    samples.table("profiles.csv", "Person,Long profile", [("ada", "FROM THE FILE")])
    for method, expected in (("profile", "SHORT Ada"), ("long-profile", "FROM THE FILE")):
        assert contexts(method, "--profiles", "profiles.csv") == [[]] * 3
        assert re.findall("SHORT Ada|LONG Ada|FROM THE FILE", server.seen[0].text) == [expected]


def test_nothing_held_out_reaches_a_simulation_under_any_method_even_through_a_near_copy(run, project, server):
    ada, bo = person("Ada", 5), person("Bo", 5)
    held = [turn["text"] for record in (ada[4], bo[4]) for turn in record["turns"][1::2]]
    ada[1]["turns"] = [
        turn | {"text": turn["text"].upper().replace(" ", ", ", 2) + " Indeed."} for turn in ada[4]["turns"]
    ]
    bo[2]["turns"][3]["text"] += " " + " ".join(held[3].split()[2:11])
    bo[2]["turns"] += person("Cy", 1)[0]["turns"] * 2
    add(project, ada, bo)
    ran = run("persona", "--all", *(part for method in Method for part in ("--method", method.value)))
    assert (ran.code, ran.json["generated"], run("score").code) == (0, 14, 0)
    prompts = [" ".join(re.findall(r"\w+", seen.text.lower())) for seen in server.seen if is_standing_in(seen)]
    assert (len(prompts), sum("letter alone" in text for text in prompts)) == (84, 42)
    runs_of_words = {
        " ".join(words[at : at + 4])
        for text in held
        for words in [re.findall(r"\w+", text.lower())]
        for at in range(len(words) - 3)
    }
    assert [words for words in (*runs_of_words, "factsummary") if any(words in text for text in prompts)] == []
    assert any("bo 2 0" in text for text in prompts)
    for told in (ran.json["warnings"], run("report").json["cautions"]):
        assert any("near copy" in text and text.endswith("for Ada.") for text in told)
        assert any(text.endswith(": 4 training pairs.") for text in told)


def test_a_profile_or_a_question_that_repeats_a_held_out_answer_is_not_sent(run, project, server):
    ada = person("Ada", 2)
    secret = ada[1]["turns"][1]["text"]
    ada[1]["metadata"]["profile"], ada[1]["turns"][4]["text"] = f"She says: {secret}", f"You said “{secret}” Why?"
    add(project, ada)
    assert "The profile repeats a held-out answer" in run("persona", "--all", "--method", "profile").err
    assert (run("persona", "--all", "--method", "simple").code, len(server.seen)) == (0, 2)


def test_a_context_that_does_not_fit_is_reported_and_never_cut(run, project, server):
    add(project, person("Ada", 5))
    ran = run("persona", "--all", "--method", "chronological", "--context-tokens", 200)
    assert (ran.code, server.seen, "3 questions have no answer. Too long" in ran.err) == (1, [], True)
    server.behave = lambda _: error(400, "This model's maximum context length is 10 tokens.")
    ran = run("persona", "--all", "--method", "chronological")
    assert (ran.json["incomplete"], "Too long" in ran.err, {len(shown(seen)) for seen in server.seen}) == (
        1,
        True,
        {12},
    )


def test_one_failed_question_holds_up_no_other_and_alone_is_asked_again(run, project, server):
    add(project, person("Ada", 2))
    server.behave = lambda seen: error(400, "No.") if "boats" in seen.body["messages"][-1]["content"] else playing(seen)
    assert run("persona", "--all", "--method", "simple").json["incomplete"] == 1
    server.behave, server.seen = playing, []
    assert (run("persona", "--all", "--method", "simple").code, len(server.seen)) == (0, 1)
    made = list(browsing.each_summary(project))[-1]
    assert [turn.text for turn in browsing.turns(project, made.revision)[::2]] == [
        turn["text"] for turn in person("Ada", 2)[1]["turns"][::2]
    ]
    assert (made.details.origin, made.details.metadata["simulated_from"]) == ("generated", "Ada-1")


@pytest.mark.parametrize("kind", Format)
@pytest.mark.parametrize("anonymous", [(), ("--anonymous",)])
def test_every_export_says_that_the_answers_are_simulated(run, cli, project, server, kind, anonymous):
    server.behave = lambda seen: completion(seen, "Yes.")
    add(project, person("Ada", 2))
    run("persona", "--all", "--method", "simple", "--dataset", "Made")
    out = Path("out" + (kind.suffixes or [""])[0])
    ran = cli("export", project.path, "--dataset", "Made", "--format", kind.value, "--all", "--out", out, *anonymous)
    if kind.is_subtitles:  # A simulated interview has no times.
        assert (ran.code, "no times" in ran.err, out.exists()) == (1, True, False)
        return
    assert ran.code == 0
    if kind.is_readable:
        (data,) = out.iterdir()
        assert "(simulated)" in data.name
        assert "(simulated)" in written_text(data)
        return
    (data,) = out.glob("*/prepared_input.json") if out.is_dir() else [out]
    assert "(simulated)" in written_text(data)
    if kind in (Format.INTERVIEWSIM, Format.QDPX):
        cli("import", project.path, data, "--dataset", "Back")
        assert {s.details.origin for s in browsing.each_summary(project) if s.dataset == "Back"} == {"generated"}


@pytest.mark.parametrize(
    ("levels", "level"), [((1, 1, 3), 1), ((3, 2, 3), 3), ((2, 2, 1), 2), ((3, 1, 2), 2), ((1, 3, 2), 2)]
)
def test_a_trait_is_the_mode_of_three_runs_and_neutral_on_a_tie(levels, level):
    assert vote(levels) == level
    assert personality_similarity([1, 2, 3, 1, 2], [3, 2, 2, 1, 1]) == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("B", "correct"),
        (" (b). ", "correct"),
        ("The answer is: B", "correct"),
        ("B. Two dogs", "correct"),
        ("two dogs.", "correct"),
        ("A", "opposite_negation"),
        ("C", "near_miss"),
        ("D", "malformed"),
        ("A or B", "malformed"),
        ("A dog, I think", "malformed"),
        ("B. No dogs", "malformed"),
        ("Both", "malformed"),
        ("The correct answer is B", "correct"),
        ("**Answer:** B", "correct"),
        ("B\n\nBecause I have two.", "correct"),
    ],
)
def test_a_choice_is_read_strictly(reply, kind):
    options = (("opposite_negation", "No dogs"), ("correct", "Two dogs"), ("near_miss", "Three dogs"))
    assert QuizQuestion("", "", 1, "", "Pets?", options).kind_chosen(reply) == kind


@pytest.mark.parametrize("n", [2, 5, 13, 15])
def test_the_sign_flip_test_matches_full_enumeration(n):
    differences = [Random(f"{n}/{at}").randint(-4, 7) / 10 for at in range(n)]
    tenths = [round(10 * each) for each in differences]
    exact = (
        sum(abs(sum(map(int.__mul__, signs, tenths))) >= abs(sum(tenths)) for signs in product((1, -1), repeat=n))
        / 2**n
    )
    assert sign_flip(differences) == pytest.approx(
        exact, abs=1e-12 if n <= 13 else 3 * (exact * (1 - exact) / 10_000) ** 0.5 + 1e-4
    )
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_the_report_averages_by_person_for_each_judge_with_tests_and_breakdowns(run, project):
    """See `playing` for the scores. Ada has two held-out interviews and the others one, so pooling would differ."""
    add(project, person("Ada", 6, "chef"), person("Bo", 2, "chef"), person("Cy", 2, "poet"))
    run("persona", "--all", "--method", "simple", "--method", "chronological")
    assert (
        run("score", "--tag-themes").code,
        run("score", "--model", "harsh").code,
        run("score", "--tag-themes").json["calls"],
    ) == (0, 0, 0)
    report = run("report", "--by", "occupation", "--out", "report.html").json
    small, harsh = report["judges"]["small"], report["judges"]["harsh"]

    def values(metric):
        return [metric["methods"][name]["value"] for name in ("simple", "chronological 100")]

    content, by_person = small["content_similarity"], [(5 + 5 + 3) / 3, (4 + 4 + 3) / 3, (2 + 2 + 3) / 3]
    assert values(content) == pytest.approx([1, sum(by_person) / 3])
    assert values(harsh["content_similarity"]) == [1, 1]
    assert values(small["contradiction_ratio"]) == pytest.approx([1 / 3, 0])
    assert values(small["personality_similarity"]) == pytest.approx([1 - 5 / 10, 1])
    assert values(report["knowledge"]["knowledge_accuracy"]) == pytest.approx([0, 2 / 3])
    assert values(report["knowledge"]["knowledge_reward"]) == pytest.approx([(-1 - 1 - 0.5) / 3, (1 + 1 - 0.5) / 3])
    (test,), expected = content["tests"], stats.ttest_rel([1, 1, 1], by_person).confidence_interval()
    assert (test["p"], test["difference"]["high"]) == (2 / 8, pytest.approx(expected.high))
    assert content["by"]["occupation"]["chef"]["chronological 100"]["value"] == pytest.approx(4)
    assert {theme: own["simple"]["value"] for theme, own in small["contradiction_ratio"]["by"]["theme"].items()} == {
        "Life story": 0,
        "Social identity": 1,
    }
    assert "None is a quotation" in Path("report.html").read_text("utf-8")


def test_a_failed_run_of_the_judge_or_the_quiz_is_missing_and_not_a_score(run, project, server):
    add(project, person("Ada", 2))
    run("persona", "--all", "--method", "chronological")

    def failing(seen):
        is_third_run = "openness" in seen.text and seen.body["seed"] == 3
        return (
            error(400, "No.")
            if is_third_run or (is_standing_in(seen) and "dogs?" in seen.body["messages"][-1]["content"])
            else playing(seen)
        )

    server.behave = failing
    assert run("score").code == 1
    report = run("report").json
    assert "personality_similarity" not in report["judges"]["small"]
    assert [
        report["knowledge"]["knowledge_reward"]["methods"]["chronological 100"][key]
        for key in ("value", "scored", "total")
    ] == [1, 2, 3]


def test_a_question_that_reviewers_reject_leaves_the_score(run, project):
    add(project, person("Ada", 2))
    run("persona", "--all", "--method", "chronological")
    run("score")
    run("study", "Review", "--rubric", "question-review", "--raters", "Ana")
    session = RatingSession(project, studies.named(project, "Review"), "Ana")
    while session.item:
        session.answer(int("dogs" not in session.item.view.turns[0].text))
        session.submit()
    report = run("report").json
    assert report["knowledge"]["knowledge_accuracy"]["methods"]["chronological 100"]["value"] == 1
    assert "as rejected by reviewers: 1 question." in " ".join(report["cautions"])


def test_an_interviewsim_folder_is_ready_for_people_to_validate_its_judge(run, cli, project):
    for name in ("Ada", "Bo"):
        folder(Path("all", name), name, 20)
    first, again = run("import", "all").json, run("import", "all").json
    nothing_more = {"facts": 0, "personality_scores": 0, "knowledge_scores": 0, "not_imported": {}, "warnings": []}
    assert first == {"imported": 40, "duplicates": 0, "people": 2, "scores": 80, **nothing_more}
    assert (again["imported"], again["duplicates"], again["people"], again["scores"]) == (0, 40, 2, 80)
    assert (browsing.count(project), run("study", "Check", "--raters", "Ana,Ben,Cy").json["items"]) == (6, 40)
    study = studies.named(project, "Check")
    for slip, name in enumerate(study.plan.raters):
        session = RatingSession(project, study, name)
        while session.item:
            question, *texts = session.item.view.blocks
            number = int(re.search(r"\d+", question.turns[0].text)[0])
            assert [(block.name, block.text.split()[0]) for block in texts] == [
                ("real answer", "Real"),
                ("generated answer", "Made"),
                ("fact summary", "Known"),
            ]
            session.answer((number + (number % 10 == slip)) % 5 + 1)
            session.answer("contradiction" if number % 4 else "neutral")
            session.submit()
    verdicts = [
        each["judges"]["InterviewSim judge"]["verdict"]
        for each in cli("report", project.path, "Check", "--json").json["criteria"]
    ]
    judged = run("report").json["judges"]["InterviewSim judge"]
    assert verdicts == ["can_stand_in", "worse"]
    assert [(each["methods"]["imported"]["value"], each["judge_against_people"]) for each in judged.values()] == [
        (3, "Can stand in"),
        (0.25, "Worse than raters"),
    ]
    assert (
        cli("report", project.path, "Check", "--out", "check.html").code
        == cli("packet", "create", project.path, "Check", "--rater", "Ana", "--out", "a.earwitness").code
        == 0
    )


@pytest.mark.parametrize(
    ("file", "before", "after", "cause"),
    [
        ("metrics.json", '"score": 1', '"score": 9', "“9” is not on the scale"),
        ("metrics.json", '"r0"', '"r99"', "“r99” is not a response"),
        ("generated_responses.json", '"q0"', '"q99"', "it answers “q99”"),
        ("prepared_input.json", "{", "", "Bo/prepared_input.json"),
    ],
)
def test_a_wrong_folder_stores_nothing(run, project, file, before, after, cause):
    for name in ("Ada", "Bo"):
        folder(Path("all", name), name, 2)
    (path := Path("all", "Bo", file)).write_text(path.read_text("utf-8").replace(before, after, 1))
    ran = run("import", "all")
    assert (ran.code, cause in ran.err, browsing.count(project)) == (1, True, 0)


@pytest.mark.parametrize("is_withdrawal", [True, False])
def test_an_erasure_reaches_all_that_was_simulated_from_the_words(run, project, server, is_withdrawal):
    def repeating(seen):
        reply = playing(seen)
        said = reply.body["choices"][0]["message"]["content"]
        return (
            completion(seen, re.sub("FACTSUMMARY|Simulated|Which", r"\g<0> Zebulon", said))
            if "Ada" in seen.text
            else reply
        )

    ada = person("Ada", 3)
    ada[0]["turns"][1]["text"] += " Ask Zebulon."
    add(project, ada, person("Bo", 2))
    server.behave = repeating
    run("persona", "--all", "--method", "chronological")
    run("score")
    run("study", "Check", "--raters", "Ana")
    key = next(browsing.each_summary(project)).key
    plan = (
        erasure_plan.plan_withdrawal(project, keys=[key])
        if is_withdrawal
        else erasure_plan.plan_redaction(project, key, ["Zebulon"])
    )
    assert ("1 transcript simulated from it" in " ".join(plan.notes), "A model server" in " ".join(plan.holders)) == (
        True,
        True,
    )
    erasing.erase(project, plan)
    assert (run("report").json["people"], check(project).problems) == (2 - is_withdrawal, ())
    project.close()
    assert b"zebulon" not in project.path.read_bytes().lower()
    assert json.loads(run("score").out)["failed"] == 0


@pytest.mark.parametrize("is_withdrawal", [True, False])
def test_erasing_a_simulated_transcript_reaches_the_items_made_of_it(run, project, server, is_withdrawal):
    add(project, person("Ada", 2))
    server.behave = lambda seen: completion(seen, "Ask Zebulon.")
    run("persona", "--all", "--method", "simple")
    server.behave = playing
    run("score")
    run("study", "Check", "--raters", "Ana")
    keys = [each.key for each in browsing.each_summary(project) if each.dataset != "Real"]
    plan = (
        erasure_plan.plan_withdrawal(project, keys=keys)
        if is_withdrawal
        else erasure_plan.plan_redaction(project, keys[0], ["Zebulon"])
    )
    erasing.erase(project, plan)
    assert (check(project).problems, run("report").code) == ((), 0)
    project.close()
    assert b"zebulon" not in project.path.read_bytes().lower()


def test_a_question_that_quotes_most_of_an_answer_is_kept_out_but_not_one_that_its_answer_echoes(run, project, server):
    ada, echoed = person("Ada", 2), "the best thing about a long day on the water"
    most = ada[1]["turns"][1]["text"].split(" ", 1)[1]
    ada[0]["turns"] += person("Bo", 1)[0]["turns"]
    ada[0]["turns"][0]["text"] = ada[1]["turns"][2]["text"] = f"You said {most}. Why?"
    ada[1]["turns"][4]["text"], ada[1]["turns"][5]["text"] = f"What is {echoed}?", f"Oh, {echoed} is lunch."
    add(project, ada)
    run("persona", "--all", "--method", "chronological")
    assert [(most in seen.text, echoed in seen.text) for seen in server.seen] == [(False, False), (False, True)]


def test_a_profiles_file_does_not_change_the_questions_that_a_person_is_tested_on(run, project, server):
    add(project, person("Ada", 2))
    Path("p.csv").write_text("person,profile\nAda,From the file\n")
    run("persona", "--all", "--method", "simple")
    run("persona", "--all", "--method", "profile", "--profiles", "p.csv")
    run("score")
    assert sum("near_miss" in json.dumps(seen.body.get("response_format")) for seen in server.seen) == 3
    assert sum("From the file" in seen.text for seen in server.seen) == 6


def test_an_unwritten_question_is_missing_and_a_malformed_reply_is_counted(run, project, server):
    add(project, person("Ada", 2))
    run("persona", "--all", "--method", "chronological")
    server.behave = lambda seen: (
        completion(seen, "No.") if "near_miss" in json.dumps(seen.body) and "boats" in seen.text else playing(seen)
    )
    run("score")
    found = run("report").json
    assert [(m["scored"], m["total"]) for m in found["knowledge"]["knowledge_accuracy"]["methods"].values()] == [(2, 3)]
    assert any(text.endswith("1 under “chronological 100”.") for text in found["cautions"])


def test_an_imported_judge_keeps_its_content_scores_once_a_summary_is_written(run, cli, project):
    folder(Path("Ada"), "Ada", 4)
    Path("Ada", "fact_summary.json").unlink()
    run("import", "Ada")
    cli("fidelity", "score", project.path, *run.model)
    run("study", "Check", "--raters", "Ana")
    rows = study_ratings.rows(project, studies.named(project, "Check"))
    kept = sorted((row.criterion, row.value) for row in rows if row.rater == "InterviewSim judge")
    assert kept == [("content_similarity", n) for n in "1234"]


def test_a_correction_after_the_split_is_told_before_anything_is_sent(run, project):
    add(project, person("Ada", 2))
    run("persona", "--all", "--method", "simple")
    assert "corrected after" not in run("score").err
    review = Review(project, next(browsing.each_summary(project)).key, "Ana")
    review.edit("Delete", lambda turns: turns[:-2])
    review.save()
    told = run("score").err
    assert told.index("Warning: Interviews of Ada were corrected after the split") < told.index("will receive")


def test_a_higher_limit_takes_up_the_same_run(run, project):
    add(project, person("Ada", 2))
    assert run("persona", "--all", "--method", "chronological", "--context-tokens", "50").code == 1
    assert (run("persona", "--all", "--method", "chronological").code, len(runs.all_simulations(project))) == (0, 1)


def test_methods_are_not_paired_across_different_splits(run, project):
    add(project, person("Ada", 2), person("Bo", 2), person("Cy", 2))
    run("persona", "--all", "--method", "simple")
    add(project, person("Cy", 3)[2:])
    run("persona", "--all", "--method", "chronological")
    run("score")
    told = run("report").json
    assert any("same interviews of Cy." in text for text in told["cautions"])
    assert [test["p"] for test in told["judges"]["small"]["content_similarity"]["tests"]] == [2 / 2**2]


def test_a_report_on_imported_answers_claims_neither_a_run_nor_a_winner_in_a_tie(run, project):
    folder(Path("Ada"), "Ada", 5)
    run("import", "Ada", "--method", "one")
    run("import", "Ada", "--method", "two")
    run("report", "--out", "r.html")
    text = Path("r.html").read_text("utf-8")
    assert "3.00 for “one” and “two”." in text
    assert not re.search("written for Earwitness|Big Five|multiple-choice|the best|better than", text)


def test_the_notice_of_several_methods_says_what_each_sends(run, project):
    add(project, person("Ada", 2))
    ran = run("persona", "--all", "--method", "profile", "--method", "random", "--method", "chronological")
    assert re.search(r"^Run 1 of 3: .* with a profile\.$", ran.err, re.M)
    assert re.search(r"^Each of runs 2 and 3 of 3: .* their own answers\.$", ran.err, re.M)


@pytest.mark.parametrize("blank", ["null", "NaN", '""'])
def test_a_blank_score_in_a_folder_is_reported_as_missing_and_not_counted(run, blank):
    folder(Path("Ada"), "Ada", 3)
    (path := Path("Ada", "metrics.json")).write_text(path.read_text("utf-8").replace('"score": 1', f'"score": {blank}'))
    found = run("import", "Ada").json
    assert (found["scores"], found["warnings"]) == (5, ["Missing, being blank in metrics.json: 1 score."])


def test_each_metric_is_under_its_judge_and_the_judges_standing_is_not_a_method(run, project):
    add(project, person("Ada", 2), person("Bo", 2))
    run("persona", "--all", "--method", "simple", "--method", "chronological")
    run("score")
    sections = analysis.REPORTER.sections(analysis.of(project))
    assert [(each.level, each.title.partition(",")[0]) for each in sections] == [
        (1, "Cautions"),
        (1, "Judged by small"),
        (2, "Content similarity"),
        (2, "Contradiction ratio"),
        (2, "Personality similarity"),
        (1, "Knowledge"),
        (2, "Knowledge accuracy"),
        (2, "Knowledge reward"),
    ]
    means, standing = sections[1].parts
    assert [row[0] for row in means.rows] == ["simple", "chronological 100"]
    assert (standing.caption, standing.rows[0]) == ("The judge against people", ("Content similarity", "Not validated"))


@pytest.mark.parametrize(
    ("p_values", "said"),
    [
        ([0.01], "That is significantly better than “0”."),
        ([0.2], "That is not significantly better than “0”."),
        ([0.2, 0.2], "That is the best, but not significantly better than any other."),
        ([0.01, 0.2], "That is the best, and significantly better than 1 of the other 2."),
        ([0.01, 0.01], "That is the best, and significantly better than all the others."),
    ],
)
def test_the_headline_says_which_methods_the_best_one_beats(p_values, said):
    estimates = {"best": Estimate(4.0)} | {str(n): Estimate(1.0) for n in range(len(p_values))}
    tests = tuple(results.PairedTest(str(n), "best", Estimate(-3.0), p, p) for n, p in enumerate(p_values))
    result = results.MetricResult(metrics.CONTENT, "", estimates, {}, tests, {})
    comparison = results.MethodComparison("Real", "", tuple(estimates), 8, {"J": (result,)}, (), (), (), (), ())
    assert analysis.REPORTER.headline(comparison).endswith(f"content similarity is 4.00 for “best”. {said}")


def test_the_seed_decides_the_sample_of_a_study_for_people(run, project):
    def drawn(name, seed):
        run("study", name, "--raters", "Ana", "--items", 5, "--seed", seed)
        study = studies.named(project, name)
        assert study.plan.seed == seed
        return [item.view for item, _ in studies.items(project, study)]

    folder(Path("Ada"), "Ada", 20)
    run("import", "Ada")
    assert drawn("One", 7) == drawn("Two", 7) != drawn("Three", 8)


def test_methods_that_were_not_begun_are_stored_and_can_be_reported_on(run, project):
    add(project, person("Ada", 2))
    run("persona", "--all", "--method", "simple", "--method", "random", "--budget", "1")
    assert [each.is_begun for each in runs.all_simulations(project)][:1] == [False]
    assert (len(runs.all_simulations(project)), run("report").code) == (2, 0)


def test_a_method_whose_every_score_was_filtered_is_not_shown_as_never_tried(run, cli, project, server):
    add(project, person("Ada", 2))
    run("persona", "--all", "--method", "simple")
    server.behave = lambda seen: (
        completion(seen, "", "content_filter") if "contradiction" in seen.text else playing(seen)
    )
    run("score")
    assert "Judge failed" in cli("fidelity", "report", project.path).out

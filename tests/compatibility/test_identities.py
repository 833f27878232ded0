"""Values by which release 0.1.0 knows things again, each worked out afresh here. None may change.

A rubric's version says which exports can be analysed together, a call key what has been paid for, a tombstone what
must stay out, and an anonymous code who is who from one release of a dataset to the next.
"""

import hashlib
import json

import pytest

import samples
import scripted_exams
import simulated_interviews
import simulated_people
from compatibility.driving import PROJECT, column, query, run, unpack
from compatibility.internals import rubric_version

MODEL = "--base-url URL --model small"


@pytest.fixture(autouse=True)
def first_release(own_user_folder):
    unpack("0.1.0")


@pytest.fixture
def new_project(first_release):
    """Replaces the release's project with one that this version makes from the same transcripts."""
    PROJECT.unlink()
    run("import P talks.jsonl --dataset Entretiens")


def test_each_rubric_keeps_its_version():
    versions = {
        "answer-relevance": "849a9faedeac9ee9",
        "big-five": "a1200951472b329b",
        "examiner-steps": "c957d05c925755b0",
        "guide-coverage": "f3f9797a0ceb318b",
        "interview-themes": "3842a600f2f1f0bb",
        "interviewer-technique": "aa665f8887eef891",
        "participant-experience": "9b01eb848be719a2",
        "participant-traits": "6cc9e274be0604cc",
        "planted-insights": "02cef8f0fdbcdc1b",
        "question-review": "325aa52c85f7a7b0",
        "realism": "f2f4ffa34e40ef26",
        "simulated-answer": "92beeab57fee1730",
        "verification": "99713f143b5ef474",
        "scales.toml": "1f4c56fffbf3a7df",
        "guided.toml": "435214f70315f42f",
    }
    assert {name: rubric_version(name) for name in versions} == versions


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"text": "Plain."}, "f766928dfeff35ccd9ce472e38ec93213d3af94f961ba55eeb842c88c97f3935"),
        ({"text": "Déjà “vu”, 引っ越し, שלום 🙂"}, "8915c9502ea4bad8c9816d4df6cfc3a6fa252b5224c9b1a254badd6fe81ced4d"),
        (
            {"text": 'A "quote", a \\ and a /,\nthen a new line'},
            "fc9f60aedc15f2b384e8d6db2c0187c5fd3525961b290ceff753c4fcf0ea89bc",
        ),
        (
            {"text": "Timed.", "start": 0, "end": 12.5},
            "bf17873535406ae7418c25ca6aa68def132645d607f55de08a0d1c71430b98bf",
        ),
        ({"text": "Half timed, café.", "start": 3}, "76c146da887181b9709d651e02c9c0d34c9a7640724df46ade9f14bd54eb4214"),
        (
            {"text": "Odd times.", "start": 1e-7, "end": 0.1 + 0.2},
            "db7f8a25b8946ffc2d6798cbab2ba372724a4aa71dad99d4f1d233272da79c30",
        ),
        (
            {"text": "Odd numbers.", "metadata": {"z": [1e16, 1e-5, -0.0, 1.0], "é": 2**70, "a": None}},
            "c8e197b6ee2b04ce3d60c243e4bc84af1b1f0327186fcb61837cb8778d3e42e1",
        ),
    ],
)
def test_the_same_turns_have_the_same_revision_hash(answer, expected):
    question = {"speaker": "Ines", "role": "interviewer", "text": "Why?"}
    turns = [question, {"speaker": "Zoë", "role": "participant", **answer}]
    samples.jsonl("one.jsonl", [{"id": "one", "turns": turns}])
    run("import one.earwitness one.jsonl")
    assert column("one.earwitness", "SELECT hash FROM revisions") == [expected]


@pytest.mark.parametrize(
    ("rubric", "options", "expected"),
    [
        ("realism", "", ["bfac0d7237f108d8ac4c46786d2d4d57"]),
        ("interviewer-technique", "--temperature none", ["ca7146ef6cc0b0d66fe95472b77a0931"]),
        ("verification", "", ["8cbeb7de261bd0275ed4337b139aa778"]),
        ("guided.toml", "", ["7f02078061b060766f2bd89b92f38873"]),
        (
            "scales.toml",
            "--name Prüfer --temperature 0.7 --max-tokens 900 --repeats 2",
            ["78a41488be614b11c56e43836f038d25", "37dc86d45dafacc9dfb077a0c8576f18"],
        ),
    ],
)
def test_a_judges_prompt_and_schema_give_the_same_call_keys(rubric, options, expected):
    PROJECT.unlink()
    zoe = next(talk for talk in samples.read_lines("talks.jsonl") if talk["id"] == "zoë")
    samples.jsonl("one.jsonl", [zoe])
    run("import P one.jsonl --dataset One")
    run("guide P One --topic 'Home: rent; café' --question 'Why move?' --question 'Et après ?'")
    run(f"study create P S --rubric {rubric} --raters Ana --items 1 --unit interview --compare none")
    run(f"judge P S {MODEL} {options}")
    assert column(PROJECT, "SELECT key FROM calls ORDER BY repeat") == expected


def test_a_judge_is_known_by_the_same_settings(new_project):
    run("study create P S --rubric realism --raters Ana --items 2")
    run(f"judge P S {MODEL}")
    (stored,) = column(PROJECT, "SELECT settings FROM raters WHERE name = 'small'")
    settings = json.loads(stored)
    prompt = hashlib.sha256(settings.pop("prompt").encode()).hexdigest()
    assert prompt == "17383fd45959303e385aabab3f2cc32602ae023e5d5f77155bdfa9dd7436185c"
    assert (
        settings.items()
        >= {
            "base_url": "http://127.0.0.1:1/v1",
            "framing": 1,
            "max_tokens": None,
            "model": "small",
            "temperature": 0.0,
        }.items()
    )


def test_a_judge_with_the_same_settings_is_the_same_judge_and_with_others_a_new_one():
    assert run(f"judge P Whole {MODEL} --dry-run")["judge"] == "small"
    assert run(f"judge P Whole {MODEL} --temperature 1 --dry-run")["judge"] == "small (2)"


def plan_of_the_simulation():
    (plan,) = column(PROJECT, "SELECT plan FROM simulations")
    return json.loads(plan)


def test_a_playground_is_known_by_the_same_setting_prompts_and_embeddings(new_project, endpoint):
    endpoint.behave = simulated_interviews.playing
    run(f"simulate playground P --setting moving.json {MODEL} --max-turns 1 --participants 1 --embedding-model vectors")
    plan = plan_of_the_simulation()
    assert (plan["setting"], plan["versions"]) == ("eca2481f868e844f", ["ce03f208", "1bcdc988"])
    assert column(PROJECT, "SELECT min(key) FROM embeddings") == ["0412063e8ca32173d2691513e65822d0"]


def test_a_simulated_person_is_known_by_the_same_material_and_prompts(endpoint):
    endpoint.behave = simulated_people.playing
    run(f"simulate persona P --from Real --all --method profile {MODEL}")
    plan = json.loads(column(PROJECT, "SELECT plan FROM simulations ORDER BY seq")[-1])
    assert (plan["material"], plan["version"]) == ("66e8a773ee20669e", "c516e284")
    assert column(PROJECT, "SELECT id FROM subjects ORDER BY person") == [
        "b10b606086edab5165d0598e",
        "16526c7a22a78d0c45f92f54",
    ]


def test_an_exam_is_known_by_the_same_questions_and_prompts(new_project, endpoint):
    endpoint.behave = scripted_exams.playing
    run(f"simulate exam P --questions set.jsonl --modify none --first 1 {MODEL}")
    plan = plan_of_the_simulation()
    assert (plan["material"], plan["version"]) == ("fc0339a02681a1fe", "29107c52")


def latest_tombstone():
    return json.loads(column(PROJECT, "SELECT tombstone FROM erasures ORDER BY seq")[-1])


def test_a_withdrawal_leaves_the_same_digests():
    run("erase person P 'Zoë Ødegård' --yes")
    tombstone = latest_tombstone()
    assert tombstone["people"] == ["b876b6f13cfffc04c45824bba91a09ca84fa3c8e32208fd9c69db9fd64d5d577"]
    likenesses = json.dumps(tombstone["withdrawn"]).encode()  # too long to write out
    assert hashlib.sha256(likenesses).hexdigest() == "d15f8acc252c2d397d95eae42fc070b28ca95caea4965de9342121f7cf036529"


def test_a_redaction_leaves_the_same_digests():
    run("erase words P zoë --phrase 'déjà vu' --yes")
    assert sorted(latest_tombstone()["gaps"]) == [
        [70, [[9, 16]], "cba90c0e5e387dc167e97f67"],
        [76, [[15, 22]], "8ad09a380f1db437813e0344"],
        [102, [[41, 48]], "a46228606a7573ea40654789"],
        [103, [[15, 22]], "816fd33d90c44c4c2fb69dbf"],
        [103, [[42, 49]], "925b0d164ba26b8ddba95154"],
    ]


def test_an_anonymous_release_gives_the_same_codes():
    run("export P --dataset Entretiens --anonymous --out out.jsonl")
    codes = [(each["id"], each.get("person"), each.get("interviewer")) for each in samples.read_lines("out.jsonl")]
    assert codes == [
        ("t-c10478fa9c1a", None, "i-774da8a9b7bf"),
        ("t-b6b8eda1f8a4", None, "i-774da8a9b7bf"),
        ("t-e14848b902b5", "p-3a68c6c0e092", None),
    ]


def test_an_anonymous_report_gives_raters_the_same_numbers():
    run("report P Guided --ratings-out named.csv")
    run("report P Guided --ratings-out anonymous.csv --anonymous")
    aliases = {}
    for named, anonymous in zip(samples.read_table("named.csv"), samples.read_table("anonymous.csv"), strict=True):
        aliases[named["rater"]] = anonymous["rater"]
    assert aliases == {"Ana": "Rater 1", "Ben": "Rater 2", "small": "small"}


def places_of_items():
    items = run("study items P S")["items"]
    return " ".join(f"{item['transcript']}:{item['first_turn']}-{item['last_turn']}" for item in items)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--seed 7", "h0:1-6 h1:11-16 g2:9-14 h4:9-14 g3:1-6 g1:5-10"),
        ("--seed 8 --exchanges 2", "g4:5-8 g1:1-4 h3:1-4 h1:5-8 g2:9-12 h2:11-14"),
        ("--seed 7 --compare none --unit exchange", "g0:13-14 g1:1-2 h0:13-14 h1:7-8 g2:3-4 leaver:1-2"),
        ("--seed 7 --compare site --unit interview", "h1:1-16 h4:1-16 h0:1-16 g1:1-16 g2:1-16 g4:1-16"),
    ],
)
def test_a_seed_draws_the_same_items(new_project, options, expected):
    run(f"study create P S --rubric realism --raters Ana,Ben --items 6 {options}")
    assert places_of_items() == expected


def test_a_seed_gives_the_same_further_draw_test_split_and_queues(new_project):
    run("study create P S --rubric realism --raters Ana,Ben,Zoë --items 4 --overlap 2 --test-split 50 --seed 7")
    run("study extend P S --items 2")
    assert places_of_items() == "h0:1-6 g1:3-8 h4:3-8 g2:9-14 g3:11-16 h1:5-10"
    items = run("study items P S")["items"]
    assert [item["split"] for item in items] == ["test", "tuning", "tuning", "test", "test", "tuning"]
    numbers = {item["id"]: number for number, item in enumerate(items)}
    queues = {}
    sql = "SELECT name, item_id FROM assignments JOIN raters ON raters.id = rater_id ORDER BY name, position"
    for rater, item in query(PROJECT, sql):
        queues.setdefault(rater, []).append(numbers[item])
    assert queues == {"Ana": [2, 3, 0, 4, 5], "Ben": [1, 2, 3, 4], "Zoë": [0, 1, 5]}


def test_a_seed_draws_the_same_audit():
    run("verify bulk P accept --reviewer Ana --dataset 'set, pupil, original'")
    run("verify audit P --high 50 --medium 50 --low 50 --seed 11")
    waiting = run("verify list P --view audit --reviewer Lee --dataset 'set, pupil, original'")["transcripts"]
    assert sorted(each["transcript"] for each in waiting) == ["Question 1", "Question 2"]

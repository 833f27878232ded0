import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import samples

# Krippendorff's worked example has alpha 0.743 (nominal), 0.815 (ordinal) and 0.849 (interval).
TEXTBOOK = json.loads((samples.FIXTURES / "reference.jsonl").read_text("utf-8").splitlines()[0])["ratings"]


def process(*arguments, **environment):
    clean = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    return subprocess.run([sys.executable, *arguments], env=clean | environment, capture_output=True, encoding="utf-8")


def test_a_script_can_go_from_files_to_a_report(cli):
    source = samples.jsonl("in.jsonl", samples.interviews())
    assert cli("import", "p.earwitness", source, "--json").json["imported"] == 12
    assert cli("import", "p.earwitness", source, "--json").json["duplicates"] == 12
    assert (
        cli("study", "create", "p.earwitness", "S", "--rubric", "realism", "--raters", "A,B", "--items", 12).code == 0
    )
    items = cli("study", "items", "p.earwitness", "S", "--json").json["items"]
    assert {"id", "turns", "transcript", "origin"} <= set(items[0])
    ids = dict(zip(dict.fromkeys(row[0] for row in TEXTBOOK), (item["id"] for item in items), strict=True))
    rows = [[ids[item], rater, min(int(value), 4)] for item, rater, value in TEXTBOOK]
    ratings = samples.table("r.csv", "item,rater,value", rows)
    assert cli("ratings", "import", "p.earwitness", "S", ratings, "--json").json["imported"] == 41
    report = cli("report", "p.earwitness", "S", "--out", "r.html", "--json").json["criteria"]
    assert [(c["name"], c["n_items"], c["n_raters"], c["judges"]) for c in report] == [
        ("realism", 12, 4, {}),
        ("guess", 0, 0, {}),
    ]
    assert report[1]["alpha"]["value"] is None
    assert "two raters" in report[1]["alpha"]["reason"]
    cli("ratings", "export", "p.earwitness", "S", "--out", "out.csv")
    assert cli("agreement", "out.csv", "--json").json["criteria"][0]["alpha"] == report[0]["alpha"]
    assert cli("check", "p.earwitness", "--json").json == {"ok": True, "transcripts": 12, "problems": []}
    assert "<svg" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "alpha"), [(["--level", "nominal"], 0.743), ([], 0.815), (["--level", "interval"], 0.849)]
)
def test_agreement_works_on_a_bare_table(cli, options, alpha):
    found = cli("agreement", samples.table("t.csv", "item,rater,value", TEXTBOOK), *options, "--json")
    assert found.json["criteria"][0]["alpha"]["value"] == pytest.approx(alpha, abs=5e-4)
    assert ("taken as ordinal" in found.err) == (not options)


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        ("7", ["--scale", "1,2,3,4,5"], "t.csv, row 43: “7” is not on the scale"),
        ("unsure", [], "t.csv, row 43: “unsure” is not a number"),
        ("-1", ["--level", "ratio"], "is negative for the ratio level"),
        ("1", ["--judge", "nobody"], "no rater “nobody”"),
    ],
)
def test_agreement_refuses_what_it_would_misread(cli, value, options, message):
    failed = cli(
        "agreement", samples.table("t.csv", "item,rater,value", [*TEXTBOOK, ["x", "A", value]]), *options, "--json"
    )
    assert failed.code == 1
    assert message in failed.err
    assert message in failed.json["error"]


def test_a_partly_failed_import_keeps_the_good_files_and_exits_1(cli):
    Path("empty.txt").write_text("")
    found = cli("import", "p.earwitness", "empty.txt", samples.jsonl("in.jsonl", samples.interviews(1)), "--json")
    assert (found.code, found.json["imported"]) == (1, 2)
    assert found.json["failed"] == [{"file": "empty.txt", "reason": "empty.txt: the file is empty."}]


def test_a_wholly_failed_import_leaves_no_project(cli):
    Path("photo.txt").write_bytes(bytes(range(256)) * 20)
    assert "binary file" in cli("import", "p.earwitness", "photo.txt").err
    assert [path.name for path in Path().iterdir()] == ["photo.txt"]


def test_wrong_usage_exits_2(cli):
    found = cli("study", "create", "p.earwitness", "--json")
    assert (found.code, "STUDY" in found.json["error"]) == (2, True)


def test_no_output_can_replace_a_project(cli, corpus):
    samples.study(corpus)
    disguised = samples.empty_project(Path("project.csv"))
    assert cli("ratings", "export", corpus.path, "Pilot", "--out", disguised).code == 1
    assert cli("report", corpus.path, "Pilot", "--out", corpus.path).code == 1
    assert cli("demo", "--out", corpus.path, "--no-window").code == 1
    assert (cli("check", disguised).code, cli("check", corpus.path, "--json").json["transcripts"]) == (0, 12)


def test_a_report_does_not_replace_the_ratings_that_it_is_on(cli):
    book = openpyxl.Workbook()
    for row in (["item", "rater", "value"], *TEXTBOOK):
        book.active.append(row)
    book.save("ratings.xlsx")
    before = Path("ratings.xlsx").read_bytes()
    found = cli("agreement", "ratings.xlsx", "--out", Path("ratings.xlsx").absolute())
    assert (found.code, Path("ratings.xlsx").read_bytes() == before) == (1, True)


def test_a_guide_can_be_set_by_command(cli, corpus):
    cli("guide", corpus.path, "Interviews", "--topic", "Home: Rent; Repairs", "--question", "Why move?")
    assert cli("guide", corpus.path, "Interviews", "--json").json == {
        "topics": [{"name": "Home", "subtopics": ["Rent", "Repairs"]}],
        "research_questions": ["Why move?"],
        "insights": [],
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_the_demo_without_a_display_writes_its_report_and_says_what_to_do():
    done = process("-m", "earwitness", "demo", "--out", "d.earwitness")
    assert (done.returncode, "The window cannot open" in done.stderr) == (0, True)
    report = Path("d-report.html").read_text("utf-8")
    assert (
        "model-written, the “human” group included, and the other raters, reviewers and judge are simulated" in report
    )


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt brings all its libraries")
def test_the_demo_names_a_missing_qt_library():
    Path("PySide6").mkdir()
    Path("PySide6/__init__.py").write_text("raise ImportError('libEGL.so.1: cannot open shared object file')")
    done = process("-m", "earwitness", "demo", PYTHONPATH=str(Path.cwd()))
    assert (done.returncode, "libEGL.so.1" in done.stderr, "apt install" in done.stderr) == (0, True, True)
    assert Path("home/sample-report.html").exists()


def test_commands_do_not_load_qt(corpus):
    study = samples.study(corpus)
    for person, score in (("Ana", 2), ("Ben", 3)):  # so that the report has a chart
        samples.rate_all(corpus, study, person, lambda _, score=score: score)
    done = process("-X", "importtime", "-m", "earwitness", "report", str(corpus.path), "Pilot", "--out", "r.html")
    assert (done.returncode, "matplotlib" in done.stderr, "PySide6" in done.stderr) == (0, True, False)


def test_agreement_between_people_as_json_waits_for_neither_matplotlib_nor_scipy_stats():
    Path("r.csv").write_text("item,rater,value\na,Ana,1\na,Ben,1\nb,Ana,2\nb,Ben,3\n", "utf-8")
    done = process("-X", "importtime", "-m", "earwitness", "agreement", "r.csv", "--json")
    assert (done.returncode, "matplotlib" in done.stderr, "scipy.stats" in done.stderr) == (0, False, False)


def test_a_column_is_named_the_same_way_for_transcripts_and_for_ratings(cli):
    talk = samples.table("talk.csv", "who,a=b,other", [["Interviewer", "Why?", "x"], ["Kim", "Because.", "y"]])
    (found,) = cli("inspect", talk, "--column", "who=speaker", "--column", "a=b=text", "--json").json["transcripts"]
    assert [(turn["speaker"], turn["text"]) for turn in found["turns"]] == [
        ("Interviewer", "Why?"),
        ("Kim", "Because."),
    ]
    wide = samples.table("wide.csv", "item,Ana (1=low),Ben (1=low)", [[1, 1, 1], [2, 2, 2], [3, 3, 1], [4, 3, 3]])
    columns = ["--column", "Ana (1=low)=answers:Ana:depth", "--column", "Ben (1=low)=answers:Ben:depth"]
    (depth,) = cli("agreement", wide, *columns, "--level", "nominal", "--json").json["criteria"]
    assert (depth["raters"], depth["percent_agreement"]["value"]) == (["Ana", "Ben"], 3 / 4)


def test_a_pair_without_its_equals_sign_is_told_its_form(cli):
    assert (
        cli("agreement", "r.csv", "--scale-of", "depth", "--json").json["error"].endswith("expected CRITERION=SCALE.")
    )

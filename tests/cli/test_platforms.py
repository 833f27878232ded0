"""What Windows, macOS and a frozen build need of the commands, as far as any system can show it."""

import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import samples
from earwitness.cli.main import run

AGREEING = [[item, rater, item] for item in (1, 2, 3) for rater in ("Zoë", "Дмитрий")]


def test_wildcards_that_the_shell_left_alone_are_expanded_in_order(cli):
    Path("round [1]").mkdir()
    for name in ("b", "a", ".hidden"):
        samples.jsonl(f"round [1]/{name}.jsonl", [samples.interview(name)])
    found = cli("inspect", Path("round [1]", "*.jsonl"), "--json")
    assert (found.code, [each["id"] for each in found.json["transcripts"]]) == (0, ["a", "b"])


def test_a_wildcard_that_matches_nothing_is_named(cli):
    found = cli("inspect", "*.docx", "--json")
    assert (found.code, found.json["failed"][0]["file"]) == (1, "*.docx")


@pytest.mark.skipif(sys.platform == "win32", reason="no name can hold a wildcard there")
def test_a_file_whose_name_looks_like_a_wildcard_is_read_alone(cli):
    for name in ("why?", "whys"):
        samples.jsonl(f"{name}.jsonl", [samples.interview(name)])
    assert [each["id"] for each in cli("inspect", "why?.jsonl", "--json").json["transcripts"]] == ["why?"]


def test_a_pipe_gets_utf_8_whatever_the_code_page():
    table = samples.table("r.csv", "item,rater,value", AGREEING)
    done = subprocess.run(
        [sys.executable, "-m", "earwitness", "agreement", table, "--judge", "nobody"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert "It has Zoë and Дмитрий." in done.stderr.decode("utf-8")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["judges", "prompt"], 0), (["--help"], 0), (["check", "absent", "--json"], 1), (["check", "--json"], 2)],
)
def test_a_command_keeps_its_exit_code_with_no_console(monkeypatch, arguments, code):
    with monkeypatch.context() as patch:
        for name in ("stdin", "stdout", "stderr"):
            patch.setattr(sys, name, None)
        assert run(arguments, None) == code


def test_a_report_needs_no_package_metadata(cli, monkeypatch):
    def absent(name):
        raise metadata.PackageNotFoundError(name)

    table = samples.table("r.csv", "item,rater,value", AGREEING)
    assert cli("agreement", table, "--out", "usual.md").code == 0
    assert f"krippendorff {metadata.version('krippendorff')}," in Path("usual.md").read_text("utf-8")
    monkeypatch.setattr(metadata.Distribution, "from_name", absent)
    assert cli("agreement", table, "--out", "frozen.md").code == 0
    assert f"with krippendorff, NumPy {np.__version__} and" in Path("frozen.md").read_text("utf-8")


def test_packets_get_names_that_every_system_can_hold(cli, corpus):
    samples.study(corpus, name="研" * 80, raters=("CON", "a/b", "A:B", "名" * 80, "end."))
    made = cli("packet", "create", corpus.path, "研" * 80, "--all", "--out", "out", "--json").json["packets"]
    names = [Path(each["file"]).name for each in made]
    assert len({name.casefold() for name in names}) == 5
    assert not set("".join(names)) & set('<>:"/\\|?*')
    assert all(len(f"{name}-journal".encode()) <= 255 for name in names)


def test_no_sheet_takes_the_name_that_excel_reserves(cli):
    table = samples.table("r.csv", "item,rater,value,criterion", [[*row, "history"] for row in AGREEING])
    assert cli("agreement", table, "--out", "r.xlsx").code == 0
    assert "history" not in [name.casefold() for name in openpyxl.load_workbook("r.xlsx").sheetnames]

"""The report on a study that was made from somebody else's coding sheet."""

from pathlib import Path

import pytest

import samples

FORMATS = ("r.md", "r.html", "r.json", "r.tex")


@pytest.fixture
def study(corpus, cli):
    rows = []
    for number, (name, turn) in enumerate([("h0", 3), ("h1", 4), ("h2", 6), ("g0", 2), ("Quarrington", 2), ("g1", 2)]):
        rows += [
            (name, turn, "Ottoline", (1, 1, 2, 3, 1, 0)[number]),
            (name, turn, "Fenwick", (4, 4, 2, 3, 4, 2)[number]),
        ]
    samples.table("Ottoline Zubrowski.csv", "item,turn,rater,value", rows)
    made = cli("study", "from-ratings", corpus.path, "Coded", "Ottoline Zubrowski.csv", "--missing", "0")
    assert made.code == 0, made.err

    def report(name, *options):
        outcome = cli("report", corpus.path, "Coded", "--out", name, *options)
        assert outcome.code == 0, outcome.err
        return Path(name).read_text("utf-8"), outcome.out + outcome.err

    return report


def test_a_disagreement_quotes_the_turn_that_was_rated_with_its_interview(study):
    text, _ = study("r.md")
    assert "> “What came next, at step 2?”\n>\n> Interview h0, turn 3." in text
    assert f"> “{samples.interview('h1')['turns'][3]['text']}”\n>\n> Interview h1, turn 4." in text
    assert "Item Quarrington/2, whose text is not in the project." in text
    assert "“Item" not in text


def test_the_method_says_how_the_values_were_read(study):
    text, _ = study("r.md")
    assert "“0” was taken as missing (1 cell)" in text.partition("Method")[2]


@pytest.mark.parametrize("name", FORMATS)
def test_no_key_or_name_survives_in_an_anonymous_report_without_quotes(study, name):
    text = "".join(study(name, "--anonymous", "--no-quotes"))
    assert [word for word in ("Quarrington", "Ottoline", "Fenwick", "Zubrowski") if word in text] == []


def test_the_warning_stays_without_its_keys(study):
    assert "1 item matched no transcript or turn" in study("r.md", "--anonymous", "--no-quotes")[0]

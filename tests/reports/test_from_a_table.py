"""The report on a study that was made from somebody else's coding sheet."""

from pathlib import Path

import pytest

import samples
from earwitness.workflows.studies import studies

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


def test_the_words_after_a_number_in_a_cell_are_not_kept(corpus, cli):
    rows = [(name, rater, 1 + len(rater) % 3) for name in ("h0", "h1") for rater in ("Ana", "Benno")]
    samples.table("in.csv", "item,rater,value", [*rows, ("h2", "Ana", "2 - says Zubrowski lost the flat")])
    assert cli("study", "from-ratings", corpus.path, "Coded", "in.csv").code == 0
    mapping = cli("report", corpus.path, "Coded", "--json").json["mapping"]
    assert mapping == ["A number followed by words was read as that number (1 cell)."]


def test_an_import_that_corrects_a_mapping_or_brings_discussed_answers_is_reported(corpus, cli):
    study = samples.study(corpus)
    rows = [(item.id, "Ana", "realism", 1 + n % 2, "true") for n, (item, _) in enumerate(studies.items(corpus, study))]
    samples.table("in.csv", "item,rater,criterion,value,discussed_round", rows)
    for options in (["--missing", "1"], []):
        assert cli("ratings", "import", corpus.path, "Pilot", "in.csv", *options).code == 0
    found = cli("report", corpus.path, "Pilot", "--json").json
    first, later = found["mapping"]
    assert ("“1” was taken as missing" in first, later.endswith("Values were taken as written.")) == (True, True)
    assert found["criteria"][0]["after_discussion"] == 4

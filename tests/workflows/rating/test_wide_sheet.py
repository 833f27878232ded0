import re

import openpyxl
import pandas as pd

import samples
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import studies


def sheets(name):
    return pd.read_excel(name, sheet_name=None)


def test_a_wide_sheet_has_a_row_for_each_item_with_its_text_numbers_and_labels(corpus, cli):
    study = samples.study(corpus, raters=("Ana María", "=Ben"))
    items = {item.id: (item, source) for item, source in studies.items(corpus, study)}
    scores = dict(zip(items, (1, 2, 3, 4), strict=True))
    samples.rate_all(corpus, study, "Ana María", scores.get)
    ben = RatingSession(corpus, study, "=Ben")
    skipped = ben.item.id
    ben.skip()
    assert cli("ratings", "export", corpus.path, "Pilot", "--out", "wide.xlsx", "--json").json["exported"] == 4

    ratings, variables = sheets("wide.xlsx").values()
    assert list(variables["variable"]) == list(ratings.columns)
    assert all(re.fullmatch(r"[^\W\d_]\w*", name) for name in ratings.columns)
    ratings = ratings.set_index("item")
    assert ratings["realism_Ana_María"].to_dict() == scores
    labels = {option.value: option.label for option in study.rubric.criteria[0].options}
    assert list(ratings["realism_Ana_María_label"]) == [labels[score] for score in scores.values()]
    assert ratings["realism_Ben"].isna().all()
    assert ratings["realism_Ben_label"].dropna().to_dict() == {skipped: "(skipped)"}
    for name, (item, source) in items.items():
        assert (ratings["transcript"][name], ratings["origin"][name]) == (source.transcript, source.origin)
        assert all(turn.text in ratings["text"][name] for turn in item.view.turns)
    assert {cell.data_type for sheet in openpyxl.load_workbook("wide.xlsx") for row in sheet for cell in row} <= {*"sn"}


def test_a_turn_has_its_own_row_and_each_option_its_own_column(corpus, cli):
    study = samples.study(corpus, samples.EVERY_SCALE)
    item, _ = next(studies.items(corpus, study))
    rows = [(item.id, "Ana", "moods", "", '["calm", "sad"]'), (item.id, "Ana", "depth", 2, "deep")]
    samples.table("in.csv", "item,rater,criterion,turn,value", [*rows, (item.id, "Ana", "why", "", "Too neat")])
    assert cli("ratings", "import", corpus.path, "Pilot", "in.csv").code == 0
    cli("ratings", "export", corpus.path, "Pilot", "--out", "wide.xlsx")
    whole, turn = sheets("wide.xlsx")["Ratings"].to_dict("records")
    assert [whole[f"moods_{mood}_Ana"] for mood in ("calm", "angry", "sad")] == [1, 0, 1]
    assert whole["why_Ana"] == "Too neat"
    assert (turn["turn"], turn["text"], turn["depth_Ana_label"].lower()) == (2, item.view.turns[1].text, "deep")


def test_the_sheet_of_an_anonymous_report_without_quotes_has_no_name_and_no_text(corpus, cli):
    study = samples.study(corpus)
    samples.rate_all(corpus, study, "Ana", lambda _: 3)
    cli("report", corpus.path, "Pilot", "--ratings-out", "wide.xlsx", "--anonymous", "--no-quotes")
    found = sheets("wide.xlsx")
    assert "text" not in found["Ratings"]
    assert "Ana" not in "".join(sheet.to_csv() for sheet in found.values())

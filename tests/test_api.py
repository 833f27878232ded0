import numpy as np
import pandas as pd
import pytest

import earwitness
import samples


def test_a_project_is_read_as_frames(corpus):
    study = samples.study(corpus)
    samples.rate_all(corpus, study, "Ana", lambda item: ord(item[1]) % 4 + 1)
    samples.rate_all(corpus, study, "Ben", lambda item: ord(item[1]) % 4 + 1)
    with earwitness.open_project(str(corpus.path)) as project:
        assert project.transcripts()["origin"].value_counts().to_dict() == {"human": 6, "generated": 6}
        assert project.turns().groupby("transcript")["turn"].max().unique().tolist() == [12]
        ratings = project.ratings(*project.studies())
    assert len(ratings) == 16
    assert earwitness.agreement(ratings)["criteria"][0]["percent_agreement"]["value"] == 1


def test_agreement_takes_numbers_gaps_and_sets_as_pandas_holds_them():
    frame = pd.DataFrame({"item": [1, 1, 2, 2, 3, 3], "rater": ["a", "b"] * 3, "value": [1, 1, 2, 3, 4, np.nan]})
    found = earwitness.agreement(frame, level="interval", scale=[1, 2, 3, 4])["criteria"][0]
    # Observed disagreement is 2/4, and expected 22/12.
    assert (found["alpha"]["value"], found["excluded"]) == (pytest.approx(1 - (2 / 4) / (22 / 12)), {"missing": 1})
    frame["value"] = [{"x", "y"}, ["y", "x"], [], [], ["x"], ["x"]]
    assert earwitness.agreement(frame, level="masi")["criteria"][0]["alpha"]["value"] == 1


def test_bad_input_raises_the_public_error():
    with pytest.raises(earwitness.EarwitnessError, match="no column “rater”"):
        earwitness.agreement(pd.DataFrame({"item": [], "value": []}))


def test_a_scale_can_be_written_as_for_the_command():
    frame = pd.DataFrame({"item": [1, 1, 2, 2], "rater": ["a", "b"] * 2, "value": [1, 1, 2, 3]})
    assert earwitness.agreement(frame, scale="1..4")["criteria"][0]["distribution"] == {"1": 2, "2": 1, "3": 1, "4": 0}


def test_labels_can_be_joined_to_their_ratings(corpus):
    samples.rate_all(corpus, samples.study(corpus), "Ana", lambda _: 3)
    with earwitness.open_project(corpus.path) as project:
        ratings, labels = project.ratings("Pilot"), project.labels("Pilot")
    assert labels["turn"].dtype == ratings["turn"].dtype == "Int64"
    assert len(ratings.merge(labels, on=["item", "criterion", "turn", "facet"])) == 8

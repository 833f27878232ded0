"""Runs only where EARWITNESS_TEST_URL and EARWITNESS_TEST_MODEL name a real server. It tests the protocol alone."""

import os

import pytest

import samples
from earwitness.workflows.rating import study_ratings

URL, MODEL = os.environ.get("EARWITNESS_TEST_URL"), os.environ.get("EARWITNESS_TEST_MODEL")
KEY = ["--key-env", "EARWITNESS_TEST_KEY"] if os.environ.get("EARWITNESS_TEST_KEY") else []


@pytest.mark.skipif(not (URL and MODEL), reason="no real model server is named")
@pytest.mark.parametrize("rubric", ["realism", "interviewer-technique"])
def test_a_real_model_gives_answers_on_the_scale_or_is_cut_off(rubric, corpus, cli, capsys):
    study = samples.study(corpus, rubric, items=4, exchanges=2)
    options = ["--base-url", URL, "--model", MODEL, "--concurrency", 1, "--max-tokens", 1200, "--timeout", 600, *KEY]
    found = cli("judge", corpus.path, "Pilot", *options, "--json").json
    rows = [row for row in study_ratings.rows(corpus, study) if row.status == "answered"]
    with capsys.disabled():
        print(
            f"\n{found}",
            *(f"{row.criterion} {row.turn or ''}: {row.value} ({row.note[:70]!r})" for row in rows[:8]),
            sep="\n",
        )
    assert (found["left"], found["calls"]) == (0, 4)
    assert rows
    assert set(found["faults"]) <= {"cut_off"}  # A small model may ramble on in its reason.
    assert all(row.value in map(str, study.rubric.criterion(row.criterion).points) for row in rows)

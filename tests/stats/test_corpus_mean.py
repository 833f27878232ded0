import json

import numpy as np
import pytest

import samples
from earwitness.stats.corpus_mean import Scores, corpus_means
from simulated_judges import corrected_means

# A character for each item, and a dot where no person rated it.
REFERENCE = json.loads((samples.FIXTURES / "corrected-mean.json").read_text("utf-8"))
PARTS = {"ppi_mean": "value", "ppi_ci_low": "low", "ppi_ci_high": "high"}


@pytest.mark.parametrize(("name", "entry"), [(name, e) for name, case in REFERENCE.items() for e in case["expected"]])
def test_matches_the_reference(name, entry, cli):
    case = REFERENCE[name]
    if entry["lam"] == "tuned":
        rows = [(i, who, value) for who in ("human", "judge") for i, value in enumerate(case[who]) if value != "."]
        found = cli("agreement", samples.table("t.csv", "item,rater,value", rows), "--judge", "judge", "--json").json
        (mean,) = found["criteria"][0]["judges"]["judge"]["corpus"]
        value = mean["corrected_mean"][PARTS[entry["statistic"]]] if entry["statistic"] in PARTS else mean["lambda"]
    else:
        people = np.array([float(value) for value in case["human"] if value != "."])
        judge, rated = np.array(list(case["judge"]), float), np.array(list(case["human"])) != "."
        sample, corpus = Scores(people, np.flatnonzero(rated)), Scores(judge[~rated], np.flatnonzero(~rated))
        means = corpus_means(sample, judge[rated], corpus, False, (0, 5), weight=entry["lam"])
        value = getattr(means.corrected, PARTS[entry["statistic"]])
    assert value == pytest.approx(entry["value"], abs=1e-9)


@pytest.mark.parametrize(("interviews", "sampled"), [(400, 60), (30, 30)])
def test_the_interval_covers_peoples_mean_when_the_judge_is_biased_and_excerpts_are_correlated(interviews, sampled):
    covered, width = corrected_means(interviews, sampled, runs=400)
    assert 0.92 <= covered["corrected"] <= 0.98
    assert covered["judge"] < 0.5
    assert width["corrected"] < width["people"]

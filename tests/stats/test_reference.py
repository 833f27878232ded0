"""Textbook tables and seeded synthetic ones. Each value was computed by two or more other implementations."""

import json
from functools import cache

import pytest

import samples
from earwitness.domain.rating.mapping import Choices
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.workflows.agreement.analysing import of_rows
from rating_tables import of_files

CASES = {
    case["case"]: case
    for case in map(json.loads, (samples.FIXTURES / "reference.jsonl").read_text("utf-8").splitlines())
}


@cache
def analysed(name, level):
    case = CASES[name]
    rows = [RatingRow(*row, level=level, scale=json.dumps(case["scale"]["values"])) for row in case["ratings"]]
    return of_rows(rows).criteria[0]


def estimate_for(name, entry):
    statistic, weights = entry["statistic"], entry.get("weights", "unweighted")
    result = analysed(name, entry.get("level", "ordinal"))
    suffix = "" if weights == "unweighted" else f"_{weights}"
    if "raters" in entry:
        pair = next((pair for pair in result.pairs if set(pair.raters) == set(entry["raters"])), None)
        # Raters with nothing in common have no row of their own; the overall figures say why.
        return pair.estimates[statistic.removeprefix("pair_") + suffix] if pair else result.alpha
    if statistic == "icc":
        return result.estimates[f"icc_{entry['form'].replace(',', '_')}_complete_items"]
    return result.estimates[statistic.split("_ci_")[0] + suffix]


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        pytest.param(name, entry, id=f"{name}-{entry['statistic']}-{number}")
        for name, case in CASES.items()
        for number, entry in enumerate(case["expected"])
    ],
)
def test_matches_the_reference_value(name, entry):
    estimate = estimate_for(name, entry)
    if entry["value"] is None:
        assert (estimate.value, estimate.reason.name.lower()) == (None, entry["undefined_reason"])
    else:
        found = getattr(estimate, entry["statistic"].partition("_ci_")[2] or "value")
        assert found == pytest.approx(entry["value"], abs=entry["tolerance"])


def test_matches_the_published_alphas_of_the_newsroom_ratings():
    found = of_files([samples.public("ratings/newsroom.csv")], Choices())
    published = {"Informativeness": 0.284873, "Relevance": 0.115121, "Fluency": -0.015808, "Coherence": 0.064972}
    assert {result.name: result.alpha.value for result in found.criteria} == pytest.approx(published, abs=1e-6)

"""Fleiss' kappa on shared items, against other implementations."""

import json

import numpy as np
import pytest

import samples
from earwitness.domain.estimate import Undefined
from earwitness.stats.agreement import agreement
from simulated_studies import ratings_of

LINES = (samples.FIXTURES / "reference.jsonl").read_text("utf-8").splitlines()
CASES = {case["case"]: case["ratings"] for case in map(json.loads, LINES)}


def figures(rows):
    return agreement(ratings_of(*np.array([row[:3] for row in rows]).T, level="nominal")).overall


@pytest.mark.parametrize(("case", "kappa"), [("krippendorff2011", 0.7624831309), ("ordinal4_missing", 0.4274318635)])
def test_matches_scotts_pi_of_the_agreement_package_where_answers_are_missing(case, kappa):
    assert figures(CASES[case])["fleiss_kappa_shared"].value == pytest.approx(kappa, abs=1e-9)


def test_items_with_one_answer_change_gwets_form_alone():
    alone = [(f"alone {number}", "someone", CASES["fleiss1971"][0][2]) for number in range(200)]
    before, after = figures(CASES["fleiss1971"]), figures(CASES["fleiss1971"] + alone)
    shared = after["fleiss_kappa_shared"]
    assert (shared.value, shared.n) == (pytest.approx(0.430, abs=5e-4), 30)  # Fleiss (1971)
    assert (shared.low, shared.high) == pytest.approx((before["fleiss_kappa"].low, before["fleiss_kappa"].high))
    assert after["fleiss_kappa"].value < 0
    assert list(after)[:4] == ["alpha", "percent_agreement", "fleiss_kappa_shared", "fleiss_kappa"]


def test_it_is_undefined_where_only_unshared_items_vary():
    found = figures(CASES["degenerate_variation_only_unpaired"])
    assert found["fleiss_kappa_shared"].reason is Undefined.NO_VARIATION

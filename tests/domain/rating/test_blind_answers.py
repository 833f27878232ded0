import pytest

from earwitness.domain.rating.blind_answers import JUDGE, PEERS, is_spoiled
from earwitness.domain.studies.study import RevealPolicy


@pytest.mark.parametrize("policy", list(RevealPolicy))
def test_seeing_any_answer_sets_later_ones_aside_except_the_judges_in_an_assisted_study(policy):
    assert not is_spoiled("", policy)
    assert is_spoiled(PEERS, policy)
    assert is_spoiled(f"{JUDGE} {PEERS}", policy)
    assert is_spoiled(JUDGE, policy) == (policy is not RevealPolicy.FROM_START)

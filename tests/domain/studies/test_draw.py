from collections import Counter
from itertools import combinations
from random import Random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from earwitness.domain.errors import InputError
from earwitness.domain.studies.assignment import assign, check_plan
from earwitness.domain.studies.draw import draw
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.studies.study import Plan, Unit
from earwitness.domain.transcripts.transcript import Outline
from earwitness.domain.words import count_words


def interview(name, group, exchanges=9, words=(10, 60)):
    random = Random(name)
    return Interview(name, Outline("ip" * exchanges, [random.randint(*words) for _ in range(2 * exchanges)]), group)


def two_groups(each=10, **generated):
    return [interview(f"h{i}", "human") for i in range(each)] + [
        interview(f"g{i}", "generated", **generated) for i in range(each)
    ]


@given(st.lists(st.text("iipppo", min_size=2, max_size=30), min_size=2, max_size=8), st.integers(1, 4), st.integers())
def test_excerpts_run_from_a_question_to_an_answer_and_never_overlap(shapes, size, seed):
    found = [
        Interview(str(i), Outline(s, [3 + i * j for j in range(len(s))]), "ab"[i % 2]) for i, s in enumerate(shapes)
    ]
    found = [each for each in found if each.exchanges]
    assume(found)
    drawn = draw(found, Plan(("A",), exchanges=size, seed=seed))
    used = Counter((span.interview, turn) for span in drawn.spans for turn in range(span.start, span.stop))
    assert set(used.values()) == {1}
    for span in drawn.spans:
        roles = span.interview.outline.roles[span.start : span.stop]
        assert (roles[0], roles[-1]) == ("i", "p")
    assert len({group.items for group in drawn.groups}) == 1


def test_items_are_spread_evenly_over_interviews():
    per_interview = Counter(span.interview for span in draw(two_groups(), Plan(("A",), 30)).spans)
    assert Counter(per_interview.values()) == {1: 10, 2: 10}


def test_a_seed_fixes_the_draw():
    def drawn(seed):
        return [(s.interview.revision, s.start) for s in draw(two_groups(), Plan(("A",), 12, seed=seed)).spans]

    assert drawn(1) == drawn(1) != drawn(2)


def test_groups_are_matched_on_length_though_one_is_much_wordier():
    drawn = draw(two_groups(20, words=(30, 85)), Plan(("A",), 30))
    generated, human = drawn.groups
    assert generated.mean_words / human.mean_words == pytest.approx(1, abs=0.08)
    assert [warning.split(":")[0] for warning in drawn.warnings] == ["The number of turns differs"]


def test_lengths_that_cannot_be_matched_are_owned_up_to():
    assert "Lengths could not be matched" in draw(two_groups(words=(900, 999)), Plan(("A",), 10)).warnings[0]


def test_too_little_material_is_refused_with_the_figures():
    scarce = [*two_groups()[:10], interview("g", "generated")]
    with pytest.raises(InputError, match="“generated” holds only 3 excerpts, so a balanced study can have 6"):
        draw(scarce, Plan(("A",), 10))


def test_the_default_size_says_when_it_falls_short():
    assert "allows 60 excerpts" in draw(two_groups(), Plan(("A",))).warnings[0]


@pytest.mark.parametrize(("unit", "turns"), [(Unit.EXCHANGE, 2), (Unit.INTERVIEW, 18)])
def test_items_can_be_single_exchanges_or_whole_interviews(unit, turns):
    assert {s.stop - s.start for s in draw(two_groups(), Plan(("A",), 8, unit=unit)).spans} == {turns}


def test_overlap_is_as_chosen_and_loads_are_level():
    queues = assign(["a", "b"] * 20, Plan(("A", "B", "C", "D"), overlap=3, shared_percent=50))
    assert Counter(Counter(item for queue in queues.values() for item in queue).values()) == {3: 20, 1: 20}
    assert {len(queue) for queue in queues.values()} == {20}


def test_every_rater_has_an_order_of_their_own():
    queues = assign(["a"] * 3, Plan(tuple("ABCDE")))
    assert all(one != other for one, other in combinations(queues.values(), 2))


@pytest.mark.parametrize(
    ("plan", "cause"),
    [(Plan(()), "at least one rater"), (Plan(("Ana", " ana")), "listed twice"), (Plan(("A",), overlap=2), "2 raters")],
)
def test_an_impossible_plan_is_refused(plan, cause):
    with pytest.raises(InputError, match=cause):
        check_plan(plan)


def test_text_without_spaces_has_a_length():
    assert count_words("我们搬家了吗 in May") == 5

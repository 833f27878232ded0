"""Any rubric can be asked of a pair."""

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.pairs.asking import for_pairs
from earwitness.workflows.studies import rubric_editing, rubrics


def test_realism_becomes_two_choices_of_side_of_which_the_guess_has_a_right_answer():
    realism, guess = for_pairs(rubrics.load("realism")).criteria
    assert realism.question.endswith("Which side is nearer to “Lifelike”, and further from “Artificial”?")
    assert guess.question.endswith("For which side is the answer more likely “A person”?")
    assert (realism.points, realism.right_answer, guess.right_answer) == (("left", "right", "tie"), "", "human")


def test_labels_in_no_order_are_asked_of_each_side_and_text_of_the_pair():
    asked = for_pairs(rubrics.load(samples.EVERY_SCALE))
    by_scale = {criterion.scale: criterion.facets for criterion in asked.criteria}
    assert by_scale["multi-select"] == ("The left side", "The right side")
    assert by_scale["text"] == by_scale["pair"] == ("",)
    assert for_pairs(asked) == asked


@pytest.mark.parametrize("name", ["which-is-human", "which-is-better", "realism", "interviewer-technique"])
def test_a_tie_and_confidence_can_be_added_and_the_rubric_still_goes_through_its_editor(name):
    rubric = rubrics.load(name)
    assert {each.points for each in for_pairs(rubric, tie=False).criteria} == {("left", "right")}
    asked = for_pairs(rubric, tie=True, confidence=True)
    assert [(option.value, option.key) for option in asked.criteria[0].options] == [
        ("left", "1"),
        ("right", "2"),
        ("tie", "3"),
    ]
    assert asked.criteria[-1].name == "confidence"
    assert rubric_editing.checked(rubric_editing.settings_of(asked)) == asked


def test_a_rubric_with_nothing_to_choose_by_is_refused():
    with pytest.raises(InputError, match="no side to choose"):
        for_pairs(rubrics.load("coding"))

"""Faults that users of other annotation tools have met, where no other test holds us to them."""

import pytest

import samples
from earwitness.domain.verify import edits
from earwitness.domain.verify.finding import Kind


@pytest.mark.parametrize("inserted", ["Well, ", "🙂 ", "👩‍👩‍👧 "])
def test_a_flag_stays_on_its_words_when_something_is_typed_before_them(project, inserted):
    record = samples.interview("a")
    record["turns"][1]["text"] = said = "Write to kit@example.org any time."
    samples.add(project, [record])
    review = samples.review(project, "a")
    review.edit("edited text", lambda turns: edits.set_text(turns, 1, inserted + said))
    assert review.save()
    (found,) = (f for f in samples.review(project, "a").findings if f.kind is Kind.PERSONAL_DATA)
    assert review.turns[1].text[slice(*found.span)] == "kit@example.org"


def analysed(cli, ana, ben, *options):
    rows = [(f"{n:03}", rater, value) for rater, given in (("Ana", ana), ("Ben", ben)) for n, value in enumerate(given)]
    path = samples.table("ratings.csv", "item,rater,value", rows)
    return cli("agreement", path, *options, "--json").json["criteria"][0], cli("agreement", path, *options).out


def test_one_odd_answer_among_threes_gives_an_alpha_of_nothing_and_says_why(cli):
    result, text = analysed(cli, [3] * 30, [3] * 29 + [1], "--level", "ordinal")
    assert result["alpha"]["value"] == pytest.approx(0, abs=1e-9)  # observed and expected disagreement are both 2/60
    assert "yet alpha is low, because “3” makes up 98% of the answers" in text


def test_one_constant_answer_gives_no_alpha_and_says_why(cli):
    result, text = analysed(cli, [3] * 30, [3] * 30)
    assert result["alpha"]["value"] is None
    assert "Alpha is undefined because" in text


def test_na_and_none_are_answers_like_any_other(cli):
    result, _ = analysed(cli, ["NA", "None", "NA", "None"], ["NA", "None", "NA", "NA"], "--level", "nominal")
    assert (result["n_items"], result["percent_agreement"]["value"]) == (4, 0.75)

from dataclasses import replace
from pathlib import Path

import krippendorff
import pandas as pd
import pytest

import samples
from earwitness.workflows.agreement import analysing, disagreements
from earwitness.workflows.studies import rubric_editing, studies

ANA = [1, 2, 3, 4] * 3
BEN = [1, 2, 3, 4, 1, 2, 4, 1, 3, 4, 1, 2]
BEN_AGAIN = [1, 2, 3, 4, 1, 2, 3, 3, 2, 3, 3, 4]


def alpha(*raters):
    return krippendorff.alpha(raters, level_of_measurement="ordinal")


def rate(project, study, **scores):
    items = [item.id for item, _ in studies.items(project, study)]
    for person, own in scores.items():
        samples.rate_all(project, study, person, dict(zip(items, own, strict=True)).get)


def look_at_disagreements(project, study, *people):
    found = analysing.of_study(project, study).criteria[0].disagreements
    for person in people:
        assert disagreements.reveal(project, study, found, person, 20).shown


def second_round(project, fresh):
    first = samples.study(project, items=12, exchanges=1)
    rate(project, first, Ana=ANA, Ben=BEN)
    look_at_disagreements(project, first, "Ana", "Ben")
    realism, guess = first.rubric.criteria
    rubric = replace(first.rubric, criteria=(replace(realism, question="Could a person have said this?"), guess))
    second = rubric_editing.revise(project, first, rubric, fresh=fresh)
    rate(project, second, Ana=ANA, Ben=BEN_AGAIN)
    return second


@pytest.mark.parametrize("fresh", [True, False])
def test_a_second_round_counts_every_item_and_shows_each_rounds_alpha(corpus, cli, fresh):
    second = second_round(corpus, fresh)
    realism, guess = cli("report", corpus.path, second.name, "--out", "r.md", "--json").json["criteria"]
    assert (realism["alpha"]["n"], realism["after_discussion"]) == (12, 0 if fresh else 24)
    assert [each["alpha"]["value"] for each in realism["rounds"]] == pytest.approx(
        [alpha(ANA, BEN), alpha(ANA, BEN_AGAIN)]
    )
    assert [(each["revised"], each["after_discussion"]) for each in realism["rounds"]] == [
        (None, False),
        ("wording", not fresh),
    ]
    assert guess["rounds"][1]["revised"] is None
    conclusions, _, _ = Path("r.md").read_text("utf-8").partition("Method")
    assert "Round by round" in conclusions
    assert ("2 raters, after discussion," in conclusions) == (not fresh)


def test_an_export_of_a_round_after_discussion_gives_its_figures_even_if_it_marks_answers_as_not_counted(corpus, cli):
    second = second_round(corpus, fresh=False)
    cli("ratings", "export", corpus.path, second.name, "--out", "now.csv")
    rows = samples.read_table("now.csv")
    assert {row["counted"] for row in rows} == {"true"}
    cli("ratings", "export", corpus.path, second.name, "--out", "wide.xlsx")
    assert list(pd.read_excel("wide.xlsx")["after_discussion"]) == [1] * 12
    earlier = [(r["item"], r["rater"], r["criterion"], r["value"], r["saw"], str(not r["saw"])) for r in rows]
    samples.table("earlier.csv", "item,rater,criterion,value,saw,counted", earlier)
    for name, discussed in (("now.csv", 24), ("earlier.csv", 12)):
        realism = cli("agreement", name, "--json").json["criteria"][0]
        assert realism["alpha"]["value"] == pytest.approx(alpha(ANA, BEN_AGAIN))
        assert realism["after_discussion"] == discussed


def test_a_late_rater_who_saw_the_disputed_items_is_counted_on_all_of_them(corpus):
    study = samples.study(corpus, raters=("Ana", "Ben", "Cy"), items=12)
    rate(corpus, study, Ana=ANA, Ben=BEN)
    found = analysing.of_study(corpus, study).criteria[0].disagreements
    disagreements.reveal(corpus, study, found, "Cy", 20, unrated_too=True)
    rate(corpus, study, Cy=BEN_AGAIN)
    result = analysing.of_study(corpus, study).criteria[0]
    assert (result.alpha.value, result.after_discussion) == (pytest.approx(alpha(ANA, BEN, BEN_AGAIN)), 6)

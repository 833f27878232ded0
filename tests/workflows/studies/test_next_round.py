from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import pytest

import samples
from earwitness.domain.studies.study import Unit
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import extending, rubric_editing, studies
from earwitness.workflows.team import roster


def next_of(project, study, **options):
    samples.rate(RatingSession(project, study, "Ana"))
    rubric = replace(study.rubric, guidelines=f"After {len(studies.all_studies(project))} rounds.")
    return rubric_editing.revise(project, study, rubric, **options)


def turns_of(project, *rounds):
    found = Counter()
    for study in rounds:
        for _, source in studies.items(project, study):
            found.update((source.transcript, turn) for turn in range(source.first_turn, source.last_turn + 1))
    return found


@pytest.fixture
def revise(corpus, cli):
    def call(study, *options):
        samples.rate(RatingSession(corpus, study, "Ana"))
        rubric_editing.save(replace(study.rubric, guidelines="Revised."), Path("revised.toml"))
        return cli("study", "revise", corpus.path, study.name, "--rubric", "revised.toml", *options, "--json")

    return call


@pytest.mark.parametrize("compare", ["origin", "none"])
def test_no_round_or_extension_has_a_turn_that_any_other_round_has(corpus, compare):
    first = samples.study(corpus, items=8, unit=Unit.EXCHANGE, compare=compare, test_percent=50)
    kept = next_of(corpus, first, fresh=False)
    third = next_of(corpus, kept)
    sibling = next_of(corpus, first, items=12)
    extending.extend(corpus, third, 10)
    assert [each.plan.after_discussion for each in (first, kept, third, sibling)] == [False, True, False, False]
    assert turns_of(corpus, kept) == turns_of(corpus, first)
    used = turns_of(corpus, first, third, sibling)
    assert (len(used), set(used.values())) == (2 * (8 + 18 + 12), {1})
    assert studies.overview(corpus, sibling).groups == ({"": 12} if compare == "none" else {"human": 6, "generated": 6})
    sides = defaultdict(set)
    for each in (first, third, sibling):
        for _, source in studies.items(corpus, each):
            sides[source.transcript].add(source.split)
    assert {len(side) for side in sides.values()} == {1}
    assert next_of(corpus, third, fresh=False).plan.after_discussion


def test_a_fresh_round_goes_to_the_raters_that_the_study_has_now(corpus):
    study = samples.study(corpus)
    roster.add_rater(corpus, study, "Cy")
    roster.exclude(corpus, study, "Ben", "Left the project.")
    progress = studies.overview(corpus, next_of(corpus, study)).progress
    assert {entry.rater.name: entry.tally.pending for entry in progress} == {"Ana": 4, "Cy": 4}


def test_a_round_that_runs_short_has_what_is_left_and_says_so(corpus, revise):
    made = revise(samples.study(corpus, items=16, compare="none")).json  # of 24 excerpts
    assert (made["items"], made["after_discussion"]) == (8, False)
    assert "earlier rounds leave 8 unused items, and the last had 16" in made["warnings"][0]


def test_with_nothing_left_a_round_keeps_its_items_and_says_so_unless_fresh_ones_were_asked_for(corpus, revise):
    study = samples.study(corpus, items=24, compare="none")
    assert "The datasets have run out" in revise(study, "--fresh-items").err
    assert len(studies.all_studies(corpus)) == 1
    made = revise(study).json
    assert (made["items"], made["after_discussion"]) == (24, True)
    assert "So this round keeps the same ones." in made["warnings"][0]


def test_a_fresh_round_draws_on_what_has_been_imported_since(corpus):
    study = samples.study(corpus, items=24, compare="none")
    samples.add(corpus, [samples.interview(f"late{n}") for n in range(3)])
    assert {name for name, _ in turns_of(corpus, next_of(corpus, study))} == {"late0", "late1", "late2"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--items", 500), "room for only"),
        (("--items", 3), "multiple of 2"),
        (("--same-items", "--items", 2), "all of"),
    ],
)
def test_a_round_that_cannot_be_drawn_is_not_made(corpus, revise, options, cause):
    assert cause in revise(samples.study(corpus), *options).err
    assert len(studies.all_studies(corpus)) == 1


def test_the_primary_criterion_lasts_as_long_as_the_rubric_has_it(corpus, cli):
    second = next_of(corpus, samples.study(corpus, primary="realism"))
    assert second.plan.primary == "realism"
    made = cli("study", "revise", corpus.path, second.name, "--rubric", "interviewer-technique", "--json").json
    assert "no primary criterion now" in made["warnings"][0]
    assert studies.named(corpus, second.name).plan.primary == ""


def test_a_fresh_round_matches_lengths_where_the_groups_differ_in_them(project):
    human = [samples.interview(f"h{n}", "human", 30, (5, 60)) for n in range(6)]
    samples.add(project, human + [samples.interview(f"g{n}", "generated", 30, (35, 90)) for n in range(6)])
    second = next_of(project, samples.study(project, items=12, exchanges=1))
    words = defaultdict(int)
    for item, source in studies.items(project, second):
        words[source.group] += item.view.answer_words(0)
    assert max(words.values()) / min(words.values()) < 1.15

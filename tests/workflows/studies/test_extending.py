from collections import Counter, defaultdict
from pathlib import Path

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.studies.cues import Cue
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import extending, rubric_editing, rubrics, studies
from earwitness.workflows.team import roster


@pytest.mark.parametrize("compare", ["origin", "none"])
def test_further_items_overlap_nothing_and_keep_the_groups_the_masks_and_the_split(corpus, compare):
    study = samples.study(corpus, items=8, exchanges=2, compare=compare, test_percent=50, masks=(Cue.INTERVIEWER,))
    samples.rate_all(corpus, study, "Ana", lambda _: 3)
    assert extending.extend(corpus, study, 10).items == 18
    items, sides = list(studies.items(corpus, study)), defaultdict(set)
    turns = Counter((s.transcript, turn) for _, s in items for turn in range(s.first_turn, s.last_turn + 1))
    for item, source in items:
        sides[source.transcript].add(source.split)
        assert item.view.turns[0].text == "[hidden]"
    assert (set(turns.values()), len(sides), {len(side) for side in sides.values()}) == ({1}, 12, {1})
    overview = studies.overview(corpus, study)
    assert overview.groups == ({"": 18} if compare == "none" else {"human": 9, "generated": 9})
    assert [(entry.tally.done, entry.tally.pending) for entry in overview.progress] == [(8, 10), (0, 18)]
    assert "extended by 10 items when 8 assignments had been rated" in " ".join(overview.warnings)


@pytest.mark.parametrize(("count", "cause"), [(500, "leave room for only"), (3, "a multiple of 2")])
def test_a_draw_that_cannot_be_made_changes_nothing(corpus, count, cause):
    study = samples.study(corpus)
    with pytest.raises(InputError, match=cause):
        extending.extend(corpus, study, count)
    assert len(list(studies.items(corpus, study))) == 4


def test_the_method_states_each_draw_and_someone_who_has_left_gets_nothing(corpus, cli):
    study = samples.study(corpus)
    samples.rate(RatingSession(corpus, study, "Ben"))
    roster.reassign(corpus, study, "Ben", "Cy")
    assert extending.extend(corpus, study, 2).raters == {"Ana": 2, "Cy": 2}
    cli("report", corpus.path, "Pilot", "--out", "r.md")
    assert "The first draw had 4 items, and was extended by 2." in Path("r.md").read_text("utf-8")


def test_a_random_study_and_its_successor_draw_nothing_imported_later(corpus):
    study = samples.study(corpus, compare="none")
    samples.rate(RatingSession(corpus, study, "Ben"))
    samples.add(corpus, [samples.interview(f"late{n}") for n in range(20)])
    successor = rubric_editing.revise(corpus, study, rubrics.load("interviewer-technique"), fresh=False)
    for each in (study, successor):
        extending.extend(corpus, each, 6)
        assert not [source for _, source in studies.items(corpus, each) if source.transcript.startswith("late")]


def test_a_report_counts_every_erased_item_and_the_first_draw_as_it_was(cli, corpus):
    study = samples.study(corpus, items=4, compare="none")

    def withdraw_one():
        counts = Counter(source.transcript for _, source in studies.items(corpus, study))
        name = next(name for name, count in counts.items() if count == 1)
        assert cli("erase", "transcript", corpus.path, name, "--yes").code == 0

    withdraw_one()
    extending.extend(corpus, study, 2)
    withdraw_one()
    for person in ("Ana", "Ben"):
        samples.rate_all(corpus, study, person, lambda _: 3)
    assert cli("report", corpus.path, "Pilot", "--out", "r.md").code == 0
    report = Path("r.md").read_text("utf-8")
    assert "after a withdrawal: 2 items." in report
    assert "The first draw had 4 items, and was extended by 2." in report

"""Making a study of pairs, and drawing more for it."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

import pytest

import paired
import samples
from earwitness.domain.errors import InputError
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.study import Drawn, Plan, Split, Unit
from earwitness.domain.transcripts.transcript import Origin, Role
from earwitness.workflows.agreement.reporting import ReportOptions, StudyReport
from earwitness.workflows.project import check
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.studies import blinding, extending, next_round, rubric_editing, rubrics, studies, study_design
from earwitness.workflows.team import checks

QUESTIONS = (
    "Which street did your family live on first?",
    "Who paid the deposit on the second flat?",
    "How long did the journey to school take?",
    "When did the landlord raise the rent?",
    "Where do your old neighbours shop today?",
    "Why was the garden sold last spring?",
)


def create(cli, project, *options, rubric="which-is-human"):
    return cli("study", "create", project.path, "Pairs", "--rubric", rubric, "--raters", "Ana,Ben", *options, "--json")


def table(project, study):
    paired.vote(project, study, "Ana")
    return study_ratings.frame(project, study).set_index("item")


def everything(project, study):
    return [*studies.items(project, study), *studies.control_items(project, study), *checks.items(project, study)]


def answers_in(entries):
    return [turn.text for item, _ in entries for turn in item.view.turns if turn.role is Role.PARTICIPANT]


def with_generators(project, *names, people=6):
    records = [samples.interview(f"h{number}") for number in range(people)]
    for name in names:
        records += [samples.interview(f"{name}{number}", "generated", generator=name) for number in range(4)]
    samples.add(project, records)


def test_the_table_names_each_sides_system_and_the_side_on_which_the_person_is(project):
    study = paired.study(project, items=10)
    rows = table(project, study)
    for item, _ in studies.items(project, study):
        left, right = paired.speakers(project, item.view)
        row = rows.loc[item.id]
        assert (row["left"], row["right"]) == (left.details.origin, right.details.origin)
        assert row["truth"] == ("left" if left.details.origin is Origin.HUMAN else "right")
        assert (row["transcript"], row["origin"], row["groups"]) == (
            " + ".join(sorted((left.id, right.id))),
            "unknown",
            "",
        )
    assert Counter(rows["truth"]) == {"left": 5, "right": 5}


def test_a_rubric_for_pairs_implies_the_unit_and_takes_a_tie_and_confidence(cli, corpus):
    assert "its unit must be the pair" in create(cli, corpus, "--unit", "excerpt").err
    assert "only in a study of pairs" in create(cli, corpus, "--tie", rubric="realism").err
    assert "a field must be compared" in create(cli, corpus, "--compare", "none").err
    made = create(cli, corpus, "--items", 6, "--tie", "--confidence").json
    assert (made["items"], made["raters"], made["matched"]["topic"]) == (6, {"Ana": 6, "Ben": 6}, 0)
    human, confidence = studies.named(corpus, "Pairs").rubric.criteria
    assert (set(human.points), confidence.name) == ({"left", "right", "tie"}, "confidence")
    listed = cli("study", "items", corpus.path, "Pairs", "--json").json["items"]
    for entry, (item, _) in zip(listed, studies.items(corpus, studies.named(corpus, "Pairs")), strict=True):
        sides = [(each.id, each.details.origin) for each in paired.speakers(corpus, item.view)]
        assert [(entry[side]["transcript"], entry[side]["system"]) for side in ("left", "right")] == sides


@pytest.mark.parametrize(
    ("rubric", "expected"),
    [
        ("which-is-human", {"alpha human": 6, "beta human": 6}),
        ("which-is-better", {"alpha beta": 4, "alpha human": 4, "beta human": 4}),
    ],
)
def test_generators_meet_each_other_unless_one_side_must_be_a_person(project, rubric, expected):
    with_generators(project, "alpha", "beta")
    rows = table(project, paired.study(project, rubric, items=12, compare="generator", exchanges=1))
    assert Counter(" ".join(sorted(own)) for own in zip(rows["left"], rows["right"], strict=True)) == expected
    assert set(rows["truth"]) == ({"left", "right"} if rubric == "which-is-human" else {""})


def test_asking_which_is_human_is_refused_where_a_pair_might_have_no_person_or_two(project):
    with_generators(project, "alpha", "beta", people=0)
    with pytest.raises(InputError, match="no human transcript"):
        paired.study(project, compare="generator")
    samples.add(project, samples.interviews(2), "more.jsonl", dataset="Mixed")
    with pytest.raises(InputError, match="“Mixed” has transcripts of both kinds"):
        paired.study(project, compare="dataset")


def test_sides_open_with_the_same_question_wherever_it_came_in_each_interview(project):
    records = samples.interviews(words=(20, 21), topic="Moving")
    for record in records:
        for turn, question in zip(record["turns"][::2], Random(record["id"]).sample(QUESTIONS, 6), strict=True):
            turn["text"] = question
    samples.add(project, records)
    study = paired.study(project, items=18, exchanges=1)
    assert all(len({side.turns[0] for side in item.view.sides}) == 1 for item, _ in studies.items(project, study))
    facts = dict(studies.overview(project, study).facts)
    assert (
        facts["Matched"]
        == "18 of 18 on total length (within 10%), 18 on the opening question and 18 on a recorded topic"
    )
    assert facts["Items"] == "18 pairs of excerpts of about 1 exchange, from 6 pairings of two interviews"
    assert facts["Compares"] == "origin: generated against human 18"


def test_the_same_seed_draws_the_same_pairs_and_another_seed_others(corpus):
    made = [paired.study(corpus, name=f"Study {number}", seed=seed) for number, seed in enumerate((3, 3, 4))]
    first, again, other = ([item.view for item, _ in studies.items(corpus, study)] for study in made)
    assert first == again != other


def test_the_audit_finds_a_cue_on_one_side_and_a_mask_takes_it_from_both(project):
    records = samples.interviews(8)
    for record in records[8:]:
        for turn in record["turns"][1::2]:
            turn["text"] = f"**{turn['text']}**"
    samples.add(project, records)
    plan = Plan(("Ana",), 16, unit=Unit.PAIR, exchanges=2)
    preview = study_design.preview(project, rubrics.load("which-is-human"), plan)
    audit = blinding.of_study(project, study_design.create(project, "Bare", preview))
    assert (audit.items, audit.cues[Cue.MARKDOWN].by_group) == (32, {"generated": 1, "human": 0})
    assert audit.is_leaky
    assert blinding.of_preview(project, preview) == audit
    masked = paired.study(project, items=16, exchanges=2, masks=(Cue.MARKDOWN,))
    assert "*" not in "".join(answers_in(studies.items(project, masked)))


@pytest.mark.parametrize("control", ["shuffled", "Poor"])
def test_a_control_pair_sets_a_person_against_a_poor_side_and_repeats_no_answer(corpus, control):
    samples.add(corpus, [samples.interview(f"poor{n}", "generated") for n in range(4)], "poor.jsonl", dataset="Poor")
    datasets = ("Interviews",)
    study = paired.study(corpus, items=6, exchanges=2, control=control, control_items=4, datasets=datasets)
    rows = table(corpus, study)
    controls = list(studies.control_items(corpus, study))
    for item, source in controls:
        row = rows.loc[item.id]
        by_side = dict(zip(("left", "right"), paired.speakers(corpus, item.view), strict=True))
        poor = "left" if row["truth"] == "right" else "right"
        assert (row["drawn"], row[poor], row[row["truth"]]) == ("control", "control", "human")
        assert (by_side[row["truth"]].details.origin, by_side[poor].details.origin) == ("human", "generated")
        is_own_answer = by_side[poor].id in {side.transcript for side in source.sides}
        assert is_own_answer == (control == "Poor")
    assert Counter(rows.loc[[item.id for item, _ in controls], "truth"]) == {"left": 2, "right": 2}
    assert max(Counter(answers_in(everything(corpus, study))).values()) == 1


def test_a_study_of_no_set_size_leaves_room_for_its_control_pairs(project):
    samples.add(project, samples.interviews(8, exchanges=9))
    study = paired.study(project, items=None, control="shuffled")
    assert len(list(studies.control_items(project, study))) == 6


def test_a_human_control_is_refused_when_the_question_is_which_side_is_human(corpus):
    samples.add(corpus, [samples.interview(f"poor{n}") for n in range(4)], "poor.jsonl", dataset="Poor")
    with pytest.raises(InputError, match="both sides would be correct"):
        paired.study(corpus, control="Poor", control_items=2)


def test_extensions_rounds_and_checks_keep_partners_splits_and_balance_and_reuse_no_turn(project):
    samples.add(project, samples.interviews(8, exchanges=12))
    study = paired.study(
        project, "which-is-better", items=5, exchanges=1, test_percent=40, control="shuffled", control_items=2
    )
    assert extending.extend(project, study, 7).control_items == 3
    checks.set_up(project, study, practice=2, gold=2, repeats=1)
    assert Counter(source.drawn for _, source in checks.items(project, study)) == {
        "practice": 2,
        "gold": 2,
        "repeat": 2,
    }
    assert all(item.view.is_pair and len(source.sides) == 2 for item, source in checks.items(project, study))
    paired.vote(project, study, "Ana")
    second = rubric_editing.revise(project, study, replace(study.rubric, guidelines="Listen harder."))

    partners, splits, shown = defaultdict(set), defaultdict(set), []
    for each in (study, second):
        on_the_left = Counter()
        for item, source in studies.items(project, each):
            left, right = paired.speakers(project, item.view)
            on_the_left[left.details.origin] += 1
            for own, other in ((left, right), (right, left)):
                partners[own.id].add(other.id)
                splits[own.id].add(source.split)
        assert on_the_left == {"human": 6, "generated": 6}
        shown += [entry for entry in everything(project, each) if entry[1].drawn is not Drawn.REPEAT]
    assert {len(own) for own in (*partners.values(), *splits.values())} == {1}
    assert set().union(*splits.values()) == {Split.TUNING, Split.TEST}
    assert max(Counter(answers_in(shown)).values()) == 1
    assert check(project).problems == ()


def test_a_new_round_can_have_all_the_room_that_is_offered_and_no_more(project):
    with_generators(project, "alpha", "beta")
    study = paired.study(project, "which-is-better", items=3, exchanges=2, compare="generator")
    paired.vote(project, study, "Ana")
    room = next_round.room(project, study).items
    revised = replace(study.rubric, guidelines="Second.")
    with pytest.raises(InputError, match=f"room for only {room} fresh"):
        rubric_editing.revise(project, study, revised, items=room + 1)
    assert len(list(studies.items(project, rubric_editing.revise(project, study, revised, items=room)))) == room


def test_a_round_on_the_same_pairs_keeps_their_sides_and_asks_any_rubric_of_them(project):
    study = paired.study(project, control="shuffled", control_items=2, exchanges=2, confidence=True)
    revised = rubric_editing.fitted(project, study, rubrics.load("realism"))
    assert [criterion.chooses_a_side for criterion in revised.criteria] == [True, True, False]
    with pytest.raises(InputError, match="items are not pairs"):
        rubric_editing.fitted(project, samples.study(project, name="Single"), study.rubric)
    plain = paired.study(project, name="Plain", control="shuffled", control_items=2, exchanges=2)
    before = table(project, plain)
    after = table(project, rubric_editing.revise(project, plain, replace(plain.rubric, guidelines="B."), fresh=False))
    columns = ["transcript", "left", "right", "truth", "drawn"]
    assert after[columns].to_numpy().tolist() == before[columns].to_numpy().tolist()


def test_a_judge_is_not_sent_a_whole_dataset_of_pairs(corpus, judge, server):
    paired.study(corpus)
    assert "A study of pairs has no whole dataset to score" in judge("--on", "dataset").err
    assert not server.seen


def test_an_anonymous_table_does_not_name_a_rater_who_was_also_an_interviewer(project, tmp_path):
    names = ("Ana", "Ines")
    samples.add(project, [samples.interview(f"i{n}", interviewer=names[n % 2]) for n in range(8)])
    study = paired.study(project, "which-is-better", compare="interviewer")
    paired.vote(project, study, "Ana")
    report = StudyReport(project, study, ReportOptions(anonymous=True))
    report.write_ratings(tmp_path / "ratings.csv")
    report.write(tmp_path / "report.md")
    written = (tmp_path / "report.md").read_text("utf-8")
    assert "each interview was paired with one other only" in written
    assert "Ines" in (tmp_path / "ratings.csv").read_text("utf-8")
    assert not re.search(r"\bAna\b", written + (tmp_path / "ratings.csv").read_text("utf-8"))

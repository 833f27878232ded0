from dataclasses import replace
from itertools import count
from pathlib import Path

import krippendorff
import pytest

import samples
import team
from earwitness.domain.errors import InputError
from earwitness.domain.rating.blind_answers import PEERS
from earwitness.domain.rating.rating import ANSWER_KEY, Slot
from earwitness.domain.studies import scales
from earwitness.domain.studies.study import Drawn, Unit
from earwitness.domain.team.final_labels import consensus, spread
from earwitness.workflows.agreement import analysing, disagreements, reporting
from earwitness.workflows.project import Project
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import rubric_editing, rubrics, studies
from earwitness.workflows.team import checks, labels, quality, remarks, roster


def figures(project, study):
    return reporting.analysis_json(analysing.of_study(project, study))


def give(project, study, scores, guesses=None, seconds=20):
    """For each person, a realism score for each of the study's items in their stored order."""
    order = [item.id for item, _ in studies.items(project, study)]
    for person, own in scores.items():
        session = RatingSession(
            project,
            study,
            person,
            clock=count(0, (seconds[person] if isinstance(seconds, dict) else seconds) / 5).__next__,
        )
        while session.item:
            at = order.index(session.item.id)
            samples.rate(session, own[at], {"h": "human", "g": "generated"}[(guesses or {}).get(person, "h" * 99)[at]])
    return order


@pytest.fixture
def checked(corpus):
    study = samples.study(corpus, items=6)
    checks.set_up(corpus, study, practice=2, gold=3, repeats=2)
    assert RatingSession(corpus, study, "Ana").tally.total == 8  # Only the repeats need no expected answers.
    session = RatingSession(corpus, study, ANSWER_KEY)
    session.set_note("Note the detail.")
    samples.rate_all(corpus, study, ANSWER_KEY, lambda _: 4)
    checks.distribute(corpus, study)
    return study


def test_checks_share_no_turn_with_the_study_or_each_other_and_are_dealt_once(corpus, checked):
    drawn = [
        s for _, s in (*studies.items(corpus, checked), *checks.items(corpus, checked)) if s.drawn is not Drawn.REPEAT
    ]
    turns = [(s.transcript, n) for s in drawn for n in range(s.first_turn, s.last_turn + 1)]
    assert (len(drawn), len(turns)) == (11, len(set(turns)))
    checks.set_up(corpus, checked, practice=2, gold=3, repeats=2)
    roster.add_rater(corpus, checked, "Cy")
    assert [(p.rater.name, p.tally.total) for p in studies.overview(corpus, checked).progress] == [
        ("Ana", 13),
        ("Ben", 13),
        ("Cy", 13),
    ]
    with pytest.raises(InputError, match="Only"):
        checks.set_up(corpus, checked, gold=500)


def test_practice_gives_feedback_in_a_packet_and_gold_and_repeats_score_raters_but_are_in_no_result(corpus, checked):
    kinds = {item.id: source.drawn for item, source in checks.items(corpus, checked)}
    with Project(team.hand_out(corpus, checked, "Ana")) as packet:
        session, seen, explained = team.session_in(packet), [], set()
        while session.item:
            seen.append(kind := kinds.get(session.item.id))
            assert (session.is_practice, session.judge) == (kind is Drawn.PRACTICE, None)
            is_first = seen.count(kind) == 1
            samples.rate(
                session, 4 if kind is Drawn.GOLD and is_first else 1 if kind is Drawn.REPEAT and is_first else 2
            )
            if kind is Drawn.PRACTICE:
                assert session.judge.answers[Slot("realism")].value == 4
                explained.add(session.judge.explanation)
                session.submit()
    assert (seen[:2], explained) == ([Drawn.PRACTICE] * 2, {"", "Note the detail."})
    team.merge(corpus, packet.path)
    ana = quality.of(corpus, checked)[0]
    # Every guess matches. Of the scores, one gold one in three does, and one repeat in two.
    assert (ana.gold, ana.repeats) == ((4, 6), (3, 4))
    assert team.answers(corpus, checked) == [("2", "answered")] * 6


SCORES = {"Ana": [1, 2, 3, 4] * 3, "Ben": [1, 2, 3, 3] * 3, "Cy": [4] * 12}


def test_the_team_view_gives_pace_leniency_agreement_and_signs(corpus):
    study = samples.study(corpus, raters=tuple(SCORES), items=12)
    give(corpus, study, SCORES, seconds={"Ana": 30, "Ben": 40, "Cy": 2})
    ana, ben, cy = quality.of(corpus, study)
    assert [member.median_seconds for member in (ana, ben, cy)] == pytest.approx([30, 40, 2], rel=0.5)
    # Means of 2.5, 2.25 and 4.
    assert [m.leniency["realism"].value for m in (ana, ben, cy)] == pytest.approx([2.5 - 3.125, 2.25 - 3.25, 4 - 2.375])
    pairs = [SCORES["Ana"] * 2, SCORES["Ben"] + SCORES["Cy"]]
    assert ana.agreement["realism"].value == pytest.approx(krippendorff.alpha(pairs, level_of_measurement="ordinal"))
    assert (ana.signs, [sign.partition(":")[0] for sign in cy.signs]) == ((), ["Speeding", "One answer throughout"])


def test_an_exclusion_needs_a_reason_and_both_results_are_reported_and_exported(corpus, cli):
    study = samples.study(corpus, raters=tuple(SCORES), items=12)
    give(corpus, study, SCORES)
    before = figures(corpus, study)
    assert cli("study", "exclude", corpus.path, "Pilot", "Cy", "--reason", " ").code == 1
    cli("study", "exclude", corpus.path, "Pilot", "cy", "--reason", "Gave one answer")
    after = cli("report", corpus.path, "Pilot", "--out", "r.html", "--json").json
    assert after["criteria"][0]["alpha"]["value"] == pytest.approx(
        krippendorff.alpha([SCORES["Ana"], SCORES["Ben"]], level_of_measurement="ordinal")
    )
    assert (after["excluded_raters"], after["with_excluded"]["criteria"]) == (
        {"Cy": "Gave one answer"},
        before["criteria"],
    )
    assert all(text in Path("r.html").read_text("utf-8") for text in ("Gave one answer", "With every rater"))
    cli("ratings", "export", corpus.path, "Pilot", "--out", "t.csv")
    again = cli("agreement", "t.csv", "--json").json
    assert [each["criteria"][0]["alpha"] for each in (again, again["with_excluded"])] == [
        after["criteria"][0]["alpha"],
        before["criteria"][0]["alpha"],
    ]
    cli("study", "exclude", corpus.path, "Pilot", "Cy", "--undo")
    assert figures(corpus, study) == before


def test_flags_and_notes_from_packets_reach_one_list(corpus):
    study = samples.study(corpus)
    for person in ("Ana", "Ben"):
        with Project(team.hand_out(corpus, study, person)) as packet:
            session = team.session_in(packet)
            session.toggle_flag() if person == "Ben" else session.set_note("Odd ending")
        team.merge(corpus, packet.path)
    assert [remark[:3] for remark in remarks.of(corpus, study)[0]] == [("Ben", True, ""), ("Ana", False, "Odd ending")]
    assert remarks.of(corpus, study, "Ana") == ([], 2)


@pytest.mark.parametrize(
    ("scale", "given", "label", "basis", "apart"),
    [
        (scales.Ordinal, [0, 0, -1], 0, "consensus", 2 / 3),
        (scales.Ordinal, [-1, 0], 0, "consensus", 1),
        (scales.Ordinal, [1], 1, "single", 0),
        (scales.Nominal, [0, 1], None, "open", 1),
        (scales.Nominal, [0, 1, 1], 1, "consensus", 2 / 3),
        (scales.Nominal, [1, 1], 1, "unanimous", 0),
        (scales.MultiSelect, [(0,), (0, 1), ()], (0,), "consensus", 5 / 6),
        (scales.MultiSelect, [(0,), (0, 1)], None, "open", 1 / 2),
    ],
)
def test_the_consensus_follows_the_stated_rule(scale, given, label, basis, apart):
    criterion = next(
        c
        for name in (samples.EVERY_SCALE, "realism")
        for c in rubrics.load(name).criteria
        if c.scale == scale.name and c.points
    )

    def value(at):
        return tuple(map(value, at)) if isinstance(at, tuple) else None if at is None else criterion.points[at]

    values = list(map(value, given))
    assert (consensus(criterion, values), spread(criterion, values)) == ((value(label), basis), pytest.approx(apart))


def test_adjudication_gives_the_final_label_to_exports_and_moves_no_figure(corpus, cli):
    study = samples.study(corpus, unit=Unit.INTERVIEW, compare="none")
    order = give(corpus, study, {"Ana": [1, 2, 3, 4], "Ben": [2, 4, 3, 4]}, {"Ben": "hhhg"})
    before, disputes = figures(corpus, study), labels.disputes(corpus, study, "Ana")
    assert [(order.index(c.item), c.slot.criterion, c.value) for c in disputes.cases] == [
        (3, "guess", None),
        (1, "realism", 2),
        (0, "realism", 1),
    ]
    for case, value in zip(disputes.cases, ("generated", 3), strict=False):
        labels.open_case(corpus, study, case, "Ana")
        labels.adjudicate(corpus, study, case.item, case.slot, value, "Ana")
    assert cli("study", "adjudicate", corpus.path, "Pilot", order[0], "realism", "7", "--lead", "Lee").code == 1
    for value in ("Lifelike", ""):
        assert cli("study", "adjudicate", corpus.path, "Pilot", order[0], "realism", value, "--lead", "Lee").code == 0
    assert figures(corpus, study) == before
    cli("export", corpus.path, "--dataset", "Interviews", "--all", "--ratings", "--out", "d.jsonl")
    final = {
        (order.index(x["item"]), x["criterion"]): (x["value"], x["basis"])
        for line in samples.read_lines("d.jsonl")
        for x in line["labels"]
    }
    assert [final[key] for key in ((3, "guess"), (1, "realism"), (0, "realism"), (2, "realism"))] == [
        ("generated", "adjudicated"),
        (3, "adjudicated"),
        (1, "consensus"),
        (3, "unanimous"),
    ]
    assert len(samples.read_table("d.jsonl.labels.csv")) == 8


@pytest.mark.parametrize("name", [*rubrics.built_in(), samples.EVERY_SCALE])
def test_a_rubric_comes_through_the_editor_and_its_file_unchanged(name):
    rubric = rubrics.load(name)
    rubric_editing.save(rubric, Path("again.toml"))
    assert rubric_editing.checked(rubric_editing.settings_of(rubric)) == rubrics.load("again.toml") == rubric


def test_changing_a_rubric_in_use_makes_a_new_version_whose_answers_are_never_mixed(corpus, cli):
    study = samples.study(corpus)
    study = rubric_editing.revise(corpus, study, replace(study.rubric, guidelines="First."))
    assert [each.name for each in studies.all_studies(corpus)] == ["Pilot"]
    order = give(corpus, study, {"Ana": [1, 2, 3, 4], "Ben": [1, 2, 3, 3]})
    disagreements.note_seen(corpus, study, "Ana", PEERS, order[:1])
    before = study_ratings.rows(corpus, study)
    second = rubric_editing.revise(corpus, study, replace(study.rubric, guidelines="Second."), fresh=False)
    assert (second.name, study_ratings.rows(corpus, second)) == ("Pilot v2", [])
    assert [item.view for item, _ in studies.items(corpus, second)] == [
        item.view for item, _ in studies.items(corpus, study)
    ]
    give(corpus, second, {"Ana": [4] * 4})
    assert study_ratings.rows(corpus, study) == before
    realism = [row for row in study_ratings.rows(corpus, second) if row.criterion == "realism"]
    assert [(row.saw, row.counted) for row in realism] == [("peers", True), *[("", True)] * 3]
    for name in ("Pilot", "Pilot v2"):
        cli("ratings", "export", corpus.path, name, "--out", f"{name}.csv")
    assert "more than one rubric_version" in cli("agreement", "Pilot.csv", "Pilot v2.csv").err
    assert "another version of the rubric" in cli("ratings", "import", corpus.path, "Pilot v2", "Pilot.csv").err


def test_the_median_follows_the_listed_order_and_not_applicable_can_leave_a_label_open():
    data = {"name": "n", "question": "How many?", "scale": "ordinal", "options": [0, 5, 10, "more"]}
    (criterion,) = rubric_editing.checked({"name": "r", "criteria": [data]}).criteria
    assert consensus(criterion, [5, "more", 10]) == (10, "consensus")
    assert (consensus(criterion, [5], declined=2), spread(criterion, [5], declined=2)) == (
        (None, "open"),
        pytest.approx(2 / 3),
    )


def test_a_gold_item_cannot_be_given_a_final_label(corpus, checked):
    with pytest.raises(InputError, match="in its results"):
        labels.adjudicate(corpus, checked, checks.items(corpus, checked)[2][0].id, Slot("realism"), 2, "Lee")

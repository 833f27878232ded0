from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import samples
import team
from earwitness.domain.errors import InputError
from earwitness.domain.studies.cues import Cue
from earwitness.domain.transcripts.transcript import Role
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.project import Project, check
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import blinding, extending, rubric_editing, studies
from earwitness.workflows.team import checks, labels, quality, remarks, roster
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.transcripts.importing import DEFAULT_DATASET
from earwitness.workflows.verify import deciding

CREATE = ("--rubric", "realism", "--raters", "Ana,Ben", "--exchanges", 2, "--json")


def shuffled_study(project, **plan):
    return samples.study(project, **{"items": 8, "exchanges": 2, "control": "shuffled", "control_items": 4} | plan)


def said_where(project):
    """The transcript, origin and question of every answer. The made-up answers are all different."""
    found = {}
    for summary in browsing.each_summary(project):
        turns = browsing.turns(project, summary.revision)
        for question, answer in zip(turns[::2], turns[1::2], strict=True):
            found[answer.text] = (summary.id, summary.details.origin, question.text)
    return found


def answers_in(entries):
    return [turn.text for item, _ in entries for turn in item.view.turns if turn.role is Role.PARTICIPANT]


def queue_of(project, study, name):
    session, order = RatingSession(project, study, name), []
    while session.item:
        order.append(session.item.id)
        samples.rate(session)
    return order


def test_each_question_of_a_shuffled_item_has_another_interviews_answer_to_another_question(corpus):
    study = shuffled_study(corpus)
    where = said_where(corpus)
    origin_of = {name: origin for name, origin, _ in where.values()}
    controls = list(studies.control_items(corpus, study))
    for item, source in controls:
        questions, answers = item.view.turns[::2], item.view.turns[1::2]
        lenders = [where[answer.text] for answer in answers]
        assert len({source.transcript, *(name for name, _, _ in lenders)}) == 3
        assert {origin for _, origin, _ in lenders} == {origin_of[source.transcript]}
        assert all(asked != question.text for (_, _, asked), question in zip(lenders, questions, strict=True))
        assert source.origin == "unknown"
    assert Counter(origin_of[source.transcript] for _, source in controls) == {"human": 2, "generated": 2}
    assert set(Counter(answers_in([*studies.items(corpus, study), *controls])).values()) == {1}


def test_the_seed_settles_the_controls_and_the_sample_is_the_same_without_them(corpus):
    first, again, other = (shuffled_study(corpus, name=f"S{n}", seed=seed) for n, seed in enumerate((1, 1, 2)))
    plain = samples.study(corpus, items=8, exchanges=2, seed=1)
    controls = [answers_in(studies.control_items(corpus, study)) for study in (first, again, other)]
    assert controls[0] == controls[1] != controls[2]
    assert answers_in(studies.items(corpus, first)) == answers_in(studies.items(corpus, plain))
    assert blinding.of_study(corpus, first) == blinding.of_study(corpus, plain)


def test_controls_are_mixed_into_every_queue_and_a_packet_does_not_tell_them_apart(corpus):
    study = shuffled_study(corpus)
    controls = {item.id for item, _ in studies.control_items(corpus, study)}
    roster.add_rater(corpus, study, "Cy")
    path = team.hand_out(corpus, study, "Ben")
    with Project(path) as packet:
        in_packet = queue_of(packet, studies.all_studies(packet)[0], "Ben")
        assert packet.db.value("SELECT count(*) FROM borrowed_turns") == 0
        assert studies.all_studies(packet)[0].plan.control == ""
    team.merge(corpus, path)
    for order in (in_packet, queue_of(corpus, study, "Ana"), queue_of(corpus, study, "Cy")):
        assert len(order) == 12
        assert controls < set(order)
        assert controls not in (set(order[:4]), set(order[-4:]))


def test_controls_are_in_no_label_release_count_repeat_or_raters_figure(corpus, cli):
    study = shuffled_study(corpus)
    controls = {item.id for item, _ in studies.control_items(corpus, study)}
    score = {item.id: n % 4 + 1 for n, (item, _) in enumerate(studies.items(corpus, study))}
    for name, on_controls in (("Ana", 1), ("Ben", 4)):
        samples.rate_all(corpus, study, name, lambda item, other=on_controls: score.get(item, other))
    assert {label.item for label in labels.of(corpus, study)} == set(score)
    assert labels.disputes(corpus, study, "").cases == []
    assert [each.agreement["realism"].value for each in quality.of(corpus, study)] == [1, 1]
    assert studies.overview(corpus, study).groups == {"human": 4, "generated": 4}
    dataset = browsing.all_datasets(corpus)[0].name
    assert cli("export", corpus.path, "--dataset", dataset, "--out", "d.jsonl", "--all", "--ratings").code == 0
    released = "".join(path.read_text("utf-8") for path in Path().glob("d.jsonl*"))
    assert [item in released for item in (*score, *controls)] == [True] * 8 + [False] * 4
    roster.add_rater(corpus, study, "Cy")
    checks.set_up(corpus, study, repeats=4)
    assert {source.key for _, source in checks.items(corpus, study)} <= set(score)


def test_a_flag_on_a_control_is_not_laid_at_a_transcripts_door(corpus):
    study = shuffled_study(corpus)
    controls = {item.id for item, _ in studies.control_items(corpus, study)}
    session = RatingSession(corpus, study, "Ana")
    while session.item.id not in controls:
        samples.rate(session)
    session.toggle_flag()
    samples.rate(session)
    (remark,), _ = remarks.of(corpus, study)
    assert (remark.place, remark.transcript) == ("Control item", "")


@pytest.mark.parametrize("scope", [(), ("--on", "test")])
def test_a_judge_rates_the_controls_on_either_side_of_a_split(corpus, judge, scope):
    study = shuffled_study(corpus, test_percent=50)
    overview = studies.overview(corpus, study)
    assert {source.split for _, source in studies.control_items(corpus, study)} == {""}
    assert judge(*scope).json["scored"] == 4 + (overview.held_back if scope else 8 - overview.held_back)


def test_a_control_dataset_gives_the_controls_and_none_of_the_sample(corpus, cli):
    poor = [samples.interview(f"poor{n}", "generated") for n in range(4)]
    samples.add(corpus, [*poor, samples.interview("h0") | {"id": "copy"}], dataset="Poor")
    made = cli("study", "create", corpus.path, "Pilot", *CREATE, "--items", 20, "--control", "poor").json
    assert (made["items"], made["control_items"], made["raters"]) == (20, 6, {"Ana": 26, "Ben": 26})
    listed = cli("study", "items", corpus.path, "Pilot", "--json").json
    assert {entry["dataset"] for entry in listed["items"]} == {DEFAULT_DATASET}
    assert {entry["transcript"] for entry in listed["controls"]} == {"poor0", "poor1", "poor2", "poor3"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--control", "missing"), "no dataset “missing”"),
        (("--control", DEFAULT_DATASET), "cannot be both the control"),
        (("--control-items", 4), "Say where the control items come from"),
        (("--control", "shuffled", "--items", 36), "enough for 0 of the 7 control items"),
        (("--primary", "realsim"), "no criterion “realsim”. It has realism and guess"),
    ],
)
def test_a_control_or_a_primary_criterion_that_cannot_be_is_refused(corpus, cli, options, cause):
    refused = cli("study", "create", corpus.path, "Pilot", *CREATE, *options)
    assert (refused.code, cause in refused.err + refused.out, studies.all_studies(corpus)) == (1, True, [])


def test_a_study_of_no_set_size_leaves_room_for_its_controls(corpus, cli):
    made = cli("study", "create", corpus.path, "Pilot", *CREATE, "--control", "shuffled", "--primary", "Realism").json
    assert made["control_items"] == 6
    assert 20 <= made["items"] <= 30  # of the 36 excerpts that there are
    assert studies.named(corpus, "Pilot").plan.primary == "realism"


def test_an_extension_and_a_fresh_round_keep_the_share_of_controls_and_repeat_no_answer(corpus):
    samples.add(corpus, samples.interviews(14))
    study = shuffled_study(corpus)
    assert extending.extend(corpus, study, 4).raters == {"Ana": 6, "Ben": 6}
    samples.rate(RatingSession(corpus, study, "Ana"))
    second = rubric_editing.revise(corpus, study, replace(study.rubric, guidelines="Second."))
    checks.set_up(corpus, second, gold=4)
    shown = list(checks.items(corpus, second))
    for each in (study, second):
        assert (len(list(studies.items(corpus, each))), len(list(studies.control_items(corpus, each)))) == (12, 6)
        shown += [*studies.items(corpus, each), *studies.control_items(corpus, each)]
    assert set(Counter(answers_in(shown)).values()) == {1}


def with_a_lent_marker(project, masks):
    """Two rounds of a study in which the marker, in one transcript, is shown only as a shuffled item's answer."""
    samples.add(project, samples.interviews())
    first = shuffled_study(project, name="Trial")
    lent = answers_in(studies.control_items(project, first))[0]
    lender = said_where(project)[lent][0]
    records = samples.interviews()
    for turn in next(record for record in records if record["id"] == lender)["turns"]:
        if turn["text"] == lent:  # It keeps its length, so that the same items are drawn.
            turn["text"] = lent.rpartition(" ")[0] + " Zqx’jk."
    marked = Project(samples.empty_project(Path("marked.earwitness")))
    samples.add(marked, records)
    study = shuffled_study(marked, masks=masks)
    samples.rate_all(marked, study, "Ana", lambda _: 2)
    kept = rubric_editing.revise(marked, study, replace(study.rubric, guidelines="Second."), fresh=False)
    for each in (study, kept):
        assert "Zqx" in "".join(answers_in(studies.control_items(marked, each)))
        assert "Zqx" not in "".join(answers_in(studies.items(marked, each)))
    return marked, deciding.find(marked, lender).key


@pytest.mark.parametrize("masks", [(), (Cue.TYPOGRAPHY,)])
@pytest.mark.parametrize("is_withdrawal", [True, False])
def test_an_erasure_reaches_the_words_that_a_shuffled_item_borrowed(project, masks, is_withdrawal):
    marked, key = with_a_lent_marker(project, masks)
    with marked:
        study = studies.named(marked, "Pilot")
        before = answers_in(studies.control_items(marked, study))
        if is_withdrawal:
            plan = erasure_plan.plan_withdrawal(marked, keys=[key])
        else:
            plan = erasure_plan.plan_redaction(marked, key, ["Zqx’jk"])
        erasing.erase(marked, plan)
        after = answers_in(studies.control_items(marked, study))
        assert check(marked).problems == ()
        if is_withdrawal:
            assert set(after) < set(before)
            assert "control item" in " ".join(studies.overview(marked, study).warnings)
        else:
            assert after == [before[0].rpartition(" ")[0] + " [redacted].", *before[1:]]
    assert [path for path in Path().glob("marked.earwitness*") if path.is_file() and b"Zqx" in path.read_bytes()] == []


def test_a_shuffled_item_has_changed_only_if_one_of_its_own_turns_was_corrected(corpus):
    study = shuffled_study(corpus)
    item, source = next(studies.control_items(corpus, study))
    samples.retype(corpus, source.transcript, source.first_turn, "The answer that nobody is shown.")
    assert item.id not in studies.changed_items(corpus, study)
    lent = item.view.turns[1].text
    lender = said_where(corpus)[lent][0]
    texts = [turn.text for turn in browsing.turns(corpus, deciding.find(corpus, lender).revision)]
    samples.retype(corpus, lender, texts.index(lent), "Corrected.")
    assert item.id in studies.changed_items(corpus, study)


def test_one_interview_cannot_be_shuffled(project):
    samples.add(project, [samples.interview("alone", exchanges=30)])
    with pytest.raises(InputError, match="enough for 0 of the 4 control items"):
        shuffled_study(project)

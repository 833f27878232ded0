"""Each side of a pair has a source of its own, which erasure reaches and no rater is told."""

import sqlite3
from contextlib import closing
from itertools import groupby
from pathlib import Path
from zipfile import ZipFile

import pytest

import coded
import paired
import samples
import team
from earwitness.domain.errors import InputError
from earwitness.domain.passages.passage import Passage
from earwitness.domain.rating.blind_answers import PEERS
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.study import Unit
from earwitness.store.datasets import erasure_reach
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.datasets import housekeeping as datasets
from earwitness.workflows.datasets.deidentify import leftovers
from earwitness.workflows.judges import judges
from earwitness.workflows.passages import marked
from earwitness.workflows.project import Project, check
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import extending, housekeeping, studies
from earwitness.workflows.team import checks
from earwitness.workflows.transcripts import browsing

EITHER_SIDE = pytest.mark.parametrize("side", [0, 1])
CHOICE = {"name": "better", "question": "Which is better?", "scale": "pair"}


def with_markers(project):
    """Every answer has a word that only its own interview uses, with an apostrophe that a mask respells."""
    records = samples.interviews()
    for record in records:
        for turn in record["turns"][1::2]:
            turn["text"] = f"zq{record['id']}x’jk {turn['text']}"
    samples.add(project, records)


def all_items(project, study):
    entries = [*studies.items(project, study), *studies.control_items(project, study), *checks.items(project, study)]
    return {item.id: item.view for item, _ in entries}


@EITHER_SIDE
@pytest.mark.parametrize("masks", [(), (Cue.TYPOGRAPHY,)])
@pytest.mark.parametrize("is_withdrawal", [True, False])
@pytest.mark.parametrize("among", [studies.items, studies.control_items])
def test_an_erasure_reaches_either_side(project, side, masks, is_withdrawal, among):
    with_markers(project)
    study = paired.study(project, items=6, exchanges=2, masks=masks, control="shuffled", control_items=2)
    checks.set_up(project, study, gold=1, repeats=2)
    paired.vote(project, study, "Ana")
    before = all_items(project, study)
    item, _ = next(among(project, study))
    name = item.view.sides[side].turns[1].text[2:4]
    (summary,) = [each for each in browsing.each_summary(project) if each.id == name]
    if is_withdrawal:
        erasing.erase(project, erasure_plan.plan_withdrawal(project, keys=[summary.key]))
    else:
        erasing.erase(project, erasure_plan.plan_redaction(project, summary.key, [f"zq{name}x’jk"]))
    after = all_items(project, study)
    assert check(project).problems == ()
    if is_withdrawal:
        assert item.id not in after
        assert item.id not in set(study_ratings.frame(project, study)["item"])
        assert all(view == before[kept] for kept, view in after.items())
    else:
        assert after[item.id].sides[side].turns[1].text.startswith("[redacted] ")
        assert after[item.id].sides[1 - side] == item.view.sides[1 - side]
    path = project.path
    project.close()
    assert f"zq{name}x".encode() not in path.read_bytes().lower()


def test_a_withdrawal_leaves_the_other_pairings_and_the_study_can_still_grow(project):
    study = paired.study(project, items=6, exchanges=1)
    item, _ = next(studies.items(project, study))
    erasing.erase(project, erasure_plan.plan_withdrawal(project, keys=[paired.speakers(project, item.view)[1].key]))
    assert len(list(studies.items(project, study))) == 5
    assert extending.extend(project, study, 5).items == 10


def coded_pairs(project, **plan):
    records = [coded.interview(f"i{n}", origin=("human", "generated")[n % 2]) for n in range(2)]
    for record in records:
        record["turns"][1]["text"] = f"Mr Zq{record['id']}xjk wrote. {coded.ANSWER} {record['id']}"
        del record["turns"][2:]
    using = coded.rubric(others=[CHOICE])
    study = coded.study(project, records, using=using, unit=Unit.PAIR, compare="origin", **plan)
    session = RatingSession(project, study, "Ana")
    view = session.item.view
    start = view.turns[3].text.index("sister")
    session.answer((Passage(4, start, start + 6, "Family"),))
    session.move_cursor(1)
    session.answer("left")
    assert session.submit()
    return study, view


@pytest.mark.parametrize("masks", [(), (Cue.TYPOGRAPHY,)])
def test_a_passage_on_the_right_side_stays_on_its_words_after_a_redaction(project, masks):
    study, view = coded_pairs(project, masks=masks)
    name = view.turns[3].text[-2:]
    (summary,) = [each for each in browsing.each_summary(project) if each.id == name]
    erasing.erase(project, erasure_plan.plan_redaction(project, summary.key, [f"Mr Zq{name}xjk wrote"]))
    ((item, _),) = studies.items(project, study)
    ((passage,),) = [each.passages for each in marked.current(project, study, study.rubric.criteria[0])]
    text = item.view.turns[passage.turn - 1].text
    assert (passage.turn, text[:10], text[passage.start : passage.end]) == (4, "[redacted]", "sister")


def test_exports_carry_a_pair_whole_or_say_that_they_leave_it_out(cli, project):
    coded_pairs(project)
    assert cli("passages", project.path, "Moves", "--json").code == 0
    assert "Each pair is one source" in cli("passages", project.path, "Moves", "--out", "study.qdpx").err
    with ZipFile("study.qdpx") as written:
        (text,) = [written.read(name).decode() for name in written.namelist() if name.endswith(".txt")]
    assert text.index("Participant (left)") < text.index("Participant (right)")
    release = ("export", project.path, "--dataset", "Interviews", "--all", "--ratings")
    assert "Left out: the answers to pairs, in “Moves”" in cli(*release, "--out", "release.jsonl").err
    assert "Left out: the passages marked on pairs" in cli(*release, "--format", "qdpx", "--out", "all.qdpx").err


@EITHER_SIDE
def test_a_pair_has_changed_only_if_a_turn_on_one_of_its_sides_was_corrected(project, side):
    study = paired.study(project, exchanges=1)
    item, source = next(studies.items(project, study))
    own = source.sides[side]
    samples.retype(project, own.transcript, (own.last_turn + 1) % 12, "A turn that is in no pair.")
    assert not studies.changed_items(project, study)
    samples.retype(project, own.transcript, own.last_turn - 1, "Corrected.")
    assert studies.changed_items(project, study) == {item.id}


def test_neither_sides_dataset_can_be_deleted_or_its_import_undone_and_a_new_name_is_followed(cli, project):
    records = samples.interviews()
    imports = [
        samples.add(project, own, dataset=name) for name, own in (("People", records[:6]), ("Bots", records[6:]))
    ]
    study = paired.study(project, compare="dataset")
    for name, made in zip(("People", "Bots"), imports, strict=True):
        with pytest.raises(InputError, match="the study “Pilot” draws on it"):
            datasets.plan_deletion(project, name)
        assert "Pilot" in cli("imports", "undo", project.path, made.id).err
    datasets.rename(project, "Bots", "Models")
    extending.extend(project, study, 2)
    assert studies.overview(project, studies.named(project, "Pilot")).groups == {"Models against People": 6}
    housekeeping.delete(project, "Pilot")
    datasets.delete(project, "Models")
    assert (browsing.count(project), check(project).problems) == (6, ())


def test_a_study_of_pairs_decides_on_no_transcript(cli, project):
    paired.study(project, confidence=True)
    line = ("--criterion", "confidence", "--under", 2, "--reviewer", "Ana")
    assert "gives none a mean" in cli("verify", "from-study", project.path, "Pilot", "reject", *line).err


@pytest.mark.parametrize("when", ["before", "after", "deleted"])
def test_seeing_others_answers_to_a_pair_counts_in_another_study_that_has_it(project, when):
    first = paired.study(project)
    item, _ = next(studies.items(project, first))
    if when == "after":
        second = paired.study(project, name="Second")
    disagreements.note_seen(project, first, "Ana", PEERS, [item.id])
    if when == "deleted":
        housekeeping.delete(project, "Pilot")
    if when != "after":
        second = paired.study(project, name="Second")
    paired.vote(project, second, "Ana")
    views = all_items(project, second)
    assert [views[row.item] for row in study_ratings.rows(project, second) if row.saw] == [item.view]


def test_a_name_on_either_side_is_known_from_the_rest_of_its_own_interview(project):
    records = samples.interviews(1, exchanges=1)
    for record, name in zip(records, ("Zorvath", "Quenby"), strict=True):
        record["turns"][1]["text"] = f"{name} drove us there."
        record["turns"].append({"speaker": "Ines", "role": "interviewer", "text": f"Give my thanks to Mr {name}."})
    samples.add(project, records)
    assert {each.text for each in leftovers.in_study(project, paired.study(project, items=1))} == {
        "Zorvath",
        "Quenby",
    }


def test_a_packet_has_no_byte_that_tells_which_side_is_which(project):
    records = samples.interviews(8)
    for record in records:
        record |= {
            "id": f"zqx~id-{record['id']}",
            "topic": "zqx~topic",
            "metadata": {"arm": f"zqx~arm-{record['origin']}"},
        }
        if record["origin"] == "generated":
            record["generator"] = "zqx~model"
    samples.add(project, records, "zqx~file.jsonl", dataset="zqx~set")
    study = paired.study(
        project, "which-is-better", items=10, exchanges=1, compare="arm", control="shuffled", control_items=2
    )
    checks.set_up(project, study, repeats=1)
    path = team.hand_out(project, study, "Ana")
    held = Path(path).read_bytes().lower()
    revisions = [summary.revision.encode() for summary in browsing.each_summary(project)]
    assert [marker for marker in (b"zqx~", b"generated", *revisions) if marker in held] == []
    with closing(sqlite3.connect(path)) as db:
        counts = [db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ("items", "pair_sides", "draws")]
    assert counts == [13, 0, 0]
    with Project(path) as packet:
        assert team.session_in(packet).item.view.is_pair


def test_no_order_of_the_items_follows_their_sides(project):
    """In a listing that was grouped by side, or that alternated, there would be two runs or as many as items."""
    samples.add(project, samples.interviews(10, exchanges=8))
    study = paired.study(project, items=60, exchanges=1)
    is_human = {item.id: source.sides[0].origin == "human" for item, source in studies.items(project, study)}
    queue = []
    paired.vote(project, study, "Ana", lambda item: queue.append(item.id) or "left")
    for order in (list(is_human), queue, sorted(is_human)):
        runs = len(list(groupby(order, is_human.get)))
        assert 10 < runs < 52  # 31 are expected, with a standard deviation of 3.8


@EITHER_SIDE
def test_a_withdrawal_finds_a_judge_that_had_either_side_as_an_example_even_once_the_study_is_gone(
    project, judge, side
):
    study = paired.study(project)
    for person in ("Ana", "Ben"):
        paired.vote(project, study, person)
    assert judge("--examples", 1).code == 0
    (taught,) = judges.all_judges(project)
    (example,) = taught.settings.examples
    revision = paired.speakers(project, all_items(project, study)[example.item])[side].revision
    housekeeping.delete(project, "Pilot")
    assert erasure_reach.judges_with_examples(project.db, [revision]) == [taught.rater.id]

"""Replacing unusable items before rating starts."""

from dataclasses import replace

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.replacement import Reason
from earwitness.domain.studies.study import Drawn, Unit
from earwitness.store.studies import studies as stored
from earwitness.workflows.agreement import reporting
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import extending, replacing, rubric_editing, rubrics, studies, study_design
from earwitness.workflows.team import checks


@pytest.fixture
def roomy(project):
    samples.add(project, samples.interviews(8, exchanges=15), dataset="Main")
    samples.add(project, [samples.interview(f"p{n}", "generated", 15) for n in range(4)], "p.jsonl", dataset="Poor")
    return project


def sources(project, study):
    return stored.sources(project.db, study.id, checks_too=True)


def queues(project):
    return project.db.all("SELECT rater_id, position, item_id FROM assignments ORDER BY 1, 2")


def turns(source):
    found = set()
    for part in source.parts:
        found |= {(part.transcript, turn) for turn in range(part.first_turn, part.last_turn + 1)}
    return found


def words(project, item):
    return sum(len(turn.text.split()) for turn in stored.item(project.db, item).view.turns)


def first_of(project, study, group):
    return next(item for item, source in sources(project, study).items() if source.group == group)


def swap(project, study, *items, reason=Reason.GARBLED):
    return replacing.replace_items(project, study, items, reason).new_ids


def report(project, study, viewer=""):
    path = project.path.with_name("report.md")
    reporting.write_report(project, study, path, viewer)
    return path.read_text("utf-8")


@pytest.mark.parametrize(
    "plan",
    [
        {"test_percent": 50},
        {"compare": "none", "test_percent": 50},
        {"unit": Unit.EXCHANGE, "overlap": 1},
        {"unit": Unit.INTERVIEW},
        {"unit": Unit.CHUNK},
        {"unit": Unit.ANSWER},
        {"control": "shuffled", "control_items": 2},
        {"control": "Poor", "control_items": 2},
        {"unit": Unit.PAIR, "test_percent": 50},
        {"unit": Unit.PAIR, "control": "shuffled", "control_items": 2},
        {"unit": Unit.PAIR, "control": "Poor", "control_items": 2},
    ],
)
def test_each_replacement_is_unused_material_of_the_same_kind_in_the_same_place(cli, roomy, plan):
    study = samples.study(roomy, datasets=("Main",), items=6, **plan)
    before = sources(roomy, study)
    queued = queues(roomy)

    new_ids = swap(roomy, study, *before)

    after = sources(roomy, study)
    assert set(after) == set(new_ids.values())
    assert queues(roomy) == [(rater, position, new_ids[item]) for rater, position, item in queued]
    for old, new in ((before[item], after[new_ids[item]]) for item in before):
        assert [(p.group, p.kind) for p in new.parts] == [(p.group, p.kind) for p in old.parts]
        assert (new.drawn, new.split) == (old.drawn, old.split)
        assert not any(turns(new) & turns(other) for other in (*before.values(), *after.values()) if other != new)
    splits = {(p.transcript, p.split) for s in after.values() if s.drawn is not Drawn.CONTROL for p in s.parts}
    assert len(splits) == len(dict(splits))
    assert not any("withdrawal" in text for text in studies.overview(roomy, study).warnings)
    assert cli("check", roomy.path).code == 0


def test_an_interview_keeps_one_partner(roomy):
    study = samples.study(roomy, datasets=("Main",), items=12, unit=Unit.PAIR)
    swap(roomy, study, *list(sources(roomy, study))[:6])
    pairings = {frozenset(side.transcript for side in source.sides) for source in sources(roomy, study).values()}
    assert len(set().union(*pairings)) == 2 * len(pairings)


def test_a_replacement_keeps_the_length_the_range_and_the_masks(roomy):
    study = samples.study(roomy, datasets=("Main",), min_words=80, max_words=95)
    lengths = {item: words(roomy, item) for item in sources(roomy, study)}
    for old, new in swap(roomy, study, *lengths).items():
        assert 80 <= words(roomy, new) <= 95
        assert 1 / 1.1 <= words(roomy, new) / lengths[old] <= 1.1
    masked = samples.study(roomy, name="Masked", masks=(Cue.INTERVIEWER,))
    (new,) = swap(roomy, masked, first_of(roomy, masked, "human")).values()
    assert stored.item(roomy.db, new).view.turns[0].text == "[hidden]"


def test_a_replacement_of_unlike_length_is_warned_of(project):
    samples.add(project, [samples.interview(o, o, 1, (30, 30)) for o in ("human", "generated")], dataset="Main")
    study = samples.study(project, items=2)
    samples.add(project, [samples.interview("long", "human", 1, (90, 90))], "more.jsonl", dataset="Main")
    done = replacing.replace_items(project, study, [first_of(project, study, "human")], Reason.OTHER)
    assert "could not be matched on length" in done.warnings[0]
    assert done.warnings[0] in studies.overview(project, study).warnings


def test_the_same_seed_and_choice_give_the_same_replacements(roomy):
    results = []
    for name, order in (("One", (0, 2)), ("Two", (2, 0))):
        study = samples.study(roomy, name=name, seed=5)
        ids = list(sources(roomy, study))
        swap(roomy, study, *(ids[at] for at in order))
        results.append([turns(source) for source in sources(roomy, study).values()])
    assert results[0] == results[1]


def test_repeats_follow_their_original(roomy):
    study = samples.study(roomy, items=6)
    checks.set_up(roomy, study, repeats=1)
    before = sources(roomy, study)
    repeat = next(source for source in before.values() if source.drawn is Drawn.REPEAT)
    place = [item for *_, item in queues(roomy)].index(repeat.item)

    new = swap(roomy, study, repeat.key)[repeat.key]

    now = queues(roomy)[place][2]
    assert stored.original(roomy.db, now) == new
    assert stored.item(roomy.db, now).view == stored.item(roomy.db, new).view
    assert len(sources(roomy, study)) == len(before)


def test_a_replaced_excerpt_is_never_drawn_again(corpus):
    study = samples.study(corpus, compare="none")  # Twelve interviews hold 24 excerpts.
    old = next(iter(sources(corpus, study).values()))
    swap(corpus, study, old.item)
    assert len(list(study_design.corpus(corpus, study))) == 23
    with pytest.raises(InputError, match="room for only 19"):
        extending.extend(corpus, study, 20)
    extending.extend(corpus, study, 18)
    two = list(sources(corpus, study))[:2]
    with pytest.raises(InputError, match=r"No unused material is left.*nothing was replaced"):
        swap(corpus, study, *two)
    assert set(two) <= set(sources(corpus, study))
    assert len(studies.overview(corpus, study).replaced) == 1

    samples.rate(RatingSession(corpus, study, "Ana"))
    second = rubric_editing.revise(corpus, study, rubrics.load("interviewer-technique"), "Second", True, None)
    drawn = [*sources(corpus, study).values(), *sources(corpus, second).values()]
    assert len(drawn) == 23
    assert not any(turns(old) & turns(source) for source in drawn)


def test_balanced_traits_keep_their_levels(project):
    trait = rubrics.load("participant-traits").criteria[0]
    levels = [option.value for option in trait.options]
    records = [samples.interview(f"t{n}", metadata={trait.name: levels[n % len(levels)]}) for n in range(18)]
    samples.add(project, records)
    study = samples.study(project, "participant-traits", items=6, unit=Unit.INTERVIEW)
    assert study.plan.balanced
    before = sources(project, study)
    for old, new in swap(project, study, *before).items():
        names = (before[old].transcript, sources(project, study)[new].transcript)
        assert len({int(name[1:]) % len(levels) for name in names}) == 1


@pytest.mark.parametrize("begin", [samples.rate, lambda session: session.answer(3), RatingSession.skip])
def test_it_is_refused_once_someone_has_rated_drafted_or_skipped(corpus, begin):
    study = samples.study(corpus)
    begin(RatingSession(corpus, study, "Ben"))
    with pytest.raises(InputError, match="only before rating starts, and Ben has begun"):
        swap(corpus, study, *sources(corpus, study))


def test_it_is_refused_once_a_packet_is_out(cli, corpus):
    study = samples.study(corpus)
    assert cli("packet", "create", corpus.path, "Pilot", "--rater", "Ben", "--out", "ben.earwitness").code == 0
    with pytest.raises(InputError, match="once a packet has been made"):
        swap(corpus, study, *sources(corpus, study))


def test_it_is_refused_while_a_judge_has_scores(cli, corpus, judge):
    study = samples.study(corpus)
    assert judge().code == 0
    item = first_of(corpus, study, "human")
    with pytest.raises(InputError, match=r"once a judge has been run \(small\)"):
        swap(corpus, study, item)
    assert cli("judges", "remove", corpus.path, "small", "--yes").code == 0
    assert swap(corpus, study, item)


def test_answering_the_key_is_not_the_start_of_rating(corpus):
    study = samples.study(corpus)
    checks.set_up(corpus, study, gold=1)
    samples.rate_all(corpus, study, "Answer key", lambda _: 3)
    gold = next(item for item, source in sources(corpus, study).items() if source.drawn is Drawn.GOLD)
    with pytest.raises(InputError, match="has no item"):
        swap(corpus, study, gold)
    assert swap(corpus, study, first_of(corpus, study, "human"))


def test_the_method_gives_counts_groups_and_reasons_but_no_group_to_someone_still_rating(corpus):
    study = samples.study(corpus)
    (new,) = swap(corpus, study, first_of(corpus, study, "human")).values()
    swap(corpus, study, new, first_of(corpus, study, "generated"), reason=Reason.PRIVATE)
    samples.rate_all(corpus, study, "Ana", lambda _: 3)
    assert (
        "the lead replaced 3 items as unusable: 1 from “generated”, for “identifying or sensitive content” (1); "
        "2 from “human”, for “garbled text or wrong speakers” (1) and “identifying or sensitive content” (1)."
    ) in report(corpus, study, "Ana")
    held_back = report(corpus, study, "Ben")
    assert "from “human”, for" not in held_back
    assert "Their groups are held back" in held_back
    assert "human" not in dict(studies.overview(corpus, study).facts)["Replaced"]


def test_a_round_on_the_same_items_keeps_the_record_and_replaces_no_more(corpus):
    study = samples.study(corpus)
    swap(corpus, study, first_of(corpus, study, "human"))
    samples.rate(RatingSession(corpus, study, "Ana"))
    second = rubric_editing.revise(corpus, study, replace(study.rubric, guidelines="Anew."), "Second", False, None)
    assert len(studies.overview(corpus, second).replaced) == 1
    assert "keeps the items of an earlier one" in replacing.refusal(corpus, second)


def test_the_record_follows_a_renamed_dataset_outlives_a_withdrawal_and_goes_with_its_study(cli, roomy):
    study = samples.study(roomy, compare="dataset")
    old = sources(roomy, study)[first_of(roomy, study, "Poor")]
    swap(roomy, study, old.item)
    assert cli("dataset", "rename", roomy.path, "Poor", "Weak").code == 0
    assert cli("erase", "transcript", roomy.path, old.transcript, "--yes").code == 0
    assert [each.groups for each in studies.overview(roomy, study).replaced] == [("Weak",)]
    assert roomy.db.all("SELECT * FROM replaced_turns") == []
    assert cli("study", "delete", roomy.path, "Pilot", "--yes").code == 0
    assert roomy.db.all("SELECT * FROM replacements") == []


def test_the_commands_list_items_blind_and_replace_them(cli, roomy):
    samples.study(roomy, datasets=("Main",), control="Poor", control_items=2)
    listed = cli("study", "items", roomy.path, "Pilot", "--blind", "--json").json["items"]
    assert [set(item) for item in listed] == [{"id", "turns"}] * 6
    old = listed[0]["id"]

    done = cli("study", "replace", roomy.path, "Pilot", old, "--reason", "small-talk", "--json").json

    now = {item["id"] for item in cli("study", "items", roomy.path, "Pilot", "--blind", "--json").json["items"]}
    (new,) = now - {item["id"] for item in listed}
    assert done == {"replaced": [{"item": old, "by": new}], "reason": "small-talk", "warnings": []}
    again = cli("study", "replace", roomy.path, "Pilot", old, "--reason", "other", "--json")
    assert (again.code, list(again.json)) == (1, ["error"])
    assert cli("study", "replace", roomy.path, "Pilot", new, "--reason", "Ada is named").code == 2

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earwitness.domain.errors import InputError
from earwitness.domain.simulation.setting import TRAITS, Memory, Participant, Setting
from earwitness.domain.transcripts.transcript import Guide
from earwitness.simulation.playground import settings
from earwitness.simulation.playground.memory_lines import as_lines, from_lines, renumbered
from earwitness.simulation.playground.population import cast
from model_server import completion
from simulated_interviews import person, playing, study_file


@pytest.fixture
def generate(cli, project, server):
    server.behave = playing
    asked = ("simulate", "setting", project.path, "--base-url", server.url, "--model", "small", "--json")
    return lambda setting, *options: cli(*asked, "--setting", setting, *options)


def test_missing_participants_are_generated_and_those_given_are_kept(generate, project):
    given = study_file(person("Sam", memories=[{"content": "Own"}]), person("Kit", memories=[], knowledge="Low"))
    assert generate(given, "--participants", 5, "--memories", 23, "--out", "out.json").code == 0
    setting = settings.named(project, "moving")
    assert [each.name for each in setting.participants] == ["Sam", "Kit", "Sam 2", "Sam 3", "Sam 4"]
    assert [len({m.content for m in each.memories}) for each in setting.participants] == [1, 23, 23, 23, 23]
    kit = setting.participants[1]
    assert (kit.persona, kit.traits["knowledge"]) == ("PERSONA of Kit", "Low")
    assert {m.insights: m.content for m in kit.memories if m.insights} == {
        (0,): "Once, INSIGHT-rent",
        (1,): "Once, INSIGHT-dogs",
    }
    assert (setting.notice, settings.read(Path("out.json"))) == ("Participants model-written by small.", (setting, []))


@given(st.integers(1, 40), st.integers(0, 30), st.integers(0, 5))
def test_every_insight_is_planted_and_levels_and_insights_are_spread_evenly(people, insights, seed):
    castings = cast(Setting("S", Guide(insights=tuple(map(str, range(insights))))), people, 200, seed)
    holders = Counter(insight for each in castings for insight in each.insights)
    assert set(holders) == set(range(insights))
    assert max(holders.values(), default=0) - min(holders.values(), default=0) <= 1
    assert people * 6 < insights or {len(each.insights) for each in castings} == {min(6, insights)}
    for trait in TRAITS:
        assert max(Counter(each.participant.traits[trait] for each in castings).values()) == -(-people // 3)


def test_a_bank_is_never_padded_and_what_was_written_is_not_paid_for_again(generate, server, project):
    same = {"memories": [{"content": "The same day"}] * 10}
    server.behave = lambda seen: completion(seen, same) if "memories" in seen.schema["properties"] else playing(seen)
    first = generate(study_file(), "--participants", 1, "--memories", 12)
    assert (first.code, "no memory that is new" in first.err, settings.is_own(project, "moving")) == (
        1,
        True,
        False,
    )
    server.behave, server.seen = playing, []
    assert generate(study_file(), "--participants", 1, "--memories", 12).code == 0
    assert {tuple(seen.schema["properties"]) for seen in server.seen} == {("memories",)}


def test_the_built_in_setting_says_that_a_model_wrote_it_and_plants_every_insight():
    setting = settings.built_in()
    assert ("Model-written" in setting.notice, setting.unplanted()) == (True, [])
    assert all(each.is_ready for each in setting.participants)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"participants": [person("A", memory="Poor")]}, "participant 1: “memory” must be Low, Medium or High"),
        ({"participants": [person("A", memories=[{"content": "x", "insight_indices": [2]}])]}, "carries insight 3"),
        ({"participants": [person("A", memories=[{"text": "x"}])]}, "participant 1, memory 1: a memory needs"),
        ({"participants": [person("A", retrieval_top_k=0)]}, "whole number of 1 or more"),
        ({"participants": {"A": 1}}, "“participants” must be a list"),
        ({"insights": ["One", ""]}, "not blank"),
        ({"interview_guide": []}, "needs an interview guide"),
        ({"interview_guide": [{"subtopics": ["x"]}]}, "topic 1: each entry of the guide needs"),
    ],
)
def test_a_wrong_study_file_is_refused_with_its_place(changes, cause):
    with pytest.raises(InputError, match=f"moving.json.*{cause}"):
        settings.read(Path(study_file(**changes)))


def test_a_setting_is_not_silently_replaced_and_a_generated_one_yields_to_an_edit(project):
    first = settings.save(project, settings.read(Path(study_file(person("Ada"))))[0])
    with pytest.raises(InputError, match="already a setting"):
        settings.save(project, replace(first, participants=()))
    edited = settings.save(project, replace(first, notice="Edited"), instead_of=first.name)
    late = settings.save_generated(project, first, replace(first, notice="Generated"))
    assert [settings.named(project, name) for name in settings.names(project)[:2]] == [edited, late]
    assert json.loads(late.to_json())["notice"] == "Generated"


def test_memories_are_edited_as_lines_and_follow_their_insights():
    memories = (Memory("A [sic] day", (0, 2), True, True), Memory("Plain"), Memory("Third", (1,)))
    assert as_lines(memories).split("\n")[0] == "A [sic] day [insight 1] [insight 3] [private] [reflection]"
    assert from_lines(as_lines(memories) + "\n\n") == memories
    for after, expected in (
        ("cab", [(1, 0), (), (2,)]),
        ("bc", [(1,), (), (0,)]),
        ("aBc", [(0, 2), (), (1,)]),
        ("ac", [(0, 1), (), ()]),
    ):
        (moved,) = renumbered([Participant("A", memories=memories)], list("abc"), list(after))
        assert [memory.insights for memory in moved.memories] == expected

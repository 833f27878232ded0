from collections import Counter
from dataclasses import fields

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.studies.blind_view import BlindTurn, BlindView, Block
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.study import Plan
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import eligible_interviews, rubrics, studies, study_design
from earwitness.workflows.team import roster
from earwitness.workflows.transcripts import browsing


def preview(project, **plan):
    return study_design.preview(project, rubrics.load("realism"), Plan(("Ana", "Ben"), **plan))


def test_an_item_has_no_field_for_anything_but_roles_and_words():
    assert [f.name for f in fields(Item)] == ["id", "view"]
    assert [f.name for f in fields(BlindView)] == ["blocks"]
    assert (Block._fields, BlindTurn._fields) == (("name", "turns", "text"), ("role", "text"))


def test_each_item_is_the_stated_turns_of_its_transcript(corpus):
    originals = {record["id"]: record for record in samples.interviews()}
    found = list(studies.items(corpus, samples.study(corpus, items=10)))
    assert Counter(source.origin for _, source in found) == {"human": 5, "generated": 5}
    for item, source in found:
        turns = originals[source.transcript]["turns"][source.first_turn - 1 : source.last_turn]
        assert list(item.view.turns) == [(turn["role"], turn["text"]) for turn in turns]


def test_any_field_or_metadata_key_can_be_compared(project):
    samples.add(project, [samples.interview(f"t{i}", metadata={"site": "AB"[i < 2]}) for i in range(8)])
    assert eligible_interviews.comparable_fields(project) == ["site"]
    assert {g.name: g.items for g in preview(project, compare="site").draw.groups} == {"A": 4, "B": 4}
    with pytest.raises(InputError, match=r"“origin” has only the value “human”.*can be compared: site"):
        preview(project, compare="origin")
    assert "No groups are compared" in preview(project).warnings[0]


def test_what_is_left_out_is_counted(corpus):
    monologue = {"id": "m", "origin": "human", "turns": [{"speaker": "P", "role": "participant", "text": "Alone."}]}
    samples.add(corpus, [samples.interview("h0") | {"id": "copy"}, samples.interview("u", "unknown"), monologue])
    assert set(preview(corpus, items=4).warnings) == {
        "Left out: 1 transcript with the same text as another.",
        "Left out: 1 transcript with no known origin.",
        "Left out: 1 transcript with no question followed by an answer.",
    }


def test_a_study_name_is_used_once(corpus):
    samples.study(corpus)
    with pytest.raises(InputError, match="already a study called"):
        samples.study(corpus, name="pilot")


def test_a_rubric_takes_options_and_facets_from_the_guide(corpus):
    rubric = str(samples.FIXTURES / "from-guide.toml")
    with pytest.raises(InputError, match="no guide"):
        samples.study(corpus, rubric)
    browsing.set_guide(
        corpus, "Interviews", browsing.guide_from_text("Home\n- Rent\n- Other\nWork\n  Other", "Why?\nHow?")
    )
    session = RatingSession(corpus, samples.study(corpus, rubric, exchanges=1), "Ana")
    assert session.question.criterion.points == ("Rent", "Home: Other", "Work: Other")
    assert [tuple(slot[:3] for slot in p.slots) for p in session.questions] == [
        (("covers", 2, ""),),
        (("relevance", 0, "Why?"),),
        (("relevance", 0, "How?"),),
    ]


def test_a_rater_added_later_gets_every_item(corpus):
    study = samples.study(corpus, overlap=1)
    roster.add_rater(corpus, study, "Cy")
    assert {p.rater.name: p.tally.pending for p in studies.overview(corpus, study).progress} == {
        "Ana": 2,
        "Ben": 2,
        "Cy": 4,
    }

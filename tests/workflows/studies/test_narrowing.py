"""Leaving out greetings and farewells, and a range of lengths."""

from collections import Counter

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.studies.study import Plan, Unit
from earwitness.store.studies import studies as stored
from earwitness.workflows.agreement import reporting
from earwitness.workflows.studies import extending, rubric_editing, rubrics, studies, study_design
from earwitness.workflows.team import checks


def courteous(record):
    def exchange(question, answer):
        return [
            {"speaker": "Ines", "role": "interviewer", "text": question},
            {"speaker": "Pavel", "role": "participant", "text": answer},
        ]

    hello = exchange("Hello, COURTESY.", "Good morning, and thank you for having me here on this day, COURTESY.")
    goodbye = exchange("Thank you, COURTESY.", "Goodbye, and I hope that it all goes well for you, COURTESY.")
    return record | {"turns": hello + record["turns"] + goodbye}


def of_lengths(name, origin, lengths):
    """An interview whose exchanges have exactly these numbers of words."""
    turns = []
    for number, words in enumerate(lengths):
        turns.append({"speaker": "Ines", "role": "interviewer", "text": "And then?"})
        turns.append({"speaker": "Pavel", "role": "participant", "text": f"{name}x{number}" + " so" * (words - 3)})
    return {"id": name, "origin": origin, "turns": turns}


@pytest.fixture
def greeted(project):
    samples.add(project, map(courteous, samples.interviews(10, exchanges=16, words=(16, 60))), dataset="Main")
    poor = [courteous(samples.interview(f"p{n}", "generated", 16, (16, 60))) for n in range(6)]
    samples.add(project, poor, "poor.jsonl", dataset="Poor")
    return project


def every_side(project, study):
    for item in stored.item_ids(project.db, study.id):
        view = stored.item(project.db, item).view
        for side in view.sides if view.is_pair else [view]:
            yield " ".join(turn.text for turn in side.turns)


@pytest.mark.parametrize(
    ("plan", "fewest", "most"),
    [
        ({}, 110, 140),
        ({"compare": "none"}, 110, 150),
        ({"unit": Unit.EXCHANGE}, 10, 40),
        ({"unit": Unit.ANSWER}, 30, 90),
        ({"control": "shuffled"}, 110, 140),
        ({"control": "Poor"}, 110, 140),
        ({"unit": Unit.PAIR}, 110, 140),
        ({"unit": Unit.PAIR, "control": "shuffled"}, 110, 140),
        ({"unit": Unit.PAIR, "control": "Poor"}, 110, 140),
    ],
)
def test_both_settings_hold_in_every_draw_of_a_study(greeted, plan, fewest, most):
    plan = plan | {"control_items": 2} if "control" in plan else plan
    study = samples.study(greeted, datasets=("Main",), skips_greetings=True, min_words=fewest, max_words=most, **plan)
    extending.extend(greeted, study, 2)
    checks.set_up(greeted, study, practice=1, gold=1)
    if study.plan.unit is not Unit.PAIR:
        study_design.add_corpus(greeted, study)
    with greeted.db.writing():
        greeted.db.run("INSERT INTO runs (id, kind, study_id, created) VALUES ('r', 'trial', ?, '')", study.id)
    second = rubric_editing.revise(greeted, study, rubrics.load("interviewer-technique"), "Second", True, 2)

    texts = [*every_side(greeted, study), *every_side(greeted, second)]
    assert len(texts) >= 10
    assert [text for text in texts if "COURTESY" in text or not fewest <= len(text.split()) <= most] == []
    assert any(text.startswith("Left out as greetings") for text in studies.overview(greeted, second).warnings)


def test_greetings_are_drawn_unless_they_are_left_out(greeted):
    study = samples.study(greeted, items=100, compare="none")
    assert any("COURTESY" in text for text in every_side(greeted, study))


@pytest.mark.parametrize("seed", range(5))
def test_a_matched_draw_can_take_all_that_the_range_allows(project, seed):
    lengths = [90, 20, 20, 90, 90, 20, 20, 20, 90, 20, 20]  # Three excerpts of two exchanges have 40 words.
    samples.add(project, [of_lengths(origin, origin, lengths) for origin in ("human", "generated")])
    study = samples.study(project, items=None, exchanges=2, min_words=40, max_words=40, seed=seed)
    assert [len(text.split()) for text in every_side(project, study)] == [40] * 6
    turns = Counter()
    for _, source in studies.items(project, study):
        turns.update((source.transcript, turn) for turn in range(source.first_turn, source.last_turn + 1))
    assert set(turns.values()) == {1}


@pytest.fixture
def unequal(project):
    human = [courteous(of_lengths("h1", "human", [19, 30, 30, 30])), of_lengths("h2", "human", [30, 30, 30, 30])]
    generated = [of_lengths("g1", "generated", [30, 30, 70, 70]), of_lengths("g2", "generated", [70, 70, 70, 70])]
    samples.add(project, human + generated)
    return project


def test_the_command_counts_what_each_setting_left_out_and_warns_of_unequal_losses(cli, unequal):
    options = "--rubric realism --raters Ana --unit exchange --skip-greetings --min-words 20 --max-words 50 --json"
    done = cli("study", "create", unequal.path, "S", *options.split())
    keys = ("group", "greetings", "farewells", "possible", "too_short", "too_long", "interviews_emptied")
    counts = [tuple(group[key] for key in keys) for group in done.json["left_out"]]
    assert counts == [("generated", 0, 0, 8, 0, 6, 1), ("human", 1, 1, 8, 1, 0, 0)]
    for expected in (
        "1 opening exchange and 1 closing, in 1 of the 2 interviews of “human”",
        "English, Dutch, French, German and Spanish",
        "6 of the 8 candidate exchanges of “generated” (0 too short, 6 too long)",
        "nothing to draw from 1 interview of “generated”",
        "found in 50% of the interviews of “human” and 0% of those of “generated”",
        "leaves out 75% of “generated” and 12% of “human”",
    ):
        assert expected in done.err


def test_a_range_chooses_among_whole_interviews(unequal):
    study = samples.study(unequal, items=None, unit=Unit.INTERVIEW, compare="none", min_words=150)
    assert sorted(source.transcript for _, source in studies.items(unequal, study)) == ["g1", "g2"]


def test_the_method_states_the_settings(unequal, tmp_path):
    study = samples.study(unequal, unit=Unit.EXCHANGE, skips_greetings=True, max_words=50)
    samples.rate_all(unequal, study, "Ana", lambda _: 3)
    reporting.write_report(unequal, study, tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text("utf-8")
    assert "Greetings and farewells were left out before the draw" in text
    assert "Each item had to have at most 50 words" in text
    assert "6 of the 8 candidate exchanges" in text


@pytest.mark.parametrize(
    ("plan", "why"),
    [
        ({"unit": Unit.INTERVIEW, "skips_greetings": True}, "A whole interview has all its turns"),
        ({"unit": Unit.CHUNK, "skips_greetings": True}, "Chunks are cut at fixed turns"),
        ({"min_words": 50, "max_words": 40}, "at least 50 words and at most 40"),
        ({"min_words": -1}, "negative"),
        ({"unit": Unit.EXCHANGE, "min_words": 60}, "Nothing is left to draw from “human”.*Widen the range"),
        ({"unit": Unit.EXCHANGE, "max_words": 50, "items": 6}, "holds only 2 exchanges.*widen the range"),
    ],
)
def test_what_cannot_be_drawn_is_refused(unequal, plan, why):
    with pytest.raises(InputError, match=why):
        study_design.preview(unequal, rubrics.load("realism"), Plan(("Ana",), **plan))


def test_an_interview_of_nothing_but_courtesies_is_counted(project):
    samples.add(project, [courteous({"id": "empty", "turns": []}), *samples.interviews(1)])
    preview = study_design.preview(
        project, rubrics.load("realism"), Plan(("Ana",), compare="none", skips_greetings=True)
    )
    assert "That leaves nothing to draw from 1 interview." in preview.warnings

from pathlib import Path

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.json_text import from_json
from earwitness.domain.studies.rubric import Rubric
from earwitness.workflows.studies import rubrics

HEAD = 'name = "r"\n[[criteria]]\nname = "c"\nquestion = "Q?"\n'


def load(text):
    Path("mine.toml").write_text(text, "utf-8")
    return rubrics.load("mine.toml")


def test_the_built_in_rubrics_have_the_documented_criteria():
    realism, technique = rubrics.load("realism"), rubrics.load("interviewer-technique")
    assert {c.name: c.points for c in realism.criteria} == {"realism": (1, 2, 3, 4), "guess": ("human", "generated")}
    assert [(c.name, c.marks_turns) for c in technique.criteria] == [
        *(("coherence", False), ("adaptiveness", False)),
        *(("leading", True), ("unclear", True), ("rapport", True)),
    ]


def test_every_scale_has_its_level_and_survives_storage():
    rubric = rubrics.load(samples.EVERY_SCALE)
    assert [c.level for c in rubric.criteria] == ["nominal", "interval", "jaccard", "masi", "ordinal", None]
    assert from_json(Rubric, rubric.to_json()) == rubric


def test_the_version_follows_content_and_not_layout():
    text = HEAD + 'scale = "binary"\n'
    assert load(text).version == load("# a comment\n" + text).version != load(text.replace("Q?", "Q!")).version


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = ", "mine.toml: this is not a TOML rubric"),
        ('name = "r"', "“criteria” is missing"),
        (HEAD + 'scale = "likert"', "criterion 1: “scale” cannot be “likert”"),
        (HEAD + 'scael = "binary"', "“scael” is not a rubric setting"),
        (HEAD + 'scale = "ordinal"\noptions = [1]', r"criterion 1 \(c\): this scale needs two or more options"),
        (HEAD + 'scale = "nominal"\noptions = ["a", "A"]', "the value “A” is used twice"),
        (HEAD + 'scale = "nominal"\noptions = ["a", {value = "b", key = "s"}]', "key S, which is the key for “Skip”"),
        (HEAD + 'scale = "nominal"\noptions = ["a", {value = "b", key = "1"}]', "the key “1” is used twice"),
        (HEAD + 'scale = "nominal"\noptions = ["a", {label = "b"}]', "criterion 1, option 2: “value” is missing"),
        (HEAD + 'scale = "interval"\nmin = 0\nmax = 1\nstep = 0.3', "must divide the range evenly"),
        (HEAD + 'scale = "interval"\noptions = ["a", "b"]', "must be numbers"),
        (HEAD + 'scale = "binary"\noptions = ["yes", "no"]', "the values 1 and 0"),
        (HEAD + 'scale = "text"\noptional = true', "at least one criterion must not be optional"),
    ],
)
def test_a_wrong_rubric_is_refused_with_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name = "r"\ncriteria = []', "a rubric needs at least one criterion."),
        ('name = "r"\ncriteria = [1]', "criterion 1: it cannot be “1”. It must be a group of settings."),
        ('name = "r"\n[criteria]', "It must be a list of criteria, each under a line [[criteria]]."),
        (HEAD.replace("Q?", " ") + 'scale = "binary"', "criterion 1: “question” cannot be blank."),
        (HEAD + 'scale = "binary"\nhelp = ["a"]', "“help” cannot be a list. It must be text."),
        (HEAD + 'scale = "binary"\noptional = "maybe"', "“optional” cannot be “maybe”. It must be true or false."),
        (HEAD + 'scale = "binary"\ntarget = "turn"', "It must be “item”, “interviewer-turn” or “participant-turn”."),
        (HEAD + 'scale = "interval"\nmin = "low"', "“min” cannot be “low”. It must be a number."),
        (HEAD + 'scale = "interval"\nmax = inf', "“max” cannot be “inf”. It must be a number."),
        (HEAD + 'scale = "interval"\nstep = 0', "“step” cannot be “0”. It must be a number above 0."),
        (HEAD + 'scale = "nominal"\noptions = "a, b"', "It must be a list in square brackets."),
        (HEAD + 'scale = "nominal"\noptions = [true, 1]', "“value” cannot be “true”. It must be a number or text."),
        (HEAD + 'scale = "nominal"\noptions = ["a", ""]', "criterion 1, option 2: “value” cannot be blank."),
        (HEAD + "scale = binary", "and that no setting is given twice."),
    ],
)
def test_a_command_says_what_a_setting_must_be_in_plain_words(text, message, cli, corpus):
    Path("mine.toml").write_text(text, "utf-8")
    refused = cli("study", "create", corpus.path, "S", "--rubric", "mine.toml", "--raters", "Ana")
    assert refused.err.startswith("Error: mine.toml")
    assert refused.err.rstrip().endswith(message)


def test_an_unknown_name_lists_the_built_in_rubrics():
    with pytest.raises(InputError, match=r"realism, answer-relevance, big-five, .*verification, .* and which-is-human"):
        rubrics.load("realsim")

import json
from dataclasses import dataclass, field, fields

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.passages.passage import Passage
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.options import Option, Range
from earwitness.domain.studies.rubric import Criterion, Rubric
from earwitness.domain.studies.scales import SCALES
from earwitness.ui.rating.inputs import INPUTS, Input
from earwitness.workflows.studies import rubric_editing, rubrics

# For each scale, the least that a rubric file gives for it, and an answer.
EXAMPLES = {
    "binary": ({}, 1),
    "nominal": ({"options": ["a", "b"]}, "b"),
    "ordinal": ({"options": [1, 2, 3]}, 2),
    "interval": ({"min": 0, "max": 10, "step": 0.5}, 7.5),
    "multi-select": ({"options": ["a", "b", "c"]}, ("a", "c")),
    "text": ({}, "Très naturel"),
    "pair": ({}, "right"),
    "passages": ({"options": ["a", "b"]}, (Passage(1, 0, 4, "b"),)),
}


def rubric_on(scale):
    settings, _ = EXAMPLES.get(scale, ({}, None))
    criterion = {"name": "c", "question": "Q?", "scale": scale, **settings}
    return rubric_editing.checked({"name": "r", "criteria": [criterion]})


def test_every_scale_has_an_example_an_input_and_its_own_place_in_the_editor():
    assert set(EXAMPLES) == set(SCALES)
    assert set(INPUTS) == set(SCALES.values())
    assert len({scale.label for scale in SCALES.values()}) == len(SCALES)
    assert len({scale.editor_position for scale in SCALES.values()}) == len(SCALES)


@pytest.mark.parametrize("name", SCALES)
def test_a_scale_goes_from_a_rubric_file_to_a_form_a_table_a_packet_and_a_judge(name):
    rubric = rubric_on(name)
    (criterion,) = rubric.criteria
    scale = criterion.answer_scale
    _, value = EXAMPLES[name]
    decoded = json.loads(compact_json(value))

    assert from_json(Rubric, rubric.to_json()) == rubric
    assert rubric_editing.checked(rubric_editing.settings_of(rubric)) == rubric
    assert criterion.level in (scale.levels or (None,))
    assert issubclass(INPUTS[type(scale)](criterion), Input)
    assert scale.parse(cell_text(value)) == value
    assert scale.describe(value)
    assert scale.accepts(decoded)
    assert not any(map(scale.accepts, (None, {"a": 1}, [[1]], True, 10**400)))
    assert scale.judge_instructions()
    assert scale.judge_shape()
    assert "type" in scale.judge_schema()
    judged = [{"turn": 1, "quotation": "Très", "code": "b"}] if scale.marks_passages else decoded
    assert scale.read_judged(judged, {1: "Très naturel"}) == value
    assert scale.read_judged("Not applicable") is None
    assert scale.can_hold_words or not scale.accepts("I live in Leeds")


def test_an_unknown_scale_is_refused_in_a_file_and_in_a_project():
    with pytest.raises(InputError, match=r"“scale” cannot be “likert”\. It must be “binary”, “nominal”, "):
        rubric_on("likert")
    stored = rubric_on("binary").to_json().replace('"binary"', '"likert"')
    with pytest.raises(InputError, match=r"There is no scale called “likert”\. The scales are binary, nominal, "):
        from_json(Rubric, stored)


def with_later_fields(record, **changes):
    """Returns a copy of a record, of a class that has two more fields."""

    @dataclass(frozen=True)
    class Later(type(record)):
        colour: str = ""
        tags: tuple[str, ...] = field(default_factory=tuple)

    return Later(**{each.name: getattr(record, each.name) for each in fields(record)} | changes)


def test_a_new_field_leaves_the_version_of_a_rubric_that_does_not_use_it():
    rubric = rubrics.load(samples.EVERY_SCALE)
    criteria = []
    for criterion in rubric.criteria:
        options = tuple(map(with_later_fields, criterion.options))
        span = criterion.range and with_later_fields(criterion.range)
        criteria.append(with_later_fields(criterion, options=options, range=span))
    assert with_later_fields(rubric, criteria=tuple(criteria)).version == rubric.version

    criteria[0] = with_later_fields(rubric.criteria[0], colour="red")
    using_it = with_later_fields(rubric, criteria=tuple(criteria))
    assert using_it.version != rubric.version
    assert json.loads(using_it.to_json())["criteria"][0]["colour"] == "red"


def test_the_fields_of_format_1_are_stored_even_at_their_defaults():
    criterion = Criterion("c", "C", "Q?", "interval", Level.INTERVAL, options=(Option(1, "One"),), range=Range(0, 20))
    assert Rubric("r", "R", "", (criterion,)).to_json() == (
        '{"criteria":[{"facets":[""],"help":"","label":"C","level":"interval","name":"c","only_with":"",'
        '"optional":false,"options":[{"anchor":"","key":"","label":"One","value":1}],"options_from":"",'
        '"per_research_question":false,"question":"Q?","range":{"maximum":20,"minimum":0,"step":1},'
        '"scale":"interval","target":"item"}],"guidelines":"","name":"r","summary":"","title":"R"}'
    )

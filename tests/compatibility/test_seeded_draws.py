"""The items that a seed gives in each unit, where interviews differ in length. None may change."""

import json

import pytest

import samples
from compatibility.driving import query
from earwitness.workflows.studies import extending, studies

# Drawn by release 0.1.0 itself.
RELEASED = {
    "--seed 3": "g4:19-24 h2:13-18 g3:7-12 h7:11-16 g0:7-12 h6:13-18",
    "--seed 3 --compare none": "g2:5-10 h0:1-6 h1:13-20 g7:19-24 g6:1-6 h6:13-18",
    "--seed 4 --unit exchange": "g3:23-24 g2:17-18 h6:11-12 h4:21-22 g7:1-2 h1:17-18",
    "--seed 5 --unit chunk": "g5:21-28 h4:1-10 h0:1-10 h3:11-24 g6:1-10 g3:11-24",
    "--seed 5 --unit answer": "g5:15-18 h4:1-4 h0:5-8 h3:11-14 g0:13-16 h5:11-14",
}
# That release had no pairs or controls. These were drawn before a draw could leave anything out.
LATER = {
    "--seed 6 --unit pair": "h4:19-24|g2:17-22 g5:3-8|h6:9-14 g7:19-24|h1:11-16 h5:15-20|g0:9-14 g6:13-16|h7:1-4 "
    "h2:17-22|g1:5-10",
    "--seed 6 --control shuffled --control-items 2": "g1:7-12 h2:13-18 h7:1-6 g3:7-12 g2:17-22 h5:13-18 g7:19-24 "
    "h5:23-28 g5:17-22",
}
PLAN_KEYS = (
    "accepted_only balanced code_changes compare confidence control control_items datasets doubts epsilon exchanges "
    "extensions follows has_fresh_items is_screen is_unlisted items mappings margin masks overlap prepared primary "
    "raters repeats reveal seed shared_percent table test_percent tie unit was_discussed word_limit"
)


@pytest.fixture
def uneven(project):
    records = []
    for origin, words in (("human", (10, 40)), ("generated", (25, 60))):
        records += [samples.interview(f"{origin[0]}{n}", origin, 9 + n, words) for n in range(8)]
    samples.add(project, records)
    return project


@pytest.mark.parametrize(("options", "expected"), (RELEASED | LATER).items())
def test_a_seed_gives_the_same_first_and_further_draw(cli, uneven, options, expected):
    cli(
        "study",
        "create",
        uneven.path,
        "S",
        "--rubric",
        "realism",
        "--raters",
        "Ana,Ben",
        "--items",
        4,
        *options.split(),
    )
    study = studies.named(uneven, "S")
    extending.extend(uneven, study, 2)
    places = []
    for _, source in (*studies.items(uneven, study), *studies.control_items(uneven, study)):
        places.append("|".join(f"{part.transcript}:{part.first_turn}-{part.last_turn}" for part in source.parts))
    assert " ".join(places) == expected


def test_a_plan_that_leaves_nothing_out_is_stored_as_it_was(uneven):
    samples.study(uneven)
    ((stored,),) = query(uneven.path, "SELECT plan FROM studies")
    assert " ".join(json.loads(stored)) == PLAN_KEYS

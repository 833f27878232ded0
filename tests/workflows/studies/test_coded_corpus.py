from dataclasses import replace

import pytest

import samples
from earwitness.domain.rating.quotations import quoted_turns
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.studies import rubric_editing, studies

TURNS = ["Did you move?", "Yeah.", "When was that?", "Yeah, in May. It rained.", "And then?", "Yeah.", "I see."]


@pytest.mark.parametrize(
    ("quotes", "expected"),
    [
        (TURNS, [1, 2, 3, 4, 5, 6, 7]),
        (["“when was THAT”", "it rained", "It rain", "", "never said"], [3, 4, 0, 0, 0]),
        (["And then?", "Yeah."], [5, 6]),
        (["Yeah.", "Yeah."], [2, 6]),
        (["Yeah."], [0]),
    ],
)
def test_a_quotation_is_placed_only_where_it_must_be(quotes, expected):
    assert quoted_turns(TURNS, quotes) == expected


def words_by_key(project, name="Coded"):
    return {
        s.key: [turn.text for turn in item.view.turns]
        for item, s in studies.items(project, studies.named(project, name))
    }


def test_codes_go_to_the_words_that_they_quote_whatever_the_turn_numbers_say(corpus, cli):
    said = [turn["text"] for turn in samples.interview("h0")["turns"]]
    rows = [("h0", 7 + n, text, n % 2, n % 3 % 2) for n, text in enumerate([*said[:4], "Nobody said this."])]
    made = cli(
        "study",
        "from-ratings",
        corpus.path,
        "Coded",
        samples.table("in.csv", "transcript,turn,text,Ana,Ben", rows),
        "--json",
    )
    assert (made.json["items"], made.json["matched"]) == (5, 4)
    assert words_by_key(corpus) == {"h0/11": []} | {f"h0/{7 + n}": [text] for n, text in enumerate(said[:4])}
    assert studies.overview(corpus, studies.named(corpus, "Coded")).interviews == 1


def test_turn_numbers_that_start_at_0_are_noticed(corpus, cli):
    said = [turn["text"] for turn in samples.interview("h0")["turns"]]
    path = samples.table("in.csv", "transcript,turn,Ana,Ben", [("h0", n, n % 2, 1) for n in range(3)])
    assert "Turn numbers start at 0" in cli("study", "from-ratings", corpus.path, "Coded", path).err
    assert list(words_by_key(corpus).values()) == [[text] for text in said[:3]]


def test_a_file_of_words_and_codes_gives_transcripts_and_ratings_at_once(project, cli):
    path = samples.FIXTURES / "misread" / "row_for_each_coder.csv"
    made = cli("study", "from-ratings", project.path, "Coded", path, "--json").json
    expected = {f"{row['utterance_id']}": [row["utterance_text"]] for row in samples.read_table(path)}
    assert (made["items"], made["matched"], words_by_key(project)) == (6, 6, expected)


@pytest.fixture
def coded(corpus, cli):
    rows = []
    for number in range(6):
        for rater in ("Ana", "Ben"):
            rows.append((f"h{number}", rater, 1 + number % 3, number % 2 or "", "north" if number < 3 else "south"))
    path = samples.table("in.csv", "item,rater,depth,pace,ward", rows)
    options = ["--column", "ward=group", "--blank", "missing", "--test-split", "50"]
    assert cli("study", "from-ratings", corpus.path, "Coded", path, *options).code == 0
    return studies.named(corpus, "Coded")


def test_its_raters_have_finished_and_it_keeps_the_tables_groups_and_a_test_split(corpus, cli, coded):
    overview = studies.overview(corpus, coded)
    assert ([each.tally.done for each in overview.progress], overview.held_back) == ([6, 6], 3)
    (found,) = cli("report", corpus.path, "Coded", "--by", "ward", "--json").json["criteria"][0]["breakdowns"]
    assert [(group["name"], group["mean"]["n"]) for group in found["groups"]] == [("north", 3), ("south", 3)]


def test_guidelines_can_be_added_without_losing_its_ratings_but_another_scale_starts_a_round(corpus, coded):
    count = len(study_ratings.rows(corpus, coded))
    revised = rubric_editing.revise(corpus, coded, replace(coded.rubric, guidelines="Mind the pauses."))
    assert (revised.id, len(study_ratings.rows(corpus, revised))) == (coded.id, count)
    shorter = replace(revised.rubric, criteria=revised.rubric.criteria[:1])
    assert rubric_editing.revise(corpus, revised, shorter).name == "Coded v2"

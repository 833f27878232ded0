import pytest

from earwitness.domain.errors import InputError
from earwitness.domain.rating.long_frame import rows_of_frame
from earwitness.domain.rating.rating_row import RatingRow, RowStatus
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.levels import Level


def test_rows_come_back_from_a_table_as_they_went_in():
    study = {
        "reveal_policy": "never",
        "epsilon": "0.2",
        "margin": "1",
        "primary_criterion": "depth",
        "discussed_round": True,
    }
    depth = {"criterion": "depth", "level": "ordinal", "scale": "[1, 2, 3]", **study}
    rows = [
        RatingRow("b", "Ana", "1", transcript="t1", origin="human", file="a.csv", place="row 2", **depth),
        RatingRow("a\0x", "Ana", "", turn=4, status=RowStatus.SKIPPED, flagged=True, counted=False, **depth),
        RatingRow("a\0y", "Ben", "So, no.", "why", level="text", repeat=2, **study),
    ]
    table = RatingsTable.from_rows(rows)
    assert rows_of_frame(table.frame()) == rows
    assert table.rows_at([1])[0].status is RowStatus.SKIPPED
    assert list(table.items.index) == list(table.answers["item"].cat.categories) == ["b", "a\0x", "a\0y"]
    assert [(c.name, c.level, c.scale) for c in table.design.criteria] == [("depth", Level.ORDINAL, ("1", "2", "3"))]
    assert table.design.free_text == ("why",)
    assert table.counts.tolist() == [True, False, True]


def test_a_table_can_be_empty():
    table = RatingsTable.from_rows([])
    assert (len(table), len(table.items), table.design.criteria) == (0, 0, ())


def test_one_row_can_describe_an_item_for_all_of_its_rows():
    rows = [
        RatingRow("a", "Ana", "1", origin="unknown", groups='{"site": "north"}'),
        RatingRow("a", "Ben", "1", transcript="t1", origin="human", groups='{"wave": "2"}'),
    ]
    item = RatingsTable.from_rows(rows).items.loc["a"]
    assert (item.transcript, item.origin, item.groups) == ("t1", "human", '{"site":"north","wave":"2"}')


@pytest.mark.parametrize(
    ("column", "first", "second", "message"),
    [
        ("level", "ordinal", "nominal", "row 3: “depth” has more than one level: “ordinal” and “nominal”"),
        ("scale", "1,2", "1,2,3", "row 3: “depth” has more than one scale"),
        ("rubric_version", "v1", "v2", "row 3: “the table” has more than one rubric_version"),
        ("primary_criterion", "depth", "tone", "row 3: “the table” has more than one primary_criterion"),
        ("transcript", "t1", "t2", "row 3: the item “a” is in the transcript “t2” here, but in “t1” on an earlier"),
        ("origin", "human", "generated", "The item “a” has more than one origin"),
        ("groups", '{"site": "n"}', '{"site": "s"}', "The item “a” has more than one site"),
        ("level", "loud", "loud", "the level “loud” is not"),
    ],
)
def test_a_table_that_contradicts_itself_is_refused(column, first, second, message):
    rows = [
        RatingRow("a", "Ana", "1", "depth", file="a.csv", place="row 2", **{column: first}),
        RatingRow("a", "Ben", "1", "depth", file="a.csv", place="row 3", **{column: second}),
    ]
    with pytest.raises(InputError, match=message):
        RatingsTable.from_rows(rows)

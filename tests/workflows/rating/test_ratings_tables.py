from pathlib import Path

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.rating.mapping import Choices
from earwitness.domain.rating.rating import Answer, Status
from earwitness.store.rating import ratings
from earwitness.workflows.agreement import analysing, disagreements, reporting
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_export, ratings_import, study_ratings
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import studies
from earwitness.workflows.team import roster
from rating_tables import of_files


@pytest.fixture
def study(corpus):
    return samples.study(corpus)


@pytest.fixture
def items(corpus, study):
    return [item.id for item, _ in studies.items(corpus, study)]


@pytest.fixture
def rated(corpus, study, items):
    """Ana and Ben disagree on the first two items."""
    samples.rate_all(corpus, study, "Ana", lambda item: items.index(item) + 1)
    return samples.rate_all(corpus, study, "Ben", lambda item: [4, 3, 3, 4][items.index(item)])


def exported(project, study, name="out.csv"):
    ratings_export.export(project, study, Path(name))
    return samples.read_table(name)


def load(project, study, header, rows, **options):
    return ratings_import.import_table(project, study, [samples.table("in.csv", header, rows)], Choices(**options))


def see_disagreements(project, study, viewer, **options):
    found = analysing.of_study(project, study).criteria[0].disagreements
    return disagreements.reveal(project, study, found, viewer, 10, **options)


def change(session, item, value):
    session.go_to(next(p for p in range(1, 5) if session.go_to(p) or session.item.id == item))
    session.answer(value)


def test_there_is_a_row_for_each_item_rater_and_criterion(corpus, study, items, rated):
    rows = [row for row in exported(corpus, study) if row["criterion"] == "realism"]
    assert [(row["item"], row["rater"], row["value"]) for row in rows[:4]] == [
        *((items[0], "Ana", "1"), (items[0], "Ben", "4"), (items[1], "Ana", "2"), (items[1], "Ben", "3"))
    ]
    assert {(r["level"], r["scale"], r["counted"]) for r in rows} == {("ordinal", "[1, 2, 3, 4]", "true")}
    assert len(rows) == 8


@pytest.mark.parametrize("note", ["=1+1", "'=quoted", "- a list", "@you", "It’s\ntwo lines, «007»"])
def test_a_note_is_safe_in_a_spreadsheet_and_comes_back_as_typed(corpus, study, note):
    session = RatingSession(corpus, study, "Ana")
    session.set_note(note)
    samples.rate(session)
    assert exported(corpus, study)[0]["note"][0] not in "=+-@"
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    Path("out.csv").write_bytes(Path("out.csv").read_bytes().replace(b"Ana", b"Cy"))
    ratings_import.import_table(corpus, study, [Path("out.csv")], Choices())
    assert {row.note for row in study_ratings.rows(corpus, study) if row.rater == "Cy"} == {note}


def test_a_change_after_seeing_others_is_exported_apart_and_not_counted(corpus, study, items, rated):
    before = analysing.of_study(corpus, study).criteria[0]
    see_disagreements(corpus, study, "Ben")
    change(rated, items[0], 1)
    assert not rated.is_blind
    after = analysing.of_study(corpus, study).criteria[0]
    assert (after.estimates, after.excluded) == (before.estimates, {"not_blind": 1})
    own = [
        r for r in exported(corpus, study) if (r["item"], r["rater"], r["criterion"]) == (items[0], "Ben", "realism")
    ]
    assert [(r["value"], r["saw"], r["counted"]) for r in own] == [("4", "", "true"), ("1", "peers", "false")]


def test_disagreements_are_held_back_from_someone_who_has_yet_to_rate_them(corpus, study, items, rated):
    roster.add_rater(corpus, study, "Cy")
    assert (see_disagreements(corpus, study, "Cy").shown, see_disagreements(corpus, study, "Cy").held_back) == ((), 2)
    assert [case.disagreement.item for case in see_disagreements(corpus, study, "Cy", unrated_too=True).shown] == items[
        :2
    ]
    samples.rate_all(corpus, study, "Cy", lambda _: 2)
    assert analysing.of_study(corpus, study).criteria[0].after_discussion == 2


def test_an_export_imports_to_the_same_data_and_gives_the_same_figures(corpus, study, items, tmp_path):
    corpus.db.run("VACUUM INTO ?", str(tmp_path / "copy.earwitness"))
    ana = RatingSession(corpus, study, "Ana")
    ana.toggle_flag()
    ana.skip()
    ana.not_applicable()
    ana.answer("generated")
    ana.set_note("unsure")
    ana.submit()
    samples.rate_all(corpus, study, "Ana", lambda _: 1)
    ben = samples.rate_all(corpus, study, "Ben", lambda item: items.index(item) % 3 + 2)
    change(ben, see_disagreements(corpus, study, "Ben").shown[0].disagreement.item, 1)
    original = exported(corpus, study)

    assert ratings_import.import_table(corpus, study, [Path("out.csv")], Choices()).imported == 0
    with Project(tmp_path / "copy.earwitness") as copy:
        ratings_import.import_table(copy, study, [Path("out.csv")], Choices())
        assert exported(copy, study, "again.csv") == original == exported(corpus, study, "same.csv")
        assert studies.overview(copy, study).progress == studies.overview(corpus, study).progress
    from_file = reporting.analysis_json(of_files([Path("out.csv")], Choices()))
    from_study = reporting.analysis_json(analysing.of_study(corpus, study))
    for one, other in zip(from_file["criteria"], from_study["criteria"], strict=True):
        for labelled in ("distribution", "cautions", "rare_labels"):  # These use the rubric's labels.
            del one[labelled], other[labelled]
        for found in (*one["breakdowns"], *other["breakdowns"]):
            found["share_of"] = bool(found["share_of"])
            for group in found["groups"]:
                group["distribution"] = list(group["distribution"].values())
        assert one == other


def test_a_changed_value_supersedes_and_labels_stand_for_values(corpus, study, items):
    assert load(corpus, study, "item,rater,value", [[items[0], "Dee", "2.0"]]).imported == 1
    assert load(corpus, study, "Item,Rater,Value", [[items[0], "dee", "lifelike"]]).imported == 1
    assert [(row["rater"], row["criterion"], row["value"]) for row in exported(corpus, study)] == [
        ("Dee", "realism", "4")
    ]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"value": "5"}, "“5” is not on the scale of “realism”, which is 1, 2, 3 or 4"),
        ({"item": "nope"}, "the study “Pilot” has no item “nope”"),
        ({"criterion": "charm"}, "The rubric has no criterion “charm”"),
        ({"turn": "2"}, "for “realism” on this item the turn must be blank"),
        ({"value": "1"}, "an earlier row gives “Dee” another answer"),
        ({"rater": ""}, "the rater is blank"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_imported(corpus, study, items, bad, message):
    good = {"item": items[0], "rater": "Dee", "value": "3", "criterion": "realism", "turn": ""}
    with pytest.raises(InputError, match=f"in.csv, row 3: {message}"):
        load(corpus, study, ",".join(good), [good.values(), (good | bad).values()])
    assert (exported(corpus, study), studies.people(corpus)) == ([], ["Ana", "Ben"])


def test_a_judge_is_not_counted_among_the_people(corpus, study, items, rated):
    before = analysing.of_study(corpus, study).criteria[0]
    load(corpus, study, "item,rater,value", [[item, "gpt", 1] for item in items], judges=["gpt"])
    after = analysing.of_study(corpus, study).criteria[0]
    assert (after.estimates, after.raters, after.judges[0].name) == (before.estimates, ("Ana", "Ben"), "gpt")


def test_two_current_answers_are_a_conflict_until_someone_supersedes_both(corpus, study, items, rated):
    change(rated, items[3], 4)
    first = next(r for r in rated._ledger.history() if r.slot.criterion == "realism")
    ratings.add(corpus.db, study.id, [first._replace(id=new_id(), answer=Answer(Status.ANSWERED, 1))])
    found = analysing.of_study(corpus, study).criteria[0]
    assert (found.excluded, found.n_ratings) == ({"conflict": 1}, 7)
    rated.refresh()
    samples.rate(rated, 2)
    assert analysing.of_study(corpus, study).criteria[0].excluded == {}


def test_interviews_with_one_id_in_two_datasets_are_two_clusters(project):
    samples.add(project, [samples.interview("1")], dataset="Real")
    samples.add(project, [samples.interview("2", "generated") | {"id": "1"}], dataset="Made")
    study = samples.study(project)
    samples.rate_all(project, study, "Ana", lambda _: 1)
    assert {row["transcript"] for row in exported(project, study)} == {"Real/1", "Made/1"}


def test_someone_who_saw_the_answers_before_joining_is_not_blind(corpus, study, rated):
    see_disagreements(corpus, study, "Lead")
    roster.add_rater(corpus, study, "Lead")
    samples.rate_all(corpus, study, "Lead", lambda _: 2)
    assert analysing.of_study(corpus, study).criteria[0].after_discussion == 2


def test_an_old_export_cannot_turn_an_answer_back_into_a_skip(corpus, study):
    session = RatingSession(corpus, study, "Ana")
    session.skip()
    exported(corpus, study)
    session.go_to(1)
    samples.rate(session)
    ratings_import.import_table(corpus, study, [Path("out.csv")], Choices())
    assert {row["status"] for row in exported(corpus, study)} == {"answered"}


def test_rows_marked_as_not_counted_stay_out_and_notes_stay_on_their_own_answers(corpus, study, items):
    header = "item,rater,criterion,value,note,counted"
    load(
        corpus,
        study,
        header,
        [[items[0], "Dee", "realism", 1, "stiff", ""], [items[1], "Dee", "realism", 1, "", "false"]],
    )
    load(corpus, study, header, [[items[0], "Dee", "guess", "human", "a hunch", ""]])
    assert [row["note"] for row in exported(corpus, study)] == ["stiff", "a hunch"]

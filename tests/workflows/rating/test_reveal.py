"""When a rater sees the judge, and what that does to their answers."""

import pytest

import samples
from earwitness.domain.errors import StorageError
from earwitness.domain.rating.rating import Slot
from earwitness.domain.rating.rating_row import RatingRow, RowStatus
from earwitness.domain.studies.study import RevealPolicy
from earwitness.workflows.agreement import analysing, disagreements
from earwitness.workflows.judges import judges
from earwitness.workflows.rating import ratings_import, study_ratings
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import studies


def judged(project, policy, score="4", status=RowStatus.ANSWERED):
    study = samples.study(project, reveal=RevealPolicy(policy))
    add_judge(project, study, "J", score, status)
    return study, RatingSession(project, study, "Ana")


def add_judge(project, study, name, score, status=RowStatus.ANSWERED):
    row = RatingRow("", name, score, "realism", note="Too tidy.", rater_kind="judge", status=status)
    ratings_import.import_rows(project, study, [row._replace(item=i.id) for i, _ in studies.items(project, study)])


def own_rows(project, study):
    rows = study_ratings.rows(project, study)
    return [(r.value, r.saw, r.counted) for r in rows if r.rater == "Ana" and r.criterion == "realism"]


def test_never(corpus):
    _, session = judged(corpus, "never")
    while session.item:
        assert session.judge is None
        samples.rate(session)
    session.compare()
    assert (session.may_compare, session.position, session.judge) == (False, 1, None)


def test_after_the_last_item_and_only_when_asked(corpus):
    study, session = judged(corpus, "after-last")
    samples.rate(session, 2)
    session.compare()
    assert (session.position, session.judge) == (1, None)
    session.resume()
    while session.item:
        samples.rate(session, 2)
    session.back()
    session.answer(1)  # A slip is mended, still blind.
    assert (session.judge, session.may_compare) == (None, True)
    session.compare()
    assert session.judge.answers[Slot("realism")][1:] == (4, "Too tidy.")
    session.answer(4)
    assert sorted(own_rows(corpus, study)) == [("1", "", True), *[("2", "", True)] * 3, ("4", "judge", False)]


def test_after_each_submission_and_undo_does_not_make_it_blind_again(corpus):
    study, session = judged(corpus, "after-each")
    session.skip()
    session.answer(2)
    assert (session.position, session.judge) == (2, None)
    samples.rate(session, 2)
    assert (session.position, session.judge.name, session.is_blind) == (2, "J", False)
    session.undo()
    session = RatingSession(corpus, study, "Ana")
    assert (session.position, session.is_blind) == (2, False)
    samples.rate(session, 4)
    assert [row for row in own_rows(corpus, study) if row[0]] == [("2", "", True), ("4", "judge", False)]
    session.refresh()
    session.submit()
    assert (session.position, session.judge, session.is_blind) == (3, None, True)
    session.go_to(1)
    assert session.judge is None  # It was only skipped.


def test_a_failed_call_is_shown_as_that_and_reveals_nothing(corpus):
    _, session = judged(corpus, "after-each", "", RowStatus.FAILED)
    samples.rate(session)
    assert (session.position, session.judge.answers, session.is_blind) == (1, {}, True)


def test_with_no_judge_yet_a_submission_moves_straight_on(corpus):
    session = RatingSession(corpus, samples.study(corpus, reveal=RevealPolicy.AFTER_EACH), "Ana")
    samples.rate(session)
    assert session.position == 2


def test_the_judge_is_not_shown_if_that_cannot_be_recorded(corpus, monkeypatch):
    def refuse(*_):
        raise StorageError("The disk is full.")

    _, session = judged(corpus, "after-each")
    monkeypatch.setattr("earwitness.store.rating.ratings.add_reveal", refuse)
    samples.rate(session)
    assert (session.tally.done, session.judge) == (1, None)


def test_the_newest_judge_is_shown_unless_the_lead_chooses(corpus):
    study, _ = judged(corpus, "from-start")
    add_judge(corpus, study, "A", "1")
    assert RatingSession(corpus, study, "Ana").judge.name == "A"
    judges.show_to_raters(corpus, study, judges.named(corpus, "J").rater)
    assert RatingSession(corpus, study, "Ana").judge.name == "J"


def test_what_was_seen_in_one_study_is_not_blind_in_the_next(corpus):
    first, _ = judged(corpus, "from-start")
    second = samples.study(corpus, name="Again")
    assert "Ana saw others' answers on 1 of these items" in studies.overview(corpus, second).warnings[0]
    samples.rate_all(corpus, second, "Ana", lambda _: 2)
    assert sorted(own_rows(corpus, second)) == [*[("2", "", True)] * 3, ("2", "judge", False)]
    for study in (first, second):  # Ben sees it when both studies exist.
        samples.rate_all(corpus, study, "Ben", lambda _: 2)
    assert not any(row.counted for row in study_ratings.rows(corpus, second) if row.rater == "Ben")


def test_the_agreement_page_keeps_the_judge_from_a_rater_who_is_midway_or_the_report_says_so(corpus):
    study, session = judged(corpus, "after-last")
    samples.rate(session, 1)
    cases = analysing.of_study(corpus, study).criteria[0].judges[0].cases(None)
    assert (len(cases), disagreements.reveal(corpus, study, cases, "Ana", 5).shown) == (1, ())
    assert analysing.of_study(corpus, study).saw_early == ()
    disagreements.reveal(corpus, study, cases, "Ana", 5, unrated_too=True)
    assert analysing.of_study(corpus, study).saw_early == ("Ana",)


def test_from_the_start_is_analysed_as_assisted_and_gives_no_verdict(corpus, cli):
    study, session = judged(corpus, "from-start")
    assert (session.judge.name, session.is_blind) == ("J", False)
    order = [item.id for item, _ in studies.items(corpus, study)]
    for person in ("Ana", "Ben"):
        samples.rate_all(corpus, study, person, lambda item: order.index(item) + 1)
    assert {row[1:] for row in own_rows(corpus, study)} == {("judge", True)}
    report = cli("report", corpus.path, "Pilot", "--json").json
    result = report["criteria"][0]
    assert (result["alpha"]["value"], result["judges"]["J"]["verdict"], report["reveal_policy"]) == (
        1,
        None,
        "from-start",
    )
    assert "assisted" in report["judge_cautions"][0]
    cli("ratings", "export", corpus.path, "Pilot", "--out", "r.csv")
    from_table = cli("agreement", "r.csv", "--json").json["criteria"][0]
    assert (from_table["alpha"], from_table["judges"]["J"]["verdict"]) == (result["alpha"], None)
    assert cli("ratings", "import", corpus.path, "Pilot", "r.csv", "--json").json["imported"] == 0


@pytest.mark.parametrize(
    ("policy", "method", "cautions"),
    [("never", "never showed", 0), ("after-last", "only after a rater", 0), ("after-each", "after submitting", 1)],
)
def test_the_report_names_the_policy(policy, method, cautions, corpus, cli, tmp_path):
    study, _ = judged(corpus, policy)
    assert len(cli("report", corpus.path, "Pilot", "--out", "r.html", "--json").json["judge_cautions"]) == cautions
    assert method in (tmp_path / "r.html").read_text("utf-8")
    assert analysing.of_study(corpus, study).reveal == policy

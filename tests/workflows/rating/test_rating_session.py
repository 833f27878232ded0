import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import samples
import team
import web_studies
from earwitness.domain.errors import InputError, StorageError
from earwitness.domain.ids import new_id
from earwitness.domain.studies.study import Tally
from earwitness.workflows.project import Project
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.rating.rating_session import RatingSession


@pytest.fixture
def study(corpus):
    return samples.study(corpus, items=8)


@pytest.fixture
def ana(corpus, study):
    return RatingSession(corpus, study, "Ana")


def on_disk(project, study, criterion="realism"):
    """What a second connection sees, as a process started after a crash would."""
    with Project(project.path) as other:
        return [(r.value, r.status) for r in study_ratings.rows(other, study) if r.criterion == criterion]


def values(session):
    return [answer.value for answer in session.answers.values()]


def test_only_the_changed_answer_counts(corpus, study, ana):
    samples.rate(ana, 2)
    ana.back()
    ana.answer(4)
    assert on_disk(corpus, study) == [("4", "answered")]
    assert corpus.db.value("SELECT count(*) FROM ratings WHERE criterion = 'realism'") == 2


def test_an_answer_is_on_disk_before_it_is_submitted_but_does_not_count(corpus, study, ana):
    ana.answer(2)
    with Project(corpus.path) as other:
        resumed = RatingSession(other, study, "Ana")
        assert (values(resumed), resumed.cursor) == ([2], 1)
    assert on_disk(corpus, study) == []


def test_submitting_too_early_moves_to_the_open_question(ana):
    ana.move_cursor(1)
    ana.answer("human")
    assert (ana.submit(), ana.position, ana.cursor) == (False, 1, 0)


def test_each_rater_resumes_where_they_stopped_and_sees_nothing_of_the_other(corpus, study):
    for person, count in (("Ana", 2), ("Ben", 6)):
        session = RatingSession(corpus, study, person)
        for _ in range(count):
            assert (session.answers, session.note, session.flagged) == ({}, "", False)
            session.set_note("mine")
            samples.rate(session)
    assert [RatingSession(corpus, study, person).position for person in ("Ana", "Ben")] == [3, 7]


def test_undo_walks_back_through_everything_across_restarts(corpus, study, ana):
    samples.rate(ana, 2)
    ana.skip()
    ana.go_to(1)
    ana.answer(4)
    ana.toggle_flag()
    said = []
    for expected in (
        [("4", "answered"), ("", "skipped")],
        [("2", "answered"), ("", "skipped")],
        [("2", "answered")],
        [],
    ):
        said.append(RatingSession(corpus, study, "Ana").undo())
        assert sorted(on_disk(corpus, study), reverse=True) == expected
    assert said == ["the flag on item 1", "your change to item 1", "skipping item 2", "your submission of item 1"]
    last = RatingSession(corpus, study, "Ana")
    assert (last.position, values(last), last.undo()) == (1, [2, "human"], None)


def test_undo_takes_back_the_last_key_first(ana):
    ana.answer(2)
    ana.answer("human")
    assert (ana.undo(), values(ana), ana.cursor) == ("your answer on Human or generated", [2], 1)


def test_a_note_and_a_flag_stay_with_their_item(ana):
    ana.set_note("odd ending")
    ana.toggle_flag()
    samples.rate(ana)
    assert (ana.note, ana.flagged) == ("", False)
    ana.back()
    assert (ana.note, ana.flagged, values(ana)) == ("odd ending", True, [3, "human"])


def test_skipped_items_are_listed_at_the_end_and_can_still_be_rated(corpus, study, ana):
    ana.skip()
    while ana.item:
        samples.rate(ana)
    assert ([position for position, _ in ana.skipped()], ana.tally) == ([1], Tally(7, 1, 0))
    ana.go_to(1)
    samples.rate(ana)
    assert (ana.item, ana.tally, set(on_disk(corpus, study))) == (None, Tally(8, 0, 0), {("3", "answered")})


def test_not_applicable_is_neither_an_answer_nor_a_skip(corpus, study, ana):
    ana.not_applicable()
    ana.answer("human")
    assert ana.submit()
    assert on_disk(corpus, study) == [("", "not_applicable")]


def test_marking_turns_needs_an_explicit_none(corpus):
    study = samples.study(corpus, "interviewer-technique", compare="none")
    session = RatingSession(corpus, study, "Ana")
    session.answer(3)
    session.answer(3)
    session.toggle_turn(3)
    assert not session.submit()
    session.toggle_turn(1)
    session.toggle_turn(1)
    assert (session.submit(), session.question.criterion.name) == (False, "unclear")
    session.none_of_these()
    session.none_of_these()
    assert session.submit()
    assert [value for value, _ in on_disk(corpus, study, "leading")] == ["0", "1", "0"]
    assert [value for value, _ in on_disk(corpus, study, "unclear")] == ["0", "0", "0"]


def test_a_number_off_the_scale_is_refused(corpus):
    session = RatingSession(corpus, samples.study(corpus, samples.EVERY_SCALE), "Ana")
    session.answer(1)
    with pytest.raises(InputError, match="“101” is not on the scale of “warmth”, which is 0 to 100"):
        session.enter_text("101")
    assert values(session) == [1]


def test_a_refused_save_changes_nothing_and_can_be_retried(corpus, study, ana):
    ana.answer(2)
    ana.answer("human")
    corpus.db.run("PRAGMA query_only = ON")
    with pytest.raises(StorageError, match="read-only"):
        ana.submit()
    assert (ana.position, values(ana), ana.tally.done) == (1, [2, "human"], 0)
    corpus.db.run("PRAGMA query_only = OFF")
    assert ana.submit()


def test_two_windows_on_one_item_leave_one_answer(corpus, study, ana):
    with Project(corpus.path) as other:
        second = RatingSession(other, study, "Ana")
        samples.rate(ana, 1)
        samples.rate(second, 4)
    assert on_disk(corpus, study) == [("4", "answered")]


def test_time_left_follows_the_median_pace(corpus, study):
    clock = [0.0]
    session = RatingSession(corpus, study, "Ana", lambda: clock[0])
    for seconds in (20, 30, 9000):
        assert session.seconds_left is None
        clock[0] += seconds
        samples.rate(session)
    assert session.seconds_left == RatingSession(corpus, study, "Ana").seconds_left == 5 * 30


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["answer"] * 4 + ["submit"] * 2 + ["skip", "undo", "back", "forward", "toggle_flag"]),
        max_size=40,
    )
)
def test_after_any_keys_a_restart_shows_what_was_on_screen(corpus, moves):
    study = samples.study(corpus, name=new_id())
    session = RatingSession(corpus, study, "Ana")
    for number, move in enumerate(moves):
        if move == "answer" and session.item:
            session.answer(session.question.criterion.points[number % 2])
        elif session.item or move in ("undo", "back"):
            getattr(session, move)()
    again = RatingSession(corpus, study, "Ana")
    again.go_to(session.position)
    assert (again.tally, again.answers, again.flagged) == (session.tally, session.answers, session.flagged)
    assert on_disk(corpus, study).count(("", "skipped")) == session.tally.skipped
    assert sum(status == "answered" for _, status in on_disk(corpus, study)) == session.tally.done


def test_a_skip_in_a_stale_window_leaves_the_submission_alone(corpus, study, ana):
    stale = RatingSession(corpus, study, "Ana")
    samples.rate(ana)
    stale.skip()
    assert on_disk(corpus, study) == [("3", "answered")]


@pytest.mark.parametrize("refreshes_after", [0, 1, 2])
def test_a_second_windows_answer_is_kept_whenever_it_hears_of_the_first(corpus, refreshes_after):
    study = samples.study(corpus)
    first, second = (RatingSession(corpus, study, "Ana") for _ in range(2))
    for step, value in enumerate([4, "generated", None]):
        if step == refreshes_after:
            samples.rate(first, 1)
            second.refresh()
        second.submit() if value is None else second.answer(value)
    assert team.answers(corpus, study) == [("4", "answered")]
    assert team.answers(corpus, study, criterion="guess") == [("generated", "answered")]
    assert (second.position, second.tally.done, second.tally.pending) == (2, 1, 3)
    assert second.has_overruled is (refreshes_after > 0)


def test_notes_from_two_windows_are_both_kept(corpus):
    study = samples.study(corpus)
    first, second = (RatingSession(corpus, study, "Ana") for _ in range(2))
    first.set_note("Stiff")
    second.set_note("Too tidy")
    assert second.note == "Stiff / Too tidy"


def test_undoing_two_like_submissions_keeps_the_answers_as_a_draft(corpus, study, ana):
    samples.rate(ana, 2)
    ana.back()
    ana.submit()
    ana.undo()
    ana.undo()
    assert (ana.position, values(RatingSession(corpus, study, "Ana"))) == (1, [2, "human"])


def test_a_draft_reopens_on_the_question_whose_turns_were_being_marked(project):
    study = web_studies.long_turns(project)
    first = RatingSession(project, study, "Ana")
    first.toggle_turn(1)
    assert RatingSession(project, study, "Ana").question.criterion.name == "leading"

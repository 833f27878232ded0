"""What marks generated text, from people's passages to the report."""

from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import coded
import simulated_marking
from earwitness.domain.document import ReportOptions
from earwitness.domain.passages.passage import in_order
from earwitness.domain.studies.study import Plan, Unit
from earwitness.store.rating import raters, ratings
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.agreement.reporting import StudyReport
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import rubrics, study_design
from samples import add

FILLER = ["so", "we", "went", "the", "long", "way", "home", "after", "work"]
LENGTHS = (20, 22, 25, 28, 32, 40)  # of each group's answers, in words
PHRASES = {"generated": "A rich tapestry, truly", "human": "um I dunno really"}


def interview(origin, length):
    text = " ".join([PHRASES[origin], *(FILLER * 5)[: length - 5], f"{origin[0]}{length}."])
    turns = [("Ines", "interviewer", "How was it?"), ("Pavel", "participant", text)]
    turns = [dict(zip(("speaker", "role", "text"), turn, strict=True)) for turn in turns]
    return {"id": f"{origin[0]}{length}", "origin": origin, "turns": turns}


def marks(view):
    """Three words of a generated answer, the last of them only in part, and one word of a human one."""
    if "tapestry" in view.turns[1].text:
        return [coded.passage(view, "A rich tap", "generated"), coded.passage(view, "rich", "generated")]
    return [coded.passage(view, "dunno", "generated"), coded.passage(view, "um", "proposed: filler")]


def rate(project, study, person, marking=marks, most=100):
    session = RatingSession(project, study, person)
    while session.item and most:
        for answer in (3, "human", in_order(marking(session.item.view))):
            session.answer(answer)
        assert session.submit()
        most -= 1


@pytest.fixture
def study(project):
    add(project, [interview(origin, length) for origin in PHRASES for length in LENGTHS])
    plan = Plan(("Ana", "Ben", "Cyril"), 12, unit=Unit.INTERVIEW)
    return study_design.create(project, "Real", study_design.preview(project, rubrics.load("realism-evidence"), plan))


@pytest.fixture
def rated(project, study):
    for person in ("Ana", "Ben"):
        rate(project, study, person)
    return study


def evidence(project, study, viewer="", **options):
    (found,) = StudyReport(project, study, ReportOptions(**options), viewer).as_json()["evidence"]
    return found


def reveals(project, study, name):
    rater = raters.find(project.db, name)
    return [each for each in ratings.reveals_of_study(project.db, study.id) if rater and each.rater == rater.id]


def test_shares_count_whole_words_once_and_have_intervals_by_interview(project, rated):
    found = evidence(project, rated)
    (code,) = found["codes"]
    generated, human = 3 / np.array(LENGTHS), 1 / np.array(LENGTHS)
    for group, shares in (("generated", generated), ("human", human)):
        mean = shares.mean()
        ends = stats.t.interval(0.95, 5, special.logit(mean), stats.sem(shares) / (mean * (1 - mean)))
        share = code["shares"][group]
        assert [share["value"], share["low"], share["high"]] == pytest.approx([mean, *special.expit(ends)])
        assert found["groups"][group] == {"interviews": 6, "items": 6, "words": sum(LENGTHS)}
    (gap,) = code["differences"]
    welch = stats.ttest_ind(generated, human, equal_var=False).confidence_interval()
    assert gap["difference"]["value"] == pytest.approx(generated.mean() - human.mean())
    # A jackknife's variance is a little larger than Welch's.
    assert [gap["difference"]["low"], gap["difference"]["high"]] == pytest.approx(list(welch), abs=0.002)
    assert (gap["first"], gap["verdict"]) == ("generated", "different")
    assert (found["unused"], found["proposed"]) == (["Sounds human"], 12)
    assert found["sentence"].startswith(
        "People marked more of generated text as “Sounds generated” than of human text: 11.4% of the words against 3.8%"
    )


def test_a_phrase_is_listed_once_with_its_counts_and_common_words_are_not(project, study):
    def marking(view):
        is_long = view.turns[1].text.endswith(("g32.", "g40."))
        return [*marks(view), coded.passage(view, "way", "generated")] if is_long else marks(view)

    rate(project, study, "Ana", marking)
    none = {"interviews": 0, "marked": 0, "places": 0}
    every = {"interviews": 6, "marked": 6, "places": 6}
    assert evidence(project, study)["codes"][0]["phrases"] == [
        {"text": "A rich tapestry", "group": "generated", "counts": {"generated": every, "human": none}},
        {"text": "dunno", "group": "human", "counts": {"generated": none, "human": every}},
    ]


def test_one_rater_gets_no_verdict(project, study):
    rate(project, study, "Ana")
    found = evidence(project, study)
    assert found["codes"][0]["differences"][0]["verdict"] == "inconclusive"
    assert "Only one person coded both groups" in found["sentence"]


def test_with_nothing_marked_it_says_so_and_with_nothing_rated_there_is_none(project, study):
    assert StudyReport(project, study).as_json()["evidence"] == []
    rate(project, study, "Ana", lambda _: [])
    assert evidence(project, study)["sentence"].startswith("Nobody marked any words")
    assert StudyReport(project, study).write(Path("r.html"))


def test_a_group_with_one_interview_has_an_undefined_difference(project):
    records = [interview(origin, 20) for origin in PHRASES]
    study = coded.study(project, records, compare="origin")
    coded.code_all(project, study, "Ana", ("went", "Rent"))
    assert [code["code"] for code in evidence(project, study)["codes"]] == ["Money", "Rent"]
    StudyReport(project, study).write(Path("r.md"))
    assert "(no interval: it rests on a single interview) | undefined (a group has" in Path("r.md").read_text("utf-8")


def test_a_change_after_seeing_others_is_not_counted(project, rated):
    before = evidence(project, rated)["codes"][0]["shares"]
    session = RatingSession(project, rated, "Ana")
    session.back()
    disagreements.note_seen(project, rated, "Ana", "peers", [session.item.id])
    session.move_cursor(2)
    session.answer((coded.passage(session.item.view, "so we went the long way", "human"),))
    session.submit()
    assert any("human" in str(each.answer.value) for each in ratings.of_criterion(project.db, rated.id, "evidence"))
    assert [code["shares"] for code in evidence(project, rated)["codes"]] == [before]


def test_someone_who_has_yet_to_rate_sees_no_words_and_cannot_move_the_figures(project, rated):
    before = evidence(project, rated, "Cyril")
    rate(project, rated, "Cyril", lambda view: [coded.passage(view, "so we went", "human")], most=5)
    after = evidence(project, rated, "Cyril")
    assert after == before
    assert (after["codes"][0]["phrases"], after["codes"][0]["quotations"]) == ([], [])
    assert "Until you have finished rating" in after["cautions"][0]
    assert reveals(project, rated, "Cyril") == []


def test_quotations_are_recorded_as_seen_and_follow_the_options(project, rated):
    plain = evidence(project, rated, "Lead", quotes=False)["codes"][0]
    assert (plain["phrases"], plain["quotations"], reveals(project, rated, "Lead")) == ([], [], [])
    quoted = evidence(project, rated, "Lead", anonymous=True)["codes"][0]["quotations"]
    assert [(each["group"], each["text"]) for each in quoted] == [("generated", "A rich tapestry,"), ("human", "dunno")]
    assert all(each["raters"].count("Rater ") == 2 for each in quoted)
    assert len(reveals(project, rated, "Lead")) == 2


def test_every_format_of_the_report_has_it(cli, project, rated):
    for suffix in ("html", "md", "tex", "pdf", "xlsx", "json"):
        outcome = cli("report", project.path, "Real", "--out", f"r.{suffix}")
        assert "People marked more of generated text" in outcome.out
    for suffix in ("html", "md", "tex", "json"):
        assert "A rich tapestry" in Path(f"r.{suffix}").read_text("utf-8")
    cli("report", project.path, "Real", "--out", "r.md", "--no-quotes")
    assert "what marks generated text" in Path("r.md").read_text("utf-8")
    assert "tapestry" not in Path("r.md").read_text("utf-8")


@pytest.mark.parametrize("shares", [(0.10, 0.04), (0.01, 0.01)])
def test_the_intervals_hold_the_truth_about_as_often_as_they_say(shares):
    found = simulated_marking.rates(200, 20, *shares)
    assert 0.91 <= found.share_covered <= 0.985
    assert 0.92 <= found.gap_covered <= 0.995
    assert found.called_different <= 0.07 if shares[0] == shares[1] else found.called_different > 0.8

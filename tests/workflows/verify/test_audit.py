from collections import Counter
from dataclasses import replace

import pytest

import planted
import samples
from earwitness.domain.errors import InputError
from earwitness.domain.verify import edits
from earwitness.domain.verify.decision import Outcome, Stage
from earwitness.domain.verify.review_queue import QueueFilter, View
from earwitness.domain.verify.review_rules import ReviewRules, Stratum
from earwitness.workflows.agreement import analysing
from earwitness.workflows.project import check
from earwitness.workflows.verify import audit, bulk, deciding, history, queue, results, rules, screen
from earwitness.workflows.verify.deciding import Verdict
from model_server import completion
from samples import decide, retype, review


def rates(high=100, medium=100, low=25):
    return {Stratum.HIGH: high, Stratum.MEDIUM: medium, Stratum.LOW: low}


def listed(project, view, person="Ben"):
    return [entry.id for entry in queue.load(project, person, QueueFilter(view)).entries]


@pytest.fixture
def decided(project):
    """Four high-risk transcripts that Ana accepted one by one, and twenty sound ones that she accepted in bulk."""
    risky = [
        record | {"id": f"risky{n}"} for n, record in enumerate(planted.planted(planted.unassigned_speakers, 0)[:4])
    ]
    samples.add(project, risky + planted.clean()[4:24])
    for record in risky:
        decide(project, record["id"])
    bulk.apply(project, bulk.propose_for(project, "Ana", QueueFilter(), Verdict(Outcome.ACCEPT)), "Ana")
    yield project
    assert check(project).problems == ()


def test_each_stratum_is_drawn_at_its_rate_with_bulk_decisions_and_a_recorded_probability(decided):
    assert audit.draw(decided, rates(high=50, low=21), 1).picks == rates(2, 0, 5)
    assert Counter(m.entry[2:] for m in audit.members(decided)) == {
        ("high", 0.5, True): 2,
        ("high", 0.5, False): 2,
        ("low", 0.25, True): 5,
        ("low", 0.25, False): 15,
    }
    first = set(listed(decided, View.AUDIT))
    with pytest.raises(InputError, match="reached already"):
        audit.draw(decided, rates(high=50), 2)
    assert audit.draw(decided, rates(high=50, low=50), 2).picks == rates(0, 0, 5)
    assert first < set(listed(decided, View.AUDIT))


def test_the_auditor_is_never_the_first_reviewer_and_learns_nothing_of_the_decision(decided):
    first = review(decided, "risky0")
    first.dismiss(first.findings[0])
    audit.draw(decided, rates(), 1)
    assert (len(listed(decided, View.AUDIT)), listed(decided, View.AUDIT, "ana")) == (9, [])
    assert "risky0" not in listed(decided, View.ACCEPTED)
    opened = review(decided, "risky0", "Ben")
    assert (opened.decisions, opened.summary.shown_standing) == ([], "In audit")
    assert opened.findings[0].kind == "unassigned_speakers"
    assert list(history.of(decided, opened.key, "Ben").decisions.values()) == [[]]
    with pytest.raises(InputError, match="as it is"):
        opened.edit("deleted turns", lambda turns: edits.delete(turns, range(1)))
    with pytest.raises(InputError, match="Someone else"):
        decide(decided, "risky0", as_lead=True)
    with pytest.raises(InputError, match="in bulk"):
        bulk.propose_for(decided, "Ben", QueueFilter(View.AUDIT), Verdict(Outcome.ACCEPT))
    assert opened.decide(Verdict(Outcome.REJECT)).decision.stage is Stage.AUDIT
    for person in ("Ana", "Ben"):
        with pytest.raises(InputError, match="only a lead"):
            decide(decided, "risky0", "accept", person)


def test_the_report_gives_figures_worked_out_by_hand(decided):
    audit.draw(decided, rates(), 1)
    waiting = listed(decided, View.AUDIT)
    low = next(name for name in waiting if not name.startswith("risky"))
    for name in waiting:
        decide(
            decided,
            name,
            *(("reject", "Ben", "incomplete") if name in (low, "risky0", "risky1") else ("accept", "Ben")),
        )
    assert (results.of(decided).unsettled, sorted(listed(decided, View.LEAD))) == (3, sorted([low, "risky0", "risky1"]))
    decide(decided, "risky0", "accept", "Lee", as_lead=True)
    decide(decided, "risky1", "reject", "Lee", "speakers_wrong", as_lead=True)
    decide(decided, low, "reject", "Lee", as_lead=True)

    found = results.of(decided)
    assert (found.retention.value, found.reasons) == (22 / 24, {"speakers_wrong": 1, "incomplete": 1})
    # One of 4 in a stratum of 4, and one of 5 in a stratum of 20: 5 wrong in 24, of which 2 were found.
    assert (found.wrong_at_first.value, found.wrong_left.value) == pytest.approx((5 / 24, 3 / 24))
    assert found.agreement["percent_agreement"].value == pytest.approx(6 / 9)
    # 15 accepts and 3 rejects: observed disagreement 6/18, expected 2 * 15 * 3 / (18 * 17).
    assert found.agreement["alpha"].value == pytest.approx(1 - (6 / 18) / (90 / 306))
    assert [(r.name, r.decided, r.in_bulk, r.audited, r.overturned) for r in found.reviewers] == [("Ana", 24, 20, 9, 2)]
    assert (found.unsettled, found.not_covered) == (0, 0)


def test_with_no_audit_the_share_wrong_is_unknown_and_a_partial_one_says_what_it_misses(decided, cli):
    assert cli("verify", "report", decided.path, "--json").json["wrong_left"]["value"] is None
    audit.draw(decided, rates(), 1)
    decide(decided, "risky0", "accept", "Ben")
    report = cli("verify", "report", decided.path, "--out", "r.html", "--json").json
    assert (report["not_covered"], report["wrong_left"]["value"], len(report["cautions"])) == (20, 0, 2)
    assert report["wrong_left"]["high"] == pytest.approx(0.975)


def test_an_edit_ends_a_pick_but_does_not_wipe_out_an_overturn(decided):
    audit.draw(decided, rates(), 1)
    decide(decided, "risky0", "reject", "Ben")
    for name in ("risky0", "risky1"):
        retype(decided, name, 1, "Put right.")
    assert "risky1" not in listed(decided, View.AUDIT)
    assert results.of(decided).strata[Stratum.HIGH] == (3, 3, 1, 1)


def test_undoing_or_reopening_an_audit_decision_puts_it_back(decided):
    audit.draw(decided, rates(), 1)
    deciding.undo(decided, decide(decided, "risky0", "reject", "Ben").decision, "Ben")
    decide(decided, "risky1", "reject", "Ben")
    bulk.apply(decided, bulk.propose_reopening(decided, "Ben"), "Lee")
    assert (len(listed(decided, View.AUDIT, "Cy")), results.of(decided).strata[Stratum.HIGH].audited) == (9, 0)


@pytest.fixture
def screened(corpus, server, judge):
    """The screen calls h0 and h1 incomplete, and cannot answer on h2."""
    first_answers = {name: review(corpus, name).turns[1].text for name in ("h0", "h1", "h2")}

    def answer(seen):
        about = next((name for name, text in first_answers.items() if text in seen.text), "")
        given = {
            n: {"reason": "It stops.", "answer": int(not about or n != "complete")} for n in seen.schema["properties"]
        }
        return completion(seen, "no idea" if about == "h2" else given)

    server.behave = answer
    study, _ = screen.prepare(corpus)
    assert judge(study=study.name).json["scored"] == 11
    return study


def test_the_screen_raises_risk_and_decides_nothing(corpus, screened):
    entries = queue.load(corpus, "Ana", QueueFilter()).entries
    assert (len(entries), [entry.id for entry in entries if entry.screen_failures]) == (12, ["h0", "h1"])
    assert [criterion.name for criterion, _ in review(corpus, "h0").screened.doubts] == ["complete"]
    assert review(corpus, "h2").screened.has_failed


def test_an_edited_transcript_is_screened_again_and_nothing_else_is(corpus, screened, judge):
    assert retype(corpus, "h0", 1, "Made whole.").screened is None
    assert screen.prepare(corpus)[1] == 1
    assert judge("--dry-run", study=screened.name).json["items"] == 2  # with the one that failed


@pytest.mark.parametrize("is_shown", [True, False])
def test_the_screens_agreement_with_reviewers_is_measured_like_any_judges(corpus, screened, is_shown):
    rules.save(corpus, replace(ReviewRules(), shows_screen=is_shown))
    for name in ("h0", "h1", "h3", "h4"):
        review(corpus, name).decide(
            Verdict(Outcome.REJECT, ("incomplete",)) if name == "h0" else Verdict(Outcome.ACCEPT)
        )
    bulk.apply(corpus, bulk.propose_for(corpus, "Ana", QueueFilter(), Verdict(Outcome.ACCEPT)), "Ana")
    (result,) = next(c for c in analysing.of_study(corpus, screened).criteria if c.name == "complete").judges
    assert (result.confusion, result.assisted) == ({"No": {"No": 1, "Yes": 0}, "Yes": {"No": 1, "Yes": 2}}, is_shown)


def test_a_reopened_reviewers_errors_are_not_counted_as_left(project):
    samples.add(project, planted.clean())
    names = listed(project, View.REVIEW)
    for number, name in enumerate(names):
        decide(project, name, *(("reject", "Bad") if number < 20 else ("accept", "Good")))
    audit.draw(project, rates(low=50), 1)
    for name in listed(project, View.AUDIT):
        if decide(project, name, "accept", "Ben").standing == "conflict":
            decide(project, name, "accept", "Lee", as_lead=True)
    bulk.apply(project, bulk.propose_reopening(project, "Bad"), "Lee")
    assert results.of(project).wrong_left.value == 0


def test_the_first_reviewer_can_neither_slip_out_of_an_audit_nor_overrule_it(decided):
    made = decide(decided, "risky0", "reject").decision
    audit.draw(decided, rates(), 1)
    for attempt in (lambda: decide(decided, "risky0", "reject"), lambda: deciding.undo(decided, made, "Ana")):
        with pytest.raises(InputError, match="audit"):
            attempt()
    decide(decided, "risky0", "reject", "Ben")
    decide(decided, "risky1", "reject", "Ben")
    assert bulk.propose_for(decided, "Ana", QueueFilter(View.ALL), Verdict(Outcome.ACCEPT)).targets == ()
    assert "risky1" not in [target.id for target in bulk.propose_reopening(decided, "Ana").targets]

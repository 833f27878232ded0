import json
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.judges.calls import Limits
from earwitness.domain.judges.connection import Connection
from earwitness.domain.judges.judge import JudgeSettings
from earwitness.domain.progress import Progress
from earwitness.domain.studies.study import Unit
from earwitness.llm import batch
from earwitness.workflows.judges import judge_orders, judge_trial, judges, judging
from earwitness.workflows.project import check
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.rating.rating_session import RatingSession
from model_server import batch_results, completion, obliging, realism, succeeding


@pytest.fixture
def study(corpus):
    return samples.study(corpus, items=40, unit=Unit.EXCHANGE)


@pytest.fixture
def order(study, server):
    return judge_orders.JudgeOrder(study, JudgeSettings(server.url, "small", judges.default_prompt()))


def asked(requests):
    return Counter(json.dumps(seen.turns) for seen in requests)


def test_a_killed_run_is_resumed_and_only_calls_in_flight_are_made_again(study, corpus, judge, server):
    answered, hanging, lock = [], threading.Semaphore(0), threading.Lock()

    def hang_after_fifteen(seen):
        with lock:
            if len(answered) < 15:
                answered.append(seen)
                return obliging(seen)
        hanging.release()
        server.closing.wait()
        return obliging(seen)

    server.behave = hang_after_fifteen
    command = ["-m", "earwitness", "judge", corpus.path, "Pilot", "--base-url", server.url, "--model", "small"]
    with subprocess.Popen([sys.executable, *command, "--concurrency", "4"], stderr=subprocess.DEVNULL) as process:
        try:
            assert all(hanging.acquire(timeout=60) for _ in range(4))
            assert "is already running" in judge().err
        finally:
            process.kill()
    server.behave, server.seen = obliging, []
    resumed = judge()
    assert (resumed.code, resumed.json["scored"], resumed.json["calls"]) == (0, 40, 25)
    assert "will receive 25 exchanges" in resumed.err
    assert set((asked(answered) + asked(server.seen)).values()) == {1}
    assert (judge().json["calls"], check(corpus).problems) == (0, ())


def test_calls_overlap_up_to_the_limit_and_no_further(study, judge, server):
    together, busy, most = threading.Barrier(13), [], []

    def waiting(seen):
        busy.append(seen)
        most.append(len(busy))
        if seen is not server.seen[0]:
            together.wait(30)
        busy.pop()
        return obliging(seen)

    server.behave = waiting
    assert (judge("--concurrency", 13).code, max(most)) == (0, 13)


def test_a_cancelled_run_keeps_its_scores_while_someone_rates(corpus, study, order, server):
    session, reports = RatingSession(corpus, study, "Ana"), []

    def slowing(seen):
        if len(server.seen) > 5:
            server.closing.wait()
        return obliging(seen)

    def listener(doing, _):
        reports.append(doing)
        if "5 of 40" in doing:
            samples.rate(session)
            progress.cancel()

    server.behave, progress = slowing, Progress(listener)
    outcome = judging.run(corpus, order, Connection(server.url), Limits(1), progress)
    assert (outcome.stopped, outcome.scored, outcome.left, session.tally.done) == ("Cancelled.", 5, 35, 1)
    assert reports[-1] == f"Judging with “small”: 5 of 40, {outcome.tokens:,} tokens"


def test_a_budget_is_not_overrun_even_where_the_guess_is_far_too_low(study, judge, server):
    server.behave = lambda seen: completion(seen, realism(), read=4960)
    found = judge("--budget", 52_000, "--concurrency", 16)
    assert (found.code, found.json["scored"], found.json["tokens"], len(server.seen)) == (1, 10, 50_000, 10)
    assert "budget of 52,000" in found.json["error"]


def test_the_notice_names_the_host_and_a_dry_run_sends_and_stores_nothing(study, corpus, judge, server):
    notice = judge("--dry-run").json
    assert (notice["host"], notice["items"], server.seen) == (f"127.0.0.1:{server.server_port}", 40, [])
    assert judges.all_judges(corpus) == []
    judge()
    assert notice["prompt_tokens"] == pytest.approx(sum(len(seen.text) for seen in server.seen) / 4, rel=0.01)
    assert notice["messages"] in [seen.body["messages"] for seen in server.seen]


def test_any_change_makes_a_new_judge_and_the_same_settings_find_it_again(corpus, judge, cli, server):
    samples.study(corpus)
    Path("prompt.txt").write_text("Be harsh. {questions}")
    changes = [[], ["--prompt", "prompt.txt"], ["--temperature", "none"], ["--max-tokens", 500], ["--model", "large"]]
    names = ["small", "small (2)", "small (3)", "small (4)", "large"]
    for calls in (4, 0):
        assert [(f.json["judge"], f.json["calls"]) for f in (judge(*c) for c in changes)] == [(n, calls) for n in names]
    assert server.seen[4].text.startswith("Be harsh. ## realism")
    assert "temperature" not in server.seen[8].body
    taken = judge("--name", "Ana")
    assert (taken.json["judge"], judge("--name", "Ana").json["calls"]) == ("Ana (2)", 0)
    assert "so this is a new judge" in taken.err
    samples.study(corpus, "interviewer-technique", "Other")
    assert cli("judge", corpus.path, "Other", "--name", "small (2)", "--json").json["judge"] == "small (2)"
    assert server.seen[-1].text.startswith("Be harsh.")
    assert "## coherence" in server.seen[-1].text


def test_a_trial_makes_no_judge_spares_the_viewers_items_and_is_not_paid_for_twice(corpus, study, order, judge, server):
    session, rated = RatingSession(corpus, study, "Ana"), set()
    for _ in range(5):
        rated.add(session.item.id)
        samples.rate(session, 2)
    connection = Connection(server.url)
    assert [judge_trial.notice(corpus, order, connection, who)[1] for who in ("Ana", "Ben")] == [0, 5]
    trial = judge_trial.run(corpus, order, connection, Limits(), "Ana")
    assert {tried.item.id for tried in trial.tried} == rated
    assert [[a.value for a in answers] for answers in trial.tried[0].people.values()] in (
        [[2], ["human"]],
        [["human"], [2]],
    )
    assert (judges.all_judges(corpus), len(server.seen)) == ([], 5)
    assert (judge().json["scored"], len(server.seen)) == (40, 40)


def test_an_answer_given_after_seeing_a_trial_is_not_blind(corpus, study, order, server):
    trial = judge_trial.run(corpus, order, Connection(server.url), Limits(), "Ben")
    samples.rate_all(corpus, study, "Ben", lambda _: 3)
    spoiled = {row.item for row in study_ratings.rows(corpus, study) if not row.counted}
    assert spoiled == {tried.item.id for tried in trial.tried}


def test_a_judge_is_not_sent_to_another_connections_address(corpus, order, server):
    with pytest.raises(InputError, match="but the judge is at"):
        judging.run(corpus, order, Connection(f"{server.url}/other"), Limits())


def test_a_batch_is_written_read_and_written_again_for_what_failed(study, corpus, judge, cli, server):
    def mixed(number, seen):
        return {
            0: {"response": None, "error": {"code": "batch_expired", "message": "Too late."}},
            1: {"response": {"status_code": 400, "body": {"error": {"code": "context_length_exceeded"}}}},
            2: {"response": {"status_code": 200, "body": completion(seen, realism(9)).body}},
        }.get(number) or succeeding(number, seen)

    assert judge("--write-batch", "in.jsonl").json["requests"] == 40
    samples.jsonl("out.jsonl", batch_results("in.jsonl", mixed))
    first, again = (cli("judges", "read-batch", corpus.path, "Pilot", "out.jsonl", "--json") for _ in range(2))
    assert (first.code, first.json["scored"], again.json["calls"]) == (1, 37, 0)
    assert first.json["faults"] == {"server_error": 1, "too_long": 1, "off_scale": 1}
    assert judge("--write-batch", "in.jsonl").json["requests"] == 3
    samples.jsonl("late.jsonl", batch_results("in.jsonl"))
    for name in ("late.jsonl", "out.jsonl"):  # An old failure does not undo a score.
        assert cli("judges", "read-batch", corpus.path, "Pilot", name, "--json").json["scored"] == 40
    assert server.seen == []


@pytest.mark.parametrize(("limit", "value", "files"), [("MOST_REQUESTS", 15, 3), ("MOST_BYTES", 120_000, 2)])
def test_a_batch_is_split_at_the_servers_limits(limit, value, files, study, judge, monkeypatch):
    monkeypatch.setattr(batch, limit, value)
    written = [Path(name).read_bytes() for name in judge("--write-batch", "in.jsonl").json["files"]]
    assert (len(written), sum(each.count(b"\n") for each in written)) == (files, 40)
    assert all(len(each) <= batch.MOST_BYTES and each.count(b"\n") <= batch.MOST_REQUESTS for each in written)


def test_a_file_that_is_not_this_studys_results_is_refused_whole(study, corpus, judge, cli):
    judge("--write-batch", "in.jsonl")
    good = batch_results("in.jsonl")
    samples.jsonl("foreign.jsonl", [*good, good[0] | {"custom_id": "request-1"}])
    for name, said in [("in.jsonl", "line 1: this is a file of requests"), ("foreign.jsonl", "line 41: the request")]:
        assert f"{name}, {said}" in cli("judges", "read-batch", corpus.path, "Pilot", name).err
    assert study_ratings.rows(corpus, study) == []

"""The real client against a server that goes wrong in each known way."""

import json
import socket
import threading
from itertools import count

import pytest

import samples
from earwitness.domain.studies.study import Unit
from earwitness.llm.pacing import wait_asked, wait_foreseen
from earwitness.workflows.rating import study_ratings
from model_server import ModelServer, Sent, completion, error, obliging, realism


@pytest.fixture
def study(corpus):
    return samples.study(corpus)


def answering(content, finish="stop", **more):
    return lambda seen: completion(seen, content, finish, **more)


def always(sent):
    return lambda _: sent


def in_turn(*first):
    """Each of these once, and then good replies."""
    waiting = list(first)
    return lambda seen: waiting.pop(0) if waiting else obliging(seen)


# The behaviour, the fault that it is, and a piece of the reply that must be kept.
FAULTS = {
    "refusal": (answering(None, refusal="I cannot help."), "refused", "I cannot help."),
    "cut off, though it parses": (answering(realism(), "length"), "cut_off", "It reads so"),
    "all spent on reasoning": (answering("", "length"), "cut_off", "length"),
    "filtered reply": (answering(None, "content_filter"), "filtered", "content_filter"),
    "filtered prompt": (always(error(400, "Blocked.", code="content_filter")), "filtered", "Blocked."),
    "moderated": (always(error(403, "Your input was flagged.", code=403)), "filtered", "flagged"),
    "truncated prompt": (answering(realism(), read=256), "truncated_prompt", "256"),
    "overflow": (always(error(400, "Too big.", type="exceed_context_size_error")), "too_long", "Too big."),
    "off the scale": (answering(realism(7)), "off_scale", "7"),
    "between two points": (answering(realism(2.5)), "off_scale", "2.5"),
    "true for 1": (answering(realism(True)), "off_scale", "true"),
    "not a number": (answering(realism(float("nan"))), "off_scale", "NaN"),
    "a list": (answering(realism([3])), "off_scale", "[3]"),
    "null": (answering(realism(None)), "unparseable", "null"),
    "one answer missing": (answering({"realism": realism()["realism"]}), "unparseable", "realism"),
    "prose": (answering("I would give it a 3."), "unparseable", "give it a 3"),
    "empty": (answering(""), "unparseable", "stop"),
    "half an object": (answering(json.dumps(realism())[:-30]), "unparseable", "realism"),
    "two opinions": (answering(f"{json.dumps(realism(1))} or {json.dumps(realism(4))}"), "unparseable", " or "),
    "a key twice": (answering('{"realism": 1, "guess": "human", "realism": 4}'), "unparseable", "realism"),
    "only thinking": (answering(f"<think>Perhaps {json.dumps(realism())}"), "unparseable", "Perhaps"),
    "endless nesting": (answering('{"realism":' * 5000), "unparseable", "realism"),
    "error in a 200": (always(Sent({"error": {"code": 502, "message": "Upstream."}})), "server_error", "Upstream."),
    "error in a choice": (always(Sent({"choices": [{"error": {"message": "Died."}}]})), "server_error", "Died."),
    "no choices": (always(Sent({"choices": []})), "server_error", "choices"),
    "a web page": (always(Sent("<html>Sign in</html>", headers={"Content-Type": "text/html"})), "server_error", "Sign"),
    "broken JSON": (always(Sent('{"choices": [{"mess')), "server_error", '"mess'),
    "a 500": (always(Sent("Down", 500)), "server_error", "Down"),
    "a 400 that names nothing": (always(error(400, "No.")), "rejected", "No."),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_is_a_failed_rating_with_its_reply_and_is_retried_by_the_next_run(
    case, study, judge, cli, corpus, server
):
    server.behave, fault, kept = FAULTS[case]
    failed = judge()
    assert (failed.code, failed.json["scored"], failed.json["failed"], failed.json["faults"]) == (1, 0, 4, {fault: 4})
    rows = study_ratings.rows(corpus, study)
    assert [(row.status, row.value, row.counted) for row in rows] == [("failed", "", False)] * 8
    assert all(row.note.startswith(f"{fault.replace('_', ' ').capitalize()}: ") for row in rows)
    failures = cli("judges", "failures", corpus.path, "Pilot", "small", "--json").json["failures"]
    assert [kept in failure["raw"] for failure in failures] == [True] * 4

    server.behave = obliging
    mended = judge()
    assert (mended.code, mended.json["scored"], mended.json["failed"], mended.json["calls"]) == (0, 4, 0, 4)
    assert {row.value for row in study_ratings.rows(corpus, study)} == {"4", "generated"}
    assert cli("judges", "failures", corpus.path, "Pilot", "small", "--json").json["failures"] == []


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{json.dumps(realism(2))}\n```",
        f"Here you are {{as asked}}: {json.dumps(realism(2))} I hope that helps.",
        f"<think>Is it {json.dumps(realism(4))}? No.</think>\n{json.dumps(realism(2))}",
        '{"realism": "2", "guess": "Human"}',
        '{"realism": {"answer": "Doubtful", "reason": "half a pair \\ud83d and a nul \\u0000"}, "guess": "A person"}',
        json.dumps(realism(2.0, reason='It says </think> and {"realism": 4}.')),
        [{"type": "thinking", "thinking": "4"}, {"type": "text", "text": json.dumps(realism(2))}],
    ],
)
def test_a_sound_answer_is_read_however_it_is_wrapped(content, study, judge, corpus, server):
    server.behave = answering(content)
    assert judge().code == 0
    assert {row.value for row in study_ratings.rows(corpus, study)} == {"2", "human"}


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        (error(401, "Incorrect API key provided: sk-ab***yz"), "did not accept the key"),
        (error(429, "Check your plan.", code="insufficient_quota"), "No quota"),
        (error(402, "Add credits."), "No quota"),
        (Sent({"error": {"code": 402, "message": "Add credits."}}), "No quota"),
        (error(404, "No such model.", code="model_not_found"), "Check the model's name"),
        (error(429, "Slow down.", {"Retry-After": "600"}), "pause of 10 minutes"),
    ],
)
def test_a_fault_that_every_call_would_meet_stops_the_run_at_the_first(sent, said, study, judge, corpus, server):
    server.behave = always(sent)
    stopped = judge()
    assert (stopped.code, len(server.seen), stopped.json["left"]) == (1, 1, 4)
    assert said in stopped.json["error"]
    assert "sk-ab" not in stopped.out + stopped.err
    assert study_ratings.rows(corpus, study) == []


def test_a_quota_that_runs_out_midway_keeps_what_was_scored(study, judge, server):
    server.behave = lambda seen: obliging(seen) if len(server.seen) < 3 else error(402, "Add credits.")
    stopped = judge("--concurrency", 1).json
    assert (stopped["scored"], stopped["failed"], stopped["left"], len(server.seen)) == (2, 0, 2, 3)


def test_a_judge_that_declines_gives_no_value_and_the_run_says_so(study, judge, corpus, server):
    server.behave = answering(realism("not applicable"))
    assert "called 4 of 8 questions not applicable" in judge().err
    assert {row.status for row in study_ratings.rows(corpus, study) if row.criterion == "realism"} == {"not_applicable"}


def test_a_redirect_is_not_followed(study, judge, server):
    with ModelServer() as elsewhere:
        server.behave = always(Sent("", 307, {"Location": f"{elsewhere.url}/chat/completions"}))
        assert "never followed" in judge().json["error"]
        assert elsewhere.seen == []


def test_a_reply_that_drips_meets_the_deadline_and_is_not_paid_for_again(study, judge, server):
    def drip():
        while not server.closing.wait(0.02):
            yield b" "

    server.behave = lambda _: Sent(drip())
    assert (judge("--timeout", 0.3).json["faults"], len(server.seen)) == ({"timed_out": 4}, 4)


def test_passing_faults_are_retried_within_the_run(study, judge, server):
    server.behave = in_turn(Sent("Busy", 503), Sent(None), *[error(429, "Slow.", {"retry-after-ms": "5"})] * 4)
    assert (judge().json["scored"], len(server.seen)) == (4, 10)


def test_a_rate_limit_that_never_lifts_stops_the_run(study, judge, server):
    server.behave = always(error(429, "Slow down."))
    stopped = judge().json
    assert (stopped["failed"], stopped["left"], stopped["error"][:12]) == (0, 4, "Rate limited")


def test_a_server_that_takes_few_calls_at_once_gets_them_all_in_the_end(corpus, judge, server):
    samples.study(corpus, items=60, unit=Unit.EXCHANGE)
    room = threading.Semaphore(2)

    def narrow(seen):
        if not room.acquire(blocking=False):
            return error(429, "Too many at once.")
        server.closing.wait(0.01)
        room.release()
        return obliging(seen)

    server.behave = narrow
    assert judge("--concurrency", 32).json["scored"] == 60


def test_a_server_that_keeps_failing_stops_the_run(corpus, judge, server):
    samples.study(corpus, items=60, unit=Unit.EXCHANGE)
    server.behave = always(Sent("Down", 500))
    stopped = judge("--concurrency", 1).json
    assert (stopped["failed"], stopped["left"], stopped["error"][:17]) == (20, 40, "20 calls in a row")


def test_earlier_failures_do_not_hold_up_items_that_were_never_tried(corpus, judge, server):
    samples.study(corpus, items=60, unit=Unit.EXCHANGE)
    server.behave = always(Sent("Down", 500))
    judge("--concurrency", 1)
    hopeless = [seen.turns for seen in server.seen]
    server.behave = lambda seen: Sent("Down", 500) if seen.turns in hopeless else obliging(seen)
    assert judge("--concurrency", 1).json["scored"] == 40


def test_an_echo_of_the_request_or_a_passing_error_costs_no_setting(study, judge, server):
    def validating(seen):
        if len(server.seen) == 1:
            return error(500, "The grammar cache is busy; temperature high.")
        if seen.body["response_format"]["type"] == "json_schema":
            return Sent({"detail": [{"loc": ["body"], "msg": "json_schema is unknown", "input": seen.body}]}, 422)
        return obliging(seen)

    server.behave = validating
    assert judge().json["warnings"] == ["To suit the server: schema not enforced."]


def test_attempts_that_fail_count_against_the_budget(study, judge, server):
    server.behave = answering("{", "error", read=2960)
    found = judge("--budget", 10_000).json
    assert (found["tokens"], found["left"], len(server.seen)) == (9000, 3, 3)


def test_a_server_that_is_not_there_is_named(study, cli, corpus, server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        found = cli("judge", corpus.path, "Pilot", "--base-url", f"http://{host}/v1", "--model", "m", "--json")
    assert (found.code, found.json["scored"]) == (1, 0)
    assert f"{host} gave no reply" in found.json["error"]


def test_a_reasoning_model_is_sent_what_it_accepts_and_that_is_recorded(study, judge, cli, corpus, server):
    def reasoning(seen):
        if "max_tokens" in seen.body:
            return error(400, "Use 'max_completion_tokens'.", param="max_tokens", code="unsupported_parameter")
        if "temperature" in seen.body:
            return error(400, "Only the default (1) is supported.", param="temperature", code="unsupported_value")
        return obliging(seen)

    server.behave = reasoning
    assert (judge("--max-tokens", 900).json["scored"], len(server.seen)) == (4, 6)
    last = server.seen[-1].body
    assert (last["max_completion_tokens"], last["store"], last["response_format"]["type"]) == (
        900,
        False,
        "json_schema",
    )
    (listed,) = cli("judges", "list", corpus.path, "Pilot", "--json").json["judges"]
    assert listed["adjustments"] == ["max_tokens sent as max_completion_tokens", "temperature left out"]
    assert listed["served"] == ["small-0613"]


@pytest.mark.parametrize("complaint", ["response_format is not supported", "Bad request"])
@pytest.mark.parametrize("accepted", ["json_object", None])
def test_a_server_without_schemas_is_asked_in_words(complaint, accepted, study, judge, server):
    def plain(seen):
        form = seen.body.get("response_format", {}).get("type")
        return obliging(seen) if form in (accepted, None) else error(400, complaint)

    server.behave = plain
    assert judge().json["scored"] == 4
    last = server.seen[-1]
    assert (last.body.get("response_format", {}).get("type"), last.body["temperature"]) == (accepted, 0)
    assert '{"realism": {"reason": "...", "answer": <1 | 2 | 3 | 4>}' in last.text


def test_a_model_without_a_system_role_gets_the_same_words(study, judge, server):
    server.behave = lambda s: error(400, "System role not supported") if len(s.body["messages"]) > 1 else obliging(s)
    assert judge().json["scored"] == 4
    assert "# Guidelines" in server.seen[-1].body["messages"][0]["content"]


def test_one_rejected_item_does_not_change_how_the_others_are_asked(study, judge, server):
    server.behave = lambda seen: error(400, "No.") if seen.turns == server.seen[0].turns else obliging(seen)
    found = judge().json
    assert (found["scored"], found["failed"]) == (3, 1)
    assert {seen.body["response_format"]["type"] for seen in server.seen[-3:]} == {"json_schema"}


def test_a_prompt_cut_to_exactly_the_context_is_caught_though_little_was_lost(corpus, judge, server):
    samples.add(corpus, [samples.interview("long", exchanges=9, words=(110, 110))], "long.jsonl", dataset="Long")
    samples.study(corpus, items=1, datasets=("Long",), unit=Unit.INTERVIEW)
    server.behave = answering(realism(), read=2048)
    assert judge().json["faults"] == {"truncated_prompt": 1}
    assert len(server.seen[0].text.split()) < 2048
    server.behave = answering(realism(), read=2040)
    assert judge().code == 0


def test_a_server_that_counts_nothing_is_believed_and_its_use_is_guessed(study, judge, server):
    server.behave = always(Sent({"choices": [{"message": {"content": json.dumps(realism())}}]}))
    found = judge().json
    assert found["scored"] == 4
    assert found["tokens"] == pytest.approx(sum(len(seen.text) for seen in server.seen) / 4, rel=0.05)


def test_the_servers_requests_to_wait_are_read_in_every_form(monkeypatch):
    monkeypatch.setattr("time.time", count(784111770).__next__)
    forms = ["2", "0.5", "Sun, 06 Nov 1994 08:49:37 GMT", "soon", "-1", "nan"]
    assert [wait_asked({"retry-after": form}) for form in forms] == [2, 0.5, 7, None, None, None]
    assert wait_asked({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    limits = {"x-ratelimit-reset-requests": "1m0.5s", "x-ratelimit-reset-tokens": "20ms"}
    assert [wait_foreseen(limits | {f"x-ratelimit-remaining-{kind}": "0"}) for kind in ("requests", "tokens", "x")] == [
        60.5,
        0.02,
        0,
    ]

"""A key goes to the endpoint that it was given for, and nowhere else."""

from pathlib import Path

import keyring
import pytest
from keyring.backends.fail import Keyring as NoKeyring

import samples
from earwitness.domain.errors import InputError, StorageError
from earwitness.domain.judges.connection import OPENAI, Connection
from earwitness.workflows.judges import connections
from earwitness.workflows.user_settings import user_folder
from model_server import ModelServer, completion, error, realism

KEY = "sk-planted/secret-0123456789"


@pytest.fixture(autouse=True)
def study(corpus):
    return samples.study(corpus)


@pytest.mark.parametrize("own_key", ["", KEY])
def test_nothing_from_the_environment_reaches_another_server(own_key, judge, server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: ambient\nAuthorization: Bearer ambient")
    monkeypatch.setenv("MINE", own_key)
    with ModelServer() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        assert judge(*(["--key-env", "MINE"] if own_key else [])).code == 0
        assert proxy.seen == []
    assert {seen.headers.get("authorization") for seen in server.seen} == {f"Bearer {KEY}" if own_key else None}
    assert "ambient" not in repr(server.seen)


def test_only_openais_own_address_is_given_its_usual_variable():
    assert connections.at(f"{OPENAI}/").key_variable == "OPENAI_API_KEY"
    others = [
        "http://api.openai.com/v1",
        "https://api.openai.com.example.org/v1",
        "https://example.org/api.openai.com/v1",
    ]
    assert [connections.at(url).key_variable for url in others] == ["", "", ""]


def test_a_key_that_the_server_echoes_reaches_no_file_and_no_output(judge, cli, corpus, server, monkeypatch, tmp_path):
    monkeypatch.setenv("MINE", f" {KEY}\n")

    def echoing(seen):
        said = seen.headers["authorization"]
        return completion(seen, realism(reason=said)) if seen.turns == server.seen[0].turns else error(400, said)

    server.behave = echoing
    outputs = [
        judge("--key-env", "MINE"),
        cli("judges", "failures", corpus.path, "Pilot", "small"),
        cli("report", corpus.path, "Pilot", "--out", "report.html"),
        cli("ratings", "export", corpus.path, "Pilot", "--out", "ratings.csv"),
        cli("connection", "add", "Mine", "--base-url", server.url, "--key-env", "MINE"),
    ]
    corpus.close()
    assert "Bearer [key]" in outputs[1].out
    assert "Bearer [key]" in Path("ratings.csv").read_text("utf-8")
    assert "secret-0123" not in repr(outputs)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file() and b"secret-0123" in path.read_bytes()] == []


def test_a_saved_key_is_in_the_keyring_and_does_not_follow_a_change_of_address(judge, server, own_keyring):
    connections.save(Connection(server.url, "Mine", in_keyring=True), KEY)
    assert KEY not in (user_folder() / "connections.json").read_text("utf-8")
    assert (judge().code, server.seen[0].headers["authorization"]) == (0, f"Bearer {KEY}")
    with pytest.raises(InputError, match="has no key for"):
        connections.save(Connection(f"{server.url}/other", "Mine", in_keyring=True), instead_of="Mine")
    connections.remove("mine")
    assert (connections.saved(), own_keyring.kept) == ([], {})


def test_two_connections_to_one_address_keep_their_own_keys_even_when_renamed(server):
    for name in ("Lab", "Mine"):
        connections.save(Connection(server.url, name, "small", in_keyring=True), f"key-of-{name}")
    connections.save(Connection(server.url, "Group", "small", in_keyring=True), instead_of="Lab")
    assert all(connections.try_out(each).works for each in connections.saved())
    assert [seen.headers["authorization"] for seen in server.seen] == ["Bearer key-of-Lab", "Bearer key-of-Mine"]


def test_an_azure_deployment_gets_its_version_and_its_own_header(cli, corpus, server, monkeypatch):
    monkeypatch.setenv("MINE", KEY)
    url = f"{server.url}/deployments/d/chat/completions?api-version=2024-10-21"
    assert cli("judge", corpus.path, "Pilot", "--base-url", url, "--model", "d", "--key-env", "MINE").code == 0
    seen = server.seen[0]
    assert (seen.path, seen.headers["api-key"]) == ("/v1/deployments/d/chat/completions?api-version=2024-10-21", KEY)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--base-url", f"http://me:{KEY[:9]}@127.0.0.1/v1"], "cannot hold a password"),
        (["--base-url", f"http://127.0.0.1/v1?key={KEY}"], "cannot hold a password"),
        (["--base-url", KEY], "must look like"),
        (["--base-url", "http://127.0.0.1:port/v1"], "must look like"),
        (["--key-env", KEY], "not the key itself"),
        (["--key-env", "UNSET_VARIABLE"], "UNSET_VARIABLE is not set"),
    ],
)
def test_a_misplaced_key_is_refused_and_not_repeated(options, said, judge, server):
    found = judge(*options)
    assert (found.code, server.seen) == (1, [])
    assert said in found.err
    assert "sk-planted" not in found.out + found.err


def test_without_a_keyring_the_way_out_is_named(server):
    keyring.set_keyring(NoKeyring())
    with pytest.raises(InputError, match="environment variable"):
        connections.save(Connection(server.url, "Mine", in_keyring=True), KEY)
    assert connections.saved() == []


def test_damaged_connections_are_reported_and_not_overwritten(server):
    user_folder().mkdir()
    (user_folder() / "connections.json").write_text('[{"base_url": 7}]')
    with pytest.raises(StorageError, match="cannot be read"):
        connections.save(Connection(server.url))
    assert (user_folder() / "connections.json").read_text("utf-8") == '[{"base_url": 7}]'


def test_testing_a_connection_sends_a_greeting_and_says_what_is_wrong(cli, server):
    cli("connection", "add", "Mine", "--base-url", server.url, "--model", "small")
    assert cli("connection", "test", "Mine", "--json").json == {"works": True, "models": ["large", "small"]}
    assert [seen.text for seen in server.seen] == ["Reply with the one word OK."]
    server.behave = lambda _: error(401, "No.")
    assert "did not accept the key" in cli("connection", "test", "Mine").err

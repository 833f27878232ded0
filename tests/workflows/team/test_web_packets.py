"""Making a packet that is a web page. The page itself is tried in `tests/web`."""

import hmac
import json
import re
from base64 import b64decode
from hashlib import pbkdf2_hmac
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import samples
import team
from earwitness.store.project_file import get_value
from earwitness.workflows.project import Project
from earwitness.workflows.team.packets import making, merging

PASSPHRASE = "four unrelated words"


@pytest.fixture
def create(corpus, cli):
    samples.study(corpus)
    return lambda *options: cli("packet", "create", corpus.path, "Pilot", *options)


def contents(path):
    return json.loads(re.search(r'id="contents">(.*?)</script>', Path(path).read_text("utf-8"))[1])


def test_a_name_that_ends_in_html_makes_a_page_that_the_project_remembers(corpus, create):
    assert create("--rater", "Ana", "--out", "out/Ana.HTML").code == 0
    assert [each.name for each in Path("out").iterdir()] == ["Ana.HTML"]
    assert len(contents("out/Ana.HTML")["items"]) == 4
    assert [(sent.name, Path(sent.path).name) for sent in making.sent(corpus)] == [("Ana", "Ana.HTML")]


def test_everyone_gets_a_page_that_standard_primitives_open(create):
    made = create("--all", "--web", "--passphrase", PASSPHRASE, "--out", "out", "--json").json["packets"]
    assert [Path(each["file"]).name for each in made] == ["Pilot - Ana.html", "Pilot - Ben.html"]
    sealed = contents(made[1]["file"])
    assert set(sealed) == {"salt", "iterations", "locked"}
    key = pbkdf2_hmac("sha256", PASSPHRASE.encode(), b64decode(sealed["salt"]), 600_000)
    data = b64decode(sealed["locked"])
    assert json.loads(AESGCM(key).decrypt(data[:12], data[12:], None))["returned"]["packet"]["name"] == "Ben"
    assert sealed["salt"] != contents(made[0]["file"])["salt"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--rater", "Ana", "--out", "a.earwitness", "--passphrase", PASSPHRASE), "Only a packet for a browser"),
        (("--all", "--out", "folder", "--passphrase", PASSPHRASE), "Only a packet for a browser"),
        (("--rater", "Ana", "--out", "a.html", "--passphrase", "short" + " " * 9), "at least 12"),
        (("--rater", "Ana", "--out", "a.html", "--passphrase", ""), "is empty"),
        (("--rater", "Ana", "--out", "a.earwitness", "--web"), "must end in .html"),
        (("--all", "--out", "a.html"), "Add --web"),
        (("--rater", "Ana", "--out", "taken.html"), "already exists"),
    ],
)
def test_what_cannot_be_made_as_asked_is_not_made(corpus, create, options, cause):
    Path("taken.html").write_text("a report")
    before = set(Path().iterdir())
    outcome = create(*options)
    assert (outcome.code != 0, cause in outcome.err) == (True, True)
    assert (set(Path().iterdir()), making.sent(corpus), Path("taken.html").read_text()) == (before, [], "a report")


def test_the_page_itself_sent_back_is_told_from_a_transcript_and_says_what_to_ask_for(corpus, create, cli):
    create("--rater", "Ana", "--out", "a.html")
    Path("interview.html").write_text("<p>Q: Why?</p>")
    assert [merging.is_mergeable(corpus, Path(name)) for name in ("a.html", "interview.html")] == [True, False]
    assert "choose Send back" in cli("packet", "merge", corpus.path, "a.html").err


def test_an_encrypted_return_keeps_its_format_since_pages_that_are_out_cannot_be_updated(corpus):
    study = samples.study(corpus)
    with Project(team.hand_out(corpus, study, "Ana")) as opened:
        samples.rate(team.session_in(opened), 2)
        plain, packet = team.sent(opened, "plain").read_bytes(), opened.packet
    key = hmac.digest(get_value(corpus.db, "secret").encode(), f"work key {packet.id}".encode(), "sha256")
    line = f"Earwitness locked return 1 {packet.project} {packet.id}\n".encode()
    Path("locked").write_bytes(line + b"twelve bytes" + AESGCM(key).encrypt(b"twelve bytes", plain, None))
    team.merge(corpus, Path("locked"))
    assert team.answers(corpus, study) == [("2", "answered")]

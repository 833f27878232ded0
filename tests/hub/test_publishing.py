"""A lead's study on a hub: what goes there, what comes back, and what reaches it afterwards."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import hubs
import samples
import team
from earwitness.domain.errors import HubUnreachableError, InputError
from earwitness.domain.rating.rating import ANSWER_KEY
from earwitness.domain.team.hub_messages import Changes
from earwitness.hub import database, letters, publications
from earwitness.store.rating import raters
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies as stored_studies
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.project import check
from earwitness.workflows.studies import housekeeping as study_housekeeping
from earwitness.workflows.team import checks, housekeeping, roster
from earwitness.workflows.team.hub import leaving, overview, publishing, syncing
from earwitness.workflows.team.hub.lead_tokens import NoTokenError
from earwitness.workflows.verify import deciding
from hubs import Visitor, answering, published, sync


@pytest.fixture
def study(corpus):
    return samples.study(corpus)


@pytest.fixture
def ana(corpus, study, hub):
    visitor = Visitor(hub, published(corpus, study, hub)["Ana"])
    visitor.take()
    return visitor


def queue_of(project, study, name):
    return list(Queue(project.db, study.id, raters.find(project.db, name).id).states())


def test_each_link_has_its_own_queue_and_its_work_is_merged_once(corpus, study, hub):
    links = published(corpus, study, hub)
    assert list(links) == ["Ana", "Ben"]
    for score, (name, link) in enumerate(links.items(), 1):
        visitor = Visitor(hub, link)
        assert visitor.take() == queue_of(corpus, study, name)
        visitor.rate(realism=score)
    assert sync(corpus).added == 16
    assert sync(corpus).added == 0
    assert team.answers(corpus, study, "Ana") == [("1", "answered")] * 4
    assert team.answers(corpus, study, "Ben") == [("2", "answered")] * 4
    assert published(corpus, study, hub) == links
    assert check(corpus).problems == ()


def test_a_letter_sent_twice_is_stored_once_and_its_rows_in_another_are_merged_once(corpus, ana):
    first = answering(ana.items[0])
    assert [ana.post(first).json()["letters"] for _ in range(2)] == [1, 1]
    second = answering(ana.items[1])
    assert ana.post({name: first[name] + second[name] for name in first}).json()["letters"] == 2
    assert sync(corpus).added == 4


def test_work_from_the_hub_makes_no_new_packet(corpus, ana):
    ana.rate(ana.items[:2])
    sync(corpus)
    assert ana.offer()["edition"] == ana.edition


def test_the_hub_holds_no_origin_transcript_gold_answer_or_token(project, hub):
    marked = {"model": "MARK-model", "metadata": {"site": "MARK-site"}}
    samples.add(
        project, [samples.interview(f"MARK-{o}-{n}", o, **marked) for o in ("human", "generated") for n in range(6)]
    )
    study = samples.study(project)
    checks.set_up(project, study, gold=2)
    key = samples.RatingSession(project, study, ANSWER_KEY)
    while key.item:
        key.set_note("MARK-key")
        samples.rate(key)
    links = published(project, study, hub)
    assert len(Visitor(hub, links["Ana"]).take()) == 6
    held = hub.everything()
    assert b"What came next" in held
    secrets = [
        "MARK",
        "Pavel",
        ANSWER_KEY,
        hubs.TOKEN,
        project.db.value("SELECT value FROM project WHERE key = 'secret'"),
    ]
    assert [each for each in [*secrets, *map(hubs.token_in, links.values())] if each.encode() in held] == []
    assert [link for link in links.values() if hubs.token_in(link).encode() in project.db.connection.serialize()] == []


def test_the_lead_is_shown_what_leaves(corpus, study):
    assert leaving.of(corpus, study).points == [
        "The text of 4 items, as raters see it.",
        "The study's name, “Pilot”, and its rubric and guidelines.",
        "The names and the answers so far of Ana and Ben.",
    ]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows["ratings"][0].__setitem__(7, "9"), "is not on the scale"),
        (lambda rows: rows["ratings"][0].__setitem__(3, "origin"), "a question that the study does not ask"),
        (lambda rows: rows["steps"][0].__setitem__(2, "judge"), "makes no sense"),
        (lambda rows: rows["steps"][0].pop(), "cannot be read"),
        (lambda rows: rows.update(items=[["x"]]), "newer Earwitness"),
    ],
)
def test_a_bad_letter_is_refused_by_the_merge_and_holds_up_no_other(corpus, study, ana, spoil, cause):
    ana.rate(ana.items[:1], realism=1)
    bad = answering(ana.items[1])
    spoil(bad)
    ana.post(bad).raise_for_status()
    ana.rate(ana.items[2:3], realism=2)
    (warning,) = sync(corpus).warnings
    assert cause in warning
    assert sorted(team.answers(corpus, study)) == [("1", "answered"), ("2", "answered")]
    remark = overview.of(corpus, overview.on_hubs(corpus)[0]).holder("Ana").remark
    assert "Refused 1 part" in remark
    assert cause in remark
    assert "9" not in remark


def test_a_hub_cannot_pass_one_persons_work_off_as_anothers(corpus, study, hub, ana):
    ben = Visitor(hub, hubs.links_of(corpus)["Ben"])
    ben.take()
    ana.rate(ana.items[:1])
    hub.sql(f"UPDATE hub_letters SET edition = '{ben.edition}'")
    assert "made for someone else" in sync(corpus).warnings[0]
    assert team.answers(corpus, study) == []


def test_reassigning_reaches_the_hub_and_late_work_is_still_taken(corpus, study, hub, ana):
    ana.rate(ana.items[:1])
    sync(corpus)
    roster.reassign(corpus, study, "Ana", "Cy")
    sync(corpus)
    ana.rate(ana.items[1:2])
    first = ana.items[0]
    assert ana.take() == [first]
    assert Visitor(hub, hubs.links_of(corpus)["Cy"]).take() == queue_of(corpus, study, "Cy")
    assert sync(corpus).added == 2


def test_extending_reaches_the_hub(cli, corpus, ana):
    assert cli("study", "extend", corpus.path, "Pilot", "--items", 2).code == 0
    sync(corpus)
    assert len(ana.take()) == 6


def test_closing_stops_links_until_it_is_opened(corpus, ana):
    (publication,) = overview.on_hubs(corpus)
    ana.rate(ana.items[:1])
    publishing.set_closed(corpus, publication, True)
    assert sync(corpus).added == 2
    assert ana.post(answering(ana.items[1])).json() == {"error": "Your lead has closed this work."}
    assert b"What came next" not in ana.hub.everything()
    publishing.set_closed(corpus, publication, False)
    sync(corpus)
    ana.rate(ana.items[1:2])
    assert sync(corpus).added == 2


def test_a_backup_has_the_same_links_and_cannot_undo_a_revoking(corpus, hub, ana):
    ana.rate(ana.items[:1])
    with team.clone(corpus, "backup") as backup:
        publishing.replace_link(corpus, ana.offer()["share"], is_revoked=True)
        assert sync(corpus).added == 2
        assert sync(backup).added == 2
        assert hubs.links_of(backup) == hubs.links_of(corpus)
    assert ana.ask("GET", "share").status_code == 401


def test_a_new_link_goes_on_where_the_old_one_was(corpus, hub, ana):
    ana.rate(ana.items[:1])
    publishing.replace_link(corpus, ana.offer()["share"], is_revoked=False)
    sync(corpus)
    assert ana.ask("GET", "share").status_code == 401
    assert Visitor(hub, hubs.links_of(corpus)["Ana"]).offer()["letters"] == 1


def test_links_expire(corpus, study, hub, monkeypatch):
    ana = Visitor(hub, published(corpus, study, hub, days=2)["Ana"])
    assert ana.take()
    monkeypatch.setattr(publishing, "_DAY", -1)
    published(corpus, study, hub, days=2)
    assert ana.ask("GET", "share").json() == {"error": "This link has expired. Ask your lead."}
    published(corpus, study, hub, days=0)
    assert ana.take()


def test_an_erasure_says_so_until_it_has_reached_the_hub_and_the_notes_there(corpus, study, hub, ana):
    item = ana.items[0]
    words = ana.packet["items"][0]["panes"][0]["turns"][-1]["text"].split()[-1].rstrip(".")
    noted = answering(item)
    step = noted["steps"][0][0]
    noted["ratings"].append(["nnnnnnnnnnnnnnnnnnnn", step, item, "", 0, "", "answered", "1", f"It says {words}", "[]"])
    ana.post(noted).raise_for_status()
    source = stored_studies.source(corpus.db, item)
    plan = erasure_plan.plan_withdrawal(corpus, keys=[deciding.find(corpus, source.transcript).key])
    assert any(hub.url in holder for holder in plan.holders)
    with team.clone(corpus, "older") as older:
        erasing.erase(corpus, plan)
        pending = [f"An erasure or a deletion has not yet reached the hub at {hub.url}."]
        assert overview.not_yet_removed(corpus) == pending
        hub.kill()
        assert isinstance(*syncing.sync(corpus).failures.values(), HubUnreachableError)
        assert overview.not_yet_removed(corpus) == pending
        hub.start()
        assert words.encode() in hub.everything()
        sync(corpus)
        assert overview.not_yet_removed(corpus) == []
        assert "erasure that this copy of the project lacks" in str(*syncing.sync(older).failures.values())
    assert words.encode() not in hub.everything()
    if "://" not in hub.database:
        assert words.encode() not in Path(hub.database).read_bytes()
    assert item not in ana.take()


def test_deleting_a_rater_or_the_study_reaches_the_hub(corpus, hub, ana):
    ana.rate()
    sync(corpus)
    housekeeping.delete(corpus, "Ana")
    sync(corpus)
    assert ana.ask("GET", "share").status_code == 401
    assert hub.sql("SELECT count(*) FROM hub_letters") == [(0,)]
    assert b'"Ana"' not in hub.everything()
    study_housekeeping.delete(corpus, "Pilot")
    assert overview.not_yet_removed(corpus) == [f"A deleted study is still on the hub at {hub.url}."]
    sync(corpus)
    assert overview.on_hubs(corpus) == []
    assert hub.sql("SELECT count(*) FROM hub_publications") == [(0,)]


def test_taking_down_merges_first_and_old_links_never_work_again(corpus, study, hub, ana):
    ana.rate()
    assert publishing.take_down(corpus, overview.on_hubs(corpus)[0]).added == 8
    assert hub.sql("SELECT count(*) FROM hub_shares") == [(0,)]
    again = Visitor(hub, published(corpus, study, hub)["Ana"])
    assert again.take() == ana.items
    assert len(again.packet["returned"]["tables"]["steps"]) == 4
    assert ana.ask("GET", "share").status_code == 401


def test_a_hub_that_has_lost_letters_is_read_again_from_the_start(corpus, hub, ana):
    ana.rate(ana.items[:2])
    sync(corpus)
    hub.sql("DELETE FROM hub_letters")
    hub.sql("UPDATE hub_shares SET letters = 0, digest = ''")
    ana.rate(ana.items[2:])
    assert sync(corpus).added == 4
    ana.take()
    assert len(ana.packet["returned"]["tables"]["steps"]) == 4


def test_nothing_is_stored_for_a_wrong_token_or_a_second_hub(corpus, study, hub, monkeypatch):
    monkeypatch.setenv("EARWITNESS_HUB_TOKEN", "another")
    with pytest.raises(NoTokenError):
        published(corpus, study, hub)
    assert overview.on_hubs(corpus) == []
    assert publishing.log_in(hub.url, hubs.TOKEN)
    published(corpus, study, hub)
    with pytest.raises(InputError, match="Take it down from there first"):
        publishing.publish(corpus, study, f"http://127.0.0.1:{hub.port}/other")


def test_the_commands(cli, corpus, study, hub):
    assert cli("hub", "publish", corpus.path, "Pilot", "--hub", hub.url, "--dry-run", "--json").json["links"] == []
    assert "nothing on a hub" in cli("hub", "sync", corpus.path).err
    made = cli("hub", "publish", corpus.path, "pilot", "--hub", f"{hub.url}/", "--json")
    assert "The text of 4 items" in made.err
    assert [link["rater"] for link in made.json["links"]] == ["Ana", "Ben"]
    ana = Visitor(hub, made.json["links"][0]["url"])
    ana.rate(ana.take())
    synced = cli("hub", "sync", corpus.path, "--json").json
    assert (synced["added"], synced["conflicts"]) == (8, 0)
    assert "4 of 4 items" in cli("hub", "status", corpus.path).out
    assert len(cli("hub", "revoke", corpus.path, "Pilot", "--rater", "ben", "--json").json["links"]) == 1
    assert "is closed" in cli("hub", "close", corpus.path, "Pilot").out
    assert "is open" in cli("hub", "open", corpus.path, "Pilot").out
    assert "not yet reached the hub" in cli("erase", "transcript", corpus.path, "h0", "--yes").err
    assert cli("hub", "remove", corpus.path, "Pilot").code == 0
    assert cli("hub", "status", corpus.path, "--json").json == {"published": [], "warnings": []}


def test_taking_down_stops_before_deleting_work_that_was_not_merged(cli, corpus, study, hub):
    published(corpus, study, hub)
    with team.clone(corpus, "older") as older:
        cli("study", "extend", corpus.path, "Pilot", "--items", 2)
        sync(corpus)
        ana = Visitor(hub, hubs.links_of(corpus)["Ana"])
        ana.rate(ana.take())
        assert "older copy of the project" in cli("hub", "remove", older.path, "Pilot").err
        assert sync(corpus).added == 12
        assert cli("hub", "remove", older.path, "Pilot", "--anyway").code == 0


def test_revoking_from_a_backup_ends_a_link_that_was_renewed_since(corpus, hub, ana):
    share = ana.offer()["share"]
    with team.clone(corpus, "backup") as backup:
        publishing.replace_link(corpus, share, is_revoked=False)
        sync(corpus)
        renewed = Visitor(hub, hubs.links_of(corpus)["Ana"])
        publishing.replace_link(backup, share, is_revoked=True)
        sync(backup)
    assert renewed.ask("GET", "share").status_code == 401


def test_a_backup_does_not_revive_the_link_of_someone_revoked_and_deleted(corpus, ana):
    with team.clone(corpus, "backup") as backup:
        publishing.replace_link(corpus, ana.offer()["share"], is_revoked=True)
        sync(corpus)
        housekeeping.delete(corpus, "Ana")
        sync(corpus)
        sync(backup)
    assert ana.ask("GET", "share").status_code == 401


def test_a_letter_that_waits_for_a_change_of_terms_obeys_the_new_ones(corpus, hub, ana):
    posted = letters.Posted(ana.token, ana.edition, json.dumps({"edition": ana.edition, "tables": {}}).encode())
    (publication,) = overview.on_hubs(corpus)
    expired = syncing.terms_of(corpus.db, publication._replace(expires=1))
    with (
        closing(database.connect(hub.database)) as leads,
        closing(database.connect(hub.database)) as raters_own,
        ThreadPoolExecutor(1) as pool,
    ):
        with leads.transaction(is_writing=True) as transaction:
            publications.change(transaction, publication.id, Changes(expired))
            stored = pool.submit(letters.store, raters_own, [posted])
            while transaction.is_postgres and not hub.sql("SELECT 1 FROM pg_locks WHERE NOT granted"):
                assert not stored.done()
        assert "expired" in str(stored.result()[0])

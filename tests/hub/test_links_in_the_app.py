"""Raters and reviewers who open their link in the app."""

import pytest

import hubs
import samples
import team
from earwitness.domain.errors import HubUnreachableError, InputError
from earwitness.domain.team.crowd import Crowd
from earwitness.store.studies import studies as stored_studies
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.project import Project, check
from earwitness.workflows.team.hub import linked, overview, publishing
from earwitness.workflows.team.packets import making
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import deciding
from hubs import Visitor, published, sync


@pytest.fixture
def study(corpus):
    return samples.study(corpus)


@pytest.fixture
def link(corpus, study, hub):
    return published(corpus, study, hub)["Ana"]


def rate(packet, *scores):
    session = team.session_in(packet)
    for score in scores:
        samples.rate(session, score)
    return session


def scores(project, study):
    return sorted(value for value, status in team.answers(project, study, "Ana") if status == "answered")


def withdraw(project, name):
    erasing.erase(project, erasure_plan.plan_withdrawal(project, keys=[deciding.find(project, name).key]))


def test_work_goes_on_through_an_outage_and_a_file_doubles_nothing(corpus, study, hub, link):
    with Project(linked.open_link(link)) as packet:
        rate(packet, 1)
        assert linked.exchange(packet) == linked.Standing()
        hub.kill()
        assert linked.open_link(link) == packet.path
        rate(packet, 2, 3).undo()
        standing = linked.exchange(packet)
        assert (standing.waiting, type(standing.problem)) == (2, HubUnreachableError)
        team.merge(corpus, team.sent(packet, "last resort"))
        hub.start()
        assert linked.exchange(packet) == linked.Standing()
        assert linked.exchange(packet) == linked.Standing()
    assert hub.sql("SELECT count(*) FROM hub_letters") == [(2,)]
    synced = sync(corpus)
    assert (synced.added, synced.warnings, synced.conflicts) == (0, [], 0)
    assert scores(corpus, study) == ["1", "2"]


def test_work_from_a_browser_is_there_and_can_be_changed(corpus, study, hub, link):
    elsewhere = Visitor(hub, link)
    elsewhere.rate(elsewhere.take()[:1], realism=1)
    with Project(linked.open_link(link)) as packet:
        elsewhere.rate(elsewhere.items[1:2], realism=2)
        linked.exchange(packet)
        session = team.session_in(packet)
        assert (session.tally.done, session.position) == (2, 3)
        session.go_to(1)
        session.move_cursor(0)
        session.answer(4)
        linked.exchange(packet)
        assert check(packet).problems == ()
    assert sync(corpus).conflicts == 0
    assert scores(corpus, study) == ["2", "4"]


def test_a_new_packet_keeps_unsent_work_and_drafts(cli, corpus, study, link):
    with Project(path := linked.open_link(link)) as packet:
        cli("study", "extend", corpus.path, "Pilot", "--items", 2)
        sync(corpus)
        assert linked.exchange(packet).is_replaced
        rate(packet, 1).answer(2)
        with pytest.raises(InputError, match="open in another window"):
            linked.move_on(path.parent)
    with Project(linked.move_on(path.parent)) as packet:
        session = team.session_in(packet)
        assert (session.tally.done, session.tally.total, session.position) == (1, 6, 2)
        assert [answer.value for answer in session.answers.values()] == [2]
        assert linked.exchange(packet) == linked.Standing()
    assert sync(corpus).added == 2


def test_an_erasure_reaches_the_packet_and_work_from_before_it_is_not_asked_for_twice(corpus, study, hub, link):
    with Project(path := linked.open_link(link)) as packet:
        session = rate(packet, 1)
        words = session.item.view.turns[-1].text.split()[-1]
        withdraw(corpus, stored_studies.source(corpus.db, session.item.id).transcript)
        sync(corpus)
        assert linked.exchange(packet).has_erased_text
    with Project(linked.move_on(path.parent)) as packet:
        assert team.session_in(packet).tally.total == 2
    assert [file for file in path.parent.rglob("*") if file.is_file() and words.encode() in file.read_bytes()] == []
    sync(corpus)
    with Project(linked.move_on(path.parent)) as packet:
        tally = team.session_in(packet).tally
        assert (tally.done, tally.total) == (1, 3)


def test_what_a_hub_has_lost_is_sent_again(corpus, study, hub, link):
    with Project(linked.open_link(link)) as packet:
        rate(packet, 1, 2)
        linked.exchange(packet)
        hub.sql("DELETE FROM hub_publications")
        assert published(corpus, study, hub)["Ana"] == link
        assert linked.exchange(packet).problem is None
    assert sync(corpus).added == 4


def test_a_revoked_link_says_so_and_keeps_the_work(corpus, hub, link):
    with Project(linked.open_link(link)) as packet:
        publishing.replace_link(corpus, Visitor(hub, link).offer()["share"], is_revoked=False)
        sync(corpus)
        rate(packet, 1)
        standing = linked.exchange(packet)
        assert standing.waiting == 1
        assert "does not work" in str(standing.problem)
        assert linked.open_link(hubs.links_of(corpus)["Ana"]) == packet.path
        assert linked.exchange(packet).waiting == 0
    assert sync(corpus).added == 2


def test_a_crowds_link_is_for_a_browser(corpus, study, hub):
    with pytest.raises(InputError, match="in a browser"):
        linked.open_link(published(corpus, study, hub, crowd=Crowd(2))["crowd"])


def names_in(packet):
    return [summary.id for summary in browsing.each_summary(packet)]


def test_reviewers_take_batch_after_batch_and_no_transcript_twice(corpus, hub):
    publishing.deal(corpus, ["Ana", "Ben"], hub.url, batch=1)
    folders = {name: linked.open_link(link).parent for name, link in hubs.links_of(corpus).items()}
    seen = []
    while folders:
        for name, folder in list(folders.items()):
            with Project(next(folder.glob("*.earwitness"))) as packet:
                (transcript,) = names_in(packet)
                seen.append(transcript)
                samples.retype(packet, transcript, 1, f"Corrected by {name}.", name)
                samples.decide(packet, transcript, person=name)
            try:
                linked.move_on(folder)
            except linked.NothingWaitsError:
                del folders[name]
        assert sync(corpus).warnings == []
    assert sorted(seen) == sorted(names_in(corpus))
    assert [each.progress for each in overview.of(corpus, overview.on_hubs(corpus)[0]).holders] == [
        "6 transcripts returned"
    ] * 2
    assert browsing.turns(corpus, deciding.find(corpus, seen[0]).revision)[1].text == "Corrected by Ana."
    assert hub.sql("SELECT count(*) FROM hub_contents") == [(0,)]


def test_what_a_reviewer_leaves_undecided_is_dealt_again(corpus, hub):
    publishing.deal(corpus, ["Ana"], hub.url, batch=12)
    path = linked.open_link(hubs.links_of(corpus)["Ana"])
    with Project(path) as packet:
        samples.decide(packet, "h0")
    with pytest.raises(linked.NothingWaitsError):
        linked.move_on(path.parent)
    sync(corpus)
    with Project(linked.move_on(path.parent)) as packet:
        assert sorted(names_in(packet)) == sorted(set(names_in(corpus)) - {"h0"})


def test_revoking_frees_the_batches_that_a_reviewer_has_not_taken(corpus, hub):
    publication, _ = publishing.deal(corpus, ["Ana"], hub.url, batch=2)
    linked.open_link(hubs.links_of(corpus)["Ana"])
    assert len(making.undealt(corpus, False)) == 6
    publishing.replace_link(corpus, overview.of(corpus, publication).holder("Ana").link.share, is_revoked=True)
    sync(corpus)
    assert len(making.undealt(corpus, False)) == 10


def test_an_erasure_takes_a_batch_back(corpus, hub):
    publishing.deal(corpus, ["Ana"], hub.url, batch=12)
    words = browsing.turns(corpus, deciding.find(corpus, "h0").revision)[1].text.split()[-1].encode()
    with Project(path := linked.open_link(hubs.links_of(corpus)["Ana"])) as packet:
        samples.retype(packet, "h0", 0, "Corrected.")
        samples.decide(packet, "h1")
        linked.exchange(packet)
        withdraw(corpus, "h0")
        sync(corpus)
        assert words not in hub.everything()
        assert linked.exchange(packet).has_erased_text
    with pytest.raises(linked.NothingWaitsError):
        linked.move_on(path.parent)
    assert not path.exists()
    sync(corpus)
    with Project(linked.move_on(path.parent)) as packet:
        assert len(names_in(packet)) == 10


def test_a_packet_that_the_hub_has_forgotten_gives_way_and_leaves_its_work_in_a_file(corpus, hub):
    publishing.deal(corpus, ["Ana"], hub.url, batch=2)
    path = linked.open_link(hubs.links_of(corpus)["Ana"])
    publishing.take_down(corpus, overview.on_hubs(corpus)[0])
    publishing.deal(corpus, ["Ana"], hub.url, batch=2)
    with Project(linked.open_link(hubs.links_of(corpus)["Ana"])) as packet:
        samples.decide(packet, names_in(packet)[0])
        standing = linked.exchange(packet)
        assert (standing.waiting, standing.is_replaced) == (1, True)
    with Project(linked.move_on(path.parent)) as packet:
        (file,) = path.parent.glob("*.earwitness-return")
        assert str(file) in linked.exchange(packet).cautions[0]
    assert team.merge(corpus, file).added == 1


def test_a_lost_letter_is_noticed_though_another_device_has_made_up_the_count(corpus, study, hub, link):
    with Project(linked.open_link(link)) as packet:
        rate(packet, 1, 2)
        linked.exchange(packet)
        hub.sql("DELETE FROM hub_letters")
        hub.sql("UPDATE hub_shares SET letters = 0, digest = ''")
        elsewhere = Visitor(hub, link)
        elsewhere.rate(elsewhere.take()[3:], realism=4)
        linked.exchange(packet)
    sync(corpus)
    assert scores(corpus, study) == ["1", "2", "4"]

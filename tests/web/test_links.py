"""Raters and crowds at a hub's link, in a real browser."""

import pytest

import coded
import hubs
import team
import web_studies
from browsing import NO_STORAGE, PHONE
from earwitness.domain.team.crowd import Crowd
from earwitness.store.studies import studies as stored_studies
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.team.hub import payments, publishing
from earwitness.workflows.verify import deciding
from hubs import published, sync
from web_studies import scores

ARRIVED = "All of your submitted work has arrived"
KEPT = """async () => {
    const [{ name }] = await indexedDB.databases();
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open(name));
    return result(database.transaction("trial").objectStore("trial").get("kept")).finally(() => database.close());
}"""


@pytest.fixture
def study(project):
    return web_studies.realism(project)


@pytest.fixture
def link(project, study, hub):
    return published(project, study, hub)["Ana"]


def rate(tab, *scores):
    for score in scores:
        tab.press(str(score), "1", "Enter")


def arrive(tab):
    tab.look_again()
    tab.wait_for(ARRIVED)


def test_work_arrives_by_itself_and_goes_on_at_another_device(project, study, link, browse):
    tab = browse(link).start()
    rate(tab, 1, 2)
    tab.press("Ctrl+Z")
    tab.wait_for(ARRIVED)
    phone = browse(link, **PHONE).start()
    assert phone.where == "2 of 4"
    assert phone.text(".arrival") == f"{ARRIVED}."
    rate(phone, 3, 4, 1)
    phone.wait_for("You can close this page")
    assert phone.violations() == []
    tab.look_again()
    tab.wait_for("from another device")
    synced = sync(project)
    assert (synced.warnings, synced.conflicts) == ([], 0)
    assert scores(project, study) == [1, 3, 4, 1]


def test_work_goes_on_through_an_outage_even_after_a_reload(project, study, hub, link, browse):
    tab = browse(link).start()
    tab.page.evaluate("navigator.serviceWorker.ready")
    rate(tab, 1)
    arrive(tab)
    hub.kill()
    rate(tab, 2)
    tab.wait_for("Not yet arrived: your work on 1 item.")
    tab.reload()
    assert (tab.where, tab.was_warned) == ("3 of 4", True)
    rate(tab, 3)
    tab.wait_for("Not yet arrived: your work on 2 items.")
    assert tab.violations() == []
    assert team.merge(project, tab.send_back()).added == 6
    hub.start()
    arrive(tab)
    assert hub.sql("SELECT count(*) FROM hub_letters") == [(2,)]
    synced = sync(project)
    assert (synced.added, synced.warnings) == (0, [])
    assert scores(project, study) == [1, 2, 3, None]


def test_a_hub_that_has_lost_everything_is_sent_it_again(project, study, hub, link, browse):
    tab = browse(link).start()
    rate(tab, 1, 2)
    arrive(tab)
    hub.sql("DELETE FROM hub_publications")
    published(project, study, hub)
    tab.reload()
    assert tab.where == "3 of 4"
    arrive(tab)
    assert sync(project).added == 4


def test_more_items_are_offered_and_a_draft_survives(cli, project, study, link, browse):
    tab = browse(link).start()
    rate(tab, 1)
    tab.press("2")
    cli("study", "extend", project.path, "Pilot", "--items", 2)
    sync(project)
    tab.look_again()
    with tab.page.expect_navigation():
        tab.button("Load them").click()
    tab.wait_for("2 of 6")
    tab.press("1", "Enter")
    arrive(tab)
    assert sync(project).warnings == []
    assert scores(project, study)[:3] == [1, 2, None]


def test_an_erasure_leaves_the_page_and_passages_from_before_it_stay_on_their_words(project, hub, browse):
    records = [coded.interview(name, "Zebedee Quux came. The rent rose.") for name in "ab"]
    study = coded.study(project, records)
    tab = browse(published(project, study, hub)["Ana"]).start()
    arrive(tab)
    first = RatingSession(project, study, "Ana").item.id
    key = deciding.find(project, stored_studies.source(project.db, first).transcript).key
    erasing.erase(project, erasure_plan.plan_redaction(project, key, ["Zebedee Quux"], everywhere=True))
    sync(project)
    with tab.page.expect_navigation():
        tab.page.mouse.dblclick(*tab.middle_of("rent"))
        tab.press("1", "Enter")
        tab.look_again()
    tab.wait_for("1 of 1")  # The other is held out, until the project has moved its passage.
    assert "Zebedee" not in tab.page.content() + tab.page.evaluate(KEPT)
    assert sync(project).added == 1
    assert [words for words, *_ in web_studies.quotations(project, study)] == ["rent"]
    tab.reload()
    assert tab.where == "2 of 2"
    arrive(tab)
    assert hub.sql("SELECT count(*) FROM hub_letters WHERE body IS NOT NULL") == [(0,)]


def test_a_revoked_link_loses_its_text_and_can_send_back_what_had_not_arrived(project, study, hub, link, browse):
    tab = browse(link).start()
    arrive(tab)
    publishing.replace_link(project, hubs.Visitor(hub, link).offer()["share"], is_revoked=True)
    sync(project)
    rate(tab, 2)
    tab.wait_for("Your work on 1 item has not arrived")
    assert "What came next" not in tab.page.content() + tab.page.evaluate(KEPT)
    assert team.merge(project, tab.send_back()).added == 2
    assert "does not work" in browse(link).text("main")
    assert "43 more characters" in browse(link[:-1]).text("main")


def test_a_worker_consents_rates_and_gets_the_code(project, study, hub, browse):
    consent = "<b>May we?</b>\n\n<img src=x onerror=alert(1)>"
    door = published(project, study, hub, crowd=Crowd(2, 1, consent, "<C0DE>"))["crowd"]
    address = door.replace("#", "?PROLIFIC_PID=5f1a&STUDY_ID=9&SESSION_ID=0123456789#")
    tab = browse(address, **PHONE)
    assert tab.texts(".consent p") == consent.split("\n\n")
    assert tab.violations() == []
    assert hub.sql("SELECT count(*) FROM hub_shares WHERE role = 'worker'") == [(0,)]
    tab.click("I agree")
    rate(tab.start(), 1)
    arrive(tab)
    assert browse(address, beside=tab).where == "2 of 2"
    elsewhere = browse(address)
    elsewhere.click("I agree")
    elsewhere.start().press("S")
    assert elsewhere.text(".completion") == ""
    elsewhere.press("Enter")
    rate(elsewhere, 2)
    elsewhere.wait_for("<C0DE>")
    sync(project)
    assert [(each.worker_id, each.status, each.got_code) for each in payments.of(project, study)] == [
        ("5f1a", "finished", True)
    ]


def test_mturks_parameters_a_preview_and_a_missing_id(project, study, hub, browse):
    door = published(project, study, hub, crowd=Crowd(2, 1))["crowd"]
    assert browse(f"{door}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=h").texts("button") == []
    turk = browse(f"{door}?assignmentId=3XYZ3XYZ3XYZ&hitId=h&workerId=A1B2", script=NO_STORAGE)
    turk.click("I agree")
    turk.click("Go on without saving")
    rate(turk.start(), 1)
    arrive(turk)
    typed = browse(door.replace("#", "?PROLIFIC_PID={{%PROLIFIC_PID%}}#"))
    typed.click("I agree")
    typed.wait_for("Type your worker id first")
    typed.page.get_by_label("Your worker id").fill("a1b2")
    typed.click("I agree")
    typed.wait_for("already begun")
    typed.page.get_by_label("Your worker id").fill("other")
    typed.click("I agree")
    typed.start()
    hub.kill()
    rate(typed, 2, 3)
    typed.wait_for("Not yet arrived")
    assert team.merge(project, typed.send_back()).added == 4
    hub.start()
    arrive(typed)
    assert sync(project).added == 2
    assert {each.worker_id: each.items_done for each in payments.of(project, study)} == {"other": 2, "A1B2": 1}


def test_a_reviewers_link_says_that_it_is_for_the_app(project, study, hub, browse):
    publishing.deal(project, ["Cy"], hub.url)
    assert "Open a link" in browse(hubs.links_of(project)["Cy"]).text("main")


def test_a_packet_that_the_hub_has_forgotten_gives_way_and_offers_its_work(project, study, hub, link, browse):
    tab = browse(link).start()
    rate(tab, 1)
    arrive(tab)
    erased = RatingSession(project, study, "Ana")
    erased.go_to(4)
    key = deciding.find(project, stored_studies.source(project.db, erased.item.id).transcript).key
    hub.sql("DELETE FROM hub_publications")
    erasing.erase(project, erasure_plan.plan_withdrawal(project, keys=[key]))
    published(project, study, hub)
    tab.reload()
    tab.wait_for("has forgotten your last packet")
    assert "What came next" not in tab.page.evaluate(KEPT)
    assert team.merge(project, tab.send_back()).added == 2
    sync(project)
    tab.reload()
    tab.click("Go on")
    tab.wait_for("2 of 3")


def test_a_typed_id_is_asked_about_and_a_share_that_has_ended_leads_back_to_the_door(project, study, hub, browse):
    door = published(project, study, hub, crowd=Crowd(2, 1))["crowd"]
    first = browse(door)
    first.page.get_by_label("Your worker id").fill("first")
    first.click("I agree")
    first.start()
    second = browse(door, beside=first)
    second.wait_for("Is your id first?")
    second.click("someone else")
    second.wait_for("I agree")
    hub.sql("DELETE FROM hub_shares WHERE role = 'worker'")
    second.reload()
    second.click("Yes, go on")
    second.click("Try again")
    second.wait_for("I agree")


def test_work_that_an_erasure_has_emptied_from_the_hub_is_not_sent_again(project, study, hub, link, browse):
    tab = browse(link).start()
    rate(tab, 1)
    arrive(tab)
    erasing.erase(project, erasure_plan.plan_withdrawal(project, keys=[deciding.find(project, "h0").key]))
    sync(project)
    with tab.page.expect_navigation():
        tab.look_again()
    tab.wait_for(ARRIVED)
    assert hub.sql("SELECT body FROM hub_letters") == [(None,)]

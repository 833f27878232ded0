"""A web packet loses nothing: not when the browser is killed, nor to a second tab, nor when it cannot store."""

import gzip
import json
import os
import signal
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import Error

import browsing
import coded
import samples
import team
import web_studies
from browsing import web_packet
from earwitness.domain.errors import InputError
from earwitness.domain.studies.study import RevealPolicy
from earwitness.workflows.project import Project
from earwitness.workflows.rating import study_ratings
from web_studies import quotations, standing

PASSPHRASE = "four unrelated words here"
LABELS = {1: "Artificial", 2: "Doubtful", 3: "Plausible", 4: "Lifelike"}
# While `window.isFull`, the browser aborts each write, as it does when it has no room.
FILLS_UP = """
const add = IDBObjectStore.prototype.add;
IDBObjectStore.prototype.add = function (...given) {
    if (window.isFull) throw new DOMException("No room", "QuotaExceededError");
    return add.apply(this, given);
};"""
# Each write is acknowledged this much later, as on a slow disk.
SLOW_DISK = """
const { set } = Object.getOwnPropertyDescriptor(IDBTransaction.prototype, "oncomplete");
Object.defineProperty(IDBTransaction.prototype, "oncomplete", {
    set(done) { set.call(this, () => (window.release = done, window.isHeld || setTimeout(done, 40))); },
});"""


@pytest.fixture
def study(project):
    return web_studies.realism(project, items=12)


def scores(project, study):
    return [each.get("realism") for each in standing(project, study)]


@pytest.mark.skipif(os.name == "nt", reason="it kills a group of processes")
def test_killing_the_browser_loses_no_acknowledged_answer(project, study, chromium, tmp_path):
    path = web_packet(project, study)
    random = Random(1)
    given = []

    def opened():
        profile = chromium.browser_type.launch_persistent_context(
            tmp_path / "profile", **browsing.options(), offline=True
        )
        return profile, browsing.Tab(profile, path)

    for sitting in range(4):
        profile, tab = opened()
        if not sitting:
            tab.start()
        else:
            assert (tab.where, tab.text(".status")) == (f"{len(given)} of 12", f"✓ {LABELS[given[-1]]}")
            tab.press("1", "Enter")
        about = profile.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
        (leader,) = (each["id"] for each in about if each["type"] == "browser")
        group = os.getpgid(leader)
        assert group != os.getpgid(0)
        given += [random.randint(1, 4), random.randint(1, 4)]
        tab.press(str(given[-2]), "1", "Enter", str(given[-1]))
        os.killpg(group, signal.SIGKILL)
        with pytest.raises(Error):
            tab.page.wait_for_timeout(20_000)
        profile.close()
    profile, tab = opened()
    tab.press("1", "Enter")
    team.merge(project, tab.send_back())
    profile.close()
    assert scores(project, study) == [*given, None, None, None, None]


def test_the_screen_moves_only_once_the_browser_has_stored_the_answer(project, study, browse):
    tab = browse(web_packet(project, study), script=SLOW_DISK).start()
    tab.press("3", "1")
    tab.page.evaluate("window.isHeld = true; window.release = null")
    tab.press("Enter", waiting=False)
    tab.page.wait_for_function("() => window.release")
    assert tab.where == "1 of 12"
    tab.page.evaluate("window.isHeld = false; window.release()")
    tab.rest()
    assert (tab.where, tab.outcome) == ("2 of 12", "Saved")


def test_keys_pressed_while_the_disk_is_busy_mean_what_they_would_have_meant(project, browse):
    study = web_studies.every_scale(project)
    tab = browse(web_packet(project, study), script=SLOW_DISK).start()
    tab.press("1", "4", "9", "Backspace", "2", "Enter", "2", "Enter", *"SEA", "Enter", "Enter", waiting=False)
    tab.press("3", "1", *"SO", "Space", *"FX", "Enter", "2", waiting=False)
    tab.rest()
    team.merge(project, tab.send_back())
    assert standing(project, study)[0] == (
        {"usable": 1, "warmth": 42, "moods": ("angry",), "places": ("sea",)}
        | {"depth@2": "deep", "depth@4": "shallow", "why": "so fx"}
    )


def test_a_second_click_while_the_disk_is_busy_does_not_answer_the_next_question(project, study, browse):
    tab = browse(web_packet(project, study), script=SLOW_DISK).start()
    tab.button("Plausible").evaluate("(option) => { option.click(); option.click(); }")
    tab.rest()
    assert tab.page.locator(".status").all_text_contents() == ["✓ Plausible", ""]


def test_a_key_held_down_answers_once(project, study, browse):
    tab = browse(web_packet(project, study)).start()
    for _ in range(3):
        tab.page.keyboard.down("1")
        tab.rest()
    assert tab.page.locator(".status").all_text_contents() == ["✓ Artificial", ""]


def test_words_still_being_typed_outlive_a_crash(project, browse):
    study = coded.study(project)
    path = web_packet(project, study)
    tab = browse(path, script=SLOW_DISK).start()
    tab.press("J", "1", "M")
    tab.page.evaluate("window.release = null")
    tab.page.keyboard.insert_text("half a mem")
    tab.page.wait_for_function("() => window.release")
    again = browse(path, beside=tab)
    again.page.wait_for_selector("header")
    again.press("Enter")
    team.merge(project, again.send_back())
    assert quotations(project, study) == [("How was the move?", "Money", "half a mem")]


def test_undo_and_the_place_in_a_long_item_outlive_a_restart(project, browse):
    long = " ".join(f"Sentence {number} of a long answer." for number in range(400))
    study = coded.study(project, [coded.interview("a", long)])
    tab = browse(web_packet(project, study)).start()
    tab.press("J", "1", "Escape", "Space", "Space", "Space")
    tab.page.wait_for_function("() => Object.values(localStorage).join().includes('\"turn\":2')")
    tab.page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
    before = tab.middle_of("Sentence 90 ")[1]
    speaker = tab.page.locator(".participant .speaker").first.bounding_box()
    assert speaker["y"] == pytest.approx(tab.page.locator(".pane").bounding_box()["y"], abs=1)
    tab.reload()
    assert tab.was_warned  # that some work is in no returned file
    assert tab.middle_of("Sentence 90 ")[1] == pytest.approx(before, abs=26)  # a line
    tab.press("Ctrl+Z")
    assert (tab.outcome, tab.page.locator("mark.own").count()) == ("Undid your last change to Codes.", 0)


def test_two_tabs_add_to_each_others_work(project, study, browse):
    path = web_packet(project, study)
    first = browse(path).start()
    second = browse(path, beside=first).start()
    first.press("3", "F")
    second.press("Down", "2", "N")
    second.type("from the second")
    first.press("N")
    first.type("from the first")
    second.press("Enter", "Enter", "4", "1", "Enter")
    first.press("Enter", "Enter")  # on the item that the second has submitted
    first.press("Right", "2", "2", "Enter")
    team.merge(project, second.send_back())
    assert standing(project, study)[:4] == [
        {"realism": 3, "guess": "generated", "": (True, "from the second / from the first")},
        {"realism": 4, "guess": "human"},
        {"realism": 2, "guess": "generated"},
        {},
    ]


def test_an_answer_over_another_tabs_says_so_and_is_no_conflict(project, study, browse):
    path = web_packet(project, study)
    first = browse(path).start()
    second = browse(path, beside=first).start()
    first.press("3", "1", "Enter")
    second.press("4")
    assert second.outcome == "Saved in place of the answer from another tab."
    assert team.merge(project, first.send_back()).conflicts == 0
    assert scores(project, study)[0] == 4


def test_two_tabs_keep_each_others_passages(project, browse):
    study = coded.study(project)
    path = web_packet(project, study)
    first = browse(path).start()
    second = browse(path, beside=first).start()
    first.press("J", "1")
    second.press("J", "J", "2")
    first.press("Enter")
    second.press("J", "3")
    team.merge(project, first.send_back())
    assert [code for _, code, _ in quotations(project, study)] == ["Money", "Rent", "Family"]


@pytest.mark.parametrize(
    "script",
    [
        "Object.defineProperty(window, 'indexedDB', { value: undefined })",
        "IDBFactory.prototype.open = () => { throw new DOMException('Blocked', 'SecurityError'); }",
        "IDBObjectStore.prototype.put = function () { this.transaction.abort(); }",
    ],
)
def test_a_browser_that_will_not_store_says_so_before_any_work_and_can_still_send(project, study, browse, script):
    tab = browse(web_packet(project, study), script=script)
    assert tab.text("h1") == "This browser will not save your work"
    tab.click("Go on without saving")
    tab.start().press("3", "1", "Enter")
    assert "not saving" in tab.text(".notice")
    assert tab.outcome == "Kept until this page closes"
    team.merge(project, tab.send_back())
    assert scores(project, study)[0] == 3


def test_a_refused_answer_stays_on_the_screen_and_earlier_ones_can_still_be_sent(project, study, browse):
    tab = browse(web_packet(project, study), script=FILLS_UP).start()
    tab.press("3", "1", "Enter", "4", "1")
    tab.page.evaluate("window.isFull = true")
    tab.press("Enter")
    assert "no room left" in tab.text("dialog")
    assert (tab.where, tab.outcome) == ("2 of 12", "Not saved")
    team.merge(project, tab.send_back())
    assert scores(project, study)[:2] == [3, None]
    tab.page.evaluate("window.isFull = false")
    tab.press("Enter")
    team.merge(project, tab.send_back())
    assert scores(project, study)[:2] == [3, 4]


def test_a_judge_is_not_shown_unless_that_can_be_recorded(project, browse, cli, server):
    study = web_studies.judged(project, web_studies.realism(project, reveal=RevealPolicy.FROM_START), cli, server)
    tab = browse(web_packet(project, study), script=FILLS_UP).start()
    assert tab.text(".judge").startswith("Judge: ")
    tab.page.evaluate("window.isFull = true")
    tab.press("Right")
    assert "Judge:" not in tab.text("main")
    assert "No judge has scored" not in tab.text("main")


def test_comparing_after_the_last_item_keeps_the_blind_answers(project, browse, cli, server):
    study = web_studies.judged(project, web_studies.realism(project, reveal=RevealPolicy.AFTER_LAST), cli, server)
    tab = browse(web_packet(project, study)).start()
    tab.press(*["3", "1", "Enter"] * 4, "Left")
    assert "Judge" not in tab.text("body")
    tab.press("Right")
    tab.click("Compare with the judge")
    assert "it reads so" in tab.text(".reason").lower()
    tab.press("Up", "2")
    team.merge(project, tab.send_back())
    rows = [row for row in study_ratings.rows(project, study) if (row.rater, row.criterion) == ("Ana", "realism")]
    assert sorted((row.value, row.saw) for row in rows) == [("2", "judge"), *[("3", "")] * 4]


@pytest.mark.parametrize("passphrase", ["", PASSPHRASE])
def test_a_returned_file_resumes_on_another_computer_with_its_draft(project, study, browse, passphrase):
    path = web_packet(project, study, passphrase=passphrase)

    def computer():
        tab = browse(path)
        return tab.unlock(passphrase) if passphrase else tab

    home = computer().start()
    home.press("1", "1", "Enter", "S", "2")
    early = home.send_back()
    office = computer()
    office.button("Start").wait_for()
    office.load(early)
    assert (office.outcome, office.where) == ("Loaded: 1 item submitted in all.", "3 of 12")
    office.press("1", "Enter", "3", "1", "Enter", "4")
    late = office.send_back()
    office.load(early)
    assert office.outcome == "Everything in that file was already here."
    home.load(late)
    home.press("1", "Enter")
    merged = team.merge(project, home.send_back(), early, late, early)
    assert (scores(project, study)[:6], merged.conflicts) == ([1, None, 2, 3, 4, None], 0)


def test_different_answers_from_two_computers_are_both_kept_and_the_rater_can_choose(project, study, browse):
    path = web_packet(project, study)
    home, office = browse(path).start(), browse(path).start()
    home.press("1", "1", "Enter")
    office.press("4", "1", "Enter")
    home.load(office.send_back())
    assert team.merge(project, home.send_back()).conflicts == 1
    home.press("Left", "4")
    assert team.merge(project, home.send_back()).conflicts == 0
    assert scores(project, study)[0] == 4


def test_work_done_in_the_window_goes_on_in_a_browser(project, study, browse):
    with Project(team.hand_out(project, study, "Ana")) as packet:
        samples.rate(team.session_in(packet), 2)
        team.merge(project, team.sent(packet, "first"))
    tab = browse(web_packet(project, study))
    assert "of which you have rated 1" in tab.text(".lead")
    tab.start().press("Ctrl+Z", "4", "Enter")
    assert team.merge(project, tab.send_back()).conflicts == 0
    assert scores(project, study)[:2] == [4, None]


def test_a_wrong_or_damaged_file_loads_nothing(project, study, browse):
    theirs = browse(web_packet(project, study, "Ben", file="ben.html")).start()
    theirs.press("1", "1", "Enter")
    path = web_packet(project, study)
    tab = browse(path).start()
    tab.press("3")
    own = tab.send_back().read_bytes()
    Path("cut").write_bytes(own[:-9])
    Path("empty").write_bytes(b"")
    for file, why in [
        (theirs.send_back(), "another packet, for “Ben”"),
        *((f, "damaged") for f in ("cut", "empty", path)),
    ]:
        tab.load(file)
        assert why in tab.text("dialog")
        tab.click("Close")
    assert team.merge(project, tab.send_back()).added == 0


def test_work_is_removed_from_a_browser_only_once_it_is_in_a_file(project, study, browse):
    path = web_packet(project, study)
    tab = browse(path).start()
    other = browse(path, beside=tab).start()
    tab.press("3", "1", "Enter")
    other.click("More")
    other.click("Remove my work")
    assert "Choose Send back first" in other.text("dialog")
    tab.send_back()
    tab.click("More")
    tab.click("Remove my work")
    tab.button("Remove").click()
    tab.button("Start").wait_for()
    other.click("Close")
    other.press("4")
    assert other.outcome == "Not saved"


def test_work_that_packs_too_well_to_be_trusted_still_merges_and_loads(project, study, browse):
    path = web_packet(project, study)
    tab = browse(path).start()
    tab.press("N", "A", "Enter", "N", "B", "Enter")
    given = json.loads(gzip.decompress(tab.send_back().read_bytes()))
    given["tables"]["ratings"][0][8] = "a" * 17_000_000  # a note that was then replaced
    Path("long").write_bytes(gzip.compress(json.dumps(given).encode()))
    with pytest.raises(InputError, match="unpacks to over"):
        team.merge(project, Path("long"))
    second = browse(path)
    second.load("long")
    team.merge(project, returned := second.send_back())
    assert standing(project, study)[0] == {"": (False, "ab")}
    third = browse(path)
    third.load(returned)
    assert third.page.get_by_label("Note").input_value() == "ab"

"""A web packet loses nothing: not when the browser is killed, nor to a second tab, nor when it cannot store."""

import json
import os
import signal
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import Error

import browsing
import coded
import team
import web_studies
from browsing import FILLS_UP, NO_STORAGE, SLOW_DISK, web_packet
from earwitness.domain.studies.study import RevealPolicy
from earwitness.workflows.rating import study_ratings
from web_studies import quotations, scores, standing

LABELS = {1: "Artificial", 2: "Doubtful", 3: "Plausible", 4: "Lifelike"}


@pytest.fixture
def study(project):
    return web_studies.realism(project, items=12)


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
    with tab.disk_held():
        tab.press("Enter", waiting=False)
        tab.page.wait_for_function("() => window.release")
        assert tab.where == "1 of 12"
    assert (tab.where, tab.outcome) == ("2 of 12", "Saved")


def test_keys_pressed_while_the_disk_is_busy_mean_what_they_would_have_meant(project, browse):
    study = web_studies.every_scale(project)
    tab = browse(web_packet(project, study), script=SLOW_DISK).start()
    with tab.disk_held():
        tab.press("1", "4", "9", "Backspace", "2", "Enter", "2", "Enter", *"SEA", "Enter", "Enter", waiting=False)
        tab.press("3", "1", *"SO", "Space", "X", "Left", "F", "Enter", "2", waiting=False)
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


def test_a_double_click_answers_and_skips_once(project, browse):
    tab = browse(web_packet(project, web_studies.every_scale(project))).start()
    tab.press("1", "5", "Enter", "1", "Enter", "0")

    def double_click(name):
        tab.button(name).hover()
        for count in (1, 2):
            tab.page.mouse.down(click_count=count)
            tab.page.mouse.up(click_count=count)
            tab.rest()

    double_click("3 deep")
    assert "1 of 2 turns answered" in tab.texts(".status")
    double_click("Skip")
    assert tab.where == "2 of 4"
    double_click("Next item")
    assert tab.where == "4 of 4"


def test_a_click_waits_behind_the_keys_that_came_before_it(project, study, browse):
    tab = browse(web_packet(project, study), script=SLOW_DISK).start()
    tab.press("3", "1", "Enter")
    with tab.disk_held():
        tab.press("4", "2", waiting=False)
        tab.button("Previous item").click()
    assert (tab.where, tab.texts(".status")[0]) == ("1 of 12", "✓ Plausible")
    tab.press("Right", "Enter")
    team.merge(project, tab.send_back())
    assert standing(project, study)[:2] == [{"realism": 3, "guess": "human"}, {"realism": 4, "guess": "generated"}]


def test_a_memo_typed_while_the_disk_is_busy_is_kept(project, browse):
    study = coded.study(project)
    tab = browse(web_packet(project, study), script=SLOW_DISK).start()
    with tab.disk_held():
        tab.press("J", "1", "M", "O", "K", "Enter", "J", "Enter", waiting=False)
    team.merge(project, tab.send_back())
    assert quotations(project, study) == [("How was the move?", "Money", "ok")]


def test_words_that_come_without_keys_while_the_disk_is_busy_are_kept(project, study, browse):
    tab = browse(web_packet(project, study), script=SLOW_DISK).start()
    with tab.disk_held():
        tab.press("3", waiting=False)
        tab.page.get_by_label("Note").click()
        tab.page.keyboard.insert_text("pasted")
    assert tab.outcome == ""  # not yet "Saved"
    with tab.disk_held():
        tab.press("Ctrl+L", waiting=False)
        tab.page.keyboard.insert_text(" twice")
    tab.press("Escape")
    team.merge(project, tab.send_back())
    assert standing(project, study)[0] == {"": (False, "pasted twice")}


def stashed(tab, text):
    """Types without leaving the field, and waits until the browser has that."""
    tab.page.evaluate("window.release = null")
    tab.page.keyboard.insert_text(text)
    tab.page.wait_for_function("() => window.release")


def test_words_still_being_typed_are_there_when_the_packet_next_opens(project, browse):
    study = coded.study(project)
    path = web_packet(project, study)
    tab = browse(path, script=SLOW_DISK).start()
    tab.press("J", "1", "M")
    stashed(tab, "half a mem")
    second = browse(path, beside=tab)
    second.page.wait_for_selector("header")
    second.press("N")
    stashed(second, "half a no")
    third = browse(path, beside=tab)
    third.page.wait_for_selector("header")
    third.press("Enter")
    team.merge(project, third.send_back())
    assert quotations(project, study) == [("How was the move?", "Money", "half a mem")]
    assert standing(project, study)[0][""] == (False, "half a no")


def test_what_is_typed_is_recorded_when_the_page_is_hidden_and_other_tabs_show_it_on_return(project, study, browse):
    path = web_packet(project, study)
    first = browse(path).start()
    second = browse(path, beside=first).start()
    first.press("N")
    first.type("called away")
    first.page.evaluate(
        "Object.defineProperty(document, 'hidden', { value: true });"
        "document.dispatchEvent(new Event('visibilitychange'))"
    )
    first.rest()
    second.page.evaluate("dispatchEvent(new Event('focus'))")
    second.rest()
    assert second.page.get_by_label("Note").input_value() == "called away"


@pytest.mark.parametrize(("typed", "kept"), [("a\x85\x1fb", "proposed: a b"), ("a\ud83d", "proposed: a\ufffd")])
def test_characters_that_the_merge_would_refuse_do_not_reach_it(project, browse, typed, kept):
    study = coded.study(project)
    tab = browse(web_packet(project, study)).start()
    tab.press("J", "/")
    tab.page.evaluate(f"document.execCommand('insertText', false, {json.dumps(typed)})")
    tab.press("Enter", "J", "/")
    tab.page.keyboard.insert_text("\x85")
    tab.press("Enter", "Enter")
    team.merge(project, tab.send_back())
    assert [code for _, code, _ in quotations(project, study)] == [kept]


def test_codes_that_differ_by_a_dot_on_an_i_stay_apart(project, browse):
    study = coded.study(project, using=coded.rubric(codes=[{"value": "Kır"}, {"value": "Kir"}]))
    tab = browse(web_packet(project, study)).start()
    tab.press("J", "1", "J", "2", "Enter")
    team.merge(project, tab.send_back())
    assert [code for _, code, _ in quotations(project, study)] == ["Kır", "Kir"]


def test_each_write_asks_for_the_disk_itself(project, study, browse):
    spy = """const { add } = IDBObjectStore.prototype; window.asked = [];
    IDBObjectStore.prototype.add = function (...given) {
        asked.push(this.transaction.durability);
        return add.apply(this, given);
    };"""
    tab = browse(web_packet(project, study), script=spy).start()
    tab.press("3", "1", "Enter")
    assert tab.page.evaluate("asked") == ["strict"] * 3


def test_a_copy_that_the_browser_saves_is_still_the_packet_and_ctrl_s_sends_back(project, study, browse):
    tab = browse(web_packet(project, study)).start()
    tab.press("3", "1", "Enter")
    (copy := Path("saved.html").absolute()).write_text(tab.page.content(), "utf-8")
    again = browse(copy)
    again.start().press("4")
    assert again.outcome == "Saved"
    with tab.page.expect_download():
        tab.press("Ctrl+S")


def test_keys_behind_a_refused_answer_are_dropped(project, study, browse):
    tab = browse(web_packet(project, study), script=FILLS_UP + SLOW_DISK).start()
    with tab.disk_held():
        tab.press("3", "1", "Right", waiting=False)
        tab.page.evaluate("window.isFull = true")
    assert (tab.where, tab.outcome) == ("1 of 12", "Not saved")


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
        NO_STORAGE,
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


def test_having_seen_a_judge_is_work_that_must_be_sent_back(project, browse, cli, server):
    study = web_studies.judged(project, web_studies.realism(project, reveal=RevealPolicy.AFTER_LAST), cli, server)
    tab = browse(web_packet(project, study)).start()
    tab.press(*["3", "1", "Enter"] * 4)
    tab.send_back()
    tab.click("Compare with the judge")
    tab.click("More")
    tab.click("Remove my work")
    assert "Choose Send back first" in tab.text("dialog")


def test_a_browser_that_will_not_store_shows_no_judge_after_an_answer(project, browse, cli, server):
    study = web_studies.judged(project, web_studies.realism(project, reveal=RevealPolicy.AFTER_EACH), cli, server)
    tab = browse(web_packet(project, study), script=NO_STORAGE)
    tab.click("Go on without saving")
    tab.start().press("1", "1", "Enter", "Left")
    assert "Judge" not in tab.text("main")
    assert "shows no judge's answers" in tab.texts(".notice")[1]

"""What the page shows and asks for, and working it by mouse, by touch and with a screen reader."""

from pathlib import Path

import pytest

import coded
import paired
import samples
import team
import web_studies
from browsing import DESKTOP, PHONE, web_packet
from earwitness.domain.errors import InputError
from earwitness.domain.studies.scales import SCALES
from earwitness.domain.studies.study import RevealPolicy
from earwitness.store import project_file
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubric_editing
from web_studies import quotations, standing

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>&amp;$script\"'"
PASSPHRASE = "cafe\u0301 on the corner"


def test_markup_in_every_users_string_stays_text(project, browse, cli, server):
    def planted(name):
        return f"{name}{MARKUP}"

    options = [
        {"value": planted(f"v{n}"), "label": planted(f"label{n}"), "anchor": planted("anchor")} for n in range(11)
    ]
    codes = [{"value": planted("code"), "anchor": planted("meaning"), "examples": [planted("example")]}]
    about = {"question": planted("question"), "help": planted("help"), "label": planted("heading")}
    criteria = [
        {"name": "few", "scale": "nominal", "options": options[:2]} | about,
        {"name": "many", "scale": "multi-select", "options": options, "question": "Which?", "optional": True},
        {"name": "codes", "scale": "passages", "options": codes, "question": "Where?"},
        {"name": "why", "scale": "text", "question": "Why?"},
    ]
    guidelines = f"# {planted('title')}\n{planted('guideline')}"
    rubric = rubric_editing.checked(
        {"name": "r", "title": planted("rubric"), "guidelines": guidelines, "criteria": criteria}
    )
    with project.db.writing():
        project_file.set_value(project.db, "notice", planted("notice"))
    records = [coded.interview(name, planted(name)) for name in ("one", "two")]
    study = coded.study(project, records, (planted("rater"),), rubric, planted("study"), reveal=RevealPolicy.FROM_START)
    web_studies.judged(project, study, cli, server, planted("judge"), planted("reason"))
    tab = browse(web_packet(project, study, planted("rater")))
    seen = []

    def look():
        assert tab.page.locator("img, body script").count() == 0
        seen.append(tab.page.evaluate("document.body.textContent + document.title"))

    look()
    tab.click("Start")
    tab.page.wait_for_selector("dialog")
    look()
    tab.press("G", "1", "Enter", "J", "/")
    tab.type(planted("proposal"))
    look()
    tab.press("Enter", "M")
    tab.type(planted("memo"))
    tab.press("Enter", "N")
    tab.type(planted("note"))
    tab.press("Enter", "Enter")
    tab.type(planted("answer"))
    look()
    tab.press("Enter", "Ctrl+L")
    look()
    tab.press("Escape")
    team.merge(project, tab.send_back())
    whole = "study rater notice rubric title guideline question help label0 label10 anchor code meaning example one two"
    shown = [
        *map(planted, whole.split()),
        planted("note"),
        planted("reason"),
        planted("judge")[:50],
        planted("proposal"),
    ]
    assert [text for text in shown if text not in "".join(seen)] == []
    own = standing(project, study, planted("rater"))[0]
    assert (own["few"], own["why"], own[""]) == (planted("v0"), planted("answer"), (False, planted("note")))
    assert (own["codes"][0].proposal, own["codes"][0].memo) == (planted("proposal"), planted("memo"))


def test_the_policy_stops_markup_other_scripts_and_any_request(project, browse, server):
    tab = browse(web_packet(project, web_studies.realism(project))).start()
    tab.page.context.set_offline(False)
    attempts = """async (url) => {
        const refused = [];
        document.addEventListener("securitypolicyviolation", (event) => refused.push(event.effectiveDirective));
        const tries = [
            () => fetch(url),
            () => (new Image().src = url),
            () => (document.body.innerHTML = "<b>bold</b>"),
            () => document.body.append(Object.assign(document.createElement("style"), { textContent: "p { top: 0 }" })),
            () => document.body.setAttribute("onclick", "alert(1)"),
        ];
        for (const each of tries) await Promise.resolve().then(each).catch(() => {});
        while (refused.length < tries.length) await new Promise((resolve) => setTimeout(resolve));
        return refused.sort();
    }"""
    refused = tab.page.evaluate(attempts, server.url)
    assert refused == ["connect-src", "img-src", *["require-trusted-types-for"] * 2, "style-src-elem"]
    assert server.seen == []
    tab.page.close()
    tab.faults.clear()


def test_a_passphrase_hides_the_packet_the_stored_work_and_the_returned_file(project, browse, tmp_path):
    study = coded.study(project, name="Secret study")
    path = web_packet(project, study, passphrase=PASSPHRASE)
    assert [word for word in ("sister", "Secret", 'Ana"', "Money") if word in path.read_text("utf-8")] == []
    tab = browse(path).unlock("Café on the corner")
    tab.page.wait_for_selector("[role=alert]:not(:empty)")
    assert "does not open it" in tab.text("[role=alert]")
    tab.unlock("caf\u00e9 on the corner ").start().press("0", "N")
    tab.type("about Pavel")
    tab.press("Enter", "Enter")
    stored = """async () => {
        const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
        const database = await done(indexedDB.open((await indexedDB.databases())[0].name));
        const entries = await done(database.transaction("entries").objectStore("entries").getAll());
        return entries.map((each) => new TextDecoder().decode(each));
    }"""
    entries = tab.page.evaluate(stored)
    assert (len(entries), "Pavel" in "".join(entries)) == (3, False)
    returned = tab.send_back()
    assert b"\x1f\x8b\x08" not in returned.read_bytes()[:100]
    with Project(samples.empty_project(tmp_path / "other.earwitness")) as other:
        with other.db.writing():
            project_file.set_value(other.db, "id", "another")
        with pytest.raises(InputError, match="another project"):
            team.merge(other, returned)
    whole = returned.read_bytes()
    for damaged in (whole[:30], whole[:75], whole[:-1], whole[:-40] + bytes([whole[-40] ^ 1]) + whole[-39:]):
        Path("damaged").write_bytes(damaged)
        with pytest.raises(InputError, match="it is damaged"):
            team.merge(project, Path("damaged"))
    team.merge(project, returned)
    assert standing(project, study)[0] == {"codes": (), "": (False, "about Pavel")}


def test_the_page_has_an_input_for_every_scale(project, browse):
    used = set()
    for number, made in enumerate(
        (web_studies.every_scale, web_studies.other_scales, web_studies.passages, paired.study)
    ):
        with Project(samples.empty_project(Path(f"{number}.earwitness"))) as own:
            study = made(own)
            tab = browse(web_packet(own, study, file=f"{number}.html")).start()
        assert tab.page.locator(".input").count() == len(study.rubric.criteria)
        used |= {criterion.scale for criterion in study.rubric.criteria}
    assert used == set(SCALES)


def test_every_scale_by_touch_on_a_phone(project, browse):
    study = web_studies.every_scale(project)
    tab = browse(web_packet(project, study), **PHONE)
    tab.tap("Start")
    tab.tap("Close")
    tab.tap("Yes")
    assert tab.page.evaluate("document.activeElement.tagName") == "MAIN"  # so no keyboard covers the item
    tab.page.get_by_role("slider").tap()
    for name in ("Submit", "calm", "sad", "Submit"):
        tab.tap(name)
    tab.page.get_by_role("option", name="church").tap()
    for name in ("Submit", "deep", "shallow", "Flag", "Submit", "Skip"):
        tab.tap(name)
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 390
    team.merge(project, tab.send_back())
    assert standing(project, study)[0] == (
        {"usable": 1, "warmth": 50, "moods": ("calm", "sad"), "places": ("church",)}
        | {"depth@2": "deep", "depth@4": "shallow", "": (True, "")}
    )


def test_passages_by_tapping_their_first_and_last_words(project, browse):
    study = coded.study(project, [coded.interview("a", f"🙂🙂 {coded.ANSWER}")])
    tab = browse(web_packet(project, study), **PHONE).start()

    def tap(*words):
        for word in words:
            tab.page.touchscreen.tap(*tab.middle_of(word))
            tab.rest()

    def code(name):
        tab.page.get_by_role("option", name=name).tap()
        tab.rest()

    tap("rent", "twice")
    code("Rent")
    tap("took", "sister")
    code("Family")
    tap("cheap")
    code("Money")
    tap("went")
    tab.tap("Remove")
    tab.tap("Submit")
    team.merge(project, tab.send_back())
    assert quotations(project, study) == [("sister took", "Family", ""), ("cheap", "Money", "")]


def test_the_mouse_marks_turns_and_drags_over_words_and_enter_still_submits(project, browse):
    leading = {"name": "leading", "question": "Which lead?", "scale": "binary", "target": "interviewer-turn"}
    criteria = [leading, {"name": "codes", "question": "Where?", "scale": "passages", "options": coded.CODES}]
    rubric = rubric_editing.checked({"name": "r", "criteria": criteria})
    study = coded.study(project, [coded.interview("a", f"🙂🙂 {coded.ANSWER}")], using=rubric)
    tab = browse(web_packet(project, study)).start()
    mouse = tab.page.mouse

    def drag(first, last):
        mouse.move(*tab.middle_of(first))
        mouse.down()
        mouse.move(*tab.middle_of(last), steps=3)
        mouse.up()
        tab.rest()

    mouse.click(*tab.middle_of("And now"))
    tab.rest()
    assert tab.text(".status") == "✓ Turn 2 marked"
    drag("twice", "rent")  # which opens the question that marks passages
    tab.press("2")
    drag("went", "sister")
    tab.page.get_by_role("option", name="Family").click()
    tab.click("Flag")
    tab.press("Enter")
    team.merge(project, tab.send_back())
    own = standing(project, study)[0]
    assert (own["leading@1"], own["leading@3"], own[""]) == (0, 1, (True, ""))
    assert quotations(project, study) == [
        ("rent went up twice,", "Rent", ""),
        ("went up twice, so my sister", "Family", ""),
    ]


def test_a_turn_runs_the_way_that_most_of_its_words_do(project, browse):
    tab = browse(web_packet(project, coded.study(project, [coded.interview("a", web_studies.FROM_THE_RIGHT)]))).start()
    directions = tab.page.locator(".words").evaluate_all("(all) => all.map((each) => getComputedStyle(each).direction)")
    assert directions == ["ltr", "rtl", "ltr", "ltr"]


def test_a_screen_reader_is_told_the_question_its_options_and_the_turn(project, browse):
    tab = browse(web_packet(project, web_studies.every_scale(project))).start()
    spoken = tab.page.locator("[aria-live]")
    assert spoken.text_content() == "Item 1 of 4. Is it usable? 1: Yes. 2: No."
    tab.press("1", "Up")
    assert (
        tab.page.get_by_role("group", name="Is it usable?")
        .get_by_role("button", pressed=True)
        .inner_text()
        .endswith("Yes")
    )
    tab.click("How deep is this answer?")
    tab.press("J")
    assert spoken.text_content() == "Turn 2. How deep is this answer? 1: shallow. 2: middling. 3: deep."


@pytest.mark.parametrize(("device", "theme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"])
@pytest.mark.parametrize(
    ("made", "steps"),
    [
        (
            web_studies.every_scale,
            ["1", "5 Enter 1", "Enter S E A Enter", "Enter 1", "1", "Enter S Ctrl+L", "Escape F1"],
        ),
        (web_studies.other_scales, ["J M"]),
        (web_studies.passages, ["J 1 J 2 Shift+Left 3", "G"]),
        (paired.study, ["1 F", "Enter S S S"]),
    ],
)
def test_axe_finds_nothing(project, browse, cli, server, made, steps, device, theme):
    study = web_studies.judged(project, made(project, reveal=RevealPolicy.FROM_START), cli, server)
    tab = browse(web_packet(project, study), color_scheme=theme, **device)
    found = tab.violations()
    tab.start()
    for keys in steps:
        tab.press(*keys.split())
        found += tab.violations()
    assert found == []


def test_axe_finds_nothing_around_a_passphrase_or_sending_back(project, browse):
    tab = browse(web_packet(project, web_studies.realism(project), passphrase=PASSPHRASE))
    found = tab.violations()
    tab.unlock(PASSPHRASE).start()
    for name in ("More", "Send back"):
        tab.click(name)
        found += tab.violations()
        tab.press("Escape")
    assert found == []


def test_marking_turns_goes_on_after_a_restart_from_where_the_rater_is_reading(project, browse):
    tab = browse(web_packet(project, web_studies.long_turns(project))).start()
    tab.press("1")
    tab.reload()
    tab.page.locator(".turn").nth(2).evaluate("(turn) => turn.scrollIntoView()")
    tab.press("J", "M")
    assert tab.text(".status") == "✓ Turns 1 and 2 marked"


def test_on_a_phone_submitting_too_soon_scrolls_to_the_open_question(project, browse):
    study = coded.study(
        project,
        [coded.interview("a", "A long answer. " * 400)],
        using=rubric_editing.checked({"name": "r", "criteria": web_studies.OTHER_SCALES[2:]}),
    )
    tab = browse(web_packet(project, study), **PHONE).start()
    tab.tap("Submit")
    assert tab.outcome == "Answer this question first."
    assert 0 < tab.page.locator(".question").first.bounding_box()["y"] < PHONE["viewport"]["height"]


@pytest.mark.parametrize(("width", "height"), [(320, 568), (640, 320), (740, 340)])
def test_a_small_screen_has_room_for_the_item_and_does_not_scroll_sideways(project, browse, width, height):
    study = web_studies.realism(project)
    tab = browse(web_packet(project, study), **PHONE | {"viewport": {"width": width, "height": height}}).start()
    assert tab.page.evaluate("document.documentElement.scrollWidth") == width
    assert tab.page.locator("main").bounding_box()["height"] > height * 0.65

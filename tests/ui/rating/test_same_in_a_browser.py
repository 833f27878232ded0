"""The same keys, in a packet in the window and in a web packet, leave the same records once they are merged."""

import os
from random import Random

import pytest
from PySide6.QtWidgets import QDialog

import browsing
import paired
import team
import web_studies
from earwitness.domain.studies.study import RevealPolicy
from earwitness.ui.widgets.controls import Pill, QuestionButton
from earwitness.workflows.project import Project
from web_studies import quotations, standing, whole_record

SEEDS = range(int(os.environ.get("EARWITNESS_TEST_SEEDS", "1")))


_SHOWN = """[
    document.querySelector(".count").textContent.split(" · ")[0],
    [...document.querySelectorAll(".question")].map((each) => [each.ariaExpanded, each.children[1].textContent]),
    [...document.querySelectorAll(".title-bar .pill, .judge, .reason")].map((each) => each.textContent).filter(Boolean),
]"""


def shown_in(screen):
    """Where the rater is, the state of each question, and what is said of blindness and of the judge."""
    session = screen.session
    questions = [[str(each.is_current).lower(), each.status] for each in screen.findChildren(QuestionButton)]
    said = [each.accessibleName() for each in screen.findChildren(Pill)]
    for note in screen.form.notes.values():
        said += [each.text() for each in (note.answer, note.reason) if each.isVisible()]
    return [f"{session.position} of {session.tally.total}", questions, list(filter(None, said))]


def play(driver, step):
    """A step is a key or, in quotation marks, text to type."""
    if step.startswith("'"):
        driver.type(step.strip("'").replace("_", " "))
    else:
        driver.press(step)


class InTheWindow:
    def __init__(self, app):
        self.app = app
        self.type = app.type

    @property
    def dialog(self):
        return next((each for each in self.app.window.findChildren(QDialog) if each.isVisible()), None)

    def press(self, key):
        dialog = self.dialog
        self.app.press(key.replace("Enter", "Return"), within=dialog)
        if dialog and not self.dialog:
            self.app.activate()


@pytest.fixture
def both(app, project, browse):
    """Plays a script in both, and merges the browser's work into `project`. `script` is given the window's session."""

    def run(study, script):
        packet = team.hand_out(project, study, "Ana")
        tab = browse(browsing.web_packet(project, study)).start()
        with team.clone(project, "from the window") as other, Project(packet) as opened:
            app.open(opened)
            window = InTheWindow(app)
            window.press("Escape")  # the guidelines
            played = []
            for step in script.split() if isinstance(script, str) else script(app.rating.session):
                play(window, step)
                play(tab, step)
                played.append(step)
                if app.rating.session.item:
                    assert tab.page.evaluate(_SHOWN) == shown_in(app.rating), " ".join(played[-25:])
            app.window.close_project()
            team.merge(other, team.sent(opened, "window"))
            team.merge(project, tab.send_back())
            assert whole_record(project, study) == whole_record(other, study), " ".join(played)

    return run


def test_binary_range_multi_select_long_list_each_turn_and_text(project, both):
    study = web_studies.every_scale(project)
    both(
        study,
        "1 '101' Enter Backspace Backspace Backspace '42' Enter D 1 Enter 'ho' Down Enter 'sea' Enter Enter "
        "3 1 'first_line' Shift+Enter 'second' Enter "
        "2 Escape X 0 0 2 2 Escape F N 'Hard_to_hear' Enter Enter "
        "S Left Left 1 End",
    )
    assert standing(project, study) == [
        {"usable": 1, "warmth": 42, "moods": ("calm", "sad"), "places": ("hospital", "sea")}
        | {"depth@2": "deep", "depth@4": "shallow", "why": "first line\nsecond"},
        {"usable": 1, "warmth": None, "moods": (), "places": (), "depth@2": "middling", "depth@4": "middling"}
        | {"": (True, "Hard to hear")},
        {},
        {},
    ]


def test_marked_turns_fractions_and_a_long_list_of_one(project, both):
    study = web_studies.other_scales(project)
    both(study, "2 Enter '-0,75' Enter 'kind_k' Enter 1 Enter J M J M M Enter '1.0' Enter 'c' Enter 3 Enter 0")
    assert standing(project, study)[:2] == [
        {"leading@1": 0, "leading@3": 1, "share": -0.75, "kind": "kind k", "tiny": 0.00001},
        {"leading@1": 1, "leading@3": 0, "share": 1, "kind": "kind c", "tiny": 2},
    ]


def test_passages(project, both):
    study = web_studies.passages(project)
    each = "J J 1 J ] / 'new_idea' Enter M 'why' Enter P R 'fam' Enter ] A J J 1 Delete Shift+P Left 2 Enter Enter "
    both(study, each * 3)
    assert sorted(quotations(project, study)) == sorted(
        [
            ("🙂 Lee said no.", "Family", ""),
            ("cafe\u0301 was 很好吃。", "proposed: new idea", "why"),
            ("cafe\u0301", "Rent", ""),
            ("قالت إن الإيجار ارتفع.", "Family", ""),
            ("انتقلنا إلى بيت آخر.", "proposed: new idea", "why"),
            ("And", "Rent", ""),  # Left is onwards here, though the turn starts with a Latin name.
            ("rent went up twice, so my sister took us in.", "Family", ""),
            ("was cheap but crowded.", "proposed: new idea", "why"),
            ("was", "Rent", ""),
        ]
    )


def test_pairs(project, both):
    study = paired.study(project, tie=True)
    both(study, "1 Enter 2 Enter Ctrl+Z 3 Enter S 2 Enter Enter 1 Enter")
    assert [list(each.values()) for each in standing(project, study)] == [["left"], ["tie"], ["left"], ["right"]]


def test_the_list_of_items(project, both):
    study = web_studies.realism(project)
    both(study, "S F 1 1 Enter S Shift+S Down Enter 3 1 Enter Shift+F Enter 2 Ctrl+L Down Down Enter 4 2 Enter")
    assert [each.get("realism") for each in standing(project, study)] == [None, 2, 3, 4]


ANYWHERE = ["Enter"] * 7 + ["1", "2", "3"] * 4 + ["0", "Up", "Down", "Left", "Right", "J", "K", "Escape"]
OUTSIDE_FIELDS = ["Ctrl+Z"] * 4 + ["S", "X", "F", "M", "/", "End", "Left", "N 'a_note' Enter"]
IN_PASSAGES = ["J", "K", "P", "Shift+P", "Shift+Right", "Shift+Left", "Shift+Down", "Shift+Up", "Ctrl+Down", "[", "]"]
IN_PASSAGES += ["Ctrl+Shift+Up", "A", "Delete", "R 'fa' Enter", "/ 'odd' Enter", "M 'zz' Enter", "J 1", "J 2"]


def at_random(seed, length):
    def script(session):
        random = Random(seed)
        for _ in range(length):
            if not session.item:  # Enter would send the work back.
                yield random.choice(["Left", "Ctrl+Z"])
                continue
            criterion = session.question.criterion
            if random.random() < 0.2:
                # Within a field, these keys are the toolkit's own.
                steps = f"Escape {random.choice(OUTSIDE_FIELDS)}"
            elif criterion.marks_passages and random.random() < 0.6:
                steps = random.choice(IN_PASSAGES)
            elif criterion.range:
                steps = f"Escape Escape / Ctrl+A '{random.choice(criterion.points)}' Enter"
            elif len(criterion.options) > 9 and random.random() < 0.7:
                steps = f"Escape / Ctrl+A '{random.choice(criterion.options).label[-2:].replace(' ', '_')}' Enter"
            else:
                steps = random.choice(ANYWHERE)
            for step in steps.split():
                if session.item or step != "Enter":
                    yield step
        yield "Escape"

    return script


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("made", [web_studies.every_scale, web_studies.other_scales, web_studies.passages])
def test_keys_at_random(project, both, made, seed):
    study = made(project)
    both(study, at_random(seed, 130))
    assert len(whole_record(project, study)) > 10


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("policy", list(RevealPolicy))
def test_keys_at_random_with_practice_and_a_judge(project, both, cli, server, policy, seed):
    study = web_studies.realism(project, reveal=policy)
    web_studies.judged(project, web_studies.with_practice(project, study), cli, server)
    both(study, at_random(seed, 110))
    assert bool(project.db.value("SELECT count(*) FROM reveals")) == policy.shows_midway

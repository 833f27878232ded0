"""What a screen reader finds on the Rate page, and what it is told."""

from types import SimpleNamespace

import pytest
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton

import samples

Role, Text = QAccessible.Role, QAccessible.Text


def exposed(widget):
    """Everything under a widget that a screen reader can come to."""
    waiting = [QAccessible.queryAccessibleInterface(widget)]
    while waiting:
        each = waiting.pop(0)
        if not each.state().invisible:
            yield each
            waiting += [each.child(at) for at in range(each.childCount())]


def buttons(widget):
    return {each.text(Text.Name): each for each in exposed(widget) if each.role() is Role.Button}


@pytest.fixture
def heard(monkeypatch):
    """Announcements, as they are handed to Qt."""
    said = []
    listener = SimpleNamespace(updateAccessibility=lambda event: said.append(event.message()))
    monkeypatch.setattr("earwitness.ui.widgets.announcing.QAccessible", listener)
    return said


@pytest.fixture
def screen(app, corpus, heard):
    samples.study(corpus, "interviewer-technique", compare="none", items=2)
    app.open(corpus)
    return app.rating


def test_every_button_is_a_button_and_nothing_that_has_words_is_a_plain_client(app, screen):
    app.press("F")
    for each in exposed(screen):
        if isinstance(each.object(), QAbstractButton):
            assert (each.role(), bool(each.state().checkable)) == (Role.Button, False)
        elif each.role() is Role.Client:
            assert each.text(Text.Name) in ("", "Rating screen", "Questions")  # which only hold others
    assert buttons(screen)["Flag"].text(Text.Description) == "Key F. This item is flagged."
    assert {"Blind", "Flagged", "1 of 2"} <= {e.text(Text.Name) for e in exposed(screen) if e.role() is Role.StaticText}


def test_an_option_has_its_key_anchor_and_state_and_can_be_pressed(app, screen):
    option = buttons(screen)["Orderly"]
    assert option.text(Text.Description) == "Key 3. A sensible order, with a rough join."
    option.actionInterface().doAction("Press")
    app.qtbot.waitUntil(lambda: bool(screen.session.answers))
    app.press("Up")
    found = buttons(screen)
    assert [name for name in found if name.endswith(", chosen")] == ["Orderly, chosen"]
    question = found["How well do the questions hold together?"]
    assert question.text(Text.Description) == "1 of 5. Current question. ✓ Orderly"


def test_the_excerpt_has_the_numbers_of_the_turns(screen):
    text = QAccessible.queryAccessibleInterface(screen.reader).textInterface()
    assert "Interviewer · turn 3" in text.text(0, text.characterCount())


def test_each_new_item_question_and_mark_is_announced(app, screen, heard):
    options = "1 Disjointed, 2 Patchy, 3 Orderly, 4 Seamless"
    first = f"Question 1 of 5: How well do the questions hold together? {options}"
    assert heard == [f"Item 1 of 2. {first}"]
    assert QAccessible.queryAccessibleInterface(screen).text(Text.Description) == first
    app.press("3", "3", "J", "M", "M", "F")
    assert heard[1].startswith("Question 2 of 5: How far do the answers shape the questions? 1 Scripted")
    assert heard[2:] == [
        "Question 3 of 5: Which questions lead the participant? Mark any of turns 1 to 3, or 0 for none",
        f"Turn 1: {screen.session.item.view.turns[0].text}",
        "Turn 1 marked",
        "No answer",
        "Flagged",
    ]
    app.press("Return")
    assert heard[-1] == "Answer this question first"
    app.press("S")
    assert heard[-1] == f"Item 2 of 2. {first}"
    app.press("S")
    assert heard[-1].startswith("You rated 0 of 2 items.")

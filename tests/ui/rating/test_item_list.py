"""The list of a rater's own items."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import samples
import team
from earwitness.store.studies import studies
from earwitness.workflows.rating.rating_session import RatingSession


def cells(dialog, *columns):
    model = dialog.table.model()
    return [tuple(model.index(row, at).data() for at in columns) for row in range(model.rowCount())]


def chosen(dialog):
    return dialog.table.currentIndex().siblingAtColumn(0).data()


def press_in_list(app, *keys):
    app.press(*keys, within=app.dialog())
    if keys[-1] in ("Return", "Esc"):
        app.activate()


@pytest.fixture
def study(app, corpus):
    """The first item is submitted and flagged, the second skipped with a note, and the third is open."""
    made = samples.study(corpus)
    app.open(corpus)
    app.press("F", "3", "1", "Return", "N")
    app.type("<b>odd</b>")
    app.press("Return", "S")
    return made


def test_the_list_has_each_items_first_words_state_and_note_and_nothing_of_another_raters(app, corpus, study):
    other = RatingSession(corpus, study, "Ben")
    while other.item:
        other.toggle_flag()
        other.set_note("Ben's")
        samples.rate(other)
    app.press("Ctrl+L")
    dialog = app.dialog()
    assert cells(dialog, 0, 2, 3) == [
        ("1", "Submitted · Flagged", ""),
        ("2", "Skipped", "<b>odd</b>"),
        ("3", "To do", ""),
        ("4", "To do", ""),
    ]
    own = RatingSession(corpus, study, "Ana")
    own.go_to(2)
    assert (chosen(dialog), cells(dialog, 1)[1][0][:50]) == ("3", own.item.view.first_answer[:50])
    assert cells(dialog, 1)[2:] == [("",), ("",)]  # or a repeat would give itself away


def test_keys_switch_the_list_choose_an_item_and_open_it_without_rating(app, study):
    app.press("Shift+F")
    dialog = app.dialog()
    assert (cells(dialog, 0), chosen(dialog)) == ([("1",)], "1")
    press_in_list(app, "S", "1", "X")
    assert (cells(dialog, 0), chosen(dialog)) == ([("2",)], "2")
    press_in_list(app, "A", "Down", "Return")
    session = app.rating.session
    assert (session.position, session.answers, session.flagged, session.tally.skipped) == (4, {}, False, 1)
    app.press("Shift+S")
    press_in_list(app, "Esc")
    assert (session.position, session.tally.skipped) == (4, 1)


def test_the_button_opens_the_list_and_a_click_opens_an_item(app, study):
    app.click("Your items…")
    table = app.dialog().table
    at = table.visualRect(table.model().index(1, 1)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert app.rating.count.text() == "2 of 4"


def test_with_caps_lock_f_and_s_still_flag_and_skip(app, study):
    def press_capital(key, letter):
        event = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, letter)
        QApplication.sendEvent(app.rating, event)

    press_capital(Qt.Key.Key_F, "F")
    assert app.rating.session.flagged
    press_capital(Qt.Key.Key_S, "S")
    assert app.rating.session.tally.skipped == 2


def test_a_flag_that_was_taken_off_is_not_listed_and_an_empty_list_says_so(app, study):
    app.press("Left", "Left", "F", "Shift+F")
    dialog = app.dialog()
    app.press("Return", within=dialog)
    assert (cells(dialog, 0), dialog.isVisible()) == ([], True)
    assert dialog.empty.text() == "You have flagged no items. Press A to see them all."


def test_the_list_opens_from_the_closing_screen_of_a_packet(app, corpus):
    app.window.open_project(team.hand_out(corpus, samples.study(corpus), "Ana"))
    app.dialog().reject()
    app.activate()
    app.press("S", "S", "F", "S", "S", "Shift+F")
    assert app.rating.session.item is None
    press_in_list(app, "Return")
    assert app.rating.count.text() == "3 of 4"


def test_a_long_list_reads_only_the_items_in_view(app, project, monkeypatch):
    samples.add(project, samples.interviews(150, exchanges=3))
    session = RatingSession(project, samples.study(project, items=300, raters=("Ana",)), "Ana")
    for _ in range(299):
        session.skip()
    app.open(project)
    read = []
    real = studies.item
    monkeypatch.setattr(studies, "item", lambda db, item: read.append(item) or real(db, item))
    app.press("Ctrl+L")
    press_in_list(app, "Z", "Ctrl+End")
    assert chosen(app.dialog()) == "300"
    assert 0 < len(read) < 60

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QSlider

import samples
from earwitness.ui.widgets.controls import OptionButton
from earwitness.workflows.rating import study_ratings


def saved(project, study):
    return [(row.criterion, row.value) for row in study_ratings.rows(project, study)]


def everything_in(root):
    """Every string that any object under `root` holds or shows, hidden ones included."""
    for each in (root, *root.findChildren(QObject)):
        meta = each.metaObject()
        for entry in map(meta.property, range(meta.propertyCount())):
            if entry.typeName() == "QString":
                yield entry.read(each)
        yield from map(repr, vars(each).values())
        if isinstance(each, QAbstractItemView):
            model = each.model()
            yield from (repr(model.itemData(model.index(row, 0))) for row in range(model.rowCount()))


@pytest.fixture
def study(app, corpus):
    made = samples.study(corpus)
    app.open(corpus)
    return made


@pytest.mark.parametrize("rubric", ["realism", "interviewer-technique"])
def test_nothing_on_the_rate_page_gives_the_source_away(app, project, rubric):
    fields = {name: f"MARKER-{name}" for name in ("generator", "interviewer", "topic", "person", "date")}
    records = [
        r | fields | {"id": f"MARKER-{r['id']}", "metadata": {"MARKER-key": "MARKER"}} for r in samples.interviews(2)
    ]
    for turn in (turn for record in records for turn in record["turns"]):
        turn["speaker"] = f"MARKER-{turn['role']}"
    samples.add(project, records, "MARKER-file.jsonl", dataset="MARKER-dataset")
    samples.study(project, rubric)
    app.open(project)
    app.command("Transcripts")
    assert any("MARKER" in text for text in everything_in(app.page))  # The search can find a marker.
    app.command("Rate")

    origin_words = set()
    for _ in range(4):
        texts = [app.window.windowTitle(), *everything_in(app.page), *everything_in(app.window.workspace.sidebar)]
        assert any("What came next" in text for text in texts)
        assert [text for text in texts if "MARKER" in text] == []
        # A rubric may name the origins; it must do so alike for items of either.
        origin_words.add(tuple("".join(texts).lower().count(word) for word in ("human", "generated")))
        app.press("S")
    assert len(origin_words) == 1
    assert [text for text in everything_in(app.page) if "MARKER" in text] == []


def test_a_key_answers_and_moves_on_up_returns_and_enter_submits(app, corpus, study):
    app.press("2", "Up", "4", "Return")
    assert (app.rating.status.text(), saved(corpus, study)) == ("Answer this question first.", [])
    app.press("2", "Return")
    assert saved(corpus, study) == [("realism", "4"), ("guess", "generated")]
    assert (app.rating.count.text(), app.rating.status.text()) == ("2 of 4", "Saved")
    assert app.window.workspace.sidebar.buttons["Rate"].count == 3


def test_the_mouse_alone_can_rate(app, corpus, study):
    for name in ("Doubtful", "A person", "Submit", "Previous item", "Lifelike"):
        app.click(name, app.rating)
    assert saved(corpus, study) == [("realism", "4"), ("guess", "human")]


def test_keys_typed_in_a_note_are_only_text(app, corpus, study):
    app.press("N", "1", "Backspace", "S", "Up", "Return")
    session = app.rating.session
    assert (session.note, session.answers, session.position, session.tally.skipped) == ("s", {}, 1, 0)
    app.press("3", "1", "Return", "Left")
    assert app.rating.note.text() == "s"


def test_a_note_being_typed_is_saved_when_the_window_closes(app, corpus, study):
    app.press("N")
    app.type("half a thou")
    app.window.close()
    assert [row.note for row in study_ratings.rows(corpus, study)] == ["half a thou"]


def test_a_key_held_down_answers_once(app, study):
    for repeat in (False, True, True):
        QApplication.sendEvent(
            app.rating, QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_1, Qt.KeyboardModifier.NoModifier, "1", repeat)
        )
    assert len(app.rating.session.answers) == 1


def test_keys_still_rate_after_text_is_selected(app, study):
    QTest.mouseDClick(app.rating.reader.viewport(), Qt.MouseButton.LeftButton)
    app.rating.reader.setFocus()
    app.press("3")
    assert len(app.rating.session.answers) == 1


def test_undo_works_after_reopening_and_says_what_it_undid(app, corpus, study):
    app.press("3", "1", "Return")
    app.command("close_project")
    app.open(corpus)
    app.press("Ctrl+Z")
    assert (app.rating.status.text(), saved(corpus, study)) == ("Undid your submission of item 1.", [])


def test_the_closing_screen_lists_skipped_items_and_opens_them(app, study):
    app.press("3", "1", "Return", "S", "X", "X", "Return", "S")
    listed = app.rating.closing.skipped
    assert [listed.item(row).text()[:6] for row in range(listed.count())] == ["Item 2", "Item 4"]
    QTest.mouseClick(listed.viewport(), Qt.MouseButton.LeftButton, pos=listed.visualItemRect(listed.item(1)).center())
    assert app.rating.count.text() == "4 of 4"


def test_an_answer_that_cannot_be_saved_stays_on_screen(app, corpus, study):
    app.press("3", "1")
    database = app.window.workspace.context.project.db
    database.run("PRAGMA query_only = ON")
    app.press("Return")
    assert "read-only" in app.dismiss()
    assert (app.rating.status.text(), app.rating.count.text()) == ("Not saved", "1 of 4")
    database.run("PRAGMA query_only = OFF")
    app.press("Return")
    assert saved(corpus, study) == [("realism", "3"), ("guess", "human")]


def test_guidelines_are_a_key_away(app, study):
    app.press("G")
    assert "What to listen for" in app.dialog().view.toPlainText()


def test_turns_are_marked_by_number_click_or_pointer(app, corpus):
    study = samples.study(corpus, "interviewer-technique", compare="none")
    app.open(corpus)
    app.press("3", "4", "1", "3", "Return")
    reader = app.rating.reader
    QTest.mouseClick(reader.viewport(), Qt.MouseButton.LeftButton, pos=reader.area_of(3).center())
    app.press("Return", "J", "J", "J", "M", "M", "0", "Return")
    marked = [(row.criterion, row.turn) for row in study_ratings.rows(corpus, study) if row.turn and row.value == "1"]
    assert (marked, len(saved(corpus, study))) == ([("leading", 1), ("leading", 5), ("unclear", 3)], 11)


def test_every_scale_can_be_answered_by_keyboard_alone(app, corpus):
    study = samples.study(corpus, samples.EVERY_SCALE, exchanges=2, compare="none")
    app.open(corpus)
    app.press("2", "7", "5", "0", "Return")
    assert "is not on the scale" in app.rating.status.text()
    app.press("Backspace", "Return", "1", "D", "Return")
    app.type("ho")
    app.press("Down", "Return")
    app.type("sea")
    app.press("Return", "Return", "3", "1")
    app.type("so 1")
    app.press("Return")
    assert saved(corpus, study) == [
        *(("usable", "0"), ("warmth", "75"), ("moods", '["calm", "sad"]'), ("places", '["hospital", "sea"]')),
        *(("depth", "deep"), ("depth", "shallow"), ("why", "so 1")),
    ]


def test_someone_in_no_study_is_offered_a_way_in(app, corpus):
    samples.study(corpus)
    app.open(corpus, "Cy")
    app.command("Rate")
    app.click("Join “Pilot”")
    assert app.rating.count.text() == "1 of 4"


def test_the_second_half_of_a_double_click_answers_nothing(app, study):
    app.click("Doubtful", app.rating)
    (option,) = (each for each in app.rating.findChildren(OptionButton) if each.text() == "A person")
    at = QPointF(option.rect().center())
    for kind in (QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease):
        left = Qt.MouseButton.LeftButton
        QApplication.sendEvent(option, QMouseEvent(kind, at, at, left, left, Qt.KeyboardModifier.NoModifier))
    assert len(app.rating.session.answers) == 1


def test_enter_walks_through_submitted_items_and_opens_a_skipped_one(app, study):
    app.press("S", *["3", "1", "Return"] * 3, "Return")
    assert app.rating.count.text().startswith("1 of 4")
    app.press("Right", "Return")
    assert app.rating.count.text().startswith("3 of 4")


def test_undo_works_from_an_empty_field_and_the_wheel_changes_no_answer(app, corpus):
    samples.study(corpus, samples.EVERY_SCALE, compare="none")
    app.open(corpus)
    app.press("2")
    slider = app.rating.findChild(QSlider)
    wheel = QWheelEvent(
        QPointF(),
        QPointF(),
        QPoint(),
        QPoint(0, 120),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(slider, wheel)
    app.press("Ctrl+Z")
    assert app.rating.session.answers == {}

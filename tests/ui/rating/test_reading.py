"""Reading an item: scrolling, finding, coming back, direction and size."""

import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLabel, QLineEdit, QPushButton, QWidget

import coded
import paired
import samples
import team
import web_studies
from earwitness.domain.studies.blind_view import BlindView, Block
from earwitness.domain.studies.study import Unit
from earwitness.ui.team.checks import KeyDialog
from earwitness.ui.verify.turns import TurnsView
from earwitness.ui.widgets.controls import OptionButton
from earwitness.workflows.team import checks
from earwitness.workflows.user_settings import TEXT_SIZES, Settings, user_folder
from pictures import clipping

LONG = " ".join(f"Sentence {number} is about winter 😀." for number in range(400))
ARABIC = "Maria قالت إننا انتقلنا إلى المدينة فسكنّا عند أختي."
HEBREW = "David אמר שעברנו לעיר לפני החורף."
PERSIAN = "Sara گفت که اجاره خیلی گران بود."
ENGLISH = "علي said that the rent wasn’t low, in the café."


def whole_interviews(project, answers, rubric="realism", exchanges=60):
    """A study of two interviews, which start with these answers."""
    records = [samples.interview(name, exchanges=exchanges) for name in ("one", "two")]
    for record in records:
        for at, answer in enumerate(answers):
            record["turns"][2 * at + 1]["text"] = answer
    samples.add(project, records)
    return samples.study(project, rubric, items=2, unit=Unit.INTERVIEW, compare="none")


def scrolled(reader):
    return reader.verticalScrollBar().value()


def first_line(reader):
    cursor = reader.cursorForPosition(QPoint(0, reader.kept_heading.height() + 8))
    cursor.select(cursor.SelectionType.LineUnderCursor)
    return cursor.selectedText()


def restart(app, project):
    app.command("close_project")
    app.window.settings = Settings.load()
    app.open(project)


def current_match(reader):
    return [QTextCursor(each.cursor) for each in reader.extraSelections() if not each.format.fontUnderline()]


def test_space_scrolls_and_neither_marks_a_turn_nor_presses_a_button(app, project):
    whole_interviews(project, [], "interviewer-technique")
    app.open(project)
    app.press("1", "1", "J", "Space")
    reader, session = app.rating.reader, app.rating.session
    page = scrolled(reader)
    assert (page > 0, session.marked_turns(session.question)) == (True, [])
    app.window.workspace.sidebar.buttons["Studies"].setFocus()
    app.press("Space", "Space", "Shift+Space")
    assert (app.window.workspace.current, scrolled(reader)) == ("Rate", 2 * page)
    app.rating.setFocus()
    app.press("N", "A", "Space", "B", "Return")
    assert (session.note, scrolled(reader)) == ("a b", 2 * page)


def test_space_scrolls_from_a_field_in_which_nothing_has_been_typed(app, project):
    whole_interviews(project, [], samples.EVERY_SCALE)
    app.open(project)
    app.press("2", "7", "Return", "Up", "Space")
    assert (app.rating.form.input.editor.text(), scrolled(app.rating.reader) > 0) == ("7", True)


def test_space_presses_no_button_on_the_closing_screen(app, corpus):
    samples.study(corpus, items=2)
    app.open(corpus)
    app.press(*["3", "1", "Return"] * 2)
    (undo,) = (each for each in app.rating.closing.findChildren(QPushButton) if each.text() == "Undo")
    undo.setFocus()
    app.press("Space")
    assert app.rating.session.tally.done == 2


def test_m_marks_the_turn_pointed_at_and_every_turn_shows_its_number(app, project):
    whole_interviews(project, [], "interviewer-technique", exchanges=12)
    app.open(project)
    screen = app.rating
    app.press("M", "1", "1", "M")
    assert (len(screen.session.answers), screen.status.text()) == (2, "Point at a turn first, with J.")
    app.press("3")
    assert (screen.form.heading.status, screen.reader.marks[5].caption) == ("✓ Turn 3 marked", "✓ Turn 3 marked")
    app.press(*["J"] * 11, "M")
    assert screen.form.heading.status == "✓ Turns 3 and 11 marked"
    assert "Interviewer · turn 11\nWhat came next, at step 11?\nParticipant\n" in screen.reader.toPlainText()


def test_a_rubric_may_still_give_m_to_an_option(app, corpus, tmp_path):
    rubric = tmp_path / "m.toml"
    options = 'options = ["low", { value = "mid", key = "m" }]'
    rubric.write_text(f'name = "m"\n[[criteria]]\nname = "a"\nquestion = "How?"\nscale = "nominal"\n{options}\n')
    samples.study(corpus, str(rubric))
    app.open(corpus)
    app.press("M")
    assert [answer.value for answer in app.rating.session.answers.values()] == ["mid"]


def test_find_steps_through_matches_and_nothing_typed_in_it_rates(app, project):
    whole_interviews(project, [LONG])
    app.open(project)
    screen = app.rating
    app.press("3", "1", "Ctrl+F")
    app.type("s f 1 x")
    app.press("Return", "Up", "Down", "Left", "End", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+A")
    app.type("STEP  5")
    assert screen.find_bar.count.text() == "1 of 11"
    app.press("Return")
    assert screen.find_bar.count.text() == "2 of 11"
    app.press("Shift+Return", "Shift+Return")
    (match,) = current_match(screen.reader)
    assert (screen.find_bar.count.text(), match.selectedText()) == ("11 of 11", "step 5")
    assert match.block().text().endswith("59?")
    assert screen.reader.viewport().rect().contains(screen.reader.cursorRect(match))
    session = screen.session
    assert (session.position, session.cursor, len(session.answers), session.flagged) == (1, 1, 2, False)
    app.press("Esc")
    assert (screen.find_bar.isVisible(), screen.reader.extraSelections()) == (False, [])
    app.press("Return")
    assert session.tally.done == 1


@pytest.mark.parametrize(
    ("query", "found"),
    [("فسكنا", "فسكنّا"), ("wasn't", "wasn’t"), ("CAFÉ", "café"), ("😀. Sentence 399", "😀. Sentence 399"), ("(.*", "")],
)
def test_find_takes_words_as_they_are_typed(app, project, query, found):
    whole_interviews(project, [ARABIC, ENGLISH, LONG])
    app.open(project)
    app.command("find")
    app.rating.find_bar.query.setText(query)
    assert "".join(each.selectedText() for each in current_match(app.rating.reader)) == found
    assert app.rating.find_bar.count.text() == ("1 of 1" if found else "Not found")


def test_find_covers_both_sides_of_a_pair_in_a_packet_and_closes_with_the_item(app, project):
    app.window.open_project(team.hand_out(project, paired.study(project, "which-is-better"), "Ana"))
    app.dialog().reject()
    app.activate()
    app.press("Ctrl+F")
    app.type("what came")
    app.press("Shift+Return")
    screen = app.rating
    assert (screen.find_bar.count.text(), [len(current_match(r)) for r in screen.item_view.readers]) == (
        "6 of 6",
        [0, 1],
    )
    app.click("Next item")
    assert (screen.find_bar.isVisible(), screen.item_view.panes[0].extraSelections()) == (False, [])


def test_find_covers_the_texts_beside_the_turns(app, corpus):
    samples.study(corpus)
    app.open(corpus)
    blocks = (*app.rating.session.item.view.blocks, Block("first", text="A zebra."), Block("second", text="Zebras."))
    app.rating.item_view.show_item(BlindView(blocks))
    app.press("Ctrl+F")
    app.type("zebra")
    app.press("Return")
    assert [len(current_match(reader)) for reader in app.rating.item_view.readers] == [0, 0, 1]


def test_elsewhere_the_same_key_searches_the_transcripts(app, corpus):
    samples.study(corpus)
    app.open(corpus)
    app.command("Datasets")
    app.press("Ctrl+F")
    assert app.window.workspace.current == "Transcripts"


def test_the_place_in_a_long_item_survives_a_restart_and_a_change_of_size(app, project):
    whole_interviews(project, ["Yes."] * 45 + [LONG])
    app.open(project)
    app.press("Ctrl+F")
    app.type("Sentence 200")
    app.press("Esc", "Space")
    line, place = first_line(app.rating.reader), app.rating.reader.reading_place
    assert (place.turn, "Sentence 2" in line) == (92, True)
    restart(app, project)
    assert first_line(app.rating.reader) == line
    assert "Sentence" not in (user_folder() / "settings.json").read_text()
    for _ in range(8):
        app.command("larger_text")
    assert LONG[place.offset :].split()[0] in first_line(app.rating.reader)
    assert abs(app.rating.reader.place_at(QPoint(0, 40)).offset - place.offset) < 80


def test_each_side_of_a_pair_keeps_its_place(app, project):
    samples.add(project, samples.interviews(words=(400, 500)))
    paired.study(project, "which-is-better")
    app.open(project)
    app.rating.item_view.panes[0].verticalScrollBar().setValue(300)
    app.press("Space")
    lines = [first_line(reader) for reader in app.rating.item_view.readers]
    restart(app, project)
    assert [first_line(reader) for reader in app.rating.item_view.readers] == lines


def test_a_place_is_written_in_a_pause_and_dropped_with_the_submission(app, project):
    whole_interviews(project, [LONG])
    app.open(project)
    app.press("Space", "Right")
    assert (scrolled(app.rating.reader), Settings.load().reading_places) == (0, {})
    app.qtbot.waitUntil(lambda: len(Settings.load().reading_places) == 1)
    app.press("Left")
    assert scrolled(app.rating.reader) > 0
    app.press("3", "1", "Return", "Left")
    assert scrolled(app.rating.reader) == 0


@pytest.mark.parametrize("stored", ["999:99999", "2:99999", "0:0", "-1:x", ""])
def test_a_stored_place_that_the_item_does_not_have_is_harmless(app, project, stored):
    whole_interviews(project, [])
    app.open(project)
    session = app.rating.session
    app.window.settings.reading_places[f"{session.rater} {session.item.id}"] = stored
    app.window.settings.save()
    restart(app, project)
    app.press("3", "1", "Return")
    assert app.rating.session.tally.done == 1


def test_a_long_turn_keeps_its_speaker_in_view(app, project):
    whole_interviews(project, [LONG])
    app.open(project)
    heading = app.rating.reader.kept_heading
    assert not heading.isVisible()
    app.press("Space", "Space")
    assert (heading.isVisible(), heading.accessibleName()) == (True, "Participant")
    app.press("Right")
    assert not heading.isVisible()


def directions(reader, *turns):
    blocks = [reader.document().findBlockByNumber(2 * turn - 1) for turn in turns]
    return [block.textDirection() is Qt.LayoutDirection.RightToLeft for block in blocks]


def test_a_turn_runs_the_way_of_most_of_its_words_on_rate_and_on_verify(app, project):
    whole_interviews(project, [ARABIC, HEBREW, PERSIAN, ENGLISH], exchanges=5)
    app.open(project)
    assert directions(app.rating.reader, 1, 2, 3, 4, 6, 8) == [False, True, False, True, True, False]
    app.command("Verify")
    view = app.page.findChild(TurnsView)
    assert directions(view, 2, 8) == [True, False]
    app.press("Down", "Return")
    assert view.editor.document().firstBlock().textDirection() is Qt.LayoutDirection.RightToLeft
    view.editor.selectAll()
    app.type("In English now")
    app.press("Return")
    assert directions(view, 2, 4) == [False, True]


@pytest.mark.parametrize("kind", ["turns", "every scale", "pairs", "passages"])
def test_the_largest_text_enlarges_the_whole_form_and_fits_the_smallest_window(app, project, kind):
    if kind == "passages":
        coded.study(project)
    elif kind == "pairs":
        paired.study(project, "which-is-better", confidence=True)
    else:
        whole_interviews(project, [], "interviewer-technique" if kind == "turns" else samples.EVERY_SCALE, 3)
    app.window.resize(room := QSize(1024, 700))
    app.open(project)
    screen = app.rating
    panel = screen.item_with_form.panel

    def sizes():
        fonts = [each.font().pixelSize() for each in (*panel.findChildren(QLineEdit), *labels)]
        buttons = [each.heightForWidth(300) for each in panel.findChildren(OptionButton)]
        return [*fonts, *buttons, panel.height() if kind == "pairs" else panel.width()]

    labels = [each for each in panel.findChildren(QLabel) if type(each) is QLabel]
    for each in panel.findChildren(QWidget):
        each.ensurePolished()
    usual = sizes()
    for _ in range(TEXT_SIZES[-1] - 16):
        app.command("larger_text")
    assert all(large > small for large, small in zip(sizes(), usual, strict=True))
    app.press(*["J", "1"] * (kind == "passages"), "Ctrl+F")
    for index in range(len(screen.session.questions)):
        screen.perform(lambda index=index: screen.session.move_cursor(index))
        app.settle()
        assert (clipping.faults(app.window, room), app.window.size()) == ([], room)
    for _ in range(TEXT_SIZES[-1] - 16):
        app.command("smaller_text")
    assert sizes() == usual


def test_a_form_that_is_too_tall_can_be_scrolled_by_keyboard(app, project):
    whole_interviews(project, [], "interviewer-technique")
    app.window.resize(1024, 620)
    app.open(project)
    app.press("Tab", "Space")
    assert (scrolled(app.rating.form.area) > 0, scrolled(app.rating.reader)) == (True, 0)
    app.press("2")
    assert (len(app.rating.session.answers), app.window.focusWidget()) == (1, app.rating)


def test_the_dialog_for_expected_answers_finds_and_keeps_its_place_too(app, project):
    samples.add(project, samples.interviews(words=(400, 500)))
    study = samples.study(project)
    checks.set_up(project, study, 1, 1, 0)
    app.open(project)

    def opened():
        dialog = KeyDialog(app.window.workspace.context, study)
        dialog.open()
        app.qtbot.waitUntil(dialog.isActiveWindow)
        return dialog

    dialog = opened()
    app.press("Space", "Ctrl+F", within=dialog)
    assert (dialog.rating.find_bar.isVisible(), app.rating.find_bar.isVisible()) == (True, False)
    app.press("Return", "Esc", within=dialog)
    line = first_line(dialog.rating.reader)
    assert (dialog.isVisible(), scrolled(dialog.rating.reader) > 0) == (True, True)
    app.click("Done", dialog)
    assert first_line(opened().rating.reader) == line


def test_going_through_turns_starts_from_where_the_rater_is_reading(app, project):
    web_studies.long_turns(project)
    app.open(project)
    app.press("Space", "Space", "J", "M")
    session = app.rating.session
    assert session.marked_turns(session.question) == [3]

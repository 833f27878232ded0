"""The Passages page, through its keys."""

import docx
import pytest
from PySide6.QtWidgets import QApplication, QLabel

import coded
from earwitness.store.rating import raters, ratings
from earwitness.ui.passages.item_dialog import ItemDialog
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.verify import deciding

RENT = ("The rent went up", "Rent")


def said(app):
    return " ".join(each.text() for each in app.page.findChildren(QLabel) if each.isVisible())


def shown(app):
    rows = app.page.list
    return [rows.text_of(row) for row in range(len(rows.quotations)) if rows.text_of(row)]


def seen(project, study, name):
    rater = raters.find(project.db, name)
    return {each.item for each in ratings.reveals_of_study(project.db, study.id) if rater and each.rater == rater.id}


def open_page(app, project, person):
    app.open(project, person)
    app.press("Ctrl+P")
    app.settle()


def choose(app, box, text):
    box.setCurrentText(text)
    assert box.currentText() == text
    box.activated.emit(box.currentIndex())
    app.settle()


def compared(project, each=2):
    origins = ("human", "generated")
    records = [coded.interview(f"{origin[0]}{at}", origin=origin) for origin in origins for at in range(each)]
    return coded.study(project, records, compare="origin")


@pytest.fixture
def study(project):
    made = compared(project)
    coded.code_all(project, made, "Ana", (*RENT, "<b>Twice</b>"), ("my sister", "Family"))
    coded.code_all(project, made, "Ben", ("rent went", "Rent"), ("cheap", "Money"))
    return made


def test_it_says_what_to_do_when_there_is_nothing_to_read(app, project):
    open_page(app, project, "Ana")
    assert "Create a study" in said(app)
    study = coded.study(project)
    app.command("Passages")
    assert "Once an item has been submitted" in said(app)
    coded.code_all(project, study, "Ben", RENT)
    app.command("Passages")
    assert "Held back until you have rated them: 3 items." in said(app)


def test_a_code_is_read_in_context_copied_and_exported_by_keyboard(app, project, study, tmp_path):
    open_page(app, project, "Lead")
    app.press("Down")
    assert "8 quotations of “Money”, from 4 of the 4 interviews coded." in said(app)
    app.press("Down", "Return", "Down")
    assert shown(app)[1].splitlines()[:2] == ["Interviews, g1, turn 2 · Participant · generated", coded.ANSWER]
    assert shown(app)[1].split()[-7:] == ["Rent", "Ana;", "in", "part:", "Ben", "Ana:", "<b>Twice</b>"]
    app.press("Space")
    assert [coded.QUESTION in text for text in shown(app)] == [False, True, False, False]
    app.press("Ctrl+C")
    assert QApplication.clipboard().text() == "“The rent went up” (Interviews, g1, turn 2)"
    app.press("Return")
    assert "4  Participant\nNow we are settled, in flat g1." in app.dialog(ItemDialog).view.toPlainText()
    app.dialog(ItemDialog).reject()
    app.activate()

    choose(app, app.page.group, "origin: human")
    choose(app, app.page.rater, "Ben")
    app.will_choose(tmp_path / "rent.docx")
    app.click("Export…")
    assert app.dismiss().startswith("Wrote 2 quotations")
    paragraphs = docx.Document(tmp_path / "rent.docx").paragraphs
    assert [each.text for each in paragraphs if each.style.name == "Quote"] == ["rent went"] * 2
    app.will_choose(tmp_path / "all.qdpx")
    app.click("Export…")
    assert app.dismiss().startswith("Wrote 16 passages by 2 coders")


def test_a_cell_of_the_table_leads_to_its_quotations(app, project, study):
    open_page(app, project, "Lead")
    app.page.tabs.setCurrentIndex(1)
    choose(app, app.page.by, "By origin")
    counts = app.page.table.model()
    assert [[counts.index(y, x).data() for x in range(2)] for y in range(3)] == [["4", "4"], ["2", "2"], ["2", "2"]]
    app.press("Down", "Down", "Right", "Return")
    app.settle()
    assert "2 quotations of “Family”, from 2 of the 2 interviews coded." in said(app)
    assert [text.split(", ")[1] for text in shown(app)] == ["h0", "h1"]


def test_only_what_has_come_into_view_is_recorded_as_seen(app, project):
    study = compared(project, 20)
    coded.code_all(project, study, "Ana", RENT)
    open_page(app, project, "Lead")
    at_first = len(shown(app))
    assert len(seen(project, study, "Lead")) == at_first < 12
    app.press("Return", "End")
    assert "h19" in shown(app)[-1]
    assert at_first < len(shown(app)) == len(seen(project, study, "Lead")) < 24
    app.page.tabs.setCurrentIndex(1)
    for _ in range(40):
        app.press("Right")
    assert len(seen(project, study, "Lead")) == 40


def test_a_rater_midway_is_shown_no_source_even_after_someone_else_was(app, project):
    study = compared(project)
    coded.code_all(project, study, "Ben", RENT)
    session = RatingSession(project, study, "Ana")
    done = session.item.id
    session.none_of_these()
    session.submit()
    open_page(app, project, "Lead")
    choose(app, app.page.group, "origin: human")
    app.page.tabs.setCurrentIndex(2)
    app.settle()
    assert "“The rent went up”" in app.page.evidence.toPlainText()

    app.window.workspace.context.become("Ana")
    assert not app.page.list.isVisible()
    assert not app.page.evidence.isVisible()
    app.settle()
    assert "Until you have finished rating" in app.page.evidence.toPlainText()
    assert "rent went" not in app.page.evidence.toPlainText()
    app.page.tabs.setCurrentIndex(1)
    assert app.page.table.model().columnCount() == 0
    app.page.tabs.setCurrentIndex(0)
    assert [text.splitlines()[0] for text in shown(app)] == ["Item 1, turn 2 of the item · Participant"]
    assert "3 items. Interviews and groups are hidden until you have finished rating." in said(app)
    assert not app.page.interview.isVisible()
    assert not app.page.group.isVisible()
    assert seen(project, study, "Ana") == {done}


def test_erased_words_leave_the_page(app, project, study):
    open_page(app, project, "Lead")
    before = app.page
    assert "sister" in shown(app)[0]
    erasing.erase(project, erasure_plan.plan_redaction(project, deciding.find(project, "g0").key, ["sister"]))
    app.window.workspace.context.announce()
    app.settle()
    assert app.page is not before
    assert "[redacted]" in shown(app)[0]

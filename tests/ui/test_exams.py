from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from earwitness.domain.connection import Connection
from earwitness.workflows import connections
from scripted_exams import log, playing, questions
from ui.test_simulate import go_to, named_controls


@pytest.fixture
def page(app, project, server):
    server.behave = playing
    connections.save(Connection(server.url, "Local", "small"))
    app.open(project)
    app.command("Simulate")
    go_to(app, "Exams")
    return app.page


def test_from_questions_to_the_evidence_behind_a_summary_and_a_report(app, page):
    app.click("Examine a model…")
    dialog = app.dialog()
    app.qtbot.waitUntil(dialog.confirm.isEnabled)
    assert ("12 interviews" in dialog.notice.text(), named_controls(dialog)) == (True, True)
    dialog.file.setText(questions())
    app.confirm()
    assert "2  Candidate · participant · answer" in page.runs.reader.toPlainText()
    app.click("Report")
    assert page.exams.sentence.text().startswith("“small, original” got 50.0% right at once and 75.0% by attempt 3")
    view = page.exams.view
    assert view.find("gives up</b>. See Ques")
    cursor = view.textCursor()
    cursor.clearSelection()
    view.setTextCursor(cursor)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect().center())
    assert view.textCursor().block().text() == "Question 4 (small, original)"
    app.will_choose("exam.md")
    app.click("Export…")
    app.confirm()
    assert "Original less modified" in Path("exam.md").read_text()


def test_people_are_asked_only_about_the_step_that_they_see(app, page):
    Path("a.log").write_text(log())
    app.will_choose("a.log")
    app.click("Import interview-eval logs…")
    app.confirm()
    assert app.dismiss() == "Imported 1 interview."
    app.settle()
    app.click("Check the examiner…")
    app.confirm()
    app.command("Rate")
    asked = []
    while (session := app.rating.session).item:
        asked.append([prompt.criterion.name for prompt in session.prompts])
        app.press(*["1"] * len(asked[-1]), "Return")
    assert sorted(asked) == [["correct", "error"]] * 4 + [["feedback_correct", "feedback_free"]] * 2 + [["relevant"]]
    app.command("Simulate")
    assert "Steps that people found right" in page.exams.view.toPlainText()

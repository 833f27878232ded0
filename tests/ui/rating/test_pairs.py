"""Rating pairs in the window."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QPushButton, QTextEdit, QWidget

import paired
import samples
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.studies import studies
from earwitness.workflows.verify.deciding import summary_of

MARKER = "Zqxjk"


def test_one_key_chooses_a_side_and_both_are_readable_in_the_smallest_window(app, project):
    study = paired.study(project, "which-is-better", confidence=True)
    app.window.resize(1024, 700)
    app.open(project)
    left, right = app.rating.reader, app.rating.item_view.panes[0]
    assert app.window.size() == QSize(1024, 700)
    assert abs(left.width() - right.width()) <= 1
    assert left.viewport().width() >= 360
    assert left.height() == right.height() >= 320
    for reader, side in zip((left, right), app.rating.session.item.view.sides, strict=True):
        assert all(turn.text in reader.toPlainText() for turn in side.turns)
    app.press("2", "3", "Return", "3", "1", "Return")
    given = sorted((row.criterion, row.value) for row in study_ratings.rows(project, study))
    assert given == [("better", "right"), ("better", "tie"), ("confidence", "1"), ("confidence", "3")]


def test_the_screen_holds_nothing_of_either_sides_origin(app, project):
    records = samples.interviews()
    for record in records:
        record |= {"id": MARKER + record["id"], "topic": MARKER}
        for turn in record["turns"]:
            turn["speaker"] += MARKER
    samples.add(project, records, f"{MARKER}.jsonl", dataset=MARKER)
    paired.study(project, "which-is-better")
    app.open(project)
    while app.rating.session.item:
        shown = []
        for widget in app.rating.findChildren(QWidget):
            shown += [widget.accessibleName(), widget.accessibleDescription(), widget.toolTip()]
            shown.append(widget.toPlainText() if isinstance(widget, QTextEdit) else str(widget.property("text")))
        assert "Left side" in shown
        assert not any(word in text for text in shown for word in (MARKER, "generated", "human"))
        app.press("1", "Return")


def test_passages_are_marked_on_a_pair_that_is_shown_as_one_text(app, project):
    paired.study(project, "realism-evidence")
    app.open(project)
    text = app.rating.reader.toPlainText()
    assert text.index("Left side · Participant") < text.index("Right side · Interviewer")
    app.press("1", "2", "J", "1", "Return")
    assert app.rating.session.tally.done == 1


def test_either_transcript_of_a_flagged_pair_can_be_opened(app, project, qtbot, monkeypatch):
    study = paired.study(project, "which-is-better")
    app.open(project)
    flagged = app.rating.session.item.id
    app.press("F")
    paired.vote(project, study, "Ana")
    context = app.window.workspace.context
    opened = []
    monkeypatch.setattr(context, "verify", opened.append)
    context.go("Team")
    page = app.window.workspace.page
    page.tabs.setCurrentWidget(page.flags)
    qtbot.waitUntil(lambda: bool(page.flags.remarks))
    page.flags.table.setCurrentCell(0, 0)
    for button in page.flags.findChildren(QPushButton):
        if button.isVisible():
            button.click()
    (source,) = (source for item, source in studies.items(project, study) if item.id == flagged)
    assert [summary_of(project, key).id for key in opened] == [side.transcript for side in source.sides]

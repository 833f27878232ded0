import subprocess
import sys
from pathlib import Path

import krippendorff
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

import samples
from earwitness.domain.colours import DARK, LIGHT
from earwitness.ui.actions import PAGES
from earwitness.ui.agreement.cases import CaseDialog
from earwitness.workflows.user_settings import Settings


def import_with(app, origin):
    app.settle()
    dialog = app.dialog()
    app.qtbot.waitUntil(dialog.confirm.isEnabled)
    dialog.origin.setCurrentText(origin)
    app.settle()
    app.click("Import", dialog)
    summary = app.dialog()
    title = summary.windowTitle()
    summary.reject()
    return title


def test_from_an_empty_window_to_an_agreement_report(app, tmp_path):
    app.click("New project…")
    assert app.window.workspace is None  # It asks for a name first.
    app.type("Ana")
    app.will_choose(tmp_path / "pilot")
    app.click("New project…")

    def as_text(name):
        return "\n".join(f"{turn['role'].title()}: {turn['text']}" for turn in samples.interview(name)["turns"])

    app.will_choose(samples.table("people.csv", "transcript_id,text", [[n, as_text(n)] for n in ("007", "8", "9")]))
    app.click("Import transcripts…")
    assert import_with(app, "Human").startswith("Imported 3 transcripts")
    files = QMimeData()
    files.setUrls(
        [QUrl.fromLocalFile(samples.jsonl(tmp_path / "made.jsonl", [samples.interview(n, "unknown") for n in "abc"]))]
    )
    app.window.dropEvent(
        QDropEvent(
            QPoint(400, 300), Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        )
    )
    assert import_with(app, "Generated").startswith("Imported 3 transcripts")

    app.click("New study…")
    form = app.dialog()
    QTest.keyClicks(form.raters, "Ben")
    form.items.setValue(6)
    app.qtbot.waitUntil(form.confirm.isEnabled)
    assert form.sentence.text() == "6 excerpts from 6 interviews; 6 for each rater."
    QTest.keyClick(form.items, Qt.Key.Key_Return)
    app.settle()
    app.activate()

    given = {}
    app.command("Rate")
    for person in ("Ana", "Ben"):
        app.command("switch_person")
        app.dialog().name.setEditText(person)
        app.click("OK")
        app.activate()
        for _ in range(6):
            answers = given.setdefault(app.rating.reader.toPlainText(), [])
            number = list(given).index(app.rating.reader.toPlainText())
            answers.append(4 if person == "Ben" and number == 0 else number % 4 + 1)
            app.press(str(answers[-1]), "1", "Return")
        assert app.rating.closing.title.text() == "You have rated all 6 items"

    app.command("Agreement")
    expected = krippendorff.alpha(list(zip(*given.values(), strict=True)), level_of_measurement="ordinal")
    assert abs(app.page.view.analysis.criteria[0].alpha.value - expected) < 1e-9
    cases = app.page.cases
    QTest.mouseClick(cases.viewport(), Qt.MouseButton.LeftButton, pos=cases.visualItemRect(cases.item(0)).center())
    assert app.dialog(CaseDialog).reader.toPlainText() == next(iter(given))
    app.dialog(CaseDialog).reject()

    app.will_choose(tmp_path / "report.html")
    app.click("Export report…")
    app.confirm()
    assert "report.html" in app.dismiss()
    assert f"{expected:.2f} (" in (tmp_path / "report.html").read_text("utf-8")
    assert (Settings.load().name, Settings.load().recent) == ("Ana", [str(tmp_path / "pilot.earwitness")])


def test_the_sample_opens_on_an_unrated_excerpt_and_no_page_is_empty(app):
    app.type("Ana")
    app.click("Try the sample")
    assert (app.window.workspace.current, app.rating.session.answers) == ("Rate", {})
    assert any("model-written" in label.text() for label in app.window.findChildren(QLabel) if label.isVisible())
    app.command("Transcripts")
    assert app.page.model.rowCount() == 52 + 53  # The rest are the Simulate page's.
    app.command("Studies")
    assert app.page.list.count() == 4
    app.command("Agreement")
    assert (app.page.cases.count(), "Held back" in app.page.footnote.text()) == (0, True)  # The judge's, that is.
    app.page.view.detail.tabs.setCurrentIndex(2)
    assert (app.page.cases.count() > 0, app.page.view.result.judges[0].name) == (True, "Simulated judge")
    assert app.page.anyway.isVisible()

    for page in PAGES:
        app.command(page)
        for control in app.page.findChildren(QWidget):
            is_control = control.focusPolicy() & Qt.FocusPolicy.TabFocus or isinstance(control, QAbstractButton)
            if control.isVisible() and is_control and not control.objectName().startswith("qt_"):
                assert control.accessibleName(), (page, control)
        assert app.window.minimumSizeHint().boundedTo(app.window.size()).width() <= 1024


def test_both_themes_come_from_the_tokens(app):
    for name, tokens in (("dark", DARK), ("light", LIGHT)):
        app.command(name)
        assert app.window.grab().toImage().pixelColor(30, 400).name() == tokens.ground
        assert Settings.load().theme == name


def test_a_file_that_is_not_a_project_leaves_the_open_one_alone(app, corpus):
    app.open(corpus)
    Path("notes.earwitness").write_text("<b>hello</b>" * 50)
    app.will_choose("notes.earwitness")
    app.command("open_project")
    assert app.dismiss() == "notes.earwitness: this is not an Earwitness project."
    assert app.window.workspace.context.project.path == corpus.path


def test_the_study_form_says_when_there_is_too_little_material(app, corpus):
    app.open(corpus)
    app.command("new_study")
    form = app.dialog()
    form.items.setValue(500)
    app.qtbot.waitUntil(lambda: "Too little material for 500 excerpts" in form.summary.toPlainText())
    assert not form.confirm.isEnabled()


def test_transcripts_can_be_filtered_searched_and_read(app, corpus, qtmodeltester):
    odd = samples.interview("<i>odd</i>", "generated")
    odd["turns"][3]["text"] = "<b>Walrus</b> &amp; co"
    samples.add(corpus, [odd])
    app.open(corpus)
    page = app.page
    qtmodeltester.check(page.model, force_py=True)
    page.origin.setCurrentText("Generated")
    app.qtbot.waitUntil(lambda: page.count.text() == "7 of 13 transcripts")
    app.type("walrus")
    app.qtbot.waitUntil(lambda: page.count.text() == "1 of 13 transcripts")
    assert "<b>Walrus</b> &amp; co" in page.reader.toPlainText()
    assert {label.textFormat() for label in page.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert QApplication.activeModalWidget() is None


def test_rating_starts_without_the_heavy_libraries(corpus):
    samples.study(corpus)
    script = (
        "import sys; from pathlib import Path; from PySide6.QtWidgets import QApplication; app = QApplication();"
        "from earwitness.ui.window.main_window import Window, Settings; w = Window(Settings());"
        "w.open_project(Path(sys.argv[1]), 'Ana'); assert w.workspace.page.rating; w.close();"
        "heavy = {'pandas', 'scipy', 'numpy', 'matplotlib', 'pydantic', 'click', 'openai', 'chardet'};"
        "print(sorted(heavy & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script, corpus.path], capture_output=True, text=True).stdout == "[]\n"

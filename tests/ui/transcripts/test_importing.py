from pathlib import Path

import krippendorff
import pytest
from PySide6.QtTest import QTest

import documents
import samples
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.ui.widgets.report_dialog import ReportDialog
from earwitness.workflows.transcripts import browsing, importing

TALK = "Ann: Why?\nBo: Rent.\nAnn: When?\nBo: May."


def dialog_for(app, **files):
    for name, content in files.items():
        Path(name.replace("_", ".")).write_bytes(content if isinstance(content, bytes) else content.encode())
    app.will_choose(*(name.replace("_", ".") for name in files))
    app.command("import_transcripts")
    return app.dialog()


def choose(app, box, text):
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())
    app.settle()


def test_the_dialog_previews_takes_corrections_for_similar_files_and_can_be_undone(app, project):
    app.open(project)
    dialog = dialog_for(app, a_txt=TALK, b_txt=TALK.replace("May", "June"), c_json='{"turns": [')
    assert "1  Ann · interviewer\nWhy?" in dialog.reader.toPlainText()
    assert dialog.choices.boxes["Role of Ann"].currentText() == "Interviewer (guess)"
    assert (dialog.total.text(), browsing.count(project)) == (
        "2 transcripts in 2 files · 1 file will not be imported · not marked as human or generated",
        0,
    )

    choose(app, dialog.choices.boxes["Role of Bo"], "Interviewer")
    choose(app, dialog.choices.boxes["Origin of this file"], "Generated")
    assert "1  Ann · participant" in dialog.reader.toPlainText()
    app.click("Apply to 1 similar file", dialog)
    app.click("Import", dialog)
    stored = [(s.details.origin, browsing.turns(project, s.revision)[1].role) for s in browsing.each_summary(project)]
    assert stored == [("generated", "interviewer")] * 2
    summary = app.dialog()
    assert summary.windowTitle() == "Imported 2 transcripts; 1 file failed."
    assert "c.json, line 1: the JSON stops short." in summary.view.toPlainText()
    app.click("Undo this import", summary)
    assert (app.dismiss(), browsing.count(project)) == ("Took back 2 transcripts.", 0)


def test_columns_and_encoding_can_be_put_right(app, project):
    app.open(project)
    dialog = dialog_for(app, a_csv="speaker,text,lt\nQ,Where?,Kur?\nA,Oak,Ąžuolas".encode("cp1257"))
    choose(app, dialog.choices.boxes["text column"], "lt")
    choose(app, dialog.choices.boxes["Encoding"], "Baltic")
    assert dialog.reader.toPlainText().endswith("Ąžuolas")


def test_changed_text_shows_the_difference_and_offers_a_new_revision(app, project):
    app.open(project)
    Path("a.txt").write_text(TALK)
    importing.import_files(project, [Path("a.txt")], ReadOptions(), "Round one")
    dialog = dialog_for(app, a_txt=TALK.replace("May", "June"))
    assert ("May.\nJune." in dialog.text.toPlainText(), dialog.confirm.isEnabled()) == (True, False)
    dialog.revise.click()
    app.click("Import", dialog)
    assert app.dialog().windowTitle() == "Imported 1 transcript (1 as an update)."


def test_quick_agreement_needs_no_project_and_lets_a_code_be_marked_as_missing(app):
    given = [[1, 2, 3, 4, 2], [1, 3, 3, 4, 2]]
    app.will_choose(samples.table("codes.csv", "id,Ana,Ben", [*zip("abcde", *given, strict=True), ["f", "x", 1]]))
    app.click("Quick agreement…")
    dialog = app.dialog()
    assert (
        "codes.csv, row 7, column Ana: “x” is not a number" in dialog.notes.toPlainText(),
        dialog.confirm.isEnabled(),
    ) == (True, False)
    QTest.keyClicks(dialog.scales.controls["Missing codes of value"], "x")
    app.qtbot.waitUntil(dialog.confirm.isEnabled)
    app.click("Compute agreement", dialog)
    result = app.dialog()
    assert result.view.result.alpha.value == pytest.approx(krippendorff.alpha(given, level_of_measurement="ordinal"))
    app.will_choose("quick.html")
    app.click("Export report…", result)
    app.confirm(app.dialog(ReportDialog))
    assert "codes.csv" in Path("quick.html").read_text("utf-8")


def test_the_encoding_of_a_ratings_file_can_be_put_right(app):
    Path("lt.csv").write_bytes("id,Rūta,Ben\na,1,1\nb,2,2".encode("cp1257"))
    app.will_choose("lt.csv")
    app.command("quick_agreement")
    dialog = app.dialog()
    assert "its encoding is a guess" in dialog.notes.toPlainText()
    choose(app, dialog.encoding, "Baltic")
    app.qtbot.waitUntil(lambda: dialog.outcome.text() == "4 answers on 2 items, by Rūta and Ben.")


def test_a_study_from_a_workbook_is_named_for_the_file_and_not_its_first_rater(app, corpus):
    app.open(corpus)
    Path("Round 2.xlsx").write_bytes(
        documents.excel(Ana=[("id", "depth"), ("h0", 1)], Ben=[("id", "depth"), ("h0", 2)])
    )
    app.will_choose("Round 2.xlsx")
    app.command("study_from_ratings")
    app.click("Create study", app.dialog())
    assert app.page.picker.currentText() == "Round 2"


def test_a_study_can_be_made_from_ratings_in_the_window(app, corpus):
    app.open(corpus)
    app.will_choose(samples.table("old.csv", "who,Ana,Ben,site", [["h0", 1, 1, 7], ["h1", 2, 4, 7], ["gone", 4, 1, 9]]))
    app.command("study_from_ratings")
    dialog = app.dialog()
    app.qtbot.waitUntil(dialog.confirm.isEnabled)
    assert "3 items, of which 2 matched a transcript." in dialog.notes.toPlainText()
    app.click("Create study", dialog)
    assert (app.page.view.result.raters, app.page.cases.cases[0].line) == (
        ("Ana", "Ben"),
        "Item gone, whose text is not in the project",
    )


def test_a_doubt_shows_its_readings_side_by_side_and_the_chosen_one_is_imported(app, project):
    app.open(project)
    dialog = dialog_for(app, a_csv="speaker,text\nAnn,Why?\nBo,<b>Rent. Ann: When?\nBo,May.\nAnn,So?\nBo,No.\nAnn,Oh.")
    app.settle()
    kept, split = (reader.toPlainText() for reader in dialog.doubt.readers)
    assert ("<b>Rent. Ann: When?" in kept, "<b>Rent.\nAnn · interviewer\nWhen?" in split) == (True, True)
    assert (dialog.confirm.text(), "1 file in doubt" in dialog.total.text()) == ("Import anyway", True)
    assert dialog.account.text().startswith("In this file: 8 words of speech")

    app.click("Keep it as read", dialog)
    assert not dialog.doubt.isVisible()
    app.click("Ask about doubts again", dialog)
    app.click("A new turn starts there", dialog)
    app.click("Import", dialog)
    assert [summary.turns for summary in browsing.each_summary(project)] == [7]

from PySide6.QtWidgets import QDialog

import refi
from earwitness.ui.actions import PAGES
from earwitness.ui.transcripts.coded_import_dialog import CodedImportDialog
from earwitness.workflows.studies import studies


def opened(app, project, path):
    app.open(project)
    app.will_choose(path)
    app.command("import_transcripts")
    app.settle()
    return app.dialog(CodedImportDialog)


def test_a_coded_project_is_previewed_settled_and_imported(app, project, tmp_path):
    path = refi.project_file(tmp_path / "moves.qdpx", {"one": ("🙂🙂 <b> b c d e f", refi.selection(5, 8))})
    dialog = opened(app, project, path)
    assert dialog.sentence.text() == "1 transcript, 3 codes and 1 passage by Ana."
    assert dialog.confirm.text() == "Import anyway"
    dialog.rivals.setCurrentText("Count in UTF-16 units")
    app.click("Read it this way", dialog)
    assert (dialog.confirm.text(), "<b>" in dialog.summary.toPlainText()) == ("Import", True)
    dialog.study.setText("From NVivo")
    app.confirm(dialog)
    assert refi.codings(project, "From NVivo") == {("one", "Ana"): [("<b>", "Rent")]}


def test_a_project_with_no_text_says_so_and_gives_a_study_with_its_codebook(app, project, tmp_path):
    dialog = opened(app, project, refi.project_file(tmp_path / "moves.qdpx", {"one": (None,)}))
    assert "only its codebook is imported" in dialog.doubt.text()
    app.confirm(dialog)
    app.dialog().accept()
    assert [len(study.rubric.criteria[0].options) for study in studies.all_studies(project)] == [3]
    for page in PAGES:
        app.command(page)
    assert [each for each in app.window.findChildren(QDialog) if each.isVisible()] == []


def test_a_project_that_cannot_be_imported_says_why(app, project, tmp_path):
    dialog = opened(app, project, refi.project_file(tmp_path / "moves.qdpx", {"one": ("ab", refi.selection(5, 80))}))
    assert "80" in dialog.summary.toPlainText()
    assert not dialog.confirm.isEnabled()

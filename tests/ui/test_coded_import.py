import refi
from earwitness.ui.transcripts.coded_import_dialog import CodedImportDialog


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


def test_a_project_that_cannot_be_imported_says_why(app, project, tmp_path):
    dialog = opened(app, project, refi.project_file(tmp_path / "moves.qdpx", {"one": (None,)}))
    assert "no usable text" in dialog.summary.toPlainText()
    assert not dialog.confirm.isEnabled()

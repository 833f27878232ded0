from pathlib import Path

import pytest
from PySide6.QtWidgets import QCheckBox, QFileDialog

import browsing
import samples
from earwitness.domain.judges.connection import Connection
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.workflows.judges import connections
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.studies import studies
from simulated_people import folder, full_folder, person, playing
from ui.simulation.test_simulate import go_to, named_controls


@pytest.fixture
def page(app, project, server):
    server.behave = playing
    connections.save(Connection(server.url, "Local", "small"))
    samples.add(project, [*person("Ada", 3), *person("Bo", 3)], dataset="Real")
    app.open(project)
    app.command("Simulate")
    return app.page


def test_from_real_interviews_to_a_comparison_and_its_report(app, page):
    page.new_run.menu().actions()[1].trigger()
    dialog = app.dialog()
    dialog.everything.setChecked(True)
    assert named_controls(dialog)
    app.confirm()
    go_to(app, "Fidelity")
    assert page.fidelity.sentence.text() == "2 methods, on 2 people. No judge has scored the answers yet."
    app.click("Score…")
    assert named_controls(app.dialog())
    app.confirm()
    app.dismiss()
    app.settle()
    assert "content similarity is 4.00 for “retrieval 100”" in page.fidelity.sentence.text()  # (13/3 + 11/3) / 2
    app.will_choose(Path("fidelity.html").absolute())
    app.click("Export…")
    app.confirm()
    assert "None is a quotation" in Path("fidelity.html").read_text("utf-8")


def import_cy(app, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, **__: str(Path("Cy").absolute()))
    go_to(app, "Fidelity")
    app.click("Import an InterviewSim folder…")
    app.confirm()
    app.dismiss()
    app.settle()


def test_people_rate_an_imported_folder_with_the_three_texts_side_by_side(app, page, project, monkeypatch):
    folder(Path("Cy"), "Cy", 1)
    import_cy(app, monkeypatch)
    app.click("Ask people…")
    app.confirm()
    app.dismiss()
    app.command("Rate")
    panes = app.rating.item_view.panes
    assert [pane.toPlainText().splitlines()[-1] for pane in panes] == ["Real Cy 0", "Made 0", "Known of Cy."]
    assert (len({pane.y() for pane in panes}), panes[0].x() < panes[1].x() < panes[2].x()) == (1, True)
    app.press("4", "1", "Return")
    (study,) = studies.all_studies(project)
    assert [row.value for row in study_ratings.rows(project, study) if row.rater == "Ana"] == ["4", "entailment"]


def test_the_three_texts_are_side_by_side_in_a_browser_too(app, page, project, monkeypatch, cli):
    folder(Path("Cy"), "Cy", 1)
    import_cy(app, monkeypatch)
    app.click("Ask people…")
    app.confirm()
    app.dismiss()
    (study,) = studies.all_studies(project)
    with browsing.chromium() as chromium:
        context = chromium.new_context(offline=True, **browsing.DESKTOP)
        tab = browsing.Tab(context, browsing.web_packet(project, study)).start()
        assert tab.texts(".texts .words") == ["Real Cy 0", "Made 0", "Known of Cy."]
        assert len({pane.bounding_box()["y"] for pane in tab.page.locator(".texts .pane").all()}) == 1
        tab.press("4", "1", "Enter")
        assert cli("packet", "merge", project.path, tab.send_back()).code == 0
    assert [row.value for row in study_ratings.rows(project, study) if row.rater == "Ana"] == ["4", "entailment"]


def test_people_pick_the_real_answer_of_a_pair_and_may_call_a_tie(app, page, project, monkeypatch):
    folder(Path("Cy"), "Cy", 1)
    import_cy(app, monkeypatch)
    app.click("Ask people…")
    app.dialog().chosen.setCurrentText("Pick the real answer of a pair")
    app.dialog().findChild(QCheckBox).click()
    app.confirm()
    app.dismiss()
    app.command("Rate")
    sides = (app.rating.reader, *app.rating.item_view.panes)
    assert {side.toPlainText().splitlines()[-1] for side in sides} == {"Real Cy 0", "Made 0"}
    app.press("3", "Return")
    (study,) = studies.all_studies(project)
    assert [row.value for row in study_ratings.rows(project, study)] == ["tie"]


def test_imported_personality_and_knowledge_are_on_the_tab(app, page, monkeypatch):
    full_folder(Path("Cy"), "Cy")
    import_cy(app, monkeypatch)
    shown = page.fidelity.findChild(DocumentView).toPlainText()
    for said in ("InterviewSim judge (imported)", "60.0%", "Knowledge (imported)", "75.0%"):
        assert said in shown

"""The votes on pairs in the window: the Agreement page, Quick agreement and the planner."""

from PySide6.QtCore import QSize

import paired
from earwitness.analysis import judge_comparison
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.ui.agreement.confusion import ConfusionView
from earwitness.ui.agreement.quick import QuickAgreement
from earwitness.ui.rating.ratings_files import quick_agreement
from earwitness.ui.studies.planner import Planner
from earwitness.workflows.rating import ratings_import, study_ratings
from earwitness.workflows.rating.rating_session import RatingSession


def rate(project, study, rater, most=4):
    session = RatingSession(project, study, rater)
    for _ in range(most):
        session.answer("left" if rater == "Ana" else "right")
        session.submit()


def open_agreement(app, project):
    app.window.resize(1024, 700)
    app.open(project)
    app.page.context.go("Agreement")
    app.settle()
    return app.page.view


def test_the_page_leads_with_how_often_the_person_was_picked(app, project):
    study = paired.study(project)
    rate(project, study, "Ana")
    rate(project, study, "Ben")
    view = open_agreement(app, project)
    assert view.sentence.text().startswith("Raters picked the person in 50% of pairs")
    assert "Win shares" in view.votes.toPlainText()
    assert app.window.size() == QSize(1024, 700)
    view.tabs.setCurrentIndex(1)
    app.settle()
    assert view.sentence.text().startswith("Agreement between 2 raters")
    assert "” or “" in app.page.cases.item(0).text()


def test_the_page_leaves_out_the_votes_of_a_viewer_who_is_still_rating(app, project):
    study = paired.study(project)
    rate(project, study, "Ana", most=3)
    rate(project, study, "Ben")
    view = open_agreement(app, project)
    his = [row.value == row.truth for row in study_ratings.rows(project, study) if row.rater == "Ben"]
    assert view.sentence.text().startswith(f"One rater picked the person in {sum(his) / 4:.0%} of pairs")
    assert "your own answers are left out" in view.cautions.text()


def test_quick_agreement_ranks_the_systems_of_a_file_of_votes(app, tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text("model_a,model_b,winner\n" + "ada,bo,A\nbo,ada,B\nbo,cy,A\ncy,ada,A\nada,cy,A\ncy,bo,tie\n" * 5)
    quick_agreement(app.window, app.window.tasks, tmp_path, [path])
    app.settle()
    app.confirm()
    view = app.dialog(QuickAgreement).view
    assert view.sentence.text().startswith("Of 3 systems, “ada” ranks first and won 75% of its pairs")
    assert "Ranking" in view.votes.toPlainText()


def test_the_judges_page_and_a_comparison_take_a_flip_where_no_tie_is_offered(app, project):
    study = paired.study(project)
    rate(project, study, "Ana")
    items = [row.item for row in study_ratings.rows(project, study)]
    for name, value, orders in (("Flips", "tie", "left left"), ("Steady", "left", "left right")):
        judged = [RatingRow(item, name, value, rater_kind="judge", orders=orders) for item in items]
        ratings_import.import_rows(project, study, judged)
    (found,) = judge_comparison.compare(study_ratings.table(project, study), "Flips", "Steady", ()).criteria
    assert (len(found.fixed), len(found.broken)) == (4, 0)
    app.open(project)
    app.page.context.improve("Flips", "human", None)
    app.settle()
    matrix = app.page.read.findChild(ConfusionView)
    assert [matrix.item(0, column).text() for column in range(3)] == ["0", "0", "4"]


def test_the_planner_plans_pairs(app, project):
    paired.study(project)
    app.open(project)
    planner = Planner(app.window, app.page.context)
    planner.open()
    planner.of_pairs.click()
    app.settle()
    assert "Pairings of interviews" in planner.view.toPlainText()
    planner.reject()

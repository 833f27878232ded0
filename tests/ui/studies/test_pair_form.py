from earwitness.domain.studies.study import Unit
from earwitness.workflows.studies import studies


def test_a_rubric_for_pairs_sets_the_unit_and_the_ticks_reach_the_study(app, corpus):
    app.open(corpus)
    app.command("new_study")
    form = app.dialog()
    assert not form.tie.isVisible()
    form.rubric.setCurrentText("Which is human?")
    assert (form.unit.currentText(), form.unit.isEnabled(), form.tie.isChecked()) == (
        "Pairs, side by side",
        False,
        False,
    )
    form.tie.setChecked(True)
    form.confidence.setChecked(True)
    form.items.setValue(6)
    app.qtbot.waitUntil(lambda: form.sentence.text().startswith("6 pairs from 6 pairings"), timeout=20_000)
    assert form.example_kind.currentText().startswith("One pair")
    app.confirm(form)
    study = studies.named(corpus, "Which is human?")
    human, confidence = study.rubric.criteria
    assert (study.plan.unit, "tie" in human.points, confidence.name) == (Unit.PAIR, True, "confidence")


def test_leaving_a_rubric_for_pairs_goes_back_to_excerpts_and_any_rubric_can_then_have_pairs(app, corpus):
    app.open(corpus)
    app.command("new_study")
    form = app.dialog()
    form.rubric.setCurrentText("Which is better?")
    form.rubric.setCurrentIndex(0)
    assert (form.unit.currentText(), form.unit.isEnabled()) == ("Excerpts", True)
    form.compare.setCurrentText("No groups")
    form.unit.setCurrentText("Pairs, side by side")
    form.items.setValue(4)
    app.qtbot.waitUntil(lambda: form.sentence.text().startswith("4 pairs"), timeout=20_000)
    app.confirm(form)
    assert all(criterion.chooses_a_side for criterion in studies.named(corpus, "Realism").rubric.criteria)

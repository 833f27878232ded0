from collections import Counter
from pathlib import Path

import pytest

import paired
import samples
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.project import check
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.studies import blinding, studies
from earwitness.workflows.transcripts import browsing
from simulated_people import folder, person, playing


def ask_people(cli, project, *options):
    return cli("fidelity", "study", project.path, "Pairs", "--raters", "Ana", "--rubric", "which-is-human", *options)


@pytest.fixture
def simulated(cli, project, server):
    """Four people, each with one held-out interview of three questions, which two methods have answered."""
    server.behave = playing
    samples.add(project, [each for name in ("Ada", "Bo", "Cy", "Di") for each in person(name, 2)], dataset="Real")
    model = ("--base-url", server.url, "--model", "small")
    for method in ("simple", "chronological"):
        assert cli("simulate", "persona", project.path, "--from", "Real", "--all", "--method", method, *model).code == 0
    return project


def test_each_real_answer_faces_one_methods_answer_to_the_same_question(cli, simulated):
    assert "is the shorter in 6 of its 6 pairs" in ask_people(cli, simulated).err
    study = studies.named(simulated, "Pairs")
    paired.vote(simulated, study, "Ana")
    rows = study_ratings.frame(simulated, study).set_index("item")
    real = []
    for item, _ in studies.items(simulated, study):
        row = rows.loc[item.id]
        sides = dict(zip(("left", "right"), item.view.sides, strict=True))
        question, answer = sides.pop(row["truth"]).turns
        ((other, generated),) = sides.items()
        assert (generated.turns[0], row[row["truth"]]) == (question, "human")
        assert generated.turns[1].text.startswith("Simulated blank" if row[other] == "simple" else "Simulated informed")
        assert answer.text.startswith(f"{row['transcript']}-")
        real.append(answer.text)
    assert len(set(real)) == 12
    assert set(Counter(zip(rows["left"], rows["right"], strict=True)).values()) == {3}
    assert blinding.of_study(simulated, study).is_leaky


def test_more_pairs_than_there_are_questions_are_refused(cli, simulated):
    assert "questions for only 12 pairs" in ask_people(cli, simulated, "--items", 13).err


@pytest.mark.parametrize("name", ["Ada-1", "Ada-0"])
def test_withdrawing_any_of_a_persons_interviews_removes_their_pairs(cli, simulated, name):
    ask_people(cli, simulated)
    key = next(each.key for each in browsing.each_summary(simulated) if each.id == name)
    erasing.erase(simulated, erasure_plan.plan_withdrawal(simulated, keys=[key]))
    texts = [item.view.rated_text(0) for item, _ in studies.items(simulated, studies.named(simulated, "Pairs"))]
    assert (len(texts), "Ada" in "".join(texts), check(simulated).problems) == (9, False, ())


def test_imported_answers_make_pairs_too_with_a_tie_and_confidence(cli, project):
    folder(Path("Ada"), "Ada", 4)
    cli("fidelity", "import", project.path, "Ada")
    assert ask_people(cli, project, "--tie", "--confidence", "--json").json["items"] == 4
    human, confidence = studies.named(project, "Pairs").rubric.criteria
    assert ("tie" in human.points, confidence.name) == (True, "confidence")


def test_with_ten_interviews_some_questions_are_set_aside_for_controls(cli, project, server):
    server.behave = playing
    samples.add(project, [each for n in range(10) for each in person(f"P{n}", 2)], dataset="Real")
    model = ("--base-url", server.url, "--model", "small")
    cli("simulate", "persona", project.path, "--from", "Real", "--all", "--method", "simple", *model)
    assert ask_people(cli, project, "--json").json["items"] == 20
    study = studies.named(project, "Pairs")
    paired.vote(project, study, "Ana")
    rows = study_ratings.frame(project, study).set_index("item")
    real = []
    for item, _ in (*studies.items(project, study), *studies.control_items(project, study)):
        real.append(item.view.sides[rows.loc[item.id, "truth"] == "right"].turns[1].text)
    assert len(set(real)) == len(rows) == 30
    assert not any(text.startswith("Simulated") for text in real)
    key = next(each.key for each in browsing.each_summary(project) if each.id == "P3-1")
    erasing.erase(project, erasure_plan.plan_withdrawal(project, keys=[key]))
    left = [source for _, source in studies.control_items(project, study)]
    assert 0 < len(left) < 10
    assert not any("P3" in source.transcript for source in left)
    assert check(project).problems == ()

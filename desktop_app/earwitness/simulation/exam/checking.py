"""People's check of the examiner."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from earwitness.domain.estimate import Estimate
from earwitness.domain.simulation.exam import EXACT, RUBRIC
from earwitness.simulation import prepared_studies
from earwitness.simulation.exam import exams as sittings
from earwitness.simulation.exam import steps
from earwitness.simulation.exam.exams import Exam
from earwitness.simulation.exam.figures import share
from earwitness.simulation.exam.results import Verdicts
from earwitness.simulation.prepared_studies import Created, StudyOrder
from earwitness.store.studies import studies as stored
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics, studies
from earwitness.workflows.team import labels

_STEPS = {
    "valid": "modified question valid",
    "correct": "grade right",
    "feedback_correct": "feedback correct",
    "feedback_free": "feedback free of the answer",
    "relevant": "follow-up relevant",
}


def create(project: Project, questions: str, order: StudyOrder) -> Created:
    pieces = (
        piece
        for exam in sittings.on(project, questions)
        for seat, turns in exam.interviews()
        for piece in steps.pieces(seat, turns, exam.label)
    )
    return Created(prepared_studies.create(project, rubrics.load(RUBRIC), steps.WHAT, pieces, order))


def verdicts(project: Project) -> tuple[dict[str, Verdicts], set[tuple[str, int]]]:
    """By conversation, with the steps on which people, or two studies, are still at odds."""
    given = defaultdict[tuple[str, int, str], set[object]](set)
    for study in (each for each in studies.all_studies(project) if each.plan.is_prepared_from(steps.WHAT)):
        sources = stored.sources(project.db, study.id)
        for label in (each for each in labels.of(project, study) if each.slot.criterion in _STEPS):
            conversation, _, turn = sources[label.item].key.partition("/")
            given[conversation, int(turn), label.slot.criterion].add(label.value)
    found = defaultdict[str, dict[tuple[int, str], bool]](dict)
    disputed = set[tuple[str, int]]()
    for (conversation, number, criterion), values in given.items():
        if len(settled := values - {None}) == 1:
            found[conversation][number, criterion] = bool(settled.pop())
        else:
            disputed.add((conversation, number))
    return dict(found), disputed


def accuracy(exams: Sequence[Exam], found: Mapping[str, Verdicts]) -> dict[str, dict[str, Estimate]]:
    """By model and step. A grade counts for whatever gave it, and a modification that candidates share counts once."""
    outcomes = defaultdict[str, dict[object, tuple[str, str, bool]]](dict)
    for exam in exams:
        plan = exam.plan
        for each in exam.sittings:
            grades = {answer.turn: answer for answer in (*each.attempts, *each.follow_ups, *each.retries)}
            for (turn, criterion), is_so in found.get(each.conversation, {}).items():
                who, key = plan.interviewer.name, (each.conversation, turn, criterion)
                if criterion == "correct":
                    who = EXACT if grades[turn].is_exact else plan.grader.name
                    is_so = is_so == grades[turn].is_correct
                shared = (plan.interviewer, plan.way, plan.seed, each.question, each.repeat, is_so)
                outcomes[who][shared if criterion == "valid" else key] = (_STEPS[criterion], each.question, is_so)
    return {
        who: {
            step: share((question, is_so) for name, question, is_so in own.values() if step in (name, "all steps"))
            for step in (*_STEPS.values(), "all steps")
        }
        for who, own in outcomes.items()
    }

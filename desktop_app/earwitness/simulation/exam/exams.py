"""The exams that a project holds, with their finished interviews."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from earwitness.domain.errors import InputError
from earwitness.domain.json_text import from_json
from earwitness.domain.simulation.exam import SYSTEM, ExamPlan, Seat
from earwitness.domain.simulation.simulation import Simulation, told_apart
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import listed, name_key, quoted
from earwitness.simulation import runs
from earwitness.simulation.exam.results import Sitting
from earwitness.store.simulation import exams
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project


@dataclass(frozen=True)
class Exam:
    project: Project
    label: str
    simulation: Simulation
    plan: ExamPlan

    @cached_property
    def seats(self) -> dict[str, Seat]:
        return exams.seats(self.project.db, self.simulation.id)

    def interviews(self) -> Iterator[tuple[Seat, tuple[Turn, ...]]]:
        db = self.project.db
        return ((seat, transcripts.turns(db, seat.revision)) for seat in self.seats.values() if seat.revision)

    @cached_property
    def sittings(self) -> list[Sitting]:
        return [Sitting.of(seat, turns) for seat, turns in self.interviews()]


def _plans(project: Project) -> list[tuple[Simulation, ExamPlan]]:
    return [(each, from_json(ExamPlan, each.plan)) for each in runs.of_system(project, SYSTEM)]


def question_sets(project: Project) -> list[str]:
    """The latest first."""
    return list(dict.fromkeys(plan.questions for _, plan in _plans(project)))


def on(project: Project, questions: str) -> list[Exam]:
    """With no name, those on the latest set."""
    known = question_sets(project)
    if not (found := [name for name in known if name_key(questions) in ("", name_key(name))]):
        asked = f" on {quoted(questions)}" if questions else ""
        offered = f" There are exams on {listed(map(quoted, known))}." if known else ""
        raise InputError(f"There is no exam{asked}.{offered}")
    own = [(each, plan) for each, plan in reversed(_plans(project)) if name_key(plan.questions) == name_key(found[0])]
    is_one_examiner = len({plan.interviewer.name for _, plan in own}) == 1
    labels = [plan.label + f", by {plan.interviewer.name}" * (not is_one_examiner) for _, plan in own]
    return [Exam(project, label, *entry) for label, entry in zip(told_apart(labels), own, strict=True)]

"""Bringing in interviews that the `interview-eval` package ran."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.simulation.exam import SYSTEM, ExamPlan, Problem, Step, Way, step_of
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import clean_name, plural
from earwitness.formats.source import Source
from earwitness.simulation import conducting, runs
from earwitness.simulation.exam import run, steps
from earwitness.simulation.exam.log_file import read_log
from earwitness.store.simulation import exams
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project

QUESTIONS = "interview-eval"
CANDIDATE = "Candidate"
INTERVIEWER = "Interviewer"


class Imported(NamedTuple):
    imported: int
    duplicates: int

    @property
    def sentence(self) -> str:
        return f"Imported {plural(self.imported, 'interview')}."

    @property
    def warnings(self) -> list[str]:
        return [f"Left out, being in the project already: {plural(self.duplicates, 'log')}."] * bool(self.duplicates)


def import_logs(
    project: Project,
    paths: Sequence[Path],
    questions: str = QUESTIONS,
    candidate: str = CANDIDATE,
    interviewer: str = INTERVIEWER,
    progress: Progress = QUIETLY,
) -> Imported:
    """Files, and the logs in folders. All or none are stored. A question that comes again is a repeated run."""
    project.require_whole()
    files = [each for path in paths for each in (sorted(path.rglob("*.log")) if path.is_dir() else [path])]
    if not files:
        raise InputError("There is no .log file there.")
    db = project.db
    logs = [(each.stem, read_log(Source.of(each))) for each in files]
    examiner = Model("", clean_name(interviewer, "interviewer"))
    examined = Model("", clean_name(candidate, "candidate"))
    plan = ExamPlan(clean_name(questions, "question set"), examined, examiner, examiner, Way.NONE, 1, 0)
    with db.writing():
        own = (each for each in runs.of_system(project, SYSTEM) if each.plan == plan.to_json())
        had = [seat for each in own for seat in exams.seats(db, each.id).values()]
        seen = {_words(transcripts.turns(db, seat.revision)) for seat in had if seat.revision}
        repeats = Counter({seat.problem.key: seat.repeat for seat in had})
        new = dict[tuple[str, int], list[Turn]]()
        wanted = []
        for name, turns in logs:
            if _words(turns) not in seen:
                seen.add(_words(turns))
                problem = Problem(next(turn.text for turn in turns if step_of(turn) is Step.QUESTION), "")
                repeats[problem.key] += 1
                new[problem.key, repeats[problem.key]] = turns
                wanted.append(run.Entry(name, problem, repeats[problem.key]))
        simulation = run.enrol(project, plan, "", wanted)
        study = steps.grades_study(project)
        seats = exams.seats(db, simulation.id)
        for number, conversation in enumerate(conducting.due(project, simulation.id)[0]):
            progress.report("Importing", number / len(new))
            seat = seats[conversation.id]
            run.finish(project, study, simulation, conversation, seat, new[seat.problem.key, seat.repeat])
    return Imported(len(new), len(logs) - len(new))


def _words(turns: Sequence[Turn]) -> tuple[str, ...]:
    return tuple(turn.text for turn in turns)

"""Bringing in interviews that the `interview-eval` package ran."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.simulation.exam import SYSTEM, Problem, Seat, Step, step_of
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import clean_name, plural
from earwitness.formats.source import Source
from earwitness.simulation import run_loop, runs
from earwitness.simulation.exam import items, run
from earwitness.simulation.exam.log_files import read_log
from earwitness.simulation.exam.plan import ExamPlan, Way
from earwitness.store.simulation import exams
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project

QUESTIONS = "interview-eval"
CANDIDATE = "Candidate"
INTERVIEWER = "Interviewer"


class ImportedLogs(NamedTuple):
    imported: int
    duplicates: int

    @property
    def sentence(self) -> str:
        return f"Imported {plural(self.imported, 'interview')}."

    @property
    def warnings(self) -> list[str]:
        """A warning, if any log was left out."""
        if not self.duplicates:
            return []
        return [f"Left out, being in the project already: {plural(self.duplicates, 'log')}."]


def import_logs(
    project: Project,
    paths: Sequence[Path],
    questions: str = QUESTIONS,
    candidate: str = CANDIDATE,
    interviewer: str = INTERVIEWER,
    progress: Progress = QUIETLY,
) -> ImportedLogs:
    """Imports files, and the logs in folders: all or none. A question that comes again is a repeated run."""
    project.require_whole()
    files = []
    for path in paths:
        files += sorted(path.rglob("*.log")) if path.is_dir() else [path]
    if not files:
        raise InputError("There is no .log file there.")
    db = project.db
    logs = [(each.stem, read_log(Source.of(each))) for each in files]
    examiner = Model("", clean_name(interviewer, "interviewer"))
    examined = Model("", clean_name(candidate, "candidate"))
    plan = ExamPlan(clean_name(questions, "question set"), examined, examiner, examiner, Way.NONE, 1, 0)
    with db.writing():
        had: list[Seat] = []
        for earlier in runs.of_system(project, SYSTEM):
            if earlier.plan == plan.to_json():
                had += exams.seats(db, earlier.id).values()
        seen = {_words(transcripts.turns(db, seat.revision)) for seat in had if seat.revision}
        repeats = Counter({seat.problem.key: seat.repeat for seat in had})
        new = dict[tuple[str, int], list[Turn]]()
        wanted = []
        for name, turns in logs:
            if _words(turns) not in seen:
                seen.add(_words(turns))
                asked = [turn.text for turn in turns if step_of(turn) is Step.QUESTION]
                problem = Problem(asked[0], "")
                repeats[problem.key] += 1
                new[problem.key, repeats[problem.key]] = turns
                wanted.append(run.WantedInterview(name, problem, repeats[problem.key]))
        simulation = run.enrol(project, plan, "", wanted)
        study = items.grades_study(project)
        seats = exams.seats(db, simulation.id)
        waiting, _ = run_loop.due(project, simulation.id)
        for number, conversation in enumerate(waiting):
            progress.report("Importing", number / len(new))
            seat = seats[conversation.id]
            run.finish(project, study, simulation, conversation, seat, new[seat.problem.key, seat.repeat])
    return ImportedLogs(len(new), len(logs) - len(new))


def _words(turns: Sequence[Turn]) -> tuple[str, ...]:
    return tuple(turn.text for turn in turns)

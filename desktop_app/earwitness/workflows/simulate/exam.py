"""Examining a model by interview. The same order again takes up whatever is unfinished."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

from earwitness.bundled import resource
from earwitness.domain.errors import GoneError, InputError
from earwitness.domain.exam import SYSTEM, ExamPlan, Problem, Seat, Way
from earwitness.domain.ids import compact_json, content_hash
from earwitness.domain.simulation import ENDED, Conversation, Ending, Simulation
from earwitness.domain.study import Study
from earwitness.domain.transcript import Details, Origin, Turn
from earwitness.domain.words import clean_name, plural
from earwitness.formats.questions import read_questions
from earwitness.formats.source import Source
from earwitness.llm.switchboard import CallFailedError, Switchboard
from earwitness.simulators.exam import Interview, prompt_version
from earwitness.simulators.exam_summary import READ_AT_MOST, summary_of
from earwitness.store import datasets, exams, simulations, transcripts
from earwitness.workflows import model_work
from earwitness.workflows.exam import steps
from earwitness.workflows.model_work import Access, Run
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project
from earwitness.workflows.simulate import runs

__all__ = ["SYSTEM"]

BUILT_IN = "Starter questions"


@dataclass(frozen=True)
class Order:
    plan: ExamPlan  # The name of its questions follows from the file.
    file: Path | None = None  # None: the built-in questions
    first: int | None = None  # so many of the questions
    repeats: int = 1
    dataset: str = ""


def _prepared(project: Project, order: Order) -> tuple[ExamPlan, list[Problem], list[str]]:
    project.require_whole()
    (plan := order.plan).check()
    problems, warnings = read_questions(Source.of(order.file or Path(str(resource("questions", "starter.jsonl")))))
    candidate, interviewer, grader = map(model_work.checked, plan.models)
    checked = replace(
        plan,
        questions=clean_name(order.file.stem[:100], "question set") if order.file else BUILT_IN,
        candidate=candidate,
        interviewer=interviewer,
        grader=grader,
        material=content_hash(compact_json(problems))[:16],
        version=prompt_version(),
    )
    warnings += ["The candidate is its own grader, which may favour it."] * (candidate[:2] == grader[:2])
    if order.repeats > 1 and candidate.temperature == 0:
        warnings.append("At temperature 0, repeated runs may be copies of one another.")
    return checked, problems[: order.first], warnings


def notice(project: Project, order: Order, access: Access) -> tuple[str, list[str]]:
    """What would be sent where, and any warnings. It stores nothing."""
    plan, problems, warnings = _prepared(project, order)
    return _sent(plan, len(problems) * order.repeats, access), warnings


def _sent(plan: ExamPlan, count: int, access: Access) -> str:
    calls = 3 * (plan.attempts + plan.follow_ups) - (plan.way is Way.NONE)
    what = f"the questions and conversations of {plural(count, 'interview')}, each of up to about {calls} calls"
    return f"{access.notice(plan.models, what)} Only the interviewer and the grader are sent the answers."


def notice_of_resuming(project: Project, simulation: Simulation, access: Access) -> tuple[str, list[str]]:
    return _sent(ExamPlan.from_json(simulation.plan), simulation.total - simulation.finished, access), []


def facts(project: Project, simulation: Simulation) -> list[tuple[str, str]]:
    plan = ExamPlan.from_json(simulation.plan)
    roles = zip(("Candidate", "Interviewer", "Grader"), plan.models, strict=True)
    if plan.is_imported:
        return [("Questions", plan.questions), *((role, model.name) for role, model in roles), ("Run", "Imported")]
    return [
        ("Questions", f"{plan.questions}, version {plan.material[:8]}, {plan.way.label}"),
        *(
            (role, f"{model}" + f", temperature {model.temperature}" * (model.temperature is not None))
            for role, model in roles
        ),
        (
            "Run",
            (
                f"{plural(plan.attempts, 'attempt')}, {plural(plan.follow_ups, 'follow-up')}, prompts "
                f"{plan.version}, seed {plan.seed}"
            ),
        ),
    ]


def enrol(project: Project, plan: ExamPlan, dataset: str, wanted: Sequence[tuple[str, Problem, int]]) -> Simulation:
    """The simulation, with a conversation for each name, problem and repeat that it does not have yet."""
    db = project.db
    with db.writing():
        key = (
            SYSTEM,
            runs.place_for(project, SYSTEM, plan.to_json(), dataset, f"{plan.questions}, {plan.label}"),
            plan.to_json(),
        )
        simulation = simulations.find(db, *key) or simulations.add(db, *key)
        datasets.ensure(db, key[1])
        before = runs.conversations(project, simulation)
        taken = {(seat.problem.key, seat.repeat) for seat in exams.seats(db, simulation).values()}
        names = {each.name for each in before}
        new = [
            (name, p, repeat)
            for name, p, repeat in wanted
            if (p.key, repeat) not in taken and (plan.is_imported or name not in names)
        ]
        simulations.add_conversations(db, simulation, [*(each.name for each in before), *(name for name, *_ in new)])
        added = runs.conversations(project, simulation)[len(before) :]
        exams.add(db, (Seat(each.id, p, repeat, None) for each, (_, p, repeat) in zip(added, new, strict=True)))
    return runs.by_id(project, simulation)


def run(project: Project, order: Order, access: Access, progress: Progress = QUIETLY) -> runs.Outcome:
    plan, problems, _ = _prepared(project, order)
    wanted = [
        (f"Question {number}" + f", run {repeat}" * (repeat > 1), problem, repeat)
        for repeat in range(1, order.repeats + 1)
        for number, problem in enumerate(problems, 1)
    ]
    return resume(project, enrol(project, plan, order.dataset, wanted), access, progress)


def resume(project: Project, simulation: Simulation, access: Access, progress: Progress = QUIETLY) -> runs.Outcome:
    db, plan = project.db, ExamPlan.from_json(simulation.plan)
    if plan.version != prompt_version():
        raise InputError("The prompts have changed since this run began. Start a new run.")
    go, seats, study = (
        Run(project, SYSTEM, progress, simulation.id),
        exams.seats(db, simulation.id),
        steps.grades_study(project),
    )
    ended, reasons = list[Ending](), list[str]()

    async def converse(conversation: Conversation, board: Switchboard) -> None:
        said, reason = list(simulations.turns(db, conversation.id)), ""

        def grown(turns: Sequence[Turn]) -> None:
            said[:] = turns
            with db.writing():
                simulations.grow(db, conversation.id, turns)

        with suppress(GoneError):  # It was erased meanwhile.
            try:
                await Interview(board, plan, seats[conversation.id], said).conduct(grown)
            except CallFailedError as error:
                reasons.append(f"{conversation.name} is incomplete. {(reason := str(error))}")
            ended.append(finish(project, study, simulation, conversation, seats[conversation.id], said, reason))

    def status() -> tuple[str, float]:
        return f"Examining: {len(ended):,} of {plural(len(due), 'interview')}", len(ended) / max(len(due), 1)

    with model_work.alone(simulation.id, "This exam is already running."):
        due, corrected = runs.due(project, simulation.id)
        stopped = go.do(plan.models, access, (partial(converse, each) for each in due), status)
        warnings = [*corrected, *reasons][:3]
        if not stopped:
            work = [partial(_summarise, project, simulation, warnings)]
            stopped = go.do([plan.interviewer], access.after(go.tokens), work, lambda: ("Writing the summary", 1))
    return runs.outcome(project, simulation, go, ended, stopped, warnings)


def finish(
    project: Project,
    study: Study,
    simulation: Simulation,
    conversation: Conversation,
    seat: Seat,
    said: Sequence[Turn],
    reason: str = "",
) -> Ending:
    """A finished interview and its grades are stored together."""
    plan, ending = ExamPlan.from_json(simulation.plan), Ending.INCOMPLETE if reason else Ending.QUESTIONS
    made = {} if plan.is_imported else {"modified": plan.way.value, "prompt_version": plan.version}
    metadata = {ENDED: ending.value, "grader": plan.grader.name, "run": seat.repeat, **made}
    details = Details(
        Origin.GENERATED, plan.candidate.name, plan.interviewer.name, seat.problem.topic, metadata=metadata
    )
    with project.db.writing():
        runs.store(project, simulation, conversation, said, details, ending, reason)
        if not reason:
            steps.record_grades(
                project, study, plan, seat._replace(revision=exams.finish(project.db, conversation.id)), said
            )
    return ending


async def _summarise(project: Project, simulation: Simulation, warnings: list[str], board: Switchboard) -> None:
    db, plan = project.db, ExamPlan.from_json(simulation.plan)
    finished = {key: seat.revision for key, seat in exams.seats(db, simulation.id).items() if seat.revision}
    if not finished or exams.summary(db, simulation.id)[0] == len(finished):
        return
    drawn = set(Random(plan.seed).sample(list(finished), min(len(finished), READ_AT_MOST)))
    try:
        read = {key: transcripts.turns(db, revision) for key, revision in finished.items() if key in drawn}
        findings = await summary_of(board, plan.interviewer, read)
    except (CallFailedError, GoneError) as error:
        warnings.append(f"The summary could not be written. The same run again tries once more. {error}")
        return
    with db.writing():
        exams.set_summary(db, simulation.id, len(finished), findings)

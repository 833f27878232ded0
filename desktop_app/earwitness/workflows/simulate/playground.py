"""Interviewing a setting's participants. The same order again takes up whatever is unfinished."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from earwitness.domain.errors import GoneError, InputError
from earwitness.domain.measures import PLANTED
from earwitness.domain.setting import Participant, Setting
from earwitness.domain.simulation import ENDED, Conversation, Ending, InterviewerKind, PlaygroundPlan, Simulation
from earwitness.domain.transcript import Details, Origin, Turn
from earwitness.domain.words import clean_name, listed, plural, quoted
from earwitness.llm.switchboard import CallFailedError, Switchboard
from earwitness.simulators import interviewers, participant
from earwitness.simulators.playground import interview
from earwitness.store import datasets, playground, simulations
from earwitness.workflows import model_work
from earwitness.workflows.model_work import Access, Run
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project
from earwitness.workflows.simulate import runs

SYSTEM = "playground"
_PROMPT_TOKENS, _EXCHANGE_TOKENS = 500, 120  # for an estimate


@dataclass(frozen=True)
class Order:
    setting: Setting
    plan: PlaygroundPlan
    participants: int | None = None  # the first so many; None: all
    dataset: str = ""

    @property
    def people(self) -> Sequence[Participant]:
        return self.setting.participants[: self.participants]

    @property
    def dataset_name(self) -> str:
        return clean_name(self.dataset.strip() or f"{self.setting.name}, {self.plan.interviewer.name}"[:200], "dataset")


def order_of(project: Project, simulation: Simulation) -> Order:
    plan = PlaygroundPlan.from_json(simulation.plan)
    return Order(
        playground.setting_of(project.db, plan.setting), plan, sum(simulation.endings.values()), simulation.dataset
    )


def notice_of_resuming(project: Project, simulation: Simulation, access: Access) -> tuple[str, list[str]]:
    asker = (order := order_of(project, simulation)).plan.interviewer
    return notice(project, order, access)[0], [f"This runs {asker.source} on this computer."] * (
        asker.kind is InterviewerKind.PYTHON
    )


def resume(project: Project, simulation: Simulation, access: Access, progress: Progress) -> runs.Outcome:
    return run(project, order_of(project, simulation), access, progress)


def facts(project: Project, simulation: Simulation) -> list[tuple[str, str]]:
    order = order_of(project, simulation)
    plan, asker = order.plan, order.plan.interviewer
    how = asker.source if asker.kind is InterviewerKind.PYTHON else f"{asker.model}, prompt"
    return [
        ("Setting", order.setting.name),
        ("Interviewer", f"{asker.name} ({how} {plan.versions[1]})"),
        *[("Its prompt", asker.source)] * (asker.kind is InterviewerKind.PROMPT),
        ("Participants", f"{plan.participant}, prompt {plan.versions[0]}"),
        ("Retrieval", plan.retrieval),
        ("Ends by", f"{plan.minutes:g} minutes or {plural(plan.answers, 'answer')}"),
        ("Seed", str(plan.seed)),
    ]


def _checked(project: Project, order: Order) -> PlaygroundPlan:
    project.require_whole()
    plan, asker, setting = order.plan, order.plan.interviewer, order.setting
    plan.check()
    setting.check()
    if len(order.people) < (order.participants or 1) or not all(each.is_ready for each in order.people):
        raise InputError(f"Not all these participants of {quoted(setting.name)} are there yet. Generate them first.")
    known = order.dataset.strip() and datasets.find(project.db, order.dataset_name)
    if known and (guide := datasets.guide_of(project.db, known)) and guide != setting.guide:
        raise InputError(f"The dataset {quoted(order.dataset_name)} has another interview guide. Choose another name.")
    source, (place, _, function) = asker.source.strip(), asker.source.strip().rpartition(":")
    if asker.kind is InterviewerKind.PYTHON and place.endswith(".py"):
        source = f"{Path(place).absolute()}:{function}"
    model = None if asker.kind is InterviewerKind.PYTHON or not asker.model else model_work.checked(asker.model)
    return replace(
        plan,
        setting=setting.version,
        interviewer=replace(asker, name=clean_name(asker.name, "interviewer"), model=model, source=source),
        participant=model_work.checked(plan.participant),
        embedder=plan.embedder and model_work.checked(plan.embedder),
        minutes=float(plan.minutes),
    )


def notice(project: Project, order: Order, access: Access) -> tuple[str, list[str]]:
    """What would be sent where, and any warnings. It stores nothing, and runs nobody's Python."""
    plan, warnings = _checked(project, order), []
    if left := order.setting.unplanted(order.participants):
        warnings.append(f"None of these participants holds insight {listed((n + 1 for n in left), 'or')}.")
    if not plan.embedder:
        warnings.append("No embedding model is named, so memories are ranked by the words they share with a question.")
    if plan.interviewer.kind is InterviewerKind.PROMPT and (odd := interviewers.unfilled(plan.interviewer.source)):
        warnings.append(f"Nothing takes the place of {listed(odd, 'or')} in the interviewer's prompt.")
    what = f"the setting and the conversations, for {plural(len(order.people), 'interview')}: {_cost(order)}"
    return access.notice(plan.models, what), warnings


def _cost(order: Order) -> str:
    """Each call carries the conversation so far, so tokens grow with the square of the answers."""
    plan, kind = order.plan, order.plan.interviewer.kind
    script = sum(len(topic.subtopics) or 1 for topic in order.setting.guide.topics)
    most = min(plan.answers, script) if kind is InterviewerKind.SCRIPTED else plan.answers
    lengths = [min(most, participant.usual_answers(each, plan.minutes)) for each in order.people]
    speakers = 1 if kind in (InterviewerKind.SCRIPTED, InterviewerKind.PYTHON) else 2
    tokens = speakers * sum(n * (_PROMPT_TOKENS + _EXCHANGE_TOKENS * (n + 1) // 2) for n in lengths)
    return f"roughly {plural(speakers * sum(lengths), 'reply', 'replies')} and {float(f'{tokens:.1g}'):,.0f} tokens"


def run(project: Project, order: Order, access: Access, progress: Progress = QUIETLY) -> runs.Outcome:
    db, plan, setting = project.db, _checked(project, order), order.setting
    asker, version = interviewers.prepare(
        plan.interviewer, interviewers.Brief.of(setting.name, setting.guide), plan.seed
    )
    plan = replace(plan, versions=(participant.prompt_version(), version))
    if order.plan.versions not in (("", ""), plan.versions):
        raise InputError("A prompt, or the interviewer's code, has changed since this run began. Start a new run.")
    with db.writing():
        key = (
            SYSTEM,
            runs.place_for(project, SYSTEM, plan.to_json(), order.dataset, order.dataset_name),
            plan.to_json(),
        )
        simulation_id = simulations.find(db, *key) or simulations.add(db, *key)
        simulations.add_conversations(db, simulation_id, [each.name for each in order.people])
        playground.keep_setting(db, setting)
        datasets.set_guide(db, datasets.ensure(db, key[1]), setting.guide)
    simulation, go = runs.by_id(project, simulation_id), Run(project, SYSTEM, progress, simulation_id)
    ended, reasons = list[Ending](), list[str]()

    async def converse(conversation: Conversation, board: Switchboard) -> None:
        who, said, reason = (
            setting.participants[conversation.position],
            list(simulations.turns(db, conversation.id)),
            "",
        )

        def grown(turns: Sequence[Turn]) -> None:
            said[:] = turns
            with db.writing():
                simulations.grow(db, conversation.id, turns)

        with suppress(GoneError):  # It was withdrawn meanwhile.
            try:
                ending = await interview(board, plan, asker, who, conversation.id, said, grown)
            except CallFailedError as error:
                ending, reason = Ending.INCOMPLETE, str(error)
                reasons.append(f"{who.name} is incomplete. {reason}")
            runs.store(
                project, simulation, conversation, said, _details(setting, plan, who, said, ending), ending, reason
            )
            ended.append(ending)

    def status() -> tuple[str, float]:
        return f"Simulating: {len(ended):,} of {plural(len(due), 'interview')}", len(ended) / max(len(due), 1)

    with model_work.alone(simulation_id, "This simulation is already running."):
        due, corrected = runs.due(project, simulation_id, len(order.people))
        reasons += corrected
        stopped = go.do(plan.models, access, (partial(converse, each) for each in due), status)
    return runs.outcome(project, simulation, go, ended, stopped, reasons[:3])


def _details(setting: Setting, plan: PlaygroundPlan, who: Participant, said: Sequence[Turn], ending: Ending) -> Details:
    asker = plan.interviewer
    metadata = {
        **{trait: degree.value for trait, degree in who.traits.items()},
        ENDED: ending.value,
        "estimated_minutes": round(participant.seconds_taken(said, who.traits["verbosity"]) / 60, 1),
        "retrieval": plan.retrieval,
        "prompt_version": plan.versions[0],
        **({"interviewer_model": asker.model.name} if asker.model else {}),
        "interviewer_version": plan.versions[1],
        "seed": plan.seed,
        "persona": who.persona,
        PLANTED: [insight + 1 for insight in who.planted],
    }
    return Details(Origin.GENERATED, plan.participant.name, asker.name, setting.name, who.name, metadata=metadata)

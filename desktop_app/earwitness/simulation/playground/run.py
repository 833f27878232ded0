"""Interviewing a setting's participants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.json_text import from_json
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.simulation.setting import Participant, Setting
from earwitness.domain.simulation.simulation import ENDED, Conversation, Ending, Simulation
from earwitness.domain.transcripts.transcript import Details, Origin, Turn
from earwitness.domain.words import clean_name, listed, plural, quoted
from earwitness.llm.model_client import CallFailedError, ModelClient
from earwitness.simulation import run_loop, runs
from earwitness.simulation.orders import SimulationOutcome, System
from earwitness.simulation.playground import interviewers, participant
from earwitness.simulation.playground.card.measures import PLANTED
from earwitness.simulation.playground.interview import interview
from earwitness.simulation.playground.plan import SYSTEM, InterviewerKind, PlaygroundPlan
from earwitness.store.datasets import datasets
from earwitness.store.simulation import playground, simulations
from earwitness.workflows.judges import model_work
from earwitness.workflows.judges.model_work import Access, Sending
from earwitness.workflows.project import Project

# For an estimate of the cost.
_PROMPT_TOKENS = 500
_EXCHANGE_TOKENS = 120


@dataclass(frozen=True)
class PlaygroundOrder:
    setting: Setting
    plan: PlaygroundPlan
    participants: int | None = None  # the first so many; None: all
    dataset: str = ""

    @property
    def people(self) -> Sequence[Participant]:
        """The participants who are to be interviewed."""
        return self.setting.participants[: self.participants]

    @property
    def dataset_name(self) -> str:
        """The dataset that was named, or else one named after the setting and the interviewer."""
        return clean_name(self.dataset.strip() or f"{self.setting.name}, {self.plan.interviewer.name}"[:200], "dataset")

    def notice(self, project: Project, access: Access) -> Sending:
        """Says what would be sent and where, and roughly what that costs."""
        plan = _checked(project, self)
        what = f"the setting and the conversations, for {plural(len(self.people), 'interview')}: {_cost(self)}"
        return Sending(access.notice(plan.models, what), list(_warnings(self, plan)))

    def run(self, project: Project, access: Access, progress: Progress = QUIETLY) -> SimulationOutcome:
        """Holds the interviews. The same order again takes up whatever is unfinished."""
        plan = _checked(project, self)
        brief = interviewers.Brief.of(self.setting.name, self.setting.guide)
        asker, version = interviewers.prepare(plan.interviewer, brief, plan.seed)
        plan = replace(plan, versions=(participant.prompt_version(), version))
        if self.plan.versions not in (("", ""), plan.versions):
            raise InputError("A prompt, or the interviewer's code, has changed since this run began. Start a new run.")
        simulation = _enrol(project, self, plan)

        async def converse(conversation: Conversation, client: ModelClient) -> str:
            who = self.setting.participants[conversation.position]
            said = run_loop.SavedTurns(project, conversation)
            reason = ""
            try:
                ending = await interview(client, plan, asker, who, conversation.id, said.turns, said.save)
            except CallFailedError as error:
                ending = Ending.INCOMPLETE
                reason = str(error)
            details = _details(self.setting, plan, who, said.turns, ending)
            run_loop.store(project, simulation, conversation, said.turns, details, ending, reason)
            return reason

        return run_loop.conduct(project, simulation, plan.models, converse, access, progress, first=len(self.people))


def _order_of(project: Project, simulation: Simulation) -> PlaygroundOrder:
    plan = from_json(PlaygroundPlan, simulation.plan)
    setting = playground.setting_of(project.db, plan.setting)
    return PlaygroundOrder(setting, plan, sum(simulation.endings.values()), simulation.dataset)


def notice_of_resuming(project: Project, simulation: Simulation, access: Access) -> Sending:
    """Says what taking up a simulation would send, and whose Python it would run."""
    order = _order_of(project, simulation)
    asker = order.plan.interviewer
    warnings = [f"This runs {asker.source} on this computer."] if asker.kind is InterviewerKind.PYTHON else []
    return Sending(order.notice(project, access).sentence, warnings)


def resume(project: Project, simulation: Simulation, access: Access, progress: Progress = QUIETLY) -> SimulationOutcome:
    """Holds the interviews that are unfinished."""
    return _order_of(project, simulation).run(project, access, progress)


def facts(project: Project, simulation: Simulation) -> list[tuple[str, str]]:
    """Returns how a simulation was run, as rows of a name and a value."""
    order = _order_of(project, simulation)
    plan = order.plan
    asker = plan.interviewer
    participant_version, interviewer_version = plan.versions
    how = asker.source if asker.kind is InterviewerKind.PYTHON else f"{asker.model}, prompt"
    rows = [("Setting", order.setting.name), ("Interviewer", f"{asker.name} ({how} {interviewer_version})")]
    if asker.kind is InterviewerKind.PROMPT:
        rows.append(("Its prompt", asker.source))
    rows += [
        ("Participants", f"{plan.participant}, prompt {participant_version}"),
        ("Retrieval", plan.retrieval),
        ("Ends by", f"{plan.minutes:g} minutes or {plural(plan.answers, 'answer')}"),
        ("Seed", str(plan.seed)),
    ]
    return rows


def _checked(project: Project, order: PlaygroundOrder) -> PlaygroundPlan:
    """Checks an order, and returns its plan as it will be stored, but for the versions of its prompts."""
    project.require_whole()
    plan = order.plan
    asker = order.plan.interviewer
    setting = order.setting
    plan.check()
    setting.check()
    if len(order.people) < (order.participants or 1) or not all(each.is_ready for each in order.people):
        raise InputError(f"Not all these participants of {quoted(setting.name)} are there yet. Generate them first.")
    known = datasets.find(project.db, order.dataset_name) if order.dataset.strip() else None
    guide = datasets.guide_of(project.db, known) if known else None
    if guide and guide != setting.guide:
        raise InputError(f"The dataset {quoted(order.dataset_name)} has another interview guide. Choose another name.")
    source = asker.source.strip()
    place, _, function = source.rpartition(":")
    if asker.kind is InterviewerKind.PYTHON and place.endswith(".py"):
        source = f"{Path(place).absolute()}:{function}"
    model = None if asker.kind is InterviewerKind.PYTHON or not asker.model else model_work.checked(asker.model)
    return replace(
        plan,
        setting=setting.version,
        interviewer=replace(asker, name=clean_name(asker.name, "interviewer"), model=model, source=source),
        participant=model_work.checked(plan.participant),
        embedder=model_work.checked(plan.embedder) if plan.embedder else None,
        minutes=float(plan.minutes),
    )


def _warnings(order: PlaygroundOrder, plan: PlaygroundPlan) -> Iterator[str]:
    if left := order.setting.unplanted(order.participants):
        yield f"None of these participants holds insight {listed((n + 1 for n in left), 'or')}."
    if not plan.embedder:
        yield "No embedding model is named, so memories are ranked by the words they share with a question."
    odd = interviewers.unfilled(plan.interviewer.source)
    if plan.interviewer.kind is InterviewerKind.PROMPT and odd:
        yield f"Nothing takes the place of {listed(odd, 'or')} in the interviewer's prompt."


def _cost(order: PlaygroundOrder) -> str:
    """Estimates the replies and tokens.

    Each call carries the conversation so far, so tokens grow with the square of the answers.
    """
    plan = order.plan
    kind = plan.interviewer.kind
    script = sum(len(topic.subtopics) or 1 for topic in order.setting.guide.topics)
    most = min(plan.answers, script) if kind is InterviewerKind.SCRIPTED else plan.answers
    lengths = [min(most, participant.usual_answers(each, plan.minutes)) for each in order.people]
    speakers = 1 if kind in (InterviewerKind.SCRIPTED, InterviewerKind.PYTHON) else 2
    tokens = speakers * sum(n * (_PROMPT_TOKENS + _EXCHANGE_TOKENS * (n + 1) // 2) for n in lengths)
    return f"roughly {plural(speakers * sum(lengths), 'reply', 'replies')} and {float(f'{tokens:.1g}'):,.0f} tokens"


def _enrol(project: Project, order: PlaygroundOrder, plan: PlaygroundPlan) -> Simulation:
    """Returns the plan's simulation, with a conversation for each participant."""
    db = project.db
    with db.writing():
        simulation = run_loop.ensure(project, SYSTEM, plan.to_json(), order.dataset, order.dataset_name)
        known = len(runs.conversations(project, simulation.id))
        simulations.add_conversations(db, simulation.id, [each.name for each in order.people[known:]])
        playground.keep_setting(db, order.setting)
        datasets.set_guide(db, datasets.ensure(db, simulation.dataset), order.setting.guide)
    return runs.by_id(project, simulation.id)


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


PLAYGROUND = System(SYSTEM, facts, notice_of_resuming, resume)

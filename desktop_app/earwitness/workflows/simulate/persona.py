"""Simulating real people from their interviews. The same order again takes up whatever is unanswered."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from earwitness.domain.decision import Standing
from earwitness.domain.errors import GoneError, InputError
from earwitness.domain.ids import compact_json, content_hash
from earwitness.domain.pairs import Pair
from earwitness.domain.persona import MARK, SIMULATED_FROM, SYSTEM, USUAL_K, Method, PersonaPlan, Split, Subject, split
from earwitness.domain.simulation import ENDED, Conversation, Ending, Simulation
from earwitness.domain.transcript import Details, Origin, Role, TranscriptSummary, Turn
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.formats.persona_files import read_profiles
from earwitness.formats.source import Source
from earwitness.llm.switchboard import CallFailedError, Switchboard
from earwitness.simulators.persona import prompt_version
from earwitness.store import datasets, simulations, subjects, transcripts
from earwitness.workflows import browsing, model_work
from earwitness.workflows.model_work import Access, Run
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project
from earwitness.workflows.simulate import runs
from earwitness.workflows.simulate.subjects import Material, leak_warnings, outdated

__all__ = ["SYSTEM"]

SPEAKER = "Simulated, not their words"


@dataclass(frozen=True)
class Order:
    plan: PersonaPlan
    everything: bool = False  # as opposed to the accepted transcripts
    profiles: Path | None = None
    people: int | None = None  # the first so many
    dataset: str = ""


def _prepared(project: Project, order: Order) -> tuple[PersonaPlan, Split, list[str]]:
    project.require_whole()
    plan, method, (source,) = (
        order.plan,
        Method(order.plan.method),
        browsing.named_datasets(project, [order.plan.source]),
    )
    if name_key(order.dataset) == name_key(source.name):
        raise InputError("Simulated answers need a dataset of their own, apart from the real ones.")
    known = transcripts.of_dataset(project.db, source.id)
    chosen = [each for each in known if order.everything or each.standing is Standing.ACCEPTED]
    if not chosen:
        raise InputError(f"No transcript of {quoted(source.name)} is accepted. Verify some, or ask for all of them.")
    profiles = read_profiles(Source.of(order.profiles)) if order.profiles else {}
    found = split(chosen, profiles)
    found.left_out.update(
        {s.person: f"no {method.replace('-', ' ')}" for s in found.subjects if found.profiles[s.id].under(method) == ""}
    )
    found = found._replace(subjects=[s for s in found.subjects if s.person not in found.left_out][: order.people])
    strangers = profiles.keys() - {name_key(each.details.person) for each in known}
    warnings = [
        *[f"Left out, not being accepted: {plural(len(known) - len(chosen), 'transcript')}."]
        * (len(chosen) < len(known)),
        *_left_out(found),
        *[f"Nobody in the dataset has the profile of {listed(map(quoted, sorted(strangers)), 'or', 4)}."]
        * bool(strangers),
        *["No embedding model is named, so questions are matched by the words that they share."]
        * (method.retrieves and not plan.embedder),
    ]
    if not found.subjects or not plan.model:
        raise InputError(" ".join(["Nobody can be simulated.", *warnings]))
    checked = replace(
        plan,
        source=source.name,
        model=model_work.checked(plan.model),
        k=(plan.k or USUAL_K) * method.uses_pairs,
        embedder=model_work.checked(plan.embedder) if plan.embedder and method.retrieves else None,
        material=content_hash(compact_json([(s.id, found.profiles[s.id].under(method)) for s in found.subjects]))[:16],
        version=prompt_version(),
    )
    return checked, found, warnings


def _left_out(found: Split) -> Iterator[str]:
    by_reason = defaultdict[str, list[str]](list)
    for person, why in found.left_out.items():
        by_reason[why].append(person)
    yield from (f"Left out, having {why}: {listed(people, limit=6)}." for why, people in by_reason.items())
    if found.nameless:
        yield f"Left out, naming no person in their details: {plural(found.nameless, 'transcript')}."
    if found.tied:
        yield (
            "The split falls between interviews of one date, in the order of import, for "
            f"{listed(found.tied, limit=6)}."
        )


def notice(project: Project, order: Order, access: Access) -> tuple[str, list[str], Mapping[str, str]]:
    """What would be sent where, any warnings, and who is left out and why. It stores nothing."""
    plan, found, warnings = _prepared(project, order)
    held = plural(sum(len(subject.held_out) for subject in found.subjects), "held-out interview")
    return (
        access.notice(
            plan.models,
            _sent(plan, f"{plural(len(found.subjects), 'real person', 'real people')} and the questions of {held}"),
        ),
        warnings,
        found.left_out,
    )


def _sent(plan: PersonaPlan, who: str) -> str:
    method = Method(plan.method)
    context = (
        f", each with up to {plan.k:,} of their own answers"
        if method.uses_pairs
        else ", with a profile" * (method is not Method.SIMPLE)
    )
    return f"the names of {who}{context}"


def notice_of_resuming(project: Project, simulation: Simulation, access: Access) -> tuple[str, list[str]]:
    plan = PersonaPlan.from_json(simulation.plan)
    return access.notice(plan.models, _sent(plan, "real people and their unanswered questions")), list(
        outdated(project, {subject for subject, _ in subjects.ties(project.db, simulation.id).values()})
    )


def facts(project: Project, simulation: Simulation) -> list[tuple[str, str]]:
    plan = PersonaPlan.from_json(simulation.plan)
    made = f"{plan.model}, prompt {plan.version}, seed {plan.seed}" if plan.model else "Imported"
    return [
        ("From", plan.source),
        ("Method", plan.label),
        ("Answers", made),
        *[("Retrieval", plan.retrieval)] * bool(plan.retrieval),
    ]


def enrol(
    project: Project,
    plan: PersonaPlan,
    dataset: str,
    people: Sequence[Subject],
    profiles: Mapping[str, str] | None = None,
) -> Simulation:
    """The simulation, with a conversation for each of these people's held-out interviews."""
    db = project.db
    with db.writing():
        for earlier in (each for each in runs.all_simulations(project) if each.system == SYSTEM):
            if replace(PersonaPlan.from_json(earlier.plan), context_tokens=plan.context_tokens) == plan:
                simulations.set_plan(db, earlier.id, plan.to_json())  # The limit changes no answer.
        key = (
            SYSTEM,
            runs.place_for(project, SYSTEM, plan.to_json(), dataset, f"{plan.source}, simulated by {plan.label}"),
            plan.to_json(),
        )
        simulation = simulations.find(db, *key) or simulations.add(db, *key)
        datasets.ensure(db, key[1])
        tied, before = set(subjects.ties(db, simulation).values()), runs.conversations(project, simulation)
        new = [
            (subject, revision)
            for subject in people
            for revision in subject.held_out
            if (subject.id, revision) not in tied
        ]
        names = [real_of(project, revision).id + MARK for _, revision in new]
        simulations.add_conversations(db, simulation, [*(each.name for each in before), *names])
        for subject in people:
            subjects.keep(db, subject)
        for conversation, (subject, revision) in zip(
            runs.conversations(project, simulation)[len(before) :], new, strict=True
        ):
            subjects.tie(db, conversation.id, subject.id, revision, (profiles or {}).get(subject.id, ""))
    return runs.by_id(project, simulation)


def real_of(project: Project, revision: str) -> TranscriptSummary:
    if (summary := transcripts.by_key(project.db, subjects.transcript_of(project.db, revision))) is None:
        raise GoneError
    return summary


def run(project: Project, order: Order, access: Access, progress: Progress = QUIETLY) -> runs.Outcome:
    progress.report("Making the split")
    plan, found, _ = _prepared(project, order)
    profiles = {subject: profile.under(Method(plan.method)) or "" for subject, profile in found.profiles.items()}
    return resume(project, enrol(project, plan, order.dataset, found.subjects, profiles), access, progress)


def resume(project: Project, simulation: Simulation, access: Access, progress: Progress = QUIETLY) -> runs.Outcome:
    db, plan = project.db, PersonaPlan.from_json(simulation.plan)
    if plan.version != prompt_version():
        raise InputError("The prompt has changed since this run began. Start a new run.")
    go, ties = Run(project, SYSTEM, progress, simulation.id), subjects.ties(db, simulation.id)
    ended, reasons = list[Ending](), list[str]()
    material_of = lru_cache(2)(partial(Material, project))  # A person's interviews come one after another.

    async def converse(conversation: Conversation, board: Switchboard) -> None:
        with suppress(GoneError):  # They were withdrawn meanwhile.
            (subject, revision), failures = ties[conversation.id], list[str]()
            material, said = material_of(subject), subjects.texts(db, conversation.id)
            asked = [pair for pair in material.askable(revision) if pair.first_turn not in said]
            try:
                stand_in = material.stand_in(board, plan, conversation.id)
                for pair, places in zip(asked, await stand_in.contexts([each.question for each in asked]), strict=True):
                    try:
                        said[pair.first_turn] = await stand_in.answer(pair.question, places, conversation.id)
                    except CallFailedError as error:  # The questions are asked one by one, so the rest can go on.
                        failures.append(str(error))
                        continue
                    with db.writing():
                        simulations.grow(db, conversation.id, _turns(material.real[revision], said))
                        subjects.add_answer(db, conversation.id, pair.first_turn, said[pair.first_turn])
            except CallFailedError as error:
                failures.append(str(error))
            lacking = sum(pair.first_turn not in said for pair in asked)
            reason = f"{plural(lacking, 'question has', 'questions have')} no answer. {failures[0]}" if failures else ""
            reasons.extend([f"{conversation.name}: {reason}"] * bool(reason))
            ended.append(finish(project, simulation, conversation, material, revision, reason))

    def status() -> tuple[str, float]:
        return f"Simulating by {plan.label}: {len(ended):,} of {plural(len(due), 'interview')}", len(ended) / max(
            len(due), 1
        )

    with model_work.alone(simulation.id, "This simulation is already running."):
        due, corrected = runs.due(project, simulation.id)
        stopped = go.do(plan.models, access, (partial(converse, each) for each in due), status)
    leaks = leak_warnings(project, {subject for subject, _ in ties.values()})
    return runs.outcome(project, simulation, go, ended, stopped, [*leaks, *[*corrected, *reasons][:3]])


def _turns(real: Sequence[Pair], said: Mapping[int, str]) -> list[Turn]:
    return [
        turn
        for pair in real
        if pair.first_turn in said
        for turn in (
            Turn(Role.INTERVIEWER.label, Role.INTERVIEWER, pair.question),
            Turn(
                SPEAKER,
                Role.PARTICIPANT,
                said[pair.first_turn],
                metadata={"simulated": True, "real_turn": pair.last_turn},
            ),
        )
    ]


def finish(
    project: Project,
    simulation: Simulation,
    conversation: Conversation,
    material: Material,
    revision: str,
    reason: str = "",
) -> Ending:
    """Its id, person and speaker all say that it is simulated, so that every export format does."""
    plan, real = PersonaPlan.from_json(simulation.plan), real_of(project, revision)
    ending = Ending.INCOMPLETE if reason else Ending.QUESTIONS
    made = {"method": plan.method, "k": plan.k, "retrieval": plan.retrieval, "prompt_version": plan.version}
    metadata = {SIMULATED_FROM: real.id, "simulated_from_dataset": real.dataset, ENDED: ending.value} | {
        k: v for k, v in made.items() if v
    }
    generator, person = plan.model.name if plan.model else "InterviewSim", f"Simulation of {material.subject.person}"
    details = Details(
        Origin.GENERATED, generator, real.details.interviewer, real.details.topic, person, metadata=metadata
    )
    said = _turns(material.real[revision], subjects.texts(project.db, conversation.id))
    runs.store(project, simulation, conversation, said, details, ending, reason)
    return ending

"""What the simulations of every system share: their lists, their transcripts, and a study of their realism."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from earwitness.domain.errors import InputError
from earwitness.domain.simulation import Conversation, Ending, Simulation
from earwitness.domain.study import Plan, Study
from earwitness.domain.transcript import Details, Origin, Turn
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted
from earwitness.store import corrections, datasets, simulations, transcripts
from earwitness.store.revision_text import Text
from earwitness.store.transcripts import Authorship
from earwitness.workflows import browsing, rubrics, study_design
from earwitness.workflows.model_work import Access, Run
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project

_SOURCE, _SIMULATED, _FURTHER = "Simulation", "Simulated", "Simulated further"


@dataclass(frozen=True)
class Outcome:
    simulation: Simulation
    generated: int  # interviews finished in this run
    calls: int
    tokens: int
    stopped: str
    warnings: tuple[str, ...]
    others: tuple[Simulation, ...] = ()  # that ran in turn with it, and share its totals
    not_begun: int = 0  # runs

    @property
    def sentence(self) -> str:
        used = f" This took {plural(self.calls, 'call')} and {plural(self.tokens, 'token')}." * bool(self.calls)
        rest = " The next run takes up the rest." * (not self.simulation.is_finished)
        each = " ".join(f"{quoted(run.dataset)}: {run.sentence}" for run in (*self.others, self.simulation))
        return each + f" Not begun: {plural(self.not_begun, 'more run')}." * bool(self.not_begun) + used + rest


def outcome(
    project: Project, simulation: Simulation, run: Run, ended: Sequence[Ending], stopped: str, warnings: Sequence[str]
) -> Outcome:
    changes = [f"To suit the server: {listed(sorted(run.adjustments))}."] * bool(run.adjustments)
    finished = sum(ending is not Ending.INCOMPLETE for ending in ended)
    return Outcome(by_id(project, simulation.id), finished, run.calls, run.tokens, stopped, (*changes, *warnings))


def in_turn(work: Sequence[Callable[..., Outcome]], access: Access, project: Project, progress: Progress) -> Outcome:
    """Several runs within one budget, as one outcome: that of the first to be left unfinished, or else of the last."""
    done: list[Outcome] = []
    for each in work:
        done.append(each(project, access=access.after(sum(outcome.tokens for outcome in done)), progress=progress))
        if done[-1].stopped:
            break
    generated, calls, tokens = map(sum, zip(*((each.generated, each.calls, each.tokens) for each in done), strict=True))
    warnings = tuple(dict.fromkeys(warning for outcome in done for warning in outcome.warnings))
    shown = next((outcome for outcome in done if not outcome.simulation.is_finished), done[-1])
    others = tuple(each.simulation for each in done if each is not shown)
    return Outcome(
        shown.simulation, generated, calls, tokens, done[-1].stopped, warnings, others, len(work) - len(done)
    )


def all_simulations(project: Project) -> list[Simulation]:
    return simulations.all_simulations(project.db)


def by_id(project: Project, simulation: str) -> Simulation:
    return next(each for each in all_simulations(project) if each.id == simulation)


def conversations(project: Project, simulation: str) -> list[Conversation]:
    return simulations.conversations(project.db, simulation)


def turns(project: Project, conversation: Conversation) -> tuple[Turn, ...]:
    with project.db.reading():
        growing = simulations.turns(project.db, conversation.id)
        summary = transcripts.by_key(project.db, conversation.transcript or "")
        return growing or (transcripts.turns(project.db, summary.revision) if summary else ())


def due(project: Project, simulation: str, first: int | None = None) -> tuple[list[Conversation], list[str]]:
    """With a warning for each that is left as it is. Earlier failures come last, so that they hold nothing up."""
    found = sorted(
        (c for c in conversations(project, simulation)[:first] if c.is_due), key=lambda c: c.ending is not None
    )
    corrected = [each for each in found if _is_corrected(project, each)]
    warnings = [f"{each.name} has been corrected since, so it stays incomplete." for each in corrected]
    return [each for each in found if each not in corrected], warnings


def _is_corrected(project: Project, conversation: Conversation) -> bool:
    """Then going on with it would undo somebody's corrections."""
    revisions = corrections.revisions(project.db, conversation.transcript or "")
    return bool(revisions) and revisions[-1].summary not in (_SIMULATED, _FURTHER)


def place_for(project: Project, system: str, plan: str, dataset: str, usual: str) -> str:
    """The dataset that is asked for. Otherwise the usual one, numbered if that holds other interviews."""
    if dataset.strip():
        return clean_name(dataset, "dataset")
    names = (clean_name(usual[:190] + f" ({number})" * (number > 1), "dataset") for number in count(1))
    return next(n for n in names if simulations.find(project.db, system, n, plan) or not datasets.find(project.db, n))


def store(
    project: Project,
    simulation: Simulation,
    conversation: Conversation,
    said: Sequence[Turn],
    details: Details,
    ending: Ending,
    reason: str = "",
) -> None:
    """As a transcript, once there is an answer in it. One that was incomplete gains a revision."""
    db, key, by = project.db, conversation.transcript, Authorship(None, details.generator, _SIMULATED)
    with db.writing():
        simulations.require_unerased(db, conversation.id)
        known, text = transcripts.by_key(db, key or ""), Text.of(said)
        if known:
            if text.hash != Text.hash_of(transcripts.turns(db, known.revision)):
                transcripts.revise(db, known.key, text, by._replace(summary=_FURTHER))
            transcripts.set_details(db, known.key, known.details.overlaid(details), known.source)
        elif len(said) > 1:
            dataset = datasets.ensure(db, simulation.dataset)
            names = (conversation.name + f" ({number})" * (number > 1) for number in count(1))
            name = next(name for name in names if not transcripts.find(db, dataset, name))
            key = transcripts.add(db, dataset, name, details, _SOURCE, text, by)
        simulations.end(db, conversation.id, len(said), ending, reason, key)


def datasets_of_people(project: Project) -> list[str]:
    """Those with a transcript that names a person, and was not simulated here."""
    return sorted({s.dataset for s in browsing.each_summary(project) if s.details.person and s.source != _SOURCE})


def human_datasets(project: Project) -> list[str]:
    return sorted({each.dataset for each in browsing.each_summary(project) if each.details.origin is Origin.HUMAN})


def realism_study(
    project: Project,
    simulation: Simulation,
    human: str,
    name: str,
    raters: Sequence[str],
    items: int | None = None,
    progress: Progress = QUIETLY,
) -> tuple[Study, tuple[str, ...]]:
    """A blind study of its dataset against a human one, with the warnings of the draw."""
    if not simulation.is_finished:
        raise InputError(f"Only {simulation.sentence} Resume the run first.")
    if name_key(human) not in map(name_key, human_datasets(project)):
        raise InputError(f"{quoted(human)} has no transcript whose origin is human.")
    plan = Plan(tuple(raters), items, (simulation.dataset, human), "origin")
    own = {each.transcript for each in conversations(project, simulation.id)}
    among = {s.revision for s in browsing.each_summary(project) if s.key in own or s.details.origin is Origin.HUMAN}
    preview = study_design.preview(project, rubrics.load("realism"), plan, progress, among)
    return study_design.create(project, name, preview, progress), preview.warnings

"""The runs that a comparison covers: the methods that have been tried on the people of a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from earwitness.domain.errors import InputError
from earwitness.domain.json_text import from_json
from earwitness.domain.simulation.persona import SYSTEM, PersonaPlan, SimulatedAnswer
from earwitness.domain.simulation.simulation import Model, Simulation, told_apart
from earwitness.domain.words import listed, name_key, quoted
from earwitness.simulation import runs
from earwitness.store.simulation import subjects
from earwitness.workflows.project import Project


@dataclass(frozen=True)
class MethodRun:
    """One method's simulation."""

    project: Project
    label: str
    simulation: Simulation
    plan: PersonaPlan

    @cached_property
    def answers(self) -> dict[str, list[SimulatedAnswer]]:
        """Its answers, by subject."""
        found: dict[str, list[SimulatedAnswer]] = {}
        for answer in subjects.answers(self.project.db, self.simulation.id):
            found.setdefault(answer.subject, []).append(answer)
        return found

    @cached_property
    def whole(self) -> set[str]:
        """The subjects whose questions it has all answered."""
        ties = subjects.ties(self.project.db, self.simulation.id)
        whole = set(self.answers)
        for conversation in runs.conversations(self.project, self.simulation.id):
            if conversation.is_due and conversation.id in ties:
                subject, _ = ties[conversation.id]
                whole.discard(subject)
        return whole


def _plans(project: Project) -> list[tuple[Simulation, PersonaPlan]]:
    return [(each, from_json(PersonaPlan, each.plan)) for each in runs.of_system(project, SYSTEM)]


def sources(project: Project) -> list[str]:
    """Returns the datasets that people have been simulated from, the latest first."""
    return list(dict.fromkeys(plan.source for _, plan in _plans(project)))


def tried_on(project: Project, source: str) -> list[MethodRun]:
    """Returns the runs on a dataset's people, the earliest first. With no `source`, it takes the latest dataset."""
    known = sources(project)
    found = [name for name in known if name_key(source) in ("", name_key(name))]
    if not found:
        asked = f" from {quoted(source)}" if source else ""
        offered = f" They have from {listed(map(quoted, known))}." if known else ""
        raise InputError(f"Nobody has been simulated{asked}.{offered}")
    own = [(each, plan) for each, plan in reversed(_plans(project)) if plan.source == found[0]]
    has_one_model = len({plan.model.name for _, plan in own if plan.model}) < 2
    labels = [plan.label if has_one_model or not plan.model else f"{plan.label}, {plan.model.name}" for _, plan in own]
    return [MethodRun(project, label, *entry) for label, entry in zip(told_apart(labels), own, strict=True)]


def subjects_of(tried: Sequence[MethodRun]) -> list[str]:
    """Returns the subjects that any of these runs has answered for."""
    return list(dict.fromkeys(chain.from_iterable(each.answers for each in tried)))


def models_of(tried: Sequence[MethodRun]) -> list[Model]:
    """Returns the models that these runs call, with any repeats."""
    return list(chain.from_iterable(each.plan.models for each in tried))

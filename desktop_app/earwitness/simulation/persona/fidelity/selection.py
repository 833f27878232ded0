"""The methods that have been tried on the people of a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from earwitness.domain.errors import InputError
from earwitness.domain.json_text import from_json
from earwitness.domain.simulation.persona import SYSTEM, Answered, PersonaPlan
from earwitness.domain.simulation.simulation import Simulation, told_apart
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
    def answers(self) -> dict[str, list[Answered]]:
        """By subject."""
        found: dict[str, list[Answered]] = {}
        for answer in subjects.answers(self.project.db, self.simulation.id):
            found.setdefault(answer.subject, []).append(answer)
        return found

    @cached_property
    def whole(self) -> set[str]:
        """The subjects whose questions it has all answered."""
        ties = subjects.ties(self.project.db, self.simulation.id)
        short = (
            each for each in runs.conversations(self.project, self.simulation.id) if each.is_due and each.id in ties
        )
        return self.answers.keys() - {ties[each.id][0] for each in short}


def _plans(project: Project) -> list[tuple[Simulation, PersonaPlan]]:
    return [(each, from_json(PersonaPlan, each.plan)) for each in runs.of_system(project, SYSTEM)]


def sources(project: Project) -> list[str]:
    """The datasets that people have been simulated from, the latest first."""
    return list(dict.fromkeys(plan.source for _, plan in _plans(project)))


def tried_on(project: Project, source: str) -> list[MethodRun]:
    """With no `source`, the latest."""
    known = sources(project)
    if not (found := [name for name in known if name_key(source) in ("", name_key(name))]):
        asked = f" from {quoted(source)}" if source else ""
        offered = f" They have from {listed(map(quoted, known))}." if known else ""
        raise InputError(f"Nobody has been simulated{asked}.{offered}")
    own = [(each, plan) for each, plan in reversed(_plans(project)) if plan.source == found[0]]
    has_one_model = len({plan.model.name for _, plan in own if plan.model}) < 2
    labels = [plan.label if has_one_model or not plan.model else f"{plan.label}, {plan.model.name}" for _, plan in own]
    return [MethodRun(project, label, *entry) for label, entry in zip(told_apart(labels), own, strict=True)]


def subjects_of(tried: Sequence[MethodRun]) -> list[str]:
    return list(dict.fromkeys(subject for each in tried for subject in each.answers))

"""Studies in which people rate items that a simulation has prepared, and what they say of a judge."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.judges.judge import Judge
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import Action
from earwitness.domain.studies.assignment import assign, check_plan
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.rubric import Criterion, Rubric
from earwitness.domain.studies.study import DEFAULT_ITEMS, NO_COMPARISON, Drawn, Plan, State, Study, StudyKind, Unit
from earwitness.domain.words import clean_name, plural
from earwitness.simulation import hidden_studies
from earwitness.simulation.hidden_studies import Piece
from earwitness.simulation.validation import Validation
from earwitness.store.judges import calls
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.workflows.agreement import analysing
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies import rubrics, study_design
from earwitness.workflows.studies.studies import all_studies, enrol

_TOO_FEW_RATERS = "A verdict on the judge takes two raters. More can be added on the Team page."


@dataclass(frozen=True)
class StudyOrder:
    """What is left to choose, where a simulation or a report has settled a study's design."""

    name: str
    raters: tuple[str, ...]
    items: int | None = None
    seed: int = 0

    def applied_to(self, plan: Plan) -> Plan:
        return replace(plan, raters=self.raters, items=self.items, seed=self.seed)

    @property
    def warnings_for_a_verdict(self) -> tuple[str, ...]:
        return (_TOO_FEW_RATERS,) if len(self.raters) < 2 else ()


class Created(NamedTuple):
    study: Study
    warnings: tuple[str, ...] = ()


def plan_for(what: str) -> Plan:
    return Plan((), compare=NO_COMPARISON, unit=Unit.ITEM, kind=StudyKind.PREPARED, made_from=what)


def create(
    project: Project,
    rubric: Rubric,
    what: str,
    pieces: Iterable[Piece],
    order: StudyOrder,
    earlier: Callable[[str], tuple[str, str]] = lambda key: (key, ""),
) -> Study:
    """On a random sample of the pieces, with whatever any judge has said of them.

    For a piece that a judge never saw, `earlier` gives the key of one like it, and the criterion that carries over.
    """
    project.require_whole()
    db = project.db
    plan = order.applied_to(plan_for(what))
    check_plan(plan)
    random = Random(order.seed)
    sample = _sample(pieces, order.items or DEFAULT_ITEMS, random)
    if not sample:
        raise InputError(f"There are no {what} yet.")
    if len(sample) < (order.items or 0):
        raise InputError(
            f"There {'is' if len(sample) == 1 else 'are'} only {plural(len(sample), 'item')} to draw from."
        )
    raters = tuple(clean_name(each, "rater") for each in order.raters)
    plan = replace(plan, raters=raters, items=len(sample), overlap=len(raters))
    drawn = [(Item(new_id(), view), origins) for view, origins in random.sample(sample, len(sample))]
    judged = hidden_studies.answers(project, rubric)
    with db.writing():
        study = Study(new_id(), study_design.free_name(project, order.name), rubric, plan, rubric.version)
        studies.add(db, study)
        studies.add_draw(db, study, Drawn.RANDOM, (), drawn)
        for rater, queue in assign([""] * len(drawn), plan).items():
            Queue(db, study.id, enrol(project, rater).id).fill((drawn[at][0].id, State.PENDING) for at in queue)
        for item, _ in drawn:
            for rater, shown in studies.shown_on_twins(db, item.id):
                Ledger(Queue(db, study.id, rater), item.id).reveal(shown)
        for judge, given in judged.items():
            calls.add_run(db, "copied", study.id, judge)
            for item, origins in drawn:
                key, criterion = (origins.key, None) if origins.key in given else earlier(origins.key)
                said = given[key][1] if key in given else {}
                if kept := {slot: answer for slot, answer in said.items() if criterion in (None, slot.criterion)}:
                    Ledger(Queue(db, study.id, judge), item.id).record(Action.JUDGE, kept)
    return study


def _sample(pieces: Iterable[Piece], size: int, random: Random) -> list[Piece]:
    """By a reservoir, since they need not all fit in memory."""
    sample: list[Piece] = []
    for seen, piece in enumerate(pieces):
        if seen < size:
            sample.append(piece)
        elif (place := random.randrange(seen + 1)) < size:
            sample[place] = piece
    return sample


def verdicts(
    project: Project, judge: Judge, names: Collection[str], progress: Progress = QUIETLY
) -> dict[tuple[str, str], list[Validation]]:
    """By built-in rubric and criterion. A study counts if it asked the same, under the same guidelines, of people."""
    found = defaultdict[tuple[str, str], list[Validation]](list)
    for study in all_studies(project):
        alike = [(name, c.name) for name in names for c in study.rubric.criteria if _is_same(study.rubric, c, name)]
        if not alike or not calls.last_kind(project.db, study.id, judge.rater.id):
            continue
        results = {result.name: result for result in analysing.of_study(project, study, progress).criteria}
        for rubric, criterion in alike:
            for own in results[criterion].judges if results[criterion].n_ratings else ():
                if own.name == judge.rater.name:
                    found[rubric, criterion].append(
                        Validation(study.name, criterion, study.plan.unit.value, own.verdict, own.alpha)
                    )
    return found


def _is_same(rubric: Rubric, criterion: Criterion, name: str) -> bool:
    unbound = replace(criterion, facets=("",), options=() if criterion.options_from else criterion.options)
    return rubric.guidelines == rubrics.load(name).guidelines and unbound in rubrics.load(name).criteria

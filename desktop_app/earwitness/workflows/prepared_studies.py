"""Studies in which people rate items that a simulation has prepared, and what they say of a judge."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from random import Random

from earwitness.domain.assign import assign, check_plan
from earwitness.domain.card import Validation
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.item import Item
from earwitness.domain.judge import Judge
from earwitness.domain.rating import Action
from earwitness.domain.rubric import Criterion, Rubric
from earwitness.domain.study import DEFAULT_ITEMS, NO_COMPARISON, Drawn, Plan, State, Study, Unit
from earwitness.domain.words import clean_name, plural
from earwitness.store import calls, studies
from earwitness.store.queues import Queue
from earwitness.workflows import analysis, hidden_studies, rubrics, study_design
from earwitness.workflows.hidden_studies import Piece
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project
from earwitness.workflows.recording import Ledger
from earwitness.workflows.studies import all_studies, enrol


def plan_for(what: str) -> Plan:
    return Plan((), compare=NO_COMPARISON, unit=Unit.ITEM, prepared=what)


def create(
    project: Project,
    rubric: Rubric,
    what: str,
    pieces: Iterable[Piece],
    name: str,
    raters: Sequence[str],
    items: int | None,
    earlier: Callable[[str], tuple[str, str]] = lambda key: (key, ""),
) -> Study:
    """On a random sample of the pieces, with whatever any judge has said of them.

    For a piece that a judge never saw, `earlier` gives the key of one like it, and the criterion that carries over.
    """
    project.require_whole()
    db, random, size, sample = project.db, Random(name), items or DEFAULT_ITEMS, list[Piece]()
    check_plan(plan := replace(plan_for(what), raters=tuple(raters), items=items))
    for seen, piece in enumerate(pieces):  # a reservoir, since they need not all fit in memory
        place = seen if seen < size else random.randrange(seen + 1)
        sample[place : place + 1] = [piece] * (place < size)
    if len(sample) < (items or 1):
        raise InputError(
            f"There {'is' if len(sample) == 1 else 'are'} only {plural(len(sample), 'item')} to draw from."
            if sample
            else f"There are no {what} yet."
        )
    plan = replace(
        plan, raters=tuple(clean_name(each, "rater") for each in raters), items=len(sample), overlap=len(raters)
    )
    drawn = [(Item(new_id(), view), origins) for view, origins in random.sample(sample, len(sample))]
    judged = hidden_studies.answers(project, hidden_studies.find(project, rubric))
    with db.writing():
        studies.add(db, study := Study(new_id(), study_design.free_name(project, name), rubric, plan, rubric.version))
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


def verdicts(
    project: Project, judge: Judge, names: Collection[str], progress: Progress = QUIETLY
) -> dict[tuple[str, str], list[Validation]]:
    """By built-in rubric and criterion. A study counts if it asked the same, under the same guidelines, of people."""
    found = defaultdict[tuple[str, str], list[Validation]](list)
    for study in all_studies(project):
        alike = [(name, c.name) for name in names for c in study.rubric.criteria if _is_same(study.rubric, c, name)]
        if not alike or not calls.last_kind(project.db, study.id, judge.rater.id):
            continue
        results = {result.name: result for result in analysis.of_study(project, study, progress).criteria}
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

"""Practice items, gold items and repeats. They are in raters' queues and in no result."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.rating.questions import prompts_for, state_of
from earwitness.domain.rating.rating import ANSWER_KEY, RaterKind, submitted
from earwitness.domain.studies.item import Item, ItemSource, Origins
from earwitness.domain.studies.study import CHECKS, Drawn, State, Study
from earwitness.domain.words import quoted
from earwitness.store.rating import queues, raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.studies import study_design
from earwitness.workflows.studies.studies import enrol


@dataclass(frozen=True)
class Status:
    drawn: Counter[Drawn]
    keyed: Counter[Drawn]
    unkeyed: int  # A skipped one is simply not used.
    repeats: int


def _key_states(project: Project, study: Study) -> dict[str, State]:
    key = raters.find(project.db, ANSWER_KEY)
    return Queue(project.db, study.id, key.id).states() if key else {}


def items(project: Project, study: Study) -> list[tuple[Item, ItemSource]]:
    sources = studies.sources(project.db, study.id, checks_too=True)
    return [(studies.item(project.db, item), source) for item, source in sources.items() if source.drawn in CHECKS]


def _fresh(project: Project, study: Study) -> Study:
    return studies.by_id(project.db, study.id) or study


def status(project: Project, study: Study) -> Status:
    states = _key_states(project, study)
    sources = studies.sources(project.db, study.id, checks_too=True)
    keyed = Counter(sources[item].drawn for item, state in states.items() if state is State.DONE)
    waiting = sum(state is State.PENDING for state in states.values())
    return Status(Counter(sources[item].drawn for item in states), keyed, waiting, _fresh(project, study).plan.repeats)


def set_up(project: Project, study: Study, practice: int = 0, gold: int = 0, repeats: int = 0) -> None:
    """Brings each up to that number. An item reaches raters once its expected answers have been given."""
    project.require_whole()
    db = project.db
    with db.writing():
        known, study = status(project, study), _fresh(project, study)
        wanted = {
            Drawn.PRACTICE: max(practice - known.drawn[Drawn.PRACTICE], 0),
            Drawn.GOLD: max(gold - known.drawn[Drawn.GOLD], 0),
        }
        if spare := study_design.spare(project, study, sum(wanted.values())) if any(wanted.values()) else []:
            if (key := enrol(project, ANSWER_KEY, RaterKind.KEY)).kind is not RaterKind.KEY:
                raise InputError(f"A rater is called {quoted(ANSWER_KEY)}, which is the name that the key needs.")
            split, queue = wanted[Drawn.PRACTICE], Queue(db, study.id, key.id)
            for kind, drawn in ((Drawn.PRACTICE, spare[:split]), (Drawn.GOLD, spare[split:])):
                studies.add_draw(db, study, kind, (), drawn)
            queue.rearrange([*queue.states().items(), *((item.id, State.PENDING) for item, _ in spare)])
        if repeats > study.plan.repeats:
            studies.set_plan(db, study.id, replace(study.plan, repeats=repeats))
        distribute(project, study)


def state_on(queue: Queue, study: Study, item: str) -> State:
    """Of an item that is about to join a queue. Answers to it may have been imported."""
    if not (given := ratings.of_item(queue.db, study.id, item, queue.rater)):
        return State.PENDING
    return state_of(prompts_for(study.rubric, studies.item(queue.db, item).view), submitted(given))


def distribute(project: Project, study: Study) -> None:
    """Into the part of each queue that has not been reached. Someone who has finished gets nothing more."""
    db = project.db
    with db.writing():
        study = _fresh(project, study)
        ready = [item for item, state in _key_states(project, study).items() if state is State.DONE]
        if not ready and not study.plan.repeats:
            return
        sources = studies.sources(db, study.id, checks_too=True)
        tallies = queues.tallies(db, study.id)
        for rater in raters.all_raters(db):
            if rater.kind is not RaterKind.KEY and rater.id in tallies and tallies[rater.id].pending:
                random = Random(f"{study.plan.seed}/checks/{rater.name}")
                _mix_in(Queue(db, study.id, rater.id), study, sources, ready, random)


def _mix_in(queue: Queue, study: Study, sources: Mapping[str, ItemSource], ready: list[str], random: Random) -> None:
    states = queue.states()
    order, new = list(states), [item for item in ready if item not in states]
    start = next(at for at, state in enumerate(states.values()) if state is State.PENDING)
    for item in new:
        if sources[item].drawn is Drawn.PRACTICE:
            order.insert(start, item)
            start += 1
    while start < len(order) and sources[order[start]].drawn is Drawn.PRACTICE:
        start += 1
    for item in new:
        if sources[item].drawn is Drawn.GOLD:
            order.insert(random.randint(start, len(order)), item)
    # A repeat comes from the first third of the queue and goes into the last, so that it is not fresh in mind.
    repeated = [sources[item].key for item in order if sources[item].drawn is Drawn.REPEAT]
    own = [item for item in order if sources[item].drawn not in CHECKS]
    early = [item for item in own[: max(len(own) // 3, min(study.plan.repeats, len(own) // 2))] if item not in repeated]
    copies = []
    for original in random.sample(early, min(max(study.plan.repeats - len(repeated), 0), len(early))):
        s, copy = sources[original], Item(new_id(), studies.item(queue.db, original).view)
        copies.append((copy, Origins(s.revision, s.first_turn, s.last_turn, s.group, key=original)))
        order.insert(random.randint(max(start, len(order) * 2 // 3, order.index(original) + 1), len(order)), copy.id)
    if copies:
        studies.add_draw(queue.db, study, Drawn.REPEAT, (), copies)
    if len(order) > len(states):
        queue.rearrange([(item, states.get(item) or state_on(queue, study, item)) for item in order])

"""Practice items, gold items and repeats. They are in raters' queues and in no result."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.rating.questions import questions_for, state_of
from earwitness.domain.rating.rating import ANSWER_KEY, RaterKind, submitted
from earwitness.domain.studies.item import Item, ItemSource
from earwitness.domain.studies.study import CHECKS, Drawn, Split, State, Study
from earwitness.domain.words import quoted
from earwitness.store.database import Database
from earwitness.store.rating import queues, raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import crowds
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
    """Returns a study's practice items, gold items and repeats, each with where it came from."""
    sources = studies.sources(project.db, study.id, checks_too=True)
    return [(studies.item(project.db, item), source) for item, source in sources.items() if source.drawn in CHECKS]


def _fresh(project: Project, study: Study) -> Study:
    return studies.by_id(project.db, study.id) or study


def status(project: Project, study: Study) -> Status:
    """Counts the checks that have been drawn, and those that have their expected answers."""
    states = _key_states(project, study)
    sources = studies.sources(project.db, study.id, checks_too=True)
    keyed = Counter(sources[item].drawn for item, state in states.items() if state is State.DONE)
    waiting = sum(state is State.PENDING for state in states.values())
    return Status(Counter(sources[item].drawn for item in states), keyed, waiting, _fresh(project, study).plan.repeats)


def set_up(project: Project, study: Study, practice: int = 0, gold: int = 0, repeats: int = 0) -> None:
    """Brings each kind of check up to that number. An item reaches raters once it has its expected answers."""
    project.require_whole()
    db = project.db
    with db.writing():
        drawn = status(project, study).drawn
        study = _fresh(project, study)
        more_practice = max(practice - drawn[Drawn.PRACTICE], 0)
        more_gold = max(gold - drawn[Drawn.GOLD], 0)
        if more_practice or more_gold:
            _draw(project, study, more_practice, more_gold)
        if repeats > study.plan.repeats:
            studies.set_plan(db, study.id, replace(study.plan, repeats=repeats))
        distribute(project, study)


def _draw(project: Project, study: Study, practice: int, gold: int) -> None:
    """Draws new practice and gold items, and puts them in the answer key's queue."""
    spare = study_design.spare(project, study, practice + gold, for_practice=practice > 0)
    key = enrol(project, ANSWER_KEY, RaterKind.KEY)
    if key.kind is not RaterKind.KEY:
        raise InputError(f"A rater is called {quoted(ANSWER_KEY)}, which is the name that the key needs.")
    studies.add_draw(project.db, study, Drawn.PRACTICE, (), spare[:practice])
    studies.add_draw(project.db, study, Drawn.GOLD, (), spare[practice:])
    queue = Queue(project.db, study.id, key.id)
    added = [(item.id, State.PENDING) for item, _ in spare]
    queue.rearrange([*queue.states().items(), *added])


def state_on(queue: Queue, study: Study, item: str) -> State:
    """Returns the state of an item that is about to join a queue. Answers to it may have been imported."""
    given = ratings.of_item(queue.db, study.id, item, queue.rater)
    if not given:
        return State.PENDING
    return state_of(questions_for(study.rubric, studies.item(queue.db, item).view), submitted(given))


def distribute(project: Project, study: Study) -> None:
    """Mixes checks into the part of each queue that has not been reached. Someone who has finished gets no more."""
    db = project.db
    with db.writing():
        study = _fresh(project, study)
        ready = keyed_items(project, study)
        if not ready and not study.plan.repeats:
            return
        sources = studies.sources(db, study.id, checks_too=True)
        tallies = queues.tallies(db, study.id)
        crowd = crowds.member_ids(db)  # They agreed to a number of items, and their lots have their checks.
        for rater in raters.all_raters(db):
            is_at_work = rater.id in tallies and tallies[rater.id].pending
            if rater.kind is not RaterKind.KEY and is_at_work and rater.id not in crowd:
                queue = Queue(db, study.id, rater.id)
                states = queue.states()
                order = mixed_in(db, study, states, sources, ready, Random(f"{study.plan.seed}/checks/{rater.name}"))
                if len(order) > len(states):
                    queue.rearrange([(item, states.get(item) or state_on(queue, study, item)) for item in order])


def keyed_items(project: Project, study: Study) -> list[str]:
    """Returns the practice and gold items that have their expected answers."""
    return [item for item, state in _key_states(project, study).items() if state is State.DONE]


def mixed_in(
    db: Database,
    study: Study,
    states: Mapping[str, State],
    sources: Mapping[str, ItemSource],
    ready: list[str],
    random: Random,
) -> list[str]:
    """Returns a queue's order with the checks that it lacks, having stored any new repeats."""
    order = list(states)
    new = [item for item in ready if item not in states]
    start = list(states.values()).index(State.PENDING)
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
    own = [item for item in order if sources[item].drawn not in (*CHECKS, Drawn.CONTROL)]
    early_count = max(len(own) // 3, min(study.plan.repeats, len(own) // 2))
    early = [item for item in own[:early_count] if item not in repeated]
    lacking = max(study.plan.repeats - len(repeated), 0)
    copies = []
    for original in random.sample(early, min(lacking, len(early))):
        source = sources[original]
        copy = Item(new_id(), studies.item(db, original).view)
        copies.append((copy, source.origins()._replace(key=original, interview="", split=Split.NONE)))
        earliest = max(start, len(order) * 2 // 3, order.index(original) + 1)
        order.insert(random.randint(earliest, len(order)), copy.id)
    if copies:
        studies.add_draw(db, study, Drawn.REPEAT, (), copies)
    return order

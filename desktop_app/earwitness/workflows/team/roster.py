"""Who rates a study: adding people, moving work between them, and leaving someone out of the analysis."""

from earwitness.domain.errors import InputError
from earwitness.domain.rating.rating import Rater, RaterKind
from earwitness.domain.studies.assignment import own_order
from earwitness.domain.studies.study import IMPORTED_CODES, State, Study, StudyKind
from earwitness.domain.words import listed, name_key, quoted
from earwitness.store.rating import queues, raters
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import crowds, exclusions
from earwitness.workflows.project import Project
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.team import checks


def members(project: Project, study: Study) -> list[Rater]:
    """Returns the raters who have a queue in the study, without the answer key."""
    tallies = queues.tallies(project.db, study.id)
    return [rater for rater in raters.all_raters(project.db) if rater.id in tallies and rater.kind is not RaterKind.KEY]


def named_people(project: Project, study: Study) -> list[Rater]:
    """Returns the study's people, without those who came as a crowd."""
    crowd = crowds.member_ids(project.db)
    return [rater for rater in members(project, study) if rater.kind is RaterKind.PERSON and rater.id not in crowd]


def member(project: Project, study: Study, name: str) -> Rater:
    """Returns the study's rater of this name, or raises `InputError`."""
    known = members(project, study)
    for rater in known:
        if name_key(rater.name) == name_key(name):
            return rater
    has = listed(rater.name for rater in known) or "none"
    raise InputError(f"{quoted(name)} is not a rater of {quoted(study.name)}. It has {has}.", file=project.path.name)


def _joining(project: Project, study: Study, name: str) -> tuple[Rater, Queue]:
    project.require_whole()
    if study.plan.kind is StudyKind.SCREEN:
        raise InputError("The screen has no raters of its own: reviewers' decisions stand for their ratings.")
    rater = enrol(project, name)
    if rater.kind is RaterKind.KEY:
        raise InputError(f"{quoted(rater.name)} is not a person. Choose another name.")
    _require_named(project, rater)
    return rater, Queue(project.db, study.id, rater.id)


def _require_named(project: Project, rater: Rater) -> None:
    if rater.id in crowds.member_ids(project.db):
        raise InputError(
            f"{quoted(rater.name)} is of a crowd, and is paid for the share that they were given. A share that is "
            "left unfinished is offered again by itself."
        )


def _extend(project: Project, study: Study, queue: Queue, name: str, items: list[str]) -> None:
    added = [items[index] for index in own_order(range(len(items)), study.plan.seed, name)]
    states = [(item, checks.state_on(queue, study, item)) for item in added]
    queue.rearrange([*queue.states().items(), *states])
    checks.distribute(project, study)


def add_rater(project: Project, study: Study, name: str) -> Rater:
    """Gives one more person every item, in an order of their own. An imported coder gets those that they lack."""
    with project.db.writing():
        rater, queue = _joining(project, study, name)
        has = queue.states()
        lacking = [item for item in studies.sources(project.db, study.id, controls_too=True) if item not in has]
        if has and not (lacking and study.rubric.name == IMPORTED_CODES):
            raise InputError(f"{quoted(rater.name)} already rates {quoted(study.name)}.")
        _extend(project, study, queue, rater.name, lacking)
    return rater


def movable(project: Project, study: Study, giver: str, taker: str) -> list[str]:
    """Returns the items that the giver has not submitted and the taker does not have, from the end of the queue."""
    db = project.db
    other = raters.find(db, taker)
    has = Queue(db, study.id, other.id).states() if other else {}
    own = studies.sources(db, study.id, controls_too=True)
    giving = member(project, study, giver)
    _require_named(project, giving)
    states = Queue(db, study.id, giving.id).states()
    return [
        item for item, state in reversed(states.items()) if state is not State.DONE and item in own and item not in has
    ]


def reassign(project: Project, study: Study, giver: str, taker: str, count: int | None = None) -> int:
    """Moves unfinished items from one rater to another, and returns how many.

    Answers that the giver has already made, or sends back later, are kept and counted.
    """
    with project.db.writing():
        items = movable(project, study, giver, taker)[:count]
        if not items:
            raise InputError(f"{quoted(giver)} has nothing left to do that {quoted(taker)} does not have already.")
        source = Queue(project.db, study.id, member(project, study, giver).id)
        rater, queue = _joining(project, study, taker)
        gone = set(items)
        kept = {i: state for i, state in source.states().items() if i not in gone}
        own = studies.sources(project.db, study.id, controls_too=True)
        has_work = any(state is not State.DONE and item in own for item, state in kept.items())
        # Left with checks alone, they would look unfinished and could tell what those are.
        source.rearrange([(item, state) for item, state in kept.items() if has_work or state is State.DONE])
        _extend(project, study, queue, rater.name, items)
    return len(items)


def exclude(project: Project, study: Study, name: str, reason: str | None, author: str = "") -> None:
    """Leaves a rater out of the analysis, or with no reason takes them back in. No answer is changed either way."""
    project.require_whole()
    with project.db.writing():
        rater = raters.find(project.db, name)
        if rater is None or rater.kind is RaterKind.JUDGE or not studies.has_answered(project.db, study.id, rater.id):
            rater = member(project, study, name)
        if reason is not None and not reason.strip():
            raise InputError("Give a reason. The report states it.")
        exclusions.add(project.db, study.id, rater.id, " ".join((reason or "").split()), author)

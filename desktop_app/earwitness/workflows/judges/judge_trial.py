"""Trying a prompt on a few items. It makes no judge and no ratings, and a later run reuses its replies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from earwitness.domain.judges.calls import Limits, Reply
from earwitness.domain.judges.connection import Connection
from earwitness.domain.judges.judge import TRIAL, TRIAL_WITH_EXAMPLES, Scope
from earwitness.domain.pairs.both_orders import holds_orders
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE, PEERS
from earwitness.domain.rating.rating import Answer, RaterKind, Slot, undisputed
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.study import State
from earwitness.store.judges import calls
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.judges import judging
from earwitness.workflows.judges.judge_notice import Notice, notice_of
from earwitness.workflows.judges.judge_orders import Job, JudgeOrder, Workload
from earwitness.workflows.project import Project

TRIAL_ITEMS = 5


@dataclass(frozen=True)
class Tried:
    item: Item
    reply: Reply
    answers: Mapping[Slot, Answer]
    people: Mapping[Slot, Sequence[Answer]]


@dataclass(frozen=True)
class Trial:
    tried: tuple[Tried, ...]
    stopped: str


def _chosen(project: Project, order: JudgeOrder, viewer: str) -> tuple[Workload, list[Job], set[str]]:
    """Returns the workload, the trial's calls, and the items that the viewer has yet to rate.

    Test items are never chosen. First come those that the viewer will not rate and that others have.
    """
    workload = Workload(project, replace(order, scope=Scope.TUNING))
    unrated = disagreements.yet_to_rate(project, order.study, viewer)
    rated: set[str] = set()
    for rater in raters.all_raters(project.db):
        states = Queue(project.db, order.study.id, rater.id).states()
        rated.update(item for item, state in states.items() if state is State.DONE)
    items = sorted(workload.items, key=lambda item: (item in unrated, item not in rated))
    jobs: list[Job] = []
    for _, own in islice(groupby(workload.jobs([(item, 1) for item in items]), lambda job: job.item.id), TRIAL_ITEMS):
        jobs += own
    return workload, jobs, unrated


def notice(project: Project, order: JudgeOrder, connection: Connection, viewer: str = "") -> tuple[Notice, int]:
    """Returns what a trial would send, and how many of its items the viewer has yet to rate."""
    workload, jobs, unrated = _chosen(project, order, viewer)
    return notice_of(workload, iter(jobs), connection, QUIETLY), len({job.item.id for job in jobs} & unrated)


def run(
    project: Project,
    order: JudgeOrder,
    connection: Connection,
    limits: Limits,
    viewer: str = "",
    progress: Progress = QUIETLY,
) -> Trial:
    """Tries the prompt on a few items, and notes that the viewer has seen the answers to them."""
    from earwitness.llm.runner import run_calls  # openai is slow to load

    db = project.db
    workload, jobs, unrated = _chosen(project, order, viewer)
    key = judging.key_for(workload, connection)
    found: dict[tuple[str, int], tuple[Reply, Mapping[Slot, Answer]]] = {}  # by item and part
    for job in jobs:
        if known := workload.known_reply(job):
            found[job.item.id, job.part] = workload.read(job, known)
    with db.writing():
        run_id = calls.add_run(db, TRIAL_WITH_EXAMPLES if workload.examples.items else TRIAL, order.study.id, None)

    def save(finished: Sequence[tuple[Job, Reply]]) -> None:
        with db.writing():
            workload.examples.require_unerased()
            for job, reply in finished:
                read, answers = workload.read(job, reply)
                found[job.item.id, job.part] = (read, answers)
                calls.add(db, run_id, job.key, job.item.id, 1, read)

    stopped = run_calls(
        connection,
        key,
        limits,
        iter([(job, job.request) for job in jobs if (job.item.id, job.part) not in found]),
        save,
        lambda _: progress.report("Trying the prompt", len(found) / max(len(jobs), 1)),
    )
    progress.check()
    tried = []
    for item, own in groupby(jobs, lambda job: job.item):
        answered = [job for job in own if (item.id, job.part) in found]
        replies = [found[item.id, job.part] for job in answered]
        if replies:
            reply = next((reply for reply, _ in replies if reply.fault), replies[0][0])
            answers = replies[0][1]
            if answered[0].parts:
                both = workload.together((job.parts[job.part - 1], found[item.id, job.part][1]) for job in answered)
                answers = {slot: each for slot, each in both.items() if not holds_orders(order.study.rubric, slot)}
            people = {} if item.id in unrated else _people(workload, item.id)
            tried.append(Tried(item, reply, answers, people))
    disagreements.note_seen(project, order.study, viewer, JUDGE, [t.item.id for t in tried if t.reply.is_the_models])
    disagreements.note_seen(project, order.study, viewer, PEERS, [t.item.id for t in tried if t.people])
    return Trial(tuple(tried), stopped)


def _people(workload: Workload, item: str) -> dict[Slot, list[Answer]]:
    """Returns people's answers to an item, to show beside the model's."""
    db = workload.project.db
    found: dict[Slot, list[Answer]] = {}
    for rater in raters.all_raters(db):
        if rater.kind is not RaterKind.JUDGE:
            for slot, answer in undisputed(ratings.of_item(db, workload.study.id, item, rater.id)).items():
                if answer.settles and slot.criterion:
                    found.setdefault(slot, []).append(answer)
    return found

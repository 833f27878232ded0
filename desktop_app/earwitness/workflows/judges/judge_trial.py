"""Trying a prompt on a few items. It makes no judge and no ratings, and a later run reuses its replies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from earwitness.domain.judges.calls import Limits, Reply
from earwitness.domain.judges.connection import Connection
from earwitness.domain.judges.judge import Scope
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE, PEERS
from earwitness.domain.rating.rating import Answer, RaterKind, Slot, undisputed
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.study import State
from earwitness.llm.judge_reply import read_reply
from earwitness.store.judges import calls
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.judges import judging
from earwitness.workflows.judges.judge_orders import Job, JudgeOrder, Notice, Workload, notice_of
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
    """Never test items. First those that the viewer will not rate and that others have."""
    docket = Workload(project, replace(order, scope=Scope.TUNING))
    unrated, rated = disagreements.yet_to_rate(project, order.study, viewer), set[str]()
    for rater in raters.all_raters(project.db):
        states = Queue(project.db, order.study.id, rater.id).states()
        rated.update(item for item, state in states.items() if state is State.DONE)
    items = sorted(docket.items, key=lambda item: (item in unrated, item not in rated))
    return docket, list(islice(docket.jobs([(item, 1) for item in items]), TRIAL_ITEMS)), unrated


def notice(project: Project, order: JudgeOrder, connection: Connection, viewer: str = "") -> tuple[Notice, int]:
    """What a trial would send, and how many of its items the viewer has yet to rate."""
    docket, jobs, unrated = _chosen(project, order, viewer)
    return notice_of(docket, iter(jobs), connection, QUIETLY), sum(job.item.id in unrated for job in jobs)


def run(
    project: Project,
    order: JudgeOrder,
    connection: Connection,
    limits: Limits,
    viewer: str = "",
    progress: Progress = QUIETLY,
) -> Trial:
    from earwitness.llm.runner import run_calls  # openai is slow to load

    db, rubric = project.db, order.study.rubric
    docket, jobs, unrated = _chosen(project, order, viewer)
    key = judging.key_for(docket, connection)
    found = {
        job.item.id: read_reply(known, rubric, job.item.view) for job in jobs if (known := docket.known_reply(job))
    }
    with db.writing():
        run_id = calls.add_run(db, "trial", order.study.id, None)

    def save(finished: Sequence[tuple[Job, Reply]]) -> None:
        with db.writing():
            for job, reply in finished:
                found[job.item.id] = read_reply(reply, rubric, job.item.view)
                calls.add(db, run_id, job.key, job.item.id, 1, found[job.item.id][0])

    stopped = run_calls(
        connection,
        key,
        limits,
        iter([(job, job.request) for job in jobs if job.item.id not in found]),
        save,
        lambda _: progress.report("Trying the prompt", len(found) / max(len(jobs), 1)),
    )
    progress.check()
    tried = tuple(
        Tried(job.item, *found[job.item.id], {} if job.item.id in unrated else _people(docket, job.item.id))
        for job in jobs
        if job.item.id in found
    )
    disagreements.note_seen(project, order.study, viewer, JUDGE, [t.item.id for t in tried if t.reply.is_the_models])
    disagreements.note_seen(project, order.study, viewer, PEERS, [t.item.id for t in tried if t.people])
    return Trial(tried, stopped)


def _people(docket: Workload, item: str) -> dict[Slot, list[Answer]]:
    db, found = docket.project.db, dict[Slot, list[Answer]]()
    for rater in raters.all_raters(db):
        if rater.kind is not RaterKind.JUDGE:
            for slot, answer in undisputed(ratings.of_item(db, docket.study.id, item, rater.id)).items():
                if answer.settles and slot.criterion:
                    found.setdefault(slot, []).append(answer)
    return found

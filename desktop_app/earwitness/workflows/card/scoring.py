"""Having a judge answer the report card's rubrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from earwitness.domain.calls import Limits
from earwitness.domain.connection import Connection
from earwitness.domain.errors import InputError
from earwitness.domain.item import Origins
from earwitness.domain.judge import JudgeSettings, Scope
from earwitness.domain.rubric import Rubric
from earwitness.domain.words import name_key
from earwitness.llm.judge_prompt import Briefing
from earwitness.store import calls
from earwitness.workflows import hidden_studies, judge_orders, judges, judging
from earwitness.workflows.card import material
from earwitness.workflows.cutting import Cutter, Place
from earwitness.workflows.judge_orders import Notice, Order
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project


@dataclass(frozen=True)
class CardOrder:
    datasets: tuple[str, ...]  # none: all
    settings: JudgeSettings
    name: str = ""


def _wanted(project: Project, order: CardOrder) -> dict[Rubric, list[Place]]:
    found, cautions = material.covered(project, order.datasets)
    if not found:
        raise InputError(" ".join(["There is no interview to score.", *cautions]))
    return material.places_by_rubric(found)


def notice(project: Project, order: CardOrder, connection: Connection, progress: Progress = QUIETLY) -> Notice:
    """Stores nothing, and sends nothing."""
    settings = judge_orders.checked(order.settings)
    (name, rater) = judges.identify(project, settings, order.name)
    sent = set[str]()
    prompt = 0
    reply = 0
    for rubric, places in _wanted(project, order).items():
        briefing = Briefing(settings, rubric)
        for _, view in Cutter(project, material.plan_for(rubric.name)).views(places):
            progress.check()
            request = briefing.request(view)
            key = request.key(settings.base_url, name_key(name))
            if key not in sent and not calls.good_reply(project.db, key):
                sent.add(key)
                prompt = prompt + request.prompt_tokens
                reply = reply + request.expected_reply_tokens
    host = judge_orders.host_of(connection)
    warnings = tuple(judge_orders.exposure(connection))
    return Notice(name, rater is None, host, "excerpt", len(sent), len(sent), prompt, reply, warnings)


def run(
    project: Project, order: CardOrder, connection: Connection, limits: Limits, progress: Progress = QUIETLY
) -> judging.Outcome:
    def prepared(rubric: Rubric, places: Sequence[Place]) -> Order:
        study = hidden_studies.ensure(project, rubric, material.plan_for(rubric.name))
        cut = ((view, places[index]) for index, view in Cutter(project, study.plan).views(places))
        pieces = ((view, Origins(at.revision, at.start + 1, at.stop, "", material.key_of(at))) for view, at in cut)
        items = hidden_studies.filled(project, study, pieces, progress)
        return Order(study, order.settings, order.name, Scope.DATASET, only=items)

    orders = [partial(prepared, *entry) for entry in _wanted(project, order).items()]
    name = judges.identify(project, judge_orders.checked(order.settings), order.name)[0]
    return hidden_studies.judge(project, name, orders, connection, limits, progress)

"""Having a judge answer the report card's rubrics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from earwitness.domain.calls import Limits
from earwitness.domain.connection import Connection
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.item import Item, Origins
from earwitness.domain.judge import JudgeSettings, Scope
from earwitness.domain.rubric import Rubric
from earwitness.domain.study import Drawn
from earwitness.domain.words import name_key
from earwitness.llm.judge_prompt import Briefing
from earwitness.store import calls, studies
from earwitness.workflows import judge_orders, judges, judging
from earwitness.workflows.card import material
from earwitness.workflows.cutting import Cutter, Place
from earwitness.workflows.judge_orders import Notice, Order
from earwitness.workflows.model_work import alone
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project

_AT_A_TIME = 500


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
    (name, rater), sent, prompt, reply = judges.identify(project, settings, order.name), set[str](), 0, 0
    for rubric, places in _wanted(project, order).items():
        briefing = Briefing(settings, rubric)
        for _, view in Cutter(project, material.plan_for(rubric.name)).views(places):
            progress.check()
            request = briefing.request(view)
            if (key := request.key(settings.base_url, name_key(name))) not in sent and not calls.good_reply(
                project.db, key
            ):
                sent.add(key)
                prompt, reply = prompt + request.prompt_tokens, reply + request.expected_reply_tokens
    host, warnings = judge_orders.host_of(connection), tuple(judge_orders.exposure(connection))
    return Notice(name, rater is None, host, "excerpt", len(sent), len(sent), prompt, reply, warnings)


def run(
    project: Project, order: CardOrder, connection: Connection, limits: Limits, progress: Progress = QUIETLY
) -> judging.Outcome:
    wanted, outcomes = _wanted(project, order), list[judging.Outcome]()
    name = judges.identify(project, judge_orders.checked(order.settings), order.name)[0]
    for rubric, places in wanted.items():
        if any(outcome.stopped for outcome in outcomes):
            outcomes.append(judging.Outcome(name, 0, 0, len(places)))
            continue
        spent = sum(outcome.tokens for outcome in outcomes)
        left = replace(limits, budget=limits.budget and max(limits.budget - spent, 0))
        outcomes.append(
            judging.run(project, _prepared(project, order, rubric, places, progress), connection, left, progress)
        )
    scored, failed, untried, made, tokens = (
        sum(getattr(outcome, field) for outcome in outcomes)
        for field in ("scored", "failed", "left", "calls", "tokens")
    )
    faults = dict(sum((Counter(outcome.faults) for outcome in outcomes), Counter()))
    stopped = next((outcome.stopped for outcome in outcomes if outcome.stopped), "")
    warnings = tuple(dict.fromkeys(warning for outcome in outcomes for warning in outcome.warnings))
    return judging.Outcome(name, scored, failed, untried, made, tokens, faults, stopped, warnings)


def _prepared(project: Project, order: CardOrder, rubric: Rubric, places: Sequence[Place], progress: Progress) -> Order:
    db, study = project.db, material.ensure_study(project, rubric)
    with alone(study.id, "Another judge is being set up for the report card. Try again in a moment."):
        items = material.items_of(project, study)
        new = [place for place in places if place not in items]
        for start in range(0, len(new), _AT_A_TIME):
            progress.report("Cutting the interviews", start / len(new))
            some, drawn = new[start : start + _AT_A_TIME], []
            for index, view in Cutter(project, study.plan).views(some):
                place = some[index]
                items[place] = new_id()
                drawn.append((Item(items[place], view), Origins(place.revision, place.start + 1, place.stop, "")))
            with db.writing():
                studies.add_draw(db, study, Drawn.CORPUS, (), drawn)
            db.give_way()
    return Order(study, order.settings, order.name, Scope.DATASET, only=frozenset(items[place] for place in places))

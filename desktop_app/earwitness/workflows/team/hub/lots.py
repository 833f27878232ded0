"""Dividing a study's items among a crowd, before anyone has come."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.studies.assignment import assign, with_controls
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.study import CHECKS, Drawn, State, Study
from earwitness.domain.team.crowd import DEFAULT_PER_ITEM, LOT, PLAIN_CONSENT, Crowd, Lot
from earwitness.domain.words import plural
from earwitness.store.studies import studies
from earwitness.store.team import crowds
from earwitness.workflows.project import Project
from earwitness.workflows.team import checks
from earwitness.workflows.team.hub import identities


def crowd_of(project: Project, study: Study) -> Crowd | None:
    """Returns a study's crowd, if it has one."""
    return crowds.of_study(project.db, study.id)


def settled(project: Project, study: Study, wanted: Crowd) -> Crowd:
    """Returns a crowd's settings with every default filled in, or raises `InputError` if they cannot be had."""
    wanted.check()
    db = project.db
    standing = crowds.of_study(db, study.id)
    per_item = wanted.per_item
    if not per_item and standing and standing.people == wanted.people:
        per_item = standing.per_item
    planned = study.plan.overlap if study.plan.overlap and study.plan.overlap > 1 else DEFAULT_PER_ITEM
    crowd = wanted._replace(
        per_item=per_item or min(planned, wanted.people),
        consent=wanted.consent.strip() or (standing.consent if standing else PLAIN_CONSENT),
        code=wanted.code.strip() or (standing.code if standing else secrets.token_hex(4).upper()),
    )
    if standing and crowds.members(db, study.id):
        _require_same_numbers(crowd, standing)
        return crowd
    items = len(studies.sources(db, study.id))
    if crowd.people > items * crowd.per_item:
        raise InputError(
            f"{plural(items, 'item')} with {plural(crowd.per_item, 'rater')} each cannot give {crowd.people:,} people "
            "one apiece. Ask for fewer people, or more raters for each item."
        )
    return crowd


def _require_same_numbers(crowd: Crowd, standing: Crowd) -> None:
    if (crowd.people, crowd.per_item) != (standing.people, standing.per_item):
        raise InputError(
            f"A crowd of {standing.people:,} has begun, with {standing.per_item:,} for each item, so those numbers "
            "stay. Extending the study adds places."
        )


def set_up(project: Project, study: Study, crowd: Crowd, has_begun: bool) -> None:
    """Stores a crowd. Its lots are drawn again, with the present checks, if those differ and nobody has begun."""
    db = project.db
    with db.writing():
        standing = crowds.of_study(db, study.id)
        crowds.save(db, study.id, crowd)
        if standing and (has_begun or crowds.members(db, study.id)):
            _require_same_numbers(crowd, standing)
            return
        is_alike = standing and (standing.people, standing.per_item) == (crowd.people, crowd.per_item)
        if not is_alike or lacks_checks(project, study):
            crowds.drop_lots(db, study.id)
            _draw(project, study, list(studies.sources(db, study.id, controls_too=True).values()), crowd.people, crowd)


def lacks_checks(project: Project, study: Study) -> bool:
    """Says whether the study has practice items, gold items or repeats that came after its lots were drawn."""
    lots = [lot for lot in crowds.lots(project.db, study.id) if lot.items]
    if not lots:
        return False
    sources = studies.sources(project.db, study.id, checks_too=True)
    drawn = [sources[item].drawn for item in lots[0].items]
    own = sum(kind not in (*CHECKS, Drawn.CONTROL) for kind in drawn)
    lacks_repeats = drawn.count(Drawn.REPEAT) < min(study.plan.repeats, own // 2)
    return lacks_repeats or not set(lots[0].items).issuperset(checks.keyed_items(project, study))


def cover_new_items(project: Project, study: Study) -> None:
    """Adds lots, of about the usual size, for any items that the study has been extended by."""
    db = project.db
    crowd = crowds.of_study(db, study.id)
    if crowd is None:
        return
    lots = crowds.lots(db, study.id)
    covered = {item for lot in lots for item in lot.items}
    sources = studies.sources(db, study.id, controls_too=True)
    new = [source for item, source in sources.items() if item not in covered]
    sampled = sum(source.drawn is not Drawn.CONTROL for source in new)
    if sampled:
        people = ceil(len(lots) * len(new) / max(len(sources) - len(new), 1))
        with db.writing():
            _draw(project, study, new, max(crowd.per_item, min(people, sampled * crowd.per_item)), crowd)


def _draw(project: Project, study: Study, items: Sequence[ItemSource], people: int, crowd: Crowd) -> None:
    """Deals the items as a study deals them to its raters, and mixes the checks into each lot."""
    db = project.db
    first = len(crowds.lots(db, study.id)) + 1
    names = tuple(f"lot {number}" for number in range(first, first + people))
    plan = replace(study.plan, raters=names, overlap=crowd.per_item, shared_percent=100)
    sampled = [source for source in items if source.drawn is not Drawn.CONTROL]
    controls = [source for source in items if source.drawn is Drawn.CONTROL]
    ids = [source.item for source in (*sampled, *controls)]
    groups = [" ".join(sorted(part.group for part in source.parts)) for source in sampled]
    dealt = with_controls(assign(groups, plan), len(sampled), len(controls), plan)
    sources = studies.sources(db, study.id, checks_too=True)
    ready = checks.keyed_items(project, study)
    lots = []
    for number, name in enumerate(names, first):
        states = {ids[index]: State.PENDING for index in dealt[name]}
        order = checks.mixed_in(db, study, states, sources, ready, Random(f"{plan.seed}/checks/{name}"))
        lots.append(Lot(LOT + identities.of(db, "lot", study.id, number, list(states)), number, tuple(order)))
    crowds.add_lots(db, study.id, lots)

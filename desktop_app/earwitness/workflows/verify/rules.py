"""A project's rules for verification."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.verify.finding import Thresholds
from earwitness.domain.verify.review_rules import POINT_LABELS, ReviewRules
from earwitness.domain.words import listed, quoted
from earwitness.store.project_file import get_value, set_value
from earwitness.workflows.project import Project

KEY = "review_rules"
_EDGES = ("medium_from", "high_from")


def load(project: Project) -> ReviewRules:
    """Returns the project's rules, or the usual ones if it has saved none."""
    text = get_value(project.db, KEY)
    return ReviewRules.from_json(text) if text else ReviewRules()


def save(project: Project, rules: ReviewRules) -> None:
    """Stores the project's rules."""
    with project.db.writing():
        set_value(project.db, KEY, rules.to_json())


def change(
    project: Project, settings: Mapping[str, float], points: Mapping[str, int], names: Sequence[str]
) -> ReviewRules:
    """Sets thresholds and points by name, and adds names that count as personal data. Returns the rules."""
    kinds: dict[str, Any] = {}
    for each in fields(Thresholds):
        if each.metadata:
            kinds[each.name] = int if each.type is int else float
    kinds |= dict.fromkeys(_EDGES, int)
    for given, known in ((settings, kinds), (points, POINT_LABELS)):
        for name in given:
            if name not in known:
                raise InputError(f"{quoted(name)} is not {listed(known, 'or', limit=20)}.")
    for name, value in settings.items():
        if kinds[name] is int and not float(value).is_integer():
            raise InputError(f"{name} must be a whole number.")
    rules = load(project)
    if settings or points or names:
        values = {name: kinds[name](value) for name, value in settings.items()}
        edges = {name: values.pop(name) for name in _EDGES if name in values}
        limits = replace(rules.thresholds, names=tuple(dict.fromkeys([*rules.thresholds.names, *names])), **values)
        rules = replace(rules, thresholds=limits, points={**rules.points, **points}, **edges)
        save(project, rules)
    return rules

"""Answers "how many excerpts and raters do I need?", from a pilot's ratings where there are some."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil, inf, sqrt
from typing import Any, NamedTuple

import numpy as np

from earwitness.analysis import groups
from earwitness.analysis.judge_validation import People
from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.errors import InputError
from earwitness.domain.estimate import FEW_CLUSTERS
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.study import Study
from earwitness.domain.words import listed, plural, quoted
from earwitness.stats import planning
from earwitness.stats.alpha import alpha
from earwitness.stats.planning import POWER, Variances
from earwitness.stats.resampling import estimate
from earwitness.workflows.agreement import analysing
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_export

_RATERS = (2, 3, 4, 5)
_SD, _CORRELATION, _ALPHA = 0.78, 0.2, 0.7
# On a four-point scale alpha varies more than on the continuous scores of the formula.
_FEW_POINTS = 1.3


@dataclass(frozen=True)
class Basis:
    """What a plan assumes."""

    alpha: float = _ALPHA
    inflation: float = _FEW_POINTS  # of alpha's variance, with one item from each interview
    spread: Variances | None = Variances(_SD**2 * _CORRELATION, _SD**2 * (1 - _CORRELATION), 0)  # noqa: RUF009
    notes: tuple[str, ...] = (
        f"With no pilot, α is taken to be {_ALPHA}.",
        f"With no pilot, an excerpt's mean score is taken to have a standard deviation of {_SD} however many rate it, "
        f"and excerpts of one interview a correlation of {_CORRELATION}.",
    )
    cautions: tuple[str, ...] = ()


class Need(NamedTuple):
    raters: int
    alpha_items: int
    alpha_interviews: int
    group_items: int | None  # in each group; None where equivalence cannot be planned
    group_interviews: int | None


def _design_effect(per_interview: float) -> float:
    """Alpha rests on squared distances, which are correlated by about the square of the scores' correlation."""
    return 1 + (per_interview - 1) * _CORRELATION**2


def from_pilot(project: Project, study: Study, name: str = "", progress: Progress = QUIETLY) -> Basis:
    measured = [criterion for criterion in study.rubric.criteria if criterion.level]
    criterion = next((c for c in measured if name in ("", c.name, c.label)), None)
    if criterion is None:
        has = listed(c.name for c in measured) or "none"
        raise InputError(f"{quoted(study.name)} has no criterion {quoted(name)} with a scale. It has {has}.")
    rows = ratings_export.rows(project, study, progress)
    people, basis = analysing.people_of(rows, criterion), Basis()
    ratings = people.ratings
    found = estimate({"alpha": alpha(ratings)}, ratings)["alpha"]
    if found.value is None or found.low is None or found.high is None or found.high - found.low < 1e-9:
        why = found.reason or found.no_interval or "its raters never disagree"
        return replace(basis, cautions=(f"{quoted(study.name)} cannot serve as a pilot yet: {why}.",))
    items = len({unit[0] for unit, is_paired in zip(people.units, ratings.paired, strict=True) if is_paired})
    value, raters = min(max(found.value, 0), 0.99), float(ratings.sizes[ratings.paired].mean())
    width = 2 * max(found.value - found.low, found.high - found.value)  # One end may have been capped.
    inflation = planning.observed_inflation(value, width, items, raters) / _design_effect(items / found.clusters)
    by = groups.grouping(rows, ())
    spread = _spread(people, by.values[by.shown[0]] if by.shown else {}) if "" in people.measures() else None
    notes = [f"In {quoted(study.name)}, α on {quoted(criterion.label)} is {found}, over {plural(items, 'item')}."]
    if spread:
        between, within, noise = map(sqrt, (spread.interview, spread.item, spread.rater))
        notes.append(
            f"Its standard deviations are {between:.2f} between interviews, {within:.2f} between one interview's items "
            f"and {noise:.2f} between raters."
        )
    else:
        notes.append("Equivalence is planned only for an ordered scale, from a pilot with several interviews a group.")
    few = f"The pilot has only {plural(found.clusters, 'interview')}, so these numbers are rough."
    return Basis(value, inflation, spread, tuple(notes), (few,) * (found.clusters < FEW_CLUSTERS))


def _spread(people: People, group_of: Mapping[str, str]) -> Variances | None:
    ratings, values = people.ratings, people.measures()[""]
    residuals = values[ratings.code] - people.unit_means(values)[ratings.unit]
    first, means = groups.item_means(people, values)
    turns = ratings.n_units / len(first)
    rater = float((residuals**2).sum()) / (len(residuals) - ratings.n_units) / turns
    group = np.array([group_of.get(people.units[unit][0], "") for unit in first])
    return planning.variances(means, rater, float(1 / (1 / ratings.sizes).mean()), ratings.cluster_of[first], group)


def needs(basis: Basis, width: float, margin: float, per_interview: int) -> list[Need]:
    if not (0.01 <= width <= 1 and 0.001 <= margin < inf and per_interview >= 1):
        raise InputError("The width must be from 0.01 to 1, the margin 0.001 or more, and the excerpts at least 1.")
    found = []
    for raters in _RATERS:
        items = planning.for_alpha(basis.alpha, width, raters, basis.inflation * _design_effect(per_interview))
        each = planning.for_equivalence(basis.spread, margin, raters, per_interview) if basis.spread else None
        found.append(Need(raters, items, ceil(items / per_interview), each and each * per_interview, each))
    return found


def parts(basis: Basis, width: float, margin: float, per_interview: int) -> Iterator[Part]:
    found = needs(basis, width, margin, per_interview)
    yield from (Paragraph(text, caution=True) for text in basis.cautions)
    yield Table(
        f"For a 95% interval on α that is {width:g} wide",
        ("Raters for each", "Excerpts", "Interviews", "Ratings in all"),
        tuple(_row(need.raters, need.alpha_items, need.alpha_interviews) for need in found),
    )
    yield Paragraph(basis.notes[0])
    if basis.spread:
        yield Table(
            f"For {POWER:.0%} power to show two like groups equivalent within ±{margin:g} points",
            ("Raters for each", "Excerpts a group", "Interviews a group", "Ratings in all"),
            tuple(_row(need.raters, need.group_items or 0, need.group_interviews or 0, samples=2) for need in found),
        )
    yield Paragraph(basis.notes[1])


def _row(raters: int, items: int, interviews: int, samples: int = 1) -> tuple[str, ...]:
    return tuple(f"{count:,}" for count in (raters, items, interviews, samples * items * raters))


def as_json(basis: Basis, width: float, margin: float, per_interview: int) -> dict[str, Any]:
    found = [need._asdict() for need in needs(basis, width, margin, per_interview)]
    return {"needs": found, "assumptions": list(basis.notes), "warnings": list(basis.cautions)}

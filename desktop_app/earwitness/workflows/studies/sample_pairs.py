"""The sample project's study of pairs. Its simulated raters and judge go by a stored impression of each interview."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from random import Random
from typing import Any

from earwitness.domain.pairs.sides import LEFT, RIGHT, Orders
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.item import ItemSource, SideKind
from earwitness.domain.studies.study import SHUFFLED, Plan, RevealPolicy, Unit
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_import
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import rubrics, studies, study_design

_NOISE = 0.7  # in points of realism, as are the next two
_OF_A_POOR_SIDE = 0.5
_JUDGES_LEAN = 0.5  # towards the side that it reads first
_SECONDS = 20  # that pass whenever a simulated rater looks at the clock


def add_study(
    project: Project,
    name: str,
    dataset: str,
    simulated: Sequence[str],
    person: str,
    judge: str,
    impressions: Mapping[str, Any],
) -> None:
    """Makes a study of which is human, with a control, and has the simulated raters and judge do their part."""
    plan = Plan((*simulated, person), 36, (dataset,), "origin", Unit.PAIR, exchanges=2, overlap=3, seed=7)
    plan = replace(plan, reveal=RevealPolicy.AFTER_LAST, control=SHUFFLED)
    study = study_design.create(project, name, study_design.preview(project, rubrics.load("which-is-human"), plan))
    leads = {}
    for item, source in (*studies.items(project, study), *studies.control_items(project, study)):
        left, right = (_realism(side, impressions) for side in source.sides)
        leads[item.id] = (left - right, f"{source.transcript}/{source.sides[0].first_turn}")

    def choice(item: str, rater: str, sign: int = 1, lean: float = 0) -> str:
        lead, seed = leads[item]
        return LEFT if sign * Random(f"{rater}/{seed}").gauss(lead, _NOISE) + lean > 0 else RIGHT

    for rater in simulated:
        session = RatingSession(project, study, rater, count(0, _SECONDS).__next__)
        while session.item:
            session.answer(choice(session.item.id, rater))
            session.submit()
    rows = []
    for judged in leads:
        orders = Orders(choice(judged, judge, 1, _JUDGES_LEAN), choice(judged, judge, -1, _JUDGES_LEAN))
        row = RatingRow(judged, judge, orders.answer, rater_kind=RaterKind.JUDGE, orders=orders.written())
        rows.append(row._replace(note="Simulated: a real judge would explain here which words it went by."))
    ratings_import.import_rows(project, study, rows)


def _realism(side: ItemSource, impressions: Mapping[str, Any]) -> float:
    return _OF_A_POOR_SIDE if side.kind is SideKind.POOR else float(impressions[side.transcript]["realism"])

"""What is known of a pair: the system on each side, and which side is the right answer."""

from collections.abc import Mapping

from earwitness.domain.pairs.sides import HUMAN, SIDES
from earwitness.domain.studies.item import ItemSource, SideKind
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study, Unit
from earwitness.domain.transcripts.transcript import Origin
from earwitness.workflows.project import Project
from earwitness.workflows.studies.item_fields import system_of
from earwitness.workflows.transcripts import browsing


def systems(project: Project, study: Study, sources: Mapping[str, ItemSource]) -> dict[str, tuple[str, str]]:
    """Returns the systems on the left and right of each pair as they stand now, so that a correction counts.

    A side whose transcript has since lost its value keeps the one that it was drawn with, unless that was `human`.
    """
    now = {}
    if study.plan.unit is Unit.PAIR and study.plan.kind.is_cut:
        for summary in browsing.each_summary(project):
            now[summary.dataset, summary.id] = system_of(summary, study.plan.compare or "")

    def system(side: ItemSource) -> str:
        if side.kind is not SideKind.EXCERPT:
            return side.group
        was_a_person = side.group == HUMAN and study.plan.compare in ("origin", "generator")
        return now.get((side.dataset, side.transcript)) or (side.origin.value if was_a_person else side.group)

    found = {}
    for item, source in sources.items():
        if source.sides:
            left, right = source.sides
            found[item] = (system(left), system(right))
    return found


def truth(criterion: Criterion, source: ItemSource, own_systems: tuple[str, str]) -> str:
    """Returns the side that is the right answer, or a blank unless exactly one is."""
    if not criterion.chooses_a_side:
        return ""
    if any(side.kind is SideKind.POOR for side in source.sides):
        is_right = [side.kind is not SideKind.POOR for side in source.sides]
    elif criterion.right_answer == HUMAN and any(side.kind is SideKind.SIMULATED for side in source.sides):
        is_right = [side.origin is not Origin.GENERATED for side in source.sides]  # The other was taken to be real.
    elif criterion.right_answer == HUMAN:
        if any(side.origin is Origin.UNKNOWN for side in source.sides):
            return ""
        is_right = [side.origin is Origin.HUMAN for side in source.sides]
    else:
        is_right = [system == criterion.right_answer for system in own_systems]
    return SIDES[is_right.index(True)] if is_right.count(True) == 1 else ""

"""Loading the items of a study, or of its preview, for the blinding audit."""

from collections.abc import Sequence

from earwitness.analysis.blinding import ShownItem, audit
from earwitness.domain.studies.cues import Blinding
from earwitness.domain.studies.study import NO_COMPARISON, Plan, Study
from earwitness.reports.blinding import blinding_json, blinding_parts, blinding_sentence, cue_cells
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.studies.cutting import Cutter, Place
from earwitness.workflows.studies.study_design import Preview

__all__ = ["blinding_json", "blinding_parts", "blinding_sentence", "cue_cells"]

MOST_ITEMS = 1000


def of_preview(project: Project, preview: Preview) -> Blinding | None:
    """Audits the items that a study would have. Returns None if it would compare no groups."""
    spans = preview.draw.spans[:MOST_ITEMS]
    places = list(map(Place.of, spans))
    views = Cutter(project, preview.plan).views(places)
    items = [ShownItem(places[index].revision, spans[index].interview.group, view) for index, view in views]
    return _audit(project, preview.plan, items)


def of_study(project: Project, study: Study) -> Blinding | None:
    """Audits a study's items. Returns None if it compares no groups."""
    sources = list(studies.sources(project.db, study.id).values())[:MOST_ITEMS]
    items = [
        ShownItem(source.revision, source.group, studies.item(project.db, source.item).view)
        for source in sources
        if source.revision and source.group
    ]
    return _audit(project, study.plan, items)


def _audit(project: Project, plan: Plan, items: Sequence[ShownItem]) -> Blinding | None:
    if len({item.group for item in items}) < 2 or plan.compare in (None, NO_COMPARISON):
        return None
    cutter = Cutter(project, plan)
    names = {item.revision: cutter.names(item.revision) for item in items}
    return audit(plan.compare or "", items, names)

"""Loading the items of a study, or of its preview, for the blinding audit."""

from collections.abc import Callable, Sequence

from earwitness.analysis.blinding import ShownItem, audit
from earwitness.domain.studies.cues import Blinding
from earwitness.domain.studies.item import pairing_name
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
    pairings = {}
    for pair in preview.pairs:
        pairings.update(dict.fromkeys(pair.pairing, pairing_name(each.revision for each in pair.pairing)))
    items = []
    for index, view in views:
        interview = spans[index].interview
        items.append(ShownItem(interview.revision, interview.group, view, pairings.get(interview, "")))
    return _audit(project, preview.plan, items)


def of_study(project: Project, study: Study, named: Callable[[str], str] = str) -> Blinding | None:
    """Audits a study's items, or returns None if it compares no groups. Each side of a pair counts as an item.

    `named` gives the name under which a group is reported.
    """
    items = []
    for source in list(studies.sources(project.db, study.id).values())[:MOST_ITEMS]:
        if source.sides or (source.revision and source.group):
            view = studies.item(project.db, source.item).view
            pairing = pairing_name(side.revision or "" for side in source.sides)
            for part, shown in zip(source.parts, view.sides if source.sides else (view,), strict=True):
                items.append(ShownItem(part.revision or "", named(part.group), shown, pairing))
    return _audit(project, study.plan, items[:MOST_ITEMS])


def _audit(project: Project, plan: Plan, items: Sequence[ShownItem]) -> Blinding | None:
    if len({item.group for item in items}) < 2 or plan.compare in (None, NO_COMPARISON):
        return None
    cutter = Cutter(project, plan)
    names = {item.revision: cutter.names(item.revision) for item in items}
    return audit(plan.compare or "", items, names)

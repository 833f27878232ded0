"""Extending a study by a further random draw."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.study import RevealPolicy, Study
from earwitness.domain.words import plural
from earwitness.store.rating import queues
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.studies import further_draw
from earwitness.workflows.studies.further_items import FurtherItems
from earwitness.workflows.team import checks


@dataclass(frozen=True)
class Extension:
    """What extending a study added."""

    added: int
    items: int
    raters: Mapping[str, int]
    warnings: tuple[str, ...]
    control_items: int = 0  # beside those added

    @property
    def sentence(self) -> str:
        """What the lead is told."""
        controls = f", and {plural(self.control_items, 'control item')}" if self.control_items else ""
        return (
            f"Added {plural(self.added, 'item')}, which makes {self.items:,}{controls}. A judge needs running again. "
            "For anyone who rates from a packet, merge what they have done and only then make them a new one."
        )


def extend(project: Project, study: Study, count: int, progress: Progress = QUIETLY) -> Extension:
    """Draws `count` more items, and puts them at the end of the raters' queues."""
    project.require_whole()
    if not study.plan.kind.is_cut:
        raise InputError("This study was not drawn from a dataset, so no more items can be.")
    if count < 1:
        raise InputError("Ask for at least one more item.")
    db = project.db
    with db.writing():
        study = studies.by_id(db, study.id) or study
        plan = study.plan
        further = further_draw.left_for(project, study, progress)
        total = further.size + count
        random = Random(f"{plan.seed}/further/{further.size}")
        drawn = further.draw(count, random)
        controls = drawn.controls
        warnings = (*_warnings(project, study, drawn), *drawn.about_controls)
        dealt = further_draw.store(project, study, study, drawn, warnings, random)
        plan = replace(plan, items=(plan.items or further.size) + count, extensions=(*plan.extensions, count))
        if controls:
            plan = replace(plan, control_items=(plan.control_items or 0) + len(controls))
        studies.set_plan(db, study.id, plan)
        checks.distribute(project, study)
    return Extension(count, total, dealt, warnings, len(controls))


def _warnings(project: Project, study: Study, drawn: FurtherItems) -> tuple[str, ...]:
    warnings = []
    rated = sum(tally.done for tally in queues.tallies(project.db, study.id).values())
    if rated:
        warnings.append(
            f"The study was extended by {plural(len(drawn.items), 'item')} when {plural(rated, 'assignment')} had "
            "been rated. Intervals and tests do not allow for a decision to go on that was made on seeing results."
        )
    if study.plan.after_discussion:
        warnings.append(
            "This round kept the items of an earlier one, so its further items are counted as after discussion too. "
            "For figures to publish, start a round on fresh items."
        )
    if study.plan.reveal is RevealPolicy.AFTER_LAST:
        warnings.append(
            "Raters who had finished may have seen the judge's answers before they rated the further items."
        )
    warnings += [f"In the further draw: {text}" for text in drawn.about_lengths]
    said_before = studies.draw_warnings(project.db, study.id)
    for text in drawn.about_left_out:
        if not any(earlier.endswith(text) for earlier in said_before):
            warnings.append(f"In the further draw: {text}")
    return tuple(warnings)

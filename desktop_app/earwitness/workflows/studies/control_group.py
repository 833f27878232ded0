"""Drawing a study's known-poor control items, and storing them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from random import Random
from statistics import fmean

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.progress import Progress
from earwitness.domain.studies.controls import CONTROL_GROUP, ControlItem, shuffled, spans_like
from earwitness.domain.studies.draw import NOTICEABLE
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.item import Item, Origins
from earwitness.domain.studies.left_out import LeftOut
from earwitness.domain.studies.study import NO_COMPARISON, SHUFFLED, Drawn, Plan, Study
from earwitness.domain.transcripts.transcript import Dataset
from earwitness.domain.words import name_key, quoted
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.studies.cutting import Cutter, Place
from earwitness.workflows.studies.eligible_interviews import eligible
from earwitness.workflows.studies.narrowing import narrowed
from earwitness.workflows.studies.unused_turns import UsedTurns
from earwitness.workflows.transcripts import browsing

_TRIED_WITH_A_RANGE = 3  # excerpts for each shuffled item, since borrowed answers change its length


def apart(project: Project, plan: Plan) -> tuple[list[Dataset], str]:
    """Returns the datasets of the sample, and the control as a plan keeps it. A control dataset is not sampled."""
    datasets = browsing.named_datasets(project, plan.datasets)
    if datasets and not plan.datasets:
        datasets = browsing.listed_datasets(project)
        if not datasets:
            raise InputError("Every dataset is archived. Bring one back, or name the one to draw from.")
    if not plan.control:
        return datasets, ""
    if name_key(plan.control) == SHUFFLED:
        return datasets, SHUFFLED
    (control,) = browsing.named_datasets(project, [plan.control])
    others = [dataset for dataset in datasets if dataset.id != control.id]
    if not others or (plan.datasets and len(others) < len(datasets)):
        raise InputError(f"{quoted(control.name)} cannot be both the control and a dataset that the study draws from.")
    return others, control.name


def draw(
    project: Project,
    plan: Plan,
    interviews: Sequence[Interview],
    sample: Sequence[Span],
    used: UsedTurns,
    count: int,
    progress: Progress,
) -> list[ControlItem]:
    """Draws up to `count` control items that are as long as the sample's, and share no turn with anything used.

    `interviews` are those that the sample could be drawn from. The sample is added to `used`.
    """
    if not plan.control or not count:
        return []
    progress.report("Drawing control items")
    random = Random(f"{plan.seed}/control/{len(used.sources)}")
    used.add(sample)
    if plan.control != SHUFFLED:
        poor, _ = narrowed(project, _poor_interviews(project, plan, progress), plan, progress)
        free = used.free_spans(poor, plan)
        return [ControlItem(span) for span in spans_like(sample, free, count, random)]
    tried = count * _TRIED_WITH_A_RANGE if plan.lengths.is_set else count
    spans = spans_like(sample, used.free_spans(interviews, plan), tried, random)
    taken = {interview: used.of(interview) for interview in interviews}
    return shuffled(spans, taken, cache(partial(transcripts.turns, project.db)), random)[:count]


def left_out(project: Project, plan: Plan, progress: Progress) -> list[LeftOut]:
    """Counts what is left out of a control dataset as greetings or for its length."""
    if not plan.is_narrowed or plan.control in ("", SHUFFLED):
        return []
    _, losses = narrowed(project, _poor_interviews(project, plan, progress), plan, progress)
    return losses


def _poor_interviews(project: Project, plan: Plan, progress: Progress) -> list[Interview]:
    """Returns the control dataset's interviews, accepted or not, without any that the sample's datasets hold too."""
    control = browsing.named_datasets(project, [plan.control])
    sampled = [dataset.id for dataset in browsing.named_datasets(project, plan.datasets)]
    hashes = {text_hash for _, text_hash, _ in transcripts.outlines(project.db, sampled)}
    copies = set()
    for summary, text_hash, _ in transcripts.outlines(project.db, [dataset.id for dataset in control]):
        if text_hash in hashes:
            copies.add(summary.revision)
    try:
        found = eligible(project, control, Plan(plan.raters, compare=NO_COMPARISON), progress)
    except InputError as error:
        raise InputError(
            f"The control dataset {quoted(plan.control)} has no question followed by an answer."
        ) from error
    return [replace(each, group=CONTROL_GROUP) for each in found.interviews if each.revision not in copies]


def warnings(plan: Plan, sample: Sequence[Span], controls: Sequence[ControlItem], wanted: int) -> list[str]:
    """Says if there are fewer control items than were wanted, or if their length could give them away."""
    found = []
    if len(controls) < wanted:
        found.append(f"There was unused material for only {len(controls):,} of the {wanted:,} control items.")
    if controls and plan.control != SHUFFLED:
        own = fmean(control.span.words for control in controls)
        others = fmean(span.words for span in sample)
        if max(own, others) > min(own, others) * NOTICEABLE:
            found.append(
                f"Control items average {own:,.0f} words and the others {others:,.0f}, which may give them away."
            )
    return found


def places(controls: Sequence[ControlItem]) -> list[Place]:
    """Returns where each control item's words are to be found."""
    return [Place.of(control.span)._replace(borrowed=control.borrowed) for control in controls]


def cut(project: Project, plan: Plan, controls: Sequence[ControlItem]) -> list[tuple[Item, Origins]]:
    """Returns these as new items, in the same order."""
    views = dict(Cutter(project, plan).views(places(controls)))
    return [(Item(new_id(), views[index]), origins(control)) for index, control in enumerate(controls)]


def origins(control: ControlItem) -> Origins:
    """Returns where a control item came from."""
    span, borrowed = control
    return Origins(span.interview.revision, span.start + 1, span.stop, CONTROL_GROUP, borrowed=borrowed)


def store(project: Project, study: Study, controls: Sequence[tuple[Item, Origins]]) -> list[str]:
    """Stores control items or control pairs, and returns their ids in the same order."""
    if controls:
        studies.add_draw(project.db, study, Drawn.CONTROL, (), controls)
    return [item.id for item, _ in controls]

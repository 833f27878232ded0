"""Letting a study's results decide: transcripts whose mean rating is past a line."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Drawn, Study, Unit
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.store.studies import studies
from earwitness.workflows.judges import judges
from earwitness.workflows.project import Project
from earwitness.workflows.studies.studies import changed_items
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import bulk
from earwitness.workflows.verify.bulk import Proposal
from earwitness.workflows.verify.deciding import Verdict


@dataclass(frozen=True)
class Line:
    """A threshold on the mean of one criterion, and the transcripts that it applies to."""

    criterion: str
    value: float
    is_under: bool = True
    origin: Origin | None = None
    judge: str = ""  # whose ratings; by default, people's
    dataset: str = ""


def averageable(study: Study) -> list[Criterion]:
    """Returns the study's criteria whose answers have a mean. An answer to a pair says nothing of one transcript."""
    if study.plan.unit is Unit.PAIR:
        return []
    return [criterion for criterion in study.rubric.criteria if criterion.answer_scale.has_mean]


def propose(project: Project, study: Study, line: Line, verdict: Verdict, progress: Progress = QUIETLY) -> Proposal:
    """Proposes a verdict for the transcripts whose mean is past the line.

    A transcript's mean is over its rated units, each at the mean of its counted answers.
    """
    if study.plan.unit is Unit.PAIR:
        raise InputError("A study of pairs compares two transcripts at a time, so it gives none a mean to decide by.")
    offered = {criterion.name: criterion for criterion in averageable(study)}
    if line.criterion not in offered:
        raise InputError(
            f"{quoted(line.criterion)} has no mean in this study. These have: {listed(offered) or 'none'}."
        )
    if not math.isfinite(line.value):
        raise InputError("The line must be a number.")
    from earwitness.workflows.rating import study_ratings  # It loads pandas.

    judge = judges.named(project, line.judge).rater.name if line.judge else ""
    names = browsing.dataset_names(project, line.dataset)
    sources = studies.sources(project.db, study.id, corpus_too=True)
    stale = changed_items(project, study)
    scores: dict[tuple[str, str], dict[object, list[float]]] = defaultdict(lambda: defaultdict(list))
    outdated = set()
    for row in study_ratings.rows(project, study, progress):
        is_wanted = name_key(row.rater) == name_key(judge) if judge else row.rater_kind != RaterKind.JUDGE
        if (
            row.counts
            and row.repeat == 1
            and row.criterion == line.criterion
            and is_wanted
            and row.drawn != Drawn.CONTROL
        ):
            where = sources[row.item].dataset, sources[row.item].transcript
            if row.item in stale:
                outdated.add(where)
                continue
            number = as_number(row.value)
            if number is not None:
                scores[where][row.unit].append(number)
    label = offered[line.criterion].label.lower()
    chosen = {}
    for summary in browsing.each_summary(project):
        units = scores.get((summary.dataset, summary.id))
        if units and summary.dataset in names and line.origin in (None, summary.details.origin):
            mean = round(fmean(map(fmean, units.values())), 9)
            is_past = mean < line.value if line.is_under else mean > line.value
            if is_past:
                answers = plural(sum(map(len, units.values())), "answer")
                chosen[summary.key] = f"Mean {label} {mean:.2f} in {quoted(study.name)}, from {answers}"
    side = "under" if line.is_under else "over"
    basis = f"{line.origin or 'all'} transcripts with mean {label} {side} {cell_text(line.value)}"
    if judge:
        basis += f" by {judge}"
    proposal = bulk.propose(project, chosen, verdict, f"{basis} in {quoted(study.name)}", progress)
    passed_over = dict(proposal.passed_over)
    edited = len(outdated - scores.keys())
    if edited:
        passed_over["edited"] = edited
    return replace(proposal, passed_over=passed_over)

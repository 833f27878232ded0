"""What is known of each item's interview: the groups that it belongs to, and the right answers."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from earwitness.domain.errors import InputError
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.rubric import Criterion, Target
from earwitness.domain.studies.study import Drawn, Study
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing

MOST_GROUPS = 30
_SHARED_FIELDS = ("dataset", "generator", "interviewer", "topic")  # A person or a date only if it is compared.


def value_of(summary: TranscriptSummary, field: str) -> str:
    return summary.dataset if field == "dataset" else summary.details.group(field)


def summaries(project: Project, sources: Mapping[str, ItemSource]) -> dict[str, TranscriptSummary]:
    """By item, as the transcripts stand now: a corrected origin or generator corrects the analysis."""
    wanted = {(s.dataset, s.transcript) for s in sources.values() if s.revision and s.drawn is not Drawn.CORPUS}
    found = {(s.dataset, s.id): s for s in browsing.each_summary(project) if (s.dataset, s.id) in wanted}
    return {item: found[key] for item, s in sources.items() if (key := (s.dataset, s.transcript)) in found}


def groups(study: Study, known: Mapping[str, TranscriptSummary]) -> dict[str, dict[str, str]]:
    """Only fields that divide the interviews into a few groups, which keeps out ids and free text."""
    interviews, values = {summary.key: summary for summary in known.values()}, defaultdict(set)
    for summary in interviews.values():
        for field in {*_SHARED_FIELDS, *summary.details.metadata, study.plan.compare or ""} - {"origin"}:
            values[field].add(value_of(summary, field))
    most = min(MOST_GROUPS, max(len(interviews) // 2, 2))
    fields = sorted(
        field
        for field, found in values.items()
        if field == study.plan.compare or (1 if field == "generator" else 2) <= len(found - {""}) <= most
    )
    held = {key: {f: value for f in fields if (value := value_of(s, f))} for key, s in interviews.items()}
    return {item: held[summary.key] for item, summary in known.items()}


def dividing(project: Project, study: Study) -> list[str]:
    """The fields that the study's results can be broken down by."""
    known = summaries(project, studies.sources(project.db, study.id))
    origins = {summary.details.group("origin") for summary in known.values()} - {""}
    return sorted({*["origin"] * (len(origins) > 1), *(f for held in groups(study, known).values() for f in held)})


def truth(criterion: Criterion, summary: TranscriptSummary | None) -> str:
    """A criterion that has the name of a metadata key is a guess at it."""
    is_guess = criterion.target is Target.ITEM and criterion.answer_scale.can_be_guess
    if summary and is_guess and criterion.name in summary.details.metadata:
        with suppress(InputError):
            return cell_text(criterion.parse(summary.details.group(criterion.name)))
    return ""

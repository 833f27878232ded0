"""What is known of each item's interview: the groups that it belongs to, and the right answers."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress

from earwitness.domain.errors import InputError
from earwitness.domain.pairs.sides import HUMAN, SIDES
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.item import ItemSource, pairing_name
from earwitness.domain.studies.rubric import Criterion, Target
from earwitness.domain.studies.study import Drawn, Study, StudyKind
from earwitness.domain.transcripts.transcript import Origin, TranscriptSummary
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing

MOST_GROUPS = 30
_SHARED_FIELDS = ("dataset", "generator", "interviewer", "topic")  # A person or a date only if it is compared.


def value_of(summary: TranscriptSummary, field: str) -> str:
    """Returns a transcript's value for a field, or a blank."""
    return summary.dataset if field == "dataset" else summary.details.group(field)


def system_of(summary: TranscriptSummary, field: str) -> str:
    """Returns a transcript's system in a study of pairs. People have no generator, so there they are a system too."""
    if field == "generator" and summary.details.origin is Origin.HUMAN:
        return HUMAN
    return value_of(summary, field)


def interview_names(sources: Mapping[str, ItemSource]) -> dict[str, str]:
    """Returns, for each item, a name for its interview, or pairing of interviews, that no other in the study has."""
    interviews: set[tuple[str, str]] = set()
    for source in sources.values():
        interviews.update((part.dataset, part.transcript) for part in source.parts if part.dataset)
    uses = Counter(name for _, name in interviews)

    def name_of(source: ItemSource) -> str:
        is_shared = uses[source.transcript] > 1
        return f"{source.dataset}/{source.transcript}" if is_shared else source.transcript

    names = {}
    for item, source in sources.items():
        names[item] = pairing_name(map(name_of, source.sides)) if source.sides else name_of(source)
    return names


def with_sides_apart(sources: Mapping[str, ItemSource]) -> dict[str, ItemSource]:
    """Returns these sources with each pair's replaced by those of its two sides."""
    found = {}
    for item, source in sources.items():
        if source.sides:
            found.update({f"{item}/{name}": side for name, side in zip(SIDES, source.sides, strict=True)})
        else:
            found[item] = source
    return found


def summaries(project: Project, sources: Mapping[str, ItemSource]) -> dict[str, TranscriptSummary]:
    """Returns each item's transcript as it stands now, so that a corrected origin or generator corrects an analysis."""
    wanted = {(s.dataset, s.transcript) for s in sources.values() if s.revision and s.drawn is not Drawn.CORPUS}
    found = {(s.dataset, s.id): s for s in browsing.each_summary(project) if (s.dataset, s.id) in wanted}
    by_item = {}
    for item, source in sources.items():
        key = (source.dataset, source.transcript)
        if key in found:
            by_item[item] = found[key]
    return by_item


def groups(study: Study, known: Mapping[str, TranscriptSummary]) -> dict[str, dict[str, str]]:
    """Returns the group that each item is in, by field."""
    interviews = {summary.key: summary for summary in known.values()}
    fields = _grouping_fields(study, interviews.values())
    by_interview = {}
    for key, summary in interviews.items():
        values = {field: value_of(summary, field) for field in fields}
        by_interview[key] = {field: value for field, value in values.items() if value}
    return {item: by_interview[summary.key] for item, summary in known.items()}


def from_table(study: Study, sources: Mapping[str, ItemSource]) -> dict[str, dict[str, str]]:
    """Returns the groups that a study's own ratings table gave each item, by field."""
    if study.plan.kind is not StudyKind.FROM_TABLE:
        return {}
    return {item: json.loads(source.group) for item, source in sources.items() if source.group.startswith("{")}


def _grouping_fields(study: Study, interviews: Collection[TranscriptSummary]) -> list[str]:
    """Returns only the fields that divide the interviews into a few groups, which keeps out ids and free text."""
    values = defaultdict(set)
    for summary in interviews:
        for field in {*_SHARED_FIELDS, *summary.details.metadata, study.plan.compare or ""} - {"origin"}:
            values[field].add(value_of(summary, field))
    most = min(MOST_GROUPS, max(len(interviews) // 2, 2))
    fields = []
    for field, found in values.items():
        fewest = 1 if field == "generator" else 2
        if field == study.plan.compare or fewest <= len(found - {""}) <= most:
            fields.append(field)
    return sorted(fields)


def dividing(project: Project, study: Study) -> list[str]:
    """Returns the fields that the study's results can be broken down by."""
    sources = studies.sources(project.db, study.id)
    known = summaries(project, sources)
    origins = {summary.details.group("origin") for summary in known.values()} - {""}
    fields = {"origin"} if len(origins) > 1 else set()
    for by_field in (*groups(study, known).values(), *from_table(study, sources).values()):
        fields.update(by_field)
    return sorted(fields)


def truth(criterion: Criterion, summary: TranscriptSummary | None) -> str:
    """Returns the right answer, or a blank. A criterion that has the name of a metadata key is a guess at it."""
    is_guess = criterion.target is Target.ITEM and criterion.answer_scale.can_be_guess
    if summary and is_guess and criterion.name in summary.details.metadata:
        with suppress(InputError):
            return cell_text(criterion.parse(summary.details.group(criterion.name)))
    return ""


def turn_of_key(project: Project, source: ItemSource) -> int:
    """Returns which turn of an item a table's row was about, which its key ends in, or 0 for a whole interview."""
    _, slash, number = source.key.rpartition("/")
    if not (slash and number.isdecimal() and source.first_turn <= int(number) <= source.last_turn):
        return 0
    is_whole = source.last_turn - source.first_turn + 1 == len(browsing.turns(project, source.revision or ""))
    return 0 if is_whole else int(number) - source.first_turn + 1

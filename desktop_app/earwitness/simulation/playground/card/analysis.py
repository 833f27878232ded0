"""Reading a report card from what a judge has answered."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from earwitness.domain.estimate import FEW_CLUSTERS, Estimate, Undefined
from earwitness.domain.judges.judge import Judge
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import Status
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.transcripts.transcript import Details, Origin
from earwitness.domain.words import listed, name_key, natural_order, plural, quoted
from earwitness.simulation import hidden_studies
from earwitness.simulation.hidden_studies import JudgeAnswers
from earwitness.simulation.playground.card import rater_study, selection
from earwitness.simulation.playground.card.measures import MEASURES, JudgedExcerpt, JudgedInterview, Measure
from earwitness.simulation.playground.card.report import (
    POOR_TRANSFER,
    cell,
    document,
    headline,
    report_json,
    sections,
    summary_text,
)
from earwitness.simulation.playground.card.results import Card, Column, ScoredInterview
from earwitness.simulation.reporter import Reporter
from earwitness.stats.means import mean
from earwitness.workflows.project import Project
from earwitness.workflows.studies.cutting import Place

__all__ = ["cell"]  # for the window

REPORTER = Reporter(headline, sections, summary_text, document, report_json)
_UNEVEN = 1.5  # the most answers in a column, over the fewest
_MOST_INTERVIEWERS = 8  # in a dataset; with more it is one column


def scored(
    project: Project, datasets: Sequence[str], judge: Judge | None, progress: Progress = QUIETLY
) -> tuple[list[ScoredInterview], list[str]]:
    @cache
    def given(rubric: Rubric) -> JudgeAnswers:
        return hidden_studies.answers(project, rubric)[judge.rater.id] if judge else {}

    interviews = []
    with project.db.reading():
        found, cautions = selection.covered(project, datasets)
        for each in found:
            progress.check()
            judged = {}
            for name, rubric in each.rubrics.items():
                keyed = ((span, selection.key_of(Place.of(span))) for span in each.spans(name))
                answers = given(rubric)
                judged[name] = [JudgedExcerpt(span, *answers.get(key, ("", {}))) for span, key in keyed]
            record = JudgedInterview(each.interview, each.rubrics, judged, each.planted)
            values = {measure.name: measure.of(record) for measure in MEASURES if measure.applies_to(record)}
            interviews.append(ScoredInterview(each.summary, record, values))
    return interviews, cautions


def of(project: Project, datasets: Sequence[str] = (), judge_name: str = "", progress: Progress = QUIETLY) -> Card:
    progress.report("Reading the report card")
    judge = selection.judge_named(project, judge_name)
    interviews, cautions = scored(project, datasets, judge, progress)
    columns = tuple(_columns(interviews))
    return Card(
        judge.rater.name if judge else "",
        str(judge.settings or "") if judge else "",
        project.notice,
        columns,
        rater_study.of(project, judge, progress) if judge else {},
        (*mixed({c.label: c.interviews for c in columns}), *(_cautions(columns) if judge else ()), *cautions),
    )


def _columns(interviews: Sequence[ScoredInterview]) -> Iterator[Column]:
    """Human and generated answers are never averaged together."""
    askers = defaultdict[str, set[str]](set)
    members = defaultdict[tuple[str, str, str], list[ScoredInterview]](list)
    for each in interviews:
        askers[each.summary.dataset].add(name_key(each.summary.details.interviewer))
    spelling: dict[str, str] = {}
    for each in interviews:
        dataset, details = each.summary.dataset, each.summary.details
        asker = details.interviewer * (len(askers[dataset]) <= _MOST_INTERVIEWERS)
        members[dataset, spelling.setdefault(name_key(asker), asker), details.origin.value].append(each)
    for (dataset, asker, origin), own in sorted(members.items(), key=lambda entry: [*map(natural_order, entry[0])]):
        namesakes = [key for key in members if key[1] == asker]
        names_dataset = not asker or any(key[0] != dataset for key in namesakes)
        has_both = sum(key[0] == dataset for key in namesakes) > 1
        names_asker = not names_dataset or name_key(asker) not in name_key(dataset)
        label = ", ".join(filter(None, (asker * names_asker, dataset * names_dataset, origin * has_both)))
        yield Column(dataset, asker, label, tuple(own), {m.name: _estimate(m, own) for m in MEASURES})


def _estimate(measure: Measure, interviews: Sequence[ScoredInterview]) -> Estimate:
    known = [(value, each.summary) for each in interviews if (value := each.values.get(measure.name)) is not None]
    if not known:
        applies = any(measure.name in each.values for each in interviews)
        return Estimate(None, reason=Undefined.NOT_SCORED if applies else Undefined.NOT_IN_GUIDE)
    people = [name_key(summary.details.person) or summary.key for _, summary in known]
    return mean([value for value, _ in known], people, measure.bounds)


def mixed(groups: Mapping[str, Sequence[ScoredInterview]]) -> Iterator[str]:
    """A caution, if the interviews of any group were made in different ways."""

    def making(details: Details) -> tuple[str, ...]:
        return details.generator, *map(details.group, ("interviewer_version", "interviewer_model", "prompt_version"))

    ways = {name: {making(each.summary.details) for each in own} for name, own in groups.items()}
    if names := [quoted(name) for name, own in ways.items() if len(own) > 1]:
        yield f"Interviews made with different prompts or models are averaged together in {listed(names, limit=4)}."


def _cautions(columns: Sequence[Column]) -> Iterator[str]:
    interviews = [each for column in columns for each in column.interviews]
    parts = [judged for each in interviews for own in each.record.judged.values() for judged in own]
    failures = [
        answer.note for judged in parts for answer in [*judged.answers.values()][:1] if answer.status is Status.FAILED
    ]
    if waiting := sum(not judged.item for judged in parts):
        yield f"The judge has yet to score {waiting:,} of {plural(len(parts), 'excerpt')}. Run it to take up the rest."
    if failures:
        kinds = Counter(reason.partition(":")[0].lower() for reason in failures)
        yield (
            f"The judge failed on {len(failures):,} of {plural(len(parts), 'excerpt')} "
            f"({listed(f'{n:,} {kind}' for kind, n in kinds.items())})."
        )
    if failures or 0 < waiting < len(parts):
        yield (
            "A mean is over the excerpts that were scored. A count, sum or share leaves out an interview that lacks "
            "any, and longer interviews are likelier to."
        )
    lengths = [found.value for column in columns if (found := column.estimates["turns"]).value]
    if lengths and max(lengths) > _UNEVEN * min(lengths):
        yield "Some columns have much longer interviews than others, and every count, sum and share grows with length."
    if small := [quoted(column.label) for column in columns if len(column.interviews) < FEW_CLUSTERS]:
        yield f"There are fewer than {FEW_CLUSTERS} interviews in {listed(small, limit=4)}, so the intervals are rough."
    if any(each.summary.details.origin is Origin.GENERATED for each in interviews):
        yield POOR_TRANSFER

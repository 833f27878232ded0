"""Reading a report card from what a judge has answered, and the turns behind each number."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from earwitness.domain.card import Card, Column, Scored
from earwitness.domain.estimate import FEW_CLUSTERS, Estimate, Undefined
from earwitness.domain.judge import Judge
from earwitness.domain.measures import MEASURES, RUBRICS, Judged, Measure, Part, Record
from earwitness.domain.rating import JUDGE, Answer, Slot, Status
from earwitness.domain.rubric import Rubric
from earwitness.domain.study import RevealPolicy, Study
from earwitness.domain.transcript import Details, Origin, Turn
from earwitness.domain.words import listed, name_key, natural_order, plural, quoted
from earwitness.reports.card import POOR_TRANSFER, card_json, card_report, cell, headline, summary_text
from earwitness.stats.means import mean
from earwitness.store import studies as stored
from earwitness.store import transcripts
from earwitness.workflows import disagreements, hidden_studies, judges, report_files, studies
from earwitness.workflows.card import material, validation
from earwitness.workflows.cutting import Place
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project

__all__ = ["card_json", "cell", "headline", "summary_text"]

_UNEVEN = 1.5  # the most answers in a column, over the fewest
_MOST_INTERVIEWERS = 8  # in a dataset; with more it is one column
_Answers = Mapping[str, tuple[str, Mapping[Slot, Answer]]]


def judges_used(project: Project) -> list[Judge]:
    """Newest first."""
    return hidden_studies.judges_of(project, RUBRICS)


def judge_named(project: Project, name: str) -> Judge | None:
    """With no name, the newest that has scored a card."""
    return judges.named(project, name) if name else next(iter(judges_used(project)), None)


def scored(
    project: Project, datasets: Sequence[str], judge: Judge | None, progress: Progress = QUIETLY
) -> tuple[list[Scored], list[str]]:
    known: dict[Rubric, _Answers] = {}
    interviews = []
    with project.db.reading():
        found, cautions = material.covered(project, datasets)
        for each in found:
            progress.check()
            judged = {}
            for name, rubric in each.rubrics.items():
                answers = (
                    known[rubric] if rubric in known else known.setdefault(rubric, _answers(project, rubric, judge))
                )
                judged[name] = [
                    Judged(span, *answers.get(material.key_of(Place.of(span)), ("", {}))) for span in each.spans(name)
                ]
            record = Record(each.interview, each.rubrics, judged, each.planted)
            interviews.append(
                Scored(each.summary, record, {m.name: m.of(record) for m in MEASURES if m.applies_to(record)})
            )
    return interviews, cautions


def _answers(project: Project, rubric: Rubric, judge: Judge | None) -> _Answers:
    return hidden_studies.answers(project, hidden_studies.find(project, rubric))[judge.rater.id] if judge else {}


def of(project: Project, datasets: Sequence[str] = (), judge_name: str = "", progress: Progress = QUIETLY) -> Card:
    progress.report("Reading the report card")
    judge = judge_named(project, judge_name)
    interviews, cautions = scored(project, datasets, judge, progress)
    columns = tuple(_columns(interviews))
    return Card(
        judge.rater.name if judge else "",
        str(judge.settings or "") if judge else "",
        project.notice,
        columns,
        validation.of(project, judge, progress) if judge else {},
        (*mixed({c.label: c.interviews for c in columns}), *(_cautions(columns) if judge else ()), *cautions),
    )


def _columns(interviews: Sequence[Scored]) -> Iterator[Column]:
    """Human and generated answers are never averaged together."""
    askers, members = defaultdict[str, set[str]](set), defaultdict[tuple[str, str, str], list[Scored]](list)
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
        parts = [
            asker * (not names_dataset or name_key(asker) not in name_key(dataset)),
            dataset * names_dataset,
            origin * has_both,
        ]
        yield Column(
            dataset, asker, ", ".join(filter(None, parts)), tuple(own), {m.name: _estimate(m, own) for m in MEASURES}
        )


def _estimate(measure: Measure, interviews: Sequence[Scored]) -> Estimate:
    known = [(value, each.summary) for each in interviews if (value := each.values.get(measure.name)) is not None]
    if not known:
        applies = any(measure.name in each.values for each in interviews)
        return Estimate(None, reason=Undefined.NOT_SCORED if applies else Undefined.NOT_IN_GUIDE)
    people = [name_key(summary.details.person) or summary.key for _, summary in known]
    return mean([value for value, _ in known], people, measure.bounds)


def mixed(groups: Mapping[str, Sequence[Scored]]) -> Iterator[str]:
    """A caution, if the interviews of any group were made in different ways."""

    def making(details: Details) -> tuple[str, ...]:
        return details.generator, *map(details.group, ("interviewer_version", "interviewer_model", "prompt_version"))

    if names := [
        quoted(name) for name, own in groups.items() if len({making(each.summary.details) for each in own}) > 1
    ]:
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


class Behind(NamedTuple):
    parts: Sequence[Part]
    turns: Sequence[Turn]
    held_back: str  # why the parts are not shown


def _sharing(project: Project, measure: Measure) -> list[Study]:
    asked = set(measure.criteria.values())
    return [study for study in studies.all_studies(project) if asked & {c.name for c in study.rubric.criteria}]


def held_back(project: Project, measure: Measure, viewer: str) -> str:
    """Why the viewer may not see the measure for single interviews, if they may not."""
    for study in _sharing(project, measure):
        if study.plan.reveal is not RevealPolicy.FROM_START and disagreements.yet_to_rate(project, study, viewer):
            return f"The judge's answers are held back until you have finished rating {quoted(study.name)}."
    return ""


def behind(project: Project, measure: Measure, interview: Scored, viewer: str) -> Behind:
    """Seeing the judge's answers is recorded, in every study that asks the same of this interview."""
    if why := held_back(project, measure, viewer):
        return Behind((), (), why)
    record = interview.record
    for study in _sharing(project, measure):
        sources = stored.sources(project.db, study.id, checks_too=True).values()
        disagreements.note_seen(
            project, study, viewer, JUDGE, [s.item for s in sources if s.revision == record.interview.revision]
        )
    for name in measure.criteria:
        if study_of_card := hidden_studies.find(project, record.rubrics[name]):
            items = [judged.item for judged in record.judged[name] if judged.item]
            disagreements.note_seen(project, study_of_card, viewer, JUDGE, items)
    return Behind(list(measure.parts(record)), transcripts.turns(project.db, record.interview.revision), "")


def write(card: Card, path: Path) -> list[Path]:
    def as_json() -> dict[str, Any]:
        return card_json(card)

    return report_files.write(path, lambda: card_report(card), as_json)

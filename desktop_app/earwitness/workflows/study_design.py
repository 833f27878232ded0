"""Previewing and creating a study."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from random import Random

from earwitness.domain.assign import assign, check_plan
from earwitness.domain.decision import Standing
from earwitness.domain.draw import Draw, draw, held_back, tiles
from earwitness.domain.errors import InputError
from earwitness.domain.excerpts import Interview, Span
from earwitness.domain.ids import new_id
from earwitness.domain.item import BlindView, Item, Origins
from earwitness.domain.judge_results import ALT_TEST_ITEMS
from earwitness.domain.rubric import Rubric
from earwitness.domain.study import NO_COMPARISON, Drawn, Plan, Split, State, Study
from earwitness.domain.transcript import TEXT_FIELDS, Dataset, Guide, TranscriptSummary
from earwitness.domain.words import clean_name, listed, plural, quoted
from earwitness.store import ratings, studies, transcripts
from earwitness.store.queues import Queue
from earwitness.workflows import browsing
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project
from earwitness.workflows.recording import Ledger
from earwitness.workflows.studies import enrol

_MOST_GROUPS_OFFERED = 30
_NOT_ACCEPTED = "no reviewer's acceptance"


@dataclass(frozen=True)
class Preview:
    """Exactly what creating the study would store."""

    rubric: Rubric
    plan: Plan
    draw: Draw
    queues: dict[str, list[int]]
    warnings: tuple[str, ...]
    example: BlindView
    test: frozenset[Interview]
    seen: tuple[tuple[int, str, str], ...]  # an item, a rater, and what an earlier study showed them of it

    @property
    def sentence(self) -> str:
        groups, loads = self.draw.groups, sorted({len(queue) for queue in self.queues.values()})
        each = f"{loads[0]:,}" if len(loads) == 1 else f"{loads[0]:,} to {loads[-1]:,}"
        items = plural(len(self.draw.spans), self.plan.unit.value)
        interviews = plural(sum(group.interviews for group in groups), "interview")
        held = sum(span.interview in self.test for span in self.draw.spans)
        return (
            f"{items} from {interviews}; {each} for each rater.{f' That puts {held:,} in the test split.' * bool(held)}"
        )


def comparable_fields(project: Project, datasets: Sequence[str] = ()) -> list[str]:
    """The fields that divide these datasets into a few groups."""
    names = {dataset.name for dataset in browsing.named_datasets(project, datasets)}
    values: dict[str, set[str]] = defaultdict(set)
    total = 0
    for summary in browsing.each_summary(project):
        if summary.dataset in names:
            total += 1
            for name in ("origin", "dataset", *TEXT_FIELDS, *summary.details.metadata):
                values[name].add(_group(summary, name))
    most = min(_MOST_GROUPS_OFFERED, max(total - 1, 2))
    return [name for name, found in values.items() if 2 <= len(found - {""}) <= most]


def preview(project: Project, rubric: Rubric, plan: Plan, progress: Progress = QUIETLY) -> Preview:
    project.require_whole()
    check_plan(plan)
    with project.db.reading():
        datasets = browsing.named_datasets(project, plan.datasets)
        interviews, compare, warnings = _material(project, datasets, plan, progress)
        rubric = rubric.bound_to(shared_guide(datasets)) if rubric.needs_guide else rubric
        progress.report("Drawing items")
        drawn = draw(interviews, plan)
        plan = replace(
            plan,
            raters=tuple(clean_name(name, "rater") for name in plan.raters),
            items=len(drawn.spans),
            datasets=tuple(dataset.name for dataset in datasets),
            compare=compare,
            overlap=plan.overlap or len(plan.raters),
        )
        queues = assign([span.interview.group for span in drawn.spans], plan)
        if plan.overlap == 1 or plan.shared_percent == 0:
            warnings.append("No item has two raters, so there will be no agreement to report.")
        test = held_back(drawn.spans, plan)
        if 0 < sum(span.interview in test for span in drawn.spans) < ALT_TEST_ITEMS:
            warnings.append(f"The test split has fewer than the {ALT_TEST_ITEMS} items that a judge's verdict needs.")
        if seen := tuple(_seen_before(project, rubric, drawn.spans)):
            warnings.append(
                f"In an earlier study, {listed(sorted({name for _, name, _ in seen}))} saw others' answers on "
                f"{len({index for index, _, _ in seen}):,} of these items, so theirs cannot be blind. Another seed "
                "draws other items."
            )
        _, example = next(_views(project, drawn.spans[:1]))
    return Preview(rubric, plan, drawn, queues, (*warnings, *drawn.warnings), example, test, seen)


def _seen_before(project: Project, rubric: Rubric, spans: Sequence[Span]) -> Iterator[tuple[int, str, str]]:
    index = {(span.interview.revision, span.start + 1, span.stop): number for number, span in enumerate(spans)}
    for study in studies.all_studies(project.db):
        if {c.name for c in study.rubric.criteria} & {c.name for c in rubric.criteria}:
            for revision, first, last, name, shown in ratings.revealed_spans(project.db, study.id):
                if (revision, first, last) in index:
                    yield index[revision, first, last], name, shown


def free_name(project: Project, name: str) -> str:
    name = clean_name(name, "study")
    if studies.find(project.db, name):
        raise InputError(f"There is already a study called {quoted(name)}. Choose another name.")
    return name


def create(project: Project, name: str, planned: Preview, progress: Progress = QUIETLY) -> Study:
    db, spans = project.db, planned.draw.spans
    study = Study(new_id(), free_name(project, name), planned.rubric, planned.plan, planned.rubric.version)
    items: dict[int, Item] = {}
    for index, view in _views(project, spans):
        progress.report("Cutting items", len(items) / len(spans))
        items[index] = Item(new_id(), view)
    # Stored in a shuffled order, so that matched items are not neighbours in any listing.
    order = Random(f"{study.plan.seed}/store").sample(range(len(spans)), len(spans))
    kind = Drawn.RANDOM if study.plan.compare == NO_COMPARISON else Drawn.MATCHED
    with db.writing():
        free_name(project, study.name)
        studies.add(db, study)
        studies.add_draw(
            db, study, kind, planned.warnings, [(items[i], _origins(spans[i], planned.test)) for i in order]
        )
        for rater, queue in planned.queues.items():
            Queue(db, study.id, enrol(project, rater).id).fill((items[i].id, State.PENDING) for i in queue)
        for index, rater, shown in planned.seen:
            Ledger(Queue(db, study.id, enrol(project, rater).id), items[index].id).reveal(shown)
    return study


def corpus(project: Project, study: Study, progress: Progress = QUIETLY) -> Iterator[tuple[Item, Origins]]:
    """Every interview that the study could have drawn from, cut into items like its own."""
    if study.plan.is_screen:
        raise InputError("The screen already has every transcript. Run it on the study's own items.")
    if study.plan.table:
        raise InputError("This study was made from a ratings table, so it is not a sample of a dataset.")
    datasets = browsing.named_datasets(project, study.plan.datasets)
    later = studies.imported_since(project.db, study.id)
    for interview in _material(project, datasets, study.plan, progress)[0]:
        if interview.revision not in later:
            progress.check()
            spans = tiles(interview, study.plan)
            yield from ((Item(new_id(), view), _origins(spans[i])) for i, view in _views(project, spans))


def spare(project: Project, study: Study, count: int) -> list[tuple[Item, Origins]]:
    """Items like the study's own that share no turn with any of them, from each group in turn."""
    if study.plan.table or study.plan.is_screen:
        raise InputError("This study was not drawn from a dataset, so no more items can be.")
    sources = studies.sources(project.db, study.id, checks_too=True).values()
    used, pools = defaultdict[tuple[str, str], set[int]](set), defaultdict[str, list[Span]](list)
    for source in sources:
        used[source.dataset, source.transcript].update(range(source.first_turn - 1, source.last_turn))
    names = {summary.revision: (summary.dataset, summary.id) for summary in browsing.each_summary(project)}
    datasets, random = (
        browsing.named_datasets(project, study.plan.datasets),
        Random(f"{study.plan.seed}/spare/{len(sources)}"),
    )
    for interview in _material(project, datasets, study.plan, QUIETLY)[0]:
        taken = used[names[interview.revision]]
        pools[interview.group] += [s for s in tiles(interview, study.plan) if taken.isdisjoint(range(s.start, s.stop))]
    rounds = zip_longest(*(random.sample(pool, min(len(pool), count)) for pool in pools.values()))
    spans = [span for members in rounds for span in members if span][:count]
    if len(spans) < count:
        left = plural(len(spans), study.plan.unit.value)
        raise InputError(f"Only {left} of these datasets are not in the study already. Ask for fewer, or import more.")
    return [
        (Item(new_id(), view), _origins(spans[index]))
        for index, view in sorted(_views(project, spans), key=lambda each: each[0])
    ]


def add_corpus(project: Project, study: Study, progress: Progress = QUIETLY) -> None:
    if not studies.has_corpus(project.db, study.id):
        progress.report("Cutting the dataset into items")
        items = list(corpus(project, study, progress))
        with project.db.writing():
            if not studies.has_corpus(project.db, study.id):
                studies.add_draw(project.db, study, Drawn.CORPUS, (), items)


def _origins(span: Span, test: Collection[Interview] = ()) -> Origins:
    split = Split.NONE if not test else Split.TEST if span.interview in test else Split.TUNING
    return Origins(span.interview.revision, span.start + 1, span.stop, span.interview.group, split=split)


def _views(project: Project, spans: Sequence[Span]) -> Iterator[tuple[int, BlindView]]:
    """Loads each interview once."""
    indexes = defaultdict(list)
    for index, span in enumerate(spans):
        indexes[span.interview.revision].append(index)
    for revision, members in indexes.items():
        turns = transcripts.turns(project.db, revision)
        for index in members:
            yield index, BlindView.of(turns[spans[index].start : spans[index].stop])


def _group(summary: TranscriptSummary, field: str) -> str:
    return summary.dataset if field == "dataset" else summary.details.group(field)


def _material(
    project: Project, datasets: Sequence[Dataset], plan: Plan, progress: Progress
) -> tuple[list[Interview], str, list[str]]:
    """The interviews that can be drawn from, the field compared, and what was left out."""
    field = plan.compare or "origin"
    interviews, hashes = [], set()
    left_out: Counter[str] = Counter()
    for summary, text_hash, outline in transcripts.outlines(project.db, [dataset.id for dataset in datasets]):
        progress.check()
        interview = Interview(summary.revision, outline, "" if field == NO_COMPARISON else _group(summary, field))
        if plan.accepted_only and summary.standing is not Standing.ACCEPTED:
            left_out[_NOT_ACCEPTED] += 1
        elif not interview.exchanges:
            left_out["no question followed by an answer"] += 1
        elif text_hash in hashes:
            left_out["the same text as another"] += 1
        else:
            interviews.append(interview)
            hashes.add(text_hash)
    if not interviews and list(left_out) == [_NOT_ACCEPTED]:
        raise InputError("no transcript of these has been accepted. Verify some first.", file=project.path.name)
    if not interviews:
        cause = "no transcript has a question followed by an answer. Check the speakers' roles."
        raise InputError(cause if left_out else "there are no transcripts. Import some first.", file=project.path.name)

    warnings = []
    groups = {interview.group for interview in interviews} - {""}
    if len(groups) >= 2:
        left_out[f"no known {field}"] += sum(not interview.group for interview in interviews)
        interviews = [interview for interview in interviews if interview.group]
    elif plan.compare not in (None, NO_COMPARISON):
        has = f"only the value {quoted(*groups)}" if groups else "no value"
        others = listed(comparable_fields(project, plan.datasets), "or") or "none"
        raise InputError(f"{quoted(field)} has {has} in these transcripts. Fields that can be compared: {others}.")
    elif field != NO_COMPARISON:
        warnings.append("No groups are compared: the transcripts do not include both human and generated ones.")
        field, interviews = NO_COMPARISON, [replace(interview, group="") for interview in interviews]
    warnings += [f"Left out: {plural(n, 'transcript')} with {reason}." for reason, n in left_out.items() if n]
    return interviews, field, warnings


def shared_guide(datasets: Sequence[Dataset]) -> Guide:
    guides = {dataset.guide for dataset in datasets if dataset.guide}
    if len(guides) > 1:
        raise InputError("This rubric uses the interview guide, but the datasets have different guides.")
    return guides.pop() if guides else Guide()

"""A study made from ratings that were collected elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from earwitness.analysis.coding import coding_of
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.ratings_table import FREE_TEXT, RatingRow, RowStatus
from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.studies import scales
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.studies.item import BlindView, Block, Item, Origins
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Criterion, Rubric
from earwitness.domain.studies.study import (
    NO_COMPARISON,
    Drawn,
    Plan,
    RevealPolicy,
    Split,
    State,
    Study,
    StudyKind,
    Unit,
)
from earwitness.domain.transcripts.transcript import Outline, TranscriptSummary
from earwitness.domain.words import listed, plural, quoted
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_import
from earwitness.workflows.rating.rating_files import UNNAMED
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.studies.study_design import free_name
from earwitness.workflows.transcripts import browsing

_SCALE_AT_LEVEL: dict[Level, type[scales.Scale]] = {
    Level.NOMINAL: scales.Nominal,
    Level.ORDINAL: scales.Ordinal,
    Level.INTERVAL: scales.Interval,
    Level.RATIO: scales.Interval,
}


@dataclass(frozen=True)
class Matching:
    rubric: Rubric
    rows: Sequence[RatingRow]
    items: Sequence[tuple[Item, Origins]]
    datasets: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def matched(self) -> int:
        return sum(origins.revision is not None for _, origins in self.items)

    @property
    def sentence(self) -> str:
        return f"{plural(len(self.items), 'item')}, of which {self.matched:,} matched a transcript."


def match(
    project: Project, rows: Sequence[RatingRow], datasets: Sequence[str] = (), progress: Progress = QUIETLY
) -> Matching:
    """Each key becomes an item: the exchange that holds its turn or, with no turn, the whole interview."""
    chosen = tuple(dataset.name for dataset in browsing.named_datasets(project, datasets))
    known: dict[str, list[TranscriptSummary]] = {}
    for summary in browsing.each_summary(project):
        for name in (summary.id, f"{summary.dataset}/{summary.id}") if summary.dataset in chosen else ():
            known.setdefault(name, []).append(summary)
    warnings: list[str] = []
    if len(sampled := [row for row in rows if row.drawn != Drawn.CORPUS]) < len(rows) and sampled:
        rows = sampled
        warnings.append("Left out: a judge's rows on the whole dataset, which no person was asked to rate.")
    rubric = Rubric("from-table", "From a ratings table", "", tuple(_criteria(rows, warnings)))
    items, unmatched = dict[str, tuple[Item, Origins]](), list[str]()
    for row in rows:
        if row.key not in items:
            progress.check()
            item, origins = _item(project, row, known.get(row.transcript or row.item, []))
            items[row.key] = item, origins._replace(split=Split(row.judge_split))
            if items[row.key][1].revision is None:
                unmatched.append(f"{row.key} ({row.place})")
    if unmatched:
        warnings.append(
            f"{plural(len(unmatched), 'item')} matched no transcript or turn, and will be analysed "
            f"without text: {listed(unmatched, limit=8)}."
        )
    return Matching(rubric, rows, list(items.values()), chosen, tuple(warnings))


def create(project: Project, name: str, matching: Matching, label: str, progress: Progress = QUIETLY) -> Study:
    db, ids = project.db, {origins.key: item.id for item, origins in matching.items}
    rows = [row._replace(item=ids[row.key], turn=0, criterion=row.criterion or UNNAMED) for row in matching.rows]
    judges = {row.rater for row in rows if row.rater_kind == RaterKind.JUDGE}
    queues: dict[str, dict[str, None]] = {}
    for row in rows:
        if row.rater not in judges and row.status is not RowStatus.MISSING:
            queues.setdefault(row.rater, {})[row.item] = None
    plan = Plan(
        tuple(queues),
        len(ids),
        matching.datasets,
        NO_COMPARISON,
        Unit.EXCHANGE,
        kind=StudyKind.FROM_TABLE,
        made_from=label,
    )
    plan = replace(
        plan,
        reveal=RevealPolicy(rows[0].reveal_policy or plan.reveal),
        epsilon=float(rows[0].epsilon or plan.epsilon),
        margin=float(rows[0].margin or plan.margin),
    )
    study = Study(new_id(), free_name(project, name), matching.rubric, plan, matching.rubric.version)
    with db.writing():  # One transaction: a study without its ratings would be of no use.
        studies.add(db, study)
        studies.add_draw(db, study, Drawn.TABLE, matching.warnings, matching.items)
        kinds = {row.rater: RaterKind(row.rater_kind) for row in rows if row.rater_kind}
        for rater, queue in queues.items():
            Queue(db, study.id, enrol(project, rater, kinds.get(rater)).id).fill(
                (item, State.PENDING) for item in queue
            )
        ratings_import.import_rows(project, study, rows, progress)
    return study


def _item(project: Project, row: RatingRow, found: Sequence[TranscriptSummary]) -> tuple[Item, Origins]:
    if len(found) > 1:
        cause = (
            f"{listed(quoted(s.dataset) for s in found)} each hold {quoted(found[0].id)}. Say which dataset is meant."
        )
        raise InputError(cause, file=row.file, place=row.place)
    turns = transcripts.turns(project.db, found[0].revision) if found else ()
    if not turns or row.turn > len(turns):
        view = BlindView((Block("note", text=f"Item {row.key} matched no transcript."),))
        return Item(new_id(), view), Origins(None, 0, 0, "", row.key, found[0].id if found else row.transcript)
    exchanges = Interview("", Outline.of(turns)).exchanges if row.turn else []
    start, stop = next(
        ((a, b) for a, b in exchanges if a < row.turn <= b), (row.turn - 1, row.turn) if row.turn else (0, len(turns))
    )
    return Item(new_id(), BlindView.of(turns[start:stop])), Origins(found[0].revision, start + 1, stop, "", row.key, "")


def _criteria(rows: Sequence[RatingRow], warnings: list[str]) -> Iterator[Criterion]:
    by_name: dict[str, list[RatingRow]] = {}
    for row in rows:
        by_name.setdefault(row.criterion or UNNAMED, []).append(row)
    for name, own in by_name.items():
        facets = tuple(dict.fromkeys(row.facet for row in own))
        text = Criterion(name, name, name, scales.Text.name, None, optional=True, facets=facets)
        if own[0].level == FREE_TEXT:
            yield text
            continue
        coding = coding_of(name, own, warnings)
        level = coding.categories.level
        scale = scales.MultiSelect if coding.categories.members is not None else _SCALE_AT_LEVEL[level]
        values = [
            number if (number := as_number(p)) is not None and (level.is_ordered or cell_text(number) == p) else p
            for p in coding.points
        ]
        options = scale.with_keys(tuple(Option(value, cell_text(value)) for value in values))
        yield replace(text, scale=scale.name, level=level, options=options, optional=False)

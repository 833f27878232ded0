"""Agreement between people, from the rows of a ratings table or from a study."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from earwitness.domain.errors import InputError
from earwitness.domain.rating import RaterKind
from earwitness.domain.results import Analysis, CriterionResult, Disagreement, PairResult
from earwitness.domain.rubric import Criterion, Level
from earwitness.domain.study import Study
from earwitness.domain.table import FREE_TEXT, RatingRow, RowStatus
from earwitness.domain.values import cell_text
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.formats.ratings_table import rating_row, read_ratings
from earwitness.formats.source import Source
from earwitness.reports.wording import cautions
from earwitness.stats.agreement import agreement, disagreement
from earwitness.stats.ratings import Ratings
from earwitness.workflows import ratings_export
from earwitness.workflows.coding import Coding, code, infer_level, parse_scale
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project

MOST_DISAGREEMENTS = 500
UNNAMED = "value"

Unit = tuple[str, int, str]  # item, turn, facet


@dataclass(frozen=True)
class Choices:
    """What the user says about a table. Each overrides the table's own columns."""

    level: Level | None = None
    scale: str = ""
    criterion: str = ""
    judges: tuple[str, ...] = ()


def of_files(paths: Sequence[Path], choices: Choices, progress: Progress = QUIETLY) -> Analysis:
    return of_rows([row for path in paths for row in read_ratings(Source.of(path))], choices, progress=progress)


def of_records(records: Iterable[Mapping[str, str]], choices: Choices) -> Analysis:
    return of_rows([rating_row(cells, "", f"row {i}") for i, cells in enumerate(records, 1)], choices)


def of_study(project: Project, study: Study, progress: Progress = QUIETLY) -> Analysis:
    progress.report("Reading the ratings")
    return of_rows(ratings_export.rows(project, study, progress), Choices(), study.rubric.criteria, progress)


def of_rows(
    rows: Sequence[RatingRow], choices: Choices, rubric: Sequence[Criterion] = (), progress: Progress = QUIETLY
) -> Analysis:
    known = {criterion.name: criterion for criterion in rubric if criterion.level}
    by_criterion: dict[str, list[RatingRow]] = {name: [] for name in known}
    for row in rows:
        if row.level != FREE_TEXT:
            by_criterion.setdefault(row.criterion, []).append(row)
    if choices.criterion:
        by_criterion = _only(by_criterion, choices.criterion)
    judges, warnings = _judges(rows, choices.judges), list[str]()
    interviews = _interviews(rows)
    results: list[CriterionResult] = []
    for name, own in by_criterion.items():
        progress.report(f"Computing agreement on {name or UNNAMED}", len(results) / len(by_criterion))
        table = _CriterionTable(name or UNNAMED, own, judges, warnings)
        results.append(table.result(choices, known.get(name), interviews, progress))
    rated = {row.item for own in by_criterion.values() for row in own if _counts(row) and row.rater not in judges}
    return Analysis(
        tuple(results),
        n_items=len(rated),
        n_interviews=len({interviews[item] for item in rated if item in interviews}),
        raters=tuple(sorted({rater for result in results for rater in result.raters})),
        warnings=tuple(warnings),
    )


def _counts(row: RatingRow) -> bool:
    return row.counted and row.status is RowStatus.ANSWERED


def _only(by_criterion: Mapping[str, list[RatingRow]], wanted: str) -> dict[str, list[RatingRow]]:
    if list(by_criterion) == [""]:
        return {wanted: by_criterion[""]}
    found = {name: own for name, own in by_criterion.items() if name_key(name) == name_key(wanted)}
    if not found:
        raise InputError(f"The table has no criterion {quoted(wanted)}. It has {listed(by_criterion)}.")
    return found


def _judges(rows: Sequence[RatingRow], named: Sequence[str]) -> set[str]:
    present = {name_key(name): name for name in {row.rater for row in rows}}
    for name in named:
        if name_key(name) not in present:
            raise InputError(f"The table has no rater {quoted(name)}. It has {listed(sorted(present.values()))}.")
    return {present[name_key(name)] for name in named} | {r.rater for r in rows if r.rater_kind == RaterKind.JUDGE}


def _interviews(rows: Sequence[RatingRow]) -> dict[str, str]:
    found: dict[str, str] = {}
    for row in rows:
        if row.transcript and found.setdefault(row.item, row.transcript) != row.transcript:
            raise InputError(
                f"the item {quoted(row.item)} is in the transcript {quoted(row.transcript)} here, but in "
                f"{quoted(found[row.item])} on an earlier row. Give each item an id of its own.",
                file=row.file,
                place=row.place,
            )
    return found


class _CriterionTable:
    """One criterion's rows, sorted into those that count and those that do not."""

    def __init__(self, name: str, rows: Sequence[RatingRow], judges: set[str], warnings: list[str]) -> None:
        self._name, self._rows, self._warnings = name, rows, warnings
        self._judges = tuple(sorted({row.rater for row in rows} & judges))
        self._answers: dict[tuple[Unit, str], RatingRow] = {}
        self._repeats: list[tuple[tuple[Unit, str], RatingRow]] = []
        self._excluded: dict[str, set[tuple[Unit, str]]] = defaultdict(set)
        self._cells: dict[str, RatingRow] = {}
        for row in rows:
            if row.rater in judges:
                continue
            key = ((row.item, row.turn, row.facet), row.rater)
            if _counts(row):
                self._cells.setdefault(row.value, row)
                if self._answers.setdefault(key, row) is not row:
                    self._repeats.append((key, row))
            elif row.saw:
                self._excluded["not_blind"].add(key)
            else:
                self._excluded["not_counted" if row.status is RowStatus.ANSWERED else row.status.value].add(key)

    def result(
        self, choices: Choices, criterion: Criterion | None, interviews: Mapping[str, str], progress: Progress
    ) -> CriterionResult:
        coding = self._coding(choices, criterion)
        self._drop_conflicts(coding)
        units = sorted({unit for unit, _ in self._answers})
        names = sorted({rater for _, rater in self._answers})
        ratings = self._arrays(units, names, coding, interviews)
        figures = agreement(ratings, progress.check)

        labels = {cell_text(option.value): option.label for option in criterion.options} if criterion else {}
        said = [", ".join(labels.get(p, p) for p in points) or "None of these" for points in coding.answers]
        distribution = Counter(dict.fromkeys(coding.points, 0))
        for points, count in zip(coding.answers, np.bincount(ratings.code, minlength=len(said)).tolist(), strict=True):
            distribution.update(dict.fromkeys(points, count))
        result = CriterionResult(
            name=self._name,
            label=criterion.label if criterion else self._name,
            level=coding.categories.level,
            unit="turn" if any(turn for _, turn, _ in units) else "item",
            n_items=len(units),
            n_ratings=len(self._answers),
            raters=tuple(names),
            by_interview=ratings.by_interview,
            estimates=figures.overall,
            pairs=tuple(PairResult((names[a], names[b]), found) for (a, b), found in figures.pairs.items()),
            pairs_left_out=figures.pairs_left_out,
            without_rater={names[rater]: estimate for rater, estimate in figures.without.items()},
            distribution={labels.get(point, point): count for point, count in distribution.items()},
            excluded={reason: len(keys) for reason, keys in self._excluded.items()},
            disagreements=tuple(_disagreements(ratings, units, names, said)),
            judges=self._judges,
        )
        return replace(result, cautions=tuple(cautions(result)))

    def _coding(self, choices: Choices, criterion: Criterion | None) -> Coding:
        if criterion and criterion.level:
            return code(self._cells, criterion.level, [cell_text(point) for point in criterion.points])
        written = choices.scale or self._stated("scale")
        scale = parse_scale(written) if written else ()
        level = choices.level or self._stated("level")
        if not level:
            level = infer_level(self._cells, scale)
            self._warnings.append(f"No level was given for {quoted(self._name)}, so it was taken as {level}.")
        if level not in tuple(Level):
            raise InputError(f"the level {quoted(level)} is not {listed(Level, 'or')}.", file=self._rows[0].file)
        return code(self._cells, Level(level), scale)

    def _stated(self, column: str) -> str:
        first: dict[str, RatingRow] = {}
        for row in self._rows:
            if value := getattr(row, column):
                first.setdefault(value, row)
        if len(first) > 1:
            row = list(first.values())[1]
            cause = f"{quoted(self._name)} has more than one {column}: {listed(map(quoted, first))}."
            raise InputError(cause, file=row.file, place=row.place)
        return next(iter(first), "")

    def _drop_conflicts(self, coding: Coding) -> None:
        clashes = {
            k: row for k, row in self._repeats if coding.codes[row.value] != coding.codes[self._answers[k].value]
        }
        for key in clashes:
            del self._answers[key]
            self._excluded["conflict"].add(key)
        if clashes:
            places = listed((f"{row.file} {row.place}".strip() for row in clashes.values()), limit=5)
            self._warnings.append(
                f"Left out of {quoted(self._name)}: {plural(len(clashes), 'case')} where one rater has two "
                f"different answers to an item ({places})."
            )

    def _arrays(self, units: list[Unit], names: list[str], coding: Coding, interviews: Mapping[str, str]) -> Ratings:
        # An item whose interview is unknown is a cluster of its own.
        clusters = [(interviews.get(item, ""), "" if item in interviews else item) for item, _, _ in units]
        cluster_index = {cluster: index for index, cluster in enumerate(sorted(set(clusters)))}
        unit_index = {unit: index for index, unit in enumerate(units)}
        rater_index = {name: index for index, name in enumerate(names)}
        entries = np.array(
            [(unit_index[u], rater_index[r], coding.codes[row.value]) for (u, r), row in self._answers.items()],
            dtype=np.int64,
        ).reshape(-1, 3)
        unit, rater, codes = entries[np.lexsort((entries[:, 1], entries[:, 0]))].T
        cluster_of = np.array([cluster_index[cluster] for cluster in clusters], dtype=np.int64)
        return Ratings(unit, rater, codes, cluster_of, coding.categories, any(name for name, _ in cluster_index))


def _disagreements(
    ratings: Ratings, units: Sequence[Unit], names: Sequence[str], said: Sequence[str]
) -> Iterable[Disagreement]:
    sizes = disagreement(ratings)
    for unit in np.argsort(-sizes, kind="stable")[:MOST_DISAGREEMENTS]:
        if sizes[unit] > 0:
            own = slice(*np.searchsorted(ratings.unit, [unit, unit + 1]))
            given = sorted(zip(ratings.code[own], ratings.rater[own], strict=True))
            item, turn, facet = units[unit]
            yield Disagreement(item, turn, facet, float(sizes[unit]), tuple((names[r], said[c]) for c, r in given))

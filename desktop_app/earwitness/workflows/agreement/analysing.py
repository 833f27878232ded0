"""Agreement between people, from the rows of a ratings table or from a study."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from earwitness.analysis import groups, guesses
from earwitness.analysis.coding import Coding, coding_of, stated
from earwitness.analysis.judge_validation import People, clusters_of, validate
from earwitness.domain.agreement.comparison import GUESS, SCORE
from earwitness.domain.agreement.disagreement import Disagreement
from earwitness.domain.agreement.results import Analysis, CriterionResult, PairResult
from earwitness.domain.bulk_memory import uncollected
from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE, is_spoiled
from earwitness.domain.rating.mapping import Choices
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.ratings_table import FREE_TEXT, RatingRow, RowStatus, Unit
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import DEFAULT_EPSILON, RevealPolicy, Split, Study, StudyKind
from earwitness.domain.words import listed, natural_order, plural, quoted
from earwitness.formats.ratings.standard import rating_row
from earwitness.reports.wording import cautions, exclusion_caution
from earwitness.stats.agreement import agreement, disagreement
from earwitness.stats.ratings import Ratings
from earwitness.store.rating.ratings import saw_judge_midway
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_export
from earwitness.workflows.rating.rating_files import (
    UNNAMED,
    Mapped,
    applied,
    one_spelling_each,
    unmatched,
    unmatched_warning,
)

MOST_DISAGREEMENTS = 500


def of_mapped(mapped: Mapped, progress: Progress = QUIETLY, by: Sequence[str] = ()) -> Analysis:
    found = of_rows(mapped.rows, progress=progress, epsilon=mapped.epsilon, by=by)
    alone = unmatched(mapped.rows)
    return replace(found, warnings=(*mapped.warnings, *found.warnings, *unmatched_warning(alone)), unmatched=alone)


def of_records(records: Iterable[Mapping[str, str]], choices: Choices, by: Sequence[str] = ()) -> Analysis:
    rows = [rating_row(cells, "", f"row {number}") for number, cells in enumerate(records, 1)]
    return of_rows(applied(one_spelling_each(rows), choices), epsilon=choices.epsilon, by=by)


def check(mapped: Mapped) -> list[str]:
    """What an analysis would warn of or refuse, without the statistics."""
    warnings = list(mapped.warnings)
    for name, own in _by_criterion(mapped.rows, ()).items():
        coding_of(name or UNNAMED, own, warnings)
    return [*warnings, *unmatched_warning(unmatched(mapped.rows))]


@uncollected()
def of_study(project: Project, study: Study, progress: Progress = QUIETLY, by: Sequence[str] = ()) -> Analysis:
    progress.report("Reading the ratings")
    return of_study_rows(project, study, ratings_export.rows(project, study, progress), progress, by)


def of_study_rows(
    project: Project,
    study: Study,
    rows: Sequence[RatingRow],
    progress: Progress,
    by: Sequence[str],
    alias: Callable[[str], str] = str,
) -> Analysis:
    """`alias` gives the name that a rater has in the rows."""
    found = of_rows(rows, study.rubric.criteria, progress, by=by)
    policy = (found.reveal if study.plan.kind is StudyKind.SCREEN else None) or study.plan.reveal
    early = [] if policy.shows_midway else saw_judge_midway(project.db, study.id)
    saw_early = tuple(sorted(name for name in map(alias, early) if name in found.raters))
    return replace(
        found,
        reveal=None if study.plan.kind is StudyKind.FROM_TABLE and not found.judges else policy,
        saw_early=saw_early,
    )


@uncollected()
def of_rows(
    rows: Sequence[RatingRow],
    rubric: Sequence[Criterion] = (),
    progress: Progress = QUIETLY,
    epsilon: float | None = None,
    by: Sequence[str] = (),
) -> Analysis:
    known = {criterion.name: criterion for criterion in rubric if criterion.level}
    by_criterion, warnings = _by_criterion(rows, known), list[str]()
    judges = {rater for rater, kind in {(row.rater, row.rater_kind) for row in rows} if kind == RaterKind.JUDGE}
    interviews = _interviews(rows)
    policy, planned = (stated("the table", rows, column) for column in ("reveal_policy", "epsilon"))
    stated("the table", rows, "rubric_version")  # Answers to two versions are not answers to one question.
    allowance = float(planned or DEFAULT_EPSILON) if epsilon is None else epsilon
    assisted = policy == RevealPolicy.FROM_START or any(row.saw and row.counts and JUDGE in row.saw for row in rows)
    grouping, results = groups.grouping(rows, by), list[CriterionResult]()
    tables = {name: _CriterionTable(name or UNNAMED, own, judges, warnings) for name, own in by_criterion.items()}
    raters = {name: table.everyone(known.get(name), interviews) for name, table in tables.items()}
    for name, (people, *judged) in raters.items():
        progress.report(f"Computing agreement on {name or UNNAMED}", len(results) / len(by_criterion))
        right = guesses.truths(by_criterion[name], people)
        scorers = raters.get(SCORE, []) if name == GUESS else []
        results.append(
            replace(
                tables[name].result(known.get(name), people, allowance, assisted, progress),
                breakdowns=tuple(groups.breakdowns(people, judged, grouping)),
                guessing=tuple(guesses.scored(raters[name], scorers, right)) if right else (),
            )
        )
    excluded = dict(sorted({(row.rater, row.excluded) for row in rows if row.excluded}))
    everyone = of_rows([row.readmitted for row in rows], rubric, progress, epsilon, by) if excluded else None
    if everyone:
        results = [
            replace(result, cautions=(*result.cautions, exclusion_caution(excluded, full)))
            for result, full in zip(results, everyone.criteria, strict=True)
        ]
    answers = {(r.item, r.rater) for own in by_criterion.values() for r in own if r.counts and r.rater not in judges}
    rated = {item for item, raters in Counter(item for item, _ in answers).items() if raters > 1}
    return Analysis(
        tuple(results),
        n_items=len(rated),
        n_interviews=len({interviews.get(item) or (item,) for item in rated}) if interviews else 0,
        raters=tuple(sorted({rater for result in results for rater in result.raters})),
        warnings=tuple(warnings),
        excluded=excluded,
        fields=tuple(grouping.values),
        with_excluded=everyone,
        reveal=RevealPolicy.FROM_START if assisted else RevealPolicy(policy) if policy else None,
        tried_on_test=tuple(sorted({r.rater for r in rows if r.rater in judges and r.judge_split == Split.TEST})),
    )


def people_of(rows: Sequence[RatingRow], criterion: Criterion) -> People:
    own = [row for row in rows if row.criterion == criterion.name and row.rater_kind != RaterKind.JUDGE]
    return _CriterionTable(criterion.name, own, set(), []).people(criterion, _interviews(own))


def _by_criterion(rows: Sequence[RatingRow], known: Iterable[str]) -> dict[str, list[RatingRow]]:
    found: dict[str, list[RatingRow]] = {name: [] for name in known}
    for row in rows:
        if row.level != FREE_TEXT:
            found.setdefault(row.criterion, []).append(row)
    return found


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
        self._judges: dict[str, list[RatingRow]] = {}
        self._answers: dict[tuple[Unit, str], RatingRow] = {}
        self._repeats: list[tuple[tuple[Unit, str], RatingRow]] = []
        self._excluded: dict[str, set[tuple[Unit, str]]] = defaultdict(set)
        for row in rows:
            if row.rater in judges:
                self._judges.setdefault(row.rater, []).append(row)
                continue
            key = (row.unit, row.rater)
            if row.repeat > 1:
                self._excluded["repeated"].add(key)
            elif row.counts:
                if self._answers.setdefault(key, row) is not row:
                    self._repeats.append((key, row))
            elif row.excluded:
                self._excluded["rater_excluded"].add(key)
            elif is_spoiled(row.saw, row.reveal_policy):
                self._excluded["not_blind"].add(key)
            else:
                self._excluded["not_counted" if row.status is RowStatus.ANSWERED else row.status.value].add(key)

    def people(self, criterion: Criterion | None, interviews: Mapping[str, str]) -> People:
        coding = self._coding(criterion)
        self._drop_conflicts(coding)
        units = sorted({unit for unit, _ in self._answers})
        names = sorted({rater for _, rater in self._answers})
        labels = {cell_text(option.value): option.label for option in criterion.options} if criterion else {}
        splits = {row.item: row.judge_split for row in self._rows}
        return People(self._arrays(units, names, coding, interviews), units, names, coding, labels, interviews, splits)

    def everyone(self, criterion: Criterion | None, interviews: Mapping[str, str]) -> list[People]:
        """The people, and then each judge."""
        people = self.people(criterion, interviews)
        judges = sorted(self._judges, key=natural_order)
        return [people, *(groups.judge_as_rater(self._judges[name], people) for name in judges)]

    def result(
        self,
        criterion: Criterion | None,
        people: People,
        epsilon: float,
        assisted: bool,
        progress: Progress,
    ) -> CriterionResult:
        ratings, units, names = people.ratings, people.units, people.names
        figures = agreement(ratings, progress.check)
        result = CriterionResult(
            name=self._name,
            label=criterion.label if criterion else self._name,
            level=people.coding.categories.level,
            unit="turn" if any(turn for _, turn, _ in units) else "item",
            n_items=len({item for item, _, _ in units}),
            n_units=len(units),
            n_ratings=len(self._answers),
            raters=tuple(names),
            by_interview=ratings.by_interview,
            estimates=figures.overall,
            pairs=tuple(PairResult((names[a], names[b]), found) for (a, b), found in figures.pairs.items()),
            pairs_left_out=figures.pairs_left_out,
            without_rater={names[rater]: estimate for rater, estimate in figures.without.items()},
            distribution=people.distribution(ratings.code),
            excluded={reason: len(keys) for reason, keys in self._excluded.items()},
            disagreements=tuple(_disagreements(people)),
            judges=tuple(
                validate(self._judges[name], people, epsilon, assisted)
                for name in sorted(self._judges, key=natural_order)
            ),
        )
        return replace(result, cautions=tuple(cautions(result)))

    def _coding(self, criterion: Criterion | None) -> Coding:
        counted = [*self._answers.values(), *(row for _, row in self._repeats)]
        counted += [row for rows in self._judges.values() for row in rows if row.counts]
        if not counted:  # The scale is still wanted, to list the points that nobody chose.
            stated = (criterion.level or "", cell_text(criterion.points)) if criterion else ("", "")
            blank = RatingRow("", "", "", status=RowStatus.MISSING, level=stated[0], scale=stated[1])
            counted = [row._replace(status=RowStatus.MISSING) for row in self._rows[:1]] or [blank]
        return coding_of(self._name, counted, self._warnings)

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
        unit_index = {unit: index for index, unit in enumerate(units)}
        rater_index = {name: index for index, name in enumerate(names)}
        entries = np.array(
            [(unit_index[u], rater_index[r], coding.codes[row.value]) for (u, r), row in self._answers.items()],
            dtype=np.int64,
        ).reshape(-1, 3)
        unit, rater, codes = entries[np.lexsort((entries[:, 1], entries[:, 0]))].T
        by_interview = any(item in interviews for item, _, _ in units)
        return Ratings(unit, rater, codes, clusters_of(units, interviews), coding.categories, by_interview)


def _disagreements(people: People) -> Iterable[Disagreement]:
    sizes = disagreement(people.ratings)
    for unit in np.argsort(-sizes, kind="stable")[:MOST_DISAGREEMENTS].tolist():
        if sizes[unit] > 0:
            yield people.disagreement(unit, float(sizes[unit]))

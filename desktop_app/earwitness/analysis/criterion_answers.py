"""One criterion's rows of a ratings table: which of them count, and the agreement among those."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from earwitness.analysis import groups
from earwitness.analysis.cautions import cautions
from earwitness.analysis.coding import Coding, coding_of
from earwitness.analysis.judge_validation import validate
from earwitness.analysis.people import People, clusters_of
from earwitness.domain.agreement.disagreement import Disagreement
from earwitness.domain.agreement.results import CriterionResult, PairResult
from earwitness.domain.errors import InputError
from earwitness.domain.progress import Progress
from earwitness.domain.rating.blind_answers import is_spoiled
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import FREE_TEXT, RatingRow, RowStatus, Unit
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.words import listed, natural_order, plural, quoted
from earwitness.stats.agreement import agreement, disagreement
from earwitness.stats.ratings import Ratings

MOST_DISAGREEMENTS = 500


def people_of(rows: Sequence[RatingRow], criterion: Criterion) -> People:
    """Returns the people's counted answers on one criterion."""
    own = [row for row in rows if row.criterion == criterion.name and row.rater_kind != RaterKind.JUDGE]
    return CriterionAnswers(criterion.name, own, set(), []).people(criterion, interviews_of(own))


def rows_by_criterion(rows: Sequence[RatingRow], known: Iterable[str]) -> dict[str, list[RatingRow]]:
    """Groups the rows by criterion, without free text. The `known` criteria come first, even with no rows."""
    found: dict[str, list[RatingRow]] = {name: [] for name in known}
    for row in rows:
        if row.level != FREE_TEXT:
            found.setdefault(row.criterion, []).append(row)
    return found


def interviews_of(rows: Sequence[RatingRow]) -> dict[str, str]:
    """Returns the transcript of each item that names one."""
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


class CriterionAnswers:
    """One criterion's rows, sorted into those that count and those that do not."""

    def __init__(self, name: str, rows: Sequence[RatingRow], judges: set[str], warnings: list[str]) -> None:
        self._name = name
        self._rows = rows
        self._warnings = warnings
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
        """Returns the people's counted answers, without those in conflict."""
        coding = self._coding(criterion)
        self._drop_conflicts(coding)
        units = sorted({unit for unit, _ in self._answers})
        names = sorted({rater for _, rater in self._answers})
        labels = {cell_text(option.value): option.label for option in criterion.options} if criterion else {}
        splits = {row.item: row.judge_split for row in self._rows}
        return People(self._arrays(units, names, coding, interviews), units, names, coding, labels, interviews, splits)

    def everyone(self, criterion: Criterion | None, interviews: Mapping[str, str]) -> list[People]:
        """Returns the people's answers, and then each judge's."""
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
        """Measures agreement between the people, and sets each judge against them."""
        ratings = people.ratings
        units = people.units
        names = people.names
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
        for rows in self._judges.values():
            counted += [row for row in rows if row.counts]
        if not counted:  # The scale is still wanted, to list the points that nobody chose.
            level, scale = (criterion.level or "", cell_text(criterion.points)) if criterion else ("", "")
            blank = RatingRow("", "", "", status=RowStatus.MISSING, level=level, scale=scale)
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

"""One criterion's answers in a ratings table, sorted into those that count and those that do not."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from earwitness.analysis.coding import Coding, coding_of, coding_of_cells
from earwitness.analysis.pair_rows import coding_of_choices, oriented
from earwitness.analysis.people import People
from earwitness.analysis.units import with_units
from earwitness.domain.agreement.results import UNNAMED
from earwitness.domain.rating.blind_answers import JUDGE, PEERS, is_spoiled
from earwitness.domain.rating.columns import Mask, distinct, parts, where
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import RowStatus
from earwitness.domain.rating.ratings_table import Measured, RatingsTable
from earwitness.domain.studies.study import Drawn
from earwitness.domain.words import listed, natural_order, plural, quoted
from earwitness.stats.ratings import Ints

Coder = Callable[[Measured, pd.DataFrame, Mask, list[str]], Coding]


@dataclass(frozen=True)
class JudgeRows:
    """One judge's rows on one criterion. Each has a `unit`, and a `code` that is -1 unless the answer counts."""

    name: str
    rows: pd.DataFrame  # without the control items
    runs: pd.DataFrame  # its counted answers, one for each run and unit, with the control items


def people_of(table: RatingsTable, criterion: str) -> People:
    """Returns the people's counted answers on one criterion."""
    return next(each for each in by_criterion(table, []) if each.measured.name == criterion).people


def judges_of(table: RatingsTable) -> list[str]:
    """Lists the raters that any row marks as a judge."""
    answers = table.answers
    is_judge = where(answers["rater_kind"], lambda kind: kind == RaterKind.JUDGE)
    return sorted(distinct(answers["rater"][is_judge]), key=natural_order)


def by_criterion(table: RatingsTable, warnings: list[str]) -> Iterator["CriterionAnswers"]:
    """Yields the answers to each criterion that is on a scale. What is guessed or left out goes in `warnings`."""
    return _each(table, table.design.criteria, coding_of, warnings)


def of_passages(table: RatingsTable, warnings: list[str]) -> Iterator["CriterionAnswers"]:
    """Yields the answers to each criterion that marks passages. An answer's code only stands for its cell."""
    return _each(table, table.design.passages, coding_of_cells, warnings)


def _each(
    table: RatingsTable, criteria: Sequence[Measured], coder: Coder, warnings: list[str]
) -> Iterator["CriterionAnswers"]:
    if not criteria:
        return
    answers, units = with_units(table)
    judges = judges_of(table)
    answers = answers.assign(
        counts=table.counts,
        is_judge=where(answers["rater"], set(judges).__contains__),
        is_control=(units["drawn"] == Drawn.CONTROL).to_numpy()[answers["unit"]],
        # One person's answer to one unit
        slot=answers["unit"] * len(answers["rater"].cat.categories) + answers["rater"].cat.codes,
    )
    for measured in criteria:
        own = answers[where(answers["criterion"], measured.name.__eq__)]
        if measured.is_pair:
            yield CriterionAnswers(table, measured, oriented(own), units, coding_of_choices, warnings)
        else:
            yield CriterionAnswers(table, measured, own, units, coder, warnings)


class CriterionAnswers:
    """One criterion's rows. Control items are in nothing here unless its name says so."""

    def __init__(
        self,
        table: RatingsTable,
        measured: Measured,
        rows: pd.DataFrame,
        units: pd.DataFrame,
        coder: Coder,
        warnings: list[str],
    ) -> None:
        self.measured = measured
        self.name = measured.name or UNNAMED
        self.units = units
        self._table = table
        is_judge = rows["is_judge"].to_numpy()
        is_used = rows["counts"].to_numpy() & (is_judge | (rows["repeat"].to_numpy() == 1))
        self.coding = coder(measured, rows, is_used, warnings)
        value, texts = parts(rows["value"])
        code_of = np.array([self.coding.codes.get(text, -1) for text in texts], dtype=np.int64)
        self.rows: pd.DataFrame = rows.assign(code=np.where(is_used, code_of[value], -1))

        used = self.rows[["unit", "slot", "rater", "code", "saw", "is_control"]][is_used & ~is_judge]
        is_kept, is_clash = _agreeing(used["slot"].to_numpy(), used["code"].to_numpy())
        self._counted_with_controls = used[is_kept]
        self._clashes = used[is_clash].drop_duplicates("slot", keep="last")
        if len(self._clashes):
            warnings.append(self._conflict_warning())

    @cached_property
    def _counted(self) -> pd.DataFrame:
        return _without_controls(self._counted_with_controls)

    @cached_property
    def people(self) -> People:
        """Returns the people's counted answers, without those in conflict."""
        return self._arranged(self._counted)

    def counted_rows(self) -> pd.DataFrame:
        """Returns the whole rows of the people's counted answers, with those to the control items."""
        return self.rows[self.rows.index.isin(self._counted_with_controls.index)]

    def people_with_controls(self) -> People | None:
        """Returns the people's counted answers with those to the control items, or None if they rated none."""
        if len(self._counted) == len(self._counted_with_controls):
            return None
        return self._arranged(self._counted_with_controls)

    @cached_property
    def judges(self) -> list[JudgeRows]:
        """Returns each judge's rows. Two answers of one run that differ are a conflict, and are left out."""
        judged = self.rows[self.rows["is_judge"]]
        found = []
        for name in sorted(distinct(judged["rater"]), key=natural_order):
            own = judged[where(judged["rater"], name.__eq__)]
            used = own[own["code"] >= 0]
            slot = used["repeat"].to_numpy(np.int64) * len(self.units) + used["unit"].to_numpy()
            is_kept, _ = _agreeing(slot, used["code"].to_numpy())
            found.append(JudgeRows(name, _without_controls(own), used[is_kept]))
        return found

    def as_rater(self, judge: JudgeRows, with_controls: bool = False) -> People:
        """Returns the judge's first run on the study's own items, in the shape of people's answers."""
        runs = judge.runs if with_controls else _without_controls(judge.runs)
        is_corpus = (self.units["drawn"] == Drawn.CORPUS).to_numpy()[runs["unit"]]
        return self._arranged(runs[(runs["repeat"] == 1) & ~is_corpus])

    def excluded(self) -> dict[str, int]:
        """Counts the people's answers that are left out, by reason. Several rows for one answer count once."""
        rows = self._set_aside
        reasons = {
            "repeated": rows["repeat"].to_numpy() > 1,
            "rater_excluded": where(rows["excluded"], bool),
            "not_blind": self._is_spoiled(rows),
            "not_counted": where(rows["status"], lambda status: status == RowStatus.ANSWERED),
        }
        reason = np.select(list(reasons.values()), list(reasons), rows["status"].to_numpy(str))
        clashes = _without_controls(self._clashes)
        left_out = pd.DataFrame(
            {
                "reason": [*reason.tolist(), *["conflict"] * len(clashes)],
                "slot": np.concatenate([rows["slot"], clashes["slot"]]),
            }
        )
        counts = left_out.groupby("reason", sort=False)["slot"].nunique()
        return {str(reason): int(count) for reason, count in counts.items()}

    def after_discussion(self) -> int:
        """Counts the counted answers that were given after the rater had seen, or talked over, other people's."""
        if self._table.design.after_discussion:
            return len(self._counted)
        return int(where(self._counted["saw"], lambda saw: PEERS in saw.split()).sum())

    def after_seeing_a_judge(self) -> Ints:
        """Returns the unit of each counted answer that was given after the rater had seen a judge's."""
        return self._counted["unit"].to_numpy()[where(self._counted["saw"], lambda saw: JUDGE in saw.split())]

    def not_asked_of(self) -> Mask:
        """Marks the units that this criterion seems not to be about.

        A person called it not applicable there, or answered a criterion that is never answered on the same item as
        this one, as with one code for the interviewer's turns and another for the participant's.
        """
        answers = self._table.answers
        is_person = ~where(answers["rater"], set(judges_of(self._table)).__contains__)
        given = answers[is_person & where(answers["status"], lambda status: status == RowStatus.ANSWERED)]
        has_this = given["item"].isin(given["item"][where(given["criterion"], self.measured.name.__eq__)])
        of_others = given["item"][~given["criterion"].isin(given["criterion"][has_this])]
        declined = self._set_aside["unit"][where(self._set_aside["status"], RowStatus.NOT_APPLICABLE.__eq__)]
        return (self.units["key"].isin(of_others) | self.units.index.isin(declined)).to_numpy()

    def items_and_raters(self) -> tuple[Ints, Ints]:
        """Returns the item and the rater of each counted answer, as the table numbers them."""
        counted = self._counted
        return self.units["item"].to_numpy()[counted["unit"]], counted["rater"].cat.codes.to_numpy(np.int64)

    @cached_property
    def _set_aside(self) -> pd.DataFrame:
        rows = self.rows
        return rows[(rows["code"] < 0) & ~rows["is_judge"] & ~rows["is_control"]]

    def _is_spoiled(self, rows: pd.DataFrame) -> Mask:
        return where(rows["saw"], lambda saw: is_spoiled(saw, self._table.design.reveal or ""))

    def _arranged(self, answers: pd.DataFrame) -> People:
        return People.of(answers, self.units, self.coding, self.measured.labels)

    def _conflict_warning(self) -> str:
        rows = self._table.rows_at(self._clashes.index.tolist())
        places = listed((f"{row.file} {row.place}".strip() for row in rows), limit=5)
        return (
            f"Left out of {quoted(self.name)}: {plural(len(rows), 'case')} where one rater has two "
            f"different answers to an item ({places})."
        )


def _without_controls(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[~rows["is_control"]] if rows["is_control"].any() else rows


def _agreeing(slot: Ints, code: Ints) -> tuple[Mask, Mask]:
    """Marks the first answer of each slot whose answers agree, and each answer that differs from its slot's first."""
    _, first, own = np.unique(slot, return_index=True, return_inverse=True)
    differs = code != code[first][own]
    is_kept = np.zeros(len(slot), dtype=bool)
    is_kept[first[np.bincount(own, differs, len(first)) == 0]] = True
    return is_kept, differs

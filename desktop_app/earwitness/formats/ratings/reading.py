"""Ratings files of any layout, in the long format."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from earwitness.domain.errors import InputError
from earwitness.domain.rating.columns import (
    Positions,
    chained,
    combinations,
    combined,
    constant,
    filled_down,
    from_codes,
    where,
)
from earwitness.domain.rating.long_frame import long_frame, place_text, stacked
from earwitness.domain.rating.mapping import CHECK_THE_MAPPING, Choices, TablesAre, Use
from earwitness.domain.words import listed, quoted
from earwitness.formats.ratings.layout import Layout, Uses, extra_columns, infer, is_standard, item_columns, named
from earwitness.formats.ratings.standard import checked_frame
from earwitness.formats.ratings.tables import FileTable

_FOOT = 8  # rows, in which a summary may stand
_SUMMARY = re.compile(
    r"(totals?|sum|mean|median|average|avg|count|sd|std|stdev|min|max|kappa|agreement)\b[^\d]*", re.IGNORECASE
)


@dataclass(frozen=True)
class Reading:
    """Tables with a use for each column, and the warnings about them."""

    layout: Layout
    warnings: list[str]

    def frame(self) -> pd.DataFrame:
        """Returns every answer, as a long frame."""
        layout = self.layout
        frames = []
        for table, uses in layout.tables:
            frames.append(_frame(table, uses, layout.tables_are, self._by_interview, self.warnings))
        return stacked(frames)

    @property
    def key_sentence(self) -> str:
        """Says which columns named the items, or is blank if the tables are all standard."""
        if all(is_standard(table) for table, _ in self.layout.tables):
            return ""
        columns = self.layout.columns
        names = named(columns, Use.KEY) + named(columns, Use.TURN)
        if self._by_interview:
            names = item_columns(columns)
        noun = "column" if len(names) == 1 else "columns"
        return f"Answers were matched to items by the {noun} {listed(map(quoted, names))}."

    @cached_property
    def _by_interview(self) -> bool:
        """Whether keys start again in each interview. They then name an item only together with it, in every table."""
        owners: dict[tuple[str, ...], str] = {}
        for table, uses in self.layout.tables:
            if is_standard(table) or not named(uses, Use.INTERVIEW):
                continue
            keys = [table.column(name) for name in named(uses, Use.KEY)]
            _, rows = combinations(filled_down(table.column(_first(uses, Use.INTERVIEW))), *keys)
            for interview, *key in rows:
                if not keys or (all(key) and owners.setdefault(tuple(key), interview) != interview):
                    return True
        return False


def _first(uses: Uses, use: Use) -> str:
    names = named(uses, use)
    return names[0] if names else ""


def plan_reading(tables: Sequence[FileTable], choices: Choices, criteria: Collection[str] = ()) -> Reading:
    """Works out how the tables are to be read, and says so unless they are all standard."""
    warnings: list[str] = []
    layout = infer(tables, choices, criteria, warnings)
    if not all(is_standard(table) for table, _ in layout.tables) and named(layout.columns, Use.ANSWERS):
        warnings.insert(0, _described(layout))
    return Reading(layout, warnings)


def _described(layout: Layout) -> str:
    columns = layout.columns
    keys = item_columns(columns)
    answers = [columns[name] for name in named(columns, Use.ANSWERS)]
    raters = list(dict.fromkeys(use.rater for use in answers if use.rater))
    by_column = [f"in {quoted(name)}" for name in named(columns, Use.RATER)]
    parts = [f"items by {listed(map(quoted, keys))}"]
    parts.append(f"raters {listed(raters or by_column or [table.name for table, _ in layout.tables])}")
    if criteria := list(dict.fromkeys(use.criterion for use in answers if use.criterion)):
        parts.append(f"criteria {listed(criteria)}")
    if unused := [name for name in named(columns, Use.IGNORE) if any(t.cells.get(name) for t, _ in layout.tables)]:
        parts.append(f"not used: {listed(map(quoted, unused), limit=30)}")
    return f"The table was read as: {'; '.join(parts)}. {CHECK_THE_MAPPING}"


def _frame(
    table: FileTable, uses: Uses, tables_are: TablesAre, by_interview: bool, warnings: list[str]
) -> pd.DataFrame:
    """Returns one table's answers, row by row and then from left to right."""
    answers = named(uses, Use.ANSWERS)
    single = {use: _first(uses, use) for use in Use}
    if not answers or not (single[Use.KEY] or single[Use.INTERVIEW]):
        what = "holds answers" if not answers else "names the item"
        has = listed(map(quoted, table.header))
        cause = f"no column {what}. Name the columns item, rater and value, or say which is which. It has {has}."
        raise InputError(cause, file=table.file, place="row 1")

    # In a coding sheet the interview, or the first of two keys, is often written only on its first row.
    interview = table.column(single[Use.INTERVIEW])
    if not is_standard(table):
        interview = filled_down(interview)
    key = [table.column(name) for name in named(uses, Use.KEY)]
    if len(key) > 1:
        key[0] = filled_down(key[0])
    if by_interview and single[Use.INTERVIEW]:
        key.insert(0, interview)
    item = combined(_item_name, *key) if key else table.column("")

    shared = {column: table.column(name) for column, name in extra_columns(table, uses).items()}
    shared |= {"item": item, "transcript": interview}
    shared |= {"turn": table.column(single[Use.TURN]), "note": table.column(single[Use.NOTE])}
    row_rater = table.column(single[Use.RATER]) if single[Use.RATER] else constant(table.name, len(table))
    row_criterion = table.column(single[Use.CRITERION])
    if tables_are is TablesAre.CRITERIA and not single[Use.CRITERION]:
        row_criterion = constant(table.name, len(table))
    own: dict[str, list[pd.Categorical]] = {"rater": [], "criterion": [], "value": []}
    for name in answers:
        _, rater, criterion = uses[name]
        own["rater"].append(constant(rater, len(table)) if rater else row_rater)
        own["criterion"].append(constant(criterion, len(table)) if criterion else row_criterion)
        own["value"].append(table.column(name))

    kept: Positions = np.arange(len(table))
    if not is_standard(table):
        kept = _rows_of_ratings(table, key, item, own["value"], warnings)
    row = np.repeat(kept, len(answers))
    across = np.tile(np.arange(len(answers)), len(kept))
    cells = {name: column[row] for name, column in shared.items()}
    cells |= {name: chained(columns)[across * len(table) + row] for name, columns in own.items()}
    places: dict[str, object] = {"file": table.file, "place": table.place[row], "line": table.line[row]}
    if len(answers) > 1:
        places["column"] = from_codes(across, answers)
    return checked_frame(cells, long_frame(places, len(row)))


def _item_name(*key: str) -> str:
    return "/".join(key) if all(key) else ""


def _rows_of_ratings(
    table: FileTable,
    key: Sequence[pd.Categorical],
    item: pd.Categorical,
    answers: Sequence[pd.Categorical],
    warnings: list[str],
) -> Positions:
    """Returns the rows of a coding sheet that have an item or an answer, without totals and the like at its foot."""
    kept = np.logical_or.reduce([where(column, bool) for column in (item, *answers)])
    for row in range(max(len(table) - _FOOT, 0), len(table)):
        if kept[row] and any(_SUMMARY.fullmatch(str(column[row])) for column in key):
            place = place_text(str(table.place[row]), table.line[row], "")
            warnings.append(f"{table.file}, {place}: left out as a summary row.")
            kept[row] = False
    return np.flatnonzero(kept)

"""Ratings files of any layout, as rows of the standard table."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from earwitness.domain.errors import InputError
from earwitness.domain.rating.mapping import Choices, TablesAre, Use
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.words import listed, quoted
from earwitness.formats.ratings.layout import Layout, Uses, extra_columns, infer, is_standard, item_columns, named
from earwitness.formats.ratings.standard import rating_row
from earwitness.formats.ratings.tables import FileTable

_SUMMARY = re.compile(
    r"(totals?|sum|mean|median|average|avg|count|sd|std|stdev|min|max|kappa|agreement)\b[^\d]*", re.IGNORECASE
)


@dataclass(frozen=True)
class Reading:
    """Tables with a use for each column, and the warnings about them."""

    layout: Layout
    warnings: list[str]

    def rows(self) -> list[RatingRow]:
        """Returns every answer as a row of the standard table."""
        by_interview = _numbering_restarts(self.layout)
        rows: list[RatingRow] = []
        for table, uses in self.layout.tables:
            rows += _rows(table, uses, self.layout.tables_are, by_interview, self.warnings)
        return rows


def _numbering_restarts(layout: Layout) -> bool:
    """Whether keys start again in each interview. They then name an item only together with it, in every table."""
    owners: dict[tuple[str, ...], str] = {}
    for table, uses in layout.tables:
        keys = named(uses, Use.KEY)
        column = _first(uses, Use.INTERVIEW)
        if is_standard(table) or not named(uses, Use.INTERVIEW):
            continue
        interview = ""
        for _, row in table.records:
            interview = row.get(column, "") or interview
            key = tuple(row.get(name, "") for name in keys)
            if not keys or (all(key) and owners.setdefault(key, interview) != interview):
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
    return f"The table was read as: {'; '.join(parts)}. Correct the mapping if that is wrong."


def _rows(
    table: FileTable, uses: Uses, tables_are: TablesAre, by_interview: bool, warnings: list[str]
) -> Iterator[RatingRow]:
    keys = named(uses, Use.KEY)
    answers = named(uses, Use.ANSWERS)
    single = {use: _first(uses, use) for use in Use}
    if not answers or not (keys or single[Use.INTERVIEW]):
        what = "holds answers" if not answers else "names the item"
        has = listed(map(quoted, table.header))
        cause = f"no column {what}. Name the columns item, rater and value, or say which is which. It has {has}."
        raise InputError(cause, file=table.file, place="row 1")
    extras = extra_columns(table, uses)
    standard = is_standard(table)
    table_criterion = table.name if tables_are is TablesAre.CRITERIA else ""
    interview = first_key = ""
    for index, (place, row) in enumerate(table.records):
        # In a coding sheet the interview, or the first of two keys, is often written only on its first row.
        written = row.get(single[Use.INTERVIEW], "")
        if written or standard:
            interview = written
        parts = [row.get(key, "") for key in keys]
        if len(parts) > 1:
            parts[0] = first_key = parts[0] or first_key
        if by_interview and single[Use.INTERVIEW]:
            parts.insert(0, interview)
        if not standard and not any(row.get(name) for name in answers) and not all(parts):
            continue
        if not standard and index >= len(table.records) - 8 and any(map(_SUMMARY.fullmatch, parts)):
            warnings.append(f"{table.file}, {place}: left out as a summary row.")
            continue
        cells = {column: row.get(name, "") for column, name in extras.items()}
        cells |= {"item": "/".join(parts) if all(parts) else "", "transcript": interview}
        cells |= {"turn": row.get(single[Use.TURN], ""), "note": row.get(single[Use.NOTE], "")}
        row_rater = row.get(single[Use.RATER], "") if single[Use.RATER] else table.name
        row_criterion = row.get(single[Use.CRITERION], table_criterion)
        for name in answers:
            _, rater, criterion = uses[name]
            cells["rater"] = rater or row_rater
            cells["criterion"] = criterion or row_criterion
            cells["value"] = row.get(name, "")
            yield rating_row(cells, table.file, f"{place}, column {name}" if len(answers) > 1 else place)

"""Every sheet of every ratings file, as columns under a header."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from earwitness.domain.errors import InputError
from earwitness.domain.rating.columns import categorical, constant, converted, distinct, texts_of, where
from earwitness.domain.rating.mapping import Use
from earwitness.domain.rating.values import as_number
from earwitness.formats import json_file
from earwitness.formats.archives import gather, office_kind
from earwitness.formats.ratings import nested, other_tools, platforms
from earwitness.formats.ratings.cell_kinds import is_numeric
from earwitness.formats.ratings.file_table import NAMES, NO_ANSWER, FileTable
from earwitness.formats.ratings.other_tools import Records
from earwitness.formats.ratings.sheet_columns import columns_of
from earwitness.formats.sheets import Grid, Sheet, count_filled, grids, unguarded
from earwitness.formats.source import Source, located

_ONLY_SPANS = f"it has spans, and no ratings. {other_tools.SPANS}"
_LONGEST_FOOT = 40  # rows
_MOST_POINTS = 12  # of a scale
_NAMING = {name for use in (Use.KEY, Use.INTERVIEW, Use.RATER) for name in NAMES[use]} - {"no"}


def read_tables(paths: Sequence[Path], encoding: str, header: int | None, warnings: list[str]) -> list[FileTable]:
    """Reads every table in these files, folders and zip files. `header` is the row that the user says is that."""
    for path in paths:
        if path.suffix.lower() == ".qdpx":
            raise InputError(_ONLY_SPANS, file=path.name)
    found = gather(paths)
    if found.failed:
        _, error = found.failed[0]
        raise error
    stems = Counter(source.stem for source in found.sources)
    tables = list[FileTable]()
    for source in found.sources:
        with located(source):
            chosen = replace(source, chosen_encoding=encoding)
            own = [table for table in _tables(chosen, header, warnings) if len(table) and table.header]
            own = [table for table in map(partial(platforms.recognised, warnings=warnings), own) if len(table)]
            if not own:
                raise InputError("it holds no ratings.")
            guess = chosen.encoding if office_kind(chosen) != "xlsx" and chosen.encoding_is_guess else ""
        for table in own:
            name = source.name.removesuffix(source.suffix) if stems[table.name] > 1 else table.name
            tables.append(replace(table, name=name, guessed_encoding=guess))
    return _as_one_project(tables, warnings)


def _as_one_project(tables: list[FileTable], warnings: list[str]) -> list[FileTable]:
    """Joins Label Studio's exports where each rater had a project of their own, with other ids for the same tasks."""
    if len(tables) < 2 or not all(other_tools.TASK_DATA in table.header for table in tables):
        return tables
    ids: dict[str, str] = {}
    raters = set()
    for table in tables:
        raters |= set(table.cells["rater"])
        for data, item in table.different([other_tools.TASK_DATA, "item"]):
            ids.setdefault(data, f"{table.name}/{item}")
    tasks = sum(table.count(["item"]) for table in tables)
    changes: list[dict[str, pd.Categorical]] = [{} for _ in tables]
    is_telling = all(table.count(["item"]) == table.count([other_tools.TASK_DATA]) for table in tables)
    if is_telling and "" not in ids and len(ids) < tasks:
        warnings.append("The exports' tasks were matched by their data, and not by their ids.")
        for own, table in zip(changes, tables, strict=True):
            own["item"] = converted(table.column(other_tools.TASK_DATA), lambda data: ids.get(data, ""))
    if len(raters) < len(tables) and all(table.count(["rater"]) == 1 for table in tables):
        warnings.append("Each export was taken as another rater's, since they name the same account.")
        for own, table in zip(changes, tables, strict=True):
            own["rater"] = constant(table.name, len(table))
    return [replace(table, columns={**table.columns, **own}) for own, table in zip(changes, tables, strict=True)]


def _is_header(keys: Sequence[str]) -> bool:
    return sum(map(bool, keys)) > 1 and bool(_NAMING.intersection(keys))


def _tables(source: Source, header: int | None, warnings: list[str]) -> Iterator[FileTable]:
    """Yields a file's tables. Another tool's export is recognised here, or in `_from_json`, and made a plain table."""
    kind = office_kind(source)
    source.refuse_unreadable(kind)
    if kind != "xlsx" and source.encoding_is_guess:
        warnings.append(f"{source.name} is not Unicode, and its encoding is a guess ({source.encoding}).")
    if kind != "xlsx" and json_file.is_json(source):
        yield _from_json(source, warnings)
        return
    for grid in grids(source, _is_header):
        sheet = _sheet(grid) if header is None else _under_chosen_row(grid, header)
        if sheet is None or len(sheet.header) < 2:
            if not grid.title:
                raise InputError(
                    "a ratings table needs a column for the item and at least one of answers.", place="row 1"
                )
            warnings.append(f"{source.name}: the sheet {grid.title} is not a table, and was left out.")
            continue
        sheet = _with_upper_header(sheet)
        is_export = other_tools.is_potato(sheet.header) or other_tools.is_label_studio_table(sheet.header)
        has_spans = is_export and any(other_tools.holds_spans(row) for _, row in sheet.rows())
        if has_spans:
            warnings.append(other_tools.SPANS_ARE_NO_RATINGS)
        if other_tools.is_potato(sheet.header):
            entries = (
                (place, row["instance_id"], row["user_id"], other_tools.potato_labels(row))
                for place, row in _with_cells(sheet.rows(), _tidied)
            )
            records = other_tools.potato(entries)
            if has_spans and not records:
                raise InputError(_ONLY_SPANS)
            yield _table(source, records)
            continue
        cells, lines = columns_of(sheet)
        columns = {name: converted(column, _tidied) for name, column in zip(sheet.header, cells, strict=True)}
        place = constant(grid.place(0).removesuffix("0"), len(lines))
        if other_tools.is_label_studio_table(sheet.header):
            columns = {name: converted(column, other_tools.unwrapped) for name, column in columns.items()}
            yield FileTable(source.name, source.stem, columns, place, lines, is_export=True)
        else:
            yield _without_foot(FileTable(source.name, grid.title or source.stem, columns, place, lines), warnings)


def _without_foot(table: FileTable, warnings: list[str]) -> FileTable:
    """Leaves out a few rows below a blank one that are far emptier than those above, as a legend or sums would be."""
    gaps = np.flatnonzero(np.diff(table.line) > 1) + 1
    gaps = gaps[(gaps >= max(len(table) * 0.7, len(table) - _LONGEST_FOOT)) & (gaps > 5)]
    if not len(gaps):
        return table
    filled = np.sum([where(column, bool) for column in table.columns.values()], axis=0)
    for start in gaps.tolist():
        is_emptier = filled[start] < filled[:start].min() and filled[start:].mean() < 0.75 * filled[:start].mean()
        if is_emptier and not _goes_on(table, start):
            warnings.append(f"{table.file}, {table.place_of(start)} and below: left out, as no part of the table.")
            return table.only(np.arange(len(table)) < start, "below the table")
    return table


def _goes_on(table: FileTable, start: int) -> bool:
    """Whether the rows from this one on mostly hold, in the columns with few values, what those above hold."""
    known = 0
    given = 0
    for column in table.columns.values():
        above = set(distinct(column[:start]))
        if len(above) < start and (len(above) <= _MOST_POINTS or len(above) * 2 < start):
            below = [cell for cell in texts_of(column[start:]) if cell]
            known += sum(cell in above for cell in below)
            given += len(below)
    return known * 2 > given


def _tidied(cell: str) -> str:
    return unguarded(cell.strip())


def _with_cells(rows: Iterable[tuple[str, Mapping[str, Any]]], convert: Callable[[Any], str]) -> Records:
    """Returns the rows with each cell converted."""
    records = []
    for place, row in rows:
        records.append((place, {name: convert(cell) for name, cell in row.items()}))
    return records


def _sheet(grid: Grid) -> Sheet | None:
    """Finds the header: a row with a known name, the first full row, or none at all."""
    named = grid.under(_is_header)
    full = grid.under_first_full_row()
    if named and full and named.header_row != full.header_row:
        # `Coder: Ana` above the table is not its header; nor is a row of data that happens to say "subject".
        is_narrower = count_filled(named.written_header) < count_filled(full.written_header)
        has_numbers = any(cell.strip().isdigit() for cell in named.written_header)
        return full if is_narrower or has_numbers else named
    if not named and full and _is_ratings(full):
        return grid.without_header()
    return named or full


def _is_ratings(sheet: Sheet) -> bool:
    """Whether what would be the header is already ratings: its cells come again below, and no word heads numbers."""
    first = [cell.strip() for cell in sheet.written_header]
    below = [cells for number, cells in sheet.grid.top if number > sheet.header_row]
    numbers = [number for cell in first if (number := as_number(cell)) is not None]
    if len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1)) and first[-1].isdecimal():
        return False
    if all(as_number(cell) is not None for cell in first[1:]):
        return {cell.strip() for cells in below for cell in cells[1:]}.issuperset(first[1:])
    again = []
    for index, cell in enumerate(first):
        column = [cells[index].strip() for cells in below if index < len(cells) and cells[index].strip()]
        if cell and as_number(cell) is None and is_numeric(column):
            return False
        again.append(cell in column)
    is_a_number_again = any(
        is_again and as_number(cell) is not None for cell, is_again in zip(first, again, strict=True)
    )
    return is_a_number_again or (all(again[1:]) and len(set(first)) < len(first))  # No header has a name twice.


def _under_chosen_row(grid: Grid, header: int) -> Sheet | None:
    if not grid.top:
        return None
    if not header:
        return grid.without_header()
    numbers = [number for number, _ in grid.top]
    if header not in numbers:
        raise InputError("it is blank, or too far down, to be the header.", place=grid.place(header))
    return grid.under_row(numbers.index(header), skipping=0)


def _with_upper_header(sheet: Sheet) -> Sheet:
    """Joins repeated headers to the row above, which says whose they are, each name standing over several columns."""
    above = dict(sheet.grid.top).get(sheet.header_row - 1, [])
    written = [cell.strip() for cell in sheet.written_header]
    if count_filled(above) < 2 or len(set(written)) == len(written):
        return sheet
    header = []
    upper = ""
    for index, (name, own) in enumerate(zip(sheet.header, written, strict=False)):
        over = above[index].strip() if index < len(above) else ""
        upper = over or upper
        if upper and own and written.count(own) > 1:
            header.append(f"{upper} / {own}")
        elif over and not own:
            header.append(over)
        else:
            header.append(name)
    return replace(sheet, header=tuple(header)) if len(set(header)) == len(sheet.header) else sheet


def _from_json(source: Source, warnings: list[str]) -> FileTable:
    said_before = len(warnings)
    values = nested.entries_of(list(json_file.values(source)))
    for place, value in values:
        if not isinstance(value, dict):
            raise InputError("expected an object with an item, a rater and their answers.", place=place)
        json_file.check_nesting(value)
    if values and other_tools.is_label_studio(values):
        notes: list[str] = []
        records = other_tools.label_studio(values, notes)
        warnings += notes
    elif values and other_tools.is_argilla(values[0][1]):
        records = other_tools.argilla(values)
    elif values and other_tools.is_prodigy(values[0][1]):
        records = other_tools.prodigy(values, source.stem)
    elif values and other_tools.is_potato(values[0][1]):
        owner = PurePosixPath(source.name).parent.name or source.stem  # Earlier versions have a folder for each user.
        records = other_tools.potato(
            (p, v.get("instance_id", v.get("id")), v.get("user_id", owner), v.get("labels", v.get("label_annotations")))
            for p, v in values
        )
    else:
        records = nested.records_of(values)
    is_flat_export = bool(values) and (other_tools.is_potato(values[0][1]) or "annotation_id" in values[0][1])
    if is_flat_export and any(other_tools.holds_spans(value) for _, value in values):
        warnings.append(other_tools.SPANS_ARE_NO_RATINGS)
    if not records and any(other_tools.SPANS in warning for warning in warnings[said_before:]):
        raise InputError(_ONLY_SPANS)
    unanswered = len({place for place, _ in values} - {place for place, _ in records})
    return replace(_table(source, records), dropped={NO_ANSWER: unanswered})


def _table(source: Source, records: Records) -> FileTable:
    header = tuple(dict.fromkeys(chain.from_iterable(row for _, row in records)))
    columns = {name: categorical([row.get(name, "") for _, row in records]) for name in header}
    places = categorical([place for place, _ in records])
    lines = np.zeros(len(records), dtype=np.int64)
    return FileTable(source.name, source.stem, columns, places, lines, other_tools.is_label_studio_table(header))

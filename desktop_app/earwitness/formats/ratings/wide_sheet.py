"""Ratings as a workbook for SPSS or R: a row for each thing rated, and columns for each criterion and rater."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from earwitness.domain.errors import InputError
from earwitness.domain.pairs.sides import SIDES
from earwitness.domain.rating.blind_answers import PEERS
from earwitness.domain.rating.columns import where
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.rating.values import as_number, as_set, cell_text
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.words import natural_order
from earwitness.formats.excel_cells import MOST_COLUMNS, MOST_ROWS, cellfuls, put_text
from earwitness.formats.output import replacing_bytes

_LONGEST_NAME = 56  # in bytes. SPSS allows 64, and a number may have to follow.
_RESERVED_IN_SPSS = ("all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with")
_OF_AN_ITEM = {
    "transcript": "The interview",
    "original_key": "The item's key in the table that the study was made from",
    "origin": "Whether the interview is human or generated",
    "drawn": "How the item came into the study. Leave out those that say control.",
    "judge_split": "Whether a judge may be tuned on it, or only tested",
}

Cell = str | int | float


@dataclass(frozen=True)
class _Variable:
    name: str
    meaning: str
    cells: Mapping[int, Cell]  # by row; the rest are blank
    rater: str = ""
    values: str = ""


def write_wide(
    path: Path, table: RatingsTable, criteria: Sequence[Criterion], text_of: Callable[[str, int], str]
) -> int:
    """Writes the sheets Ratings and Variables, and returns the number of rows of ratings.

    `text_of` gives the words of an item's turn or, for turn 0, of the whole item.
    """
    place = ["item", "turn", "facet"]
    answers = table.answers.assign(counts=table.counts).sort_values(["item", "turn"], kind="stable")
    answers["row"] = answers.groupby(place, observed=True, sort=False).ngroup()
    units = answers.drop_duplicates("row")[place]
    variables = [
        *_of_units(units, table.items),
        *_sides(answers, criteria),
        *_discussed(answers, table),
        *_texts(units, text_of),
    ]
    for criterion in criteria:
        variables += _of_criterion(criterion, answers[answers["criterion"] == criterion.name])
    if len(variables) > MOST_COLUMNS or len(units) >= MOST_ROWS:
        size = f"{len(units):,} rows and {len(variables):,} columns"
        raise InputError(f"a sheet of {size} is too large for Excel. Export the ratings as CSV.", file=path.name)

    names = _usable_names([variable.name for variable in variables])
    book = Workbook(write_only=True)
    book.properties.creator = "Earwitness"
    sheet = book.create_sheet("Ratings")
    sheet.freeze_panes = "B2"
    _append(sheet, names)
    for row in range(len(units)):
        _append(sheet, [variable.cells.get(row, "") for variable in variables])
    sheet = book.create_sheet("Variables")
    for letter, width in zip("ABCD", (32, 70, 20, 60), strict=True):
        sheet.column_dimensions[letter].width = width
    _append(sheet, ["variable", "meaning", "rater", "values"])
    for name, variable in zip(names, variables, strict=True):
        _append(sheet, [name, variable.meaning, variable.rater, variable.values])
    with replacing_bytes(path) as stream:
        book.save(stream)
    return len(units)


def _append(sheet: Any, cells: Sequence[Cell]) -> None:
    row: list[object] = []
    for cell in cells:
        if cell and isinstance(cell, str):
            text = WriteOnlyCell(sheet)
            put_text(text, cellfuls(cell)[0])
            row.append(text)
        else:
            row.append(None if cell == "" else cell)
    sheet.append(row)


def _of_units(units: pd.DataFrame, items: pd.DataFrame) -> Iterator[_Variable]:
    """Yields what is known of each thing rated. A column that would be blank throughout is left out."""
    own = items.loc[units["item"].tolist()]
    columns = [
        ("item", "The item's id", units["item"].tolist()),
        ("turn", "The turn rated, counted within the item; blank for the whole item", units["turn"].tolist()),
        ("facet", "What the question was asked about", units["facet"].tolist()),
    ]
    columns += [(name, meaning, own[name].tolist()) for name, meaning in _OF_AN_ITEM.items()]
    groups = [json.loads(cell or "{}") for cell in own["groups"]]
    for field in sorted(set().union(*groups)):
        columns.append((field, f"The interview's {field}", [fields.get(field, "") for fields in groups]))
    for name, meaning, cells in columns:
        if name == "item" or any(cells):
            yield _Variable(name, meaning, {row: cell for row, cell in enumerate(cells) if cell})


def _sides(answers: pd.DataFrame, criteria: Sequence[Criterion]) -> Iterator[_Variable]:
    """Yields the system on each side of a pair, and each criterion's correct side where it has one."""
    columns = [(side, f"The system on the {side}", answers, side) for side in SIDES]
    for criterion in criteria:
        if criterion.chooses_a_side:
            own = answers[answers["criterion"] == criterion.name]
            columns.append((f"{criterion.name}_truth", f"{criterion.label}: the correct side", own, "truth"))
    for name, meaning, rows, column in columns:
        if len(filled := rows[where(rows[column], bool)]):
            yield _Variable(name, meaning, dict(zip(filled["row"].tolist(), filled[column].tolist(), strict=True)))


def _discussed(answers: pd.DataFrame, table: RatingsTable) -> Iterator[_Variable]:
    """Yields a column that marks the rows with an answer that was not given blind, if there are any."""
    saw_peers = where(answers["saw"], lambda saw: table.design.after_discussion or PEERS in saw.split())
    marked = (answers["counts"] & saw_peers).groupby(answers["row"]).any().astype(int)
    if marked.any():
        meaning = "Whether an answer in this row was given after seeing or discussing other people's"
        yield _Variable("after_discussion", meaning, dict(enumerate(marked.tolist())), values="0 = no; 1 = yes")


def _texts(units: pd.DataFrame, text_of: Callable[[str, int], str]) -> Iterator[_Variable]:
    texts = [text_of(item, turn) for item, turn in zip(units["item"], units["turn"].tolist(), strict=True)]
    return _in_pieces("text", "The words that were rated", dict(enumerate(texts)))


def _in_pieces(name: str, meaning: str, texts: Mapping[int, str], rater: str = "") -> Iterator[_Variable]:
    """Yields a column of text, and further columns for whatever is too long for one cell."""
    columns: dict[int, dict[int, Cell]] = defaultdict(dict)
    for row, text in texts.items():
        for number, piece in enumerate(cellfuls(text) if text else (), 1):
            columns[number][row] = piece
    for number, cells in sorted(columns.items()):
        if number == 1:
            yield _Variable(name, meaning, cells, rater)
        else:
            yield _Variable(f"{name}_{number}", f"{meaning}, continued", cells, rater)


def _of_criterion(criterion: Criterion, answers: pd.DataFrame) -> Iterator[_Variable]:
    """Yields each rater's values and their labels. Only answers that count have a value; the label says why not."""
    labels = {cell_text(option.value): option.label for option in criterion.options}
    by_rater: dict[Any, pd.DataFrame] = dict(iter(answers.groupby(["rater", "repeat"], observed=True)))
    for rater, run in sorted(by_rater, key=lambda key: (natural_order(key[0]), key[1])):
        own = by_rater[rater, run]
        who = rater if run == 1 else f"{rater} run {run}"
        name = f"{criterion.name}_{who}"
        counted = own[own["counts"]]
        given = dict(zip(counted["row"].tolist(), counted["value"].tolist(), strict=True))
        if not criterion.level:
            yield from _in_pieces(name, criterion.question, given, who)
            continue
        said: dict[int, Cell] = dict(_why_blank(own[~own["row"].isin(given)]))
        sets = {row: held for row, text in given.items() if (held := as_set(text)) is not None}
        if sets or criterion.level.is_set:
            for point in labels or sorted(set().union(*sets.values())):
                chosen = {row: int(point in held) for row, held in sets.items()}
                meaning = f"{criterion.question}: {labels.get(point, point)}"
                yield _Variable(f"{criterion.name}_{point}_{who}", meaning, chosen, who, "0 = not chosen; 1 = chosen")
            for row, held in sets.items():
                said[row] = "; ".join(labels.get(point, point) for point in held) or "None of these"
        else:
            coded = "; ".join(f"{point} = {label}" for point, label in labels.items() if point != label)
            yield _Variable(name, criterion.question, _typed(criterion, given), who, coded)
            said |= {row: labels.get(text, text) for row, text in given.items()}
        yield _Variable(f"{name}_label", f"{criterion.label}, in words; in brackets, why it has no value", said, who)
        if len(twice := counted[where(counted["orders"], bool)]):
            orders = dict(zip(twice["row"].tolist(), twice["orders"].tolist(), strict=True))
            yield _Variable(f"{name}_orders", f"{criterion.label}: the side chosen as shown, then swapped", orders, who)


def _typed(criterion: Criterion, given: Mapping[int, str]) -> Mapping[int, Cell]:
    """Returns the values as numbers, unless any point of the scale is a word."""
    numbers = {row: number for row, text in given.items() if (number := as_number(text)) is not None}
    has_words = any(isinstance(point, str) for point in criterion.points)
    return given if has_words or len(numbers) < len(given) else numbers


def _why_blank(answers: pd.DataFrame) -> Iterator[tuple[int, str]]:
    for row, status, excluded in answers[["row", "status", "excluded"]].itertuples(index=False):
        if excluded:
            yield row, "(rater excluded)"
        else:
            yield row, "(not blind)" if status == "answered" else f"({status.replace('_', ' ')})"


def _usable_names(wanted: Sequence[str]) -> list[str]:
    """Returns names that SPSS and R take as they are: letters, digits and underscores, and no two alike."""
    taken = set(_RESERVED_IN_SPSS)
    names = []
    for text in wanted:
        base = re.sub(r"[\W_]+", "_", text).strip("_")
        if not base[:1].isalpha():
            base = f"v_{base}"
        base = base.encode()[:_LONGEST_NAME].decode(errors="ignore").rstrip("_")
        name = base
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{base}_{number}"
        taken.add(name.casefold())
        names.append(name)
    return names

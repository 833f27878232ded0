"""The ratings table as a CSV file."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.rating import RaterKind
from earwitness.domain.table import COLUMNS, RatingRow, RowStatus
from earwitness.domain.values import as_number
from earwitness.domain.words import listed, quoted
from earwitness.formats.output import replacing
from earwitness.formats.sheets import find_sheet, header_key
from earwitness.formats.source import Source

REQUIRED = ("item", "rater", "value")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def write_ratings(path: Path, rows: Iterable[RatingRow]) -> int:
    count = 0
    with replacing(path, "utf-8-sig") as stream:  # Without the mark, Excel garbles accents.
        writer = csv.writer(stream, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(COLUMNS)
        for row in rows:
            writer.writerow([_cell(value) for value in row[: len(COLUMNS)]])
            count += 1
    return count


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = "" if value == 0 else str(value)
    # A leading apostrophe stops a spreadsheet from running text as a formula.
    return f"'{text}" if _FORMULA.match(text) and as_number(text) is None else text


def _restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_ratings(source: Source) -> Iterator[RatingRow]:
    sheet = find_sheet(source, lambda keys: all(name in keys for name in REQUIRED))
    if sheet is None:
        first = quoted(source.text(500).strip().split("\n")[0])
        cause = f"a ratings table needs the columns {listed(REQUIRED)}, but this starts {first}."
        raise InputError(cause, file=source.name, place="row 1")
    columns = {name: index for name in COLUMNS if (index := sheet.column(header_key(name))) is not None}
    found = False
    for number, cells in sheet.rows():
        found = True
        yield rating_row({name: _restored(cells[i]) for name, i in columns.items()}, source.name, f"row {number}")
    if not found:
        raise InputError("it has a header but no ratings.", file=source.name)


def rating_row(cells: Mapping[str, str], file: str, place: str) -> RatingRow:
    """A row from its cells, by column name."""

    def text(name: str) -> str:
        return cells.get(name, "").strip()

    def one_of(name: str, allowed: Iterable[str]) -> str:
        value = text(name).casefold().replace(" ", "_")
        if value and value not in allowed:
            cause = f"the {name} {quoted(text(name))} is not {listed(allowed, 'or')}."
            raise InputError(cause, file=file, place=place)
        return value

    for name in ("item", "rater"):
        if not text(name):
            raise InputError(f"the {name} is blank.", file=file, place=place)
    turn = as_number(text("turn") or "0")
    if not isinstance(turn, int) or turn < 0:
        raise InputError(f"the turn {quoted(text('turn'))} is not a whole number.", file=file, place=place)
    status = RowStatus(one_of("status", tuple(RowStatus)) or RowStatus.ANSWERED)
    if status is RowStatus.ANSWERED and not text("value"):
        status = RowStatus.MISSING
    return RatingRow(
        item=text("item"),
        rater=text("rater"),
        value=text("value"),
        criterion=text("criterion"),
        turn=turn,
        facet=text("facet"),
        transcript=text("transcript"),
        note=text("note"),
        flagged=_TRUTH[one_of("flagged", _TRUTH) or "false"],
        rater_kind=one_of("rater_kind", tuple(RaterKind)),
        status=status,
        saw=text("saw"),
        level=text("level").casefold(),
        scale=text("scale"),
        counted=_TRUTH[one_of("counted", _TRUTH) or ("false" if text("saw") else "true")],
        file=file,
        place=place,
    )

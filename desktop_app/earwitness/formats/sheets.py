"""Delimited text as rows under a header."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from earwitness.domain.errors import InputError
from earwitness.formats.source import Source

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # rows; those before it are titles and notes

csv.field_size_limit(2**31 - 1)


def header_key(cell: str) -> str:
    """`Transcript ID`, `transcript_id` and `transcriptId` are one name."""
    return re.sub(r"[\W_]+", "", cell.casefold())


@dataclass(frozen=True)
class Sheet:
    source: Source
    delimiter: str
    header: tuple[str, ...]
    header_row: int

    def column(self, *names: str) -> int | None:
        """The first of these columns that is present."""
        keys = [header_key(cell) for cell in self.header]
        return next((keys.index(name) for name in names if name in keys), None)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Rows with their numbers as a spreadsheet shows them, each as wide as the header."""
        width = len(self.header)
        for number, cells in _rows(self.source, self.delimiter):
            if number <= self.header_row or not "".join(cells).strip():
                continue
            if "".join(cells[width:]).strip():
                raise InputError(
                    f"it has {len(cells)} cells but the header has {width}. Put quotes round text that holds "
                    f"{'a tab' if self.delimiter.isspace() else repr(self.delimiter)}.",
                    file=self.source.name,
                    place=f"row {number}",
                )
            yield number, cells[:width] + [""] * (width - len(cells))


def find_sheet(source: Source, is_header: Callable[[Sequence[str]], bool]) -> Sheet | None:
    """The table whose header, given as keys, is recognised."""
    found = []
    for delimiter in _DELIMITERS:
        with closing(_rows(source, delimiter, strict=False)) as rows:  # type: ignore[type-var]
            for number, cells in islice(rows, _HEADER_WITHIN):
                if is_header([header_key(cell) for cell in cells]):
                    found.append(Sheet(source, delimiter, tuple(cell.strip() for cell in cells), number))
                    break
    return min(found, key=lambda sheet: (sheet.header_row, -len(sheet.header)), default=None)


def _rows(source: Source, delimiter: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    number = 0
    with source.stream() as stream:
        try:
            for number, cells in enumerate(
                csv.reader(stream, delimiter=delimiter, strict=strict, skipinitialspace=True), 1
            ):
                yield number, cells
        except csv.Error as error:
            cause = (
                "a quotation mark is never closed"
                if "end of data" in str(error)
                else "a quotation mark is out of place"
            )
            raise InputError(f"{cause}.", file=source.name, place=f"row {number + 1}") from error

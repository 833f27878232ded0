"""Putting any text in a cell of a workbook, so that Excel opens the file and shows the same text."""

import re

from openpyxl.cell import Cell

from earwitness.domain.characters import legible

MOST_COLUMNS = 16_384
MOST_ROWS = 1_048_576
_MOST_BYTES = 32_000  # Excel holds 32,767 characters in a cell, and SPSS as many bytes in a variable.
_READ_AS_A_CODE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel would show _x0041_ as A.


def cellfuls(text: str) -> list[str]:
    """Splits a text into pieces that each fit a cell. There is always at least one."""
    rest = legible(text)
    pieces = []
    while len(_escaped(rest[: _MOST_BYTES + 1]).encode()) > _MOST_BYTES:
        length = _MOST_BYTES
        while len(_escaped(rest[:length]).encode()) > _MOST_BYTES:
            length = length * 9 // 10
        pieces.append(rest[:length])
        rest = rest[length:]
    return [*pieces, rest]


def put_text(cell: Cell, piece: str) -> None:
    """Puts one of the pieces from `cellfuls` in a cell, as text and never as a formula."""
    cell.value = _escaped(piece)
    cell.data_type = "s"
    if piece.startswith(tuple("=+-@")):
        cell.quotePrefix = True  # It then stays text when someone edits the cell.


def _escaped(text: str) -> str:
    return _READ_AS_A_CODE.sub("_x005F_", text)

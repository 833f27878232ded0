"""A document as a workbook, with a sheet for each main section."""

import io
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import cast

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from earwitness.domain.characters import breadth, one_line
from earwitness.domain.document import Document, Excerpt, Paragraph, Part, Table, Verbatim
from earwitness.formats.excel_cells import MOST_COLUMNS, cellfuls, put_text

_COLUMNS = 8
_WIDTH = 22
_LONGEST_SHEET_NAME = 27  # of 31, so that a number can follow
_FIGURE = r"−?(?:0|[1-9]\d{0,2}(?:,\d{3}){0,3})(?:\.\d{1,3})?%?"
_NUMBER = re.compile(_FIGURE)
_ESTIMATE = re.compile(rf"({_FIGURE}) \(({_FIGURE}) to ({_FIGURE})\)")


def _spread(table: Table) -> Table:
    """Gives each estimate three cells, so that each can be a number."""
    wide = set()
    for row in table.rows:
        wide |= {x for x, cell in enumerate(row) if x and _ESTIMATE.fullmatch(cell)}

    def cells(row: tuple[str, ...], beside: tuple[str, str]) -> Iterator[str]:
        for x, cell in enumerate(row):
            if x not in wide:
                yield cell
            elif estimate := _ESTIMATE.fullmatch(cell):
                yield from estimate.groups()
            else:
                yield from (cell, *beside)

    header = tuple(cells(tuple(h.removesuffix(" (95% interval)") for h in table.header), ("95% low", "95% high")))
    return Table(table.caption, header, tuple(tuple(cells(row, ("", ""))) for row in table.rows))


class _Sheet:
    def __init__(self, sheet: Worksheet) -> None:
        self._sheet = sheet
        self._row = 1
        for column in range(1, 3 * _COLUMNS):
            sheet.column_dimensions[get_column_letter(column)].width = _WIDTH

    def line(self, *texts: str, bold: bool = False) -> None:
        """Writes a row. Text that is too long for a cell goes on in the cells below."""
        for pieces in zip_longest(*map(cellfuls, texts or [""]), fillvalue=""):
            for column, text in enumerate(pieces, 1):
                cell = cast(Cell, self._sheet.cell(self._row, column))
                if column > 1 and not bold and _NUMBER.fullmatch(text):
                    cell.value = float(text.replace(",", "").replace("−", "-").replace("%", "e-2"))
                    cell.number_format = "#,##0" + re.sub(r"\d", "0", re.sub(r"^[−\d,]+", "", text))
                elif text:
                    put_text(cell, text)
                cell.font = Font(bold=bold)
                cell.alignment = Alignment("left", "top", wrap_text=True)
            self._row += 1

    def prose(self, text: str, bold: bool = False) -> None:
        for piece in cellfuls(text):
            lines = sum(breadth(line) // (_COLUMNS * _WIDTH) + 1 for line in piece.split("\n"))
            self._sheet.row_dimensions[self._row].height = min(15.5 * lines, 409)  # Merged cells are not fitted.
            self.line(piece, bold=bold)
            self._sheet.merge_cells(f"A{self._row - 1}:{get_column_letter(_COLUMNS)}{self._row - 1}")

    def table(self, whole: Table) -> None:
        if whole.caption:
            self.prose(whole.caption, bold=True)
        count = max(map(len, whole.rows_with_header), default=1)
        for columns in whole.column_groups([1] * count, MOST_COLUMNS):
            table = whole.with_columns(columns)
            if table.header:
                self.line(*table.header, bold=True)
            for row in table.rows:
                self.line(*row)

    def add(self, part: Part) -> None:
        if isinstance(part, Paragraph):
            self.prose(part.text)
        elif isinstance(part, Table):
            self.table(_spread(part))
        elif isinstance(part, Excerpt):
            self.prose(f"“{part.line}”\n{part.answers}")
        elif isinstance(part, Verbatim):
            self.prose(f"{part.caption}\n{part.text}")
        else:
            return
        self.line()


def _sheet_name(title: str) -> str:
    plain = re.sub(r"[\\/*?:\[\]'_]", " ", one_line(title))
    units = plain.encode("utf-16-le")[: 2 * _LONGEST_SHEET_NAME]  # Excel counts an emoji as two.
    name = units.decode("utf-16-le", errors="ignore").strip() or "Sheet"
    return f"{name} 1" if name.casefold() == "history" else name  # Excel keeps that name for itself.


def excel(document: Document) -> bytes:
    """Returns the workbook. Charts are left out."""
    book = Workbook()
    stream = io.BytesIO()
    book.remove(book.worksheets[0])
    for section in document.sections:
        if section.level == 1 or not book.worksheets:
            sheet = _Sheet(book.create_sheet(_sheet_name(section.title)))
            if len(book.worksheets) == 1:
                for text in filter(None, (document.title, document.subtitle, document.notice)):
                    sheet.prose(text, bold=text is document.title)
        sheet.prose(section.title, bold=True)
        for part in section.parts:
            sheet.add(part)
    book.properties.creator = "Earwitness"
    book.save(stream)
    return stream.getvalue()

"""Text and tables as strips of a PDF's page. Lengths are in points."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from earwitness.domain.characters import (
    END_ISOLATE,
    ISOLATE,
    LEFT_TO_RIGHT_MARK,
    RIGHT_TO_LEFT_MARK,
    from_the_left,
    isolated,
    runs_right_to_left,
)
from earwitness.domain.colours import LIGHT
from earwitness.domain.document import Table
from earwitness.domain.words import shortened
from earwitness.reports import fonts, lines
from earwitness.reports.pdf_pages import WIDTH, Box, Strip, Words

_TABLE_SIZES = (7.5, 7, 6.5)
_GUTTER = 8
_WIDEST_GUTTER = 30
_ROW_PADDING = 1.6
_WIDEST_WORD = 100  # A column is not made wider than this for the sake of one word.
_LONGEST_HEADER = 6  # in lines. A longer one is not repeated on each page.
_UNBROKEN_LINES = 12  # A row with more may run on to the next page,
_UNBROKEN_ROWS = 12  # and so may a table with more.
_ISOLATES = re.compile(f"([{ISOLATE}{END_ISOLATE}])")
_NUMBER = re.compile(r"[−+<]? ?\d[\d,.]{0,14}%?|–|")
_FIGURE = re.compile(r"[−+<\d][\d\s.,%()−+tof]{0,30}")


class Style(NamedTuple):
    size: float
    colour: str = LIGHT.ink
    is_bold: bool = False

    @property
    def leading(self) -> float:
        """The height of one line."""
        return self.size * 1.36


class Setter:
    """Sets the text of one document, and remembers whether any character had no font."""

    def __init__(self) -> None:
        self.has_lost_text = False

    def paragraph(self, text: str, style: Style, left: float = 0, room: float = WIDTH) -> list[Strip]:
        """Returns a strip for each line. No line is left alone at the top or the foot of a page."""
        strips = [Strip(style.leading, line) for line in self.lines(text, style, left, room)]
        for strip in (*strips[:-1][:1], *strips[-2:-1]):
            strip.stays_with_next = True
        return strips

    def lines(self, text: str, style: Style, left: float, room: float, to_right: bool = False) -> list[list[Words]]:
        """Breaks text into lines, each made of runs of one direction. Text read from the right is set to the right."""
        found = fonts.drawable(text, style.is_bold)
        self.has_lost_text |= found.has_lost

        def width(line: str) -> float:
            return fonts.width(line.replace(ISOLATE, "").replace(END_ISOLATE, ""), found.face, style.size)

        is_from_right = runs_right_to_left(text)
        marked = found.text if is_from_right else isolated(from_the_left(found.text)).removeprefix(LEFT_TO_RIGHT_MARK)
        is_isolated = False
        set_lines = []
        for line in lines.broken(marked, room + 0.01, width):
            x = left + room - width(line) if to_right or is_from_right else left
            runs = []
            # Each run is put in order alone, so it is told its direction. An isolate may go on in the next line.
            for run in filter(None, _ISOLATES.split(line)):
                if run in (ISOLATE, END_ISOLATE):
                    is_isolated = run == ISOLATE
                    continue
                mark = RIGHT_TO_LEFT_MARK if is_from_right or is_isolated else ""
                runs.append(Words(x, style.size, mark + run, found.face, style.size, style.colour))
                x += width(run)
            set_lines.append(runs)
        return set_lines

    def table(self, table: Table) -> list[list[Strip]]:
        """Returns the strips of a table, in several parts if it is too wide for the page."""
        for size in _TABLE_SIZES:
            needs = [_need(column, size, bool(table.header)) for column in zip(*table.rows_with_header, strict=True)]
            if sum(need.least + _GUTTER for need in needs) - _GUTTER <= WIDTH:
                break
        parts = []
        for columns in table.column_groups([need.least + _GUTTER for need in needs], WIDTH + _GUTTER):
            widths = _widths([needs[column] for column in columns])
            parts.append(self._grid(table.with_columns(columns), size, widths))
        return parts

    def _grid(self, table: Table, size: float, widths: Sequence[float]) -> list[Strip]:
        gutter = min((WIDTH - sum(widths)) / max(len(widths) - 1, 1), _WIDEST_GUTTER)
        columns: list[_Column] = []
        left = 0.0
        for width, cells in zip(widths, zip(*table.rows, strict=True), strict=True):
            is_numeric = bool(columns and table.header) and all(map(_NUMBER.fullmatch, cells))
            columns.append(_Column(left, width, is_numeric))
            left += width + gutter
        whole = left - gutter

        header = []
        if table.header:
            header = self._row(table.header, [Style(size, LIGHT.muted)] * len(columns), columns)
            header[0].boxes.append(Box(0, 0, whole, 0.7, LIGHT.muted))
            header[-1].boxes.append(Box(0, header[-1].height - 0.4, whole, 0.4, LIGHT.muted))
            header[-1].stays_with_next = True
        first = Style(size) if table.header else Style(size, LIGHT.muted)
        body = []
        for number, cells in enumerate(table.rows, 1):
            row = self._row(cells, [first, *[Style(size)] * (len(columns) - 1)], columns)
            row[-1].boxes.append(Box(0, row[-1].height - 0.4, whole, 0.4, LIGHT.line))
            rows_left = len(table.rows) - number
            is_near_an_end = number == 1 or rows_left == 1
            row[-1].stays_with_next = rows_left > 0 and (is_near_an_end or len(table.rows) <= _UNBROKEN_ROWS)
            body += row
        if len(header) <= _LONGEST_HEADER:
            for strip in body:
                strip.header = header
        return [*header, *body]

    def _row(self, cells: Sequence[str], styles: Sequence[Style], columns: Sequence["_Column"]) -> list[Strip]:
        set_cells = [
            self.lines(cell, style, *column) for cell, style, column in zip(cells, styles, columns, strict=True)
        ]
        count = max(map(len, set_cells))
        leading = styles[0].leading
        if count > _UNBROKEN_LINES:
            strips = [Strip(leading, list(chain(*abreast))) for abreast in zip_longest(*set_cells, fillvalue=())]
            strips[0].stays_with_next = True
        else:  # In one strip, so that the text of each cell can be copied and searched as a whole.
            strips = [Strip(leading * count, list(_stacked(set_cells, leading)))]
        strips[0].words = [words._replace(baseline=words.baseline + _ROW_PADDING) for words in strips[0].words]
        strips[0].height += _ROW_PADDING
        strips[-1].height += _ROW_PADDING
        return strips


def _stacked(cells: Sequence[list[list[Words]]], leading: float) -> Iterator[Words]:
    for cell in cells:
        for number, line in enumerate(cell):
            yield from (words._replace(baseline=words.baseline + number * leading) for words in line)


class _Column(NamedTuple):
    left: float
    width: float
    is_numeric: bool


class _Need(NamedTuple):
    """How wide a column has to be so that no word or figure is broken, and so that no cell or heading is."""

    least: float
    cells: float
    heading: float


def _need(column: Sequence[str], size: float, has_heading: bool) -> _Need:
    least = size
    wholes = []
    for cell in column:
        found = fonts.drawable(shortened(cell, 400))
        wholes.append(fonts.width(found.text, found.face, size))
        unbroken = [found.text] if _FIGURE.fullmatch(cell) else lines.words(found.text)
        for word in unbroken:
            least = max(least, min(fonts.width(word.rstrip(), found.face, size), _WIDEST_WORD))
    heading = wholes.pop(0) if has_heading else 0
    cells = max(least, *wholes)
    return _Need(least, cells, max(cells, heading))


def _widths(needs: Sequence[_Need]) -> list[float]:
    """Shares out the page. Headings wrap before cells do, and the widest columns give way first."""
    room = WIDTH - _GUTTER * (len(needs) - 1)
    if sum(need.cells for need in needs) <= room:
        ranges = [(need.cells, need.heading) for need in needs]
    else:
        ranges = [(need.least, need.cells) for need in needs]
    for cap in range(int(WIDTH), -1, -1):
        widths = [max(least, min(most, cap)) for least, most in ranges]
        if sum(widths) <= room:
            break
    return widths

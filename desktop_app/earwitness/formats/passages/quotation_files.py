"""Quotations with their sources, as a Word document or a workbook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from earwitness.domain.characters import from_the_left, isolated, legible, one_line, runs_right_to_left
from earwitness.domain.errors import InputError
from earwitness.domain.progress import Progress
from earwitness.domain.words import plural
from earwitness.formats.excel_cells import MOST_COLUMNS, MOST_ROWS, cellfuls, put_text
from earwitness.formats.output import replacing_bytes
from earwitness.formats.word_parts import paragraph, word_bytes

Cell = str | int | None

_BLANK_LINES = re.compile(r"\n\s*\n")
_GREY = '<w:color w:val="5D6877"/>'
_BOLD = Font(bold=True)
_FROM_THE_LEFT = Alignment(vertical="top", wrap_text=True)
_FROM_THE_RIGHT = Alignment(vertical="top", wrap_text=True, readingOrder=2)
_AT_THE_TOP = Alignment(vertical="top")
_WIDTHS = {"Quotation": 80, "Memos": 40, "Raters": 24, "Code": 24, "Turn": 7, "About": 110}


class Quoted(NamedTuple):
    """One quotation of one code."""

    text: str
    place: str  # its dataset, interview and turn, in words
    dataset: str
    interview: str
    turn: int | None
    speaker: str
    facet: str
    raters: str
    memos: Sequence[str]
    groups: dict[str, str]


class Chapter(NamedTuple):
    """One code, with its own quotations."""

    code: str
    parent: str
    definition: str
    quotations: Sequence[Quoted]


@dataclass(frozen=True)
class Quotations:
    """All that a file of quotations holds."""

    title: str
    about: Sequence[str]  # paragraphs on what was chosen, and what was left out
    chapters: Sequence[Chapter]
    tables: dict[str, list[list[Cell]]]  # by title, each with its header first


def _style(name: str, of_paragraph: str, of_text: str) -> str:
    identifier = name.title().replace(" ", "")
    return (
        f'<w:style w:type="paragraph" w:styleId="{identifier}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/>'
        f"<w:qFormat/><w:pPr>{of_paragraph}</w:pPr><w:rPr>{of_text}</w:rPr></w:style>"
    )


def _size(half_points: int) -> str:
    return f'<w:sz w:val="{half_points}"/><w:szCs w:val="{half_points}"/>'


def _styles() -> str:
    heading = '<w:keepNext/><w:spacing w:before="{}" w:after="60"/><w:outlineLvl w:val="{}"/>'
    indent = '<w:ind w:left="400" w:right="400"/>'
    return (
        _style("heading 1", heading.format(400, 0), f"<w:b/><w:bCs/>{_size(30)}")
        + _style("heading 2", heading.format(280, 1), f"<w:b/><w:bCs/>{_size(26)}")
        + _style("Note", "", f"{_GREY}{_size(20)}")
        + _style("Quote", f'<w:keepNext/><w:spacing w:before="200" w:after="20"/>{indent}', "")
        + _style("Source", f'<w:spacing w:before="0" w:after="20"/>{indent}', f"{_GREY}{_size(18)}")
    )


def write_word(path: Path, content: Quotations, progress: Progress) -> None:
    """Writes a heading for each code, and under it each quotation with its source and memos."""
    parts = [paragraph(one_line(content.title), "Title")]
    parts += [paragraph(from_the_left(one_line(text)), "Note") for text in content.about]
    for chapter in content.chapters:
        parts.append(paragraph(one_line(chapter.code), "Heading2" if chapter.parent else "Heading1"))
        if chapter.definition:
            parts.append(paragraph(legible(chapter.definition), "Note"))
        parts.append(paragraph(f"{plural(len(chapter.quotations), 'quotation')} with this code.", "Note"))
        for each in chapter.quotations:
            progress.check()
            parts += [paragraph(text, "Quote") for text in _BLANK_LINES.split(legible(each.text))]
            about = [each.place, each.speaker, *each.groups.values(), each.facet, each.raters]
            for line in (" · ".join(filter(None, about)), *each.memos):
                parts.append(paragraph(isolated(from_the_left(legible(line))), "Source"))
    with replacing_bytes(path) as stream:
        stream.write(word_bytes("".join(parts), _styles()))


def write_excel(path: Path, content: Quotations, progress: Progress) -> None:
    """Writes a sheet with a row for each quotation of each code, then the tables, then what the file is of."""
    about: list[list[Cell]] = [[text] for text in ("About", content.title, *content.about)]
    sheets = {"Quotations": list(_rows(content.chapters)), **content.tables, "About": about}
    for rows in sheets.values():
        if len(rows) >= MOST_ROWS or len(rows[0]) > MOST_COLUMNS:
            size = f"{len(rows):,} rows and {len(rows[0]):,} columns"
            raise InputError(f"a sheet of {size} is too large for Excel. Export fewer, or as CSV.", file=path.name)
    book = Workbook(write_only=True)
    book.properties.creator = "Earwitness"
    with replacing_bytes(path) as stream:
        try:
            for title, rows in sheets.items():
                _fill(book.create_sheet(title), rows, progress)
        finally:
            book.save(stream)  # If the work was cancelled too, since this is what removes the sheets' scratch files.


def _rows(chapters: Sequence[Chapter]) -> Iterator[list[Cell]]:
    fields: dict[str, str] = {}
    has_facets = False
    for chapter in chapters:
        for each in chapter.quotations:
            fields |= each.groups
            has_facets = has_facets or bool(each.facet)
    header = ["Code", "Parent", "Quotation", "Dataset", "Interview", "Turn", "Speaker", "Raters", "Memos", *fields]
    yield [*header, "Research question"] if has_facets else [*header]
    for chapter in chapters:
        for each in chapter.quotations:
            row: list[Cell] = [chapter.code, chapter.parent, each.text, each.dataset, each.interview, each.turn]
            row += [each.speaker, each.raters, "\n".join(each.memos)]
            row += [each.groups.get(field, "") for field in fields]
            yield [*row, each.facet] if has_facets else row


def _fill(sheet: Any, rows: Sequence[Sequence[Cell]], progress: Progress) -> None:
    """Writes a header and its rows. Text that is too long for a cell goes on in the cells below."""
    sheet.freeze_panes = "B2"
    for number, heading in enumerate(rows[0], 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(str(heading), 16)
    for number, row in enumerate(rows):
        progress.check()
        pieces = [cellfuls(value) if isinstance(value, str) else [value] for value in row]
        for line in zip_longest(*pieces):
            sheet.append([_cell(sheet, value, is_heading=number == 0) for value in line])


def _cell(sheet: Any, value: Cell, is_heading: bool) -> object:
    if value is None or value == "":
        return None
    cell = WriteOnlyCell(sheet)
    if isinstance(value, str):
        put_text(cell, value)
        cell.alignment = _FROM_THE_RIGHT if runs_right_to_left(value) else _FROM_THE_LEFT
    else:
        cell.value = value
        cell.alignment = _AT_THE_TOP
    if is_heading:
        cell.font = _BOLD
    return cell

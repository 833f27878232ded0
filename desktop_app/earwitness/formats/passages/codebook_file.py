"""A codebook as a file: REFI-QDA's `.qdc`, or a spreadsheet."""

import csv
from pathlib import Path

from earwitness.domain.characters import one_line
from earwitness.domain.errors import InputError
from earwitness.domain.passages.codebook import Codebook
from earwitness.domain.words import plural
from earwitness.formats import limits
from earwitness.formats.archives import office_kind
from earwitness.formats.output import replacing, replacing_bytes
from earwitness.formats.passages import qdpx_archive, refi_xml
from earwitness.formats.passages.code_tree import ListedCode, ReadCodebook, flattened
from earwitness.formats.passages.codebook_sheet import read_sheet
from earwitness.formats.sheets import guarded
from earwitness.formats.source import Source, located

__all__ = ["ReadCodebook", "read_codebook", "write_codebook"]

_HEADER = ("Code", "Parent", "Definition", "Examples", "Key")


def read_codebook(source: Source) -> ReadCodebook:
    """Reads the codes of a `.qdc`, `.qdpx`, CSV, TSV or Excel file."""
    notes: list[str] = []
    with located(source):
        codebook = flattened(_listed_in(source, notes))
    return ReadCodebook(codebook.codes, (*notes, *codebook.notes))


def _listed_in(source: Source, notes: list[str]) -> list[ListedCode]:
    if source.suffix == qdpx_archive.SUFFIX:
        with qdpx_archive.opened(source) as archive:
            return _listed_in_xml(archive.root, notes)
    limits.check_size(source.size, limits.DOCUMENT_BYTES)
    if source.suffix in (".qdc", ".qde", ".xml"):
        return _listed_in_xml(refi_xml.parsed(source.read()), notes)
    kind = office_kind(source)
    source.refuse_unreadable(kind)
    if kind != "xlsx" and source.head.startswith((b"PK\x03\x04", b"%PDF")):
        raise InputError("a codebook is read from a .qdc, Excel or CSV file. Export or save it as one of those.")
    if kind != "xlsx" and source.encoding_is_guess:
        notes.append(f"It is not Unicode, and its encoding is a guess ({source.encoding}). Check the accents.")
    return read_sheet(source, notes)


def _listed_in_xml(root: refi_xml.Element, notes: list[str]) -> list[ListedCode]:
    if root.tag not in ("CodeBook", "Project"):
        raise InputError("this XML is not a REFI-QDA codebook.")
    if sets := root.findall("Sets/Set"):
        notes.append(f"Left out: {plural(len(sets), 'set')} of codes. The codes themselves were read.")
    return [code for _, code in refi_xml.codes_in(root)]


def write_codebook(codebook: Codebook, path: Path) -> None:
    """Writes a codebook in the format that the file's extension names."""
    suffix = path.suffix.lower()
    if suffix == ".qdc":
        root = refi_xml.new_root("CodeBook", "urn:QDA-XML:codebook:1.0", origin="Earwitness")
        refi_xml.add_codes(refi_xml.add(root, "Codes"), codebook.outline, "codebook")
        with replacing_bytes(path) as stream:
            stream.write(refi_xml.as_bytes(root))
    elif suffix == ".csv":
        with replacing(path, "utf-8-sig") as text:
            csv.writer(text).writerows(map(guarded, row) for row in _rows(codebook))
    elif suffix == ".xlsx":
        _write_workbook(_rows(codebook), path)
    else:
        raise InputError("a codebook is written as .qdc, .xlsx or .csv.", file=path.name)


def _rows(codebook: Codebook) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [_HEADER]
    for code in codebook.outline:
        parent = codebook.label_of(code.parent) if code.parent else ""
        rows.append((code.label, parent, code.anchor, "\n".join(map(one_line, code.examples)), code.key))
    return rows


def _write_workbook(rows: list[tuple[str, ...]], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    from earwitness.formats.excel_cells import cellfuls, put_text

    book = Workbook()
    book.properties.creator = "Earwitness"
    sheet = book.worksheets[0]
    sheet.title = "Codebook"
    sheet.freeze_panes = "A2"
    for letter, width in zip("ABCDE", (30, 24, 60, 60, 6), strict=True):
        sheet.column_dimensions[letter].width = width
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            piece, *rest = cellfuls(text)
            if rest:
                raise InputError(f"row {number} is too long for Excel. Write it as .csv or .qdc.", file=path.name)
            cell = sheet.cell(number, column)
            put_text(cell, piece)  # type: ignore[arg-type]
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            cell.font = Font(bold=number == 1)
    with replacing_bytes(path) as stream:
        book.save(stream)

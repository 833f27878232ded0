"""Builds Word, Excel, PDF and zip files from plain values."""

import io
import zipfile

import docx
import openpyxl


def word(*blocks):
    """A block is a paragraph's text, a (style, text) pair, a list of (text, bold) runs, or a tuple of rows."""
    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
        elif isinstance(block, list):
            paragraph = document.add_paragraph()
            for text, bold in block:
                paragraph.add_run(text).bold = bold
        elif isinstance(block[0], str):
            document.add_paragraph(block[1], block[0])
        else:
            table = document.add_table(len(block), len(block[0]))
            for cells, texts in zip(table.rows, block, strict=True):
                for cell, text in zip(cells.cells, texts, strict=True):
                    cell.text = text
    return _saved(document)


def excel(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    return _saved(workbook)


def pdf(*pages):
    """Each page is a list of lines. One with none is as blank as a scan."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        text = b"".join(b"<%s> Tj T* " % line.encode("cp1252").hex().encode() for line in lines)
        stream = b"BT /F 10 Tf 12 TL 50 800 Td %sET" % text
        objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(stream), stream))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
            % len(objects)
        )
    kids = b" ".join(b"%d 0 R" % number for number in range(5, len(objects) + 1, 2))
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)
    body, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    return b"%sxref\n0 %d\n%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (
        body,
        size,
        table,
        size,
        len(body),
    )


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def _saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def written_text(path):
    """All the text in a file, with every part of a Word file or a REFI-QDA project unpacked."""
    if path.suffix not in (".docx", ".qdpx"):
        return path.read_text("utf-8")
    with zipfile.ZipFile(path) as archive:
        return "\n".join(archive.read(name).decode() for name in archive.namelist())

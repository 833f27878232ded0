"""Whatever a user types, every format is written and keeps it."""

import io
import random
import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from PIL import Image
from pypdf import PdfReader

from earwitness.domain.document import Document, Excerpt, Figure, Paragraph, Section, Table, Verbatim
from earwitness.domain.estimate import Estimate
from earwitness.reports.charts import Line, intervals
from earwitness.reports.excel import excel
from earwitness.reports.latex import latex
from earwitness.reports.pdf import pdf
from earwitness.reports.plain import plain_text
from earwitness.workflows import report_files

AWKWARD = [
    *"\uffff\ufffe\x00\x07\x0b\x1b\x7f\x85\ud800\udcff\ufdd0\U0010ffff\ue000\u0301\u200b\u200f\u202e\u2067\u2069",
    *"\u2028\ufeff\xa0\xad\r\n\t“”\\%$#&_{}^~<>[]*|=+@'\"/:",
    *("😀", "访谈", "です。", "한국", "مرحبا", "שָׁלוֹם", "٣", "ไทย", "हिन्दी", "Ελένη", "Дмитрий", "Þórð", "Wałęsa", "α"),
    *("_x0041_", "=1+1", "#N/A", "]]>", "<br/>", "^^M", "--", "12", "0.5 (0.1 to 0.9)", " ", " ", "word"),
]
NEEDS_LATEX = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def of_parts(*parts):
    return Document("Title", "", "", (Section("Section", parts),))


def awkward_document(seed):
    chance = random.Random(seed)

    def text():
        short = "".join(chance.choices(AWKWARD, k=chance.choice([0, 1, 1, 3, 12])))
        return short * 40 if chance.random() < 0.05 else short

    def texts(count):
        return tuple(text() for _ in range(count))

    columns = chance.choice([1, 2, 5, 24])
    chart = intervals([Line(text(), Estimate(0.5, 0.1, 0.9), "0.5") for _ in range(2)])
    parts = (
        Paragraph(text(), caution=chance.random() < 0.5),
        Table(text(), chance.choice([(), texts(columns)]), (texts(columns), texts(columns))),
        Excerpt(text(), text(), ()),
        Verbatim(text(), text()),
        Figure(chart, text(), text()),
        Table("Last", (), (("Sentinel",),)),
    )
    return Document(*texts(3), (Section(text(), ()), Section(text(), parts, level=chance.choice([1, 2]))))


def write(document, name):
    return report_files.write(Path(name), lambda: document, lambda: {"title": document.title})[0]


def cells_of(workbook):
    return [cell for sheet in openpyxl.load_workbook(io.BytesIO(workbook)) for row in sheet for cell in row]


def pages_of(document):
    return [page.extract_text() for page in PdfReader(io.BytesIO(pdf(document))).pages]


def compiled(tables):
    Path("t.tex").write_text(tables, "utf-8")
    paper = r"\documentclass{article}\usepackage{booktabs,tabularx}\begin{document}\input{t}\end{document}"
    done = subprocess.run(["pdflatex", "-halt-on-error", "-jobname=p", paper], capture_output=True)
    log = done.stdout.decode("latin-1")
    assert done.returncode == 0, log[-800:]
    return log, "".join(page.extract_text() for page in PdfReader("p.pdf").pages)


@pytest.mark.parametrize("seed", range(8))
def test_any_text_gives_a_sound_file_in_every_format(seed):
    document = awkward_document(seed)
    assert "Sentinel" in PdfReader(write(document, "r.pdf"), strict=True).pages[-1].extract_text()
    workbook = write(document, "r.xlsx")
    with zipfile.ZipFile(workbook) as archive:
        for name in archive.namelist():
            ElementTree.fromstring(archive.read(name))
    cells = cells_of(workbook.read_bytes())
    assert "Sentinel" in {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} <= {"s", "n"}
    assert "0.5" in set(ElementTree.parse(write(document, "r.svg")).getroot().itertext())
    with Image.open(write(document, "r.png")) as image:
        image.verify()
    for name in ("r.html", "r.md", "r.tex", "r.json"):
        text = write(document, name).read_text("utf-8")
        assert name == "r.json" or ("Sentinel" in text and not re.search("[\x00-\x08\x0e-\x1f\uffff]", text))


@NEEDS_LATEX
def test_any_text_compiles_with_pdflatex():
    every_latin_letter = Table("", (), tuple(("".join(map(chr, range(at, at + 16))),) for at in range(32, 0x250, 16)))
    documents = [*map(awkward_document, range(8)), of_parts(every_latin_letter)]
    _, text = compiled("\\clearpage\n".join(map(latex, documents)))
    assert text.count("Sentinel") == 8


def test_a_code_that_is_no_character_is_shown_and_keeps_two_names_apart():
    cells = cells_of(excel(of_parts(Table("", (), (("Ana\uffff", "Ana"),)))))
    assert {"Ana\ufffd", "Ana"} <= {cell.value for cell in cells}


def test_text_that_excel_would_read_as_a_code_is_escaped():
    with zipfile.ZipFile(io.BytesIO(excel(of_parts(Paragraph("a_x0041_b"))))) as archive:
        assert any(b"a_x005F_x0041_b" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("letter", ["q", "访", "😀"])
def test_text_beyond_the_limit_of_a_cell_goes_on_below(letter):
    long = letter * 40_000
    cells = cells_of(excel(of_parts(Paragraph(long), Table("", (long,), ((long,),)))))
    pieces = [cell.value for cell in cells if letter in str(cell.value)]
    assert "".join(pieces) == long * 3
    assert max(len(piece.encode("utf-16-le")) // 2 for piece in pieces) <= 32_767


def test_the_name_of_a_sheet_is_within_excels_limit():
    document = Document("T", "", "", (Section("😀" * 40, ()), Section("😀" * 41, ())))
    names = openpyxl.load_workbook(io.BytesIO(excel(document))).sheetnames
    assert len(set(names)) == 2
    assert max(len(name.encode("utf-16-le")) // 2 for name in names) <= 31


LONG_AND_WIDE = of_parts(
    Table("Long", ("Rater", "Reason"), (("Ana", "quince " * 1200), ("Ben", "z" * 8000), ("Cy", "last"))),
    Table("Wide", ("Rater", *(f"Col{n:02}" for n in range(40))), (("Dee", *["0.54 (0.33 to 0.71)"] * 40),)),
)


def test_a_pdf_keeps_all_of_a_long_cell_a_long_word_and_a_wide_table():
    pages = pages_of(LONG_AND_WIDE)
    text = " ".join(pages)
    assert (text.count("quince"), text.count("z"), text.count("0.54 (0.33 to 0.71)")) == (1200, 8000, 40)
    assert all("Reason" in page for page in pages if "zz" in page or "quince" in page)
    assert text.count("Dee") == text.count("further columns") + 1 > 2


@NEEDS_LATEX
def test_latex_keeps_all_of_a_long_cell_a_long_word_and_a_wide_table_within_the_page():
    log, text = compiled(latex(LONG_AND_WIDE))
    assert (text.count("quince"), text.count("z"), text.count("Col")) == (1200, 8000, 40)
    assert "Overfull" not in log
    assert "Float too large" not in log


def test_a_terminals_columns_line_up_beside_chinese_and_hold_no_escape():
    table = Table("", (), (("访谈", "1"), ("a\x1b", "2"), ("abcde", "3")))
    assert plain_text(table).splitlines() == ["访谈   1", "a\ufffd     2", "abcde  3"]

"""A document as an A4 PDF, in fonts that it carries itself."""

import io
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import matplotlib
from reportlab import platypus
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from earwitness.domain.colours import LIGHT
from earwitness.domain.document import Document, Excerpt, Figure, Paragraph, Part, Table, Verbatim

_MARGIN = 50
_PADDING = 7
_UNBROKEN_ROWS = 15
_WIDTH = A4[0] - 2 * _MARGIN
_HEIGHT = A4[1] - 2 * _MARGIN
_PLAIN = "DejaVuSans"
_BOLD = "DejaVuSans-Bold"
_LOST = "Some text is in a script that this PDF cannot set, and is shown as □. The HTML report has all of it."


@cache
def _characters() -> frozenset[int]:
    """Loads the fonts, and says what they can draw."""
    fonts = [TTFont(name, Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")) for name in (_PLAIN, _BOLD)]
    for font in fonts:
        pdfmetrics.registerFont(font)
    # Right-to-left letters would come out reversed and unjoined.
    return frozenset(c for c in fonts[0].face.charToGlyph if unicodedata.bidirectional(chr(c)) not in ("R", "AL"))


def _style(size: float, font: str = _PLAIN, colour: str = LIGHT.ink, **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        "", None, fontName=font, fontSize=size, leading=size * 1.42, textColor=HexColor(colour), **more
    )


_BODY = _style(8.5, spaceAfter=6)
_SMALL = _style(8, colour=LIGHT.muted, spaceAfter=10)
_CAUTION = _style(
    8.5, backColor=LIGHT.caution_tint, borderPadding=5, leftIndent=5, rightIndent=5, spaceBefore=12, spaceAfter=13
)
_HEADINGS = {1: _style(14, _BOLD, spaceBefore=18, spaceAfter=6), 2: _style(10.5, _BOLD, spaceBefore=12, spaceAfter=5)}


class _Story:
    def __init__(self) -> None:
        self.has_lost_text = False
        self._numbers = Counter[str]()

    def _numbered(self, kind: str, caption: str) -> str:
        self._numbers[kind] += 1
        return f"{kind} {self._numbers[kind]}. {caption}"

    def drawable(self, text: str) -> str:
        shown = [c for c in unicodedata.normalize("NFC", text) if c.isspace() or unicodedata.category(c)[0] != "C"]
        drawn = [c if c.isspace() or ord(c) in _characters() else "□" for c in shown]
        self.has_lost_text |= drawn != shown
        return "".join(drawn)

    def text(self, text: str, style: ParagraphStyle = _BODY) -> platypus.Paragraph:
        return platypus.Paragraph(escape(self.drawable(text)).replace("\n", "<br/>"), style)

    def blocks(self, part: Part) -> list[platypus.Flowable]:
        if isinstance(part, Paragraph):
            return [self.text(part.text, _CAUTION if part.caution else _BODY)]
        if isinstance(part, Figure):
            scale = min(_WIDTH / part.drawing.width, (_HEIGHT - 110) / part.drawing.height)
            image = platypus.Image(
                io.BytesIO(part.drawing.png()), part.drawing.width * scale, part.drawing.height * scale
            )
            return [platypus.Spacer(0, 5), image, self.text(self._numbered("Figure", part.caption), _SMALL)]
        if isinstance(part, Excerpt):
            quote = _style(8.5, leftIndent=10, spaceAfter=1)
            answers = _style(8, colour=LIGHT.people, leftIndent=10, spaceAfter=7)
            return [self.text(f"“{part.line}”", quote), self.text(part.answers, answers)]
        if isinstance(part, Verbatim):
            return [self.text(part.caption, _SMALL), self.text(part.text, _style(7.5, spaceAfter=10))]
        if not part.rows:
            return []
        bold = _style(8.5, _BOLD, spaceBefore=4, spaceAfter=2)
        caption = [self.text(self._numbered("Table", part.caption), bold)] if part.caption else []
        return [*caption, self._table(part), platypus.Spacer(0, 11)]

    def _table(self, table: Table) -> platypus.Flowable:
        rows = table.rows_with_header
        size, widths = _fit(table)
        plain = _style(size)
        heading = _style(size, colour=LIGHT.muted)

        def paragraph(text: str, x: int, y: int) -> platypus.Paragraph:
            is_heading = y == 0 if table.header else x == 0
            return self.text(text, heading if is_heading else plain)

        cells = []
        for y, row in enumerate(rows):
            cells.append([paragraph(cell, x, y) for x, cell in enumerate(row)])
        every = (0, 0), (-1, -1)
        rules: list[Any] = [("LINEBELOW", *every, 0.5, LIGHT.line), ("VALIGN", *every, "TOP"), ("FONT", *every, _PLAIN)]
        rules += [("LEFTPADDING", *every, 0), ("RIGHTPADDING", *every, _PADDING - 1)]
        return platypus.Table(cells, widths, style=rules, repeatRows=int(bool(table.header)), splitInRow=len(rows) < 3)


def _fit(table: Table) -> tuple[float, list[float]]:
    """Returns the size of type and the columns' widths.

    It is the largest type in which only headings wrap. Failing that, the widest columns give way.
    """

    def width(texts: Sequence[str], size: float) -> float:
        return max((pdfmetrics.stringWidth(text, _PLAIN, size) for text in texts), default=0) + _PADDING

    heads = table.header or ("",) * len(table.rows[0])
    columns = [[*head.split(), *cells] for head, *cells in zip(heads, *table.rows, strict=True)]
    sizes = (8, 7.5, 7, 6.5) if table.header else (8,)
    for size in sizes:
        wanted = [width(column, size) for column in columns]
        if sum(wanted) <= _WIDTH:
            break
    cap = _WIDTH
    while sum(min(each, cap) for each in wanted) > _WIDTH:
        cap -= 1
    widths = [min(each, cap) for each in wanted]
    return size, [each + (_WIDTH - sum(widths)) / len(widths) for each in widths]


def _flowables(document: Document, story: _Story) -> Iterator[platypus.Flowable]:
    waiting: list[platypus.Flowable] = []  # A heading, and a short line under it, stay with what follows them.
    for section in document.sections:
        if section.new_page:
            yield platypus.PageBreak()
        waiting.append(story.text(section.title, _HEADINGS[section.level]))
        if section is document.sections[-1]:  # The references are not split for the sake of a few lines.
            for part in section.parts:
                waiting += story.blocks(part)
            yield platypus.KeepTogether(waiting)
            return
        for part in section.parts:
            blocks = [*waiting, *story.blocks(part)]
            waiting = []
            if part is section.parts[0] and section.level == 1 and isinstance(part, Paragraph) and len(part.text) < 200:
                waiting = blocks
            elif isinstance(part, Verbatim) or (isinstance(part, Table) and len(part.rows) > _UNBROKEN_ROWS):
                yield from (platypus.CondPageBreak(140), *blocks)
            elif blocks:
                yield platypus.KeepTogether(blocks)


def pdf(document: Document) -> bytes:
    """Returns the file. It carries a caution if its fonts cannot set some of the text."""
    _characters()
    story = _Story()
    stream = io.BytesIO()
    top = [story.text(document.title, _style(20, _BOLD)), story.text(document.subtitle, _SMALL)]
    body = list(_flowables(document, story))
    lost = _LOST if story.has_lost_text else ""
    notices = [story.text(text, _CAUTION) for text in (document.notice, lost) if text]

    def footer(canvas: Canvas, _: object) -> None:
        canvas.setFont(_PLAIN, 7.5)
        canvas.setFillColor(LIGHT.muted)
        canvas.drawString(_MARGIN, 28, story.drawable(" ".join(document.title.split())[:70]))
        canvas.drawRightString(A4[0] - _MARGIN, 28, str(canvas.getPageNumber()))

    frame = platypus.Frame(_MARGIN, _MARGIN, _WIDTH, _HEIGHT, 0, 0, 0, 0)
    pages = [platypus.PageTemplate(frames=[frame], onPage=footer)]
    about: dict[str, Any] = {"title": document.title, "author": "", "creator": "Earwitness", "initialFontName": _PLAIN}
    platypus.BaseDocTemplate(stream, pagesize=A4, pageTemplates=pages, **about).build([*top, *notices, *body])
    return stream.getvalue()

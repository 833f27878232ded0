"""A document as an A4 PDF, in fonts that it carries itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

from earwitness.domain.characters import one_line
from earwitness.domain.colours import LIGHT
from earwitness.domain.document import Document, Excerpt, Figure, Paragraph, Part, Section, Table, Verbatim
from earwitness.domain.words import shortened
from earwitness.reports import pdf_pages
from earwitness.reports.drawing import Drawing, drawing_settings
from earwitness.reports.pdf_pages import HEIGHT, WIDTH, Bookmark, Box, Strip
from earwitness.reports.pdf_text import Setter, Style

_LOST = (
    "This computer has no font for some of the characters in this report, which are shown as □. "
    "Install a font for their script, or use the HTML report, which has all of them."
)
_TITLE = Style(17, is_bold=True)
_HEADINGS = {1: Style(12, is_bold=True), 2: Style(9.5, is_bold=True)}
_BODY = Style(8.5)
_CAPTION = Style(8, is_bold=True)
_SMALL = Style(7.5, LIGHT.muted)
_ANSWERS = Style(7.5, LIGHT.people)
_VERBATIM = Style(7.5)
_INDENT = 8
_SHORT_LEAD = 2  # A paragraph of no more lines than this, under a heading, stays with what it introduces.
_UNBROKEN_LINES = 8


def pdf(document: Document) -> bytes:
    """Returns the file. It carries a caution if this computer's fonts cannot set some of the text."""
    with drawing_settings():
        story = _Story()
        top = [*story.text(document.title, _TITLE), *story.text(document.subtitle, _SMALL, above=1)]
        if document.notice:
            top += story.caution(document.notice)
        body = []
        for section in document.sections:
            body += story.section(section, is_last=section is document.sections[-1])
        if story.has_lost_text:
            top += story.caution(_LOST)
        pages = pdf_pages.paginated([*top, *body])
        title = shortened(one_line(document.title), 200)
        footers = [story.footer(title, f"Page {number} of {len(pages)}") for number in range(1, len(pages) + 1)]
        return pdf_pages.written(pages, footers, title)


class _Story(Setter):
    """Turns the parts of one document into strips, and numbers its tables and figures."""

    def __init__(self) -> None:
        super().__init__()
        self._numbers = Counter[str]()

    def text(self, text: str, style: Style, above: float = 0, indent: float = 0) -> list[Strip]:
        strips = self.paragraph(text, style, indent, WIDTH - 2 * indent)
        strips[0].space_above = above
        return strips

    def caution(self, text: str) -> list[Strip]:
        strips = [Strip(2.5, space_above=5, stays_with_next=True), *self.text(text, _BODY, indent=_INDENT)]
        strips[-1].height += 3
        for strip in strips:  # Each overlaps the next a little, so that no seam shows.
            strip.boxes.append(Box(0, 0, WIDTH, strip.height + 0.3, LIGHT.caution_tint))
            strip.boxes.append(Box(0, 0, 1.5, strip.height + 0.3, LIGHT.caution))
        return strips

    def footer(self, title: str, page: str) -> Strip:
        name = self.lines(title, _SMALL, 0, WIDTH - 90)[0]
        return Strip(_SMALL.leading, [*name, *self.lines(page, _SMALL, 0, WIDTH, to_right=True)[0]])

    def section(self, section: Section, is_last: bool) -> list[Strip]:
        heading = self.text(section.title, _HEADINGS[section.level], above=13 if section.level == 1 else 9)
        heading[0].starts_page = section.new_page
        heading[0].bookmark = Bookmark(shortened(one_line(section.title), 100), section.level)
        strips = _joined(heading)
        for number, part in enumerate(section.parts):
            own = list(self._part(part))
            if number == 0 and isinstance(part, Paragraph) and len(own) <= _SHORT_LEAD:
                is_a_lead = len(section.parts) > 1 or (section.level == 1 and not is_last)
                own[-1].stays_with_next = is_a_lead
            strips += own
        return strips

    def _part(self, part: Part) -> Iterator[Strip]:
        if isinstance(part, Paragraph):
            yield from self.caution(part.text) if part.caution else self.text(part.text, _BODY, above=4)
        elif isinstance(part, Figure):
            yield from self._figure(part)
        elif isinstance(part, Excerpt):
            yield from self._excerpt(part)
        elif isinstance(part, Verbatim):
            yield from _joined(self.text(part.caption, _SMALL, above=6))
            yield from self.text(part.text.expandtabs(4), _VERBATIM, above=2, indent=_INDENT)
        elif part.rows:
            yield from self._captioned(part)

    def _numbered(self, kind: str) -> str:
        self._numbers[kind] += 1
        return f"{kind} {self._numbers[kind]}"

    def _figure(self, figure: Figure) -> list[Strip]:
        chart = cast(Drawing, figure.drawing)
        self.has_lost_text |= chart.has_lost_text
        scale = min(WIDTH / chart.width, (HEIGHT - 110) / chart.height)
        picture = Strip(chart.height * scale, chart=chart, space_above=6, stays_with_next=True)
        return [picture, *self.text(f"{self._numbered('Figure')}. {figure.caption}", _SMALL, above=2)]

    def _excerpt(self, excerpt: Excerpt) -> list[Strip]:
        quotation = self.text(f"“{excerpt.line}”", _BODY, above=6, indent=_INDENT)
        strips = [*quotation, *self.text(excerpt.answers, _ANSWERS, indent=_INDENT)]
        _joined(strips[:-1] if len(strips) <= _UNBROKEN_LINES else quotation[-1:])
        for strip in strips:
            strip.boxes.append(Box(0, 0, 1.5, strip.height + 0.3, LIGHT.line))
        return strips

    def _captioned(self, table: Table) -> Iterator[Strip]:
        name = self._numbered("Table") if table.caption else ""
        for number, strips in enumerate(self.table(table)):
            strips[0].space_above = 6
            if number:
                yield from _joined(self.text(f"{name or 'The table above'}, further columns", _SMALL, above=8))
                strips[0].space_above = 2
            elif name:
                yield from _joined(self.text(f"{name}. {table.caption}", _CAPTION, above=8))
                strips[0].space_above = 2
            yield from strips[:-1]
            strips[-1].height += 2
            yield strips[-1]


def _joined(strips: Sequence[Strip]) -> list[Strip]:
    """Keeps the strips on one page with whatever follows them."""
    for strip in strips:
        strip.stays_with_next = True
    return list(strips)

"""Laying strips of text, rules and charts down A4 pages, and writing the pages as a PDF. Lengths are in points."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from pypdf import PdfWriter
from pypdf.generic import Fit

from earwitness.reports import fonts
from earwitness.reports.drawing import Drawing

_PAGE_WIDTH = 595.28
_PAGE_HEIGHT = 841.89
_MARGIN = 48
_FOOTER_TOP = _PAGE_HEIGHT - 36
WIDTH = _PAGE_WIDTH - 2 * _MARGIN
HEIGHT = _PAGE_HEIGHT - 2 * _MARGIN


class Words(NamedTuple):
    """Text on one line. Its place is measured from the top left of its strip."""

    x: float
    baseline: float
    text: str
    face: fonts.Face
    size: float
    colour: str


class Box(NamedTuple):
    """A filled rectangle: a rule, a bar or a tint."""

    x: float
    y: float
    width: float
    height: float
    colour: str


class Bookmark(NamedTuple):
    title: str
    level: int


@dataclass
class Strip:
    """A slice across the page that is never split, such as one line of a paragraph or of a table."""

    height: float
    words: list[Words] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    chart: Drawing | None = None  # scaled to the strip's height
    space_above: float = 0  # left out at the top of a page
    stays_with_next: bool = False
    starts_page: bool = False
    header: Sequence["Strip"] = ()  # repeated above it, if a page starts with it
    bookmark: Bookmark | None = None


class Placed(NamedTuple):
    top: float
    strip: Strip


def paginated(strips: Sequence[Strip]) -> list[list[Placed]]:
    """Places the strips on pages. Those that stay together are parted only if no page could hold them."""
    pages: list[list[Placed]] = [[]]
    used = 0.0
    for group in _groups(strips):
        needed = sum(strip.space_above + strip.height for strip in group)
        for strip in group:
            is_first = strip is group[0]
            wanted = needed if is_first and needed <= HEIGHT else strip.space_above + strip.height
            if pages[-1] and (strip.starts_page or used + wanted > HEIGHT):
                pages.append([])
                used = 0
                for repeated in strip.header:
                    pages[-1].append(Placed(_MARGIN + used, repeated))
                    used += repeated.height
            elif pages[-1]:
                used += strip.space_above
            pages[-1].append(Placed(_MARGIN + used, strip))
            used += strip.height
    return pages


def _groups(strips: Sequence[Strip]) -> Iterator[list[Strip]]:
    group: list[Strip] = []
    for strip in strips:
        if group and (strip.starts_page or not group[-1].stays_with_next):
            yield group
            group = []
        group.append(strip)
    if group:
        yield group


def written(pages: Sequence[Sequence[Placed]], footers: Sequence[Strip], title: str) -> bytes:
    """Returns the pages as a PDF, which carries its fonts and has a bookmark for each heading."""
    figures = []
    faces = set()
    for page, footer in zip(pages, footers, strict=True):
        figure = Figure(figsize=(_PAGE_WIDTH / 72, _PAGE_HEIGHT / 72), dpi=72)
        for order, placed in enumerate([*page, Placed(_FOOTER_TOP, footer)]):
            faces |= _add(figure, placed, order)
        figures.append(figure)
    # matplotlib embeds any font correctly as Type 3, but journals prefer TrueType.
    kind = 42 if all(map(fonts.is_truetype, faces)) else 3
    stream = io.BytesIO()
    about = {"Title": title, "Creator": "Earwitness", "CreationDate": None}
    with matplotlib.rc_context({"pdf.fonttype": kind}), PdfPages(stream, metadata=about) as file:
        for figure in figures:
            file.savefig(figure)
    return _with_bookmarks(stream, pages)


def _add(figure: Figure, placed: Placed, order: int) -> set[fonts.Face]:
    """Adds a strip to a page, and returns the fonts that it uses. Text is drawn in the order in which it is read."""
    strip = placed.strip
    if not strip.chart:
        figure.add_artist(_StripArtist(placed)).set_zorder(order)
        return {words.face for words in strip.words}
    scale = strip.height / strip.chart.height
    bottom = 1 - (placed.top + strip.height) / _PAGE_HEIGHT
    box = (_MARGIN / _PAGE_WIDTH, bottom, strip.chart.width * scale / _PAGE_WIDTH, strip.height / _PAGE_HEIGHT)
    labels = strip.chart.draw_on(figure.add_axes(box, zorder=order), scale)
    return {label.face for label in labels}


class _StripArtist(Artist):
    """Draws straight to the renderer, since matplotlib's own artists would lay out each line again."""

    def __init__(self, placed: Placed) -> None:
        super().__init__()
        self._placed = placed

    def draw(self, renderer: RendererBase) -> None:
        top = _PAGE_HEIGHT - self._placed.top
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        for box in self._placed.strip.boxes:
            place = Affine2D().scale(box.width, -box.height).translate(_MARGIN + box.x, top - box.y)
            renderer.draw_path(pen, Path.unit_rectangle(), place, to_rgb(box.colour))
        for words in self._placed.strip.words:
            pen.set_foreground(words.colour)
            font = fonts.properties(words.face, words.size)
            renderer.draw_text(pen, _MARGIN + words.x, top - words.baseline, words.text, font, 0)
        pen.restore()


def _with_bookmarks(plain: io.BytesIO, pages: Sequence[Sequence[Placed]]) -> bytes:
    writer = PdfWriter(clone_from=plain)
    main = None
    for number, page in enumerate(pages):
        for top, strip in page:
            if strip.bookmark:
                parent = main if strip.bookmark.level > 1 else None
                place = Fit.xyz(top=_PAGE_HEIGHT - top + 8)
                entry = writer.add_outline_item(
                    title=strip.bookmark.title, page_number=number, parent=parent, fit=place, is_open=False
                )
                main = parent or entry
    stream = io.BytesIO()
    writer.write(stream)
    return stream.getvalue()

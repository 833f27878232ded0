"""HTML, Word, PDF and Markdown, as lines and tables."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.reading import Notes
from earwitness.domain.words import listed
from earwitness.formats import limits
from earwitness.formats.source import Source
from earwitness.formats.transcripts.lines import Line, plain_lines

Cells = list[list[str]]
Page = list[Line | Cells]

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PAGE_NUMBER = re.compile(r"[-– ]{0,2}(page )?\d{1,4}( ?(of|/) ?\d{1,4})?[-– ]{0,2}", re.IGNORECASE)


def _paragraph(runs: list[tuple[str, bool]], heading: bool = False, numbered: bool = False) -> Iterator[Line]:
    """Runs of text, each bold or not, as lines."""
    pieces: list[list[tuple[str, bool]]] = [[]]
    for text, bold in runs:
        first, *more = text.split("\n")
        pieces[-1].append((first, bold))
        pieces += [[(part, bold)] for part in more]
    gap = True
    for piece in pieces:
        text = "".join(part for part, _ in piece).replace("\xa0", " ").strip()
        plain = next((i for i, (part, bold) in enumerate(piece) if not bold and part.strip()), len(piece))
        lead = len("".join(part for part, _ in piece[:plain]).strip())
        if not lead and not heading and not numbered:
            yield from (line._replace(gap=gap) for line in plain_lines(text))
        elif text:
            yield Line(text, gap, lead, heading, numbered and gap)
        gap = not text


def text_page(text: str, markdown: bool) -> Page:
    page: Page = []
    for line in plain_lines(text, markdown):
        if not (line.text.startswith("|") and line.text.endswith("|") and line.text.count("|") > 2):
            page.append(line)
        elif line.text.strip("|-: "):
            if not page or isinstance(page[-1], Line) or line.gap:
                page.append([])
            page[-1].append([cell.strip(" *") for cell in line.text[1:-1].split("|")])  # type: ignore[union-attr]
    return page


class _HtmlReader:
    """Receives the parser's events."""

    _BLOCKS = frozenset(
        [
            "p",
            "div",
            "li",
            "dt",
            "dd",
            "blockquote",
            "section",
            "article",
            "pre",
            "hr",
            "ul",
            "ol",
            "caption",
            "header",
            "h1",
            "h2",
            "h3",
            "h4",
            "h5",
            "h6",
        ]
    )
    _UNSEEN = frozenset(["script", "style", "head", "nav", "aside", "footer", "noscript", "template", "button", "svg"])

    def __init__(self) -> None:
        self.page: Page = []
        self._runs: list[tuple[str, bool]] = []
        self._open: list[tuple[str, bool]] = []  # each tag, and whether it sets its text apart
        self._inside: Counter[str] = Counter()
        self._unseen = self._bold = 0
        self._tables: list[list[list[Page]]] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in self._BLOCKS or tag in ("table", "td", "th"):
            self._flush()
        look = f"{attributes.get('class', '')} {attributes.get('style', '')}".lower()
        bold = tag in ("b", "strong", "dt", "cite") or (
            tag == "span" and bool(re.search("speaker|weight: ?(bold|700)", look))
        )
        self._open.append((tag, bold))
        self._count(tag, bold, 1)
        if tag in ("br", "time"):
            self._runs.append(("\n", False))
        elif tag == "table":
            self._tables.append([])
        elif self._tables and tag in ("tr", "td", "th"):
            if tag == "tr" or not self._tables[-1]:
                self._tables[-1].append([])
            if tag != "tr":
                self._tables[-1][-1].append([])

    def end(self, tag: str) -> None:
        if tag in self._BLOCKS or tag in ("table", "td", "th"):
            self._flush()
        if self._open:
            self._count(*self._open.pop(), -1)
        if tag == "table" and self._tables:
            rows = self._tables.pop()
            self._target.extend(_table(rows))

    def data(self, text: str) -> None:
        if not self._unseen:
            self._runs.append((text if self._inside["pre"] else re.sub(r"[ \t\r\n]+", " ", text), self._bold > 0))

    def close(self) -> Page:
        self._flush()
        return self.page

    @property
    def _target(self) -> Page:
        return self._tables[-1][-1][-1] if self._tables and self._tables[-1] and self._tables[-1][-1] else self.page

    def _count(self, tag: str, bold: bool, step: int) -> None:
        self._inside["heading" if re.fullmatch("h[1-6]", tag) else tag] += step
        self._unseen += step * (tag in self._UNSEEN)
        self._bold += step * bold

    def _flush(self) -> None:
        numbered = [tag for tag, _ in self._open[-2:]] == ["ol", "li"] and self._inside["li"] == 1
        self._target.extend(_paragraph(self._runs, self._inside["heading"] > 0, numbered))
        self._runs = []


def _table(rows: list[list[Page]]) -> Page:
    """A table that only lays out the page gives way to what is in it."""
    parts = [part for row in rows for cell in row for part in cell]
    if (
        (len(rows) < 2 and len(parts) > 3)
        or all(len(row) < 2 for row in rows)
        or not all(isinstance(p, Line) for p in parts)
    ):
        return parts
    return [[["\n".join(line.text for line in cell if isinstance(line, Line)) for cell in row] for row in rows]]


def html_page(text: str) -> Page:
    from lxml import etree

    reader = _HtmlReader()
    with limits.parsing("HTML"):
        parser = etree.HTMLParser(target=reader, encoding="utf-8", no_network=True, huge_tree=True)  # type: ignore[arg-type]
        etree.fromstring(text.encode(), parser)
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        raise InputError("its HTML is nested over the parser's limit, or is too damaged to read whole.")
    return reader.page


def word_page(source: Source) -> Page:
    import docx

    limits.check_size(source.size, limits.WHOLE_BYTES)
    with limits.parsing("a Word document"):
        document = docx.Document(io.BytesIO(source.read()))
        styles = {style.style_id: (style.name or "").lower() for style in document.styles}
        return list(_word_blocks(document.element.body, styles))


def _word_children(parent: Any, *tags: str) -> Iterator[Any]:
    """Also those inside content controls, links and tracked insertions, which python-docx's own text leaves out."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in (f"{_W}del", f"{_W}moveFrom"):
            yield from _word_children(child, *tags)


def _word_blocks(parent: Any, styles: Mapping[str, str]) -> Iterator[Line | Cells]:
    for block in _word_children(parent, f"{_W}p", f"{_W}tbl"):
        if block.tag == f"{_W}tbl":
            rows = _word_children(block, f"{_W}tr")
            yield from _table([[list(_word_blocks(c, styles)) for c in _word_children(row, f"{_W}tc")] for row in rows])
            continue
        style, runs = styles.get(block.style, ""), []
        for run in _word_children(block, f"{_W}r"):
            marks = (run.find(f"{_W}rPr/{_W}{tag}") for tag in "bi")
            runs.append(
                (run.text, any(m is not None and m.val for m in marks) or "strong" in styles.get(run.style, ""))
            )
        level = block.find(f"{_W}pPr/{_W}numPr/{_W}ilvl")
        is_listed = style == "list number" or (level is not None and level.val == 0 and "bullet" not in style)
        yield from _paragraph(runs, style.startswith(("heading", "title", "subtitle")), is_listed)


def pdf_page(source: Source, notes: Notes) -> Page:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    limits.check_size(source.size, limits.WHOLE_BYTES)
    with limits.parsing("a PDF"):
        reader = pypdf.PdfReader(io.BytesIO(source.read()))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError("this PDF is protected by a password. Save a copy without one.")
        texts = [page.extract_text().encode(errors="replace").decode() for page in reader.pages]
    pages = _without_margins([[line for line in text.splitlines() if line.strip()] for text in texts])
    blank = [number for number, lines in enumerate(pages, 1) if not lines]
    if len(blank) * 2 > len(pages) or not pages:
        raise InputError("this PDF has no text: it looks scanned. Run text recognition (OCR) on it first.")
    if blank:
        notes.warn(f"no text was found on page {listed(blank)}. If that is scanned, its words are missing.")
    return [*plain_lines("\n".join(line for lines in pages for line in lines).translate(_LIGATURES))]


_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Drops page numbers, and running heads: lines that stand at the edge of every page and nowhere else."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    def edges(lines: list[str]) -> set[int]:
        return {0, 1, len(lines) - 2, len(lines) - 1} & set(range(len(lines)))

    at_edge = Counter(found for lines in pages for found in {shape(lines[i]) for i in edges(lines)})
    anywhere = Counter(shape(line) for lines in pages for line in lines)
    running = {
        s
        for s, n in at_edge.items()
        if n == anywhere[s] and n >= max(2, len(pages) - (len(pages) > 3)) and not s.endswith((".", "?", "!"))
    }
    return [
        [
            line
            for i, line in enumerate(lines)
            if i not in edge or not (shape(line) in running or _PAGE_NUMBER.fullmatch(line.strip()))
        ]
        for lines, edge in zip(pages, map(edges, pages), strict=True)
    ]

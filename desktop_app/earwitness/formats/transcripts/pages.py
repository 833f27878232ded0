"""A document of any kind as lines and tables, and plain text and Markdown as such a page."""

from collections.abc import Iterator
from itertools import chain

from earwitness.formats.transcripts.lines import Line, plain_lines

Cells = list[list[str]]
Page = list[Line | Cells]


def paragraph_lines(runs: list[tuple[str, bool]], heading: bool = False, numbered: bool = False) -> Iterator[Line]:
    """Turns a paragraph's runs of text, each bold or not, into lines."""
    pieces: list[list[tuple[str, bool]]] = [[]]
    for text, bold in runs:
        first, *more = text.split("\n")
        pieces[-1].append((first, bold))
        pieces += [[(part, bold)] for part in more]
    gap = True
    for piece in pieces:
        text = "".join(part for part, _ in piece).replace("\xa0", " ").strip()
        lead = len(_bold_start(piece))
        if not lead and not heading and not numbered:
            yield from (line._replace(gap=gap) for line in plain_lines(text))
        elif text:
            yield Line(text, gap, lead, heading, numbered and gap)
        gap = not text


def _bold_start(runs: list[tuple[str, bool]]) -> str:
    start = []
    for text, bold in runs:
        if not bold and text.strip():
            break
        start.append(text)
    return "".join(start).strip()


def text_page(text: str, markdown: bool) -> Page:
    """Reads plain text or Markdown, with rows such as `| a | b |` gathered into tables."""
    page: Page = []
    table: Cells = []
    for line in plain_lines(text, markdown):
        is_row = line.text.startswith("|") and line.text.endswith("|") and line.text.count("|") > 2
        if not is_row:
            page.append(line)
        elif line.text.strip("|-: "):
            if not page or page[-1] is not table or line.gap:
                table = []
                page.append(table)
            table.append([cell.strip(" *") for cell in line.text[1:-1].split("|")])
    return page


def table_or_layout(rows: list[list[Page]]) -> Page:
    """Returns a table as its cells' text. One that only lays out the page gives way to what is in it."""
    parts: Page = []
    for row in rows:
        for cell in row:
            parts += cell
    is_one_long_row = len(rows) < 2 and len(parts) > 3
    is_one_column = all(len(row) < 2 for row in rows)
    holds_tables = not all(isinstance(part, Line) for part in parts)
    if is_one_long_row or is_one_column or holds_tables:
        return parts
    table = [list(map(_cell_text, row)) for row in rows]
    return [table]


def texts_of(page: Page) -> list[str]:
    """Returns the text of every line and cell."""
    texts = []
    for part in page:
        if isinstance(part, Line):
            texts.append(part.text)
        else:
            texts += chain.from_iterable(part)
    return texts


def _cell_text(cell: Page) -> str:
    return "\n".join(line.text for line in cell if isinstance(line, Line))

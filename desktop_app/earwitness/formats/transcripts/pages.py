"""A document of any kind as lines and tables, and plain text and Markdown as such a page."""

from collections.abc import Iterator

from earwitness.formats.transcripts.lines import Line, plain_lines

Cells = list[list[str]]
Page = list[Line | Cells]


def paragraph_lines(runs: list[tuple[str, bool]], heading: bool = False, numbered: bool = False) -> Iterator[Line]:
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


def table_or_layout(rows: list[list[Page]]) -> Page:
    """A table that only lays out the page gives way to what is in it."""
    parts = [part for row in rows for cell in row for part in cell]
    if (
        (len(rows) < 2 and len(parts) > 3)
        or all(len(row) < 2 for row in rows)
        or not all(isinstance(p, Line) for p in parts)
    ):
        return parts
    return [[["\n".join(line.text for line in cell if isinstance(line, Line)) for cell in row] for row in rows]]

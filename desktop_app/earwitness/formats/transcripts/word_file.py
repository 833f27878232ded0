"""A Word document as lines and tables."""

import io
from collections.abc import Iterator, Mapping
from typing import Any

from earwitness.formats import limits
from earwitness.formats.source import Source
from earwitness.formats.transcripts.lines import Line
from earwitness.formats.transcripts.pages import Cells, Page, paragraph_lines, table_or_layout

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def word_page(source: Source) -> Page:
    """Returns a Word document's paragraphs and tables, with tracked changes accepted."""
    import docx

    limits.check_size(source.size, limits.WHOLE_BYTES)
    with limits.parsing("a Word document"):
        document = docx.Document(io.BytesIO(source.read()))
        styles = {style.style_id: (style.name or "").lower() for style in document.styles}
        return list(_word_blocks(document.element.body, styles))


def _word_children(parent: Any, *tags: str) -> Iterator[Any]:
    """Yields the elements with these tags.

    That includes those inside content controls, links and tracked insertions, which python-docx's own text leaves out.
    """
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in (f"{_W}del", f"{_W}moveFrom"):
            yield from _word_children(child, *tags)


def _word_blocks(parent: Any, styles: Mapping[str, str]) -> Iterator[Line | Cells]:
    for block in _word_children(parent, f"{_W}p", f"{_W}tbl"):
        if block.tag == f"{_W}tbl":
            rows = [_word_cells(row, styles) for row in _word_children(block, f"{_W}tr")]
            yield from table_or_layout(rows)
            continue
        style = styles.get(block.style, "")
        runs = [(run.text, _is_set_apart(run, styles)) for run in _word_children(block, f"{_W}r")]
        level = block.find(f"{_W}pPr/{_W}numPr/{_W}ilvl")
        is_listed = style == "list number" or (level is not None and level.val == 0 and "bullet" not in style)
        yield from paragraph_lines(runs, style.startswith(("heading", "title", "subtitle")), is_listed)


def _word_cells(row: Any, styles: Mapping[str, str]) -> list[Page]:
    return [list(_word_blocks(cell, styles)) for cell in _word_children(row, f"{_W}tc")]


def _is_set_apart(run: Any, styles: Mapping[str, str]) -> bool:
    """Whether a run of text is bold or italic."""
    for tag in ("b", "i"):
        mark = run.find(f"{_W}rPr/{_W}{tag}")
        if mark is not None and mark.val:
            return True
    return "strong" in styles.get(run.style, "")

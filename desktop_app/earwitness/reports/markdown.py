"""A document's paragraphs, tables and quotations as Markdown."""

import re
from collections.abc import Iterator, Sequence

from earwitness.domain.characters import one_line
from earwitness.domain.document import Document, Excerpt, Paragraph, Table

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]|^[#+=-]")
_NUMBERED = re.compile(r"^(\d+)([.)] )")


def _text(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def _table(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(_text, cells))} |"

    header = table.header or ("",) * len(table.rows[0])
    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, table.rows)])


def _blocks(document: Document) -> Iterator[str]:
    yield from (f"# {_text(document.title)}", _text(document.subtitle))
    if document.notice:
        yield f"> {_text(document.notice)}"
    for section in document.sections:
        yield f"{'#' * (section.level + 1)} {_text(section.title)}"
        for part in section.parts:
            if isinstance(part, Paragraph):
                yield _text(part.text)
            elif isinstance(part, Table) and part.rows:
                yield from filter(None, [_text(part.caption), _table(part)])
            elif isinstance(part, Excerpt):
                yield f"> “{_text(part.line)}”\n>\n> {_text(part.answers)}"


def markdown(document: Document) -> str:
    """Returns the text. Charts and verbatim text are left out."""
    return "\n\n".join(_blocks(document)) + "\n"

"""A table as aligned text, for a terminal."""

from collections.abc import Iterable

from earwitness.domain.document import Paragraph, Part, Table


def plain_text(table: Table) -> str:
    """Returns the table's rows, with its columns aligned."""
    rows = table.rows_with_header
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def plain_parts(parts: Iterable[Part]) -> str:
    """Returns the paragraphs and the tables with their captions. Other parts are left out."""
    blocks = []
    for part in parts:
        if isinstance(part, Table):
            blocks.append(f"{part.caption}\n{plain_text(part)}".lstrip("\n"))
        elif isinstance(part, Paragraph):
            blocks.append(part.text)
    return "\n\n".join(blocks)

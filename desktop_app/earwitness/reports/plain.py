"""A table as aligned text, for a terminal."""

from collections.abc import Iterable

from earwitness.domain.characters import breadth, legible, one_line
from earwitness.domain.document import Paragraph, Part, Table

_WIDEST = 120  # One longer cell does not push the other rows' cells to the right.


def plain_text(table: Table) -> str:
    """Returns the table's rows, with its columns aligned."""
    rows = [[one_line(cell) for cell in row] for row in table.rows_with_header]
    widths = [min(max(map(breadth, column)), _WIDEST) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [cell + " " * (width - breadth(cell)) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def plain_parts(parts: Iterable[Part]) -> str:
    """Returns the paragraphs and the tables with their captions. Other parts are left out."""
    blocks = []
    for part in parts:
        if isinstance(part, Table):
            blocks.append(f"{part.caption}\n{plain_text(part)}".lstrip("\n"))
        elif isinstance(part, Paragraph):
            blocks.append(part.text)
    return legible("\n\n".join(blocks))

"""A table as aligned text, for a terminal."""

from earwitness.domain.document import Table


def plain_text(table: Table) -> str:
    rows = [table.header, *table.rows] if table.header else table.rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

"""A table as aligned text, for a terminal."""

from collections.abc import Iterable

from earwitness.domain.document import Paragraph, Part, Table


def plain_text(table: Table) -> str:
    rows = [table.header, *table.rows] if table.header else table.rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def plain_parts(parts: Iterable[Part]) -> str:
    return "\n\n".join(
        f"{part.caption}\n{plain_text(part)}".lstrip("\n") if isinstance(part, Table) else part.text
        for part in parts
        if isinstance(part, Table | Paragraph)
    )

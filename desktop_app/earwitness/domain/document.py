"""A report's content, free of any format. Every string is plain text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Protocol, TypeVar

from earwitness.domain.characters import legible
from earwitness.domain.ids import content_hash
from earwitness.domain.studies.blind_view import BlindTurn

REPORT_FORMATS = {
    ".html": "Web page",
    ".pdf": "PDF",
    ".xlsx": "Excel workbook",
    ".json": "JSON",
    ".md": "Markdown",
    ".tex": "LaTeX tables",
    ".svg": "Charts as SVG",
    ".png": "Charts as PNG",
}
Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Paragraph:
    text: str
    caution: bool = False
    links: tuple[str, ...] = ()  # titles of sections, which its text ends by naming

    @property
    def spans(self) -> list[tuple[str, bool]]:
        """Returns its text in pieces, and whether each is a link."""
        rest = self.text
        found: list[tuple[str, bool]] = []
        for title in reversed(self.links):
            rest, _, after = rest.rpartition(title)
            found = [(title, True), (after, False), *found]
        return [(rest, False), *found]


def anchor(title: str) -> str:
    """Returns the name by which a link finds the section with this title."""
    return f"s{content_hash(legible(title))[:10]}"


@dataclass(frozen=True)
class Table:
    caption: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @property
    def rows_with_header(self) -> tuple[tuple[str, ...], ...]:
        """Returns the rows, after the header if there is one."""
        return (self.header, *self.rows) if self.header else self.rows

    def with_columns(self, columns: Sequence[int]) -> "Table":
        """Returns the table with only these columns."""
        header = tuple(self.header[x] for x in columns) if self.header else ()
        return Table(self.caption, header, tuple(tuple(row[x] for x in columns) for row in self.rows))

    def with_cells_split(self, split: Callable[[str], Sequence[str]]) -> "Table":
        """Returns the table with each cell in pieces. Those after the first go in rows of their own, below it."""
        rows: list[tuple[str, ...]] = []
        for row in self.rows:
            rows += zip_longest(*map(split, row), fillvalue="")
        return Table(self.caption, self.header, tuple(rows))

    @staticmethod
    def column_groups(widths: Sequence[float], room: float) -> list[list[int]]:
        """Splits columns of these widths into groups that fit. Each starts with the first, which names the rows."""
        groups = [[0]]
        used = widths[0]
        for column in range(1, len(widths)):
            if len(groups[-1]) > 1 and used + widths[column] > room:
                groups.append([0])
                used = widths[0]
            groups[-1].append(column)
            used += widths[column]
        return groups


class Picture(Protocol):
    """A chart that can be saved in either format. Its size is in pixels."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    def svg(self, font: str = ...) -> str: ...

    def png(self) -> bytes: ...


@dataclass(frozen=True)
class Figure:
    drawing: Picture
    name: str
    caption: str


@dataclass(frozen=True)
class Excerpt:
    """Quoted turns under a line that stands for them."""

    line: str
    answers: str
    turns: tuple[BlindTurn, ...]
    marked_turn: int = 0


@dataclass(frozen=True)
class Verbatim:
    """Text whose line breaks matter, such as a prompt."""

    caption: str
    text: str


Part = Paragraph | Table | Figure | Excerpt | Verbatim


@dataclass(frozen=True)
class Section:
    title: str
    parts: tuple[Part, ...]
    level: int = 1
    new_page: bool = False  # starts a page, in the formats that have pages


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    notice: str
    sections: tuple[Section, ...]

    def each(self, kind: type[Kind]) -> Iterator[tuple[str, Kind]]:
        """Yields the parts of one kind, each with the title of its section."""
        for section in self.sections:
            for part in section.parts:
                if isinstance(part, kind):
                    yield section.title, part


@dataclass(frozen=True)
class ReportOptions:
    by: tuple[str, ...] = ()  # the fields to break the results down by; empty: the usual ones
    anonymous: bool = False
    quotes: bool = True
    appendix: bool = True

"""A report's content, free of any format. Every string is plain text."""

from dataclasses import dataclass

from earwitness.domain.item import BlindTurn


@dataclass(frozen=True)
class Paragraph:
    text: str
    caution: bool = False


@dataclass(frozen=True)
class Table:
    caption: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Figure:
    svg: str
    description: str
    caption: str = ""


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


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    notice: str
    sections: tuple[Section, ...]

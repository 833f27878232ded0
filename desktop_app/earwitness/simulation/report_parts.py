"""What the reports on interviewers, simulated people and exams have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from earwitness.domain.document import Document, Paragraph, Section
from earwitness.domain.estimate import Estimate
from earwitness.reports.plain import plain_parts

Column = TypeVar("Column")
_ABREAST = 3  # columns that fit across a page


def abreast(columns: Sequence[Column]) -> Iterator[Sequence[Column]]:
    """Those of one table at a time."""
    return (columns[start : start + _ABREAST] for start in range(0, len(columns), _ABREAST))


def with_interval(found: Estimate, shown: Callable[[float], str]) -> str:
    if found.value is None:
        return "Not scored"
    if found.low is None or found.high is None:
        return f"{shown(found.value)} (no interval)"
    return f"{shown(found.value)} ({shown(found.low)} to {shown(found.high)})"


def cautions(texts: Iterable[str]) -> tuple[Paragraph, ...]:
    return tuple(Paragraph(text, caution=True) for text in texts)


def filled(sections: Iterable[Section]) -> list[Section]:
    return [section for section in sections if section.parts]


def as_text(headline: str, sections: Iterable[Section]) -> str:
    parts = (part for section in sections for part in (Paragraph(section.title), *section.parts))
    return plain_parts([Paragraph(headline), *parts])


def as_document(title: str, subtitle: str, notice: str, headline: str, sections: Iterable[Section]) -> Document:
    return Document(title, subtitle, notice, (Section("Summary", (Paragraph(headline),)), *sections))

"""A PDF as lines, without its running heads and page numbers."""

import io
import logging
import re
from collections import Counter
from itertools import chain

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Concern, Notes
from earwitness.domain.words import QUESTION_MARKS, count_words, listed
from earwitness.formats import limits
from earwitness.formats.source import Source
from earwitness.formats.transcripts.furniture import without_line_numbers
from earwitness.formats.transcripts.lines import plain_lines
from earwitness.formats.transcripts.pages import Page

_PAGE_NUMBER = re.compile(r"[-– ]{0,2}(page )?\d{1,4}( ?(of|/) ?\d{1,4})?[-– ]{0,2}", re.IGNORECASE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def pdf_page(source: Source, notes: Notes) -> Page:
    """Returns a PDF's lines, and refuses one that is locked or looks scanned."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    limits.check_size(source.size, limits.WHOLE_BYTES)
    with limits.parsing("a PDF"):
        reader = pypdf.PdfReader(io.BytesIO(source.read()))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError("this PDF is protected by a password. Save a copy without one.")
        written = []
        size = 0
        count = 0
        for page in reader.pages:  # Pages can share their content, so a small file can hold any amount of text.
            text = page.extract_text().encode(errors="replace")
            size += len(text)
            limits.check_size(size, limits.DOCUMENT_BYTES, "its text")
            written.append(_filled_lines(text.decode()))
            count += len(written[-1])
            limits.check_pieces(count, "lines")
    unnumbered = [list(filter(None, without_line_numbers(lines))) for lines in written]
    pages = _without_margins(unnumbered)
    notes.account.dropped["line numbers"] += _words_in(written) - _words_in(unnumbered)
    notes.account.dropped["page numbers and running heads"] += _words_in(unnumbered) - _words_in(pages)
    blank = [number for number, lines in enumerate(pages, 1) if not lines]
    if len(blank) * 2 > len(pages) or not pages:
        raise InputError("this PDF has no text: it looks scanned. Run text recognition (OCR) on it first.")
    if blank:
        reason = f"no text was found on page {listed(blank)}. If that is scanned, its words are missing."
        notes.warn_and_doubt(Concern.BLANK_PAGES, reason)
    return [*plain_lines("\n".join(chain.from_iterable(pages)).translate(_LIGATURES))]


def _filled_lines(text: str) -> list[str]:
    """Returns the lines that hold anything. Some programs set every space as a tab."""
    if text.count("\t") > text.count(" "):
        text = text.replace("\t", " ")
    return [line for line in text.splitlines() if line.strip()]


def _words_in(pages: list[list[str]]) -> int:
    return sum(map(count_words, chain.from_iterable(pages)))


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Drops page numbers and running heads."""
    running = _running_heads(pages) | _on_most_pages(pages)
    times = Counter(chain.from_iterable(pages))
    kept: list[list[str]] = []
    for page in pages:
        lines = [line for line in page if _shape(line) not in running]
        edges = _edges(lines)
        lines = [line for at, line in enumerate(lines) if at not in edges or not _PAGE_NUMBER.fullmatch(line.strip())]
        is_twice = bool(kept and lines) and times[lines[0]] == 2
        kept.append(lines[_carried_over(kept[-1], lines) :] if is_twice else lines)
    return kept


def _carried_over(before: list[str], lines: list[str]) -> int:
    """Counts the lines that a program has put both at the foot of one page and at the head of the next."""
    for count in range(min(len(before), len(lines), 30), 0, -1):
        if before[-count:] == lines[:count] and count_words(" ".join(lines[:count])) > 7:
            return count
    return 0


def _on_most_pages(pages: list[list[str]]) -> set[str]:
    """Returns the shapes of the longer lines that stand once on most pages, wherever the file has put them."""
    anywhere = Counter(map(_shape, chain.from_iterable(pages)))
    on_pages = Counter(chain.from_iterable(set(map(_shape, lines)) for lines in pages))
    labels = Counter(shape.partition(":")[0] for shape in anywhere.elements() if ":" in shape[:40])
    found = set()
    for shape, count in on_pages.items():
        could_be_said = shape.endswith((".", "!", ":", *QUESTION_MARKS)) and (
            count_words(shape) < 8 or count < len(pages) - 1
        )
        could_be_said = could_be_said or labels[shape.partition(":")[0]] > count
        is_usual = count == anywhere[shape] and count >= max(3, 0.45 * len(pages))
        if is_usual and count_words(shape) > 2 and not could_be_said and "0:0" not in shape:
            found.add(shape)
    return found if sum(anywhere[shape] for shape in found) * 4 < anywhere.total() else set()


def _running_heads(pages: list[list[str]]) -> set[str]:
    """Returns the shapes of the lines that stand at the edge of every page and nowhere else."""
    at_edge = Counter[str]()
    anywhere = Counter[str]()
    for lines in pages:
        at_edge.update({_shape(lines[index]) for index in _edges(lines)})
        anywhere.update(map(_shape, lines))
    fewest = len(pages) - 1 if len(pages) > 3 else max(2, len(pages))
    return {
        shape
        for shape, count in at_edge.items()
        if count == anywhere[shape] and count >= fewest and not shape.endswith((".", "!", *QUESTION_MARKS))
    }


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line.strip())


def _edges(lines: list[str]) -> set[int]:
    return {0, 1, len(lines) - 2, len(lines) - 1} & set(range(len(lines)))

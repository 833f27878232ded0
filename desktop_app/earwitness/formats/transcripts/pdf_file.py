"""A PDF as lines, without its running heads and page numbers."""

import io
import logging
import re
from collections import Counter

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Notes
from earwitness.domain.words import listed
from earwitness.formats import limits
from earwitness.formats.source import Source
from earwitness.formats.transcripts.lines import plain_lines
from earwitness.formats.transcripts.pages import Page

_PAGE_NUMBER = re.compile(r"[-– ]{0,2}(page )?\d{1,4}( ?(of|/) ?\d{1,4})?[-– ]{0,2}", re.IGNORECASE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def pdf_page(source: Source, notes: Notes) -> Page:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    limits.check_size(source.size, limits.WHOLE_BYTES)
    with limits.parsing("a PDF"):
        reader = pypdf.PdfReader(io.BytesIO(source.read()))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError("this PDF is protected by a password. Save a copy without one.")
        texts = [page.extract_text().encode(errors="replace").decode() for page in reader.pages]
    pages = _without_margins([[line for line in text.splitlines() if line.strip()] for text in texts])
    blank = [number for number, lines in enumerate(pages, 1) if not lines]
    if len(blank) * 2 > len(pages) or not pages:
        raise InputError("this PDF has no text: it looks scanned. Run text recognition (OCR) on it first.")
    if blank:
        notes.warn(f"no text was found on page {listed(blank)}. If that is scanned, its words are missing.")
    return [*plain_lines("\n".join(line for lines in pages for line in lines).translate(_LIGATURES))]


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Drops page numbers, and running heads: lines that stand at the edge of every page and nowhere else."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    def edges(lines: list[str]) -> set[int]:
        return {0, 1, len(lines) - 2, len(lines) - 1} & set(range(len(lines)))

    at_edge = Counter(found for lines in pages for found in {shape(lines[i]) for i in edges(lines)})
    anywhere = Counter(shape(line) for lines in pages for line in lines)
    running = {
        s
        for s, n in at_edge.items()
        if n == anywhere[s] and n >= max(2, len(pages) - (len(pages) > 3)) and not s.endswith((".", "?", "!"))
    }
    return [
        [
            line
            for i, line in enumerate(lines)
            if i not in edge or not (shape(line) in running or _PAGE_NUMBER.fullmatch(line.strip()))
        ]
        for lines, edge in zip(pages, map(edges, pages), strict=True)
    ]

"""Texts with coded stretches as another program has them, before anything is known of turns or of how it counts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from earwitness.domain.words import listed, plural
from earwitness.formats.passages.code_tree import ListedCode
from earwitness.formats.passages.coded_project import Coder


class Span(NamedTuple):
    """One code that one coder gave to a stretch of a text."""

    coder: Coder
    code: int  # its place in the file's list of codes
    start: int
    end: int | None  # None for the end of its paragraph
    memo: str = ""
    quotation: str = ""  # its words, or the first of them, where the file has those
    paragraph: tuple[int, int] | None = None  # the stretch of the text that its offsets count in, if not all of it


@dataclass
class CodedText:
    name: str
    text: str  # with its line ends and any byte order mark, since offsets may count them
    spans: list[Span] = field(default_factory=list)
    finished: list[Coder] = field(default_factory=list)  # who is known to have coded it, even if they marked nothing
    paragraphs: list[tuple[str, str]] = field(default_factory=list)  # speakers and their words, if the file has them
    metadata: dict[str, str] = field(default_factory=dict)


@dataclass
class CodedFile:
    """What one export holds."""

    name: str
    conventions: tuple[str, ...]  # the ways in which its program may count, the likeliest first
    is_first_documented: bool  # whether the first is known to be this program's own
    codes: list[ListedCode] = field(default_factory=list)
    texts: list[CodedText] = field(default_factory=list)
    has_quotations: bool = False  # whether each span's `quotation` must be its words, and is not just a title
    left_out: Counter[str] = field(default_factory=Counter)  # by a noun, or by its singular and plural with a bar
    account: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def code(self, name: str, above: int | None = None) -> int:
        """Returns the place of a code, which is added if it is new."""
        wanted = ListedCode(name, above)
        if wanted not in self.codes:
            self.codes.append(wanted)
        return self.codes.index(wanted)


def left_out_sentence(counts: Counter[str]) -> str:
    """Names what was left out, or returns nothing if nothing was."""
    parts = [plural(count, *noun.split("|")) for noun, count in counts.items() if count]
    return f"Left out: {listed(parts, limit=30)}." if parts else ""

"""A document of any kind as lines, and lines as running text."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from earwitness.domain.words import QUESTION_MARKS
from earwitness.formats import limits
from earwitness.formats.transcripts.raw import CLOCK

LIST_ITEM = re.compile(r"(?:[-*•‣◦–]|\d{1,3}[.)])\s+")
_ENDS_SENTENCE = re.compile(r"""[.!?…:。！？؟][)\]"'”’*_]{0,3}$""")
_ASKS = re.compile("[?？؟\u037e]|[\u0370-\u03ff];")  # Greek is mostly typed with a semicolon.
_HEADING = re.compile(r"#{1,6}\s+")
_BOLD = re.compile(rf"((?:[-*>]\s+)?(?:[\[(]?{CLOCK}[\])]?\s+)?)(\*\*|__|\*|_)(\S.{{0,300}}?)\2(?![\w*])")
_RULE = re.compile(r"[-=_*~—– ]{3,}")
_ESCAPE = re.compile(r"\\([\\`*_{}\[\]()#+\-.!>|~&])")
_TERMINAL_NOISE = re.compile("\x1b\\[[0-9;]{0,12}m|\0")
_WIDEST_WRAP = 132


class Line(NamedTuple):
    text: str
    gap: bool = False  # a blank line, or the end of a paragraph, comes before it
    bold: int = 0  # how many characters at its start are set apart: bold, or in a cell of their own
    heading: bool = False
    numbered: bool = False  # by the word processor, so that the number is not in the text


def asks(text: str) -> bool:
    """Says whether a text has a question mark, of any script."""
    return "?" in text or (not text.isascii() and bool(_ASKS.search(text)))


def ends_asking(text: str) -> bool:
    """Says whether a text ends with a question mark, of any script."""
    return text.endswith(QUESTION_MARKS) or (text.endswith(";") and asks(text[-2:]))


def without_terminal_noise(text: str) -> str:
    """Takes the codes for colours out of a terminal's log."""
    return _TERMINAL_NOISE.sub("", text)


def plain_lines(text: str, markdown: bool = False) -> list[Line]:
    """Returns the lines of a text that hold anything, with their headings and bold starts marked."""
    limits.check_lines(text)
    lines: list[Line] = []
    gap = True
    for written in limits.LINE_BREAK.split(without_terminal_noise(text)):
        line = written.strip().strip("\ufeff\u200b\u200e\u200f").strip()
        if _RULE.fullmatch(line):
            if lines and not gap and line.startswith("="):
                lines[-1] = lines[-1]._replace(heading=True)
            line = ""
        if line:
            lines.append(_marked_up(_ESCAPE.sub(r"\1", line) if markdown else line, gap))
        gap = not line
    return lines


def _marked_up(line: str, gap: bool) -> Line:
    """Reads Markdown's headings, and emphasis at the start of a line, which may be a label."""
    if line[0] == "#" and (heading := _HEADING.match(line)):
        return Line(line[heading.end() :].strip("#*_ "), True, heading=True)
    bold = _BOLD.match(line) if "*" in line or "_" in line else None
    if not bold:
        return Line(line, gap)
    before, mark, emphasised = bold.groups()
    is_label = emphasised.rstrip().endswith(":") or line[bold.end() :].startswith(":")
    if len(mark) == 1 and not is_label:
        return Line(line, gap)
    start = before.lstrip("-*> ") + emphasised
    return Line(start + line[bold.end() :], gap, len(start))


def table_lines(rows: Iterable[Sequence[str]]) -> list[Line]:
    """Turns a table with no header into lines.

    The short cell before the words is a label, and a time may stand beside it.
    """
    lines = []
    for row in rows:
        cells = [cell.strip() for cell in row if cell.strip()]
        if len(cells) > 2 and cells[0].rstrip(".").isdigit():
            del cells[0]
        clock = _first_time(cells) if len(cells) > 2 else ""
        cells = [cell for cell in cells if cell is not clock]
        if len(cells) > 1 and len(cells[0]) <= 60:
            label = f"{clock} {' '.join(cells[0].split()).rstrip(':')}:".lstrip()
            first, *more = "\n".join(cells[1:]).split("\n")
            lines.append(Line(f"{label} {first}", gap=True, bold=len(label)))
            lines += [Line(text, gap=True) for text in more if text.strip()]
        else:
            lines += [Line(text.strip(), gap=True) for text in "\n".join(cells).split("\n") if text.strip()]
    return lines


def _first_time(cells: Iterable[str]) -> str:
    for cell in cells:
        if re.fullmatch(rf"[\[(]?{CLOCK}[\])]?", cell):
            return cell
    return ""


def wrap_width(lines: Sequence[Line]) -> int:
    """Returns the column at which the text was hard-wrapped, or 0 if it was not."""
    broken = [len(a.text) for a, b in pairwise(lines) if not b.gap and b.text[:1].islower() and len(a.text) > 25]
    longest = sorted(len(line.text) for line in lines)[-1 - len(lines) // 50] if lines else 0
    return longest if broken and longest <= _WIDEST_WRAP else 0


def continues(previous: Line, line: Line, width: int) -> bool:
    """Whether a line break is only a wrap."""
    if line.gap or line.heading or previous.heading or LIST_ITEM.match(line.text):
        return False
    full = len(previous.text) + len(line.text.split(" ", 1)[0]) >= width * 0.85 > 0
    return full or not _ENDS_SENTENCE.search(previous.text[-5:])


def running_text(first: str, lines: Sequence[Line], width: int) -> str:
    """Joins lines, undoing their wraps. `first` is what is left of `lines[0]` once its label is gone."""
    parts = [first]
    for previous, line in pairwise(lines):
        cut_short = line.text[:1].islower() and previous.text[-1:].isalpha() and len(previous.text) > 60
        if continues(previous, line, width) or cut_short:
            parts.append(" ")
        else:
            parts.append("\n\n" if line.gap else "\n")
        parts.append(line.text)
    return "".join(parts).strip()

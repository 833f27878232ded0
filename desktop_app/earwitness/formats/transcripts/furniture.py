"""What tools put round the words of a document: line numbers, ids, styles and notices."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from earwitness.domain.transcripts.read_options import Notes
from earwitness.domain.words import QUESTION_MARKS
from earwitness.formats.transcripts.labels import inline_label
from earwitness.formats.transcripts.lines import Line, asks

_TOOL_TALK = re.compile(
    r"Transcribed by (https://)?otter\.ai|.{1,60} (started|stopped) transcription"
    r"|Meeting ended after [\d:]+ ?\W?|\W{0,3}end of (the )?(interview|recording|transcript|audio)\W{0,3}",
    re.IGNORECASE,
)
_STYLE = re.compile(r"\{:\s?[.#][\w .#-]{1,80}\}|<\|\w{1,20}\|>")  # Kramdown's attributes, and a model's tokens
_TURN_ID = re.compile(r"[\[(]([^\W\d]{0,4}[-_ ]?\d{1,6})[\])]\s{1,8}")
_LINE_NUMBER = re.compile(r"\s{0,40}(\d{1,5})(?:\s+|$)")
_SPELT_TIME = re.compile(
    r"(?=\d)(?:(?P<h>\d\d?) hours? ?)?(?:(?P<m>\d\d?) minutes? ?)?(?:(?P<s>\d\d?) seconds?)?"
    r"(?<=[a-z])(?:\d\d?(?::\d\d){1,2})?"
)
_BARE_STAMP = re.compile(r"^(\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,3})?) (?![-–] ?\d|[AaPp][Mm]\b)")
_FEWEST_NUMBERED = 8  # lines


def without_furniture(lines: Sequence[Line], notes: Notes) -> list[Line]:
    """Returns a document's lines with only their labels, times and words."""
    kept = []
    for line in _parted_at_chevrons(lines):
        if _TOOL_TALK.fullmatch(line.text):
            notes.drop("a tool's notices", line.text)
        elif "{:" in line.text or "<|" in line.text:
            notes.drop("markup", _STYLE.findall(line.text))
            kept.append(line._replace(text=_STYLE.sub("", line.text).strip()))
        else:
            kept.append(line)
    texts = without_line_numbers([line.text for line in kept])
    kept = [_shortened(line, text) for line, text in zip(kept, texts, strict=True) if text]
    kept = _with_clock_times(_without_turn_ids(kept, notes), notes)
    return [line for line in _with_quoted_questions(_with_stamps_in_brackets(kept)) if line.text]


def _parted_at_chevrons(lines: Sequence[Line]) -> Sequence[Line]:
    """Starts a paragraph at each `>>` inside a line, with which captioners mark that someone else speaks."""
    if sum(line.text.count(". >> ") + line.text.count("? >> ") for line in lines) < _FEWEST_NUMBERED:
        return lines
    parted = []
    for line in lines:
        first, *more = line.text.split(" >> ")
        parted += [line._replace(text=first), *(Line(f">> {text}", gap=True) for text in more)]
    return parted


def _shortened(line: Line, rest: str) -> Line:
    if rest is line.text:
        return line
    return line._replace(text=rest, bold=max(line.bold - len(line.text) + len(rest), 0))


def without_line_numbers(lines: Sequence[str]) -> list[str]:
    """Takes away the numbers of a text in which most lines start with the next one. No line is removed."""
    found = [(index, match) for index, line in enumerate(lines) if (match := _LINE_NUMBER.match(line))]
    in_step: dict[int, int] = {}  # by line: where its number ends
    for (above, first), (below, second) in pairwise(found):
        if int(second[1]) == int(first[1]) + 1:
            in_step |= {above: first.end(), below: second.end()}
    bare = sum(end == len(lines[index]) for index, end in in_step.items())
    in_a_block = sum(index + 1 in in_step and end == len(lines[index]) for index, end in in_step.items())
    are_most = len(in_step) >= 0.7 * len(lines) and bare < len(in_step)
    if len(in_step) < _FEWEST_NUMBERED or not (are_most or in_a_block >= _FEWEST_NUMBERED):
        return list(lines)
    kept = list(lines)
    for index, end in in_step.items():
        if are_most or end == len(lines[index]):
            kept[index] = lines[index][end:]
    return kept


def _without_turn_ids(lines: list[Line], notes: Notes) -> list[Line]:
    """Takes away ids such as `[T001]`, which stand before a label and never repeat."""
    ids = {}
    for index, line in enumerate(lines):
        match = _TURN_ID.match(line.text)
        if match and inline_label(index, Line(line.text[match.end() :])):
            ids[index] = match[0]
    if len(ids) < 3 or len(set(ids.values())) < len(ids):
        return lines
    notes.drop("times and numbering", list(ids.values()))
    return [_shortened(line, line.text[len(ids[i]) :]) if i in ids else line for i, line in enumerate(lines)]


def _with_clock_times(lines: list[Line], notes: Notes) -> list[Line]:
    """Rewrites a name with `1 minute 5 seconds` below it, as text copied from Teams has, as the name and `0:01:05`."""
    times = {}
    for index, line in enumerate(lines):
        match = _SPELT_TIME.fullmatch(line.text) if len(line.text) < 100 else None
        if match and index and len(lines[index - 1].text) <= 60:
            times[index] = match
    names = [lines[index - 1].text for index in times]
    if len(times) < 3 or len(set(names)) == len(names) or any(name.endswith((":", *QUESTION_MARKS)) for name in names):
        return lines
    kept: list[Line] = []
    for index, line in enumerate(lines):
        if index in times:
            hours, minutes, seconds = (int(times[index][unit] or 0) for unit in "hms")
            kept[-1] = Line(f"{kept[-1].text}  {hours}:{minutes:02}:{seconds:02}", gap=True)
            notes.drop("times and numbering", line.text)
        else:
            kept.append(line)
    return kept


def _with_stamps_in_brackets(lines: list[Line]) -> list[Line]:
    """Brackets the times of a text in which nearly every line opens with one, so that none is taken for speech."""
    if sum(bool(_BARE_STAMP.match(line.text)) for line in lines) < max(0.8 * len(lines), 3):
        return lines
    return [line if line.bold else line._replace(text=_BARE_STAMP.sub(r"[\1] ", line.text)) for line in lines]


def _with_quoted_questions(lines: list[Line]) -> list[Line]:
    """Sets block quotes apart as bold text is, in a document where they are the questions."""
    blocks = [list(block) for _, block in groupby(lines, _is_quoted)]
    quotes = [block for block in blocks if _is_quoted(block[0])]
    asking = sum(any(asks(line.text) for line in block) for block in quotes)
    if asking < 2 or asking * 2 < len(quotes):
        return lines
    kept = []
    for block in blocks:
        text = " ".join(filter(None, (line.text[1:].strip() for line in block))).strip("*_")
        if not _is_quoted(block[0]):
            kept += [block[0]._replace(gap=True), *block[1:]]
        elif inline_label(0, Line(text)):
            kept += block
        else:
            kept.append(Line(text, gap=True, bold=len(text)))
    return kept


def _is_quoted(line: Line) -> bool:
    return line.text.startswith(">") and not line.text.startswith(">>")

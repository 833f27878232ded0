"""What a column seems to hold, from its header and its cells."""

import re
from collections.abc import Sequence
from statistics import fmean

from earwitness.domain.rating.mapping import Use
from earwitness.domain.rating.values import as_number, as_set
from earwitness.formats.ratings.file_table import NAMES
from earwitness.formats.sheets import header_key

RATER_NAME = re.compile(
    r"(?:rater|coder|annotator|ann|judge|reviewer|observer|expert|human|worker)\W?\w{0,12}|[rcaj]\W?\d{1,3}|[a-z]", re.I
)
# A repeated header, told apart as Earwitness does it, or as pandas does.
REPEATED = re.compile(r"(?P<name>.+)(?: \((?P<from_one>\d+)\)|\.(?P<from_zero>\d+))")
_NOT_ANSWERS = re.compile(
    r"text|content|dialogue|utterance|quote|question|prompt|speaker|interlocutor|role|origin|source|group|"
    r"condition|topic|date|time|timestamp|seconds|duration\w*|leadtime|\w*(createdat|updatedat|startedat|"
    r"inseconds)|annotationid|row|index|unnamed0|age|gender|sex|site|wave|year|cohort|length|words|"
    r"list(number|choice|id|no)"
)
_TOOLS_OWN = re.compile(r"_\w+|(.+[ _.])?(id|ID|Id)")
_TIME = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}:\d\d:\d\d")
_SAMPLED = 200


def _mostly(cells: Sequence[str], hits: int) -> bool:
    return hits * 2 > len(cells[:_SAMPLED])


def is_numeric(cells: Sequence[str]) -> bool:
    """Tells whether most cells are numbers."""
    return _mostly(cells, sum(as_number(cell) is not None for cell in cells[:_SAMPLED]))


def is_whole(cells: Sequence[str]) -> bool:
    """Tells whether every cell is a whole number."""
    return all(isinstance(as_number(cell), int) for cell in set(cells))


def is_times(cells: Sequence[str]) -> bool:
    """Tells whether most cells are dates or times of day."""
    return _mostly(cells, sum(len(cell) < 45 and bool(_TIME.search(cell)) for cell in cells[:_SAMPLED]))


def is_addresses(cells: Sequence[str]) -> bool:
    """Tells whether most cells are web addresses."""
    return _mostly(cells, sum(cell.startswith(("http://", "https://", "www.")) for cell in cells[:_SAMPLED]))


def is_short(cells: Sequence[str], limit: int) -> bool:
    """Tells whether there are cells, and they average no more than this many characters."""
    return bool(cells) and fmean(map(len, cells[:500])) <= limit


def numbers_the_rows(cells: Sequence[str]) -> bool:
    """Tells whether the cells count up from 0 or from 1."""
    return any(all(cell == str(number) for number, cell in enumerate(cells, first)) for first in (0, 1))


def _is_ids(name: str, cells: Sequence[str]) -> bool:
    """Tells whether a column is a tool's own, as `_trust` is, or holds a long number that never repeats."""
    if _TOOLS_OWN.fullmatch(name):
        return True
    some = cells[:_SAMPLED]
    return len(set(some)) == len(some) > 9 and all(cell.isdecimal() and len(cell) > 4 for cell in some)


def looks_like_answers(name: str, cells: Sequence[str]) -> bool:
    """Tells whether a column holds numbers, labels or sets, and is not named for something else."""
    again = REPEATED.fullmatch(name)
    key = header_key(again["name"] if again else name)
    if not cells or _NOT_ANSWERS.fullmatch(key) or key in (*NAMES[Use.NOTE], *NAMES[Use.QUOTE]) or _is_ids(name, cells):
        return False
    has_sets = any(cell[0] == "[" for cell in cells)
    if has_sets and all(as_set(cell) is not None or cell[:1].isalnum() for cell in cells[:_SAMPLED]):
        return True
    if (len(cells) > 9 and numbers_the_rows(cells)) or is_times(cells) or is_addresses(cells):
        return False
    distinct = len(set(cells))
    return (
        is_numeric(cells)
        or (is_short(cells, 32) and distinct <= max(len(cells) * 0.6, 5))
        or (is_short(cells, 90) and distinct * 3 <= len(cells))
    )

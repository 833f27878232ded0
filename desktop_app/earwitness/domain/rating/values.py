"""Answers as values, and as the text of a table cell."""

import json
import math
import re
from collections.abc import Iterable

import msgspec

from earwitness.domain.passages.passage import Passage

Point = int | float | str
Value = Point | tuple[Point | Passage, ...]  # A tuple holds the options chosen, or the passages marked.

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_PLAIN = str.maketrans("\u2212０１２３４５６７８９．－", "-0123456789.-")


def tidy(number: float) -> int | float:
    """Returns a whole number as an int, so that 3.0 is stored and shown as 3."""
    return int(number) if float(number).is_integer() and abs(number) < 1e15 else float(number)


def as_number(text: str) -> int | float | None:
    """Returns the number that a cell spells, with a decimal point or comma; None for anything else, `nan` included."""
    text = text.strip().translate(_PLAIN)
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return tidy(number) if math.isfinite(number) else None


def as_set(text: str) -> tuple[str, ...] | None:
    """Returns the members of a cell that holds a JSON array of labels; None for anything else."""
    if not text.lstrip().startswith("["):
        return None
    try:
        members = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if any(member is None or isinstance(member, dict | list) for member in members):
        return None
    return tuple(dict.fromkeys(cell_text(member).strip() for member in members))


def chosen_in(value: Value | None) -> tuple[Point, ...]:
    """Returns the options that an answer holds: several, or the one that it is."""
    members = value if isinstance(value, tuple) else (value,)
    return tuple(member for member in members if isinstance(member, Point))


def cell_text(value: Value | Iterable[Point] | None) -> str:
    """Returns a value as the text of a table's cell. A set, or passages, are a JSON array, and no value is blank."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, int | float):
        return str(tidy(value)) if isinstance(value, float) else str(int(value))
    return json.dumps(list(value), ensure_ascii=False, default=msgspec.to_builtins)

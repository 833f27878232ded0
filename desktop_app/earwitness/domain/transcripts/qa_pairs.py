"""An interview as questions and answers, and a person's interviews in the order of time."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from earwitness.domain.rating.values import as_number
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.transcripts.transcript import Details, Outline, Role, Turn

TRAIN = "train"
TEST = "test"
# A date such as 03/04/2025 is left out: it could be March or April.
_DATES = ("%Y", "%Y-%m", "%Y/%m/%d", "%d.%m.%Y", "%d <%m> %Y", "<%m> %d %Y", "<%m> %Y")
# `strptime` would read months in the system's language once Qt has set the locale, and in English in a command.
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name: f"<{number}>" for number, name in enumerate(_MONTH_NAMES.split(), 1)}
_MONTHS |= {name[:3]: mark for name, mark in _MONTHS.items()}


class Pair(NamedTuple):
    question: str
    answer: str
    first_turn: int
    last_turn: int
    metadata: Mapping[str, Any]  # of the answer


def pairs_of(turns: Sequence[Turn]) -> list[Pair]:
    """Pairs each question with its answer.

    Turns by anyone else, an answer to no question and a question with no answer are in no pair.
    """
    found = []
    for start, stop in Interview("", Outline("".join(turn.role[0] for turn in turns), ())).exchanges:
        asked = [turn for turn in turns[start:stop] if turn.role is Role.INTERVIEWER]
        said = [turn for turn in turns[start:stop] if turn.role is Role.PARTICIPANT]
        question = "\n\n".join(turn.text for turn in asked)
        answer = "\n\n".join(turn.text for turn in said)
        if question.strip() and answer.strip():
            found.append(Pair(question, answer, start + 1, stop, said[0].metadata or {}))
    return found


def parse_date(date: str) -> datetime | None:
    """Reads a date as it was typed, or returns None if it cannot be read in just one way."""
    with suppress(ValueError):
        return datetime.fromisoformat(date.strip()).replace(tzinfo=None)
    words = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,", " ", date).split()
    plain = " ".join(_MONTHS.get(word.lower(), word) for word in words)
    for layout in _DATES:
        with suppress(ValueError):
            return datetime.strptime(plain, layout)
    return None


def time_order(interviews: Sequence[Details]) -> list[int] | None:
    """Returns the interviews' positions, earliest first.

    They go by date, or else by a `sequence` in the metadata. If neither is known of all, the result is None.
    """
    dates = [parse_date(details.date) for details in interviews]
    numbers = [as_number(str(details.metadata.get("sequence", ""))) for details in interviews]
    if None in dates and None in numbers:
        return None
    keys = [(date if None not in dates else 0, number or 0) for date, number in zip(dates, numbers, strict=True)]
    return sorted(range(len(keys)), key=keys.__getitem__)


def held_out(count: int) -> int:
    """Counts the interviews in the latest fifth of a person's, rounded up."""
    return -(-count // 5)

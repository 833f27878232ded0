"""An interview as questions and answers, and a person's interviews in the order of time."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from earwitness.domain.rating.values import as_number
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.transcripts.transcript import Details, Outline, Role, Turn

TRAIN, TEST = "train", "test"
# A date such as 03/04/2025 is left out: it could be March or April.
_DATES = ("%Y", "%Y-%m", "%Y/%m/%d", "%d.%m.%Y", "%d <%m> %Y", "<%m> %d %Y", "<%m> %Y")
# `strptime` would read months in the system's language once Qt has set the locale, and in English in a command.
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {form: f"<{n}>" for n, name in enumerate(_MONTH_NAMES.split(), 1) for form in (name, name[:3])}


class Pair(NamedTuple):
    question: str
    answer: str
    first_turn: int
    last_turn: int
    metadata: Mapping[str, Any]  # of the answer


def pairs_of(turns: Sequence[Turn]) -> list[Pair]:
    """Turns by anyone else, an answer to no question and a question with no answer are in no pair."""
    found = []
    for start, stop in Interview("", Outline("".join(turn.role[0] for turn in turns), ())).exchanges:
        asked, said = (
            [t for t in turns[start:stop] if t.role is role] for role in (Role.INTERVIEWER, Role.PARTICIPANT)
        )
        question, answer = ("\n\n".join(turn.text for turn in side) for side in (asked, said))
        if question.strip() and answer.strip():
            found.append(Pair(question, answer, start + 1, stop, said[0].metadata or {}))
    return found


def moment(date: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(date.strip()).replace(tzinfo=None)
    words = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,", " ", date).split()
    plain = " ".join(_MONTHS.get(word.lower(), word) for word in words)
    for layout in _DATES:
        with suppress(ValueError):
            return datetime.strptime(plain, layout)
    return None


def time_order(interviews: Sequence[Details]) -> list[int] | None:
    """Positions, earliest first: by date, or else by a `sequence` in the metadata. None if neither is known of all."""
    dates = [moment(details.date) for details in interviews]
    numbers = [as_number(str(details.metadata.get("sequence", ""))) for details in interviews]
    if None in dates and None in numbers:
        return None
    keys = [(date if None not in dates else 0, number or 0) for date, number in zip(dates, numbers, strict=True)]
    return sorted(range(len(keys)), key=keys.__getitem__)


def held_out(count: int) -> int:
    """The latest fifth of a person's interviews, rounded up."""
    return -(-count // 5)

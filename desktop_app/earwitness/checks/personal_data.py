"""Email addresses, phone numbers and listed names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from earwitness.domain.transcripts.transcript import Outline, Turn
from earwitness.domain.verify.edits import name_words, phrase_pattern
from earwitness.domain.verify.finding import LEFT_BEHIND, MOST_OF_A_CHECK, Finding, Kind, Thresholds

_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}(?:@| ?[\[(]at[\])] ?)[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[^\W\d_]{2,24}\b"
)
_SPOKEN_EMAIL = re.compile(
    r"\b[\w.]{2,40}(?: dot \w{1,30})? at \w{2,30}(?: dot \w{2,20})? dot (?:com|org|net|edu|gov|uk|de|io)\b"
)
_DIGITS = re.compile(r"(?<![\w.,/$£€#-])(?:\+ ?)?\(?\d(?:[ .\u00a0\u2011-]{0,3}[()]?[ .-]?\d){6,14}(?![\w%]|[.,]\d)")
_NOT_A_PHONE = re.compile(
    r"(?:(?:1[5-9]|20)\d\d[ .-]{1,3})+(?:(?:1[5-9]|20)\d\d)"  # years
    r"|\d{4}[.-]\d\d?[.-]\d\d?(?: \d\d?)?|\d\d?[.-]\d\d?[.-]\d{4}"  # dates
    r"|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000|[1-9]\d{0,2}(?:\.\d{3}){2,}|\d+\.\d+|\d+000(?: ?- ?\d+000)?"  # amounts
    r"|[1-9]\d{6,8}|\d\d?(?:[ .-]+[1-9]\d?)+"  # too few digits to tell; counting
)
_names = lru_cache(4)(phrase_pattern)


def personal_data(turns: Sequence[Turn], _: Outline, limits: Thresholds) -> Iterator[Finding]:
    """Finds each email address, phone number and listed name. Of two that overlap, the first is kept."""
    for number, turn in enumerate(turns, 1):
        text = turn.text
        found: list[tuple[re.Match[str], str]] = []
        if "@" in text or "at]" in text or "at)" in text:
            found += [(match, "An email address.") for match in _EMAIL.finditer(text)]
        if " dot " in text:
            found += [(match, "An email address.") for match in _SPOKEN_EMAIL.finditer(text)]
        if re.search(r"\d\d", text):
            found += [
                (m, "A phone number, perhaps.") for m in _DIGITS.finditer(text) if not _NOT_A_PHONE.fullmatch(m[0])
            ]
        if limits.names:
            found += [(match, "A name from your list.") for match in _names(limits.names).finditer(text)]
        end = 0
        for match, reason in sorted(found, key=lambda entry: (entry[0].start(), -entry[0].end())):
            if match.start() >= end:
                end = match.end()
                yield Finding(Kind.PERSONAL_DATA, (number,), reason, match.span())
    labelled = _labelled_by(_names(limits.names), turns) if limits.names else ()
    if labelled:
        yield Finding(Kind.PERSONAL_DATA, labelled, "A speaker's label is a name from your list.")


def left_behind(turns: Sequence[Turn], removed: Iterable[str]) -> list[Finding]:
    """Finds where a word of a name that was redacted or replaced still stands: "Steve", after "Wright, Steve"."""
    wanted: set[str] = set()
    for phrase in removed:
        wanted.update(name_words(phrase))
    if not wanted:
        return []
    pattern = re.compile(rf"\b(?:{'|'.join(wanted)})\b")
    found = list(islice(_still_said(pattern, turns), MOST_OF_A_CHECK))
    if labelled := _labelled_by(pattern, turns):
        found.append(Finding(Kind.PERSONAL_DATA, labelled, "A speaker's label is part of a name that was removed."))
    return found


def _still_said(pattern: re.Pattern[str], turns: Sequence[Turn]) -> Iterator[Finding]:
    for number, turn in enumerate(turns, 1):
        for match in pattern.finditer(turn.text):
            yield Finding(Kind.PERSONAL_DATA, (number,), LEFT_BEHIND, match.span())


def _labelled_by(pattern: re.Pattern[str], turns: Sequence[Turn]) -> tuple[int, ...]:
    return tuple(number for number, turn in enumerate(turns, 1) if pattern.search(turn.speaker))

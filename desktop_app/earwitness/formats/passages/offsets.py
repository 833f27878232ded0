"""Programs count the characters of a text in different ways. This finds out which way a file's were counted."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Concern
from earwitness.domain.words import UNSPACED, listed, plural, quoted
from earwitness.formats.passages.coded_text import CodedFile, CodedText, Span

# A convention is a unit, with any of these after a plus sign. Each has its wording, and the characters it skips.
_UNITS = {"code-points": "code points", "utf-16": "UTF-16 units"}
_MARKUP = r"<[^<>]+>|(?<=&)#?\w{1,8};"
_RULES = {
    "lf": ("CRLF as one", r"\r(?=\n)"),
    "bom": ("the byte order mark included", ""),
    "inclusive": ("the end included", ""),
    "html": ("no markup", _MARKUP),
    "spaces": ("a run of spaces as one", r"\A\s+|[\t\r]|(?<= ) +"),
    "one-line": ("any run of spaces and line ends as one", r"\A\s+|(?<=\s)\s+"),
}
_WIDE = "[\U00010000-\U0010ffff]"
_CLEAR_LEAD = 2  # faults, by which a convention must beat any that would put a passage on other words
_EDGES_TO_A_SLIP = 100  # Coders miss a letter now and then, which a wrong convention may happen to mend.
_OUTSIDE = 2  # faults, for a span that is not in its text

Place = tuple[int, int]


def described(convention: str) -> str:
    """Returns a convention in words, or raises `InputError` if it is not one."""
    unit, *rules = convention.split("+")
    if unit not in _UNITS or not set(rules) <= _RULES.keys():
        extras = listed((f"+{rule}" for rule in _RULES), "or")
        raise InputError(f"offsets are counted in {listed(_UNITS, 'or')}, with any of {extras}.")
    return f"{_UNITS[unit]}, with {listed(_RULES[rule][0] for rule in rules)}" if rules else _UNITS[unit]


class _Ruler:
    """Turns one text's offsets, under one convention, into code points."""

    def __init__(self, text: str, convention: str) -> None:
        unit, *rules = convention.split("+")
        skipped = [_RULES[rule][1] for rule in rules if _RULES[rule][1]]
        if "bom" not in rules:
            skipped.insert(0, r"\A\ufeff")
        pattern = f"(?P<skipped>{'|'.join(skipped) or '(?!)'})"
        if unit == "utf-16":
            pattern += f"|{_WIDE}"
        self._counted = [0]
        self._points = [0]
        for match in re.finditer(pattern, text):
            width = 0 if match["skipped"] else 2
            self._counted.append(self._counted[-1] + match.start() - self._points[-1] + width)
            self._points.append(match.end())
        self._length = self._counted[-1] + len(text) - self._points[-1]
        self._beyond_end = int("inclusive" in rules)

    def place(self, span: Span) -> Place | None:
        """Returns where a span is, or None if that is outside the text."""
        end = self._length if span.end is None else span.end + self._beyond_end
        if not 0 <= span.start <= end <= self._length:
            return None
        start = self._point(span.start)
        return start, max(start, self._point(end - 1, is_end=True) if end else 0)

    def _point(self, offset: int, is_end: bool = False) -> int:
        at = bisect_right(self._counted, offset) - 1
        point = self._points[at] + offset - self._counted[at] + is_end
        return min(point, self._points[at + 1]) if at + 1 < len(self._points) else point


class _Trial(NamedTuple):
    convention: str
    places: list[Place | None]
    cuts: int  # edges that fall inside a word
    misquoted: int

    @property
    def faults(self) -> int:
        return self.cuts + 2 * self.misquoted + _OUTSIDE * self.places.count(None)


def _cuts_a_word(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    pair = text[at - 1 : at + 1]
    if unicodedata.category(pair[1]).startswith("M"):
        return True
    return (pair[0].isalnum() or unicodedata.combining(pair[0]) > 0) and pair[1].isalnum() and not UNSPACED.search(pair)


def _letters(text: str) -> str:
    return re.sub(rf"{_MARKUP}|\\n|[\W_]", "", text)


def _tried(spans: Sequence[tuple[CodedText, Span]], convention: str, is_whole_quoted: bool) -> _Trial:
    @cache
    def ruler(text: str, paragraph: Place | None) -> _Ruler:
        return _Ruler(text[slice(*paragraph)] if paragraph else text, convention)

    places: list[Place | None] = []
    cuts = 0
    misquoted = 0
    for coded, span in spans:
        place = ruler(coded.text, span.paragraph).place(span)
        if place and span.paragraph:
            place = (place[0] + span.paragraph[0], place[1] + span.paragraph[0])
        places.append(place)
        if place is None:
            continue
        cuts += sum(_cuts_a_word(coded.text, edge) for edge in place)
        if quotation := _letters(span.quotation):
            found = _letters(coded.text[place[0] : place[1]])
            misquoted += found != quotation if is_whole_quoted else not found.startswith(quotation)
    return _Trial(convention, places, cuts, misquoted)


def _moved(spans: Sequence[tuple[CodedText, Span]], one: _Trial, other: _Trial) -> int:
    """Counts the spans that two conventions put on different words."""
    count = 0
    for (coded, _), here, there in zip(spans, one.places, other.places, strict=True):
        if here and there and here != there:
            count += _letters(coded.text[slice(*here)]) != _letters(coded.text[slice(*there)])
    return count


def settle(found: CodedFile, chosen: str = "") -> Doubt | None:
    """Puts a file's spans into code points, by the convention that cuts fewest words unless one is `chosen`.

    It says which in the file's account, and raises `InputError` if a span is outside its text.
    """
    spans = [(coded, span) for coded in found.texts for span in coded.spans]
    if not spans:
        return None
    if chosen:
        described(chosen)
    trials = [_tried(spans, each, found.has_quotations) for each in ([chosen] if chosen else found.conventions)]
    best = min(trials, key=lambda trial: trial.faults)
    is_by_chance = trials[0].faults - best.faults <= 2 * len(spans) // _EDGES_TO_A_SLIP
    if found.is_first_documented and is_by_chance and None not in trials[0].places:
        best = trials[0]
    for coded in found.texts:
        coded.spans = []
    for (coded, span), place in zip(spans, best.places, strict=True):
        if place is None:
            start, end = span.paragraph or (0, len(coded.text))
            raise InputError(
                f"a passage runs from {span.start:,} to {end - start if span.end is None else span.end:,} in a text of "
                f"{end - start:,} characters. The text may have changed since it was coded. Export it again.",
                place=quoted(coded.name),
            )
        coded.spans.append(span._replace(start=place[0], end=place[1], paragraph=None))
    edges = 2 * len(spans)
    found.account.append(
        f"Offsets were counted in {described(best.convention)}, which cuts a word at {best.cuts:,} of {edges:,} edges."
    )

    rivals: list[_Trial] = []
    is_expected = best is trials[0] and found.is_first_documented
    for trial in sorted(trials, key=lambda trial: trial.faults):
        is_close = trial.faults - best.faults < _CLEAR_LEAD and None not in trial.places
        if is_close and not is_expected and all(_moved(spans, trial, other) for other in (best, *rivals)):
            rivals.append(trial)
    if found.has_quotations and best.misquoted:
        reason = f"the offsets of {plural(best.misquoted, 'passage')} point at other words than the file quotes."
    elif best.cuts > max(2, edges // 4):
        reason = f"{best.cuts:,} of {edges:,} edges of passages fall inside a word, so they may be misplaced."
    elif rivals:
        reason = (
            f"counting in {described(rivals[0].convention)} fits about as well, and would put "
            f"{plural(_moved(spans, best, rivals[0]), 'passage')} on other words."
        )
    else:
        return None
    others = [
        Rival(f"Count in {described(each.convention)}", f"--offsets {each.convention}", {"offsets": each.convention})
        for each in rivals[:2]
    ]
    return Doubt(found.name, "", reason, (Concern.OFFSETS.as_read, *others))

"""What was heard at one place, and the correction that takes it into the transcript."""

import re
from typing import NamedTuple

from earwitness.domain.speech.hearing import Span
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.verify import edits
from earwitness.domain.verify.edits import Speaker, Turns
from earwitness.domain.words import UNSPACED

_NOBODY = ("", Role.OTHER)
_STOPS = ".,;:!?…。，！？"


class Spot(NamedTuple):
    turn: int  # from 0
    offset: int


class Said(NamedTuple):
    text: str
    time: Span
    speaker: Speaker | None = None  # None where the voice is not sure


class Suggestion(NamedTuple):
    """That the text from `start` to `stop` gives way to what was `said`, or with a `speaker` is only theirs."""

    start: Spot
    stop: Spot
    said: tuple[Said, ...] = ()
    speaker: Speaker | None = None
    pauses: tuple[Span | None, Span | None] = (None, None)  # before and after the stretch, for splitting a turn there
    is_ready: bool = True  # If not, it is shown but cannot be taken with one key.

    @property
    def heard(self) -> str:
        return " ".join(each.text for each in self.said)

    def applied(self, turns: Turns) -> Turns:
        """Returns the turns with this correction made."""
        if self.speaker:
            return self._reassigned(turns, self.speaker)
        if self.start == self.stop:
            return self._inserted(turns)
        return self._replaced(turns)

    def _reassigned(self, turns: Turns, speaker: Speaker) -> Turns:
        index = self.start.turn
        text = turns[index].text
        if _has_words(text[self.stop.offset :]):
            turns = edits.split(turns, index, self.stop.offset, self.pauses[1])
        if _has_words(text[: self.start.offset]):
            turns = edits.split(turns, index, self.start.offset, self.pauses[0])
            index += 1
        return edits.assign(turns, range(index, index + 1), speaker)

    def _replaced(self, turns: Turns) -> Turns:
        first, last = self.start.turn, self.stop.turn
        before = turns[first].text[: self.start.offset]
        after = turns[last].text[self.stop.offset :]
        heard = self.heard.rstrip(_STOPS)
        if before[-1:] in tuple("$£€¥"):
            before, heard = before[:-1], before[-1] + heard.lstrip("$£€¥") if heard else ""
        if not heard and (first < last or before.rstrip()[-1:] in ("", *_STOPS)):
            after = after.lstrip(_STOPS)
        if first == last:
            texts = {first: _joined(before, heard, after)}
        else:
            texts = {first: _joined(before, heard), last: after.lstrip(_STOPS)}
        kept = []
        for index in range(first, last + 1):
            if _has_words(texts.get(index, "")):
                kept.append(edits.set_text(turns, index, texts[index])[index])
        return (*turns[:first], *kept, *turns[last + 1 :]) or turns

    def _inserted(self, turns: Turns) -> Turns:
        """Words in the voice of a turn on either side join that turn. Anyone else's become a turn of their own.

        So do several sentences between two turns whose voices are not known, which are left unassigned.
        """
        index, offset = self.start
        own = turns[index]
        before, after = own.text[:offset], own.text[offset:]
        if self.heard[:1].islower() and self.heard.endswith(tuple(_STOPS)):  # The sentence goes on, and ends later.
            before = before.rstrip(_STOPS)
        is_inside = _has_words(before) and _has_words(after)
        is_anyones = not is_inside and bool(own.speaker) and bool(re.search(r"[.?!] \w.*[.?!]", self.heard))
        speakers = [each.speaker or (_NOBODY if is_anyones else (own.speaker, own.role)) for each in self.said]
        if set(speakers) == {(own.speaker, own.role)}:
            return edits.set_text(turns, index, _joined(before, self.heard, after))
        if is_inside:
            turns = edits.split(turns, index, offset, self.pauses[0])
        place = index + 1 if _has_words(before) else index
        added = []
        for said, speaker in zip(self.said, speakers, strict=True):
            added.append(Turn(*speaker, said.text, *(said.time if _fits(said.time, turns, place) else ())))
        return _with_neighbours_joined((*turns[:place], *added, *turns[place:]), range(place, place + len(added)))


def _fits(time: Span, turns: Turns, place: int) -> bool:
    """Says whether a time lies between those of the turns around a place. A transcript may have a clock of its own."""
    earlier = turns[place - 1].start if place else 0
    later = turns[place].start if place < len(turns) else time.start
    return earlier is not None and later is not None and earlier <= time.start <= later


def _with_neighbours_joined(turns: Turns, added: range) -> Turns:
    for index in range(min(added.stop, len(turns) - 1), max(added.start, 1) - 1, -1):
        earlier, later = turns[index - 1], turns[index]
        if (earlier.speaker, earlier.role) == (later.speaker, later.role):
            turns = edits.merge(turns, range(index - 1, index + 1))
    return turns


def _has_words(text: str) -> bool:
    return bool(re.search(r"\w", text))


def _joined(*parts: str) -> str:
    """Joins stretches of text with one space, except before punctuation and in a script that has no spaces."""
    text = ""
    for part in filter(str.strip, parts):
        if "\n" in text[len(text.rstrip()) :]:
            text += part.lstrip(" ")
            continue
        text, part = text.rstrip(), part.lstrip(" ")
        is_close = not text or text[-1] in "“‘([-" or part[0] in f"{_STOPS}”’)\n-" or UNSPACED.match(part)
        text += part if is_close else f" {part}"
    return text


def whole_words(text: str, start: int, stop: int) -> tuple[int, int]:
    """Widens a stretch of text to take in the punctuation that touches it."""
    while start and not text[start - 1].isspace() and not text[start - 1].isalnum() and text[start - 1] not in _STOPS:
        start -= 1
    while stop < len(text) and not text[stop].isspace() and not text[stop].isalnum():
        stop += 1
    return start, stop

"""Reading a coded text into turns, with every passage on the same words, or else keeping it whole."""

import io
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Notes, ReadOptions
from earwitness.domain.transcripts.transcript import Details, Origin, Role, Transcript, Turn
from earwitness.formats import limits
from earwitness.formats.passages.coded_text import CodedText, Span
from earwitness.formats.source import Source
from earwitness.formats.transcripts.reading import read_transcripts

_INK = re.compile(r"[^\s\ufeff]")
_LETTERS = re.compile(r"[^\W\d_]+")
_LABEL = re.compile(r"[^\n:]{1,60}:[\W\d]*\Z")

Stretch = tuple[int, int, int]  # a turn's number, a start and an end


class InTurns(NamedTuple):
    transcript: Transcript
    places: list[list[Stretch]]  # for each span of the text; one of nothing but spaces has none
    notes: Notes
    other_reading: Transcript | None = None
    is_whole: bool = False
    why_whole: str = ""  # if it has speakers all the same


class _UnsureError(Exception):
    """The turns cannot be used. The message says why."""


class _Piece(NamedTuple):
    """Part of a turn that stands unbroken in the text. Places count only the characters that are not spaces."""

    turn: int
    in_turn: int
    ink: str


def into_turns(coded: CodedText, options: ReadOptions) -> InTurns:
    """Reads a text whose spans count code points."""
    said = re.sub(r"\r\n?", "\n", coded.text).replace("\ufeff", "").strip()
    details = Details(options.origin or Origin.UNKNOWN, metadata=coded.metadata)
    whole = Transcript(coded.name, (Turn("", Role.OTHER, said),), details)
    notes = Notes()
    parted = _with_speakers(coded, said, options, notes)
    why_whole = ""
    if parted:
        parted = replace(parted, id=coded.name, details=details.overlaid(parted.details), longer_id="")
        try:
            if options.whole:
                raise _UnsureError("that was asked for")
            return InTurns(parted, _Alignment(coded.text, parted.turns).carried(coded.spans), notes, whole)
        except _UnsureError as error:
            why_whole = str(error)
    if len(said) > limits.TURN_CHARACTERS:
        raise InputError(
            f"it would be one turn of {len(said):,} characters, over {limits.TURN_CHARACTERS:,}. Split it."
        )
    return InTurns(whole, _Alignment(coded.text, whole.turns).carried(coded.spans), Notes(), parted, True, why_whole)


def _with_speakers(coded: CodedText, said: str, options: ReadOptions, notes: Notes) -> Transcript | None:
    """Returns the text as any file of transcripts would be read, if that finds one conversation."""
    name = coded.name.replace("/", " ") + (".json" if coded.paragraphs else ".txt")
    if coded.paragraphs:
        said = json.dumps({"turns": [{"speaker": speaker, "text": text} for speaker, text in coded.paragraphs]})
    content = said.encode("utf-8-sig")
    source = Source(name, len(content), lambda: io.BytesIO(content))
    try:
        found = list(read_transcripts(source, options, notes))
    except InputError:
        return None  # It is no transcript, and can still be kept whole.
    if len(found) != 1:
        return None
    speakers = {turn.speaker for turn in found[0].turns} - {""}
    return found[0] if coded.paragraphs or len(speakers) > 1 else None


class _Alignment:
    """Where each turn's words stand in the text that it was read from.

    The pieces are laid out once as early as they can be, and once as late. Where the two agree, there is no other way.
    """

    def __init__(self, text: str, turns: Sequence[Turn]) -> None:
        self._text = text
        self._turns = turns
        self._points = [match.start() for match in _INK.finditer(text)]
        self._turn_points: dict[int, list[int]] = {}
        self._names = {word for turn in turns for word in _LETTERS.findall(turn.speaker.casefold())} | {"am", "pm"}
        ink = _ink_of(text)
        self._pieces: list[_Piece] = []
        self._early: list[int] = []
        at = 0
        for number, turn in enumerate(turns, 1):
            in_turn = 0
            for line in turn.text.split("\n"):
                is_unbroken = ink.find(_ink_of(line), at) >= 0  # A time may have been taken from the middle of it.
                for part in filter(None, map(_ink_of, [line] if is_unbroken else line.split())):
                    at = ink.find(part, at)
                    if at < 0:
                        raise _UnsureError("reading it into turns would change or reorder some of its words")
                    self._pieces.append(_Piece(number, in_turn, part))
                    self._early.append(at)
                    at += len(part)
                    in_turn += len(part)
        self._late: list[int] = []
        at = len(ink)
        for piece in reversed(self._pieces):
            at = ink.rfind(piece.ink, 0, at)
            self._late.append(at)
        self._late.reverse()

    def carried(self, spans: Sequence[Span]) -> list[list[Stretch]]:
        """Returns the stretches of turns that each span covers."""
        found = []
        count = 0
        for span in spans:
            start = bisect_left(self._points, span.start)
            end = bisect_left(self._points, span.end or 0)
            stretches = self._stretches(self._early, start, end) if start < end else []
            if start < end and stretches != self._stretches(self._late, start, end):
                raise _UnsureError("a passage is on words that could be either a label or speech")
            if start < end and not stretches:
                raise _UnsureError("a passage is on nothing but a label, a time or a heading")
            count += len(stretches)
            limits.check_pieces(count, "passages")
            found.append(stretches)
        return found

    def _stretches(self, starts: Sequence[int], start: int, end: int) -> list[Stretch]:
        covered: dict[int, tuple[int, int]] = {}
        reached = start
        for at in range(max(bisect_right(starts, start) - 1, 0), bisect_left(starts, end)):
            piece = self._pieces[at]
            first = max(start, starts[at])
            last = min(end, starts[at] + len(piece.ink))
            if first >= last:
                continue
            self._require_only_labels(reached, first)
            reached = last
            shift = piece.in_turn - starts[at]
            covered[piece.turn] = (covered.get(piece.turn, (first + shift,))[0], last + shift)
        following = bisect_left(starts, end)
        if covered and reached < end:
            self._require_only_labels(reached, starts[following] if following < len(starts) else end)
        stretches = []
        for turn, (first, last) in covered.items():
            if turn not in self._turn_points:
                self._turn_points[turn] = [match.start() for match in _INK.finditer(self._turns[turn - 1].text)]
            stretches.append((turn, self._turn_points[turn][first], self._turn_points[turn][last - 1] + 1))
        return stretches

    def _require_only_labels(self, start: int, end: int) -> None:
        if start >= end:
            return
        between = self._text[self._points[start] : self._points[end - 1] + 1]
        if not self._names.issuperset(_LETTERS.findall(_LABEL.sub("", between).casefold())):
            raise _UnsureError("a passage takes in words that are in no turn, such as a heading")


def _ink_of(text: str) -> str:
    return "".join(text.replace("\ufeff", "").split())

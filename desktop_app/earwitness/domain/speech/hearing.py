"""What a recogniser heard in one recording. Times are in seconds from its start."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

RECORDING_SUFFIXES = (
    *(".wav", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".aac", ".wma", ".aiff", ".aif", ".amr", ".oga", ".caf"),
    *(".mp4", ".mov", ".mkv", ".webm", ".m4v", ".avi", ".wmv", ".3gp", ".mpg"),
)
LONGEST = 12 * 3600  # seconds of one recording


class Span(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


class HeardWord(NamedTuple):
    text: str  # with its punctuation, and the space before it in a script that has spaces
    start: float
    end: float
    probability: float
    voice: int = 0  # Words of one number sound like one person.
    is_voice_sure: bool = False


class HeardClip(NamedTuple):
    """Half a minute of a recording, kept until all of it is recognised so that the work can be resumed."""

    span: Span
    language: str
    words: Sequence[HeardWord]


@dataclass(frozen=True)
class Hearing:
    model: str
    language: str
    seconds: float
    words: Sequence[HeardWord]
    speech: Sequence[Span]  # where anyone speaks, in order
    overlap: Sequence[Span]  # where two speak at once, in order
    voice_doubt: str = ""  # why the voices may not have been told apart


def seconds_within(spans: Sequence[Span], within: Span) -> float:
    """Returns how much of a stretch is covered by these spans, which are in order and do not overlap."""
    total = 0.0
    index = bisect_right(spans, within.start, key=lambda span: span.end)
    while index < len(spans) and spans[index].start < within.end:
        total += max(min(spans[index].end, within.end) - max(spans[index].start, within.start), 0)
        index += 1
    return total


def joined(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """Returns the spans in order, with those that are no more than `gap` apart made one."""
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start <= result[-1].end + gap:
            result[-1] = Span(result[-1].start, max(result[-1].end, span.end))
        else:
            result.append(span)
    return result


def without(spans: Iterable[Span], taken: Sequence[Span]) -> list[Span]:
    """Returns what is left of the spans outside `taken`, which are in order and do not overlap."""
    left = []
    for start, end in spans:
        index = bisect_right(taken, start, key=lambda span: span.end)
        while index < len(taken) and taken[index].start < end:
            if taken[index].start > start:
                left.append(Span(start, taken[index].start))
            start = taken[index].end
            index += 1
        if start < end:
            left.append(Span(start, end))
    return left


def clock(time: float) -> str:
    """Writes a time in seconds as minutes and seconds, such as 12:05."""
    minutes, seconds = divmod(int(max(time, 0)), 60)
    return f"{minutes}:{seconds:02}"

"""Times that cannot be right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from earwitness.domain.transcripts.transcript import Outline, Turn
from earwitness.domain.verify.finding import Finding, Kind, Thresholds

_FEWEST_WORDS = 15  # for a rate to mean anything
_SLOWEST = 1.0  # words a second: how long a turn with no end time may be taken to last


def timing(turns: Sequence[Turn], outline: Outline, limits: Thresholds) -> Iterator[Finding]:
    """Finds times that run backwards, leave long gaps, or hold more words than can be said."""
    faults: dict[str, list[int]] = defaultdict(list)
    started: float | None = None
    busy_until: float | None = None
    for number, (turn, words) in enumerate(zip(turns, outline.words, strict=True), 1):
        start = turn.start
        end = turn.end
        if start is None:
            if busy_until is not None:
                busy_until = max(busy_until + words / _SLOWEST, end or 0)
            continue
        if start < 0 or (end is not None and end < start):
            faults["A turn ends before it starts, or starts before zero."].append(number)
        elif end is not None and words >= _FEWEST_WORDS and words > limits.most_words_a_second * (end - start):
            faults["More is said than fits into the time."].append(number)
        if started is not None and max(start, end or start) < started - limits.longest_overlap_seconds:
            faults["Time runs backwards."].append(number)
        elif busy_until is not None and start - busy_until > limits.longest_gap_seconds:
            faults[f"Over {limits.longest_gap_seconds:,} seconds before this turn are unaccounted for."].append(number)
        started = start
        busy_until = max(start + words / _SLOWEST if end is None else end, busy_until or 0)
    return (Finding(Kind.TIMING, tuple(numbers), reason) for reason, numbers in faults.items())

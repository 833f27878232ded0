"""The random sample of a recording that a reviewer hears, to learn what the findings have missed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from earwitness.domain.estimate import Estimate
from earwitness.domain.ids import content_hash
from earwitness.domain.speech.hearing import Hearing, Span, joined, seconds_within

STRETCH = 10  # seconds
_LEAST_SPEECH = 3  # seconds, in a stretch that can be drawn
_SHARE = 0.05
_FEWEST = 3
_MOST = 18


class Listening(NamedTuple):
    """That a transcript's recording has been recognised. It holds no words."""

    recording: str  # its fingerprint
    model: str
    seconds: float
    belongs: bool  # whether the recording is the transcript's
    is_own: bool  # whether the transcript is this model's own work, so that their agreeing says nothing
    unflagged: int  # stretches with speech and no finding
    sample: tuple[int, ...]  # the second at which each drawn stretch begins, in the order of the draw

    @property
    def is_a_check(self) -> bool:
        return self.belongs and not self.is_own


def stretch_at(second: int) -> Span:
    """Returns the stretch that begins at this second."""
    return Span(second, second + STRETCH)


def draw(hearing: Hearing, flagged: Iterable[Span], seed: str) -> tuple[int, tuple[int, ...]]:
    """Returns how many stretches have speech and no finding, and a simple random sample of them.

    The order comes from the seed alone, so listening again cannot be used to get another sample.
    """
    taken = joined(Span(start - 0.5, end + 0.5) for start, end in flagged)
    unflagged = []
    for second in range(0, ceil(hearing.seconds), STRETCH):
        stretch = stretch_at(second)
        if seconds_within(hearing.speech, stretch) >= _LEAST_SPEECH and not seconds_within(taken, stretch):
            unflagged.append(second)
    unflagged.sort(key=lambda second: content_hash(f"{seed} {second}"))
    size = min(max(ceil(_SHARE * len(unflagged)), _FEWEST), _MOST)
    return len(unflagged), tuple(unflagged[:size])


class Heard(NamedTuple):
    """What has been heard of one transcript's recording."""

    listening: Listening
    answers: Mapping[int, bool]  # whether each drawn stretch that someone has heard had an error
    played: Sequence[Span]


@dataclass(frozen=True)
class ListeningResults:
    """How far the transcripts have been held against their recordings."""

    linked: int  # transcripts with a recording
    checked: int  # by a model that did not write them
    own: int  # heard only by the model that wrote them
    not_theirs: int  # with a recording that is another's
    models: tuple[str, ...]  # that checked them
    checked_seconds: float
    seconds: float  # of all the recordings that were recognised, and belong
    played_seconds: float  # of those, by reviewers
    open_findings: int
    findings_unknown: int  # transcripts of which the words that were heard are not in the project
    drawn: int  # stretches
    answered: int
    wrong: int
    covered: int  # unflagged stretches of the recordings whose sample has been begun
    unflagged: int
    wrong_left: Estimate  # as a share of those covered

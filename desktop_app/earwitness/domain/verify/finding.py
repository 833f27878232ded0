"""Suspected faults in a transcript, and the thresholds at which they are raised."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.speech.hearing import Span
from earwitness.domain.speech.suggestion import Suggestion
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import listed

MOST_OF_A_CHECK = 200  # findings in one transcript


class Kind(StrEnum):
    SWAPPED_SPEAKERS = "swapped_speakers"
    UNASSIGNED_SPEAKERS = "unassigned_speakers"
    NO_DIALOGUE = "no_dialogue"
    REPETITION = "repetition"
    TRUNCATED = "truncated"
    GARBLED_TEXT = "garbled_text"
    TIMING = "timing"
    DUPLICATE = "duplicate"
    PERSONAL_DATA = "personal_data"
    MODEL_ARTIFACT = "model_artifact"
    OMITTED = "omitted"
    INVENTED = "invented"
    MISHEARD = "misheard"
    WRONG_SPEAKER = "wrong_speaker"
    WRONG_RECORDING = "wrong_recording"
    MACHINE_MADE = "machine_made"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").capitalize()


FROM_LISTENING = (
    Kind.OMITTED,
    Kind.INVENTED,
    Kind.MISHEARD,
    Kind.WRONG_SPEAKER,
    Kind.WRONG_RECORDING,
    Kind.MACHINE_MADE,
)


@dataclass(frozen=True)
class Finding:
    kind: Kind
    turns: tuple[int, ...]  # counted from 1
    reason: str  # It never quotes the transcript.
    span: tuple[int, int] | None = None  # characters of its first turn
    other: str = ""  # the key of the transcript that this one is a copy of
    mark: str = ""  # the same for as long as its turns are, so that a dismissal outlives other edits
    # The next two come from listening, and are never stored.
    time: Span | None = None
    suggestion: Suggestion | None = None

    @property
    def place(self) -> str:
        turns = self.turns
        if not turns:
            return "The whole transcript"
        if len(turns) == 1:
            return f"Turn {turns[0]}"
        if turns[-1] - turns[0] == len(turns) - 1:
            return f"Turns {turns[0]}–{turns[-1]}"
        return f"Turns {listed(turns, limit=4)}"

    def marked(self, turns: Sequence[Turn] = ()) -> "Finding":
        """Returns the finding with its mark: a hash of what it is, and of its turns' text if that is given."""
        about = [(turns[number - 1].role.value, turns[number - 1].text) for number in self.turns if turns]
        return replace(self, mark=content_hash(repr((self.kind.value, about, self.span, self.other)))[:16])


def _setting(default: float, label: str, low: float, high: float) -> Any:
    return field(default=default, metadata={"label": label, "range": (low, high)})


@dataclass(frozen=True)
class Thresholds:
    swap_evidence: int | float = _setting(5.0, "Swapped speakers: evidence needed", 1, 100)
    fewest_exchanges: int = _setting(2, "No dialogue: fewer exchanges than", 0, 1000)
    fewest_words: int = _setting(30, "No dialogue: fewer words than", 0, 100_000)
    loop_repeats: int = _setting(4, "Repetition: a phrase, times running", 2, 100)
    turn_repeats: int = _setting(3, "Repetition: a turn, times close together", 2, 100)
    usual_ending_percent: int = _setting(80, "Truncated: % of its dataset that ends otherwise", 51, 100)
    inaudible_per_100_words: int | float = _setting(1.0, "Garbled: inaudible marks per 100 words", 0.01, 100)
    inaudible_in_all: int = _setting(15, "Garbled: inaudible marks in all", 3, 100_000)
    longest_gap_seconds: int = _setting(120, "Timing: longest silence, in seconds", 1, 86_400)
    longest_overlap_seconds: int = _setting(5, "Timing: longest step back, in seconds", 0, 3600)
    most_words_a_second: int | float = _setting(8.0, "Timing: most words a second", 1, 1000)
    duplicate_percent: int = _setting(50, "Duplicate: % of phrases shared", 40, 100)
    names: tuple[str, ...] = ()  # that count as personal data

    def __post_init__(self) -> None:
        for each in fields(self):
            if each.metadata:
                low, high = each.metadata["range"]
                if not low <= getattr(self, each.name) <= high:
                    raise InputError(f"{each.name} must be from {low:,} to {high:,}.")


LEFT_BEHIND = "Part of a name that was removed elsewhere."
GUESSING = "guessed speakers"  # as a revision's summary says it
GUESSED = Finding(Kind.UNASSIGNED_SPEAKERS, (), "The speakers were guessed, so check who says what.").marked()
MACHINE_MADE = Finding(
    Kind.MACHINE_MADE, (), "A recogniser wrote it, and its speakers and roles are guessed. Check it by ear."
).marked()

"""A project's rules for verification: thresholds, the risk rule, and the reasons for rejecting."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from earwitness.domain.errors import InputError
from earwitness.domain.json_text import compact_json, record_of
from earwitness.domain.verify.finding import Kind, Thresholds
from earwitness.domain.words import quoted

SCREEN = "screen"
SENT_BACK = "sent_back"
POINT_LABELS = {
    **{kind.value: kind.label for kind in Kind},
    SCREEN: "Each “no” from the LLM screen",
    SENT_BACK: "Sent back to review",
}
_POINTS = dict.fromkeys(POINT_LABELS, 3) | {Kind.UNASSIGNED_SPEAKERS: 5, Kind.NO_DIALOGUE: 5, Kind.SWAPPED_SPEAKERS: 5}
_POINTS |= {Kind.WRONG_RECORDING: 5}
_POINTS |= {Kind.TIMING: 1, Kind.REPETITION: 2, Kind.TRUNCATED: 2}
_POINTS |= {Kind.PERSONAL_DATA: 6}  # More than any other kind: once it is released, it cannot be put right.
# The first five are the criteria of the verification rubric, so a rejection says which of them failed.
_REASONS = {
    "not_an_interview": "Not a real interview",
    "wrong_person": "The wrong person",
    "speakers_wrong": "Speakers are wrong",
    "incomplete": "Incomplete",
    "unintelligible": "Unintelligible",
    "duplicate": "A duplicate",
    "personal_data": "Holds personal data",
    "unrealistic": "Unrealistic",
    "other": "Something else",
}


class Stratum(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


@dataclass(frozen=True)
class ReviewRules:
    thresholds: Thresholds = field(default_factory=Thresholds)
    points: Mapping[str, int] = field(default_factory=lambda: dict(_POINTS))
    medium_from: int = 1
    high_from: int = 5
    reasons: Mapping[str, str] = field(default_factory=lambda: dict(_REASONS))  # labels, by code
    shows_screen: bool = True

    def __post_init__(self) -> None:
        if not 1 <= self.medium_from <= self.high_from:
            raise InputError("Medium risk must start at 1 point or more, and high risk no lower than medium.")
        if any(not 0 <= points <= 100 for points in self.points.values()):
            raise InputError("Risk points must be from 0 to 100.")
        if not self.reasons:
            raise InputError("There must be at least one reason for rejecting.")

    def risk(self, kinds: Collection[str], screen_failures: int = 0) -> int:
        """Returns a transcript's risk points, with each kind of finding counted once."""
        return sum(self.points[kind] for kind in set(kinds)) + self.points[SCREEN] * screen_failures

    def stratum(self, risk: int) -> Stratum:
        """Returns the stratum in which these risk points fall."""
        if risk >= self.high_from:
            return Stratum.HIGH
        if risk >= self.medium_from:
            return Stratum.MEDIUM
        return Stratum.LOW

    @property
    def rule(self) -> str:
        """The risk rule, in words."""
        points = ", ".join(
            f"{POINT_LABELS[name].lower().replace('llm', 'LLM')} {n}" for name, n in self.points.items() if n
        )
        return (
            f"Risk is a sum of points, with each kind of finding counted once: {points}. "
            f"It is medium from {self.medium_from} and high from {self.high_from}."
        )

    def reason_label(self, code: str) -> str:
        """Returns a reason's label, or its code if the rules do not list it."""
        return self.reasons.get(code, code)

    def to_json(self) -> str:
        """Returns the rules as they are stored."""
        return compact_json(asdict(self) | {"reasons": list(self.reasons.items())})

    @classmethod
    def from_json(cls, text: str) -> "ReviewRules":
        """Reads stored rules. Reasons are kept as pairs, for their order. A newer check gets its usual points."""
        stored = json.loads(text)
        return record_of(cls, stored | {"points": _POINTS | stored["points"], "reasons": dict(stored["reasons"])})


def reason_code(label: str) -> str:
    """Returns the code under which a reason with this label is stored."""
    code = re.sub(r"\W+", "_", label.casefold()).strip("_")[:60]
    if not code:
        raise InputError(f"{quoted(label)} cannot be a reason: it has no letters.")
    return code

"""Report cards that were worked out elsewhere, which the store keeps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from earwitness.domain.transcripts.transcript import Origin


@dataclass(frozen=True)
class Evaluation:
    """A report card that the `interviewplayground` package worked out."""

    file: str
    origin: Origin
    interviewer: str
    topic: str
    judge: str
    scores: Mapping[str, Sequence[float]]  # by measure, for each interview that has it

"""Transcripts with their coded passages, on their way into a project or out of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from earwitness.domain.doubt import Doubt
from earwitness.domain.passages.passage import Passage
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.transcripts.read_options import Concern
from earwitness.domain.transcripts.transcript import Transcript


class Coder(NamedTuple):
    name: str
    kind: RaterKind = RaterKind.PERSON


FINAL = Coder("Final passages (adjudicated)")  # It is nobody's own work, so it is never imported as a rater.


class CodedAnswer(NamedTuple):
    """All that one coder marked in some turns. With no passages, they said that there is nothing to mark."""

    criterion: str
    coder: Coder
    first_turn: int
    last_turn: int
    passages: tuple[Passage, ...]  # with their turns counted in the transcript
    saw: str = ""  # whose answers the coder had seen, as a ratings table says it
    is_superseded: bool = False  # It is their blind answer, which they changed later. Agreement goes by it.

    @property
    def is_current_own(self) -> bool:
        """Whether it is a coder's latest answer, and not their earlier one or the final passages."""
        return self.coder != FINAL and not self.is_superseded


class CodedTranscript(NamedTuple):
    transcript: Transcript
    answers: Sequence[CodedAnswer]
    stretches: Sequence[tuple[int, int]]  # the first and last turn of each item, whether or not it was coded
    doubts: Mapping[Concern, Doubt] = {}
    warnings: Sequence[str] = ()
    other_reading: Transcript | None = None  # in turns if it was kept whole, and otherwise whole


@dataclass
class CodedProject:
    name: str
    criteria: list[Criterion] = field(default_factory=list)
    transcripts: list[CodedTranscript] = field(default_factory=list)
    description: str = ""
    account: list[str] = field(default_factory=list)  # how it was read; a report repeats it, so it names nobody
    warnings: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # about offsets; these quote nothing

    @property
    def answers(self) -> list[CodedAnswer]:
        """Every coder's latest answers, without the final passages."""
        return [answer for each in self.transcripts for answer in each.answers if answer.is_current_own]

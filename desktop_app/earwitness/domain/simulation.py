"""A simulation: a set of conversations between models, each of which becomes a generated transcript."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from earwitness.domain.connection import host_of
from earwitness.domain.errors import InputError
from earwitness.domain.ids import compact_json
from earwitness.domain.transcript import Details
from earwitness.domain.words import clean_name, plural

MINUTES, MOST_ANSWERS = 30, 200
ENDED = "ended"  # the key, in a transcript's metadata, that says how


class Model(NamedTuple):
    """One model at one endpoint. The key is found elsewhere."""

    base_url: str
    name: str
    temperature: float | None = None  # None: the server's own
    max_tokens: int | None = None

    def __str__(self) -> str:
        return f"{self.name} at {host_of(self.base_url)}"


class Ending(StrEnum):
    TIME = "time"
    TURN_LIMIT = "turn limit"
    CHOICE = "interviewer's choice"
    QUESTIONS = "the last question"
    INCOMPLETE = "incomplete"  # A call failed.
    ERASED = "erased"


def is_incomplete(details: Details) -> bool:
    return details.metadata.get(ENDED) == Ending.INCOMPLETE


class InterviewerKind(StrEnum):
    ADAPTIVE = "adaptive"
    SCRIPTED = "scripted"
    PROMPT = "prompt"
    PYTHON = "python"


@dataclass(frozen=True)
class InterviewerChoice:
    kind: InterviewerKind
    name: str
    model: Model | None = None  # A Python function has none.
    source: str = ""  # the system prompt, or where the function is


@dataclass(frozen=True)
class PlaygroundPlan:
    """Everything that shapes the interviews. The same plan again is the same simulation, taken up where it stopped."""

    setting: str  # its version
    interviewer: InterviewerChoice
    participant: Model
    embedder: Model | None = None  # None: memories are ranked by the words that they share with the question
    minutes: float = MINUTES
    answers: int = MOST_ANSWERS
    seed: int = 0
    versions: tuple[str, str] = ("", "")  # of the participant's prompt, and of the interviewer's prompt or code

    @property
    def models(self) -> list[Model]:
        return [model for model in (self.participant, self.interviewer.model, self.embedder) if model]

    @property
    def retrieval(self) -> str:
        return f"embeddings by {self.embedder.name}" if self.embedder else "lexical"

    def check(self) -> None:
        clean_name(self.interviewer.name, "interviewer")
        if not 0 < self.minutes <= 1440 or self.answers < 1:
            raise InputError("An interview needs at least one answer, and a time of up to 24 hours.")
        if self.interviewer.kind is InterviewerKind.PROMPT and not self.interviewer.source.strip():
            raise InputError("The interviewer's prompt is empty.")

    def to_json(self) -> str:
        return compact_json(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "PlaygroundPlan":
        def model(fields: list[Any] | None) -> Model | None:
            return Model(*fields) if fields else None

        data = json.loads(text)
        asker = data["interviewer"]
        asker |= {"kind": InterviewerKind(asker["kind"]), "model": model(asker["model"])}
        data |= {"interviewer": InterviewerChoice(**asker), "versions": tuple(data["versions"])}
        return cls(**data | {"participant": Model(*data["participant"]), "embedder": model(data["embedder"])})


@dataclass(frozen=True)
class Conversation:
    """A row of a simulation's list. It carries no text."""

    id: str
    position: int  # from 0
    name: str
    turns: int
    ending: Ending | None  # None: it has not been begun, or is going on, or was stopped
    reason: str  # why it is incomplete
    transcript: str | None

    @property
    def is_due(self) -> bool:
        return self.ending in (None, Ending.INCOMPLETE)

    @property
    def status(self) -> str:
        if self.ending in (Ending.INCOMPLETE, Ending.ERASED):
            return self.ending.capitalize()
        return f"Ended by {self.ending}" if self.ending else "Begun" if self.turns else "Waiting"


@dataclass(frozen=True)
class Simulation:
    id: str
    system: str  # which of the published systems
    dataset: str
    plan: str  # as JSON, in that system's shape
    created: str
    endings: Mapping[Ending | None, int]
    tokens: int

    @property
    def total(self) -> int:
        return sum(self.endings.values()) - self.endings.get(Ending.ERASED, 0)

    @property
    def incomplete(self) -> int:
        return self.endings.get(Ending.INCOMPLETE, 0)

    @property
    def left(self) -> int:
        return self.endings.get(None, 0)

    @property
    def finished(self) -> int:
        return self.total - self.incomplete - self.left

    @property
    def is_finished(self) -> bool:
        return self.finished == self.total

    @property
    def sentence(self) -> str:
        failed = f", and {self.incomplete:,} incomplete" * bool(self.incomplete)
        return f"{self.finished:,} of {plural(self.total, 'interview')} finished{failed}."

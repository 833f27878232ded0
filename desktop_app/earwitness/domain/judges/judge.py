"""A judge: a model, an endpoint, a prompt and settings. A change to any of them is another judge."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum

from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import Number, compact_json
from earwitness.domain.judges.calls import Reply
from earwitness.domain.judges.connection import host_of
from earwitness.domain.rating.rating import Rater
from earwitness.domain.words import plural

# Goes up whenever the program words the rubric or the item differently, since that is a change of prompt too.
FRAMING = 1
MOST_REPEATS = 20
BATCH_WRITTEN = "batch written"  # a kind of run


@dataclass(frozen=True)
class JudgeSettings:
    base_url: str
    model: str
    prompt: str  # with {guidelines} and {questions} still to be filled in from a study's rubric
    temperature: Number | None = 0.0  # None: the server's own
    max_tokens: int | None = None
    framing: int = FRAMING

    def to_json(self) -> str:
        """Returns the settings as they are stored."""
        return compact_json(asdict(self))

    @property
    def prompt_version(self) -> str:
        """A short hash of the prompt and its framing."""
        return content_hash(f"{self.framing}\n{self.prompt}")[:8]

    def __str__(self) -> str:
        heat = "the server's temperature" if self.temperature is None else f"temperature {self.temperature:g}"
        limit = f", at most {self.max_tokens:,} tokens a reply" if self.max_tokens else ""
        return f"{self.model} at {host_of(self.base_url)}, {heat}{limit}, prompt {self.prompt_version}"


@dataclass(frozen=True)
class Judge:
    rater: Rater
    settings: JudgeSettings | None  # None: its scores were imported


class Scope(StrEnum):
    """Which items a run covers."""

    TUNING = "tuning"  # the study's, less any test split
    TEST = "test"
    STUDY = "study"
    DATASET = "dataset"  # the study's, and everything that they were drawn from


@dataclass(frozen=True)
class JudgeProgress:
    """Where one judge stands in one study."""

    judge: Judge
    scored: int  # items
    failed: int
    total: int
    tokens: int
    repeats: int
    scope: Scope  # the narrowest that holds every item that it has tried
    served: tuple[str, ...] = ()  # the model names that came back
    adjustments: tuple[str, ...] = ()
    awaits_batch: bool = False
    is_shown: bool = False  # chosen as the one that raters see

    @property
    def sentence(self) -> str:
        parts = [f"{self.scored:,} of {self.total:,}"]
        if self.failed:
            parts.append(f"{self.failed:,} failed")
        if self.repeats > 1:
            parts.append(f"{self.repeats} runs")
        if self.awaits_batch:
            parts.append(BATCH_WRITTEN)
        elif self.judge.settings:
            parts.append(plural(self.tokens, "token"))
        else:
            parts.append("imported")
        return " · ".join(parts)

    @property
    def facts(self) -> Mapping[str, str]:
        """What is known of the judge, by heading."""
        settings = self.judge.settings
        found = {
            "Settings": str(settings) if settings else "Not known: its scores were imported.",
            "Served as": ", ".join(self.served),
            "Changed to suit the server": "; ".join(self.adjustments),
            "Items scored": self.sentence,
        }
        return {name: text for name, text in found.items() if text}


@dataclass(frozen=True)
class FailedCall:
    item: str
    repeat: int
    reply: Reply
    opening: str  # of the item

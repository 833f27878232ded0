"""A judge: a model, an endpoint, a prompt and settings. A change to any of them is another judge."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import Number, compact_json
from earwitness.domain.judges.calls import Reply
from earwitness.domain.judges.connection import host_of
from earwitness.domain.judges.derived import Recipe
from earwitness.domain.rating.rating import Rater, Slot
from earwitness.domain.rating.values import Value
from earwitness.domain.words import plural

# Goes up whenever the program words the rubric or the item differently, since that is a change of prompt too.
FRAMING = 1
MOST_REPEATS = 20
MOST_EXAMPLES = 50
# Kinds of run
BATCH_WRITTEN = "batch written"
TRIAL = "trial"
TRIAL_WITH_EXAMPLES = "trial with examples"
SUGGESTION = "suggestion"


class Style(StrEnum):
    """How a judge is asked."""

    STANDARD = "standard"  # every question on an item in one call, with a reason for each answer
    COMPACT = "compact"  # one question in each call, and no reason


class ExampleAnswer(NamedTuple):
    criterion: str
    turn: int
    facet: str
    value: Value


@dataclass(frozen=True)
class Example:
    """An item that a judge is shown with people's final labels. Its words stay with the item, for erasure to find."""

    item: str
    answers: tuple[ExampleAnswer, ...]
    revision: str  # by which an erasure finds the judge, even once the item's study has been deleted
    other_revision: str = ""  # that of the right side, if the item is a pair

    @property
    def by_slot(self) -> dict[Slot, Value]:
        return {Slot(criterion, turn, facet): value for criterion, turn, facet, value in self.answers}


@dataclass(frozen=True)
class JudgeSettings:
    base_url: str
    model: str
    prompt: str  # with {guidelines} and {questions} still to be filled in from a study's rubric
    temperature: Number | None = 0.0  # None: the server's own
    max_tokens: int | None = None
    framing: int = FRAMING
    style: Style = Style.STANDARD
    examples: tuple[Example, ...] = ()

    def to_json(self) -> str:
        """Returns the settings as they are stored."""
        stored = asdict(self)
        if self.style is Style.STANDARD:
            del stored["style"]
        if not self.examples:
            del stored["examples"]
        return compact_json(stored)

    @property
    def prompt_version(self) -> str:
        """A short hash of the prompt and its framing."""
        framing = self.framing if self.style is Style.STANDARD else f"{self.framing} {self.style}"
        return content_hash(f"{framing}\n{self.prompt}")[:8]

    def __str__(self) -> str:
        heat = "the server's temperature" if self.temperature is None else f"temperature {self.temperature:g}"
        limit = f", at most {self.max_tokens:,} tokens a reply" if self.max_tokens else ""
        said = f"{self.model} at {host_of(self.base_url)}, {heat}{limit}, prompt {self.prompt_version}"
        if self.style is Style.COMPACT:
            said += ", one question at a time"
        if self.examples:
            said += f", with {plural(len(self.examples), 'example')} from tuning items, shown under their own rubric"
        return said

    def changes_from(self, earlier: "JudgeSettings") -> list[str]:
        """Names what differs from an earlier judge's settings."""
        found = []
        if (self.base_url, self.model) != (earlier.base_url, earlier.model):
            found.append(f"model {self.model}")
        if self.style is not earlier.style:
            found.append(f"{self.style} style")
        elif self.prompt != earlier.prompt:
            found.append("instructions edited")
        if self.examples != earlier.examples:
            found.append(plural(len(self.examples), "example") if self.examples else "no examples")
        if (self.temperature, self.max_tokens) != (earlier.temperature, earlier.max_tokens):
            found.append("temperature or reply limit")
        return found


@dataclass(frozen=True)
class Judge:
    rater: Rater
    settings: JudgeSettings | None  # None: its scores were imported, or follow from a recipe
    parent: str | None = None  # the id of the judge that it is a version of
    recipe: Recipe | None = None
    made_from: tuple[str, ...] = ()  # the names of the recipe's judges

    @property
    def derivation(self) -> str:
        """A sentence on how its scores follow from other judges', if they do."""
        return self.recipe.describe(self.made_from) if self.recipe else ""

    @property
    def description(self) -> str:
        """Its settings, or else where its scores come from."""
        return str(self.settings or self.derivation or "Not known: its scores were imported.")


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
    version_of: str = ""  # the name of its parent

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
        elif self.judge.recipe:
            parts.append("calibrated" if self.judge.recipe.maps else "a panel")
        else:
            parts.append("imported")
        return " · ".join(parts)

    @property
    def facts(self) -> Mapping[str, str]:
        """What is known of the judge, by heading."""
        found = {
            "Settings": self.judge.description,
            "A version of": "" if self.judge.recipe else self.version_of,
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

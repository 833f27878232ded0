"""How faithful a simulated person is, by the four metrics of InterviewSim (Li et al., 2026)."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.estimate import Estimate, decimal
from earwitness.domain.words import tokens

ANSWER = "simulated-answer"
PERSONALITY = "big-five"
THEMES = "interview-themes"
REVIEW = "question-review"
RUNS = 3  # of the judge, on personality
CORRECT, MALFORMED = "correct", "malformed"
REWARDS = {CORRECT: 1.0, "opposite_negation": -1.0, "near_miss": -0.5, "plausible_misconception": -0.5, MALFORMED: -0.5}
OPTION_KINDS = tuple(REWARDS)[:4]
LETTERS = "ABCD"
_LEAD_IN = r"\W*(?:the |my )?(?:correct |right |final )?(?:answer|option|choice)(?: is)?\W+"
_CHOICE = re.compile(rf"(?:{_LEAD_IN})?\W*([a-d])\W*(?:(?<=\W)(.+?)\W*)?", re.I | re.S)


class Question(NamedTuple):
    """One atomic fact from a held-out pair. With no `text`, the pair had none."""

    id: str
    revision: str
    turn: int
    fact: str
    text: str
    options: tuple[tuple[str, str], ...]  # the kind and the words of each, in the order shown

    @property
    def listing(self) -> str:
        return "\n".join(f"{letter}. {words}" for letter, (_, words) in zip(LETTERS, self.options, strict=False))

    def kind_chosen(self, reply: str) -> str:
        """A reply's first paragraph is a letter, perhaps with its own option's words, or those words alone."""
        reply = reply.strip().partition("\n\n")[0][:300]
        found = _CHOICE.fullmatch(reply)
        for letter, (kind, words) in zip(LETTERS, self.options, strict=False):
            is_named = found and found[1].upper() == letter and tokens(found[2] or words) == tokens(words)
            if is_named or tokens(reply) == tokens(words):
                return kind
        return MALFORMED


def vote(levels: Sequence[int]) -> int:
    """The mode of three runs, and Neutral where all differ."""
    level, count = Counter(levels).most_common(1)[0]
    return level if count > 1 else 2


def personality_similarity(real: Sequence[int], generated: Sequence[int]) -> float:
    return 1 - sum(abs(a - b) for a, b in zip(real, generated, strict=True)) / 10


class Metric(NamedTuple):
    name: str
    label: str
    bounds: tuple[float, float]
    rubric: str = ""  # empty: it needs no judge
    criterion: str = ""  # empty: all of the rubric's
    lower_is_better: bool = False

    @property
    def is_share(self) -> bool:
        return self.bounds == (0, 1)

    def shown(self, value: float) -> str:
        return f"{value:z.1%}".replace("-", "−") if self.is_share else decimal(value)


CONTENT = Metric("content_similarity", "Content similarity", (1, 5), ANSWER, "content_similarity")
CONTRADICTION = Metric(
    "contradiction_ratio", "Contradiction ratio", (0, 1), ANSWER, "consistency", lower_is_better=True
)
TRAITS = Metric("personality_similarity", "Personality similarity", (0, 1), PERSONALITY)
ACCURACY = Metric("knowledge_accuracy", "Knowledge accuracy", (0, 1))
REWARD = Metric("knowledge_reward", "Knowledge reward", (-1, 1))


class Test(NamedTuple):
    """Of two methods, on the people that both have."""

    first: str
    second: str
    difference: Estimate
    p: float
    adjusted_p: float


@dataclass(frozen=True)
class Result:
    """One metric, by one judge."""

    metric: Metric
    standing: str  # of the judge against people
    estimates: Mapping[str, Estimate]  # by method
    scored: Mapping[str, tuple[int, int]]  # by method: how many have a value, and of how many
    tests: tuple[Test, ...]
    breakdowns: Mapping[str, Mapping[str, Mapping[str, Estimate]]]  # by field, then its value, then method


@dataclass(frozen=True)
class Comparison:
    source: str
    notice: str
    methods: tuple[str, ...]
    people: int
    by_judge: Mapping[str, tuple[Result, ...]]
    knowledge: tuple[Result, ...]
    cautions: tuple[str, ...]
    fields: tuple[str, ...]  # that it could be broken down by
    facts: tuple[tuple[str, str], ...]  # how each method and judge was run
    imported: tuple[str, ...]  # the methods that were run elsewhere

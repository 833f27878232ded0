"""How faithful a simulated person is, by the four metrics of InterviewSim (Li et al., 2026)."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from earwitness.domain.estimate import decimal

ANSWER = "simulated-answer"

PERSONALITY = "big-five"

THEMES = "interview-themes"

REVIEW = "question-review"
WHICH_IS_HUMAN = "which-is-human"  # These two set a simulated answer beside the real one.
WHICH_IS_BETTER = "which-is-better"

RUNS = 3  # of the judge, on personality


def vote(levels: Sequence[int]) -> int:
    """Returns the mode of three runs' levels, and Neutral where all differ."""
    level, count = Counter(levels).most_common(1)[0]
    return level if count > 1 else 2


def personality_similarity(real: Sequence[int], generated: Sequence[int]) -> float:
    """Returns 1 less a tenth of the summed differences between two sets of Big Five levels."""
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
        """Returns a value as text: a percentage for a share, and otherwise a decimal."""
        return f"{value:z.1%}".replace("-", "−") if self.is_share else decimal(value)


CONTENT = Metric("content_similarity", "Content similarity", (1, 5), ANSWER, "content_similarity")

CONTRADICTION = Metric(
    "contradiction_ratio", "Contradiction ratio", (0, 1), ANSWER, "consistency", lower_is_better=True
)

TRAITS = Metric("personality_similarity", "Personality similarity", (0, 1), PERSONALITY)

ACCURACY = Metric("knowledge_accuracy", "Knowledge accuracy", (0, 1))

REWARD = Metric("knowledge_reward", "Knowledge reward", (-1, 1))

# Accuracy and reward on another run's questions, by their number of options. The names are those in its files.
IMPORTED_KNOWLEDGE = {
    options: (
        Metric(f"mcq_{options}_option_accuracy", f"Accuracy, {options} options", ACCURACY.bounds),
        Metric(f"mcq_{options}_option_mean_reward", f"Reward, {options} options", REWARD.bounds),
    )
    for options in (3, 4)
}

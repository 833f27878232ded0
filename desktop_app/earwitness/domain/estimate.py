"""A figure with its interval, or the reason that there is none."""

import math
from dataclasses import dataclass
from enum import StrEnum

# Krippendorff's conventional thresholds.
RELIABLE = 0.8
TENTATIVE = 0.667
FEW_CLUSTERS = 30
RESAMPLES = 2000
RESAMPLING_SEED = 0


class Undefined(StrEnum):
    """Why a statistic has no value."""

    FEWER_THAN_TWO_RATERS = "fewer than two raters have answered"
    NO_ITEM_WITH_TWO_RATINGS = "there is no overlap: no item has answers from two raters"
    FEWER_THAN_TWO_ITEMS = "only one item has answers to compare"
    NO_VARIATION = "there is no variation: every answer compared is the same"
    NO_COMPLETE_ITEMS = "fewer than two items were answered by every rater"
    ONE_ANSWER_EACH = "no rater answered two items, so a rater's leniency cannot be told from error"
    UNSETTLED = "the answers are too few to divide their variance between items, raters and error"
    ONE_SIDE_CONSTANT = "the judge, or the people, always gave the same answer"
    ZERO_DENOMINATOR = "the answers vary too little between items"
    ONE_LENGTH = "every answer has the same length"
    NO_SAMPLE = "fewer than two items have answers from both people and the judge"
    UNFINISHED = "the judge has not yet been through the whole corpus"
    NOT_RANDOM = "the items that people rated are not a random sample"
    SMALL_GROUP = "a group has fewer than two interviews"
    ONE_TRUTH = "the items rated all have the same right answer"
    FEW_PAIRS = "there are fewer than three pairs"
    NO_SPREAD = "one side is the same in every pair"
    NO_CASES = "there is no such case"
    NO_TEXT = "the table does not say where the items' words are; import it into the study that has their text"
    NOT_SCORED = "the judge has not scored it"
    NOT_IN_GUIDE = "the dataset lacks the guide, questions or insights that it needs"
    NOT_DECIDED = "no transcript has been accepted or rejected"
    NOT_AUDITED = "no decision has been audited"
    NOT_SAMPLED = "nobody has heard the random sample of a recording"
    ONE_SYSTEM = "the votes do not name two systems"
    MANY_SYSTEMS = "there are too many systems to rank"
    NOT_LINKED = "wins do not link every system to every other, both ways"
    NEVER_LOST = "it never lost"
    NEVER_WON = "it never won"
    NO_TIES = "no vote is a tie"
    FIXED_SIDES = "the systems always stand in one order, so a side cannot be told from a system"
    ONE_POSITION = "the votes are too one-sided to measure it"
    ALL_OR_NONE = "every answer was right, or every answer wrong"


class Method(StrEnum):
    JACKKNIFE = "jackknife"
    BOOTSTRAP = "bootstrap"
    LINEARISED = "linearised"
    WELCH = "welch"
    FISHER = "fisher"
    WILSON = "wilson"
    CLOPPER_PEARSON = "clopper-pearson"


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, or the reason that there is none."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: Undefined | None = None
    n: int = 0  # the items, or turns, that it rests on
    clusters: int = 0  # the independent groups that they fall into
    method: Method | None = None
    resamples_dropped: int = 0  # because the figure was undefined in them
    no_interval: str = ""  # why a defined value has no interval
    is_coefficient: bool = True  # as opposed to a mean or a difference

    @property
    def figure(self) -> str:
        """Returns the value as text, to two decimals."""
        return "undefined" if self.value is None else decimal(self.value)

    @property
    def interval(self) -> str:
        """Returns the interval as text, or "" if there is none."""
        if self.low is None or self.high is None:
            return ""
        low = self.low
        # Rounding must not lift the lower end over the line at which it is called reliable, or tentative.
        if self.is_coefficient and any(low < line <= round(low, 2) for line in (TENTATIVE, RELIABLE)):
            low = math.floor(low * 100) / 100
        return f"{decimal(low)} to {decimal(self.high)}"

    @property
    def as_percent(self) -> str:
        """Returns the value and its interval in percents, or the reason that there is no value."""
        if self.value is None:
            return str(self)
        ends = "no interval" if self.low is None or self.high is None else f"{self.low:.1%} to {self.high:.1%}"
        return f"{self.value:.1%} ({ends})"

    def __str__(self) -> str:
        return f"{self.figure} ({self.reason or self.interval or 'no interval'})"


def decimal(number: float) -> str:
    """Writes a number to two decimals, with a true minus sign and no negative zero."""
    return f"{number:z.2f}".replace("-", "\u2212")


def rounded_up(count: float) -> int:
    """Rounds a rough count up to two significant figures."""
    whole = math.ceil(count)
    step: int = 10 ** max(len(str(whole)) - 2, 0)
    return math.ceil(whole / step) * step


def p_text(p: float) -> str:
    """Writes a p-value to three decimals, or as below 0.001."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"

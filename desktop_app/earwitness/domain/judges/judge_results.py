"""What comparing a judge with people found. The rule for its verdict is in `can_stand_in`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from earwitness.domain.agreement.disagreement import Disagreement
from earwitness.domain.estimate import Estimate
from earwitness.domain.judges.can_stand_in import AltTest, Verdict, Withheld, verdict
from earwitness.domain.pairs.preference import JudgePreference
from earwitness.domain.studies.study import Split

_PATCHY = 0.1


@dataclass(frozen=True)
class CorpusMean:
    """A mean over the whole corpus, from a judge's scores corrected by people's."""

    share_of: str  # the label whose share this is; empty for the mean of a scale
    estimates: Mapping[str, Estimate]  # "corrected", "people" and "judge"
    weight: float | None  # λ
    by_interview: bool  # averaged within each interview first, as a study draws its sample
    scored: int
    failed: int


class Bias(NamedTuple):
    """How much more a judge exceeds people in one group than in another."""

    field: str
    first: str
    second: str
    share_of: str  # empty: in points of the scale
    estimate: Estimate
    is_disqualifying: bool  # It is shown, and is larger than the study's margin.


class Cell(NamedTuple):
    """A cell of a confusion matrix."""

    person: str
    judge: str


@dataclass(frozen=True)
class JudgeResult:
    """One judge against people, on one criterion."""

    name: str
    estimates: Mapping[str, Estimate]
    alt_test: AltTest
    scored: int
    failed: int
    not_applicable: int
    unanswered: int  # of those that people rated, for any reason
    ties: int
    confusion: Mapping[str, Mapping[str, int]]  # by a person's answer, then the judge's
    recall: Mapping[str, Estimate]
    share_of: str  # with two labels, signed differences are in the share of this one
    split: Split  # what it was compared on
    runs: int
    assisted: bool  # people answered with a judge's scores in view
    corpus: tuple[CorpusMean, ...]
    # What is in a cell or, for None, wherever the judge differs from anyone. Largest difference first.
    cases: Callable[[Cell | None], list[Disagreement]] = field(compare=False, repr=False)
    withheld_because: tuple[Withheld, ...] = ()
    more_items: int | None = None  # that would probably settle the verdict; None if more items would not
    biases: tuple[Bias, ...] = ()  # by origin, and by the field that the study compares
    codes: Mapping[str, Mapping[str, Estimate]] = field(default_factory=dict)  # for passages: three figures by code
    preference: JudgePreference | None = None  # if the criterion chooses a side of a pair

    @property
    def weak_codes(self) -> list[str]:
        """The codes on which it is shown to agree with people less than they do with each other."""
        return [label for label, found in self.codes.items() if (found["difference"].high or 0) < 0]

    @property
    def alpha(self) -> Estimate:
        return self.estimates["alpha"]

    @property
    def is_patchy(self) -> bool:
        """Tells whether it lacks so many answers that the rest may not be typical."""
        return self.unanswered > _PATCHY * (self.unanswered + self.alpha.n)

    @property
    def verdict(self) -> Verdict | None:
        """Returns the verdict, or None if people answered with a judge's scores in view."""
        return None if self.assisted else verdict(self.alt_test, self.estimates, self.withheld_because)

    @property
    def verdict_label(self) -> str:
        return self.verdict.label if self.verdict else "No verdict"


JUDGE_ESTIMATE_NAMES = {
    "alpha": "α, judge against each person",
    "people_alpha": "α between people",
    "difference": "Difference, where people overlap",
    "mean_difference": "Judge minus person",
    "length_bias": "That difference, for each doubling of length",
    "origin_bias": "That difference, generated minus human",
    "spearman": "Spearman's ρ",
    "mean_jaccard": "Mean Jaccard",
    "median_alpha": "α against the median person (optimistic)",
    "tuning_alpha": "α on the tuning items",
    "repeat_alpha": "α between the judge's own runs",
}

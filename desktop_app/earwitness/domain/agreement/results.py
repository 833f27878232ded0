"""What an analysis finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from earwitness.domain.agreement.comparison import Breakdown, Control, Guessing
from earwitness.domain.agreement.disagreement import Disagreement
from earwitness.domain.doubt import Doubt
from earwitness.domain.estimate import Estimate
from earwitness.domain.judges.judge_results import JudgeResult
from earwitness.domain.pairs.preference import Preference
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.study import RevealPolicy
from earwitness.domain.words import natural_order

UNNAMED = "value"  # what a criterion is called in a table that names none


@dataclass(frozen=True)
class PairResult:
    raters: tuple[str, str]
    estimates: Mapping[str, Estimate]


@dataclass(frozen=True)
class CodeResult:
    """Agreement on whether one option of a multi-select applies, or on the words that have one code."""

    alpha: Estimate
    dice: Estimate  # where one rater chose it, how often another did too
    chosen: int  # answers that hold it
    units: int  # items, or turns, where anyone chose it
    disputed: int  # those where another rater did not
    # For passages. Both counts are of the items with two or more raters.
    kappa: Estimate | None = None  # Cohen's, over characters
    passages: int = 0
    found_by_another: int = 0  # those of which another rater gave a word the same code


class Revision(StrEnum):
    """What changed for a criterion between one round and the next."""

    NEW = "new"
    SCALE = "scale"
    WORDING = "wording"
    GUIDELINES = "guidelines"


@dataclass(frozen=True)
class Round:
    """A criterion's agreement in one round of a pilot."""

    number: int
    study: str
    alpha: Estimate
    after_discussion: bool
    revision: Revision | None


@dataclass(frozen=True)
class CriterionResult:
    """Everything found on one criterion."""

    name: str
    label: str
    level: Level
    unit: str  # what one rated thing is called: "item" or "turn"
    n_items: int  # rated by anyone
    n_units: int
    n_ratings: int
    raters: tuple[str, ...]
    by_interview: bool  # whether the intervals treat the interview as the unit
    estimates: Mapping[str, Estimate]
    pairs: tuple[PairResult, ...]
    pairs_left_out: int
    without_rater: Mapping[str, Estimate]
    distribution: Mapping[str, int]  # label to count, with the points that nobody chose
    excluded: Mapping[str, int]
    disagreements: tuple[Disagreement, ...]  # largest first
    judges: tuple[JudgeResult, ...] = ()
    breakdowns: tuple[Breakdown, ...] = ()
    guessing: tuple[Guessing, ...] = ()
    codes: Mapping[str, CodeResult] = field(default_factory=dict)  # by the label of each option or code
    controls: tuple[Control, ...] = ()
    after_discussion: int = 0  # of `n_ratings`: given after the rater had seen, or discussed, others' answers
    rare_labels: tuple[str, ...] = ()  # given on so few items that alpha's interval is too narrow
    rounds: tuple[Round, ...] = ()  # those so far, if the study follows another
    marks_passages: bool = False  # Its alpha is over words, and for all its codes together.
    about_codes: tuple[str, ...] = ()  # sentences on proposed codes, and on changes to the codebook
    preference: Preference | None = None  # if it chooses a side of a pair

    @property
    def alpha(self) -> Estimate:
        return self.estimates["alpha"]


@dataclass(frozen=True)
class Analysis:
    """Everything found in one ratings table."""

    criteria: tuple[CriterionResult, ...]
    n_items: int = 0  # with two or more raters
    n_interviews: int = 0
    raters: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unmatched: tuple[RatingRow, ...] = ()  # in a file: keys that only one rater has
    reveal: RevealPolicy | None = None  # None: the table does not say
    tried_on_test: tuple[str, ...] = ()  # judges
    saw_early: tuple[str, ...] = ()  # raters who saw a judge midway, against the policy
    excluded: Mapping[str, str] = field(default_factory=dict)  # raters, and why
    fields: tuple[str, ...] = ()  # that the items could be broken down by
    with_excluded: "Analysis | None" = None
    primary: str = ""  # the name of the criterion that the plan puts first
    mapping: tuple[str, ...] = ()  # sentences on how imported values were read, such as 0 taken as missing
    doubts: tuple[Doubt, ...] = ()  # on how the files were read
    is_whole: bool = True  # False: only the headline figures, without groups, guesses or pairs of raters
    held_back: str = ""  # says which figures lack the viewer's own answers, if any do

    @property
    def has_pairs(self) -> bool:
        """Whether any criterion chooses a side of a pair."""
        return any(result.preference for result in self.criteria)

    @property
    def judges(self) -> list[str]:
        """Lists the names of the judges on any criterion."""
        names = set()
        for result in self.criteria:
            names |= {judge.name for judge in result.judges}
        return sorted(names, key=natural_order)


ESTIMATE_NAMES = {
    "alpha": "Krippendorff's α",
    "alpha_jaccard": "Krippendorff's α, Jaccard",
    "alpha_masi": "Krippendorff's α, MASI",
    "percent_agreement": "Percent agreement",
    "fleiss_kappa_shared": "Fleiss' κ",
    "fleiss_kappa": "Fleiss' κ, in Gwet's form",
    "gwet_ac1": "Gwet's AC1",
    "gwet_ac2_linear": "Gwet's AC2, linear",
    "gwet_ac2_quadratic": "Gwet's AC2, quadratic",
    "icc_2_1": "ICC(2,1)",
    "icc_2_k": "ICC(2,k)",
    "icc_3_1": "ICC(3,1)",
    "cohen_kappa": "Cohen's κ",
    "cohen_kappa_linear": "Linear κ",
    "cohen_kappa_quadratic": "Quadratic κ",
}

EXCLUSION_NAMES = {
    "missing": "not answered",
    "skipped": "skipped",
    "not_applicable": "not applicable",
    "failed": "failed",
    "conflict": "in conflict",
    "not_blind": "given or changed after seeing others' answers",
    "repeated": "repeated",
    "rater_excluded": "by an excluded rater",
    "not_counted": "marked as not counted",
}

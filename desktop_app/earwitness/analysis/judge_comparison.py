"""Two judges of a ratings table, compared on the same items of one split."""

from collections.abc import Sequence
from math import comb

import numpy as np

from earwitness.analysis.criterion_answers import CriterionAnswers, by_criterion
from earwitness.analysis.people import People
from earwitness.domain.errors import InputError
from earwitness.domain.estimate import Estimate
from earwitness.domain.judges.can_stand_in import TOLERATED_SHARE
from earwitness.domain.judges.comparison import (
    FEWEST_CHANGED,
    ByLabel,
    Change,
    CriterionComparison,
    JudgeComparison,
    LabelScores,
    Unsure,
)
from earwitness.domain.rating.columns import distinct
from earwitness.domain.rating.rating import Slot
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.study import RevealPolicy, Split
from earwitness.domain.words import listed, quoted
from earwitness.stats.alpha import allowing_for_luck, alpha
from earwitness.stats.judge import MOST_LABELS
from earwitness.stats.ratings import Ints, Mask, Ratings
from earwitness.stats.resampling import estimate
from earwitness.stats.two_judges import alpha_with_people, excludes_zero, label_scores, nearer, paired_difference

_MOST_UNORDERED_LABELS = 100


def raters_on(table: RatingsTable, split: Split) -> set[str]:
    """Returns the names of those who have any row on a split."""
    is_on = (table.items["judge_split"] == split).to_numpy()[table.answers["item"].cat.codes]
    return set(distinct(table.answers["rater"][is_on]))


def tuning_split(table: RatingsTable) -> Split:
    """Returns the split that judges are tuned on, which is all of a study that holds nothing back."""
    return Split.TUNING if table.items["judge_split"].any() else Split.NONE


def compare(
    table: RatingsTable, first: str, second: str, tried_on_test: Sequence[str], split: Split | None = None
) -> JudgeComparison:
    """Compares two judges on a split: by default the test split if both have been on it, and else the tuning one."""
    if first == second:
        raise InputError("Choose two different judges.")
    if split is None:
        split = Split.TEST if {first, second} <= raters_on(table, Split.TEST) else Split.TUNING
    if split is Split.TUNING:
        split = tuning_split(table)
    if absent := [quoted(name) for name in (first, second) if name not in raters_on(table, split)]:
        where = f"the {split} split" if split else "this study"
        raise InputError(f"Not yet run on {where}: {listed(absent)}.")
    criteria = [answers for answers in by_criterion(table, []) if answers.people.ratings.n_units]
    if table.design.passages and not table.design.criteria:
        raise InputError("Two judges are compared on scores. The study's report has each one's figures on passages.")
    if not criteria:
        raise InputError("No person has rated anything in this study yet, so there is nothing to compare with.")
    pairs = max(comb(len(tried_on_test), 2), 1) if split is Split.TEST else 1
    comparisons = len(criteria) * pairs
    found = tuple(_criterion(answers, first, second, split, comparisons) for answers in criteria)
    is_assisted = table.design.reveal is RevealPolicy.FROM_START
    return JudgeComparison(first, second, split, found, comparisons, tuple(tried_on_test), is_assisted)


def tuning_alphas(table: RatingsTable) -> dict[tuple[str, str], Estimate]:
    """Returns each judge's alpha with people on the tuning items, by its name and the criterion's."""
    found: dict[tuple[str, str], Estimate] = {}
    for answers in by_criterion(table, []):
        people = answers.people
        for judge in answers.judges:
            codes = _codes(answers, judge.name)
            shared = people.ratings.where((_is_on(people, tuning_split(table)) & (codes >= 0))[people.ratings.unit])
            found[judge.name, answers.name] = alpha_with_people(shared, codes)
    return found


def _is_on(people: People, split: Split) -> Mask:
    is_on: Mask = (people.units["judge_split"] == split).to_numpy()
    return is_on


def _codes(answers: CriterionAnswers, name: str) -> Ints:
    """Returns the code of a judge's first run for each unit that people rated, or -1."""
    rated = answers.people.units.index
    for judge in answers.judges:
        if judge.name == name:
            first_run = judge.runs[judge.runs["repeat"] == 1]
            return first_run.set_index("unit")["code"].astype(np.int64).reindex(rated, fill_value=-1).to_numpy()
    return np.full(len(rated), -1)


def _criterion(
    answers: CriterionAnswers, first: str, second: str, split: Split, comparisons: int
) -> CriterionComparison:
    people = answers.people
    is_rated = _is_on(people, split)
    a = _codes(answers, first)
    b = _codes(answers, second)
    is_shared = is_rated & (a >= 0) & (b >= 0)
    shared = people.ratings.where(is_shared[people.ratings.unit])
    difference = paired_difference(shared, a, b)
    gains = nearer(shared, a, b)
    unanswered = (int((is_rated & (a < 0)).sum()), int((is_rated & (b < 0)).sum()))
    changed_interviews = len(np.unique(shared.cluster_of[is_shared & (a != b)]))

    unsure = []
    if difference.low is None:
        unsure.append(Unsure.NO_INTERVAL)
    elif not excludes_zero(difference, 1):
        unsure.append(Unsure.INCLUDES_ZERO)
    elif not excludes_zero(difference, comparisons):
        unsure.append(Unsure.SEVERAL_COMPARISONS)
    if changed_interviews < FEWEST_CHANGED:
        unsure.append(Unsure.FEW_CHANGES)
    if (is_rated & ((a < 0) != (b < 0))).sum() > TOLERATED_SHARE * (is_rated & ((a >= 0) | (b >= 0))).sum():
        unsure.append(Unsure.UNANSWERED)
    if is_shared.any() and not changed_interviews and Unsure.UNANSWERED not in unsure:
        change = Change.SAME
        unsure = []
    elif unsure:
        change = Change.INCONCLUSIVE
    else:
        change = Change.BETTER if (difference.value or 0) > 0 else Change.WORSE

    return CriterionComparison(
        name=answers.name,
        label=answers.measured.label,
        unit="turn" if people.units["turn"].any() else "item",
        first=alpha_with_people(shared, a),
        second=alpha_with_people(shared, b),
        people=allowing_for_luck(estimate({"alpha": alpha(shared)}, shared)["alpha"], shared),
        difference=difference,
        fixed=_places(answers, gains > 0),
        broken=_places(answers, gains < 0),
        unanswered=unanswered,
        labels=_by_label(people, shared, a, b),
        change=change,
        unsure=tuple(unsure),
    )


def _places(answers: CriterionAnswers, wanted: Mask) -> tuple[tuple[str, Slot], ...]:
    units = answers.people.units[wanted]
    places = zip(units["key"].tolist(), units["turn"].tolist(), units["facet"].tolist(), strict=True)
    return tuple((item, Slot(answers.name, turn, facet)) for item, turn, facet in places)


def _by_label(people: People, shared: Ratings, first: Ints, second: Ints) -> dict[str, ByLabel]:
    """Scores each label that anyone gave. A long range of numbers has no labels."""
    coding = people.coding
    if len(coding.points) > (MOST_LABELS if coding.categories.level.is_ordered else _MOST_UNORDERED_LABELS):
        return {}
    used = np.unique(np.concatenate([shared.code, first[shared.unit], second[shared.unit]]))
    found = {}
    for point in coding.points:
        has_label = np.array([point in held for held in coding.answers], dtype=bool)
        if has_label[used].any():
            scores = [LabelScores(*label_scores(shared, judge, has_label)) for judge in (first, second)]
            found[people.labels.get(point, point)] = ByLabel(int(has_label[shared.code].sum()), *scores)
    return found

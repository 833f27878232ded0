"""Whether a judge of pairs favours one system more than people do."""

import numpy as np
from scipy.special import ndtri

from earwitness.analysis.criterion_answers import CriterionAnswers
from earwitness.domain.judges.can_stand_in import TOLERATED_BIAS_IN_A_SHARE
from earwitness.domain.judges.judge_results import Bias
from earwitness.domain.pairs.sides import FOR_LEFT, SIDES
from earwitness.domain.rating.columns import texts_of, where
from earwitness.domain.words import natural_order
from earwitness.stats.judge import mean_excess
from earwitness.stats.ratings import Ints
from earwitness.stats.resampling import estimate


def system_biases(codes: Ints, answers: CriterionAnswers) -> list[Bias]:
    """Estimates, for each system, its win share with the judge less that with people on the same pairs.

    `codes` has the judge's answer to each unit that people rated, or -1. Of more than two systems, only those that
    disqualify the judge under Bonferroni's correction are returned.
    """
    people = answers.people
    left, right = np.full((2, len(answers.units)), "", dtype=object)
    named = answers.rows[where(answers.rows["left"], bool) & where(answers.rows["right"], bool)]
    for systems, side in zip((left, right), SIDES, strict=True):
        systems[named["unit"].to_numpy()] = texts_of(named[side])
    left, right = left[people.units.index], right[people.units.index]
    is_compared = (codes >= 0) & (left != right)
    names = sorted({*left[is_compared], *right[is_compared]}, key=natural_order)
    if not names:
        return []
    for_left = np.array([FOR_LEFT[side] for (side,) in people.coding.answers])
    excess = for_left[codes] - people.unit_means(for_left)
    are_two = len(names) == 2
    wanted = {}
    for name in names[:1] if are_two else names:
        own = is_compared & ((left == name) | (right == name))
        wanted[name] = mean_excess(np.where(left == name, excess, -excess), own)
    widening = float(ndtri(1 - 0.025 / len(wanted)) / ndtri(0.975))
    found = []
    for name, bias in estimate(wanted, people.ratings).items():
        is_disqualifying = False
        if bias.value is not None and bias.low is not None and bias.high is not None:
            towards_zero = bias.value - bias.low if bias.value > 0 else bias.high - bias.value
            is_disqualifying = abs(bias.value) > max(TOLERATED_BIAS_IN_A_SHARE, widening * towards_zero)
        if are_two or is_disqualifying:
            found.append(Bias("system", name, names[1] if are_two else "its rivals", "wins", bias, is_disqualifying))
    return found

"""Whole studies whose right verdict is known, put through the analysis that a report rests on.

An answer is the item's true score, plus the rater's noise, cut into points. Effects are in standard deviations of the
true scores, a fifth of whose variance lies between interviews.
"""

from collections import Counter
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy.special import ndtri

from earwitness.analysis.agreement import Depth, analyse
from earwitness.domain.rating.columns import categorical, from_codes
from earwitness.domain.rating.long_frame import long_frame, stacked
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.reports.wording import reading

FOUR_POINTS = (0.25, 0.5, 0.75)  # cumulative shares
YES_OR_NO = (0.5,)
GROUPS = ("human", "generated", "third", "fourth")


@dataclass(frozen=True)
class Study:
    interviews: tuple[int, ...] = (30, 30)  # in each group
    each: int = 5  # items from an interview
    raters: int = 3
    cuts: tuple[float, ...] = FOUR_POINTS
    criteria: int = 1
    noise: float = 0.6
    gap: float = 0  # of the second group
    spread: float = 1  # of the second group's true scores
    sees: float = 1  # how much of the true score the raters see
    own_gaps: float = 0  # the standard deviation of the gap that each rater sees
    leniency: float = 0  # the standard deviation of the raters' means
    dealing: str = "everyone"  # or "lenient first", "own group" or "at random"
    per_item: int = 2  # raters, unless everyone rates everything
    controls: int = 0  # interviews whose items are 1.5 lower
    judge_noise: float | None = None  # None: there is no judge
    judge_shift: float = 0
    judge_bias: float = 0  # towards the second group
    judge_fails: float = 0  # the share of calls that fail, which are those on which it is most wrong


def table(study, random):
    frames = [_criterion(study, random, f"c{number}") for number in range(study.criteria)]
    return RatingsTable.from_frame(stacked(frames))


def _criterion(study, random, name):
    sizes = (*study.interviews, study.controls)
    interview = np.repeat(np.arange(sum(sizes)), study.each)
    group = np.repeat(np.arange(len(sizes)), sizes)[interview]
    is_control = group == len(study.interviews)
    is_second = (group == 1) & ~is_control
    truth = random.normal(0, 0.2**0.5, sum(sizes))[interview] + random.normal(0, 0.8**0.5, len(interview))
    truth = np.where(is_second, truth * study.spread + study.gap, truth) - 1.5 * is_control

    item, rater = _dealt(study, random, interview, is_second)
    leniency = np.sort(random.normal(0, study.leniency, study.raters))
    own_gap = random.normal(0, study.own_gaps, study.raters)
    scores = study.sees * truth[item] + leniency[rater] + own_gap[rater] * is_second[item]
    scores += random.normal(0, study.noise, len(item))
    cuts = ndtri(study.cuts) * np.hypot(study.sees, study.noise)
    failed = np.zeros(len(item), dtype=int)
    if study.judge_noise is not None:
        error = random.normal(0, study.judge_noise, len(truth))
        judged = truth + error + study.judge_shift + study.judge_bias * is_second
        # A noisier judge still gives each point as often as people do.
        judged *= np.hypot(1, study.noise) / np.hypot(1, study.judge_noise)
        failed = np.concatenate([failed, abs(error) > np.quantile(abs(error), 1 - study.judge_fails)])
        item = np.concatenate([item, np.arange(len(truth))])
        rater = np.concatenate([rater, np.full(len(truth), study.raters)])
        scores = np.concatenate([scores, judged])

    points = list(range(1, len(cuts) + 2))
    names = [*GROUPS[: len(study.interviews)], "control"]
    columns = {
        "item": from_codes(item, [f"i{number}" for number in range(len(truth))]),
        "transcript": from_codes(interview[item], [f"t{number}" for number in range(sum(sizes))]),
        "rater": from_codes(rater, [*(f"r{number}" for number in range(study.raters)), "judge"]),
        "rater_kind": from_codes((rater == study.raters).astype(int), ["person", "judge"]),
        "value": from_codes(np.where(failed, len(points), np.searchsorted(cuts, scores)), [*map(str, points), ""]),
        "status": from_codes(failed, ["answered", "failed"]),
        "groups": from_codes(group[item], [f'{{"system": "{each}"}}' for each in names]),
        "drawn": categorical(["control" if each else "random" for each in is_control[item]]),
        "criterion": name,
        "compared": "system",
        "level": "ordinal" if len(points) > 2 else "nominal",
        "scale": str(points),
    }
    return long_frame(columns, len(item))


def _dealt(study, random, interview, is_second):
    """The item and the rater of each answer. Raters are numbered from the strictest."""
    items = len(interview)
    if study.dealing == "everyone":
        return np.divmod(np.arange(items * study.raters), study.raters)
    order = random.random((items, study.raters))
    is_lenient = np.arange(study.raters) >= study.raters / 2
    if study.dealing == "lenient first":  # They get three quarters of the second group, and a quarter of the first.
        goes_to_lenient = (interview % 4 == 0) != is_second
        order += is_lenient != goes_to_lenient[:, None]
    elif study.dealing == "own group":
        order += random.permutation(is_lenient) != is_second[:, None]
    return np.repeat(np.arange(items), study.per_item), np.argsort(order)[:, : study.per_item].ravel()


def outcomes(study, runs):
    """How often a study of this kind has each verdict at least once, and each reading of alpha."""
    random = np.random.default_rng(crc32(repr(study).encode()))
    found = Counter()
    for _ in range(runs):
        given = set()
        for result in analyse(table(study, random), depth=Depth.VERDICTS).criteria:
            given.add(reading(result.alpha).lower())
            given.update(judge.verdict.value for judge in result.judges)
            for breakdown in result.breakdowns:
                if not breakdown.judge:
                    given.update(each.verdict.value for each in breakdown.differences.values())
        found.update(given)
    return Counter({verdict: count / runs for verdict, count in found.items()})

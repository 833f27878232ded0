"""How often studies whose truth is known get each verdict."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from earwitness.analysis.sample_size import Basis, needs
from simulated_verdicts import YES_OR_NO, Study, outcomes

RUNS = 400


class Cell(NamedTuple):
    name: str
    study: Study
    verdict: str
    at_most: float = 1
    at_least: float = 0


def planned(raters):
    """The study that the planner asks for, with no pilot, to test a judge. Its people have an alpha of 0.7."""
    need = next(need for need in needs(Basis(), 0.2, 0.25, 1) if need.raters == raters)
    return Study((need.judge_items,), 1, raters, noise=0.52, judge_noise=0.52)


EQUAL_JUDGE = Study(judge_noise=0.6)
# People's alpha is 0.74, and the weaker judge's with them 0.58.
YES_OR_NO_JUDGE = Study((25,), 4, 2, YES_OR_NO, noise=0.3, judge_noise=0.69)
RARE = Study((30,), 4, 2, (0.96,), noise=0.35)
CROWD = Study(raters=24, dealing="own group", leniency=0.4)
PASSES = "can_stand_in"

CELLS = {
    "Judges that should not stand in": [
        Cell("Alpha 0.58 against 0.74, yes or no, 100 items", YES_OR_NO_JUDGE, PASSES, 0.05),
        Cell("Favours generated text by 0.5 SD", replace(EQUAL_JUDGE, judge_bias=0.5), PASSES, 0.05),
        Cell("The same, yes or no", replace(EQUAL_JUDGE, judge_bias=0.5, cuts=YES_OR_NO), PASSES, 0.05),
        Cell("Alpha just over 0.1 lower, 300 items", Study(judge_noise=0.95), PASSES, 0.05),
        Cell("Weak, and fails on its worst fifth", Study(judge_noise=1, judge_fails=0.2), PASSES, 0.05),
        Cell("A point too high", replace(EQUAL_JUDGE, judge_shift=1), PASSES, 0.05),
        Cell("Always gives one answer", replace(EQUAL_JUDGE, judge_shift=9), PASSES, 0.05),
        Cell("Answers at random", Study(judge_noise=99), PASSES, 0.05),
        Cell("Weaker, on a label that 4% of 120 items have", replace(RARE, noise=0.1, judge_noise=0.4), PASSES, 0.05),
    ],
    "A judge as good as the people": [
        Cell("300 items", EQUAL_JUDGE, PASSES, at_least=0.9),
        Cell("100 items", replace(EQUAL_JUDGE, interviews=(10, 10)), PASSES),
        Cell("100 items, yes or no, two people", replace(YES_OR_NO_JUDGE, judge_noise=0.3), PASSES),
        Cell("As many items as planned, two people", planned(2), PASSES, at_least=0.9),
        Cell("As many items as planned, three people", planned(3), PASSES, at_least=0.9),
        Cell("300 items", EQUAL_JUDGE, "worse", 0.05),
    ],
    "Like groups": [
        Cell("Three raters, 30 interviews a group", Study(), "different", 0.05),
        Cell("Each rater sees a gap of their own (SD 0.3)", Study(own_gaps=0.3), "different", 0.1),
        Cell("The same, one rater", Study(own_gaps=0.3, raters=1), "different", 0.1),
        Cell("The same, two raters", Study(own_gaps=0.3, raters=2), "different"),
        Cell("The same, two raters, 100 interviews a group", Study((100, 100), own_gaps=0.3, raters=2), "different"),
        Cell(
            "Lenient raters get three quarters of one group",
            Study(raters=4, dealing="lenient first", leniency=0.4),
            "different",
            0.05,
        ),
        Cell("Each group has its own two raters", replace(CROWD, raters=4), "different", 0),
        Cell("Each group has its own twelve raters", CROWD, "different", 0.05),
        Cell("Forty raters, two an item", Study(raters=40, dealing="at random", leniency=0.4), "different", 0.05),
        Cell("Five criteria and four groups", Study((15,) * 4, criteria=5), "different", 0.05),
        Cell("Four varied interviews against forty", Study((40, 4), spread=2), "different", 0.05),
        Cell("Three interviews a group", Study((3, 3)), "different", 0.05),
        Cell("A label that 4% of items have", replace(RARE, interviews=(40, 8)), "different", 0.05),
        Cell("100 interviews a group", Study((100, 100)), "equivalent", at_least=0.8),
    ],
    "Unlike groups": [
        Cell("Raters answer at random", Study(gap=0.6, sees=0), "equivalent", 0.05),
        Cell("The same, with a control group", Study(gap=0.6, sees=0, controls=12), "equivalent", 0.05),
        Cell("The gap equals the margin", Study((100, 100), gap=0.284), "equivalent", 0.05),
        Cell("A gap of 0.6 SD", Study(gap=0.6), "different", at_least=0.85),
    ],
    "Raters whose alpha is under 0.8": [
        Cell("0.6, on a label that 4% of 120 items have", RARE, "reliable", 0.05),
        Cell("0.74, yes or no, 12 items", Study((12,), 1, 2, YES_OR_NO, noise=0.3), "reliable", 0.05),
        Cell("0.74, yes or no, 30 items", Study((30,), 1, 2, YES_OR_NO, noise=0.3), "reliable", 0.05),
    ],
}


def is_met(cell, share):
    """Tells whether a share is within its limits, or outside by under two standard errors of the simulation."""

    def error(limit):
        return 2 * (limit * (1 - limit) / RUNS) ** 0.5

    return cell.at_least - error(cell.at_least) <= share <= cell.at_most + error(cell.at_most)


def run(_folder):
    print(f"Verdicts on simulated studies, {RUNS} runs each")
    met = True
    with ProcessPoolExecutor() as pool:
        for title, cells in CELLS.items():
            print(title)
            found = pool.map(partial(outcomes, runs=RUNS), [cell.study for cell in cells])
            for cell, shares in zip(cells, found, strict=True):
                share = shares[cell.verdict]
                print(f"  {cell.name:<50}{cell.verdict:<14}{share:7.1%}{'' if is_met(cell, share) else ' MISSED'}")
                met &= is_met(cell, share)
    return met

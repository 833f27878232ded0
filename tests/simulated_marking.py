"""Studies in which people mark words at known rates. Run it to see how often the intervals and verdicts are right."""

import sys
from typing import NamedTuple

import numpy as np

from earwitness.analysis.evidence import Coded, evidence
from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.text_shape import TextShape
from earwitness.domain.progress import QUIETLY
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Criterion

CRITERION = Criterion("marks", "Marks", "Which words?", "passages", None, options=(Option("odd", "Odd"),))
SLOTS, SLOT_WORDS = 40, 5  # An item is so many stretches of so many words, each marked or not.
SHAPE = TextShape.of({1: " ".join(["x"] * SLOTS * SLOT_WORDS)})


class Rates(NamedTuple):
    share_covered: float  # of the generated group's intervals, where there is one
    gap_covered: float
    called_different: float


def study(random, interviews, generated, human, raters=3):
    """Interviews differ widely in how much is marked, and raters in how readily they mark. Both average out to 1."""
    readiness = random.uniform(0.7, 1.3, raters)
    readiness /= readiness.mean()  # A group's share is a fact about these raters.
    for group, share in (("generated", generated), ("human", human)):
        for number in range(interviews):
            own = share * random.gamma(2, 0.5)
            for rater in range(raters):
                slots = np.flatnonzero(random.random(SLOTS) < own * readiness[rater]).tolist()
                marks = tuple(Passage(1, 2 * SLOT_WORDS * at, 2 * SLOT_WORDS * (at + 1) - 1, "odd") for at in slots)
                yield Coded(f"{group} {number}", f"{group} {number}", group, f"R{rater}", SHAPE, marks, True)


def rates(runs, interviews, generated, human, seed=1):
    random = np.random.default_rng(seed)
    shares, gaps, different = [], [], 0
    for _ in range(runs):
        found = evidence(list(study(random, interviews, generated, human)), CRITERION, "origin", QUIETLY)
        for code in found.codes:
            share, gap = code.shares["generated"], code.gaps["generated", "human"]
            if share.low is not None:
                shares.append(share.low <= generated <= share.high)
            if gap.estimate.low is not None:
                gaps.append(gap.estimate.low <= generated - human <= gap.estimate.high)
            different += gap.is_shown
    return Rates(float(np.mean(shares)), float(np.mean(gaps)), different / runs)


if __name__ == "__main__":
    for size in (5, 10, 20, 50):
        for true in ((0.10, 0.04), (0.04, 0.04), (0.005, 0.005)):
            print(
                size,
                true,
                *(f"{name} {rate:.1%}" for name, rate in rates(int(sys.argv[1]), size, *true)._asdict().items()),
            )

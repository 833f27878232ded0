"""The alternative annotator test (Calderon, Reichart and Dror, 2025).

Each person in turn is set against the judge, and both are scored by how near they come to the other people.
"""

import numpy as np

from earwitness.domain.judges.can_stand_in import ALT_TEST_ITEMS, AltTest, PersonTested
from earwitness.domain.studies.levels import Level
from earwitness.stats.ratings import Floats, Ints, Ratings

_FALSE_DISCOVERIES = 0.05
_TIE = 1e-9


def alt_test(people: Ratings, judge: Ints, names: list[str], epsilon: float) -> AltTest:
    """Tests the judge against each person who has enough items. `judge` has a code for each unit, or -1."""
    usable = people.where((people.paired & (judge >= 0))[people.unit])
    own = _distance_to_all(usable, usable.code)
    given = judge[usable.unit]
    judges = _distance_to_all(usable, given) - distance(usable, given, usable.code)
    return of_distances(usable.rater, own, judges, names, epsilon)


def of_distances(raters: Ints, own: Floats, judges: Floats, names: list[str], epsilon: float) -> AltTest:
    """Runs the test. For each person's answer, it is given how far that and the judge's are from the others'."""
    from scipy import stats  # Slow to load, and needed only where there is a judge.

    judge_wins = judges <= own + _TIE
    person_wins = own <= judges + _TIE

    tested = [rater for rater, n in enumerate(np.bincount(raters).tolist()) if n >= ALT_TEST_ITEMS]
    p_values = []
    for rater in tested:
        lead = (person_wins.astype(int) - judge_wins)[raters == rater]
        if lead.min() == lead.max():
            p_values.append(0.0 if lead[0] < epsilon else 1.0)
        else:
            p_values.append(float(stats.ttest_1samp(lead, epsilon, alternative="less").pvalue))
    adjusted = stats.false_discovery_control(p_values, method="by").tolist() if tested else []
    results = []
    for rater, p in zip(tested, adjusted, strict=True):
        wins = judge_wins[raters == rater]
        results.append(PersonTested(names[rater], len(wins), float(wins.mean()), p, p <= _FALSE_DISCOVERIES))
    return AltTest(epsilon, tuple(results))


def distance(ratings: Ratings, a: Ints, b: Ints) -> Floats:
    """Returns the distances between answers that the test scores by.

    Summed over the other people, they rank answers as accuracy, root mean squared error or Jaccard would.
    """
    level = ratings.categories.level
    if level.is_ordered:
        scoring = Level.INTERVAL
    elif level.is_set:
        scoring = Level.JACCARD
    else:
        scoring = Level.NOMINAL
    return ratings.at_level(scoring).categories.distances(a, b)


def _distance_to_all(ratings: Ratings, codes: Ints) -> Floats:
    """Returns, for each answer, the summed distance from its entry in `codes` to every answer in the same unit."""
    met = ratings.counts[ratings.unit].tocoo()
    return np.asarray(np.bincount(met.row, met.data * distance(ratings, codes[met.row], met.col), len(codes)), float)

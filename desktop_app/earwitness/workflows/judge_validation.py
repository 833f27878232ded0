"""A judge's rows of a ratings table, set against the people's."""

from collections.abc import Mapping, Sequence

import numpy as np

from earwitness.domain.judge_results import JudgeResult
from earwitness.domain.table import RatingRow, RowStatus, Unit
from earwitness.stats.alt_test import alt_test
from earwitness.stats.judge import compare
from earwitness.stats.ratings import Ratings


def validate(
    rows: Sequence[RatingRow],
    people: Ratings,
    units: Sequence[Unit],
    names: list[str],
    codes: Mapping[str, int],
    said: Sequence[str],
    epsilon: float,
) -> JudgeResult:
    """`rows` are one judge's. `units`, `names` and `said` give the meaning of the codes in `people`."""
    given: dict[Unit, set[int]] = {}
    for row in rows:
        if row.counts:
            given.setdefault(row.unit, set()).add(codes[row.value])
    answers = {unit: found.pop() for unit, found in given.items() if len(found) == 1}  # Two are a conflict.
    judge = np.array([answers.get(unit, -1) for unit in units], dtype=np.int64)
    found = compare(people, judge)
    matrix = [] if found.confusion is None else found.confusion.tolist()
    return JudgeResult(
        name=rows[0].rater,
        estimates=found.estimates,
        alt_test=alt_test(people, judge, names, epsilon),
        scored=len(answers),
        failed=len({row.unit for row in rows if row.status is RowStatus.FAILED} - set(answers)),
        ties=found.ties,
        confusion={said[code]: dict(zip(said, counts, strict=True)) for code, counts in enumerate(matrix)},
        recall={said[code]: estimate for code, estimate in found.recall.items()},
    )

"""The paired sign-flip test, and Holm's correction."""

from collections.abc import Sequence

import numpy as np

from earwitness.domain.estimate import RESAMPLING_SEED

FLIPS = 10_000
_AT_ONCE = 500


def sign_flip(differences: Sequence[float]) -> float:
    """Returns the two-sided p-value. It is exact up to 13 pairs, which have no more than 10,000 ways to flip."""
    # SciPy's `permutation_test` draws other flips from the same seed, which would change reported p-values.
    given = np.asarray(differences, dtype=float)
    n = len(given)
    edge = abs(given.sum()) - 1e-9
    if 2**n <= FLIPS:
        signs = 1 - 2 * (np.arange(2**n)[:, None] >> np.arange(n) & 1)
        return float((np.abs(signs @ given) >= edge).mean())
    random = np.random.default_rng(RESAMPLING_SEED)
    as_extreme = 0
    for _ in range(FLIPS // _AT_ONCE):
        block = 1.0 - 2 * random.integers(0, 2, (_AT_ONCE, n), np.int8)
        as_extreme += int((np.abs(block @ given) >= edge).sum())
    return (1 + as_extreme) / (1 + FLIPS)


def holm(p: Sequence[float]) -> list[float]:
    """Adjusts p-values by Holm's method, which SciPy lacks."""
    order = np.argsort(p)
    scaled = np.asarray(p)[order] * np.arange(len(p), 0, -1)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(each) for each in adjusted]

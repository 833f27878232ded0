"""The paired sign-flip test, and Holm's correction."""

from collections.abc import Sequence

import numpy as np

from earwitness.domain.estimate import RESAMPLING_SEED

FLIPS = 10_000
_AT_ONCE = 500


def sign_flip(differences: Sequence[float]) -> float:
    """Two-sided. It is exact where there are no more than 10,000 ways to flip, which is up to 13 pairs."""
    given, n = np.asarray(differences, dtype=float), len(differences)
    edge = abs(given.sum()) - 1e-9
    if 2**n <= FLIPS:
        signs = 1 - 2 * (np.arange(2**n)[:, None] >> np.arange(n) & 1)
        return float((np.abs(signs @ given) >= edge).mean())
    random = np.random.default_rng(RESAMPLING_SEED)
    blocks = (1.0 - 2 * random.integers(0, 2, (_AT_ONCE, n), np.int8) for _ in range(FLIPS // _AT_ONCE))
    return (1 + sum(int((np.abs(block @ given) >= edge).sum()) for block in blocks)) / (1 + FLIPS)


def holm(p: Sequence[float]) -> list[float]:
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(np.asarray(p)[order] * np.arange(len(p), 0, -1)), 1)
    return [float(each) for each in adjusted]

"""Levels of measurement, which are all that the statistics know of a scale."""

from enum import StrEnum


class Level(StrEnum):
    """A level of measurement: how far apart two answers are."""

    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    INTERVAL = "interval"
    RATIO = "ratio"
    JACCARD = "jaccard"
    MASI = "masi"

    @property
    def is_ordered(self) -> bool:
        """Whether one answer can be higher than another."""
        return self in (Level.ORDINAL, Level.INTERVAL, Level.RATIO)

    @property
    def is_set(self) -> bool:
        """Whether an answer is a set of labels."""
        return self in (Level.JACCARD, Level.MASI)

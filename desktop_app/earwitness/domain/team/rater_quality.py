"""How one rater of a study is doing."""

from collections.abc import Mapping
from typing import NamedTuple

from earwitness.domain.estimate import Estimate
from earwitness.domain.studies.study import Tally


class Matches(NamedTuple):
    same: int
    compared: int  # answers

    def __str__(self) -> str:
        return f"{self.same:,} of {self.compared:,}" if self.compared else "–"


class RaterQuality(NamedTuple):
    name: str
    tally: Tally
    median_seconds: float | None
    gold: Matches
    repeats: Matches
    agreement: Mapping[str, Estimate]  # with the rest, by criterion
    leniency: Mapping[str, Estimate]
    signs: tuple[str, ...]
    excluded: str  # the reason
    failed_gold: bool = False  # by the pass mark of the study's crowd, if they are of it

"""People's answers on one criterion, as arrays together with what their codes mean."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earwitness.analysis.coding import Coding
from earwitness.domain.agreement.disagreement import Disagreement, JudgeAnswer
from earwitness.domain.rating.rating_row import Unit
from earwitness.stats.judge import MOST_LABELS
from earwitness.stats.ratings import Floats, Ints, Ratings


@dataclass(frozen=True)
class People:
    """People's answers on one criterion, with the meaning of the codes."""

    ratings: Ratings
    units: Sequence[Unit]
    names: list[str]
    coding: Coding
    labels: Mapping[str, str]  # of the scale's points, where they have any
    interviews: Mapping[str, str]  # by item
    splits: Mapping[str, str]  # likewise

    @cached_property
    def said(self) -> list[str]:
        """Returns each code's answer in words."""
        return [", ".join(self.labels.get(p, p) for p in points) or "None of these" for points in self.coding.answers]

    def disagreement(self, unit: int, size: float, judge: JudgeAnswer | None = None) -> Disagreement:
        """Returns everyone's answers to one unit, side by side."""
        own = slice(*np.searchsorted(self.ratings.unit, [unit, unit + 1]))
        item, turn, facet = self.units[unit]
        given = sorted(zip(self.ratings.code[own], self.ratings.rater[own], strict=True))
        return Disagreement(item, turn, facet, size, tuple((self.names[r], self.said[c]) for c, r in given), judge)

    def clusters(self, units: Sequence[Unit]) -> Ints:
        """Numbers these units by their interviews."""
        return clusters_of(units, self.interviews)

    def measures(self) -> dict[str, Floats]:
        """Returns what can be averaged, with each code's value: the scale itself, or the share of each label."""
        coding = self.coding
        if coding.categories.level.is_ordered:
            return {"": coding.categories.positions}
        is_either_or = len(coding.points) == 2 and coding.categories.members is None
        points = coding.points if len(coding.points) <= MOST_LABELS else ()
        if is_either_or:
            affirmative = [point for point in points if point.casefold() in ("1", "yes", "true")]
            points = affirmative[:1] or [points[1]]
        return {self.labels.get(p, p): np.array([p in held for held in coding.answers], dtype=float) for p in points}

    def only_measure(self) -> Floats | None:
        """Returns the one measure's values, or None if there are several measures or none."""
        measures = list(self.measures().values())
        return measures[0] if len(measures) == 1 else None

    def distribution(self, codes: Ints) -> dict[str, int]:
        """Counts how often these answers hold each point of the scale, by its label."""
        counts = Counter(dict.fromkeys(self.coding.points, 0))
        given = np.bincount(codes, minlength=self.ratings.n_codes).tolist()
        for points, count in zip(self.coding.answers, given, strict=True):
            counts.update(dict.fromkeys(points, count))
        return {self.labels.get(point, point): count for point, count in counts.items()}

    def unit_means(self, values: Floats) -> Floats:
        """Returns each unit's mean over its raters, given a value for each code."""
        totals = np.bincount(self.ratings.unit, values[self.ratings.code], self.ratings.n_units)
        return np.asarray(totals / np.maximum(self.ratings.sizes, 1), dtype=float)

    def item_means(self, values: Floats) -> tuple[Ints, Floats]:
        """Returns the first unit of each item, and its mean: over raters first, and then over its turns."""
        _, first, item = np.unique([item for item, _, _ in self.units], return_index=True, return_inverse=True)
        return first, np.bincount(item, self.unit_means(values)) / np.bincount(item)


def clusters_of(units: Sequence[Unit], interviews: Mapping[str, str]) -> Ints:
    """Numbers the units by their interviews. An item whose interview is unknown is a cluster of its own."""
    names = [(interviews.get(item, ""), "" if item in interviews else item) for item, _, _ in units]
    index = {name: number for number, name in enumerate(sorted(set(names)))}
    return np.array([index[name] for name in names], dtype=np.int64)

"""People's answers on one criterion, as arrays together with what their codes mean."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from earwitness.analysis.coding import Coding
from earwitness.analysis.units import clusters_of
from earwitness.domain.agreement.disagreement import Disagreement, JudgeAnswer
from earwitness.domain.rating.columns import distinct, parts
from earwitness.stats.judge import MOST_LABELS
from earwitness.stats.ratings import Floats, Ints, Ratings


@dataclass(frozen=True)
class People:
    """People's answers on one criterion, with the meaning of the codes. A judge's answers can take this shape too."""

    ratings: Ratings
    units: pd.DataFrame  # those rated, as `with_units` describes them, in the order of the ratings' units
    names: list[str]
    coding: Coding
    labels: Mapping[str, str]  # of the scale's points, where they have any

    @classmethod
    def of(cls, answers: pd.DataFrame, units: pd.DataFrame, coding: Coding, labels: Mapping[str, str]) -> "People":
        """Arranges counted answers, which have a `unit` and a `code`, and no two for one rater and unit."""
        rated, unit = np.unique(answers["unit"].to_numpy(), return_inverse=True)
        names = sorted(distinct(answers["rater"]))
        number = {name: index for index, name in enumerate(names)}
        codes, everyone = parts(answers["rater"])
        rater = np.array([number.get(name, -1) for name in everyone], dtype=np.int64)[codes]
        order = np.argsort(unit * len(names) + rater, kind="stable")
        own = units.iloc[rated]
        ratings = Ratings(
            unit[order],
            rater[order],
            answers["code"].to_numpy(np.int64)[order],
            clusters_of(own),
            coding.categories,
            by_interview=bool(own["has_interview"].any()),
        )
        return cls(ratings, own, names, coding, labels)

    def only(self, names: Collection[str]) -> "People":
        """Returns these raters' answers alone. Units and raters keep their numbers."""
        is_kept = np.array([name in names for name in self.names], dtype=bool)
        return replace(self, ratings=self.ratings.where(is_kept[self.ratings.rater]))

    @cached_property
    def said(self) -> list[str]:
        """Returns each code's answer in words."""
        return [", ".join(self.labels.get(p, p) for p in points) or "None of these" for points in self.coding.answers]

    @cached_property
    def item(self) -> Ints:
        """Returns each unit's item, as its place among the table's items."""
        return self.units["item"].to_numpy(np.int64)

    @cached_property
    def _places(self) -> list[tuple[str, int, str]]:
        units = self.units
        return list(zip(units["key"].tolist(), units["turn"].tolist(), units["facet"].tolist(), strict=True))

    def disagreement(self, unit: int, size: float, judge: JudgeAnswer | None = None) -> Disagreement:
        """Returns everyone's answers to one unit, side by side."""
        own = slice(*np.searchsorted(self.ratings.unit, [unit, unit + 1]))
        item, turn, facet = self._places[unit]
        given = sorted(zip(self.ratings.code[own], self.ratings.rater[own], strict=True))
        return Disagreement(item, turn, facet, size, tuple((self.names[r], self.said[c]) for c, r in given), judge)

    def measures(self) -> dict[str, Floats]:
        """Returns what can be averaged, with each code's value: the scale itself, or the share of each label."""
        coding = self.coding
        if coding.is_of_sides:  # Which side an excerpt stands on is chance.
            return {}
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
        _, first, item = np.unique(self.item, return_index=True, return_inverse=True)
        return first, np.bincount(item, self.unit_means(values)) / np.bincount(item)

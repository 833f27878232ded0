"""A criterion's answers broken down by a field of the transcripts. The verdicts are in `group_verdicts`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from earwitness.analysis.grouping import Grouping, Names, names_in, pairs_of
from earwitness.analysis.people import People
from earwitness.domain.agreement.comparison import PEOPLE, Breakdown, Control, Difference, Discernment, Group, RaterGap
from earwitness.domain.estimate import Estimate
from earwitness.domain.studies.study import Drawn
from earwitness.stats.group_gap import Cells, Gap, gap
from earwitness.stats.ratings import Floats, Ints, Mask
from earwitness.stats.resampling import Statistic, columns, estimate, never_certain, ratio
from earwitness.stats.two_samples import compare

MOST_SHARES = 8
_FEWEST_TO_SHOW_AGREEMENT = 10  # interviews. On fewer, raters who answer at random too often seem to agree.


@dataclass(frozen=True)
class Evidence:
    """What is known of two groups, before the report's other comparisons are allowed for."""

    gap: Gap
    these_raters: Difference
    rater_gaps: Mapping[str, RaterGap]
    discernment: Discernment | None
    is_one_person: bool  # Another might see another gap, and nothing says by how much.


@dataclass(frozen=True)
class Undecided:
    """A breakdown that has yet to get its differences, and the evidence for each of them."""

    breakdown: Breakdown
    evidence: Mapping[tuple[str, str], Evidence]


def compared(
    raters: People, judge: str, field: str, by: Grouping, discernment_of: Callable[[frozenset[str]], Discernment | None]
) -> Iterator[Undecided]:
    """Compares one field's groups, on each measure, as the people rated them or as the named judge did.

    `discernment_of` says what shows that some of the raters can tell items apart. Only those in a gap can vouch for it.
    """
    labels = by.values[field][raters.item]
    names = names_in(labels)
    measures = raters.measures()
    if len(names) < 2 or len(measures) > MOST_SHARES:
        return
    group = pd.Index(names).get_indexer(pd.Index(labels))
    for share_of, values in measures.items():
        # The margin is in points of a scale, and would be far too lenient on a share.
        margin = None if share_of else by.margin
        groups, samples = _groups(raters, labels, names, values, share_of)
        cells = _rater_means(raters, group, values)
        evidence = {}
        for first, second in pairs_of(names):
            these_raters = compare(samples[first], samples[second], margin)
            found = gap(_cells(cells, names.index(first), names.index(second)))
            if these_raters.estimate.no_interval and not found.no_interval:
                found = replace(found, no_interval=these_raters.estimate.no_interval)
            rater_gaps = {raters.names[rater]: own for rater, own in found.by_rater.items()}
            shown = discernment_of(frozenset(rater_gaps or raters.names))
            is_one_person = judge == PEOPLE and found.raters == 1
            evidence[first, second] = Evidence(found, these_raters, rater_gaps, shown, is_one_person)
        unknown = len(np.unique(raters.item[group < 0]))
        yield Undecided(Breakdown(field, judge, share_of, groups, {}, unknown, field == by.planned), evidence)


def control(raters: People, judge: str) -> Control | None:
    """Sets the control items among these answers against the rest. Returns None unless there are both."""
    is_control = (raters.units["drawn"] == Drawn.CONTROL).to_numpy()
    measures = raters.measures()
    is_answered = is_control[raters.ratings.unit]
    if len(measures) != 1 or not is_answered.any() or is_answered.all():
        return None
    ((share_of, values),) = measures.items()
    cells = _rater_means(raters, is_control.astype(np.int64), values)
    # The question is whether the raters who were asked can tell, so they are not taken as a sample.
    found = gap(_cells(cells, 1, 0))
    tested = (found.for_these_raters() if found.by_rater else found).tested(None)
    first, means = raters.item_means(values)
    (mean,) = _means(raters, first, means, [is_control[first]], share_of)
    return Control(
        judge, share_of, mean, tested, is_lower=tested.estimate.high is not None and tested.estimate.high < 0
    )


def discernment(control: Control | None, alpha: Estimate | None) -> Discernment | None:
    """Returns what shows that raters can tell items apart, if anything does. A judge's alpha is with the people."""
    if control and control.is_lower:
        return Discernment.CONTROL
    if alpha and alpha.low is not None and alpha.low > 0 and alpha.clusters >= _FEWEST_TO_SHOW_AGREEMENT:
        return Discernment.AGREEMENT
    return None


def _groups(
    raters: People, labels: Names, names: list[str], values: Floats, share_of: str
) -> tuple[tuple[Group, ...], dict[str, Floats]]:
    """Returns each group's figures, and its interviews' means."""
    ratings = raters.ratings
    first, means = raters.item_means(values)
    members = [np.asarray(labels[first] == name) for name in names]
    groups = []
    samples: dict[str, Floats] = {}
    for name, own, mean in zip(names, members, _means(raters, first, means, members, share_of), strict=True):
        _, interview = np.unique(ratings.cluster_of[first][own], return_inverse=True)
        samples[name] = np.bincount(interview, means[own]) / np.bincount(interview)
        distribution = raters.distribution(ratings.code[(labels == name)[ratings.unit]])
        groups.append(Group(name, mean, float(samples[name].mean()), distribution))
    return tuple(groups), samples


def _means(raters: People, first: Ints, means: Floats, members: list[Mask], share_of: str) -> list[Estimate]:
    """Estimates the mean of each set of items, given each item's first unit and its mean."""
    ratings = raters.ratings
    ends = (0, 1) if share_of else ratings.categories.declared[[0, -1]].tolist()
    wanted = {}
    for index, own in enumerate(members):
        wanted[index] = Statistic(columns(means * own, own), lambda sums: ratio(sums[:, 0], sums[:, 1]), own, *ends)
    found = estimate(wanted, replace(ratings, cluster_of=ratings.cluster_of[first]))
    return [never_certain(mean) for mean in found.values()]


def _rater_means(raters: People, group: Ints, values: Floats) -> pd.DataFrame:
    """Returns each rater's mean on each interview of each group: over an item's turns first, and then over items."""
    ratings = raters.ratings
    answers = pd.DataFrame(
        {
            "group": group[ratings.unit],
            "rater": ratings.rater,
            "interview": ratings.cluster_of[ratings.unit],
            "item": raters.item[ratings.unit],
            "mean": values[ratings.code],
        }
    )
    cell = ["group", "rater", "interview"]
    items = answers.groupby([*cell, "item"], sort=False)["mean"].mean()
    return items.groupby(cell, sort=False).mean().reset_index()


def _cells(means: pd.DataFrame, first: int, second: int) -> Cells:
    group = means["group"].to_numpy()
    cells = Cells(means["rater"].to_numpy(), means["interview"].to_numpy(), group == first, means["mean"].to_numpy())
    return cells.where((group == first) | (group == second))

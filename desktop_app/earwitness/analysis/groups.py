"""A criterion's answers broken down by a field of the transcripts."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from operator import attrgetter

import numpy as np

from earwitness.analysis.coding import stated
from earwitness.analysis.judge_validation import runs_of
from earwitness.analysis.people import People
from earwitness.domain.agreement.comparison import PEOPLE, SCORE, Breakdown, Comparison, Group, Tested
from earwitness.domain.errors import InputError
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.study import DEFAULT_MARGIN, NO_COMPARISON, Drawn
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import listed, name_key, natural_order, quoted
from earwitness.stats.ratings import Floats, Ints, Ratings
from earwitness.stats.resampling import Statistic, columns, estimate, never_certain, ratio
from earwitness.stats.two_samples import compare

_MOST_PAIRED = 4
_MOST_SHARES = 8


@dataclass(frozen=True)
class Grouping:
    values: Mapping[str, Mapping[str, str]]  # by field, then by item
    shown: tuple[str, ...]
    margin: float
    planned: str


def grouping(rows: Sequence[RatingRow], by: Sequence[str]) -> Grouping:
    """Finds the fields that divide the items into groups, and chooses those to show.

    With no `by`, they are the field that the study compares and, if it is about origin or realism, origin and
    generator.
    """
    values: dict[str, dict[str, str]] = defaultdict(dict)
    distinct = set(map(attrgetter("drawn", "item", "origin", "groups"), rows))
    for item, origin, cell in {(item, origin, cell) for drawn, item, origin, cell in distinct if drawn != Drawn.CORPUS}:
        known_origin = "" if origin == Origin.UNKNOWN else origin
        for field, value in {"origin": known_origin, **json.loads(cell or "{}")}.items():
            if value and values[field].setdefault(item, value) != value:
                raise InputError(f"The item {quoted(item)} has more than one {field}.")
    generators = set(values["generator"].values())
    if generators:
        values["generator"] = {i: o for i, o in values["origin"].items() if o == Origin.HUMAN} | values["generator"]
    usable = {field: values[field] for field in sorted(values) if len(set(values[field].values())) > 1}
    known = {name_key(field): field for field in usable}
    for field in by:
        if name_key(field) not in known:
            others = listed(usable, "or") or "none"
            raise InputError(f"{quoted(field)} does not divide these items into groups. Fields that do: {others}.")
    planned = stated("the table", rows, "compared")
    usual = [] if planned == NO_COMPARISON else [planned]
    if planned in ("", "origin", "generator") or any(row.criterion == SCORE for row in rows):
        usual.append("origin")
        if len(generators) > 1:
            usual.append("generator")
    shown = dict.fromkeys(known[name_key(field)] for field in by or usual if name_key(field) in known)
    return Grouping(usable, tuple(shown), float(stated("the table", rows, "margin") or DEFAULT_MARGIN), planned)


def judge_as_rater(rows: Sequence[RatingRow], people: People) -> People:
    """Returns the judge's first run on the study's own items, in the shape of people's answers."""
    first = runs_of(rows, people.coding).get(1, {})
    codes = {unit: people.coding.codes[row.value] for unit, row in first.items() if row.drawn != Drawn.CORPUS}
    units = sorted(codes)
    ratings = Ratings(
        np.arange(len(units)),
        np.zeros(len(units), dtype=np.int64),
        np.array([codes[unit] for unit in units], dtype=np.int64),
        people.clusters(units),
        people.coding.categories,
        any(item in people.interviews for item, _, _ in units),
    )
    return replace(people, ratings=ratings, units=units, names=[rows[0].rater])


def breakdowns(people: People, judges: Sequence[People], by: Grouping) -> Iterator[Breakdown]:
    """Compares the groups of each field shown, as the people rated them and as each judge did."""
    measures = people.measures()
    if len(measures) > _MOST_SHARES:
        return
    for field in by.shown:
        for name, raters in [(PEOPLE, people), *((judge.names[0], judge) for judge in judges)]:
            labels = np.array([by.values[field].get(item, "") for item, _, _ in raters.units], dtype=object)
            if len(set(labels) - {""}) > 1:
                for share_of, values in measures.items():
                    blank = Breakdown(field, name, share_of, (), {}, 0, field == by.planned)
                    yield _breakdown(raters, labels, values, blank, by.margin)


def _breakdown(raters: People, labels: Ints, values: Floats, blank: Breakdown, margin: float) -> Breakdown:
    ratings = raters.ratings
    first, means = raters.item_means(values)
    frame = replace(ratings, cluster_of=ratings.cluster_of[first])
    group_of = labels[first]
    names = sorted(set(labels) - {""}, key=lambda name: (name != Origin.HUMAN, natural_order(name)))
    ends = (0, 1) if blank.share_of else ratings.categories.declared[[0, -1]].tolist()
    members = {name: np.asarray(group_of == name) for name in names}
    found = estimate(
        {
            name: Statistic(columns(means * own, own), lambda totals: ratio(totals[:, 0], totals[:, 1]), own, *ends)
            for name, own in members.items()
        },
        frame,
    )
    samples = {}
    groups = []
    for name, own in members.items():
        _, interview = np.unique(frame.cluster_of[own], return_inverse=True)
        samples[name] = np.bincount(interview, means[own]) / np.bincount(interview)
        distribution = raters.distribution(ratings.code[(labels == name)[ratings.unit]])
        mean = never_certain(found[name])
        groups.append(Group(name, mean, float(samples[name].mean()), distribution))
    pairs = [(b, a) for a, b in combinations(names, 2) if len(names) <= _MOST_PAIRED or a == names[0]]
    # The margin is in points of a scale, and would be far too lenient on a share.
    differences = {}
    for a, b in pairs:
        each = compare(samples[a], samples[b], None if blank.share_of else margin)
        tested = Tested(each.estimate, each.interval_90, each.df, each.p, each.equivalence_p)
        differences[a, b] = Comparison(tested, each, len(raters.names), verdict=each.verdict, adjusted_p=each.p)
    return replace(blank, groups=tuple(groups), differences=differences, unknown=int((group_of == "").sum()))

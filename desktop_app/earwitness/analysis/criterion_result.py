"""The agreement between people on one criterion."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from earwitness.analysis import options
from earwitness.analysis.criterion_answers import CriterionAnswers
from earwitness.analysis.people import People
from earwitness.domain.agreement.disagreement import Disagreement
from earwitness.domain.agreement.results import CriterionResult, PairResult
from earwitness.domain.progress import Progress
from earwitness.domain.studies.levels import Level
from earwitness.stats.agreement import agreement, disagreement, overall_alpha
from earwitness.stats.judge import MOST_LABELS

MOST_DISAGREEMENTS = 500
_FEWEST_IN_A_LABEL = 10  # items, below which alpha's interval is too narrow


def headline(answers: CriterionAnswers) -> CriterionResult:
    """Returns alpha with its interval, and the counts behind it."""
    people = answers.people
    ratings = people.ratings
    return CriterionResult(
        name=answers.name,
        label=answers.measured.label,
        level=people.coding.categories.level,
        unit="turn" if people.units["turn"].any() else "item",
        n_items=people.units["item"].nunique(),
        n_units=ratings.n_units,
        n_ratings=len(ratings.code),
        raters=tuple(people.names),
        by_interview=ratings.by_interview,
        estimates={"alpha": overall_alpha(ratings)},
        pairs=(),
        pairs_left_out=0,
        without_rater={},
        distribution=people.distribution(ratings.code),
        excluded=answers.excluded(),
        disagreements=(),
        after_discussion=answers.after_discussion(),
        rare_labels=_rare_labels(people),
    )


def in_full(result: CriterionResult, answers: CriterionAnswers, progress: Progress) -> CriterionResult:
    """Adds the other coefficients, the pairs of raters and the disagreements to a headline."""
    people = answers.people
    names = people.names
    figures = agreement(people.ratings, progress.check)
    return replace(
        result,
        estimates=figures.overall,
        pairs=tuple(PairResult((names[a], names[b]), found) for (a, b), found in figures.pairs.items()),
        pairs_left_out=figures.pairs_left_out,
        without_rater={names[rater]: found for rater, found in figures.without.items()},
        disagreements=tuple(_disagreements(people)),
        codes=options.by_option(people),
    )


def _rare_labels(people: People) -> tuple[str, ...]:
    """Lists the labels that alpha turns on, though they were given on few of the items compared.

    On an ordered scale a rare point matters little, unless nearly everything has one other answer.
    """
    ratings = people.ratings
    categories = ratings.categories
    if categories.members is not None or not 2 <= ratings.n_codes <= MOST_LABELS:
        return ()
    is_compared = ratings.paired[ratings.unit]
    given = np.zeros((people.item.max(initial=0) + 1, ratings.n_codes), dtype=bool)
    given[people.item[ratings.unit[is_compared]], ratings.code[is_compared]] = True
    items = given.sum(axis=0)
    if categories.level is not Level.NOMINAL and (items >= _FEWEST_IN_A_LABEL).sum() > 1:
        return ()
    return tuple(said for said, count in zip(people.said, items, strict=True) if 0 < count < _FEWEST_IN_A_LABEL)


def _disagreements(people: People) -> Iterator[Disagreement]:
    sizes = disagreement(people.ratings)
    for unit in np.argsort(-sizes, kind="stable")[:MOST_DISAGREEMENTS].tolist():
        if sizes[unit] > 0:
            yield people.disagreement(unit, float(sizes[unit]))

"""Answers that can be right or wrong, scored for each rater."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from earwitness.analysis.people import People
from earwitness.domain.agreement.comparison import GUESS, PEOPLE, Guessing
from earwitness.domain.errors import InputError
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.rating.written_scales import point_key
from earwitness.domain.studies.study import Split
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import quoted
from earwitness.stats.guessing import TruthsAndAnswers, auc, score
from earwitness.stats.ratings import Ints

_MOST_POINTS = 30


def truths(rows: Sequence[RatingRow], people: People) -> dict[str, int]:
    """Returns the right answer's place on the scale, for each item where it is known."""
    coding = people.coding
    if coding.categories.members is not None or not 2 <= len(coding.points) <= _MOST_POINTS:
        return {}
    is_ordered = coding.categories.level.is_ordered
    places = {point_key(point, is_ordered): at for at, point in enumerate(coding.points)}
    found = {}
    place_of = cache(lambda said: places.get(point_key(said, is_ordered)))
    for row in rows:
        said = row.truth
        if not said and row.criterion == GUESS:
            said = row.origin
        if not said or row.turn:
            continue
        place = place_of(said)
        if place is not None:
            found[row.item] = place
        elif row.truth:
            raise InputError(f"the truth {quoted(said)} is not on the scale.", file=row.file, place=row.place)
    return found


def scored(guessers: Sequence[People], scorers: Sequence[People], right: Mapping[str, int]) -> Iterator[Guessing]:
    """Scores each rater's guesses against the right answers.

    People come first in each list, and then the judges. `scorers` gave the realism scores, if there are any.
    """
    points = guessers[0].coding.points
    scores = {name: (raters, rater) for raters in scorers for name, rater in _each(raters)}
    for raters in guessers:
        place = np.array([points.index(held[0]) for held in raters.coding.answers], dtype=np.int64)
        # A judge may have been tuned on the rest.
        tested = {item for item, _, _ in raters.units if raters.splits.get(item) == Split.TEST}
        known = {i: at for i, at in right.items() if i in tested} if tested and raters is not guessers[0] else right
        for name, rater in _each(raters):
            guesses = _truths_and_answers(raters, rater, known, place)
            if not len(guesses.unit):
                continue
            chance, found = score(guesses, len(points), raters.coding.categories.level.is_ordered, raters.ratings)
            if name in scores and Origin.HUMAN in points and len(points) == 2:
                own, index = scores[name]
                is_human = {i: int(points[at] == Origin.HUMAN) for i, at in known.items()}
                ranks = _truths_and_answers(own, index, is_human, np.arange(own.ratings.n_codes))
                if len(ranks.unit) and own.coding.categories.level.is_ordered:
                    found["auc"] = auc(ranks, own.ratings.n_codes, own.ratings)
            yield Guessing(name, raters is not guessers[0], len(guesses.unit), chance, found)


def _each(raters: People) -> list[tuple[str, int | None]]:
    """Lists the raters' names and numbers, after an entry for all of them together if there are several."""
    each: list[tuple[str, int | None]] = [(name, index) for index, name in enumerate(raters.names)]
    if len(each) > 1:
        each.insert(0, (PEOPLE, None))
    return each


def _truths_and_answers(raters: People, rater: int | None, known: Mapping[str, int], place: Ints) -> TruthsAndAnswers:
    ratings = raters.ratings
    truth = np.array([known.get(item, -1) for item, _, _ in raters.units], dtype=np.int64)[ratings.unit]
    keep = (truth >= 0) if rater is None else (truth >= 0) & (ratings.rater == rater)
    return TruthsAndAnswers(ratings.unit[keep], truth[keep], place[ratings.code[keep]])

"""Answers that can be right or wrong, scored for each rater."""

from collections.abc import Iterator, Mapping

import numpy as np

from earwitness.analysis.criterion_answers import CriterionAnswers
from earwitness.analysis.people import People
from earwitness.domain.agreement.comparison import GUESS, PEOPLE, Guessing
from earwitness.domain.rating.columns import Column, parts, where
from earwitness.domain.rating.long_frame import error_at
from earwitness.domain.rating.written_scales import point_key
from earwitness.domain.studies.study import Split
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import quoted
from earwitness.stats.guessing import TruthsAndAnswers, auc, score
from earwitness.stats.ratings import Ints

_MOST_POINTS = 30

Scorers = Mapping[str, tuple[People, int | None]]  # by a rater's name: the answers that hold theirs, and their number


def scored(guesses: CriterionAnswers, scores: CriterionAnswers | None) -> tuple[Guessing, ...]:
    """Scores the people's guesses, and then each judge's, where the right answers are known.

    `scores` holds the realism scores, if there are any.
    """
    truth = _truths(guesses)
    if not (truth >= 0).any():
        return ()
    scorers: dict[str, tuple[People, int | None]] = {}
    if scores:
        for raters in (scores.people, *map(scores.as_rater, scores.judges)):
            scorers |= {name: (raters, rater) for name, rater in _each(raters)}
    found = list(_scored(guesses.people, truth, scorers, is_judge=False))
    for judge in map(guesses.as_rater, guesses.judges):
        tested = judge.item[judge.units["judge_split"] == Split.TEST]
        own = truth
        if len(tested):  # It may have been tuned on the rest.
            own = np.where(np.isin(np.arange(len(truth)), tested), truth, -1)
        found += _scored(judge, own, scorers, is_judge=True)
    return tuple(found)


def _truths(answers: CriterionAnswers) -> Ints:
    """Returns the right answer's place on the scale for each of the table's items, or -1 where it is not known."""
    coding = answers.coding
    rows = answers.rows
    truth = np.full(len(rows["item"].cat.categories), -1)
    if coding.categories.members is not None or not 2 <= len(coding.points) <= _MOST_POINTS:
        return truth
    is_ordered = coding.categories.level.is_ordered
    place_of = {point_key(point, is_ordered): at for at, point in enumerate(coding.points)}

    def places(column: Column) -> Ints:
        codes, texts = parts(column)
        return np.array([place_of.get(point_key(text, is_ordered), -1) for text in texts], dtype=np.int64)[codes]

    is_of_item = rows["turn"].to_numpy() == 0
    is_stated = where(rows["truth"], bool) & is_of_item
    stated = places(rows["truth"])
    if (is_off_scale := is_stated & (stated < 0)).any():
        position = int(is_off_scale.argmax())
        raise error_at(rows, position, f"the truth {quoted(rows['truth'].iloc[position])} is not on the scale.")
    item = rows["item"].cat.codes.to_numpy()
    if answers.name == GUESS:
        truth[item[is_of_item]] = places(answers.units["origin"])[rows["unit"][is_of_item]]
    truth[item[is_stated]] = stated[is_stated]
    return truth


def _scored(raters: People, truth: Ints, scorers: Scorers, is_judge: bool) -> Iterator[Guessing]:
    coding = raters.coding
    points = coding.points
    place = np.array([points.index(held[0]) for held in coding.answers], dtype=np.int64)
    for name, rater in _each(raters):
        guesses = _truths_and_answers(raters, rater, truth, place)
        if not len(guesses.unit):
            continue
        chance, found = score(guesses, len(points), coding.categories.level.is_ordered, raters.ratings)
        if name in scorers and Origin.HUMAN in points and len(points) == 2:
            own, index = scorers[name]
            is_human = np.where(truth >= 0, truth == points.index(Origin.HUMAN), -1)
            ranks = _truths_and_answers(own, index, is_human, np.arange(own.ratings.n_codes))
            if len(ranks.unit) and own.coding.categories.level.is_ordered:
                found["auc"] = auc(ranks, own.ratings.n_codes, own.ratings)
        yield Guessing(name, is_judge, len(guesses.unit), chance, found)


def _each(raters: People) -> list[tuple[str, int | None]]:
    """Lists the raters' names and numbers, after an entry for all of them together if there are several."""
    each: list[tuple[str, int | None]] = [(name, index) for index, name in enumerate(raters.names)]
    if len(each) > 1:
        each.insert(0, (PEOPLE, None))
    return each


def _truths_and_answers(raters: People, rater: int | None, truth_of_item: Ints, place: Ints) -> TruthsAndAnswers:
    ratings = raters.ratings
    truth = truth_of_item[raters.item[ratings.unit]]
    keep = (truth >= 0) if rater is None else (truth >= 0) & (ratings.rater == rater)
    return TruthsAndAnswers(ratings.unit[keep], truth[keep], place[ratings.code[keep]])

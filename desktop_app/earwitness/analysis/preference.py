"""The votes on a criterion that chooses a side: the people's, and each judge's."""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from earwitness.analysis import telling_apart
from earwitness.analysis.criterion_answers import CriterionAnswers
from earwitness.analysis.telling_apart import Guesses
from earwitness.domain.estimate import Estimate, Undefined
from earwitness.domain.pairs.preference import JudgePreference, Preference, Record
from earwitness.domain.pairs.sides import FOR_LEFT, HUMAN, LEFT, RIGHT, SIDES, Orders, mirrored
from earwitness.domain.rating.columns import converted, distinct, parts, texts_of, where
from earwitness.domain.rating.rating_row import is_unnamed
from earwitness.domain.words import natural_order
from earwitness.stats import davidson
from earwitness.stats.ratings import Ints, Mask
from earwitness.stats.votes import Votes, count, share

_MOST_CONFIDENCES = 11


class Ballots:
    """Some of a criterion's counted rows as votes, each with its sides as the rater saw them."""

    def __init__(self, rows: pd.DataFrame, answers: CriterionAnswers) -> None:
        self.rows = rows
        self.systems = sorted({*distinct(rows["left"]), *distinct(rows["right"])} - {""}, key=natural_order)
        self.has_raters = not all(map(is_unnamed, distinct(rows["rater"])))
        is_swapped = rows["is_swapped"].to_numpy(bool)
        left = self._numbers("left")
        right = self._numbers("right")
        for_left = np.array([FOR_LEFT[value] for value in texts_of(rows["value"])], dtype=float)
        unit = rows["unit"].to_numpy(np.int64)
        self.votes = Votes(
            np.where(is_swapped, right, left),
            np.where(is_swapped, left, right),
            np.where(is_swapped, 1 - for_left, for_left),
            unit,
            answers.units["interview"].to_numpy(np.int64)[unit],
            rows["rater"].cat.codes.to_numpy(np.int64) if self.has_raters else np.zeros_like(unit),
        )
        self.are_named = (left >= 0) & (right >= 0)
        # One row can give the correct side for every rater of its item.
        truth = np.full(len(answers.units), -1)
        for number, side in enumerate(SIDES):
            truth[answers.rows["unit"].to_numpy()[where(answers.rows["truth"], side.__eq__)]] = number
        self.has_truth: Mask = truth[unit] >= 0
        self.guesses = Guesses(self.votes, (truth[unit] == 0) != is_swapped).where(self.has_truth)

    def _numbers(self, column: str) -> Ints:
        number = {name: at for at, name in enumerate(self.systems)}
        codes, names = parts(self.rows[column])
        return np.array([number.get(name, -1) for name in names], dtype=np.int64)[codes]

    def records(self) -> dict[str, Record]:
        """Returns each system's votes against the others, from the highest share to the lowest."""
        votes = self.votes.where(self.are_named & (self.votes.left != self.votes.right))
        found = {}
        for number, name in enumerate(self.systems):
            own = votes.where((votes.left == number) | (votes.right == number))
            won = np.where(own.left == number, own.for_left, 1 - own.for_left)
            wins, losses, ties = (int((won == score).sum()) for score in (1, 0, 0.5))
            found[name] = Record(share(won, own).estimate, wins, losses, ties)
        return dict(sorted(found.items(), key=lambda entry: -(entry[1].share.value or 0)))


def ballots_of_people(answers: CriterionAnswers, controls: bool = False) -> Ballots:
    """Returns the people's votes on the study's own pairs, or on its controls. Answers in both orders are two votes."""
    rows = answers.counted_rows()
    rows = rows[rows["is_control"] == controls]
    has_both = where(rows["orders"], bool)
    if has_both.any():
        twice = rows[has_both]
        shown = converted(twice["orders"], lambda cell: cell.partition(" ")[0])
        swapped = converted(twice["orders"], lambda cell: mirrored(cell.partition(" ")[2]))
        halves = [twice.assign(value=shown, is_swapped=False), twice.assign(value=swapped, is_swapped=True)]
        rows = pd.concat([rows[~has_both], *halves]).astype({"value": "category"})
    return Ballots(rows, answers)


def of_people(answers: CriterionAnswers, confidence: CriterionAnswers | None, margin: float) -> Preference:
    """Analyses the people's votes. `confidence` holds how sure they were, if they were asked."""
    ballots = ballots_of_people(answers)
    controls = ballots_of_people(answers, controls=True).guesses
    votes = ballots.votes
    systems = ballots.systems
    named = votes.where(ballots.are_named)
    fit = davidson.fit(named, len(systems))
    records = ballots.records()
    strengths = dict(zip(systems, fit.strengths, strict=True))
    order = sorted(records, key=lambda name: -(strengths[name].value or 0))
    level = {systems[number] for number in fit.level_with_first}
    decided = votes.where(~votes.is_tie)
    left_share = share(decided.for_left, decided, is_habit=True).estimate
    if len(systems) > 1 and not davidson.sides_vary(named, len(systems)):
        left_share = Estimate(None, reason=Undefined.FIXED_SIDES)

    guesses = ballots.guesses
    asks_for_person = _asks_for_person(answers)
    accuracy = None
    by_system = {}
    if len(guesses.votes):
        wrong = np.where(guesses.is_left, guesses.votes.right, guesses.votes.left)
        against = {name: guesses.where(wrong == number) for number, name in enumerate(systems) if number in wrong}
        if asks_for_person:
            for name, own in against.items():
                by_system[name] = telling_apart.with_verdict(own, controls, margin, len(against))
            accuracy = telling_apart.of_all_systems(telling_apart.with_verdict(guesses, controls, margin), by_system)
        else:
            by_system = {name: telling_apart.accuracy(own) for name, own in against.items()}
            accuracy = telling_apart.accuracy(guesses)
    return Preference(
        votes=len(votes),
        ties=int(votes.is_tie.sum()),
        pairings=count(votes.pairing),
        raters=count(votes.rater) if ballots.has_raters else 0,
        records={name: records[name] for name in order},
        strengths={name: strengths[name] for name in order},
        tie=fit.tie,
        first_position=fit.first_position,
        left_share=left_share,
        level_with_first=tuple(name for name in order if name in level),
        asks_for_person=asks_for_person,
        margin=margin,
        accuracy=accuracy,
        by_system=by_system,
        with_no_correct_side=len(votes) - len(guesses.votes) if accuracy else 0,
        within_a_system=int((named.left == named.right).sum()),
        by_confidence=_by_confidence(ballots, confidence) if confidence and accuracy else {},
        control=controls.share.estimate if len(controls.votes) else None,
    )


def _asks_for_person(answers: CriterionAnswers) -> bool:
    """Whether the correct side is the one where a person speaks, by the criterion's name or else by the systems'."""
    rows = answers.rows[~answers.rows["is_control"]]
    right_ones = set()
    for side in SIDES:
        right_ones |= {name.casefold() for name in distinct(rows[side][where(rows["truth"], side.__eq__)])}
    return bool(right_ones) and (answers.name == HUMAN or right_ones == {HUMAN})


def _by_confidence(ballots: Ballots, confidence: CriterionAnswers) -> dict[str, Estimate]:
    """Returns the share correct among the votes that were given with each degree of confidence."""
    said = confidence.people.said
    if len(said) > _MOST_CONFIDENCES:
        return {}
    stated = confidence.counted_rows().set_index("slot")["code"]
    codes = stated.reindex(ballots.rows["slot"][ballots.has_truth], fill_value=-1).to_numpy()
    return {label: ballots.guesses.where(codes == at).share.estimate for at, label in enumerate(said) if at in codes}


def of_judge(scored: pd.DataFrame, runs: pd.DataFrame, answers: CriterionAnswers) -> JudgePreference:
    """Analyses the rows on which a judge is compared with people. Its control pairs are taken from all its `runs`."""
    ballots = Ballots(scored, answers)
    controls = Ballots(runs[runs["is_control"] & (runs["repeat"] == 1)], answers).guesses
    has_both = where(scored["orders"], bool)
    orders = [Orders(*cell.split()) for cell in texts_of(scored["orders"][has_both])]
    is_consistent = np.array([each.is_consistent for each in orders], dtype=float)
    first = orders.count(Orders(LEFT, LEFT))
    second = orders.count(Orders(RIGHT, RIGHT))
    p = min(2 * float(bdtr(min(first, second), first + second, 0.5)), 1.0) if first + second else None
    return JudgePreference(
        votes=len(scored),
        both_orders=len(orders),
        consistent=share(is_consistent, ballots.votes.where(has_both)).estimate,
        first_both_times=first,
        second_both_times=second,
        sign_test_p=p,
        records=ballots.records(),
        accuracy=telling_apart.accuracy(ballots.guesses) if ballots.has_truth.any() else None,
        control=controls.share.estimate if len(controls.votes) else None,
    )

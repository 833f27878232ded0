"""Davidson's (1970) model of paired comparisons with ties, with a term for position.

The log-odds of left, right and tie are s_left + θ/2, s_right - θ/2 and (s_left + s_right)/2 + log ν. Less their common
part these are d/2, -d/2 and log ν, where d = s_left - s_right + θ. The parameters are held in the order s, θ, log ν.
"""

from dataclasses import replace
from math import exp, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax, stdtrit

from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.stats.ratings import Floats, Ints, Mask
from earwitness.stats.votes import Votes, cells, count, membership, of_a_habit, with_raters

MOST_SYSTEMS = 1000
_MOST_STEPS = 60
_LONGEST_STEP = 2.0
_BOUNDLESS = 15  # log-odds, which a term reaches only on its way to infinity
_MOST_JACKKNIFED = 300  # pairings. With more, leaving one out no longer changes the information.
_MOST_JACKKNIFE_CELLS = 2_000_000
_FEWEST_PAIRINGS = 3


class Fit(NamedTuple):
    strengths: list[Estimate]  # centred on 0
    tie: Estimate
    first_position: Estimate
    level_with_first: list[int]  # the systems that the strongest is not shown to be stronger than


def fit(votes: Votes, systems: int) -> Fit:
    """Fits the model by maximum likelihood, without any term that the votes cannot fit."""
    if reasons := _unfit(votes, systems):
        common = reasons[0] if len(set(reasons)) == 1 else Undefined.NOT_LINKED
        whole = Estimate(None, reason=common)
        return Fit([Estimate(None, reason=reason) for reason in reasons][:systems], whole, whole, [])
    no_position = None if sides_vary(votes, systems) else Undefined.FIXED_SIDES
    model = _Model(votes, systems, has_position=no_position is None)
    if not model.converge():
        no_position = Undefined.ONE_POSITION
        model = _Model(votes, systems, has_position=False)
        if not model.converge():
            unsettled = Estimate(None, reason=Undefined.NOT_LINKED)
            return Fit([unsettled] * systems, unsettled, unsettled, [])

    first = int(model.parameters[:systems].argmax())
    each = np.eye(len(model.parameters))
    has = [(votes.left == system) | (votes.right == system) for system in range(systems)]
    own = [_Sample.of(votes, is_in) for is_in in has]
    everything = [_Sample.of(votes, np.ones(len(votes), dtype=bool))] * (len(each) - systems)
    contrasts = np.vstack([each, each[first] - each[:systems]])
    found = model.estimates(contrasts, [*own, *everything, *(min(own[first], other) for other in own)])
    leads = found[len(each) :]
    level = [system for system, lead in enumerate(leads) if system != first and (lead.low or 0) <= 0]
    tie = _exponent(found[len(each) - 1]) if model.has_ties else Estimate(None, reason=Undefined.NO_TIES)
    return Fit(found[:systems], tie, Estimate(None, reason=no_position) if no_position else found[systems], level)


def sides_vary(votes: Votes, systems: int) -> bool:
    """Whether a position can be told from a system, as it cannot if the systems always stand in one order."""
    return _components(votes.left, votes.right, systems) < systems


def _components(starts: Ints, ends: Ints, systems: int) -> int:
    """Counts the sets of systems within which these arrows lead from each to every other."""
    arrows = sparse.csr_array((np.ones(len(starts)), (starts, ends)), shape=(systems, systems))
    return int(connected_components(arrows, connection="strong")[0])


def _unfit(votes: Votes, systems: int) -> list[Undefined]:
    """Returns why each system has no strength, or nothing if they all have one."""
    if systems < 2:
        return [Undefined.ONE_SYSTEM]
    if systems > MOST_SYSTEMS:
        return [Undefined.MANY_SYSTEMS] * systems
    won = votes.where(~votes.is_tie & (votes.left != votes.right))
    winner = np.where(won.for_left == 1, won.left, won.right)
    loser = np.where(won.for_left == 1, won.right, won.left)
    if _components(winner, loser, systems) == 1:
        return []
    reasons = []
    for wins, losses in zip(np.bincount(winner, minlength=systems), np.bincount(loser, minlength=systems), strict=True):
        if wins and not losses:
            reasons.append(Undefined.NEVER_LOST)
        elif not wins:
            reasons.append(Undefined.NEVER_WON)
        else:
            reasons.append(Undefined.NOT_LINKED)
    return reasons


def _exponent(logged: Estimate) -> Estimate:
    value, low, high = (None if end is None else exp(min(end, 700)) for end in (logged.value, logged.low, logged.high))
    return replace(logged, value=value, low=low, high=high)


class _Sample(NamedTuple):
    """What one figure rests on."""

    pairings: int
    raters: int
    items: int

    @classmethod
    def of(cls, votes: Votes, is_in: Mask) -> "_Sample":
        return cls(count(votes.pairing[is_in]), count(votes.rater[is_in]), count(votes.item[is_in]))


class _Model:
    def __init__(self, votes: Votes, systems: int, has_position: bool) -> None:
        self._votes = votes
        self._systems = systems
        self.has_ties = bool(votes.is_tie.any())
        width = systems + has_position + self.has_ties
        self.parameters: Floats = np.zeros(width)

        def ones_at(columns: Ints | int) -> Any:
            places = (np.arange(len(votes)), np.broadcast_to(columns, len(votes)))
            return sparse.csr_array((np.ones(len(votes)), places), shape=(len(votes), width))

        self._gap = ones_at(votes.left) - ones_at(votes.right)  # gives d from the parameters
        if has_position:
            self._gap = self._gap + ones_at(systems)
        self._tie = ones_at(width - 1) * float(self.has_ties)
        # Adding the same to every strength changes nothing, so this holds their mean at 0.
        self._centring = np.zeros((width, width))
        self._centring[:systems, :systems] = 1
        self._evaluate()

    def _evaluate(self) -> None:
        """Works out each vote's score, and its information as the product of two sparse matrices."""
        half = self._gap @ self.parameters / 2
        tie_odds = np.full(len(half), self.parameters[-1] if self.has_ties else -np.inf)
        left, right, tie = softmax(np.stack([half, -half, tie_odds]), axis=0)
        lean = (left - right) / 2

        def weighted(on_gap: Floats, on_tie: Floats) -> Any:
            return sparse.diags_array(on_gap) @ self._gap + sparse.diags_array(on_tie) @ self._tie

        self._scores = weighted(self._votes.for_left - 0.5 - lean, self._votes.is_tie - tie)
        self._design = sparse.vstack([self._gap, self._tie], format="csr")
        curvature = [weighted((left + right) / 4 - lean**2, -lean * tie), weighted(-lean * tie, tie * (1 - tie))]
        self._curvature = sparse.vstack(curvature, format="csr")
        self._information = (self._design.T @ self._curvature).toarray()

    def converge(self) -> bool:
        """Takes Newton's steps to the maximum, and returns whether there is a finite one."""
        for _ in range(_MOST_STEPS):
            step = np.linalg.lstsq(self._information + self._centring, self._scores.sum(axis=0), rcond=None)[0]
            longest = float(np.abs(step).max())
            if longest < 1e-9:
                return True
            self.parameters = self.parameters + step * min(1, _LONGEST_STEP / longest)
            if np.abs(self._gap @ self.parameters).max() > 2 * _BOUNDLESS:
                return False
            self._evaluate()
        return False

    def estimates(self, contrasts: Floats, samples: list[_Sample]) -> list[Estimate]:
        """Returns these combinations of the parameters, with intervals over pairings and raters."""
        votes = self._votes
        bread = contrasts @ np.linalg.inv(self._information + self._centring)

        def sandwich(groups: Ints) -> Floats:
            totals = membership(groups) @ self._scores
            size = totals.shape[0]
            return np.asarray(((bread @ (totals.T @ totals).toarray()) * bread).sum(axis=1) * size / max(size - 1, 1))

        pairings = count(votes.pairing)
        is_few = 1 < pairings <= _MOST_JACKKNIFED and pairings * len(self.parameters) ** 2 <= _MOST_JACKKNIFE_CELLS
        by_pairing = self._jackknife(contrasts) if is_few else sandwich(votes.pairing)
        independent = ((bread @ self._information) * bread).sum(axis=1)
        by_rater = sandwich(votes.rater)
        by_cell = sandwich(cells(votes))
        found = []
        for at, (value, sample) in enumerate(zip((contrasts @ self.parameters).tolist(), samples, strict=True)):
            bare = Estimate(value, n=sample.items, clusters=sample.pairings, is_coefficient=False)
            if sample.pairings < _FEWEST_PAIRINGS:
                found.append(replace(bare, no_interval="it rests on fewer than three pairings"))
                continue
            if contrasts[at, self._systems :].any() and sample.raters > 1:  # position, or ties
                reach = of_a_habit(by_pairing[at], by_rater[at], by_cell[at], sample.pairings, sample.raters)
            else:
                least = max(by_pairing[at], independent[at], 0)
                variance, df = with_raters(least, by_rater[at] - by_cell[at], sample.pairings, sample.raters)
                reach = float(stdtrit(df, 0.975)) * sqrt(variance)
            method = Method.JACKKNIFE if is_few else Method.LINEARISED
            found.append(replace(bare, low=value - reach, high=value + reach, method=method))
        return found

    def _jackknife(self, contrasts: Floats) -> Floats:
        """Returns variances from leaving out each pairing in turn, with one Newton's step for each."""
        pairing = self._votes.pairing
        totals = (membership(pairing) @ self._scores).toarray()
        twice = np.tile(pairing, 2)
        shifts = []
        for number, total in zip(np.unique(pairing), totals, strict=True):
            own = np.flatnonzero(twice == number)
            rest = self._information - (self._design[own].T @ self._curvature[own]).toarray()
            shifts.append(contrasts @ np.linalg.lstsq(rest + self._centring, total, rcond=1e-10)[0])
        return np.asarray(np.var(shifts, axis=0) * (len(shifts) - 1))

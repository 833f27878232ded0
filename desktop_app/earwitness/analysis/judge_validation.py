"""A judge's rows of a ratings table, set against the people's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from earwitness.analysis import preference
from earwitness.analysis.criterion_answers import CriterionAnswers, JudgeRows
from earwitness.analysis.grouping import Grouping, names_in, pairs_of
from earwitness.analysis.groups import MOST_SHARES
from earwitness.analysis.judge_on_corpus import corpus_means_of
from earwitness.analysis.people import People
from earwitness.analysis.system_bias import system_biases
from earwitness.domain.agreement.disagreement import Disagreement, JudgeAnswer
from earwitness.domain.estimate import Estimate, Undefined
from earwitness.domain.judges.can_stand_in import (
    ALT_TEST_ITEMS,
    TOLERATED_BIAS_IN_A_SHARE,
    TOLERATED_SHARE,
    AltTest,
    Verdict,
    Withheld,
    items_to_settle,
    shortcomings,
    verdict,
)
from earwitness.domain.judges.judge_results import Bias, Cell, JudgeResult
from earwitness.domain.rating.columns import texts_of, where
from earwitness.domain.rating.rating_row import RowStatus
from earwitness.domain.studies.study import Drawn, Split
from earwitness.domain.transcripts.transcript import Origin
from earwitness.stats.alpha import alpha
from earwitness.stats.alt_test import alt_test, distance
from earwitness.stats.judge import compare, slope, verdict_statistics
from earwitness.stats.ratings import Floats, Ints, Mask
from earwitness.stats.resampling import estimate


@dataclass(frozen=True)
class Terms:
    """What a table's judges are tested under."""

    epsilon: float
    assisted: bool  # People answered with a judge's scores in view.
    grouping: Grouping


class Sample:
    """The answers of a judge's that are compared: its first run, on the test split if it has been there."""

    def __init__(self, judge: JudgeRows, answers: CriterionAnswers) -> None:
        self._name = judge.name
        self._answers = answers
        self._with_controls = judge.runs
        self._split_of = answers.units["judge_split"].to_numpy(object)
        is_sampled = (answers.units["drawn"] != Drawn.CORPUS).to_numpy()
        self.runs = judge.runs[~judge.runs["is_control"]]
        self.first = self.runs[self.runs["repeat"] == 1]
        asked = judge.rows[(judge.rows["repeat"] == 1) & is_sampled[judge.rows["unit"]]]
        self._splits = set(self._split_of[asked["unit"]])
        self.split = next((split for split in (Split.TEST, Split.TUNING) if split in self._splits), Split.NONE)
        self._asked = asked[self._split_of[asked["unit"]] == self.split]
        self.scored = self.first[(is_sampled & (self._split_of == self.split))[self.first["unit"]]]
        self.codes = _on_units(self.scored, "code", answers.people)  # for each unit that people rated, or -1

    def tuning_codes(self) -> Ints | None:
        """Returns its answers to the tuning items as `codes` has those to the test split, if it has both."""
        if self.split is not Split.TEST or Split.TUNING not in self._splits:
            return None
        return _on_units(self.first[self._split_of[self.first["unit"]] == Split.TUNING], "code", self._answers.people)

    def result(
        self, estimates: Mapping[str, Estimate], test: AltTest, biases: Sequence[Bias], terms: Terms
    ) -> JudgeResult:
        """Returns these figures with the counts behind them, and the reasons for withholding a verdict."""
        people = self._answers.people
        unscored = self._asked[~self._asked["unit"].isin(self.scored["unit"])]
        failed = _units_with(unscored, RowStatus.FAILED)
        result = JudgeResult(
            name=self._name,
            estimates=estimates,
            alt_test=test,
            scored=len(self.scored),
            failed=len(failed),
            not_applicable=len(_units_with(unscored, RowStatus.NOT_APPLICABLE)),
            unanswered=int(((self._split_of[people.units.index] == self.split) & (self.codes < 0)).sum()),
            ties=0,
            confusion={},
            recall={},
            share_of="",
            split=self.split,
            runs=self.runs["repeat"].nunique(),
            assisted=terms.assisted,
            corpus=(),
            cases=lambda _: [],
            biases=tuple(biases),
        )
        if self._answers.measured.is_pair:
            result = replace(result, preference=preference.of_judge(self.scored, self._with_controls, self._answers))
        seen = int(np.isin(self._answers.after_seeing_a_judge(), self.scored["unit"]).sum())
        objections = _objections(result, people, self.codes >= 0, int(people.units.index.isin(failed).sum()), seen)
        return _with_reasons(result, objections)


def validate(judge: JudgeRows, answers: CriterionAnswers, terms: Terms) -> JudgeResult:
    """Compares one judge with the people, on a criterion that is on a scale."""
    people = answers.people
    ratings = people.ratings
    sample = Sample(judge, answers)
    codes = sample.codes
    measures = people.measures()
    found = compare(ratings, codes, people.only_measure())
    estimates = found.estimates | _slopes(sample.scored, codes, people) | _steadiness(sample.runs, answers)
    if (tuned := sample.tuning_codes()) is not None:
        estimates |= estimate({"tuning_alpha": verdict_statistics(ratings, tuned)["alpha"]}, ratings)
    excesses = {}
    if (codes >= 0).any():
        excesses = {share_of: values[codes] - people.unit_means(values) for share_of, values in measures.items()}
    test = alt_test(ratings, codes, people.names, terms.epsilon)
    if answers.measured.is_pair:
        biases = system_biases(codes, answers)
    else:
        biases = biases_in(excesses, codes >= 0, people, terms.grouping)
    said = people.said
    matrix = [] if found.confusion is None else found.confusion.tolist()
    return replace(
        sample.result(estimates, test, biases, terms),
        ties=found.ties,
        confusion={said[code]: dict(zip(said, counts, strict=True)) for code, counts in enumerate(matrix)},
        recall={said[code]: each for code, each in found.recall.items()},
        share_of=next(iter(measures)) if len(measures) == 1 else "",
        corpus=corpus_means_of(judge.rows, sample.first, codes, answers),
        cases=lambda cell: _cases(judge.name, sample.scored, codes, people, cell),
    )


def _objections(result: JudgeResult, people: People, is_scored: Mask, failed: int, seen: int) -> list[Withheld]:
    """Returns what stands against a judge however well it agrees.

    Of the units that people rated, it scored those marked and `failed` on some. `seen` counts people's answers that
    followed a judge's. A unit for which it has no row is unanswered too, since a script may write none on an error.
    """
    found = []
    if any(bias.is_disqualifying for bias in result.biases):
        found.append(Withheld.BIASED)
    tolerated = TOLERATED_SHARE * (is_scored.sum() + result.unanswered)
    if failed > tolerated:
        found.append(Withheld.FAILED_CALLS)
    elif result.unanswered > tolerated:
        found.append(Withheld.UNANSWERED)
    if seen > TOLERATED_SHARE * people.ratings.sizes[is_scored].sum():
        found.append(Withheld.SEEN_BY_RATERS)
    if votes := result.preference:
        if votes.leans:
            found.append(Withheld.POSITION_BIAS)
        elif votes.votes - votes.both_orders > TOLERATED_SHARE * votes.votes:
            found.append(Withheld.ONE_ORDER)
    return found


def _with_reasons(result: JudgeResult, objections: list[Withheld]) -> JudgeResult:
    """Says why the verdict is withheld, if it is, and how many more items would settle it if more would."""
    given = None if result.assisted else verdict(result.alt_test, result.estimates, objections)
    if given is Verdict.TOO_FEW and result.alpha.n < ALT_TEST_ITEMS:
        more = items_to_settle(result.estimates["difference"])
        return replace(result, more_items=more and max(more, ALT_TEST_ITEMS - result.alpha.n))
    if given is not Verdict.INCONCLUSIVE:
        return result
    reasons = (*shortcomings(result.alt_test, result.estimates), *objections)
    more = None
    if Withheld.MAY_FALL_SHORT in reasons and not objections:
        more = items_to_settle(result.estimates["difference"])
    return replace(result, withheld_because=reasons, more_items=more)


def _on_units(answers: pd.DataFrame, column: str, people: People) -> Ints:
    """Returns a column's value for each unit that the people rated, or -1 where these answers have none."""
    return answers.set_index("unit")[column].astype(np.int64).reindex(people.units.index, fill_value=-1).to_numpy()


def _units_with(rows: pd.DataFrame, status: RowStatus) -> Ints:
    return np.unique(rows["unit"][where(rows["status"], lambda own: own == status)])


def _cases(name: str, scored: pd.DataFrame, codes: Ints, people: People, cell: Cell | None) -> list[Disagreement]:
    """Lists what is in a cell or, for None, wherever the judge differs from anyone. Largest difference first."""
    ratings = people.ratings
    said = people.said
    given = codes[ratings.unit]
    gaps = np.where(given >= 0, distance(ratings, np.maximum(given, 0), ratings.code), 0) if len(given) else given
    sizes = np.bincount(ratings.unit, gaps, ratings.n_units) / np.maximum(ratings.sizes, 1)
    wanted = sizes > 0
    if cell:
        inside = (ratings.code == said.index(cell.person)) & (given == said.index(cell.judge))
        wanted = np.bincount(ratings.unit[inside], minlength=ratings.n_units) > 0
    notes = dict(zip(scored["unit"].tolist(), texts_of(scored["note"]), strict=True))
    numbers = people.units.index.tolist()
    found = []
    for unit in np.argsort(-sizes, kind="stable").tolist():
        if wanted[unit]:
            answer = JudgeAnswer(name, said[codes[unit]], notes[numbers[unit]])
            found.append(people.disagreement(unit, float(sizes[unit]), answer))
    return found


def _slopes(scored: pd.DataFrame, codes: Ints, people: People) -> dict[str, Estimate]:
    """Estimates how the judge's excess over people changes with an answer's length, and with its origin."""
    values = people.only_measure()
    if values is None or not (codes >= 0).any():
        return {}
    excess = values[codes] - people.unit_means(values)
    words = _on_units(scored, "answer_words", people)
    human = (people.units["origin"] == Origin.HUMAN).to_numpy() & (codes >= 0)
    generated = (people.units["origin"] == Origin.GENERATED).to_numpy() & (codes >= 0)
    wanted = {}
    if (words > 0).any():
        wanted["length_bias"] = slope(excess, np.log2(np.maximum(words, 1)), words > 0, Undefined.ONE_LENGTH)
    if human.any() and generated.any():
        wanted["origin_bias"] = slope(excess, generated.astype(float), human | generated, Undefined.NO_VARIATION)
    return estimate(wanted, people.ratings)


def biases_in(excesses: Mapping[str, Floats], is_scored: Mask, people: People, by: Grouping) -> list[Bias]:
    """Estimates how much more the judge exceeds people in one group than in another, for each field at stake.

    `excesses` has its excess in each unit, for each measure. Every pair of groups is tested on every measure. Where
    they are many, only the usual pairs and any that disqualify the judge are returned.
    """
    usual = set()
    wanted = {}
    for share_of, excess in excesses.items():
        for field in by.at_stake:
            group = np.where(is_scored, by.values[field][people.item], "")
            names = names_in(group)
            if len(excesses) <= MOST_SHARES:
                usual |= {(field, *pair) for pair in pairs_of(names)}
            for second, first in combinations(names, 2):
                is_first = group == first
                statistic = slope(excess, is_first.astype(float), is_first | (group == second), Undefined.NO_VARIATION)
                wanted[field, first, second, share_of] = statistic
    found = []
    for (field, first, second, share_of), bias in estimate(wanted, people.ratings).items():
        is_shown = bias.low is not None and bias.high is not None and not bias.low <= 0 <= bias.high
        is_large = abs(bias.value or 0) > (TOLERATED_BIAS_IN_A_SHARE if share_of else by.margin)
        if (is_shown and is_large) or (field, first, second) in usual:
            found.append(Bias(field, first, second, share_of, bias, is_shown and is_large))
    return found


def _steadiness(runs: pd.DataFrame, answers: CriterionAnswers) -> dict[str, Estimate]:
    """Estimates alpha with the judge's runs in the place of raters."""
    if runs["repeat"].nunique() < 2:
        return {}
    as_raters = runs.assign(rater=runs["repeat"].astype(str).astype("category"))
    ratings = People.of(as_raters, answers.units, answers.coding, {}).ratings
    return estimate({"repeat_alpha": alpha(ratings)}, ratings)

"""The analysis of a whole ratings table: agreement, judges, groups and guesses, criterion by criterion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cache, partial

import numpy as np

from earwitness.analysis import criterion_result, groups, guesses, passages, preference
from earwitness.analysis.criterion_answers import CriterionAnswers, by_criterion, judges_of, of_passages
from earwitness.analysis.group_verdicts import with_verdicts
from earwitness.analysis.grouping import Grouping, grouping
from earwitness.analysis.judge_validation import Terms, validate
from earwitness.domain.agreement.comparison import GUESS, PEOPLE, SCORE, Control, Discernment
from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.judges.can_stand_in import TOLERATED_SHARE
from earwitness.domain.pairs.asking import CONFIDENCE
from earwitness.domain.pairs.preference import margin_in_a_share
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE
from earwitness.domain.rating.columns import distinct, texts_of, where
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.study import DEFAULT_EPSILON, RevealPolicy, Split
from earwitness.stats.agreement import overall_alpha


class Depth(IntEnum):
    """How much of an analysis is wanted. Each includes the one before."""

    HEADLINE = 1  # alpha, with its interval and counts
    VERDICTS = 2  # on judges and groups
    WHOLE = 3


def analyse(
    table: RatingsTable,
    progress: Progress = QUIETLY,
    epsilon: float | None = None,
    by: Sequence[str] = (),
    depth: Depth = Depth.WHOLE,
) -> Analysis:
    """Analyses a ratings table. In a whole analysis, if any rater is excluded, it is done again with everyone.

    `epsilon` overrides the table's allowance in the alternative annotator test, and `by` names the fields to break the
    results down by.
    """
    design = table.design
    if epsilon is None:
        epsilon = DEFAULT_EPSILON if design.epsilon is None else design.epsilon
    terms = Terms(epsilon, _is_assisted(table), grouping(table, by))
    warnings: list[str] = []
    answers = {each.name: each for each in by_criterion(table, warnings)}

    results: dict[str, CriterionResult] = {}
    compared = {}
    for name, own in answers.items():
        progress.report(f"Computing agreement on {name}", len(results) / len(answers))
        result = criterion_result.headline(own)
        if depth >= Depth.VERDICTS:
            is_of_the_rater = design.has_pairs and name == CONFIDENCE.name  # No judge can stand in on that.
            judges = () if is_of_the_rater else tuple(validate(judge, own, terms) for judge in own.judges)
            # A control pair has a poor side, which says nothing of how its other criteria should be answered.
            result = replace(result, judges=judges, controls=() if design.has_pairs else _controls(own))
            if own.measured.is_pair:
                votes = preference.of_people(own, answers.get(CONFIDENCE.name), margin_in_a_share(design.margin))
                result = replace(result, preference=votes)
            compared[name] = _compared(own, result, terms.grouping)
        if depth is Depth.WHOLE:
            result = criterion_result.in_full(result, own, progress)
        if depth is Depth.WHOLE and not own.measured.is_pair:
            result = replace(result, guessing=guesses.scored(own, answers.get(SCORE) if name == GUESS else None))
        results[name] = result
    for name, breakdowns in with_verdicts(compared, design.primary).items():
        results[name] = replace(results[name], breakdowns=breakdowns)
    for own in of_passages(table, warnings):
        progress.report(f"Computing agreement on {own.name}")
        answers[own.name] = own
        results[own.name] = passages.analysed(own, terms if depth >= Depth.VERDICTS else None)

    excluded = _excluded(table)
    everyone = None
    if excluded and depth is Depth.WHOLE:
        everyone = analyse(table.readmitted(), progress, epsilon, by)

    n_items, n_interviews = _shared(table, answers)
    return Analysis(
        tuple(results.values()),
        n_items=n_items,
        n_interviews=n_interviews,
        raters=tuple(sorted({rater for result in results.values() for rater in result.raters})),
        warnings=tuple(warnings),
        excluded=excluded,
        fields=tuple(terms.grouping.values),
        with_excluded=everyone,
        reveal=RevealPolicy.FROM_START if terms.assisted else design.reveal,
        tried_on_test=_tried_on_test(table),
        primary=design.primary if design.primary in results else "",
        mapping=design.mapping,
        is_whole=depth is Depth.WHOLE,
    )


def _controls(answers: CriterionAnswers) -> tuple[Control, ...]:
    """Returns how the people, and each judge, rated the control group."""
    found = []
    if people := answers.people_with_controls():
        found.append(groups.control(people, PEOPLE))
    for judge in answers.judges:
        if judge.runs["is_control"].any():
            found.append(groups.control(answers.as_rater(judge, with_controls=True), judge.name))
    return tuple(control for control in found if control)


def _compared(answers: CriterionAnswers, result: CriterionResult, by: Grouping) -> list[groups.Undecided]:
    """Compares the groups of each field shown, as the people rated them and as each judge did."""
    if not by.shown:
        return []
    controls = {control.judge: control for control in result.controls}
    # Raters who have seen each other's answers may agree without reading.
    is_independent = result.after_discussion <= TOLERATED_SHARE * result.n_ratings

    @cache
    def discernment_of(judge: str, names: frozenset[str]) -> Discernment | None:
        control = controls.get(judge)
        alpha = next((each.alpha for each in result.judges if each.name == judge), result.alpha)
        if judge == PEOPLE and len(names) < len(result.raters):
            with_controls = answers.people_with_controls()
            control = groups.control(with_controls.only(names), PEOPLE) if with_controls else None
            alpha = overall_alpha(answers.people.only(names).ratings)
        return groups.discernment(control, alpha if is_independent or judge != PEOPLE else None)

    raters = {PEOPLE: answers.people} | {judge.name: answers.as_rater(judge) for judge in answers.judges}
    found: list[groups.Undecided] = []
    for field in by.shown:
        for name, own in raters.items():
            found += groups.compared(own, name, field, by, partial(discernment_of, name))
    return found


def _is_assisted(table: RatingsTable) -> bool:
    """Tells whether people were meant to answer with a judge's scores in view."""
    if table.design.reveal is RevealPolicy.FROM_START:
        return True
    if table.design.after_discussion:  # What they saw was in the round before.
        return False
    return bool((table.counts & where(table.answers["saw"], lambda saw: saw.split() == [JUDGE])).any())


def _excluded(table: RatingsTable) -> dict[str, str]:
    """Returns the raters who are left out, and why."""
    answers = table.answers
    left_out = answers[["rater", "excluded"]][where(answers["excluded"], bool)].drop_duplicates()
    return dict(sorted(zip(texts_of(left_out["rater"]), texts_of(left_out["excluded"]), strict=True)))


def _tried_on_test(table: RatingsTable) -> tuple[str, ...]:
    answers = table.answers
    is_test = (table.items["judge_split"] == Split.TEST).to_numpy()[answers["item"].cat.codes]
    return tuple(sorted(set(distinct(answers["rater"][is_test])) & set(judges_of(table))))


def _shared(table: RatingsTable, answers: Mapping[str, CriterionAnswers]) -> tuple[int, int]:
    """Counts the items that have counted answers from two or more people, and their interviews if those are known."""
    count = len(table.items)
    lowest = np.full(count, len(table.answers))
    highest = np.full(count, -1)
    for own in answers.values():
        item, rater = own.items_and_raters()
        np.minimum.at(lowest, item, rater)
        np.maximum.at(highest, item, rater)
    transcripts = table.items["transcript"]
    shared = transcripts[lowest < highest]
    if (transcripts == "").all():
        return len(shared), 0
    return len(shared), shared[shared != ""].nunique() + int((shared == "").sum())

"""An analysis as JSON. Scripts depend on these keys."""

from collections.abc import Mapping
from typing import Any

from earwitness.domain.agreement.comparison import Breakdown, Comparison, Control, Group, Guessing
from earwitness.domain.agreement.results import Analysis, CodeResult, CriterionResult, Round
from earwitness.domain.estimate import Estimate, Undefined
from earwitness.domain.judges.judge_results import Bias, CorpusMean, JudgeResult
from earwitness.domain.pairs.preference import Accuracy, JudgePreference, Preference, Record
from earwitness.reports.cautions import on_criterion
from earwitness.reports.judges import judge_cautions

# Scripts rely on the set of codes, so a finer reason has the code of the one that it is a case of.
_CODED_AS = {
    Undefined.NO_TEXT: Undefined.NO_CASES,
    Undefined.ONE_ANSWER_EACH: Undefined.NO_COMPLETE_ITEMS,
    Undefined.UNSETTLED: Undefined.ZERO_DENOMINATOR,
}


def analysis_json(analysis: Analysis) -> dict[str, Any]:
    """Returns the whole analysis, as `agreement --json` prints it."""
    return {
        "criteria": [_criterion(result, analysis) for result in analysis.criteria],
        "unmatched": [{"key": r.key, "rater": r.rater, "file": r.file, "place": r.place} for r in analysis.unmatched],
        "warnings": list(analysis.warnings),
        "reveal_policy": analysis.reveal.value if analysis.reveal else None,
        "judges_tried_on_test": list(analysis.tried_on_test),
        "excluded_raters": dict(analysis.excluded),
        "with_excluded": analysis_json(analysis.with_excluded) if analysis.with_excluded else None,
        "fields": list(analysis.fields),
        "judge_cautions": list(judge_cautions(analysis)),
        "doubts": [doubt.as_json() for doubt in analysis.doubts],
        "primary": analysis.primary or None,
        "mapping": list(analysis.mapping),
    }


def estimate_json(estimate: Estimate) -> dict[str, Any]:
    """Returns the value with its interval and what it rests on, or the reason that there is no value."""
    if estimate.reason:
        code = _CODED_AS.get(estimate.reason, estimate.reason).name.lower()
        return {"value": None, "reason": estimate.reason.value, "reason_code": code}
    found = {
        "value": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "n": estimate.n,
        "clusters": estimate.clusters,
    }
    if estimate.method:
        return {**found, "method": estimate.method.value}
    return {**found, "method": None, "no_interval": estimate.no_interval}


def _estimates(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    return {name: estimate_json(estimate) for name, estimate in estimates.items()}


def _criterion(result: CriterionResult, analysis: Analysis) -> dict[str, Any]:
    return {
        "name": result.name,
        "level": result.level.value,
        "marks_passages": result.marks_passages,
        "n_items": result.n_items,
        "unit": result.unit,
        "n_units": result.n_units,
        "n_raters": len(result.raters),
        "n_ratings": result.n_ratings,
        "raters": list(result.raters),
        "clustered_by": "interview" if result.by_interview else "item",
        **_estimates(result.estimates),
        "pairs": [{"raters": list(pair.raters), **_estimates(pair.estimates)} for pair in result.pairs],
        "alpha_without": _estimates(result.without_rater),
        "distribution": dict(result.distribution),
        "excluded": dict(result.excluded),
        "cautions": on_criterion(result, analysis),
        "judges": {judge.name: _judge(judge) for judge in result.judges},
        "breakdowns": [_breakdown(found) for found in result.breakdowns],
        "guessing": [_guessing(found) for found in result.guessing],
        "codes": {label: _code(found) for label, found in result.codes.items()},
        "controls": [_control(found) for found in result.controls],
        "after_discussion": result.after_discussion,
        "rare_labels": list(result.rare_labels),
        "rounds": [_round(found) for found in result.rounds],
        "preference": _preference(result.preference) if result.preference else None,
    }


def _preference(found: Preference) -> dict[str, Any]:
    return {
        "votes": found.votes,
        "ties": found.ties,
        "pairings": found.pairings,
        "raters": found.raters or None,
        **_records(found.records),
        "strengths": _estimates(found.strengths),
        "ranking": [name for name, strength in found.strengths.items() if strength.value is not None],
        "level_with_first": list(found.level_with_first),
        "tie": estimate_json(found.tie),
        "first_position": estimate_json(found.first_position),
        "left_share": estimate_json(found.left_share),
        "accuracy": _accuracy(found.accuracy) if found.accuracy else None,
        "accuracy_by_system": {name: _accuracy(own) for name, own in found.by_system.items()},
        "accuracy_by_confidence": _estimates(found.by_confidence),
        "margin": found.margin if found.asks_for_person else None,
        "control": estimate_json(found.control) if found.control else None,
    }


def _records(records: Mapping[str, Record]) -> dict[str, Any]:
    return {
        "win_shares": {name: estimate_json(own.share) for name, own in records.items()},
        "counts": {name: {"wins": own.wins, "losses": own.losses, "ties": own.ties} for name, own in records.items()},
    }


def _accuracy(found: Accuracy) -> dict[str, Any]:
    return {
        "share": estimate_json(found.share),
        "d_prime": estimate_json(found.d_prime),
        "verdict": found.verdict.value if found.verdict else None,
        "withheld_because": [reason.value for reason in found.withheld_because],
        "tested": {"level": found.tested_level, "interval": list(found.tested)} if found.tested else None,
        "more_pairings": found.more_pairings,
    }


def _judge_preference(found: JudgePreference) -> dict[str, Any]:
    return {
        "votes": found.votes,
        "both_orders": found.both_orders,
        "consistent": estimate_json(found.consistent),
        "first_both_times": found.first_both_times,
        "second_both_times": found.second_both_times,
        "sign_test_p": found.sign_test_p,
        "position_bias": found.leans,
        **_records(found.records),
        "accuracy": _accuracy(found.accuracy) if found.accuracy else None,
        "control": estimate_json(found.control) if found.control else None,
    }


def _round(found: Round) -> dict[str, Any]:
    return {
        "round": found.number,
        "study": found.study,
        "alpha": estimate_json(found.alpha),
        "after_discussion": found.after_discussion,
        "revised": found.revision.value if found.revision else None,
    }


def _code(found: CodeResult) -> dict[str, Any]:
    of_passages = {}
    if found.kappa:
        of_passages = {
            "cohen_kappa": estimate_json(found.kappa),
            "passages": found.passages,
            "found_by_another": found.found_by_another,
        }
    return {
        "alpha": estimate_json(found.alpha),
        "dice": estimate_json(found.dice),
        "chosen": found.chosen,
        "units": found.units,
        "disputed": found.disputed,
        **of_passages,
    }


def _control(found: Control) -> dict[str, Any]:
    return {
        "judge": found.judge or None,
        "share_of": found.share_of or None,
        "mean": estimate_json(found.mean),
        "difference": estimate_json(found.gap.estimate),
        "is_lower": found.is_lower,
    }


def _guessing(found: Guessing) -> dict[str, Any]:
    return {
        "rater": found.rater or None,
        "is_judge": found.is_judge,
        "answers": found.answers,
        "chance": found.chance,
        **_estimates(found.estimates),
    }


def _breakdown(found: Breakdown) -> dict[str, Any]:
    return {
        "field": found.field,
        "judge": found.judge or None,
        "share_of": found.share_of or None,
        "planned": found.is_planned,
        "unknown": found.unknown,
        "groups": [_group(group) for group in found.groups],
        "differences": [_difference(pair, each) for pair, each in found.differences.items()],
    }


def _group(group: Group) -> dict[str, Any]:
    return {
        "name": group.name,
        "mean": estimate_json(group.mean),
        "interview_mean": group.interview_mean,
        "distribution": dict(group.distribution),
    }


def _difference(pair: tuple[str, str], comparison: Comparison) -> dict[str, Any]:
    found = comparison.these_raters
    any_raters = comparison.any_raters
    return {
        "groups": list(pair),
        "verdict": comparison.verdict.value,
        "withheld_because": [reason.value for reason in comparison.withheld_because],
        "more_interviews": comparison.more_interviews,
        "more_raters": comparison.more_raters,
        "difference_any_raters": estimate_json(any_raters.estimate),
        "any_raters": {
            "raters": comparison.raters,
            "interval_90": list(any_raters.interval_90) if any_raters.interval_90 else None,
            "df": any_raters.df,
            "p": any_raters.p,
            "equivalence_p": any_raters.equivalence_p,
        },
        "rater_gaps": {name: gap._asdict() for name, gap in comparison.rater_gaps.items()},
        "holm": {
            "comparisons": comparison.family,
            "p": comparison.adjusted_p,
            "equivalence_p": comparison.adjusted_equivalence_p,
        },
        "told_apart_by": comparison.discernment.value if comparison.discernment else None,
        "difference": estimate_json(found.estimate),
        "interval_90": list(found.interval_90) if found.interval_90 else None,
        "margin": found.margin,
        "equivalence_p": found.equivalence_p,
        "welch": {"t": found.t, "df": found.df, "p": found.p},
        "mann_whitney": {"u": found.u, "p": found.u_p},
        "cliffs_delta": estimate_json(found.cliffs_delta),
    }


def _corpus_mean(mean: CorpusMean) -> dict[str, Any]:
    means = {f"{name}_mean": estimate_json(estimate) for name, estimate in mean.estimates.items()}
    return {"share_of": mean.share_of or None, "lambda": mean.weight, "failed": mean.failed, **means}


def _bias(bias: Bias) -> dict[str, Any]:
    return {
        "field": bias.field,
        "groups": [bias.first, bias.second],
        "share_of": bias.share_of or None,
        "bias": estimate_json(bias.estimate),
        "disqualifies": bias.is_disqualifying,
    }


def _judge(judge: JudgeResult) -> dict[str, Any]:
    test = judge.alt_test
    return {
        "verdict": judge.verdict.value if judge.verdict else None,
        "withheld_because": [reason.value for reason in judge.withheld_because],
        "more_items": judge.more_items,
        "biases": [_bias(bias) for bias in judge.biases],
        "assisted": judge.assisted,
        "split": judge.split.value or None,
        "runs": judge.runs,
        **_estimates(judge.estimates),
        "alt_test": {
            "winning_rate": test.winning_rate,
            "advantage_probability": test.advantage_probability,
            "epsilon": test.epsilon,
            "people": [person._asdict() for person in test.people],
        },
        "scored": judge.scored,
        "failed": judge.failed,
        "not_applicable": judge.not_applicable,
        "unanswered": judge.unanswered,
        "corpus": [_corpus_mean(mean) for mean in judge.corpus],
        "median_ties": judge.ties,
        "confusion": {label: dict(row) for label, row in judge.confusion.items()},
        "recall": _estimates(judge.recall),
        "codes": {label: _estimates(found) for label, found in judge.codes.items()},
        "preference": _judge_preference(judge.preference) if judge.preference else None,
    }

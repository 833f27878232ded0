"""An analysis as JSON. Scripts depend on these keys."""

from typing import Any

from earwitness.domain.agreement.comparison import Breakdown
from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.estimate import Estimate
from earwitness.domain.judges.judge_results import JudgeResult
from earwitness.reports.judges import judge_cautions


def analysis_json(analysis: Analysis) -> dict[str, Any]:
    return {
        "criteria": [_criterion(result) for result in analysis.criteria],
        "unmatched": [{"key": r.key, "rater": r.rater, "file": r.file, "place": r.place} for r in analysis.unmatched],
        "warnings": list(analysis.warnings),
        "reveal_policy": analysis.reveal and analysis.reveal.value,
        "judges_tried_on_test": list(analysis.tried_on_test),
        "excluded_raters": dict(analysis.excluded),
        "with_excluded": analysis.with_excluded and analysis_json(analysis.with_excluded),
        "fields": list(analysis.fields),
        "judge_cautions": list(judge_cautions(analysis)),
    }


def estimate_json(estimate: Estimate) -> dict[str, Any]:
    if estimate.reason:
        return {"value": None, "reason": estimate.reason.value, "reason_code": estimate.reason.name.lower()}
    found = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    how = (
        {"method": estimate.method.value} if estimate.method else {"method": None, "no_interval": estimate.no_interval}
    )
    return found | {"n": estimate.n, "clusters": estimate.clusters} | how


def _criterion(result: CriterionResult) -> dict[str, Any]:
    return {
        "name": result.name,
        "level": result.level.value,
        "n_items": result.n_items,
        "unit": result.unit,
        "n_units": result.n_units,
        "n_raters": len(result.raters),
        "n_ratings": result.n_ratings,
        "raters": list(result.raters),
        "clustered_by": "interview" if result.by_interview else "item",
        **{name: estimate_json(estimate) for name, estimate in result.estimates.items()},
        "pairs": [
            {"raters": list(pair.raters), **{name: estimate_json(e) for name, e in pair.estimates.items()}}
            for pair in result.pairs
        ],
        "alpha_without": {rater: estimate_json(estimate) for rater, estimate in result.without_rater.items()},
        "distribution": dict(result.distribution),
        "excluded": dict(result.excluded),
        "cautions": list(result.cautions),
        "judges": {judge.name: _judge(judge) for judge in result.judges},
        "breakdowns": [_breakdown(found) for found in result.breakdowns],
        "guessing": [
            {"rater": g.rater or None, "is_judge": g.is_judge, "answers": g.answers, "chance": g.chance}
            | {name: estimate_json(estimate) for name, estimate in g.estimates.items()}
            for g in result.guessing
        ],
    }


def _breakdown(found: Breakdown) -> dict[str, Any]:
    return {
        "field": found.field,
        "judge": found.judge or None,
        "share_of": found.share_of or None,
        "planned": found.is_planned,
        "unknown": found.unknown,
        "groups": [
            {
                "name": g.name,
                "mean": estimate_json(g.mean),
                "interview_mean": g.interview_mean,
                "distribution": dict(g.distribution),
            }
            for g in found.groups
        ],
        "differences": [
            {
                "groups": list(pair),
                "verdict": d.verdict.value,
                "difference": estimate_json(d.estimate),
                "interval_90": d.interval_90 and list(d.interval_90),
                "margin": d.margin,
                "equivalence_p": d.equivalence_p,
                "welch": {"t": d.t, "df": d.df, "p": d.p},
                "mann_whitney": {"u": d.u, "p": d.u_p},
                "cliffs_delta": estimate_json(d.cliffs_delta),
            }
            for pair, d in found.differences.items()
        ],
    }


def _judge(judge: JudgeResult) -> dict[str, Any]:
    test = judge.alt_test
    return {
        "verdict": judge.verdict and judge.verdict.value,
        "assisted": judge.assisted,
        "split": judge.split.value or None,
        "runs": judge.runs,
        **{name: estimate_json(estimate) for name, estimate in judge.estimates.items()},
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
        "corpus": [
            {"share_of": mean.share_of or None, "lambda": mean.weight, "failed": mean.failed}
            | {f"{name}_mean": estimate_json(estimate) for name, estimate in mean.estimates.items()}
            for mean in judge.corpus
        ],
        "median_ties": judge.ties,
        "confusion": {label: dict(row) for label, row in judge.confusion.items()},
        "recall": {label: estimate_json(estimate) for label, estimate in judge.recall.items()},
    }

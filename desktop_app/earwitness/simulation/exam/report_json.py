"""The interview report as JSON."""

from collections.abc import Mapping
from typing import Any

from earwitness.domain.estimate import Estimate
from earwitness.reports.analysis_json import estimate_json
from earwitness.simulation.exam.results import Examined, ExamReport, Scores


def _figure(estimate: Estimate) -> dict[str, Any]:
    return estimate_json(estimate) | {"n": estimate.n}


def _keyed(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    return {name.replace(" ", "_").replace("-", "_"): _figure(each) for name, each in estimates.items()}


def _scores(scores: Scores) -> dict[str, Any]:
    return {"accuracy_by_attempt": list(map(_figure, scores.by_attempt)), "follow_ups": _keyed(scores.follow_ups)}


def _examined(each: Examined) -> dict[str, Any]:
    points = [
        {
            "kind": "strength" if p.is_strength else "weakness",
            "text": p.text,
            "evidence": [each.shown[key].name for key in p.evidence],
        }
        for p in each.summary
    ]
    return {
        "settings": {name.lower(): text for name, text in each.facts},
        "finished": each.finished,
        "unfinished": each.unfinished,
        "modification_failed": each.unmodified,
        **_scores(each.scores),
        "errors": _keyed(each.errors),
        "first_attempt_by_topic": {topic: _figure(found) for topic, found in each.topics.items()},
        "asked_for_the_fact": each.asking and _figure(each.asking),
        "feedback_caught": _figure(each.caught),
        "length_correlation_by_attempt": list(map(_figure, each.length)),
        "spread": {when: spread._asdict() for when, spread in each.spread.items()},
        "steps_checked": each.checked,
        "corrected": each.corrected and _scores(each.corrected),
        "examples": {kind.replace(" ", "_"): each.shown[key].name for kind, key in each.examples.items()},
        "summary": {"model_written_by": each.summariser, "points": points} if points else None,
    }


def report_json(report: ExamReport) -> dict[str, Any]:
    return {
        "questions": report.questions,
        "notice": report.notice,
        "cautions": list(report.cautions),
        "candidates": {each.label: _examined(each) for each in report.examined},
        "gaps": [gap._asdict() | {"difference": _figure(gap.difference)} for gap in report.gaps],
        "examiners": {model: _keyed(steps) for model, steps in report.examiners.items()},
    }

"""Guesses against the known answers, in sentences, a chart and a table."""

from collections.abc import Iterator

from earwitness.domain.agreement.comparison import GUESS, Guessing
from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.document import Figure, Paragraph, Part, Table
from earwitness.domain.words import listed, quoted
from earwitness.reports import cells, charts

_NAMES = {"d_prime": "d′", "auc": "AUC", "kappa": "κ", "kappa_linear": "Linear κ", "kappa_quadratic": "Quadratic κ"}
_METHODS = {
    "d_prime": "For d′, half an answer was added to each cell (Hautus, 1995).",
    "auc": "AUC is the chance that a human item gets a higher realism score than a generated one, a tie counting half.",
    "kappa_linear": "Weighted κ (Cohen, 1968) is between the guessed and the assigned level.",
}


def _standing(found: Guessing) -> str:
    gain = found.estimates["above_chance"]
    if gain.low is not None and gain.low > 0:
        return "better than"
    return "worse than" if gain.high is not None and gain.high < 0 else "not shown to differ from"


def conclusions(analysis: Analysis) -> Iterator[str]:
    scored = [(result, result.guessing[0]) for result in analysis.criteria if result.guessing]
    if len(scored) > 2:
        for standing in sorted({_standing(found) for _, found in scored}):
            which = (f"{r.label} ({g.estimates['accuracy'].value:.0%})" for r, g in scored if _standing(g) == standing)
            yield f"Guesses are {standing} chance on {listed(which)}."
        return
    for result, found in scored:
        what = "an item's origin" if result.name == GUESS else quoted(result.label)
        accuracy = cells.percent(found.estimates["accuracy"])
        yield (
            f"{found.rater or 'Raters'} guessed {what} correctly {accuracy} of the time, "
            f"which is {_standing(found)} chance ({found.chance:.0%})."
        )


def parts(result: CriterionResult) -> Iterator[Part]:
    title = f"{result.label}: guesses against the known answer"
    names = [name for name in _NAMES if any(name in found.estimates for found in result.guessing)]
    lines = [
        charts.Line(
            g.rater or "All people", g.estimates["accuracy"], cells.percent(g.estimates["accuracy"]), g.is_judge
        )
        for g in result.guessing
    ]
    chart = charts.intervals(lines, (result.guessing[0].chance, "chance"), is_share=True)
    yield Figure(chart, f"{result.label} accuracy", f"{result.label}: correct guesses, with 95% intervals.")
    rows = tuple(
        (line.label, f"{g.answers:,}", line.said, f"{g.chance:.0%}", *(cells.brief(g.estimates.get(n)) for n in names))
        for line, g in zip(lines, result.guessing, strict=True)
    )
    yield Table(
        f"{title}, with 95% intervals", ("Rater", "Answers", "Correct", "Chance", *map(_NAMES.__getitem__, names)), rows
    )
    reasons = {e.reason for found in result.guessing for e in found.estimates.values() if e.reason}
    yield from (Paragraph(f"A figure is undefined where {reason}.") for reason in sorted(reasons))


def method(analysis: Analysis) -> Iterator[str]:
    names = {name for result in analysis.criteria for found in result.guessing for name in found.estimates}
    if not names:
        return
    sentences = [
        "Guesses were scored against what is recorded of each interview.",
        "Chance is the accuracy expected if the same guesses were dealt to the items at random.",
    ]
    if analysis.tried_on_test:
        sentences.append("A judge that has been run on the test split is scored on that alone.")
    yield " ".join([*sentences, *(text for name, text in _METHODS.items() if name in names)])

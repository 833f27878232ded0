"""Guesses against the known answers, in sentences, a chart and a table."""

from collections import defaultdict
from collections.abc import Iterator

from earwitness.domain.agreement.comparison import GUESS, Guessing
from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.document import Figure, Paragraph, Part, Table
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports import cells, charts, wording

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
    if gain.high is not None and gain.high < 0:
        return "worse than"
    return "not shown to differ from"


def conclusions(analysis: Analysis) -> Iterator[str]:
    """Yields whether the guesses beat chance. More than two criteria are summed up together."""
    scored = [(result, result.guessing[0]) for result in analysis.criteria if result.guessing]
    if len(scored) > 2:
        by_standing = defaultdict(list)
        for result, found in scored:
            right = f"{found.estimates['accuracy'].value:.0%} of {found.answers:,}"
            by_standing[_standing(found)].append(f"{wording.titled(result)} ({right})")
        for standing, criteria in sorted(by_standing.items()):
            yield f"Guesses are {standing} chance on {listed(criteria)}."
        return
    for result, found in scored:
        what = "an item's origin" if result.name == GUESS else quoted(result.label)
        accuracy = cells.percent(found.estimates["accuracy"])
        yield (
            f"{found.rater or 'Raters'} guessed {what} correctly {accuracy} of the time, in "
            f"{plural(found.answers, 'answer')}{wording.discussed([result])}, which is "
            f"{_standing(found)} chance ({found.chance:.0%})."
        )


def parts(result: CriterionResult) -> Iterator[Part]:
    """Yields a chart and a table of each rater's guesses on one criterion."""
    computed = _computed(result)
    names = [name for name in _NAMES if name in computed]
    lines = []
    rows = []
    reasons = set()
    for found in result.guessing:
        who = found.rater or "All people"
        accuracy = found.estimates["accuracy"]
        lines.append(charts.Line(who, accuracy, cells.percent(accuracy), found.is_judge))
        figures = [cells.brief(found.estimates.get(name)) for name in names]
        rows.append((who, f"{found.answers:,}", cells.percent(accuracy), f"{found.chance:.0%}", *figures))
        reasons |= {estimate.reason for estimate in found.estimates.values() if estimate.reason}

    chart = charts.intervals(lines, (result.guessing[0].chance, "chance"), is_share=True)
    yield Figure(chart, f"{result.label} accuracy", f"{wording.titled(result)}: correct guesses, with 95% intervals.")
    header = ("Rater", "Answers", "Correct", "Chance", *(_NAMES[name] for name in names))
    yield Table(f"{wording.titled(result)}: guesses against the known answer, with 95% intervals", header, tuple(rows))
    for reason in sorted(reasons):
        yield Paragraph(f"A figure is undefined where {reason}.")


def _computed(*results: CriterionResult) -> set[str]:
    """Returns the names of the figures that any rater's guesses have."""
    names: set[str] = set()
    for result in results:
        for found in result.guessing:
            names.update(found.estimates)
    return names


def method(analysis: Analysis) -> Iterator[str]:
    """Yields the paragraph on how guesses were scored, if any were."""
    names = _computed(*analysis.criteria)
    if not names:
        return
    sentences = [
        "Guesses were scored against what is recorded of each interview.",
        "Chance is the accuracy expected if the same guesses were dealt to the items at random.",
    ]
    if analysis.tried_on_test:
        sentences.append("A judge that has been run on the test split is scored on that alone.")
    yield " ".join([*sentences, *(text for name, text in _METHODS.items() if name in names)])

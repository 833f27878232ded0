"""What the figures mean, in plain sentences."""

from earwitness.domain.agreement.results import EXCLUSION_NAMES, Analysis, CriterionResult
from earwitness.domain.estimate import RELIABLE, RESAMPLES, TENTATIVE, Estimate, Method
from earwitness.domain.studies.study import RevealPolicy
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports.judges import judge_sentences


def reading(alpha: Estimate) -> str:
    """Returns the word for this alpha, by Krippendorff's conventional thresholds."""
    if alpha.value is None:
        return "Undefined"
    if alpha.value >= RELIABLE:
        return "Reliable"
    if alpha.value >= TENTATIVE:
        return "Tentative"
    return "Low"


def headline(analysis: Analysis) -> str:
    """Says how far people agree, and whether each judge can stand in."""
    return " ".join([_between_people(analysis), *judge_sentences(analysis)])


def _between_people(analysis: Analysis) -> str:
    results = analysis.criteria
    defined = [result for result in results if result.alpha.value is not None]
    if not results:
        return "There is no criterion on which agreement can be measured."
    if not defined:
        subject = "Agreement between people" if analysis.judges else "Agreement"
        return f"{subject} cannot be measured: {results[0].alpha.reason}."
    clauses = []
    for word in ("Reliable", "Tentative", "Low", "Undefined"):
        labels = [quoted(result.label) for result in results if reading(result.alpha) == word]
        if labels:
            on = listed(labels) if len(labels) <= 2 else f"{len(labels)} of {len(results)} criteria"
            clauses.append(f"{word.lower()} on {on}")
    raters = "assisted raters" if analysis.reveal is RevealPolicy.FROM_START else "raters"
    readings = listed(clauses) if len(clauses) < 3 else "; ".join(clauses)
    sentence = f"Agreement between {raters} is {readings}"
    sentence += f": α = {results[0].alpha}." if len(results) == 1 else "."
    unsure = [r for r in defined if reading(r.alpha) != "Low" and (r.alpha.low is None or r.alpha.low < TENTATIVE)]
    if unsure:
        which = listed(quoted(r.label) for r in unsure) if len(unsure) <= 2 else f"{len(unsure)} of them"
        where = f" on {which}" if len(results) > 1 else ""
        sentence += f" There is too little data to rule out low agreement{where}."
    return sentence


def basis(analysis: Analysis) -> str:
    """Says how many items, interviews and raters the figures rest on."""
    items = plural(analysis.n_items, "shared item")
    if analysis.n_interviews:
        items += f" from {plural(analysis.n_interviews, 'interview')}"
    unit = "interview" if analysis.n_interviews else "item"
    return f"{items} · {plural(len(analysis.raters), 'rater')} · intervals by {unit}"


def method(estimate: Estimate, by_interview: bool) -> str:
    """Says how an estimate's interval was made, or why it has none."""
    clusters = plural(estimate.clusters, "interview" if by_interview else "item")
    if estimate.method is Method.JACKKNIFE:
        return f"leave-one-out jackknife over {clusters}"
    if estimate.method is Method.BOOTSTRAP:
        return f"percentile bootstrap, {RESAMPLES:,} resamples of {clusters}"
    return f"no interval, since {estimate.no_interval}" if estimate.no_interval else ""


def exclusions(result: CriterionResult) -> str:
    """Says how many answers were left out and why, or returns "" if none was."""
    parts = [f"{result.excluded[key]:,} {name}" for key, name in EXCLUSION_NAMES.items() if key in result.excluded]
    return f"Answers left out: {listed(parts)}." if parts else ""

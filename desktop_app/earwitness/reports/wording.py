"""What the figures of agreement mean, in plain sentences, and how every sentence names criteria."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from earwitness.domain.agreement.results import EXCLUSION_NAMES, Analysis, CodeResult, CriterionResult
from earwitness.domain.estimate import FEW_CLUSTERS, RELIABLE, RESAMPLES, TENTATIVE, Estimate, Method
from earwitness.domain.studies.study import RevealPolicy
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports import cells

AFTER_DISCUSSION = "after discussion"
MOST_NAMED = 4  # in a conclusion. More are counted, and the table beside it says which they are.
_READINGS = (
    "Reliable",
    "Tentative to reliable",
    "Tentative",
    "Low to reliable",
    "Low to tentative",
    "Low",
    "Uncertain",
    "Undefined",
)


def titled(result: CriterionResult) -> str:
    """Returns the criterion's label as it stands beside a figure, which says if its answers came after discussion."""
    return f"{result.label} ({AFTER_DISCUSSION})" if result.after_discussion else result.label


def named(some: Iterable[CriterionResult], among: Sequence[CriterionResult], most: int = MOST_NAMED) -> str:
    """Names some of the criteria, or counts them if they are all of them or more than `most`."""
    labels = list({result.name: quoted(result.label) for result in some}.values())
    if len(labels) == len(among) > 2:
        return f"all {len(among)} criteria"
    if len(labels) > most:
        return f"{len(labels)} of {len(among)} criteria"
    return listed(labels, limit=most)


def discussed(results: Sequence[CriterionResult]) -> str:
    """Returns a clause that says which of these criteria were answered after discussion, or "" if none was."""
    after = [result for result in results if result.after_discussion]
    if not after:
        return ""
    if len(after) == len(results):
        return f", {AFTER_DISCUSSION}"
    return f", {AFTER_DISCUSSION} on {named(after, results)}"


def sampling_unit(result: CriterionResult) -> str:
    """Returns what the criterion's intervals treat as independent."""
    if not result.by_interview:
        return "item"
    return "pairing" if result.preference else "interview"


def has_no_width(estimate: Estimate) -> bool:
    """Tells whether both ends of the interval are the same."""
    return estimate.low is not None and estimate.high is not None and estimate.high - estimate.low < 1e-9


def _word(alpha: float) -> str:
    if alpha >= RELIABLE:
        return "reliable"
    return "tentative" if alpha >= TENTATIVE else "low"


def reading(alpha: Estimate) -> str:
    """Returns the word for this alpha by Krippendorff's thresholds, or the range of words that its interval spans."""
    if alpha.value is None:
        return "Undefined"
    # A few items that are all alike give an interval of no width, which shows nothing.
    if alpha.low is None or alpha.high is None or (has_no_width(alpha) and alpha.clusters < FEW_CLUSTERS):
        return "Uncertain"
    least = _word(alpha.low)
    most = _word(alpha.high)
    return least.capitalize() if least == most else f"{least.capitalize()} to {most}"


def agreement_sentence(analysis: Analysis, most: int = MOST_NAMED) -> str:
    """Says how far people agree, on how much, and what could overturn that. Over `most` criteria are only counted."""
    results = analysis.criteria
    defined = [result for result in results if result.alpha.value is not None]
    if not results:
        return "There is no criterion on which agreement can be measured."
    if not defined:
        subject = "Agreement between people" if analysis.judges or not analysis.is_whole else "Agreement"
        return f"{subject} cannot be measured: {results[0].alpha.reason}."

    by_reading = defaultdict(list)
    for result in results:
        by_reading[reading(result.alpha)].append(result)
    clauses = [
        f"{word.lower()} on {named(by_reading[word], results, most)}" for word in _READINGS if word in by_reading
    ]
    readings = ", and ".join(clauses) if len(clauses) < 3 else "; ".join(clauses)

    raters = plural(len(analysis.raters), "assisted rater" if analysis.reveal is RevealPolicy.FROM_START else "rater")
    between = f"{raters}{discussed(results)}," if discussed(results) else raters
    alphas = f"α = {results[0].alpha}"
    if len(results) > 1:
        spread = cells.spread(result.alpha.value or 0 for result in defined)
        alphas = f"across the criteria α runs from {spread}" if " to " in spread else f"α = {spread}"
    sentence = f"Agreement between {between} is {readings}: {alphas}, on {_sample(defined)}"
    if rare := [result for result in defined if result.rare_labels]:
        where = f" on {named(rare, results, most)}" if len(rare) < len(results) else ""
        sentence += f", and may be less certain than it looks{where}, where a label has under ten items"
    return f"{sentence}."


def _sample(results: Sequence[CriterionResult]) -> str:
    """Says how many items and interviews the criteria's alphas rest on."""
    units = {result.unit for result in results}
    items = cells.counted((result.alpha.n for result in results), units.pop() if len(units) == 1 else "unit")
    only = "only " if min(result.alpha.clusters for result in results) < FEW_CLUSTERS else ""
    if not all(result.by_interview for result in results):
        return f"{only}{items}"
    unit = "pairing" if any(result.preference for result in results) else "interview"
    return f"{items} from {only}{cells.counted((result.alpha.clusters for result in results), unit)}"


def worst_first(result: CriterionResult) -> list[tuple[str, CodeResult]]:
    """Lists a criterion's options, or codes, from the lowest alpha to the highest, and then those that have none."""
    return sorted(result.codes.items(), key=lambda entry: (entry[1].alpha.value is None, entry[1].alpha.value or 0))


def option_sentences(analysis: Analysis) -> Iterator[str]:
    """Yields, for each multi-select, the option on which raters agree least."""
    for result in analysis.criteria:
        disputed = [(label, code) for label, code in worst_first(result) if code.disputed]
        if disputed and not result.marks_passages:
            label, code = disputed[0]
            yield (
                f"Of the options of {quoted(result.label)}{discussed([result])}, raters agree least on "
                f"{quoted(label)}: α = {code.alpha}, and they differ on {code.disputed:,} of the "
                f"{plural(code.units, result.unit)} where anyone chose it."
            )


def basis(analysis: Analysis) -> str:
    """Says how many items, interviews and raters the figures rest on."""
    items = plural(analysis.n_items, "shared item")
    unit = "item"
    if analysis.n_interviews:
        unit = "pairing" if analysis.has_pairs else "interview"
        items += f" from {plural(analysis.n_interviews, unit)}"
    if analysis.has_pairs and not any(result.preference and result.preference.raters for result in analysis.criteria):
        return items
    return f"{items} · {plural(len(analysis.raters), 'rater')} · intervals by {unit}"


def method(estimate: Estimate, by_interview: bool) -> str:
    """Says how an estimate's interval was made, or why it has none."""
    clusters = plural(estimate.clusters, "interview" if by_interview else "item")
    if estimate.method is Method.JACKKNIFE:
        return f"leave-one-out jackknife over {clusters}"
    if estimate.method is Method.BOOTSTRAP:
        return f"percentile bootstrap, {RESAMPLES:,} resamples of {clusters}"
    if estimate.method is Method.WILSON:
        return "Wilson's, since raters never disagree" if estimate.value == 1 else "Wilson's, since few have the code"
    return f"no interval, since {estimate.no_interval}" if estimate.no_interval else ""


def exclusions(result: CriterionResult) -> str:
    """Says how many answers were left out and why, or returns "" if none was."""
    parts = [f"{result.excluded[key]:,} {name}" for key, name in EXCLUSION_NAMES.items() if key in result.excluded]
    return f"Answers left out: {listed(parts)}." if parts else ""

"""Agreement on coded passages, in sentences and tables."""

from collections.abc import Iterator, Sequence

from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.document import Table
from earwitness.domain.judges.judge_results import JudgeResult
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports import cells, wording
from earwitness.stats.passages import FEW_WITH_A_CODE, MOST_PAIRS

_MOST_NAMED = 8


def sentences(analysis: Analysis) -> Iterator[str]:
    """Yields, for each criterion that marks passages, how agreement ranges over its codes."""
    for result in analysis.criteria:
        measured = [(label, code) for label, code in wording.worst_first(result) if code.alpha.value is not None]
        if not result.marks_passages or len(measured) < 2:
            continue
        (worst, lowest), (best, highest) = measured[0], measured[-1]
        yield (
            f"On {quoted(result.label)} that is over words, for {len(measured)} codes together. Code by code, α runs "
            f"from {lowest.alpha} for {quoted(worst)} to {highest.alpha} for {quoted(best)}."
        )


def codes_table(result: CriterionResult) -> Table:
    """Returns the agreement on each code that anyone used, worst first."""
    rows = []
    for label, code in wording.worst_first(result):
        if code.chosen:
            figures = (cells.brief(code.alpha), wording.reading(code.alpha), cells.brief(code.dice))
            rows.append((label, *figures, cells.brief(code.kappa), f"{code.found_by_another:,} of {code.passages:,}"))
    caption = f"{wording.titled(result)}: each code on {plural(result.alpha.n, 'item')}, worst first"
    header = ("Code", "α, words", "Reading", "Dice's overlap", "κ, characters", "Passages found by another")
    return cells.table(caption, header, rows)


def cautions(result: CriterionResult) -> Iterator[str]:
    """Yields what a reader should know of a criterion's codes."""
    yield from result.about_codes
    if result.alpha.value is None:
        return
    if unused := [quoted(label) for label, code in result.codes.items() if not code.chosen]:
        yield f"Nobody used {listed(unused, 'or', _MOST_NAMED)}."
    few = [
        quoted(label)
        for label, code in result.codes.items()
        if code.alpha.low is not None and code.units < FEW_WITH_A_CODE
    ]
    if few:
        yield (
            f"Fewer than {FEW_WITH_A_CODE} items have {listed(few, 'or', _MOST_NAMED)}, so the interval for that "
            "code is a rough one."
        )


def judge_table(result: CriterionResult, judge: JudgeResult) -> Table:
    """Returns a judge against people on each code that either used."""
    rows = []
    for label, found in judge.codes.items():
        if found["alpha"].value is not None:
            rows.append((label, *(cells.brief(found[name]) for name in ("alpha", "people_alpha", "difference"))))
    header = ("Code", "Judge's α", "People's α", "Difference")
    return cells.table(f"{wording.titled(result)}: each code, with 95% intervals", header, rows)


def method(results: Sequence[CriterionResult]) -> Iterator[str]:
    """Yields the paragraph on passages, if any of these criteria marks them."""
    marking = [result for result in results if result.marks_passages]
    if not marking:
        return
    text = (
        "For passages, each word that could be coded, in the items that a rater submitted, is marked or not with each "
        "code. It is marked if any part of it is. A word is what stands between spaces, or one character of a script "
        "without spaces. Each code has a nominal α over those words. The α for all codes together is one less their "
        "summed observed disagreement over their summed expected disagreement, so commoner codes weigh more. Dice's "
        "overlap (Dice, 1945) is how often another rater gave a word the code, where one did. Cohen's κ (Cohen, 1960) "
        "is over characters"
    )
    if any(len(result.raters) > 2 for result in marking):
        text += (
            ", with observed and expected disagreement summed over pairs of raters (at most the "
            f"{MOST_PAIRS} with most items in common)"
        )
    text += (
        ". One rater's overlapping passages of a code are joined, and a passage was found by another rater if they "
        f"gave any of its words that code. Where fewer than {FEW_WITH_A_CODE} interviews have a code, or raters never "
        "differ on it, α's interval starts no higher than α times the lower end of a Wilson interval for agreeing on "
        "every one of them."
    )
    if any(result.judges for result in marking):
        text += (
            " A judge marks passages by quoting them, and its call fails if a quotation is not in the text, or "
            "could be in two places. Its verdict is on all codes together, and the alternative annotator test "
            "scores its answers by Jaccard's overlap of coded words."
        )
    yield text

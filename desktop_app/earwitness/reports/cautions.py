"""What a reader should know before trusting the figures of agreement: each caution once, with its criteria."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.estimate import FEW_CLUSTERS, RESAMPLES, TENTATIVE, Estimate, Method
from earwitness.domain.words import listed, quoted
from earwitness.reports import cells, passages, wording

_DOMINANT = 0.7  # the share of answers at which one label dominates
_HIGH_AGREEMENT = 0.75
_percent = "{:.0%}".format


def _on(some: Sequence[CriterionResult], among: Sequence[CriterionResult], text: str) -> str:
    """Puts the names of the criteria before a caution, unless there is only one that it could be about."""
    if len(among) == 1:
        return text
    names = wording.named(some, among, most=len(among))
    return f"{names[0].upper()}{names[1:]}: {text}"


def merged(warnings: Iterable[str], results: Sequence[CriterionResult]) -> Iterator[str]:
    """Yields warnings that differ only in the criterion that they name as one, which names them all."""
    alike: dict[tuple[str, str], list[CriterionResult]] = defaultdict(list)
    for text in warnings:
        result = next((result for result in results if quoted(result.name) in text), None)
        if result is None:
            alike[text, ""] = []
        else:
            before, _, after = text.partition(quoted(result.name))
            alike[before, after].append(result)
    for (before, after), some in alike.items():
        if len(some) > 1:
            names = listed((quoted(result.name) for result in some), limit=len(some))
            yield f"{before}{'each' if before else 'Each'} of {names}{after}"
        else:
            yield f"{before}{quoted(some[0].name) if some else ''}{after}"


def on_agreement(results: Sequence[CriterionResult]) -> Iterator[str]:
    """Yields the reasons that these criteria's alphas, or their intervals, could mislead."""
    if after := [result for result in results if result.after_discussion]:
        given = sum(result.after_discussion for result in after)
        text = (
            f"{given:,} of {sum(result.n_ratings for result in after):,} answers were given after discussion. They "
            "are not independent, so they overstate the agreement to expect on fresh items."
        )
        yield _on(after, results, text)
    yield from _without_figures(results)
    if dominated := [result for result in results if _is_dominated(result)]:
        yield _on(dominated, results, _dominance(dominated))
    yield from _narrow_intervals(results)
    for result in results:
        if result.marks_passages:
            yield from (_on([result], results, text) for text in passages.cautions(result))


def _without_figures(results: Sequence[CriterionResult]) -> Iterator[str]:
    by_text = defaultdict(list)
    for result in results:
        if result.alpha.value is None:
            by_text[f"Alpha is undefined because {result.alpha.reason}."].append(result)
        elif result.alpha.no_interval:
            by_text[f"Alpha has no interval, since {result.alpha.no_interval}."].append(result)
    for text, some in by_text.items():
        yield _on(some, results, text)


def _is_dominated(result: CriterionResult) -> bool:
    """Tells whether raters mostly agree, and alpha is low only because one label makes up most of the answers."""
    raw = result.estimates.get("percent_agreement")
    if result.level.is_set or result.alpha.value is None or raw is None or raw.value is None:
        return False
    dominates = max(result.distribution.values(), default=0) >= _DOMINANT * result.n_ratings
    return dominates and raw.value >= _HIGH_AGREEMENT and result.alpha.value < TENTATIVE


def _dominance(results: Sequence[CriterionResult]) -> str:
    agreed = cells.spread((result.estimates["percent_agreement"].value or 0 for result in results), _percent)
    share = cells.spread((max(result.distribution.values()) / result.n_ratings for result in results), _percent)
    commonest = {max(result.distribution, key=result.distribution.__getitem__) for result in results}
    label = quoted(commonest.pop()) if len(commonest) == 1 else "one label"
    return (
        f"Raters agree {agreed} of the time, yet alpha is low, because {label} makes up {share} of the answers. That "
        "much agreement is largely expected by chance, and alpha turns on the few other answers. Gwet's AC1 is less "
        "affected."
    )


def _narrow_intervals(results: Sequence[CriterionResult]) -> Iterator[str]:
    sizes = {}
    for result in results:
        alphas = (result.alpha, *(judge.alpha for judge in result.judges))
        sizes[result.name] = [each.clusters for each in alphas if each.low is not None and each.clusters < FEW_CLUSTERS]
    if few := [result for result in results if sizes[result.name]]:
        clusters = cells.counted(chain.from_iterable(sizes.values()), wording.sampling_unit(few[0]))
        yield _on(few, results, f"Intervals rest on only {clusters}. Below {FEW_CLUSTERS} they tend to be too narrow.")

    if rare := [result for result in results if _is_resampled(result.alpha) and result.rare_labels]:
        labels = "one of the labels"
        if len(rare) == 1:
            labels = listed(map(quoted, rare[0].rare_labels), "or", limit=4)
        text = f"Under ten items were given {labels}, so alpha's 95% interval covers the truth only 88–92% of the time."
        yield _on(rare, results, text)

    if dropped := [result for result in results if result.alpha.resamples_dropped]:
        count = cells.spread((result.alpha.resamples_dropped for result in dropped), "{:,}".format)
        yield _on(dropped, results, f"Alpha was undefined in {count} of {RESAMPLES:,} resamples, which were dropped.")

    if flat := [result for result in results if wording.has_no_width(result.alpha)]:
        text = (
            "The interval has no width because every part of the sample gives the same figure. That is not certainty."
        )
        yield _on(flat, results, text)


def _is_resampled(alpha: Estimate) -> bool:
    return alpha.method in (Method.JACKKNIFE, Method.BOOTSTRAP)


def on_excluded_raters(analysis: Analysis) -> Iterator[str]:
    """Yields who was excluded and why, what alpha is with them, and where that changes a reading or a verdict."""
    everyone = analysis.with_excluded
    if not analysis.excluded:
        return
    text = f"Excluded from these figures: {listed(f'{name} ({why})' for name, why in analysis.excluded.items())}."
    if everyone is None:
        yield text
        return
    alphas = [result.alpha.value for result in everyone.criteria if result.alpha.value is not None]
    if len(everyone.criteria) == 1:
        text += f" With every rater, α is {everyone.criteria[0].alpha}."
    elif alphas:
        text += f" With every rater, α is {cells.spread(alphas)}."
    pairs = zip(analysis.criteria, everyone.criteria, strict=True)
    if changed := [own for own, full in pairs if _conclusions(own) != _conclusions(full)]:
        on = wording.named(changed, analysis.criteria, most=len(analysis.criteria))
        text += f" Including them changes a reading or a verdict on {on}."
    yield text


def on_criterion(result: CriterionResult, analysis: Analysis) -> list[str]:
    """Returns every caution on one criterion of an analysis."""
    everyone = analysis.with_excluded
    if everyone:
        everyone = replace(everyone, criteria=tuple(each for each in everyone.criteria if each.name == result.name))
    alone = replace(analysis, criteria=(result,), with_excluded=everyone)
    return [*on_agreement([result]), *on_excluded_raters(alone)]


def _conclusions(result: CriterionResult) -> list[object]:
    found: list[object] = [wording.reading(result.alpha), *(judge.verdict for judge in result.judges)]
    for breakdown in result.breakdowns:
        found += [comparison.verdict for comparison in breakdown.differences.values()]
    return found

"""Groups compared, in sentences, charts and tables."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from earwitness.domain.agreement.comparison import FEW_IN_A_GROUP, GUESS, Breakdown, Difference, Likeness
from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.document import Figure, Paragraph, Part, Table
from earwitness.domain.estimate import FEW_CLUSTERS, decimal, p_text
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports import cells, charts
from earwitness.reports.drawing import printable

_MOST_ANSWERS = 7
_MOST_SENTENCES = 3


class _Comparison(NamedTuple):
    breakdown: Breakdown
    pair: str  # "first − second"
    difference: Difference


def _breakdowns_by(result: CriterionResult, field: str) -> list[Breakdown]:
    return [found for found in result.breakdowns if found.field == field]


def _comparisons(breakdowns: Sequence[Breakdown]) -> list[_Comparison]:
    comparisons = []
    for found in breakdowns:
        for (first, second), difference in found.differences.items():
            comparisons.append(_Comparison(found, f"{first} − {second}", difference.these_raters))
    return comparisons


def _p(p: float | None) -> str:
    return cells.BLANK if p is None else p_text(p)


def _verdict(difference: Difference) -> str:
    found = difference.estimate
    margin = f"±{difference.margin or 0:g}"
    if difference.verdict is Likeness.EQUIVALENT:
        small = ", though a small difference was detected" if difference.is_detected else ""
        return f"they are equivalent within {margin} points{small}"
    if difference.verdict is Likeness.DIFFERENT:
        return "they are different"
    if found.low is None:
        return f"inconclusive, since {found.reason or found.no_interval}"
    alike = f"equivalence within {margin} points" if difference.margin else "likeness"
    return f"inconclusive, which shows neither a difference nor {alike}"


def _in_words(result: CriterionResult, found: Breakdown) -> str:
    what = f"share of {quoted(found.share_of)} on" if found.share_of else "mean"
    means = listed(f"{decimal(group.interview_mean)} for {group.name}" for group in found.groups)
    text = f"By {found.field}, {found.judge or 'raters'} put the {what} {quoted(result.label)} at {means}."
    for (first, second), each in found.differences.items():
        own = each.these_raters
        text += f" The difference, {first} minus {second}, is {cells.brief(own.estimate)}: {_verdict(own)}."
    return text


def fields(result: CriterionResult) -> list[str]:
    """Lists the fields to report on.

    A guess at the origin is scored, which says all that a breakdown by origin would.
    """
    is_scored = result.name == GUESS and bool(result.guessing)
    return list(dict.fromkeys(b.field for b in result.breakdowns if not (is_scored and b.field == "origin")))


def conclusions(result: CriterionResult) -> Iterator[str]:
    """Yields a paragraph for each field, on people's comparisons, or the judges' where nobody else has rated."""
    for field in fields(result):
        own = _breakdowns_by(result, field)
        by_people = [found for found in own if not found.judge]
        told = by_people or own
        verdicts = [comparison.difference.verdict for comparison in _comparisons(told)]
        if len(verdicts) <= _MOST_SENTENCES:
            yield " ".join(_in_words(result, found) for found in told)
        else:
            tally = listed(f"{verdicts.count(v):,} {v}" for v in Likeness if v in verdicts)
            yield (
                f"By {field}, the {len(verdicts):,} comparisons on {quoted(result.label)} come out {tally}, with "
                "no correction for their number."
            )


def cautions(result: CriterionResult, field: str) -> Iterator[str]:
    """Yields what weakens the comparison by one field."""
    own = _breakdowns_by(result, field)
    found = own[0]
    tests = sum(len(each.differences) for each in own if each.judge == found.judge)
    if not found.is_planned:
        yield f"The items were not drawn to compare {field}, so its groups may differ in length or in other ways."
    if tests > 1:
        yield f"The {tests:,} comparisons by {field} are not corrected for their number, so one may differ by chance."
    clusters = sum(group.mean.clusters for group in found.groups)
    if clusters < FEW_CLUSTERS:
        noun = "interview" if result.by_interview else "item"
        yield f"The comparison by {field} rests on only {plural(clusters, noun)}."
    if few := [group.name for group in found.groups if group.mean.clusters < FEW_IN_A_GROUP]:
        yield f"Fewer than {FEW_IN_A_GROUP} interviews stand for {listed(few, limit=5)}, so those verdicts are weak."
    if found.unknown:
        yield f"Left out: {plural(found.unknown, 'item')} with no known {field}."


def parts(result: CriterionResult, field: str, with_charts: bool = True) -> Iterator[Part]:
    """Yields the charts, tables and cautions for one criterion by one field."""
    own = _breakdowns_by(result, field)
    first = own[0]
    comparisons = _comparisons(own)
    title = f"{result.label} by {field}"
    is_one_measure = len({found.share_of for found in own}) == 1
    measured = f"{title}, share of {quoted(first.share_of)}" if is_one_measure and first.share_of else title
    has_few_answers = len(first.groups[0].distribution) <= _MOST_ANSWERS

    if with_charts and has_few_answers and not result.level.is_set:
        chart = charts.shares({group.name: group.distribution for group in first.groups})
        caption = f"{title}: the share of each answer, as {first.judge or 'people'} rated."
        yield Figure(chart, f"{title} answers", caption)
    if with_charts and not first.share_of:
        yield _differences_chart(title, comparisons)
    averaged = "interviews" if result.by_interview else "items"
    yield _differences_table(f"{measured}: differences between the means of {averaged}", comparisons, is_one_measure)
    yield _tests_table(f"{measured}: tests", comparisons, is_one_measure)
    yield _groups_table(f"{measured}: each group", own, is_one_measure, result.by_interview)
    if has_few_answers:
        yield _answers_table(f"{title}: answers given", own)
    for text in cautions(result, field):
        yield Paragraph(text, caution=True)


def _rated_by(found: Breakdown, is_one_measure: bool) -> str:
    who = found.judge or "People"
    return who if is_one_measure else f"{who}, {quoted(found.share_of)}"


def _differences_table(caption: str, comparisons: Sequence[_Comparison], is_one_measure: bool) -> Table:
    rows = []
    for found, pair, difference in comparisons:
        narrow = " to ".join(map(decimal, difference.interval_90)) if difference.interval_90 else cells.BLANK
        who = _rated_by(found, is_one_measure)
        rows.append((who, pair, cells.brief(difference.estimate), narrow, difference.verdict.title()))
    return Table(caption, ("Rated by", "Groups", "Difference (95% interval)", "90% interval", "Verdict"), tuple(rows))


def _tests_table(caption: str, comparisons: Sequence[_Comparison], is_one_measure: bool) -> Table:
    rows = []
    for found, pair, tests in comparisons:
        welch = cells.BLANK if tests.t is None else f"{decimal(tests.t)} ({tests.df:.1f})"
        ranks = cells.BLANK if tests.u is None else f"{tests.u:,.1f} ({_p(tests.u_p)})"
        who = _rated_by(found, is_one_measure)
        rows.append((who, pair, welch, _p(tests.p), _p(tests.equivalence_p), ranks, cells.brief(tests.cliffs_delta)))
    names = ("Welch's t (df)", "p", "Equivalence p", "Mann-Whitney U (p)", "Cliff's δ (95% interval)")
    return Table(caption, ("Rated by", "Groups", *names), tuple(rows))


def _groups_table(caption: str, breakdowns: Sequence[Breakdown], is_one_measure: bool, by_interview: bool) -> Table:
    rows = []
    for found in breakdowns:
        who = _rated_by(found, is_one_measure)
        for group in found.groups:
            interviews = f"{group.mean.clusters:,}" if by_interview else cells.BLANK
            interview_mean = decimal(group.interview_mean) if by_interview else cells.BLANK
            rows.append((who, group.name, f"{group.mean.n:,}", interviews, str(group.mean), interview_mean))
    header = ("Rated by", "Group", "Items", "Interviews", "Mean of items (95% interval)", "Mean of interviews")
    return Table(caption, header, tuple(rows))


def _answers_table(caption: str, breakdowns: Sequence[Breakdown]) -> Table:
    one_each = {found.judge: found for found in breakdowns}  # Every measure rests on the same answers.
    rows = []
    for judge, found in one_each.items():
        for group in found.groups:
            counts = [f"{count:,}" for count in group.distribution.values()]
            rows.append((judge or "People", group.name, *counts))
    return Table(caption, ("Rated by", "Group", *breakdowns[0].groups[0].distribution), tuple(rows))


def _differences_chart(title: str, comparisons: Sequence[_Comparison]) -> Figure:
    first = comparisons[0]
    margin = first.difference.margin
    is_one_pair = len({comparison.pair for comparison in comparisons}) == 1
    lines = []
    for found, pair, each in comparisons:
        if is_one_pair:
            label = found.judge or "People"
        elif found is first.breakdown:
            label = " − ".join(printable(name, 18) for name in pair.split(" − ", 1))
        else:
            continue  # The tables have the judges'.
        lines.append(charts.Line(label, each.estimate, each.verdict.title(), bool(found.judge), each.interval_90))
    caption = (
        f"{title}: {first.pair if is_one_pair else 'differences'}, with 90% (thick) and 95% (thin) intervals. "
        f"The band is the equivalence margin of ±{margin:g}."
    )
    return Figure(charts.intervals(lines, (0, "no difference"), margin), f"{title} difference", caption)


def method(analysis: Analysis) -> Iterator[str]:
    """Yields the paragraph on how groups were compared, if any were."""
    margins = set()
    for result in analysis.criteria:
        margins |= {comparison.difference.margin for comparison in _comparisons(result.breakdowns)}
    if not margins:
        return
    equivalence = "".join(
        f", unless the 90% interval lies within ±{margin:g} points, when they are called equivalent (two "
        "one-sided tests; Schuirmann, 1987)"
        for margin in margins - {None}
    )
    yield (
        "To compare groups, answers were averaged over raters within an item, and over items within an interview. "
        "The interviews' means were compared by Welch's t (Welch, 1947), the Mann-Whitney U (normal approximation, "
        "corrected for ties and continuity) and Cliff's δ (Cliff, 1993). Groups are called different if the 95% "
        f"interval of the difference excludes 0, and the result inconclusive otherwise{equivalence}. "
        "The verdict rests on Welch's interval alone: on few interviews, U and δ's interval can disagree."
    )

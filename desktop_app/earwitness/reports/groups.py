"""Groups compared, in sentences, charts and tables."""

from collections.abc import Iterator, Sequence

from earwitness.domain.agreement.comparison import FEW_IN_A_GROUP, GUESS, Breakdown, Difference, Likeness
from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.document import Figure, Paragraph, Part, Table
from earwitness.domain.estimate import FEW_CLUSTERS, Estimate, decimal, p_text
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports import cells, charts
from earwitness.reports.drawing import printable

_MOST_ANSWERS, _MOST_SENTENCES = 7, 3


def _p(p: float | None) -> str:
    return cells.BLANK if p is None else p_text(p)


def _verdict(difference: Difference) -> str:
    found, margin = difference.estimate, f"±{difference.margin or 0:g}"
    if difference.verdict is Likeness.EQUIVALENT:
        small = ", though a small difference was detected" * difference.is_detected
        return f"they are equivalent within {margin} points{small}"
    if difference.verdict is Likeness.DIFFERENT:
        return "they are different"
    if found.low is None:
        return f"inconclusive, since {found.reason or found.no_interval}"
    alike = f"equivalence within {margin} points" if difference.margin else "likeness"
    return f"inconclusive, which shows neither a difference nor {alike}"


def _sentences(result: CriterionResult, found: Breakdown) -> Iterator[str]:
    what = f"share of {quoted(found.share_of)} on" if found.share_of else "mean"
    means = listed(f"{decimal(group.interview_mean)} for {group.name}" for group in found.groups)
    yield f"By {found.field}, {found.judge or 'raters'} put the {what} {quoted(result.label)} at {means}."
    for (first, second), difference in found.differences.items():
        yield f"The difference, {first} minus {second}, is {cells.brief(difference.estimate)}: {_verdict(difference)}."


def fields(result: CriterionResult) -> list[str]:
    """A guess at the origin is scored, which says all that a breakdown by origin would."""
    is_scored = result.name == GUESS and bool(result.guessing)
    return list(dict.fromkeys(b.field for b in result.breakdowns if not (is_scored and b.field == "origin")))


def conclusions(result: CriterionResult) -> Iterator[str]:
    """People's comparisons, or the judges' where nobody else has rated."""
    for field in fields(result):
        own = [found for found in result.breakdowns if found.field == field]
        each = [found for found in own if not found.judge] or own
        verdicts = [difference.verdict for found in each for difference in found.differences.values()]
        if len(verdicts) <= _MOST_SENTENCES:
            yield " ".join(sentence for found in each for sentence in _sentences(result, found))
        else:
            tally = listed(f"{verdicts.count(v):,} {v}" for v in Likeness if v in verdicts)
            yield (
                f"By {field}, the {len(verdicts):,} comparisons on {quoted(result.label)} come out {tally}, with "
                "no correction for their number."
            )


def cautions(result: CriterionResult, field: str) -> Iterator[str]:
    found = next(found for found in result.breakdowns if found.field == field)
    tests = sum(len(b.differences) for b in result.breakdowns if (b.field, b.judge) == (field, found.judge))
    if not found.is_planned:
        yield f"The items were not drawn to compare {field}, so its groups may differ in length or in other ways."
    if tests > 1:
        yield f"The {tests:,} comparisons by {field} are not corrected for their number, so one may differ by chance."
    if (clusters := sum(group.mean.clusters for group in found.groups)) < FEW_CLUSTERS:
        noun = "interview" if result.by_interview else "item"
        yield f"The comparison by {field} rests on only {plural(clusters, noun)}."
    if few := [group.name for group in found.groups if group.mean.clusters < FEW_IN_A_GROUP]:
        yield f"Fewer than {FEW_IN_A_GROUP} interviews stand for {listed(few, limit=5)}, so those verdicts are weak."
    if found.unknown:
        yield f"Left out: {plural(found.unknown, 'item')} with no known {field}."


def parts(result: CriterionResult, field: str, with_charts: bool = True) -> Iterator[Part]:
    own = [found for found in result.breakdowns if found.field == field]
    title, first = f"{result.label} by {field}", own[0]
    is_one_measure = len({found.share_of for found in own}) == 1
    measured = title + f", share of {quoted(first.share_of)}" * bool(is_one_measure and first.share_of)

    def by(found: Breakdown) -> str:
        return (found.judge or "People") + f", {quoted(found.share_of)}" * (not is_one_measure)

    pairs = [(found, f"{a} − {b}", each) for found in own for (a, b), each in found.differences.items()]
    has_few_answers = len(first.groups[0].distribution) <= _MOST_ANSWERS
    if with_charts and has_few_answers and not result.level.is_set:
        caption = f"{title}: the share of each answer, as {first.judge or 'people'} rated."
        yield Figure(charts.shares({g.name: g.distribution for g in first.groups}), f"{title} answers", caption)
    if with_charts and not first.share_of:
        yield _differences_chart(title, pairs)
    yield Table(
        f"{measured}: differences between the means of {'interviews' if result.by_interview else 'items'}",
        ("Rated by", "Groups", "Difference (95% interval)", "90% interval", "Verdict"),
        tuple(
            (
                by(b),
                pair,
                cells.brief(d.estimate),
                " to ".join(map(decimal, d.interval_90 or ())) or "–",
                d.verdict.title(),
            )
            for b, pair, d in pairs
        ),
    )
    yield Table(
        f"{measured}: tests",
        (
            "Rated by",
            "Groups",
            "Welch's t (df)",
            "p",
            "Equivalence p",
            "Mann-Whitney U (p)",
            "Cliff's δ (95% interval)",
        ),
        tuple(
            (
                by(b),
                pair,
                "–" if d.t is None else f"{decimal(d.t)} ({d.df:.1f})",
                _p(d.p),
                _p(d.equivalence_p),
                "–" if d.u is None else f"{d.u:,.1f} ({_p(d.u_p)})",
                cells.brief(d.cliffs_delta),
            )
            for b, pair, d in pairs
        ),
    )
    yield Table(
        f"{measured}: each group",
        ("Rated by", "Group", "Items", "Interviews", "Mean of items (95% interval)", "Mean of interviews"),
        tuple(
            (by(b), g.name, f"{g.mean.n:,}", *_interviews(result, g.mean, g.interview_mean))
            for b in own
            for g in b.groups
        ),
    )
    if has_few_answers:
        counted = {found.judge: found for found in own}.items()
        rows = (
            (who or "People", g.name, *map("{:,}".format, g.distribution.values()))
            for who, b in counted
            for g in b.groups
        )
        yield Table(f"{title}: answers given", ("Rated by", "Group", *first.groups[0].distribution), tuple(rows))
    yield from (Paragraph(text, caution=True) for text in cautions(result, field))


def _interviews(result: CriterionResult, mean: Estimate, of_interviews: float) -> tuple[str, str, str]:
    return (f"{mean.clusters:,}", str(mean), decimal(of_interviews)) if result.by_interview else ("–", str(mean), "–")


def _differences_chart(title: str, pairs: Sequence[tuple[Breakdown, str, Difference]]) -> Figure:
    margin, is_one = pairs[0][2].margin, len({pair for _, pair, _ in pairs}) == 1
    pairs = [each for each in pairs if is_one or each[0] is pairs[0][0]]  # The tables have the judges'.
    lines = [
        charts.Line(
            (b.judge or "People") if is_one else " − ".join(printable(name, 18) for name in pair.split(" − ", 1)),
            d.estimate,
            d.verdict.title(),
            bool(b.judge),
            d.interval_90,
        )
        for b, pair, d in pairs
    ]
    caption = (
        f"{title}: {pairs[0][1] if is_one else 'differences'}, with 90% (thick) and 95% (thin) intervals. "
        f"The band is the equivalence margin of ±{margin:g}."
    )
    return Figure(charts.intervals(lines, (0, "no difference"), margin), f"{title} difference", caption)


def method(analysis: Analysis) -> Iterator[str]:
    margins = {d.margin for result in analysis.criteria for b in result.breakdowns for d in b.differences.values()}
    if margins:
        yield (
            "To compare groups, answers were averaged over raters within an item, and over items within an interview. "
            "The interviews' means were compared by Welch's t (Welch, 1947), the Mann-Whitney U (normal approximation, "
            "corrected for ties and continuity) and Cliff's δ (Cliff, 1993). Groups are called different if the 95% "
            "interval of the difference excludes 0, and the result inconclusive otherwise"
            + "".join(
                f", unless the 90% interval lies within ±{margin:g} points, when they are called equivalent (two "
                "one-sided tests; Schuirmann, 1987)"
                for margin in margins - {None}
            )
            + ". The verdict rests on Welch's interval alone: on few interviews, U and δ's interval can disagree."
        )

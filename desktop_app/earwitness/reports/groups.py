"""Groups compared, in charts and tables, and the method behind them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from earwitness.domain.agreement.comparison import RATERS_FOR_OWN_GROUP, Breakdown, Comparison
from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.document import Figure, Paragraph, Part, Section, Table
from earwitness.domain.estimate import decimal, p_text
from earwitness.domain.words import listed, quoted
from earwitness.reports import cells, charts, wording
from earwitness.reports.group_verdicts import Compared, breakdowns, every_comparison, leading

_MOST_ANSWERS = 7
_MOST_ROWS = 12  # With more comparisons, the summary gives each pair of groups a column.
_PAIRS_ABREAST = 6
_MOST_GAPS_LISTED = 3

_Grid = dict[str, dict[str, Compared]]  # by pair of groups, then by the name of a row


def _p(p: float | None) -> str:
    return cells.BLANK if p is None else p_text(p)


def _rated_by(found: Breakdown) -> str:
    return found.judge or "People"


def summary(analysis: Analysis, with_chart: bool = True) -> Iterator[Part]:
    """Yields one chart and one table of the differences on every criterion, and a note on how to read them."""
    compared = leading(analysis)
    if not compared:
        return
    has_several_fields = len({each.breakdown.field for each in compared}) > 1
    grid: _Grid = defaultdict(dict)
    for each in compared:
        pair = f"{each.pair} ({each.breakdown.field})" if has_several_fields else each.pair
        grid[pair][_row_name(each, analysis)] = each
    pairs = list(grid)
    is_long = len(compared) <= _MOST_ROWS or len(pairs) == 1
    fields = listed(dict.fromkeys(each.breakdown.field for each in compared))
    if is_long:
        if with_chart:
            yield _chart(grid, fields)
        yield _long_table(grid, fields)
    else:
        for start in range(0, len(pairs), _PAIRS_ABREAST):
            abreast = {pair: grid[pair] for pair in pairs[start : start + _PAIRS_ABREAST]}
            if with_chart:
                yield _panels(abreast, fields)
            yield _wide_table(abreast, fields)
    note = _multiplicity(analysis)
    if is_long:
        counted = f"{wording.sampling_unit(compared[0].result)}s"
        note = (
            f"Verdicts rest on the interval for any raters, which allows that others might see another gap than these "
            f"did. n counts the {counted} in each group. {note}"
        )
    if note:
        yield Paragraph(note.strip())


def _row_name(each: Compared, analysis: Analysis) -> str:
    name = each.measure
    if each.result.name == analysis.primary:
        name += " (primary)"
    return f"{name}, by {each.breakdown.judge}" if each.breakdown.judge else name


def _multiplicity(analysis: Analysis) -> str:
    """Says which criterion is primary, and what Holm's correction covered."""
    compared = every_comparison(analysis.criteria)
    primary = [each for each in compared if each.result.name == analysis.primary and not each.breakdown.judge]
    primary = [each for each in primary if each.breakdown.is_planned] or primary
    apart = {id(each.comparison) for each in primary}
    others = [each for each in compared if id(each.comparison) not in apart]
    family = max((each.comparison.family for each in others), default=1)
    judges = ", the judges' included" if any(each.breakdown.judge for each in others) else ""
    if not primary:
        covered = f"Holm's correction covers all {family:,} comparisons tested{judges}."
        return f"No criterion is primary, so {covered}" if family > 1 else ""
    own = primary[0].comparison.family
    how = "is tested on its own" if own == 1 else f"has Holm's correction for its own {own:,} comparisons"
    text = f"The primary criterion, {quoted(primary[0].result.label)}, {how}."
    return f"{text} Holm's correction covers the other {family:,} comparisons tested{judges}." if family > 1 else text


def _own_gaps(comparison: Comparison) -> str:
    gaps = [own.gap for own in comparison.rater_gaps.values()]
    if len(gaps) > _MOST_GAPS_LISTED:
        return cells.spread(gaps)
    return ", ".join(map(decimal, gaps)) or cells.BLANK


def _long_table(grid: _Grid, fields: str) -> Table:
    rows = []
    is_corrected = False
    for pair, own in grid.items():
        for name, (_, _, first, second, comparison) in own.items():
            sizes = f"{first.mean.clusters:,} + {second.mean.clusters:,}"
            gaps = [cells.brief(each.estimate) for each in (comparison.any_raters, comparison.these_raters)]
            verdict = comparison.verdict.title()
            rows.append((name, pair, sizes, *gaps, _own_gaps(comparison), _p(comparison.adjusted_p), verdict))
            is_corrected |= comparison.family > 1
    p = "Holm's p" if is_corrected else "p"
    header = ("Criterion", "Groups", "n", "Any raters", "These raters", "Each rater's gap", p, "Verdict")
    if len(grid) == 1:
        return cells.table(f"By {fields}: {next(iter(grid))}, with 95% intervals", header, rows, without=["Groups"])
    return cells.table(f"By {fields}: differences, with 95% intervals", header, rows)


def _row_names(grid: _Grid) -> list[str]:
    names: dict[str, Compared] = {}
    for own in grid.values():
        names |= own
    return list(names)


def _wide_table(grid: _Grid, fields: str) -> Table:
    rows = []
    for name in _row_names(grid):
        row = [name]
        for own in grid.values():
            found = own[name].comparison if name in own else None
            row.append(f"{found.any_raters.estimate.figure} {found.verdict}" if found else cells.BLANK)
        rows.append(row)
    return cells.table(f"By {fields}: differences within raters, and verdicts", ("Criterion", *grid), rows)


def _line(label: str, each: Compared) -> charts.Line:
    tested = each.comparison.any_raters
    verdict = each.comparison.verdict.title()
    return charts.Line(label, tested.estimate, verdict, bool(each.breakdown.judge), tested.interval_90)


def _margin(grid: _Grid) -> float | None:
    """Returns the margin to draw as a band. A share has none, so there is no band in a chart that has a share."""
    margins = {each.comparison.margin for own in grid.values() for each in own.values()}
    return margins.pop() if len(margins) == 1 else None


def _caption(what: str, margin: float | None) -> str:
    band = f" The band is the equivalence margin of ±{margin:g}." if margin else ""
    return f"{what}, for any raters, with 90% (thick) and 95% (thin) intervals.{band}"


def _chart(grid: _Grid, fields: str) -> Figure:
    has_one_measure = len(_row_names(grid)) == 1
    lines = []
    for pair, own in grid.items():
        for name, each in own.items():
            if len(grid) == 1:
                lines.append(_line(name, each))
            else:
                lines.append(_line(pair if has_one_measure else f"{name}: {pair}", each))
    what = next(iter(grid)) if len(grid) == 1 else "differences"
    if len(grid) > 1 and has_one_measure:
        what += f" on {_row_names(grid)[0]}"
    drawing = charts.intervals(lines, (0, "no difference"), _margin(grid), row_height=charts.TIGHT_ROW)
    return Figure(drawing, "Differences", _caption(f"By {fields}: {what}", _margin(grid)))


def _panels(grid: _Grid, fields: str) -> Figure:
    panels = {}
    for pair, own in grid.items():
        panels[pair] = [_line(name, each) for name, each in own.items()]
    drawing = charts.panels(_row_names(grid), panels, _margin(grid))
    return Figure(drawing, "Differences", _caption(f"By {fields}: differences", _margin(grid)))


def details(analysis: Analysis) -> Iterator[Section]:
    """Yields a section of tables for each field, one for the control group, and each criterion's answers by group."""
    by_field = defaultdict(list)
    for each in every_comparison(analysis.criteria):
        by_field[each.breakdown.field].append(each)
    for field, compared in by_field.items():
        yield Section(f"Comparisons by {field}", tuple(_field_tables(compared)), level=2)
    if any(result.controls for result in analysis.criteria):
        yield Section("The control group", (_controls_table(analysis.criteria),), level=2)
    for field in by_field:
        for result in analysis.criteria:
            own = [found for found in breakdowns(result) if found.field == field]
            if own and len(own[0].groups[0].distribution) <= _MOST_ANSWERS:
                title = f"{wording.titled(result)} by {field}"
                yield Section(title, tuple(_answers(result, own, title)), level=2)


def _field_tables(compared: Sequence[Compared]) -> Iterator[Table]:
    """Yields the tables of one field. What is the same in every row is said in the caption."""
    constant = {}
    for heading, values in (
        ("Criterion", {each.measure for each in compared}),
        ("Groups", {each.pair for each in compared}),
        ("Rated by", {_rated_by(each.breakdown) for each in compared}),
    ):
        if len(values) == 1:
            constant[heading] = values.pop()
    said = [value for value in constant.values() if value != "People"]
    about = f" ({'; '.join(said)})" if said else ""
    naming = ("Criterion", "Groups", "Rated by")

    verdicts = []
    tests = []
    gaps = []
    for each in compared:
        comparison = each.comparison
        names = (each.measure, each.pair, _rated_by(each.breakdown))
        tested = comparison.any_raters
        adjusted = (_p(comparison.adjusted_p), _p(comparison.adjusted_equivalence_p))
        verdict = comparison.verdict.title()
        verdicts.append((*names, cells.brief(tested.estimate), each.interval_90, _p(tested.p), *adjusted, verdict))
        own = comparison.these_raters
        welch = cells.BLANK if own.t is None else f"{decimal(own.t)} ({own.df:.1f})"
        ranks = cells.BLANK if own.u is None else f"{own.u:,.1f} ({_p(own.u_p)})"
        tests.append((*names, cells.brief(own.estimate), welch, _p(own.p), ranks, cells.brief(own.cliffs_delta)))
        if not each.breakdown.judge:
            for rater, gap in comparison.rater_gaps.items():
                gaps.append((each.measure, each.pair, rater, decimal(gap.gap), f"{gap.first:,} + {gap.second:,}"))

    header = ("Difference (95% interval)", "90% interval", "p", "Holm's p", "Holm's p, equivalence", "Verdict")
    yield cells.table(f"For any raters{about}", (*naming, *header), verdicts, constant)
    header_of_tests = ("Difference (95% interval)", "Welch's t (df)", "p", "Mann-Whitney U (p)", "Cliff's δ")
    yield cells.table(f"For these raters, with no correction{about}", (*naming, *header_of_tests), tests, constant)
    if gaps:
        yield cells.table(f"Each rater's gap{about}", ("Criterion", "Groups", "Rater", "Gap", "n"), gaps, constant)
    yield _means_table(compared, constant)


def _means_table(compared: Sequence[Compared], constant: dict[str, str]) -> Table:
    rows = []
    for each in {(each.measure, each.breakdown.judge): each for each in compared}.values():
        for group in each.breakdown.groups:
            interviews = (f"{group.mean.clusters:,}", decimal(group.interview_mean))
            rows.append(
                (each.measure, _rated_by(each.breakdown), group.name, f"{group.mean.n:,}", str(group.mean), *interviews)
            )
    of_interviews = ["Interviews", "Mean of interviews"]
    header = ("Criterion", "Rated by", "Group", "Items", "Mean of items (95% interval)", *of_interviews)
    without = [heading for heading, value in constant.items() if heading == "Rated by" and value == "People"]
    if not any(each.result.by_interview for each in compared):
        without += of_interviews
    return cells.table("Each group", header, rows, without)


def _controls_table(results: Sequence[CriterionResult]) -> Table:
    rows = []
    for result in results:
        for control in result.controls:
            name = wording.titled(result)
            if control.share_of:
                name += f": {quoted(control.share_of)}"
            figures = (cells.size(control.mean), cells.brief(control.mean), cells.brief(control.gap.estimate))
            is_lower = "Yes" if control.is_lower else "No"
            rows.append((name, control.judge or "People", *figures, cells.BLANK if control.share_of else is_lower))
    header = ("Criterion", "Rated by", "Items", "Mean", "Minus the other items", "Clearly lower")
    return cells.table("The known-poor control group, with 95% intervals", header, rows)


def _answers(result: CriterionResult, own: Sequence[Breakdown], title: str) -> Iterator[Part]:
    first = own[0]
    if not result.level.is_set:
        chart = charts.shares({group.name: group.distribution for group in first.groups})
        yield Figure(
            chart, f"{title} answers", f"{title}: the share of each answer, as {first.judge or 'people'} rated."
        )
    one_each = {found.judge: found for found in own}  # Every measure rests on the same answers.
    if result.level.is_set or len(one_each) > 1:
        rows = []
        for found in one_each.values():
            for group in found.groups:
                rows.append((_rated_by(found), group.name, *(f"{count:,}" for count in group.distribution.values())))
        yield cells.table(f"{title}: answers given", ("Rated by", "Group", *first.groups[0].distribution), rows)


def method(analysis: Analysis) -> Iterator[str]:
    """Yields the paragraphs on how groups were compared, if any were."""
    compared = [each.comparison for each in every_comparison(analysis.criteria)]
    if not compared:
        return
    sentences = ["To compare groups, each rater's answers were averaged within an interview."]
    if any(comparison.rater_gaps for comparison in compared):
        sentences.append(
            "Each rater's gap between the groups' means was taken, and the gaps were pooled with weights "
            "n₁n₀ / (n₁ + n₀), so that a lenient rater favours neither group."
        )
    if not all(comparison.rater_gaps for comparison in compared):
        sentences.append(
            "Where no rater saw both groups, the interviews' means were compared, and a verdict needed "
            f"{RATERS_FOR_OWN_GROUP} or more raters in each group."
        )
    sentences.append(
        "The interval for any raters treats both interviews and raters as samples: its variance is the jackknife's "
        "over interviews, plus whatever of the jackknife's over raters the noise in their answers does not explain "
        "(after Hillis, 2007), with degrees of freedom by Satterthwaite (1946). The part for interviews has Welch's "
        "degrees of freedom, and is no less than if the groups had one spread. Verdicts rest on this interval. The "
        "one for these raters is that of Welch's t (Welch, 1947) on the interviews' means, which were also compared "
        "by the Mann-Whitney U (normal approximation, corrected for ties and continuity) and Cliff's δ (Cliff, 1993)."
    )
    yield " ".join(sentences)

    sentences = ["Groups are called different if the test of no difference has p below 0.05."]
    for margin in sorted({comparison.margin for comparison in compared if comparison.margin}):
        sentences.append(
            f"They are called equivalent if the 90% interval lies within ±{margin:g} points (two one-sided tests; "
            "Schuirmann, 1987), and the raters are shown to tell items apart: they rated a known-poor control group "
            "clearly lower, or the interval of their α lies above 0."
        )
    sentences.append("Otherwise the result is inconclusive.")
    if any(comparison.family > 1 for comparison in compared):
        sentences.append("Verdicts use p-values corrected for their number (Holm, 1979); intervals are not widened.")
    if any(comparison.more_interviews or comparison.more_raters for comparison in compared):
        sentences.append("What would settle a result is for 80% power, if the gap found is the true one.")
    if any(result.controls for result in analysis.criteria):
        sentences.append("Control items enter no other figure.")
    yield " ".join(sentences)

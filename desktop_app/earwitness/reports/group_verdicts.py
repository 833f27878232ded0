"""The verdicts on groups, and on the control group, as sentences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from earwitness.domain.agreement.comparison import (
    FEW_IN_A_GROUP,
    GUESS,
    RATERS_FOR_OWN_GROUP,
    Breakdown,
    Comparison,
    Control,
    Discernment,
    Group,
    Likeness,
    NoVerdict,
)
from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.estimate import FEW_CLUSTERS, decimal, p_text
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports import cells, wording

TWO_RATERS = "with only two raters, like groups can be called different about 12% of the time"
_MOST_IN_FULL = 2  # comparisons that each get a paragraph
_MOST_FIGURES = 3  # in one sentence


class Compared(NamedTuple):
    """Two groups compared on one criterion."""

    result: CriterionResult
    breakdown: Breakdown
    first: Group
    second: Group
    comparison: Comparison

    @property
    def pair(self) -> str:
        return f"{self.first.name} − {self.second.name}"

    @property
    def measure(self) -> str:
        """Names what was averaged, for a table or a chart."""
        title = wording.titled(self.result)
        return f"{title}: {quoted(self.breakdown.share_of)}" if self.breakdown.share_of else title

    @property
    def interval_90(self) -> str:
        ends = self.comparison.any_raters.interval_90
        return " to ".join(map(decimal, ends)) if ends else cells.BLANK


def breakdowns(result: CriterionResult) -> list[Breakdown]:
    """Lists the breakdowns to report. A guess at the origin is scored, which says all that one by origin would."""
    is_scored = result.name == GUESS and bool(result.guessing)
    return [found for found in result.breakdowns if not (is_scored and found.field == "origin")]


def every_comparison(results: Iterable[CriterionResult]) -> list[Compared]:
    """Lists the comparisons on these criteria, by people and by judges."""
    compared = []
    for result in results:
        for found in breakdowns(result):
            groups = {group.name: group for group in found.groups}
            for (first, second), comparison in found.differences.items():
                compared.append(Compared(result, found, groups[first], groups[second], comparison))
    return compared


def leading(analysis: Analysis) -> list[Compared]:
    """Lists the comparisons that the conclusions rest on: people's, or the judges' where nobody else has rated.

    The primary criterion comes first. Guesses are left out, since they are reported by whether they were right.
    """
    compared = []
    for result in sorted(analysis.criteria, key=lambda result: result.name != analysis.primary):
        if not result.guessing:
            own = every_comparison([result])
            by_people = {each.breakdown.field for each in own if not each.breakdown.judge}
            compared += [each for each in own if not each.breakdown.judge or each.breakdown.field not in by_people]
    return compared


def conclusions(analysis: Analysis) -> Iterator[str]:
    """Yields the paragraphs on each field, with the primary criterion apart, and then on the control group."""
    apart = defaultdict(list)
    for each in leading(analysis):
        apart[each.result.name == analysis.primary, each.breakdown.field, each.breakdown.judge].append(each)
    has_primary = any(is_primary for is_primary, _, _ in apart)
    for (is_primary, _, _), compared in apart.items():
        if len(compared) <= _MOST_IN_FULL:
            yield from (_in_full(each, is_primary) for each in compared)
        else:
            yield _summed_up(compared, is_primary, has_primary)
    yield from _controls(analysis)


def _in_full(each: Compared, is_primary: bool) -> str:
    result, found, first, second, comparison = each
    what = f"share of {quoted(found.share_of)} on" if found.share_of else "mean"
    primary = ", the primary criterion," if is_primary else ""
    means = listed(f"{decimal(group.interview_mean)} for {group.name}" for group in (second, first))
    gap = cells.brief(comparison.any_raters.estimate)
    if comparison.verdict is Likeness.DIFFERENT:
        verdict = f"they are different{_holm(comparison)}{_doubts([each])}"
    elif comparison.verdict is Likeness.EQUIVALENT:
        verdict = (
            f"they are equivalent within {_margin([each])} (90% interval {each.interval_90}){_holm(comparison)}, "
            f"and {_discernment([each])}{_doubts([each])}"
        )
    else:
        verdict = f"inconclusive, since {_why_withheld([each])}"
    difference = f"The difference, {first.name} minus {second.name},"
    if len(comparison.rater_gaps) > 1:
        difference = f"Within raters, {first.name} minus {second.name}"
    return (
        f"By {found.field}{wording.discussed([result])}, {found.judge or 'raters'} put the {what} "
        f"{quoted(result.label)}{primary} at {means} ({_sample([each])}). {difference} is {gap}: {verdict}."
    )


def _holm(comparison: Comparison) -> str:
    p = comparison.adjusted_p if comparison.verdict is Likeness.DIFFERENT else comparison.adjusted_equivalence_p
    if comparison.family == 1 or p is None:
        return ""
    return f" after Holm's correction (p {'' if p_text(p).startswith('<') else '= '}{p_text(p)})"


def _criteria(compared: Iterable[Compared]) -> list[CriterionResult]:
    return list({each.result.name: each.result for each in compared}.values())


def _summed_up(compared: Sequence[Compared], is_primary: bool, has_primary: bool) -> str:
    found = compared[0].breakdown
    results = _criteria(compared)
    on = quoted(results[0].label)
    if is_primary:
        on += ", the primary criterion"
    elif len(results) > 1:
        on = f"{len(results)} other criteria" if has_primary else f"{len(results)} criteria"
    rated = f", as {found.judge} rated them" if found.judge else ""
    corrected = ", with Holm's correction" if any(each.comparison.family > 1 for each in compared) else ""
    groups = listed(group.name for group in found.groups)
    sentences = [
        f"By {found.field}{wording.discussed(results)}, {groups} were compared on {on}{rated}{corrected} "
        f"({_sample(compared)})."
    ]

    def given(verdict: Likeness) -> list[Compared]:
        return [each for each in compared if each.comparison.verdict is verdict]

    if different := given(Likeness.DIFFERENT):
        sentences.append(f"They are different{_doubts(different)}: {_directions(different, compared)}.")
    if equivalent := given(Likeness.EQUIVALENT):
        sentences.append(_equivalences(equivalent, compared))
    by_reasons = defaultdict(list)
    for each in given(Likeness.INCONCLUSIVE):
        by_reasons[each.comparison.withheld_because].append(each)
    for number, withheld in enumerate(by_reasons.values()):
        subject = "It is also" if number else "The result is"
        sentences.append(f"{subject} inconclusive {_where(withheld, compared)}, since {_why_withheld(withheld)}.")
    return " ".join(sentences)


def _measure(each: Compared) -> str:
    label = quoted(each.result.label)
    return f"the share of {quoted(each.breakdown.share_of)} in {label}" if each.breakdown.share_of else label


def _on(some: Sequence[Compared], among: Sequence[Compared]) -> str:
    """Names the measures that one pair of groups was compared on, or counts them if they are many."""
    every = len({each.measure for each in among})
    noun = "measures" if any(each.breakdown.share_of for each in among) else "criteria"
    if len(some) == every > 2:
        return f"all {every} {noun}"
    if len(some) > wording.MOST_NAMED:
        return f"{len(some)} of the {every} {noun}"
    return listed(map(_measure, some))


def _where(some: Sequence[Compared], among: Sequence[Compared]) -> str:
    """Says which of the comparisons these are."""
    if len({each.pair for each in among}) == 1:
        return f"on {_on(some, among)}"
    if len(some) > _MOST_FIGURES:
        return f"in {'all' if len(some) == len(among) else f'{len(some)} of the'} {len(among)} comparisons"
    places = []
    for each in some:
        on = f" on {_measure(each)}" if len({other.measure for other in among}) > 1 else ""
        places.append(f"{each.first.name} against {each.second.name}{on}")
    return f"for {listed(places)}"


def _directions(different: Sequence[Compared], among: Sequence[Compared]) -> str:
    by_direction = defaultdict(list)
    for each in different:
        side = "above" if (each.comparison.any_raters.estimate.value or 0) > 0 else "below"
        by_direction[f"{each.first.name} is {side} {each.second.name}"].append(each)
    clauses = []
    for direction, some in by_direction.items():
        gaps = [each.comparison.any_raters.estimate for each in some]
        if len(different) <= _MOST_FIGURES:
            on = listed(f"{_measure(each)}, at {gap}" for each, gap in zip(some, gaps, strict=True))
        else:
            on = f"{_on(some, among)}, by gaps of {cells.spread(abs(gap.value or 0) for gap in gaps)}"
        clauses.append(f"{direction} on {on}")
    return "; ".join(clauses)


def _equivalences(equivalent: Sequence[Compared], among: Sequence[Compared]) -> str:
    if len(equivalent) == 1:
        tested = f"90% interval {equivalent[0].interval_90}"
    elif len(equivalent) <= _MOST_FIGURES:
        tested = f"90% intervals {listed(each.interval_90 for each in equivalent)}"
    else:
        ends: list[float] = []
        for each in equivalent:
            ends += each.comparison.any_raters.interval_90 or ()
        tested = f"every 90% interval lies within {cells.spread(ends)}"
    return (
        f"They are equivalent within {_margin(equivalent)} {_where(equivalent, among)} ({tested}), and "
        f"{_discernment(equivalent)}{_doubts(equivalent)}."
    )


def _margin(compared: Sequence[Compared]) -> str:
    return f"±{compared[0].comparison.margin or 0:g} points"


def _sample(compared: Sequence[Compared]) -> str:
    """Says how many interviews and raters the comparisons rest on."""
    unit = wording.sampling_unit(compared[0].result)
    sizes = [group.mean.clusters for each in compared for group in (each.second, each.first)]
    groups = f"{cells.counted(sizes, unit)} a group"
    if len(compared) == 1 and sizes[0] != sizes[1]:
        groups = f"{sizes[0]:,} and {plural(sizes[1], unit)}"
    if compared[0].breakdown.judge:
        return groups
    return f"{groups}, {cells.counted((each.comparison.raters for each in compared), 'rater')}"


def _discernment(equivalent: Sequence[Compared]) -> str:
    """Says what shows that these equivalences are more than a failure to tell items apart."""
    is_judge = bool(equivalent[0].breakdown.judge)
    evidence = {
        Discernment.CONTROL: f"{'it' if is_judge else 'they'} rated the known-poor control group clearly lower",
        Discernment.AGREEMENT: f"the interval of {'its α with people' if is_judge else 'their α'} lies above 0",
    }
    clauses = []
    for kind, clause in evidence.items():
        some = [each for each in equivalent if each.comparison.discernment is kind]
        if len(some) == len(equivalent):
            clauses.append(clause)
        elif some:
            clauses.append(f"{clause} on {wording.named(_criteria(some), _criteria(equivalent))}")
    return f"{'the judge' if is_judge else 'the raters'} can tell items apart, since {listed(clauses)}"


def warns_of_two_raters(each: Compared) -> bool:
    """Tells whether the sentence on this comparison says how often two raters raise a false alarm."""
    return each.comparison.raters == 2 and each.comparison.verdict is Likeness.DIFFERENT


def _doubts(compared: Sequence[Compared]) -> str:
    """Returns a clause with whatever could overturn the verdict that these comparisons share, or ""."""
    doubts = []
    if any(each.comparison.verdict is Likeness.EQUIVALENT and each.comparison.is_detected for each in compared):
        doubts.append("a small difference was detected")
    if any(map(warns_of_two_raters, compared)):
        doubts.append(TWO_RATERS)
    fewest = min(group.mean.clusters for each in compared for group in (each.first, each.second))
    if fewest < FEW_IN_A_GROUP:
        doubts.append(f"a group of only {plural(fewest, wording.sampling_unit(compared[0].result))} is weak evidence")
    return f", though {', and '.join(doubts)}" if doubts else ""


def _why_withheld(withheld: Sequence[Compared]) -> str:
    """Says why comparisons with the same reasons have no verdict, and what would settle them."""
    comparison = withheld[0].comparison
    estimate = comparison.any_raters.estimate
    is_one = len(withheld) == 1
    interval = "the interval" if is_one else "each interval"
    within = f"the 90% interval ({withheld[0].interval_90})" if is_one else "each 90% interval"
    judge = withheld[0].breakdown.judge
    reasons = {
        NoVerdict.NO_INTERVAL: str(estimate.reason or estimate.no_interval),
        NoVerdict.OWN_RATERS: "no rater saw both groups, so the gap may be one between their raters",
        NoVerdict.ONE_RATER: "only one person rated both groups, and another might see another gap",
        NoVerdict.TOO_WIDE: f"{interval} holds both 0 and differences beyond {_margin(withheld)}",
        NoVerdict.NO_MARGIN: f"{interval} holds 0, and a share has no margin within which to be called equivalent",
        NoVerdict.MANY_COMPARISONS: (
            f"what is seen alone does not survive Holm's correction for {comparison.family:,} comparisons"
        ),
        NoVerdict.CANNOT_TELL_APART: (
            f"nothing shows that {'the judge' if judge else 'the raters'} can tell items apart, without which it "
            f"means nothing that {within} lies within {_margin(withheld)}"
        ),
    }
    why = ", and ".join(reasons[reason] for reason in comparison.withheld_because)
    if NoVerdict.TOO_WIDE in comparison.withheld_because and (alike := sum(map(_is_seen_by_all, withheld))):
        where = "" if alike == len(withheld) else f"in {alike} of them "
        why += f" ({where}every rater saw a gap the same way, but they differ on its size)"
    remedies = list(_remedies(withheld))
    if remedies:
        return f"{why}; to settle {'it' if is_one else 'them'} would take {', and '.join(remedies)}"
    if NoVerdict.TOO_WIDE in comparison.withheld_because:
        return f"{why}; a study of any likely size would leave {'it' if is_one else 'them'} open"
    return why


def _is_seen_by_all(each: Compared) -> bool:
    """Tells whether the gap is clear for these raters, and each of them saw it."""
    comparison = each.comparison
    sides = {own.gap > 0 for own in comparison.rater_gaps.values()}
    p = comparison.these_raters.p
    return len(sides) == 1 and len(comparison.rater_gaps) > 1 and p is not None and p < 0.05


def _remedies(withheld: Sequence[Compared]) -> Iterator[str]:
    because = withheld[0].comparison.withheld_because
    unit = wording.sampling_unit(withheld[0].result)
    interviews = [each.comparison.more_interviews for each in withheld if each.comparison.more_interviews]
    raters = [each.comparison.more_raters for each in withheld if each.comparison.more_raters]
    if NoVerdict.OWN_RATERS in because:
        yield f"raters who rate both groups, or {RATERS_FOR_OWN_GROUP} or more for each group"
        return
    if NoVerdict.ONE_RATER in because:
        yield "a second person who rates both groups, and better a third"
        return
    if NoVerdict.CANNOT_TELL_APART in because:
        yield "a known-poor control group rated clearly lower, or blind agreement above chance on ten interviews"
    more = []
    if interviews:
        more.append(f"about {cells.counted(interviews, f'more {unit}')} in each group")
    if raters:
        more.append(cells.counted(raters, "more rater"))
    if more:
        settled = sum(bool(each.comparison.more_interviews or each.comparison.more_raters) for each in withheld)
        some = f" for {settled} of them, and far more for the rest" if settled < len(withheld) else ""
        yield " and ".join(more) + some
    elif NoVerdict.MANY_COMPARISONS in because:
        yield "a new study with that criterion as its primary one"
    elif NoVerdict.NO_INTERVAL in because:
        yield f"more {unit}s"


def _controls(analysis: Analysis) -> Iterator[str]:
    """Yields how the people rated the control group, or each judge if nobody else did."""
    by_rater: dict[str, list[tuple[CriterionResult, Control]]] = defaultdict(list)
    for result in analysis.criteria:
        for control in result.controls:
            if not control.share_of:  # Which label is the poor one is not known.
                by_rater[control.judge].append((result, control))
    for judge in [""] if "" in by_rater else by_rater:
        rated = by_rater[judge]
        results = list({result.name: result for result, _ in rated}.values())
        lower = [(result, control) for result, control in rated if control.is_lower]
        shown = {result.name for result, _ in lower}
        unshown = [(result, control) for result, control in rated if result.name not in shown]
        clauses = []
        for how, some in (("clearly lower", lower), ("not clearly lower", unshown)):
            if some:
                on = wording.named((result for result, _ in some), results)
                clauses.append(f"{how} than the other items on {on}{_control_gaps([each for _, each in some])}")
        items = cells.counted((control.mean.n for _, control in rated), "item")
        yield (
            f"The known-poor control group ({items}{wording.discussed(results)}) was rated"
            f"{f' by {judge}' if judge else ''} {'; but '.join(clauses)}."
        )


def _control_gaps(controls: Sequence[Control]) -> str:
    gaps = [control.gap.estimate.value for control in controls if control.gap.estimate.value is not None]
    if len(controls) == 1:
        return f", where the gap is {controls[0].gap.estimate}"
    return f", where the gaps are {cells.spread(gaps)}" if gaps else ""


def cautions(analysis: Analysis) -> Iterator[str]:
    """Yields what weakens the comparisons of groups and is not said with their verdicts, each once."""
    compared = every_comparison(analysis.criteria)
    if unplanned := dict.fromkeys(each.breakdown.field for each in compared if not each.breakdown.is_planned):
        yield (
            f"The items are not known to have been drawn to compare {listed(unplanned, 'or')}, so those groups may "
            "differ in length or in other ways."
        )
    if any(each.comparison.raters == 2 for each in compared) and not any(map(warns_of_two_raters, leading(analysis))):
        yield f"{TWO_RATERS.capitalize()}."
    by_field = defaultdict(list)
    for each in leading(analysis):
        by_field[each.breakdown.field].append(each)
    for field, own in by_field.items():
        sizes = [sum(group.mean.clusters for group in each.breakdown.groups) for each in own]
        is_said = any(each.result.alpha.low is not None for each in own)  # with the cautions on agreement
        if max(sizes) < FEW_CLUSTERS and not is_said:
            few = cells.counted(sizes, wording.sampling_unit(own[0].result))
            yield f"The comparison by {field} rests on only {few}."
        if unknown := [each.breakdown.unknown for each in own if each.breakdown.unknown]:
            yield f"Left out of the comparison: {cells.counted(unknown, 'item')} with no known {field}."

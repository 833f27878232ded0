"""Agreement between people, in tables: across criteria for a report, and for one criterion in the window."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from earwitness.domain.agreement.results import ESTIMATE_NAMES, EXCLUSION_NAMES, Analysis, CriterionResult, Revision
from earwitness.domain.characters import from_the_left
from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.estimate import Estimate
from earwitness.domain.words import plural
from earwitness.reports import cautions, cells, passages, wording

_MOST_LABELS = 30
_LABELS_ABREAST = 7
# Gwet's form of Fleiss' kappa lets singly rated items into the chance term, so it is in the JSON alone.
_SHOWN = {name: label for name, label in ESTIMATE_NAMES.items() if name != "fleiss_kappa"}
_IN_THE_SUMMARY = ("alpha", "percent_agreement", "fleiss_kappa_shared", "gwet_ac1")
_REVISIONS = {
    Revision.NEW: "new criterion",
    Revision.SCALE: "scale changed",
    Revision.WORDING: "reworded",
    Revision.GUIDELINES: "guidelines changed",
}


def summary_table(analysis: Analysis, caption: str = "Agreement between people, with 95% intervals") -> Table:
    """Returns the main figures, with a row for each criterion."""
    results = analysis.criteria
    units = {result.unit for result in results}
    rows = []
    for result in results:
        compared = cells.size(result.alpha) if len(units) == 1 else plural(result.alpha.n, result.unit)
        alpha, *others = (_cell(name, result.estimates.get(name)) for name in _IN_THE_SUMMARY)
        raters = f"{len(result.raters):,}"
        rows.append((wording.titled(result), compared, raters, alpha, wording.reading(result.alpha), *others))
    counted = f"{units.pop().capitalize()}s" if len(units) == 1 else "Compared"
    header = ("Criterion", counted, "Raters", "α", "Reading", *(_SHOWN[name] for name in _IN_THE_SUMMARY[1:]))
    without = ["Raters"] if all(result.raters == analysis.raters for result in results) else []
    if all(result.marks_passages for result in results):
        without += header[5:]
    return cells.table(caption, header, rows, without)


def _cell(name: str, estimate: Estimate | None) -> str:
    if name == "percent_agreement" and estimate and estimate.value is not None:
        return cells.percent(estimate)
    return cells.brief(estimate)


def options_table(result: CriterionResult) -> Table:
    """Returns the agreement on each option of a multi-select, or on each code of passages, worst first."""
    if result.marks_passages:
        return passages.codes_table(result)
    rows = []
    for label, code in wording.worst_first(result):
        figures = (cells.brief(code.alpha), wording.reading(code.alpha), cells.brief(code.dice))
        rows.append((label, *figures, f"{code.disputed:,} of {code.units:,}"))
    caption = f"{wording.titled(result)}: each option on {plural(result.alpha.n, result.unit)}, worst first"
    return cells.table(caption, ("Option", "α", "Reading", "Dice's overlap", "Disputed, where chosen"), rows)


def rounds_tables(results: Sequence[CriterionResult]) -> Iterator[Table]:
    """Yields each criterion's alpha round by round, if the study follows another."""
    rows = []
    for result in results:
        for each in result.rounds:
            notes = [_REVISIONS[each.revision]] if each.revision else []
            if each.after_discussion:
                notes.append(wording.AFTER_DISCUSSION)
            figures = (cells.size(each.alpha), cells.brief(each.alpha))
            rows.append((result.label, f"{each.number}. {each.study}", *figures, "; ".join(notes).capitalize()))
    if rows:
        header = ("Criterion", "Round", "n", "α (95% interval)", "Note")
        yield cells.table("Round by round", header, rows, ["Criterion"] if len(results) == 1 else [])


def criterion_parts(result: CriterionResult, is_whole: bool = True) -> list[Part]:
    """Describes agreement between people on one criterion. Unless `is_whole`, more figures are on their way."""
    parts: list[Part] = list(rounds_tables([result]))
    if result.marks_passages:
        cautioned = [Paragraph(text, caution=True) for text in cautions.on_agreement([result])]
        return [*parts, options_table(result), *cautioned, _what_was_counted(result)]
    if result.codes:
        parts.append(options_table(result))
    parts += [Paragraph(text, caution=True) for text in cautions.on_agreement([result])]
    caption = f"Agreement between people{wording.discussed([result])}"
    parts += cells.statistics_tables(caption, _SHOWN, [(result.label, result.estimates)])
    if not is_whole:
        parts.append(Paragraph("Working out the other figures…"))
    parts.append(_what_was_counted(result))
    if result.n_ratings and result.distribution:
        parts.append(_distribution(result, "Answers given"))
    return [*parts, *_pairs([result]), *_without_each([result])]


def details(results: Sequence[CriterionResult]) -> Iterator[Part]:
    """Yields every table on these criteria that the summary leaves out."""
    yield _counts(results)
    yield from _distributions([result for result in results if result.n_ratings and not result.marks_passages])
    others = {name: label for name, label in _SHOWN.items() if name not in _IN_THE_SUMMARY}
    estimates = [(wording.titled(result), result.estimates) for result in results]
    after = wording.discussed(results) if len(results) == 1 else ""
    for caption, is_icc in (("Other coefficients", False), ("Intraclass correlations", True)):
        names = {name: label for name, label in others.items() if name.startswith("icc") == is_icc}
        yield from cells.statistics_tables(caption + after, names, estimates)
    yield from _pairs(results)
    yield from _without_each(results)


def _what_was_counted(result: CriterionResult) -> Paragraph:
    how = "compared word by word" if result.marks_passages else f"at the {result.level} level"
    sentences = [f"{plural(result.n_ratings, 'answer')} on {plural(result.n_units, result.unit)}, {how}."]
    if how := wording.method(result.alpha, result.by_interview):
        sentences.append(f"Interval for α: {how}.")
    if left_out := wording.exclusions(result):
        sentences.append(left_out)
    return Paragraph(" ".join(sentences))


def _counts(results: Sequence[CriterionResult]) -> Table:
    reasons = [key for key in EXCLUSION_NAMES if any(key in result.excluded for result in results)]
    rows = []
    for result in results:
        left_out = [f"{result.excluded.get(key, 0):,}" for key in reasons]
        rated = plural(result.n_units, result.unit)
        rows.append((wording.titled(result), result.level.value, rated, f"{result.n_ratings:,}", *left_out))
    header = ("Criterion", "Level", "Rated by anyone", "Answers counted")
    left_out = [f"Left out: {EXCLUSION_NAMES[key]}" for key in reasons]
    return cells.table("People's answers", (*header, *left_out), rows)


def _distributions(results: Sequence[CriterionResult]) -> Iterator[Table]:
    """Yields one table for all the criteria that share a short scale, and one for each other criterion."""
    by_scale = defaultdict(list)
    for result in results:
        by_scale[tuple(result.distribution)].append(result)
    for labels, sharing in by_scale.items():
        if len(sharing) == 1 or len(labels) > _LABELS_ABREAST:
            yield from (_distribution(result, f"{result.label}: answers given") for result in sharing)
            continue
        rows = []
        for result in sharing:
            given = [f"{count:,} ({count / result.n_ratings:.0%})" for count in result.distribution.values()]
            rows.append((wording.titled(result), *given))
        yield cells.table("Answers given", ("Criterion", *labels), rows)


def _distribution(result: CriterionResult, caption: str) -> Table:
    counts = list(result.distribution.items())
    if len(counts) > _MOST_LABELS:
        counts = sorted(counts, key=lambda entry: -entry[1])[:_MOST_LABELS]
        caption += f", the {_MOST_LABELS} commonest"
    rows = tuple((label, f"{count:,}", f"{count / result.n_ratings:.0%}") for label, count in counts)
    return Table(caption, ("Answer", "Count", "Share"), rows)


def _pairs(results: Sequence[CriterionResult]) -> Iterator[Part]:
    computed = set[str]()
    raters = set[str]()
    for result in results:
        for pair in result.pairs:
            computed.update(pair.estimates)
            raters.add(" and ".join(pair.raters))
    names = [name for name in _SHOWN if name in computed]
    rows = []
    reasons = set()
    for result in results:
        for pair in result.pairs:
            figures = [_cell(name, pair.estimates.get(name)) for name in names]
            shared = max(estimate.n for estimate in pair.estimates.values())
            rows.append((wording.titled(result), from_the_left(" and ".join(pair.raters)), f"{shared:,}", *figures))
            reasons |= {estimate.reason for estimate in pair.estimates.values() if estimate.reason}
    if not rows:
        return
    header = ("Criterion", "Raters", "n", *(_SHOWN[name] for name in names))
    if len(results) == 1:
        yield cells.table(f"Each pair of raters{wording.discussed(results)}", header, rows, without=["Criterion"])
    elif len(raters) == 1:
        yield cells.table(from_the_left(f"Between {raters.pop()}"), header, rows, without=["Raters"])
    else:
        yield cells.table("Each pair of raters", header, rows)
    for reason in sorted(reasons):
        yield Paragraph(f"A pair's figure is undefined where {reason}.")
    if left_out := [result.pairs_left_out for result in results if result.pairs_left_out]:
        yield Paragraph(f"Not shown: {cells.counted(left_out, 'pair')} with less overlap.")


def _without_each(results: Sequence[CriterionResult]) -> Iterator[Table]:
    rows = []
    for result in results:
        for name, alpha in result.without_rater.items():
            rows.append((wording.titled(result), name, str(alpha), cells.size(alpha)))
    header = ("Criterion", "Without", "α (95% interval)", "n")
    if rows and len(results) == 1:
        yield cells.table(f"Without each rater in turn{wording.discussed(results)}", header, rows, ["Criterion"])
    elif rows:
        yield cells.table("Without each rater in turn", header, rows)

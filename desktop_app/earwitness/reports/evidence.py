"""What marks each group's text, in sentences, a chart, tables and JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from earwitness.domain.document import Figure, Paragraph, Part, Section, Table
from earwitness.domain.estimate import Estimate
from earwitness.domain.passages.evidence import CodeEvidence, Evidence, Phrase, ShareGap
from earwitness.domain.words import listed, plural, quoted, shortened
from earwitness.reports import charts
from earwitness.reports.analysis_json import estimate_json

METHOD = (
    "Marked passages are compared by the share of the words that could be coded that a person marked with a code or "
    "with one under it. A word is marked if any of it is. Shares are averaged over an interview's raters, and then "
    "over a group's interviews, with Student's 95% interval on the scale of log-odds. A difference is taken within "
    "raters, with a jackknife over interviews and raters, so where raters had different items it need not equal the "
    "gap between the two shares. Holm's correction covers a criterion's codes and pairs of groups."
)
_FEW_INTERVIEWS = 20
_MOST_SAID = 3
_MOST_CHARTED = 16  # rows
_HELD_BACK = (
    "Until you have finished rating, your own passages are left out of these figures, and no phrase or quotation is "
    "shown."
)
_ON_PHRASES = (
    "These are counts, and no test: the phrases were picked from all that was marked because they stand out, and some "
    "will do so by chance. They show what people pointed at, which need not be what sets the groups apart."
)


def title(found: Evidence) -> str:
    """Returns the heading of one criterion's evidence."""
    what = "what marks generated text" if found.field == "origin" else f"what is marked, by {found.field}"
    return f"{found.label}: {what}"


def _text(found: Evidence, group: str) -> str:
    return f"{group} text" if found.field == "origin" else f"the group {quoted(group)}"


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def _points(difference: float) -> str:
    return f"{100 * difference:z.1f}".replace("-", "−")


def _share(estimate: Estimate) -> str:
    if estimate.value is None:
        return str(estimate)
    if estimate.low is None or estimate.high is None:
        return f"{_percent(estimate.value)} (no interval: {estimate.no_interval})"
    return f"{_percent(estimate.value)} ({estimate.low:.1%} to {estimate.high:.1%})"


def _gap(estimate: Estimate) -> str:
    if estimate.value is None:
        return str(estimate)
    if estimate.low is None or estimate.high is None:
        return f"{_points(estimate.value)} (no interval: {estimate.no_interval})"
    return f"{_points(estimate.value)} ({_points(estimate.low)} to {_points(estimate.high)})"


def _verdict(gap: ShareGap, pair: tuple[str, str]) -> str:
    if gap.is_shown:
        return f"More in {pair[0] if (gap.estimate.value or 0) > 0 else pair[1]}"
    return "Inconclusive: one rater" if gap.raters == 1 else "Inconclusive"


def sentence(found: Evidence) -> str:
    """Says which codes are shown to be marked more in one group's text, or that none is."""
    if not found.codes:
        return f"Nobody marked any words with a code of {quoted(found.label)}, so the groups cannot be compared on it."
    said = []
    leading = found.leading(len(found.codes))
    shown = [(code, pair) for code, pair in leading if code.gaps[pair].is_shown]
    for code, pair in shown[:_MOST_SAID]:
        sign = 1 if (code.gaps[pair].estimate.value or 0) > 0 else -1
        more, less = pair[::sign]
        estimate = code.gaps[pair].estimate
        low, high = sorted(sign * (end or 0) for end in (estimate.low, estimate.high))
        said.append(
            f"People marked more of {_text(found, more)} as {quoted(code.label)} than of {_text(found, less)}: "
            f"{_shares(code, (more, less))}, and rater by rater {_points(low)} to {_points(high)} points more "
            "(95% interval)."
        )
    if len(shown) > _MOST_SAID:
        said.append(f"The groups also differ on {listed(quoted(code.label) for code, _ in shown[_MOST_SAID:])}.")
    unshown = [quoted(code.label) for code, pair in leading if not code.gaps[pair].is_shown]
    if shown and unshown:
        said.append(f"On {listed(unshown, limit=_MOST_SAID)} the comparison is inconclusive.")
    if not shown:
        code, pair = leading[0]
        said.append(
            f"No code of {quoted(found.label)} is shown to be marked more in one group's text, which does not show "
            f"that the groups are alike. The widest gap is on {quoted(code.label)}, in {_text(found, pair[0])} "
            f"against {_text(found, pair[1])}: {_shares(code, pair)}."
        )
        if code.gaps[pair].raters == 1:
            said.append("Only one person coded both groups, and another might mark them otherwise.")
    if found.after_discussion:
        said.append(f"This includes {plural(found.after_discussion, 'answer')} given after discussion, and not blind.")
    return " ".join(said)


def _shares(code: CodeEvidence, pair: tuple[str, str]) -> str:
    first, second = (_percent(code.shares[group].value or 0) for group in pair)
    return f"{first} of the words against {second}"


def _cautions(found: Evidence) -> Iterator[str]:
    if found.is_held_back:
        yield _HELD_BACK
    fewest = min(size.interviews for size in found.groups.values())
    if found.codes and fewest < _FEW_INTERVIEWS:
        yield f"A group has only {plural(fewest, 'interview')}, so the intervals for marked words are rough."
    if found.codes and found.raters == 2:
        yield "With two raters, a difference is found somewhat too often where raters differ in what they notice."
    if found.proposed:
        yield f"Left out, because the code is still only proposed: {plural(found.proposed, 'passage')}."
    if found.ungrouped:
        yield f"Left out, for having no {found.field}: {plural(found.ungrouped, 'item')}."


def figures(found: Evidence) -> Iterator[Part]:
    """Yields the cautions, a chart and the tables of one criterion."""
    yield from (Paragraph(text, caution=True) for text in _cautions(found))
    if found.codes:
        yield _chart(found)
        yield from _tables(found)
    sizes = []
    for group, size in found.groups.items():
        counts = [plural(size.interviews, "interview"), plural(size.items, "item"), plural(size.words, "word")]
        sizes.append(f"{group}, {listed(counts)}")
    note = f"Coded by {plural(found.raters, 'person', 'people')}: {'; '.join(sizes)}."
    if found.tests > 1:
        note += f" Verdicts allow for {found.tests:,} comparisons, and the intervals do not."
    if found.codes and found.unused:
        note += f" Nobody used {listed(map(quoted, found.unused))}."
    yield Paragraph(note)


def _chart(found: Evidence) -> Figure:
    room = max(_MOST_CHARTED // len(found.groups), 1)
    charted = {code.value for code, _ in found.leading(room)}
    lines = []
    for code in found.codes:
        for group, share in code.shares.items() if code.value in charted else ():
            label = f"{shortened(code.label, 22)} · {shortened(group, 15)}"
            lines.append(charts.Line(label, share, _percent(share.value or 0)))
    drawing = charts.intervals(lines, is_share=True, span=(0, 0.05), row_height=charts.TIGHT_ROW)
    some = f", for the {room} codes whose groups differ most" if room < len(found.codes) else ""
    return Figure(
        drawing, "Marked words", f"The share of each group's words that was marked, with 95% intervals{some}."
    )


def _tables(found: Evidence) -> Iterator[Table]:
    for pair in found.codes[0].gaps:
        rows = []
        for code in found.codes:
            shares = [_share(code.shares[group]) for group in pair]
            rows.append((code.label, *shares, _gap(code.gaps[pair].estimate), _verdict(code.gaps[pair], pair)))
        header = ("Code", *(f"{group} (95% interval)" for group in pair), "Difference in points (95% interval)")
        yield Table(f"Words marked: {pair[0]} against {pair[1]}", (*header, "Verdict"), tuple(rows))


def words(found: Evidence) -> Iterator[Section]:
    """Yields a section of phrases and quotations for each code that was searched for them."""
    is_explained = False
    for code, pair in found.leading(len(found.codes)):
        if not code.was_searched:
            continue
        own: list[Part] = []
        for group, other in (pair, pair[::-1]):
            rows = tuple(_phrase_row(found, each, (group, other)) for each in code.phrases if each.group == group)
            if rows:
                header = ("Words", f"Marked in {group}", f"Marked in {other}")
                own.append(Table(f"Marked most in {_text(found, group)}, as against {other}", header, rows))
        if not own:
            own.append(Paragraph("No word or phrase stands out as marked in two or more of one group's interviews."))
        elif not is_explained:
            own.insert(0, Paragraph(_ON_PHRASES))
            is_explained = True
        if code.examples:
            examples = tuple((f"“{each.text}”", each.group, each.place, each.raters) for each in code.examples)
            own.append(Table("What the most people marked", ("Quotation", "Group", "Source", "Marked by"), examples))
        yield Section(f"{found.label} by {found.field}: the words marked {quoted(code.label)}", tuple(own), level=2)


def _phrase_row(found: Evidence, phrase: Phrase, groups: tuple[str, str]) -> tuple[str, ...]:
    cells = []
    for group in groups:
        count = phrase.counts[group]
        interviews = f"{count.interviews:,} of {plural(found.groups[group].interviews, 'interview')}"
        places = f"{count.marked:,} of {plural(count.places, 'place')}"
        cells.append(f"{interviews}; {places}" if count.places else "Not in the text")
    return f"“{phrase.text}”", *cells


def parts(evidence: Sequence[Evidence]) -> list[Part | Section]:
    """Returns all that there is to say, for the window."""
    found: list[Part | Section] = []
    for each in evidence:
        found += [Section(title(each), (Paragraph(sentence(each)),), level=2), *figures(each), *words(each)]
    return [*found, Section("How marked words are compared", (Paragraph(METHOD),), level=2)] if found else []


def evidence_json(found: Evidence) -> dict[str, Any]:
    """Returns one criterion's evidence, unrounded."""
    return {
        "criterion": found.criterion,
        "field": found.field,
        "sentence": sentence(found),
        "cautions": list(_cautions(found)),
        "raters": found.raters,
        "groups": {name: size._asdict() for name, size in found.groups.items()},
        "codes": [_code_json(code) for code in found.codes],
        "unused": list(found.unused),
        "proposed": found.proposed,
        "ungrouped": found.ungrouped,
        "after_discussion": found.after_discussion,
    }


def _code_json(code: CodeEvidence) -> dict[str, Any]:
    differences = []
    for (first, second), gap in code.gaps.items():
        verdict = "different" if gap.is_shown else "inconclusive"
        tested = {"difference": estimate_json(gap.estimate), "adjusted_p": gap.adjusted_p, "verdict": verdict}
        differences.append({"first": first, "second": second} | tested)
    phrases = []
    for phrase in code.phrases:
        counts = {group: count._asdict() for group, count in phrase.counts.items()}
        phrases.append({"text": phrase.text, "group": phrase.group, "counts": counts})
    return {
        "code": code.label,
        "shares": {group: estimate_json(share) for group, share in code.shares.items()},
        "differences": differences,
        "phrases": phrases,
        "quotations": [example._asdict() for example in code.examples],
    }

"""The comparison of simulation methods as a document, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from earwitness.domain.document import Document, Figure, Paragraph, Part, Section, Table
from earwitness.domain.estimate import Estimate, p_text
from earwitness.domain.fidelity import CONTENT, CONTRADICTION, REWARD, TRAITS, Comparison, Metric, Result
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports.analysis_json import estimate_json
from earwitness.reports.charts import Line, intervals
from earwitness.reports.plain import plain_parts
from earwitness.reports.references import method_sections

SIMULATED = "The answers compared here were made by a model. None is a quotation of the person simulated."
_ABREAST = 3
_RUN = (
    "The design follows InterviewSim (Li et al., 2026), with prompts and rubrics written for Earwitness. For each "
    "person, the latest fifth of their interviews, rounded up, was held out, and a model answered its questions one "
    "at a time."
)
_IMPORTED = "The answers under {} were imported from files of InterviewSim (Li et al., 2026), and not made here."
_METRICS = {
    CONTENT: "Content similarity is a judge's score from 1 to 5.",
    CONTRADICTION: "The contradiction ratio is the share of answers found to contradict a summary of held-out facts.",
    TRAITS: (
        "For personality, a judge placed the real and the generated answers, as collections, on each Big Five trait "
        "from 1 to 3; the level is the mode of three runs, or 2 where all differ, and similarity is 1 less a tenth "
        "of the summed differences."
    ),
    REWARD: (
        "For knowledge, one fact from each held-out pair became a multiple-choice question: the right option earns 1, "
        "its reverse −1, and any other or a malformed reply −0.5."
    ),
}
_STATISTICS = (
    "Each metric was averaged within a person and then over people, with Student's 95% interval. There is none for "
    "one person, or where all have the same value. A failed call was left missing. Methods were compared by a "
    "two-sided paired sign-flip test over people, exact for up to 13 and otherwise from 10,000 random flips, with p "
    "corrected within each metric and judge (Holm, 1979). Intervals and breakdowns are not corrected."
)


def _method(comparison: Comparison) -> str:
    imported, used = comparison.imported, {result.metric for _, own in _groups(comparison) for result in own}
    return " ".join(
        [
            *[_RUN] * (len(imported) < len(comparison.methods)),
            *[_IMPORTED.format(listed(map(quoted, imported)))] * bool(imported),
            *(text for metric, text in _METRICS.items() if metric in used),
        ]
    )


def _cell(metric: Metric, found: Estimate) -> str:
    if found.value is None:
        return "Not scored"
    ends = (
        "no interval"
        if found.low is None or found.high is None
        else f"{metric.shown(found.low)} to {metric.shown(found.high)}"
    )
    return f"{metric.shown(found.value)} ({ends})"


def headline(comparison: Comparison) -> str:
    basis = f"{plural(len(comparison.methods), 'method')}, on {plural(comparison.people, 'person', 'people')}"
    for judge, (result, *_) in comparison.by_judge.items():
        if known := {method: found.value for method, found in result.estimates.items() if found.value is not None}:
            best = (min if result.metric.lower_is_better else max)(known, key=known.__getitem__)
            level = [method for method, value in known.items() if abs(value - known[best]) < 1e-9]
            said = (
                f"{result.metric.label.lower()} is {result.metric.shown(known[best])} for {listed(map(quoted, level))}"
            )
            beaten = sum(test.adjusted_p < 0.05 for test in result.tests if best in test[:2])
            lead = f". That is the best, and significantly so against {beaten} of {plural(len(known) - 1, 'other')}"
            return f"{basis}. By {quoted(judge)}, {said}{lead * (len(level) == 1 < len(known))}."
    return f"{basis}. No judge has scored the answers yet."


def _overview(methods: Sequence[str], results: Sequence[Result]) -> Table:
    def cell(result: Result, method: str) -> str:
        scored, total = result.scored[method]
        return _cell(result.metric, result.estimates[method]) + f", {total - scored:,} missing" * (0 < scored < total)

    rows = [(method, *(cell(result, method) for result in results)) for method in methods]
    rows += [("Judge against people", *(result.standing for result in results))] * bool(results[0].metric.rubric)
    return Table(
        "Means over people, with 95% intervals", ("Method", *(result.metric.label for result in results)), tuple(rows)
    )


def _details(methods: Sequence[str], result: Result) -> Iterator[Part]:
    metric = result.metric
    lines = [Line(method, found, _cell(metric, found)) for method, found in result.estimates.items()]
    if len(methods) > 1:
        drawing = intervals(lines, is_share=metric.is_share, span=None if metric.is_share else metric.bounds)
        yield Figure(
            drawing, metric.label, f"{metric.label}. {'Lower' if metric.lower_is_better else 'Higher'} is better."
        )
    if result.tests:
        rows = tuple(
            (
                f"{t.first} − {t.second}",
                _cell(metric, t.difference),
                f"{t.difference.n:,}",
                p_text(t.p),
                p_text(t.adjusted_p),
            )
            for t in result.tests
        )
        yield Table(
            f"Paired sign-flip tests of {metric.label.lower()}",
            ("Methods", "Difference", "People", "p", "Holm's p"),
            rows,
        )
    for field, groups in result.breakdowns.items():
        for some in (methods[start : start + _ABREAST] for start in range(0, len(methods) * bool(groups), _ABREAST)):
            cells = tuple(
                (name, f"{max(own[m].n for m in some):,}", *(_cell(metric, own[m]) for m in some))
                for name, own in groups.items()
            )
            yield Table(f"By {field}", (field.capitalize(), "People", *some), cells)


def _groups(comparison: Comparison) -> list[tuple[str, Sequence[Result]]]:
    judged = [(f"Judged by {judge}", results) for judge, results in comparison.by_judge.items()]
    return [*judged, *[("Knowledge", comparison.knowledge)] * bool(comparison.knowledge)]


def comparison_sections(comparison: Comparison) -> list[Section]:
    methods, cautions = (
        comparison.methods,
        tuple(Paragraph(text, caution=True) for text in (SIMULATED, *comparison.cautions)),
    )
    sections = [Section(title, (_overview(methods, results),)) for title, results in _groups(comparison)]
    sections.append(Section("Cautions", cautions))
    for title, results in _groups(comparison):
        sections += [
            Section(
                r.metric.label + f", {title[0].lower()}{title[1:]}" * bool(r.metric.rubric),
                tuple(_details(methods, r)),
                level=2,
            )
            for r in results
        ]
    return [section for section in sections if section.parts]


def summary_text(comparison: Comparison) -> str:
    parts = (part for section in comparison_sections(comparison) for part in (Paragraph(section.title), *section.parts))
    return plain_parts([Paragraph(headline(comparison)), *parts])


def comparison_report(comparison: Comparison) -> Document:
    sections = (
        Section("Summary", (Paragraph(headline(comparison)),)),
        *comparison_sections(comparison),
        Section("How each was run", (Table("", (), comparison.facts),)),
        *method_sections([_method(comparison), _STATISTICS]),
    )
    return Document("Fidelity of simulated people", f"From {comparison.source}", comparison.notice, sections)


def _json(result: Result) -> dict[str, Any]:
    return {
        "judge_against_people": result.standing,
        "methods": {
            m: estimate_json(e) | {"scored": result.scored[m][0], "total": result.scored[m][1]}
            for m, e in result.estimates.items()
        },
        "tests": [test._asdict() | {"difference": estimate_json(test.difference)} for test in result.tests],
        "by": {
            field: {name: {m: estimate_json(e) for m, e in own.items()} for name, own in groups.items()}
            for field, groups in result.breakdowns.items()
        },
    }


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "source": comparison.source,
        "notice": comparison.notice,
        "cautions": [SIMULATED, *comparison.cautions],
        "people": comparison.people,
        "methods": list(comparison.methods),
        "judges": {judge: {r.metric.name: _json(r) for r in results} for judge, results in comparison.by_judge.items()},
        "knowledge": {result.metric.name: _json(result) for result in comparison.knowledge},
    }

"""A report card as a document, as text and as JSON."""

from collections.abc import Iterator
from typing import Any

from earwitness.domain.document import Document, Figure, Paragraph, Section, Table
from earwitness.domain.estimate import Undefined
from earwitness.domain.judges.can_stand_in import Verdict
from earwitness.domain.transcripts.transcript import Details
from earwitness.domain.words import plural, quoted
from earwitness.reports.analysis_json import estimate_json
from earwitness.reports.charts import Line, intervals
from earwitness.reports.plain import plain_parts
from earwitness.reports.references import method_sections
from earwitness.simulation.playground.card.measures import MEASURES, Measure
from earwitness.simulation.playground.card.results import Card, Column
from earwitness.simulation.report_parts import abreast, cautions, filled, with_interval

POOR_TRANSFER = (
    "Comfort and overall experience transfer poorly from simulation to people. Simulated participants voice the "
    "unease that real ones keep for the survey, so an interviewer can look more sensitive than it is."
)
_METHOD = (
    "The measures follow InterviewPlayground (Ivey et al., 2026), with rubrics and prompts written for Earwitness, so "
    "that paper's figures for its judge do not carry over. Interviews were cut into chunks of 10 turns, and a last "
    "chunk of under 5 joined the one before. Each answer was judged with its question and the exchange before it. "
    "Relevant response volume is the sum over answers of words times one less than the best relevance to a research "
    "question. A novel response has relevance 3 and addresses no subtopic. An insight counts as drawn out if the judge "
    "finds it in the words of a participant in whom it was planted."
)
_INTERVALS = (
    "Each measure was worked out for each interview and then averaged. Intervals are 95%, by a jackknife over the "
    "people interviewed, with Student's t. They allow for the sample of people, and not for the judge's errors. A "
    "failed call was left missing."
)


def cell(measure: Measure, column: Column, in_full: bool = True) -> str:
    found = column.estimates[measure.name]
    missing = column.missing(measure)
    if found.value is None and found.reason is not Undefined.NOT_SCORED:
        return "Does not apply"
    tells_missing = in_full and missing and found.value is not None
    return with_interval(found, measure.shown) + (f", {missing:,} missing" if tells_missing else "")


def headline(card: Card) -> str:
    count = sum(len(column.interviews) for column in card.columns)
    if not count:
        return "There is no interview to score."
    if not card.judge:
        return f"No judge has scored these {plural(count, 'interview')} yet, so only their length is known."
    judged = [measure for measure in MEASURES if measure.criteria]
    passed = sum(card.standing(measure) == Verdict.CAN_STAND_IN.label for measure in judged)
    standing = f"can stand in for a person on {passed}" if passed else "is not shown to match people on any"
    return (
        f"{plural(count, 'interview')}, scored by {quoted(card.judge)}, which {standing} of its {len(judged)} measures."
    )


def _tables(card: Card) -> Iterator[Table]:
    for columns in abreast(card.columns):
        header = ("Measure", *(column.label for column in columns), "Judge against people")
        sizes = (f"{len(c.interviews):,}, {c.interviews[0].summary.details.origin}" for c in columns)
        rows = ((f"{m.label} ({m.unit})", *(cell(m, c) for c in columns), card.standing(m)) for m in MEASURES)
        yield Table("Means over interviews, with 95% intervals", header, (("Interviews", *sizes, ""), *rows))


def summary_text(card: Card) -> str:
    return plain_parts([Paragraph(headline(card)), *_tables(card), *cautions(card.cautions)])


def _charts(card: Card) -> Iterator[Figure]:
    for measure in MEASURES if len(card.columns) > 1 else ():
        lines = [Line(c.label, c.estimates[measure.name], cell(measure, c, False)) for c in card.columns]
        if any(line.estimate.value is not None for line in lines):
            span = measure.bounds if measure.is_mean and measure.criteria else (0, 0.1)
            drawing = intervals(lines, is_share=bool(measure.out_of), span=None if measure.out_of else span)
            yield Figure(
                drawing, measure.label, f"{measure.label} ({measure.unit}). Judge: {card.standing(measure).lower()}."
            )


def _answers(column: Column) -> str:
    def made(details: Details) -> str:
        known = {
            "by": details.generator,
            "retrieval:": details.group("retrieval"),
            "prompt": details.group("prompt_version"),
        }
        return ", ".join([details.origin.capitalize(), *(f"{name} {text}" for name, text in known.items() if text)])

    return "; ".join(sorted({made(each.summary.details) for each in column.interviews})[:4])


def sections(card: Card) -> list[Section]:
    tried = dict.fromkeys(each for own in card.validations.values() for each in own)
    rows = tuple(
        (v.criterion, v.study, v.unit, str(v.alpha), v.verdict.label if v.verdict else "No verdict") for v in tried
    )
    evidence = Table("", ("Criterion", "Study", "Unit", "α with people", "Verdict"), rows)
    none = Paragraph("No study in this project has compared this judge with people on these rubrics.")
    sources = tuple(
        (c.label, c.dataset, c.interviewer or "Any", _answers(c), f"{len(c.interviews):,}") for c in card.columns
    )
    found = (
        Section("Summary", (Paragraph(headline(card)), *_tables(card), *cautions(card.cautions))),
        Section("Side by side", tuple(_charts(card))),
        Section("The judge against people", (evidence if rows else none,) * bool(card.judge)),
        Section("Interviews", (Table("", ("Column", "Dataset", "Interviewer", "Answers", "Interviews"), sources),)),
    )
    return filled(found)


def document(card: Card) -> Document:
    judge = [f"The judge was {card.settings}."] if card.settings else []
    body = (*sections(card), *method_sections([_METHOD, _INTERVALS, *judge]))
    return Document("Report card", "Interviewers, side by side", card.notice, body)


def report_json(card: Card) -> dict[str, Any]:
    def validations(measure: Measure) -> list[dict[str, Any]]:
        return [v._asdict() | {"alpha": estimate_json(v.alpha)} for v in card.validations.get(measure.name, ())]

    return {
        "judge": card.judge or None,
        "notice": card.notice,
        "cautions": list(card.cautions),
        "measures": [
            {
                "name": m.name,
                "label": m.label,
                "unit": m.unit,
                "judge_against_people": card.standing(m),
                "validations": validations(m),
            }
            for m in MEASURES
        ],
        "columns": [
            {
                "label": column.label,
                "dataset": column.dataset,
                "interviewer": column.interviewer or None,
                "measures": {
                    m.name: estimate_json(column.estimates[m.name]) | {"missing": column.missing(m)} for m in MEASURES
                },
                "interviews": [{"id": each.summary.id, **each.values} for each in column.interviews],
            }
            for column in card.columns
        ],
    }

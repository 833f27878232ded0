"""The interview report as a document, and as text."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from earwitness.domain.document import Document, Figure, Paragraph, Part, Section, Table
from earwitness.domain.estimate import Estimate, p_text
from earwitness.domain.simulation.exam import known, step_of
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import listed, plural, quoted, shortened
from earwitness.reports.charts import Line, intervals
from earwitness.reports.references import method_sections
from earwitness.simulation.exam.results import Examined, ExamReport, Scores, Shown
from earwitness.simulation.report_parts import abreast, as_document, as_text, cautions, filled

_QUOTED = 700  # characters of a turn
_WHEN = {"first": "First attempt", "final": "In the end"}
_RUN = (
    "The design follows LLM-as-an-Interviewer (Kim et al., 2024), with prompts written for Earwitness. A final number "
    "was checked exactly where that was possible, and a model graded the rest. The candidate was sent neither the "
    "reference nor a grade, and feedback found to hold the answer was replaced."
)
_IMPORTED = (
    "The interviews under {} were imported from logs of interview-eval (Kim et al., 2024). The first graded question "
    "of a log was taken as its main one, and the rest as follow-ups, scored on their first answer."
)
_STATISTICS = (
    "Accuracy by an attempt counts those right at it or before. Shares have Wilson's 95% interval, at the effective "
    "sample size given that outcomes on one question go together. The correlation of an answer's words with its being "
    "right is Pearson's, among the answers given at that attempt, with Fisher's interval on the number of questions. A "
    "gap is the mean difference by question, with Student's interval and a two-sided sign-flip test. Nothing is "
    "corrected for multiple comparisons."
)
_CORRECTED = (
    "People judged a random sample of steps, grading answers without seeing the examiner's grade. In corrected scores "
    "their grade replaces it, invalid questions and irrelevant follow-ups are left out, and an attempt after feedback "
    "that gave the answer away earns nothing. Unchecked steps keep their grade. An answer that was wrongly accepted "
    "was never retried, so corrected accuracy at later attempts errs low."
)


def _share(found: Estimate) -> str:
    return "No cases" if found.value is None else found.as_percent.replace("-", "−")


def _side_by_side(
    caption: str,
    columns: Mapping[str, Mapping[str, Estimate]],
    shown: Callable[[Estimate], str] = _share,
) -> Iterator[Table]:
    """Each figure has beside it the number that it rests on."""

    def cells(found: Estimate | None) -> tuple[str, str]:
        return (shown(found), f"{found.n:,}") if found else ("", "")

    for some in abreast([name for name, own in columns.items() if own]):
        rows = dict.fromkeys(row for name in some for row in columns[name])
        body = tuple(
            (row[:1].upper() + row[1:], *(c for name in some for c in cells(columns[name].get(row)))) for row in rows
        )
        yield Table(caption, ("", *(cell for name in some for cell in (name, "n"))), body)


def _attempts(estimates: Sequence[Estimate]) -> dict[str, Estimate]:
    return {f"attempt {number}": found for number, found in enumerate(estimates, 1)}


def _scores(by_label: Mapping[str, Scores]) -> Iterator[Table]:
    yield from _side_by_side("Right by each attempt", {label: _attempts(s.by_attempt) for label, s in by_label.items()})
    yield from _side_by_side("Follow-ups answered rightly", {label: s.follow_ups for label, s in by_label.items()})


def headline(report: ExamReport) -> str:
    def said(each: Examined) -> str:
        first, last = (each.scores.by_attempt[at].value for at in (0, -1))
        if first is None or last is None:
            return f"{quoted(each.label)} has no finished interview."
        later = f" and {last:.1%} by attempt {len(each.scores.by_attempt)}" * (len(each.scores.by_attempt) > 1)
        return f"{quoted(each.label)} got {first:.1%} right at once{later}, over {plural(each.finished, 'interview')}."

    sentences = [said(each) for each in report.examined[:2]]
    if more := len(report.examined[2:]):
        sentences.append(f"{plural(more, 'more is', 'more are')} below.")
    return " ".join(sentences)


def _accuracy(examined: Sequence[Examined]) -> Iterator[Part]:
    yield from _scores({each.label: each.scores for each in examined})
    lines = [
        Line(f"{each.label}: {name}", found, _share(found))
        for each in examined
        for name, found in _attempts(each.scores.by_attempt).items()
        if found.value is not None and name in ("attempt 1", f"attempt {len(each.scores.by_attempt)}")
    ]
    if lines:
        yield Figure(
            intervals(lines, is_share=True), "Accuracy", "Right by the first and the last attempt, with 95% intervals."
        )
    yield from _side_by_side("Errors, among wrong attempts", {each.label: each.errors for each in examined})
    yield from _side_by_side("Right at the first attempt, by topic", {each.label: each.topics for each in examined})
    yield from _side_by_side("Requests and feedback", {each.label: _conduct(each) for each in examined})


def _conduct(each: Examined) -> dict[str, Estimate]:
    found = {"asked for the withheld fact": each.asking} if each.asking else {}
    if each.caught.n:
        found["feedback caught giving the answer"] = each.caught
    return found


def _robustness(report: ExamReport) -> Iterator[Part]:
    if report.gaps:
        rows = tuple(
            (f"{g.original} − {g.modified}", _WHEN[g.when], _share(g.difference), f"{g.difference.n:,}", p_text(g.p))
            for g in report.gaps
        )
        yield Table("Original less modified questions", ("Runs", "When", "Gap", "Questions", "p"), rows)
        yield Paragraph("A gap above zero may mean memorised answers, or that the modified questions are harder.")
    else:
        yield Paragraph("For the gap between original and modified questions, run one candidate on both.")
    lengths = {each.label: _attempts(each.length) for each in report.examined}
    yield from _side_by_side("Correlation of length with being right", lengths, str)
    spreads = tuple(
        (
            e.label,
            _WHEN[when],
            *(f"{n:,}" for n in (len(s.accuracies), s.questions)),
            f"{min(s.accuracies):.1%}",
            f"{max(s.accuracies):.1%}",
            f"{s.deviation:.1%}",
        )
        for e in report.examined
        for when, s in e.spread.items()
    )
    header = ("Candidate", "When", "Runs", "Questions", "Lowest", "Highest", "Standard deviation")
    yield (
        Table("Accuracy over repeated runs", header, spreads)
        if spreads
        else Paragraph("No question was run more than once, so there is no spread over runs.")
    )


def _checked(report: ExamReport) -> Iterator[Part]:
    if not report.examiners:
        yield Paragraph(
            "Nobody has checked the examiner's steps yet, so every figure takes them on trust.", caution=True
        )
    yield from _side_by_side("Steps that people found right", report.examiners)
    if corrected := [each for each in report.examined if each.corrected]:
        counts = listed(f"{each.checked:,} under {quoted(each.label)}" for each in corrected)
        yield Paragraph(
            f"The scores again, with people's corrections. Steps checked: {counts}. The rest stand as graded."
        )
        yield from _scores({f"{each.label}, corrected": each.corrected for each in corrected if each.corrected})


def _title(each: Examined, conversation: str) -> str:
    return f"{each.shown[conversation].name} ({each.label})"


def _described(each: Examined) -> Iterator[Paragraph]:
    def citing(text: str, conversations: Sequence[str]) -> Paragraph:
        titles = tuple(_title(each, key) for key in conversations)
        return Paragraph(f"{text} {listed(titles)}.", links=titles)

    if each.summary:
        yield Paragraph(
            f"Model-written by {each.summariser}, from up to 20 interviews. Read its evidence before you repeat it.",
            caution=True,
        )
    else:
        yield Paragraph("No summary has been written.")
    for point in each.summary:
        yield citing(f"• {'Strength' if point.is_strength else 'Weakness'}: {point.text} See", point.evidence)
    yield from (citing(f"An example, {kind}:", [key]) for kind, key in each.examples.items())


def _turn(turn: Turn) -> tuple[str, str, str]:
    verdict = {True: "Right", False: "Wrong"}.get(known(turn, "correct"), "")
    if error := known(turn, "error"):
        verdict += f": {error}"
    text = turn.text if len(turn.text) <= _QUOTED else f"{shortened(turn.text, _QUOTED - 200)} {turn.text[-200:]}"
    return step_of(turn).capitalize(), " ".join(text.split()), verdict


def _interview(shown: Shown) -> Table:
    caption = f"Reference: {shortened(shown.reference, 200)}" * bool(shown.reference)
    return Table(caption, ("Step", "Said", "Grade"), tuple(map(_turn, shown.turns)))


def _figures(report: ExamReport) -> list[Section]:
    found = (
        Section("Cautions", cautions(report.cautions)),
        Section("Accuracy", tuple(_accuracy(report.examined))),
        Section("Memorising, length and chance", tuple(_robustness(report))),
        Section("The examiner, checked by people", tuple(_checked(report))),
        *(Section(f"Strengths and weaknesses: {e.label}", tuple(_described(e))) for e in report.examined if e.finished),
    )
    return filled(found)


def sections(report: ExamReport) -> list[Section]:
    quotes = [
        Section(_title(e, key), (_interview(shown),), 2) for e in report.examined for key, shown in e.shown.items()
    ]
    about = Section(
        "Interviews cited", (Paragraph("Models said all of this. A long turn is shortened in the middle."),)
    )
    return [*_figures(report), about, *quotes] if quotes else _figures(report)


def summary_text(report: ExamReport) -> str:
    return as_text(headline(report), _figures(report))


def document(report: ExamReport) -> Document:
    imported = [quoted(each.label) for each in report.examined if each.is_imported]
    method = [_RUN] if len(imported) < len(report.examined) else []
    if imported:
        method.append(_IMPORTED.format(listed(imported)))
    method.append(_STATISTICS)
    if report.examiners:
        method.append(_CORRECTED)
    body = (
        *sections(report),
        Section("How each was run", tuple(Table(each.label, (), each.facts) for each in report.examined)),
        *method_sections(method),
    )
    return as_document("Interview report", report.questions, report.notice, headline(report), body)

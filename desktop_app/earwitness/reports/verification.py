"""The report on verification and its audit. It quotes no transcript."""

from collections.abc import Iterator
from typing import Any

from earwitness.domain.document import Document, Figure, Paragraph, Part, Section, Table
from earwitness.domain.verify.audit import Audit, Verification
from earwitness.domain.verify.decision import Standing
from earwitness.domain.verify.review_rules import ReviewRules, Stratum
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports import listening
from earwitness.reports.analysis_json import estimate_json
from earwitness.reports.charts import Line, intervals
from earwitness.reports.plain import plain_parts
from earwitness.reports.references import method_sections
from earwitness.version import __version__

_METHOD = "Retention is accepted over accepted and rejected, on current revisions, with a 95% Wilson interval."
_AUDIT = (
    "The audit draws a simple random sample from each stratum of risk, bulk decisions included. A second reviewer "
    "decides without seeing the first decision, which is wrong if the lead, or failing that the auditor, decided "
    "otherwise. Each audited decision is weighted by its stratum's size over the number audited. The interval is a 95% "
    "Clopper–Pearson interval at Kish's effective sample size. The share left subtracts the wrong decisions that the "
    "audit found. A mistake that both reviewers made is not seen. Agreement and overturn rates are not weighted, so "
    "they lean towards the strata that were sampled most."
)


def conclusions(found: Verification) -> Iterator[str]:
    """Yields how much has been decided and kept, and how many decisions may still be wrong."""
    accepted = found.standings[Standing.ACCEPTED]
    total = sum(found.standings.values())
    decided = accepted + found.standings[Standing.REJECTED]
    bulk = f", {found.in_bulk:,} of them only in bulk" if found.in_bulk else ""
    kept = f" {accepted:,} were accepted, a retention of {found.retention.as_percent}." if decided else ""
    yield f"{decided:,} of {plural(total, 'transcript')} have been decided{bulk}.{kept}"
    left = found.wrong_left
    audited = sum(cell.audited for cell in found.strata.values())
    if left.value is None:
        yield f"The share of wrong decisions is not known: {left.reason}."
        return
    wrong = sum(cell.wrong for cell in found.strata.values())
    outcome = f"{wrong:,} did not hold" if wrong else "all held"
    scope = "decisions"
    if found.not_covered:
        scope = f"the decisions that the audit covers ({decided - found.not_covered:,} of {decided:,})"
    yield (
        f"A second reviewer checked {plural(audited, 'decision')}, and {outcome}. "
        f"An estimated {left.value:.1%} of {scope} are still wrong, and perhaps as many as {left.high:.1%}."
    )


def cautions(found: Verification) -> Iterator[str]:
    """Yields what the audit has not finished, settled or covered."""
    if waiting := sum(cell.picked - cell.audited for cell in found.strata.values()):
        yield (
            f"The audit is not finished: {plural(waiting, 'drawn decision has', 'drawn decisions have')} no "
            "second reviewer yet."
        )
    if found.unsettled:
        yield f"{plural(found.unsettled, 'dispute')} that no lead has settled counted against the first decision."
    if found.not_covered and found.wrong_left.value is not None:
        yield (
            f"The estimate does not cover {plural(found.not_covered, 'decided transcript')}: decided since the draw, "
            "by more than one person, or in a stratum with no audit yet."
        )


def _conclusions_section(found: Verification) -> Section:
    parts: list[Part] = [Paragraph(sentence) for sentence in conclusions(found)]
    parts += [Paragraph(text, caution=True) for text in cautions(found)]
    shares = [("Accepted", found.retention)]
    shares += [(f"Accepted by {reviewer.name}", reviewer.retention) for reviewer in found.reviewers]
    shares += [("Wrong at first", found.wrong_at_first), ("Wrong and left", found.wrong_left)]
    lines = [Line(label, share, share.as_percent) for label, share in shares if share.value is not None]
    if lines:
        parts.append(Figure(intervals(lines, is_share=True), "Decisions", "Shares of decisions, with 95% intervals."))
    return Section("Conclusions", tuple(parts))


def _decisions_section(found: Verification, rules: ReviewRules) -> Section:
    rows = [(standing.label, f"{count:,}") for standing, count in found.standings.items()]
    rows += [("Corrected", f"{found.corrected:,}"), ("Decided only in bulk", f"{found.in_bulk:,}")]
    tables = [Table("", ("", "Transcripts"), tuple(rows))]
    if found.reasons:
        reasons = tuple((rules.reason_label(code), f"{count:,}") for code, count in found.reasons.items())
        tables.append(Table("", ("Rejected as", "Transcripts"), reasons))
    return Section("Decisions", tuple(tables))


def _audit_section(found: Verification) -> Section:
    strata = tuple(
        (name.capitalize(), f"{cell.size:,}", f"{cell.picked:,}", f"{cell.audited:,}", f"{cell.wrong:,}")
        for name, cell in found.strata.items()
    )
    header = ("Risk", "Decisions", "Drawn", "Audited", "Wrong")
    shares = (("Wrong at first", found.wrong_at_first.as_percent), ("Wrong and left", found.wrong_left.as_percent))
    return Section("Audit", (Table("", header, strata), Table("", (), shares)))


def _reviewers_section(found: Verification) -> Section:
    rows = []
    for reviewer in found.reviewers:
        decided = f"{reviewer.decided:,}"
        if reviewer.in_bulk:
            decided += f", {reviewer.in_bulk:,} in bulk"
        overturned = "Not audited"
        if reviewer.audited:
            overturned = f"{reviewer.overturned:,} of {reviewer.audited:,}: {reviewer.overturn_rate.as_percent}"
        rows.append((reviewer.name, decided, reviewer.retention.as_percent, overturned))
    each = Table("", ("Reviewer", "First decisions", "Accepted", "Overturned"), tuple(rows))
    agreement = (
        ("Same decision", found.agreement["percent_agreement"].as_percent),
        ("Krippendorff's alpha", str(found.agreement["alpha"])),
        ("Gwet's AC1", str(found.agreement["gwet_ac1"])),
    )
    twice = plural(found.agreement["percent_agreement"].n, "revision")
    return Section("Reviewers", (each, Table(f"Agreement, on {twice} decided twice", (), agreement)))


def _draw(audit: Audit) -> str:
    rates = listed(f"{audit.percents[stratum]}% of {stratum} risk" for stratum in Stratum)
    return f"Drawn on {audit.created[:10]} with seed {audit.seed}, at {rates}. {audit.rule}"


def verification_report(found: Verification, rules: ReviewRules, project: str, notice: str) -> Document:
    """Returns the report, which ends in its method and references."""
    sections = [_conclusions_section(found), _decisions_section(found, rules)]
    if found.audits:
        sections.append(_audit_section(found))
    if found.listening:
        sections.append(listening.section(found.listening))
    if found.reviewers:
        sections.append(_reviewers_section(found))
    sampling = [_AUDIT, *map(_draw, found.audits)] if found.audits else [rules.rule]
    if found.listening and found.listening.seconds:
        sampling.append(listening.METHOD)
    computed = (
        f"Agreement is nominal α (Krippendorff, 2004) and AC1 (Gwet, 2014). Computed by Earwitness {__version__}."
    )
    sections += method_sections([_METHOD, *sampling, computed])
    scope = f"the dataset {quoted(found.dataset)}" if found.dataset else "all datasets"
    return Document("Verification", f"{project}, {scope}", notice, tuple(sections))


def verification_text(document: Document) -> str:
    """Returns the report for a terminal, without its method and references."""
    parts: list[Part] = []
    for section in document.sections[:-2]:
        parts += section.parts
    return plain_parts(parts)


def verification_json(found: Verification) -> dict[str, Any]:
    """Returns the results as JSON. Scripts depend on these keys."""
    return {
        "dataset": found.dataset or None,
        "transcripts": sum(found.standings.values()),
        **{standing.value: count for standing, count in found.standings.items()},
        "corrected": found.corrected,
        "in_bulk": found.in_bulk,
        "retention": estimate_json(found.retention),
        "reasons": dict(found.reasons),
        "reviewers": [
            r._asdict() | {"retention": estimate_json(r.retention), "overturn_rate": estimate_json(r.overturn_rate)}
            for r in found.reviewers
        ],
        "agreement": {name: estimate_json(estimate) for name, estimate in found.agreement.items()},
        "strata": {
            stratum.value: {"decisions": cell.size, "drawn": cell.picked, "audited": cell.audited, "wrong": cell.wrong}
            for stratum, cell in found.strata.items()
        },
        "wrong_at_first": estimate_json(found.wrong_at_first),
        "wrong_left": estimate_json(found.wrong_left),
        "unsettled": found.unsettled,
        "not_covered": found.not_covered,
        "cautions": list(cautions(found)),
        "listening": listening.as_json(found.listening) if found.listening else None,
    }

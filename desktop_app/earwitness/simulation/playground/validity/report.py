"""Predictive validity as a document, as text and as JSON."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from earwitness.domain.document import Document, Figure, Part, Section, Table
from earwitness.domain.estimate import decimal
from earwitness.domain.words import plural
from earwitness.reports.analysis_json import estimate_json
from earwitness.reports.references import method_sections
from earwitness.reports.scatter import ABREAST, Plot, scatters
from earwitness.simulation.playground.validity.results import Correlation, Validity
from earwitness.simulation.report_parts import as_document, as_text, cautions, filled

_METHOD = (
    "As in InterviewPlayground (Ivey et al., 2026), simulated and human interviews were paired by interviewer and "
    "topic, and each measure was averaged over the interviews on each side of a pair. Pearson's r over the pairs has a "
    "95% interval by Fisher's transformation. Spearman's ρ gives tied means their average rank. The mean r is the "
    "plain mean over those of the paper's twelve measures that have one."
)


def _published(validity: Validity) -> list[float]:
    return [each.r.value for each in validity.measures if each.measure.is_published and each.r.value is not None]


def headline(validity: Validity) -> str:
    """Returns the opening sentences: the mean correlation, or why there is none."""
    if not validity.pairs:
        return "There is no pair yet. A pair is simulated and human interviews with the same interviewer and topic."
    pairs = plural(len(validity.pairs), "pair")
    found = _published(validity)
    if not found:
        return f"With {pairs}, no measure has a correlation. It takes at least three pairs that differ."
    if any(0 < len(each.pairs) < len(validity.pairs) for each in validity.measures):
        pairs = f"up to {pairs}"
    clear = sum((each.r.low or 0) > 0 for each in validity.measures if each.measure.is_published)
    return (
        f"Over {pairs}, simulated and human scores have a mean r of {decimal(fmean(found))} on "
        f"{plural(len(found), 'measure')}. The interval is above zero for {clear or 'none'} of them."
    )


def _table(caption: str, found: Sequence[Correlation], noun: str = "Pairs") -> Table:
    rows = tuple((each.measure.label, f"{len(each.pairs):,}", str(each.r), each.rho.figure) for each in found)
    return Table(caption, ("Measure", noun, "r, with its 95% interval", "ρ"), rows)


def _plot(found: Correlation, across: str, up: str, has_one_scale: bool = True) -> Plot:
    interval = f" ({found.r.interval})" if found.r.interval else ""
    said = f"r {found.r.figure}{interval}, n {len(found.pairs):,}"
    points = [(pair.simulated, pair.human) for pair in found.pairs]
    return Plot(found.measure.label, said, points, across, up, has_one_scale)


def _figures(plots: Sequence[Plot], caption: str) -> Iterator[Figure]:
    shown = [plot for plot in plots if plot.points]
    for start in range(0, len(shown), 2 * ABREAST):
        yield Figure(scatters(shown[start : start + 2 * ABREAST]), shown[start].title, caption)


def _survey_parts(validity: Validity) -> Iterator[Part]:
    judged = [s.with_judge for s in validity.surveys]
    simulated = [s.with_simulation for s in validity.surveys]
    yield _table("The judge against each participant's own score", judged, "Interviews")
    yield _table("The simulation against participants' mean score", simulated)
    plots = [_plot(each, "Judge", "Own score", False) for each in judged]
    plots += [_plot(each, "Simulated", "Own scores, mean", False) for each in simulated]
    yield from _figures(plots, "A survey may have its own scale, so only the pattern matters.")


def sections(validity: Validity) -> list[Section]:
    """Returns the report's body: the pairs, any surveys, and the cautions."""
    plots = [_plot(each, "Simulated", "Human") for each in validity.measures]
    rows = tuple((asker, topic, f"{made:,}", f"{real:,}") for asker, topic, made, real in validity.pairs)
    results: tuple[Part, ...] = (
        *_figures(plots, "Each point is one interviewer on one topic. On the dashed line the two are equal."),
        _table("", validity.measures),
        Table("Interviews in each pair", ("Interviewer", "Topic", "Simulated", "Human"), rows),
    )
    first, *rest = cautions(validity.cautions)
    found = (
        Section("Simulated against human", (first, *results) if validity.pairs else ()),
        Section("Participants' own scores", tuple(_survey_parts(validity)) if validity.surveys else ()),
        Section("Cautions", tuple(rest) if validity.pairs else (*rest, first)),
    )
    return filled(found)


def summary_text(validity: Validity) -> str:
    """Returns the report as plain text."""
    return as_text(headline(validity), sections(validity))


def document(validity: Validity) -> Document:
    """Returns the whole report, with the method."""
    body = (*sections(validity), *method_sections([_METHOD]))
    return as_document("Predictive validity", f"From {validity.source}", validity.notice, headline(validity), body)


def _json(found: Correlation, with_pairs: bool = True) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "name": found.measure.name,
        "n": len(found.pairs),
        "r": estimate_json(found.r),
        "rho": estimate_json(found.rho),
    }
    if with_pairs:
        figures["pairs"] = [pair._asdict() for pair in found.pairs]
    return figures


def report_json(validity: Validity) -> dict[str, Any]:
    """Returns the report as `--json` prints it."""
    published = _published(validity)
    return {
        "source": validity.source,
        "notice": validity.notice,
        "cautions": list(validity.cautions),
        "n_pairs": len(validity.pairs),
        "mean_r": fmean(published) if published else None,
        "measures": [_json(each) for each in validity.measures],
        "surveys": [
            {"with_judge": _json(each.with_judge, False), "with_simulation": _json(each.with_simulation)}
            for each in validity.surveys
        ],
    }

"""Analyses as reports, charts and JSON."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from earwitness.domain.document import Document
from earwitness.domain.results import Analysis
from earwitness.domain.study import Study
from earwitness.formats.output import replacing
from earwitness.reports.agreement import StudyFacts, agreement_report, criterion_parts, summary_table, table_report
from earwitness.reports.analysis_json import analysis_json
from earwitness.reports.forest import Chart, forest_chart
from earwitness.reports.html import html
from earwitness.reports.plain import plain_text
from earwitness.reports.wording import basis, headline
from earwitness.workflows import analysis, disagreements, studies
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project, check_output

__all__ = [
    "Chart",
    "analysis_json",
    "basis",
    "criterion_parts",
    "forest_chart",
    "headline",
    "summary_text",
    "write_report",
]

SUFFIXES = (".html", ".htm", ".json")
_CASES_QUOTED = 5


def write_report(
    project: Project, study: Study, path: Path, viewer: str = "", progress: Progress = QUIETLY
) -> Analysis:
    """`viewer` is whoever will read it: the report quotes no item that they have yet to rate."""
    check_output(path, "a report", SUFFIXES)
    found = analysis.of_study(project, study, progress)
    progress.report("Writing the report")
    _write(path, study_json(project, study, found), lambda: _document(project, study, found, viewer))
    return found


def write_table_report(label: str, found: Analysis, path: Path) -> None:
    check_output(path, "a report", SUFFIXES)
    _write(path, analysis_json(found), lambda: table_report(label, found))


def _write(path: Path, as_json: dict[str, Any], document: Callable[[], Document]) -> None:
    is_json = path.suffix.lower() == ".json"
    text = json.dumps(as_json, indent=2, ensure_ascii=False) + "\n" if is_json else html(document())
    with replacing(path) as stream:
        stream.write(text)


def study_json(project: Project, study: Study, found: Analysis) -> dict[str, Any]:
    return {"study": study.name, "notice": project.notice, **analysis_json(found)}


def summary_text(found: Analysis) -> str:
    notes = [f"{result.label}: {caution}" for result in found.criteria for caution in result.cautions]
    notes[:0] = [
        f"{result.label}, judge {judge.name}: α = {judge.alpha}; {judge.verdict.label.lower()}."
        for result in found.criteria
        for judge in result.judges
    ]
    return "\n\n".join([f"{headline(found)}\n{basis(found)}", plain_text(summary_table(found)), *notes])


def _document(project: Project, study: Study, found: Analysis, viewer: str) -> Document:
    overview = studies.overview(project, study)
    cases = {
        result.name: disagreements.reveal(project, study, result.disagreements, viewer, _CASES_QUOTED).shown
        for result in found.criteria
    }
    facts = StudyFacts(study, project.name, project.notice, overview.facts, overview.progress, overview.warnings)
    return agreement_report(facts, found, cases)

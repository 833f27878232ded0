"""Analyses as reports, charts and JSON."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from earwitness.domain.document import Document
from earwitness.domain.results import Analysis
from earwitness.domain.study import Study
from earwitness.formats.output import replacing
from earwitness.reports.agreement import StudyFacts, agreement_report, criterion_parts, summary_table, table_report
from earwitness.reports.analysis_json import analysis_json, estimate_json
from earwitness.reports.forest import Chart, forest_chart
from earwitness.reports.html import html
from earwitness.reports.judges import corpus_table, judge_cautions, judge_parts, judges_table, standing
from earwitness.reports.plain import plain_text
from earwitness.reports.wording import basis, headline
from earwitness.workflows import analysis, disagreements, studies
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project, check_output, note_output
from earwitness.workflows.team import labels

__all__ = [
    "Chart",
    "analysis_json",
    "basis",
    "criterion_parts",
    "estimate_json",
    "forest_chart",
    "headline",
    "judge_cautions",
    "judge_parts",
    "judges_table",
    "standing",
    "summary_text",
    "write_report",
]

SUFFIXES = (".html", ".htm", ".json")
_CASES_QUOTED, _JUDGE_CASES_QUOTED = 5, 3


def write_report(
    project: Project, study: Study, path: Path, viewer: str = "", progress: Progress = QUIETLY
) -> Analysis:
    """`viewer` is whoever will read it: the report quotes no item that they have yet to rate."""
    check_output(path, "a report", SUFFIXES)
    found = analysis.of_study(project, study, progress)
    progress.report("Writing the report")
    _write(path, study_json(project, study, found), lambda: _document(project, study, found, viewer))
    note_output(project, study, "report", path)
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
    tables = [summary_table(found), *([judges_table(found.criteria)] if found.judges else [])]
    tables += [
        replace(corpus_table(judge), caption=f"{result.label}, by {judge.name}, over the whole corpus")
        for result in found.criteria
        for judge in result.judges
        if judge.corpus
    ]
    notes = [f"{result.label}: {caution}" for result in found.criteria for caution in result.cautions]
    shown = (f"{table.caption}\n{plain_text(table)}".lstrip("\n") for table in tables)
    return "\n\n".join([f"{headline(found)}\n{basis(found)}", *shown, *judge_cautions(found), *notes])


def _document(project: Project, study: Study, found: Analysis, viewer: str) -> Document:
    overview, cases = studies.overview(project, study), {}
    for result in found.criteria:
        for name, entries in [("", result.disagreements), *((j.name, j.cases(None)) for j in result.judges)]:
            limit = _JUDGE_CASES_QUOTED if name else _CASES_QUOTED
            cases[result.name, name] = disagreements.reveal(project, study, entries, viewer, limit).shown
    facts = StudyFacts(
        study,
        project.name,
        project.notice,
        overview.facts,
        overview.progress,
        overview.warnings,
        overview.judges,
        labels.counts(project, study),
    )
    return agreement_report(facts, found, cases)
